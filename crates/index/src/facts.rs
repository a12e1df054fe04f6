//! What is known of a text, kept by its hash, so that nothing here can be stale or depend on a query.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use base::debug;
use base::text::words::Needle;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use syntax::facts::FileFacts;
use syntax::language::Language;
use syntax::names::model::Names;
use syntax::outline::Outline;
use syntax::parser::{ParseFailure, Parser};
use xxhash_rust::xxh3::xxh3_128_with_seed;

use super::cache::Cache;
use super::sized_cache::SizedCache;

const MAX_KEPT_BYTES: usize = 40 << 20;
/// Larger facts of one file are not kept.
const MAX_FILE_BYTES: usize = 128 << 20;
const MAX_UNSTORED_BYTES: usize = 20 << 20;
/// Calls that want a text of this size parsed take turns, so that all but the first find it known.
const LARGE_TEXT_BYTES: usize = 2 << 20;
/// A text that crashed or hung its parser is not tried again for this long. The machine may only have been busy.
const FAILURE_MEMORY: Duration = Duration::from_secs(600);
const MIN_STORED_TEXT_BYTES: usize = 2000;
const MIN_STORED_AT_ONCE: usize = 8;
const CANCEL_POLL: Duration = Duration::from_millis(20);

/// The two halves of a [`FileFacts`] are kept apart, since most searches load only the first.
#[derive(Clone, Serialize, Deserialize)]
enum Facts {
    /// Its symbols, and which bytes are imports, comments and strings.
    Outline(Arc<Outline>),
    /// Its scopes, declarations and uses.
    Names(Arc<Names>),
}

impl Facts {
    fn bytes(&self) -> usize {
        match self {
            Self::Outline(outline) => outline.bytes(),
            Self::Names(names) => names.bytes(),
        }
    }
}

#[derive(Default)]
struct Known {
    facts: SizedCache<u128, Facts, MAX_KEPT_BYTES>,
    failures: Mutex<HashMap<u128, (ParseFailure, Instant)>>,
}

impl Known {
    fn get(&self, key: u128) -> Option<Result<Facts, ParseFailure>> {
        let failure = || self.failures.lock().get(&key).cloned().filter(|(_, since)| since.elapsed() < FAILURE_MEMORY);
        self.facts.get(&key).map(Ok).or_else(|| failure().map(|(failure, _)| Err(failure)))
    }

    fn insert(&self, key: u128, facts: Facts) {
        let bytes = facts.bytes();
        if bytes <= MAX_FILE_BYTES {
            self.facts.insert(key, facts, bytes);
        }
    }

    fn insert_failure(&self, key: u128, failure: &ParseFailure) {
        if matches!(failure, ParseFailure::Crashed | ParseFailure::Panicked | ParseFailure::Hung) {
            let mut failures = self.failures.lock();
            failures.retain(|_, (_, since)| since.elapsed() < FAILURE_MEMORY);
            failures.insert(key, (failure.clone(), Instant::now()));
        }
    }
}

pub struct FactsCache {
    known: Known,
    large_turn: Mutex<()>,
    stored: Option<Arc<Cache>>,
    /// What the latest calls have parsed, and the bytes of that.
    unstored: Mutex<(Vec<(u128, Facts)>, usize)>,
}

/// oxc parses about as fast as facts are loaded.
fn is_worth_storing(language: Language, text: &str) -> bool {
    language.parse_cost > 1 && text.len() >= MIN_STORED_TEXT_BYTES
}

impl FactsCache {
    pub fn new(stored: Option<Cache>) -> Self {
        let (known, large_turn, unstored) = Default::default();
        Self { known, large_turn, stored: stored.map(Arc::new), unstored }
    }

    fn get(&self, key: u128, may_be_stored: bool) -> Option<Result<Facts, ParseFailure>> {
        let known = self.known.get(key);
        known.or_else(|| {
            let facts: Facts = self.stored.as_ref().filter(|_| may_be_stored)?.load(&format!("{key:032x}"))?;
            self.known.insert(key, facts.clone());
            Some(Ok(facts))
        })
    }

    fn insert(&self, key: u128, facts: Facts, is_to_be_stored: bool) {
        let (unstored, bytes) = &mut *self.unstored.lock();
        if is_to_be_stored && self.stored.is_some() && *bytes < MAX_UNSTORED_BYTES {
            *bytes += facts.bytes();
            unstored.push((key, facts.clone()));
        }
        self.known.insert(key, facts);
    }

    /// In the background. The few texts of an edit are passing versions, and are not stored.
    pub fn store_new(&self) {
        let (new, _) = std::mem::take(&mut *self.unstored.lock());
        if let Some(cache) = self.stored.clone().filter(|_| new.len() >= MIN_STORED_AT_ONCE) {
            let store = move || new.iter().for_each(|(key, facts)| cache.store(&format!("{key:032x}"), facts));
            let _ = std::thread::Builder::new().spawn(store);
        }
    }

    /// With a needle, the outline may be right only around its hits.
    pub fn outline(
        &self,
        parser: Parser,
        language: Language,
        text: &str,
        needle: Option<&Needle>,
    ) -> Result<Arc<Outline>, ParseFailure> {
        let key = xxh3_128_with_seed(text.as_bytes(), language as u64);
        let mut turn = None;
        loop {
            match self.get(key, is_worth_storing(language, text)) {
                Some(Ok(Facts::Outline(outline))) => return Ok(outline),
                Some(Err(failure)) => return Err(failure),
                _ => {}
            }
            if text.len() < LARGE_TEXT_BYTES || turn.is_some() {
                break;
            }
            if parser.deadline.is_over() {
                return Err(ParseFailure::OutOfTime);
            }
            turn = self.large_turn.try_lock_for(CANCEL_POLL);
        }
        let _timer = debug::Timer::start(|| format!("parsing {} bytes of {}", text.len(), language.name));
        let needle = needle.filter(|_| language.parse_cost > 1);
        let around = needle.map(|needle| needle.hits(text.as_bytes()).map(|hit| hit.start).collect());
        let parsed = parser.outline_around(language, text, around);
        let (outline, is_partial) = parsed.inspect_err(|failure| self.known.insert_failure(key, failure))?;
        let outline = Arc::new(outline);
        if !is_partial {
            self.insert(key, Facts::Outline(outline.clone()), is_worth_storing(language, text));
        }
        Ok(outline)
    }

    pub fn facts(&self, parser: Parser, language: Language, text: &str) -> Result<FileFacts, ParseFailure> {
        let keys = [language as u64, !(language as u64)].map(|seed| xxh3_128_with_seed(text.as_bytes(), seed));
        let is_stored = is_worth_storing(language, text);
        match self
            .get(keys[1], is_stored)
            .and_then(|names| names.map(|it| Some((self.get(keys[0], is_stored)?, it))).transpose())
        {
            Some(Ok((Ok(Facts::Outline(outline)), Facts::Names(names)))) => return Ok(FileFacts { outline, names }),
            Some(Err(failure)) => return Err(failure),
            _ => {}
        }
        let _timer = debug::Timer::start(|| format!("reading the names in {} bytes of {}", text.len(), language.name));
        let facts = parser.facts(language, text).inspect_err(|failure| self.known.insert_failure(keys[1], failure))?;
        self.insert(keys[0], Facts::Outline(facts.outline.clone()), is_stored);
        self.insert(keys[1], Facts::Names(facts.names.clone()), is_stored);
        Ok(facts)
    }
}
