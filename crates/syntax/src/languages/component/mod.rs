//! Svelte, Vue, Astro and HTML files: their scripts are outlined as JavaScript or TypeScript, and the expressions in
//! their markup count as code.

mod markup;
mod pages;

use base::text::Span;

use self::markup::Framework;
use crate::builder::Builder;
use crate::languages::javascript::names::reader::Reader;
use crate::languages::javascript::{self, Dialect, names};
use crate::masking::blank;
use crate::names::model::{Names, ScopeKind};
use crate::outline::Kind;
use crate::scanner::{Piece, Scanner};
use crate::spec::Spec;
use crate::tree::{self, Grammar};

const SVELTE_GRAMMAR: Grammar = || tree_sitter_svelte_ng::LANGUAGE.into();

pub static SVELTE: Spec = Spec {
    parse_cost: 16,
    names: &names::rules(|text, builder| read_names(Framework::Svelte, text, builder)),
    ..javascript::specs::spec("Svelte", ".svelte", Dialect::TypeScript, |text, builder| {
        outline(SVELTE_GRAMMAR, text, builder)
    })
};

pub static VUE: Spec = Spec {
    parse_cost: 16,
    names: &names::rules(|text, builder| read_names(Framework::Vue, text, builder)),
    ..javascript::specs::spec("Vue", ".vue", Dialect::TypeScript, |text, builder| {
        outline(SVELTE_GRAMMAR, text, builder)
    })
};

pub static ASTRO: Spec = Spec {
    names: &names::rules(|text, builder| read_page_names(text, true, builder)),
    ..javascript::specs::spec("Astro", ".astro", Dialect::TypeScript, |text, builder| outline_page(text, true, builder))
};

pub static HTML: Spec = Spec {
    names: &names::rules(|text, builder| read_page_names(text, false, builder)),
    ..javascript::specs::spec("HTML", ".html .htm", Dialect::JavaScript, |text, builder| {
        outline_page(text, false, builder)
    })
};

fn outline_page(text: &str, is_astro: bool, builder: &mut Builder) {
    let Scripts { text: script_text, dialect, spans: mut code, .. } = scripts(text, is_astro);
    if !code.is_empty() {
        javascript::outline(if is_astro { Dialect::TypeScript } else { dialect }, &script_text, builder);
    }
    let markup = blanked(text, &code);
    code.extend(if is_astro { pages::astro_code(&markup) } else { pages::event_handlers(&markup) });
    if !is_astro && pages::is_template(&script_text) {
        builder.clear_errors();
    }
    mark_prose(text, code, builder);
}

fn blanked(text: &str, spans: &[Span]) -> String {
    let mut bytes = text.as_bytes().to_vec();
    spans.iter().for_each(|span| blank(&mut bytes[span.clone()]));
    String::from_utf8_lossy(&bytes).into_owned()
}

/// A page's plain scripts share its globals. Each module has names of its own, as every script has in Astro.
fn read_page_names(text: &str, is_astro: bool, builder: &mut Builder) -> Option<Names> {
    outline_page(text, is_astro, builder);
    let Scripts { text: code, dialect, modules, .. } = scripts(text, is_astro);
    let mut reader = Reader::new(text, if is_astro { Dialect::TypeScript } else { dialect });
    names::read_script(&mut reader, &blanked(&code, &modules))?;
    let is_script = reader.names.is_script && !is_astro;
    for module in modules {
        reader.scoped(|reader| {
            reader.open(ScopeKind::Function);
            names::read_script(reader, &blanked(&code[..module.end], std::slice::from_ref(&(0..module.start))))
        })?;
    }
    reader.names.is_script = is_script;
    Some(reader.finish())
}

fn read_names(framework: Framework, text: &str, builder: &mut Builder) -> Option<Names> {
    outline(SVELTE_GRAMMAR, text, builder);
    let scripts = scripts(text, false);
    let mut reader = Reader::new(text, scripts.dialect);
    reader.is_vue = framework == Framework::Vue;
    names::read_script(&mut reader, &scripts.text)?;
    reader.names.is_script = false;
    markup::read(&mut reader, framework);
    if framework == Framework::Svelte {
        reader.strip_store_prefixes();
    }
    Some(reader.finish())
}

