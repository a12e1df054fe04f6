//! Calls as models make them from habit, under the argument names of our other tools and of other servers.

pub mod common;
pub mod convert;
mod translation;

pub use translation::{Habit, Meaning, habit, is_same_name, translate};
