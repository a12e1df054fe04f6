//! Follows imports into installed packages, for reading only.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::analyzer::Analyzer;
use super::installed::{go_folders, go_library, is_installed, nearest, python_folders, python_library, rust_folders};
use super::modules::javascript::split_package;
use super::modules::python::module_file;
use super::value::{Def, FileId, Sought, Value, defs_of};
use store::fs::cargo::Crate;
use syntax::language::Language;
use syntax::names::model::{ANY, Expr, Role, Use};
use syntax::spec::Family;

const MAX_USING_FILES: usize = 12;
const MAX_SAMPLED_FILES: usize = 60;
const FAMILIES: [Family; 4] = [Family::JavaScript, Family::Python, Family::Go, Family::Rust];

impl Analyzer<'_> {
    /// The file or folder of an installed module.
    fn installed_path(&self, importer: &Path, family: Family, specifier: &str) -> Option<PathBuf> {
        let resolver = self.files.search.scope.resolver;
        let found = match family {
            Family::JavaScript => {
                let typings = || {
                    format!(
                        "@types/{}",
                        specifier.trim_start_matches('@').replacen(
                            '/',
                            if specifier.starts_with('@') { "__" } else { "/" },
                            1
                        )
                    )
                };
                let of_node = || format!("@types/node/{}", specifier.trim_start_matches("node:"));
                [specifier.to_owned(), typings(), of_node()].iter().find_map(|it| self.resolver.resolve(importer, it))
            }
            Family::Python => {
                let library = python_library(importer);
                let own = python_folders(importer);
                let shared = library.iter().filter(|_| own.is_empty()).map(|it| it.join("site-packages")).collect();
                let mut folders = [own, shared, library.into_iter().collect()].into_iter().flatten();
                folders.find_map(|folder| module_file(&specifier.split('.').fold(folder, |path, part| path.join(part))))
            }
            Family::Go => {
                let inside = |module: PathBuf| {
                    let name = module.to_str()?.replace('\\', "/").replace('!', "");
                    let path = name.rsplit_once('@')?.0;
                    let mut heads = specifier.match_indices('/').map(|(at, _)| at).chain([specifier.len()]).rev();
                    heads
                        .find(|&end| path.ends_with(&format!("/{}", specifier[..end].to_lowercase())))
                        .map(|end| module.join(specifier[end..].trim_start_matches('/')))
                };
                let modules = go_folders(importer, &resolver.folders.home).into_iter().filter_map(inside);
                let vendored = importer.ancestors().map(|folder| folder.join("vendor").join(specifier));
                modules.chain(vendored).chain(go_library().map(|it| it.join(specifier))).find(|folder| folder.is_dir())
            }
            Family::Rust => {
                let folders = rust_folders(importer, &resolver.folders.home);
                let is_named_so = |sources: &&PathBuf| {
                    sources
                        .parent()
                        .and_then(Path::file_name)
                        .is_some_and(|it| it.to_string_lossy().replace('-', "_").starts_with(specifier))
                };
                let mut crates = folders
                    .iter()
                    .rev()
                    .filter(is_named_so)
                    .filter_map(|sources| Crate::read(&sources.with_file_name("Cargo.toml")));
                crates.find(|it| it.name == specifier).map(|it| it.root)
            }
            _ => None,
        };
        found.filter(|path| resolver.allows(path))
    }

    /// What stands for a module that is not the workspace's.
    pub(super) fn library(&self, file: FileId, specifier: &str) -> Value {
        let found = self
            .follows_libraries
            .then(|| self.installed_path(self.file(file).path.real(), self.family(file), specifier))
            .flatten();
        found.map_or_else(|| Value::Path(specifier.into()), |path| self.module_at(&path))
    }

    fn is_in_library(&self, file: FileId) -> bool {
        let path = self.file(file).path.real();
        is_installed(path) || !self.files.search.scope.tops().any(|top| path.starts_with(top.real()))
    }

    fn descend(&self, start: Vec<Value>, parts: &[&str], from: FileId) -> Vec<Def> {
        let (mut owners, mut found) = (start, vec![]);
        for word in parts {
            let instances = owners
                .iter()
                .filter(|it| matches!(it, Value::Type(_)))
                .flat_map(|it| self.instance(from, it, [].into()));
            let meaning = self.members_of_any(
                &instances.chain(owners.iter().cloned()).collect::<Vec<_>>(),
                Sought { word, space: ANY, arity: None, from },
            );
            (found, owners) = (defs_of(&meaning).collect(), self.values_of(&meaning));
        }
        found
    }

    /// The definitions that a dotted name has in the packages that the workspace imports. With none, the folders of
    /// the packages in which it may be, with how many of its parts name the package.
    pub fn in_libraries(&self, parts: &[&str]) -> (Vec<Def>, Vec<(PathBuf, usize)>) {
        let holding =
            |word: &str| FAMILIES.iter().flat_map(|&family| self.some_holding(word, family)).collect::<Vec<_>>();
        let users = holding(parts[0]);
        let is_answer = |&def: &Def| self.role(def) != Role::Alias && self.is_in_library(def.file);
        let mut homes = vec![];
        for &file in &users {
            let names = self.names(file);
            for used in
                names.uses.iter().filter(|it| self.file(file).text[it.span()] == *parts[0]).take(MAX_USING_FILES)
            {
                let meaning = self.meaning(file, used.value);
                homes.extend(
                    defs_of(&meaning).filter(is_answer).map(|def| (self.file(def.file).path.real().to_owned(), 0)),
                );
                let found = if parts.len() == 1 {
                    defs_of(&meaning).collect()
                } else {
                    self.descend(self.values_of(&meaning), &parts[1..], file)
                };
                if found.iter().any(is_answer) {
                    return (found.into_iter().filter(is_answer).collect(), vec![]);
                }
            }
        }
        // The name may start with a module's, or be offered by any module that is imported.
        let sample = self
            .files
            .search
            .files_where(|path| Language::for_path(path).is_some_and(|it| FAMILIES.contains(&it.family)));
        let step = sample.len().div_ceil(MAX_SAMPLED_FILES).max(1);
        let sampled = self.files.load_all(&sample.iter().step_by(step).map(PathBuf::as_path).collect::<Vec<_>>());
        let mut tried = BTreeSet::new();
        for (file, is_user) in users.iter().map(|&it| (it, true)).chain(sampled.into_iter().map(|it| (it, false))) {
            let leading = (parts.len() > 1).then(|| (parts[0].to_owned(), 1));
            for (specifier, used) in
                leading.into_iter().chain(self.imported_packages(file).into_iter().map(|it| (it, 0)))
            {
                let is_new =
                    tried.insert((self.family(file), specifier.clone(), used)) && !self.files.deadline.is_over();
                let Some(path) = is_new
                    .then(|| self.installed_path(self.file(file).path.real(), self.family(file), &specifier))
                    .flatten()
                else {
                    continue;
                };
                let found: Vec<_> = self
                    .descend(vec![self.module_at(&path)], &parts[used..], file)
                    .into_iter()
                    .filter(is_answer)
                    .collect();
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

    fn some_holding(&self, word: &str, family: Family) -> Vec<FileId> {
        let holders = self.files.holding(word);
        let kin = holders.iter().filter(|hit| hit.language.is_some_and(|language| language.family == family));
        self.files.load_all(&kin.take(MAX_USING_FILES).map(|hit| hit.path.real()).collect::<Vec<_>>())
    }

    /// The specifiers with which a file, or its `package.json`, names other packages.
    fn imported_packages(&self, id: FileId) -> Vec<String> {
        let (file, names) = (self.file(id), self.names(id));
        let mut found: Vec<String> = names
            .specifiers
            .iter()
            .map(|it| file.text[it.span.clone()].to_owned())
            .filter(|it| !it.starts_with('.'))
            .collect();
        if file.language == Language::Rust {
            let starts_path = |it: &&Use| {
                matches!(names[it.value], Expr::Name { .. }) && file.text[it.end as usize..].starts_with("::")
            };
            found.extend(
                names
                    .uses
                    .iter()
                    .filter(starts_path)
                    .map(|it| file.text[it.span()].to_owned())
                    .filter(|it| it.starts_with(char::is_lowercase)),
            );
        }
        let manifest = file
            .language
            .is_javascript()
            .then(|| serde_json::from_str::<serde_json::Value>(&nearest(file.path.real(), "package.json")?).ok())
            .flatten();
        found.extend(
            manifest
                .iter()
                .filter_map(|it| it["dependencies"].as_object())
                .flatten()
                .map(|(name, _)| split_package(name).0.to_owned()),
        );
        found
    }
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
