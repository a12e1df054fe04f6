//! JavaScript's and TypeScript's modules: packages, aliases, exports and typings.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::LazyLock;

use base::text::Span;
use project::installed::is_installed;
use project::javascript::config::import_map;
use project::javascript::package::{Package, script_stem, split_package};
use project::javascript::resolver::ModuleResolver;
use project::paths::{file_name, folder_of, joined};
use regex::Regex;
use syntax::language::Language;
use syntax::names::constructs::Mark;
use syntax::names::model::{DeclarationId, ROOT, Role, ScopeKind, Shape, Space, Specifier, Traits, WHOLE_EXPORT};
use syntax::names::rules::lists_word;

use crate::files::{File, defs};
use crate::language::{Features, LanguageSemantics};
use crate::resolver::NameResolver;
use crate::standard_library::StandardNames;
use crate::strings::StringAt;
use crate::value::{Def, FileId, Meaning, Sought, Target, Value, is_declared, only};
use index::search::ranking::is_test;

/// The names by which JavaScript reaches its globals.
const GLOBAL_OBJECTS: &str = "window globalThis global self";

pub struct JavaScript;

/// Each alias with the path that it stands for.
type Aliases = Rc<[(String, PathBuf)]>;

/// By folder.
#[derive(Default)]
struct KnownAliases(RefCell<HashMap<PathBuf, Aliases>>);

pub fn resolver<'r>(r: &'r NameResolver) -> &'r ModuleResolver {
    r.state(|| ModuleResolver::for_sources(r.vfs.clone()))
}

/// Those that Deno's, Vite's and webpack's configs in one folder define, and SvelteKit's `$lib`.
fn aliases_in(r: &NameResolver, folder: &Path) -> Aliases {
    let read = || {
        let entries = r.vfs.entries(folder);
        let is_config = |file: &&PathBuf| {
            matches!(script_stem(file), "vite.config" | "vitest.config" | "webpack.config" | "svelte.config")
        };
        let texts = entries.iter().filter(is_config).filter_map(|file| r.vfs.read(file));
        let of_bundlers =
            texts.filter_map(|text| r.search.index.parser(&r.deadline).import_aliases(&text).ok()).flatten();
        let of_svelte = entries
            .iter()
            .any(|file| script_stem(file) == "svelte.config")
            .then(|| ("$lib".to_owned(), "src/lib".to_owned()));
        let all = of_bundlers.chain(import_map(&r.vfs, folder)).chain(of_svelte);
        all.map(|(name, path)| (name.trim_end_matches(['/', '$']).to_owned(), joined(folder, path))).collect()
    };
    r.state(KnownAliases::default).0.borrow_mut().entry(folder.to_owned()).or_insert_with(read).clone()
}

/// The file that a specifier names, by Node's and TypeScript's rules or else by an alias.
fn locate(r: &NameResolver, importer: &Path, specifier: &str) -> Option<PathBuf> {
    resolver(r).resolve(importer, specifier).or_else(|| {
        let mut folders =
            importer.ancestors().skip(1).take_while(|folder| !specifier.starts_with('.') && r.paths().allows(folder));
        folders.find_map(|folder| {
            aliases_in(r, folder).iter().find_map(|(name, path)| {
                let rest = specifier.strip_prefix(name).filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
                resolver(r).resolve_path(&joined(path, rest))
            })
        })
    })
}

/// As [`locate`], with the source in place of a build product or of a workspace package that is not installed.
fn source(r: &NameResolver, importer: &Path, specifier: &str) -> Option<PathBuf> {
    let (found, (name, subpath)) = (locate(r, importer, specifier), split_package(specifier));
    let is_standard = name.contains(':') || JavaScript.standard_names().has_module(name);
    match found {
        Some(path) if is_installed(&path) => Some(path),
        Some(path) if !path.iter().any(|part| part == "src") => {
            let package = Package::around(&r.vfs, &path).next();
            package.and_then(|package| package.source_of_built(resolver(r), &path)).or(Some(path))
        }
        None if !specifier.starts_with('.') && !is_standard => {
            let read = || {
                r.files_where(|path| path.ends_with("package.json"))
                    .iter()
                    .filter_map(|it| Package::read(&r.vfs, it))
                    .collect()
            };
            let packages: &Vec<Package> = r.state(read);
            packages.iter().find(|package| package.name() == Some(name))?.source(resolver(r), subpath)
        }
        found => found,
    }
}

/// The workspace's scripts, each without its ending.
struct Stems(Vec<PathBuf>);

