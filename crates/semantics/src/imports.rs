//! The module that an import names, and the names that a module offers.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use super::analyzer::{Analyzer, Question, defs};
use super::installed::is_installed;
use super::modules::go::{GoModule, package_by_folder_names};
use super::modules::javascript::{Package, split_package};
use super::modules::python;
use super::modules::rust;
use super::standard_library;
use super::value::{Def, FileId, Meaning, Sought, Target, Value, only};
use store::fs::cargo::Crate;
use syntax::language::Language;
use syntax::names::model::{Expr, Role, ScopeId, ScopeKind, Space, WHOLE_EXPORT};
use syntax::spec::Family;

impl Analyzer<'_> {
    fn manifests<'m, Manifest>(
        &self,
        known: &'m OnceCell<Vec<Manifest>>,
        name: &str,
        read: fn(&Path) -> Option<Manifest>,
    ) -> &'m [Manifest] {
        known.get_or_init(|| self.files.search.files_named(name).iter().filter_map(|path| read(path)).collect())
    }

    /// The module that `specifier` names in `file`.
    pub fn module(&self, file: FileId, specifier: &str) -> Value {
        let (importer, family) = (self.file(file).path.real(), self.family(file));
        let library = || Value::Path(specifier.into());
        let found = match family {
            Family::JavaScript if specifier.is_empty() => Value::Module(file),
            Family::JavaScript => self.javascript_module(importer, specifier),
            Family::Python => self.python_module(importer, specifier),
            Family::Rust => self.rust_module(file, specifier),
            Family::Go => self.go_package(importer, specifier).map_or_else(library, |it| Value::Package(it.into())),
            _ => library(),
        };
        if let Value::Path(name) = &found { self.library(file, name) } else { found }
    }

    pub(super) fn module_at(&self, path: &Path) -> Value {
        match self.files.load(path) {
            Some(file) if self.names(file).is_read() => Value::Module(file),
            None if path.is_dir() => Value::Package(path.into()),
            // Data, styles and images.
            _ if Language::for_path(path)
                .is_none_or(|it| matches!(it.family, Family::Document | Family::Stylesheet)) =>
            {
                Value::opaque()
            }
            _ => Value::Unknown,
        }
    }

    fn javascript_module(&self, importer: &Path, specifier: &str) -> Value {
        let resolved = self.resolver.resolve(importer, specifier);
        let own = resolved.as_deref().filter(|path| !is_installed(path) || is_installed(importer));
        let (name, subpath) = split_package(specifier);
        let is_bare = !specifier.starts_with(['.', '/', '~', '#', '$']) && !specifier.starts_with("@/");
        let is_source = own.is_some_and(|path| path.iter().any(|part| part == "src"));
        let is_standard = name.contains(':') || standard_library::has_module(Family::JavaScript, name);
        if is_bare && !is_source && !is_standard && (own.is_some() || resolved.is_none()) {
            let packages = self.manifests(&self.manifests.packages, "package.json", Package::read);
            if let Some(package) = packages.iter().find(|package| package.name == name) {
                let source = package.source(&self.resolver, subpath).or(resolved);
                return source.map_or(Value::Unknown, |path| self.module_at(&path));
            }
        }
        // A bundler's alias, such as `src/a`, looks like a package that is not installed.
        let is_folder = || importer.ancestors().skip(1).any(|it| !subpath.is_empty() && it.join(name).is_dir());
        match own {
            Some(path) => self.module_at(path),
            None if resolved.is_some() || is_standard || is_bare && !is_folder() => Value::Path(specifier.into()),
            None => Value::Unknown,
        }
    }

    fn python_module(&self, importer: &Path, specifier: &str) -> Value {
        let top = specifier.split('.').next().unwrap_or("");
        let is_standard = standard_library::has_module(Family::Python, top);
        let found = python::resolve(importer, specifier).filter(|path| path.is_file() || !is_standard);
        if let Some(path) = found.filter(|path| self.files.search.scope.resolver.allows(path)) {
            return self.module_at(&path);
        }
        if top.is_empty() {
            return Value::Unknown;
        }
        // Another project of the repository, which is installed when the code runs.
        let top_package = |path: &Path| {
            let folder = path.parent().filter(|folder| !is_installed(folder))?;
            (!folder.with_file_name("__init__.py").exists()).then(|| folder.to_owned())
        };
        let packages = || self.manifests(&self.manifests.python_packages, "__init__.py", top_package);
        match (!is_standard).then(|| packages().iter().find(|folder| folder.ends_with(top))).flatten() {
            Some(folder) => python::resolve(folder, specifier).map_or(Value::Unknown, |path| self.module_at(&path)),
            None => Value::Path(specifier.into()),
        }
    }

    fn go_package(&self, importer: &Path, import: &str) -> Option<PathBuf> {
        let Some(own) = importer.ancestors().find_map(|folder| GoModule::read(&folder.join("go.mod"))) else {
            return package_by_folder_names(importer, import);
        };
        own.package(import).or_else(|| {
            (!standard_library::has_module(Family::Go, import)).then_some(())?;
            let all = self.manifests(&self.manifests.go_modules, "go.mod", GoModule::read).iter();
            all.filter_map(|it| Some((it.path.len(), it.package(import)?))).max().map(|(_, folder)| folder)
        })
    }

    /// An imported Go package whose name is not its folder's.
    pub(super) fn package_by_clause(&self, sought: Sought) -> Option<Value> {
        let imports = self.names(sought.from).specifiers.iter();
        imports.flat_map(|import| self.values(sought.from, import.module)).find(|package| {
            let Value::Package(folder) = package else { return false };
            self.files.has_line_in(folder, Language::Go, &format!("package {}", sought.word))
        })
    }

    pub(super) fn workspace_crate(&self, name: &str) -> Option<Value> {
        name.starts_with(char::is_lowercase).then_some(())?;
        let found =
            self.manifests(&self.manifests.crates, "Cargo.toml", Crate::read).iter().find(|it| it.name == name)?;
        Some(self.module_at(&found.root))
    }

    fn rust_module(&self, file: FileId, specifier: &str) -> Value {
        let path = self.file(file).path.real();
        match specifier {
            "self" => Value::Module(file),
            "super" => self.rust_super(&Value::Module(file)),
            "crate" => {
                let above = std::iter::successors(Some(file), |&inner| Some(self.rust_parent(inner)?.file));
                let top = above.take(path.iter().count()).last().unwrap_or(file);
                let top_path = self.file(top).path.real();
                // A module that a macro declares has no parent to find.
                let is_stray = !top_path.ends_with("main.rs") && !top_path.iter().any(|part| part == "bin");
                let sources = top_path.ancestors().find(|folder| folder.ends_with("src"));
                let library = sources.filter(|it| is_stray && it.with_file_name("Cargo.toml").exists());
                let library = library.filter(|it| {
                    !top_path.ancestors().take_while(|up| up != it).any(|up| up.join("Cargo.toml").exists())
                });
                Value::Module(library.and_then(|it| self.files.load(&it.join("lib.rs"))).unwrap_or(top))
            }
            _ if let Some(name) = specifier.strip_prefix("::") => {
                self.workspace_crate(name).unwrap_or(Value::Path(name.into()))
            }
            _ => rust::child_file(path, specifier.trim_start_matches("./"))
                .map_or(Value::Unknown, |it| self.module_at(&it)),
        }
    }

    /// The `mod` item that declares a file.
    pub fn rust_parent(&self, file: FileId) -> Option<Def> {
        if let Some(known) = self.rust_parents.borrow().get(&file) {
            return *known;
        }
        let (name, folder) = rust::place_of(self.file(file).path.real())?;
        let among = |files: Vec<FileId>| {
            self.named_in_files(&files, name).into_iter().find(|&def| {
                let it = self.declaration(def);
                let leads_here = |&value| match self.names(def.file)[value] {
                    Expr::Module(path) => {
                        self.rust_module(def.file, &self.names(def.file)[path]) == Value::Module(file)
                    }
                    _ => false,
                };
                def.file != file && it.role == Role::Module && it.values.iter().any(leads_here)
            })
        };
        let usual = folder.ancestors().take(2).flat_map(rust::usual_parents).filter(|path| path.is_file());
        let found = (!matches!(name, "lib" | "main")).then(|| {
            let mut usual = usual.filter_map(|path| among(self.files.load_all(&[&path])));
            usual.next().or_else(|| among(self.files.declaring_in(folder, name, Language::Rust)))
        });
        *self.rust_parents.borrow_mut().entry(file).or_insert(found.flatten())
    }

    pub(super) fn rust_super(&self, module: &Value) -> Value {
        let item = match module {
            Value::Module(file) => self.rust_parent(*file),
            Value::Inline(def) => Some(*def),
            _ => None,
        };
        item.map_or(Value::Unknown, |item| self.rust_module_around(item))
    }

    pub(super) fn rust_module_around(&self, item: Def) -> Value {
        let names = self.names(item.file);
        let inline = names.lineage(names[item.id].scope).find(|&scope| names[scope].kind == ScopeKind::Module);
        inline
            .and_then(|scope| names[scope].owner)
            .map_or(Value::Module(item.file), |id| Value::Inline(Def { id, ..item }))
    }

    /// A name that a module declares or passes on. It is empty if the module surely lacks it.
    pub(super) fn in_module(&self, file: FileId, scope: ScopeId, sought: Sought) -> Meaning {
        let question = Question::Export(file, scope, sought.word.into(), sought.space.bits());
        let search = || {
            let declared = self.bind(defs(file, self.names(file).named_in(scope, sought.word)).collect(), sought.space);
            let mut doubts = vec![];
            let from_stars = || (sought.word != "default").then(|| self.in_stars(file, scope, sought, &mut doubts))?;
            declared.or_else(from_stars).unwrap_or(doubts)
        };
        self.answer(&self.known_meanings, question, || only(Target::Unknown), search)
    }

    /// A member of a file's module.
    pub(super) fn export(&self, file: FileId, sought: Sought) -> Meaning {
        let (names, family) = (self.names(file), self.family(file));
        let found = self.in_module(file, names.exports, sought);
        if !found.is_empty() {
            return found;
        }
        let whole = self.expand(defs(file, names.named_in(names.exports, WHOLE_EXPORT)).collect(), None);
        match family {
            // The default import of a CommonJS module is the module.
            Family::JavaScript if sought.word == "default" => {
                vec![[whole, vec![Target::Outside(Value::Module(file))]].concat()]
            }
            Family::JavaScript if !whole.is_empty() => {
                let mut owners = self.values_of(&[whole]);
                owners.retain(|owner| !matches!(owner, Value::Module(_)));
                self.members_of_any(&owners, sought)
            }
            Family::Python => self.submodule(self.file(file).path.real(), sought),
            Family::Rust if sought.space.contains(Space::MACRO) => {
                self.rust_macro(sought).unwrap_or(only(Target::Unknown))
            }
            _ => only(Target::Unknown),
        }
    }

    pub(super) fn submodule(&self, package: &Path, sought: Sought) -> Meaning {
        only(
            python::submodule(package, sought.word)
                .map_or(Target::Unknown, |path| Target::Outside(self.module_at(&path))),
        )
    }
}
