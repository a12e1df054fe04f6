//! The oxc outliner.

use base::text::Span;
use oxc_ast::AstKind;
use oxc_ast::ast::{
    BindingPattern, Class, Expression, Function, Program, PropertyKey, TSSignature, TSType, VariableDeclaration,
};
use oxc_ast_visit::Visit;
use oxc_span::GetSpan;

use super::shapes::{Binding, Value, default_keyword, key_span};
use crate::builder::Builder;
use crate::outline::Kind;

pub fn outline(program: &Program, builder: &mut Builder) {
    builder.comments.extend(program.comments.iter().map(|comment| span(&comment.span)));
    builder.comments.extend(program.hashbang.iter().map(span));
    Visitor { text: program.source_text, builder, ancestors: Vec::new(), functions: 0 }.visit_program(program);
}

pub fn span(node: &impl GetSpan) -> Span {
    node.span().start as usize..node.span().end as usize
}

struct Visitor<'a, 'b, 'text> {
    text: &'a str,
    builder: &'b mut Builder<'text>,
    ancestors: Vec<AstKind<'a>>,
    functions: usize,
}

fn is_function(node: AstKind) -> bool {
    matches!(node, AstKind::Function(_) | AstKind::ArrowFunctionExpression(_) | AstKind::StaticBlock(_))
}

impl<'a> Visit<'a> for Visitor<'a, '_, '_> {
    fn enter_node(&mut self, node: AstKind<'a>) {
        self.note_spans(node);
        self.note_definition(node);
        self.functions += usize::from(is_function(node));
        self.ancestors.push(node);
    }

    fn leave_node(&mut self, node: AstKind<'a>) {
        self.functions -= usize::from(is_function(node));
        self.ancestors.pop();
    }
}

impl<'a> Visitor<'a, '_, '_> {
    fn note_spans(&mut self, node: AstKind<'a>) {
        match node {
            AstKind::StringLiteral(_) | AstKind::RegExpLiteral(_) => self.builder.literals.push(span(&node)),
            AstKind::JSXText(_) => {
                self.builder.literals.push(span(&node));
                self.builder.markup.push(span(&node));
            }
            // With the backtick or brace on each side, so that a line starting with either counts as inside.
            AstKind::TemplateElement(_) => {
                self.builder.literals.push(span(&node).start.saturating_sub(1)..span(&node).end + 1)
            }
            AstKind::Decorator(_) => self.builder.decorators.push(span(&node)),
            AstKind::ImportDeclaration(_)
            | AstKind::ExportFromDeclaration(_)
            | AstKind::ExportAllDeclaration(_)
            | AstKind::TSImportEqualsDeclaration(_) => self.builder.imports.push(span(&node)),
            AstKind::ExpressionStatement(statement) if matches!(value(&statement.expression), Value::Require) => {
                self.builder.imports.push(span(&node));
            }
            _ => {}
        }
    }

