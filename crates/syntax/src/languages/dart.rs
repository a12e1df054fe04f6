use tree_sitter::Node;

use crate::outline::Kind;
use crate::recovery::layout::Layout;
use crate::spec::{Family, Spec};
use crate::tree::{Rules, Site, child, children, fields};

pub static SPEC: Spec = Spec {
    interpreters: "dart",
    keywords:
        "assert break case catch class const continue default do else enum extends false final finally for if in is new
        null rethrow return super switch this throw true try var void while with",
    name_characters: "$",
    ..Spec::tree("Dart", Family::Dart, ".dart", &RULES)
};

static RULES: Rules = Rules {
    definitions: &[
        ("mixin_declaration", Kind::Interface),
        ("enum_declaration", Kind::Enum),
        ("enum_entry", Kind::Field),
    ],
    specials: "class_declaration extension_declaration extension_type_declaration type_alias function_signature
        getter_signature setter_signature operator_signature constructor_signature constant_constructor_signature
        factory_constructor_signature redirecting_factory_constructor_signature initialized_identifier
        static_final_declaration identifier_list",
    special,
    imports: "import_or_export part_directive part_of_directive",
    comments: "comment block_comment documentation_comment documentation_block_comment",
    decorators: "annotation",
    literals: "string_literal",
    interpolations: "template_substitution",
    layout: Some(Layout { has_single_quoted_strings: true, ..Layout::SEMICOLONS }),
    ..Rules::new(|| tree_sitter_dart::LANGUAGE.into())
};

/// The member or top-level declaration that a signature or a variable is part of.
fn statement<'a>(site: &Site<'a, '_>) -> Option<Node<'a>> {
    let is_wrapper = |outer: &Node| {
        matches!(outer.kind(), "declaration" | "method_signature" | "method_declaration")
            || outer.kind().ends_with("_list")
    };
    site.ancestors().find(|outer| !is_wrapper(outer)).filter(|outer| outer.kind().ends_with("_declaration"))
}

fn special(site: &mut Site) {
    let node = site.node;
    let named = |node: Node<'_>| node.kind() == "identifier";
    match node.kind() {
        "class_declaration" | "extension_type_declaration" => {
            let name = site.field("name").or_else(|| {
                children(node).find(|it| matches!(it.kind(), "mixin_application_class" | "primary_constructor"))
            });
            let name = name.and_then(|name| if named(name) { Some(name) } else { child(name, "identifier") });
            name.into_iter().for_each(|name| _ = site.define(Kind::Class, name));
        }
        "extension_declaration" => {
            _ = site.field("name").or(site.field("class")).map(|name| site.define(Kind::Impl, name))
        }
        "type_alias" => _ = child(node, "type_identifier").map(|name| site.define(Kind::Type, name)),
        "initialized_identifier" | "static_final_declaration" | "identifier_list" => {
            let is_outer = |it: &Node| {
                matches!(
                    it.kind(),
                    "member_declaration" | "top_level_variable_declaration" | "external_variable_declaration"
                )
            };
            let Some(statement) = statement(site).filter(is_outer) else { return };
            let kind = if statement.kind() == "member_declaration" { Kind::Field } else { Kind::Variable };
            let (names, span) = (
                site.field("name").map_or_else(|| children(node).collect(), |name| vec![name]),
                site.span_unless_grouped(statement),
            );
            names.into_iter().for_each(|name| _ = site.define_over(kind, name, span.clone()));
        }
        _ => function(site),
    }
}

fn function(site: &mut Site) {
    // A named constructor goes by its last name.
    let name = fields(site.node, "name").pop().or_else(|| site.field("parameters")?.prev_sibling());
    let Some((name, statement)) = name.zip(statement(site)) else { return };
    let body = child(child(statement, "method_declaration").unwrap_or(statement), "function_body");
    let label = if site.node.kind() == "operator_signature" {
        format!("operator{}", site.text(name))
    } else {
        site.text(name).to_owned()
    };
    site.define_over(Kind::Function, name, statement.byte_range())
        .named(&label)
        .body(body.map(|body| body.byte_range()));
}
