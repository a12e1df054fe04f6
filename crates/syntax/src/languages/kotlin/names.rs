//! Kotlin's scopes and types. Its grammar names few fields, so children are told apart by kind and order.

use tree_sitter::Node;

use crate::languages::java::names::{JVM_RULES, path_from_root};
use crate::names::model::{
    ANY, DeclarationId, Expr, ExprId, NOTHING, PRIMITIVE, Role, ScopeKind, Space, Traits, UNKNOWN,
};
use crate::names::reader::{Reader, field, has_token};
use crate::names::rules::lists_word;
use crate::tree::{child, children};

const VALUES: Space = Space::DATA.union(Space::TYPE);

fn is_type(node: &Node) -> bool {
    node.kind().ends_with("_type")
}

pub fn visit(r: &mut Reader, node: Node) -> Option<ExprId> {
    Some(match node.kind() {
        "identifier" if r.text(&node) == "null" => NOTHING,
        "identifier" => r.name(&node, VALUES),
        "number_literal" | "float_literal" => PRIMITIVE,
        "string_literal" | "multiline_string_literal" => template(r, node),
        "this_expression" => match child(node, "identifier") {
            Some(label) => {
                let of = r.name(&label, ANY);
                r.instance(of, vec![])
            }
            None if is_in_open_lambda(r) => UNKNOWN,
            None => r.of_enclosing_type(Expr::This),
        },
        "super_expression" => (r.all(node), r.of_enclosing_type(Expr::Super)).1,
        "parenthesized_expression"
        | "unary_expression"
        | "nullable_type"
        | "parenthesized_type"
        | "type_projection"
        | "as_expression"
        | "function_body"
        | "annotated_lambda" => r.last(node),
        "navigation_expression" => {
            let is_reference = has_token(node, "::");
            navigation(r, node, if is_reference { ANY } else { VALUES })?
        }
        "callable_reference" => {
            let (name, owner) = (children(node).last()?, children(node).find(is_type).map(|it| r.read(it)));
            if let Some(owner) = owner {
                r.member(owner, &name, ANY)
            } else {
                r.name(&name, ANY)
            };
            UNKNOWN
        }
        "infix_expression" => {
            let (left, right) = (r.read(node.named_child(0)?), r.read(node.named_child(2)?));
            let callee = r.member(left, &node.named_child(1)?, Space::CALLABLE);
            r.result_of(callee, vec![right])
        }
        "call_expression" => call(r, node)?,
        "constructor_invocation" => {
            let made = r.read(node.named_child(0)?);
            let constructor = r.type_of(made);
            arguments(r, child(node, "value_arguments")?, constructor);
            made
        }
        "index_expression" => {
            let whole = *r.all(node).first()?;
            r.add(Expr::Subscript(whole))
        }
        "binary_expression" if has_token(node, "?:") => {
            let parts = r.all(node);
            r.union(parts)
        }
        "return_expression" | "throw_expression" => (r.all(node), NOTHING).1,
        "user_type" => {
            let mut names = children(node).filter(|part| part.kind() == "identifier");
            let first = r.name(&names.next()?, Space::TYPE);
            let of = names.fold(first, |owner, name| r.member(owner, &name, Space::TYPE));
            let arguments = child(node, "type_arguments").map(|list| r.all(list)).unwrap_or_default();
            r.instance(of, arguments)
        }
        "if_expression" => smart_cast(r, node)?,
        "lambda_literal" => lambda(r, node, true),
        "block" | "when_expression" | "function_type" => r.block(node),
        _ => return declaration(r, node),
    })
}

fn is_in_open_lambda(r: &Reader) -> bool {
    r.enclosing(|scope| scope.has_hidden_receiver || scope.holds_members())
        .is_some_and(|scope| r[scope].has_hidden_receiver)
}

/// The grammar does not mark `$name` in a string.
fn template(r: &mut Reader, node: Node) -> ExprId {
    r.all(node);
    let text = r.text(&node);
    for (at, _) in text.match_indices('$').filter(|(at, _)| !text[..*at].ends_with('\\')) {
        let length = text[at + 1..].find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(0);
        r.name(&(node.start_byte() + at + 1..node.start_byte() + at + 1 + length), Space::DATA);
    }
    PRIMITIVE
}

fn smart_cast(r: &mut Reader, node: Node) -> Option<ExprId> {
    let test = field(node, "condition").filter(|test| test.kind() == "is_expression" && has_token(*test, "is"))?;
    let (name, _) = (r.text(&field(test, "left")?), r.field(test, "left"));
    let known = (r.word(name), r.field(test, "right"));
    r.narrowed.push(known);
    children(node).nth(1).map(|taken| r.read(taken));
    r.narrowed.pop();
    children(node).skip(2).for_each(|other| _ = r.read(other));
    Some(UNKNOWN)
}

