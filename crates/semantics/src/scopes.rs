//! What a name refers to: the walk from its scope outwards, and through aliases.

use syntax::names::model::{Expr, ExprId, FILE_SCOPE, Role, ScopeId, ScopeKind, Space, Traits, WHOLE_EXPORT};
use syntax::names::rules::Sharing;

use super::files::defs;
use super::language::Features;
use super::resolver::{NameResolver, Question};
use super::value::{Binding, Def, FileId, Meaning, Sought, Target, Value, defs_of, is_declared, only};

impl NameResolver<'_> {
    /// What the identifier that `expression` ends with refers to.
    pub fn meaning(&self, file: FileId, expression: ExprId) -> Meaning {
        let question = Question::Meaning(file, expression);
        self.answer(&self.known_meanings, question, || only(Target::Unknown), || self.find_meaning(file, expression))
    }

    /// The declarations that the name at `offset` leads to, aliases first.
    pub fn declarations_at(&self, file: FileId, offset: usize) -> Vec<Def> {
        self.names(file)
            .use_at(offset)
            .map(|found| defs_of(&self.meaning(file, found.value)).collect())
            .unwrap_or_default()
    }

    /// What a name, a member or a key seeks.
    pub fn sought(&self, file: FileId, expression: ExprId) -> Option<Sought<'_>> {
        let names = self.names(file);
        match names[expression] {
            Expr::Name { word, space, arity, .. } | Expr::Member { word, space, arity, .. } => {
                Some(Sought { word: &names[word], space, arity, from: file })
            }
            Expr::Key { name, .. } | Expr::Either(name, _) => self.sought(file, name),
            _ => None,
        }
    }

    fn find_meaning(&self, file: FileId, expression: ExprId) -> Meaning {
        let names = self.names(file);
        match (&names[expression], self.sought(file, expression)) {
            (Expr::Name { scope, offset, .. }, Some(sought)) => {
                let found = self.look_up(*scope, *offset, sought).1;
                self.language(file).reconsider(self, &found, *offset, sought).unwrap_or(found)
            }
            (Expr::Member { owner, .. }, Some(sought)) => self.members_of_any(&self.values(file, *owner), sought),
            (Expr::Declared(id), _) => vec![self.expand(self.in_same_scope(Def { file, id: *id }), None)],
            (Expr::Keyword { word, callee }, _) => self.keyword(file, &names[*word], *callee),
            (Expr::Key { owner, name }, Some(sought)) => {
                let owners = self.values(file, *owner);
                let (member, plain) = (self.members_of_any(&owners, sought), self.meaning(file, *name));
                let is_of_library = owners.iter().all(|owner| matches!(owner, Value::Library(..)));
                match owners.is_empty() || owners.contains(&Value::Unknown) {
                    _ if is_declared(&member) => member,
                    true if is_declared(&plain) => [member, plain].concat(),
                    true => member,
                    false if is_of_library && self.has_feature(file, Features::LITERAL_KEYS_ARE_FIELDS) => member,
                    false => plain,
                }
            }
            (Expr::Either(first, second), _) => {
                let first = self.meaning(file, *first);
                if is_declared(&first) { first } else { self.meaning(file, *second) }
            }
            _ => vec![self.values(file, expression).into_iter().flat_map(|value| self.as_targets(value)).collect()],
        }
    }

    fn as_targets(&self, value: Value) -> Binding {
        match value {
            Value::Unknown => vec![Target::Unknown],
            // After `module.exports = f`, the module is `f`.
            Value::Module(file) => {
                let names = self.names(file);
                let whole = defs(file, names.named_in(names.exports, WHOLE_EXPORT)).collect();
                [self.expand(whole, None), vec![Target::Outside(value)]].concat()
            }
            _ => vec![Target::Outside(value)],
        }
    }

    /// The declarations in one scope that are one thing with `def`: overloads, assignments, merged declarations.
    pub fn in_same_scope(&self, def: Def) -> Vec<Def> {
        let (own, rules) = (self.declaration(def), self.rules(def.file));
        if own.is(Traits::SHADOWS) || self.name_of(def).is_empty() {
            return vec![def];
        }
        let is_one = |other: &Def| {
            let it = self.declaration(*other);
            let shares_a_space =
                it.space.intersects(own.space) || self.has_feature(def.file, Features::MERGES_DECLARATIONS);
            let is_of_a_kind = rules.assignment_declares || ![own.role, it.role].contains(&Role::Alias);
            let is_apart = rules.separates_statics && it.is(Traits::STATIC) != own.is(Traits::STATIC)
                || (it.role == Role::TypeParameter) != (own.role == Role::TypeParameter);
            *other == def || shares_a_space && is_of_a_kind && !is_apart && !it.is(Traits::SHADOWS)
        };
        defs(def.file, self.names(def.file).named_in(own.scope, self.name_of(def))).filter(is_one).collect()
    }

    /// The declarations, each alias followed by what it stands for. An alias of nothing in `space` is left out.
    pub fn expand(&self, found: Vec<Def>, space: Option<Space>) -> Binding {
        let mut binding = vec![];
        for def in found {
            let declaration = self.declaration(def);
            let mut sources = vec![];
            if declaration.role == Role::Alias || declaration.is(Traits::EMBEDDED) {
                sources.extend(declaration.values.iter().flat_map(|&it| self.meaning(def.file, it)).flatten());
                if let Some(space) = space.filter(|_| declaration.role == Role::Alias) {
                    let fits = |it: &Target| it.def().is_none_or(|it| self.declaration(it).space.intersects(space));
                    sources.retain(fits);
                    if sources.iter().all(|it| it.def().is_some_and(|it| self.role(it) == Role::Alias)) {
                        continue;
                    }
                }
            }
            binding.push(Target::Declared(def, None));
            sources.retain(|source| !binding.contains(source));
            binding.extend(sources);
        }
        binding
    }

    /// The declarations of one scope, as a binding. An import gives way to a declaration beside it.
    pub fn bind(&self, mut found: Vec<Def>, space: Space) -> Option<Meaning> {
        found.retain(|&def| self.declaration(def).space.intersects(space));
        let rules = self.rules(found.first()?.file);
        let is_import = space.contains(Space::DATA | Space::TYPE | Space::MACRO) && !rules.has_implicit_this;
        if !rules.is_dynamic && !is_import && found.iter().any(|&def| self.role(def) != Role::Alias) {
            found.retain(|&def| self.role(def) != Role::Alias);
        }
        let binding = self.expand(found, Some(space));
        (!binding.is_empty()).then(|| vec![binding])
    }

    /// The meaning of a bare name, and the scope that gave it.
    pub fn look_up(&self, from: ScopeId, offset: u32, sought: Sought) -> (ScopeId, Meaning) {
        let file = sought.from;
        let (names, rules) = (self.names(file), self.rules(file));
        let (mut is_in_inner_scope, mut has_met_namespace) = (false, false);
        // Whether a scope on the way has members that the source does not show.
        let (mut is_behind_receiver, mut may_be_inherited) = (false, false);
        // What may have the name without the source saying so.
        let mut doubts: Meaning = vec![];
        for id in names.lineage(from) {
            let scope = &names[id];
            let mut found = self.bind(self.visible_in(id, offset, sought, is_in_inner_scope), sought.space);
            if scope.holds_members() && rules.has_implicit_this && found.is_none() {
                let member = self.members_of_any(&self.this(file, id), sought);
                if is_declared(&member) {
                    found = Some(member);
                } else if rules.is_dynamic && sought.space == Space::CALLABLE {
                    doubts = member;
                } else if !rules.is_dynamic {
                    let is_open = |it: &Target| {
                        matches!(it, Target::UnknownReceiver | Target::Undeclared { has_library_base: true, .. })
                    };
                    may_be_inherited |= member.iter().flatten().any(is_open);
                }
            }
            let is_shared = match scope.kind {
                ScopeKind::Namespace => !std::mem::replace(&mut has_met_namespace, true) || rules.sees_outer_namespaces,
                ScopeKind::File => rules.sharing != Sharing::Imports,
                _ => false,
            };
            let found = found
                .or_else(|| is_shared.then(|| self.shared_name(id, sought)).flatten())
                .or_else(|| self.in_stars(file, id, sought, &mut doubts));
            if let Some(mut found) = found {
                // A local is nearer than any receiver, and an outer class's member or a global is not.
                if is_behind_receiver && !matches!(scope.kind, ScopeKind::Block | ScopeKind::Function) {
                    found.push(vec![Target::UnknownReceiver]);
                }
                if may_be_inherited
                    && scope.holds_members()
                    && defs_of(&found).any(|def| self.role(def) != Role::Type && self.is_member(def))
                {
                    found.push(vec![Target::Outside(Value::LibraryMethod(Value::opaque().into(), sought.word.into()))]);
                }
                return (id, found);
            }
            if scope.has_hidden_receiver && sought.space != Space::TYPE {
                is_behind_receiver = true;
                doubts.push(vec![Target::UnknownReceiver]);
            }
            let ends_search = scope.hides_variables && sought.space == Space::FIELD
                || scope.kind == ScopeKind::Module
                    && sought.space != Space::MACRO
                    && self.has_feature(file, Features::MODULES_HIDE_OUTER_NAMES);
            if ends_search {
                break;
            }
            is_in_inner_scope = true;
        }
        let unbound = self.unbound(sought);
        (FILE_SCOPE, if doubts.is_empty() || is_declared(&unbound) { unbound } else { [doubts, unbound].concat() })
    }

    /// The declarations of a scope that a bare name at `offset` can mean.
    fn visible_in(&self, scope: ScopeId, offset: u32, sought: Sought, is_in_inner_scope: bool) -> Vec<Def> {
        let (names, rules) = (self.names(sought.from), self.rules(sought.from));
        let is_local = matches!(names[scope].kind, ScopeKind::Block | ScopeKind::Function);
        let is_visible = |def: &Def| {
            let it = self.declaration(*def);
            let has_run = it.visible_from <= offset;
            match it.role {
                _ if !it.space.intersects(sought.space) => false,
                Role::TypeParameter => !it.is(Traits::SHADOWS) || has_run && offset < it.block_end,

                _ if names[scope].holds_members() => {
                    self.has_feature(def.file, Features::CLASS_BODIES_ARE_SCOPES)
                        && !is_in_inner_scope
                        && (has_run || it.loop_start <= offset)
                }
                // A Swift argument label is for callers only.
                Role::Variable if it.space == Space::FIELD && !rules.is_dynamic => false,
                _ => has_run || rules.assignment_declares || !is_local && !it.is(Traits::SHADOWS),
            }
        };
        let mut found: Vec<_> = defs(sought.from, names.named_in(scope, sought.word)).filter(is_visible).collect();
        if let Some(&latest) = found.iter().rfind(|&&def| self.declaration(def).is(Traits::SHADOWS)) {
            found = vec![latest];
        }
        found
    }

    /// A name among the members of what a scope imports with stars. A star that cannot be seen into adds to `doubts`.
    pub fn in_stars(&self, file: FileId, scope: ScopeId, sought: Sought, doubts: &mut Meaning) -> Option<Meaning> {
        let stars = &self.names(file)[scope].stars;
        if stars.is_empty() {
            return None;
        }
        let question = Question::Stars(file, scope, sought.word.into(), sought.space.bits());
        let search = || {
            let owners = stars.iter().rev().flat_map(|&star| self.values(file, star));
            let mut unsure = vec![];
            for owner in owners {
                let found = match owner {
                    Value::Module(_)
                        if self.has_feature(file, Features::STARS_SKIP_UNDERSCORES) && sought.word.starts_with('_') =>
                    {
                        continue;
                    }
                    Value::Module(module) => self.in_module(module, self.names(module).exports, sought),
                    Value::Inline(def) => {
                        self.declaration(def).inner.map_or(vec![], |it| self.in_module(def.file, it, sought))
                    }
                    Value::Unknown => only(Target::Unknown),
                    _ => Some(self.members(&owner, sought)).filter(|it| is_declared(it)).unwrap_or_default(),
                };
                if is_declared(&found) {
                    return found;
                }
                unsure.extend(found);
            }
            unsure
        };
        let found = self.answer(&self.known_meanings, question, || only(Target::Unknown), search);
        if is_declared(&found) {
            return Some(found);
        }
        doubts.extend(found);
        None
    }

    /// Where the language lets a name be declared in several places, all those that are one thing with `def`.
    pub fn counterparts(&self, def: Def) -> Vec<Def> {
        let (own, scope) = (self.declaration(def), self.scope_of(def));
        let sought = Sought { word: self.name_of(def), space: own.space, arity: None, from: def.file };
        let mut found = self.in_same_scope(def);
        if sought.word.is_empty() || matches!(own.role, Role::Alias | Role::TypeParameter | Role::Namespace) {
            return found;
        }
        let elsewhere = match (scope.kind, scope.subject, scope.owner) {
            (ScopeKind::Module, Some(augmented), _) => self.members_of_any(&self.values(def.file, augmented), sought),
            (ScopeKind::Type, _, Some(id)) if self.names(def.file)[id].is(Traits::PARTIAL) => {
                let mut parts = self.parts(Def { file: def.file, id });
                if self.has_feature(def.file, Features::REOPENS_TYPES) {
                    let path = |it: Def| self.names(it.file).path_of(self.declaration(it).scope);
                    let others = self
                        .named_in_files(&self.declaring(sought.word, self.family(def.file)), sought.word)
                        .into_iter();
                    parts.extend(
                        others
                            .filter(|&it| path(it) == path(def))
                            .filter_map(|it| Some(Def { id: self.scope_of(it).owner?, ..it })),
                    );
                }
                let scopes = parts.into_iter().filter_map(|part| Some((part.file, self.declaration(part).inner?)));
                let all = scopes.flat_map(|(file, inner)| defs(file, self.names(file).named_in(inner, sought.word)));
                self.bind(all.collect(), own.space).unwrap_or_default()
            }
            _ if self.namespace_of(def).is_some() => {
                let mut shared = self.shared_name(own.scope, sought).unwrap_or_default();
                shared.retain(|binding| binding.iter().any(|it| it.def() == Some(def)) || own.is(Traits::PROTOTYPE));
                shared
            }
            _ => vec![],
        };
        found.extend(defs_of(&elsewhere).filter(|&other| other != def && self.role(other) != Role::Alias));
        found
    }
}
