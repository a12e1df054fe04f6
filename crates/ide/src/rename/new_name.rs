//! Whether a new name can be written where the old one is.

use base::error::{Result, fail};
use base::text::Span;
use semantics::files::File;
use syntax::language::Language;

const SIGILS: [char; 5] = ['#', '$', '@', '.', '%'];

/// The new name as it will be written: with the old one's sigil, if that is part of a name in the language.
pub fn checked_name(language: Language, old: &str, new: &str) -> Result<String> {
    let sigil = if language.is_javascript() && old.starts_with('$') {
        ""
    } else {
        &old[..old.len() - old.trim_start_matches(SIGILS).len()]
    };
    let bare = match language {
        Language::Php => new.trim_start_matches('$'),
        Language::Ruby => new.trim_start_matches('@'),
        _ => new.strip_prefix(sigil).unwrap_or(new),
    };
    let is_identifier = |name: &str| {
        let stem = if language == Language::Ruby { name.strip_suffix(['?', '!']).unwrap_or(name) } else { name };
        let stem = stem.strip_prefix("r#").filter(|_| language == Language::Rust).unwrap_or(stem);
        stem.starts_with(|first: char| !first.is_numeric())
            && stem.chars().all(|character| language.is_name_part(character))
    };
    if !is_identifier(bare)
        || language.is_keyword(bare)
        || !is_identifier(&old[sigil.len()..])
        || old == "default" && language.is_javascript()
    {
        fail!(
            InvalidArgument,
            "Cannot rename '{old}' to '{new}': both must be identifiers in {}, and no keywords.",
            language.name
        );
    }
    if language == Language::Ruby && old.starts_with(char::is_uppercase) != bare.starts_with(char::is_uppercase) {
        fail!(
            InvalidArgument,
            "Cannot rename '{old}' to '{new}': in Ruby, a capital first letter is what makes a constant."
        );
    }
    let written = format!("{sigil}{bare}");
    if written == old {
        fail!(InvalidArgument, "The new name is the old one.");
    }
    Ok(written)
}

/// Why the use at `span` would stop working under the new name, for a symbol that is declared in `home`.
pub fn misfit(home: &File, file: &File, span: &Span, new: &str) -> Option<&'static str> {
    let before = file.text[..span.start].strip_suffix('<');
    let is_tag = matches!(file.language, Language::Tsx | Language::JavaScript)
        && before.is_some_and(|before| !before.ends_with(|last: char| last.is_alphanumeric() || last == ')'))
        && !file.text[span.end..].starts_with('.');
    if is_tag && new.starts_with(char::is_lowercase) && file.text[span.clone()].starts_with(char::is_uppercase) {
        return Some("starts in lower case, so as a JSX tag it would mean an HTML element");
    }
    let package = |file: &File| {
        (file.path.real().parent().map(ToOwned::to_owned), file.names.package.map(|word| file.names[word].to_owned()))
    };
    let is_cut_off =
        file.language == Language::Go && !new.starts_with(char::is_uppercase) && package(home) != package(file);
    is_cut_off.then_some("would not be exported, and another package uses it there")
}
