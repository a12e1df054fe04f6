//! C#'s scopes and types.

use tree_sitter::Node;

use crate::names::model::{
    ANY, DeclarationId, Expr, ExprId, NOTHING, PRIMITIVE, ROOT, Role, Shape, Space, Traits, UNKNOWN,
};
use crate::names::reader::{Reader, field, has_token};
use crate::names::rules::{Containers, NameRules, Reach};
use crate::tree::{child, children, fields};

pub const RULES: NameRules = NameRules {
    extensions: Reach::Workspace,
    has_implicit_this: true,
    has_overloads: true,
    has_opaque_library_results: true,
    has_named_arguments: true,
    soft_keywords: "get set init add remove var from where select group into on by let record when with",
    universal_members: "ToString Equals GetHashCode Main GetEnumerator Deconstruct",
    containers: Containers {
        top_types: "dynamic",
        sequences:
            "List IList IReadOnlyList IEnumerable ICollection IReadOnlyCollection HashSet ISet Queue Stack IQueryable
            ImmutableArray ImmutableList Span ReadOnlySpan IAsyncEnumerable",
        maps: "Dictionary IDictionary IReadOnlyDictionary ConcurrentDictionary SortedDictionary",
        pending: "Task ValueTask",
        element_methods: "First FirstOrDefault Single SingleOrDefault Last LastOrDefault Find Dequeue Pop Peek",
        view_methods: "Where OrderBy OrderByDescending ThenBy Skip Take Distinct ToList ToArray ConfigureAwait",
        callback_methods:
            "Where Select SelectMany Any All Count Sum Max Min First FirstOrDefault Single SingleOrDefault
            OrderBy OrderByDescending ThenBy GroupBy ForEach Find ToDictionary",
        ..Containers::NONE
    },
    spellings: &[|name| name.strip_suffix("Attribute").filter(|short| !short.is_empty()).map(str::to_owned)],
    ..NameRules::NONE
};

const TYPES: Space = Space::TYPE.union(Space::NAMESPACE);

pub(super) fn visit(r: &mut Reader, node: Node) -> Option<ExprId> {
    Some(match node.kind() {
        "identifier" | "generic_name" | "qualified_name" | "alias_qualified_name" => path(r, node, None, ANY).0,
        "null_literal" => NOTHING,
        "string_literal" | "integer_literal" | "boolean_literal" | "predefined_type" => PRIMITIVE,
        "this" => r.of_enclosing_type(Expr::This),
        "base" => r.of_enclosing_type(Expr::Super),
        "parenthesized_expression" | "postfix_unary_expression" | "arrow_expression_clause" => r.last(node),
        "member_access_expression" => {
            let owner = r.field(node, "expression");
            path(r, field(node, "name")?, Some(owner), ANY).0
        }
        "conditional_access_expression" => {
            let owner = r.field(node, "condition");
            r.hidden_receivers.push(owner);
            let value = children(node).skip(1).map(|rest| r.read(rest)).last();
            r.hidden_receivers.pop();
            value.unwrap_or(UNKNOWN)
        }
        "member_binding_expression" => {
            let owner = r.hidden_receivers.last().copied().unwrap_or(UNKNOWN);
            path(r, field(node, "name")?, Some(owner), ANY).0
        }
        "invocation_expression" => {
            let (function, callee) = (field(node, "function")?, r.field(node, "function"));
            let mut arguments = arguments(r, field(node, "arguments")?, callee);
            // `Get<A>()` may give an `A`.
            arguments.extend(r.text(&function).ends_with('>').then_some(UNKNOWN));
            r.result_of(callee, arguments)
        }
        "object_creation_expression" | "implicit_object_creation_expression" => {
            let made = written_type(r, node, "type").unwrap_or(r.expected);
            let constructor = r.type_of(made);
            child(node, "argument_list").map(|list| arguments(r, list, constructor));
            child(node, "initializer_expression").map(|list| r.read_as(list, made));
            made
        }
        "initializer_expression" | "with_expression" | "property_pattern_clause" => initializer(r, node),
        "anonymous_object_creation_expression" => {
            let keys = children(node).filter(|part| part.next_sibling().is_some_and(|next| next.kind() == "="));
            keys.for_each(|key| _ = r.label(&key));
            return None;
        }
        "constructor_initializer" => {
            let callee = r.of_enclosing_type(if has_token(node, "base") { Expr::Super } else { Expr::This });
            arguments(r, child(node, "argument_list")?, callee);
            UNKNOWN
        }
        "is_pattern_expression" => {
            let subject = r.field(node, "expression");
            r.field_as(node, "pattern", subject);
            PRIMITIVE
        }
        "assignment_expression" => {
            let target = r.field(node, "left");
            r.field_as(node, "right", target)
        }
        "element_access_expression" => {
            let whole = *r.all(node).first()?;
            r.add(Expr::Subscript(whole))
        }
        "await_expression" => {
            let pending = r.last(node);
            r.add(Expr::Unwrapped(pending))
        }
        "cast_expression" => (written_type(r, node, "type")?, r.field(node, "value")).0,
        "as_expression" => (written_type(r, node, "right")?, r.field(node, "left")).0,
        "array_type" | "nullable_type" => instance(r, node),
        "lambda_expression" | "anonymous_method_expression" => {
            let (id, expected) = (r.anonymous(&node, Role::Function), r.expected);
            r.inside(id, |r| {
                fields(node, "parameters").into_iter().for_each(|list| parameters(r, list, expected));
                r.rest(node, "parameters");
            })
        }
        "block"
        | "for_statement"
        | "using_statement"
        | "catch_clause"
        | "switch_expression_arm"
        | "switch_section"
        | "query_expression"
        | "while_statement" => r.block(node),
        "attribute" | "using_directive" | "namespace_declaration" | "file_scoped_namespace_declaration" => {
            header(r, node)?
        }
        _ => return declaration(r, node),
    })
}

