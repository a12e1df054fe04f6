//! Swift's scopes and types. Its grammar calls most children `name`, so they are told apart by kind and order.

use tree_sitter::Node;

use crate::names::model::{ANY, DeclarationId, Expr, ExprId, NOTHING, PRIMITIVE, Role, Shape, Space, Traits, UNKNOWN};
use crate::names::reader::{Reader, field, has_token};
use crate::names::rules::{Containers, NameRules, Reach};
use crate::tree::{child, children, fields};

pub const RULES: NameRules = NameRules {
    extensions: Reach::Workspace,
    has_implicit_this: true,
    has_overloads: true,
    has_named_arguments: true,
    soft_keywords: "get set open final lazy some any prefix optional required",
    universal_members: "hash encode description",
    spellings: &[|name| Some(format!("${name}")), |name| Some(format!("_{name}"))],
    containers: Containers {
        top_types: "Any AnyObject",
        sequences: "Array Set",
        maps: "Dictionary",
        pointers: "Optional",
        view_methods: "filter sorted reversed",
        callback_methods: "map compactMap flatMap filter forEach first contains allSatisfy",
        ..Containers::NONE
    },
    ..NameRules::NONE
};

fn is_type(node: &Node) -> bool {
    node.kind().ends_with("_type")
}

pub(super) fn visit(r: &mut Reader, node: Node) -> Option<ExprId> {
    Some(match node.kind() {
        // `$count` and `_count` are what a property wrapper adds to `count`.
        "simple_identifier"
            if let Some(wrapped) =
                r.text(&node).strip_prefix(['$', '_']).filter(|it| it.starts_with(char::is_alphabetic)) =>
        {
            let [own, wrapped] = [r.text(&node), wrapped].map(|name| r.name_called(name, &node, ANY));
            let either = r.add(Expr::Either(own, wrapped));
            r.note(&node, either);
            if r.text(&node).starts_with('$') { UNKNOWN } else { own }
        }
        "simple_identifier" => r.name(&node, ANY),
        "nil_literal" => NOTHING,
        "line_string_literal" | "integer_literal" | "boolean_literal" => (r.all(node), PRIMITIVE).1,
        "self_expression" => r.of_enclosing_type(Expr::This),
        "super_expression" => r.of_enclosing_type(Expr::Super),
        "try_expression"
        | "await_expression"
        | "as_expression"
        | "optional_type"
        | "type_annotation"
        | "opaque_type"
        | "existential_type"
        | "directly_assignable_expression"
        | "inheritance_specifier" => r.last(node),
        "postfix_expression" => r.field(node, "target"),
        "navigation_expression" => {
            let owner = r.read(node.named_child(0)?);
            r.member(owner, &field(field(node, "suffix")?, "suffix")?, ANY)
        }
        // `.red` is a member of the type that the context expects.
        "prefix_expression" if r.text(&node).starts_with('.') => {
            let (owner, target) = (r.expected, field(node, "target")?);
            let mut inner = std::iter::successors(Some(target), |outer| outer.named_child(0));
            let member = r.member(owner, &inner.find(|name| name.kind() == "simple_identifier")?, ANY);
            if target.kind() == "simple_identifier" { member } else { (r.read(target), UNKNOWN).1 }
        }
        "assignment" | "equality_expression" => {
            let left = r.read(node.named_child(0)?);
            r.read_as(children(node).last()?, left);
            PRIMITIVE
        }
        "control_transfer_statement" => {
            r.expected = r.function().and_then(|id| r[id].written_type).unwrap_or(UNKNOWN);
            r.last(node)
        }
        "call_expression" | "constructor_expression" => call(r, node)?,
        "user_type" | "type_identifier" => {
            let mut names = children(node).filter(|part| part.kind() == "type_identifier");
            let first = names.next().unwrap_or(node);
            let start = if r.text(&first) == "Self" {
                r.of_enclosing_type(Expr::ThisType)
            } else {
                r.name(&first, Space::TYPE)
            };
            let of = names.fold(start, |owner, name| r.member(owner, &name, Space::TYPE));
            let lists: Vec<_> = children(node).filter(|part| part.kind() == "type_arguments").collect();
            let arguments = lists.into_iter().flat_map(|list| r.all(list)).collect();
            r.instance(of, arguments)
        }
        "key_path_expression" => r.last(node),
        "array_type" | "dictionary_type" => {
            let parts = r.all(node);
            r.builtin(if node.kind() == "array_type" { Shape::Sequence } else { Shape::Map }, parts)
        }
        "tuple_type_item" | "enum_type_parameters" | "tuple_expression" => {
            let is_label = |part: &Node| part.next_sibling().is_some_and(|next| next.kind() == ":");
            children(node).filter(is_label).for_each(|label| _ = r.label(&label));
            let parts = r.all(node);
            if let [only] = parts[..] { only } else { UNKNOWN }
        }
        "lambda_literal" => {
            let (expected, id) = (r.expected, r.anonymous(&node, Role::Function));
            r.inside(id, |r| {
                let list = field(node, "type").and_then(|head| child(head, "lambda_function_type_parameters"));
                for (index, item) in list.into_iter().flat_map(children).enumerate() {
                    let given = r.expected(expected, index);
                    parameter(r, item, given);
                }
                let (first, given) = (r.declare_called("$0", &(0..0), Role::Variable, ANY), r.expected(expected, 0));
                r[first].values.push(given);
                r.rest(node, "type");
            })
        }
        "statements" | "catch_block" => r.block(node),
        "if_statement" | "while_statement" => r.in_block(|r| conditions(r, node)),
        "guard_statement" => conditions(r, node),
        "for_statement" => r.in_block(|r| {
            let source = r.field(node, "collection");
            let element = r.add(Expr::Element(source));
            pattern(r, field(node, "item")?, element, true);
            r.rest(node, "item collection");
            Some(UNKNOWN)
        })?,
        "switch_statement" => {
            let subject = r.field(node, "expr");
            for entry in children(node).filter(|part| part.kind() == "switch_entry") {
                r.in_block(|r| children(entry).for_each(|part| _ = r.read_as(part, subject)));
            }
            UNKNOWN
        }
        "switch_pattern" => r.last(node),
        "pattern" => {
            let value = r.expected;
            pattern(r, node, value, false);
            UNKNOWN
        }
        _ => return declaration(r, node),
    })
}

