//! The one path by which files change: claim the paths, check that nothing moved, journal, stage, apply.
//! The journal serves both undo and recovery after a crash.

pub mod access;
mod append;
mod apply;
pub mod attributes;
pub mod author;
mod claims;
pub mod committer;
pub mod content;
mod delta;
mod hard_links;
pub mod history;
mod journal;
pub mod many_moves;
mod merge;
pub mod observed;
pub mod path_state;
pub mod plan;
pub mod queue;
mod quota;
pub mod record;
mod recovery;
mod restore;
pub mod rewind;
pub mod rights;
mod rollback;
pub mod step;
mod stored_path;
mod strays;
pub mod undo;
pub mod unpack;
mod verify;
pub mod workspace_edit;
