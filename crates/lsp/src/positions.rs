//! The protocol's URIs and positions. Columns are in UTF-16 units, which every server takes.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use store::fs::paths::with_slashes;
use store::fs::spelling::canonical;

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~').remove(b':');

pub fn uri(path: &Path) -> String {
    let path = with_slashes(path);
    // A Windows path starts with a drive, or with a host after two slashes.
    let start = if path.starts_with("//") {
        "file:"
    } else if path.starts_with('/') {
        "file://"
    } else {
        "file:///"
    };
    format!("{start}{}", utf8_percent_encode(&path, ESCAPED))
}

pub fn path_of(uri: &str) -> Option<PathBuf> {
    let path = percent_decode_str(uri.strip_prefix("file://")?).decode_utf8().ok()?;
    let path = match path.strip_prefix('/') {
        Some(from_drive) if cfg!(windows) => PathBuf::from(from_drive),
        Some(_) => PathBuf::from(&*path),
        None => PathBuf::from(format!("//{path}")),
    };
    Some(canonical(&path).unwrap_or(path))
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Position {
    pub line: usize,
    pub character: usize,
}

/// For the protocol, each of LF, CRLF and CR ends a line, even where a file mixes them.
pub struct Positions<'a> {
    text: &'a str,
    starts: Vec<usize>,
}

impl<'a> Positions<'a> {
    pub fn new(text: &'a str) -> Self {
        let bytes = text.as_bytes();
        let ends = memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n"));
        Self { text, starts: std::iter::once(0).chain(ends.map(|at| at + 1)).collect() }
    }

    pub fn position(&self, offset: usize) -> Position {
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        Position { line, character: self.text[self.starts[line]..offset].encode_utf16().count() }
    }

    /// A position past the end of its line, or of the text, is that end.
    pub fn offset(&self, position: Position) -> usize {
        let Some(&start) = self.starts.get(position.line) else { return self.text.len() };
        let mut units = 0;
        let is_there = |(_, character): &(usize, char)| {
            units += character.len_utf16();
            units > position.character || matches!(character, '\n' | '\r')
        };
        self.text[start..].char_indices().find(is_there).map_or(self.text.len(), |(at, _)| start + at)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_and_offsets_agree_on_any_text() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..200 {
            let text: String = (0..30).map(|_| ["a", "é", "😀", "\n", "\r\n", "\rb"][random.usize(..6)]).collect();
            let positions = Positions::new(&text);
            for (offset, _) in
                text.char_indices().filter(|(at, _)| !text[..*at].ends_with('\r') || !text[*at..].starts_with('\n'))
            {
                assert_eq!(positions.offset(positions.position(offset)), offset, "{text:?}");
            }
        }
        assert_eq!(Positions::new("a\r\n😀b").position(7), Position { line: 1, character: 2 });
    }

    #[cfg(unix)]
    #[test]
    fn a_uri_keeps_any_name() {
        let path = Path::new("/no such/C#/100% é?.ts");
        assert_eq!(path_of(&uri(path)).as_deref(), Some(path));
    }
}
