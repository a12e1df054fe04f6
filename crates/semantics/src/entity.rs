//! One symbol, as all the declarations that share its name and must keep sharing it.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use base::text::Span;
use syntax::names::model::{Role, Traits};
use syntax::names::rules::Conformance;

use super::files::defs;
use super::resolver::NameResolver;
use super::value::Value;
use super::value::{Def, FileId};

pub struct Entity {
    /// As its uses spell it.
    pub name: String,
    /// Where the name of its main declaration stands.
    pub file: FileId,
    pub span: Span,
    /// Empty in a language whose scopes are not read, where a name is all there is to go by.
    pub declarations: BTreeSet<Def>,
    /// In such a language: whether nothing else defines the name.
    pub is_defined_once: bool,
    /// The other functions of its name in its scope are other symbols.
    pub is_one_overload: bool,
    /// A running server is also asked about the uses that seem to be another's, as it is before a rename.
    pub is_checked_throughout: bool,
    /// The members of other types that may stand in for it, or it for them.
    pub doubtful: OnceCell<BTreeSet<Def>>,
    /// Every other declaration of the name in the workspace.
    pub namesakes: OnceCell<Vec<Def>>,
}

impl Entity {
    pub fn by_name(name: &str, file: FileId, span: Span, is_defined_once: bool) -> Self {
        let (doubtful, namesakes) = Default::default();
        Self {
            name: name.to_owned(),
            file,
            span,
            declarations: BTreeSet::new(),
            is_defined_once,
            is_one_overload: false,
            is_checked_throughout: false,
            doubtful,
            namesakes,
        }
    }

    pub fn checked_throughout(self) -> Self {
        Self { is_checked_throughout: true, ..self }
    }

    /// The symbol, once it is known that only these members of other types may stand in for it.
    pub fn with_doubts(self, doubtful: BTreeSet<Def>) -> Self {
        Self { doubtful: doubtful.into(), ..self }
    }

    /// The symbol as the uses that a rename has left still call it.
    pub fn formerly(self, name: &str) -> Self {
        Self { declarations: self.declarations, ..Self::by_name(name, self.file, 0..0, false) }
    }
}

