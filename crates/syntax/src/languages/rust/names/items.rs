//! Rust's items.

use tree_sitter::Node;

use super::attributes;
use super::paths::path;
use super::patterns::bind;
use crate::names::constructs::{Mark, ParameterKind};
use crate::names::model::{ANY, DeclarationId, Expr, ExprId, Role, ScopeKind, Space, Traits, UNKNOWN};
use crate::names::reader::{Reader, field};
use crate::tree::{child, children, fields};

pub fn visit(r: &mut Reader, node: Node) -> Option<ExprId> {
    match node.kind() {
        "function_item" | "function_signature_item" => function(r, node)?,
        "struct_item" | "union_item" | "enum_item" | "trait_item" | "enum_variant" => named_type(r, node)?,
        "field_declaration" => {
            let id = declare(r, node, Role::Field, Space::FIELD)?;
            r[id].written_type = r.optional(node, "type");
        }
        "ordered_field_declaration_list" => {
            for (index, written) in fields(node, "type").into_iter().enumerate() {
                let id = r.declare_called(&index.to_string(), &written, Role::Field, Space::FIELD);
                r[id].written_type = Some(r.read(written));
            }
        }
        "const_item" | "static_item" | "const_parameter" => {
            let id = declare(r, node, Role::Variable, Space::DATA)?;
            r[id].written_type = r.optional(node, "type");
            r.field(node, "value");
        }
        "type_item" | "associated_type" => {
            let id = declare(r, node, Role::TypeAlias, Space::TYPE)?;
            r.inside(id, |r| {
                r.field(node, "type_parameters");
                r[id].written_type = r.optional(node, "type").or_else(|| r.optional(node, "bounds"));
            });
        }
        "type_parameter" => {
            let id = r.declare(&field(node, "name")?, Role::TypeParameter, Space::TYPE);
            r[id].written_type = r.optional(node, "bounds");
            r.field(node, "default_type");
        }
        "where_predicate" => {
            let (left, bounds) = (field(node, "left")?, r.optional(node, "bounds"));
            r.read(left);
            let parameter = r.declared_in(r.scope, r.text(&left)).filter(|&id| r[id].role == Role::TypeParameter);
            if let Some(id) = parameter {
                let all = [r[id].written_type, bounds].into_iter().flatten().collect();
                r[id].written_type = Some(r.union(all));
            }
        }
        "impl_item" => r.in_block(|r| {
            r.field(node, "type_parameters");
            child(node, "where_clause").map(|clause| r.read(clause));
            let (subject, implemented) = (r.field(node, "type"), r.optional(node, "trait"));
            r.open_extension(subject);
            implemented.into_iter().for_each(|implemented| r.base(implemented));
            r.field(node, "body");
        }),
        "mod_item" => module(r, node)?,
        "use_declaration" => import(r, field(node, "argument")?, None)?,
        "extern_crate_declaration" => {
            let name = field(node, "name")?;
            let specifier = format!("::{}", r.text(&name));
            let source = r.module(&specifier);
            r.alias(&field(node, "alias").unwrap_or(name), source);
            r.label(&name);
        }
        "macro_definition" => {
            r.declare(&field(node, "name")?, Role::Macro, Space::MACRO);
            children(node).for_each(|rule| _ = r.field(rule, "right"));
            children(node).filter_map(|rule| field(rule, "left")).for_each(|left| _ = r.label(&left));
        }
        "attribute" => attributes::read(r, node),
        "visibility_modifier" => {}
        _ => return None,
    }
    Some(UNKNOWN)
}

fn declare(r: &mut Reader, node: Node, role: Role, space: Space) -> Option<DeclarationId> {
    let id = r.declare(&field(node, "name")?, role, space);
    // A trait's items, and a variant's fields, are as public as what holds them.
    let scope = &r[r.scope];
    let is_inherited = !scope.bases.is_empty() || scope.owner.is_some_and(|owner| r[owner].is(Traits::INTERFACE));
    let is_private = child(node, "visibility_modifier").is_none() && !is_inherited && node.kind() != "enum_variant";
    r[id].traits.set(Traits::MODULE_PRIVATE, is_private);
    if let Some(parent) = child(node, "visibility_modifier").filter(|it| child(*it, "super").is_some()) {
        r.mark(Mark::VisibleToParent, &parent);
    }
    Some(id)
}

