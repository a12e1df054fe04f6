//! What has changed on disk under a server's root since it was last told.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use base::deadline::Deadline;
use index::changes::{PathChange, Subscription};
use index::follower::Follower;
use parking_lot::Mutex;
use store::fs::stamps::{ChangeStamp, FileVersion};
use store::fs::walk::{self, EntryKind};

use super::outskirts::{Outskirts, nanoseconds};
use super::table::Row;

/// How far a file's time may be behind the clock, in nanoseconds.
const CLOCK_LAG: u64 = 20_000_000;

/// The protocol's numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Event {
    Created = 1,
    Changed = 2,
    Deleted = 3,
}

pub struct Disk {
    follower: Follower,
    files: HashMap<PathBuf, FileVersion>,
    installed: Vec<Option<FileVersion>>,
    /// In nanoseconds since 1970.
    started: u64,
    outskirts: HashMap<PathBuf, Option<ChangeStamp>>,
    has_changed_package: bool,
    /// Hears of our own changes, wherever they are.
    anywhere: Arc<Subscription>,
}

/// The places that an installation touches, which are quick to compare before every question.
fn installed(root: &Path) -> Vec<Option<FileVersion>> {
    let versions =
        root.join(".venv/lib").read_dir().into_iter().flatten().flatten().map(|it| it.path().join("site-packages"));
    let fixed = [
        "node_modules/.package-lock.json",
        "node_modules/.modules.yaml",
        "node_modules/@types",
        "yarn.lock",
        "bun.lock",
        ".venv/Lib/site-packages",
    ];
    fixed.iter().map(|name| root.join(name)).chain(versions).map(|path| FileVersion::of(&path)).collect()
}

impl Disk {
    /// `None` if time ran out.
    pub fn new(follower: Follower, row: &Row, deadline: &Deadline) -> Option<Self> {
        let (anywhere, started) = (follower.feed().subscribe(Path::new("")), nanoseconds(SystemTime::now()));
        let (files, outskirts) = Default::default();
        let mut disk = Self {
            installed: installed(&follower.top.path),
            follower,
            files,
            started,
            outskirts,
            has_changed_package: false,
            anywhere,
        };
        disk.changes(row, deadline)?;
        Some(disk)
    }

    pub fn has_new_packages(&self) -> bool {
        self.has_changed_package || installed(&self.follower.top.path) != self.installed
    }

    pub fn root(&self) -> &Path {
        &self.follower.top.path
    }

    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.keys()
    }

    /// The changes among its [`Outskirts`] and the `watched` folders. They are only looked for if a command `may_have_run`,
    /// or we have made one ourselves.
    pub fn changes_beyond(
        &mut self,
        row: &Row,
        mut watched: BTreeSet<PathBuf>,
        may_have_run: bool,
    ) -> Vec<(PathBuf, Event)> {
        watched.insert(self.root().to_owned());
        let is_beyond = |change: &PathChange| {
            !self.files.contains_key(&change.path)
                && row.reads(&change.path)
                && change.path.exists()
                && watched.iter().any(|top| change.path.starts_with(top))
                || self.outskirts.contains_key(&change.path)
        };
        if !self.anywhere.take().is_none_or(|changes| changes.iter().any(is_beyond)) && !may_have_run {
            return vec![];
        }
        let now = Outskirts::read(watched, row, |path| self.files.contains_key(path));
        self.has_changed_package |= now.installed > self.started;
        let mut before = std::mem::replace(&mut self.outskirts, now.files);
        let mut events = vec![];
        for (path, stamp) in &self.outskirts {
            match before.remove(path) {
                Some(old) if old == *stamp => {}
                Some(_) => events.push((path.clone(), Event::Changed)),
                // Whether the server has seen it is not known, so it is told both.
                None if stamp.is_none_or(|stamp| stamp.changed + CLOCK_LAG > self.started) => {
                    events.extend([Event::Created, Event::Changed].map(|event| (path.clone(), event)))
                }
                None => {}
            }
        }
        events.extend(before.into_keys().filter(|path| !path.exists()).map(|path| (path, Event::Deleted)));
        events
    }

    /// `None` if time ran out.
    pub fn changes(&mut self, row: &Row, deadline: &Deadline) -> Option<Vec<(PathBuf, Event)>> {
        let heard = self.follower.take().filter(|heard| heard.iter().all(|change| !change.is_folder));
        let Some(heard) = heard else { return self.compare_all(row, deadline) };
        let mut paths: Vec<_> = heard
            .into_iter()
            .map(|change| change.path)
            .filter(|path| row.reads(path) && !self.outskirts.contains_key(path))
            .collect();
        paths.sort();
        paths.dedup();
        let event = |path: PathBuf| {
            let event = match FileVersion::of(&path) {
                Some(now) => self.files.insert(path.clone(), now).map_or(Event::Created, |_| Event::Changed),
                None => self.files.remove(&path).map(|_| Event::Deleted)?,
            };
            Some((path, event))
        };
        Some(paths.into_iter().filter_map(event).collect())
    }

    fn compare_all(&mut self, row: &Row, deadline: &Deadline) -> Option<Vec<(PathBuf, Event)>> {
        let now = Mutex::new(HashMap::new());
        walk::entries(self.follower.top.clone(), deadline, |(), path, kind| {
            if kind == EntryKind::File && row.reads(path) {
                now.lock().extend(FileVersion::of(path).map(|version| (path.to_owned(), version)));
            }
        });
        if deadline.is_over() {
            self.follower.lose_track();
            return None;
        }
        let mut before = std::mem::replace(&mut self.files, now.into_inner());

        let event = |(path, now): (&PathBuf, &FileVersion)| match before.remove(path) {
            Some(old) => (old != *now).then(|| (path.clone(), Event::Changed)),
            None => Some((path.clone(), Event::Created)),
        };
        let mut events: Vec<_> = self.files.iter().filter_map(event).collect();
        events.extend(before.into_keys().map(|path| (path, Event::Deleted)));
        Some(events)
    }
}
