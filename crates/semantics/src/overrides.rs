//! The members of different types that must keep one name, and those that may have to.

use syntax::names::model::{ANY, Role, ScopeKind, Traits};
use syntax::names::rules::{Conformance, lists_word};

use super::dependencies::{dependencies_have, libraries_may_have};
use super::files::defs;
use super::hierarchy::type_def;
use super::resolver::NameResolver;
use super::value::{Def, Sought, Value, defs_of};
use syntax::names::constructs::Call;
use syntax::names::model::Expr;

impl NameResolver<'_> {
    pub fn as_sought(&self, def: Def) -> Sought<'_> {
        Sought { word: self.name_of(def), space: self.declaration(def).space, arity: None, from: def.file }
    }

    /// Its name, and where case is ignored the other ways in which the workspace writes it.
    pub(crate) fn spellings_of(&self, def: Def) -> Vec<String> {
        let is_caseless = self.rules(def.file).ignores_case && self.role(def) == Role::Function;
        let others = if is_caseless { self.other_cases(self.name_of(def)) } else { vec![] };
        [vec![self.name_of(def).to_owned()], others].concat()
    }

    /// Whether a member of another type can stand in for it. In a static language, a field only hides one.
    pub fn is_overridable(&self, def: Def) -> bool {
        let (it, rules) = (self.declaration(def), self.rules(def.file));
        let is_virtual = (it.role == Role::Function || it.is(Traits::PROPERTY)) && !it.is(Traits::STATIC);
        let is_virtual = is_virtual || rules.is_dynamic || rules.conformance == Conformance::Implementations;
        is_virtual && self.is_member(def) && !it.is(Traits::FILE_PRIVATE | Traits::CONSTRUCTOR)
    }

    /// The members that have `member`'s name and shape in these types and their ancestors.
    pub fn like_members(&self, types: &[Value], member: Def) -> Vec<Def> {
        let count = |def: Def| self.inside(def, Role::Parameter).count();
        let ancestors = types.iter().flat_map(|it| self.ancestry(it)).filter(|it| matches!(it, Value::Instance(..)));
        let (is_static, sought) = (self.declaration(member).is(Traits::STATIC), self.as_sought(member));
        let words = self.spellings_of(member);
        let members_of =
            |def| words.iter().flat_map(move |word| self.own_members(def, is_static, Sought { word, ..sought }));
        let all = ancestors.filter_map(|it| type_def(&it)).flat_map(members_of);
        all.filter(|&it| self.is_overridable(it) && (!self.rules(it.file).has_overloads || count(it) == count(member)))
            .collect()
    }

    /// The supertypes whose members `member` may override.
    fn overridden_types(&self, member: Def) -> Vec<Value> {
        let scope = self.scope_of(member);
        match (self.rules(member.file).conformance, self.owner_of(member)) {
            _ if !self.is_overridable(member) => vec![],
            (Conformance::Implementations, _) if scope.kind == ScopeKind::Extension => {
                self.values_of_all(member.file, &scope.bases)
            }
            (Conformance::Implementations | Conformance::MethodSets, _) | (_, None) => vec![],
            (_, Some(owner)) => self.bases(&self.own_instance(owner)),
        }
    }

    pub fn overridden(&self, member: Def) -> Vec<Def> {
        let mut found = self.like_members(&self.overridden_types(member), member);
        // A Rust trait does not override its supertrait, and a type may have the same member under several `cfg`s.
        if self.rules(member.file).conformance == Conformance::Implementations {
            found.truncate(1);
        }
        let is_inherent = self.scope_of(member).kind == ScopeKind::Extension && self.scope_of(member).bases.is_empty();
        if let Some(owner) = self.owner_of(member).filter(|_| is_inherent && !self.rules(member.file).separates_statics)
        {
            let same = self.own_members(owner, false, self.as_sought(member));
            found.extend(same.into_iter().filter(|&it| self.scope_of(it).bases.is_empty()));
        }
        found
    }

    /// The members that a type must have to be used as `interface`, with those that it may have if `is_all`.
    fn demanded(&self, interface: Def, is_all: bool) -> Vec<Def> {
        let types =
            self.ancestry(&self.own_instance(interface)).into_iter().filter(|it| matches!(it, Value::Instance(..)));
        let parts = types.filter_map(|it| type_def(&it)).flat_map(|def| self.parts(def));
        let members = parts.flat_map(|part| self.inside(part, Role::Function).chain(self.inside(part, Role::Field)));
        let is_demanded = |def: &Def| {
            let it = self.declaration(*def);
            !self.name_of(*def).is_empty()
                && !it.is(Traits::STATIC | Traits::CONSTRUCTOR)
                && (is_all || !it.is(Traits::OPTIONAL))
        };
        members.filter(is_demanded).collect()
    }

    fn has_all(&self, candidate: Def, members: &[Def]) -> bool {
        let signature = |def: Def| self.declaration(def).signature.map(|word| &self.names(def.file)[word]);
        let is_optional = |def: Def| {
            self.declaration(def).is(Traits::OPTIONAL)
                || self.owner_of(def).is_some_and(|it| self.declaration(it).is(Traits::LITERAL))
        };
        members.iter().all(|&wanted| {
            let found = self.members(&self.own_instance(candidate), Sought { space: ANY, ..self.as_sought(wanted) });
            // A library's type that is embedded may bring the rest.
            let may_inherit = || {
                self.rules(wanted.file).conformance == Conformance::MethodSets && self.has_library_ancestor(candidate)
            };
            defs_of(&found).next().map_or_else(may_inherit, |it| {
                signature(it) == signature(wanted)
                    && (is_optional(wanted) || !self.declaration(it).is(Traits::OPTIONAL))
            })
        })
    }

    pub fn has_library_ancestor(&self, def: Def) -> bool {
        self.ancestry(&self.own_instance(def)).iter().any(|it| matches!(it, Value::Library(..) | Value::Unknown))
    }

    /// Whether one Go method is what makes its type, or one that embeds it, fit the interface that has the other.
    pub fn satisfies(&self, method: Def, wanted: Def, looks_at_subtypes: bool) -> bool {
        let (Some(owner), Some(interface)) = (self.owner_of(method), self.owner_of(wanted)) else { return false };
        let is_in_reach =
            !self.declaration(wanted).is(Traits::FOLDER_PRIVATE) || self.is_in_same_folder(method.file, wanted.file);
        if !is_in_reach
            || !self.declaration(interface).is(Traits::INTERFACE)
            || self.role(method) != Role::Function
            || !self.has_all(owner, &[wanted])
        {
            return false;
        }
        let demanded = self.demanded(interface, true);
        self.has_all(owner, &demanded)
            || looks_at_subtypes && self.subtypes(owner).into_iter().any(|it| self.has_all(it, &demanded))
    }

    /// Whether a value of `member`'s type could be used as one of `wanted`'s, though neither names the other.
    pub fn may_stand_in(&self, member: Def, wanted: Def) -> bool {
        let (Some(own), Some(target)) = (self.owner_of(member), self.owner_of(wanted)) else { return false };
        let (is, rules) = (|def: Def, traits| self.declaration(def).is(traits), self.rules(member.file));
        if is(member, Traits::STATIC | Traits::FILE_PRIVATE) || is(wanted, Traits::STATIC | Traits::FILE_PRIVATE) {
            return false;
        }
        if self.language(member.file).may_be_one(self, member, wanted) {
            return true;
        }
        let ancestry = self.ancestry(&self.own_instance(own));
        let is_open = ancestry.contains(&Value::Unknown);
        if !is(own, Traits::LITERAL)
            && is_open
            && !is(target, Traits::LITERAL)
            && !self.name_of(own).is_empty()
            && self.is_overridable(wanted)
        {
            return rules.conformance != Conformance::Implementations && !self.inherits(target, own);
        }
        let is_structural =
            rules.conformance == Conformance::Structure || rules.is_dynamic && is(target, Traits::INTERFACE);
        if !is_structural || is(target, Traits::LITERAL) {
            return false;
        }
        let demanded = self.demanded(target, false);
        let has_all = || !demanded.is_empty() && self.has_all(own, &demanded);
        if is(own, Traits::LITERAL) {
            // A literal whose context has a type is of that type, and no other. A type parameter may stand for more.
            let has_no_more = || {
                self.has_all(
                    target,
                    &self.inside(own, Role::Field).filter(|it| !self.name_of(*it).is_empty()).collect::<Vec<_>>(),
                )
            };
            let is_generic = self.bases(&self.own_instance(own)).iter().any(|it| matches!(it, Value::Parameter(_)));
            let is_free = (is_open || is_generic) && self.overridden(member).is_empty();
            return is_free
                && (has_all() || (is(target, Traits::INTERFACE) || own.file == target.file) && has_no_more());
        }
        // A class is seldom a type for other classes' instances, unless they say so.
        is(target, Traits::INTERFACE) && has_all() && self.meet(own, target)
    }

    /// Whether some file names both types. One with no name meets those that its own file names.
    fn meet(&self, one: Def, other: Def) -> bool {
        let files = |def: Def| match self.name_of(def) {
            "" => vec![self.file(def.file).path.clone()],
            name => self.files_containing(name).iter().map(|hit| hit.path.clone()).collect(),
        };
        let ours = files(one);
        files(other).iter().any(|file| ours.contains(file))
    }

    /// Whether an interface of the standard library has this method, and its type has that interface's rarest other one.
    fn may_complete_standard_interface(&self, method: Def) -> bool {
        let (standard, name) = (self.language(method.file).standard_names(), self.name_of(method));
        if standard.has("interface ", name) != Some(true) {
            return false;
        }
        let Some(owner) = self.owner_of(method).filter(|&it| !self.has_library_ancestor(it)) else { return true };
        let mut files = vec![method.file, owner.file];
        if !self.name_of(owner).is_empty() {
            let holders = self.files_containing(self.name_of(owner));
            let folder = self.file(owner.file).path.real().parent();
            files.extend(self.load_all(
                &holders.iter().map(|hit| hit.path.real()).filter(|path| path.parent() == folder).collect::<Vec<_>>(),
            ));
        }
        let declared = files.into_iter().flat_map(|file| {
            let names = self.names(file);
            names.scope_ids().flat_map(move |scope| defs(file, &names[scope].declarations))
        });
        let kind = format!("interface {name} beside ");
        declared
            .filter(|&it| self.role(it) == Role::Function && standard.has(&kind, self.name_of(it)) == Some(true))
            .any(|it| {
                defs_of(&self.members(&self.own_instance(owner), Sought { space: ANY, ..self.as_sought(it) }))
                    .next()
                    .is_some()
            })
    }

    /// Whether it is a member that the language itself calls, by a name that it dictates.
    pub fn is_special_member(&self, def: Def) -> bool {
        let (name, rules) = (self.name_of(def), self.rules(def.file));
        let is_special = lists_word(rules.universal_members, name)
            || rules.is_dynamic && name.starts_with("__") && name.ends_with("__");
        is_special && self.is_member(def)
    }

    /// Whether a library, or the language, may have dictated a member's name.
    pub fn may_override_library(&self, member: Def) -> bool {
        let (it, name, rules) = (self.declaration(member), self.name_of(member), self.rules(member.file));
        if self.is_special_member(member) {
            return true;
        }
        if !self.is_overridable(member) || it.is(Traits::OWN_NAME | Traits::FOLDER_PRIVATE) {
            return false;
        }
        if rules.conformance == Conformance::MethodSets {
            // No library's interface or type can name a type of the workspace.
            let names_own_type = |method: Def| {
                let mut written = self.inside(method, Role::Parameter).chain([method]);
                written.any(|it| self.declared_values(it).iter().any(Value::holds_own_type))
            };
            // An interface that extends a library's is there to be met by that library's values, if any can meet it.
            let is_for_library = |owner: Def| {
                self.declaration(owner).is(Traits::INTERFACE)
                    && self.has_library_ancestor(owner)
                    && !self.demanded(owner, true).into_iter().any(names_own_type)
            };
            if self.owner_of(member).is_some_and(is_for_library) {
                return true;
            }
            return !names_own_type(member)
                && (self.may_complete_standard_interface(member) || dependencies_have(self, member.file, name));
        }
        let ancestors: Vec<_> = self.overridden_types(member).iter().flat_map(|base| self.ancestry(base)).collect();
        let is_literal = self.owner_of(member).is_some_and(|owner| self.declaration(owner).is(Traits::LITERAL));
        let is_of_library = |it: &Value| match it {
            Value::Library(base, _) => {
                let mut known = self
                    .language(member.file)
                    .known_bases()
                    .split_whitespace()
                    .map(|it| it.split_once('.').unwrap_or((it, "")));
                known.find(|(known, _)| *known == &**base).is_none_or(|(_, asked)| asked == name)
            }
            _ => matches!(it, Value::Builtin(..)) || *it == Value::Unknown && !is_literal,
        };
        let is_root = self.overridden(member).is_empty();
        if rules.conformance == Conformance::Implementations {
            return is_root && !ancestors.is_empty();
        }
        // Nothing can be known of a base whose library is not installed.
        let is_unseen = |base: &Value| matches!(base, Value::Library(base, _) if !base.is_empty() && !self.language(member.file).standard_names().has_global(base) && !libraries_may_have(self, member.file, base));
        let is_hook = rules.is_dynamic && it.role == Role::Function && !name.starts_with('_');
        let names = self.names(member.file);
        let calls_base = |call: &Call| matches!(names[call.callee], Expr::Member { owner, word, .. } if names[word] == *name && matches!(names[owner], Expr::Super(scope) if scope == it.scope));
        (it.is(Traits::OVERRIDE) || names.constructs.calls.iter().any(calls_base)) && is_root
            || is_hook && ancestors.iter().any(|base| is_of_library(base) && is_unseen(base))
            || ancestors.iter().any(is_of_library) && libraries_may_have(self, member.file, name)
    }
}
