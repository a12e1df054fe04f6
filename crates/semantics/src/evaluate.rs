//! The values of expressions, as far as types are written down.

use syntax::names::constructs::Mark;
use syntax::names::model::{Expr, ExprId, FILE_SCOPE, Role, ScopeId, ScopeKind, Shape, Traits};
use syntax::names::rules::lists_word;

use super::globals::joined;
use super::language::Features;
use super::resolver::{NameResolver, Question};
use super::value::{Arguments, Binding, Def, FileId, Target, Value, Values, defs_of, merged, unknown};

/// Types nest no deeper, since a recursive generic type would grow without end.
const MAX_NESTING: usize = 6;

/// Type parameters, each with what it stands for.
pub type Substitution = Vec<(Def, Values)>;

pub fn substituted(values: &[Value], by: &Substitution) -> Values {
    fn within(values: &[Value], by: &Substitution, depth: usize) -> Values {
        let inner = |arguments: &Arguments| arguments.iter().map(|it| within(it, by, depth + 1)).collect();
        merged(values.iter().flat_map(|value| match value {
            _ if depth > MAX_NESTING => unknown(),
            Value::Parameter(def) if let Some((_, given)) = by.iter().find(|(known, _)| known == def) => {
                within(given, &vec![], depth)
            }
            Value::Instance(def, arguments) => vec![Value::Instance(*def, inner(arguments))],
            Value::Library(name, arguments) => vec![Value::Library(name.clone(), inner(arguments))],
            Value::Builtin(shape, arguments) => vec![Value::Builtin(*shape, inner(arguments))],
            _ => vec![value.clone()],
        }))
    }
    if by.is_empty() { values.to_vec() } else { within(values, by, 0) }
}

pub fn argument(arguments: &[Values], index: usize) -> Values {
    arguments.get(index).cloned().unwrap_or_else(unknown)
}

