//! Moves a file or a definition, and rewrites the imports that lead to it.

mod cycles;
pub mod definition;
mod destination;
pub mod file;
mod hazards;
mod import_edits;
mod mover;
mod needs;
mod python_file;
mod specifiers;
mod users;
