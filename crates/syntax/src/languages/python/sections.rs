//! Cuts Python at its statements, so that only the parts that hold a name are parsed.

use base::text::Span;
use base::text::words::first_word;

use crate::scanner::string_length;
use crate::sections::between;
use crate::spec::HasHit;

fn line_end(text: &[u8], from: usize) -> usize {
    memchr::memchr(b'\n', &text[from..]).map_or(text.len(), |at| from + at + 1)
}

/// A statement's first line, with the comments and decorators above it.
struct Statement {
    start: usize,
    indent: usize,
    is_class: bool,
}

fn statements(text: &[u8]) -> Vec<Statement> {
    let (mut statements, mut at) = (Vec::<Statement>::new(), 0);
    let (mut comments, mut is_decorated) = (None::<(usize, usize)>, false);
    while at < text.len() {
        let indent = text[at..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        let code = &text[at + indent..];
        match code.first() {
            None | Some(b'\r' | b'\n') => comments = None,
            Some(b'#') => comments = comments.filter(|(_, own)| *own == indent).or(Some((at, indent))),
            Some(first) => {
                let (word, start) = (
                    first_word(code),
                    comments.take().filter(|(_, own)| *own == indent).map_or(at, |(start, _)| start),
                );
                if let Some(decorator) = statements.last_mut().filter(|_| is_decorated) {
                    decorator.is_class = word == b"class";
                } else if !matches!(word, b"else" | b"elif" | b"except" | b"finally") {
                    statements.push(Statement { start, indent, is_class: word == b"class" });
                }
                is_decorated = *first == b'@';
                at = statement_end(text, at);
                continue;
            }
        }
        at = line_end(text, at);
    }
    statements
}

fn statement_end(text: &[u8], mut at: usize) -> usize {
    let mut depth = 0;
    while let Some(&byte) = text.get(at) {
        let rest = &text[at..];
        at += 1;
        match byte {
            b'\n' if depth <= 0 => break,
            b'\\' => at += if rest.starts_with(b"\\\r\n") { 2 } else { 1 },
            b'#' => at += memchr::memchr(b'\n', rest).unwrap_or(rest.len()) - 1,
            b'"' | b'\'' if rest.starts_with(&[byte; 3]) => {
                let is_end = |&end: &usize| {
                    rest[end + 3..].starts_with(&[byte; 3])
                        && rest[..end + 3].iter().rev().take_while(|&&before| before == b'\\').count() % 2 == 0
                };
                at += memchr::memchr_iter(byte, &rest[3..]).find(is_end).map_or(rest.len(), |end| end + 5);
            }
            b'"' | b'\'' => at += string_length(rest).unwrap_or(1) - 1,
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth -= 1,
            _ => {}
        }
    }
    at.min(text.len())
}

/// Of a class, only the head, the members with a hit, and the last member, which gives the class its end.
pub fn sections(text: &[u8], has_hit: HasHit) -> Vec<Span> {
    let statements = statements(text);
    let tops: Vec<&[Statement]> = statements.chunk_by(|_, next| next.indent > 0).collect();
    let mut parts = vec![];
    for (top, whole) in tops
        .iter()
        .zip(between(&tops.iter().map(|top| top[0].start).collect::<Vec<_>>(), text.len()))
        .filter(|(_, whole)| has_hit(whole))
    {
        let members = top
            .iter()
            .skip(1)
            .filter(|member| top[0].is_class && member.indent == top[1].indent)
            .map(|member| member.start);
        let cuts: Vec<usize> = [whole.start].into_iter().chain(members).collect();
        parts.extend(
            between(&cuts, whole.end)
                .filter(|part| part.start == whole.start || part.end == whole.end || has_hit(part)),
        );
    }
    parts
}