fn function(r: &mut Reader, node: Node) -> Option<()> {
    let id = declare(r, node, Role::Function, Space::DATA | Space::CALLABLE)?;
    let list = field(node, "parameters")?;
    let describe = |parameter: Node| {
        let name = field(parameter, "pattern").or_else(|| child(parameter, "self"))?;
        let kind = if name.kind() == "self" { ParameterKind::Receiver } else { ParameterKind::Plain };
        Some(r.describe_parameter(parameter, &name, kind))
    };
    let parameters: Vec<_> = children(list).filter_map(describe).collect();
    let takes_instance = parameters.first().is_some_and(|first| first.kind == ParameterKind::Receiver);
    r.note_parameters(id, list, parameters, takes_instance);
    r.inside(id, |r| {
        r.field(node, "type_parameters");
        child(node, "where_clause").map(|clause| r.read(clause));
        for (parameter, pattern) in children(list).filter_map(|it| Some((it, field(it, "pattern")?))) {
            let written = r.field(parameter, "type");
            if pattern.kind() != "self" {
                let slot = r.anonymous(&parameter, Role::Parameter);
                r[slot].written_type = Some(written);
                bind(r, pattern, written, list.end_byte());
            }
        }
        r[id].written_type = r.optional(node, "return_type");
        let is_async = child(node, "function_modifiers").is_some_and(|it| r.text(&it).contains("async"));
        r[id].traits.set(Traits::ASYNC, is_async);
        r.field(node, "body");
    });
    Some(())
}

fn named_type(r: &mut Reader, node: Node) -> Option<()> {
    let is_value = field(node, "body").is_none_or(|body| body.kind() == "ordered_field_declaration_list");
    let id = declare(r, node, Role::Type, if is_value { Space::TYPE | Space::DATA } else { Space::TYPE })?;
    r[id].traits.set(Traits::INTERFACE, node.kind() == "trait_item");
    let instance = r.instance_of(id);
    attributes::message_fields(r, node, instance);
    // A variant is taken for a subtype of its enum.
    let base = (node.kind() == "enum_variant").then(|| r.of_enclosing_type(Expr::This));
    r.inside(id, |r| {
        let bounds = field(node, "bounds").map(|bounds| r.all(bounds)).unwrap_or_default();
        base.into_iter().chain(bounds).for_each(|base| r.base(base));
        r.rest(node, "name bounds");
    });
    Some(())
}

fn module(r: &mut Reader, node: Node) -> Option<()> {
    let id = declare(r, node, Role::Module, Space::TYPE)?;
    if let Some(body) = field(node, "body") {
        r.inside(id, |r| _ = r.read(body));
        return Some(());
    }
    let attributes = std::iter::successors(node.prev_named_sibling(), Node::prev_named_sibling);
    let mut attributes =
        attributes.take_while(|it| it.kind() == "attribute_item" || it.is_extra()).map(|it| r.text(&it));
    let given = attributes.find(|text| text.starts_with("#[path")).and_then(|text| text.split('"').nth(1));
    let inline = r.names.lineage(r.scope).filter(|&scope| r[scope].kind == ScopeKind::Module);
    let mut parts: Vec<_> = inline.filter_map(|scope| r[scope].owner).map(|outer| r.names.name_of(outer)).collect();
    parts.reverse();
    parts.push(given.unwrap_or(r.names.name_of(id).trim_start_matches("r#")));
    let specifier = format!("./{}", parts.join("/"));
    r[id].values = vec![r.module(&specifier)];
    Some(())
}

fn import(r: &mut Reader, node: Node, owner: Option<ExprId>) -> Option<()> {
    let space = ANY - Space::FIELD;
    match node.kind() {
        "use_list" => children(node).for_each(|item| _ = r.deeper(|r| import(r, item, owner))),
        "scoped_use_list" => {
            let inner = field(node, "path").map(|outer| path(r, outer, Space::TYPE, owner));
            r.deeper(|r| import(r, field(node, "list")?, inner.or(owner)));
        }
        "use_wildcard" => {
            let source = node.named_child(0).map(|outer| path(r, outer, Space::TYPE, owner)).or(owner)?;
            r.star(source);
        }
        "use_as_clause" => {
            let source = path(r, field(node, "path")?, space, owner);
            r.alias(&field(node, "alias")?, source);
        }
        _ => {
            let source = path(r, node, space, owner);
            let (Expr::Name { word, .. } | Expr::Member { word, .. }) = r.names[source] else { return Some(()) };
            let name = r.names[word].to_owned();
            let id = r.declare_called(&name, &field(node, "name").unwrap_or(node), Role::Alias, ANY);
            r[id].values.push(source);
        }
    }
    Some(())
}
