//! One file's part of a patch, in whichever format it came.

use super::hunk::Hunk;

#[derive(Debug, PartialEq, Eq)]
pub enum Operation {
    Create,
    Edit,
    Delete,
    Move { to: String },
    Copy { to: String },
}

/// What a patch does to one file.
#[derive(Debug)]
pub struct FilePatch<'a> {
    pub path: String,
    pub operation: Operation,
    pub hunks: Vec<Hunk<'a>>,
    /// Whether git would make it executable, or no longer so.
    pub becomes_executable: Option<bool>,
}
