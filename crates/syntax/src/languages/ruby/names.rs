//! Ruby's scopes, and the values that its names are given.

use base::text::Span;
use tree_sitter::Node;

use crate::names::model::{
    Certainty, Expr, ExprId, NOTHING, PRIMITIVE, ROOT, Role, ScopeId, ScopeKind, Space, Traits, UNKNOWN,
};
use crate::names::reader::{Reader, field};
use crate::names::rules::{Containers, NameRules};
use crate::tree::children;

pub const RULES: NameRules = NameRules {
    is_dynamic: true,
    assignment_declares: true,
    has_implicit_this: true,
    has_named_arguments: true,
    universal_members: "initialize to_s inspect hash eql? method_missing respond_to_missing? each coerce to_str to_proc
        included extended inherited",
    containers: Containers { top_types: "Object Struct OpenStruct Class", ..Containers::NONE },
    ..NameRules::NONE
};

const LOCAL: Space = Space::DATA;
const METHOD: Space = Space::CALLABLE;
const CONSTANT: Space = Space::TYPE;

/// Without its `@`, `@@` or `:`, as `attr_reader` and a call spell it.
fn bare(r: &Reader, node: Node) -> Span {
    node.end_byte() - r.text(&node).trim_start_matches(['@', ':']).len()..node.end_byte()
}

pub(super) fn visit(r: &mut Reader, node: Node) -> Option<ExprId> {
    Some(match node.kind() {
        "identifier" if local_scope(r, node).is_some() => r.name(&node, LOCAL),
        "identifier" => {
            let method = r.name(&node, METHOD);
            r.result_of(method, vec![])
        }
        "constant" => r.name(&node, CONSTANT),
        "scope_resolution" => {
            let owner = r.optional(node, "scope").unwrap_or(ROOT);
            r.member(owner, &field(node, "name")?, CONSTANT)
        }
        "instance_variable" | "class_variable" => {
            let (this, name) = (r.of_enclosing_type(Expr::This), bare(r, node));
            r.member(this, &name, Space::FIELD)
        }
        "self" => r.of_enclosing_type(Expr::This),
        "nil" => NOTHING,
        "string" | "integer" | "array" | "hash" | "true" | "false" => (r.all(node), PRIMITIVE).1,
        // `send(:name)` and `before_action :name` call a method, and most symbols are only keys.
        "simple_symbol" => {
            let (outer, name) = (std::mem::replace(&mut r.certainty, Certainty::Possible), bare(r, node));
            // `autoload :Name` names a constant.
            if r.text(&name).starts_with(char::is_uppercase) {
                r.name(&name, CONSTANT)
            } else {
                r.member(UNKNOWN, &name, METHOD)
            };
            r.certainty = outer;
            PRIMITIVE
        }
        "hash_key_symbol" if node.next_named_sibling().is_some() => r.label(&node),
        "parenthesized_statements" => r.last(node),
        "call" => call(r, node)?,
        "assignment" | "operator_assignment" => {
            let value = r.field(node, "right");
            let (left, end) = (field(node, "left")?, node.end_byte());
            if node.kind() == "assignment" {
                assign(r, left, value, end)
            } else {
                r.branch(node, |r| assign(r, left, value, end))
            }
            value
        }
        "exception_variable" => {
            let name = node.named_child(0)?;
            r.branch(node, |r| assign(r, name, UNKNOWN, node.end_byte()));
            UNKNOWN
        }
        "then" | "else" | "if_modifier" | "unless_modifier" | "begin" | "conditional" | "binary" => {
            (r.branch(node, |r| r.all(node)), UNKNOWN).1
        }
        "while" | "until" | "for" | "while_modifier" => r.repeated(node, |r| {
            field(node, "pattern").into_iter().for_each(|target| assign(r, target, UNKNOWN, target.end_byte()));
            r.rest(node, "pattern");
            UNKNOWN
        }),
        "block" | "do_block" | "lambda" => r.repeated(node, |r| {
            let method = node.parent().and_then(|call| field(call, "method")).map_or("", |name| r.text(&name));
            r.in_block(|r| {
                let scope = r.scope;
                r[scope].has_hidden_receiver = method.ends_with("_eval") || method.ends_with("_exec");
                r.all(node);
            });
            UNKNOWN
        }),
        "method_parameters" | "block_parameters" | "lambda_parameters" | "destructured_parameter" => {
            for parameter in children(node) {
                let name = Some(parameter).filter(|it| it.kind() == "identifier").or(field(parameter, "name"));
                match name {
                    Some(name) => _ = (r.parameter(&name, LOCAL, UNKNOWN), r.field(parameter, "value")),
                    None => _ = r.read(parameter),
                }
            }
            UNKNOWN
        }
        "method" | "singleton_method" => {
            let written = field(node, "name")?;
            let id = r.declare(&field(written, "name").unwrap_or(written), Role::Function, METHOD);
            let is_constructor = r.text(&written) == "initialize";
            r[id].traits.set(Traits::CONSTRUCTOR, is_constructor);
            r.inside(id, |r| {
                let scope = r.scope;
                r[scope].hides_variables = true;
                r.rest(node, "name");
            })
        }
        "class" | "module" => r.scoped(|r| class(r, node))?,
        _ => return None,
    })
}

