//! Whether a new name can be written where the old one is.

use base::error::{Result, fail};
use syntax::language::Language;

use crate::languages::refactoring_of;

/// The new name as it will be written: with the old one's sigil, if that is part of a name in the language.
pub fn checked_name(language: Language, old: &str, new: &str) -> Result<String> {
    let rules = refactoring_of(language);
    let (stem, bare) = (old.trim_start_matches(rules.sigils()), new.trim_start_matches(rules.sigils()));
    let sigil = &old[..old.len() - stem.len()];
    let is_identifier = |name: &str| {
        let name = rules.identifier_of(name);
        name.starts_with(|first: char| !first.is_numeric())
            && name.chars().all(|character| language.is_name_part(character))
    };
    if !is_identifier(bare) || language.is_keyword(bare) || !is_identifier(stem) {
        fail!(
            InvalidArgument,
            "Cannot rename '{old}' to '{new}': both must be identifiers in {}, and no keywords.",
            language.name
        );
    }
    if let Some(why) = rules.forbids(old, new) {
        fail!(InvalidArgument, "Cannot rename '{old}' to '{new}': {why}.");
    }
    let written = format!("{sigil}{bare}");
    if written == old {
        fail!(InvalidArgument, "The new name is the old one.");
    }
    Ok(written)
}
