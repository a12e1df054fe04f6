//! Pure text handling. Nothing here touches the machine.

pub mod charsets;
pub mod encoding;
pub mod lines;
pub mod literals;
pub mod new_items;
pub mod pattern;
pub mod reply;
pub mod secrets;
pub mod spanning;
pub mod terms;
pub mod words;
mod wrapping;

/// A range of bytes in decoded text.
pub type Span = std::ops::Range<usize>;
