//! What has changed on disk under a server's root since it was last told.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use parking_lot::Mutex;

use super::table::Row;
use base::deadline::Deadline;
use index::watcher::Watcher;
use store::fs::stamps::ChangeStamp;
use store::fs::walk::rules::Folder;
use store::fs::walk::{self, EntryKind};

/// The protocol's numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Event {
    Created = 1,
    Changed = 2,
    Deleted = 3,
}

#[derive(PartialEq)]
struct Stamp(u64, Option<SystemTime>, Option<ChangeStamp>);

fn stamp(path: &Path) -> Option<Stamp> {
    path.metadata().ok().map(|it| Stamp(it.len(), it.modified().ok(), ChangeStamp::of(&it)))
}

pub struct Disk {
    top: Folder,
    files: HashMap<PathBuf, Stamp>,
    /// Without one, every file's metadata is compared each time.
    watcher: Option<Watcher>,
    installed: Vec<Option<Stamp>>,
}

/// Installed packages are too many to follow, so only the places that an installation touches are.
fn installed(root: &Path) -> Vec<Option<Stamp>> {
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
    fixed.iter().map(|name| root.join(name)).chain(versions).map(|path| stamp(&path)).collect()
}

impl Disk {
    /// `None` if time ran out.
    pub fn new(top: Folder, row: &Row, deadline: &Deadline) -> Option<Self> {
        let mut disk = Self { installed: installed(&top.path), top, files: HashMap::new(), watcher: None };
        disk.compare_all(row, deadline)?;
        Some(disk)
    }

    pub fn has_new_packages(&self) -> bool {
        installed(&self.top.path) != self.installed
    }

    /// `None` if time ran out.
    pub fn changes(&mut self, row: &Row, deadline: &Deadline) -> Option<Vec<(PathBuf, Event)>> {
        let heard =
            self.watcher.as_mut().and_then(Watcher::drain).filter(|heard| heard.iter().all(|change| !change.is_folder));
        let Some(heard) = heard else { return self.compare_all(row, deadline) };
        let mut paths: Vec<_> = heard.into_iter().map(|change| change.path).filter(|path| row.reads(path)).collect();
        paths.sort();
        paths.dedup();
        let event = |path: PathBuf| {
            let event = match stamp(&path) {
                Some(now) => self.files.insert(path.clone(), now).map_or(Event::Created, |_| Event::Changed),
                None => self.files.remove(&path).map(|_| Event::Deleted)?,
            };
            Some((path, event))
        };
        Some(paths.into_iter().filter_map(event).collect())
    }

    fn compare_all(&mut self, row: &Row, deadline: &Deadline) -> Option<Vec<(PathBuf, Event)>> {
        self.watcher = None;
        let (now, watcher) = (Mutex::new(HashMap::new()), Mutex::new(Watcher::new(&self.top.path)));
        // A folder is watched before it is listed, so that no change falls between.
        walk::entries(self.top.clone(), deadline, |(), path, kind| match kind {
            EntryKind::File if row.reads(path) => now.lock().extend(stamp(path).map(|stamp| (path.to_owned(), stamp))),
            EntryKind::Folder => {
                let mut watcher = watcher.lock();
                if watcher.as_mut().is_some_and(|watcher| !watcher.add(path)) {
                    *watcher = None;
                }
            }
            _ => {}
        });
        if deadline.is_over() {
            return None;
        }
        let mut before = std::mem::replace(&mut self.files, now.into_inner());
        self.watcher = watcher.into_inner();
        let event = |(path, now): (&PathBuf, &Stamp)| match before.remove(path) {
            Some(old) => (old != *now).then(|| (path.clone(), Event::Changed)),
            None => Some((path.clone(), Event::Created)),
        };
        let mut events: Vec<_> = self.files.iter().filter_map(event).collect();
        events.extend(before.into_keys().map(|path| (path, Event::Deleted)));
        Some(events)
    }
}
