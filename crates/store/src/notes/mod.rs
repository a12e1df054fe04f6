//! The stored formats of the notes toolset.

pub mod notebook;
pub mod thread;
