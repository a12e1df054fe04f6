//! What a command moves in from a place that is not recorded. It looks new, but to delete it would lose the only copy.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use store::fs::stamps::ChangeStamp;

use super::entry::{Bytes, Coverage, Difference, Differences, Entry, Kind, Loss};

/// File systems keep coarser time than the clock.
const TICK: Duration = Duration::from_millis(20);

pub struct Arrivals {
    began: SystemTime,
    /// What the command was about to move out of folders that the baseline does not list, as it was then.
    sources: Vec<(PathBuf, Entry)>,
}

impl Arrivals {
    /// To be called before the command starts, with the paths that it gives to `mv` or the like.
    pub fn new(moved: &BTreeSet<PathBuf>, is_listed: impl Fn(&Path) -> bool) -> Self {
        let began = SystemTime::now();
        let source = |path: &PathBuf| {
            let metadata = path.symlink_metadata().ok()?;
            let mut entry = Entry::new(path, &metadata, ChangeStamp::of(&metadata), began)?;
            entry.coverage = Coverage::Disposable;
            if let Kind::File(bytes) = &mut entry.kind {
                *bytes = Bytes::Lost(Loss::NotCovered);
            }
            Some((path.clone(), entry))
        };
        let unrecorded = moved.iter().filter(|path| !path.parent().is_some_and(&is_listed));
        Self { began, sources: unrecorded.filter_map(source).collect() }
    }

    fn departed(&self) -> impl Iterator<Item = &(PathBuf, Entry)> {
        self.sources.iter().filter(|(path, _)| path.symlink_metadata().is_err())
    }

    /// Adds the sources that the baseline did not have, so that their moves are found like any other.
    pub fn add_sources(&self, differences: &mut Differences) {
        for (path, entry) in self.departed() {
            differences.0.entry(path.clone()).or_insert(Difference { before: Some(entry.clone()), after: None });
        }
    }

    /// A test of whether a new entry was elsewhere before the command, and not among the `old` ones that can be restored.
    pub fn judge(&self, old: &BTreeMap<PathBuf, Entry>) -> impl Fn(&Entry) -> bool + use<'_> {
        let birth = |entry: &Entry| (entry.stamp.map(|it| it.inode), entry.created);
        let is_kept = |entry: &&Entry| match entry.bytes() {
            Some(bytes) => matches!(bytes, Bytes::Copy(_) | Bytes::Blob(_)),
            None => entry.is_listed() || !entry.is_folder(),
        };
        let known: HashSet<_> = old.values().filter(is_kept).map(birth).collect();
        // A move to another disk makes a new file, with the old one's length and time.
        let likeness = |entry: &Entry| (entry.access.modified, (!entry.is_folder()).then_some(entry.length));
        let departed: HashSet<_> = self.departed().map(|(_, entry)| likeness(entry)).collect();
        move |entry| {
            entry.access.identity.is_none()
                && !known.contains(&birth(entry))
                && (departed.contains(&likeness(entry)) || self.is_older(entry))
        }
    }

    fn is_older(&self, entry: &Entry) -> bool {
        // A rename sets the change time, which is by the disk's own clock and so is right on a network disk too.
        let changed = entry.stamp.and_then(|it| it.change_time());
        let start = changed.map_or(self.began, |changed| changed - self.began.elapsed().unwrap_or_default()) - TICK;
        // macOS moves a birth back to the time that `tar` sets, and Windows gives a new file that of a deleted namesake.
        let is_birth_true = cfg!(target_os = "linux")
            || entry.created != entry.access.modified && entry.access.modified.is_some_and(|time| time < start);
        is_birth_true && entry.created.is_some_and(|time| time < start)
    }
}
