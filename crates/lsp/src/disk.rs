//! What has changed on disk under a server's root since it was last told.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use base::deadline::Deadline;
use index::follower::Follower;
use parking_lot::Mutex;
use store::fs::stamps::FileVersion;
use store::fs::walk::{self, EntryKind};

use super::table::Row;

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
}

/// Installed packages are too many to follow, so only the places that an installation touches are.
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
        let mut disk = Self { installed: installed(&follower.top.path), follower, files: HashMap::new() };
        disk.changes(row, deadline)?;
        Some(disk)
    }

    pub fn has_new_packages(&self) -> bool {
        installed(&self.follower.top.path) != self.installed
    }

    /// `None` if time ran out.
    pub fn changes(&mut self, row: &Row, deadline: &Deadline) -> Option<Vec<(PathBuf, Event)>> {
        let heard = self.follower.take().filter(|heard| heard.iter().all(|change| !change.is_folder));
        let Some(heard) = heard else { return self.compare_all(row, deadline) };
        let mut paths: Vec<_> = heard.into_iter().map(|change| change.path).filter(|path| row.reads(path)).collect();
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
