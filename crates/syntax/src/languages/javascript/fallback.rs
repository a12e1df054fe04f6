//! The tree-sitter outliner, for files that oxc rejects.

use base::text::Span;
use tree_sitter::Node;

use super::shapes::{Binding, Value, default_keyword, key_span};
use crate::outline::Kind;
use crate::recovery::layout::Layout;
use crate::tree::{Rules, Site, children, walk};

pub static JAVASCRIPT: Rules = Rules {
    specials: "function_declaration generator_function_declaration function_signature class_declaration
        abstract_class_declaration interface_declaration type_alias_declaration enum_declaration internal_module module
        method_definition method_signature abstract_method_signature property_signature public_field_definition
        field_definition variable_declarator pair export_statement expression_statement required_parameter
        optional_parameter",
    special,
    imports: "import_statement import_alias",
    comments: "comment hash_bang_line",
    decorators: "decorator",
    literals: "string template_string template_literal_type regex jsx_text html_character_reference",
    markup: "jsx_text",
    interpolations: "template_substitution template_type",
    functions: "function_declaration generator_function_declaration function_expression generator_function
        arrow_function method_definition class_static_block",
    layout: Some(Layout { has_single_quoted_strings: true, ..Layout::LINES }),
    ..Rules::new(|| tree_sitter_javascript::LANGUAGE.into())
};

pub static TYPESCRIPT: Rules = Rules { grammar: || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(), ..JAVASCRIPT };
pub static TSX: Rules = Rules { grammar: || tree_sitter_typescript::LANGUAGE_TSX.into(), ..JAVASCRIPT };

fn special(site: &mut Site) {
    let kind = match site.node.kind() {
        "function_declaration" | "generator_function_declaration" | "function_signature" => Kind::Function,
        "class_declaration" | "abstract_class_declaration" => Kind::Class,
        "interface_declaration" => Kind::Interface,
        "type_alias_declaration" => Kind::Type,
        "enum_declaration" => Kind::Enum,
        "internal_module" | "module" => Kind::Module,
        "variable_declarator" => return variable(site),
        "export_statement" => return export(site),
        "expression_statement" => return statement(site),
        "required_parameter" | "optional_parameter" => return parameter(site),
        _ => return member(site),
    };
    let Some(name) = site.field("name") else { return };
    let body = site.field("body").or(site.field("value").filter(|value| value.kind() == "object_type"));
    let whole = exported(site, 0);
    let draft = site.builder.define(kind, key_span(site.source, name.byte_range()), whole);
    draft.body(body.map(|body| body.byte_range())).is_overload = kind == Kind::Function && body.is_none();
    for member in body.filter(|_| kind == Kind::Enum).into_iter().flat_map(children) {
        let name = member.child_by_field_name("name").unwrap_or(member);
        site.builder.define(Kind::Field, key_span(site.source, name.byte_range()), member.byte_range());
    }
}

/// The span of the node, or of the ancestor `up` levels above it, with its `export` and `declare`.
fn exported(site: &Site, up: usize) -> Span {
    let mut lineage = std::iter::once(site.node).chain(site.ancestors()).skip(up);
    let own = lineage.next().unwrap_or(site.node);
    lineage
        .take_while(|outer| matches!(outer.kind(), "export_statement" | "ambient_declaration"))
        .last()
        .unwrap_or(own)
        .byte_range()
}

fn parameter(site: &mut Site) {
    let is_modifier = |token: Node| matches!(token.kind(), "accessibility_modifier" | "override_modifier" | "readonly");
    if let Some(name) = site.field("pattern").filter(|_| site.node.children(&mut site.node.walk()).any(is_modifier)) {
        site.define(Kind::Field, name).is_promoted = true;
    }
}

