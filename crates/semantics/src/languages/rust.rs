//! Rust's crates, modules, privacy and standard wrappers.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use base::text::Span;
use index::search::ranking::is_test;
use project::installed::rust_folders;
use project::paths::{file_name, folder_of, import_word};
use project::rust::{child_file, place_of, usual_parents};
use store::fs::cargo::Crate;
use syntax::language::Language;
use syntax::names::model::{DeclarationId, Expr, ExprId, Role, ScopeKind, Shape, Space, Traits, Use};
use syntax::names::rules::lists_word;
use syntax::spec::Family;

use crate::files::File;
use crate::hierarchy::type_def;
use crate::language::{Features, LanguageSemantics};
use crate::resolver::NameResolver;
use crate::standard_library::StandardNames;
use crate::strings::StringAt;
use crate::value::{Def, FileId, Meaning, Sought, Target, Value, Values, is_declared, only, unknown};
use syntax::names::model::FILE_SCOPE;

pub struct Rust;

/// The `mod` item that declares each file.
#[derive(Default)]
struct Parents(RefCell<HashMap<FileId, Option<Def>>>);

fn workspace_crate(r: &NameResolver, name: &str) -> Option<Value> {
    name.starts_with(char::is_lowercase).then_some(())?;
    Some(r.module_at(&r.vfs.moved(&crates(r).iter().find(|it| it.name == name)?.root)))
}

pub fn crates<'r>(r: &'r NameResolver) -> &'r [Crate] {
    r.state(|| r.search.files_named("Cargo.toml").iter().filter_map(|path| Crate::read(path)).collect::<Vec<_>>())
}

fn module(r: &NameResolver, file: FileId, specifier: &str) -> Value {
    let path = r.file(file).path.real();
    match specifier {
        "self" => Value::Module(file),
        "super" => parent_module(r, &Value::Module(file)),
        "crate" => {
            let above = std::iter::successors(Some(file), |&inner| Some(declaration_of(r, inner)?.file));
            let top = above.take(path.iter().count()).last().unwrap_or(file);
            let top_path = r.file(top).path.real();
            // A module that a macro declares has no parent to find.
            let is_stray = !top_path.ends_with("main.rs") && !top_path.iter().any(|part| part == "bin");
            let sources = top_path.ancestors().find(|folder| folder.ends_with("src"));
            let library = sources.filter(|it| is_stray && it.with_file_name("Cargo.toml").exists());
            let library = library
                .filter(|it| !top_path.ancestors().take_while(|up| up != it).any(|up| up.join("Cargo.toml").exists()));
            Value::Module(library.and_then(|it| r.load(&it.join("lib.rs"))).unwrap_or(top))
        }
        _ if let Some(name) = specifier.strip_prefix("::") => {
            workspace_crate(r, name).unwrap_or(Value::Path(name.into()))
        }
        _ => child_file(&r.vfs, path, specifier.trim_start_matches("./")).map_or(Value::Unknown, |it| r.module_at(&it)),
    }
}
/// The `mod` item that declares a file.
pub fn declaration_of(r: &NameResolver, file: FileId) -> Option<Def> {
    let parents = &r.state(Parents::default).0;
    if let Some(known) = parents.borrow().get(&file) {
        return *known;
    }
    let (name, folder) = place_of(r.file(file).path.real())?;
    let among = |files: Vec<FileId>| {
        r.named_in_files(&files, name).into_iter().find(|&def| {
            let it = r.declaration(def);
            let leads_here = |&value| match r.names(def.file)[value] {
                Expr::Module(path) => module(r, def.file, &r.names(def.file)[path]) == Value::Module(file),
                _ => false,
            };
            def.file != file && it.role == Role::Module && it.values.iter().any(leads_here)
        })
    };
    let usual = folder.ancestors().take(2).flat_map(usual_parents).filter(|path| r.vfs.is_file(path));
    let found = (!matches!(name, "lib" | "main")).then(|| {
        let mut usual = usual.filter_map(|path| among(r.load_all(&[&path])));
        usual.next().or_else(|| among(r.declaring_in(folder, name, Language::Rust)))
    });
    *parents.borrow_mut().entry(file).or_insert(found.flatten())
}
fn parent_module(r: &NameResolver, module: &Value) -> Value {
    let item = match module {
        Value::Module(file) => declaration_of(r, *file),
        Value::Inline(def) => Some(*def),
        _ => None,
    };
    item.map_or(Value::Unknown, |item| module_around(r, item))
}
pub fn module_around(r: &NameResolver, item: Def) -> Value {
    let names = r.names(item.file);
    let inline = names.lineage(names[item.id].scope).find(|&scope| names[scope].kind == ScopeKind::Module);
    inline.and_then(|scope| names[scope].owner).map_or(Value::Module(item.file), |id| Value::Inline(Def { id, ..item }))
}
/// A `macro_rules!` is in reach after `#[macro_use]` or `#[macro_export]`, wherever it is.
fn exported_macro(r: &NameResolver, sought: Sought) -> Option<Meaning> {
    let mut found = r.named_in_files(&r.declaring(sought.word, Family::Rust), sought.word);
    found.retain(|&def| r.role(def) == Role::Macro && r.scope_of(def).kind != ScopeKind::Block);
    (!found.is_empty()).then(|| r.alternatives(found, sought.from))
}
/// `extern crate a as b` at the top of a crate makes `b` a name in all its modules.
fn renamed_crate(r: &NameResolver, sought: Sought) -> Option<Value> {
    let Value::Module(top) = module(r, sought.from, "crate") else { return None };
    let names = r.names(top);
    let mut sources = names.named_in(FILE_SCOPE, sought.word).iter().flat_map(|&id| &names[id].values);
    sources.find_map(|&source| match names[source] {
        Expr::Module(path) => workspace_crate(r, names[path].strip_prefix("::")?),
        _ => None,
    })
}

