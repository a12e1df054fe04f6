//! The errors that one edit left, which spare the next edit a second check to tell new errors from old.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use serde_json::Value;
use store::fs::read::read_found;
use xxhash_rust::xxh3::xxh3_64;

#[derive(Clone, Debug)]
pub struct Problem {
    pub path: PathBuf,
    pub line: usize,
    pub message: String,
    /// The line's text.
    pub code: String,
    pub(super) kind: Value,
}

/// A file's text before a change, if it had one, and after it.
pub struct Revision<'a> {
    pub path: &'a Path,
    pub before: Option<&'a str>,
    pub after: &'a str,
}

#[derive(Default)]
pub(super) struct LastCheck {
    pub errors: HashMap<PathBuf, Vec<Problem>>,
    /// The hashes of the texts that were tried, and of the other files that were checked.
    pub texts: HashMap<PathBuf, u64>,
    /// The files that have changed on disk since.
    pub changed: HashSet<PathBuf>,
}

impl LastCheck {
    /// Its errors, if every file was then as it is before these revisions.
    pub fn errors_before(self, revisions: &[Revision]) -> HashMap<PathBuf, Vec<Problem>> {
        let is_as_tried = |(path, hash): (&PathBuf, &u64)| {
            let revised = revisions.iter().find(|it| it.path == path).map(|it| it.before.map(str::to_owned));
            revised.unwrap_or_else(|| read_found(path)).is_some_and(|text| xxh3_64(text.as_bytes()) == *hash)
        };
        // Of a file that was not tried, only the stamp is known, so another program's change could hide behind ours.
        let is_current = self
            .changed
            .iter()
            .map(PathBuf::as_path)
            .chain(revisions.iter().map(|it| it.path))
            .all(|path| self.texts.contains_key(path))
            && self.texts.iter().all(is_as_tried);
        if is_current { self.errors } else { HashMap::new() }
    }
}
