//! JavaScript's expressions, with the type that each one's context expects.

use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_span::GetSpan;

use super::reader::{Reader, This};
use crate::names::model::{ANY, Expr, ExprId, Longhand, NOTHING, PRIMITIVE, Role, Shape, Space, Traits, UNKNOWN};
use base::text::Span;

/// The inside of a string's quotes.
pub fn unquoted(span: oxc_span::Span) -> Span {
    span.start as usize + 1..span.end as usize - 1
}

/// Where a key's name is written, unless it is computed.
pub fn key_name(key: &PropertyKey) -> Option<Span> {
    match key {
        PropertyKey::StaticIdentifier(_) | PropertyKey::PrivateIdentifier(_) => {
            Some(key.span().start as usize..key.span().end as usize)
        }
        PropertyKey::StringLiteral(string) => Some(unquoted(string.span)),
        _ => None,
    }
}

impl Reader<'_> {
    pub fn value(&mut self, expression: &Expression, expected: ExprId) -> ExprId {
        match expression {
            Expression::Identifier(it) if it.name == "undefined" => NOTHING,
            Expression::Identifier(it) => self.name(&it.span, Space::DATA),
            Expression::NullLiteral(_) => NOTHING,
            Expression::ThisExpression(_) => self.this.value,
            Expression::Super(_) => self.of_enclosing_type(Expr::Super),
            Expression::CallExpression(it) => self.call_expression(it),
            Expression::NewExpression(it) => self.construction(it),
            Expression::ObjectExpression(it) => self.object(it, expected),
            Expression::ArrayExpression(it) => self.array(it, expected),
            Expression::ClassExpression(it) => self.class(it),
            Expression::FunctionExpression(it) => self.function_expression(it, expected, This::UNKNOWN),
            Expression::ArrowFunctionExpression(it) => self.arrow(it, expected),
            Expression::AssignmentExpression(it) => self.assignment(it),
            Expression::ParenthesizedExpression(it) => self.value(&it.expression, expected),
            Expression::TSNonNullExpression(it) => self.value(&it.expression, expected),
            Expression::TSAsExpression(it) => self.assertion(&it.expression, &it.type_annotation, expected),
            Expression::TSTypeAssertion(it) => self.assertion(&it.expression, &it.type_annotation, expected),
            Expression::TSSatisfiesExpression(it) => {
                let written = self.written_type(&it.type_annotation);
                self.value(&it.expression, written)
            }
            Expression::ChainExpression(it) => match &it.expression {
                ChainElement::CallExpression(call) => self.call_expression(call),
                ChainElement::TSNonNullExpression(inner) => self.value(&inner.expression, expected),
                other => other.as_member_expression().map_or(UNKNOWN, |member| self.access(member)),
            },
            Expression::AwaitExpression(it) => {
                if let Expression::ImportExpression(import) = &it.argument {
                    return self.required(&import.source);
                }
                let pending = self.value(&it.argument, UNKNOWN);
                self.add(Expr::Unwrapped(pending))
            }
            Expression::ImportExpression(it) => {
                let module = self.required(&it.source);
                self.builtin(Shape::Pending, vec![module])
            }
            Expression::ConditionalExpression(it) => {
                self.visit_expression(&it.test);
                let taken = self.where_true(&it.test, |reader| reader.value(&it.consequent, expected));
                let other = self.value(&it.alternate, expected);
                self.union(vec![taken, other])
            }
            Expression::LogicalExpression(it) if it.operator.is_and() => {
                self.visit_expression(&it.left);
                self.where_true(&it.left, |reader| reader.value(&it.right, expected))
            }
            Expression::LogicalExpression(it) => {
                let parts = vec![self.value(&it.left, expected), self.value(&it.right, expected)];
                self.union(parts)
            }
            Expression::BinaryExpression(it)
                if it.operator.is_in()
                    && let Expression::StringLiteral(key) = &it.left =>
            {
                let owner = self.value(&it.right, UNKNOWN);
                self.member(owner, &unquoted(key.span), ANY);
                PRIMITIVE
            }
            _ if let Some(member) = expression.as_member_expression() => self.access(member),
            _ => {
                walk::walk_expression(self, expression);
                let is_operation = matches!(
                    expression,
                    Expression::TemplateLiteral(_) | Expression::BinaryExpression(_) | Expression::UnaryExpression(_)
                );
                if is_operation || expression.is_literal() { PRIMITIVE } else { UNKNOWN }
            }
        }
    }

    fn assertion(&mut self, expression: &Expression, written: &TSType, expected: ExprId) -> ExprId {
        if written.is_const_type_reference() {
            return self.value(expression, expected);
        }
        let asserted = self.written_type(written);
        let value = self.value(expression, asserted);
        // `as any` switches the checks off, and leaves the value what it was.
        if asserted == UNKNOWN { value } else { asserted }
    }

    /// Runs `work` where each `name instanceof Type` of the condition holds.
    pub fn where_true<Output>(&mut self, condition: &Expression, work: impl FnOnce(&mut Self) -> Output) -> Output {
        const MAX_CONDITIONS: usize = 8;
        let (outer, mut waiting) = (self.narrowed.len(), vec![condition]);
        for _ in 0..MAX_CONDITIONS {
            match waiting.pop() {
                Some(Expression::LogicalExpression(it)) if it.operator.is_and() => {
                    waiting.extend([&it.left, &it.right])
                }
                Some(Expression::BinaryExpression(it)) if it.operator.is_instance_of() => {
                    if let (Expression::Identifier(name), Expression::Identifier(class)) = (&it.left, &it.right) {
                        let of = self.name_called(&class.name, &class.span, Space::DATA);
                        let known = (self.word(&name.name), self.instance(of, vec![]));
                        self.narrowed.push(known);
                    }
                }
                _ => {}
            }
        }
        let output = work(self);
        self.narrowed.truncate(outer);
        output
    }

    pub fn access(&mut self, member: &MemberExpression) -> ExprId {
        let owner = self.owner(member.object());
        match member {
            MemberExpression::StaticMemberExpression(it) if it.property.name == "prototype" => {
                self.instance(owner, vec![])
            }
            MemberExpression::StaticMemberExpression(it) => self.member(owner, &it.property.span, Space::DATA),
            MemberExpression::PrivateFieldExpression(it) => self.member(owner, &it.field.span, Space::DATA),
            MemberExpression::ComputedMemberExpression(it) => match &it.expression {
                Expression::StringLiteral(key) => self.member(owner, &unquoted(key.span), Space::DATA),
                index => {
                    self.visit_expression(index);
                    self.add(Expr::Subscript(owner))
                }
            },
        }
    }

    pub fn owner(&mut self, object: &Expression) -> ExprId {
        if matches!(self.text(&object.span()), "exports" | "module.exports") {
            self.module("")
        } else {
            self.value(object, UNKNOWN)
        }
    }

    fn required(&mut self, source: &Expression) -> ExprId {
        match source {
            Expression::StringLiteral(specifier) => self.specified_module(&unquoted(specifier.span)),
            computed => {
                self.visit_expression(computed);
                UNKNOWN
            }
        }
    }

    fn arguments(&mut self, list: &[Argument], callee: ExprId) -> Vec<ExprId> {
        let read = |(index, argument): (usize, &Argument)| match argument.as_expression() {
            Some(plain) if plain.is_literal() || plain.is_identifier_reference() => self.value(plain, UNKNOWN),
            Some(expression) => {
                let expected = self.expected(callee, index);
                self.value(expression, expected)
            }
            None => {
                self.visit_argument(argument);
                UNKNOWN
            }
        };
        list.iter().enumerate().map(read).collect()
    }

    fn call_expression(&mut self, call: &CallExpression) -> ExprId {
        const TAKE_A_SPECIFIER: [&str; 9] = [
            "require",
            "require.resolve",
            "jest.mock",
            "jest.unmock",
            "jest.requireActual",
            "vi.mock",
            "vi.unmock",
            "vi.doMock",
            "vi.importActual",
        ];
        let (callee, written) = (self.value(&call.callee, UNKNOWN), self.text(&call.callee.span()));
        let type_arguments = self.type_arguments(call.type_arguments.as_deref());
        match (call.arguments.first().and_then(Argument::as_expression), call.arguments.get(1)) {
            (Some(source), _) if TAKE_A_SPECIFIER.contains(&written) => {
                let module = self.required(source);
                self.arguments(&call.arguments[1..], UNKNOWN);
                return if written == "require" { module } else { UNKNOWN };
            }
            (Some(object), Some(Argument::StringLiteral(key))) if written.ends_with("spyOn") => {
                let owner = self.value(object, UNKNOWN);
                self.member(owner, &unquoted(key.span), Space::DATA);
                self.arguments(&call.arguments[2..], UNKNOWN);
                return UNKNOWN;
            }
            _ => {}
        }
        let arguments = self.arguments(&call.arguments, callee);
        match (written, arguments.first()) {
            ("defineComponent" | "Vue.extend" | "Object.freeze", Some(same)) => *same,
            ("defineProps", _) => {
                let props = type_arguments.iter().chain(&arguments).next().copied().unwrap_or(UNKNOWN);
                self.markup_names.push(props);
                props
            }
            _ => self.call(callee, arguments),
        }
    }

    fn construction(&mut self, it: &NewExpression) -> ExprId {
        let class = self.value(&it.callee, UNKNOWN);
        let type_arguments = self.type_arguments(it.type_arguments.as_deref());
        // `new URL('./a.png', import.meta.url)` names a file as an import does.
        if let [Argument::StringLiteral(path), base] = &it.arguments[..]
            && path.value.starts_with('.')
            && self.text(&base.span()) == "import.meta.url"
        {
            self.specified_module(&unquoted(path.span));
        }
        self.arguments(&it.arguments, class);
        if it.callee.is_specific_id("Proxy") { UNKNOWN } else { self.instance(class, type_arguments) }
    }

    fn array(&mut self, it: &ArrayExpression, expected: ExprId) -> ExprId {
        let (wanted, mut elements) = (self.add(Expr::Element(expected)), vec![]);
        for element in &it.elements {
            elements.push(match element {
                ArrayExpressionElement::SpreadElement(spread) => {
                    let source = self.value(&spread.argument, expected);
                    self.add(Expr::Element(source))
                }
                other => other.as_expression().map_or(NOTHING, |expression| self.value(expression, wanted)),
            });
        }
        let element = self.union(elements);
        self.builtin(Shape::Sequence, vec![element])
    }

    /// A literal is a type of its own, and a subtype of what its context expects and of what it spreads.
    fn object(&mut self, it: &ObjectExpression, expected: ExprId) -> ExprId {
        let id = self.anonymous(&it.span, Role::Type);
        self[id].traits = Traits::LITERAL;
        let own = self.instance_of(id);
        self.inside(id, |reader| {
            for property in &it.properties {
                match property {
                    ObjectPropertyKind::ObjectProperty(property) => reader.property(property, own, expected),
                    ObjectPropertyKind::SpreadProperty(spread) => {
                        let source = reader.value(&spread.argument, expected);
                        reader.base(source);
                    }
                }
            }
            reader.base(expected);
        });
        own
    }

    fn property(&mut self, it: &ObjectProperty, own: ExprId, expected: ExprId) {
        let Some(name) = key_name(&it.key) else {
            self.visit_property_key(&it.key);
            let wanted = self.add(Expr::Subscript(expected));
            self.value(&it.value, wanted);
            return;
        };
        let (id, key) = (self.declare(&name, Role::Field, Space::DATA), self.text(&name));
        let wanted = if expected == UNKNOWN { UNKNOWN } else { self.member_called(expected, key, Space::DATA) };
        let this = This::of(self.component.unwrap_or_else(|| if expected == UNKNOWN { own } else { UNKNOWN }));
        let value = match &it.value {
            Expression::FunctionExpression(function) => self.function_expression(function, wanted, this),
            other => self.value(other, wanted),
        };
        if it.shorthand {
            self.join_shorthand(Longhand::Colon, 0);
        }
        self[id].values = vec![match it.kind {
            PropertyKind::Init => value,
            PropertyKind::Get => self.result_of(value, vec![]),
            PropertyKind::Set => NOTHING,
        }];
    }

    pub fn jsx_name(&mut self, name: &JSXElementName) -> Option<ExprId> {
        match name {
            JSXElementName::IdentifierReference(it) => Some(self.name(&it.span, Space::DATA)),
            JSXElementName::MemberExpression(it) => Some(self.jsx_member(it)),
            element => {
                self.label(&element.span());
                None
            }
        }
    }

    fn jsx_member(&mut self, it: &JSXMemberExpression) -> ExprId {
        let owner = match &it.object {
            JSXMemberExpressionObject::IdentifierReference(name) => self.name(&name.span, Space::DATA),
            JSXMemberExpressionObject::MemberExpression(inner) => self.jsx_member(inner),
            JSXMemberExpressionObject::ThisExpression(_) => self.this.value,
        };
        self.member(owner, &it.property.span, Space::DATA)
    }

    /// A component's attributes are members of its first parameter.
    pub fn jsx_tag(&mut self, it: &JSXOpeningElement) {
        let props = self.jsx_name(&it.name).map_or(PRIMITIVE, |component| self.expected(component, 0));
        self.type_arguments(it.type_arguments.as_deref());
        for item in &it.attributes {
            let Some(attribute) = item.as_attribute() else {
                self.visit_jsx_attribute_item(item);
                continue;
            };
            let name = attribute.name.span();
            let wanted = if props == PRIMITIVE {
                (self.label(&name), UNKNOWN).1
            } else {
                self.member(props, &name, Space::DATA)
            };
            match &attribute.value {
                Some(JSXAttributeValue::ExpressionContainer(braces)) => {
                    braces.expression.as_expression().map(|expression| self.value(expression, wanted));
                }
                other => other.iter().for_each(|value| self.visit_jsx_attribute_value(value)),
            }
        }
    }
}
