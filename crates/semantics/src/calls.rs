//! What a call gives, what it expects, and the parameter that a named argument stands for.

use syntax::names::model::{ANY, ExprId, Role, Shape, Space, Traits};
use syntax::names::rules::lists_word;

use super::evaluate::{argument, substituted};
use super::files::defs;
use super::language::Features;
use super::resolver::NameResolver;
use super::value::{
    Arguments, Def, FileId, Meaning, Sought, Target, Value, Values, is_declared, merged, only, unknown,
};

/// The elements of a sequence, or the values of a map.
fn elements(shape: Shape, arguments: &Arguments) -> Values {
    argument(arguments, usize::from(shape == Shape::Map))
}

impl NameResolver<'_> {
    pub fn result(&self, file: FileId, callee: &Value, arguments: &[ExprId]) -> Values {
        let rules = self.rules(file);
        let given = |index: usize| arguments.get(index).map_or_else(unknown, |&it| self.values(file, it));
        let of_library = || {
            let is_opaque = rules.has_opaque_library_results
                && callee.is_foreign()
                && (0..arguments.len()).flat_map(given).all(|it| it.is_foreign());
            vec![if is_opaque { Value::opaque() } else { Value::Unknown }]
        };
        match callee {
            Value::Function(def, receiver) => {
                let mut by = self.substitution(*def, receiver.as_deref());
                for variable in self.inside(*def, Role::TypeParameter) {
                    let mut parameters = self.inside(*def, Role::Parameter);
                    let source = parameters.position(|it| self.declared_values(it) == [Value::Parameter(variable)]);
                    by.push((variable, source.map_or_else(unknown, given)));
                }
                let result = substituted(&self.declared_values(*def), &by);
                let is_wrapped = result.iter().any(|it| matches!(it, Value::Builtin(Shape::Pending, _)));
                let is_pending = self.declaration(*def).is(Traits::ASYNC)
                    && (!is_wrapped || self.has_feature(file, Features::ASYNC_ALWAYS_WRAPS));
                if is_pending { vec![Value::Builtin(Shape::Pending, [result].into())] } else { result }
            }
            Value::Type(_) => self.instance(file, callee, [].into()),
            Value::Instance(..) | Value::Parameter(_) => match self.as_function(callee) {
                Some(function) => self.result(file, &function, arguments),
                None => unknown(),
            },
            Value::Module(_) | Value::Inline(_) => vec![],
            Value::Path(path) => {
                self.language(file).library_result(self, file, path, &|| given(0)).unwrap_or_else(|| {
                    let shape = rules.containers.shape_of(path.rsplit('.').next().unwrap_or(""));
                    shape.map_or_else(of_library, |shape| vec![Value::Builtin(shape, [unknown(), unknown()].into())])
                })
            }
            Value::LibraryMethod(receiver, name) if let Value::Builtin(shape, held) = &**receiver => {
                let (containers, inner) = (&rules.containers, elements(*shape, held));
                match &**name {
                    _ if lists_word(containers.element_methods, name) => inner,
                    _ if lists_word(containers.view_methods, name) => vec![(**receiver).clone()],
                    _ if lists_word(containers.values_methods, name) => {
                        vec![Value::Builtin(Shape::Sequence, [inner].into())]
                    }
                    "items" | "entries" if *shape == Shape::Map => {
                        vec![Value::Builtin(Shape::Sequence, [vec![Value::Builtin(Shape::Tuple, held.clone())]].into())]
                    }
                    _ => of_library(),
                }
            }
            _ => of_library(),
        }
    }

    /// The signature of a type that can be called: a Go `func` type, or an interface with a call signature.
    fn as_function(&self, value: &Value) -> Option<Value> {
        self.ancestry(value).into_iter().find(|base| matches!(base, Value::Function(..)))
    }

    /// What a callee takes at a position.
    pub fn expected(&self, file: FileId, callee: &Value, index: usize) -> Values {
        match callee {
            Value::Function(def, receiver) => {
                let all: Vec<_> = self.inside(*def, Role::Parameter).collect();
                let rest =
                    all.last().filter(|&&last| index + 1 >= all.len() && self.declaration(last).is(Traits::REST));
                let Some(&parameter) = rest.or(all.get(index)) else { return vec![] };
                let mut by = self.substitution(*def, receiver.as_deref());
                by.extend(self.inside(*def, Role::TypeParameter).map(|it| (it, self.bound(it))));
                let taken = substituted(&self.declared_values(parameter), &by);
                merged(taken.into_iter().flat_map(|value| match value {
                    Value::Builtin(shape, held) if rest.is_some() => elements(shape, &held),
                    // A callback's own parameters are in terms of the receiver's.
                    Value::Function(callback, None) if !by.is_empty() && self.name_of(callback).is_empty() => {
                        let takes = self
                            .inside(callback, Role::Parameter)
                            .map(|it| substituted(&self.declared_values(it), &by));
                        vec![Value::Callback(takes.collect())]
                    }
                    _ => vec![value],
                }))
            }
            Value::Type(_) => {
                // An inherited constructor takes what its class's type parameters stand for in this one.
                let as_functions = |instance: Value| {
                    let ancestry = self.ancestry(&instance);
                    self.constructors(&instance).into_iter().map(move |def| {
                        let is_owner =
                            |it: &&Value| matches!(it, Value::Instance(owner, _) if Some(*owner) == self.owner_of(def));
                        Value::Function(def, ancestry.iter().skip(1).find(is_owner).cloned().map(Into::into))
                    })
                };
                let constructors = self.instance(file, callee, [].into()).into_iter().flat_map(as_functions);
                let found = merged(constructors.flat_map(|it| self.expected(file, &it, index)));
                if found.is_empty() { unknown() } else { found }
            }
            Value::Instance(..) | Value::Parameter(_) => {
                self.as_function(callee).map_or_else(unknown, |function| self.expected(file, &function, index))
            }
            Value::Callback(given) => argument(given, index),
            Value::Module(_) | Value::Inline(_) | Value::Primitive => vec![],
            Value::LibraryMethod(receiver, name) if let Value::Builtin(shape, held) = &**receiver => {
                let (containers, inner) = (&self.rules(file).containers, elements(*shape, held));
                match (lists_word(containers.callback_methods, name), lists_word(containers.adding_methods, name)) {
                    (true, _) if *shape == Shape::Map && !self.has_feature(file, Features::CALLBACKS_GET_VALUES) => {
                        vec![Value::Callback(held.clone())]
                    }
                    (true, _) if &**name == "sort" => vec![Value::Callback([inner.clone(), inner].into())],
                    (true, _) => vec![Value::Callback([inner].into())],
                    (_, true) => inner,
                    _ => unknown(),
                }
            }
            _ => unknown(),
        }
    }

    /// The last name in the written type of each of a function's parameters, without its type arguments.
    pub fn parameter_types(&self, function: Def) -> Vec<&str> {
        let file = self.file(function.file);
        let parameters = file.names.constructs.parameters_of(function.id).into_iter().flat_map(|list| &list.parameters);
        let written = parameters.map(|it| it.written_type.clone().map_or("", |span| &file.text[span]));
        written.map(|text| text.split('<').next().unwrap_or(text).rsplit('.').next().unwrap_or(text)).collect()
    }

    pub fn bound(&self, type_parameter: Def) -> Values {
        self.declared_values(type_parameter)
    }

    /// The constructors that one declaration of a type has itself.
    pub fn own_constructors(&self, class: Def) -> impl Iterator<Item = Def> {
        self.inside(class, Role::Function).filter(|&it| self.declaration(it).is(Traits::CONSTRUCTOR))
    }

    /// The constructors of a type, or else of its nearest base that has any.
    pub fn constructors(&self, instance: &Value) -> Vec<Def> {
        let own = |ancestor: Value| {
            let Value::Instance(def, _) = ancestor else { return None };
            let found: Vec<_> = self.parts(def).into_iter().flat_map(|part| self.own_constructors(part)).collect();
            (!found.is_empty()).then_some(found)
        };
        self.ancestry(instance).into_iter().find_map(own).unwrap_or_default()
    }

    pub fn keyword(&self, file: FileId, word: &str, callee: ExprId) -> Meaning {
        let in_function = |def: Def| -> Meaning {
            let inner = self.declaration(def).inner.map_or(&[][..], |scope| self.names(def.file).named_in(scope, word));
            let is_label = |it: &Def| self.declaration(*it).space == Space::FIELD && self.role(*it) == Role::Variable;
            let mut found = defs(def.file, inner).filter(|it| self.role(*it) == Role::Parameter || is_label(it));
            match found.next() {
                Some(parameter) => only(Target::Declared(parameter, None)),
                None if self.rules(file).is_dynamic => only(Target::UnknownKeyword { is_forwarded: true }),
                None => vec![],
            }
        };
        let in_callee = |callee: Value| match callee {
            Value::Function(def, _) => in_function(def),
            Value::Type(_) | Value::Instance(..) => {
                let instances =
                    if let Value::Type(_) = callee { self.instance(file, &callee, [].into()) } else { vec![callee] };
                let parameters: Meaning =
                    instances.iter().flat_map(|it| self.constructors(it)).flat_map(in_function).collect();
                // A dataclass, a record or a model takes its fields.
                let mut fields = self.members_of_any(&instances, Sought { word, space: ANY, arity: None, from: file });
                fields.retain(|it| it.iter().filter_map(Target::def).any(|def| self.role(def) == Role::Field));
                match (is_declared(&parameters), is_declared(&fields)) {
                    (false, true) if parameters.is_empty() => fields,
                    (false, _) => only(Target::UnknownKeyword { is_forwarded: true }),
                    _ => parameters,
                }
            }
            _ if callee.is_foreign() || matches!(callee, Value::LibraryMethod(..)) => {
                only(Target::Outside(Value::Unknown))
            }
            _ => only(Target::UnknownKeyword { is_forwarded: false }),
        };
        let found: Meaning = self.values(file, callee).into_iter().flat_map(in_callee).collect();
        if found.is_empty() { only(Target::UnknownKeyword { is_forwarded: false }) } else { found }
    }
}
