//! Java's scopes and types.

use tree_sitter::Node;

use crate::names::constructs::{Mark, Parameter, ParameterKind};
use crate::names::model::{DeclarationId, Expr, ExprId, NOTHING, PRIMITIVE, ROOT, Role, Shape, Space, Traits, UNKNOWN};
use crate::names::reader::{Reader, field, has_token};
use crate::names::rules::{Containers, NameRules, with_initial};
use crate::tree::{child, children, fields};

/// Kotlin shares most of them.
pub const JVM_RULES: NameRules = NameRules {
    has_implicit_this: true,
    sees_outer_namespaces: false,
    has_overloads: true,
    has_opaque_library_results: true,
    soft_keywords: "var record yield get set by value data open field init where constructor",
    universal_members: "toString equals hashCode clone finalize readObject writeObject readResolve writeReplace
        serialVersionUID main",
    containers: Containers {
        top_types: "Any",
        sequences: "List ArrayList LinkedList Set HashSet TreeSet LinkedHashSet SortedSet Collection Iterable Iterator
            ListIterator Enumeration Queue Deque ArrayDeque PriorityQueue BlockingQueue Vector Stack Stream Optional
            Supplier Future CompletableFuture ThreadLocal AtomicReference WeakReference SoftReference
            CopyOnWriteArrayList MutableList MutableSet MutableCollection Sequence Array",
        maps: "Map HashMap TreeMap LinkedHashMap SortedMap ConcurrentMap ConcurrentHashMap WeakHashMap IdentityHashMap
            EnumMap Hashtable Entry MutableMap",
        element_methods: "get next nextElement poll peek pop take remove removeFirst removeLast getFirst getLast first
            last getValue getOrDefault computeIfAbsent orElse orElseGet orElseThrow join firstOrNull lastOrNull find single",
        view_methods: "iterator listIterator stream filter sorted distinct limit skip findFirst findAny subList toList
            reversed sortedBy asSequence",
        values_methods: "values",
        callback_methods: "forEach filter map flatMap anyMatch allMatch noneMatch removeIf ifPresent mapToInt any all none
            find first firstOrNull sortedBy mapNotNull sumOf count onEach",
        ..Containers::NONE
    },
    spellings: &[as_property, |name| as_accessor("get", name), |name| as_accessor("set", name)],
    ..NameRules::NONE
};

pub const RULES: NameRules = NameRules { checks_arity: true, ..JVM_RULES };

/// Kotlin reads `getName()` as `name`.
fn as_property(name: &str) -> Option<String> {
    let rest = name.strip_prefix("get").or(name.strip_prefix("set"))?;
    rest.starts_with(char::is_uppercase).then(|| with_initial(rest, false))
}

fn as_accessor(verb: &str, name: &str) -> Option<String> {
    (as_property(name).is_none() && name.starts_with(char::is_lowercase))
        .then(|| format!("{verb}{}", with_initial(name, true)))
}

/// A name that may be a variable, or start a qualified one.
const AMBIGUOUS: Space = Space::DATA.union(Space::TYPE);

