//! Python's modules and packages, its dotted paths in strings, and pytest's fixtures.

use std::path::{Path, PathBuf};

use base::text::Span;
use index::search::ranking::is_test;
use project::installed::{is_installed, python_folders, python_library};
use project::paths::{extension, file_name, folder_of};
use project::python::{is_package, module_file, resolve, submodule};
use syntax::names::model::{DeclarationId, FILE_SCOPE, Role, Specifier, Traits};
use syntax::spec::Family;

use crate::files::File;
use crate::hierarchy::type_def;
use crate::language::{Features, LanguageSemantics};
use crate::resolver::NameResolver;
use crate::standard_library::StandardNames;
use crate::strings::StringAt;
use crate::value::{Def, FileId, Meaning, Sought, Target, Value, Values, merged, only};
use syntax::names::rules::lists_word;

/// The functions that take a member by its name.
const REFLECTION: &str =
    "getattr hasattr setattr delattr methodcaller attrgetter object patch spy Mock MagicMock as_view";

pub struct Python;

/// The folders of the workspace's outermost packages.
struct TopPackages(Vec<PathBuf>);

fn top_packages<'r>(r: &'r NameResolver) -> &'r [PathBuf] {
    let find = || {
        let folders =
            r.files_where(|path| path.ends_with("__init__.py")).into_iter().map(|path| folder_of(&path).to_owned());
        TopPackages(folders.filter(|folder| !is_installed(folder) && !is_package(&r.vfs, folder_of(folder))).collect())
    };
    &r.state(find).0
}

fn module(r: &NameResolver, importer: &Path, specifier: &str) -> Value {
    let top = specifier.split('.').next().unwrap_or("");
    let is_standard = Python.standard_names().has_module(top);
    let found = resolve(&r.vfs, importer, specifier).filter(|path| r.vfs.is_file(path) || !is_standard);
    if let Some(path) = found.filter(|path| r.paths().allows(path)) {
        return r.module_at(&path);
    }
    if top.is_empty() {
        return Value::Unknown;
    }
    // Another project of the repository, which is installed when the code runs.
    match (!is_standard).then(|| top_packages(r).iter().find(|folder| folder.ends_with(top))).flatten() {
        Some(folder) => resolve(&r.vfs, folder, specifier).map_or(Value::Unknown, |path| r.module_at(&path)),
        None => Value::Path(specifier.into()),
    }
}

fn submodule_member(r: &NameResolver, package: &Path, sought: Sought) -> Meaning {
    only(submodule(&r.vfs, package, sought.word).map_or(Target::Unknown, |path| Target::Outside(r.module_at(&path))))
}

/// Whether the tests in `file` can ask for a fixture.
fn sees_fixture(r: &NameResolver, file: FileId, fixture: Def) -> bool {
    let home = r.file(fixture.file).path.real();
    let is_test_module = file_name(home).starts_with("test") || file_name(home).ends_with("_test.py");
    // One that is in neither a test's file nor a conftest.py is a plug-in's, or is imported.
    file == fixture.file
        || if home.ends_with("conftest.py") {
            r.file(file).path.real().starts_with(folder_of(home))
        } else {
            !is_test_module
        }
        || r.names(file)
            .named_in(FILE_SCOPE, r.name_of(fixture))
            .iter()
            .any(|&id| r.names(file)[id].role == Role::Alias)
}

impl LanguageSemantics for Python {
    fn features(&self) -> Features {
        Features::CLASS_BODIES_ARE_SCOPES
            | Features::STARS_SKIP_UNDERSCORES
            | Features::LOOPS_GIVE_KEYS
            | Features::DEPTH_FIRST_BASES
            | Features::IMPORTS_NAME_PATHS
            | Features::READS_LIBRARIES
    }

    fn standard_names(&self) -> StandardNames {
        StandardNames(Some(include_bytes!("standard_names/python.bin")))
    }

    fn module(&self, r: &NameResolver, file: FileId, specifier: &str) -> Value {
        module(r, r.file(file).path.real(), specifier)
    }

    fn target_of(&self, r: &NameResolver, file: FileId, specifier: &Specifier) -> Option<PathBuf> {
        let (importer, written) = (r.file(file).path.real(), &r.file(file).text[specifier.span.clone()]);
        let direct = resolve(&r.vfs, importer, written).filter(|path| written.starts_with('.') || r.vfs.is_file(path));
        direct.or_else(|| r.path_of_module(&r.module(file, written)))
    }

    fn submodule(&self, r: &NameResolver, package: &Path, name: &str) -> Option<PathBuf> {
        submodule(&r.vfs, package, name)
    }

    fn missing_export(&self, r: &NameResolver, file: FileId, sought: Sought) -> Meaning {
        submodule_member(r, r.file(file).path.real(), sought)
    }

    fn exports_alias(&self, file: &File, _: DeclarationId) -> bool {
        file.path.real().ends_with("__init__.py")
    }

    fn may_pass_on(&self, path: &Path, _: &str) -> bool {
        path.ends_with("__init__.py")
    }

    fn companions(&self, path: &Path) -> Vec<PathBuf> {
        match extension(path) {
            "py" => vec![path.with_extension("pyi")],
            "pyi" => vec![path.with_extension("py")],
            _ => vec![],
        }
    }

    fn meaning_of_path(&self, r: &NameResolver, from: FileId, near: &Path, parts: &[&str]) -> Option<Meaning> {
        let (first, rest) = parts.split_first()?;
        let top = Some(module(r, near, first)).filter(|top| matches!(top, Value::Module(_) | Value::Package(_)))?;
        Some(r.descend(only(Target::Outside(top)), rest, from))
    }

