//! PHP's scopes and types. A variable's name is taken without its `$`, as `->name` spells it.

use tree_sitter::Node;

use crate::names::model::{
    DeclarationId, Expr, ExprId, FILE_SCOPE, NOTHING, PRIMITIVE, ROOT, Role, ScopeId, ScopeKind, Space, Traits, UNKNOWN,
};
use crate::names::reader::{Reader, field, has_token};
use crate::names::rules::{Containers, NameRules};
use crate::tree::{child, children};

pub const RULES: NameRules = NameRules {
    is_dynamic: true,
    assignment_declares: true,
    sees_outer_namespaces: false,
    has_named_arguments: true,
    ignores_case: true,
    universal_members:
        "__construct __destruct __call __callStatic __get __set __isset __unset __sleep __wakeup __serialize
        __unserialize __toString __invoke __set_state __clone __debugInfo",
    containers: Containers { top_types: "stdClass", ..Containers::NONE },
    ..NameRules::NONE
};

const VARIABLE: Space = Space::FIELD;
const CONSTANT: Space = Space::DATA;

pub(super) fn visit(r: &mut Reader, node: Node) -> Option<ExprId> {
    Some(match node.kind() {
        "variable_name" if r.text(&node) == "$this" => r.of_enclosing_type(Expr::This),
        "variable_name" => r.name(&node.named_child(0)?, VARIABLE),
        "name" | "qualified_name" => path(r, node, None, CONSTANT | Space::TYPE),
        "dynamic_variable_name" if let Some(name) = child(node, "name") => r.name(&name, VARIABLE),
        "null" => NOTHING,
        "string" | "integer" | "boolean" => PRIMITIVE,
        "primitive_type" if r.text(&node) == "null" => NOTHING,
        "primitive_type" if matches!(r.text(&node), "string" | "int" | "bool" | "float" | "false" | "void") => {
            PRIMITIVE
        }
        "parenthesized_expression" | "optional_type" | "clone_expression" => r.last(node),
        "union_type" | "type_list" | "intersection_type" => {
            let parts = r.all(node);
            r.union(parts)
        }
        "named_type" => instance(r, node.named_child(0)?),
        "member_access_expression" | "nullsafe_member_access_expression" | "scoped_property_access_expression" => {
            access(r, node, VARIABLE)?
        }
        "class_constant_access_expression" => {
            let owner = path(r, node.named_child(0)?, None, Space::TYPE);
            r.member(owner, &node.named_child(1)?, CONSTANT)
        }
        "member_call_expression" | "nullsafe_member_call_expression" | "scoped_call_expression" => {
            let callee = access(r, node, Space::CALLABLE)?;
            call(r, node, callee)
        }
        "function_call_expression" => {
            let callee = path(r, field(node, "function")?, None, Space::CALLABLE);
            call(r, node, callee)
        }
        "object_creation_expression" | "attribute" => {
            let made = instance(r, node.named_child(0)?);
            let constructor = r.type_of(made);
            call(r, node, constructor);
            made
        }
        "assignment_expression" | "reference_assignment_expression" => {
            let value = r.field(node, "right");
            assign(r, field(node, "left")?, value, node.end_byte());
            value
        }
        "compound_statement" | "colon_block" | "case_statement" => (r.branch(node, |r| r.all(node)), UNKNOWN).1,
        "while_statement" | "for_statement" | "do_statement" => (r.repeated(node, |r| r.all(node)), UNKNOWN).1,
        "foreach_statement" => r.repeated(node, |r| {
            for (index, part) in children(node).enumerate() {
                if index == 1 { assign(r, part, UNKNOWN, part.end_byte()) } else { _ = r.read(part) }
            }
            UNKNOWN
        }),
        "catch_clause" | "static_variable_declaration" => r.branch(node, |r| {
            let caught = r.field(node, "type");
            field(node, "name").into_iter().for_each(|name| assign(r, name, caught, name.end_byte()));
            r.rest(node, "type name");
            UNKNOWN
        }),
        _ => return declaration(r, node),
    })
}

fn namespace_scope(r: &Reader) -> ScopeId {
    r.enclosing(|scope| scope.kind == ScopeKind::Namespace).unwrap_or(FILE_SCOPE)
}