pub(super) fn visit(r: &mut Reader, node: Node) -> Option<ExprId> {
    Some(match node.kind() {
        "identifier" => r.name(&node, Space::DATA),
        "null_literal" => NOTHING,
        "string_literal"
        | "character_literal"
        | "decimal_integer_literal"
        | "true"
        | "false"
        | "integral_type"
        | "floating_point_type"
        | "boolean_type"
        | "void_type" => PRIMITIVE,
        "binary_expression" | "unary_expression" => {
            r.all(node);
            PRIMITIVE
        }
        "this" => r.of_enclosing_type(Expr::This),
        "super" => r.of_enclosing_type(Expr::Super),
        "parenthesized_expression" | "annotated_type" | "superclass" | "wildcard" | "assignment_expression" => {
            r.last(node)
        }
        "package_declaration" => {
            segments(children(node).last()?).iter().for_each(|segment| r.open_namespace(segment));
            UNKNOWN
        }
        "import_declaration" => import(r, node)?,
        "scoped_identifier" => absolute(r, node, Space::TYPE),
        "break_statement" | "continue_statement" | "labeled_statement" => {
            child(node, "identifier").map(|label| r.label(&label));
            return None;
        }
        "annotation" | "marker_annotation" => annotation(r, node)?,
        "field_access" => {
            let (owner, name) = (qualifier(r, field(node, "object")?), field(node, "field")?);
            if name.kind() == "this" { r.instance(owner, vec![]) } else { r.member(owner, &name, AMBIGUOUS) }
        }
        "method_invocation" => {
            let (name, owner) = (field(node, "name")?, field(node, "object").map(|object| qualifier(r, object)));
            let callee = match owner {
                Some(owner) => r.member(owner, &name, Space::CALLABLE),
                None => r.name(&name, Space::CALLABLE),
            };
            r.field(node, "type_arguments");
            let list = field(node, "arguments")?;
            let arguments = arguments(r, list, callee);
            r.note_call(node, name, list, callee, &arguments);
            r.call(callee, arguments)
        }
        "explicit_constructor_invocation" => {
            let (keyword, list) = (field(node, "constructor")?, field(node, "arguments")?);
            r.rest(node, "constructor arguments");
            let (callee, arguments) = (r.read(keyword), r.all(list));
            r.note_call(node, keyword, list, callee, &arguments);
            UNKNOWN
        }
        "update_expression" => {
            r.mark(Mark::Assigned, &node);
            r.last(node)
        }
        "method_reference" => {
            r.mark(Mark::FunctionValue, &node);
            if has_token(node, "new") {
                r.mark(Mark::ConstructorReference, &node.named_child(0)?);
            }
            let owner = qualifier(r, node.named_child(0)?);
            let name = children(node).skip(1).find(|part| part.kind() == "identifier");
            name.map(|name| r.member(owner, &name, Space::CALLABLE));
            UNKNOWN
        }
        "object_creation_expression" => creation(r, node)?,
        "array_access" => {
            let array = *r.all(node).first()?;
            r.add(Expr::Subscript(array))
        }
        "cast_expression" => *r.all(node).first()?,
        "class_literal" => {
            let written = r.last(node);
            r.builtin(Shape::Tuple, vec![written])
        }
        "ternary_expression" => {
            let branches = r.all(node).split_off(1);
            r.union(branches)
        }
        "switch_expression" => r.in_block(|r| switch(r, node))?,
        "lambda_expression" => {
            r.mark(Mark::FunctionValue, &node);
            lambda(r, node)?
        }
        "block" | "for_statement" | "try_with_resources_statement" | "catch_clause" => r.block(node),
        _ => return visit_declaration(r, node).or_else(|| visit_type(r, node)),
    })
}