/// A name, and its type arguments.
fn path(r: &mut Reader, node: Node, owner: Option<ExprId>, space: Space) -> (ExprId, Vec<ExprId>) {
    let read = |r: &mut Reader| {
        Some(match (node.kind(), owner) {
            ("qualified_name", _) => {
                let outer = path(r, field(node, "qualifier")?, owner, TYPES).0;
                path(r, field(node, "name")?, Some(outer), space)
            }
            ("alias_qualified_name", _) => path(r, field(node, "name")?, Some(ROOT), space),
            ("generic_name", _) => {
                let arguments = children(child(node, "type_argument_list")?).map(|it| instance(r, it)).collect();
                (path(r, node.named_child(0)?, owner, space).0, arguments)
            }
            (_, Some(owner)) => (r.member(owner, &node, space), vec![]),
            (_, None) => (r.name(&node, space), vec![]),
        })
    };
    r.deeper(read).unwrap_or((UNKNOWN, vec![]))
}

fn instance(r: &mut Reader, node: Node) -> ExprId {
    match node.kind() {
        "predefined_type" if r.text(&node) != "object" => PRIMITIVE,
        "nullable_type" | "ref_type" | "scoped_type" => r.deeper(|r| written_type(r, node, "type")).unwrap_or(UNKNOWN),
        "array_type" => {
            let element = r.deeper(|r| written_type(r, node, "type")).unwrap_or(UNKNOWN);
            r.field(node, "rank");
            r.builtin(Shape::Sequence, vec![element])
        }
        "identifier" | "generic_name" | "qualified_name" | "alias_qualified_name" => {
            let (of, arguments) = path(r, node, None, Space::TYPE);
            r.instance(of, arguments)
        }
        _ => (r.all(node), UNKNOWN).1,
    }
}

/// `None` for `var`.
fn written_type(r: &mut Reader, node: Node, name: &str) -> Option<ExprId> {
    field(node, name).filter(|written| written.kind() != "implicit_type").map(|written| instance(r, written))
}

fn arguments(r: &mut Reader, list: Node, callee: ExprId) -> Vec<ExprId> {
    let read = |(index, argument): (usize, Node)| {
        field(argument, "name").into_iter().for_each(|name| r.keyword(callee, &name));
        let expected = if field(argument, "name").is_some() { UNKNOWN } else { r.expected(callee, index) };
        children(argument).last().map_or(UNKNOWN, |value| r.read_as(value, expected))
    };
    children(list).enumerate().map(read).collect()
}

/// `{ A = 1 }` and `{ A: 1 }`, whose keys are members of what the context expects.
fn initializer(r: &mut Reader, node: Node) -> ExprId {
    let (mut parts, mut owner) = (children(node), r.expected);
    if node.kind() == "with_expression" {
        owner = parts.next().map_or(UNKNOWN, |source| r.read(source));
    }
    for part in parts {
        let is_keyed = matches!(part.kind(), "assignment_expression" | "with_initializer" | "subpattern");
        match part
            .named_child(0)
            .filter(|key| is_keyed && (key.kind() == "identifier" || part.kind() == "subpattern"))
            .zip(part.named_child(1))
        {
            Some((key, value)) => {
                // A pattern's key may be a path, as in `{ A.B: 1 }`.
                let text = r.text(&key);
                let member = text.split('.').fold(owner, |outer, part| {
                    let start = key.start_byte() + part.as_ptr().addr() - text.as_ptr().addr();
                    r.member(outer, &(start..start + part.len()), Space::DATA)
                });
                r.read_as(value, member);
            }
            None => _ = r.read(part),
        }
    }
    owner
}