fn call(r: &mut Reader, node: Node) -> Option<ExprId> {
    let (function, suffix) = (node.named_child(0)?, node.named_child(1)?);
    let expected = r.expected;
    let read = r.read_as(function, expected);
    let (callee, mut arguments) = (r.type_of(read), vec![]);
    for part in children(suffix) {
        let list: Vec<_> = if part.kind() == "value_arguments" { children(part).collect() } else { vec![part] };
        for argument in list {
            field(argument, "name").into_iter().for_each(|label| r.keyword(callee, &label));
            let expected = r.expected(callee, arguments.len());
            arguments.push(r.read_as(field(argument, "value").unwrap_or(argument), expected));
        }
    }
    Some(if r.text(&suffix).starts_with('[') { r.add(Expr::Subscript(callee)) } else { r.result_of(callee, arguments) })
}

fn local(r: &mut Reader, name: Node, value: ExprId, from: usize) -> DeclarationId {
    let id = r.variable(&name, Space::DATA, value, from);
    let is_local = r.is_local();
    r[id].traits.set(Traits::SHADOWS, is_local);
    id
}

fn pattern(r: &mut Reader, node: Node, value: ExprId, binds: bool) {
    let binds = binds || has_token(node, "value_binding_pattern");
    for part in children(node) {
        match part.kind() {
            "simple_identifier" if part.prev_sibling().is_some_and(|dot| dot.kind() == ".") => {
                _ = r.member(value, &part, ANY)
            }
            "simple_identifier" if part.next_sibling().is_some_and(|colon| colon.kind() == ":") => _ = r.label(&part),
            "simple_identifier" if binds => _ = local(r, part, value, part.end_byte()),
            "pattern" => r.nested(|r| pattern(r, part, UNKNOWN, binds)),
            _ => _ = r.read_as(part, value),
        }
    }
}

/// `if let a = b`. In `if let a` the name stays one variable.
fn conditions(r: &mut Reader, node: Node) -> ExprId {
    let bound = fields(node, "bound_identifier");
    let mut parts = children(node);
    while let Some(part) = parts.next() {
        let next = part.next_sibling().map_or("", |next| next.kind());
        if bound.contains(&part) && matches!(next, "=" | "type_annotation") {
            let written = (next != "=").then(|| parts.next().map(|it| r.read(it))).flatten();
            let Some(source) = parts.next() else { break };
            let value = r.read(source);
            local(r, part, written.unwrap_or(value), source.end_byte());
        } else if part.kind() == "simple_identifier" && part.prev_sibling().is_some_and(|dot| dot.kind() == ".") {
            r.member(UNKNOWN, &part, ANY);
        } else {
            r.read(part);
        }
    }
    UNKNOWN
}