/// A Rust type has the members of its `Deref::Target`.
fn through_deref(r: &NameResolver, instance: &Value, sought: Sought) -> Option<Meaning> {
    let def = type_def(instance).filter(|def| r.family(def.file) == Family::Rust)?;
    let alias =
        *r.own_members(def, false, Sought { word: "Target", space: Space::TYPE, arity: None, ..sought }).first()?;
    let target = r.declared_values(alias).into_iter().find_map(|it| Some((type_def(&it)?, it)))?;
    let found = r.own_members(target.0, false, sought);
    (!found.is_empty()).then(|| r.member_bindings(found, &target.1))
}

impl LanguageSemantics for Rust {
    fn features(&self) -> Features {
        Features::MODULES_HIDE_OUTER_NAMES
            | Features::CONFORMS_ANYWHERE
            | Features::ASYNC_ALWAYS_WRAPS
            | Features::READS_LIBRARIES
    }

    fn standard_names(&self) -> StandardNames {
        StandardNames(Some(include_bytes!("standard_names/rust.bin")))
    }

    fn module(&self, r: &NameResolver, file: FileId, specifier: &str) -> Value {
        module(r, file, specifier)
    }

    fn missing_export(&self, r: &NameResolver, _: FileId, sought: Sought) -> Meaning {
        sought
            .space
            .contains(Space::MACRO)
            .then(|| exported_macro(r, sought))
            .flatten()
            .unwrap_or(only(Target::Unknown))
    }

    fn exports_alias(&self, _: &File, _: DeclarationId) -> bool {
        true
    }

