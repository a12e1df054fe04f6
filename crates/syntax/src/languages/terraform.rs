use base::text::Span;

use crate::outline::{Kind, Outline};
use crate::recovery::layout::Layout;
use crate::spec::{Family, Spec};
use crate::tree::{Rules, Site, child, children};

pub static SPEC: Spec = Spec {
    line_comment: "#",
    name_characters: "-",
    fits_qualifier,
    is_private_to_folder: |qualifier| qualifier != "output",
    ..Spec::tree("Terraform", Family::Terraform, ".tf .tfvars .tofu .hcl", &RULES)
};

static RULES: Rules = Rules {
    specials: "block attribute",
    special,
    literals: "string_lit quoted_template heredoc_template",
    interpolations: "template_interpolation template_directive",
    layout: Some(Layout { line_comment: "#", stand_in: "", ..Layout::LINES }),
    ..Rules::new(|| tree_sitter_hcl::LANGUAGE.into())
};

fn fits_qualifier(text: &str, outline: &Outline, span: &Span, qualifier: &str) -> bool {
    let qualifier = if qualifier == "locals" { "local" } else { qualifier };
    match outline.symbols.iter().find(|symbol| symbol.name_span == *span) {
        // One in `locals`, or a variable's value in a `.tfvars`.
        Some(symbol) if symbol.kind == Kind::Variable => {
            qualifier == if symbol.parent.is_some() { "local" } else { "var" }
        }
        Some(symbol) => symbol.owner.as_deref() == Some(qualifier),
        // Another module reads an output by that module's name.
        None if qualifier == "output" => {
            text[..span.start].rsplit([' ', '{', '(', '[']).next().is_some_and(|it| it.starts_with("module."))
        }
        None => (text[..span.start].strip_suffix('.').and_then(|before| before.strip_suffix(qualifier)))
            .is_some_and(|before| !before.ends_with(|it: char| it.is_alphanumeric() || matches!(it, '.' | '_' | '-'))),
    }
}

/// A block goes by what expressions call it: `aws_s3_bucket.logs`, `data.aws_region.here`, `var.size`.
fn special(site: &mut Site) {
    let (node, outer) = (site.node, site.ancestors().nth(1).filter(|outer| outer.kind() == "block"));
    let labels: Vec<_> = children(node).take_while(|it| matches!(it.kind(), "identifier" | "string_lit")).collect();
    let Some((name, before)) = labels.split_last() else { return };
    if node.kind() == "attribute" {
        match outer.and_then(|outer| child(outer, "identifier")).map(|word| site.text(word)) {
            None | Some("locals") => _ = site.define(Kind::Variable, *name),
            Some(_) => {}
        }
    } else if outer.is_none() {
        let owners =
            before.iter().enumerate().filter_map(|(at, label)| match (at, site.text(*label).trim_matches('"')) {
                (0, "resource") => None,
                (0, "variable") => Some("var"),
                (_, word) => Some(word),
            });
        let (owner, quote) = (owners.collect::<Vec<_>>().join("."), usize::from(name.kind() == "string_lit"));
        let body = child(node, "block_start").map(|start| start.start_byte()..node.end_byte());
        let name = name.start_byte() + quote..name.end_byte() - quote;
        site.builder.define(Kind::Struct, name, node.byte_range()).owner(Some(owner)).body(body);
    }
}