/// Where a local of that name has been assigned, if one has.
fn local_scope(r: &Reader, name: Node) -> Option<ScopeId> {
    let edge = r.enclosing(|scope| scope.kind != ScopeKind::Block)?;
    let has_local = |scope| r.declared_in(scope, r.text(&name)).is_some_and(|id| r[id].space == LOCAL);
    r.names.lineage(r.scope).take_while(|&scope| scope >= edge).find(|&scope| has_local(scope))
}

fn assign(r: &mut Reader, target: Node, value: ExprId, from: usize) {
    let (scope, name) = (r.scope, bare(r, target));
    match target.kind() {
        "identifier" => {
            let own = local_scope(r, target).unwrap_or(scope);
            let id = r.in_scope(own, |r| r.variable(&target, LOCAL, value, from));
            r[id].role = Role::Variable;
        }
        "constant" => _ = r.variable(&target, CONSTANT, value, 0),
        "instance_variable" | "class_variable" if let Some(class) = r.enclosing(|scope| scope.holds_members()) => {
            r.in_scope(class, |r| r.variable(&name, Space::FIELD, value, 0));
        }
        "left_assignment_list" | "destructured_left_assignment" | "rest_assignment" => {
            children(target).for_each(|part| r.nested(|r| assign(r, part, UNKNOWN, from)))
        }
        _ => _ = r.read(target),
    }
}

fn class(r: &mut Reader, node: Node) -> Option<ExprId> {
    let base = field(node, "superclass").map(|written| r.last(written));
    let parts: Vec<_> = std::iter::successors(field(node, "name"), |outer| field(*outer, "scope")).collect();
    for part in parts.iter().rev() {
        let id = r.declare(&field(*part, "name").unwrap_or(*part), Role::Type, CONSTANT);
        r[id].traits = Traits::PARTIAL;
        r.open_inside(id);
    }
    if let Some(base) = base {
        let instance = r.instance(base, vec![]);
        r.base(instance);
    }
    Some(r.field(node, "body"))
}

fn call(r: &mut Reader, node: Node) -> Option<ExprId> {
    let (name, receiver) = (field(node, "method")?, r.optional(node, "receiver"));
    let list: Vec<_> = field(node, "arguments").into_iter().flat_map(children).collect();
    let callee = match (receiver, r.text(&name)) {
        (None, "attr_reader" | "attr_writer" | "attr_accessor") if r.is_in_type() => {
            for symbol in list.into_iter().filter(|argument| argument.kind() == "simple_symbol") {
                let name = bare(r, symbol);
                r.variable(&name, METHOD | Space::FIELD, NOTHING, 0);
            }
            return Some(UNKNOWN);
        }
        (None, "include" | "extend" | "prepend") if r.is_in_type() => {
            for module in list {
                let of = r.read(module);
                let base = r.instance(of, vec![]);
                r.base(base);
            }
            return Some(UNKNOWN);
        }
        (Some(class), "new") => class,
        (Some(owner), _) => r.member(owner, &name, METHOD),
        (None, _) => r.name(&name, METHOD),
    };
    for argument in list {
        let key =
            field(argument, "key").filter(|key| key.kind() == "hash_key_symbol" && field(argument, "value").is_some());
        key.into_iter().for_each(|key| r.keyword(callee, &key));
        r.read(argument);
    }
    r.field(node, "block");
    Some(if r.text(&name) == "new" { r.instance(callee, vec![]) } else { r.result_of(callee, vec![]) })
}