/// Whether a specifier that was not found may be an alias for a file of the workspace, and no missing package.
fn may_be_alias(r: &NameResolver, importer: &Path, specifier: &str) -> bool {
    let (name, subpath) = split_package(specifier);
    if specifier.starts_with(['.', '/', '~', '#', '$']) || specifier.starts_with("@/") {
        return true;
    }
    let is_package = name.contains(':')
        || JavaScript.standard_names().has_module(name)
        || Package::around(&r.vfs, importer).any(|package| package.depends_on(name));
    let list = || {
        let scripts = r.files_where(|path| script_stem(path) != file_name(path));
        Stems(
            scripts
                .iter()
                .map(|path| {
                    if script_stem(path) == "index" {
                        folder_of(path).to_owned()
                    } else {
                        path.with_file_name(script_stem(path))
                    }
                })
                .collect(),
        )
    };
    let tail =
        if subpath.is_empty() { name.strip_prefix('@').and_then(|it| it.rsplit('/').next()) } else { Some(subpath) };
    let tail = tail.map(|tail| Path::new(tail).with_file_name(script_stem(Path::new(tail))));
    !is_package && tail.is_some_and(|tail| r.state(list).0.iter().any(|stem| stem.ends_with(&tail)))
}

impl LanguageSemantics for JavaScript {
    fn features(&self) -> Features {
        Features::MERGES_DECLARATIONS
            | Features::REPEATS_TYPES
            | Features::CALLBACKS_GET_VALUES
            | Features::FUNCTIONS_CONSTRUCT
            | Features::SEPARATE_PROGRAMS
            | Features::NAMESPACES_ARE_VALUES
            | Features::IMPORTS_NAME_PATHS
            | Features::READS_LIBRARIES
    }

    fn standard_names(&self) -> StandardNames {
        StandardNames(Some(include_bytes!("standard_names/javascript.bin")))
    }

    fn module(&self, r: &NameResolver, file: FileId, specifier: &str) -> Value {
        let importer = r.file(file).path.real();
        match (!specifier.is_empty()).then(|| source(r, importer, specifier)) {
            None => Value::Module(file),
            Some(Some(path)) if !is_installed(&path) || is_installed(importer) => r.module_at(&path),
            Some(None) if may_be_alias(r, importer, specifier) => Value::Unknown,
            Some(_) => Value::Path(specifier.into()),
        }
    }

    fn target_of(&self, r: &NameResolver, file: FileId, specifier: &Specifier) -> Option<PathBuf> {
        let file = r.file(file);
        let (importer, written) = (file.path.real(), &file.text[specifier.span.clone()]);
        match file.names.constructs.marked(Mark::RelativeUrl).any(|url| *url == specifier.span) {
            true => r.vfs.find(folder_of(importer), written),
            false if written.starts_with('.') => locate(r, importer, written),
            false => source(r, importer, written),
        }
    }

    fn missing_export(&self, r: &NameResolver, file: FileId, sought: Sought) -> Meaning {
        let names = r.names(file);
        let whole = r.expand(defs(file, names.named_in(names.exports, WHOLE_EXPORT)).collect(), None);
        // The default import of a CommonJS module is the module.
        if sought.word == "default" {
            return vec![[whole, vec![Target::Outside(Value::Module(file))]].concat()];
        }
        if !whole.is_empty() {
            let mut owners = r.values_of(&[whole]);
            owners.retain(|owner| !matches!(owner, Value::Module(_)));
            return r.members_of_any(&owners, sought);
        }
        // A script's types are in the typings beside it.
        let others = self.companions(r.file(file).path.real());
        let mut typings = others.iter().filter_map(|path| r.load(path)).filter(|&other| r.names(other).is_read());
        let in_typings = typings
            .find_map(|other| Some(r.in_module(other, r.names(other).exports, sought)).filter(|it| is_declared(it)));
        in_typings.unwrap_or(only(Target::Unknown))
    }

    fn exports_alias(&self, file: &File, id: DeclarationId) -> bool {
        file.names[id].scope == file.names.exports
    }

