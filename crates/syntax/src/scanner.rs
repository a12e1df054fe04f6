//! A lexer for any language with C's comments and quotes, for where no grammar is trusted.

use std::sync::LazyLock;

use base::text::Span;
use regex::Regex;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece {
    Comment,
    Literal,
    /// One of `{ } ( ) ; #`.
    Mark(u8),
}

pub struct Scanner<'a> {
    bytes: &'a [u8],
    line_comments: bool,
    pub offset: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str, line_comments: bool) -> Self {
        Self { bytes: text.as_bytes(), line_comments, offset: 0 }
    }
}

/// The length of the comment at the start of `rest`, which begins with `//` or `/*`.
pub fn comment_length(rest: &[u8]) -> usize {
    match rest[1] {
        b'/' => memchr::memchr(b'\n', rest).unwrap_or(rest.len()),
        _ => memchr::memmem::find(&rest[2..], b"*/").map_or(rest.len(), |at| at + 4),
    }
}

/// The length of the string at the start of `rest`, or `None` if its line ends first: then the quote was
/// an apostrophe or a prime.
pub fn string_length(rest: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        at += memchr::memchr3(rest[0], b'\\', b'\n', rest.get(at..)?)?;
        match rest[at] {
            b'\\' => at += if rest[at..].starts_with(b"\\\r\n") { 3 } else { 2 },
            b'\n' => return None,
            _ => return Some(at + 1),
        }
    }
}

impl Iterator for Scanner<'_> {
    type Item = (Piece, Span);

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let start = self.offset;
            let rest = self.bytes.get(start..)?;
            let found = match *rest {
                [] => return None,
                [b'\\', ..] => {
                    self.offset += 1;
                    None
                }
                [b'/', b'*', ..] => Some((Piece::Comment, comment_length(rest))),
                [b'/', b'/', ..] if self.line_comments => Some((Piece::Comment, comment_length(rest))),
                [b'"' | b'\'', ..] => string_length(rest).map(|length| (Piece::Literal, length)),
                // A stylesheet's unquoted url(http://…) holds no comment.
                [b'u', b'r', b'l', b'(', first, ..] if first.is_ascii_alphabetic() || matches!(first, b'/' | b'.') => {
                    let end = memchr::memchr2(b')', b'\n', rest).filter(|&end| rest[end] == b')');
                    end.filter(|&end| rest[..end].contains(&b'/')).map(|end| (Piece::Literal, end + 1))
                }
                [mark @ (b'{' | b'}' | b'(' | b')' | b';' | b'#'), ..] => Some((Piece::Mark(mark), 1)),
                _ => None,
            };
            self.offset += found.map_or(1, |(_, length)| length);
            if let Some((piece, _)) = found {
                return Some((piece, start..self.offset));
            }
        }
    }
}

/// From the end of each line with `<<WORD` to the line `WORD`. One line may open several.
pub fn heredocs(text: &str) -> Vec<Span> {
    static OPENER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"<<[-~]?['"]?([A-Z][A-Z0-9_]*)\b|<<[-~]['"]?([a-z_]\w*)"#).expect("a valid pattern")
    });
    let (mut spans, mut from) = (vec![], 0);
    while let Some(first) = OPENER.find_at(text, from) {
        let Some(body) = text[first.end()..].find('\n').map(|at| first.end() + at + 1) else { break };
        from = body;
        for opener in OPENER.captures_iter(&text[first.start()..body]) {
            let is_closed = text[from..].split_inclusive('\n').any(|line| {
                from += line.len();
                line.trim() == opener.extract::<1>().1[0]
            });
            if !is_closed {
                return spans;
            }
        }
        spans.push(body - 1..text[..from].trim_end().len());
    }
    spans
}
