//! A source file, read and outlined.

use std::sync::Arc;

use base::text::lines::Lines;
use base::text::reply::listed;
use store::fs::paths::Resolved;
use syntax::language::Language;
use syntax::outline::Outline;

#[derive(Clone)]
pub struct Source {
    pub path: Resolved,
    pub text: String,
    pub language: Language,
    pub outline: Arc<Outline>,
}

/// What to do with a file in no known language.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NoGrammar {
    Refuse,
    MatchBraces,
}

impl Source {
    /// Why what is said of the lines from `first` to `last` may be incomplete.
    pub fn caveat(&self, lines: &Lines, first: usize, last: usize) -> Option<String> {
        let path = &self.path;
        if self.language == Language::Braces {
            return Some(format!("{path} has no grammar here: found by brace matching, so the range may be off."));
        }
        if self.outline.is_too_deep {
            return Some(format!("{path} is nested too deeply to outline in full: its deepest symbols are missing."));
        }
        let mut numbers: Vec<_> =
            self.outline.errors.iter().map(|error| lines.number_at(error.offset).min(lines.count())).collect();
        numbers.retain(|number| (first..=last).contains(number));
        numbers.dedup();
        let at = listed(&numbers, 5);
        (!numbers.is_empty()).then(|| format!("{path} has syntax errors, or syntax that the parser lacks, at line {at}: symbols near there may be missing or cut."))
    }
}
