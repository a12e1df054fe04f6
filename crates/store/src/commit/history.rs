//! The records of finished changes. Each workspace has its own, with its own quota, in `workspaces/KEY/`. Version 1
//! kept all workspaces' in `history/`, which is still read, and empties as its records grow old.

use std::collections::{BinaryHeap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, io};

use parking_lot::Mutex;
use xxhash_rust::xxh3::xxh3_64;

use super::quota;
use super::record::{Record, Summary, record_names, records_in};
use crate::fs::durable;
use crate::fs::folders::create_private_folder;
use crate::fs::syncs::Syncs;

pub const MAX_WORKSPACE_BYTES: u64 = 256 << 20;
const MAX_TOTAL_BYTES: u64 = 2 << 30;
/// Other changes get the room that deletions leave, and always this part of the quota.
const RESERVED_SHARE: u64 = 8;
const MAX_AGE: Duration = Duration::from_secs(14 * 24 * 3600);
/// An empty folder that is newer may be about to get a record.
const UNUSED_FOLDER_AGE: Duration = Duration::from_secs(24 * 3600);
/// Listing the history costs more than a small edit, so it is not done for each.
const PRUNE_INTERVAL: Duration = Duration::from_secs(60);
const PRUNE_AFTER_BYTES: u64 = 4 << 20;
/// The ending of a record that may hold the only copy of a file. Only age or a forced deletion drops one.
const DELETION: &str = "deletion";

/// Names a workspace in the journal's files and folders.
pub fn workspace_key(workspace: &str) -> String {
    format!("{:016x}", xxh3_64(workspace.as_bytes()))
}

pub struct History {
    folder: PathBuf,
    /// When it was last pruned, and how many more bytes may be added before it is again.
    allowance: Mutex<Option<(Instant, u64)>>,
}

struct StoredRecord {
    file: PathBuf,
    bytes: u64,
}

fn is_deletion(file: &Path) -> bool {
    file.extension().is_some_and(|ending| ending == DELETION)
}

fn id_of(file: &Path) -> Option<&str> {
    file.file_stem()?.to_str()?.rsplit('-').next()
}

fn is_older(metadata: &fs::Metadata, age: Duration) -> bool {
    metadata.modified().is_ok_and(|time| time.elapsed().is_ok_and(|elapsed| elapsed > age))
}

/// A folder's deletions, or else its other records, oldest first. Those that are too old are removed.
fn stored_in(folder: &Path, are_deletions: bool) -> Vec<StoredRecord> {
    let stored = |file: PathBuf| {
        let metadata = file.metadata().ok()?;
        if is_older(&metadata, MAX_AGE) {
            let _ = fs::remove_file(file);
            return None;
        }
        Some(StoredRecord { file, bytes: metadata.len() })
    };
    records_in(folder, |name| is_deletion(name) == are_deletions).into_iter().filter_map(stored).collect()
}

fn bytes_of(records: &[StoredRecord]) -> u64 {
    records.iter().map(|record| record.bytes).sum()
}

/// Takes out of `records` those that must go for the rest to fit `room`.
fn take_excess(records: &mut Vec<StoredRecord>, room: u64) -> Vec<StoredRecord> {
    let dropped = quota::to_drop(&records.iter().map(|record| record.bytes).collect::<Vec<_>>(), room);
    let mut indexes = 0..;
    records.extract_if(.., |_| indexes.next().is_some_and(|index| dropped.binary_search(&index).is_ok())).collect()
}

fn remove(records: Vec<StoredRecord>) {
    records.into_iter().for_each(|record| _ = fs::remove_file(record.file));
}

fn summaries_of(records: &[StoredRecord]) -> Vec<Summary> {
    records.iter().filter_map(|record| Summary::read(&record.file).ok()).collect()
}

impl History {
    pub fn new(undo_folder: &Path) -> Self {
        Self { folder: undo_folder.to_owned(), allowance: Mutex::default() }
    }

    fn folder_of(&self, workspace: &str) -> PathBuf {
        self.folder.join("workspaces").join(workspace_key(workspace))
    }

    fn version_1_folder(&self) -> PathBuf {
        self.folder.join("history")
    }

    fn workspace_folders(&self) -> impl Iterator<Item = PathBuf> + use<> {
        fs::read_dir(self.folder.join("workspaces")).into_iter().flatten().flatten().map(|entry| entry.path())
    }

