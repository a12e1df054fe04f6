//! What every other crate uses: text, errors, deadlines and threads.

pub mod deadline;
pub mod debug;
pub mod error;
pub mod parallel;
pub mod progress;
pub mod text;
