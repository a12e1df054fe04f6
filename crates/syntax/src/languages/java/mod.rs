pub(super) mod names;

use crate::names::reader::read_names;
use crate::names::rules::NameRules;
use crate::outline::Kind;
use crate::recovery::layout::Layout;
use crate::spec::{Family, PatternRules, Spec};
use crate::tree::{Rules, Site};

/// C# takes a pattern in the same places.
pub const SURROUNDINGS: &[(&str, &str)] =
    &[("class A { void f() { var a = ", "; } }"), ("class A { void f() { ", " } }"), ("class A { ", " }"), ("", "")];

pub static SPEC: Spec = Spec {
    keywords: "_ abstract assert boolean break byte case catch char class const continue default do double else enum
        extends false final finally float for goto if implements import instanceof int interface long native new null
        package private protected public return short static strictfp super switch synchronized this throw throws
        transient true try void volatile while",
    name_characters: "$",
    patterns: Some(PatternRules { grammar: RULES.grammar, surroundings: SURROUNDINGS, allows_dollar: true }),
    names: &NameRules { read: Some(|text, builder| read_names(&RULES, names::visit, text, builder)), ..names::RULES },
    ..Spec::tree("Java", Family::Jvm, ".java", &RULES)
};

pub static RULES: Rules = Rules {
    definitions: &[
        ("class_declaration record_declaration", Kind::Class),
        ("interface_declaration annotation_type_declaration", Kind::Interface),
        ("enum_declaration", Kind::Enum),
        ("method_declaration annotation_type_element_declaration", Kind::Method),
        ("constructor_declaration compact_constructor_declaration", Kind::Method),
        ("enum_constant", Kind::Field),
    ],
    specials: "variable_declarator formal_parameter",
    special,
    imports: "import_declaration",
    comments: "line_comment block_comment",
    decorators: "annotation marker_annotation",
    literals: "string_literal character_literal",
    layout: Some(Layout::SEMICOLONS),
    ..Rules::new(|| tree_sitter_java::LANGUAGE.into())
};

fn special(site: &mut Site) {
    if site.node.kind() == "formal_parameter" {
        if site.ancestors().nth(1).is_some_and(|outer| outer.kind() == "record_declaration") {
            site.define_named(Kind::Field);
        }
        return;
    }
    let statement = site.parent();
    if let (Some(name), "field_declaration" | "constant_declaration") = (site.field("name"), statement.kind()) {
        site.define_over(Kind::Field, name, site.span_unless_grouped(statement));
    }
}