fn member(site: &mut Site) {
    let Some(key) = site.field("name").or(site.field("key")).or(site.field("property")) else { return };
    let name = key_span(site.source, key.byte_range());
    let mut whole = site.node.byte_range();
    let is_in_object = site.parent().kind() == "object";
    if !is_in_object && site.field("body").is_none() && site.source[whole.end..].starts_with([';', ',']) {
        whole.end += 1;
    }
    let is_in_named_type = site.parent().kind() != "object_type"
        || site.ancestors().nth(1).is_some_and(|outer| outer.kind() == "type_alias_declaration");
    match site.node.kind() {
        "pair" => binding(site, name, whole, site.field("value")).object_property(site.builder),
        "public_field_definition" | "field_definition" => {
            binding(site, name, whole, site.field("value")).class_field(site.builder)
        }
        _ if !is_in_named_type => {}
        "property_signature" => _ = site.builder.define(Kind::Field, name, whole),
        _ => {
            let body = site.field("body").map(|body| body.byte_range());
            site.builder.define(Kind::Method, name, whole).body(body.clone()).is_overload = body.is_none();
        }
    }
}

fn variable(site: &mut Site) {
    let Some(pattern) = site.field("name") else { return };
    if site.ancestors().nth(1).is_some_and(|outer| outer.kind() == "for_statement") {
        return;
    }
    let own = site.span_unless_grouped(site.parent());
    let whole = if own == site.node.byte_range() { own } else { exported(site, 1) };
    let mut names = vec![];
    walk(pattern, |node, ancestors, is_entering| {
        let is_field = |field| ancestors.last().and_then(|outer| outer.child_by_field_name(field)) == Some(node);
        if !is_entering || is_field("right") || is_field("key") {
            return false;
        }
        if matches!(node.kind(), "identifier" | "shorthand_property_identifier_pattern") {
            names.push(node.byte_range());
        }
        true
    });
    for name in names {
        let mut binding = binding(site, name, whole.clone(), site.field("value"));
        if pattern.kind() != "identifier" && !matches!(binding.value, Value::Require) {
            binding.value = Value::Other;
        }
        binding.variable(site.builder);
    }
}

fn export(site: &mut Site) {
    if site.field("source").is_some() {
        site.import(site.node);
    } else if let Some(exported) = site.field("value") {
        let name = default_keyword(site.source, site.node.start_byte());
        binding(site, name, site.node.byte_range(), Some(exported)).default_export(site.builder);
    }
}

fn statement(site: &mut Site) {
    let Some(mut right) = children(site.node).next() else { return };
    if matches!(value(site, right), Value::Require) {
        return site.import(site.node);
    }
    let mut targets = vec![];
    while let (true, Some(next)) = (right.kind() == "assignment_expression", right.child_by_field_name("right")) {
        targets.extend(right.child_by_field_name("left"));
        right = next;
    }
    let own_name = right.child_by_field_name("name").map(|name| name.byte_range());
    for target in targets {
        if let (Some(owner), Some(name)) =
            (target.child_by_field_name("object"), target.child_by_field_name("property"))
        {
            let (text, owner) = (site.source, site.text(owner));
            binding(site, name.byte_range(), site.node.byte_range(), Some(right)).assignment(
                site.builder,
                text,
                owner,
                own_name.clone(),
            );
        }
    }
}

fn binding(site: &Site, name: Span, span: Span, init: Option<Node>) -> Binding {
    Binding { name, span, value: init.map_or(Value::Other, |init| value(site, init)), in_function: site.in_function }
}

fn unwrapped(mut node: Node) -> Node {
    let is_wrapper = |kind| {
        matches!(kind, "parenthesized_expression" | "as_expression" | "satisfies_expression" | "non_null_expression")
    };
    while let Some(inner) = is_wrapper(node.kind()).then(|| children(node).next()).flatten() {
        node = inner;
    }
    node
}

fn value(site: &Site, node: Node) -> Value {
    let mut node = unwrapped(node);
    let mut body = node.child_by_field_name("body");
    while let Some(parenthesized) = body.filter(|body| body.kind() == "parenthesized_expression") {
        body = children(parenthesized).next();
    }
    match (node.kind(), body.map(|body| body.byte_range())) {
        ("function_expression" | "generator_function" | "arrow_function", body) => return Value::Function { body },
        ("class", Some(body)) => return Value::Class { body },
        ("object", _) => return Value::Object(node.byte_range()),
        ("identifier" | "undefined", _) => return Value::Identifier,
        _ => {}
    }
    while let Some(object) = node.child_by_field_name("object").filter(|_| node.kind() == "member_expression") {
        node = object;
    }
    let callee = node.child_by_field_name("function");
    if callee.is_some_and(|callee| site.text(callee) == "require") { Value::Require } else { Value::Other }
}
