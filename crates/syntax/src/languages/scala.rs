use crate::outline::Kind;
use crate::recovery::layout::Layout;
use crate::spec::{Family, Spec};
use crate::tree::{Rules, Site, children};

pub static SPEC: Spec = Spec {
    interpreters: "scala scala-cli",
    keywords: "abstract case catch class def do else enum export extends false final finally for given if implicit import lazy
        match new null object override package private protected return sealed super then this throw trait true try type val
        var while with yield",
    ..Spec::tree("Scala", Family::Scala, ".scala .sc .sbt .mill", &RULES)
};

static RULES: Rules = Rules {
    definitions: &[
        ("class_definition object_definition", Kind::Class),
        ("package_object", Kind::Module),
        ("trait_definition", Kind::Interface),
        ("enum_definition", Kind::Enum),
        ("type_definition", Kind::Type),
        ("function_definition function_declaration", Kind::Function),
    ],
    specials: "val_definition var_definition val_declaration var_declaration given_definition class_parameter
        simple_enum_case full_enum_case",
    special,
    imports: "import_declaration export_declaration",
    comments: "comment block_comment",
    decorators: "annotation",
    literals: "string interpolated_string character_literal",
    interpolations: "interpolation",
    layout: Some(Layout {
        line_comment: "//",
        has_single_quoted_strings: false,
        stand_in: "class X",
        filler: "0",
        ..Layout::INDENTED
    }),
    ..Rules::new(|| tree_sitter_scala::LANGUAGE.into())
};

fn special(site: &mut Site) {
    let (node, parent) = (site.node, site.parent());
    let Some(name) = site.field("name").or(site.field("pattern")) else { return };
    match (node.kind(), parent.kind()) {
        ("class_parameter", _) => {
            let has = |node: tree_sitter::Node, words: &[&str]| {
                node.children(&mut node.walk()).any(|it| words.contains(&it.kind()))
            };
            let is_of_case =
                site.ancestors().nth(1).is_some_and(|class| has(class, &["case"]) || class.kind() == "full_enum_case");
            if is_of_case || has(node, &["val", "var"]) {
                site.define(Kind::Field, name);
            }
        }
        (_, "enum_case_definitions") => _ = site.define_over(Kind::Field, name, site.span_unless_grouped(parent)),
        (_, "compilation_unit" | "template_body" | "with_template_body" | "enum_body") => {
            let kind = if parent.kind() == "compilation_unit" { Kind::Variable } else { Kind::Field };
            let names = if name.kind() == "identifiers" { children(name).collect() } else { vec![name] };
            names
                .into_iter()
                .filter(|name| name.kind().ends_with("identifier"))
                .for_each(|name| _ = site.define(kind, name));
        }
        _ => {}
    }
}
