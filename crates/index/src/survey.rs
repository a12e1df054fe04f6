//! One query's pass over a listing: which of its files must be read.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use base::parallel;
use store::fs::stamps::{self, ChangeStamp};
use syntax::language::Language;

use super::filter::Bits;
use super::listing::{Filed, ListedFile, ListedFolder, Listing};
use super::segment::{Columns, Segment};

/// Which entries a query wants.
#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    /// Files in a language that passes, and those that may be source in an unknown one.
    pub languages: Option<fn(Language) -> bool>,
    /// By name alone, for folders too.
    pub names: &'a (dyn Fn(&OsStr) -> bool + Sync),
    pub bits: &'a Bits,
}

/// What a walk of a folder would meet, less the files that cannot hold what is sought.
#[derive(Default)]
pub struct Candidates {
    pub files: Vec<PathBuf>,
    pub folders: Vec<PathBuf>,
    pub others: Vec<PathBuf>,
    pub unreadable: Vec<PathBuf>,
    /// How many of the files are there for want of a current filter.
    pub misses: usize,
    /// Folders whose entries are no longer those listed. They add nothing to the rest.
    pub changed: BTreeSet<PathBuf>,
    /// The folders that have been surveyed, by their numbers.
    surveyed: Vec<u64>,
}

/// Each segment's answer to one query.
pub struct Verdicts(Vec<Option<Columns>>);

impl Verdicts {
    pub fn new<'a>(segments: impl Iterator<Item = Option<&'a Segment>>, bits: &Bits) -> Self {
        Self(segments.map(|segment| segment?.matching(bits)).collect())
    }

    /// Whether the file may hold what is sought. `None` if it has no filter that `is_current`.
    pub fn on(&self, file: &ListedFile, is_current: impl FnOnce(&Filed) -> bool) -> Option<bool> {
        let filed = file.filter.as_ref()?;
        match self.0.get(usize::from(filed.segment))?.as_ref()?.has(filed.column) {
            true => Some(true),
            false => is_current(filed).then_some(false),
        }
    }
}

impl Candidates {
    /// Of the folders under `top` that are not yet surveyed. Where no watcher vouches for them, each is read and checked.
    pub fn add(&mut self, listing: &Listing, top: &Path, wanted: Wanted) {
        self.surveyed.sort_unstable();
        let verdicts = (!wanted.bits.is_nothing())
            .then(|| Verdicts::new(listing.segments.iter().map(Option::as_deref), wanted.bits));
        let folders: Vec<_> =
            listing.under(top).filter(|(_, folder)| self.surveyed.binary_search(&folder.number).is_err()).collect();
        // A new ignore file further up changes what is listed down here.
        let above = top.ancestors().skip(1).map_while(|path| listing.folders.get_key_value(path));
        let has_changed = |(path, folder): &(&PathBuf, &ListedFolder)| {
            stamps::entries(path).map_or(0, |it| stamps::digest(&it)) != folder.digest
        };
        self.changed.extend(above.filter(|_| !listing.is_watched()).filter(has_changed).map(|(path, _)| path.clone()));
        let survey = Survey { wanted, verdicts, is_watched: listing.is_watched(), top };
        // Without system calls, or names to match, a second thread costs more than it saves.
        let share = if survey.is_watched && survey.verdicts.is_some() { usize::MAX } else { 32 };
        let parts = parallel::map(&folders.chunks(share).collect::<Vec<_>>(), |folders| {
            let mut part = Self::default();
            folders.iter().for_each(|(path, folder)| survey.folder(path, folder, &mut part));
            part
        });
        for part in parts {
            self.files.extend(part.files);
            self.folders.extend(part.folders);
            self.others.extend(part.others);
            self.unreadable.extend(part.unreadable);
            self.changed.extend(part.changed);
            self.surveyed.extend(part.surveyed);
            self.misses += part.misses;
        }
    }

    /// Takes back what was found in folders that have since gone, or been listed anew.
    pub fn keep_listed(&mut self, listing: &Listing) {
        self.surveyed.sort_unstable();
        let is_kept =
            |path: &Path| listing.folders.get(path).is_some_and(|it| self.surveyed.binary_search(&it.number).is_ok());
        for paths in [&mut self.files, &mut self.others] {
            paths.retain(|path| path.parent().is_some_and(is_kept));
        }
        for paths in [&mut self.folders, &mut self.unreadable] {
            paths.retain(|path| is_kept(path));
        }
    }
}

struct Survey<'a> {
    wanted: Wanted<'a>,
    verdicts: Option<Verdicts>,
    is_watched: bool,
    top: &'a Path,
}

impl Survey<'_> {
    fn folder(&self, path: &Path, folder: &ListedFolder, found: &mut Candidates) {
        let Wanted { languages, names, .. } = self.wanted;
        let mut add = |file: &ListedFile, is_current: &dyn Fn(&Filed) -> bool| {
            if languages.is_none_or(|passes| file.language.map_or(file.may_be_source, passes)) {
                let verdict = self.verdicts.as_ref().map_or(Some(true), |verdicts| verdicts.on(file, is_current));
                if verdict != Some(false) && names(&file.name) {
                    found.misses += usize::from(verdict.is_none());
                    found.files.push(path.join(&*file.name));
                }
            }
        };
        if self.is_watched {
            for file in &folder.files {
                add(file, &|filed| {
                    !filed.stamp.has_other_names || filed.is_of(ChangeStamp::at(&path.join(&*file.name)))
                });
            }
        } else {
            let entries = stamps::entries(path).ok();
            if entries.as_deref().map_or(0, stamps::digest) != folder.digest {
                found.changed.insert(path.to_owned());
                return;
            }
            for entry in entries.iter().flatten() {
                folder
                    .position(&entry.name)
                    .into_iter()
                    .for_each(|index| add(&folder.files[index], &|filed| filed.is_of(entry.stamp())));
            }
        }
        found.surveyed.push(folder.number);
        found.others.extend(folder.others.iter().filter(|name| names(name)).map(|name| path.join(name)));
        found.unreadable.extend(folder.is_unreadable.then(|| path.to_owned()));
        if self.verdicts.is_none() && !folder.is_skipped && path != self.top && path.file_name().is_some_and(names) {
            found.folders.push(path.to_owned());
        }
    }
}
