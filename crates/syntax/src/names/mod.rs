//! The scopes, declarations and uses of one file, in a form that every language shares.

pub mod constructs;
mod ids;
pub mod model;
pub(super) mod reader;
pub(super) mod recorder;
pub mod rules;
