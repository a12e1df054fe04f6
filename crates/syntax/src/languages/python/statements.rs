//! What each top-level statement of a Python file is, and when an import runs.

use tree_sitter::Node;

use crate::names::constructs::{Placement, StatementKind};
use crate::names::model::FILE_SCOPE;
use crate::names::reader::{Reader, field};
use crate::tree::{self, children};

fn is_for_type_checker(r: &Reader, statement: Node) -> bool {
    field(statement, "condition").is_some_and(|condition| {
        matches!(condition.kind(), "identifier" | "attribute") && r.text(&condition).ends_with("TYPE_CHECKING")
    })
}

pub fn placement(r: &Reader, import: Node) -> Placement {
    let mut around = std::iter::successors(import.parent(), Node::parent);
    match [around.next(), around.next(), around.next(), around.next()] {
        _ if r.scope != FILE_SCOPE => Placement::Local,
        [_, None, ..] => Placement::TopLevel,
        [_, Some(statement), Some(_), None] if is_for_type_checker(r, statement) => Placement::TypeChecking,
        _ => Placement::Conditional,
    }
}

fn only_imports(statement: Node) -> bool {
    let (mut has_import, mut has_more) = (false, false);
    tree::walk(statement, |node, ancestors, _| {
        let is_statement = ancestors.last().is_some_and(|parent| parent.kind() == "block") && !node.is_extra();
        match node.kind() {
            _ if !is_statement => {}
            "import_statement" | "import_from_statement" => has_import = true,
            "if_statement" | "try_statement" | "pass_statement" | "raise_statement" => {}
            "expression_statement" if children(node).all(|it| it.kind() == "assignment") => {}
            _ => has_more = true,
        }
        true
    });
    has_import && !has_more
}

pub fn statement_kind(r: &Reader, statement: Node) -> StatementKind {
    let assigns_one_name = |it: Node| {
        field(it, "left").is_some_and(|left| left.kind() == "identifier")
            && field(it, "right").is_none_or(|right| right.kind() != "assignment")
    };
    match statement.kind() {
        "function_definition" | "class_definition" | "decorated_definition" | "type_alias_statement" => {
            StatementKind::Definition
        }
        "expression_statement" if children(statement).all(|it| it.kind() == "assignment" && assigns_one_name(it)) => {
            StatementKind::Definition
        }
        "if_statement" if field(statement, "condition").is_some_and(|it| r.text(&it).starts_with("__name__")) => {
            StatementKind::MainGuard
        }
        "if_statement" | "try_statement" if only_imports(statement) => StatementKind::ConditionalImports,
        _ => StatementKind::Other,
    }
}
