//! Rust's expressions and statements.

use tree_sitter::Node;

use super::macro_calls;
use super::paths::path;
use super::patterns::bind;
use crate::names::constructs::Mark;
use crate::names::model::{Expr, ExprId, Longhand, NOTHING, PRIMITIVE, Role, Shape, Space, UNKNOWN};
use crate::names::reader::{Reader, field};
use crate::tree::{child, children};

pub fn visit(r: &mut Reader, node: Node) -> Option<ExprId> {
    Some(match node.kind() {
        "identifier" | "scoped_identifier" => path(r, node, Space::DATA, None),
        "self" => r.of_enclosing_type(Expr::This),
        "string_literal" | "raw_string_literal" | "char_literal" | "integer_literal" | "float_literal"
        | "boolean_literal" => PRIMITIVE,
        "return_expression" | "break_expression" | "continue_expression" => {
            r.all(node);
            NOTHING
        }
        "parenthesized_expression"
        | "reference_expression"
        | "unary_expression"
        | "unsafe_block"
        | "else_clause"
        | "type_cast_expression" => r.last(node),
        "expression_statement" => {
            let value = r.last(node);
            // A block that ends in a statement gives nothing that has members.
            if r.text(&node).ends_with(';') { NOTHING } else { value }
        }
        "block" => r.in_block(|r| r.last(node)),
        "field_expression" => member(r, node, Space::FIELD)?,
        "call_expression" => call(r, node)?,
        "try_expression" | "await_expression" => {
            r.mark(Mark::Effect, &node);
            let pending = r.last(node);
            r.add(Expr::Unwrapped(pending))
        }
        "index_expression" => {
            let whole = *r.all(node).first()?;
            if child(node, "range_expression").is_some() { whole } else { r.add(Expr::Subscript(whole)) }
        }
        "tuple_expression" => {
            let parts = r.all(node);
            r.builtin(Shape::Tuple, parts)
        }
        "array_expression" => {
            let element = r.all(node).first().copied().unwrap_or(UNKNOWN);
            r.builtin(Shape::Sequence, vec![element])
        }
        "struct_expression" => literal(r, node)?,
        "let_declaration" | "let_condition" => {
            let written = r.optional(node, "type");
            let value = r.field_as(node, "value", written.unwrap_or(UNKNOWN));
            r.field(node, "alternative");
            bind(r, field(node, "pattern")?, written.unwrap_or(value), node.end_byte());
            NOTHING
        }
        "if_expression" => {
            let taken = r.in_block(|r| (r.field(node, "condition"), r.field(node, "consequence")).1);
            let other = r.optional(node, "alternative").unwrap_or(NOTHING);
            r.union(vec![taken, other])
        }
        "while_expression" => r.block(node),
        "for_expression" => r.in_block(|r| {
            let (source, body) = (r.field(node, "value"), field(node, "body")?);
            let element = r.add(Expr::Element(source));
            bind(r, field(node, "pattern")?, element, body.start_byte());
            r.rest(node, "pattern value");
            Some(NOTHING)
        })?,
        "match_expression" => {
            let subject = r.field(node, "value");
            let arms = children(field(node, "body")?)
                .map(|it| r.in_block(|r| arm(r, it, subject)).unwrap_or(UNKNOWN))
                .collect();
            r.union(arms)
        }
        "closure_expression" => closure(r, node)?,
        "macro_invocation" => macro_calls::invocation(r, node)?,
        "token_tree" => macro_calls::tokens(r, node),
        _ => return None,
    })
}

fn member(r: &mut Reader, node: Node, space: Space) -> Option<ExprId> {
    let owner = r.field(node, "value");
    Some(r.member(owner, &field(node, "field")?, space))
}

fn call(r: &mut Reader, node: Node) -> Option<ExprId> {
    let written = field(node, "function")?;
    let is_generic = written.kind() == "generic_function";
    let function = if is_generic { field(written, "function")? } else { written };
    let is_method = function.kind() == "field_expression";
    let callee = if is_method { member(r, function, Space::CALLABLE)? } else { r.read(function) };
    field(written, "type_arguments").filter(|_| is_generic).map(|list| r.read(list));
    let read = |(index, argument): (usize, Node)| {
        let expected = if argument.kind() == "closure_expression" { r.expected(callee, index) } else { UNKNOWN };
        r.read_as(argument, expected)
    };
    let list = field(node, "arguments")?;
    let arguments: Vec<_> =
        children(list).filter(|argument| argument.kind() != "attribute_item").enumerate().map(read).collect();
    r.note_call(node, function, list, callee, &arguments);
    Some(match field(function, "field").map(|name| r.text(&name)) {
        // Derived or not, it gives the receiver's type.
        Some("clone") if let Expr::Member { owner, .. } = r.names[callee] => owner,
        Some("to_string") => PRIMITIVE,
        Some("enumerate") if let Expr::Member { owner, .. } = r.names[callee] => {
            let element = r.add(Expr::Element(owner));
            let pair = r.builtin(Shape::Tuple, vec![PRIMITIVE, element]);
            r.builtin(Shape::Sequence, vec![pair])
        }
        _ if is_method => r.call(callee, arguments),
        _ => r.result_of(callee, arguments),
    })
}

fn literal(r: &mut Reader, node: Node) -> Option<ExprId> {
    let owner = path(r, field(node, "name")?, Space::TYPE, None);
    for part in children(field(node, "body")?) {
        if let Some(name) = child(part, "identifier").filter(|_| part.kind() == "shorthand_field_initializer") {
            r.member(owner, &name, Space::FIELD);
            r.name(&name, Space::DATA);
            r.join_shorthand(Longhand::Colon, 0);
        } else {
            field(part, "field").map(|name| r.member(owner, &name, Space::FIELD));
            r.rest(part, "field");
        }
    }
    Some(r.instance(owner, vec![]))
}

fn arm(r: &mut Reader, node: Node, subject: ExprId) -> Option<ExprId> {
    let Some(head) = field(node, "pattern") else { return Some(r.read(node)) };
    let condition = field(head, "condition");
    for pattern in children(head).filter(|part| Some(*part) != condition) {
        bind(r, pattern, subject, pattern.end_byte());
    }
    r.field(head, "condition");
    Some(r.field(node, "value"))
}

fn closure(r: &mut Reader, node: Node) -> Option<ExprId> {
    let (expected, list, id) = (r.expected, field(node, "parameters")?, r.anonymous(&node, Role::Function));
    Some(r.inside(id, |r| {
        let mut index = 0;
        for parameter in list.children(&mut list.walk()) {
            index += usize::from(parameter.kind() == ",");
            if let Some(pattern) = field(parameter, "pattern").filter(|_| parameter.kind() == "parameter") {
                let written = r.field(parameter, "type");
                bind(r, pattern, written, list.end_byte());
            } else if parameter.is_named() {
                let given = r.expected(expected, index);
                bind(r, parameter, given, list.end_byte());
            }
        }
        r[id].written_type = r.optional(node, "return_type");
        r[id].values = vec![r.field(node, "body")];
    }))
}