    fn may_pass_on(&self, _: &Path, text: &str) -> bool {
        static STAR: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"export\s*(type\s*)?\*|\.\.\.\s*require\b").expect("a valid pattern"));
        STAR.is_match(text)
    }

    fn companions(&self, path: &Path) -> Vec<PathBuf> {
        let stem = script_stem(path);
        let endings: &[&str] = match &file_name(path)[stem.len()..] {
            ".js" | ".jsx" => &[".d.ts"],
            ".mjs" => &[".d.mts"],
            ".cjs" => &[".d.cts"],
            ".d.ts" => &[".js", ".jsx"],
            ".d.mts" => &[".mjs"],
            ".d.cts" => &[".cjs"],
            _ => &[],
        };
        endings.iter().map(|ending| path.with_file_name(format!("{stem}{ending}"))).collect()
    }

    fn hides(&self, r: &NameResolver, def: Def, _: FileId) -> bool {
        let names = r.names(def.file);
        r.scope_of(def).kind == ScopeKind::File
            && !names.is_script
            && names.named_in(names.exports, r.name_of(def)).is_empty()
    }

    fn namespace_of(&self, r: &NameResolver, def: Def) -> Option<String> {
        let scope = r.scope_of(def);
        let is_global = match scope.kind {
            ScopeKind::File => r.names(def.file).is_script,
            kind => kind == ScopeKind::Block && scope.subject == Some(ROOT),
        };
        is_global.then(String::new)
    }

    fn unbound(&self, r: &NameResolver, sought: Sought) -> Option<Meaning> {
        r.in_namespace("", sought)
    }

    fn special_member(&self, r: &NameResolver, receiver: &Value, sought: Sought) -> Option<Meaning> {
        match receiver {
            Value::Path(path) if lists_word(GLOBAL_OBJECTS, path) => Some(r.unbound(sought)),
            // `Record<string, A>` and an index signature have any key.
            Value::Builtin(Shape::Map, _) if sought.arity.is_none() => Some(only(Target::Outside(Value::Unknown))),
            _ => None,
        }
    }

    /// The keys of a Vue component's `watch` name its other options' members.
    fn may_be_one(&self, r: &NameResolver, def: Def, other: Def) -> bool {
        let is_option = |def: Def| r.owner_of(def).is_some_and(|owner| r.declaration(owner).is(Traits::LITERAL));
        let file = r.file(def.file);
        def.file == other.file
            && file.language == Language::Vue
            && is_option(def)
            && is_option(other)
            && !file.names.named("watch").is_empty()
    }

    fn respells_names_of(&self, own: Language, _: Language) -> bool {
        own.is_component()
    }

    fn string_may_name(&self, r: &NameResolver, declarations: &[Def], id: FileId, span: &Span) -> bool {
        let (file, string) = (r.file(id), StringAt::new(r.file(id), span));
        // Vue's styles may read a variable.
        if file.text[..span.start].trim_end_matches(['"', '\'']).ends_with("v-bind(") {
            return true;
        }
        let owners: Vec<_> = declarations.iter().filter_map(|&def| r.owner_of(def)).collect();
        let constructs = &file.names.constructs;
        let lists_keys = |owner: &Def| {
            let name = r.name_of(*owner);
            constructs
                .marked(Mark::KeysOf)
                .any(|of| file.text[of.clone()].starts_with(if name.is_empty() { "typeof" } else { name }))
        };
        // No compiler checks that a string which is used as a key is one.
        let is_unchecked = || {
            let knows_owner = |owner: &Def| {
                owner.file == id || !file.names.named(r.name_of(*owner)).is_empty() && !r.name_of(*owner).is_empty()
            };
            !matches!(file.language, Language::TypeScript | Language::Tsx)
                && constructs.marked(Mark::ComputedMember).next().is_some()
                && owners.iter().any(knows_owner)
        };
        let is_asked_for =
            lists_word("toHaveProperty property ownProperty hasOwnProperty respondTo pluck", string.callee());
        let is_expected_name =
            declarations.iter().any(|&def| r.role(def) == Role::Type && r.declaration(def).space.contains(Space::DATA))
                && string.line.contains(".name");
        // Code that is generated as text, such as `out += helpers.format(${value})`.
        let is_generated_call = string.after.starts_with(['(', '.'])
            && string.is_accessed()
            && (string.before.ends_with('.') || file.text[span.clone()].contains(char::is_uppercase))
            && !is_test(file.path.shown());
        !owners.is_empty() && is_generated_call
            || string.is_whole()
                && (is_expected_name
                    || !owners.is_empty() && (is_asked_for || owners.iter().any(lists_keys) || is_unchecked()))
    }

    fn dependency_folders(&self, file: &Path, _: &Path) -> Vec<PathBuf> {
        file.ancestors().map(|folder| folder.join("node_modules")).collect()
    }

    fn installed_module(&self, r: &NameResolver, importer: &Path, specifier: &str) -> Option<PathBuf> {
        let typings = specifier.strip_prefix('@').map_or(specifier.to_owned(), |scoped| scoped.replacen('/', "__", 1));
        let of_node = format!("@types/node/{}", specifier.trim_start_matches("node:"));
        let running: &RunningResolver = r.state(|| RunningResolver(ModuleResolver::for_running()));
        [specifier.to_owned(), format!("@types/{typings}"), of_node]
            .iter()
            .find_map(|it| running.0.resolve(importer, it))
    }

    fn unspecified_packages(&self, r: &NameResolver, file: &File) -> Vec<String> {
        Package::around(&r.vfs, file.path.real()).next().iter().flat_map(Package::dependencies).cloned().collect()
    }
}

/// A library's code tells more than its typings.
struct RunningResolver(ModuleResolver);
