//! Finds definitions by matching braces, for languages with no grammar here.

use std::sync::LazyLock;

use base::text::Span;
use base::text::lines::indentation_before;
use regex::Regex;

use super::builder::Builder;
use super::outline::Kind;
use super::scanner::{Piece, Scanner};

const MAX_HEADER_BYTES: usize = 2000;
const NOT_NAMES: &str = "if else for foreach while do switch match catch try with when return sizeof using lock
    synchronized function fn func struct union enum void int const";

struct Block {
    header: Span,
    end: usize,
}

pub fn outline(text: &str, builder: &mut Builder) {
    for block in blocks(text, builder) {
        define(text, &block, builder);
    }
}

fn blocks(text: &str, builder: &mut Builder) -> Vec<Block> {
    let mut scanner = Scanner::new(text, true);
    let (mut found, mut open, mut start) = (Vec::new(), Vec::<Span>::new(), 0);
    // The blocks that were open at each `#if`: its branches often open the same block twice.
    let mut branches: Vec<Vec<Span>> = Vec::new();
    while let Some((piece, span)) = scanner.next() {
        match piece {
            Piece::Comment => {
                if text[start..span.start].trim_ascii_end().is_empty() {
                    start = span.end;
                }
                builder.comments.push(span);
            }
            Piece::Literal => builder.literals.push(span),
            Piece::Mark(b'#') if indentation_before(text, span.start).is_some() => {
                let directive = text[span.end..].trim_start_matches([' ', '\t']);
                if directive.starts_with("if") && open.len() < 64 {
                    branches.push(open.clone());
                } else if let (true, Some(before)) = (directive.starts_with("el"), branches.last()) {
                    open.clone_from(before);
                } else if directive.starts_with("endif") {
                    branches.pop();
                }
                let is_last = |&at: &usize| !text[..span.end + at].trim_end_matches('\r').ends_with('\\');
                let end = memchr::memchr_iter(b'\n', &text.as_bytes()[span.end..]).find(is_last);
                start = end.map_or(text.len(), |at| span.end + at);
                scanner.offset = start;
            }
            Piece::Mark(b'{') => open.push(std::mem::replace(&mut start, span.end)..span.start),
            Piece::Mark(b'}') => {
                start = span.end;
                found.extend(open.pop().map(|header| Block { header, end: span.end }));
            }
            Piece::Mark(b';') => start = span.end,
            Piece::Mark(_) => {}
        }
    }
    found
}

fn define(text: &str, block: &Block, builder: &mut Builder) {
    let Span { start, end } = block.header;
    let start = text.ceil_char_boundary(start.max(end.saturating_sub(MAX_HEADER_BYTES)));
    // Without semicolons the header reaches back over earlier statements; a blank line bounds it.
    let written = text[start..end].trim_end();
    let start = start + ["\n\n", "\n\r\n"].iter().filter_map(|gap| written.rfind(gap)).max().unwrap_or(0);
    let Some((kind, name, from)) = read_header(&text[start..end]) else { return };
    let end_with_semicolon = block.end + usize::from(text[block.end..].starts_with(';'));
    builder
        .define(kind, start + name.start..start + name.end, start + from..end_with_semicolon)
        .body(Some(end..block.end));
}

/// What a header defines, where its name is, and where the definition starts.
fn read_header(header: &str) -> Option<(Kind, Span, usize)> {
    static PATTERNS: LazyLock<[(Kind, Regex); 4]> = LazyLock::new(|| {
        [
            (Kind::Function, r"\b(?:fn|func|fun|function|def|sub|proc)\s+([\w$-]+)"),
            (Kind::Struct, r"\b(?:class|struct|union|enum|interface|trait|object|mixin|extension|contract|library|module|namespace)\s+([\w$]+)[^()=]*(?:\n|$)$"),
            (Kind::Variable, r"(?m)^[\w \t*]*?([\w$]+)[\[\]\w ]*?(?::[^=\n]+)?=[^=].*\s*\z"),
            (Kind::Function, r"([\w$]+)\s*\((?:[^*]|\z)"),
        ]
        .map(|(kind, pattern)| (kind, Regex::new(pattern).expect("a valid pattern")))
    });
    let line_start = |offset| header[..offset].rfind('\n').map_or(0, |at| at + 1);
    PATTERNS.iter().enumerate().find_map(|(index, (kind, pattern))| {
        let mut names = pattern.captures_iter(header).filter_map(|found| found.get(1));
        let is_call_shape = index == 3;
        // An annotation such as `__printf(1, 2)` or `@Tag(…)` is shaped like a call too.
        let is_annotation =
            |name: &regex::Match| header[..name.start()].ends_with('@') || name.as_str().starts_with("__attr");
        let name = if is_call_shape { names.find(|name| !is_annotation(name)) } else { names.last() }?;
        let is_control = |word: &str| NOT_NAMES.split_whitespace().any(|keyword| keyword == word);
        if is_control(name.as_str())
            || is_call_shape && header[line_start(name.start())..name.start()].contains(['.', '='])
        {
            return None;
        }
        Some((*kind, name.range(), if is_call_shape { 0 } else { line_start(name.start()) }))
    })
}