    /// How large a record can be without costing any deletion its room.
    pub(super) fn room(&self, workspace: &str) -> u64 {
        let left = MAX_WORKSPACE_BYTES.saturating_sub(bytes_of(&stored_in(&self.folder_of(workspace), true)));
        left.max(MAX_WORKSPACE_BYTES / RESERVED_SHARE)
    }

    /// The deletions that would have to make room for one more of this size.
    pub(super) fn displaced_by(&self, workspace: &str, bytes: u64) -> Vec<Summary> {
        summaries_of(&self.excess_deletions(&self.folder_of(workspace), bytes, MAX_TOTAL_BYTES))
    }

    fn excess_deletions(&self, own_folder: &Path, new_bytes: u64, max_total_bytes: u64) -> Vec<StoredRecord> {
        let mut all = stored_in(own_folder, true);
        let mut excess = take_excess(&mut all, MAX_WORKSPACE_BYTES.saturating_sub(new_bytes));
        all.extend(self.workspace_folders().filter(|it| it != own_folder).flat_map(|it| stored_in(&it, true)));
        all.sort_by(|left, right| left.file.file_name().cmp(&right.file.file_name()));
        let room = max_total_bytes - max_total_bytes / RESERVED_SHARE;
        excess.extend(take_excess(&mut all, room.saturating_sub(new_bytes)));
        excess
    }

    /// Moves a pending record in. Returns the deletions that had to make room for it.
    pub(super) fn add(&self, pending: &Path, record: &Record, syncs: &mut Syncs) -> io::Result<Vec<Summary>> {
        let name = pending.file_stem().unwrap_or_default().to_string_lossy();
        self.add_at(name.split('-').next().unwrap_or_default(), pending, record, syncs)
    }

    /// The same for a record whose name does not start with its `time`.
    pub(super) fn add_at(
        &self,
        time: &str,
        pending: &Path,
        record: &Record,
        syncs: &mut Syncs,
    ) -> io::Result<Vec<Summary>> {
        let folder = self.folder_of(&record.summary.workspace);
        let kept = folder.join(format!("{time}-{}", record.summary.id));
        let kept = if record.is_deletion { kept.with_extension(DELETION) } else { kept };
        if !folder.is_dir() {
            create_private_folder(&folder)?;
        }
        let displaced = match record.is_forced && record.is_deletion {
            true => self.excess_deletions(&folder, record.undo_bytes, MAX_TOTAL_BYTES),
            false => vec![],
        };
        durable::rename(pending, &kept)?;
        syncs.add_folder(&folder);
        let _ = syncs.flush();
        if kept.metadata().is_ok_and(|metadata| metadata.len() > record.undo_bytes) {
            // If this fails, the record only takes more room.
            let _ = fs::OpenOptions::new().write(true).open(&kept).and_then(|file| file.set_len(record.undo_bytes));
        }
        // Their files are back, so these hold no only copy any more.
        let Summary { workspace, undoes, also_undoes, is_partial_undo, .. } = &record.summary;
        let undone: Vec<_> =
            undoes.iter().chain(also_undoes).filter(|_| !is_partial_undo).map(String::as_str).collect();
        for file in self.find(workspace, &undone).into_values().filter(|file| is_deletion(file)) {
            let _ = fs::rename(&file, file.with_extension(""));
        }
        let lost = summaries_of(&displaced);
        remove(displaced);

        let mut allowance = self.allowance.lock();
        match allowance.as_mut() {
            Some((since, left)) if since.elapsed() < PRUNE_INTERVAL && *left >= record.undo_bytes => {
                *left -= record.undo_bytes;
            }
            _ => {
                *allowance = Some((Instant::now(), PRUNE_AFTER_BYTES));
                self.prune(MAX_TOTAL_BYTES, &kept);
            }
        }
        Ok(lost)
    }

