//! Changes a function's parameters, in its definition, its overrides and every call.

mod calls;
mod constructions;
mod declarations;
mod hazards;
mod indirect_calls;
mod list;
mod parameters;
pub mod plan;

mod unseen_callers;
