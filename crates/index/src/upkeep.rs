//! Builds and mends a tree's index in the background, once queries have shown a need for it.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use base::{debug, parallel};
use parking_lot::Mutex;
use process::parsers::pool::ParserPool;
use store::fs::read::read_found;
use store::fs::stamps;
use syntax::language::Language;
use syntax::parser::Parser;

use super::cache::Cache;
use super::changes::ChangeFeed;
use super::facts::FactsCache;
use super::filter::{Filter, Scratch};
use super::listing::{Filed, ListedFile, Listing};
use super::segment::Segment;
use super::stored;
use super::tree::Tree;

/// Where no cache takes them. Files whose filters do not fit are read by every query.
const MAX_BYTES_IN_MEMORY: usize = 96 << 20;
const BATCH_FILES: usize = 500;
const SEGMENT_BYTES: usize = 12 << 20;
/// A smaller segment is made again along with the next one, so that edits do not leave many.
const SMALL_SEGMENT_BYTES: usize = 256 << 10;
const MAX_SEGMENTS: usize = 48;
/// A tree of fewer bytes is read as soon as its index would be.
const MIN_STORED_TREE_BYTES: u64 = 1 << 20;
const MISSES_BEFORE_UPKEEP: usize = 20;
/// A tree whose listing took some time is left alone until this many times that has passed.
const PATIENCE: u32 = 10;
/// JavaScript parses fast enough to outline this much of it in advance.
const MAX_OUTLINED_AHEAD_BYTES: u64 = 16 << 20;

/// What the upkeep of all trees shares.
pub struct Upkeep {
    /// Absent if trees are not to be watched.
    pub feed: Option<Arc<ChangeFeed>>,
    pub cache: Cache,
    pub facts: Arc<FactsCache>,
    pub parsers: Arc<ParserPool>,
}

/// When a tree may next be worked on. `None` while it is.
pub type NextTurn = Arc<Mutex<Option<Instant>>>;

impl Upkeep {
    pub fn start(self: &Arc<Self>, tree: &Arc<Tree>, next_turn: &NextTurn) {
        let has_missed = tree.misses.load(Ordering::Relaxed) >= MISSES_BEFORE_UPKEEP;
        // This runs after every call, and must not wait for a query.
        let Some(guard) = tree.listing.try_read() else { return };
        let (is_new, lists) = match guard.as_ref() {
            None => (true, !tree.is_too_large.load(Ordering::Relaxed)),
            Some(listing) => (
                listing.wants_watcher,
                !listing.is_valid || listing.wants_watcher || has_missed && !listing.is_watched(),
            ),
        };
        drop(guard);
        if !(lists || has_missed) || next_turn.lock().take_if(|turn| *turn <= Instant::now()).is_none() {
            return;
        }
        let (upkeep, tree, turn) = (self.clone(), tree.clone(), next_turn.clone());
        let work = move || {
            yield_to_queries();
            let _timer = debug::Timer::start(|| "the upkeep of the index".to_owned());
            let start = Instant::now();
            if lists {
                upkeep.list(&tree);
            }
            let pause = start.elapsed().max(Duration::from_millis(5)) * PATIENCE;
            upkeep.fill_filters(&tree, lists);
            tree.misses.store(0, Ordering::Relaxed);
            if is_new {
                upkeep.outline_ahead(&tree);
            }
            *turn.lock() = Some(start + pause);
        };
        if std::thread::Builder::new().spawn(work).is_err() {
            *next_turn.lock() = Some(Instant::now());
        }
    }

    /// Lists the tree anew, and takes over the filters of the files that have not changed.
    fn list(&self, tree: &Tree) {
        let top = tree.top.lock().clone();
        let mut listing = Listing::read(&top, self.feed.as_ref(), &tree.stop);
        if let Some(listing) = &mut listing {
            listing.segments = tree.listing.read().as_ref().map(|old| old.segments.clone()).unwrap_or_default();
            for (path, folder) in listing.folders.iter_mut().filter(|_| !listing.segments.is_empty()) {
                let (entries, guard) = (stamps::entries(path).unwrap_or_default(), tree.listing.read());
                let Some(old) = guard.as_ref().and_then(|old| old.folders.get(path)) else { continue };
                for entry in entries {
                    if let Some((index, old_index)) = folder.position(&entry.name).zip(old.position(&entry.name)) {
                        folder.files[index].filter =
                            old.files[old_index].filter.filter(|filed| filed.is_of(entry.stamp()));
                    }
                }
            }
        }
        tree.is_too_large.store(listing.is_none(), Ordering::Relaxed);
        // The old one is freed once the lock is.
        let _old = std::mem::replace(&mut *tree.listing.write(), listing);
    }