    fn special_member(&self, r: &NameResolver, receiver: &Value, sought: Sought) -> Option<Meaning> {
        match receiver {
            Value::Package(folder) => Some(submodule_member(r, folder, sought)),
            // `IO[Any]` is far more common than a proxy of something unknown.
            Value::Library(_, held) if held.iter().flatten().all(|it| type_def(it).is_none()) => {
                Some(r.library_member(receiver, sought))
            }
            _ => None,
        }
    }

    /// By convention a name with a capital is a class, whose call makes an instance.
    fn library_result(&self, r: &NameResolver, file: FileId, path: &str, _: &dyn Fn() -> Values) -> Option<Values> {
        let last = path.rsplit('.').next()?;
        (last.starts_with(char::is_uppercase) && r.rules(file).containers.shape_of(last).is_none())
            .then(|| r.instance(file, &Value::Path(path.into()), [].into()))
    }

    /// What the nearest fixture of a parameter's name returns.
    fn injected_values(&self, r: &NameResolver, parameter: Def) -> Option<Values> {
        let conftests = r.file(parameter.file).path.real().ancestors().skip(1).map(|folder| folder.join("conftest.py"));
        let conftests = conftests.filter(|path| r.vfs.is_file(path)).filter_map(|path| r.load(&path));
        let fixtures_in = |file| {
            let mut found = r.named_in_files(&[file], r.name_of(parameter));
            found.retain(|&def| {
                r.declaration(def).is(Traits::FIXTURE)
                    && r.scope_of(parameter).owner.map(|id| Def { id, ..parameter }) != Some(def)
            });
            found
        };
        let nearest =
            std::iter::once(parameter.file).chain(conftests).map(fixtures_in).find(|found| !found.is_empty())?;
        let values = merged(nearest.into_iter().flat_map(|fixture| r.declared_values(fixture)));
        // A fixture that yields is declared as an iterator, which is not what it gives.
        (!values.is_empty() && values.iter().all(|it| matches!(it, Value::Instance(..)))).then_some(values)
    }

    /// A fixture, the parameters that ask for it, and the fixtures that override it.
    fn tied_declarations(&self, r: &NameResolver, def: Def) -> Vec<Def> {
        let is = |def: Def, traits| r.declaration(def).is(traits);
        if !is(def, Traits::FIXTURE | Traits::INJECTED) {
            return vec![];
        }
        let mut all = r.named_in_files(&r.load_containing(r.name_of(def), Family::Python), r.name_of(def));
        let asks_for = |user: Def, fixture: Def| {
            is(user, Traits::FIXTURE | Traits::INJECTED)
                && is(fixture, Traits::FIXTURE)
                && sees_fixture(r, user.file, fixture)
        };
        all.retain(|&other| asks_for(other, def) || asks_for(def, other));
        all
    }

    fn string_may_name(&self, r: &NameResolver, declarations: &[Def], file: FileId, span: &Span) -> bool {
        let (string, is_in_test) = (StringAt::new(r.file(file), span), is_test(r.file(file).path.shown()));
        if string.is_docstring() {
            return string.is_doctest();
        }
        let word = &r.file(file).text[span.clone()];
        let is_distinctive = word.trim_matches('_').contains(|letter: char| letter == '_' || letter.is_uppercase());
        // A plain word that is compared or passed on, far from the method's classes and from reflection, is data.
        let is_only_a_word = || {
            let (text, callee) = (&r.file(file).text, string.callee());
            let mut owners = declarations.iter().filter_map(|&def| r.owner_of(def));
            let is_compared =
                ["==", "!="].iter().any(|sign| text[..span.start].trim_end_matches(['"', '\'', ' ']).ends_with(sign));
            string.is_whole()
                && (is_compared || !callee.is_empty() && !lists_word(REFLECTION, callee))
                && owners.all(|owner| !text.contains(r.name_of(owner)))
        };
        let may_name = |&def: &Def| match r.role(def) {
            // A keyword argument may be a dictionary's key.
            Role::Parameter if r.declaration(def).is(Traits::INJECTED) => {
                string.is_whole() && string.callee().contains("fixture")
            }
            Role::Parameter => string.is_in_list() && (def.file == file || string.is_whole() && is_distinctive),
            _ if r.is_local(def) => false,
            Role::Function if r.is_member(def) && !is_distinctive && is_only_a_word() => false,
            // The name of a class or a function is in messages and in `repr`, which a test may expect.
            role => {
                string.is_in_list() || string.is_accessed() || is_in_test && is_distinctive && role != Role::Variable
            }
        };
        declarations.iter().any(may_name)
    }

    fn known_bases(&self) -> &'static str {
        "Enum IntEnum StrEnum Flag IntFlag NamedTuple TypedDict"
    }

    fn dependency_folders(&self, file: &Path, _: &Path) -> Vec<PathBuf> {
        python_folders(file)
    }

    fn installed_module(&self, r: &NameResolver, importer: &Path, specifier: &str) -> Option<PathBuf> {
        let (library, own) = (python_library(importer), python_folders(importer));
        let shared = library.iter().filter(|_| own.is_empty()).map(|it| it.join("site-packages")).collect();
        let mut folders = [own, shared, library.into_iter().collect()].into_iter().flatten();
        folders.find_map(|folder| module_file(&r.vfs, &specifier.split('.').fold(folder, |path, part| path.join(part))))
    }
}