/// The file with all but its scripts blanked, and the dialect that they are in.
pub struct Scripts {
    pub text: String,
    pub dialect: Dialect,
    spans: Vec<Span>,
    /// Those of the spans that are modules.
    modules: Vec<Span>,
}

/// Found without the grammar, so that markup in mid-edit does not hide the scripts.
pub fn scripts(text: &str, has_frontmatter: bool) -> Scripts {
    static SCRIPT: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
        let pattern = r#"(?s)<!--.*?-->|<script((?:\s(?:[^>"']|"[^"]*"|'[^']*')*)?)>(.*?)(?:</script\s*>|\z)"#;
        regex::Regex::new(pattern).expect("a valid pattern")
    });
    let mut masked = text.as_bytes().to_vec();
    blank(&mut masked);
    let (mut dialect, mut spans, mut modules) = (Dialect::JavaScript, vec![], vec![]);
    if let Some(code) = pages::frontmatter(text).filter(|_| has_frontmatter) {
        masked[code.clone()].copy_from_slice(text[code.clone()].as_bytes());
        dialect = Dialect::TypeScript;
        spans.push(code);
    }
    let markup_start = spans.first().map_or(0, |code| code.end);
    for found in SCRIPT.captures_iter(text).filter(|found| found.get_match().start() >= markup_start) {
        let (Some(attributes), Some(code)) = (found.get(1), found.get(2)) else { continue };
        let attributes = attributes.as_str().replace(['"', '\''], "");
        let kind = attributes.split_whitespace().find_map(|attribute| attribute.strip_prefix("type="));
        let is_code = |kind: &str| ["script", "module", "babel", "jsx"].iter().any(|word| kind.contains(word));
        if attributes.contains("lang=json") || !kind.is_none_or(is_code) || attributes.ends_with('/') {
            continue;
        }
        if attributes.contains("lang=ts") || attributes.contains("lang=typescript") {
            dialect = if attributes.contains("lang=tsx") { Dialect::Tsx } else { Dialect::TypeScript };
        }
        masked[code.range()].copy_from_slice(code.as_str().as_bytes());
        spans.push(code.range());
        modules.extend((has_frontmatter || kind == Some("module")).then(|| code.range()));
    }
    Scripts { text: String::from_utf8_lossy(&masked).into_owned(), dialect, spans, modules }
}

pub fn outline(grammar: Grammar, text: &str, builder: &mut Builder) {
    let Scripts { text: script_text, dialect, spans: mut code, .. } = scripts(text, false);
    javascript::outline(dialect, &script_text, builder);
    let Some(tree) = tree::parse(grammar, blanked(text, &code).as_bytes()) else { return };
    tree::walk(tree.root_node(), |node, ancestors, is_entering| {
        let is_within = |kind: &str| ancestors.iter().rev().take(2).any(|outer| outer.kind() == kind);
        let span = node.byte_range();
        let written = text.get(span.clone()).unwrap_or("");
        match node.kind() {
            _ if !is_entering => {}
            "comment" => builder.comments.push(span),
            "tag_name" if written.starts_with(char::is_uppercase) => code.push(span),
            "attribute_name" if written.contains(':') => code.push(span),
            "snippet_name" => {
                builder.define(
                    Kind::Function,
                    span.clone(),
                    ancestors.iter().rev().nth(1).unwrap_or(&node).byte_range(),
                );
                code.push(span);
            }
            kind if kind == "svelte_raw_text"
                || kind == "raw_text" && is_within("interpolation")
                || kind == "attribute_value" && is_within("directive_attribute") =>
            {
                let strings = Scanner::new(written, true).filter(|(piece, _)| !matches!(piece, Piece::Mark(_)));
                builder.literals.extend(strings.map(|(_, inner)| span.start + inner.start..span.start + inner.end));
                code.push(span);
            }
            _ => {}
        }
        true
    });
    mark_prose(text, code, builder);
}

fn mark_prose(text: &str, mut code: Vec<Span>, builder: &mut Builder) {
    code.sort_by_key(|span| span.start);
    let mut prose_start = 0;
    for span in code.into_iter().chain(std::iter::once(text.len()..text.len())) {
        builder.literals.push(prose_start..span.start);
        builder.markup.push(prose_start..span.start);
        prose_start = span.end.max(prose_start);
    }
}
