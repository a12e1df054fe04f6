//! Where a word stands in a text, and what kind of use that is.

use base::text::Span;
use base::text::words::last_word;
use schemars::JsonSchema;
use serde::Serialize;

use super::language::Language;
use super::outline::{Kind, Outline};
use super::spec::CallSite;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Usage {
    Definition,
    Import,
    Call,
    Other,
}

impl Usage {
    pub fn word(self) -> &'static str {
        match self {
            Self::Definition => "definition",
            Self::Import => "import",
            Self::Call => "call",
            Self::Other => "other",
        }
    }
}

/// Every place where `name` stands as a whole identifier, in comments and strings too.
pub fn mentions<'a>(language: Language, text: &'a str, name: &'a str) -> impl Iterator<Item = Span> + 'a {
    let is_part = move |character: char| language.is_name_part(character);
    memchr::memmem::find_iter(text.as_bytes(), name).map(|start| start..start + name.len()).filter(move |span| {
        let continues_before = name.starts_with(is_part) && text[..span.start].ends_with(is_part);
        !(continues_before || name.ends_with(is_part) && text[span.end..].starts_with(is_part))
    })
}

pub fn is_code(language: Language, outline: &Outline, text: &str, offset: usize) -> bool {
    // Kotlin's grammar does not always mark `$name` in a string.
    outline.is_code(offset)
        || language == Language::Kotlin && text[..offset].ends_with('$') && outline.literals.contains(offset)
}

/// Whether the mention at `span` can be of the name that `qualifier` comes before, as `var` does in `var.size`.
pub fn fits_qualifier(language: Language, outline: &Outline, text: &str, span: &Span, qualifier: &str) -> bool {
    qualifier.is_empty() || (language.fits_qualifier)(text, outline, span, qualifier)
}

pub fn usage(language: Language, outline: &Outline, text: &str, span: &Span) -> Usage {
    if outline.imports.contains(span.start) {
        Usage::Import
    } else if outline.symbols.iter().any(|symbol| symbol.kind != Kind::Impl && symbol.name_span.end == span.end) {
        Usage::Definition
    } else if is_call(language, text, span) {
        Usage::Call
    } else {
        Usage::Other
    }
}

/// Whether the name at `span` is called, as far as the tokens beside it tell.
pub fn is_call(language: Language, text: &str, span: &Span) -> bool {
    (language.is_call)(&call_site(text, span))
}

/// The same for a name that is known to be a function's, which some languages call without brackets.
pub fn is_function_call(language: Language, text: &str, span: &Span) -> bool {
    let site = call_site(text, span);
    (language.is_call)(&site) || (language.is_function_call)(&site)
}

fn call_site<'a>(text: &'a str, span: &Span) -> CallSite<'a> {
    let (before, after) = (&text[..span.start], &text[span.end..]);
    let lead = before.trim_end_matches([' ', '\t']);
    let rest = skip_type_arguments(after.trim_start_matches([' ', '\t']));
    // After `new`, the last part of a qualified name is called, unless an array is made.
    let unqualified = before.trim_end_matches(|it: char| it.is_alphanumeric() || "_.:\\".contains(it));
    let is_made = last_word(unqualified.trim_end_matches([' ', '\t']).as_bytes()) == b"new"
        && unqualified.ends_with([' ', '\t'])
        && !["[", ".", "\\", "::"].iter().any(|next| rest.starts_with(next));
    let is_usual_call = rest.starts_with('(') || is_made;
    CallSite { name: &text[span.clone()], before, lead, after, rest, is_usual_call }
}

fn skip_type_arguments(after: &str) -> &str {
    let Some(arguments) = after.strip_prefix("::<").or(after.strip_prefix('<')) else { return after };
    let mut depth = 1;
    for (at, byte) in arguments.bytes().take(200).take_while(|byte| !b";\n".contains(byte)).enumerate() {
        depth += i32::from(byte == b'<') - i32::from(byte == b'>');
        if depth == 0 {
            return &arguments[at + 1..];
        }
    }
    after
}
