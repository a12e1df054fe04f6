//! The folders of the baseline, and the comparison of each with the disk.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use store::fs::stamps::{self, ChangeStamp, EntryType, FolderEntry};

use super::coverage::Policy;
use super::entry::{Bytes, Coverage, Difference, Differences, Entry, Kind, Loss, take_under};
use super::keeper::trusted_blob;
use super::scope::{SCOPE_FILES, Scope};

/// Those of a folder's [`SCOPE_FILES`], each with its index there.
type ScopeStamps = Vec<(usize, Option<ChangeStamp>)>;

pub struct Listing {
    /// By name.
    pub entries: Vec<Entry>,
    pub scope: Arc<Scope>,
    /// The folder's own, if it was settled when the folder was listed.
    stamp: Option<ChangeStamp>,
    scope_stamps: ScopeStamps,
}

impl Listing {
    fn position(&self, name: &OsStr) -> Option<usize> {
        self.entries.binary_search_by(|entry| (*entry.name).cmp(name)).ok()
    }

    fn entry(&self, name: &OsStr) -> Option<&Entry> {
        self.position(name).map(|index| &self.entries[index])
    }
}

/// A folder that is to be compared with the disk.
pub struct Visit {
    pub path: PathBuf,
    /// The coverage of its entries is decided anew, and that of all under it.
    pub judges_again: bool,
    /// The folder was there before, unlisted, so what it holds is no change.
    pub is_silent: bool,
}

impl Visit {
    pub fn of(path: &Path) -> Self {
        Self { path: path.to_owned(), judges_again: false, is_silent: false }
    }
}

/// What comes of comparing folders.
#[derive(Default)]
pub struct Findings {
    pub differences: Differences,
    pub next: Vec<Visit>,
    /// The files whose bytes are due.
    pub unread: Vec<PathBuf>,
    pub forgotten: Vec<PathBuf>,
}

pub struct Tree {
    pub policy: Policy,
    pub folders: BTreeMap<PathBuf, Listing>,
    pub entry_count: usize,
}

fn is_own_temporary(name: &OsStr) -> bool {
    name.as_encoded_bytes().strip_prefix(b".mcp-files-").is_some_and(|rest| rest.ends_with(b".tmp"))
}

impl Tree {
    pub fn entry(&self, path: &Path) -> Option<&Entry> {
        self.folders.get(path.parent()?)?.entry(path.file_name()?)
    }

    pub fn entry_mut(&mut self, path: &Path) -> Option<&mut Entry> {
        let listing = self.folders.get_mut(path.parent()?)?;
        listing.position(path.file_name()?).map(|index| &mut listing.entries[index])
    }

    /// Whether the folder still belongs in the tree.
    pub fn has_place_for(&self, folder: &Path) -> bool {
        folder == self.policy.resolver.workspace() || self.entry(folder).is_some_and(Entry::is_listed)
    }

    /// The folder as it is now. `None` if it is as it was, or cannot be read.
    pub fn list(&self, visit: &Visit) -> Option<Listing> {
        let (start, old) = (SystemTime::now(), self.folders.get(&visit.path));
        let is_current = |old: &Listing| {
            let entries = old.entries.iter().map(|it| (&*it.name, it.stamp.filter(|_| it.is_settled)));
            old.stamp.is_some_and(|own| stamps::are_current(&visit.path, own, entries))
        };
        if !visit.judges_again && old.is_some_and(is_current) {
            return None;
        }
        let stamp = ChangeStamp::of(&visit.path.symlink_metadata().ok()?).filter(|it| it.was_settled_at(start));
        let mut found = stamps::entries(&visit.path).ok()?;
        found.retain(|item| !is_own_temporary(&item.name));
        let unchanged =
            |item: &FolderEntry| old?.entry(&item.name).filter(|it| it.is_settled && it.stamp == item.stamp());
        let known: Vec<_> = found.iter().map(unchanged).collect();
        if !visit.judges_again
            && old.is_some_and(|old| old.entries.len() == found.len() && old.stamp == stamp)
            && known.iter().all(Option::is_some)
        {
            return None;
        }
        let (scope, scope_stamps) = self.scope(&visit.path, &found, old)?;
        let judges_again = visit.judges_again || old.is_none_or(|old| !Arc::ptr_eq(&old.scope, &scope));
        let index = scope.git.as_ref().map(|git| git.index());
        let entry = |(item, known): (&FolderEntry, Option<&Entry>)| {
            if known.is_some() && !judges_again {
                return known.cloned();
            }
            let (path, before) = (visit.path.join(&item.name), old.and_then(|old| old.entry(&item.name)));
            let mut entry = known.cloned().or_else(|| {
                let metadata = item.metadata(&visit.path).ok()?;
                Entry::new(&path, &metadata, ChangeStamp::of(&metadata).or_else(|| item.stamp()), start)
            })?;
            let name = scope.tracked_name(&item.name);
            let tracked = index.as_ref().and_then(|index| index.files.get(&name));
            let is_tracked =
                tracked.is_some() || entry.is_folder() && index.as_ref().is_some_and(|it| it.files.has_any_in(&name));
            let is_new = before.is_none() && !visit.is_silent;
            let was = entry.coverage;
            entry.coverage = self.policy.coverage(&scope, &path, &entry, is_tracked, before, is_new);
            if entry.bytes().is_some() && (known.is_none() || was != entry.coverage) {
                entry.is_in_git =
                    index.as_ref().zip(tracked.as_ref()).is_some_and(|(index, it)| entry.is_clean(index, it));
                entry.kind = Kind::File(match entry.coverage {
                    Coverage::Outline | Coverage::Disposable => Bytes::Lost(Loss::NotCovered),
                    _ if item.kind == EntryType::Other => Bytes::Lost(Loss::Unreadable),
                    _ => tracked.and_then(|it| trusted_blob(&scope, &entry, &it)).map_or(Bytes::Due, Bytes::Blob),
                });
            }
            Some(entry)
        };
        let mut entries: Vec<_> = found.iter().zip(known).filter_map(entry).collect();
        entries.sort_unstable_by(|one, other| one.name.cmp(&other.name));
        entries.shrink_to_fit();
        Some(Listing { entries, scope, stamp, scope_stamps })
    }

