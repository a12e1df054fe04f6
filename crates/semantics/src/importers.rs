//! Which files import a file, and which may be affected by a change to it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::analyzer::Analyzer;
use super::modules::python;
use super::standard_library;
use super::value::{Def, FileId, Sought, Value, defs_of};
use store::fs::read::read_found;
use store::fs::spelling::canonical;
use syntax::language::Language;
use syntax::names::model::{ANY, DeclarationId, Expr, ExprId, FILE_SCOPE, Role, Specifier};
use syntax::spec::Family;

/// The word by which imports name a file or folder.
pub fn import_word(path: &Path) -> &str {
    let mut stems = path.iter().rev().filter_map(|part| part.to_str()?.split('.').find(|piece| !piece.is_empty()));
    stems.find(|stem| !matches!(*stem, "index" | "__init__" | "mod")).unwrap_or("")
}

impl Analyzer<'_> {
    /// The file or folder that a specifier leads to, code or not.
    pub fn target_of(&self, file: FileId, specifier: &Specifier) -> Option<PathBuf> {
        let (importer, written) = (self.file(file).path.real(), &self.file(file).text[specifier.span.clone()]);
        let direct = match self.family(file) {
            Family::JavaScript if written.starts_with('.') => return self.resolver.resolve(importer, written),
            Family::Python if written.starts_with('.') => return python::resolve(importer, written),
            Family::C => {
                return importer
                    .ancestors()
                    .skip(1)
                    .flat_map(|it| [it.join(written), it.join("include").join(written)])
                    .find_map(|it| canonical(&it));
            }
            Family::JavaScript => self.resolver.resolve(importer, written),
            Family::Python => python::resolve(importer, written).filter(|path| path.is_file()),
            _ => None,
        };
        let is_source = |path: &PathBuf| self.family(file) == Family::Python || path.iter().any(|part| part == "src");
        direct.clone().filter(is_source).or_else(|| match self.module(file, written) {
            Value::Module(module) => Some(self.file(module).path.real().to_owned()),
            Value::Package(folder) => Some(folder.to_path_buf()),
            _ => direct,
        })
    }

    /// The source files that may import `path` or something under it: all that hold its name, or are near enough to
    /// write it as `.` or `..`.
    pub fn possible_importers(&self, path: &Path, families: &[Family]) -> Vec<FileId> {
        let folder = if path.is_dir() {
            Some(path)
        } else {
            path.parent().filter(|_| {
                !path
                    .file_name()
                    .is_some_and(|name| name.to_string_lossy().trim_start_matches('.').starts_with(import_word(path)))
            })
        };
        let holders = self.files.holding(import_word(path));
        let mut paths: BTreeSet<_> = holders.iter().map(|hit| hit.path.real().to_owned()).collect();
        paths.extend(folder.map(|folder| self.files.search.files_under(folder)).unwrap_or_default());
        paths.retain(|path| Language::for_path(path).is_none_or(|language| families.contains(&language.family)));
        let mut files = self.files.load_all(&paths.iter().map(PathBuf::as_path).collect::<Vec<_>>());
        files.retain(|&file| families.contains(&self.family(file)));
        files
    }

    /// Whether a file imports `path`, or something under it.
    pub fn imports(&self, file: FileId, path: &Path) -> bool {
        let (names, word) = (self.names(file), import_word(path));
        names.specifiers.iter().any(|specifier| {
            let written = &self.file(file).text[specifier.span.clone()];
            // In Python, `from package import module` names the module after the specifier.
            let takes_it = self.family(file) == Family::Python
                && names.uses.iter().filter_map(|it| it.shorthand.map(|it| it.key).or(Some(it.value))).any(|it| {
                    matches!(names[it], Expr::Member { owner, word: taken, .. } if owner == specifier.module && &names[taken] == word)
                });
            let may_lead_there = takes_it || written.contains(word) || written.starts_with('.') && (path.is_dir() || written.ends_with(['.', '/']) || written.contains("index"));
            may_lead_there && self.target_of(file, specifier).is_some_and(|target| {
                target.starts_with(path) || takes_it && python::submodule(&target, word).is_some_and(|it| it.starts_with(path))
                    || self.family(file) == Family::Go && path.parent() == Some(&target) && path.is_file()
            })
        })
    }

    /// The declarations that the name at `offset` leads to, aliases first.
    pub fn declarations_at(&self, file: FileId, offset: usize) -> Vec<Def> {
        self.names(file)
            .use_at(offset)
            .map(|found| defs_of(&self.meaning(file, found.value)).collect())
            .unwrap_or_default()
    }

    /// Whether a bare name is a local's, and not the file's own or a global.
    pub fn is_shadowed(&self, file: FileId, name: ExprId) -> bool {
        let (Expr::Name { scope, offset, .. }, Some(sought)) = (&self.names(file)[name], self.sought(file, name))
        else {
            return false;
        };
        let has_local = self
            .names(file)
            .named(sought.word)
            .iter()
            .any(|&id| ![FILE_SCOPE, self.names(file).exports].contains(&self.names(file)[id].scope));
        has_local && self.look_up(*scope, *offset, sought).0 != FILE_SCOPE
    }

    pub fn is_builtin(&self, file: FileId, word: &str) -> bool {
        standard_library::has_global(self.family(file), word)
    }

    pub fn is_import_at(&self, file: FileId, offset: usize) -> bool {
        self.declarations_at(file, offset).first().is_some_and(|&def| self.role(def) == Role::Alias)
    }

    /// Whether what a module offers under a name is a definition, and no other module.
    pub fn offers_definition(&self, module: FileId, word: &str) -> bool {
        let offered =
            self.in_module(module, self.names(module).exports, Sought { word, space: ANY, arity: None, from: module });
        defs_of(&offered).any(|def| self.role(def) != Role::Alias)
    }

    /// Whether a file passes on what it imports.
    fn is_barrel(&self, file: FileId) -> bool {
        let names = self.names(file);
        let exports = &names[names.exports];
        let passes_on = |&id: &DeclarationId| {
            names[id].role == Role::Alias
                && names[id].values.iter().any(|&it| matches!(names[it], Expr::Member { .. } | Expr::Module(_)))
        };
        match self.family(file) {
            Family::JavaScript => !exports.stars.is_empty() || exports.declarations.iter().any(passes_on),
            _ => self.file(file).path.real().ends_with("__init__.py"),
        }
    }

    /// The files that hold a name which a script or a `.d.ts` declares for all.
    pub fn users_of_globals(&self, path: &Path) -> Vec<PathBuf> {
        let Some(names) = self.files.load(path).map(|file| self.names(file)).filter(|names| names.is_script) else {
            return vec![];
        };
        let words = names[FILE_SCOPE].declarations.iter().map(|&id| names.name_of(id)).filter(|word| !word.is_empty());
        let users = words.flat_map(|word| self.files.all_holding(word, Family::JavaScript));
        users.map(|file| self.file(file).path.real().to_owned()).collect()
    }

    /// The files that use a source file's names: those that import it, directly or through files that pass it on.
    /// Only files that pass `may_matter` are parsed.
    pub fn dependents(&self, path: &Path, may_matter: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
        let Some(language) = Language::for_path(path).filter(|language| language.is_code()) else { return vec![] };
        let is_kin =
            |other: &Path| Language::for_path(other).is_some_and(|it| it.family == language.family) && other != path;
        let holding = |word: &str| {
            self.files
                .holding(word)
                .iter()
                .map(|hit| hit.path.real().to_owned())
                .filter(|it| is_kin(it))
                .collect::<Vec<_>>()
        };
        let mut found = vec![];
        if !matches!(language.family, Family::JavaScript | Family::Python) {
            // A Go package's files see each other, and the others name its folder.
            let folder = path.parent().filter(|_| language.family == Family::Go);
            found.extend(
                folder
                    .iter()
                    .flat_map(|it| it.read_dir())
                    .flatten()
                    .flatten()
                    .map(|entry| entry.path())
                    .filter(|it| is_kin(it)),
            );
            let is_crate_root = path.ends_with("lib.rs") || path.ends_with("main.rs");
            found.extend(holding(if is_crate_root { "crate" } else { import_word(folder.unwrap_or(path)) }));
        }
        let mut waiting = if found.is_empty() { vec![path.to_owned()] } else { vec![] };
        while let Some(current) = waiting.pop().filter(|_| !self.files.deadline.is_over()) {
            let is_index = current.file_stem().is_some_and(|stem| stem == "index" || stem == "__init__");
            let mut near = holding(import_word(&current));
            near.extend(
                current.parent().filter(|_| is_index).map(|it| self.files.search.files_under(it)).unwrap_or_default(),
            );
            let may_pass_on =
                |it: &Path| it.ends_with("__init__.py") || read_found(it).is_some_and(|text| text.contains("export *"));
            near.retain(|other| is_kin(other) && !found.contains(other) && (may_matter(other) || may_pass_on(other)));
            for file in self.files.load_all(&near.iter().map(PathBuf::as_path).collect::<Vec<_>>()) {
                let other = self.file(file).path.real().to_owned();
                // An import of a file that is gone no longer leads to it.
                if !found.contains(&other)
                    && (!current.exists() || !self.names(file).is_read() || self.imports(file, &current))
                {
                    waiting.extend((self.names(file).is_read() && self.is_barrel(file)).then(|| other.clone()));
                    found.push(other);
                }
            }
        }
        let mut seen = BTreeSet::new();
        found.retain(|other| may_matter(other) && seen.insert(other.clone()));
        found
    }
}
