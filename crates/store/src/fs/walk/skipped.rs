//! What a search could not look into, so that a partial answer never looks complete.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use base::text::reply::listed;
use parking_lot::Mutex;

use crate::fs::spelling::canonical;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SkipReason {
    Unreadable,
    Special,
    Link,
    InTheCloud,
    TooLarge,
    TooLargeToJoin,
    OutOfTime,
    ParserFailed,
    HoldsNul,
    NoParser,
}

impl SkipReason {
    /// For an entry that is neither file nor folder. A link to something else under `root` is not worth a remark:
    /// the walk meets its target anyway.
    pub fn for_other(path: &Path, root: &Path) -> Option<Self> {
        if !path.is_symlink() {
            return Some(if path.is_file() { Self::InTheCloud } else { Self::Special });
        }
        let is_covered = canonical(path).is_some_and(|target| target.starts_with(root) && !path.starts_with(target));
        (!is_covered).then_some(Self::Link)
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::Unreadable => "unreadable",
            Self::Special => "pipes, sockets or devices",
            Self::Link => "links that are broken, loop or lead elsewhere; name one to search it",
            Self::InTheCloud => "only in the cloud; name one to download and search it",
            Self::TooLarge => "too large to parse",
            Self::TooLargeToJoin => "too large for a pattern that can span any number of lines; bound it with {0,N}",
            Self::OutOfTime => "could not be parsed in time",
            Self::ParserFailed => "the parser crashed or hung; search_code reads any file",
            Self::HoldsNul => "source that holds a NUL, and so is read as binary",
            Self::NoParser => "the name is there, but no parser knows the language; search_code reads any file",
        }
    }

    /// How many files to name. Those that are known to hold what was sought matter most.
    fn examples(self) -> usize {
        if self >= Self::TooLarge { 8 } else { 3 }
    }
}

/// The remarks that a client has been given.
pub type Told = Mutex<BTreeSet<String>>;

#[derive(Debug, Default)]
pub struct Skipped(Mutex<BTreeMap<SkipReason, BTreeSet<String>>>);

impl Skipped {
    pub fn add(&self, reason: SkipReason, path: String) {
        self.0.lock().entry(reason).or_default().insert(path);
    }

    pub fn all(&self) -> Vec<(SkipReason, String)> {
        self.0.lock().iter().flat_map(|(reason, paths)| paths.iter().map(|path| (*reason, path.clone()))).collect()
    }

    /// What a folder holds is the same for every search of it, so its list is given once.
    pub fn remarks(&self, told: Option<&Told>) -> Vec<String> {
        let remark = |(reason, paths): (&SkipReason, &BTreeSet<String>)| {
            let whole = format!("Skipped {} ({}): {}", paths.len(), reason.words(), listed(paths, reason.examples()));
            match *reason < SkipReason::TooLarge && told.is_some_and(|told| !told.lock().insert(whole.clone())) {
                true => format!("Skipped {}, as before.", paths.len()),
                false => whole,
            }
        };
        self.0.lock().iter().map(remark).collect()
    }
}
