//! Whose one use of a name is: this symbol's, another's, or unknown.

use syntax::names::model::{ANY, Expr, ExprId, FILE_SCOPE, Role, ScopeKind, Space, Traits};
use syntax::names::rules::Conformance;

use super::analyzer::Analyzer;
use super::dependencies::libraries_may_have;
use super::entity::Entity;
use super::language::Features;
use super::value::{Binding, Def, FileId, Sought, Target, Value, defs_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Own,
    Unknown,
    Other,
}

/// What one of a use's alternatives says.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sign {
    Own,
    Other,
    /// A member of a library's type.
    Library,
    /// A member of something whose type is not known.
    AnyMember,
    Unknown,
}

impl Analyzer<'_> {
    pub fn verdict(&self, entity: &Entity, file: FileId, expression: ExprId) -> Verdict {
        let sought =
            self.sought(file, expression).unwrap_or(Sought { word: &entity.name, space: ANY, arity: None, from: file });
        if let Expr::Declared(id) = self.names(file)[expression] {
            let def = Def { file, id };
            // The search for a global's declarations goes by how lines look, and may have passed this one by.
            if self.declaration(def).is(Traits::PROTOTYPE)
                && self.counterparts(def).iter().any(|it| entity.declarations.contains(it))
            {
                return Verdict::Own;
            }
        }
        if let Some(verdict) = self.of_namespace(entity, file, expression) {
            return verdict;
        }
        let is_member_use = matches!(self.names(file)[expression], Expr::Member { .. });
        if is_member_use && !self.may_be_taken_from_something(entity, sought) {
            return Verdict::Other;
        }
        // An attribute in markup is a member of what a component takes, and that is no module.
        let is_attribute = |owner| matches!(self.names(file)[owner], Expr::Expected { .. });
        if matches!(self.names(file)[expression], Expr::Member { owner, .. } if is_attribute(owner))
            && !entity.declarations.iter().any(|&def| self.is_member(def))
        {
            return Verdict::Other;
        }
        if self.is_under_unresolved_module(entity, file, expression, sought) {
            return Verdict::Unknown;
        }
        let meaning = self.meaning(file, expression);
        let mut signs: Vec<_> = meaning.iter().map(|binding| self.sign(entity, binding, expression, sought)).collect();
        signs.extend(signs.is_empty().then_some(if is_member_use { Sign::AnyMember } else { Sign::Unknown }));
        let has = |sign: Sign| signs.contains(&sign);
        let if_any_member = || self.on_unknown_receiver(entity, sought, has(Sign::Own));
        match (has(Sign::Own), has(Sign::AnyMember), has(Sign::Library)) {
            _ if has(Sign::Unknown) => Verdict::Unknown,
            (true, ..) if has(Sign::Other) => Verdict::Unknown,
            (true, false, false) => Verdict::Own,
            (true, false, true) if !libraries_may_have(self, file, sought.word) => Verdict::Own,
            (true, true, _) if if_any_member() != Verdict::Unknown => Verdict::Own,
            (true, ..) => Verdict::Unknown,
            (false, true, _) => if_any_member(),
            (false, false, _) => Verdict::Other,
        }
    }

    /// `None` unless the symbol is a namespace, which is the same wherever its path is.
    fn of_namespace(&self, entity: &Entity, file: FileId, expression: ExprId) -> Option<Verdict> {
        let own = *entity.declarations.first().filter(|&&def| self.role(def) == Role::Namespace)?;
        let [Value::Path(own)] = &self.value_of(own, None)[..] else { return None };
        Some(match self.values(file, expression).first() {
            Some(Value::Path(path)) if path == own => Verdict::Own,
            Some(Value::Path(path)) if own.ends_with(&format!(".{path}")) => Verdict::Unknown,
            Some(Value::Unknown)
                if self.sought(file, expression).is_some_and(|it| it.space.contains(Space::NAMESPACE)) =>
            {
                Verdict::Unknown
            }
            _ => Verdict::Other,
        })
    }

    /// Where a check of its type can narrow a value, a library's type may turn out to be the symbol's owner.
    fn may_be_narrowed(&self, entity: &Entity, receiver: &Value, sought: Sought) -> bool {
        let narrows = self.rules(sought.from).is_dynamic || self.has_feature(sought.from, Features::NARROWS_TYPES);
        let (Value::Library(name, _), true) = (receiver, narrows) else { return false };
        let is_error = |name: &str| ["Error", "Exception", "Throwable"].iter().any(|ending| name.ends_with(ending));
        let mut ancestors = entity
            .declarations
            .iter()
            .filter_map(|&def| self.owner_of(def))
            .flat_map(|owner| self.ancestry(&self.own_instance(owner)));
        ancestors.any(|it| matches!(it, Value::Library(base, _) if base == *name || is_error(&base) && is_error(name)))
    }

    /// A local is no member of anything, so its namesakes after a dot need no look at their receivers.
    fn may_be_taken_from_something(&self, entity: &Entity, sought: Sought) -> bool {
        entity.declarations.iter().any(|&def| {
            !self.is_local(def) && (self.declaration(def).space.intersects(sought.space) || sought.word != entity.name)
        })
    }

    /// A path through a module that was not found may still lead to the symbol.
    fn is_under_unresolved_module(&self, entity: &Entity, file: FileId, expression: ExprId, sought: Sought) -> bool {
        let Expr::Member { owner, .. } = self.names(file)[expression] else { return false };
        entity.declarations.iter().any(|&def| self.is_importable(def, sought))
            && self.language(file).is_lost_module(self, file, owner, entity.file)
    }

    fn sign(&self, entity: &Entity, binding: &Binding, expression: ExprId, sought: Sought) -> Sign {
        let declared = || binding.iter().filter_map(Target::def);
        if let Some(own) = declared().find(|def| entity.declarations.contains(def)) {
            if entity.is_one_overload && self.role(own) == Role::Function {
                return self.overload_sign(entity, declared().collect(), expression, sought);
            }
            // One import may bring a module and a function of one name, and both need it.
            let is_apart = |def: Def| {
                self.role(def) != Role::Alias && !self.declaration(def).space.intersects(self.declaration(own).space)
            };
            let is_shared = !self.rules(own.file).is_dynamic
                && declared().any(|def| is_apart(def) && !entity.declarations.contains(&def));
            return if is_shared { Sign::Unknown } else { Sign::Own };
        }
        let is_redefined =
            |def: Def| entity.declarations.iter().any(|&own| self.language(own.file).may_be_one(self, own, def));
        if declared()
            .any(|def| if self.is_member(def) { self.doubtful(entity).contains(&def) } else { is_redefined(def) })
        {
            return Sign::Unknown;
        }
        let is_global = || entity.declarations.iter().any(|&def| self.is_importable(def, sought));
        let names = self.names(sought.from);
        let is_on_super =
            matches!(names[expression], Expr::Member { owner, .. } if matches!(names[owner], Expr::Super(_)));
        let sign = |target: &Target| match target {
            Target::Outside(Value::LibraryMethod(receiver, _))
                if !is_on_super && self.may_be_narrowed(entity, receiver, sought) =>
            {
                Sign::Unknown
            }
            Target::Outside(Value::LibraryMethod(..)) => Sign::Library,
            Target::Declared(..) | Target::Outside(_) => Sign::Other,
            Target::Unbound(_) | Target::Unknown if is_global() => Sign::Unknown,
            Target::Unknown
                if entity.declarations.iter().any(|&def| self.is_member(def)) && declared().next().is_none() =>
            {
                Sign::Unknown
            }
            Target::Unbound(_) if self.has_feature(sought.from, Features::MACROS_NAME_MEMBERS) => {
                let may_be =
                    |&def: &Def| self.is_member(def) && (sought.arity.is_none() || self.role(def) == Role::Function);
                if entity.declarations.iter().any(may_be) { Sign::Unknown } else { Sign::Other }
            }
            // A component's markup may get a member from a mixin or a store.
            Target::Unbound(_) if self.file(sought.from).language.is_component() => Sign::AnyMember,
            Target::Unbound(_) | Target::Unknown => Sign::Other,
            Target::Undeclared { on, has_library_base }
                if self.is_inherited_from_library(entity, *on, *has_library_base, sought) =>
            {
                Sign::Library
            }
            Target::Undeclared { .. } | Target::UnknownReceiver => Sign::AnyMember,
            Target::UnknownKeyword { is_forwarded } => {
                self.keyword_sign(entity, sought.from, expression, *is_forwarded)
            }
        };
        let signs: Vec<_> = binding.iter().map(sign).collect();
        [Sign::Unknown, Sign::AnyMember, Sign::Library].into_iter().find(|it| signs.contains(it)).unwrap_or(Sign::Other)
    }

    /// For a use that may be of the one overload that is meant, or of another.
    fn overload_sign(&self, entity: &Entity, mut overloads: Vec<Def>, expression: ExprId, sought: Sought) -> Sign {
        let names = self.names(sought.from);
        overloads.retain(|&def| self.role(def) == Role::Function);
        let picked = match names[expression] {
            _ if overloads.iter().all(|def| entity.declarations.contains(def)) => return Sign::Own,
            Expr::Declared(id) => Some(Def { file: sought.from, id }),
            _ => (names.constructs.calls.iter().find(|call| call.callee == expression))
                .and_then(|call| self.language(sought.from).pick_overload(self, sought.from, call, &overloads)),
        };
        picked.map_or(Sign::Unknown, |def| if entity.declarations.contains(&def) { Sign::Own } else { Sign::Other })
    }

    fn is_inherited_from_library(&self, entity: &Entity, on: Def, has_library_base: bool, sought: Sought) -> bool {
        has_library_base
            && self.rules(on.file).conformance != Conformance::Implementations
            && !entity.declarations.iter().filter_map(|&def| self.owner_of(def)).any(|owner| self.inherits(owner, on))
            && libraries_may_have(self, sought.from, sought.word)
    }

    /// Whether it is a module's or a namespace's own name, which `sought` could mean by a route that is not followed.
    fn is_importable(&self, def: Def, sought: Sought) -> bool {
        matches!(self.scope_of(def).kind, ScopeKind::File | ScopeKind::Module | ScopeKind::Namespace)
            && self.declaration(def).space.intersects(sought.space)
            && self.is_in_reach(def, sought.from)
    }

    fn keyword_sign(&self, entity: &Entity, file: FileId, expression: ExprId, is_forwarded: bool) -> Sign {
        let names = self.names(file);
        let method = match names[expression] {
            Expr::Keyword { callee, .. } if let Expr::Member { word, .. } = names[callee] => Some(&names[word]),
            _ => None,
        };
        let may_take_it = |&def: &Def| match (self.role(def), self.scope_of(def).owner) {
            (Role::Field, _) => self.declaration(def).visible_from != u32::MAX,
            (Role::Parameter, Some(id)) => {
                let function = Def { id, ..def };
                let is_constructor = self.declaration(function).is(Traits::CONSTRUCTOR);
                is_forwarded || is_constructor || method.is_none_or(|method| method == self.name_of(function))
            }
            _ => false,
        };
        if entity.declarations.iter().any(may_take_it) { Sign::Unknown } else { Sign::Other }
    }

    /// Where a compiler checks every member, it is this symbol's if nothing else in reach has one of that name. In a
    /// dynamic language the value may be parsed data, or come from a library that is not installed, unless
    /// `is_known_elsewhere`: another assignment to the same receiver is of the symbol's type.
    fn on_unknown_receiver(&self, entity: &Entity, sought: Sought, is_known_elsewhere: bool) -> Verdict {
        let (rules, family) = (self.rules(sought.from), self.family(sought.from));
        let could_be = |def: Def| {
            let is_respelled =
                self.name_of(def) != sought.word && self.has_feature(sought.from, Features::ACCESSORS_ARE_PROPERTIES);
            self.is_member(def) && (is_respelled || self.fits(def, sought)) && self.is_in_reach(def, sought.from)
        };
        // Where a module is a value, it may have been passed around.
        let could_be_of_module =
            |def: Def| rules.is_dynamic && self.role(def) != Role::Alias && self.is_importable(def, sought);
        let own: Vec<_> = entity.declarations.iter().copied().filter(|&def| could_be(def)).collect();
        let is_closed =
            sought.word.starts_with('#') || own.iter().any(|&def| self.declaration(def).is(Traits::FOLDER_PRIVATE));
        let has_rival = || {
            !self.has_every_declaration_of(&entity.name, family)
                || self.namesakes(entity).iter().any(|&def| could_be(def) || could_be_of_module(def))
                || !is_closed && libraries_may_have(self, sought.from, sought.word)
        };
        if !own.is_empty() {
            let is_open = rules.is_dynamic && !is_known_elsewhere && !sought.word.starts_with('#');
            return if sought.word != entity.name || is_open || has_rival() { Verdict::Unknown } else { Verdict::Own };
        }
        let is_doubtful = match entity.declarations.iter().find(|&&def| self.is_importable(def, sought)) {
            Some(_) if rules.is_dynamic => !has_rival() || self.imports_its_module_whole(entity, sought),
            Some(_) => self.language(sought.from).may_be_top_level(self, sought, self.namesakes(entity), &has_rival),
            None => false,
        };
        if is_doubtful { Verdict::Unknown } else { Verdict::Other }
    }

    fn imports_its_module_whole(&self, entity: &Entity, sought: Sought) -> bool {
        let (file, names) = (sought.from, self.names(sought.from));
        let aliases = names[FILE_SCOPE].declarations.iter().filter(|&&id| names[id].role == Role::Alias);
        let sources = aliases.flat_map(|&id| names[id].values.iter().map(move |&source| (id, source)));
        let mut whole = sources.filter(|&(id, source)| {
            matches!(names[source], Expr::Module(_)) || names.name_of(id) == self.module_name(entity.file)
        });
        whole.any(|(_, module)| {
            defs_of(&self.members_of_any(&self.values(file, module), sought))
                .any(|def| entity.declarations.contains(&def))
        })
    }
}
