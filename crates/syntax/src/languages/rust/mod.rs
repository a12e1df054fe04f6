pub mod macros;
mod names;

use tree_sitter::Node;

use crate::builder::Builder;
use crate::names::reader::read_names;
use crate::names::rules::NameRules;
use crate::outline::Kind;
use crate::recovery::layout::Layout;
use crate::spec::{Family, PatternRules, Spec, bare_type};
use crate::tree::{self, Rules, Site, child, children};

const MAX_MACRO_DEPTH: usize = 3;

pub static SPEC: Spec = Spec {
    keywords:
        "Self abstract as async await become box break const continue crate do dyn else enum extern false final fn
        for gen if impl in let loop macro match mod move mut override priv pub ref return self static struct super trait
        true try type typeof unsafe unsized use virtual where while yield",
    patterns: Some(PatternRules {
        surroundings: &[("fn f() { ", "; }"), ("", "")],
        ..PatternRules::new(RULES.grammar)
    }),
    is_call: |site| site.is_usual_call || site.after.starts_with('!') && !site.after.starts_with("!="),
    names: &NameRules { read: Some(|text, builder| read_names(&RULES, names::visit, text, builder)), ..names::RULES },
    ..Spec::tree("Rust", Family::Rust, ".rs", &RULES)
};

pub static RULES: Rules = Rules {
    definitions: &[
        ("function_item function_signature_item", Kind::Function),
        ("struct_item union_item", Kind::Struct),
        ("enum_item", Kind::Enum),
        ("trait_item", Kind::Interface),
        ("type_item associated_type", Kind::Type),
        ("mod_item", Kind::Module),
        ("macro_definition", Kind::Macro),
        ("const_item static_item", Kind::Variable),
        ("field_declaration enum_variant", Kind::Field),
    ],
    specials: "impl_item macro_invocation",
    special,
    imports: "use_declaration extern_crate_declaration",
    comments: "line_comment block_comment",
    decorators: "attribute_item",
    literals: "string_literal raw_string_literal char_literal",
    functions: "function_item",
    layout: Some(Layout { stand_in: "impl X", ..Layout::SEMICOLONS }),
    ..Rules::new(|| tree_sitter_rust::LANGUAGE.into())
};

/// A macro such as `cfg_if!` or `thread_local!` holds items: all of its tokens, or those of each block in them.
fn items_in(site: &mut Site, tokens: Node, depth: usize) {
    let inside = tokens.start_byte() + 1..tokens.end_byte().saturating_sub(1);
    let is_wrapped =
        || site.source[..inside.start].ends_with('{') || site.source[inside.clone()].trim_end().ends_with(';');
    if depth > MAX_MACRO_DEPTH || inside.is_empty() || tokens.has_error() || !is_wrapped() {
        return;
    }
    match tree::parse_span(RULES.grammar, site.source, inside) {
        Some(parsed) => {
            let mut inner = Builder::new(site.source);
            tree::outline_tree(&RULES, site.source, &parsed, &mut inner);
            site.builder.absorb(inner);
        }
        None => children(tokens)
            .filter(|inner| inner.kind() == "token_tree")
            .for_each(|inner| items_in(site, inner, depth + 1)),
    }
}

fn special(site: &mut Site) {
    if site.node.kind() == "macro_invocation" {
        child(site.node, "token_tree")
            .filter(|_| !site.in_function)
            .into_iter()
            .for_each(|tokens| items_in(site, tokens, 0));
    } else if let Some(target) = site.field("type") {
        let name = bare_type(site.text(target));
        site.define(Kind::Impl, target).named(name);
    }
}
