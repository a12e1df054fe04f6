//! Rust's paths and types.

use tree_sitter::Node;

use crate::names::constructs::Mark;
use crate::names::model::{Expr, ExprId, NOTHING, PRIMITIVE, Role, ScopeKind, Shape, Space, UNKNOWN};
use crate::names::reader::{Reader, field};
use crate::tree::children;

/// The module that the code is in, or one that is `levels` above it.
pub fn own_module(r: &mut Reader, levels: usize) -> ExprId {
    let inline: Vec<_> = r
        .names
        .lineage(r.scope)
        .filter(|&scope| r[scope].kind == ScopeKind::Module)
        .map(|scope| r[scope].owner)
        .collect();
    match inline.get(levels).copied().flatten() {
        Some(module) => r.declared(module),
        None => r.module(if levels > inline.len() { "super" } else { "self" }),
    }
}

/// A path whose last part is in `space`. With an `owner`, as in a `use` group, it goes on from there.
pub fn path(r: &mut Reader, node: Node, space: Space, owner: Option<ExprId>) -> ExprId {
    let read = |r: &mut Reader| {
        Some(match (node.kind(), owner) {
            ("crate", _) => r.module("crate"),
            ("metavariable", _) => UNKNOWN,
            ("self", _) => owner.unwrap_or_else(|| own_module(r, 0)),
            ("super", None) => {
                let module = own_module(r, 1);
                if matches!(r.names[module], Expr::Module(word) if r.names[word] == *"super") {
                    r.mark(Mark::ParentModule, &node);
                }
                module
            }
            ("identifier" | "type_identifier" | "super", Some(owner)) => r.member(owner, &node, space),
            ("identifier" | "type_identifier", None) if r.text(&node) == "Self" => r.of_enclosing_type(Expr::ThisType),
            ("identifier" | "type_identifier", None) => r.name(&node, space),
            ("scoped_identifier" | "scoped_type_identifier", _) => {
                let outer = field(node, "path").map(|outer| path(r, outer, Space::TYPE, owner));
                path(r, field(node, "name")?, space, outer.or(owner))
            }
            _ => {
                let instance = r.read(node);
                r.type_of(instance)
            }
        })
    };
    r.deeper(read).unwrap_or(UNKNOWN)
}

pub fn visit_type(r: &mut Reader, node: Node) -> Option<ExprId> {
    Some(match node.kind() {
        "type_identifier" if r.text(&node) == "Self" => r.of_enclosing_type(Expr::This),
        "type_identifier" if r.text(&node) == "_" => UNKNOWN,
        "type_identifier" | "scoped_type_identifier" => {
            let of = path(r, node, Space::TYPE, None);
            r.instance(of, vec![])
        }
        "generic_type" | "generic_type_with_turbofish" => {
            let of = path(r, field(node, "type")?, Space::TYPE, None);
            let list = children(field(node, "type_arguments")?).filter(|argument| argument.kind() != "lifetime");
            let read = |argument: Node| {
                field(argument, "name")
                    .filter(|_| argument.kind() == "type_binding")
                    .map(|it| r.member(of, &it, Space::TYPE));
                r.read(argument)
            };
            let arguments = list.map(read).collect();
            r.instance(of, arguments)
        }
        "primitive_type" | "unit_type" => PRIMITIVE,
        "never_type" => NOTHING,
        "lifetime" | "label" => {
            r.label(&node.named_child(0)?);
            NOTHING
        }
        "reference_type"
        | "pointer_type"
        | "abstract_type"
        | "dynamic_type"
        | "bracketed_type"
        | "qualified_type"
        | "type_binding"
        | "higher_ranked_trait_bound" => r.last(node),
        "bounded_type" | "trait_bounds" => {
            let bounds = r.all(node);
            let id = r.anonymous(&node, Role::Type);
            r.inside(id, |r| bounds.into_iter().for_each(|bound| r.base(bound)));
            r.instance_of(id)
        }
        "array_type" => {
            let element = *r.all(node).first()?;
            r.builtin(Shape::Sequence, vec![element])
        }
        "tuple_type" => {
            let parts = r.all(node);
            r.builtin(Shape::Tuple, parts)
        }
        "function_type" => {
            let (id, list) = (r.anonymous(&node, Role::Function), field(node, "parameters")?);
            r.inside(id, |r| {
                for written in children(list) {
                    let parameter = r.anonymous(&written, Role::Parameter);
                    r[parameter].written_type = Some(
                        r.read(field(written, "type").filter(|_| written.kind() == "parameter").unwrap_or(written)),
                    );
                }
                r[id].written_type = r.optional(node, "return_type");
            })
        }
        _ => return None,
    })
}
