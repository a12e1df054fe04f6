//! JavaScript's functions and classes.

use oxc_ast::ast::*;
use oxc_ast_visit::Visit;
use oxc_span::GetSpan;

use super::expressions::key_name;
use super::reader::{Reader, This};
use crate::languages::javascript::Dialect;
use crate::names::constructs::{Parameter, ParameterKind, ParameterList};
use crate::names::model::{DeclarationId, Expr, ExprId, NOTHING, Role, ScopeKind, Shape, Space, Traits, UNKNOWN};

/// The parts that functions, methods, signatures and function types share.
pub struct Signature<'s, 'a> {
    pub type_parameters: Option<&'s TSTypeParameterDeclaration<'a>>,
    pub parameters: &'s FormalParameters<'a>,
    pub result: Option<&'s TSTypeAnnotation<'a>>,
}

impl Reader<'_> {
    /// Call it inside the function. Parameters with no written type take the `expected` function's.
    pub fn signature(&mut self, id: DeclarationId, signature: Signature, expected: ExprId) {
        signature.type_parameters.iter().for_each(|list| self.visit_ts_type_parameter_declaration(list));
        self.note_parameters(id, signature.parameters);
        for (index, parameter) in signature.parameters.items.iter().enumerate() {
            self.visit_decorators(&parameter.decorators);
            let written = self.annotation(parameter.type_annotation.as_deref());
            let default = parameter.initializer.as_ref().map(|it| self.value(it, written.unwrap_or(UNKNOWN)));
            let inferred = default.filter(|default| self.dialect != Dialect::JavaScript && *default != NOTHING);
            let value = written.or(inferred).unwrap_or_else(|| self.expected(expected, index));
            let named = self.bind(&parameter.pattern, value, self.scope);
            let own = named.unwrap_or_else(|| self.anonymous(&parameter.span, Role::Parameter));
            (self[own].role, self[own].written_type) = (Role::Parameter, written);
            self[own].traits.set(Traits::OPTIONAL, parameter.optional || default.is_some());
            if let (Some(name), true) = (parameter.pattern.get_binding_identifier(), parameter.has_modifier()) {
                self.parameter_property(name, value, parameter.accessibility);
            }
        }
        if let Some(rest) = &signature.parameters.rest {
            let written = self.annotation(rest.type_annotation.as_deref());
            let value = written.unwrap_or_else(|| self.builtin(Shape::Sequence, vec![UNKNOWN]));
            if let Some(own) = self.bind(&rest.rest.argument, value, self.scope) {
                (self[own].role, self[own].traits) = (Role::Parameter, Traits::REST);
            }
        }
        self[id].written_type = self.annotation(signature.result);
        // The members that a type guard looks for on its `any` are those of the type that it vouches for.
        if let Some(TSType::TSTypePredicate(guard)) = signature.result.map(|it| &it.type_annotation)
            && let Some(tested) = self.declared_in(self.scope, self.text(&guard.parameter_name.span()))
            && self[tested].written_type == Some(UNKNOWN)
        {
            self[tested].written_type = self.annotation(guard.type_annotation.as_deref());
        }
        if self[id].written_type.is_none() && expected != UNKNOWN {
            let result = self.result_of(expected, vec![]);
            self.base(result);
        }
    }

    fn note_parameters(&mut self, function: DeclarationId, list: &FormalParameters) {
        let type_of = |it: Option<&TSTypeAnnotation>| it.map(|it| self.span(&it.type_annotation.span()));
        let plain = list.items.iter().map(|it| Parameter {
            span: self.span(&it.span),
            name: self.span(&it.pattern.span()),
            kind: if it.optional { ParameterKind::Optional } else { ParameterKind::Plain },
            written_type: type_of(it.type_annotation.as_deref()),
            default: it.initializer.as_ref().map(|value| self.span(&value.span())),
        });
        let rest = list.rest.iter().map(|it| Parameter {
            span: self.span(&it.span),
            name: self.span(&it.rest.argument.span()),
            kind: ParameterKind::Rest,
            written_type: type_of(it.type_annotation.as_deref()),
            default: None,
        });
        let (span, parameters) = (self.span(&list.span), plain.chain(rest).collect());
        self.names.constructs.parameter_lists.push(ParameterList { function, span, parameters, takes_instance: false });
    }

    /// What the function that is being read should return. A function's scope keeps that as its base.
    pub fn expected_result(&mut self) -> ExprId {
        let Some(id) = self.function() else { return UNKNOWN };
        let from_context = self[id].inner.and_then(|scope| self[scope].bases.first().copied());
        self[id].written_type.or(from_context).map_or(UNKNOWN, |result| self.add(Expr::Unwrapped(result)))
    }

    fn parameter_property(&mut self, name: &BindingIdentifier, value: ExprId, access: Option<TSAccessibility>) {
        if let Some(class) = self.enclosing(|scope| scope.kind == ScopeKind::Type) {
            let id = self.in_scope(class, |it| it.declare_called(&name.name, &name.span, Role::Field, Space::DATA));
            self[id].values.push(value);
            self[id].traits.set(Traits::FILE_PRIVATE, access == Some(TSAccessibility::Private));
        }
    }

    fn function_body(&mut self, id: DeclarationId, it: &Function, expected: ExprId, this: This) -> ExprId {
        self[id].traits.set(Traits::ASYNC, it.r#async);
        self.inside(id, |reader| {
            let (type_parameters, result) = (it.type_parameters.as_deref(), it.return_type.as_deref());
            reader.signature(id, Signature { type_parameters, parameters: &it.params, result }, expected);
            let written = it.this_param.as_ref().and_then(|this| reader.annotation(this.type_annotation.as_deref()));
            reader.this = written.map_or(this, This::of);
            it.body.iter().for_each(|body| reader.visit_function_body(body));
            if it.generator || it.body.is_none() {
                reader.returns(UNKNOWN);
            }
        })
    }

    pub fn function_declaration(&mut self, it: &Function) -> ExprId {
        let Some(name) = &it.id else { return self.function_expression(it, UNKNOWN, This::UNKNOWN) };
        let id = self.declare(&name.span, Role::Function, Space::DATA);
        self.scoped(|reader| {
            // In plain JavaScript, a function with a capital is a constructor.
            let mut this = This::UNKNOWN;
            if reader.dialect == Dialect::JavaScript && name.name.starts_with(char::is_uppercase) {
                let value = reader.instance_of(id);
                this = This { value, members: Some(reader.open_extension(value)) };
            }
            reader.function_body(id, it, UNKNOWN, this)
        })
    }

    pub fn function_expression(&mut self, it: &Function, expected: ExprId, this: This) -> ExprId {
        self.scoped(|reader| {
            reader.open(ScopeKind::Block);
            let id = match &it.id {
                Some(name) => reader.declare(&name.span, Role::Function, Space::DATA),
                None => reader.anonymous(&it.span, Role::Function),
            };
            reader.function_body(id, it, expected, this)
        })
    }

    pub fn arrow(&mut self, it: &ArrowFunctionExpression, expected: ExprId) -> ExprId {
        let id = self.anonymous(&it.span, Role::Function);
        self[id].traits.set(Traits::ASYNC, it.r#async);
        self.inside(id, |reader| {
            let (type_parameters, result) = (it.type_parameters.as_deref(), it.return_type.as_deref());
            reader.signature(id, Signature { type_parameters, parameters: &it.params, result }, expected);
            if let Some(expression) = it.body.as_expression() {
                let wanted = reader.expected_result();
                reader[id].values = vec![reader.value(expression, wanted)];
            } else {
                reader.visit_arrow_function_body(&it.body);
            }
        })
    }

    pub fn class(&mut self, it: &Class) -> ExprId {
        self.visit_decorators(&it.decorators);
        self.scoped(|reader| {
            if it.is_expression() {
                reader.open(ScopeKind::Block);
            }
            let id = match &it.id {
                Some(name) => reader.declare(&name.span, Role::Type, Space::DATA | Space::TYPE),
                None => reader.anonymous(&it.span, Role::Type),
            };
            reader.inside(id, |reader| {
                it.type_parameters.iter().for_each(|list| reader.visit_ts_type_parameter_declaration(list));
                if let Some(heritage) = &it.heritage {
                    let of = reader.value(&heritage.expression, UNKNOWN);
                    let arguments = reader.type_arguments(heritage.type_arguments.as_deref());
                    let base = reader.instance(of, arguments);
                    reader.base(base);
                }
                for implemented in &it.implements {
                    let base = reader.named_type(&implemented.expression, implemented.type_arguments.as_deref());
                    reader.base(base);
                }
                it.body.body.iter().for_each(|element| reader.scoped(|reader| reader.class_element(element)));
            })
        })
    }

    pub fn declare_key(&mut self, key: &PropertyKey, role: Role) -> DeclarationId {
        let Some(name) = key_name(key) else {
            self.visit_property_key(key);
            return self.anonymous(&(0..0), role);
        };
        self.declare(&name, role, Space::DATA)
    }

    fn class_element(&mut self, element: &ClassElement) {
        let Some(key) = element.property_key() else { return self.visit_class_element(element) };
        let is_method = matches!(element, ClassElement::MethodDefinition(_));
        let id = self.declare_key(key, if is_method { Role::Function } else { Role::Field });
        let is_private = key.is_private_identifier() || element.accessibility() == Some(TSAccessibility::Private);
        self[id].traits.set(Traits::STATIC, element.r#static());
        self[id].traits.set(Traits::FILE_PRIVATE, is_private);
        let members = Some(self.scope).filter(|_| self.dialect == Dialect::JavaScript && !element.r#static());
        let value = self.of_enclosing_type(if element.r#static() { Expr::ThisType } else { Expr::This });
        self.this = This { value, members };
        let (decorators, written, given) = match element {
            ClassElement::MethodDefinition(it) => {
                self.visit_decorators(&it.decorators);
                self[id].traits.set(Traits::PROPERTY, it.kind.is_accessor());
                self[id].traits.set(Traits::CONSTRUCTOR, it.kind.is_constructor());
                self[id].traits.set(Traits::OVERRIDE, it.r#override);
                self.function_body(id, &it.value, UNKNOWN, self.this);
                if it.kind.is_set() {
                    self[id].written_type = Some(NOTHING);
                }
                return;
            }
            ClassElement::PropertyDefinition(it) => (&it.decorators, &it.type_annotation, &it.value),
            ClassElement::AccessorProperty(it) => (&it.decorators, &it.type_annotation, &it.value),
            _ => return,
        };
        self.visit_decorators(decorators);
        self[id].written_type = self.annotation(written.as_deref());
        let expected = self[id].written_type.unwrap_or(UNKNOWN);
        self[id].values = vec![given.as_ref().map_or(NOTHING, |given| self.value(given, expected))];
    }
}