    /// Holds the workspace of the `newest` record to its quota, then all to the bound for the disk, at the cost of the
    /// fullest. It drops no deletion, and not the newest.
    fn prune(&self, max_total_bytes: u64, newest: &Path) {
        let version_1_bytes = bytes_of(&stored_in(&self.version_1_folder(), false));
        let (mut room, mut shelves) = (max_total_bytes.saturating_sub(version_1_bytes), vec![]);
        for folder in self.workspace_folders() {
            let (mut others, mut kept) = (stored_in(&folder, false), stored_in(&folder, true));
            let reserve = (MAX_WORKSPACE_BYTES / RESERVED_SHARE).saturating_sub(PRUNE_AFTER_BYTES);
            kept.extend(others.extract_if(.., |record| record.file == newest));
            if newest.starts_with(&folder) {
                let left = (MAX_WORKSPACE_BYTES - PRUNE_AFTER_BYTES).saturating_sub(bytes_of(&kept));
                remove(take_excess(&mut others, left.max(reserve)));
            }
            if others.is_empty() && folder.metadata().is_ok_and(|it| is_older(&it, UNUSED_FOLDER_AGE)) {
                // It stays if it holds deletions.
                let _ = fs::remove_dir(&folder);
            }
            room = room.saturating_sub(bytes_of(&kept));
            shelves.push(others);
        }
        shelves.sort_by_cached_key(|shelf| bytes_of(shelf));
        let count = shelves.len();
        for (index, mut shelf) in shelves.into_iter().enumerate() {
            remove(take_excess(&mut shelf, room / (count - index) as u64));
            room -= bytes_of(&shelf);
        }
    }

    /// The files of those of `ids` that it has. It looks in this workspace's history first, and then in the others'.
    pub fn find<'i>(&self, workspace: &str, ids: &[&'i str]) -> HashMap<&'i str, PathBuf> {
        let (mut missing, mut found): (HashSet<_>, _) = (ids.iter().copied().collect(), HashMap::new());
        let own = [self.folder_of(workspace), self.version_1_folder()];
        let mut folders = own.into_iter().chain(std::iter::once_with(|| self.workspace_folders()).flatten());
        while !missing.is_empty()
            && let Some(folder) = folders.next()
        {
            for file in records_in(&folder, |name| id_of(name).is_some_and(|id| missing.contains(id))).into_iter().rev()
            {
                if let Some(id) = id_of(&file).and_then(|id| missing.take(id)) {
                    found.insert(id, file);
                }
            }
        }
        found
    }

    /// A workspace's changes, newest first. Records that cannot be read are passed over.
    pub fn summaries(&self, workspace: String) -> impl Iterator<Item = Summary> + use<> {
        let folders = [self.folder_of(&workspace), self.version_1_folder()];
        let in_folder = |index: usize| record_names(&folders[index]).map(move |name| (name, index));
        // Most callers want only the newest few.
        let mut names: BinaryHeap<_> = (0..folders.len()).flat_map(in_folder).collect();
        let files = std::iter::from_fn(move || names.pop().map(|(name, index)| folders[index].join(name)));
        let summaries = files.filter_map(|file| Summary::read(&file).ok());
        summaries.filter(move |summary| summary.workspace == workspace)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bound_for_the_disk_is_met_by_the_fullest_workspace() {
        let state = tempfile::tempdir().unwrap();
        let history = History::new(state.path());
        for (workspace, sizes) in [("small", &[10, 10][..]), ("large", &[100, 100, 100]), ("own", &[50])] {
            fs::create_dir_all(history.folder_of(workspace)).unwrap();
            for (time, size) in sizes.iter().enumerate() {
                fs::write(history.folder_of(workspace).join(format!("{time}-u{time}")), vec![0; *size]).unwrap();
            }
        }
        let counts = || ["small", "large", "own"].map(|workspace| record_names(&history.folder_of(workspace)).count());
        let newest = history.folder_of("own").join("0-u0");
        history.prune(200, &newest);
        assert_eq!(counts(), [2, 1, 1]);
        history.prune(70, &newest);
        assert_eq!(counts(), [1, 0, 1]);

        // Another workspace's deletion outlasts any pruning, and is named when a new one would need its room.
        let deletion = history.folder_of("large").join("9-u9.deletion");
        fs::write(&deletion, [0; 100]).unwrap();
        history.prune(70, &newest);
        assert_eq!(counts(), [0, 1, 1]);
        let displaced = |bytes| history.excess_deletions(&history.folder_of("own"), bytes, 160);
        assert!(displaced(40).is_empty());
        assert_eq!(displaced(41)[0].file, deletion);
    }
}
