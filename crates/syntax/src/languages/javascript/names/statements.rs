//! What each top-level statement is, for the refactorings that move or add one.

use oxc_ast::ast::*;
use oxc_span::GetSpan;

use super::expressions::{key_name, unquoted};
use super::reader::Reader;
use crate::names::constructs::{ImportForm, ImportItem, ImportStatement, StatementKind};

fn declares_one_name(declaration: &Declaration) -> bool {
    let Declaration::VariableDeclaration(variables) = declaration else { return true };
    matches!(&variables.declarations[..], [only] if only.id.is_binding_identifier())
}

impl Reader<'_> {
    pub fn top_level_statements(&mut self, program: &Program) {
        for directive in &program.directives {
            self.statement(&directive.span, StatementKind::Directive);
        }
        for statement in &program.body {
            if let Statement::VariableDeclaration(variables) = statement
                && let Some(items) = self.required_items(variables)
            {
                let import =
                    ImportStatement { is_require: true, ..ImportStatement::new(self.span(&variables.span), items) };
                self.names.constructs.imports.push(import);
            }
            let kind = self.kind_of(statement);
            self.statement(&statement.span(), kind);
        }
        self.names.constructs.imports.sort_by_key(|import| import.span.start);
    }

    fn kind_of(&self, statement: &Statement) -> StatementKind {
        match statement {
            Statement::ExportDeclaration(it) if declares_one_name(&it.declaration) => StatementKind::Exported,
            Statement::ExportDefaultDeclaration(it) => {
                let words = self.source.get(it.span.start as usize..it.declaration.span().start as usize);
                let end = words.and_then(|words| words.find("default")).map_or(0, |at| at + "default".len());
                StatementKind::ExportedAsDefault(it.span.start as usize + end)
            }
            Statement::ExpressionStatement(it)
                if let Expression::AssignmentExpression(assignment) = &it.expression
                    && let AssignmentTarget::StaticMemberExpression(target) = &assignment.left =>
            {
                match (self.text(&target.span), self.text(&target.object.span()), &assignment.right) {
                    ("module.exports", _, Expression::ObjectExpression(object)) => {
                        StatementKind::ExportObject(object.properties.iter().map(|it| self.span(&it.span())).collect())
                    }
                    (_, "exports" | "module.exports", value) => {
                        StatementKind::ExportAssignment(self.span(&value.span()))
                    }
                    _ => StatementKind::Other,
                }
            }
            _ if statement.as_declaration().is_some_and(declares_one_name) => StatementKind::Definition,
            _ => StatementKind::Other,
        }
    }

    /// The names that `const a = require(…)`, `const { a, b: c } = require(…)` or `const a = require(…).b` binds.
    fn required_items(&self, variables: &VariableDeclaration) -> Option<Vec<ImportItem>> {
        let [declarator] = &variables.declarations[..] else { return None };
        let (value, member) = match declarator.init.as_ref()? {
            Expression::StaticMemberExpression(it) => (&it.object, Some(&it.property.name)),
            value => (value, None),
        };
        let Expression::CallExpression(call) = value else { return None };
        let written = self.span(&unquoted(call.common_js_require()?.span));
        let specifier = self.names.specifiers.iter().position(|it| it.span == written)?;
        let item = |span, form, imported: &str, local| ImportItem {
            specifier,
            ..self.import_item(span, form, imported, local)
        };
        match (&declarator.id, member) {
            (BindingPattern::BindingIdentifier(name), None) => {
                Some(vec![item(&name.span, ImportForm::Whole, "*", &name.name)])
            }
            (BindingPattern::BindingIdentifier(name), Some(member)) => {
                Some(vec![item(&declarator.span, ImportForm::Named, member, &name.name)])
            }
            (BindingPattern::ObjectPattern(pattern), None)
                if pattern.rest.is_none() && !pattern.properties.is_empty() =>
            {
                let mut items = vec![];
                for property in &pattern.properties {
                    let BindingPattern::BindingIdentifier(local) = &property.value else { return None };
                    items.push(item(
                        &property.span,
                        ImportForm::Named,
                        self.text(&key_name(&property.key)?),
                        &local.name,
                    ));
                }
                Some(items)
            }
            _ => None,
        }
    }
}
