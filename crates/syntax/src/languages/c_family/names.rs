//! The scopes and types of C and C++.

use tree_sitter::Node;

use crate::names::constructs::Mark;
use crate::names::model::{
    ANY, Certainty, DeclarationId, Expr, ExprId, FILE_SCOPE, NOTHING, PRIMITIVE, ROOT, Role, ScopeKind, Shape, Space,
    Traits, UNKNOWN,
};
use crate::names::reader::{Reader, field, has_token};
use crate::names::rules::{Containers, NameRules, Read};
use crate::outline::Spans;
use crate::scanner::{Piece, Scanner};
use crate::tree::{child, children, fields};

pub(crate) const fn rules(read: Read, is_cpp: bool) -> NameRules {
    NameRules {
        has_implicit_this: is_cpp,
        has_overloads: is_cpp,
        has_transparent_generics: true,
        containers: Containers {
            sequences: "vector list deque set unordered_set array span queue stack",
            maps: "map unordered_map",
            pending: "unique_ptr shared_ptr optional",
            element_methods: "at front back top",
            ..Containers::NONE
        },
        ..NameRules::new(read)
    }
}

const VALUE: Space = Space::DATA;

pub fn visit(r: &mut Reader, node: Node) -> Option<ExprId> {
    Some(match node.kind() {
        "identifier" | "qualified_identifier" | "template_function" => path(r, node, None, VALUE | Space::TYPE),
        "field_identifier" => r.member(UNKNOWN, &node, VALUE),
        "statement_identifier" => r.label(&node),
        "null" => NOTHING,
        "primitive_type" | "sized_type_specifier" | "number_literal" | "string_literal" => PRIMITIVE,
        "this" => r.of_enclosing_type(Expr::This),
        "parenthesized_expression" => r.last(node),
        "pointer_expression" => {
            let operand = r.last(node);
            if r.text(&node).starts_with('*') { r.add(Expr::Unwrapped(operand)) } else { operand }
        }
        "type_identifier" | "template_type" | "namespace_identifier" => instance(r, node),
        "type_descriptor" => {
            let written = written_type(r, node).unwrap_or(UNKNOWN);
            field(node, "declarator").map_or(written, |_| r.builtin(Shape::Pointer, vec![written]))
        }
        "field_expression" => {
            let owner = r.field(node, "argument");
            // A smart pointer has members of its own, after a dot.
            let owner = if has_token(node, "->") { r.add(Expr::Unwrapped(owner)) } else { owner };
            let name = field(node, "field")?;
            path(r, name, Some(owner).filter(|_| name.kind() != "qualified_identifier"), VALUE)
        }
        "call_expression" => {
            let (function, callee) = (field(node, "function")?, r.field(node, "function"));
            let arguments = r.all(field(node, "arguments")?);
            let last = std::iter::successors(Some(function), |outer| field(*outer, "name"))
                .find(|it| it.kind() == "template_function");
            let gives_its_argument =
                |it: &Node| ["_cast<", "make_unique<", "make_shared<"].iter().any(|name| r.text(it).contains(name));
            match last.filter(gives_its_argument).and_then(|it| field(it, "arguments")?.named_child(0)) {
                Some(written) => {
                    let made = r.read(written);
                    let shape = if r.text(&function).contains("make_") { Shape::Pending } else { Shape::Pointer };
                    r.builtin(shape, vec![made])
                }
                None => r.call(callee, arguments),
            }
        }
        "subscript_expression" => {
            let whole = *r.all(node).first()?;
            r.add(Expr::Subscript(whole))
        }
        "cast_expression" | "new_expression" | "compound_literal_expression" => {
            let written = written_type(r, node)?;
            r.field_as(node, "value", written);
            r.rest(node, "type value");
            written
        }
        "offsetof_expression" => {
            let owner = r.field(node, "type");
            r.member(owner, &field(node, "member")?, VALUE)
        }
        "initializer_list" => initializer(r, node),
        "field_initializer" => {
            let (this, name) = (r.of_enclosing_type(Expr::This), node.named_child(0)?);
            if name.kind() == "field_identifier" {
                r.key(this, &name, VALUE | Space::TYPE)
            } else {
                _ = r.read(name)
            }
            children(node).skip(1).for_each(|arguments| _ = r.read(arguments));
            UNKNOWN
        }
        "compound_statement" | "for_statement" | "if_statement" | "while_statement" | "switch_statement"
        | "catch_clause" | "lambda_expression" => r.block(node),
        "for_range_loop" => r.in_block(|r| {
            let source = r.field(node, "right");
            let given = written_type(r, node).unwrap_or_else(|| r.add(Expr::Element(source)));
            declarator(r, node, field(node, "declarator")?, Some(given));
            Some(r.field(node, "body"))
        })?,
        _ => return declaration(r, node),
    })
}

