//! The types that a type is made of: its parts, its extensions and its ancestors.

use std::collections::BTreeSet;

use syntax::names::model::{Role, ScopeId, ScopeKind, Shape, Traits};
use syntax::names::rules::{Conformance, Reach};

use super::evaluate::substituted;
use super::language::Features;
use super::resolver::{NameResolver, Question};
use super::value::{Def, FileId, Value, Values, merged, unknown};

const MAX_ANCESTORS: usize = 100;
const MAX_SUBTYPES: usize = 400;

/// The declaration of the type that a value is, or is an instance of.
pub fn type_def(value: &Value) -> Option<Def> {
    match value {
        Value::Instance(def, _) | Value::Type(def) | Value::Function(def, _) => Some(*def),
        _ => None,
    }
}

/// `Partial<A>` has the members of `A`.
fn without_pointers(value: Value) -> Values {
    match value {
        Value::Builtin(Shape::Pointer, held) => {
            held.first().into_iter().flatten().cloned().flat_map(without_pointers).collect()
        }
        _ => vec![value],
    }
}

impl NameResolver<'_> {
    /// The declarations of one type, which are several for a partial class or a merged interface.
    pub fn parts(&self, def: Def) -> Vec<Def> {
        if !self.declaration(def).is(Traits::PARTIAL) && !self.has_feature(def.file, Features::REPEATS_TYPES) {
            return vec![def];
        }
        let find = || {
            let mut parts = self.counterparts(def);
            parts.retain(|&part| part == def || self.role(part) == Role::Type);
            parts
        };
        Some(self.answer(&self.known_parts, Question::Parts(def), Vec::new, find))
            .filter(|it| !it.is_empty())
            .unwrap_or(vec![def])
    }

    /// The scopes that make a type implement something, away from its own head: Rust's `impl`, Swift's `extension`.
    fn conforming_scopes(&self, def: Def) -> Vec<(FileId, ScopeId)> {
        let mut files = vec![def.file];
        if self.has_feature(def.file, Features::CONFORMS_ANYWHERE) {
            files.extend(self.declaring(self.name_of(def), self.family(def.file)).iter().filter(|&&it| it != def.file));
        } else if self.role(def) != Role::Function {
            return vec![];
        }
        let scopes = files.into_iter().flat_map(|file| self.names(file).scope_ids().map(move |scope| (file, scope)));
        let extends_it = |&(file, id): &(FileId, ScopeId)| {
            let scope = &self.names(file)[id];
            scope.kind == ScopeKind::Extension
                && !scope.bases.is_empty()
                && self.this(file, id).iter().any(|it| type_def(it) == Some(def))
        };
        scopes.filter(extends_it).collect()
    }

    /// The direct supertypes of an instance, with its type arguments put in.
    pub fn bases(&self, instance: &Value) -> Values {
        let (def, arguments) = match instance {
            Value::Instance(def, arguments) => (*def, arguments),
            Value::Parameter(def) => return self.bound(*def).into_iter().flat_map(without_pointers).collect(),
            _ => return vec![],
        };
        let find = || {
            let types = self.parts(def).into_iter().filter(|&part| self.role(part) == Role::Type);
            let own = types.filter_map(|part| Some((part.file, self.declaration(part).inner?)));
            let scopes = own.chain(self.conforming_scopes(def));
            let bases = scopes.flat_map(|(file, scope)| self.values_of_all(file, &self.names(file)[scope].bases));
            let bases = bases.flat_map(without_pointers);
            // A Rust type may implement very many of the libraries' traits, which are all one here.
            let has_traits = self.rules(def.file).conformance == Conformance::Implementations;
            merged(
                bases.map(|base| if has_traits && matches!(base, Value::Library(..)) { Value::opaque() } else { base }),
            )
        };
        substituted(
            &self.answer(&self.known_values, Question::Bases(def), unknown, find),
            &self.type_arguments(def, arguments),
        )
    }

    /// An instance and its supertypes, the nearest first.
    pub fn ancestry(&self, instance: &Value) -> Values {
        let (mut all, mut next) = (vec![instance.clone()], 0);
        while let Some(current) = all.get(next).filter(|_| all.len() < MAX_ANCESTORS).cloned() {
            next += 1;

            let is_depth_first =
                type_def(&current).is_some_and(|def| self.has_feature(def.file, Features::DEPTH_FIRST_BASES));
            let mut at = if is_depth_first { next } else { all.len() };
            for base in self.bases(&current) {
                if !all
                    .iter()
                    .any(|known| *known == base || type_def(known).is_some_and(|def| type_def(&base) == Some(def)))
                {
                    all.insert(at, base);
                    at += 1;
                }
            }
        }
        all
    }

    /// The workspace's type that has this member.
    pub fn owner_of(&self, member: Def) -> Option<Def> {
        self.is_member(member)
            .then(|| self.this(member.file, self.declaration(member).scope).iter().find_map(type_def))?
    }

    /// A member's name with its owner's.
    pub fn qualified_name(&self, def: Def) -> String {
        let owner = self.owner_of(def).map(|owner| self.name_of(owner)).filter(|owner| !owner.is_empty());
        owner.map_or_else(|| self.name_of(def).to_owned(), |owner| format!("{owner}.{}", self.name_of(def)))
    }

    pub fn inherits(&self, subtype: Def, ancestor: Def) -> bool {
        let parts = self.parts(ancestor);
        self.ancestry(&self.own_instance(subtype)).iter().filter_map(type_def).any(|def| parts.contains(&def))
    }

    /// The types that inherit from `ancestor`, at any depth.
    pub fn subtypes(&self, ancestor: Def) -> Vec<Def> {
        let (mut found, mut waiting) = (BTreeSet::new(), vec![ancestor]);
        let rules = self.rules(ancestor.file);
        while let Some(current) =
            waiting.pop().filter(|_| found.len() < MAX_SUBTYPES && rules.conformance != Conformance::Implementations)
        {
            let name = self.name_of(current);
            let files = if name.is_empty() { vec![] } else { self.load_containing(name, self.family(current.file)) };
            for (file, names) in files.into_iter().map(|file| (file, self.names(file))) {
                let derived = names
                    .scope_ids()
                    .map(|scope| &names[scope])
                    .filter(|it| it.kind == ScopeKind::Type && !it.bases.is_empty());
                for def in derived.filter_map(|scope| Some(Def { file, id: scope.owner? })) {
                    let is_direct =
                        || self.bases(&self.own_instance(def)).iter().any(|base| type_def(base) == Some(current));
                    if !self.declaration(def).is(Traits::LITERAL) && is_direct() && found.insert(def) {
                        waiting.push(def);
                    }
                }
            }
        }
        found.into_iter().collect()
    }

    /// As [`Self::subtypes`], with the Rust types that implement a trait.
    pub fn implementers(&self, ancestor: Def) -> Vec<Def> {
        let mut found = self.subtypes(ancestor);
        for file in self.load_containing(self.name_of(ancestor), self.family(ancestor.file)) {
            let names = self.names(file);
            for id in names.scope_ids().filter(|&id| names[id].kind == ScopeKind::Extension) {
                if self.values_of_all(file, &names[id].bases).iter().any(|base| type_def(base) == Some(ancestor)) {
                    found.extend(self.this(file, id).iter().filter_map(type_def));
                }
            }
        }
        found
    }

    /// The members of one name that extension scopes declare, for a type declared in `home`.
    pub fn extension_members(&self, home: FileId, word: &str) -> Vec<Def> {
        let file = self.file(home);
        let files = match (self.rules(home).extensions, file.path.real().parent()) {
            (Reach::Workspace, _) => self.declaring(word, file.language.family).to_vec(),
            (Reach::Folder, Some(folder)) => self.declaring_in(folder, word, file.language),
            _ => vec![],
        };
        let files: Vec<_> = std::iter::once(home).chain(files.into_iter().filter(|&other| other != home)).collect();
        let mut found = self.named_in_files(&files, word);
        found.retain(|&def| self.scope_of(def).kind == ScopeKind::Extension);
        found
    }
}
