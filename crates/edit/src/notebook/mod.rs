//! Reads a notebook's cells from its JSON, and writes changed ones back with every other byte as it was.

mod read;
pub mod write;

pub use read::Notebook;