fn path(r: &mut Reader, node: Node, owner: Option<ExprId>, space: Space) -> ExprId {
    let read = |r: &mut Reader| {
        Some(match (node.kind(), owner) {
            ("qualified_identifier", _) => {
                let outer =
                    field(node, "scope").map_or(ROOT, |scope| path(r, scope, owner, Space::TYPE | Space::NAMESPACE));
                path(r, field(node, "name")?, Some(outer), space)
            }
            ("template_function" | "template_type" | "template_method", _) => {
                r.field(node, "arguments");
                path(r, field(node, "name")?, owner, space)
            }
            ("destructor_name", _) => r.name(&node.named_child(0)?, Space::TYPE),
            (kind, _) if !kind.ends_with("identifier") => r.read(node),
            (_, Some(owner)) => r.member(owner, &node, space),
            (_, None) => r.name(&node, space),
        })
    };
    r.deeper(read).unwrap_or(UNKNOWN)
}

fn instance(r: &mut Reader, node: Node) -> ExprId {
    let last = std::iter::successors(Some(node), |outer| field(*outer, "name")).find(|it| it.kind() == "template_type");
    let arguments = last.and_then(|it| field(it, "arguments")).map(|list| r.all(list)).unwrap_or_default();
    let of = match last {
        // The arguments were read above.
        Some(template) => {
            let qualifiers =
                std::iter::successors(Some(node), |outer| field(*outer, "name")).take_while(|it| *it != template);
            let owner = qualifiers.fold(None, |owner, outer| {
                Some(field(outer, "scope").map_or(ROOT, |scope| path(r, scope, owner, Space::TYPE | Space::NAMESPACE)))
            });
            field(template, "name").map_or(UNKNOWN, |name| path(r, name, owner, Space::TYPE))
        }
        None => path(r, node, None, Space::TYPE),
    };
    r.instance(of, arguments)
}

/// `None` for `auto`.
fn written_type(r: &mut Reader, node: Node) -> Option<ExprId> {
    let written = field(node, "type").filter(|written| written.kind() != "placeholder_type_specifier")?;
    Some(if written.kind() == "qualified_identifier" { instance(r, written) } else { r.read(written) })
}

fn initializer(r: &mut Reader, node: Node) -> ExprId {
    let whole = r.expected;
    for item in children(node) {
        let designators = fields(item, "designator");
        let mut expected = if designators.is_empty() { r.add(Expr::Subscript(whole)) } else { whole };
        for designator in &designators {
            expected = match child(*designator, "field_identifier") {
                Some(name) => r.member(expected, &name, VALUE),
                None => (r.read(*designator), r.add(Expr::Subscript(expected))).1,
            };
        }
        r.read_as(field(item, "value").filter(|_| !designators.is_empty()).unwrap_or(item), expected);
    }
    whole
}