    fn users_word<'p>(&self, path: &'p Path) -> (&'p str, Option<&'p Path>) {
        (if path.ends_with("lib.rs") || path.ends_with("main.rs") { "crate" } else { import_word(path) }, None)
    }

    fn package_word(&self, _: &NameResolver, path: &Path) -> Option<String> {
        let manifest = path.ancestors().nth(2).filter(|_| path.ends_with("src/lib.rs"))?.join("Cargo.toml");
        let text = store::fs::read::read_found(&manifest)?;
        Some(text.lines().find(|line| line.starts_with("name"))?.split('"').nth(1)?.replace('-', "_"))
    }

    fn hides(&self, r: &NameResolver, def: Def, from: FileId) -> bool {
        let is_below = || {
            let above = std::iter::successors(Some(from), |&inner| Some(declaration_of(r, inner)?.file));
            let top =
                above.take(64).find(|&file| file == def.file || declaration_of(r, file).is_none()).unwrap_or(from);
            // A file whose parent was not found may still be below, if its folder is.
            let is_in_folder = r.file(from).path.real().starts_with(folder_of(r.file(def.file).path.real()));
            top == def.file || top == from && is_in_folder
        };
        r.declaration(def).is(Traits::MODULE_PRIVATE) && !is_below()
    }

    fn unbound(&self, r: &NameResolver, sought: Sought) -> Option<Meaning> {
        if sought.space == Space::MACRO {
            return exported_macro(r, sought);
        }
        sought.space.contains(Space::TYPE).then_some(())?;
        let installed = || Some(r.library(sought.from, sought.word)).filter(|it| !matches!(it, Value::Path(_)));
        workspace_crate(r, sought.word)
            .or_else(|| renamed_crate(r, sought))
            .or_else(installed)
            .map(|it| only(Target::Outside(it)))
    }

    fn special_member(&self, r: &NameResolver, receiver: &Value, sought: Sought) -> Option<Meaning> {
        match receiver {
            Value::Module(_) | Value::Inline(_) if sought.word == "super" => {
                Some(only(Target::Outside(parent_module(r, receiver))))
            }
            Value::Builtin(Shape::Pointer, held)
                if lists_word(r.rules(sought.from).containers.view_methods, sought.word) =>
            {
                let of_held = r.members_of_any(held.first().map_or(&[], Vec::as_slice), sought);
                (!is_declared(&of_held)).then(|| r.library_member(receiver, sought))
            }
            _ => None,
        }
    }

    fn forwarded_member(&self, r: &NameResolver, instance: &Value, sought: Sought) -> Option<Meaning> {
        through_deref(r, instance, sought)
    }

    fn library_result(&self, r: &NameResolver, file: FileId, path: &str, first: &dyn Fn() -> Values) -> Option<Values> {
        let mut parts = path.rsplit('.');
        let (last, owner) = (parts.next().unwrap_or(""), parts.next().unwrap_or(""));
        let is_constructor = matches!(last, "new" | "from" | "default" | "with_capacity");
        Some(match r.rules(file).containers.shape_of(if is_constructor { owner } else { last }) {
            Some(shape @ (Shape::Pointer | Shape::Pending)) if !is_constructor || last == "new" => {
                vec![Value::Builtin(shape, [first()].into())]
            }
            Some(shape) => vec![Value::Builtin(shape, [unknown(), unknown()].into())],
            None if is_constructor && owner == "String" => vec![Value::Primitive],
            None if last == "Err" => vec![],
            None => return None,
        })
    }

    fn is_lost_module(&self, r: &NameResolver, file: FileId, owner: ExprId, home: FileId) -> bool {
        let Some(module) = r.sought(file, owner).filter(|it| it.space.contains(Space::TYPE)) else { return false };
        let is_unresolved = |target: &Target| match target {
            Target::Unbound(_) => module.word == r.module_name(home),
            _ => matches!(target, Target::Unknown | Target::UnknownReceiver | Target::Outside(Value::Unknown)),
        };
        module.word.starts_with(char::is_lowercase) && r.meaning(file, owner).iter().flatten().any(is_unresolved)
    }

    /// A path may start with a macro's variable.
    fn may_be_top_level(&self, _: &NameResolver, sought: Sought, _: &[Def], has_rival: &dyn Fn() -> bool) -> bool {
        sought.space != Space::CALLABLE && !has_rival()
    }

    fn string_may_name(&self, r: &NameResolver, declarations: &[Def], file: FileId, span: &Span) -> bool {
        let (file, string) = (r.file(file), StringAt::new(r.file(file), span));
        let is_in_attribute = file.outline.decorators.at(span.start).is_some_and(|attribute| {
            let name = file.text[attribute].trim_start_matches(['#', '!', '[']);
            !["doc", "cfg", "deprecated", "must_use", "should_panic", "serde"].iter().any(|it| name.starts_with(it))
        });
        // A derived `Debug` prints the names of types, variants and fields, and a test may expect them.
        let is_printed = |def: &Def| match r.role(*def) {
            Role::Field => string.after.starts_with(": ") && string.before.contains('{'),
            role => {
                role == Role::Type
                    && (string.after.starts_with('(') || string.after.starts_with(" {") || string.is_whole())
            }
        };
        let is_expected = || {
            let line = file.text[..span.start].rsplit(';').next().unwrap_or("");
            is_test(file.path.shown()) || line.contains("assert")
        };
        is_in_attribute && string.is_path() || declarations.iter().any(is_printed) && is_expected()
    }

    fn dependency_folders(&self, file: &Path, home: &Path) -> Vec<PathBuf> {
        rust_folders(file, home)
    }

    fn installed_module(&self, r: &NameResolver, importer: &Path, specifier: &str) -> Option<PathBuf> {
        let folders = rust_folders(importer, &r.paths().folders.home);
        let is_named_so = |sources: &&PathBuf| file_name(folder_of(sources)).replace('-', "_").starts_with(specifier);
        let mut crates = folders
            .iter()
            .rev()
            .filter(is_named_so)
            .filter_map(|sources| Crate::read(&sources.with_file_name("Cargo.toml")));
        crates.find(|it| it.name == specifier).map(|it| it.root)
    }

    fn unspecified_packages(&self, _: &NameResolver, file: &File) -> Vec<String> {
        let starts_path = |it: &&Use| matches!(file.names[it.value], Expr::Name { space: Space::TYPE, .. });
        let words = file.names.uses.iter().filter(starts_path).map(|it| file.text[it.span()].to_owned());
        words.filter(|word| word.starts_with(char::is_lowercase)).collect()
    }
}