    /// The folder's old scope, unless what that was made from has changed.
    fn scope(&self, path: &Path, found: &[FolderEntry], old: Option<&Listing>) -> Option<(Arc<Scope>, ScopeStamps)> {
        let stamp_of = |item: &FolderEntry| {
            let index = SCOPE_FILES.iter().position(|name| item.name == *name)?;
            // Git's folder changes with every use of git.
            Some((index, item.stamp().filter(|_| item.kind == EntryType::File)))
        };
        let mut stamps: Vec<_> = found.iter().filter_map(stamp_of).collect();
        stamps.sort_by_key(|(index, _)| *index);
        let is_top = path == self.policy.resolver.workspace();
        let parent = if is_top { None } else { Some(&self.folders.get(path.parent()?)?.scope) };
        let is_current = |old: &&Listing| {
            old.scope_stamps == stamps && old.scope.parent.as_ref().map(Arc::as_ptr) == parent.map(Arc::as_ptr)
        };
        let scope = match (old.filter(is_current), parent) {
            (Some(old), _) => old.scope.clone(),
            (None, Some(parent)) => parent.inner(path, |name| found.iter().any(|item| item.name == name)).into(),
            (None, None) => Scope::of_workspace(&self.policy.resolver).into(),
        };
        Some((scope, stamps))
    }

    /// Takes in a folder's new listing.
    pub fn replace(&mut self, visit: Visit, listing: Listing, findings: &mut Findings) {
        let old = self.folders.remove(&visit.path);
        let judges_again =
            visit.judges_again || old.as_ref().is_some_and(|old| !Arc::ptr_eq(&old.scope, &listing.scope));
        let old_entries = old.as_ref().map_or(&[][..], |old| &old.entries);
        let gone =
            old_entries.iter().filter(|entry| listing.entry(&entry.name).is_none()).map(|entry| (Some(entry), None));
        let present =
            listing.entries.iter().map(|entry| (old.as_ref().and_then(|old| old.entry(&entry.name)), Some(entry)));
        for (before, after) in gone.chain(present) {
            let path = || visit.path.join(before.or(after).map_or(OsStr::new(""), |entry| &entry.name));
            let is_same = before.zip(after).is_some_and(|(before, after)| before.identity() == after.identity());
            match (before.is_some_and(Entry::is_listed), after.is_some_and(Entry::is_listed)) {
                (true, false) => self.forget(&path(), !is_same, findings),
                (false, true) => findings.next.push(Visit {
                    path: path(),
                    judges_again,
                    is_silent: visit.is_silent || before.is_some_and(Entry::is_folder),
                }),
                (true, true) if judges_again => findings.next.push(Visit { judges_again, ..Visit::of(&path()) }),
                _ => {}
            }
            if matches!(after.and_then(Entry::bytes), Some(Bytes::Due)) {
                findings.unread.push(path());
            }
            let is_untouched =
                before.zip(after).is_some_and(|(before, after)| before.is_settled && before.stamp == after.stamp);
            if !visit.is_silent && !is_untouched {
                findings.differences.add(path(), Difference { before: before.cloned(), after: after.cloned() });
            }
        }
        self.entry_count = self.entry_count + listing.entries.len() - old_entries.len();
        self.folders.insert(visit.path, listing);
    }

    fn forget(&mut self, top: &Path, is_gone: bool, findings: &mut Findings) {
        for (folder, listing) in take_under(&mut self.folders, top) {
            self.entry_count -= listing.entries.len();
            for entry in listing.entries.into_iter().filter(|_| is_gone) {
                findings.differences.add(folder.join(&*entry.name), Difference { before: Some(entry), after: None });
            }
            findings.forgotten.push(folder);
        }
    }
}