fn declaration(r: &mut Reader, node: Node) -> Option<ExprId> {
    let name = field(node, "name");
    match node.kind() {
        "struct_specifier" | "union_specifier" | "class_specifier" | "enum_specifier" => return compound_type(r, node),
        "declaration"
        | "field_declaration"
        | "type_definition"
        | "function_definition"
        | "parameter_declaration"
        | "optional_parameter_declaration"
        | "variadic_parameter_declaration" => {
            let (written, all) = (written_type(r, node), fields(node, "declarator"));
            // The members of a struct or union with no name are its holder's.
            if let (Some(inner), true, "field_declaration") = (written, all.is_empty(), node.kind()) {
                r.base(inner);
            }
            let is_unnamed = all.iter().all(|it| it.kind().starts_with("abstract"));
            if node.kind().contains("parameter") && is_unnamed && r.text(&node) != "void" {
                r.anonymous(&node, Role::Parameter);
            }
            all.into_iter().for_each(|each| _ = declarator(r, node, each, written));
            if node.kind() != "function_definition" {
                r.rest(node, "type declarator");
            }
        }
        "enumerator" => _ = (r.variable(&name?, VALUE, PRIMITIVE, 0), r.field(node, "value")),
        "alias_declaration" | "namespace_alias_definition" | "concept_definition" => {
            let id = r.declare(&name?, Role::TypeAlias, Space::TYPE | Space::NAMESPACE);
            r[id].written_type = children(node).skip(1).map(|part| r.read(part)).last();
        }
        "type_parameter_declaration"
        | "optional_type_parameter_declaration"
        | "variadic_type_parameter_declaration" => {
            r.declare(&node.named_child(0)?, Role::TypeParameter, Space::TYPE);
            r.field(node, "default_type");
        }
        // A template's parameters stand in the scope around it, but only as far as its end.
        "template_declaration" => {
            let before = r[r.scope].declarations.len();
            r.field(node, "parameters");
            let (start, end) = (node.start_byte() as u32, node.end_byte() as u32);
            for id in r.declared_since(before) {
                (r[id].role, r[id].visible_from, r[id].block_end) = (Role::TypeParameter, start, end);
                r[id].traits = Traits::SHADOWS;
            }
            r.rest(node, "parameters");
        }
        "namespace_definition" => r.scoped(|r| {
            let parts =
                name.map(|name| if name.named_child_count() == 0 { vec![name] } else { children(name).collect() });
            parts.iter().flatten().filter(|_| !has_token(node, "inline")).for_each(|part| r.open_namespace(part));
            r.field(node, "body");
        }),
        "using_declaration" => {
            let written = node.named_child(0)?;
            let source = path(r, written, None, ANY);
            match has_token(node, "namespace") {
                true => r.star(source),
                false => {
                    _ = r.alias(&std::iter::successors(Some(written), |outer| field(*outer, "name")).last()?, source)
                }
            }
        }
        "preproc_def" | "preproc_function_def" => {
            let id = r.in_scope(FILE_SCOPE, |r| Some(r.declare(&name?, Role::Macro, ANY)))?;
            r.inside(id, |r| {
                field(node, "parameters")
                    .into_iter()
                    .flat_map(children)
                    .for_each(|it| _ = r.parameter(&it, ANY, UNKNOWN));
                r.field(node, "value");
            });
        }
        "preproc_arg" => {
            let pieces = Scanner::new(r.text(&node), true).filter(|(piece, _)| !matches!(piece, Piece::Mark(_)));
            let not_code = Spans::new(pieces.map(|(_, span)| span).collect());
            // What a macro's body names is looked up where the macro is used.
            let outer = std::mem::replace(&mut r.certainty, Certainty::Garbled);
            r.loose_names(&node, |offset| !not_code.contains(offset));
            r.certainty = outer;
        }
        "preproc_include" => {
            _ = field(node, "path").map(|path| r.specified_module(&(path.start_byte() + 1..path.end_byte() - 1)))
        }
        _ => return None,
    }
    Some(UNKNOWN)
}

fn compound_type(r: &mut Reader, node: Node) -> Option<ExprId> {
    let name = field(node, "name");
    let Some(body) = field(node, "body") else { return Some(instance(r, name?)) };
    // The constants of a plain enum belong to the scope around it.
    let is_plain_enum = node.kind() == "enum_specifier" && !has_token(node, "class") && !has_token(node, "struct");
    let id = match name {
        Some(name) if name.kind() == "type_identifier" => r.declare(&name, Role::Type, Space::TYPE),
        other => (other.map(|name| r.read(name)), r.anonymous(&node, Role::Type)).1,
    };
    let outer = r.scope;
    r.inside(id, |r| {
        for written in
            child(node, "base_class_clause").into_iter().flat_map(children).filter(|it| it.kind() != "access_specifier")
        {
            let base = instance(r, written);
            r.base(base);
        }
        if is_plain_enum {
            r.scope = outer;
        }
        r.read(body);
    });
    Some(r.instance_of(id))
}