pub(super) fn visit_declaration(r: &mut Reader, node: Node) -> Option<ExprId> {
    Some(match node.kind() {
        "class_declaration"
        | "interface_declaration"
        | "enum_declaration"
        | "record_declaration"
        | "annotation_type_declaration" => class(r, node)?,
        "method_declaration" | "annotation_type_element_declaration" => {
            let id = r.declare(&field(node, "name")?, Role::Function, Space::CALLABLE);
            r[id].traits = modifiers(r, node);
            note_parameters(r, node, id);
            r.inside(id, |r| {
                r[id].written_type = r.optional(node, "type");
                r.rest(node, "name type");
            })
        }
        "constructor_declaration" | "compact_constructor_declaration" => {
            r.name(&field(node, "name")?, Space::TYPE);
            let id = r.anonymous(&node, Role::Function);
            r[id].traits = Traits::CONSTRUCTOR | modifiers(r, node);
            note_parameters(r, node, id);
            r.inside(id, |r| r.rest(node, "name"))
        }
        "field_declaration" | "constant_declaration" | "local_variable_declaration" => {
            let (written, traits) = (written_type(r, node), modifiers(r, node));
            child(node, "modifiers").map(|list| r.read(list));
            for id in
                fields(node, "declarator").into_iter().filter_map(|it| variable(r, it, written)).collect::<Vec<_>>()
            {
                r[id].traits = traits;
            }
            UNKNOWN
        }
        "resource" if field(node, "name").is_some() => {
            let written = written_type(r, node);
            variable(r, node, written).map(|_| UNKNOWN)?
        }
        "enhanced_for_statement" => r.in_block(|r| {
            let (written, source) = (written_type(r, node), r.field(node, "value"));
            let element = r.add(Expr::Element(source));
            let id = r.variable(&field(node, "name")?, Space::DATA, element, field(node, "value")?.end_byte());
            r[id].written_type = written;
            Some(r.field(node, "body"))
        })?,
        "formal_parameter" | "spread_parameter" | "catch_formal_parameter" => parameter(r, node).map(|_| UNKNOWN)?,
        "instanceof_expression" | "type_pattern" | "record_pattern_component" => {
            let last =
                children(node).last().filter(|name| name.kind() == "identifier" && node.named_child_count() > 1)?;
            let written = children(node).filter(|part| *part != last).map(|part| r.read(part)).last()?;
            let id = r.variable(&last, Space::DATA, written, last.start_byte());
            r[id].traits |= Traits::SHADOWS;
            PRIMITIVE
        }
        "enum_constant" => {
            let this = r.of_enclosing_type(Expr::This);
            let id = r.variable(&field(node, "name")?, Space::DATA, this, 0);
            r[id].traits = Traits::STATIC | Traits::PUBLIC;
            r.rest(node, "name body arguments");
            if let Some(list) = field(node, "arguments") {
                let arguments = r.all(list);
                r.note_call(node, field(node, "name")?, list, this, &arguments);
            }
            field(node, "body").map_or(UNKNOWN, |body| anonymous_class(r, body, this))
        }
        _ => return None,
    })
}

pub(super) fn visit_type(r: &mut Reader, node: Node) -> Option<ExprId> {
    Some(match node.kind() {
        "type_identifier" => {
            let name = r.name(&node, Space::TYPE);
            r.instance(name, vec![])
        }
        "scoped_type_identifier" => {
            let outer = r.read(node.named_child(0)?);
            let owner = r.type_of(outer);
            let name = r.member(owner, &children(node).last()?, Space::TYPE);
            r.instance(name, vec![])
        }
        "generic_type" => {
            let (base, arguments) = (r.read(node.named_child(0)?), r.all(child(node, "type_arguments")?));
            let of = r.type_of(base);
            r.instance(of, if arguments.is_empty() { vec![UNKNOWN] } else { arguments })
        }
        "array_type" | "array_creation_expression" => {
            let element = *r.all(node).first()?;
            array_of(r, element, node)
        }
        "catch_type" | "type_bound" => {
            let parts = r.all(node);
            r.union(parts)
        }
        "type_parameter" => {
            let id = r.declare(&child(node, "type_identifier")?, Role::TypeParameter, Space::TYPE);
            r[id].written_type = child(node, "type_bound").map(|bound| r.read(bound));
            UNKNOWN
        }
        _ => return None,
    })
}

fn array_of(r: &mut Reader, element: ExprId, node: Node) -> ExprId {
    let depth: usize = fields(node, "dimensions").iter().map(|it| r.text(it).matches('[').count()).sum();
    (0..depth).fold(element, |inner, _| r.builtin(Shape::Sequence, vec![inner]))
}

fn qualifier(r: &mut Reader, node: Node) -> ExprId {
    if node.kind() == "identifier" { r.name(&node, AMBIGUOUS) } else { r.read(node) }
}

fn segments(path: Node) -> Vec<Node> {
    let mut parts: Vec<_> = std::iter::successors(Some(path), |outer| field(*outer, "scope"))
        .map(|outer| field(outer, "name").unwrap_or(outer))
        .collect();
    parts.reverse();
    parts
}

