//! What the shared resolver asks of each language. The defaults suit one with classes and namespaces, such as C#.

use std::path::{Path, PathBuf};

use base::text::Span;
use bitflags::bitflags;
use syntax::language::Language;
use syntax::names::constructs::Call;
use syntax::names::model::{DeclarationId, ExprId, ScopeId, Specifier, Traits};

use super::files::File;
use super::resolver::NameResolver;
use super::standard_library::StandardNames;
use super::value::{Def, FileId, Meaning, Sought, Target, Value, Values, only};

bitflags! {
    /// The small ways in which a language departs from the defaults.
    #[derive(Clone, Copy)]
    pub struct Features: u32 {
        /// A check of its type narrows a value, though the language is not dynamic.
        const NARROWS_TYPES = 1;
        /// A macro may take a member's bare name, as `offsetof` does.
        const MACROS_NAME_MEMBERS = 1 << 1;
        /// Another language of its family reads its accessors as properties, or the other way round.
        const ACCESSORS_ARE_PROPERTIES = 1 << 2;
        /// The keys in a literal of a library's type are far more often fields than a map's keys.
        const LITERAL_KEYS_ARE_FIELDS = 1 << 3;
        /// A value and a type of one name in one scope are one thing.
        const MERGES_DECLARATIONS = 1 << 4;
        /// A type may be declared again, for another platform or as a further part, with no mark.
        const REPEATS_TYPES = 1 << 5;
        /// Code in a module does not see the names around that.
        const MODULES_HIDE_OUTER_NAMES = 1 << 6;
        /// A class's body sees its earlier names, and its methods do not.
        const CLASS_BODIES_ARE_SCOPES = 1 << 7;
        const STARS_SKIP_UNDERSCORES = 1 << 8;
        /// Any file may add members to a type.
        const REOPENS_TYPES = 1 << 9;
        /// A loop over a map gives its keys, and not its entries.
        const LOOPS_GIVE_KEYS = 1 << 10;
        /// A map's callback gets the value first, and not the key.
        const CALLBACKS_GET_VALUES = 1 << 11;
        const FUNCTIONS_CONSTRUCT = 1 << 12;
        /// A base's own bases are asked before the next base.
        const DEPTH_FIRST_BASES = 1 << 13;
        /// Any file may make a type implement something.
        const CONFORMS_ANYWHERE = 1 << 14;
        /// An async function's result is pending, even if its written type looks pending too.
        const ASYNC_ALWAYS_WRAPS = 1 << 15;
        const LOCALS_HIDE_METHODS = 1 << 16;
        /// Two files that have one global name are more likely two programs than a clash.
        const SEPARATE_PROGRAMS = 1 << 17;
        /// What is inside a namespace is a member of it, and not a top-level name.
        const NAMESPACES_ARE_VALUES = 1 << 18;
        /// Its imports spell the paths of files or folders.
        const IMPORTS_NAME_PATHS = 1 << 19;
        /// It has installed packages whose source can be read.
        const READS_LIBRARIES = 1 << 20;
    }
}

/// Functions that take a resolver call it `r`.
pub trait LanguageSemantics: Sync {
    fn features(&self) -> Features {
        Features::empty()
    }

    fn standard_names(&self) -> StandardNames {
        StandardNames(None)
    }

    // Modules.

    /// The module that `specifier` names in `file`. A [`Value::Path`] is a library's.
    fn module(&self, _: &NameResolver, _file: FileId, specifier: &str) -> Value {
        Value::Path(specifier.into())
    }

    /// The file or folder that a specifier leads to, code or not.
    fn target_of(&self, r: &NameResolver, file: FileId, specifier: &Specifier) -> Option<PathBuf> {
        r.path_of_module(&r.module(file, &r.file(file).text[specifier.span.clone()]))
    }

    /// The module of that name in a package, where an import of a name may mean one.
    fn submodule(&self, _: &NameResolver, _package: &Path, _name: &str) -> Option<PathBuf> {
        None
    }

    /// A member of a file's module that the file neither declares nor passes on.
    fn missing_export(&self, _: &NameResolver, _file: FileId, _: Sought) -> Meaning {
        only(Target::Unknown)
    }

    /// What a framework passes for a parameter that it fills by its name.
    fn injected_values(&self, _: &NameResolver, _parameter: Def) -> Option<Values> {
        None
    }

    /// Whether other files can import an alias.
    fn exports_alias(&self, _: &File, _: DeclarationId) -> bool {
        false
    }

    /// Whether a file may pass on all of another's names. It only spares parsing the files that cannot.
    fn may_pass_on(&self, _: &Path, _text: &str) -> bool {
        false
    }

