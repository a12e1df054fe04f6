//! What earlier runs of a suite have shown: which units each test runs, and how it ended. It is a cache, and may be lost.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use index::cache::Cache;
use serde::{Deserialize, Serialize};
use store::fs::read::read_found;
use xxhash_rust::xxh3::xxh3_64;

use super::outcome::{Coverage, Failure, Ran, Results, Status};
use super::runner::Suite;
use super::units::{REST, UnitReader};

const MAX_BYTES: u64 = 256 << 20;
const MAX_PAST_FAILURES: usize = 4;

/// A unit as it was when a test ran it.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Unit {
    /// From the suite's root.
    pub file: String,
    pub name: String,
    pub hash: u64,
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredTrace {
    /// Indexes of units. `None` if they are not all known.
    pub units: Option<Vec<u32>>,
    /// How many tests it stands for.
    pub tests: u32,
    has_passed: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct TestFile {
    pub hash: u64,
    pub traces: BTreeMap<String, StoredTrace>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct PastFailure {
    /// In milliseconds since 1970.
    pub time: u64,
    pub cause: u64,
    /// Of all the suite's source then.
    pub source: u64,
    pub units: Option<Vec<u32>>,
    /// The files that had just been changed, any of which may have been the cause, with their hashes.
    pub changed: Vec<(PathBuf, u64)>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Past {
    pub first_pass: Option<u64>,
    pub failures: Vec<PastFailure>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Memory {
    pub units: Vec<Unit>,
    pub files: BTreeMap<String, TestFile>,
    /// The files and names of the units that run for all tests.
    pub shared: BTreeSet<(String, String)>,
    /// By the test's id.
    pub pasts: BTreeMap<String, Past>,
}

pub struct Memories(Cache);

impl Memories {
    pub fn new(cache_folder: &Path) -> Self {
        Self(Cache::new(cache_folder.join("tests"), true, MAX_BYTES))
    }

    fn name_of(suite: &Suite) -> String {
        format!("{:016x}", xxh3_64(format!("{} {}", suite.runner.name(), suite.root.display()).as_bytes()))
    }

    pub(super) fn load(&self, suite: &Suite) -> Memory {
        self.0.load(&Self::name_of(suite)).unwrap_or_default()
    }

    pub(super) fn store(&self, suite: &Suite, memory: &Memory) {
        self.0.store(&Self::name_of(suite), memory);
    }
}

pub(super) fn text_hash(text: &Option<String>) -> u64 {
    text.as_ref().map_or(0, |text| xxh3_64(text.as_bytes()))
}

pub(super) fn file_hash(path: &Path) -> u64 {
    text_hash(&read_found(path))
}

/// The same for failures whose messages differ only in addresses, times and the like.
pub(super) fn cause_of(failure: &Failure) -> u64 {
    let is_volatile = |word: &&str| {
        word.contains("0x")
            || word.matches(|it: char| it.is_ascii_digit()).count() > 4
            || word.contains("tmp")
            || word.contains(':') && word.contains(|it: char| it.is_ascii_digit())
    };
    xxh3_64(failure.message.split_whitespace().filter(|word| !is_volatile(word)).collect::<String>().as_bytes())
}

/// The units that a coverage names, as they are now.
pub(super) fn units_in(coverage: &Coverage, suite: &Suite, reader: &mut UnitReader) -> Vec<Unit> {
    let mut found = vec![];
    for (path, ran) in coverage {
        let units = reader.get(path);
        let names: BTreeSet<&str> = match ran {
            Ran::Lines(lines) => lines.iter().map(|line| units.name_at(*line)).collect(),
            // A function that the engine knows under another name may have run.
            Ran::Names { known, ran } => units
                .functions
                .iter()
                .filter(|it| ran.contains(&it.own_name) || !known.contains(&it.own_name))
                .map(|it| &*it.name)
                .collect(),
        };
        let file = suite.relative(path);
        let unit =
            |name: &str| Some(Unit { file: file.clone(), name: name.to_owned(), hash: *units.hashes.get(name)? });
        found.extend(names.into_iter().chain([REST]).filter_map(unit));
    }
    found
}

/// When a run was, and of what.
pub(super) struct Occasion {
    pub time: u64,
    pub source: u64,
    pub changed: Vec<(PathBuf, u64)>,
    /// Every test ran, so what was known of other tests is void.
    pub is_whole: bool,
}

impl Memory {
    pub fn learn(&mut self, results: &Results, suite: &Suite, occasion: &Occasion, reader: &mut UnitReader) {
        if occasion.is_whole {
            self.shared.clear();
        }
        self.shared.extend(units_in(&results.shared, suite, reader).into_iter().map(|unit| (unit.file, unit.name)));
        let mut indexes: HashMap<Unit, u32> = self.units.iter().cloned().zip(0..).collect();
        let mut by_key = HashMap::<&str, (u32, bool)>::new();
        for outcome in &results.outcomes {
            let (count, has_failed) = by_key.entry(&outcome.traced_as).or_default();
            (*count, *has_failed) =
                (*count + 1, *has_failed || matches!(outcome.status, Status::Failed(_) | Status::NotRun(_)));
        }
        let unloaded = results.outcomes.iter().filter(|it| matches!(it.status, Status::NotRun(_)));
        let unloaded: BTreeSet<_> = unloaded.map(|it| &*it.traced_as).collect();
        let (mut hashes, mut ran) = (HashMap::new(), HashMap::new());
        for trace in &results.traces {
            let hash = *hashes.entry(&trace.file).or_insert_with(|| file_hash(&trace.file));
            let file = self.files.entry(suite.relative(&trace.file)).or_default();
            if std::mem::replace(&mut file.hash, hash) != hash {
                file.traces.clear();
            }
            let (old, outcome) = (file.traces.get(&trace.key), by_key.get(&*trace.key));
            let (tests, has_failed) = outcome.copied().unwrap_or((1, false));
            // The file that kept a test from loading is in no coverage.
            let coverage = trace.coverage.as_ref().filter(|_| !unloaded.contains(&*trace.key));
            let mut units = coverage.map(|coverage| units_in(coverage, suite, reader));
            // What a cache spared it this time, it may run the next.
            if let Some((units, old)) =
                units.as_mut().zip(old.and_then(|old| old.units.as_ref())).filter(|_| !occasion.is_whole && !has_failed)
            {
                for Unit { file, name, .. } in old.iter().map(|index| &self.units[*index as usize]) {
                    let hash = reader.get(&suite.root.join(file)).hashes.get(name);
                    units.extend(hash.map(|hash| Unit { file: file.clone(), name: name.clone(), hash: *hash }));
                }
            }
            let mut index_of = |unit: Unit| {
                *indexes.entry(unit).or_insert_with_key(|unit| {
                    self.units.push(unit.clone());
                    self.units.len() as u32 - 1
                })
            };
            let units =
                units.map(|units| Vec::from_iter(units.into_iter().map(&mut index_of).collect::<BTreeSet<_>>()));
            ran.insert(&*trace.key, units.clone());
            // A test that fails or never starts runs less than it would, so its earlier trace is the better one.
            if old.is_none_or(|old| outcome.is_some() && !(has_failed && old.has_passed)) {
                file.traces.insert(
                    trace.key.clone(),
                    StoredTrace { units, tests, has_passed: !has_failed && outcome.is_some() },
                );
            }
        }
        for outcome in &results.outcomes {
            let past = self.pasts.entry(outcome.id.clone()).or_default();
            match &outcome.status {
                Status::Passed => _ = past.first_pass.get_or_insert(occasion.time),
                Status::Skipped => {}
                Status::Failed(failure) | Status::NotRun(failure) => {
                    let (cause, units) = (cause_of(failure), ran.get(&*outcome.traced_as).cloned().flatten());
                    past.add(PastFailure {
                        time: occasion.time,
                        cause,
                        source: occasion.source,
                        units,
                        changed: occasion.changed.clone(),
                    });
                }
            }
        }
        self.files.retain(|file, _| suite.root.join(file).exists());
        self.drop_unused_units();
    }

    fn drop_unused_units(&mut self) {
        let traces = self.files.values_mut().flat_map(|file| file.traces.values_mut()).map(|trace| &mut trace.units);
        let failures = self.pasts.values_mut().flat_map(|past| &mut past.failures).map(|failure| &mut failure.units);
        let (mut kept, mut places) = (vec![], HashMap::new());
        for index in traces.chain(failures).flatten().flatten() {
            *index = *places.entry(*index).or_insert_with(|| {
                kept.push(self.units[*index as usize].clone());
                kept.len() as u32 - 1
            });
        }
        self.units = kept;
    }
}

impl Past {
    /// The oldest is kept, since it tells most about the time before a change.
    fn add(&mut self, failure: PastFailure) {
        if self.failures.iter().all(|known| {
            (known.cause, known.source, &known.changed) != (failure.cause, failure.source, &failure.changed)
        }) {
            if self.failures.len() == MAX_PAST_FAILURES {
                self.failures.remove(1);
            }
            self.failures.push(failure);
        }
    }
}