    fn fill_filters(&self, tree: &Tree, was_listed: bool) {
        let needs_one =
            |file: &ListedFile| file.filter.is_none_or(|filed| filed.stamp.has_other_names && !filed.is_settled);
        let lacks_any = tree.listing.read().iter().flat_map(Listing::files).any(|(_, file)| needs_one(file));
        let dropped =
            tree.listing.write().as_mut().map(|listing| drop_wasteful(listing, lacks_any)).unwrap_or_default();
        let (due, prefix) = (files_where(tree, needs_one), stored::prefix(&tree.top.lock().path));
        let (mut filters, mut filter_bytes, mut tree_bytes) = (vec![], 0, bytes_where(tree, |_| true));
        let save = |tree_bytes| {
            if let Some(listing) = tree.listing.read().as_ref().filter(|_| tree_bytes >= MIN_STORED_TREE_BYTES) {
                stored::save(&self.cache, listing, &dropped);
            }
        };
        for (index, batch) in due.chunks(BATCH_FILES).enumerate() {
            if tree.stop.is_over() || tree.bytes_in_memory() > MAX_BYTES_IN_MEMORY {
                return;
            }
            let read = parallel::map_with(batch, |scratch: &mut Scratch, file| {
                Some((file, Filter::read(&file.path, scratch)?))
            });
            for (file, filter) in read.into_iter().flatten() {
                (filter_bytes, tree_bytes) =
                    (filter_bytes + size_of_val(&*filter.slots), tree_bytes + filter.stamp.length);
                filters.push((file, filter));
            }
            if !filters.is_empty() && (filter_bytes >= SEGMENT_BYTES || (index + 1) * BATCH_FILES >= due.len()) {
                let cache = Some(&self.cache).filter(|_| tree_bytes >= MIN_STORED_TREE_BYTES);
                let (segment, columns) =
                    Segment::new(&filters.iter().map(|(_, it)| it).collect::<Vec<_>>(), cache, &prefix);
                tree.listing
                    .write()
                    .iter_mut()
                    .zip([segment])
                    .for_each(|(listing, segment)| install(listing, segment, &filters, &columns));
                (filters, filter_bytes) = (vec![], 0);
                // A server that is ended early has still done some of the next one's work.
                save(tree_bytes);
            }
        }
        if due.is_empty() && was_listed {
            save(tree_bytes);
        }
    }

    fn outline_ahead(&self, tree: &Tree) {
        let is_quick = |file: &ListedFile| {
            file.language.is_some_and(|language| language.is_javascript() && language.parse_cost == 1)
        };
        if bytes_where(tree, is_quick) > MAX_OUTLINED_AHEAD_BYTES {
            return;
        }
        let parsers = self.parsers.separate();
        parallel::map(&files_where(tree, is_quick), |Due { path, .. }| {
            let text = (!tree.stop.is_over()).then(|| read_found(path)).flatten()?;
            // A file that oxc rejects takes the slow parser, and can wait until it is asked for.
            let deadline = tree.stop.within(Duration::from_millis(200));
            self.facts
                .outline(Parser { runner: &parsers, deadline: &deadline }, Language::for_path(path)?, &text, None)
                .ok()
        });
    }
}

/// A file that is to be read, and its version before that.
struct Due {
    path: PathBuf,
    version: u64,
}

fn files_where(tree: &Tree, is_wanted: impl Fn(&ListedFile) -> bool) -> Vec<Due> {
    let guard = tree.listing.read();
    let files = guard.iter().flat_map(Listing::files).filter(|(_, file)| is_wanted(file));
    files.map(|(folder, file)| Due { path: folder.join(&*file.name), version: file.version }).collect()
}

/// Of the files that have a filter.
fn bytes_where(tree: &Tree, is_wanted: impl Fn(&ListedFile) -> bool) -> u64 {
    let guard = tree.listing.read();
    let files = guard.iter().flat_map(Listing::files).filter(|(_, file)| is_wanted(file));
    files.filter_map(|(_, file)| Some(file.filter?.stamp.length)).sum()
}

fn install(listing: &mut Listing, segment: Segment, filters: &[(&Due, Filter)], columns: &[u32]) {
    let place = listing.segments.iter().position(Option::is_none).unwrap_or(listing.segments.len());
    listing.segments.resize(listing.segments.len().max(place + 1), None);
    listing.segments[place] = Some(segment.into());
    for ((due, Filter { stamp, is_settled, .. }), &column) in filters.iter().zip(columns) {
        if let Some(file) = listing.file_mut(&due.path).filter(|file| file.version == due.version) {
            file.filter = Some(Filed { segment: place as u16, column, stamp: *stamp, is_settled: *is_settled });
        }
    }
}

/// Gives up the segments that are damaged or mostly outdated, and small ones if another is to be made. Returns their names.
fn drop_wasteful(listing: &mut Listing, makes_another: bool) -> Vec<String> {
    let mut in_use = vec![0; listing.segments.len()];
    listing.files().filter_map(|(_, file)| file.filter).for_each(|filed| in_use[usize::from(filed.segment)] += 1);
    let is_crowded = listing.segments.iter().flatten().count() >= MAX_SEGMENTS;
    let least = if is_crowded {
        SEGMENT_BYTES
    } else if makes_another {
        SMALL_SEGMENT_BYTES
    } else {
        0
    };
    let give_up = |(place, in_use): (&mut Option<Arc<Segment>>, usize)| {
        place.take_if(|it| it.is_damaged() || in_use * 2 < it.files || it.bytes() < least).map(|it| it.name.clone())
    };
    let dropped = listing.segments.iter_mut().zip(in_use).filter_map(give_up).collect();
    let is_gone: Vec<_> = listing.segments.iter().map(Option::is_none).collect();
    listing.drop_filters(|filed| is_gone[usize::from(filed.segment)]);
    dropped
}

/// Threads started from this one inherit its priority.
fn yield_to_queries() {
    // SAFETY: it takes no pointers. On Linux it applies to this thread alone.
    #[cfg(target_os = "linux")]
    unsafe {
        libc::setpriority(libc::PRIO_PROCESS, 0, 10)
    };
}
