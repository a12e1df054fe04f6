//! The files under one folder as a walk would find them, kept current by a watcher or by reading the folders again.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use base::deadline::Deadline;
use serde::{Deserialize, Serialize};
use store::fs::stamps::ChangeStamp;
use store::fs::walk::rules::{Child, Contents, Folder, RULE_FILES};
use syntax::language::{Language, may_be_source};

use super::changes::{ChangeFeed, PathChange, Subscription};
use super::rule_check::RuleCheck;
use super::segment::Segment;
use super::watcher::Watcher;

/// A larger tree, such as a home folder, is searched without an index.
const MAX_ENTRIES: usize = 250_000;
/// More new entries than this are left to a rebuild in the background.
const MAX_ENTRIES_IN_A_QUERY: usize = 20_000;

/// Where a file's filter is, and the file as it was when that was made.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Filed {
    pub segment: u16,
    pub column: u32,
    pub stamp: ChangeStamp,
    /// False if the file was too fresh for its stamp to prove anything.
    pub is_settled: bool,
}

impl Filed {
    pub fn is_of(&self, now: Option<ChangeStamp>) -> bool {
        self.is_settled && now == Some(self.stamp)
    }
}

#[derive(Serialize, Deserialize)]
pub struct ListedFile {
    pub name: Box<OsStr>,
    pub language: Option<Language>,
    pub may_be_source: bool,
    pub filter: Option<Filed>,
    /// New with every change that is heard of, so that a filter read before one is not stored after it.
    #[serde(skip)]
    pub version: u64,
}

#[derive(Default, Serialize, Deserialize)]
pub struct ListedFolder {
    /// With the rules to read it again by. After a load, it is worked out when it is needed.
    #[serde(skip)]
    origin: OnceLock<Option<Folder>>,
    /// New each time that it is listed.
    #[serde(skip)]
    pub number: u64,
    /// By name.
    pub files: Vec<ListedFile>,
    /// Links, pipes and devices.
    pub others: Vec<OsString>,
    pub is_unreadable: bool,
    /// A virtual environment, a linked worktree or a git directory. It is listed, in case it stops being one.
    pub is_skipped: bool,
    /// Of its entries, or 0 if it could not be read.
    pub digest: u64,
    rule_files: [bool; RULE_FILES.len()],
}

impl ListedFolder {
    pub fn position(&self, name: &OsStr) -> Option<usize> {
        self.files.binary_search_by(|file| (*file.name).cmp(name)).ok()
    }
}

fn next_version() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(1);
    LAST.fetch_add(1, Ordering::Relaxed)
}

/// The segments that hold a listing's filters. A file names its own by its place here.
pub type Segments = Vec<Option<Arc<Segment>>>;

pub struct Listing {
    /// No other listing has it.
    pub number: u64,
    pub top: Folder,
    pub folders: BTreeMap<PathBuf, ListedFolder>,
    pub segments: Segments,
    pub rules: RuleCheck,
    watcher: Option<(Watcher, Arc<ChangeFeed>, Arc<Subscription>)>,
    /// False once its rules have changed. Only its filters are then of use.
    pub is_valid: bool,
    /// Listing again would give it a watcher that it lacks.
    pub wants_watcher: bool,
}

impl Listing {
    pub fn of(top: Folder, mut folders: BTreeMap<PathBuf, ListedFolder>, segments: Segments, rules: RuleCheck) -> Self {
        folders.values_mut().for_each(|folder| folder.number = next_version());
        Self {
            number: next_version(),
            top,
            folders,
            segments,
            rules,
            watcher: None,
            is_valid: true,
            wants_watcher: false,
        }
    }

    /// With a `feed` it is watched, if it can be. `None` if the tree is too large.
    pub fn read(top: &Folder, feed: Option<&Arc<ChangeFeed>>, stop: &Deadline) -> Option<Self> {
        let mut listing = Self::of(top.clone(), BTreeMap::new(), vec![], RuleCheck::default());
        listing.watcher =
            feed.and_then(|feed| Some((Watcher::new(&top.path)?, feed.clone(), feed.subscribe(&top.path))));
        listing.list(vec![top.clone()], MAX_ENTRIES, stop).then_some(listing)
    }

