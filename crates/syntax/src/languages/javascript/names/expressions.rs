//! JavaScript's expressions, with the type that each one's context expects.

use base::text::Span;
use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_span::GetSpan;

use super::reader::{Reader, This};
use crate::names::constructs::{self, ArgumentKind, Call, Mark};
use crate::names::model::{ANY, Expr, ExprId, Longhand, NOTHING, PRIMITIVE, Role, Shape, Space, Traits, UNKNOWN};
use crate::names::recorder::Located;
use crate::names::rules::lists_word;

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

/// The text with which a string that is put together starts.
fn fixed_start(expression: &Expression) -> Option<Span> {
    let mut firsts = std::iter::successors(Some(expression), |whole| match whole {
        Expression::BinaryExpression(sum) => Some(&sum.left),
        _ => None,
    });
    firsts.find_map(|first| match first {
        Expression::StringLiteral(it) => Some(unquoted(it.span)),
        Expression::TemplateLiteral(it) => it.quasis.first().map(|part| part.span.located()),
        _ => None,
    })
}

impl Reader<'_> {
    pub fn value(&mut self, expression: &Expression, expected: ExprId) -> ExprId {
        match expression {
            Expression::Identifier(it) if it.name == "undefined" => NOTHING,
            Expression::Identifier(it) => {
                if matches!(it.name.as_str(), "__dirname" | "__filename") {
                    self.mark(Mark::OwnLocation, &it.span);
                }
                self.name(&it.span, Space::DATA)
            }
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
                match expression {
                    Expression::JSXElement(_) | Expression::JSXFragment(_) => {
                        self.mark(Mark::Markup, &expression.span())
                    }
                    Expression::UpdateExpression(it) => self.mark(Mark::Assigned, &it.argument.span()),
                    _ => {}
                }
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
        if self.text(&member.object().span()) == "import.meta"
            && matches!(member.static_property_name(), Some("url" | "dirname" | "filename"))
        {
            self.mark(Mark::OwnLocation, &member.span());
        }
        match member {
            MemberExpression::StaticMemberExpression(it) if it.property.name == "prototype" => {
                self.instance(owner, vec![])
            }
            MemberExpression::StaticMemberExpression(it) => self.member(owner, &it.property.span, Space::DATA),
            MemberExpression::PrivateFieldExpression(it) => self.member(owner, &it.field.span, Space::DATA),
            MemberExpression::ComputedMemberExpression(it) => match &it.expression {
                Expression::StringLiteral(key) => self.member(owner, &unquoted(key.span), Space::DATA),
                index => {
                    if !index.is_literal() {
                        self.mark(Mark::ComputedMember, &it.span);
                    }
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
            Expression::TemplateLiteral(it) if it.expressions.is_empty() => self.specified_module(&unquoted(it.span)),
            computed => {
                if let Some(start) = fixed_start(computed) {
                    self.mark(Mark::ComputedImport, &start);
                }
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

    /// `after_types` is where the callee and its type arguments end.
    fn note_call(
        &mut self,
        whole: oxc_span::Span,
        function: &Expression,
        after_types: Option<u32>,
        callee: ExprId,
        list: &[Argument],
        values: &[ExprId],
    ) {
        let (span, name_end) = (self.span(&whole), self.span(&function.get_inner_expression().span()).end);
        let head_end = span.start + (after_types.unwrap_or(function.span().end) - whole.start) as usize;
        let opening = self.source.get(head_end..span.end).and_then(|rest| rest.find('('));
        let argument = |(argument, &value): (&Argument, &ExprId)| {
            let kind = if argument.is_spread() { ArgumentKind::Spread } else { ArgumentKind::Positional };
            constructs::Argument { span: self.span(&argument.span()), kind, value }
        };
        let arguments = list.iter().zip(values).map(argument).collect();
        let list = Some(opening.map_or(span.end, |at| head_end + at)..span.end);
        self.names.constructs.calls.push(Call { span, callee, name_end, list, arguments });
    }

    fn call_expression(&mut self, call: &CallExpression) -> ExprId {
        const MOCK_A_MODULE: &str = "jest.mock jest.doMock jest.unstable_mockModule vi.mock vi.doMock mock.module";
        const TAKE_A_SPECIFIER: &str = "require require.resolve import.meta.resolve jest.unmock jest.requireActual
            jest.requireMock vi.unmock vi.importActual vi.importMock proxyquire";
        let (callee, written) = (self.value(&call.callee, UNKNOWN), self.text(&call.callee.span()));
        let type_arguments = self.type_arguments(call.type_arguments.as_deref());
        match (call.arguments.first().and_then(Argument::as_expression), call.arguments.get(1)) {
            (Some(Expression::StringLiteral(glob)), _) if matches!(written, "import.meta.glob" | "require.context") => {
                let (start, length) = (unquoted(glob.span).start, glob.value.find('*').unwrap_or(glob.value.len()));
                self.mark(Mark::ComputedImport, &(start..start + length));
            }
            (Some(source), _) if lists_word(TAKE_A_SPECIFIER, written) || lists_word(MOCK_A_MODULE, written) => {
                self.calls_require |= written == "require";
                if lists_word(MOCK_A_MODULE, written) && source.is_string_literal() {
                    self.mark(Mark::MockedModule, &unquoted(source.span()));
                }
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
        let after_types = call.type_arguments.as_ref().map(|list| list.span.end);
        self.note_call(call.span, &call.callee, after_types, callee, &call.arguments, &arguments);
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
            && !path.value.contains(':')
            && !path.value.starts_with('/')
            && self.text(&base.span()) == "import.meta.url"
        {
            self.specified_module(&unquoted(path.span));
            self.mark(Mark::RelativeUrl, &unquoted(path.span));
            return self.instance(class, type_arguments);
        }
        let arguments = self.arguments(&it.arguments, class);
        let after_types = it.type_arguments.as_ref().map(|list| list.span.end);
        self.note_call(it.span, &it.callee, after_types, class, &it.arguments, &arguments);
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
        let component = self.jsx_name(&it.name);
        if let Some(callee) = component {
            let (span, name_end) = (self.span(&it.span), self.span(&it.name.span()).end);
            self.names.constructs.calls.push(Call { span, callee, name_end, list: None, arguments: vec![] });
        }
        let props = component.map_or(PRIMITIVE, |component| self.expected(component, 0));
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
