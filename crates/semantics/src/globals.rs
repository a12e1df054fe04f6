//! The names that files share without importing them: those of a package, a namespace or the whole program.

use syntax::names::model::{Role, ScopeId, ScopeKind, Space, Traits};
use syntax::names::rules::Sharing;

use super::resolver::NameResolver;
use super::value::{Def, FileId, Meaning, Sought, Target, Value, only};

pub fn joined(namespace: &str, word: &str) -> String {
    if namespace.is_empty() { word.to_owned() } else { format!("{namespace}.{word}") }
}

impl NameResolver<'_> {
    /// Whether code in `from` can use a declaration.
    pub fn is_in_reach(&self, def: Def, from: FileId) -> bool {
        let language = self.language(def.file);
        from == def.file
            || !(language.is_private_to_file(self, def)
                || self.declaration(def).is(Traits::FOLDER_PRIVATE) && !self.is_in_same_folder(def.file, from)
                || language.hides(self, def, from))
    }

    /// The namespace in which other files find it without an import, if there is one.
    pub fn namespace_of(&self, def: Def) -> Option<String> {
        let language = self.language(def.file);
        let is_hidden =
            matches!(self.role(def), Role::Alias | Role::TypeParameter) || language.is_private_to_file(self, def);
        if is_hidden { None } else { language.namespace_of(self, def) }
    }

    /// The namespace that is written around it, in a language that shares names through those.
    pub fn declared_namespace(&self, def: Def) -> Option<String> {
        let is_shared = self.rules(def.file).sharing != Sharing::Imports
            && matches!(self.scope_of(def).kind, ScopeKind::File | ScopeKind::Namespace);
        is_shared.then(|| self.names(def.file).path_of(self.declaration(def).scope))?
    }

    /// A name of the package or namespace that `scope` is part of.
    pub fn shared_name(&self, scope: ScopeId, sought: Sought) -> Option<Meaning> {
        self.language(sought.from).shared_name(self, scope, sought)
    }

    pub fn in_namespace(&self, namespace: &str, sought: Sought) -> Option<Meaning> {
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
        let found = among(self.language(sought.from).conventional_file(self, namespace, sought).as_slice())
            .or_else(|| among(&self.declaring(sought.word, self.family(sought.from))))?;
        Some(self.alternatives(found, sought.from))
    }

    /// Several files may define one global name, as two programs in one repository do. The nearest is meant.
    pub fn alternatives(&self, mut found: Vec<Def>, from: FileId) -> Meaning {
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
    pub fn unbound(&self, sought: Sought) -> Meaning {
        let family = self.family(sought.from);
        let library = Value::Path(sought.word.into());
        if self.language(sought.from).standard_names().has_global(sought.word) {
            return only(Target::Outside(library));
        }
        let found = self.language(sought.from).unbound(self, sought);
        let is_guessable = self.rules(sought.from).sharing == Sharing::Imports && self.rules(sought.from).is_dynamic;
        // A type of that name in the workspace may be in reach by a way that is not followed.
        let is_declared_somewhere = || {
            let is_type = self.rules(sought.from).sharing == Sharing::Namespaces && sought.space.contains(Space::TYPE);
            is_type
                && self
                    .named_in_files(&self.declaring(sought.word, family), sought.word)
                    .iter()
                    .any(|&def| self.role(def) == Role::Type && !self.is_member(def))
        };
        found.unwrap_or_else(|| {
            only(Target::Unbound(if is_guessable || is_declared_somewhere() { Value::Unknown } else { library }))
        })
    }
}
