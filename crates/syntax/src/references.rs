//! Uses of a name as an identifier. The outline says which bytes are code, so no second parse is needed.

use schemars::JsonSchema;
use serde::Serialize;

use super::language::Language;
use super::outline::{Kind, Outline};
use super::spec::CallSite;
use base::text::Span;
use base::text::words::last_word;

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

#[derive(Debug, Default)]
pub struct Uses {
    /// In source order.
    pub found: Vec<Span>,
    /// Other names under which this file passes the symbol on.
    pub exported_as: Vec<String>,
    pub has_alias: bool,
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

pub fn usage(language: Language, outline: &Outline, text: &str, span: &Span) -> Usage {
    if outline.imports.contains(span.start) {
        Usage::Import
    } else if outline.symbols.iter().any(|symbol| symbol.kind != Kind::Impl && symbol.name_span.end == span.end) {
        Usage::Definition
    } else if is_call(language, &text[..span.start], &text[span.end..]) {
        Usage::Call
    } else {
        Usage::Other
    }
}

/// The uses of `name`, and of the aliases that this file's imports give it.
pub fn uses(language: Language, outline: &Outline, text: &str, name: &str) -> Uses {
    let in_code = |name| mentions(language, text, name).filter(|span| is_code(language, outline, text, span.start));
    let mut uses = Uses { found: in_code(name).collect(), ..Uses::default() };
    let mut aliases: Vec<(&str, bool)> =
        uses.found.iter().filter_map(|span| alias(language, outline, text, span)).collect();
    aliases.sort_unstable();
    aliases.dedup();
    uses.has_alias = !aliases.is_empty();
    for (alias, is_exported) in
        aliases.into_iter().filter(|(alias, _)| *alias != name && *alias != "default" && *alias != "_")
    {
        if is_exported {
            uses.exported_as.push(alias.to_owned());
        }
        if !is_exported || !language.is_javascript() {
            let is_own_use = |span: &Span| !outline.imports.contains(span.start) && !text[..span.start].ends_with('.');
            uses.found.extend(in_code(alias).filter(is_own_use));
        }
    }
    uses.found.sort_by_key(|span| span.start);
    uses.found.dedup();
    uses
}

/// The other name that an import or export gives the name at `span`, and whether other files can use it.
fn alias<'a>(language: Language, outline: &Outline, text: &'a str, span: &Span) -> Option<(&'a str, bool)> {
    let identifier = |rest: &'a str| {
        let rest = rest.trim_start();
        Some(&rest[..rest.find(|character| !language.is_name_part(character)).unwrap_or(rest.len())])
            .filter(|word| !word.is_empty())
    };
    let after = text[span.end..].trim_start();
    let renamed = after.strip_prefix("as").filter(|rest| rest.starts_with(char::is_whitespace));
    let Some(import) = outline.imports.at(span.start) else {
        // `export { f as g }` imports nothing, yet renames.
        let renamed = renamed.filter(|_| language.is_javascript())?;
        let list = text[..text[..span.start].rfind(['{', '}'])?].trim_end();
        return identifier(renamed)
            .filter(|_| list.ends_with("export") || list.ends_with("export type"))
            .map(|alias| (alias, true));
    };
    let statement = &text[import.start..span.start];
    let alias = match language {
        Language::CSharp if after.starts_with(';') => identifier(statement.split_once('=')?.0.rsplit("using").next()?),
        _ if language.is_javascript() && after.starts_with(':') => identifier(&after[1..]),
        _ => identifier(renamed?),
    };
    Some((alias?, statement.starts_with("export") || statement.starts_with("pub")))
}

fn is_call(language: Language, before: &str, after: &str) -> bool {
    let lead = before.trim_end_matches([' ', '\t']);
    let rest = skip_type_arguments(after.trim_start_matches([' ', '\t']));
    let is_usual_call = rest.starts_with('(') || last_word(lead.as_bytes()) == b"new";
    (language.is_call)(&CallSite { lead, after, rest, is_usual_call })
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
