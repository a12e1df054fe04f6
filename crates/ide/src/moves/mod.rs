//! Moves a file or a definition, and rewrites what leads to it.

mod carried;
pub(crate) mod cycles;
pub mod definition;
mod destination;
pub mod file;
mod hazards;
pub(crate) mod import_edits;
mod loading;
pub(crate) mod mover;
mod needs;
mod path_mentions;
mod source;
pub(crate) mod syntax;
mod users;
