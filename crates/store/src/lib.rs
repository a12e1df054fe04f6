//! The user's files: paths, reading and walking, and the one way in which they change, with its history.

pub mod commit;
pub mod fs;
pub mod notes;
