//! Changes to the files that a server reads and a search does not meet: ignored folders, installed packages, and the
//! folders outside its root that it has asked to hear of. No watcher covers them, so they are compared on demand.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use base::parallel;
use project::installed::is_installed;
use store::fs::stamps::{self, ChangeStamp, EntryType};

use super::table::Row;

/// Past this, the deepest folders are left out.
const MAX_FOLDERS: usize = 40_000;

/// What one pass found.
#[derive(Default)]
pub struct Outskirts {
    /// The files that are not installed packages'.
    pub files: HashMap<PathBuf, Option<ChangeStamp>>,
    /// When an installed file last changed, in nanoseconds since 1970. They are too many to remember each.
    pub installed: u64,
}

pub fn nanoseconds(time: SystemTime) -> u64 {
    time.duration_since(SystemTime::UNIX_EPOCH).map_or(0, |time| time.as_nanos() as u64)
}

/// Caches, which tools write all the time and no import names.
fn is_cache(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    name == "__pycache__"
        || name.starts_with('.') && ![".pnpm", ".prisma", ".venv", ".nuxt", ".svelte-kit", ".astro"].contains(&&*name)
}

impl Outskirts {
    /// Of the files under `tops` that the row reads, less those that are `known`.
    pub fn read(tops: BTreeSet<PathBuf>, row: &Row, is_known: impl Fn(&Path) -> bool + Sync) -> Self {
        let outermost = tops.iter().filter(|top| !top.ancestors().skip(1).any(|above| tops.contains(above)));
        let (mut found, mut level, mut count) = (Self::default(), outermost.cloned().collect::<Vec<_>>(), 0);
        let list = |folder: &PathBuf| {
            let (entries, mut part, mut inner) = (stamps::entries(folder).unwrap_or_default(), Self::default(), vec![]);
            let has = |name: &str| entries.iter().any(|entry| entry.name == name);
            // A virtual environment has this tag too.
            if has("CACHEDIR.TAG") && !has("pyvenv.cfg") {
                return (part, inner);
            }
            let is_package = is_installed(folder);
            for (entry, path) in entries.iter().map(|entry| (entry, folder.join(&entry.name))) {
                match entry.kind {
                    EntryType::Folder if !is_cache(&path) => inner.push(path),
                    EntryType::File if row.reads(&path) && is_package => {
                        part.installed = part.installed.max(entry.stamp().map_or(0, |stamp| stamp.changed));
                    }
                    EntryType::File if row.reads(&path) && !is_known(&path) => {
                        _ = part.files.insert(path, entry.stamp())
                    }
                    _ => {}
                }
            }
            (part, inner)
        };
        while !level.is_empty() && count < MAX_FOLDERS {
            level.truncate(MAX_FOLDERS - count);
            count += level.len();
            for (part, inner) in parallel::map(&std::mem::take(&mut level), list) {
                found.files.extend(part.files);
                found.installed = found.installed.max(part.installed);
                level.extend(inner);
            }
        }
        found
    }
}