fn current_namespace(r: &mut Reader) -> ExprId {
    let path = r.names.path_of(namespace_scope(r)).unwrap_or_default();
    path.split_terminator('.').fold(ROOT, |outer, name| r.member_called(outer, name, Space::NAMESPACE))
}

/// With an `owner`, as in a `use`, even the first part is its member.
fn path(r: &mut Reader, node: Node, owner: Option<ExprId>, space: Space) -> ExprId {
    match r.text(&node) {
        "self" | "static" => return r.of_enclosing_type(Expr::ThisType),
        "parent" => return r.of_enclosing_type(Expr::Super),
        _ if !node.kind().ends_with("name") || node.kind().ends_with("variable_name") => return r.read(node),
        _ => {}
    }
    let prefix = child(node, "namespace_name").into_iter().flat_map(children);
    let mut parts: Vec<_> = prefix.chain(children(node).filter(|part| part.kind() == "name")).collect();
    parts.extend(parts.is_empty().then_some(node));
    let mut outer = if r.text(&node).starts_with('\\') { Some(ROOT) } else { owner };
    // A qualified name starts in the current namespace, unless its first part is imported.
    let is_imported =
        || r.declared_in(namespace_scope(r), r.text(&parts[0])).is_some_and(|id| r[id].role == Role::Alias);
    if outer.is_none() && (node.kind() == "relative_name" || parts.len() > 1 && !is_imported()) {
        outer = Some(current_namespace(r));
    }
    for (index, part) in parts.iter().enumerate() {
        let space = if index + 1 == parts.len() { space } else { Space::NAMESPACE };
        outer = Some(if let Some(outer) = outer { r.member(outer, part, space) } else { r.name(part, space) });
    }
    outer.unwrap_or(UNKNOWN)
}

fn instance(r: &mut Reader, name: Node) -> ExprId {
    let of = path(r, name, None, Space::TYPE);
    r.instance(of, vec![])
}

fn access(r: &mut Reader, node: Node, space: Space) -> Option<ExprId> {
    let (name, scope) = (field(node, "name")?, field(node, "scope"));
    let owner = if let Some(scope) = scope { path(r, scope, None, Space::TYPE) } else { r.field(node, "object") };
    Some(match name.kind() {
        "name" => r.member(owner, &name, space),
        "variable_name" if scope.is_some() && space == VARIABLE => r.member(owner, &name.named_child(0)?, space),
        _ => (r.read(name), UNKNOWN).1,
    })
}

fn call(r: &mut Reader, node: Node, callee: ExprId) -> ExprId {
    for argument in child(node, "arguments").into_iter().flat_map(children) {
        field(argument, "name").into_iter().for_each(|name| r.keyword(callee, &name));
        r.rest(argument, "name");
    }
    r.result_of(callee, vec![])
}

fn assign(r: &mut Reader, target: Node, value: ExprId, from: usize) {
    match target.kind() {
        "variable_name" if let Some(name) = target.named_child(0) => {
            // A closure's `use` shares the variable around it.
            let text = r.text(&name);
            let (word, own) = (r.word(text), r.scope);
            let outer =
                r.redirected.iter().find(|(scope, known, _)| (*scope, *known) == (own, word)).map(|(.., outer)| *outer);
            let id = r.in_scope(outer.unwrap_or(own), |r| r.variable(&name, VARIABLE, value, from));
            if outer.is_some() {
                (r[id].block_end, r[id].loop_start) = (0, 0);
            }
        }
        "list_literal" | "pair" | "by_ref" => {
            children(target).for_each(|it| r.nested(|r| assign(r, it, UNKNOWN, from)))
        }
        _ => _ = r.read(target),
    }
}

fn declare(r: &mut Reader, node: Node, name: Node, role: Role, space: Space) -> DeclarationId {
    let id = r.declare(&name, role, space);
    let is_private = child(node, "visibility_modifier").is_some_and(|modifier| r.text(&modifier) == "private");
    r[id].traits.set(Traits::FILE_PRIVATE, is_private);
    id
}