    fn origin(&self, path: &Path) -> Option<&Folder> {
        if path == self.top.path {
            return Some(&self.top);
        }
        self.folders.get(path)?.origin.get_or_init(|| self.origin(path.parent()?)?.child(path.file_name()?)).as_ref()
    }

    /// Whether it lists `folder` as a walk from there would.
    pub fn holds(&self, folder: &Folder) -> bool {
        self.folders.get(&folder.path).is_some_and(|listed| !listed.is_skipped)
            && self.origin(&folder.path).is_some_and(|origin| origin.rules_digest() == folder.rules_digest())
    }

    /// Lists these folders again, and whatever is new under them. False if that is too much, or their rules differ.
    fn list(&mut self, mut waiting: Vec<Folder>, mut entries_left: usize, stop: &Deadline) -> bool {
        while let Some(origin) = waiting.pop() {
            let Some(left) = self.list_one(origin, &mut waiting).and_then(|count| entries_left.checked_sub(count + 1))
            else {
                return false;
            };
            if stop.is_over() {
                return false;
            }
            entries_left = left;
        }
        true
    }

    /// Returns how many files it has.
    fn list_one(&mut self, origin: Folder, waiting: &mut Vec<Folder>) -> Option<usize> {
        let (path, start, contents) = (origin.path.clone(), SystemTime::now(), origin.contents());
        let is_unreadable = contents.as_ref().is_err_and(|error| error.kind() != std::io::ErrorKind::NotFound);
        let Contents { children, repository, is_skipped, digest, rule_files } = contents.unwrap_or_default();
        let old = self.folders.get(&path);
        if old.is_some_and(|old| old.rule_files != rule_files) {
            return None;
        }
        for (name, _) in RULE_FILES.iter().zip(rule_files).filter(|(_, is_there)| *is_there) {
            self.rules.add_file(&path.join(name), !path.join(name).is_symlink(), start);
        }
        repository.iter().for_each(|repository| self.rules.add_repository(repository, start));
        let is_inner = |inner: &&PathBuf| inner.parent() == Some(&path);
        let mut gone: BTreeSet<_> =
            old.iter().flat_map(|_| self.under(&path)).map(|(it, _)| it).filter(is_inner).cloned().collect();
        let old = self.folders.remove(&path).unwrap_or_default();
        let mut folder = ListedFolder {
            origin: Some(origin).into(),
            number: next_version(),
            is_unreadable,
            is_skipped,
            digest,
            rule_files,
            ..ListedFolder::default()
        };
        for child in children {
            match child {
                Child::Folder(inner) if gone.remove(&inner.path) => {}
                Child::Folder(inner) => {
                    // Watched before anything in it is read, its ignore files included.
                    self.watcher.take_if(|(watcher, ..)| !watcher.add(&inner.path));
                    waiting.push(inner);
                }
                Child::File(path) => {
                    let name = path.file_name().unwrap_or_default();
                    let known = old.position(name).map(|index| (old.files[index].filter, old.files[index].version));
                    let (filter, version) = known.unwrap_or_else(|| (None, next_version()));
                    let language = Language::for_path(&path);
                    let may_be_source = language.is_some() || may_be_source(&path);
                    folder.files.push(ListedFile { name: name.into(), language, may_be_source, filter, version });
                }
                Child::Other(path) => folder.others.extend(path.file_name().map(OsStr::to_owned)),
            }
        }
        gone.iter().for_each(|inner| self.forget(inner));
        folder.files.sort_by(|left, right| left.name.cmp(&right.name));
        folder.files.shrink_to_fit();
        let count = folder.files.len();
        self.folders.insert(path, folder);
        Some(count)
    }

    fn forget(&mut self, top: &Path) {
        for gone in self.under(top).map(|(path, _)| path.clone()).collect::<Vec<_>>() {
            self.watcher.iter_mut().for_each(|(watcher, ..)| watcher.remove(&gone));
            self.folders.remove(&gone);
        }
    }