/// Declares one of a statement's names, whose type is `written` inside the declarator's marks.
fn declarator(r: &mut Reader, statement: Node, outer: Node, written: Option<ExprId>) -> Option<DeclarationId> {
    let (mut name, mut declared, mut function) = (outer, written, None);
    while name.kind().ends_with("declarator") {
        match name.kind() {
            "function_declarator" | "abstract_function_declarator" => function = Some(name),
            "pointer_declarator" | "array_declarator" => {
                r.field(name, "size");
                // A pointer inside the brackets makes a variable, whose call gives what the function would.
                function.take().into_iter().for_each(|list| _ = r.in_block(|r| r.field(list, "parameters")));
                declared = declared.map(|inner| r.builtin(Shape::Pointer, vec![inner]));
            }
            "structured_binding_declarator" => {
                children(name).for_each(|part| _ = r.variable(&part, VALUE, UNKNOWN, 0));
                return (r.field(outer, "value"), None).1;
            }
            _ => {}
        }
        name = field(name, "declarator").or_else(|| children(name).find(|it| !it.kind().ends_with("qualifier")))?;
    }
    // Inside a function, `Lock lock(mutex);` parses as a prototype, and is far more often a variable.
    let takes_values = |list: &Node| {
        list.named_child_count() > 0
            && children(*list).all(|it| {
                field(it, "type").is_some_and(|it| it.kind() != "primitive_type" && it.kind() != "struct_specifier")
            })
    };
    if let Some(list) = function
        .and_then(|head| field(head, "parameters"))
        .filter(|list| statement.kind() == "declaration" && r.is_local() && takes_values(list))
    {
        children(list).for_each(|argument| {
            match field(argument, "type")
                .filter(|it| it.kind() == "type_identifier" && argument.named_child_count() == 1)
            {
                Some(name) => _ = r.name(&name, VALUE | Space::TYPE),
                None => r.loose_names(&argument, |_| true),
            }
        });
        function = None;
    }
    let is_static = child(statement, "storage_class_specifier").is_some_and(|it| r.text(&it) == "static");
    let id = match function.filter(|_| statement.kind() != "type_definition") {
        Some(head) => r.scoped(|r| define_function(r, statement, head, name)),
        None if !matches!(name.kind(), "identifier" | "field_identifier" | "type_identifier") => {
            let member = r.read(name);
            r.field_as(outer, "value", member);
            r.field(statement, "body");
            return None;
        }
        None => {
            function.map(|head| r.in_block(|r| r.field(head, "parameters")));
            let value = r.field_as(outer, "value", declared.unwrap_or(UNKNOWN));
            let id = r.variable(&name, VALUE, value, name.start_byte());
            match statement.kind() {
                "type_definition" => (r[id].role, r[id].space) = (Role::TypeAlias, Space::TYPE),
                kind if kind.contains("parameter") => r[id].role = Role::Parameter,
                "function_definition" => _ = r.field(statement, "body"),
                _ => {}
            }
            let is_extern = r.text(&statement).starts_with("extern ");
            r[id].traits.set(Traits::PROTOTYPE, is_extern);
            id
        }
    };
    r[id].written_type = declared;
    let is_private = is_static && !r.is_in_type();
    r[id].traits.set(Traits::FILE_PRIVATE, is_private);
    Some(id)
}

fn define_function(r: &mut Reader, statement: Node, head: Node, name: Node) -> DeclarationId {
    let class = r[r.scope].owner.filter(|_| r.is_in_type()).map(|class| r.names.name_of(class));
    let id = match name.kind() {
        _ if class == Some(r.text(&name)) => (r.name(&name, Space::TYPE), r.anonymous(&name, Role::Function)).1,
        "identifier" | "field_identifier" => r.declare(&name, Role::Function, VALUE),
        "operator_name" if r.text(&name).ends_with("->") => {
            r.mark(Mark::ArrowOperator, &name);
            r.anonymous(&name, Role::Function)
        }
        // `void A::f() {}` defines what `A` has declared, and sees its members.
        "qualified_identifier" => {
            let mut parts: Vec<_> = std::iter::successors(Some(name), |outer| {
                field(*outer, "name").filter(|_| outer.kind() == "qualified_identifier")
            })
            .collect();
            let (last, mut owner, mut class) = (parts.pop().unwrap_or(name), None, "");
            for scope in parts.iter().filter_map(|part| field(*part, "scope")) {
                (owner, class) = (
                    Some(path(r, scope, owner, Space::TYPE | Space::NAMESPACE)),
                    r.text(&field(scope, "name").unwrap_or(scope)),
                );
            }
            let owner = owner.unwrap_or(ROOT);
            if r.text(&last) == class {
                r.note(&last, owner)
            } else {
                path(r, last, Some(owner), VALUE)
            };
            let subject = r.instance(owner, vec![]);
            r.open_extension(subject);
            r.open(ScopeKind::Block);
            r.star(owner);
            r.anonymous(&name, Role::Function)
        }
        _ => (path(r, name, None, VALUE), r.anonymous(&name, Role::Function)).1,
    };
    r[id].traits.set(Traits::PROTOTYPE, statement.kind() != "function_definition");
    r[id].traits.set(Traits::OVERRIDE, child(head, "virtual_specifier").is_some());
    r.inside(id, |r| {
        r.rest(head, "declarator");
        if statement.kind() == "function_definition" {
            r.rest(statement, "type declarator");
        }
    });
    id
}