fn declaration(r: &mut Reader, node: Node) -> Option<ExprId> {
    let name = field(node, "name");
    match node.kind() {
        "namespace_definition" => {
            r.scope = FILE_SCOPE;
            name.into_iter().flat_map(children).for_each(|part| r.open_namespace(&part));
            field(node, "body").map(|body| r.all(body));
        }
        "namespace_use_declaration" => {
            let prefix =
                child(node, "namespace_name").map_or(ROOT, |prefix| path(r, prefix, Some(ROOT), Space::NAMESPACE));
            for clause in children(field(node, "body").unwrap_or(node)).filter(|it| it.kind() == "namespace_use_clause")
            {
                let has = |word: &str| has_token(node, word) || has_token(clause, word);
                let space = if has("function") {
                    Space::CALLABLE
                } else if has("const") {
                    CONSTANT
                } else {
                    Space::TYPE | Space::NAMESPACE
                };
                let written = clause.named_child(0)?;
                let source = path(r, written, Some(prefix), space);
                let id = r.alias(&field(clause, "alias").or(child(written, "name")).unwrap_or(written), source);
                r[id].space = space;
            }
        }
        "class_declaration"
        | "interface_declaration"
        | "trait_declaration"
        | "enum_declaration"
        | "anonymous_class" => {
            let id = if let Some(name) = name {
                r.declare(&name, Role::Type, Space::TYPE)
            } else {
                r.anonymous(&node, Role::Type)
            };
            return Some(r.inside(id, |r| r.rest(node, "name")));
        }
        "base_clause" | "class_interface_clause" | "use_declaration" => {
            for written in children(node).filter(|part| part.kind() != "use_list") {
                let base = instance(r, written);
                r.base(base);
            }
        }
        "function_definition" | "method_declaration" | "anonymous_function" | "arrow_function" => {
            function(r, node, name)
        }
        "simple_parameter" | "variadic_parameter" | "property_promotion_parameter" => {
            let name = child(name?, "variable_name").unwrap_or(name?).named_child(0)?;
            let written = if node.kind() == "variadic_parameter" {
                (r.field(node, "type"), PRIMITIVE).1
            } else {
                r.field(node, "type")
            };
            r.parameter(&name, VARIABLE, written);
            r.rest(node, "name type");
            if let Some(class) =
                r.enclosing(|scope| scope.holds_members()).filter(|_| node.kind().starts_with("property"))
            {
                let id = r.in_scope(class, |r| r.declare_called(r.text(&name), &name, Role::Field, VARIABLE));
                r[id].written_type = Some(written);
            }
        }
        "property_declaration" => {
            let written = r.optional(node, "type");
            for element in children(node).filter(|part| part.kind() == "property_element") {
                let id = declare(r, node, field(element, "name")?.named_child(0)?, Role::Field, VARIABLE);
                r[id].written_type = written;
                r.field(element, "default_value");
            }
            r.field(node, "attributes");
        }
        "const_element" | "enum_case" => {
            let name = name.or(node.named_child(0))?;
            let value = if node.kind() == "enum_case" { r.of_enclosing_type(Expr::This) } else { PRIMITIVE };
            r.variable(&name, CONSTANT, value, 0);
            children(node).filter(|part| *part != name).for_each(|part| _ = r.read(part));
        }
        _ => return None,
    }
    Some(UNKNOWN)
}

fn function(r: &mut Reader, node: Node, name: Option<Node>) {
    let id = match name {
        Some(name) => declare(r, node, name, Role::Function, Space::CALLABLE),
        None => r.anonymous(&node, Role::Function),
    };
    let (outer, is_constructor) = (r.scope, r.names.name_of(id).eq_ignore_ascii_case("__construct"));
    r[id].traits.set(Traits::CONSTRUCTOR, is_constructor);
    r.inside(id, |r| {
        let scope = r.scope;
        r[scope].hides_variables = name.is_some() && !r.text(&node).contains("global $");
        for shared in child(node, "anonymous_function_use_clause").into_iter().flat_map(children) {
            let text = r.text(&shared).trim_start_matches(['&', '$']);
            let word = r.word(text);
            r.redirected.push((scope, word, outer));
        }
        r[id].written_type = r.optional(node, "return_type");
        r.rest(node, "name return_type");
    });
}
