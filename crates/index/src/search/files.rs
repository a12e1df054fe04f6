//! Lists the files of a search's scope, from the index where there is one.

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

use base::parallel;
use parking_lot::Mutex;
use store::fs::chunks::ChunkReader;
use store::fs::paths::Resolved;
use store::fs::scope::ScopeFolder;
use store::fs::walk::rules::Folder;
use store::fs::walk::skipped::SkipReason;
use store::fs::walk::{self, EntryKind};
use syntax::language::{Language, may_be_source};

use super::pass::{FEW_FILES, Pass, in_order_until};
use super::scan::Search;
use crate::survey::Wanted;

impl Search<'_> {
    pub(super) fn each_file(
        &self,
        folder: &ScopeFolder,
        top: &Folder,
        Pass { languages, bits, deadline, has_enough }: Pass,
        visit: impl Fn(&mut ChunkReader, &Path) + Sync,
    ) {
        let pass_over = |path: &Path| {
            if let Some(reason) = SkipReason::for_other(path, &top.path) {
                self.skip(reason, path);
            }
        };
        let tree = self.index.tree_for(top, self.scope.resolver);
        if let Some(mut found) =
            tree.as_ref().and_then(|tree| tree.candidates(top, Wanted { languages, names: &|_| true, bits }))
        {
            found.others.iter().for_each(|path| pass_over(path));
            found.unreadable.iter().for_each(|path| self.skip(SkipReason::Unreadable, path));
            let read = |files: &[PathBuf]| {
                parallel::map_with(files, |reader, path| {
                    (!deadline.is_over() && self.scope.admits(folder, path)).then(|| visit(reader, path))
                });
            };
            match has_enough.filter(|_| found.files.len() > FEW_FILES) {
                Some(has_enough) => {
                    self.stopped_early.store(in_order_until(&mut found.files, read, has_enough), Ordering::Relaxed)
                }
                None => read(&found.files),
            }
            return;
        }
        let stored_filters = tree.as_ref().and_then(|tree| tree.stored_filters(bits));
        let is_wanted = |path: &Path| {
            languages.is_none_or(|passes| Language::for_path(path).map_or_else(|| may_be_source(path), passes))
                && self.scope.admits(folder, path)
                && !stored_filters.as_ref().is_some_and(|stored_filters| stored_filters.rules_out(path))
        };
        walk::entries(top.clone(), deadline, |reader, path, kind| match kind {
            EntryKind::File if is_wanted(path) => visit(reader, path),
            EntryKind::File | EntryKind::Folder => {}
            EntryKind::UnreadableFolder => self.skip(SkipReason::Unreadable, path),
            EntryKind::Other => pass_over(path),
        });
    }

    /// The files of one name, such as manifests, in order.
    pub fn files_named(&self, name: &str) -> Vec<PathBuf> {
        self.files_where(|path| path.ends_with(name))
    }

    /// The source files in a folder of the scope, at any depth.
    pub fn files_under(&self, folder: &Path) -> Vec<PathBuf> {
        self.files_where(|path| {
            path.starts_with(folder) && Language::for_path(path).is_some_and(|language| language.is_code())
        })
    }

    /// The named files, and those in the folders that pass. What cannot be read goes into the remarks.
    pub fn admitted_files(&self, passes: impl Fn(&Path) -> bool + Sync) -> Vec<Resolved> {
        let found = Mutex::new(self.scope.files.clone());
        for (folder, start) in
            self.scope.folders.iter().flat_map(|it| self.scope.starts_of(it).into_iter().map(move |start| (it, start)))
        {
            self.each_file(
                folder,
                &Folder::named(self.scope.resolver, &start),
                Pass::of_all(Some(|_| true), self.deadline),
                |_, path| {
                    if passes(path) {
                        let path = self.scope.resolver.found(path.to_owned());
                        found.lock().push(path);
                    }
                },
            );
        }
        let mut found = found.into_inner();
        found.sort_by(|one, other| one.shown().cmp(other.shown()));
        found.dedup();
        found
    }

    /// The files in the scope's folders that pass, in order.
    pub fn files_where(&self, passes: impl Fn(&Path) -> bool + Sync) -> Vec<PathBuf> {
        let (found, quiet) = (Mutex::new(vec![]), self.quiet(self.deadline));
        for folder in &self.scope.folders {
            let top = Folder::named(self.scope.resolver, folder.path.real());
            quiet.each_file(folder, &top, Pass::of_all(None, self.deadline), |_, path| {
                if passes(path) {
                    found.lock().push(path.to_owned());
                }
            });
        }
        let mut found = found.into_inner();
        found.sort();
        found
    }
}
