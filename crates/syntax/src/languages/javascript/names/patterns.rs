//! JavaScript's variables, patterns and assignments.

use oxc_ast::ast::*;
use oxc_ast_visit::Visit;
use oxc_span::GetSpan;

use super::expressions::key_name;
use super::reader::{Reader, This};
use crate::names::constructs::Mark;
use crate::names::model::{
    ANY, DeclarationId, Expr, ExprId, FILE_SCOPE, Longhand, NOTHING, Role, ScopeId, ScopeKind, Space, UNKNOWN,
};

impl Reader<'_> {
    /// `given` is for a loop's variable.
    pub fn variables(&mut self, it: &VariableDeclaration, given: Option<ExprId>) {
        let hoisted = self.enclosing(|scope| scope.kind != ScopeKind::Block).filter(|_| it.kind.is_var());
        for declarator in &it.declarations {
            let written = self.annotation(declarator.type_annotation.as_deref());
            let value = declarator.init.as_ref().map(|init| self.value(init, written.unwrap_or(UNKNOWN)));
            // A variable with no value yet gets its type from what is assigned later.
            let value = written.or(value).or(given).unwrap_or(if it.declare { UNKNOWN } else { NOTHING });
            if let Some(id) = self.bind(&declarator.id, value, hoisted.unwrap_or(self.scope)) {
                self[id].written_type = written;
            }
        }
    }

    pub fn each(&mut self, left: &ForStatementLeft, element: ExprId, body: &Statement) {
        self.scoped(|reader| {
            reader.open(ScopeKind::Block);
            match left {
                ForStatementLeft::VariableDeclaration(declaration) => reader.variables(declaration, Some(element)),
                other => other.as_assignment_target().into_iter().for_each(|target| reader.assign(target, element)),
            }
            reader.visit_statement(body);
        });
    }

    /// Whether a value comes straight from `require` or `import()`.
    fn is_imported(&self, value: ExprId) -> bool {
        match &self.names[value] {
            Expr::Module(_) => true,
            Expr::Member { owner, .. } => matches!(self.names[*owner], Expr::Module(_)),
            _ => false,
        }
    }

    /// Declares a pattern's names in `scope`. Gives the declaration if the pattern is one name.
    pub fn bind(&mut self, pattern: &BindingPattern, value: ExprId, scope: ScopeId) -> Option<DeclarationId> {
        match pattern {
            BindingPattern::BindingIdentifier(name) => {
                let id = self.in_scope(scope, |recorder| recorder.variable(&name.span, Space::DATA, value, 0));
                if self.is_imported(value) {
                    (self[id].role, self[id].space) = (Role::Alias, ANY);
                }
                return Some(id);
            }
            BindingPattern::AssignmentPattern(it) => {
                let id = self.bind(&it.left, value, scope);
                self.value(&it.right, value);
                return id;
            }
            BindingPattern::ObjectPattern(it) => {
                for property in &it.properties {
                    let member = self.key_of(value, &property.key);
                    let default =
                        if let BindingPattern::AssignmentPattern(it) = &property.value { Some(it) } else { None };
                    self.bind(default.map_or(&property.value, |default| &default.left), member, scope);
                    if property.shorthand {
                        self.join_shorthand(Longhand::Colon, 0);
                    }
                    default.map(|default| self.value(&default.right, member));
                }
                it.rest.iter().for_each(|rest| _ = self.bind(&rest.argument, value, scope));
            }
            BindingPattern::ArrayPattern(it) => {
                for (index, element) in it.elements.iter().enumerate() {
                    let part = self.part(value, index);
                    element.iter().for_each(|element| _ = self.bind(element, part, scope));
                }
                it.rest.iter().for_each(|rest| _ = self.bind(&rest.argument, UNKNOWN, scope));
            }
        }
        None
    }

    fn key_of(&mut self, owner: ExprId, key: &PropertyKey) -> ExprId {
        let Some(name) = key_name(key) else {
            self.visit_property_key(key);
            return UNKNOWN;
        };
        self.member(owner, &name, Space::DATA)
    }

    pub fn assignment(&mut self, it: &AssignmentExpression) -> ExprId {
        if let Some(value) = self.export_assignment(it).or_else(|| self.member_definition(it)) {
            return value;
        }
        let expected = match &it.left {
            AssignmentTarget::AssignmentTargetIdentifier(name) => self.name_called(&name.name, &name.span, Space::DATA),
            other => other.as_member_expression().map_or(UNKNOWN, |member| self.access(member)),
        };
        let value = self.value(&it.right, expected);
        if !it.left.is_member_expression() {
            self.assign(&it.left, value);
        }
        value
    }

    /// Plain JavaScript declares members by assignment: `this.a = 1`, `A.prototype.f = function`, `a.f = function`.
    fn member_definition(&mut self, it: &AssignmentExpression) -> Option<ExprId> {
        let AssignmentTarget::StaticMemberExpression(target) = &it.left else { return None };
        let (name, written) = (target.property.span, self.text(&target.object.span()));
        if let Some(members) = self.this.members.filter(|_| written == "this" && it.operator.is_assign()) {
            let value = self.value(&it.right, UNKNOWN);
            self.in_scope(members, |recorder| recorder.variable(&name, Space::DATA, value, 0));
            return Some(value);
        }
        let is_prototype = target.property.name == "prototype";
        let is_method = it.right.is_function() && self.scope == FILE_SCOPE && target.object.is_identifier_reference();
        (is_prototype || is_method || written.ends_with(".prototype")).then_some(())?;
        let owner = self.value(&target.object, UNKNOWN);
        let subject = if is_prototype { self.instance(owner, vec![]) } else { owner };
        Some(self.scoped(|reader| {
            let members = reader.open_extension(subject);
            let value = match &it.right {
                Expression::FunctionExpression(function) => {
                    reader.function_expression(function, UNKNOWN, This { value: subject, members: Some(members) })
                }
                other => reader.value(other, UNKNOWN),
            };
            if is_prototype {
                reader.base(value)
            } else {
                _ = reader.variable(&name, Space::DATA, value, 0)
            }
            value
        }))
    }

    fn assign(&mut self, target: &AssignmentTarget, value: ExprId) {
        match target {
            AssignmentTarget::AssignmentTargetIdentifier(name) => self.assign_name(name, value),
            AssignmentTarget::ObjectAssignmentTarget(it) => {
                for property in &it.properties {
                    match property {
                        AssignmentTargetProperty::AssignmentTargetPropertyIdentifier(it) => {
                            let member = self.member(value, &it.binding.span, Space::DATA);
                            self.assign_name(&it.binding, member);
                            self.join_shorthand(Longhand::Colon, 0);
                            it.init.iter().for_each(|default| self.visit_expression(default));
                        }
                        AssignmentTargetProperty::AssignmentTargetPropertyProperty(it) => {
                            let member = self.key_of(value, &it.name);
                            self.assign_with_default(&it.binding, member);
                        }
                    }
                }
                it.rest.iter().for_each(|rest| self.assign(&rest.target, UNKNOWN));
            }
            AssignmentTarget::ArrayAssignmentTarget(it) => {
                it.elements.iter().flatten().for_each(|element| self.assign_with_default(element, UNKNOWN));
                it.rest.iter().for_each(|rest| self.assign(&rest.target, UNKNOWN));
            }
            other => self.visit_assignment_target(other),
        }
    }

    fn assign_with_default(&mut self, target: &AssignmentTargetMaybeDefault, value: ExprId) {
        if let AssignmentTargetMaybeDefault::AssignmentTargetWithDefault(it) = target {
            self.assign(&it.binding, value);
            self.visit_expression(&it.init);
        }
        target.as_assignment_target().into_iter().for_each(|plain| self.assign(plain, value));
    }

    fn assign_name(&mut self, name: &IdentifierReference, value: ExprId) {
        let variable = self.name_called(&name.name, &name.span, Space::DATA);
        self.note(&name.span, variable);
        self.mark(Mark::Assigned, &name.span);
        self.assignments.push((variable, value));
    }
}
