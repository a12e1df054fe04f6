mod names;

use base::text::words::first_word;
use tree_sitter::Node;

use crate::builder::Builder;
use crate::names::reader::read_names;
use crate::names::rules::NameRules;
use crate::outline::{Kind, Spans};
use crate::recovery::layout::Layout;
use crate::scanner::heredocs;
use crate::spec::{Family, Spec};
use crate::tree::{Rules, Site, child, children};

pub static SPEC: Spec = Spec {
    interpreters: "ruby",
    line_comment: "#",
    keywords: "BEGIN END alias and begin break case class def defined? do else elsif end ensure false for if in module
        next nil not or redo rescue retry return self super then true undef unless until when while yield",
    is_call: |site| {
        site.is_usual_call
            || site.lead.ends_with('.')
            || first_word(site.after.strip_prefix('.').unwrap_or("").as_bytes()) == b"new"
    },
    // Only a symbol or a string names a method without calling it.
    is_function_call: |site| !site.before.ends_with(['"', '\'', ':']) && !site.is_capitalised(),
    // `=begin` and `=end` count only at the margin.
    other_verbatim: |text, outline| {
        let blocks = outline.comments.iter().filter(|comment| text[comment.start..].starts_with("=begin"));
        blocks.map(|comment| comment.start.saturating_sub(1)..comment.end).collect()
    },
    names: &NameRules { read: Some(|text, builder| read_names(&RULES, names::visit, text, builder)), ..names::RULES },
    ..Spec::tree("Ruby", Family::Ruby, ".rb .rake .gemspec Rakefile Gemfile", &RULES)
};

pub static RULES: Rules = Rules {
    specials: "class module method singleton_method assignment call alias",
    special,
    literals: "string heredoc_body regex subshell string_array",
    interpolations: "interpolation",
    complete: take_in_heredocs,
    layout: Some(Layout { stand_in: "class X", ..Layout::INDENTED }),
    ..Rules::new(|| tree_sitter_ruby::LANGUAGE.into())
};

fn special(site: &mut Site) {
    let (kind, name) = match site.node.kind() {
        "call" => return call(site),
        "assignment" if let Some(list) = child(site.node, "left_assignment_list") => {
            return children(list)
                .filter(|it| it.kind() == "constant")
                .for_each(|it| _ = site.define(Kind::Variable, it));
        }
        "assignment" => (Kind::Variable, site.field("left").filter(|left| left.kind() == "constant")),
        "class" => (Kind::Class, site.field("name")),
        "module" => (Kind::Module, site.field("name")),
        _ => (Kind::Function, site.field("name")),
    };
    let Some(name) = name else { return };
    let owner = name.child_by_field_name("scope").or(site.field("object")).map(|owner| site.text(owner));
    let signature = site.field("parameters").or(site.field("superclass")).unwrap_or(name);
    let body = (kind != Kind::Variable).then(|| signature.end_byte()..site.node.end_byte());
    let owner = owner.filter(|owner| *owner != "self");
    let name = name.child_by_field_name("name").filter(|_| name.kind() == "scope_resolution").unwrap_or(name);
    // `private def` is one definition: a bare `private` would hide every later method.
    let is_modifier =
        |outer: &Node| outer.kind() == "call" || outer.kind() == "argument_list" && outer.named_child_count() == 1;
    let whole = site
        .ancestors()
        .take(6)
        .take_while(is_modifier)
        .filter(|outer| outer.end_byte() == site.node.end_byte())
        .last();
    site.define_over(kind, name, whole.unwrap_or(site.node).byte_range()).owner(owner).body(body);
}

/// A heredoc's text comes after the statement that opens it.
fn take_in_heredocs(text: &str, builder: &mut Builder) {
    let bodies = Spans::new(heredocs(text));
    for declaration in builder.drafts.iter_mut().map(|draft| &mut draft.symbol.declaration) {
        let Some(body) = bodies.from(declaration.end).next().filter(|body| body.start >= declaration.end) else {
            continue;
        };
        let last_line = text[declaration.clone()].rsplit('\n').next().unwrap_or("");
        if last_line.contains("<<") && !text[declaration.end..body.start].contains('\n') {
            declaration.end = body.end;
        }
    }
}

fn call(site: &mut Site) {
    let Some(method) = site.field("method").filter(|_| site.field("receiver").is_none()) else { return };
    match site.text(method) {
        "require" | "require_relative" | "load" | "autoload" => site.import(site.node),
        "attr_reader" | "attr_writer" | "attr_accessor" => {
            for symbol in site.field("arguments").into_iter().flat_map(children) {
                if symbol.kind() == "simple_symbol" {
                    site.builder.define(
                        Kind::Field,
                        symbol.start_byte() + 1..symbol.end_byte(),
                        site.node.byte_range(),
                    );
                }
            }
        }
        _ => {}
    }
}
