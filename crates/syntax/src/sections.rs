//! The parts of a file that hold a name, cut at top-level statements, so that the rest need not be parsed.
//! A lexer finds the cuts. If it errs, the parts do not parse, and the caller parses the whole file.

use base::text::Span;
use base::text::words::first_word;

use super::scanner::{comment_length, string_length};
use super::spec::{HasHit, Spec};

/// `None` if the language is not cut. `hits` are offsets, in order.
pub fn around(language: &Spec, text: &str, hits: &[usize]) -> Option<Vec<Span>> {
    let has_hit =
        |span: &Span| hits.get(hits.partition_point(|&hit| hit < span.start)).is_some_and(|hit| span.contains(hit));
    let mut parts = (language.sections?)(text.as_bytes(), &has_hit);
    parts.dedup_by(|next, kept| {
        let is_adjacent = next.start == kept.end;
        kept.end = if is_adjacent { next.end } else { kept.end };
        is_adjacent
    });
    Some(parts)
}

pub fn between(cuts: &[usize], end: usize) -> impl Iterator<Item = Span> {
    cuts.iter().zip(cuts.iter().skip(1).copied().chain([end])).map(|(&start, end)| start..end)
}

/// For a language of braces, whose statements end with `;` or else with their line.
pub fn by_braces(text: &[u8], has_hit: HasHit, ends_with_line: bool) -> Vec<Span> {
    between(&brace_cuts(text, ends_with_line), text.len()).filter(has_hit).collect()
}

/// The starts of the lines that follow a finished top-level statement or directive.
fn brace_cuts(text: &[u8], ends_with_line: bool) -> Vec<usize> {
    let (mut cuts, mut depth, mut at) = (vec![0], 0, 0);
    // The last byte of code on this line, and whether a statement is open from an earlier one.
    let (mut last, mut is_open, mut in_directive) = (None, false, false);
    while let Some(&byte) = text.get(at) {
        let rest = &text[at..];
        at += 1;
        match byte {
            b'\n' => {
                is_open = match last.take() {
                    _ if std::mem::take(&mut in_directive) => is_open,
                    Some(byte) if ends_with_line => b"+-*/%&|^,.=<>([{".contains(&byte),
                    // `struct a { … }` may go on with a name on the next line.
                    Some(byte) => byte != b';' && !(byte == b'}' && matches!(text.get(at), Some(b'\n' | b'\r'))),
                    None => continue,
                };
                cuts.extend((depth == 0 && !is_open).then_some(at));
                continue;
            }
            b' ' | b'\t' | b'\r' => continue,
            b'\\' => at += if rest.starts_with(b"\\\r\n") { 2 } else { 1 },
            b'/' if matches!(rest.get(1), Some(b'/' | b'*')) => {
                at += comment_length(rest) - 1;
                continue;
            }
            b'"' | b'\'' => at += string_length(rest).unwrap_or(1) - 1,
            b'`' if ends_with_line => at += memchr::memchr(b'`', &rest[1..]).map_or(rest.len(), |end| end + 1),
            b'#' if last.is_none() => in_directive = true,
            b'(' | b'[' | b'{' if !in_directive => depth += 1,
            b')' | b']' | b'}' if !in_directive => depth -= 1,
            _ => at += first_word(&rest[1..]).len(),
        }
        last = Some(byte);
    }
    cuts
}