impl NameResolver<'_> {
    pub fn values(&self, file: FileId, expression: ExprId) -> Values {
        self.answer(&self.known_values, Question::Values(file, expression), unknown, || self.evaluate(file, expression))
    }

    pub fn values_of_all(&self, file: FileId, expressions: &[ExprId]) -> Values {
        merged(expressions.iter().flat_map(|&expression| self.values(file, expression)))
    }

    fn evaluate(&self, file: FileId, expression: ExprId) -> Values {
        let names = self.names(file);
        let each = |of: ExprId, work: &dyn Fn(&Value) -> Values| merged(self.values(file, of).iter().flat_map(work));
        let evaluated = |arguments: &[ExprId]| arguments.iter().map(|&it| self.values(file, it)).collect::<Arguments>();
        match &names[expression] {
            Expr::Unknown => unknown(),
            Expr::Nothing => vec![],
            Expr::Primitive => vec![Value::Primitive],
            Expr::Root => vec![Value::Path("".into())],
            Expr::Name { scope, offset, .. } if self.rules(file).assignment_declares => {
                let meaning = self.meaning(file, expression);
                self.values_of(
                    &meaning.into_iter().map(|it| self.reaching(it, file, *scope, *offset)).collect::<Vec<_>>(),
                )
            }
            Expr::Name { .. } | Expr::Member { .. } | Expr::Keyword { .. } | Expr::Key { .. } | Expr::Either(..) => {
                self.values_of(&self.meaning(file, expression))
            }
            Expr::Declared(id) => self.values_of(&[self.expand(vec![Def { file, id: *id }], None)]),
            Expr::Module(specifier) => vec![self.module(file, &names[*specifier])],
            Expr::This(scope) => self.this(file, *scope),
            Expr::ThisType(scope) => {
                let as_type = |this| if let Value::Instance(def, _) = this { Value::Type(def) } else { this };
                self.this(file, *scope).into_iter().map(as_type).collect()
            }
            Expr::Super(scope) => {
                let bases = merged(self.this(file, *scope).iter().flat_map(|this| self.bases(this)));
                if bases.is_empty() { vec![Value::opaque()] } else { bases }
            }
            Expr::Instance { of, arguments } => each(*of, &|of| self.instance(file, of, evaluated(arguments))),
            Expr::Builtin { shape, arguments } => vec![Value::Builtin(*shape, evaluated(arguments))],
            Expr::Call { callee, arguments } => each(*callee, &|callee| self.result(file, callee, arguments)),
            Expr::Expected { callee, index } => {
                each(*callee, &|callee| self.expected(file, callee, usize::from(*index)))
            }
            Expr::Element(whole) => each(*whole, &|whole| {
                self.held(whole, |shape, all| match shape {
                    Shape::Map if self.has_feature(file, Features::LOOPS_GIVE_KEYS) => argument(all, 0),
                    Shape::Map => vec![Value::Builtin(Shape::Tuple, all.clone())],
                    Shape::Tuple => merged(all.iter().flatten().cloned()),
                    _ => argument(all, 0),
                })
            }),
            Expr::Subscript(whole) => each(*whole, &|whole| {
                self.held(whole, |shape, all| match shape {
                    Shape::Tuple => merged(all.iter().flatten().cloned()),
                    _ => argument(all, usize::from(shape == Shape::Map)),
                })
            }),
            Expr::Part(whole, index) => each(*whole, &|whole| match whole {
                // The results of a library's function in Go.
                Value::Library(..) if whole.is_foreign() && self.rules(file).has_opaque_library_results => {
                    vec![Value::opaque()]
                }
                _ => self.held(whole, |shape, all| {
                    argument(all, if shape == Shape::Sequence { 0 } else { usize::from(*index) })
                }),
            }),
            Expr::Unwrapped(source) => each(*source, &|pending| match pending {
                Value::Instance(def, _)
                    if !matches!(names[*source], Expr::This(_))
                        && self.names(def.file).constructs.marked(Mark::ArrowOperator).next().is_some() =>
                {
                    unknown()
                }
                Value::Builtin(Shape::Pending, arguments) => argument(arguments, 0),
                // Rust's `?` on a library's alias of `Result`, or C++'s `->` on an iterator.
                Value::Library(..) if !self.rules(file).has_opaque_library_results => unknown(),
                _ => vec![pending.clone()],
            }),
            Expr::Union(parts) => self.values_of_all(file, parts),
        }
    }

    /// What `take` gives of the built-in container that `whole` is, or is a subtype of.
    fn held(&self, whole: &Value, take: impl Fn(Shape, &Arguments) -> Values) -> Values {
        let mut current = whole.clone();
        for _ in 0..MAX_NESTING {
            current = match &current {
                Value::Builtin(Shape::Pointer, inner)
                    if let [[only @ Value::Builtin(shape, _)]] =
                        &inner.iter().map(Vec::as_slice).collect::<Vec<_>>()[..]
                        && *shape != Shape::Pointer =>
                {
                    only.clone()
                }
                Value::Builtin(shape, arguments) => return take(*shape, arguments),
                Value::Primitive => return vec![Value::Primitive],
                Value::Instance(..) if let Some(base) = self.bases(&current).into_iter().next() => base,
                _ => break,
            };
        }
        unknown()
    }

    /// Leaves out of a variable's assignments those that a later one has surely replaced by `offset`.
    fn reaching(&self, mut binding: Binding, file: FileId, scope: ScopeId, offset: u32) -> Binding {
        let names = self.names(file);
        let body = names.lineage(scope).find(|&outer| names[outer].kind != ScopeKind::Block).unwrap_or(FILE_SCOPE);
        let own = |target: &Target| {
            target.def().filter(|def| def.file == file).map(|def| &names[def.id]).filter(|it| it.scope == body)
        };
        let is_typed =
            |target: &Target| own(target).is_some_and(|it| it.written_type.is_some() && it.role != Role::Function);
        let sure = binding.iter().filter_map(own).filter(|it| it.visible_from <= offset && offset < it.block_end);
        if let Some(from) = sure.map(|it| it.visible_from).max() {
            let keeps = |target: &Target| {
                own(target).is_none_or(|it| {
                    (from..=offset).contains(&it.visible_from)
                        || it.loop_start <= offset && it.visible_from > from
                        || it.role == Role::Function
                })
            };
            let typed: Binding = binding.iter().filter(|target| is_typed(target)).cloned().collect();
            binding.retain(keeps);
            // A written type holds for every assignment whose own type is not known.
            if !typed.is_empty() && self.values_of(std::slice::from_ref(&binding)).contains(&Value::Unknown) {
                return typed;
            }
        }
        binding
    }

    pub fn values_of(&self, meaning: &[Binding]) -> Values {
        let is_typed = |def: Def| self.declaration(def).written_type.is_some() && self.role(def) == Role::Field;
        let has_type = defs_of(meaning).any(is_typed) && meaning.len() == 1;
        merged(meaning.iter().flatten().flat_map(|target| match target {
            // One annotation speaks for all of a Python field's assignments, and a Go field for its embedded type.
            Target::Declared(def, _) if has_type && !is_typed(*def) => vec![],
            Target::Declared(def, receiver) => self.value_of(*def, receiver.as_ref()),
            Target::Outside(value) | Target::Unbound(value) => vec![value.clone()],
            _ => unknown(),
        }))
    }

    pub fn value_of(&self, def: Def, receiver: Option<&Value>) -> Values {
        let it = self.declaration(def);
        match it.role {
            Role::Alias => vec![],
            Role::Type | Role::TypeAlias | Role::TypeParameter => vec![Value::Type(def)],
            Role::Namespace => vec![Value::Path(
                joined(&self.names(def.file).path_of(it.scope).unwrap_or_default(), self.name_of(def)).into(),
            )],
            Role::Module if it.inner.is_some() => vec![Value::Inline(def)],
            Role::Function if !it.is(Traits::PROPERTY) => vec![Value::Function(def, receiver.cloned().map(Into::into))],
            Role::Macro => unknown(),
            _ => substituted(&self.declared_values(def), &self.substitution(def, receiver)),
        }
    }

    /// What a variable holds or a function returns.
    pub fn declared_values(&self, def: Def) -> Values {
        let it = self.declaration(def);
        match it.written_type {
            Some(written) => self.values(def.file, written),
            None if it.is(Traits::INJECTED)
                && let Some(given) = self.language(def.file).injected_values(self, def) =>
            {
                given
            }
            None if it.values.is_empty() => unknown(),
            None => self.values_of_all(def.file, &it.values),
        }
    }

    /// What the type parameters around a member stand for in `receiver`.
    pub fn substitution(&self, member: Def, receiver: Option<&Value>) -> Substitution {
        let Some(Value::Instance(_, actual) | Value::Library(_, actual) | Value::Builtin(_, actual)) = receiver else {
            return vec![];
        };
        let this = self.this(member.file, self.declaration(member).scope);
        let [Value::Instance(_, formal) | Value::Library(_, formal) | Value::Builtin(_, formal)] = &this[..] else {
            return vec![];
        };
        let pair = |(index, formal): (usize, &Values)| match formal[..] {
            [Value::Parameter(def)] => Some((def, argument(actual, index))),
            _ => None,
        };
        formal.iter().enumerate().filter_map(pair).collect()
    }

    /// An instance of the type whose members are in `scope`.
    pub fn this(&self, file: FileId, scope: ScopeId) -> Values {
        let scope = &self.names(file)[scope];
        match (scope.subject, scope.owner) {
            (Some(subject), _) => self.values(file, subject),
            (_, Some(id)) => vec![self.own_instance(Def { file, id })],
            _ => unknown(),
        }
    }

    pub fn own_instance(&self, def: Def) -> Value {
        Value::Instance(def, self.inside(def, Role::TypeParameter).map(|it| vec![Value::Parameter(it)]).collect())
    }

    pub fn type_arguments(&self, def: Def, arguments: &[Values]) -> Substitution {
        self.inside(def, Role::TypeParameter).enumerate().map(|(index, it)| (it, argument(arguments, index))).collect()
    }

    pub fn instance(&self, file: FileId, of: &Value, arguments: Arguments) -> Values {
        let rules = self.rules(file);
        match of {
            Value::Type(def) => match self.role(*def) {
                Role::TypeParameter => vec![Value::Parameter(*def)],
                Role::TypeAlias => substituted(&self.declared_values(*def), &self.type_arguments(*def, &arguments)),
                _ => vec![Value::Instance(*def, arguments)],
            },
            Value::Function(def, _) if self.has_feature(file, Features::FUNCTIONS_CONSTRUCT) => {
                vec![Value::Instance(*def, arguments)]
            }
            // A TypeScript enum, a namespace that is merged with a type, or the module around `module.exports = A`.
            Value::Inline(_) | Value::Module(_) => vec![],
            Value::Path(path) => {
                let name = path.rsplit('.').next().unwrap_or("");
                vec![match rules.containers.shape_of(name) {
                    _ if lists_word(rules.containers.top_types, name) => Value::Unknown,
                    Some(shape) => Value::Builtin(
                        shape,
                        if arguments.is_empty() { [unknown(), unknown()].into() } else { arguments },
                    ),
                    None => Value::Library(name.into(), arguments),
                }]
            }
            _ if rules.is_dynamic => unknown(),
            _ => vec![of.clone()],
        }
    }
}
