//! Makes a query of a long log, whose end, where its stack trace is, says most.

use std::borrow::Cow;
use std::collections::HashSet;

/// A longer query is more log than report.
const LONG_BYTES: usize = 6000;
/// Its start, which may say in words what is wrong, and its end.
const HEAD_BYTES: usize = 600;
const TAIL_BYTES: usize = 5000;

/// The start, then the end, of its lines that differ by more than their numbers. Also whether any such line is left out.
pub fn condensed(query: &str) -> (Cow<'_, str>, bool) {
    if query.len() <= LONG_BYTES {
        return (query.into(), false);
    }
    let mut seen = HashSet::new();
    let mut lines: Vec<_> =
        query.lines().rev().filter(|line| seen.insert(line.replace(|it: char| it.is_ascii_digit(), ""))).collect();
    lines.reverse();
    let text = lines.join("\n");
    if text.len() <= HEAD_BYTES + TAIL_BYTES {
        return (text.into(), false);
    }
    let (head, tail) =
        (&text[..text.floor_char_boundary(HEAD_BYTES)], &text[text.ceil_char_boundary(text.len() - TAIL_BYTES)..]);
    (format!("{head}\n{tail}").into(), true)
}

/// Of a text with too many words to keep: its first lines, and then the rest from the end.
pub fn by_importance(text: &str) -> String {
    let (head, rest) = text.split_at(text[..text.floor_char_boundary(HEAD_BYTES)].rfind('\n').unwrap_or(0));
    [head].into_iter().chain(rest.lines().rev()).collect::<Vec<_>>().join("\n")
}
