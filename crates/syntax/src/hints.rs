//! Guesses from its line alone whether a hit defines a name, so that the right files are parsed first and
//! the hopeless ones not at all.

use base::text::Span;
use base::text::words::{first_word, last_word};

use super::language::Language;
use super::spec::Line;

/// How far along a line to look, so that minified code costs no more than any other.
const WINDOW_BYTES: usize = 400;

const KEYWORDS: [&[u8]; 31] = [
    b"function",
    b"class",
    b"interface",
    b"type",
    b"enum",
    b"namespace",
    b"module",
    b"const",
    b"let",
    b"var",
    b"def",
    b"fn",
    b"struct",
    b"union",
    b"trait",
    b"impl",
    b"mod",
    b"static",
    b"func",
    b"fun",
    b"val",
    b"object",
    b"record",
    b"protocol",
    b"extension",
    b"typealias",
    b"define",
    b"message",
    b"service",
    b"model",
    b"mixin",
];

const IMPORTING: [&[u8]; 5] = [b"import", b"from", b"use", b"using", b"package"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hint {
    /// After a keyword such as `class`.
    Declared,
    /// Shaped like a function's head or an assignment.
    Likely,
    Possible,
    /// The outliner could not take it for a definition. This one must never be wrong.
    Never,
}

pub fn hint(language: Language, text: &[u8], hit: Span) -> Hint {
    let head = &text[hit.start.saturating_sub(WINDOW_BYTES)..hit.start];
    let tail = &text[hit.end..text.len().min(hit.end + WINDOW_BYTES)];
    let start = memchr::memrchr2(b'\n', b'\r', head).map(|at| at + 1).or((head.len() == hit.start).then_some(0));
    let end = memchr::memchr2(b'\n', b'\r', tail).or((hit.end + tail.len() == text.len()).then_some(tail.len()));
    let line = Line {
        before: head[start.unwrap_or(0)..].trim_ascii(),
        after: tail[..end.unwrap_or(tail.len())].trim_ascii(),
        is_indented: head[start.unwrap_or(0)..].first().is_some_and(u8::is_ascii_whitespace),
    };
    let is_whole_line = start.is_some() && end.is_some();
    // The hit may be a piece of a name that has letters outside ASCII.
    let is_piece = head.last().into_iter().chain(tail.first()).any(|byte| !byte.is_ascii());
    let is_never = !is_piece && (language.never_defines)(&line);
    if is_whole_line && is_never { Hint::Never } else { likelihood(language, &line) }
}

fn likelihood(language: Language, line: &Line) -> Hint {
    let ends_statement = line.after.ends_with(b";");
    match (line.before.last(), line.after.first()) {
        _ if !language.is_code() => Hint::Possible,
        _ if matches!(line.before, [b'/' | b'*', ..] | [b'#', b' ', ..]) => Hint::Possible,
        _ if KEYWORDS.contains(&last_word(line.before))
            || first_word(line.before) == b"func" && line.before.ends_with(b")") =>
        {
            Hint::Declared
        }
        _ if IMPORTING.contains(&first_word(line.before)) => Hint::Possible,
        _ if first_word(line.before) == b"impl" || !line.is_indented && !line.before.contains(&b'(') => Hint::Likely,
        (_, Some(b'(' | b'<')) if !ends_statement && !line.before.iter().any(|byte| b"=(.".contains(byte)) => {
            Hint::Likely
        }
        (None | Some(b'.'), Some(b'=' | b':')) => Hint::Likely,
        _ => Hint::Possible,
    }
}
