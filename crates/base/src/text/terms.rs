//! Turns prose and code into the terms that a ranked search compares: identifiers are split, and words stemmed.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use frostem::{Algorithm, Stemmer};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// Longer runs of letters are data.
const MAX_IDENTIFIER_BYTES: usize = 80;
const MAX_REMEMBERED_WORDS: usize = 100_000;

/// English that says nothing of what code does.
const STOP_WORDS: &str = "a about am an and any are as at be because been being but by can could did do does doing done \
    for from had has have here how i if in into is it its me might must my of on or our s should so such t than that the \
    their them then there these they this those to us was we were what when where whether which while who why will with \
    would you your";

/// A stem, an identifier as it is written, or two stems that follow each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(u32);

impl Term {
    pub fn of_stem(stem: &str) -> Self {
        Self(xxh3_64(stem.as_bytes()) as u32)
    }

    pub fn of_identifier(identifier: &str) -> Self {
        Self(xxh3_64_with_seed(identifier.as_bytes(), 1) as u32)
    }

    /// Which of `count` equal ranges of all terms it is in. A greater term is never in an earlier one.
    pub fn bucket(self, count: usize) -> usize {
        ((u64::from(self.0) * count as u64) >> 32) as usize
    }

    pub fn followed_by(self, next: Self) -> Self {
        Self(self.0.rotate_left(13).wrapping_mul(0x9e37_79b1) ^ next.0)
    }
}

/// Runs of letters, digits and `_`, each with its offset.
pub fn identifiers(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let all = text.split(|character: char| !character.is_alphanumeric() && character != '_');
    all.filter(|it| !it.is_empty() && it.len() <= MAX_IDENTIFIER_BYTES)
        .map(|it| (it.as_ptr().addr() - text.as_ptr().addr(), it))
}

/// `parseHTTPHeader_v2` has `parse`, `http`, `header` and `v2`.
pub fn words(identifier: &str) -> Vec<String> {
    let letters: Vec<char> = identifier.chars().collect();
    let mut words = vec![String::new()];
    for (index, &letter) in letters.iter().enumerate() {
        let before = index.checked_sub(1).map(|before| letters[before]);
        // In `URLs` and `IPv6`, the capitals stay together.
        let starts_word = letters.get(index + 1..index + 3).is_some_and(|next| next.iter().all(|it| it.is_lowercase()));
        if letter == '_' || letter.is_uppercase() && before.is_some_and(|before| !before.is_uppercase() || starts_word)
        {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| letter != '_') {
            word.extend(letter.to_lowercase());
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

pub fn is_stop_word(word: &str) -> bool {
    static ALL: LazyLock<HashSet<&str>> = LazyLock::new(|| STOP_WORDS.split(' ').collect());
    ALL.contains(word)
}

/// English's stem, less the `er` or `or` of a doer: code names a `Parser` for what a question calls parsing.
pub fn stem(word: &str) -> String {
    let stem = Stemmer::new(Algorithm::English).stem(word).into_owned();
    match stem
        .strip_suffix("er")
        .or(stem.strip_suffix("or"))
        // From a long word the stemmer takes the ending itself, and leaves the doubled letter of `formatter`.
        .or(word.trim_end_matches('s').strip_suffix("er").filter(|verb| *verb == stem))
        .filter(|verb| verb.len() >= 4 && !["head", "numb", "cont", "corn", "mast", "form"].contains(verb))
    {
        Some(verb) => Stemmer::new(Algorithm::English).stem(&format!("{verb}ing")).into_owned(),
        None => stem,
    }
}

/// Remembers each identifier's terms, since most come many times.
#[derive(Default)]
pub struct Splitter(HashMap<Box<str>, Box<[Term]>>);

impl Splitter {
    /// The stems of an identifier's words, without the stop words.
    pub fn terms(&mut self, identifier: &str) -> &[Term] {
        if !self.0.contains_key(identifier) {
            if self.0.len() >= MAX_REMEMBERED_WORDS {
                self.0.clear();
            }
            let telling = words(identifier).into_iter().filter(|word| !is_stop_word(word));
            self.0.insert(identifier.into(), telling.map(|word| Term::of_stem(&stem(&word))).collect());
        }
        &self.0[identifier]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn identifiers_split_at_case_and_forms_of_a_word_meet() {
        assert_eq!(words("parseHTTPHeader_v2"), ["parse", "http", "header", "v2"]);
        assert_eq!([words("toURLs"), words("IPv6Addr")], [["to", "urls"], ["ipv6", "addr"]]);
        for forms in
            [["retry", "retries", "retrying"], ["parser", "parse", "parsing"], ["formatter", "format", "formatted"]]
        {
            assert!(forms.iter().all(|form| stem(form) == stem(forms[0])), "{forms:?}");
        }
        assert_ne!(stem("header"), stem("head"));
    }
}
