//! The names that Rust's patterns bind and use.

use tree_sitter::Node;

use super::paths::path;
use crate::names::model::{Expr, ExprId, Longhand, Space, Traits, UNKNOWN};
use crate::names::reader::{Reader, field};
use crate::tree::{child, children};

/// Matches `pattern` with `value`. Its variables are in scope from the offset `from` on.
pub fn bind(r: &mut Reader, pattern: Node, value: ExprId, from: usize) {
    r.deeper(|r| bind_parts(r, pattern, value, from));
}

fn variable(r: &mut Reader, name: Node, value: ExprId, from: usize) {
    // In `A(x) | B(x)` the two are one variable.
    let visible_from = r.span(&(from..from)).start as u32;
    match r.declared_in(r.scope, r.text(&name)).filter(|&id| r[id].visible_from == visible_from) {
        Some(id) => {
            r[id].values.push(value);
            let declared = r.declared(id);
            r.note(&name, declared);
        }
        None => {
            let id = r.variable(&name, Space::DATA, value, from);
            r[id].traits = Traits::SHADOWS;
        }
    }
}

fn bind_parts(r: &mut Reader, pattern: Node, value: ExprId, from: usize) -> Option<()> {
    let written = field(pattern, "type");
    let parts = || children(pattern).filter(move |part| Some(*part) != written);
    let is_counted = child(pattern, "remaining_field_pattern").is_none();
    match pattern.kind() {
        // A constant or a variant starts with a capital, and the compiler warns of a variable that does.
        "identifier" if !r.text(&pattern).starts_with(char::is_uppercase) => variable(r, pattern, value, from),
        "ref_pattern" | "mut_pattern" | "reference_pattern" | "or_pattern" | "captured_pattern" => {
            parts().for_each(|part| bind(r, part, value, from))
        }
        "slice_pattern" => {
            let element = r.add(Expr::Element(value));
            parts().for_each(|part| {
                bind(r, part, if part.kind() == "captured_pattern" { UNKNOWN } else { element }, from)
            });
        }
        "tuple_pattern" | "tuple_struct_pattern" => {
            let variant = written.map(|written| (r.text(&written), path(r, written, Space::DATA, None)));
            // The grammar gives `_` no node of its own, so the commas tell a part's position.
            let mut index = 0;
            for part in pattern.children(&mut pattern.walk()).filter(|part| Some(*part) != written) {
                index += usize::from(part.kind() == ",");
                let given = match variant {
                    _ if !part.is_named() => continue,
                    _ if !is_counted => UNKNOWN,
                    None | Some(("Some" | "Ok", _)) => r.part(value, index),
                    Some(("Err", _)) => r.part(value, 1),
                    Some((_, variant)) => r.member_called(variant, &index.to_string(), Space::FIELD),
                };
                bind(r, part, given, from);
            }
        }
        "struct_pattern" => {
            let owner = path(r, written?, Space::TYPE, None);
            for (part, name) in parts().filter_map(|part| Some((part, field(part, "name")?))) {
                let member = r.member(owner, &name, Space::FIELD);
                if let Some(inner) = field(part, "pattern") {
                    bind(r, inner, member, from);
                } else {
                    variable(r, name, member, from);
                    r.join_shorthand(Longhand::Colon, name.start_byte() - part.start_byte());
                }
            }
        }
        _ => _ = r.read(pattern),
    }
    Some(())
}