/// A dotted name from the top. Packages are in lower case, so only the rest is looked for among declarations.
pub fn path_from_root(r: &mut Reader, parts: &[Node], last: Space) -> ExprId {
    parts.iter().enumerate().fold(ROOT, |owner, (index, part)| {
        let inner = if r.text(part).starts_with(char::is_uppercase) { Space::TYPE } else { Space::NAMESPACE };
        r.member(owner, part, if index + 1 == parts.len() { last | inner } else { inner })
    })
}

fn absolute(r: &mut Reader, path: Node, last: Space) -> ExprId {
    path_from_root(r, &segments(path), last)
}

fn import(r: &mut Reader, node: Node) -> Option<ExprId> {
    let path = node.named_child(0)?;
    if child(node, "asterisk").is_some() {
        let source = absolute(r, path, Space::empty());
        r.star(source);
    } else {
        let space = if has_token(node, "static") { AMBIGUOUS | Space::CALLABLE } else { Space::TYPE };
        let source = absolute(r, path, space);
        let id = r.alias(&field(path, "name")?, source);
        r[id].space = space;
    }
    Some(UNKNOWN)
}

fn annotation(r: &mut Reader, node: Node) -> Option<ExprId> {
    let parts = segments(field(node, "name")?);
    let first = r.name(parts.first()?, Space::TYPE);
    let owner = parts[1..].iter().fold(first, |outer, part| r.member(outer, part, Space::TYPE));
    for argument in field(node, "arguments").into_iter().flat_map(children) {
        field(argument, "key").map(|key| r.member(owner, &key, Space::CALLABLE));
        r.read(argument);
    }
    Some(UNKNOWN)
}

fn modifiers(r: &Reader, node: Node) -> Traits {
    let Some(list) = child(node, "modifiers") else { return Traits::empty() };
    let trait_of = |modifier: Node| match r.text(&modifier) {
        "private" => Traits::FILE_PRIVATE,
        "public" => Traits::PUBLIC,
        "protected" => Traits::PROTECTED,
        "static" => Traits::STATIC,
        "@Override" => Traits::OVERRIDE,
        _ => Traits::empty(),
    };
    list.children(&mut list.walk()).map(trait_of).collect()
}

fn note_parameters(r: &mut Reader, function: Node, id: DeclarationId) {
    let Some(list) = field(function, "parameters") else { return };
    let describe = |node: Node| {
        let declarator = child(node, "variable_declarator");
        let kind = if declarator.is_some() { ParameterKind::Rest } else { ParameterKind::Plain };
        let written = children(node).find(|part| part.kind() != "modifiers").map(|written| r.span(&written));
        let described = r.describe_parameter(node, &field(declarator.unwrap_or(node), "name")?, kind);
        Some(Parameter { written_type: written, ..described })
    };
    let parameters = children(list).filter_map(describe).collect();
    r.note_parameters(id, list, parameters, false);
}

/// `None` for `var`.
fn written_type(r: &mut Reader, node: Node) -> Option<ExprId> {
    field(node, "type").filter(|written| r.text(written) != "var").map(|written| r.read(written))
}

fn variable(r: &mut Reader, node: Node, written: Option<ExprId>) -> Option<DeclarationId> {
    let (name, value) = (field(node, "name")?, r.field_as(node, "value", written.unwrap_or(UNKNOWN)));
    let id = r.variable(&name, Space::DATA, value, name.start_byte());
    r[id].written_type = written.map(|written| array_of(r, written, node));
    Some(id)
}

fn parameter(r: &mut Reader, node: Node) -> Option<DeclarationId> {
    let declarator = child(node, "variable_declarator");
    let name = field(declarator.unwrap_or(node), "name")?;
    let is_type = |part: &Node| *part != name && Some(*part) != declarator && part.kind() != "dimensions";
    let element = children(node).filter(is_type).map(|part| r.read(part)).last()?;
    let written =
        if declarator.is_some() { r.builtin(Shape::Sequence, vec![element]) } else { array_of(r, element, node) };
    let id = r.parameter(&name, Space::DATA, written);
    r[id].traits.set(Traits::REST, declarator.is_some());
    Some(id)
}

