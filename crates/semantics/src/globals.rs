//! The names that files share without importing them: those of a package, a namespace or the whole program.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::analyzer::Analyzer;
use super::standard_library;
use super::value::{Def, FileId, Meaning, Sought, Target, Value, only};
use store::fs::read::read_found;
use syntax::language::Language;
use syntax::names::model::{FILE_SCOPE, ROOT, Role, ScopeId, ScopeKind, Space, Traits};
use syntax::names::rules::Sharing;
use syntax::spec::Family;

pub(super) fn joined(namespace: &str, word: &str) -> String {
    if namespace.is_empty() { word.to_owned() } else { format!("{namespace}.{word}") }
}

impl Analyzer<'_> {
    /// A C header's `static` names belong to every file that includes it.
    pub(super) fn is_private_to_file(&self, def: Def) -> bool {
        let ending = self.file(def.file).path.real().extension().and_then(|ending| ending.to_str());
        let is_header =
            self.family(def.file) == Family::C && ending.is_some_and(|ending| ending.starts_with(['h', 'i']));
        self.declaration(def).is(Traits::FILE_PRIVATE) && !is_header
    }

    /// The namespace in which other files find it without an import, if there is one.
    pub(super) fn namespace_of(&self, def: Def) -> Option<String> {
        let (names, own, scope) = (self.names(def.file), self.declaration(def), self.scope_of(def));
        if matches!(own.role, Role::Alias | Role::TypeParameter) || self.is_private_to_file(def) {
            return None;
        }
        match (self.family(def.file), scope.kind) {
            (Family::JavaScript, ScopeKind::File) => names.is_script.then(String::new),
            (Family::JavaScript, ScopeKind::Block) => (scope.subject == Some(ROOT)).then(String::new),
            _ if self.rules(def.file).sharing == Sharing::Imports => None,
            // A PHP variable outside any function is its script's own.
            (Family::Php, _) if own.space == Space::FIELD => None,
            (_, ScopeKind::File | ScopeKind::Namespace) => names.path_of(own.scope),
            // A Kotlin extension is imported from its package.
            (Family::Jvm, ScopeKind::Extension) => names.path_of(names[scope.parent?].parent?),
            _ => None,
        }
    }

    /// A name of the package or namespace that `scope` is part of.
    pub(super) fn shared_name(&self, scope: ScopeId, sought: Sought) -> Option<Meaning> {
        let (names, file) = (self.names(sought.from), self.file(sought.from));
        match self.rules(sought.from).sharing {
            Sharing::Folder => self.in_package(file.path.real().parent()?, names.package.map(|it| &names[it]), sought),
            _ => self.in_namespace(&names.path_of(scope).unwrap_or_default(), sought),
        }
    }

    /// A name of the Go package in `folder`. With no `clause`, that is the one which can be imported.
    pub(super) fn in_package(&self, folder: &Path, clause: Option<&str>, sought: Sought) -> Option<Meaning> {
        let mut found = self.named_in_files(&self.files.declaring_in(folder, sought.word, Language::Go), sought.word);
        found.retain(|&def| {
            let names = self.names(def.file);
            let own = names.package.map_or("", |package| &names[package]);
            let is_in_it = clause.map_or(own != "main" && !own.ends_with("_test"), |clause| clause == own);
            is_in_it && names[def.id].scope == FILE_SCOPE && self.role(def) != Role::Alias
        });
        self.bind(found, sought.space)
    }

    pub(super) fn in_namespace(&self, namespace: &str, sought: Sought) -> Option<Meaning> {
        let among = |files: &[FileId]| {
            let mut found = self.named_in_files(files, sought.word);
            found.retain(|&def| {
                self.declaration(def).space.intersects(sought.space)
                    && self.namespace_of(def).as_deref() == Some(namespace)
            });
            Some(found).filter(|found| !found.is_empty())
        };
        if sought.space == Space::NAMESPACE {
            return None;
        }
        let found = among(self.conventional_file(namespace, sought).as_slice())
            .or_else(|| among(&self.files.declaring(sought.word, self.family(sought.from))))?;
        Some(self.alternatives(found, sought.from))
    }

    /// Java's classes are in files of their names, under folders that are named as their packages. This spares a search.
    fn conventional_file(&self, namespace: &str, sought: Sought) -> Option<FileId> {
        let (names, file) = (self.names(sought.from), self.file(sought.from));
        (file.language == Language::Java && sought.space.contains(Space::TYPE)).then_some(())?;
        let depth = names.scope_ids().filter(|&scope| names[scope].kind == ScopeKind::Namespace).count();
        let top = file.path.real().ancestors().nth(depth + 1)?;
        let path = namespace.split('.').fold(top.to_owned(), |folder, part| folder.join(part));
        self.files.load(&path.join(format!("{}.java", sought.word)))
    }

    /// Several files may define one global name, as two programs in one repository do. The nearest is meant.
    fn alternatives(&self, mut found: Vec<Def>, from: FileId) -> Meaning {
        let joins_all = |&def: &Def| {
            let it = self.declaration(def);
            it.is(Traits::PROTOTYPE | Traits::PARTIAL)
                || it.role == Role::Namespace
                || it.role == Role::Function && self.rules(def.file).has_overloads
        };
        if found.iter().any(joins_all) {
            return vec![self.expand(found, None)];
        }
        let nearness = |def: &Def| (def.file == from, self.is_in_same_folder(def.file, from));
        let nearest = found.iter().map(nearness).max();
        found.retain(|def| Some(nearness(def)) == nearest);
        found.chunk_by(|one, other| one.file == other.file).map(|of_file| self.expand(of_file.to_vec(), None)).collect()
    }

    /// A bare name that no scope around it has.
    pub(super) fn unbound(&self, sought: Sought) -> Meaning {
        let family = self.family(sought.from);
        let library = Value::Path(sought.word.into());
        if standard_library::has_global(family, sought.word) {
            return only(Target::Outside(library));
        }
        let found = match family {
            Family::JavaScript => self.in_namespace("", sought),
            Family::Rust if sought.space == Space::MACRO => self.rust_macro(sought),
            Family::Rust if sought.space.contains(Space::TYPE) => {
                let installed =
                    || Some(self.library(sought.from, sought.word)).filter(|it| !matches!(it, Value::Path(_)));
                self.workspace_crate(sought.word).or_else(installed).map(|it| only(Target::Outside(it)))
            }
            Family::CSharp => self.global_usings().iter().find_map(|namespace| self.in_namespace(namespace, sought)),
            Family::Go => self.package_by_clause(sought).map(|package| only(Target::Outside(package))),
            _ => None,
        };
        let is_guessable = self.rules(sought.from).sharing == Sharing::Imports && self.rules(sought.from).is_dynamic;
        // A type of that name in the workspace may be in reach by a way that is not followed.
        let is_declared_somewhere = || {
            let is_type = self.rules(sought.from).sharing == Sharing::Namespaces && sought.space.contains(Space::TYPE);
            is_type
                && self
                    .named_in_files(&self.files.declaring(sought.word, family), sought.word)
                    .iter()
                    .any(|&def| self.role(def) == Role::Type && !self.is_member(def))
        };
        found.unwrap_or_else(|| {
            only(Target::Unbound(if is_guessable || is_declared_somewhere() { Value::Unknown } else { library }))
        })
    }

    /// The namespaces that some C# file or project imports for all its files.
    fn global_usings(&self) -> &[String] {
        static USING: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"(?:global\s+using\s+(?:global::)?|<Using\s+Include=")([\w.]+)[;"]"#).expect("a valid pattern")
        });
        self.manifests.global_usings.get_or_init(|| {
            let mut files = self
                .files
                .search
                .files_where(|path| path.extension().is_some_and(|it| it == "csproj" || it == "props"));
            files.extend(self.files.holding("global").iter().map(|hit| hit.path.real().to_owned()));
            let texts: Vec<_> = files.iter().filter_map(|file| read_found(file)).collect();
            let found: BTreeSet<_> =
                texts.iter().flat_map(|text| USING.captures_iter(text)).map(|it| it[1].to_owned()).collect();
            found.into_iter().collect()
        })
    }

    /// A `macro_rules!` is in reach after `#[macro_use]` or `#[macro_export]`, wherever it is.
    pub(super) fn rust_macro(&self, sought: Sought) -> Option<Meaning> {
        let mut found = self.named_in_files(&self.files.declaring(sought.word, Family::Rust), sought.word);
        found.retain(|&def| self.role(def) == Role::Macro && self.scope_of(def).kind != ScopeKind::Block);
        (!found.is_empty()).then(|| self.alternatives(found, sought.from))
    }
}