impl NameResolver<'_> {
    pub fn entity(&self, main: Def) -> Entity {
        let declarations = self.group(main);
        Entity { declarations, ..Entity::by_name(self.name_of(main), main.file, self.declaration(main).span(), false) }
    }

    /// One of a function's overloads, with those that override it. Any other symbol comes whole.
    pub fn one_overload(&self, main: Def) -> Entity {
        let whole = self.entity(main);
        if self.role(main) != Role::Function
            || !self.rules(main.file).has_overloads
            || self.rules(main.file).conformance != Conformance::Inheritance
        {
            return whole;
        }
        let count = |def: Def| self.inside(def, Role::Parameter).count();
        let alike: Vec<_> = whole.declarations.iter().copied().filter(|&def| count(def) == count(main)).collect();
        // An override of a generic method spells other types where that has type parameters.
        let is_generic = |def: Def| -> Vec<bool> {
            let holds_variable = |it| self.declared_values(it).iter().any(Value::holds_type_parameter);
            self.inside(def, Role::Parameter).map(holds_variable).collect()
        };
        let may_override = |one: Def, other: Def| {
            let is_beside = one.file == other.file && self.declaration(one).scope == self.declaration(other).scope;
            let (types, generic) = (
                self.parameter_types(one).into_iter().zip(self.parameter_types(other)),
                is_generic(one).into_iter().zip(is_generic(other)),
            );
            types.zip(generic).all(|((own, theirs), generic)| own == theirs || !is_beside && (generic.0 || generic.1))
        };
        let (mut declarations, mut waiting) = (BTreeSet::from([main]), vec![main]);
        while let Some(def) = waiting.pop() {
            for &other in alike.iter().filter(|&&other| may_override(def, other)) {
                let is_rival = |own: &Def| {
                    own.file == other.file
                        && self.declaration(*own).scope == self.declaration(other).scope
                        && !may_override(*own, other)
                };
                if !declarations.iter().any(is_rival) && declarations.insert(other) {
                    waiting.push(other);
                }
            }
        }
        Entity { is_one_overload: declarations.len() < whole.declarations.len(), declarations, ..whole }
    }

    /// The same name in the files that declare the same module again, such as its typings.
    fn in_companions(&self, def: Def) -> Vec<Def> {
        let place =
            |def: Def| (!self.is_local(def)).then(|| self.names(def.file).path_of(self.declaration(def).scope))?;
        let paths = self.language(def.file).companions(self.file(def.file).path.real());
        let files: Vec<_> =
            paths.iter().filter(|path| self.vfs.is_file(path)).filter_map(|path| self.load(path)).collect();
        let mut found = self.named_in_files(&files, self.name_of(def));
        found.retain(|&other| self.role(other) != Role::Alias && place(def).is_some() && place(other) == place(def));
        found
    }

    /// The symbol together with other declarations, and all that those must keep a name with.
    pub fn joined(&self, entity: &Entity, others: &[Def]) -> Entity {
        let mut declarations = entity.declarations.clone();
        for &other in others {
            if !declarations.contains(&other) && !entity.is_one_overload {
                declarations.extend(self.group(other));
            }
        }
        Entity {
            declarations,
            is_one_overload: entity.is_one_overload,
            is_checked_throughout: entity.is_checked_throughout,
            ..Entity::by_name(&entity.name, entity.file, entity.span.clone(), entity.is_defined_once)
        }
    }

    fn all_named_as(&self, def: Def) -> Vec<Def> {
        let named = |word: &String| {
            let mut files = self.declaring(word, self.family(def.file)).to_vec();
            if !files.contains(&def.file) {
                files.push(def.file);
            }
            self.named_in_files(&files, word)
        };
        self.spellings_of(def).iter().flat_map(named).collect()
    }

    fn group(&self, main: Def) -> BTreeSet<Def> {
        let is_thorough = self.is_exhaustive(self.name_of(main));
        let (mut group, mut waiting) = (BTreeSet::new(), vec![main]);
        // Each member of that name, with those that it overrides.
        let members = OnceCell::new();
        let all_members = || {
            let named = self.all_named_as(main).into_iter().filter(|&def| self.is_member(def));
            named.map(|def| (def, self.overridden(def))).collect::<Vec<_>>()
        };
        while let Some(def) = waiting.pop() {
            if !group.insert(def) {
                continue;
            }
            let twins = defs(def.file, self.names(def.file).named(self.name_of(def)));
            waiting.extend(twins.filter(|&it| self.declaration(it).span() == self.declaration(def).span()));
            waiting.extend(self.counterparts(def));
            waiting.extend(self.same_parameters(def));
            waiting.extend(self.in_companions(def));
            waiting.extend(self.language(def.file).tied_declarations(self, def));
            if !self.is_member(def) {
                continue;
            }
            let members = members.get_or_init(all_members);
            waiting.extend(self.overridden(def));
            let outside = || members.iter().filter(|(other, _)| !group.contains(other));
            waiting.extend(outside().filter(|(_, overridden)| overridden.contains(&def)).map(|(other, _)| *other));
            if self.rules(def.file).conformance == Conformance::MethodSets {
                let is_tied =
                    |other: &Def| self.satisfies(def, *other, is_thorough) || self.satisfies(*other, def, is_thorough);
                waiting.extend(outside().map(|(other, _)| *other).filter(is_tied));
            } else if is_thorough && self.is_overridable(def) && outside().any(|(other, _)| !waiting.contains(other)) {
                // A class may take from one base the member that another base asks for.
                let subtypes = self.owner_of(def).map(|owner| self.subtypes(owner)).unwrap_or_default();
                waiting.extend(
                    self.like_members(&subtypes.into_iter().map(|it| self.own_instance(it)).collect::<Vec<_>>(), def),
                );
            }
        }
        group
    }

    /// Where callers may name a parameter, it keeps one name in every override of its function.
    fn same_parameters(&self, def: Def) -> Vec<Def> {
        let is_public = self.role(def) == Role::Parameter && self.rules(def.file).has_named_arguments;
        let function = self.scope_of(def).owner.map(|id| Def { id, ..def });
        let Some(function) = function.filter(|&it| is_public && !self.name_of(it).is_empty()) else { return vec![] };
        let is_receiver = matches!(self.name_of(def), "self" | "cls");
        let all = if self.is_overridable(function) && !is_receiver {
            self.group(function)
        } else {
            self.in_same_scope(function).into_iter().collect()
        };
        all.into_iter()
            .flat_map(|it| self.inside(it, Role::Parameter))
            .filter(|&it| self.name_of(it) == self.name_of(def))
            .collect()
    }

    pub fn namesakes<'e>(&self, entity: &'e Entity) -> &'e [Def] {
        entity.namesakes.get_or_init(|| {
            let files = self.declaring(&entity.name, self.family(entity.file));
            let mut found = self.named_in_files(&files, &entity.name);
            found.retain(|def| !entity.declarations.contains(def));
            found
        })
    }

    pub fn doubtful<'e>(&self, entity: &'e Entity) -> &'e BTreeSet<Def> {
        entity.doubtful.get_or_init(|| {
            let own: Vec<_> = entity.declarations.iter().copied().filter(|&def| self.is_member(def)).collect();
            if own.is_empty() {
                return BTreeSet::new();
            }
            let may_be_tied =
                |other: &Def| own.iter().any(|&def| self.may_stand_in(*other, def) || self.may_stand_in(def, *other));
            self.namesakes(entity).iter().copied().filter(may_be_tied).collect()
        })
    }

    /// A declaration of it whose name a library may have dictated.
    pub fn library_override(&self, entity: &Entity) -> Option<Def> {
        let has = |traits| entity.declarations.iter().copied().find(|&def| self.declaration(def).is(traits));
        let of_plugin = has(Traits::INJECTED).filter(|_| has(Traits::FIXTURE).is_none());
        of_plugin.or_else(|| entity.declarations.iter().copied().find(|&def| self.may_override_library(def)))
    }
}
