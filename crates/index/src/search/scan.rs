//! One call's pass over the files of a scope.

use std::collections::BTreeSet;
use std::io;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use base::deadline::Deadline;
use base::debug;
use base::error::{Result, fail};
use base::progress::Progress;
use base::text::literals::Required;
use base::text::pattern::Pattern;
use base::text::words::Needle;
use parking_lot::Mutex;
use store::fs::chunks::{self, ChunkReader};
use store::fs::paths::Resolved;
use store::fs::read::{MAX_NOTEBOOK_BYTES, MAX_PARSED_BYTES, open_file};
use store::fs::scope::{ScopeFolder, SearchScope};
use store::fs::walk::rules::Folder;
use store::fs::walk::skipped::{SkipReason, Skipped, Told};
use store::fs::walk::{self, EntryKind};
use syntax::language::Language;
use syntax::notebook::is_notebook;

use super::pass::Pass;
use crate::filter::{bits_for_needle, bits_for_text, source_with_nul};
use crate::store::Index;

/// Leaves the rest of the call's time for parsing what the scan found.
const SCAN_TIME: Duration = Duration::from_secs(35);

/// Which files a scan needs to read.
#[derive(Clone, Copy)]
pub struct FileFilter<'a> {
    /// Only files in a language that passes, and small enough to parse. Named files always pass. One that has no
    /// parser is read too, and named in a remark if it holds what is sought.
    pub languages: Option<fn(Language) -> bool>,
    /// The file must hold one of these. With none, any file will do.
    pub needles: &'a [&'a Needle],
    pub ascii_suffices: bool,
}

#[derive(Clone, Copy)]
pub enum Sought<'a> {
    Literals(&'a Required<Vec<u8>>),
    /// No chunk ends inside one.
    Matches(&'a Pattern),
    /// As `Matches`, for a caller that needs only the first by path, and says when it has enough.
    FirstMatches(&'a Pattern, &'a (dyn Fn() -> bool + Sync)),
}

pub struct Search<'a> {
    pub index: &'a Index,
    pub scope: SearchScope<'a>,
    pub deadline: &'a Deadline,
    pub(super) progress: &'a Progress,
    skipped: Skipped,
    /// The remarks that this client has had in full.
    pub told: Option<&'a Told>,
    /// Files will be changed by what it finds, so it must miss none.
    pub is_for_change: bool,
    /// The index's watcher has been checked against the files' stamps, or need not be.
    has_checked_stamps: AtomicBool,
    remarks: Mutex<Vec<String>>,
    is_cut_short: AtomicBool,
    /// A scan for the first matches has left files unread.
    pub(super) stopped_early: AtomicBool,
    documents: Mutex<BTreeSet<Resolved>>,
}

/// A file in which a scan found something.
pub struct Hit<Found> {
    pub path: Resolved,
    /// By its name, or by its first line if it is a script.
    pub language: Option<Language>,
    pub length: usize,
    pub found: Found,
}

impl<'a> Search<'a> {
    pub fn new(
        index: &'a Index,
        scope: SearchScope<'a>,
        deadline: &'a Deadline,
        progress: &'a Progress,
    ) -> Result<Self> {
        if let Some(file) = scope.only_file() {
            open_file(file)?;
        }
        let remarks = scope.failures.iter().map(ToString::to_string).collect();
        Ok(Self {
            index,
            scope,
            deadline,
            progress,
            skipped: Skipped::default(),
            told: None,
            is_for_change: false,
            has_checked_stamps: false.into(),
            remarks: Mutex::new(remarks),
            is_cut_short: false.into(),
            stopped_early: false.into(),
            documents: Mutex::default(),
        })
    }

    /// Folds each file's chunks with `inspect`, and returns the files where it found something, by path.
    pub fn scan<Found: Default + PartialEq + Send>(
        &self,
        file_filter: FileFilter,
        inspect: impl Fn(&mut Found, Option<Language>, &[u8]) + Sync,
    ) -> Vec<Hit<Found>> {
        self.scan_files(Sought::Literals(&Required::NOTHING), file_filter, false, inspect)
    }

    /// As `scan`, with the files in no known language too, whose definitions brace matching may find.
    pub fn scan_any_source<Found: Default + PartialEq + Send>(
        &self,
        file_filter: FileFilter,
        inspect: impl Fn(&mut Found, Option<Language>, &[u8]) + Sync,
    ) -> Vec<Hit<Found>> {
        self.scan_files(Sought::Literals(&Required::NOTHING), file_filter, true, inspect)
    }

    /// As `scan`, for an `inspect` that finds nothing in a file without what is `sought`.
    pub fn scan_holding<Found: Default + PartialEq + Send>(
        &self,
        sought: Sought,
        file_filter: FileFilter,
        inspect: impl Fn(&mut Found, Option<Language>, &[u8]) + Sync,
    ) -> Vec<Hit<Found>> {
        self.scan_files(sought, file_filter, false, inspect)
    }

