//! The index of one folder, as a query sees it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use base::deadline::Deadline;
use base::{debug, parallel};
use parking_lot::{Mutex, RwLock, RwLockWriteGuard};
use store::fs::stamps::{self, ChangeStamp};
use store::fs::walk::rules::Folder;

use syntax::language::Language;

use super::filter::Bits;
use super::listing::{ListedFolder, Listing, Segments};
use super::survey::{Candidates, Verdicts, Wanted};

/// A folder that changes while it is surveyed is read again this many times, before the query gives up and walks.
const MAX_SURVEYS: usize = 3;

const MAX_UNFILTERED: usize = 2000;

pub struct Holder {
    pub path: PathBuf,
    /// 0 if it is not known.
    pub length: u64,
    pub may_hold: u32,
}

pub struct Tree {
    /// With the rules that the latest query of it found.
    pub(super) top: Mutex<Folder>,
    pub(super) listing: RwLock<Option<Listing>>,
    /// Files that queries had to read for want of a current filter.
    pub(super) misses: AtomicUsize,
    pub(super) is_too_large: AtomicBool,
    pub(super) stop: Deadline,
}

/// For a walk: the filters of a listing that can no longer stand in for it.
pub struct StoredFilters<'a> {
    tree: &'a Tree,
    segments: Segments,
    verdicts: Verdicts,
}

impl Tree {
    pub fn new(top: Folder, listing: Option<Listing>) -> Self {
        let (misses, is_too_large, stop) = Default::default();
        Self { top: top.into(), listing: listing.into(), misses, is_too_large, stop }
    }

    /// Whether a walk from `folder` meets the same files as the part of this tree under it, or will once it is listed.
    pub fn covers(&self, folder: &Folder) -> bool {
        let mut top = self.top.lock();
        if folder.path == top.path {
            *top = folder.clone();
            return true;
        }
        let is_inside = folder.path.starts_with(&top.path);
        drop(top);
        is_inside
            && self
                .listing
                .read()
                .as_ref()
                .map_or(!self.is_too_large.load(Ordering::Relaxed), |listing| listing.holds(folder))
    }

    /// `None` when it has no listing that can be brought up to date; the caller must then walk.
    pub fn candidates(&self, top: &Folder, wanted: Wanted) -> Option<Candidates> {
        let _timer = debug::Timer::start(|| format!("asking the index of {}", top.path.display()));
        let mut found = Candidates::default();
        for round in 0..MAX_SURVEYS {
            let mut guard = self.listing.write();
            let listing = guard.as_mut()?;
            listing.is_valid &= top.path != listing.top.path || top.rules_digest() == listing.top.rules_digest();
            listing.sync();
            listing.relist(std::mem::take(&mut found.changed));
            let guard = RwLockWriteGuard::downgrade(guard);
            let listing = guard.as_ref().filter(|listing| listing.is_valid && listing.holds(top))?;
            // What was found in a folder that has gone is void, and new folders have not been surveyed.
            if round > 0 {
                found.keep_listed(listing);
            }
            found.add(listing, &top.path, wanted);
            if found.changed.is_empty() {
                self.misses.fetch_add(found.misses, Ordering::Relaxed);
                debug::log(|| format!("the index left {} files, {} with no filter", found.files.len(), found.misses));
                return Some(found);
            }
        }
        None
    }

    /// The files under `top` in a language that passes, each with its length and a bit for each of `sought` that it
    /// may hold. `None` if too many have no filter to tell.
    pub fn holders(&self, top: &Folder, languages: fn(Language) -> bool, sought: &[Bits]) -> Option<Vec<Holder>> {
        // No filter has one of none, so these are the files without a current filter.
        let unfiltered = self
            .candidates(top, Wanted { languages: Some(languages), names: &|_| true, bits: &Bits::Any(vec![]) })?
            .files;
        let (unfiltered, guard): (HashSet<_>, _) = (unfiltered.into_iter().collect(), self.listing.read());
        let listing = guard.as_ref().filter(|_| unfiltered.len() <= MAX_UNFILTERED)?;
        let verdicts: Vec<_> =
            sought.iter().map(|bits| Verdicts::new(listing.segments.iter().map(Option::as_deref), bits)).collect();
        let mut holders = vec![];
        for (folder, listed) in listing.under(&top.path) {
            for file in listed.files.iter().filter(|file| file.language.is_some_and(languages)) {
                let path = folder.join(&*file.name);
                let is_current = unfiltered.is_empty() || !unfiltered.contains(&path);
                let may_hold = verdicts
                    .iter()
                    .rev()
                    .fold(0, |all, it| all << 1 | u32::from(it.on(file, |_| is_current) != Some(false)));
                holders.push(Holder { path, length: file.filter.map_or(0, |filed| filed.stamp.length), may_hold });
            }
        }
        Some(holders)
    }

    /// Drops the filters of the files under `top` that have changed unheard. Returns whether there were any.
    pub fn check_stamps(&self, top: &Path) -> bool {
        let _timer = debug::Timer::start(|| format!("checking the stamps in {}", top.display()));
        let outdated_in = |(path, folder): &(&PathBuf, &ListedFolder)| {
            let is_outdated = |entry: &stamps::FolderEntry| {
                let filed = folder.position(&entry.name).and_then(|index| folder.files[index].filter);
                filed.is_some_and(|filed| !filed.is_of(entry.stamp()))
            };
            stamps::entries(path).into_iter().flatten().filter(is_outdated).map(|it| path.join(it.name)).collect()
        };
        // Without a watcher, every query does this.
        let outdated: Vec<Vec<PathBuf>> = match self.listing.read().as_ref().filter(|listing| listing.is_watched()) {
            Some(listing) => parallel::map(&listing.under(top).collect::<Vec<_>>(), outdated_in),
            None => return false,
        };
        let mut guard = self.listing.write();
        outdated.iter().flatten().for_each(|path| guard.iter_mut().for_each(|listing| listing.outdate(path)));
        outdated.iter().any(|paths| !paths.is_empty())
    }

    pub fn stored_filters(&self, bits: &Bits) -> Option<StoredFilters<'_>> {
        let segments = self.listing.read().as_ref().filter(|_| !bits.is_nothing())?.segments.clone();
        Some(StoredFilters {
            tree: self,
            verdicts: Verdicts::new(segments.iter().map(Option::as_deref), bits),
            segments,
        })
    }

    pub fn bytes_in_memory(&self) -> usize {
        self.listing.read().iter().flat_map(|listing| &listing.segments).flatten().map(|it| it.bytes_in_memory()).sum()
    }

    pub fn close(&self) {
        self.stop.cancel();
    }
}

impl StoredFilters<'_> {
    /// Whether a file's metadata vouches for a filter that lacks what is sought.
    pub fn rules_out(&self, path: &Path) -> bool {
        let guard = self.tree.listing.read();
        let verdict = guard.as_ref().and_then(|listing| {
            // Upkeep may have put another segment in a place since the verdicts were had.
            let at = |segments: &Segments, place: u16| segments.get(usize::from(place))?.as_ref().map(Arc::as_ptr);
            self.verdicts.on(listing.file(path)?, |filed| {
                at(&listing.segments, filed.segment) == at(&self.segments, filed.segment)
                    && filed.is_of(ChangeStamp::at(path))
            })
        });
        verdict == Some(false)
    }
}
