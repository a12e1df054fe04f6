//! Whether an installed dependency may have a member of some name. Any mention of the word counts.

use std::path::{Path, PathBuf};
use std::time::Duration;

use ignore::{WalkBuilder, WalkState};

use super::analyzer::Analyzer;
use super::installed::{go_folders, nearest, python_folders, rust_folders};
use super::value::FileId;
use base::deadline::Deadline;
use base::text::words::Needle;
use store::fs::read::read_found;
use syntax::language::Language;
use syntax::names::model::{Expr, Names, ROOT, Use};
use syntax::spec::Family;

/// A search that takes longer counts as having found the word.
const SEARCH_TIME: Duration = Duration::from_secs(4);

/// Java's dependencies are compiled archives, which are not read. So a file that imports one may reach any name.
fn imports_beyond_the_jdk(names: &Names) -> bool {
    let own: Vec<_> =
        names.scope_ids().filter_map(|scope| names[scope].owner).take(2).map(|it| names.name_of(it)).collect();
    let is_foreign = |found: &Use| {
        let Expr::Member { word: second, owner, .. } = names[found.value] else { return false };
        let Expr::Member { word: first, owner: ROOT, .. } = names[owner] else { return false };
        let path = [&names[first], &names[second]];
        !matches!(path, ["java" | "javax" | "jdk" | "sun", _] | ["com", "sun"]) && own != path
    };
    names.uses.iter().any(is_foreign)
}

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

impl Analyzer<'_> {
    pub(super) fn dependencies_have(&self, file: FileId, word: &str) -> bool {
        let (path, family, resolver) =
            (self.file(file).path.real(), self.family(file), self.files.search.scope.resolver);
        if family == Family::Jvm {
            return imports_beyond_the_jdk(self.names(file));
        }
        let manifests = ["package.json", "Cargo.toml", "go.mod", "pyproject.toml"];
        let project = path.ancestors().find(|folder| manifests.iter().any(|name| folder.join(name).exists()));
        let mut known = self.in_dependencies.borrow_mut();
        *known.entry((project.map(Path::to_owned), word.to_owned())).or_insert_with(|| {
            let above = |name: &str| path.ancestors().map(|folder| folder.join(name)).collect::<Vec<_>>();
            let mut folders = match family {
                Family::JavaScript => above("node_modules"),
                Family::Python => python_folders(path),
                Family::Rust => rust_folders(path, &resolver.folders.home),
                Family::Go => [go_folders(path, &resolver.folders.home), above("vendor")].concat(),
                // Gems are not looked for.
                _ => return nearest(path, "Gemfile").is_some(),
            };
            folders.retain(|folder| folder.is_dir() && !path.starts_with(folder));
            !folders.iter().all(|folder| resolver.allows(folder))
                || holds(&folders, family, word, &self.files.deadline.within(SEARCH_TIME))
        })
    }
}
