//! The words that code may have in the place of a question's.

use std::collections::HashMap;
use std::sync::LazyLock;

use base::text::terms::stem;

/// By stem: the stems that programmers use for the same thing.
static SYNONYMS: LazyLock<HashMap<String, Vec<String>>> = LazyLock::new(|| {
    let mut table = HashMap::<_, Vec<_>>::new();
    for group in include_str!("synonyms.txt").lines().map(|line| line.split(' ').map(stem).collect::<Vec<_>>()) {
        group.iter().for_each(|word| {
            table.entry(word.clone()).or_default().extend(group.iter().filter(|it| *it != word).cloned())
        });
    }
    table
});

/// In order of their first words. `bench/ranking/thesaurus.py` writes them.
static RELATED: LazyLock<Vec<&str>> = LazyLock::new(|| include_str!("related.txt").lines().collect());

pub fn synonyms(stem: &str) -> &'static [String] {
    SYNONYMS.get(stem).map_or(&[], Vec::as_slice)
}

/// The stems of words that are near in meaning, the nearest first.
pub fn related(word: &str) -> impl Iterator<Item = String> {
    let found = RELATED.binary_search_by(|line| line.split(' ').next().cmp(&Some(word)));
    found.into_iter().flat_map(|index| RELATED[index].split(' ').skip(1)).map(stem)
}