    fn scan_files<Found: Default + PartialEq + Send>(
        &self,
        sought: Sought,
        file_filter: FileFilter,
        matches_braces: bool,
        inspect: impl Fn(&mut Found, Option<Language>, &[u8]) + Sync,
    ) -> Vec<Hit<Found>> {
        if self.is_for_change {
            self.check_stamps();
        }
        let scan = || self.scan_once(sought, file_filter, matches_braces, &inspect);
        Some(scan()).filter(|hits| !hits.is_empty() || !self.check_stamps()).unwrap_or_else(scan)
    }

    /// A watcher hears of no write through a mapping or a new hard link. Returns whether it has missed one.
    fn check_stamps(&self) -> bool {
        let has_missed = |start: PathBuf| {
            let top = Folder::named(self.scope.resolver, &start);
            self.index.tree_for(&top, self.scope.resolver).is_some_and(|tree| tree.check_stamps(&start))
        };
        let starts = self.scope.folders.iter().flat_map(|folder| self.scope.starts_of(folder));
        !self.has_checked_stamps.swap(true, Ordering::Relaxed) && starts.map(has_missed).filter(|it| *it).count() > 0
    }

    fn scan_once<Found: Default + PartialEq + Send>(
        &self,
        sought: Sought,
        file_filter: FileFilter,
        matches_braces: bool,
        inspect: impl Fn(&mut Found, Option<Language>, &[u8]) + Sync,
    ) -> Vec<Hit<Found>> {
        let needles = file_filter.needles.iter().map(|needle| bits_for_needle(needle)).collect::<Vec<_>>();
        let needles = if needles.is_empty() { Required::NOTHING } else { Required::Any(needles) };
        let (literals, pattern, has_enough) = match sought {
            Sought::Literals(literals) => (literals, None, None),
            Sought::Matches(pattern) => (&pattern.literals, Some(pattern), None),
            Sought::FirstMatches(pattern, has_enough) => (&pattern.literals, Some(pattern), Some(has_enough)),
        };
        let bits = Required::All(vec![needles, literals.map(&|text| bits_for_text(text))]);
        let _timer = debug::Timer::start(|| format!("the scan of {}", self.scope));
        let deadline = self.deadline.within(SCAN_TIME);
        let (hits, count) = (Mutex::new(Vec::new()), AtomicUsize::new(0));
        let visit = |reader: &mut ChunkReader, path: &Path, is_named: bool| {
            let count = count.fetch_add(1, Ordering::Relaxed);
            self.progress.tick(|| format!("Searched {count} files"));
            if file_filter.languages.is_none() && documents::is_named_as_one(path) {
                self.documents.lock().insert(self.scope.resolver.found(path.to_owned()));
                return;
            }
            let (mut found, mut language) = (Found::default(), Language::for_path(path));
            let needs_parser = file_filter.languages.filter(|_| !is_named);
            let read = chunks::open(path).and_then(|file| {
                let (mut length, is_notebook, mut is_first) = (file.length, is_notebook(path), true);
                // So large a file of an unknown kind is data.
                if needs_parser.is_some() && language.is_none() && length > MAX_PARSED_BYTES {
                    return Ok(length);
                }
                let is_text = reader.read_for(pattern, file, file_filter.ascii_suffices, |chunk| {
                    if std::mem::take(&mut is_first) && language.is_none() && chunk.starts_with(b"#!") {
                        language = Language::for_shebang(&String::from_utf8_lossy(&chunk[..chunk.len().min(200)]));
                    }
                    // A notebook is as large as its cells' source.
                    if is_notebook && length <= MAX_NOTEBOOK_BYTES {
                        length = chunk.len() as u64;
                    }
                    inspect(&mut found, language, chunk);
                    if deadline.is_over() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
                })?;
                if !is_text && file_filter.languages.is_none() && documents::is_named_as_unread(path) {
                    self.documents.lock().insert(self.scope.resolver.found(path.to_owned()));
                    return Ok(length);
                }
                if !is_text {
                    debug::log(|| format!("skipped {}: binary", path.display()));
                    if !is_named && let Some(bytes) = source_with_nul(path, length) {
                        let mut found = Found::default();
                        inspect(&mut found, language, &bytes);
                        if found != Found::default() {
                            self.skip(SkipReason::HoldsNul, path);
                        }
                    }
                }
                if is_named && !is_text {
                    self.remark(format!("{} is a binary file and was not searched.", self.scope.resolver.show(path)));
                }
                Ok(length)
            });
            match read {
                Ok(_) if found == Found::default() => {}
                Ok(_) if needs_parser.is_some_and(|passes| !language.map_or(matches_braces, passes)) => {
                    self.skip(SkipReason::NoParser, path)
                }
                Ok(length) if file_filter.languages.is_some() && length > MAX_PARSED_BYTES => {
                    self.skip(SkipReason::TooLarge, path)
                }
                Ok(length) => {
                    let path = self.scope.resolver.found(path.to_owned());
                    hits.lock().push(Hit { path, language, length: length as usize, found })
                }
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) if error.kind() == io::ErrorKind::OutOfMemory => self.skip(SkipReason::TooLargeToJoin, path),
                Err(_) => self.skip(SkipReason::Unreadable, path),
            }
        };
        let mut reader = ChunkReader::default();
        self.scope.files.iter().for_each(|file| visit(&mut reader, file.real(), true));
        for folder in &self.scope.folders {
            let (starts, count_before) = (self.scope.starts_of(folder), count.load(Ordering::Relaxed));
            let tops: Vec<_> = starts.iter().map(|start| Folder::named(self.scope.resolver, start)).collect();
            // Several folders' files would not come in order.
            let has_enough = has_enough.filter(|_| tops.len() == 1 && self.scope.tops().count() == 1);
            for top in &tops {
                let pass = Pass { languages: file_filter.languages, bits: &bits, deadline: &deadline, has_enough };
                self.each_file(folder, top, pass, |reader, path| visit(reader, path, false));
            }
            if count.load(Ordering::Relaxed) == count_before {
                self.remark_on_idle_globs(folder, tops, &deadline);
            }
        }
        if deadline.is_over() {
            self.is_cut_short.store(true, Ordering::Relaxed);
            self.remark(format!(
                "Time ran out after {} files, and the rest were not searched. Name a narrower path.",
                count.into_inner()
            ));
        }
        let mut hits = hits.into_inner();
        hits.sort_by(|left, right| left.path.cmp(&right.path));
        hits.dedup_by(|left, right| left.path == right.path);
        hits
    }

    /// No file was read under `folder`. That may be the globs' doing, or only the filter's.
    fn remark_on_idle_globs(&self, folder: &ScopeFolder, tops: Vec<Folder>, deadline: &Deadline) {
        let (globs, fitted) = (self.scope.globs_of(folder), Deadline::default());
        let until_one_fits = fitted.within(SCAN_TIME);
        for top in tops.into_iter().filter(|_| !globs.is_empty()) {
            walk::entries(top, &until_one_fits, |(), path, kind| {
                if kind == EntryKind::File && self.scope.admits(folder, path) || deadline.is_over() {
                    fitted.cancel();
                }
            });
        }
        if !globs.is_empty() && !until_one_fits.is_over() {
            self.remark(format!(
                "No file in {} fits the glob {}, so none was searched. Ignored files count only if they or their folder are named.",
                folder.path,
                globs.join(" and ")
            ));
        }
    }

    /// The same search, with remarks of its own that no reply shows.
    pub fn quiet<'b>(&'b self, deadline: &'b Deadline) -> Search<'b> {
        let (skipped, remarks, is_cut_short, documents) = Default::default();
        Search {
            index: self.index,
            scope: self.scope.clone(),
            deadline,
            progress: self.progress,
            told: None,
            is_for_change: false,
            has_checked_stamps: true.into(),
            stopped_early: false.into(),
            skipped,
            remarks,
            is_cut_short,
            documents,
        }
    }

    pub fn has_stopped_early(&self) -> bool {
        self.stopped_early.load(Ordering::Relaxed)
    }

    /// The documents that the scans of text have met, and not read.
    pub fn documents(&self) -> Vec<Resolved> {
        self.documents.lock().iter().cloned().collect()
    }

    /// A change must not be made to some of the files that need it.
    pub fn require_complete(&self) -> Result<()> {
        if self.is_cut_short.load(Ordering::Relaxed) && !self.deadline.is_cancelled() {
            fail!(
                TimedOut,
                "Time ran out before all of {} was searched, so nothing was changed. Name a narrower path.",
                self.scope
            );
        }
        self.deadline.check()
    }

    pub fn skip(&self, why: SkipReason, path: &Path) {
        debug::log(|| format!("skipped {}: {}", path.display(), why.words()));
        self.skipped.add(why, self.scope.resolver.show(path));
    }

    pub fn remark(&self, remark: String) {
        let mut remarks = self.remarks.lock();
        if !remarks.contains(&remark) {
            remarks.push(remark);
        }
    }

    /// The files that were not read, each as a reply shows its path.
    pub fn skipped(&self) -> Vec<(SkipReason, String)> {
        self.skipped.all()
    }

    /// What the answer leaves out.
    pub fn remarks(&self) -> Vec<String> {
        self.remarks.lock().iter().cloned().chain(self.skipped.remarks(self.told)).collect()
    }
}