fn header(r: &mut Reader, node: Node) -> Option<ExprId> {
    let name = field(node, "name");
    match node.kind() {
        "attribute" => {
            let last = field(name?, "name").unwrap_or(name?);
            let owner = field(name?, "qualifier").map(|outer| path(r, outer, None, TYPES).0);
            let [long, short] = ["Attribute", ""].map(|ending| {
                let spelled = format!("{}{ending}", r.text(&last));
                match owner {
                    Some(owner) => r.member_called(owner, &spelled, Space::TYPE),
                    None => r.name_called(&spelled, &last, Space::TYPE),
                }
            });
            let class = r.add(Expr::Either(long, short));
            r.note(&last, class);
            for argument in child(node, "attribute_argument_list").into_iter().flat_map(children) {
                field(argument, "name").into_iter().for_each(|name| r.keyword(class, &name));
                r.rest(argument, "name");
            }
        }
        "using_directive" => {
            let source = path(r, children(node).last()?, Some(ROOT), TYPES).0;
            match name {
                Some(alias) => _ = r.alias(&alias, source),
                None => r.star(source),
            }
        }
        _ => r.scoped(|r| {
            let parts: Vec<_> = std::iter::successors(name, |outer| field(*outer, "qualifier")).collect();
            parts.iter().rev().for_each(|part| r.open_namespace(&field(*part, "name").unwrap_or(*part)));
            r.rest(node, "name");
        }),
    }
    Some(UNKNOWN)
}

fn modifiers(r: &Reader, node: Node) -> Traits {
    let trait_of = |modifier: Node| match r.text(&modifier) {
        "public" => Traits::PUBLIC,
        "static" | "const" => Traits::STATIC,
        "override" => Traits::OVERRIDE,
        "partial" => Traits::PARTIAL,
        "async" => Traits::ASYNC,
        _ => Traits::empty(),
    };
    let traits: Traits = children(node).filter(|part| part.kind() == "modifier").map(trait_of).collect();
    // Only a public member can implement an interface without naming it.
    let is_free =
        !traits.intersects(Traits::PUBLIC | Traits::OVERRIDE) && child(node, "explicit_interface_specifier").is_none();
    if is_free { traits | Traits::OWN_NAME } else { traits }
}

fn declaration(r: &mut Reader, node: Node) -> Option<ExprId> {
    let name = field(node, "name");
    match node.kind() {
        "class_declaration"
        | "struct_declaration"
        | "interface_declaration"
        | "record_declaration"
        | "enum_declaration"
        | "delegate_declaration" => class(r, node, name?),
        "method_declaration" | "local_function_statement" => r.scoped(|r| method(r, node, name?))?,
        "constructor_declaration"
        | "destructor_declaration"
        | "operator_declaration"
        | "indexer_declaration"
        | "conversion_operator_declaration" => {
            name.map(|name| r.name(&name, Space::TYPE));
            let id = r.anonymous(&node, Role::Function);
            // No `new` leads to a static constructor.
            let is_constructor =
                node.kind() == "constructor_declaration" && !modifiers(r, node).contains(Traits::STATIC);
            r[id].traits.set(Traits::CONSTRUCTOR, is_constructor);
            function(r, node, id);
        }
        "property_declaration" | "event_declaration" | "enum_member_declaration" => {
            let id = r.declare(&name?, Role::Field, Space::DATA);
            (r[id].traits, r[id].written_type) = (modifiers(r, node) | Traits::PROPERTY, written_type(r, node, "type"));
            r.in_block(|r| {
                let value = r.declare_called("value", &(0..0), Role::Variable, Space::DATA);
                r[value].written_type = r[id].written_type;
                r.rest(node, "name type");
            });
        }
        "variable_declaration" => {
            let written = written_type(r, node, "type");
            for (declarator, name) in children(node)
                .filter(|it| it.kind() == "variable_declarator")
                .filter_map(|it| Some((it, field(it, "name")?)))
            {
                let given = children(declarator).skip(1).map(|it| r.read_as(it, written.unwrap_or(UNKNOWN))).last();
                let id = r.variable(&name, Space::DATA, given.unwrap_or(UNKNOWN), 0);
                r[id].written_type = written;
            }
        }
        "foreach_statement" if let Some(left) = field(node, "left").filter(|left| left.kind() == "identifier") => {
            let (written, source) = (written_type(r, node, "type"), r.field(node, "right"));
            let element = written.unwrap_or_else(|| r.add(Expr::Element(source)));
            r.in_block(|r| (r.variable(&left, Space::DATA, element, 0), r.field(node, "body")));
        }
        "declaration_expression"
        | "declaration_pattern"
        | "recursive_pattern"
        | "var_pattern"
        | "catch_declaration"
        | "from_clause"
        | "let_clause"
        | "join_clause"
        | "parenthesized_variable_designation" => {
            let context = if node.kind() == "recursive_pattern" { r.expected } else { UNKNOWN };
            let written = written_type(r, node, "type").unwrap_or(context);
            fields(node, "name").iter().for_each(|name| _ = r.variable(name, Space::DATA, written, 0));
            let done = [fields(node, "name"), fields(node, "type")].concat();
            children(node).filter(|part| !done.contains(part)).for_each(|part| _ = r.read_as(part, written));
        }
        "type_parameter" => _ = r.declare(&name?, Role::TypeParameter, Space::TYPE),
        "tuple_element" => _ = (name.map(|name| r.label(&name)), written_type(r, node, "type")),
        "type_parameter_constraints_clause" => {
            let parameter = node.named_child(0)?;
            r.name(&parameter, Space::TYPE);
            let bounds = children(node).skip(1).filter_map(|bound| written_type(r, bound, "type")).collect();
            let id = r.declared_in(r.scope, r.text(&parameter))?;
            r[id].written_type = Some(r.union(bounds));
        }
        _ => return None,
    }
    Some(UNKNOWN)
}

