//! The member that a name after a dot refers to.

use std::mem::discriminant;

use syntax::names::model::{ANY, Role, Shape, Space, Traits};
use syntax::names::rules::{Conformance, Reach, Sharing};

use super::files::defs;
use super::globals::joined;
use super::hierarchy::type_def;
use super::language::Features;
use super::resolver::NameResolver;
use super::value::{Binding, Def, Meaning, Sought, Target, Value, is_declared, only};
use crate::value::FileId;

impl NameResolver<'_> {
    /// A receiver that has the member rules out those that lack it: the code has told them apart somehow.
    pub fn members_of_any(&self, receivers: &[Value], sought: Sought) -> Meaning {
        let mut found: Meaning = vec![];
        for binding in receivers.iter().flat_map(|receiver| self.members(receiver, sought)) {
            if !found.contains(&binding) {
                found.push(binding);
            }
        }
        if is_declared(&found) {
            found.retain(|binding| !matches!(binding[..], [Target::Undeclared { .. }]));
        }
        found
    }

    /// The member that each of `parts` is of the one before it, as in a dotted path. A type has its instances' too.
    pub fn descend(&self, start: Meaning, parts: &[&str], from: FileId) -> Meaning {
        parts.iter().fold(start, |outer, word| {
            let owners = self.values_of(&outer);
            let instances = owners
                .iter()
                .filter(|it| matches!(it, Value::Type(_)))
                .flat_map(|it| self.instance(from, it, [].into()));
            let all: Vec<_> = instances.chain(owners.iter().cloned()).collect();
            self.members_of_any(&all, Sought { word, space: ANY, arity: None, from })
        })
    }

    pub fn members(&self, receiver: &Value, sought: Sought) -> Meaning {
        // A method that is called through its type is given its receiver as one more argument.
        let is_through_type =
            matches!(receiver, Value::Type(_)) && self.rules(sought.from).conformance == Conformance::MethodSets;
        let sought = Sought { arity: sought.arity.filter(|_| !is_through_type), ..sought };
        if let Some(found) = self.language(sought.from).special_member(self, receiver, sought) {
            return found;
        }
        let rules = self.rules(sought.from);
        match receiver {
            Value::Package(_) => only(Target::Unknown),
            Value::Unknown | Value::Callback(_) => only(Target::UnknownReceiver),
            Value::Module(file) => self.export(*file, sought),
            Value::Inline(def) => {
                let found = self.declaration(*def).inner.map(|scope| self.in_module(def.file, scope, sought));
                found
                    .filter(|it| !it.is_empty())
                    .unwrap_or(only(Target::Undeclared { on: *def, has_library_base: false }))
            }
            Value::Path(path) => {
                let own = (rules.sharing == Sharing::Namespaces).then(|| self.in_namespace(path, sought)).flatten();
                let extension =
                    || self.foreign_extension(self.instance(sought.from, receiver, [].into()).first()?, sought);
                own.or_else(extension)
                    .unwrap_or_else(|| only(Target::Outside(Value::Path(joined(path, sought.word).into()))))
            }
            Value::Type(def) if self.role(*def) != Role::Type => {
                let mut aliased = self.instance(sought.from, receiver, [].into());
                aliased.retain(|it| !matches!(it, Value::Type(_)));
                self.members_of_any(&aliased, sought)
            }
            Value::Type(def) | Value::Function(def, _) => self.inherited(&self.own_instance(*def), true, sought),
            Value::Instance(..) | Value::Parameter(_) => self.inherited(receiver, false, sought),
            Value::Builtin(Shape::Tuple, parts)
                if let Some(part) = sought.word.parse().ok().and_then(|it: usize| parts.get(it)) =>
            {
                vec![part.iter().cloned().map(Target::Outside).collect()]
            }
            Value::Builtin(Shape::Pointer, held) => {
                self.members_of_any(held.first().map_or(&[], Vec::as_slice), sought)
            }
            Value::Library(..) if rules.has_transparent_generics && !receiver.is_foreign() => {
                only(Target::UnknownReceiver)
            }
            Value::LibraryMethod(owner, _) if !rules.has_opaque_library_results || !owner.is_foreign() => {
                only(Target::UnknownReceiver)
            }
            _ => self.foreign_extension(receiver, sought).unwrap_or_else(|| self.library_member(receiver, sought)),
        }
    }

    pub fn library_member(&self, receiver: &Value, sought: Sought) -> Meaning {
        let owner = if let Value::LibraryMethod(..) = receiver { Value::opaque() } else { receiver.clone() };
        only(Target::Outside(Value::LibraryMethod(owner.into(), sought.word.into())))
    }

    /// A member that the workspace adds to a library's type.
    fn foreign_extension(&self, receiver: &Value, sought: Sought) -> Option<Meaning> {
        (self.rules(sought.from).extensions == Reach::Workspace).then_some(())?;
        let subjects = |def: Def| self.this(def.file, self.declaration(def).scope);
        let mut found = self.extension_members(sought.from, sought.word);
        found.retain(|&def| self.fits(def, sought) && subjects(def).iter().any(|it| type_def(it).is_none()));
        let is_its = |subject: &Value| match (subject, receiver) {
            (Value::Library(one, _), Value::Library(other, _)) => one == other,
            (Value::Builtin(one, _), Value::Builtin(other, _)) => one == other,
            _ => discriminant(subject) == discriminant(receiver),
        };
        let exact: Vec<_> = found.iter().filter(|&&def| subjects(def).iter().any(is_its)).collect();
        match exact[..] {
            _ if found.is_empty() => None,
            // It may be for a supertype, or for any type.
            [] => Some(only(Target::UnknownReceiver)),
            // The library's own member would win.
            _ if self.rules(sought.from).conformance == Conformance::Implementations
                && self.language(sought.from).standard_names().may_have_member(sought.word) =>
            {
                Some(only(Target::UnknownReceiver))
            }
            _ => Some(exact.into_iter().map(|&def| vec![Target::Declared(def, Some(receiver.clone()))]).collect()),
        }
    }

    /// Whether a use could be of this member, by its kind and its number of arguments.
    pub fn fits(&self, def: Def, sought: Sought) -> bool {
        let it = self.declaration(def);
        let takes = |given: usize| {
            let all: Vec<_> = self.inside(def, Role::Parameter).map(|parameter| self.declaration(parameter)).collect();
            let needed = all.iter().filter(|it| !it.is(Traits::OPTIONAL | Traits::REST)).count();
            given >= needed && (given <= all.len() || all.iter().any(|it| it.is(Traits::REST)))
        };
        let is_checked =
            it.role == Role::Function && self.rules(def.file).checks_arity && self.rules(sought.from).checks_arity;
        it.space.intersects(sought.space)
            && it.role != Role::TypeParameter
            && sought.arity.is_none_or(|given| !is_checked || takes(given.into()))
    }

    /// The members of one name that a type itself has, in its parts and extensions.
    pub fn own_members(&self, def: Def, is_static: bool, sought: Sought) -> Vec<Def> {
        let parts = self.parts(def);
        let separates = self.rules(def.file).separates_statics;
        let scopes = parts
            .iter()
            .filter(|&&part| self.role(part) == Role::Type)
            .filter_map(|&part| Some((part.file, self.declaration(part).inner?)));
        let mut found: Vec<_> =
            scopes.flat_map(|(file, scope)| defs(file, self.names(file).named_in(scope, sought.word))).collect();
        found.retain(|&it| {
            self.fits(it, sought) && (!separates || self.declaration(it).is(Traits::STATIC) == is_static)
        });
        if found.is_empty() {
            let is_its = |subject: &Value| {
                type_def(subject).is_some_and(|it| parts.contains(&it))
                    && (!separates || matches!(subject, Value::Instance(..)) != is_static)
            };
            found = self.extension_members(def.file, sought.word);
            found.retain(|&it| {
                self.fits(it, sought) && self.this(it.file, self.declaration(it).scope).iter().any(is_its)
            });
        }
        // A type may be opened in more files than are read for its parts.
        if found.is_empty()
            && self.declaration(def).is(Traits::PARTIAL)
            && self.has_feature(def.file, Features::REOPENS_TYPES)
        {
            let path = |file, scope| self.names(file).path_of(scope);
            let own = self.declaration(def).inner.and_then(|inner| path(def.file, inner));
            found = self.named_in_files(&self.declaring(sought.word, self.family(def.file)), sought.word);
            found.retain(|&it| {
                self.fits(it, sought) && own.is_some() && path(it.file, self.declaration(it).scope) == own
            });
        }
        // Kotlin reads Java's accessors as properties, and Java reads Kotlin's properties through accessors.
        if found.is_empty()
            && self.has_feature(def.file, Features::ACCESSORS_ARE_PROPERTIES)
            && self.file(def.file).language != self.file(sought.from).language
        {
            for word in self.rules(def.file).spellings.iter().filter_map(|spell| spell(sought.word)) {
                let space = Space::DATA | Space::CALLABLE;
                found.extend(self.own_members(
                    def,
                    is_static,
                    Sought { word: &word, space, arity: None, from: def.file },
                ));
            }
        }
        found
    }

    fn inherited(&self, instance: &Value, is_static: bool, sought: Sought) -> Meaning {
        let declared_by = |ancestor: &Value| {
            let Value::Instance(def, _) = ancestor else { return None };
            let found = self.own_members(*def, is_static, sought);
            (!found.is_empty()).then(|| self.member_bindings(found, ancestor))
        };
        if let Some(found) = declared_by(instance) {
            return found;
        }
        let ancestry = self.ancestry(instance);
        if let Some(found) = ancestry
            .iter()
            .skip(1)
            .find_map(declared_by)
            .or_else(|| self.language(sought.from).forwarded_member(self, instance, sought))
        {
            return found;
        }
        match type_def(instance) {
            _ if let Some(held @ Value::Builtin(..)) =
                ancestry.get(1).filter(|_| matches!(instance, Value::Parameter(_))) =>
            {
                self.members(held, sought)
            }
            Some(on) if !ancestry.contains(&Value::Unknown) => {
                let has_library_base =
                    ancestry.iter().any(|it| matches!(it, Value::Library(..) | Value::Builtin(..) | Value::Primitive));
                only(Target::Undeclared { on, has_library_base })
            }
            _ => only(Target::UnknownReceiver),
        }
    }

    /// In Rust an inherent member hides a trait's, and two traits may each give a type one name.
    pub fn member_bindings(&self, mut found: Vec<Def>, owner: &Value) -> Meaning {
        let with_owner = |found: Vec<Def>| -> Binding {
            let of_owner = |target: Target| {
                if let Target::Declared(def, None) = target {
                    Target::Declared(def, Some(owner.clone()))
                } else {
                    target
                }
            };
            self.expand(found, None).into_iter().map(of_owner).collect()
        };
        let is_inherent = |def: &Def| {
            self.rules(def.file).conformance != Conformance::Implementations || self.scope_of(*def).bases.is_empty()
        };
        if !found.iter().any(is_inherent) {
            return found.into_iter().map(|def| with_owner(vec![def])).collect();
        }
        found.retain(is_inherent);
        vec![with_owner(found)]
    }
}
