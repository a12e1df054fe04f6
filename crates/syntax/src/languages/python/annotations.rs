//! Python's type annotations, which are expressions that mean an instance of what they name.

use tree_sitter::Node;

use crate::names::model::{ANY, Expr, ExprId, NOTHING, PRIMITIVE, Shape, UNKNOWN};
use crate::names::reader::{Reader, field};
use crate::tree::{child, children, fields};

/// The inside of a string that has no interpolation.
pub fn quoted_name(node: Node) -> Option<Node> {
    child(node, "string_content").filter(|_| node.kind() == "string" && node.named_child_count() == 3)
}

pub fn annotation(r: &mut Reader, node: Node) -> ExprId {
    r.deeper(|r| read(r, node)).unwrap_or(UNKNOWN)
}

fn read(r: &mut Reader, node: Node) -> Option<ExprId> {
    Some(match node.kind() {
        "none" => NOTHING,
        "type" | "parenthesized_expression" | "expression_statement" | "module" => annotation(r, node.named_child(0)?),
        "union_type" | "binary_operator" | "list" => {
            let parts = children(node).map(|part| annotation(r, part)).collect();
            r.union(parts)
        }
        "string" => {
            let inside = quoted_name(node)?;
            let text = r.text(&inside);
            r.reparse(inside.start_byte(), ["(", text, ")"], |r, root| Some(annotation(r, root)))?
        }
        "member_type" => {
            let outer = annotation(r, node.named_child(0)?);
            let owner = r.type_of(outer);
            let of = r.member(owner, &child(node, "identifier")?, ANY);
            r.instance(of, vec![])
        }
        "generic_type" => generic(r, node.named_child(0)?, children(child(node, "type_parameter")?).collect())?,
        "subscript" => generic(r, field(node, "value")?, fields(node, "subscript"))?,
        _ => {
            let of = r.read(node);
            if r.text(&node).rsplit('.').next() == Some("Self") {
                r.of_enclosing_type(Expr::This)
            } else {
                r.instance(of, vec![])
            }
        }
    })
}

fn generic(r: &mut Reader, base: Node, written: Vec<Node>) -> Option<ExprId> {
    let (of, name) = (r.read(base), r.text(&base).rsplit('.').next()?);
    // The strings in these are values, and no forward references.
    let type_count = match name {
        "Literal" => 0,
        "Annotated" => 1,
        _ => written.len(),
    };
    for value in written.iter().skip(type_count) {
        r.read(if value.kind() == "type" { value.named_child(0)? } else { *value });
    }
    let arguments: Vec<_> = written.iter().take(type_count).map(|argument| annotation(r, *argument)).collect();
    let is_variadic = written.last().is_some_and(|last| r.text(last) == "...");
    Some(match name {
        "Literal" => PRIMITIVE,
        "Optional" | "Union" | "Annotated" | "ClassVar" | "Final" | "Required" | "NotRequired" => r.union(arguments),
        "type" | "Type" => r.type_of(*arguments.first()?),
        "tuple" | "Tuple" if !is_variadic => r.builtin(Shape::Tuple, arguments),
        "tuple" | "Tuple" | "Generator" | "AsyncGenerator" => r.builtin(Shape::Sequence, vec![*arguments.first()?]),
        _ => r.instance(of, arguments),
    })
}