fn class(r: &mut Reader, node: Node) -> Option<ExprId> {
    let id = r.declare(&field(node, "name")?, Role::Type, Space::TYPE);
    r[id].traits = modifiers(r, node);
    r[id].traits.set(Traits::INTERFACE, matches!(node.kind(), "interface_declaration" | "annotation_type_declaration"));
    Some(r.inside(id, |r| {
        for part in children(node).filter(|part| part.kind() != "identifier") {
            match part.kind() {
                "superclass" => {
                    let base = r.read(part);
                    r.base(base);
                }
                "super_interfaces" | "extends_interfaces" => {
                    for written in children(part).flat_map(children) {
                        let base = r.read(written);
                        r.base(base);
                    }
                }
                // A record's component is a field and its accessor.
                "formal_parameters" => {
                    for component in children(part).filter_map(|it| parameter(r, it)).collect::<Vec<_>>() {
                        (r[component].role, r[component].space) = (Role::Field, Space::DATA | Space::CALLABLE);
                        r[component].traits = Traits::PROPERTY | Traits::PUBLIC;
                    }
                }
                _ => _ = r.read(part),
            }
        }
    }))
}

fn anonymous_class(r: &mut Reader, body: Node, base: ExprId) -> ExprId {
    let id = r.anonymous(&body, Role::Type);
    r.inside(id, |r| {
        r.base(base);
        r.all(body);
    });
    r.instance_of(id)
}

fn creation(r: &mut Reader, node: Node) -> Option<ExprId> {
    let (written, list) = (field(node, "type")?, field(node, "arguments")?);
    // `outer.new Inner()` names a member of `outer`.
    let outer = node.named_child(0).filter(|first| first.start_byte() == node.start_byte()).map(|first| r.read(first));
    let made = match outer.filter(|_| written.kind() == "type_identifier") {
        Some(outer) => {
            let of = r.member(outer, &written, Space::TYPE);
            r.instance(of, vec![])
        }
        None => r.read(written),
    };
    let constructor = r.type_of(made);
    let arguments = arguments(r, list, constructor);
    let name = if written.kind() == "generic_type" { written.named_child(0)? } else { written };
    r.note_call(node, name, list, constructor, &arguments);
    Some(child(node, "class_body").map_or(made, |body| anonymous_class(r, body, made)))
}

fn arguments(r: &mut Reader, list: Node, callee: ExprId) -> Vec<ExprId> {
    let read = |(index, argument): (usize, Node)| {
        let expected = if argument.kind() == "lambda_expression" { r.expected(callee, index) } else { UNKNOWN };
        r.read_as(argument, expected)
    };
    children(list).enumerate().map(read).collect()
}

fn lambda(r: &mut Reader, node: Node) -> Option<ExprId> {
    let (expected, list, id) = (r.expected, field(node, "parameters")?, r.anonymous(&node, Role::Function));
    Some(r.inside(id, |r| {
        let all: Vec<_> = if list.kind() == "identifier" { vec![list] } else { children(list).collect() };
        for (index, parameter) in all.into_iter().enumerate() {
            if parameter.kind() == "identifier" {
                let value = r.expected(expected, index);
                r.parameter(&parameter, Space::DATA, value);
            } else {
                r.read(parameter);
            }
        }
        r.field(node, "body");
    }))
}

/// `case RED` names a constant of the subject's enum, which need not be in scope.
fn switch(r: &mut Reader, node: Node) -> Option<ExprId> {
    let (subject, body) = (r.field(node, "condition"), field(node, "body")?);
    for part in children(body).flat_map(children) {
        for name in children(part).filter(|name| part.kind() == "switch_label" && name.kind() == "identifier") {
            r.key(subject, &name, Space::DATA);
        }
        r.read(part);
    }
    Some(UNKNOWN)
}
