//! A symbol's signature on one line, and the first line of its documentation.

use base::text::Span;
use base::text::reply::{prefix, shorten};

use super::language::Language;
use super::outline::{Outline, Symbol};

const MAX_SIGNATURE_CHARACTERS: usize = 400;
const MAX_VALUE_CHARACTERS: usize = 120;
const MAX_DOC_CHARACTERS: usize = 160;

pub fn signature(outline: &Outline, text: &str, symbol: &Symbol) -> String {
    let Span { start, end } = symbol.declaration;
    let name_end = symbol.name_span.end.clamp(start, end);
    let decorators = outline.decorators.from(symbol.decorators_start).take_while(|decorator| decorator.end <= start);
    let mut parts: Vec<String> =
        decorators.map(|span| shorten(&one_line(outline, text, span), 60).into_owned()).collect();
    parts.push(match &symbol.body {
        // `typedef struct { … } name;`
        Some(body) if body.end <= symbol.name_span.start => {
            format!("{} {{…}} {}", one_line(outline, text, start..body.start), one_line(outline, text, body.end..end))
        }
        Some(body) => one_line(outline, text, start..body.start.max(name_end)).trim_end_matches(['(', ' ']).to_owned(),
        None if symbol.kind.is_callable() => one_line(outline, text, start..end),
        None => {
            let value = prefix(&text[name_end..end], MAX_VALUE_CHARACTERS);
            let cut = name_end + value.find(['\n', '\r']).unwrap_or(value.len());
            one_line(outline, text, start..cut) + if cut < end { " …" } else { "" }
        }
    });
    // Overloads written without semicolons would run together.
    let (joined, head) = (parts.join(" "), format!(" {}(", &text[start..name_end]));
    let separated = if symbol.kind.is_callable() && symbol.decorators_start == start {
        joined.replace(&head, &format!(";{head}")).replace(";;", ";")
    } else {
        joined
    };
    shorten(&separated, MAX_SIGNATURE_CHARACTERS).into_owned()
}

/// The span without its comments and line breaks.
fn one_line(outline: &Outline, text: &str, span: Span) -> String {
    let end = span.start + prefix(&text[span.clone()], MAX_SIGNATURE_CHARACTERS * 8).len();
    let (mut code, mut copied) = (String::new(), span.start);
    for comment in outline.comments.from(span.start).take_while(|comment| comment.start < end) {
        code.push_str(&text[copied..comment.start.max(copied)]);
        copied = comment.end.min(end);
    }
    code.push_str(&text[copied..end]);
    let mut joined = String::new();
    for line in code.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty()) {
        if line.starts_with([')', ']']) {
            joined.truncate(joined.trim_end_matches(',').len());
        } else if !joined.is_empty() && !joined.ends_with(['(', '[']) {
            joined.push(' ');
        }
        joined.push_str(line);
    }
    joined
}

pub fn doc_line(language: Language, outline: &Outline, text: &str, symbol: &Symbol) -> Option<String> {
    let body = symbol.body.as_ref().filter(|_| language.has_docstrings);
    let docstring = body.and_then(|body| outline.literals.at(body.start));
    let doc = match docstring {
        Some(span) => text[span].trim_start_matches(['r', 'u', 'R']),
        None => {
            let first =
                outline.comments.from(symbol.full_start).next().filter(|span| span.end <= symbol.declaration.start)?;
            &text[first.start..if first.start < symbol.decorators_start { symbol.decorators_start } else { first.end }]
        }
    };
    let is_marker = |character: char| character.is_whitespace() || "/*#\"'!".contains(character);
    let lines = doc
        .split(['\n', '\r'])
        .map(|line| line.trim_matches(is_marker).trim_start_matches("<summary>").trim_end_matches("</summary>"));
    let mut prose = lines.filter(|line| line.contains(char::is_alphanumeric) && !line.starts_with("=begin"));
    prose.next().map(|line| shorten(line.trim(), MAX_DOC_CHARACTERS).into_owned())
}
