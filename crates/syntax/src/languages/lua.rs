use tree_sitter::Node;

use crate::outline::Kind;
use crate::recovery::layout::Layout;
use crate::spec::{Family, Spec};
use crate::tree::{Rules, Site, child, children};

pub static SPEC: Spec = Spec {
    interpreters: "lua luajit",
    line_comment: "--",
    keywords: "and break do else elseif end false for function goto if in local nil not or repeat return then true until while",
    ..Spec::tree("Lua", Family::Lua, ".lua", &RULES)
};

static RULES: Rules = Rules {
    specials: "function_declaration assignment_statement field",
    special,
    comments: "comment hash_bang_line",
    literals: "string",
    functions: "function_declaration function_definition",
    layout: Some(Layout { line_comment: "--", ..Layout::INDENTED }),
    ..Rules::new(|| tree_sitter_lua::LANGUAGE.into())
};

fn special(site: &mut Site) {
    let node = site.node;
    let parts = |kind| child(node, kind).into_iter().flat_map(children);
    match node.kind() {
        "function_declaration" => define(site, site.field("name"), Some(node), node),
        "field" => {
            let name =
                site.field("name").filter(|name| name.kind() == "identifier" && !site.text(node).starts_with('['));
            if let Some(function) = site.field("value").filter(|value| value.kind() == "function_definition") {
                define(site, name, Some(function), node);
            }
        }
        _ => {
            let statement = Some(site.parent()).filter(|outer| outer.kind() == "variable_declaration").unwrap_or(node);
            for (target, value) in parts("variable_list").zip(parts("expression_list")) {
                if value.kind() == "function_definition" {
                    define(site, Some(target), Some(value), statement);
                } else if site.text(value).starts_with("require") {
                    site.import(statement);
                } else if site
                    .ancestors()
                    .nth(usize::from(statement != node))
                    .is_some_and(|outer| outer.kind() == "chunk")
                {
                    define(site, Some(target), None, statement);
                }
            }
        }
    }
}

/// `target` is a name, or one in a table, as in `M.f` and `M:f`.
fn define(site: &mut Site, target: Option<Node>, function: Option<Node>, statement: Node) {
    let Some(target) = target else { return };
    let name = target.child_by_field_name("field").or(target.child_by_field_name("method")).unwrap_or(target);
    if name.kind() != "identifier" || target.kind() == "bracket_index_expression" {
        return;
    }
    let owner = target.child_by_field_name("table").map(|table| site.text(table));
    let body = function.and_then(|it| Some(it.child_by_field_name("parameters")?.end_byte()..it.end_byte()));
    let kind = match (function, owner) {
        (Some(_), _) if target.kind() == "method_index_expression" => Kind::Method,
        (Some(_), _) => Kind::Function,
        (None, Some(_)) => Kind::Field,
        (None, None) => Kind::Variable,
    };
    site.builder.define(kind, name.byte_range(), statement.byte_range()).owner(owner).body(body);
}
