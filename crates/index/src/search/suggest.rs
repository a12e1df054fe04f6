//! Near names for one that was not found.

use std::collections::HashSet;
use std::time::Duration;

use base::parallel;
use base::text::literals::Required;
use base::text::pattern::Pattern;
use base::text::words::{first_word, last_word};
use regex::bytes::RegexBuilder;
use syntax::hints::{Hint, hint};
use syntax::query::{Query, distance};

use super::definitions::batch_length;
use super::scan::{FileFilter, Search, Sought};
use crate::source::Source;

const MAX_SUGGESTIONS: usize = 5;
const TIME: Duration = Duration::from_secs(3);
const MAX_DATA_BYTES: usize = 256 << 10;
const MAX_WORD_BYTES: usize = 100;

/// Among the symbols of `sources`, nearest first.
pub fn among<'a>(query: &Query, sources: impl IntoIterator<Item = &'a Source>) -> Vec<String> {
    let wanted = query.bare_name().replace('*', "");
    let mut near = Vec::new();
    for Source { outline, .. } in sources {
        for symbol in &outline.symbols {
            let is_qualified = query.owner_needle.is_some();
            let name = || if is_qualified { outline.qualified_name(symbol) } else { symbol.name.clone() };
            near.extend(distance(&wanted, &symbol.name).map(|edits| (edits, name())));
        }
    }
    near.sort_by(|left, right| (left.0, left.1.len(), &left.1).cmp(&(right.0, right.1.len(), &right.1)));
    near.dedup();
    near.into_iter().take(MAX_SUGGESTIONS).map(|(_, name)| name).collect()
}

/// A slip leaves the start or the end of a name whole, so only words that hold one of those are compared.
pub fn in_scope(search: &Search, query: &Query) -> Vec<String> {
    let wanted = query.bare_name().replace('*', "");
    let letters: Vec<char> = wanted.chars().collect();
    let piece = (letters.len().saturating_sub(1) / 2).max(3).min(letters.len());
    let ends = [&letters[..piece], &letters[letters.len() - piece..]].map(|end| regex::escape(&String::from_iter(end)));
    let pattern = RegexBuilder::new(&ends.join("|")).case_insensitive(true).unicode(!wanted.is_ascii()).build();
    let (Ok(pattern), false) = (pattern, wanted.is_empty()) else { return vec![] };

    let deadline = search.deadline.within(TIME);
    let progress = base::progress::Progress::default();
    let Ok(brief) = Search::new(search.index, search.scope.clone(), &deadline, &progress) else { return vec![] };
    let file_filter = FileFilter { languages: Some(|_| true), needles: &[], ascii_suffices: wanted.is_ascii() };
    let literals = Pattern::regex(pattern.as_str(), true).map_or(Required::NOTHING, |it| it.literals);
    let mut hits = brief.scan_holding(
        Sought::Literals(&literals),
        file_filter,
        |best: &mut Option<(bool, usize, Hint)>, language, text| {
            let mut unlike = HashSet::new();
            for found in pattern.find_iter(text) {
                let before = &text[found.start().saturating_sub(MAX_WORD_BYTES)..found.start()];
                let after = &text[found.end()..text.len().min(found.end() + MAX_WORD_BYTES)];
                let word = found.start() - last_word(before).len()..found.end() + first_word(after).len();
                if unlike.contains(&text[word.clone()]) {
                    continue;
                }
                let Some(edits) = distance(&wanted, &String::from_utf8_lossy(&text[word.clone()])) else {
                    unlike.insert(&text[word]);
                    continue;
                };
                let hint = language.map_or(Hint::Possible, |language| hint(language, text, word));
                if hint != Hint::Never {
                    *best = best.iter().copied().chain([(hint == Hint::Possible, edits, hint)]).min();
                }
            }
        },
    );
    // A suggestion is not worth the parse of a large data file.
    hits.retain(|hit| hit.language.is_none_or(|language| language.is_code()) || hit.length < MAX_DATA_BYTES);
    hits.sort_by_key(|hit| hit.found);
    let sources = parallel::map(&hits[..batch_length(hits.iter())], |hit| search.source(&hit.path, None));
    among(query, sources.iter().flatten())
}