    fn note_definition(&mut self, node: AstKind<'a>) {
        match node {
            AstKind::Function(function) if !function.is_expression() => self.function(function),
            AstKind::Function(function) if function.id.is_some() && self.is_default_export() => self.function(function),
            AstKind::Class(class) if !class.is_expression() => self.class(class),
            AstKind::VariableDeclaration(declaration) => self.variables(declaration),
            AstKind::TSInterfaceDeclaration(it) => {
                self.declare(Kind::Interface, span(&it.id), span(it), Some(span(&*it.body)));
                self.members(&it.body.body);
            }
            AstKind::TSTypeAliasDeclaration(it) => {
                let literal =
                    if let TSType::TSTypeLiteral(literal) = &it.type_annotation { Some(&**literal) } else { None };
                self.declare(Kind::Type, span(&it.id), span(it), literal.map(span));
                literal.into_iter().for_each(|literal| self.members(&literal.members));
            }
            AstKind::TSEnumDeclaration(it) => self.declare(Kind::Enum, span(&it.id), span(it), Some(span(&it.body))),
            AstKind::TSEnumMember(it) => {
                self.builder.define(Kind::Field, key_span(self.text, span(&it.id)), span(it));
            }
            AstKind::TSNamespaceDeclaration(it) => {
                self.declare(Kind::Module, span(&it.id), span(it), Some(span(&it.body)))
            }
            AstKind::TSExternalModuleDeclaration(it) => {
                self.declare(Kind::Module, key_span(self.text, span(&it.id)), span(it), it.body.as_deref().map(span));
            }
            AstKind::MethodDefinition(it) => {
                self.method(self.key(&it.key, it.computed), span(it), it.value.body.as_deref().map(span))
            }
            AstKind::FormalParameter(it) if it.accessibility.is_some() || it.readonly || it.r#override => {
                self.builder.define(Kind::Field, span(&it.pattern), span(it)).is_promoted = true;
            }
            AstKind::PropertyDefinition(it) => {
                self.binding(self.key(&it.key, it.computed), span(it), it.value.as_ref()).class_field(self.builder)
            }
            AstKind::AccessorProperty(it) => {
                self.binding(self.key(&it.key, it.computed), span(it), it.value.as_ref()).class_field(self.builder)
            }
            AstKind::ObjectProperty(it) => {
                let mut binding = self.binding(self.key(&it.key, it.computed), span(it), Some(&it.value));
                binding.in_function &= !it.method && !it.kind.is_accessor();
                binding.object_property(self.builder);
            }
            AstKind::ExportDefaultDeclaration(it) => {
                if let Some(expression) = it.declaration.as_expression() {
                    self.binding(default_keyword(self.text, span(it).start), span(it), Some(expression))
                        .default_export(self.builder);
                }
            }
            AstKind::ExpressionStatement(statement) => self.assignments(&statement.expression, span(statement)),
            _ => {}
        }
    }

    /// For an expression that is exported on a condition or through a call: `export default memo(function List() {})`.
    fn is_default_export(&self) -> bool {
        let passes_on = |node: &AstKind| {
            matches!(
                node,
                AstKind::LogicalExpression(_)
                    | AstKind::ConditionalExpression(_)
                    | AstKind::CallExpression(_)
                    | AstKind::ParenthesizedExpression(_)
            )
        };
        matches!(&self.ancestors[..], [_, AstKind::ExportDefaultDeclaration(_), between @ ..] if between.iter().all(passes_on))
    }

    /// The span with its `export`, if it has one.
    fn exported(&self, own: Span) -> Span {
        match self.ancestors.last() {
            Some(export @ (AstKind::ExportDeclaration(_) | AstKind::ExportDefaultDeclaration(_))) => span(export),
            _ => own,
        }
    }

    fn declare(&mut self, kind: Kind, name: Span, own: Span, body: Option<Span>) {
        let is_overload = kind == Kind::Function && body.is_none();
        let whole = self.exported(own);
        self.builder.define(kind, name, whole).body(body).is_overload = is_overload;
    }

    fn name_or_default(&self, name: Option<Span>, own: Span) -> Span {
        name.unwrap_or_else(|| default_keyword(self.text, self.exported(own).start))
    }

    fn function(&mut self, function: &Function) {
        let name = self.name_or_default(function.id.as_ref().map(span), span(function));
        self.declare(Kind::Function, name, span(function), function.body.as_deref().map(span));
    }

    fn class(&mut self, class: &Class) {
        let name = self.name_or_default(class.id.as_ref().map(span), span(class));
        self.declare(Kind::Class, name, span(class), Some(span(&*class.body)));
    }

    fn method(&mut self, name: Span, whole: Span, body: Option<Span>) {
        let is_overload = body.is_none();
        self.builder.define(Kind::Method, name, whole).body(body).is_overload = is_overload;
    }

    fn members(&mut self, members: &[TSSignature]) {
        for member in members {
            match member {
                TSSignature::TSMethodSignature(it) => self.method(self.key(&it.key, it.computed), span(member), None),
                TSSignature::TSPropertySignature(it) => {
                    self.builder.define(Kind::Field, self.key(&it.key, it.computed), span(member));
                }
                _ => {}
            }
        }
    }

    fn variables(&mut self, declaration: &VariableDeclaration) {
        if matches!(
            self.ancestors.last(),
            Some(AstKind::ForStatement(_) | AstKind::ForInStatement(_) | AstKind::ForOfStatement(_))
        ) {
            return;
        }
        for declarator in &declaration.declarations {
            let whole =
                if declaration.declarations.len() == 1 { self.exported(span(declaration)) } else { span(declarator) };
            for name in declarator.id.get_binding_identifiers() {
                let mut binding = self.binding(span(name), whole.clone(), declarator.init.as_ref());
                if !matches!(declarator.id, BindingPattern::BindingIdentifier(_))
                    && !matches!(binding.value, Value::Require)
                {
                    binding.value = Value::Other;
                }
                binding.variable(self.builder);
            }
        }
    }

    /// Each target of `a.b = c.d = value` is defined by the whole statement.
    fn assignments(&mut self, expression: &Expression<'a>, statement: Span) {
        let mut targets = vec![];
        let mut right = expression;
        while let Expression::AssignmentExpression(assignment) = right {
            if !assignment.operator.is_assign() {
                return;
            }
            targets.extend(assignment.left.as_member_expression().filter(|member| !member.is_computed()));
            right = &assignment.right;
        }
        let own_name = match right.get_inner_expression() {
            Expression::FunctionExpression(function) => function.id.as_ref().map(span),
            Expression::ClassExpression(class) => class.id.as_ref().map(span),
            _ => None,
        };
        for target in targets {
            if let Some((name, _)) = target.static_property_info() {
                let binding = self.binding(span(&name), statement.clone(), Some(right));
                binding.assignment(self.builder, self.text, &self.text[span(target.object())], own_name.clone());
            }
        }
    }

    fn key(&self, key: &PropertyKey, is_computed: bool) -> Span {
        let written = span(key);
        if !is_computed {
            return key_span(self.text, written);
        }
        let start = self.text[..written.start].rfind('[').unwrap_or(written.start);
        start..written.end + self.text[written.end..].find(']').map_or(0, |at| at + 1)
    }

    fn binding(&self, name: Span, span: Span, init: Option<&Expression>) -> Binding {
        Binding { name, span, value: init.map_or(Value::Other, value), in_function: self.functions > 0 }
    }
}

fn value(expression: &Expression) -> Value {
    let mut inner = expression.get_inner_expression();
    match inner {
        Expression::FunctionExpression(function) => {
            return Value::Function { body: function.body.as_deref().map(span) };
        }
        Expression::ArrowFunctionExpression(arrow) => return Value::Function { body: Some(span(&arrow.body)) },
        Expression::ClassExpression(class) => return Value::Class { body: span(&*class.body) },
        Expression::ObjectExpression(_) => return Value::Object(span(inner)),
        Expression::Identifier(_) => return Value::Identifier,
        _ => {}
    }
    while let Expression::StaticMemberExpression(member) = inner {
        inner = &member.object;
    }
    match inner {
        Expression::CallExpression(call) if call.callee.is_specific_id("require") => Value::Require,
        _ => Value::Other,
    }
}
