//! The names in Rust's attributes: derived traits, the paths in serde's strings, and the fields in an error's message.

use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::Node;

use crate::names::model::{Certainty, ExprId, Space};
use crate::names::reader::Reader;
use crate::names::rules::lists_word;
use crate::tree::{child, children};

/// Their words are settings of the compiler's, and no names.
const BUILT_IN: &str =
    "cfg allow warn deny forbid expect doc repr inline feature deprecated must_use link link_name path
    macro_use macro_export target_feature should_panic ignore stable unstable";
/// The settings whose string is a path in code.
const PATH_SETTINGS: &str =
    "default with serialize_with deserialize_with skip_serializing_if getter from try_from into remote
    schema_with custom";

pub fn read(r: &mut Reader, attribute: Node) {
    let mut waiting = vec![(attribute, "")];
    while let Some((token, setting)) = waiting.pop() {
        let text = r.text(&token);
        let sibling = |node: Option<Node>| node.map_or("", |node| r.text(&node));
        let (before, after) = (sibling(token.prev_sibling()), sibling(token.next_sibling()));
        let key = sibling(token.prev_sibling().filter(|_| before == "=").and_then(|sign| sign.prev_sibling()));
        match token.kind() {
            "identifier" if setting == "derive" && text.starts_with(char::is_uppercase) => {
                _ = r.name(&token, Space::MACRO)
            }
            // With no use noted, it stays unknown whose it is.
            "identifier" if !lists_word(BUILT_IN, setting) && (matches!(before, "=" | "." | "::") || after == "::") => {
            }
            "identifier"
                if text.starts_with(char::is_uppercase)
                    || matches!(setting, "skip" | "fields" | "error" | "display") => {}
            "identifier" => _ = r.label(&token),
            "string_literal"
                if lists_word(PATH_SETTINGS, key)
                    && let Some(path) = child(token, "string_content") =>
            {
                let as_expression =
                    matches!(key, "default" | "serialize_with" | "deserialize_with" | "skip_serializing_if" | "getter");
                let before = if as_expression { "const _:()=" } else { "type T=" };
                r.reparse(path.start_byte(), [before, r.text(&path), ";"], |r, root| {
                    Some(r.read(children(root.named_child(0)?).last()?))
                });
            }
            "token_tree" if !lists_word(BUILT_IN, setting) => {
                waiting.extend(children(token).map(|inner| (inner, before)))
            }
            _ => waiting.extend(children(token).map(|inner| (inner, setting))),
        }
    }
}

/// Notes each `{field}` in the `#[error("…")]` or `#[display("…")]` above a struct or a variant.
pub fn message_fields(r: &mut Reader, item: Node, owner: ExprId) {
    static CAPTURE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\{\{|\{([\p{Alphabetic}_]\w*)[:}]").expect("a valid pattern"));
    let above = std::iter::successors(item.prev_named_sibling(), Node::prev_named_sibling);
    for attribute in
        above.take_while(|it| it.kind() == "attribute_item" || it.is_extra()).filter_map(|it| child(it, "attribute"))
    {
        let Some(arguments) = child(attribute, "token_tree") else { continue };
        let is_message = attribute.named_child(0).is_some_and(|name| matches!(r.text(&name), "error" | "display"));
        for string in children(arguments).filter(|token| token.kind().ends_with("string_literal")) {
            for name in CAPTURE.captures_iter(r.text(&string)).filter_map(|found| found.get(1)) {
                let span = string.start_byte() + name.start()..string.start_byte() + name.end();
                let certainty = if is_message { Certainty::Sure } else { Certainty::Possible };
                r.with_certainty(certainty, |r| r.member(owner, &span, Space::FIELD));
            }
        }
    }
}