fn navigation(r: &mut Reader, node: Node, space: Space) -> Option<ExprId> {
    let owner = r.read(node.named_child(0)?);
    Some(r.member(owner, &node.named_child(1)?, space))
}

fn call(r: &mut Reader, node: Node) -> Option<ExprId> {
    let (function, space) = (node.named_child(0)?, Space::CALLABLE | VALUES);
    let callee = match function.kind() {
        "identifier" => r.name(&function, space),
        "navigation_expression" => navigation(r, function, space)?,
        _ => r.read(function),
    };
    let name = r.text(&children(function).last().unwrap_or(function));
    let mut given = child(node, "value_arguments").map(|list| arguments(r, list, callee)).unwrap_or_default();
    given.extend(child(node, "type_arguments").map(|list| r.all(list)).unwrap_or_default());
    if let Some(body) = child(node, "annotated_lambda").and_then(|it| child(it, "lambda_literal")) {
        let receiver = if let Expr::Member { owner, .. } = r.names[callee] { owner } else { UNKNOWN };
        let takes_receiver = lists_word("let also takeIf takeUnless use", name);
        let takes_element = lists_word(JVM_RULES.containers.callback_methods, name);
        r.expected = if takes_receiver {
            receiver
        } else if takes_element {
            r.add(Expr::Element(receiver))
        } else {
            UNKNOWN
        };
        given.push(lambda(r, body, !takes_receiver && !takes_element && name != "lazy"));
    }
    Some(r.result_of(callee, given))
}

fn arguments(r: &mut Reader, list: Node, callee: ExprId) -> Vec<ExprId> {
    let read = |argument: Node| {
        argument
            .named_child(0)
            .filter(|_| argument.named_child_count() > 1)
            .into_iter()
            .for_each(|name| r.keyword(callee, &name));
        children(argument).last().map_or(UNKNOWN, |value| r.read(value))
    };
    children(list).map(read).collect()
}

/// Its only parameter has the value that the reader expects.
fn lambda(r: &mut Reader, node: Node, has_hidden_receiver: bool) -> ExprId {
    let (given, id) = (r.expected, r.anonymous(&node, Role::Function));
    r.inside(id, |r| {
        let scope = r.scope;
        r[scope].has_hidden_receiver = has_hidden_receiver;
        match child(node, "lambda_parameters") {
            Some(list) => children(list)
                .for_each(|it| _ = bind(r, it, if list.named_child_count() == 1 { given } else { UNKNOWN })),
            None => {
                let it = r.declare_called("it", &(0..0), Role::Variable, Space::DATA);
                r[it].values.push(given);
            }
        }
        children(node).filter(|part| part.kind() != "lambda_parameters").for_each(|part| _ = r.read(part));
    })
}

/// Declares `name: Type`, or each of `(a, b)`.
fn bind(r: &mut Reader, node: Node, value: ExprId) -> Option<DeclarationId> {
    if node.kind() == "multi_variable_declaration" {
        children(node).for_each(|part| _ = bind(r, part, UNKNOWN));
        return None;
    }
    let name = child(node, "identifier")?;
    let id = r.variable(&name, Space::DATA, value, name.end_byte());
    r[id].written_type = children(node).find(is_type).map(|written| r.read(written));
    Some(id)
}

fn modifiers(r: &Reader, node: Node) -> Traits {
    let has = |word: &str| child(node, "modifiers").into_iter().flat_map(children).any(|it| r.text(&it) == word);
    let mut traits = if has("override") { Traits::OVERRIDE } else { Traits::OWN_NAME };
    traits.set(Traits::FILE_PRIVATE, has("private"));
    traits.set(Traits::PARTIAL, has("expect") || has("actual"));
    traits
}

fn declaration(r: &mut Reader, node: Node) -> Option<ExprId> {
    match node.kind() {
        "package_header" => children(node.named_child(0)?).for_each(|part| r.open_namespace(&part)),
        "import" => {
            let parts: Vec<_> = children(node.named_child(0)?).collect();
            let source = path_from_root(r, &parts, if has_token(node, "*") { Space::empty() } else { ANY });
            match has_token(node, "*") {
                true => r.star(source),
                false => _ = r.alias(&node.named_child(1).unwrap_or(*parts.last()?), source),
            }
        }
        "class_declaration" | "object_declaration" | "companion_object" | "object_literal" | "enum_entry" => {
            return Some(class(r, node));
        }
        "function_declaration" | "secondary_constructor" | "anonymous_function" => r.scoped(|r| function(r, node)),
        "property_declaration" => property(r, node)?,
        "parameter" | "variable_declaration" => _ = bind(r, node, UNKNOWN),
        "for_statement" => r.in_block(|r| {
            let source = r.read(node.named_child(1)?);
            let element = r.add(Expr::Element(source));
            bind(r, node.named_child(0)?, element);
            Some(children(node).skip(2).for_each(|body| _ = r.read(body)))
        })?,
        "catch_block" | "setter" => r.in_block(|r| {
            bind(r, node, UNKNOWN);
            children(node).last().map(|body| r.read(body));
        }),
        "type_parameter" | "type_alias" => {
            let role = if node.kind() == "type_alias" { Role::TypeAlias } else { Role::TypeParameter };
            let id = r.declare(&child(node, "identifier")?, role, Space::TYPE);
            r.inside(id, |r| {
                child(node, "type_parameters").map(|list| r.read(list));
                r[id].written_type = children(node).find(is_type).map(|written| r.read(written));
            });
        }
        _ => return None,
    }
    Some(UNKNOWN)
}

