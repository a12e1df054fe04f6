use crate::outline::Kind;
use crate::recovery::layout::Layout;
use crate::spec::{Family, Spec};
use crate::tree::{Rules, Site, child, children};

pub static SPEC: Spec = Spec {
    keywords:
        "align and asm break catch comptime const continue defer else enum errdefer error export extern fn for if inline
        opaque or orelse packed pub return struct switch test threadlocal try union unreachable var volatile while",
    // Each line of a long string has its own mark.
    is_verbatim: |_, _| false,
    ..Spec::tree("Zig", Family::Zig, ".zig", &RULES)
};

static RULES: Rules = Rules {
    definitions: &[("function_declaration", Kind::Function)],
    specials: "variable_declaration container_field test_declaration",
    special,
    literals: "string multiline_string character",
    layout: Some(Layout { stand_in: "", ..Layout::SEMICOLONS }),
    ..Rules::new(|| tree_sitter_zig::LANGUAGE.into())
};

fn special(site: &mut Site) {
    let node = site.node;
    match node.kind() {
        "container_field" => {
            _ = site.field("name").filter(|name| name.child_count() == 0).map(|name| site.define(Kind::Field, name))
        }
        "test_declaration" => {
            let title = child(node, "string").map(|title| title.start_byte() + 1..title.end_byte() - 1);
            let body = child(node, "block").map(|body| body.byte_range());
            title
                .into_iter()
                .for_each(|title| _ = site.builder.define(Kind::Function, title, node.byte_range()).body(body.clone()));
        }
        _ => {
            let Some((name, value)) = child(node, "identifier").zip(children(node).last()) else { return };
            let kind = match value.kind() {
                "struct_declaration" | "union_declaration" | "opaque_declaration" => Kind::Struct,
                "enum_declaration" | "error_set_declaration" => Kind::Enum,
                _ if site.text(value).starts_with("@import(") && !site.text(node).starts_with("pub") => {
                    return site.import(node);
                }
                _ if site.parent().kind() == "source_file" || site.parent().kind().ends_with("_declaration") => {
                    Kind::Variable
                }
                _ => return,
            };
            let body = site
                .text(value)
                .find('{')
                .filter(|_| kind != Kind::Variable)
                .map(|at| value.start_byte() + at..value.end_byte());
            site.define(kind, name).body(body);
        }
    }
}
