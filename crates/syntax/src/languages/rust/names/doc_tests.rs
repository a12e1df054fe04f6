//! The examples in doc comments, which `cargo test` compiles.

use base::text::Span;
use tree_sitter::Node;

use crate::masking::blank;
use crate::names::model::Role;
use crate::names::reader::{Reader, field};

/// Whether rustdoc takes a block with these words after its fence for Rust.
fn is_rust(words: &str) -> bool {
    let known = ["rust", "should_panic", "no_run", "ignore", "compile_fail", "edition", "test_harness"];
    let mut words = words.split([',', ' ', '\r', '\n']).filter(|word| !word.is_empty());
    words.all(|word| known.iter().any(|known| word.starts_with(known)))
}

pub fn read(r: &mut Reader, root: Node) {
    let (source, mut offset, mut is_in_block) = (r.source, 0, false);
    // The example that is open: where it starts, whether it is Rust, and its text with the comments' marks blanked.
    let mut open: Option<(usize, bool, Vec<u8>)> = None;
    for line in source.split_inclusive('\n') {
        let span: Span = offset..offset + line.len();
        offset = span.end;
        // The lines of a block comment have no mark, or a star.
        let in_block = is_in_block.then(|| line.trim_start().strip_prefix("* ").unwrap_or(line));
        is_in_block = (is_in_block || ["/*!", "/**"].iter().any(|mark| line.trim_start().starts_with(mark)))
            && !line.contains("*/");
        let Some(text) =
            in_block.or_else(|| ["///", "//!"].iter().find_map(|mark| line.trim_start().strip_prefix(mark)))
        else {
            open = None;
            continue;
        };
        let text = text.trim_start_matches([' ', '\t']);
        match (text.strip_prefix("```"), open.take()) {
            (Some(words), None) => open = Some((span.end, is_rust(words.trim_start_matches('`')), vec![])),
            (Some(_), Some((start, true, code))) => {
                let at = span.end - text.len();
                if root.descendant_for_byte_range(at, at + 1).is_some_and(|node| node.kind().ends_with("comment")) {
                    example(r, start, &String::from_utf8_lossy(&code));
                }
            }
            (None, Some((start, is_rust, mut code))) => {
                // A line that starts with `# ` is compiled, and not shown.
                let is_hidden = text.starts_with("# ") || text.trim_end() == "#";
                let marks = code.len()..code.len() + line.len() - text.len() + usize::from(is_hidden);
                code.extend(line.bytes());
                blank(&mut code[marks]);
                open = Some((start, is_rust, code));
            }
            _ => {}
        }
    }
}

fn example(r: &mut Reader, start: usize, code: &str) {
    r.reparse(start, ["fn f(){", code, "\n}"], |r, root| {
        let body = field(root.named_child(0)?, "body")?;
        let id = r.anonymous(&body, Role::Function);
        Some(r.inside(id, |r| _ = r.read(body)))
    });
}
