//! Whether an installed dependency may have a member of some name. Any mention of the word counts.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use base::deadline::Deadline;
use base::text::words::Needle;
use ignore::{WalkBuilder, WalkState};
use project::root::has_manifest;
use store::fs::read::read_found;
use syntax::language::Language;
use syntax::spec::Family;

use super::resolver::NameResolver;
use super::value::FileId;

/// A search that takes longer counts as having found the word.
const SEARCH_TIME: Duration = Duration::from_secs(4);

fn holds(folders: &[PathBuf], family: Family, word: &str, deadline: &Deadline) -> bool {
    let Some((first, rest)) = folders.split_first() else { return false };
    let (needle, found) = (Needle::for_name(word), Deadline::default());
    let mut walk = WalkBuilder::new(first);
    rest.iter().for_each(|folder| _ = walk.add(folder));
    walk.standard_filters(false).threads(base::parallel::threads()).build_parallel().run(|| {
        Box::new(|entry| {
            let file = entry.ok().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
            let source =
                file.filter(|file| Language::for_path(file.path()).is_some_and(|language| language.family == family));
            let text = source.and_then(|file| read_found(file.path())).unwrap_or_default();
            if deadline.is_over() || needle.hits(text.as_bytes()).next().is_some() {
                found.cancel();
            }
            if found.is_cancelled() { WalkState::Quit } else { WalkState::Continue }
        })
    });
    found.is_cancelled()
}

/// Whether an installed dependency of the project in a folder has a word.
#[derive(Default)]
struct Known(RefCell<HashMap<(Option<PathBuf>, String), bool>>);

pub fn dependencies_have(resolver: &NameResolver, id: FileId, word: &str) -> bool {
    let (file, language, paths) = (resolver.file(id), resolver.language(id), resolver.paths());
    let path = file.path.real();
    let key = (path.ancestors().find(|folder| has_manifest(folder)).map(Path::to_owned), word.to_owned());
    let search = || {
        let mut folders = language.dependency_folders(path, &paths.folders.home);
        folders.retain(|folder| folder.is_dir() && !path.starts_with(folder));
        !folders.iter().all(|folder| paths.allows(folder))
            || holds(&folders, file.language.family, word, &resolver.deadline.within(SEARCH_TIME))
    };
    language.has_unread_dependencies(file)
        || *resolver.state(Known::default).0.borrow_mut().entry(key).or_insert_with(search)
}

/// False only if neither the standard library nor an installed dependency has a member of this name.
pub fn libraries_may_have(resolver: &NameResolver, file: FileId, word: &str) -> bool {
    resolver.language(file).standard_names().may_have_member(word) || dependencies_have(resolver, file, word)
}
