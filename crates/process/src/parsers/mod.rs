//! Parsing happens in helper processes, so that a file which crashes or hangs a parser costs one helper and one remark.

mod frames;
pub mod helper;
pub mod pool;
mod worker;
