//! Keys in JSON, YAML and TOML.

mod yaml_pieces;

use std::borrow::Cow;

use tree_sitter::Node;

use crate::builder::Builder;
use crate::outline::Kind;
use crate::spec::{Family, Spec};
use crate::tree::{Rules, Site, children};

pub static JSON: Spec = Spec {
    line_comment: "#",
    has_commas_between_symbols: true,
    ..Spec::tree("JSON", Family::Document, ".json .jsonc", &JSON_RULES)
};
pub static YAML: Spec = Spec {
    line_comment: "#",
    // A block scalar moves with its key.
    is_verbatim: |_, _| false,
    ..Spec::tree("YAML", Family::Document, ".yaml .yml", &YAML_RULES)
};
pub static TOML: Spec = Spec { line_comment: "#", ..Spec::tree("TOML", Family::Document, ".toml", &TOML_RULES) };

/// The YAML scanner keeps its open blocks in a fixed buffer, and aborts the process at about 250.
const MAX_YAML_DEPTH: usize = 120;

static JSON_RULES: Rules =
    Rules { specials: "pair", special: key, literals: "string", ..Rules::new(|| tree_sitter_json::LANGUAGE.into()) };

static YAML_RULES: Rules = Rules {
    specials: "block_mapping_pair flow_pair",
    special: key,
    literals: "block_scalar double_quote_scalar single_quote_scalar string_scalar",
    prepare: cut_deep_yaml,
    fails_at_end: true,
    pieces: yaml_pieces::pieces,
    ..Rules::new(|| tree_sitter_yaml::LANGUAGE.into())
};

static TOML_RULES: Rules = Rules {
    specials: "pair table table_array_element",
    special: key,
    literals: "string",
    ..Rules::new(|| tree_sitter_toml_ng::LANGUAGE.into())
};

fn key(site: &mut Site) {
    let node = site.node;
    let Some(key) = site.field("key").or_else(|| children(node).next()) else { return };
    let mut parts = vec![];
    let mut rest = key;
    while let (true, Some(left), Some(right)) = (rest.kind() == "dotted_key", rest.named_child(0), rest.named_child(1))
    {
        parts.push(right);
        rest = left;
    }
    parts.push(rest);
    let owners: Vec<_> = parts[1..].iter().rev().map(|part| &site.source[unquoted(site, *part)]).collect();
    let body = node.kind().starts_with("table").then(|| children(node).nth(1)).flatten();
    let body = body.map(|first| first.start_byte()..node.end_byte());
    let name = unquoted(site, parts[0]);
    site.builder.define(Kind::Key, name, node.byte_range()).owner(Some(owners.join("."))).body(body);
}

fn unquoted(site: &Site, key: Node) -> std::ops::Range<usize> {
    match site.text(key).as_bytes() {
        [open @ (b'"' | b'\''), .., close] if open == close => key.start_byte() + 1..key.end_byte() - 1,
        text => key.start_byte()..key.start_byte() + text.len(),
    }
}

fn cut_deep_yaml<'a>(text: &'a str, builder: &mut Builder) -> Cow<'a, [u8]> {
    let mut columns: Vec<usize> = Vec::new();
    let mut offset = 0;
    for line in text.split_inclusive('\n') {
        let indent = line.len() - line.trim_start_matches(' ').len();
        if !matches!(line.trim_ascii().as_bytes(), [] | [b'#', ..]) {
            columns.truncate(columns.partition_point(|&column| column < indent));
            let markers = line[indent..].split_ascii_whitespace().take_while(|word| matches!(*word, "-" | "?" | ":"));
            columns.extend((0..=markers.take(MAX_YAML_DEPTH).count()).map(|level| indent + level * 2));
        }
        if columns.len() > MAX_YAML_DEPTH {
            builder.is_too_deep = true;
            break;
        }
        offset += line.len();
    }
    text.as_bytes()[..offset].into()
}
