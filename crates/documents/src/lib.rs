//! Reads and edits documents and archives. Pure, and run in a parser helper, since its libraries read hostile bytes.

pub mod archives;
pub mod job;
mod kinds;
mod office;
mod open_document;
pub mod output;
mod package;
mod pdf;
mod symbol_fonts;
mod workbook;
mod xml;

pub use self::kinds::*;

pub const MAX_DOCUMENT_BYTES: u64 = 128 << 20;