fn class(r: &mut Reader, node: Node, name: Node) {
    let id = r.declare(&name, Role::Type, Space::TYPE);
    r[id].traits = modifiers(r, node);
    r[id].traits.set(Traits::INTERFACE, node.kind() == "interface_declaration");
    r.inside(id, |r| {
        for part in children(node).filter(|part| *part != name) {
            match part.kind() {
                "base_list" => {
                    for written in children(part).filter(|it| it.kind() != "argument_list") {
                        let base = instance(r, field(written, "type").unwrap_or(written));
                        r.base(base);
                        child(written, "argument_list").map(|list| r.read(list));
                    }
                    child(part, "argument_list").map(|list| r.read(list));
                }
                // A primary constructor's parameters are in scope in the whole type, and are a record's properties.
                "parameter_list" => {
                    let before = r[r.scope].declarations.len();
                    parameters(r, part, UNKNOWN);
                    for parameter in r.declared_since(before) {
                        (r[parameter].role, r[parameter].traits) = (Role::Field, Traits::PROPERTY);
                    }
                }
                _ => _ = r.read(part),
            }
        }
    });
}

fn method(r: &mut Reader, node: Node, name: Node) -> Option<()> {
    let first = field(node, "parameters")?.named_child(0);
    let id = r.declare(&name, Role::Function, Space::CALLABLE);
    r[id].traits = modifiers(r, node);
    function(r, node, id);
    // An extension method is also a member of its first parameter's type.
    if first.is_some_and(|first| r.text(&first).starts_with("this ")) {
        let subject = r[r.names.inside(id, Role::Parameter).next()?].written_type?;
        r.open_extension(subject);
        let text = r.text(&name);
        let twin = r.declare_called(text, &name, Role::Function, Space::CALLABLE);
        (r[twin].written_type, r[twin].traits) = (r[id].written_type, Traits::OWN_NAME);
    }
    Some(())
}

fn function(r: &mut Reader, node: Node, id: DeclarationId) {
    r.inside(id, |r| {
        r.field(node, "type_parameters");
        r[id].written_type = written_type(r, node, "returns").or_else(|| written_type(r, node, "type"));
        field(node, "parameters").into_iter().for_each(|list| parameters(r, list, UNKNOWN));
        r.rest(node, "name type_parameters returns type parameters");
    });
}

fn parameters(r: &mut Reader, list: Node, expected: ExprId) {
    let all = if list.kind() == "implicit_parameter" { vec![list] } else { children(list).collect() };
    let plain = all.into_iter().filter(|it| it.kind().ends_with("parameter"));
    // The grammar puts the name and type of `params` in the list itself.
    for (index, parameter) in plain.chain(field(list, "name").map(|_| list)).enumerate() {
        let value = written_type(r, parameter, "type").unwrap_or_else(|| r.expected(expected, index));
        let id = r.parameter(&field(parameter, "name").unwrap_or(parameter), Space::DATA, value);
        r[id].written_type = Some(value);
        if parameter != list {
            r.rest(parameter, "name type");
        }
    }
}
