//! The files and folders under a folder, by name: from the index where it has them, and else from a walk.

use std::ffi::OsStr;
use std::path::Path;

use base::deadline::Deadline;
use base::parallel;
use base::text::literals::Required;
use store::fs::paths::Resolver;
use store::fs::walk::rules::Folder;
use store::fs::walk::{self, EntryKind};

use crate::store::Index;
use crate::survey::Wanted;

/// Visits those whose own names pass, and every folder that cannot be read.
pub fn named(
    index: &Index,
    resolver: &Resolver,
    top: Folder,
    deadline: &Deadline,
    names: &(dyn Fn(&OsStr) -> bool + Sync),
    visit: impl Fn(&Path, EntryKind) + Sync,
) {
    let wanted = Wanted { languages: None, names, bits: &Required::NOTHING };
    let Some(mut found) = index.tree_for(&top, resolver).and_then(|tree| tree.candidates(&top, wanted)) else {
        return walk::entries(top, deadline, |(), path, kind| {
            if kind == EntryKind::UnreadableFolder || path.file_name().is_some_and(names) {
                visit(path, kind);
            }
        });
    };
    found.folders.retain(|folder| !found.unreadable.contains(folder));
    for (paths, kind) in [
        (found.files, EntryKind::File),
        (found.folders, EntryKind::Folder),
        (found.others, EntryKind::Other),
        (found.unreadable, EntryKind::UnreadableFolder),
    ] {
        parallel::map(&paths.chunks(1000).collect::<Vec<_>>(), |paths| paths.iter().for_each(|path| visit(path, kind)));
    }
}
