//! What every tool that changes files shares: wait for its turn, plan, commit, report.

mod doubts;
mod erasure;
pub mod net;
pub mod past;
pub mod recorded;
mod report;
mod stale;
mod syntax_errors;
mod transaction;
pub mod type_check;
mod type_errors;

pub use doubts::Refactoring;
pub use erasure::Replaced;
pub use report::{Action, Changed};
pub use transaction::{Change, refuse_everything};
