//! Excel's workbooks.

pub mod address;
mod book;
mod cells;
mod fields;
mod formula;
pub mod new;
pub mod read;
pub mod shown;
mod stale;
mod stream;
mod styles;
pub mod table;
pub mod write;