fn modifiers(r: &Reader, node: Node) -> Traits {
    let trait_of = |modifier: Node| match r.text(&modifier) {
        "private" | "fileprivate" => Traits::FILE_PRIVATE,
        "override" => Traits::OVERRIDE,
        _ => Traits::empty(),
    };
    child(node, "modifiers").into_iter().flat_map(children).map(trait_of).collect()
}

fn parameter(r: &mut Reader, node: Node, given: ExprId) -> Option<()> {
    let name = children(node).filter(|part| part.kind() == "simple_identifier").last()?;
    let value = children(node).find(is_type).map_or(given, |written| r.read(written));
    r.parameter(&name, Space::DATA, value);
    // A label of its own is in no scope, and is found only by calls.
    field(node, "external_name").map(|label| r.declare(&label, Role::Variable, Space::FIELD));
    Some(())
}

fn declaration(r: &mut Reader, node: Node) -> Option<ExprId> {
    match node.kind() {
        "class_declaration" | "protocol_declaration" => r.scoped(|r| {
            let name = field(node, "name")?;
            if has_token(node, "extension") {
                let subject = r.read(name);
                r.open_extension(subject);
            } else {
                let id = r.declare(&name, Role::Type, Space::TYPE);
                r[id].traits = modifiers(r, node);
                r[id].traits.set(Traits::INTERFACE, node.kind() == "protocol_declaration");
                r.open_inside(id);
            }
            for part in children(node).filter(|part| *part != name) {
                let value = r.read(part);
                (part.kind() == "inheritance_specifier").then(|| r.base(value));
            }
            Some(())
        })?,
        "function_declaration" | "protocol_function_declaration" | "init_declaration" | "subscript_declaration" => {
            let name = field(node, "name").filter(|name| name.kind() == "simple_identifier");
            let id = match name {
                Some(name) => r.declare(&name, Role::Function, Space::CALLABLE),
                None => r.anonymous(&node, Role::Function),
            };
            r[id].traits = modifiers(r, node);
            r[id].traits.set(Traits::CONSTRUCTOR, node.kind() == "init_declaration");
            r.inside(id, |r| {
                for part in children(node).filter(|part| Some(*part) != name) {
                    match part.kind() {
                        "parameter" => _ = parameter(r, part, UNKNOWN),
                        _ if is_type(&part) => r[id].written_type = Some(r.read(part)),
                        _ => _ = r.read(part),
                    }
                }
            });
        }
        "property_declaration" | "protocol_property_declaration" => property(r, node),
        "enum_entry" => {
            let this = r.of_enclosing_type(Expr::This);
            fields(node, "name").iter().for_each(|name| _ = r.variable(name, Space::DATA, this, 0));
            r.rest(node, "name");
        }
        "typealias_declaration" | "associatedtype_declaration" | "type_parameter" => {
            let role = if node.kind() == "type_parameter" { Role::TypeParameter } else { Role::TypeAlias };
            let id = r.declare(&child(node, "type_identifier")?, role, Space::TYPE);
            r[id].written_type = children(node).find(is_type).map(|written| r.read(written));
        }
        "import_declaration" => _ = r.label(&node),
        _ => return None,
    }
    Some(UNKNOWN)
}

fn property(r: &mut Reader, node: Node) {
    let (values, mut current) = (fields(node, "value"), None);
    for part in children(node) {
        let expected = current.and_then(|id: DeclarationId| r[id].written_type).unwrap_or(UNKNOWN);
        match (part.kind(), current) {
            ("pattern", _) if let Some(name) = child(part, "simple_identifier") => {
                let id = local(r, name, NOTHING, node.end_byte());
                let traits = modifiers(r, node) | Traits::PROPERTY;
                r[id].traits |= traits;
                current = Some(id);
            }
            ("pattern", _) => pattern(r, part, UNKNOWN, true),
            ("type_annotation", Some(id)) => r[id].written_type = Some(r.read(part)),
            (_, Some(id)) if values.contains(&part) => r[id].values = vec![r.read_as(part, expected)],
            _ => _ = r.read(part),
        }
    }
}
