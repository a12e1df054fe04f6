//! Which lines must not be indented differently, because their leading space is part of a string.

use base::text::Span;

use super::language::Language;
use super::outline::{Outline, Spans};
use super::scanner::heredocs;

/// Heredocs, and strings that span lines. A line is verbatim if the line break before it is in one of these.
pub fn strings(language: Language, outline: &Outline, text: &str) -> Spans {
    let is_verbatim = |literal: &Span| !outline.markup.contains(literal.start) && (language.is_verbatim)(text, literal);
    let mut spans: Vec<Span> = outline.literals.iter().filter(is_verbatim).collect();
    spans.extend((language.other_verbatim)(text, outline));
    Spans::new(spans)
}

/// For a language with no parser, such as Perl, Lua, Dart or PowerShell: heredocs, and the usual long quotes.
pub fn without_parser(text: &str) -> Spans {
    const LONG_QUOTES: [(&str, &str); 6] =
        [("\"\"\"", "\"\"\""), ("'''", "'''"), ("[[", "]]"), ("@\"", "\"@"), ("@'", "'@"), ("[=[", "]=]")];
    let mut spans = heredocs(text);
    for (opener, closer) in LONG_QUOTES {
        let mut from = 0;
        while let Some(start) = text[from..].find(opener).map(|at| from + at) {
            from = start + opener.len();
            // Brackets and `@"` have other uses, where code follows them on their line.
            if opener != closer && !text[from..].starts_with(['\n', '\r']) {
                continue;
            }
            let Some(length) = text[from..].find(closer) else { break };
            from += length + closer.len();
            spans.push(start..from);
        }
    }
    Spans::new(spans)
}
