//! CSS, SCSS and Less, read as blocks and statements. Their tree-sitter grammars reject much valid code.

use base::text::Span;

use crate::builder::Builder;
use crate::outline::Kind;
use crate::scanner::{Piece, Scanner};
use crate::spec::{Family, Outliner, Spec};

const fn spec(name: &'static str, files: &'static str, outline: fn(&str, &mut Builder)) -> Spec {
    Spec { name_characters: "-", ..Spec::new(name, Family::Stylesheet, files, Outliner::Own(outline)) }
}

pub static CSS: Spec = spec("CSS", ".css", |text, builder| outline(text, false, builder));
pub static LESS: Spec = spec("Less", ".less", |text, builder| outline(text, true, builder));
pub static SCSS: Spec = Spec {
    is_call: |site| site.is_usual_call || site.lead.ends_with("@include"),
    ..spec("SCSS", ".scss", |text, builder| outline(text, true, builder))
};

pub fn outline(text: &str, line_comments: bool, builder: &mut Builder) {
    // Each open block's prelude, which ends at its brace; `None` for an interpolation such as `#{$a}`.
    let mut open: Vec<Option<Span>> = Vec::new();
    let (mut start, mut parentheses) = (0, 0usize);
    for (piece, span) in Scanner::new(text, line_comments) {
        match piece {
            Piece::Comment => {
                if text.get(start..span.start).is_some_and(|before| before.trim_ascii_end().is_empty()) {
                    start = span.end;
                }
                builder.comments.push(span);
            }
            Piece::Literal => builder.literals.push(span),
            Piece::Mark(b'(') => parentheses += 1,
            Piece::Mark(b')') => parentheses = parentheses.saturating_sub(1),
            Piece::Mark(b'{') if parentheses > 0 || text[..span.start].ends_with(['#', '@']) => open.push(None),
            Piece::Mark(b'{') => open.push(Some(trim(text, std::mem::replace(&mut start, span.end)..span.start))),
            Piece::Mark(b';') if parentheses == 0 => {
                statement(text, trim(text, std::mem::replace(&mut start, span.end)..span.end), builder);
            }
            Piece::Mark(b'}') => match open.pop() {
                Some(Some(prelude)) => {
                    statement(text, trim(text, std::mem::replace(&mut start, span.end)..span.start), builder);
                    block(text, prelude, span.end, builder);
                    parentheses = 0;
                }
                Some(None) => {}
                None => builder.error(span.start, "unexpected }"),
            },
            Piece::Mark(_) => {}
        }
    }
    for prelude in open.into_iter().flatten() {
        builder.error(prelude.end, "missing }");
        block(text, prelude, text.len(), builder);
    }
}

fn trim(text: &str, span: Span) -> Span {
    let start = span.end - text[span.clone()].trim_ascii_start().len();
    start..start + text[span].trim_ascii().len()
}

/// The name at `start`, with its sigil.
fn name_at(text: &str, start: usize, end: usize) -> Span {
    let is_end =
        |(at, character): &(usize, char)| *at > 0 && !character.is_alphanumeric() && !matches!(character, '-' | '_');
    start..text[start..end].char_indices().find(is_end).map_or(end, |(at, _)| start + at)
}

fn statement(text: &str, span: Span, builder: &mut Builder) {
    let name = name_at(text, span.start, span.end);
    let is_assigned = text[name.end..span.end].trim_start().starts_with(':');
    match &text[name.clone()] {
        "@import" | "@use" | "@forward" | "@plugin" => builder.imports.push(span),
        "@include" if text[name.end..span.end].trim_start().starts_with("meta.load-css(") => builder.imports.push(span),
        word if is_assigned && (word.starts_with(['$', '@']) || word.starts_with("--")) => {
            builder.define(Kind::Variable, name, span);
        }
        _ => {}
    }
}

fn block(text: &str, prelude: Span, end: usize, builder: &mut Builder) {
    let first = name_at(text, prelude.start, prelude.end);
    let rest = trim(text, first.end..prelude.end);
    let second = name_at(text, rest.start, rest.end);
    let names = match &text[first.clone()] {
        "@mixin" | "@function" => vec![(Kind::Function, second)],
        "@property" => vec![(Kind::Variable, second)],
        word if word.starts_with('@') && word.ends_with("keyframes") => vec![(Kind::Rule, second)],
        word if word.starts_with('@') && text[rest.clone()].starts_with(':') => vec![(Kind::Variable, first)],
        "@media" | "@supports" | "@layer" | "@container" | "@font-face" | "@page" => {
            vec![(Kind::Rule, prelude.clone())]
        }
        word if word.starts_with(|first: char| first == '@' || first.is_ascii_digit())
            || word == "from"
            || word == "to" =>
        {
            vec![]
        }
        word if word.starts_with(['.', '#']) && text[rest].starts_with('(') => vec![(Kind::Function, first)],
        _ => selectors(text, prelude.clone()).into_iter().map(|selector| (Kind::Rule, selector)).collect(),
    };
    for (kind, name) in names {
        builder.define(kind, name, prelude.start..end).body(Some(prelude.end..end));
    }
}

fn selectors(text: &str, list: Span) -> Vec<Span> {
    let (mut found, mut start, mut depth) = (vec![], list.start, 0);
    for (at, byte) in text[list.clone()].bytes().enumerate() {
        match byte {
            b'(' | b'[' => depth += 1,
            b')' | b']' => depth -= 1,
            b',' if depth == 0 => {
                found.push(trim(text, std::mem::replace(&mut start, list.start + at + 1)..list.start + at))
            }
            _ => {}
        }
    }
    found.push(trim(text, start..list.end));
    found
}