fn class(r: &mut Reader, node: Node) -> ExprId {
    let name = child(node, "identifier");
    let enumeration = (node.kind() == "enum_entry").then(|| r.of_enclosing_type(Expr::This));
    let id = match name {
        Some(name) => r.declare(&name, Role::Type, VALUES),
        None => r.anonymous(&node, Role::Type),
    };
    r[id].traits = modifiers(r, node);
    r[id].traits.set(Traits::INTERFACE, has_token(node, "interface"));
    r.inside(id, |r| {
        enumeration.into_iter().for_each(|base| r.base(base));
        for part in children(node).filter(|part| Some(*part) != name) {
            match part.kind() {
                "delegation_specifiers" => {
                    for specifier in children(part) {
                        let delegation = child(specifier, "explicit_delegation");
                        let base = r.all(delegation.unwrap_or(specifier)).first().copied().unwrap_or(UNKNOWN);
                        r.base(base);
                    }
                }
                // A parameter that is no property is still in scope in the initializers.
                "primary_constructor" => {
                    for parameter in child(part, "class_parameters").into_iter().flat_map(children) {
                        let Some(field) = bind(r, parameter, UNKNOWN) else { continue };
                        r[field].traits = modifiers(r, parameter) | Traits::PROPERTY;
                        children(parameter).filter(|it| !is_type(it)).for_each(|rest| _ = r.read(rest));
                    }
                }
                _ => _ = r.read(part),
            }
        }
    });
    let instance = r.instance_of(id);
    if node.kind() == "companion_object" {
        r.star(instance);
    }
    instance
}

/// What `fun A.f()` declares is a member of `A`.
fn open_receiver(r: &mut Reader, node: Node, name: Node) {
    if let Some(receiver) = children(node).take_while(|part| part.end_byte() <= name.start_byte()).find(is_type) {
        r.open(ScopeKind::Block);
        child(node, "type_parameters").map(|list| r.read(list));
        let subject = r.read(receiver);
        r.open_extension(subject);
    }
}

fn function(r: &mut Reader, node: Node) {
    let id = match field(node, "name") {
        Some(name) => {
            open_receiver(r, node, name);
            r.declare(&name, Role::Function, Space::CALLABLE)
        }
        None => r.anonymous(&node, Role::Function),
    };
    r[id].traits = modifiers(r, node);
    r[id].traits.set(Traits::CONSTRUCTOR, node.kind() == "secondary_constructor");
    let after_name = field(node, "name").map_or(0, |name| name.end_byte());
    let has_receiver = r[r.scope].kind == ScopeKind::Extension;
    r.inside(id, |r| {
        for part in children(node) {
            match part.kind() {
                "type_parameters" if has_receiver => {}
                "type_parameters" | "modifiers" => _ = r.read(part),
                _ if part.end_byte() <= after_name => {}
                "function_value_parameters" => {
                    for item in children(part) {
                        match item.kind() {
                            "parameter" => {
                                bind(r, item, UNKNOWN).into_iter().for_each(|it| r[it].role = Role::Parameter)
                            }
                            _ => _ = r.read(item),
                        }
                    }
                }
                "function_body" => r[id].values = vec![r.read(part)],
                _ if is_type(&part) => r[id].written_type = Some(r.read(part)),
                _ => _ = r.read(part),
            }
        }
    });
}

fn property(r: &mut Reader, node: Node) -> Option<()> {
    let target = children(node).find(|part| part.kind().ends_with("variable_declaration"))?;
    r.scoped(|r| {
        open_receiver(r, node, target);
        child(node, "modifiers").map(|list| r.read(list));
        let rest: Vec<_> =
            children(node).filter(|it| it.start_byte() >= target.end_byte()).map(|it| r.read(it)).collect();
        if let Some(id) = bind(r, target, rest.first().copied().unwrap_or(UNKNOWN)) {
            (r[id].traits, r[id].visible_from) = (modifiers(r, node) | Traits::PROPERTY, node.end_byte() as u32);
        }
    });
    Some(())
}
