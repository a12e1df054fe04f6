//! Go's packages and modules.

use std::path::{Path, PathBuf};

use base::text::Span;
use project::go::{GoModule, package_by_folder_names};
use project::installed::{go_folders, go_library};
use project::paths::{file_name, folder_of, import_word};
use syntax::language::Language;
use syntax::names::model::{ExprId, FILE_SCOPE, Role, ScopeId, Traits};

use crate::files::File;
use crate::language::{Features, LanguageSemantics};
use crate::resolver::NameResolver;
use crate::standard_library::StandardNames;
use crate::strings::StringAt;
use crate::value::{Def, FileId, Meaning, Sought, Target, Value, only};

pub struct Go;

fn package_folder(r: &NameResolver, importer: &Path, import: &str) -> Option<PathBuf> {
    let vfs = &*r.vfs;
    let Some(own) = GoModule::around(vfs, importer) else { return package_by_folder_names(vfs, importer, import) };
    own.package(vfs, import).or_else(|| {
        (!Go.standard_names().has_module(import)).then_some(())?;
        let read =
            || r.files_where(|path| path.ends_with("go.mod")).iter().filter_map(|it| GoModule::read(vfs, it)).collect();
        let all: &Vec<GoModule> = r.state(read);
        all.iter().filter_map(|it| Some((it.path.len(), it.package(vfs, import)?))).max().map(|(_, folder)| folder)
    })
}

fn package_name(file: &File) -> &str {
    file.names.package.map_or("", |package| &file.names[package])
}

/// A name of the package in `folder`. With no `clause`, that is the one which can be imported.
fn in_package(r: &NameResolver, folder: &Path, clause: Option<&str>, sought: Sought) -> Option<Meaning> {
    let mut found = r.named_in_files(&r.declaring_in(folder, sought.word, Language::Go), sought.word);
    found.retain(|&def| {
        let own = package_name(r.file(def.file));
        let is_in_it = clause.map_or(own != "main" && !own.ends_with("_test"), |clause| clause == own);
        is_in_it && r.declaration(def).scope == FILE_SCOPE && r.role(def) != Role::Alias
    });
    r.bind(found, sought.space)
}

impl LanguageSemantics for Go {
    fn features(&self) -> Features {
        Features::LITERAL_KEYS_ARE_FIELDS
            | Features::REPEATS_TYPES
            | Features::IMPORTS_NAME_PATHS
            | Features::READS_LIBRARIES
    }

    fn standard_names(&self) -> StandardNames {
        StandardNames(Some(include_bytes!("standard_names/go.bin")))
    }

    fn module(&self, r: &NameResolver, file: FileId, specifier: &str) -> Value {
        let folder = package_folder(r, r.file(file).path.real(), specifier);
        folder.map_or_else(|| Value::Path(specifier.into()), |folder| Value::Package(folder.into()))
    }

    fn users_word<'p>(&self, path: &'p Path) -> (&'p str, Option<&'p Path>) {
        (import_word(folder_of(path)), path.parent())
    }

    fn package_word(&self, r: &NameResolver, path: &Path) -> Option<String> {
        let module = GoModule::around(&r.vfs, path).filter(|module| module.folder == folder_of(path))?;
        Some(import_word(Path::new(&module.path)).to_owned())
    }

    fn shared_name(&self, r: &NameResolver, _: ScopeId, sought: Sought) -> Option<Meaning> {
        let file = r.file(sought.from);
        in_package(r, file.path.real().parent()?, Some(package_name(file)), sought)
    }

    /// An imported package whose name is not its folder's.
    fn unbound(&self, r: &NameResolver, sought: Sought) -> Option<Meaning> {
        let mut packages =
            r.names(sought.from).specifiers.iter().flat_map(|import| r.values(sought.from, import.module));
        let is_named_so = |package: &Value| {
            let Value::Package(folder) = package else { return false };
            let sample = r.first_in(folder, Language::Go, |path| !file_name(path).ends_with("_test.go"));
            sample.is_some_and(|file| package_name(r.file(file)) == sought.word)
        };
        packages.find(is_named_so).map(|package| only(Target::Outside(package)))
    }

    fn special_member(&self, r: &NameResolver, receiver: &Value, sought: Sought) -> Option<Meaning> {
        let Value::Package(folder) = receiver else { return None };
        Some(in_package(r, folder, None, sought).unwrap_or(only(Target::Unknown)))
    }

    /// The same member of the type that another platform's file declares.
    fn tied_declarations(&self, r: &NameResolver, def: Def) -> Vec<Def> {
        r.owner_of(def).map(|owner| r.own_members(owner, false, r.as_sought(def))).unwrap_or_default()
    }

    fn is_lost_module(&self, r: &NameResolver, file: FileId, owner: ExprId, home: FileId) -> bool {
        r.sought(file, owner).is_some_and(|package| package.word == package_name(r.file(home)))
            && r.meaning(file, owner).iter().flatten().any(|target| matches!(target, Target::Unbound(_)))
    }

    /// An embedded type is also the name of its field.
    fn may_be_top_level(&self, r: &NameResolver, _: Sought, namesakes: &[Def], _: &dyn Fn() -> bool) -> bool {
        namesakes.iter().any(|&def| r.declaration(def).is(Traits::EMBEDDED))
    }

    fn string_may_name(&self, r: &NameResolver, declarations: &[Def], file: FileId, span: &Span) -> bool {
        let string = StringAt::new(r.file(file), span);
        let is_reflected =
            string.is_whole() && matches!(string.callee(), "FieldByName" | "MethodByName" | "IgnoreFields");
        is_reflected && declarations.iter().any(|&def| r.is_member(def))
    }

    fn dependency_folders(&self, file: &Path, home: &Path) -> Vec<PathBuf> {
        go_folders(file, home).into_iter().chain(file.ancestors().map(|folder| folder.join("vendor"))).collect()
    }

    fn installed_module(&self, r: &NameResolver, importer: &Path, specifier: &str) -> Option<PathBuf> {
        let inside = |module: PathBuf| {
            let name = module.to_str()?.replace('\\', "/").replace('!', "");
            let path = name.rsplit_once('@')?.0;
            let mut heads = specifier.match_indices('/').map(|(at, _)| at).chain([specifier.len()]).rev();
            let end = heads.find(|&end| path.ends_with(&format!("/{}", specifier[..end].to_lowercase())))?;
            Some(module.join(specifier[end..].trim_start_matches('/')))
        };
        let modules = go_folders(importer, &r.paths().folders.home).into_iter().filter_map(inside);
        let vendored = importer.ancestors().map(|folder| folder.join("vendor").join(specifier));
        modules.chain(vendored).chain(go_library().map(|it| it.join(specifier))).find(|folder| folder.is_dir())
    }
}
