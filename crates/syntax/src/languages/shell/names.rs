//! The shell's functions and variables. A word names a function only in command position.

use tree_sitter::Node;

use crate::names::model::{Certainty, ExprId, FILE_SCOPE, Role, Space, UNKNOWN};
use crate::names::reader::{Reader, field};
use crate::names::rules::lists_word;
use crate::tree::{children, fields};

/// Commands that may run, or name, the function that an argument names.
const TAKE_FUNCTIONS: &str = "trap time eval type complete compdef coproc declare export unset";

pub fn visit(r: &mut Reader, node: Node) -> Option<ExprId> {
    match node.kind() {
        "variable_name" => _ = r.name(&node, Space::DATA),
        "word" | "extglob_pattern" | "regex" | "heredoc_start" | "heredoc_end" => _ = r.label(&node),
        "function_definition" => {
            let name = field(node, "name")?;
            let id = r.in_scope(FILE_SCOPE, |r| r.declare(&name, Role::Function, Space::CALLABLE));
            r.inside(id, |r| r.rest(node, "name"));
        }
        "command" => command(r, node)?,
        "declaration_command" | "unset_command" => {
            let is_local = lists_word("local declare typeset", node.child(0)?.kind()) && r.is_local();
            let is_function = children(node).any(|flag| r.text(&flag) == "-f");
            for part in children(node) {
                match field(part, "name").unwrap_or(part) {
                    name if is_function => _ = r.name(&name, Space::CALLABLE),
                    name if is_local && name.kind() == "variable_name" => {
                        r.variable(&name, Space::DATA, UNKNOWN, 0);
                        r.field(part, "value");
                    }
                    _ => _ = r.read(part),
                }
            }
        }
        "variable_assignment" | "for_statement" => {
            let name = field(node, "name").or(field(node, "variable")).filter(|name| name.kind() == "variable_name")?;
            assign(r, name);
            r.rest(node, "name variable");
        }
        "arithmetic_expansion" | "c_style_for_statement" | "subscript" => {
            let mut waiting = vec![node];
            while let Some(part) = waiting.pop() {
                match part.kind() {
                    "word" => _ = r.name(&part, Space::DATA),
                    "do_group" | "command_substitution" => {}
                    _ => waiting.extend(children(part)),
                }
            }
            return None;
        }
        _ => return None,
    }
    Some(UNKNOWN)
}

fn assign(r: &mut Reader, name: Node) {
    match r.is_local() && r.declared_in(r.scope, r.text(&name)).is_some() {
        true => _ = r.name(&name, Space::DATA),
        false => _ = r.in_scope(FILE_SCOPE, |r| r.variable(&name, Space::DATA, UNKNOWN, 0)),
    }
}

fn command(r: &mut Reader, node: Node) -> Option<()> {
    let name = field(node, "name")?.named_child(0).filter(|name| name.kind() == "word")?;
    r.name(&name, Space::CALLABLE);
    let command = r.text(&name);
    for argument in fields(node, "argument").into_iter().filter(|argument| argument.kind() == "word") {
        if command == "read" && !r.text(&argument).starts_with('-') {
            assign(r, argument);
        } else if lists_word(TAKE_FUNCTIONS, command) {
            r.certainty = if matches!(command, "trap" | "time") { Certainty::Sure } else { Certainty::Possible };
            r.name(&argument, Space::CALLABLE);
            r.certainty = Certainty::Sure;
        }
    }
    r.rest(node, "name");
    Some(())
}
