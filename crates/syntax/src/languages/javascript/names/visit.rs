//! Hands the nodes of oxc's walk that matter to the code that reads them.

use std::cell::Cell;

use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_semantic::{ScopeFlags, ScopeId};

use super::reader::{Reader, This};
use crate::names::model::{ANY, Expr, FILE_SCOPE, NOTHING, PRIMITIVE, Role, ScopeKind, Space, UNKNOWN};

impl<'a> Visit<'a> for Reader<'_> {
    fn enter_scope(&mut self, _: ScopeFlags, _: &Cell<Option<ScopeId>>) {
        self.open(ScopeKind::Block);
    }

    fn leave_scope(&mut self) {
        self.scope = self[self.scope].parent.unwrap_or(FILE_SCOPE);
    }

    fn visit_expression(&mut self, it: &Expression<'a>) {
        self.value(it, UNKNOWN);
    }

    fn visit_member_expression(&mut self, it: &MemberExpression<'a>) {
        self.access(it);
    }

    fn visit_ts_type(&mut self, it: &TSType<'a>) {
        self.written_type(it);
    }

    fn visit_identifier_reference(&mut self, it: &IdentifierReference<'a>) {
        self.name(&it.span, ANY);
    }

    fn visit_identifier_name(&mut self, it: &IdentifierName<'a>) {
        self.member(UNKNOWN, &it.span, ANY);
    }

    fn visit_private_identifier(&mut self, it: &PrivateIdentifier<'a>) {
        let this = self.of_enclosing_type(Expr::This);
        self.member(this, &it.span, ANY);
    }

    fn visit_label_identifier(&mut self, it: &LabelIdentifier<'a>) {
        self.label(&it.span);
    }

    fn visit_binding_identifier(&mut self, it: &BindingIdentifier<'a>) {
        self.declare(&it.span, Role::TypeParameter, Space::TYPE);
    }

    fn visit_ts_type_parameter(&mut self, it: &TSTypeParameter<'a>) {
        let id = self.declare(&it.name.span, Role::TypeParameter, Space::TYPE);
        self[id].written_type = it.constraint.as_ref().map(|bound| self.written_type(bound));
        it.default.iter().for_each(|default| self.visit_ts_type(default));
    }

    fn visit_variable_declaration(&mut self, it: &VariableDeclaration<'a>) {
        self.variables(it, None);
    }

    fn visit_for_of_statement(&mut self, it: &ForOfStatement<'a>) {
        let source = self.value(&it.right, UNKNOWN);
        let element = self.add(Expr::Element(source));
        self.each(&it.left, element, &it.body);
    }

    fn visit_for_in_statement(&mut self, it: &ForInStatement<'a>) {
        self.visit_expression(&it.right);
        self.each(&it.left, PRIMITIVE, &it.body);
    }

    fn visit_catch_parameter(&mut self, it: &CatchParameter<'a>) {
        self.annotation(it.type_annotation.as_deref());
        self.bind(&it.pattern, UNKNOWN, self.scope);
    }

    fn visit_if_statement(&mut self, it: &IfStatement<'a>) {
        self.visit_expression(&it.test);
        self.where_true(&it.test, |reader| reader.visit_statement(&it.consequent));
        it.alternate.iter().for_each(|other| self.visit_statement(other));
    }

    fn visit_return_statement(&mut self, it: &ReturnStatement<'a>) {
        let expected = self.expected_result();
        let value = it.argument.as_ref().map_or(NOTHING, |argument| self.value(argument, expected));
        self.returns(value);
    }

    fn visit_declaration(&mut self, it: &Declaration<'a>) {
        match it {
            Declaration::FunctionDeclaration(function) => _ = self.function_declaration(function),
            Declaration::ClassDeclaration(class) => _ = self.class(class),
            Declaration::TSInterfaceDeclaration(interface) => _ = self.interface(interface),
            Declaration::TSTypeAliasDeclaration(alias) => self.type_alias(alias),
            Declaration::TSEnumDeclaration(declaration) => self.enumeration(declaration),
            Declaration::TSNamespaceDeclaration(namespace) => self.namespace(namespace),
            Declaration::TSExternalModuleDeclaration(module) => self.augmentation(module),
            Declaration::TSGlobalDeclaration(global) => self.global_block(global),
            Declaration::TSImportEqualsDeclaration(import) => self.import_equals(import),
            Declaration::VariableDeclaration(_) => walk::walk_declaration(self, it),
        }
    }

    fn visit_module_declaration(&mut self, it: &ModuleDeclaration<'a>) {
        self.module_declaration(it);
    }

    fn visit_static_block(&mut self, it: &StaticBlock<'a>) {
        self.scoped(|reader| {
            reader.this = This::of(reader.of_enclosing_type(Expr::ThisType));
            walk::walk_static_block(reader, it);
        });
    }

    fn visit_jsx_opening_element(&mut self, it: &JSXOpeningElement<'a>) {
        self.jsx_tag(it);
    }

    fn visit_jsx_element_name(&mut self, it: &JSXElementName<'a>) {
        self.jsx_name(it);
    }
}
