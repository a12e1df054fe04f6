//! Which files import a file, and which may be affected by a change to it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use project::paths::{file_name, folder_of, import_word};
use semantics::language::Features;
use semantics::languages::semantics_of;
use semantics::resolver::NameResolver;
use semantics::value::FileId;
use store::fs::read::read_found;
use syntax::language::Language;
use syntax::names::model::{DeclarationId, Expr, FILE_SCOPE, Role};

fn imports_paths(language: Language) -> bool {
    semantics_of(language).features().contains(Features::IMPORTS_NAME_PATHS)
}

/// The source files that may import `path` or something under it: all that hold its name, or are near enough to
/// write it as `.` or `..`.
pub fn possible_importers(r: &NameResolver, path: &Path) -> Vec<FileId> {
    let is_named = file_name(path).trim_start_matches('.').starts_with(import_word(path));
    let folder = if path.is_dir() { Some(path) } else { path.parent().filter(|_| !is_named) };
    let mut paths: BTreeSet<_> =
        r.files_containing(import_word(path)).iter().map(|hit| hit.path.real().to_owned()).collect();
    paths.extend(folder.map(|folder| r.search.files_under(folder)).unwrap_or_default());
    paths.retain(|path| Language::for_path(path).is_none_or(imports_paths));
    let mut files = r.load_all(&paths.iter().map(PathBuf::as_path).collect::<Vec<_>>());
    files.retain(|&file| imports_paths(r.file(file).language));
    files
}

/// Whether a file imports `path`, or something under it.
pub fn imports(r: &NameResolver, id: FileId, path: &Path) -> bool {
    let (file, word) = (r.file(id), import_word(path));
    file.names.specifiers.iter().enumerate().any(|(index, specifier)| {
        let written = &file.text[specifier.span.clone()];
        // `from package import module` names the module after the specifier.
        let takes_it =
            file.names.constructs.import_items().any(|(_, item)| item.specifier == index && item.imported == word);
        let is_unnamed =
            written.starts_with('.') && (path.is_dir() || written.ends_with(['.', '/']) || written.contains("index"));
        let leads_there = |target: PathBuf| {
            target.starts_with(path)
                || takes_it && r.language(id).submodule(r, &target, word).is_some_and(|module| module.starts_with(path))
                || r.language(id).users_word(path).1 == Some(&target) && path.is_file()
        };
        (takes_it || written.contains(word) || is_unnamed) && r.target_of(id, specifier).is_some_and(leads_there)
    })
}

/// Whether a file passes on what it imports.
fn is_barrel(r: &NameResolver, id: FileId) -> bool {
    let (file, names) = (r.file(id), r.names(id));
    let passes_on = |&alias: &DeclarationId| {
        let is_imported =
            names[alias].values.iter().any(|&it| matches!(names[it], Expr::Member { .. } | Expr::Module(_)));
        names[alias].role == Role::Alias && is_imported && r.language(id).exports_alias(file, alias)
    };
    let exports = &names[names.exports];
    !exports.stars.is_empty() || exports.declarations.iter().any(passes_on)
}

/// The files that hold a name which a script or a `.d.ts` declares for all.
pub fn users_of_globals(r: &NameResolver, path: &Path) -> Vec<PathBuf> {
    let Some(file) = r.load(path).map(|id| r.file(id)).filter(|file| file.names.is_script) else { return vec![] };
    let words =
        file.names[FILE_SCOPE].declarations.iter().map(|&id| file.names.name_of(id)).filter(|word| !word.is_empty());
    let users = words.flat_map(|word| r.load_containing(word, file.language.family));
    users.map(|user| r.file(user).path.real().to_owned()).collect()
}

/// The files that use a source file's names: those that import it, directly or through files that pass it on.
/// Only files that pass `may_matter` are parsed.
pub fn dependents(r: &NameResolver, path: &Path, may_matter: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
    let Some(language) = Language::for_path(path).filter(|language| language.is_code()) else { return vec![] };
    let semantics = semantics_of(language);
    let is_of_family =
        |other: &Path| Language::for_path(other).is_some_and(|it| it.family == language.family) && other != path;
    let containing = |word: &str| {
        r.files_containing(word)
            .iter()
            .map(|hit| hit.path.real().to_owned())
            .filter(|it| is_of_family(it))
            .collect::<Vec<_>>()
    };
    let mut found = vec![];
    // Where files are not a language's modules, whatever holds the word may use them.
    if !language.names.is_dynamic || !imports_paths(language) {
        let (word, folder) = semantics.users_word(path);
        found.extend(folder.into_iter().flat_map(|folder| r.vfs.entries(folder)).filter(|it| is_of_family(it)));
        found.extend(containing(word));
        found.extend(semantics.package_word(r, path).iter().flat_map(|word| containing(word)));
    }
    let mut waiting = if found.is_empty() { vec![path.to_owned()] } else { vec![] };
    while let Some(current) = waiting.pop().filter(|_| !r.deadline.is_over()) {
        let mut near = containing(import_word(&current));
        if !file_name(&current).starts_with(import_word(&current)) {
            near.extend(r.search.files_under(folder_of(&current)));
        }
        let may_pass_on = |it: &Path| read_found(it).is_some_and(|text| semantics.may_pass_on(it, &text));
        near.retain(|other| is_of_family(other) && !found.contains(other) && (may_matter(other) || may_pass_on(other)));
        for file in r.load_all(&near.iter().map(PathBuf::as_path).collect::<Vec<_>>()) {
            let (other, is_read) = (r.file(file).path.real().to_owned(), r.names(file).is_read());
            // An import of a file that is gone no longer leads to it.
            if !found.contains(&other) && (!current.exists() || !is_read || imports(r, file, &current)) {
                if is_read && is_barrel(r, file) {
                    waiting.push(other.clone());
                }
                found.push(other);
            }
        }
    }
    let mut seen = BTreeSet::new();
    found.retain(|other| may_matter(other) && seen.insert(other.clone()));
    found
}
