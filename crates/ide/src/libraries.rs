//! Follows imports into installed packages, for reading only.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use semantics::analyzer::Analyzer;
use semantics::language::Features;
use semantics::languages::semantics_of;
use semantics::value::{Def, FileId, Target, defs_of, only};
use syntax::language::Language;
use syntax::names::model::Role;

const MAX_USING_FILES: usize = 12;
const MAX_SAMPLED_FILES: usize = 60;

/// The definitions that a dotted name has in the packages that the workspace imports. With none, the folders of
/// the packages in which it may be, with how many of its parts name the package.
pub fn in_libraries(analyzer: &Analyzer, parts: &[&str]) -> (Vec<Def>, Vec<(PathBuf, usize)>) {
    let containing = analyzer.files_containing(parts[0]);
    let mut users = containing.iter().filter(|hit| hit.language.is_some_and(reads_libraries)).collect::<Vec<_>>();
    users.sort_by_key(|hit| hit.language.map(|language| language.family));
    let of_families =
        users.chunk_by(|one, other| one.language.map(|it| it.family) == other.language.map(|it| it.family));
    let users = analyzer.load_all(
        &of_families.flat_map(|all| all.iter().take(MAX_USING_FILES)).map(|hit| hit.path.real()).collect::<Vec<_>>(),
    );
    let is_answer =
        |&def: &Def| analyzer.role(def) != Role::Alias && analyzer.is_foreign(analyzer.file(def.file).path.real());
    let mut homes = vec![];
    for &file in &users {
        let names = analyzer.names(file);
        for used in
            names.uses.iter().filter(|it| analyzer.file(file).text[it.span()] == *parts[0]).take(MAX_USING_FILES)
        {
            let meaning = analyzer.meaning(file, used.value);
            homes.extend(
                defs_of(&meaning).filter(is_answer).map(|def| (analyzer.file(def.file).path.real().to_owned(), 0)),
            );
            let found: Vec<_> = defs_of(&analyzer.descend(meaning, &parts[1..], file)).collect();
            if found.iter().any(is_answer) {
                return (found.into_iter().filter(is_answer).collect(), vec![]);
            }
        }
    }
    // The name may start with a module's, or be offered by any module that is imported.
    let sample = analyzer.search.files_where(|path| Language::for_path(path).is_some_and(reads_libraries));
    let step = sample.len().div_ceil(MAX_SAMPLED_FILES).max(1);
    let sampled = analyzer.load_all(&sample.iter().step_by(step).map(PathBuf::as_path).collect::<Vec<_>>());
    let mut tried = BTreeSet::new();
    for (file, is_user) in users.iter().map(|&it| (it, true)).chain(sampled.into_iter().map(|it| (it, false))) {
        let leading = (parts.len() > 1).then(|| (parts[0].to_owned(), 1));
        for (specifier, used) in
            leading.into_iter().chain(imported_packages(analyzer, file).into_iter().map(|it| (it, 0)))
        {
            let is_new = tried.insert((analyzer.family(file), specifier.clone(), used)) && !analyzer.deadline.is_over();
            let Some(path) = is_new.then(|| analyzer.installed_module(file, &specifier)).flatten() else {
                continue;
            };
            let module = only(Target::Outside(analyzer.module_at(&path)));
            let found: Vec<_> = defs_of(&analyzer.descend(module, &parts[used..], file)).filter(is_answer).collect();
            if !found.is_empty() {
                return (found, vec![]);
            }
            homes.extend((is_user || used > 0).then_some((path, used)));
        }
    }
    let mut seen = BTreeSet::new();
    (
        vec![],
        homes
            .into_iter()
            .map(|(path, used)| (package_folder(&path), used))
            .filter(|it| seen.insert(it.clone()))
            .collect(),
    )
}

fn reads_libraries(language: Language) -> bool {
    semantics_of(language).features().contains(Features::READS_LIBRARIES)
}

/// The specifiers with which a file, or its manifest, names other packages.
fn imported_packages(analyzer: &Analyzer, id: FileId) -> Vec<String> {
    let file = analyzer.file(id);
    let specified =
        file.names.specifiers.iter().map(|it| file.text[it.span.clone()].to_owned()).filter(|it| !it.starts_with('.'));
    specified.chain(analyzer.language(id).unspecified_packages(analyzer, file)).collect()
}

/// The whole of the package that a module is part of.
fn package_folder(module: &Path) -> PathBuf {
    let is_top = |folder: &&Path| {
        let outer = folder.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
        ["node_modules", "site-packages", "dist-packages"].contains(&&*outer)
            || outer.starts_with('@')
            || folder.join("Cargo.toml").exists()
            || folder.with_file_name("dataclasses.py").exists()
    };
    let own_folder = if module.is_dir() { module } else { module.parent().unwrap_or(module) };
    module.ancestors().find(is_top).filter(|_| Language::for_path(module).is_some()).unwrap_or(own_folder).to_owned()
}
