//! Changes to a text, for a parser's sake, that keep every offset.

use std::borrow::Cow;

use base::text::lines::terminator;

/// Grammars do not end a line at a lone CR. Swapping it for LF keeps every offset.
pub fn with_line_feeds(text: &str) -> Cow<'_, str> {
    if terminator(text.as_bytes()) == b'\r' { text.replace('\r', "\n").into() } else { text.into() }
}

/// Overwrites `bytes` with spaces, keeping lines and offsets, to hide them from a parser.
pub fn blank(bytes: &mut [u8]) {
    bytes.iter_mut().filter(|byte| !matches!(byte, b'\n' | b'\r')).for_each(|byte| *byte = b' ');
}