    /// Reads these folders again, the outer ones first.
    pub fn relist(&mut self, folders: BTreeSet<PathBuf>) {
        self.is_valid &= folders.len() < MAX_ENTRIES_IN_A_QUERY / 10;
        for path in &folders {
            if self.is_valid && self.folders.contains_key(path) {
                let origin = self.origin(path).cloned();
                self.is_valid =
                    origin.is_some_and(|origin| self.list(vec![origin], MAX_ENTRIES_IN_A_QUERY, &Deadline::default()));
            }
        }
        self.is_valid &= folders.is_empty() || self.files().count() <= MAX_ENTRIES;
    }

    pub fn files(&self) -> impl Iterator<Item = (&PathBuf, &ListedFile)> {
        self.folders.iter().flat_map(|(path, folder)| folder.files.iter().map(move |file| (path, file)))
    }

    pub fn file(&self, path: &Path) -> Option<&ListedFile> {
        let folder = self.folders.get(path.parent()?)?;
        Some(&folder.files[folder.position(path.file_name()?)?])
    }

    pub fn file_mut(&mut self, path: &Path) -> Option<&mut ListedFile> {
        let folder = self.folders.get_mut(path.parent()?)?;
        folder.position(path.file_name()?).map(|index| &mut folder.files[index])
    }

    /// The file has changed, so its filter is void, and so is one that is being made.
    pub fn outdate(&mut self, path: &Path) {
        if let Some(file) = self.file_mut(path) {
            (file.filter, file.version) = (None, next_version());
        }
    }

    pub fn drop_filters(&mut self, is_unwanted: impl Fn(&Filed) -> bool) {
        for file in self.folders.values_mut().flat_map(|folder| &mut folder.files) {
            file.filter.take_if(|filed| is_unwanted(filed));
        }
    }

    pub fn under<'a>(&'a self, top: &'a Path) -> impl Iterator<Item = (&'a PathBuf, &'a ListedFolder)> {
        let is_whole = top == self.top.path;
        self.folders.range(top.to_owned()..).take_while(move |(path, _)| is_whole || path.starts_with(top))
    }

    /// Takes in every change that the watcher has heard of, and checks the rules.
    pub fn sync(&mut self) {
        if let Some((watcher, feed, changes)) = &mut self.watcher {
            let heard = watcher.drain();
            feed.publish(heard.as_deref().unwrap_or_default());
            match changes.take().filter(|_| heard.is_some()) {
                Some(events) => self.apply(events),
                None => (self.watcher, self.wants_watcher) = (None, true),
            }
        }
        self.is_valid = self.is_valid && self.rules.holds(self.watcher.is_some());
        self.watcher.take_if(|_| !self.is_valid);
    }

    fn apply(&mut self, events: Vec<PathChange>) {
        let (mut relist, mut appeared) = (BTreeSet::new(), vec![]);
        for PathChange { path, is_folder, changes_listing } in events {
            let Some((folder, name)) = path.parent().zip(path.file_name()) else { continue };
            if !self.folders.contains_key(folder) {
                continue;
            }
            self.is_valid &= !(RULE_FILES.iter().any(|rule| name == *rule) && (changes_listing || !is_folder));
            let folder = folder.to_owned();
            if is_folder {
                self.forget(&path);
            } else {
                self.outdate(&path);
            }
            appeared.extend((changes_listing && !is_folder).then_some(path));
            relist.extend((is_folder || changes_listing).then_some(folder));
        }
        // A write through a new hard link is not reported under the old name.
        let stamps = appeared.iter().filter_map(|path| ChangeStamp::of(&path.symlink_metadata().ok()?));
        let linked: BTreeSet<u64> = stamps.filter(|stamp| stamp.has_other_names).map(|stamp| stamp.inode).collect();
        if !linked.is_empty() {
            self.drop_filters(|filed| linked.contains(&filed.stamp.inode));
        }
        self.relist(relist);
    }

    pub fn is_watched(&self) -> bool {
        self.watcher.is_some()
    }
}
