//! Imports and exports, of ES modules and of CommonJS, and TypeScript's namespaces.

use oxc_ast::ast::*;
use oxc_ast_visit::Visit;
use oxc_span::GetSpan;

use super::expressions::{key_name, unquoted};
use super::reader::Reader;
use crate::names::constructs::{ImportForm, ImportItem, ImportStatement};
use crate::names::model::{
    ANY, DeclarationId, Expr, ExprId, FILE_SCOPE, ROOT, Role, ScopeKind, Space, UNKNOWN, WHOLE_EXPORT,
};
use crate::names::recorder::Located;

impl Reader<'_> {
    /// A value with no name of its own is declared by its export.
    fn export(&mut self, name: &str, at: &impl Located, value: ExprId) -> DeclarationId {
        let is_named =
            matches!(self.names[value], Expr::Name { .. } | Expr::Member { .. } | Expr::Module(_) | Expr::Declared(_));
        let is_anonymous = matches!(self.names[value], Expr::Declared(id) if self.names.name_of(id).is_empty());
        let role = if is_named && !is_anonymous { Role::Alias } else { Role::Variable };
        // Inside a namespace, an export is one of the namespace's members.
        let scope = if self.scope == FILE_SCOPE || self[self.scope].kind != ScopeKind::Module {
            self.names.exports
        } else {
            self.scope
        };
        let id = self.in_scope(scope, |recorder| recorder.declare_called(name, at, role, ANY));
        self[id].values.push(value);
        id
    }

    /// An export whose name is written at `at`.
    fn export_at(&mut self, at: &impl Located, value: ExprId) {
        let id = self.export(self.text(at), at, value);
        let declared = self.declared(id);
        self.note(at, declared);
    }

    pub fn module_declaration(&mut self, declaration: &ModuleDeclaration) {
        match declaration {
            ModuleDeclaration::ImportDeclaration(it) => self.import(it),
            ModuleDeclaration::ExportDeclaration(it) => {
                let before = self[self.scope].declarations.len();
                self.visit_declaration(&it.declaration);
                for id in self.declared_since(before) {
                    let (name, declared) = (self.names.name_of(id).to_owned(), self.declared(id));
                    if self.scope == FILE_SCOPE && !name.is_empty() {
                        self.export(&name, &(0..0), declared);
                    }
                }
            }
            ModuleDeclaration::ExportNamedDeclaration(it) => {
                for specifier in &it.specifiers {
                    let local = self.name(&specifier.local.span(), ANY);
                    self.export_at(&specifier.exported.span(), local);
                }
            }
            ModuleDeclaration::ExportFromDeclaration(it) => {
                let module = self.specified_module(&unquoted(it.source.span));
                let mut items = vec![];
                for specifier in &it.specifiers {
                    let (imported, exported) = (specifier.local.span(), specifier.exported.span());
                    let item = self.import_item(
                        &specifier.span,
                        ImportForm::Named,
                        self.text(&imported),
                        self.text(&exported),
                    );
                    items.push(ImportItem { is_type: specifier.export_kind.is_type(), ..item });
                    let source = self.member(module, &imported, ANY);
                    self.export_at(&exported, source);
                }
                self.import_statement(it.span, items, it.export_kind, it.with_clause.as_deref()).is_export = true;
            }
            ModuleDeclaration::ExportAllDeclaration(it) => {
                let (module, exports) = (self.specified_module(&unquoted(it.source.span)), self.names.exports);
                let item = match &it.exported {
                    Some(name) => self.import_item(&name.span(), ImportForm::Whole, "*", self.text(&name.span())),
                    None => self.import_item(&it.span, ImportForm::Star, "*", "*"),
                };
                self.import_statement(it.span, vec![item], it.export_kind, it.with_clause.as_deref()).is_export = true;
                match &it.exported {
                    Some(name) => self.export_at(&name.span(), module),
                    None => self[exports].stars.push(module),
                }
            }
            ModuleDeclaration::ExportDefaultDeclaration(it) => self.export_default(it),
            ModuleDeclaration::TSExportAssignment(it) => {
                let value = self.value(&it.expression, UNKNOWN);
                self.export(WHOLE_EXPORT, &it.span, value);
            }
            ModuleDeclaration::TSNamespaceExportDeclaration(it) => _ = self.label(&it.id.span),
        }
    }

    fn export_default(&mut self, it: &ExportDefaultDeclaration) {
        // A Vue component's instance is a subtype of what its options give.
        let component = self.is_vue.then(|| self.anonymous(&it.span, Role::Type));
        self.component = component.map(|id| self.instance_of(id));
        let value = match &it.declaration {
            ExportDefaultDeclarationKind::FunctionDeclaration(function) => self.function_declaration(function),
            ExportDefaultDeclarationKind::ClassDeclaration(class) => self.class(class),
            ExportDefaultDeclarationKind::TSInterfaceDeclaration(interface) => self.interface(interface),
            ExportDefaultDeclarationKind::Identifier(name) => self.name(&name.span, ANY),
            other => other.as_expression().map_or(UNKNOWN, |expression| self.value(expression, UNKNOWN)),
        };
        self.export("default", &it.span, value);
        if let Some((id, instance)) = component.zip(self.component.take()) {
            self.inside(id, |reader| {
                for option in ["setup", "data", "methods", "computed", "props", "components"] {
                    let member = reader.member_called(value, option, Space::DATA);
                    let given =
                        if matches!(option, "setup" | "data") { reader.result_of(member, vec![]) } else { member };
                    reader.base(given);
                }
            });
            self.markup_names.push(instance);
        }
    }

    fn import(&mut self, it: &ImportDeclaration) {
        let module = self.specified_module(&unquoted(it.source.span));
        let mut items = vec![];
        for specifier in it.specifiers.iter().flatten() {
            let (form, imported, is_type) = match specifier {
                ImportDeclarationSpecifier::ImportSpecifier(named) => {
                    (ImportForm::Named, self.text(&named.imported.span()), named.import_kind.is_type())
                }
                ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => (ImportForm::Default, "default", false),
                ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => (ImportForm::Whole, "*", false),
            };
            items.push(ImportItem {
                is_type,
                ..self.import_item(&specifier.span(), form, imported, &specifier.local().name)
            });
            let source = match specifier {
                ImportDeclarationSpecifier::ImportSpecifier(named) if named.imported.span() != named.local.span => {
                    self.member(module, &named.imported.span(), ANY)
                }
                ImportDeclarationSpecifier::ImportSpecifier(named) => {
                    self.member_called(module, &named.local.name, ANY)
                }
                ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => self.member_called(module, "default", ANY),
                ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => module,
            };
            self.alias(&specifier.local().span, source);
        }
        if !items.is_empty() {
            self.import_statement(it.span, items, it.import_kind, it.with_clause.as_deref());
        }
    }

    fn import_statement(
        &mut self,
        span: oxc_span::Span,
        mut items: Vec<ImportItem>,
        kind: ImportOrExportKind,
        attributes: Option<&WithClause>,
    ) -> &mut ImportStatement {
        items.iter_mut().for_each(|item| item.is_type |= kind.is_type());
        let specifier_end = self.names.specifiers.last().map_or(0, |specifier| specifier.span.end + 1);
        let attributes = attributes.map(|clause| specifier_end..self.span(&clause.span).end);
        let statement =
            ImportStatement { is_type: kind.is_type(), attributes, ..ImportStatement::new(self.span(&span), items) };
        self.names.constructs.imports.push_mut(statement)
    }

    pub fn import_equals(&mut self, it: &TSImportEqualsDeclaration) {
        let source = match &it.module_reference {
            TSModuleReference::ExternalModuleReference(external) => {
                self.specified_module(&unquoted(external.expression.span))
            }
            TSModuleReference::IdentifierReference(name) => self.name(&name.span, ANY),
            TSModuleReference::QualifiedName(name) => {
                let owner = self.type_name(&name.left, ANY);
                self.member(owner, &name.right.span, ANY)
            }
        };
        self.alias(&it.id.span, source);
    }

    /// `exports.a = …` and `module.exports = …`.
    pub fn export_assignment(&mut self, it: &AssignmentExpression) -> Option<ExprId> {
        let AssignmentTarget::StaticMemberExpression(target) = &it.left else { return None };
        if matches!(self.text(&target.object.span()), "exports" | "module.exports") {
            let value = self.value(&it.right, UNKNOWN);
            self.export_at(&target.property.span, value);
            return Some(value);
        }
        (self.text(&target.span) == "module.exports").then_some(())?;
        let Expression::ObjectExpression(object) = &it.right else {
            let value = self.value(&it.right, UNKNOWN);
            self.export(WHOLE_EXPORT, &target.span, value);
            return Some(value);
        };
        for property in &object.properties {
            match property {
                ObjectPropertyKind::ObjectProperty(property) => {
                    let value = self.value(&property.value, UNKNOWN);
                    match key_name(&property.key) {
                        Some(name) => self.export_at(&name, value),
                        None => self.visit_property_key(&property.key),
                    }
                }
                ObjectPropertyKind::SpreadProperty(spread) => {
                    let (source, exports) = (self.value(&spread.argument, UNKNOWN), self.names.exports);
                    self[exports].stars.push(source);
                }
            }
        }
        Some(self.module(""))
    }

    pub fn namespace(&mut self, it: &TSNamespaceDeclaration) {
        let id = self.declare(&it.id.span, Role::Module, Space::NAMESPACE | Space::DATA);
        self.inside(id, |reader| match &it.body {
            TSNamespaceDeclarationBody::TSNamespaceDeclaration(inner) => reader.namespace(inner),
            TSNamespaceDeclarationBody::TSModuleBlock(block) => reader.visit_statements(&block.body),
        });
    }

    /// `declare module './a'`, in which that module's exports are in scope.
    pub fn augmentation(&mut self, it: &TSExternalModuleDeclaration) {
        let module = self.specified_module(&unquoted(it.id.span));
        self.scoped(|reader| {
            let scope = reader.open(ScopeKind::Module);
            (reader[scope].subject, reader[scope].stars) = (Some(module), vec![module]);
            it.body.iter().for_each(|block| reader.visit_statements(&block.body));
        });
    }

    pub fn global_block(&mut self, it: &TSGlobalDeclaration) {
        self.scoped(|reader| {
            let scope = reader.open(ScopeKind::Block);
            reader[scope].subject = Some(ROOT);
            reader.visit_statements(&it.body.body);
        });
    }
}
