use tree_sitter::Node;

use crate::outline::Kind;
use crate::recovery::layout::Layout;
use crate::spec::{Family, Spec};
use crate::tree::{Rules, Site, child, children};

pub static SPEC: Spec = Spec {
    interpreters: "elixir",
    line_comment: "#",
    keywords: "after and catch do else end false fn in nil not or rescue true when",
    name_characters: "?!",
    // A heredoc's indentation is stripped, so it moves with its code.
    is_verbatim: |text, literal| !text[literal.clone()].ends_with("\"\"\""),
    ..Spec::tree("Elixir", Family::Elixir, ".ex .exs", &RULES)
};

static RULES: Rules = Rules {
    specials: "call unary_operator",
    special,
    literals: "string charlist sigil",
    interpolations: "interpolation",
    layout: Some(Layout::INDENTED),
    ..Rules::new(|| tree_sitter_elixir::LANGUAGE.into())
};

fn kind_of(word: &str) -> Option<Kind> {
    Some(match word {
        "defmodule" => Kind::Module,
        "defprotocol" => Kind::Interface,
        "defimpl" => Kind::Impl,
        "def" | "defp" | "defdelegate" | "defn" | "defnp" | "test" | "describe" => Kind::Function,
        "defmacro" | "defmacrop" | "defguard" | "defguardp" => Kind::Macro,
        _ => return None,
    })
}

/// The word that a call starts with, as `def`, or an attribute's, as `doc`.
fn keyword<'a>(site: &Site<'a, '_>, node: Node) -> &'a str {
    let call = if site.text(node).starts_with('@') { node.child_by_field_name("operand") } else { Some(node) };
    call.and_then(|call| call.child_by_field_name("target")).map_or("", |target| site.text(target))
}

fn is_decorator(site: &Site, node: Node) -> bool {
    site.text(node).starts_with('@') && matches!(keyword(site, node), "doc" | "spec" | "impl" | "deprecated" | "tag")
}

fn special(site: &mut Site) {
    let (node, word) = (site.node, keyword(site, site.node));
    if node.kind() == "unary_operator" {
        return site.builder.decorators.extend(is_decorator(site, node).then(|| node.byte_range()));
    }
    if matches!(word, "import" | "alias" | "require" | "use") {
        return site.import(node);
    }
    let Some((kind, head)) = kind_of(word).zip(head_of(node)) else { return };
    let name = operator(head).or(head.child_by_field_name("target")).unwrap_or(head);
    let (mut span, written) = (name.byte_range(), site.text(name));
    let owner =
        written.rsplit_once('.').map(|(owner, _)| owner).filter(|_| name.kind() == "alias" || name.kind() == "dot");
    span.start += owner.map_or(0, |owner| owner.len() + 1);
    match (matches!(word, "test" | "describe"), name.kind() == "string") {
        (true, true) if span.len() > 2 => span = span.start + 1..span.end - 1,
        (false, false) if name.kind() != "call" && written != "unquote" => {}
        _ => return,
    }
    // A function's clauses are one definition, if nothing else stands between them.
    let mut after = std::iter::successors(node.next_named_sibling(), Node::next_named_sibling);
    let next = after.find(|it| !it.is_extra() && !is_decorator(site, *it));
    let has_next_clause = word.starts_with("def")
        && matches!(kind, Kind::Function | Kind::Macro)
        && next.is_some_and(|next| keyword(site, next) == word && head_of(next).map(arity) == Some(arity(head)));
    let body = child(node, "do_block").map(|body| body.byte_range());
    site.builder.define(kind, span, node.byte_range()).owner(owner).body(body).is_clause = has_next_clause;
}

/// What follows `def`, without its guards.
fn head_of(definition: Node) -> Option<Node> {
    let mut head = child(definition, "arguments")?.named_child(0)?;
    while let Some(left) = head.child_by_field_name("left").filter(|_| operator(head).is_none()) {
        head = left;
    }
    Some(head)
}

fn arity(head: Node) -> usize {
    child(head, "arguments").map_or(0, |list| children(list).count())
}

/// The operator that a head such as `a <~> b` defines.
fn operator(head: Node) -> Option<Node> {
    head.child_by_field_name("operator").filter(|it| it.kind() != "when")
}