    /// The word that the files which use `path` must hold, and the folder whose files see it with no import.
    fn users_word<'p>(&self, path: &'p Path) -> (&'p str, Option<&'p Path>) {
        (project::paths::import_word(path), None)
    }

    /// The word that they hold instead, where it is the top of a package whose manifest gives that another name.
    fn package_word(&self, _: &NameResolver, _: &Path) -> Option<String> {
        None
    }

    /// Files that declare the same module again, such as its typings.
    fn companions(&self, _: &Path) -> Vec<PathBuf> {
        vec![]
    }

    /// What a dotted path in a string or a config stands for, if it starts with a module of the workspace.
    fn meaning_of_path(&self, _: &NameResolver, _from: FileId, _near: &Path, _parts: &[&str]) -> Option<Meaning> {
        None
    }

    // Visibility.

    fn is_private_to_file(&self, r: &NameResolver, def: Def) -> bool {
        r.declaration(def).is(Traits::FILE_PRIVATE)
    }

    /// Whether another file cannot use a declaration, for a reason of the language's own.
    fn hides(&self, _: &NameResolver, _: Def, _from: FileId) -> bool {
        false
    }

    /// The namespace in which other files find a declaration without an import, if there is one.
    fn namespace_of(&self, r: &NameResolver, def: Def) -> Option<String> {
        r.declared_namespace(def)
    }

    /// A name of the package or namespace that `scope` is part of.
    fn shared_name(&self, r: &NameResolver, scope: ScopeId, sought: Sought) -> Option<Meaning> {
        r.in_namespace(&r.names(sought.from).path_of(scope).unwrap_or_default(), sought)
    }

    /// The file that by convention declares a name of a namespace. It spares a search.
    fn conventional_file(&self, _: &NameResolver, _namespace: &str, _: Sought) -> Option<FileId> {
        None
    }

    // Names and values.

    /// A bare name that no scope around it has, and that is not the standard library's.
    fn unbound(&self, _: &NameResolver, _: Sought) -> Option<Meaning> {
        None
    }

    /// Another meaning than the one that the scopes gave a bare name at `offset`.
    fn reconsider(&self, _: &NameResolver, _found: &Meaning, _offset: u32, _: Sought) -> Option<Meaning> {
        None
    }

    /// A member that the shared rules would get wrong.
    fn special_member(&self, _: &NameResolver, _receiver: &Value, _: Sought) -> Option<Meaning> {
        None
    }

    /// A member that an instance has without declaring or inheriting it.
    fn forwarded_member(&self, _: &NameResolver, _instance: &Value, _: Sought) -> Option<Meaning> {
        None
    }

    /// What a call of a library's dotted name gives. `first` is its first argument.
    fn library_result(
        &self,
        _: &NameResolver,
        _file: FileId,
        _path: &str,
        _first: &dyn Fn() -> Values,
    ) -> Option<Values> {
        None
    }

    /// Which of several overloads a call means, if its arguments tell.
    fn pick_overload(&self, _: &NameResolver, _file: FileId, _: &Call, _overloads: &[Def]) -> Option<Def> {
        None
    }

    /// Whether the way in which the name at `span` is written suits this one of the functions of that name.
    fn may_call(&self, _: &NameResolver, _file: FileId, _span: &Span, _function: Def) -> bool {
        true
    }

    // What must keep one name.

    /// Declarations elsewhere that a framework or a convention ties to this one by its name.
    fn tied_declarations(&self, _: &NameResolver, _: Def) -> Vec<Def> {
        vec![]
    }

    /// Whether two declarations may be one thing, though nothing written says so.
    fn may_be_one(&self, _: &NameResolver, _: Def, _other: Def) -> bool {
        false
    }

    /// Whether the owner of a member is a module that was not found, and may be the one that `home` is in.
    fn is_lost_module(&self, _: &NameResolver, _file: FileId, _owner: ExprId, _home: FileId) -> bool {
        false
    }

    /// Whether a member of an unknown value may be a top-level name after all.
    fn may_be_top_level(&self, _: &NameResolver, _: Sought, _namesakes: &[Def], _has_rival: &dyn Fn() -> bool) -> bool {
        false
    }

    /// Whether files in this language may spell in another way a name that is declared in `home`.
    fn respells_names_of(&self, _own: Language, _home: Language) -> bool {
        true
    }

    /// Whether the word at `span` of a string may be read as the name of one of these declarations.
    fn string_may_name(&self, _: &NameResolver, _declarations: &[Def], _file: FileId, _span: &Span) -> bool {
        false
    }

    // Libraries.

    /// Library types that ask their subtypes for no member, or as `Type.member` for just one, separated by spaces.
    fn known_bases(&self) -> &'static str {
        ""
    }

    /// The folders of a file's installed dependencies.
    fn dependency_folders(&self, _file: &Path, _home: &Path) -> Vec<PathBuf> {
        vec![]
    }

    /// Whether a file may use dependencies that cannot be read, and so any name.
    fn has_unread_dependencies(&self, _: &File) -> bool {
        false
    }

    /// The file or folder of an installed module.
    fn installed_module(&self, _: &NameResolver, _importer: &Path, _specifier: &str) -> Option<PathBuf> {
        None
    }

    /// The packages that a file may use and that none of its specifiers names.
    fn unspecified_packages(&self, _: &NameResolver, _: &File) -> Vec<String> {
        vec![]
    }
}
