//! Go's scopes and types.

use tree_sitter::Node;

use crate::names::constructs::Mark;
use crate::names::constructs::{FieldTag, Parameter, ParameterKind};
use crate::names::model::{
    ANY, DeclarationId, Expr, ExprId, NOTHING, PRIMITIVE, Role, ScopeKind, Shape, Traits, UNKNOWN,
};
use crate::names::reader::{Reader, field, has_token};
use crate::names::rules::{Conformance, Containers, NameRules, Reach, Sharing};
use crate::tree::{child, children, fields};

pub const RULES: NameRules = NameRules {
    sharing: Sharing::Folder,
    conformance: Conformance::MethodSets,
    extensions: Reach::Folder,
    checks_arity: true,
    has_overloads: true,
    has_opaque_library_results: true,
    containers: Containers { sequences: "Seq", maps: "Seq2", ..Containers::NONE },
    ..NameRules::NONE
};

pub(super) fn visit(r: &mut Reader, node: Node) -> Option<ExprId> {
    Some(match node.kind() {
        "identifier" | "package_identifier" => r.name(&node, ANY),
        "label_name" => r.label(&node),
        "nil" => NOTHING,
        "interpreted_string_literal"
        | "raw_string_literal"
        | "int_literal"
        | "float_literal"
        | "rune_literal"
        | "true"
        | "false" => PRIMITIVE,
        "package_clause" => {
            let name = children(node).next()?;
            let text = r.text(&name);
            r.names.package = Some(r.word(text));
            r.label(&name)
        }
        "import_spec" => import(r, node)?,
        "parenthesized_expression"
        | "parenthesized_type"
        | "pointer_type"
        | "literal_element"
        | "variadic_argument" => r.last(node),
        "selector_expression" => {
            let owner = r.field(node, "operand");
            r.member(owner, &field(node, "field")?, ANY)
        }
        "call_expression" => call(r, node)?,
        "unary_expression" => {
            let operand = r.field(node, "operand");
            if !r.text(&node).starts_with("<-") {
                return Some(operand);
            }
            r.mark(Mark::Effect, &node);
            r.add(Expr::Element(operand))
        }
        "binary_expression" | "slice_expression" => *r.all(node).first()?,
        "index_expression" => {
            let operand = *r.all(node).first()?;
            r.add(Expr::Subscript(operand))
        }
        "type_assertion_expression" | "type_conversion_expression" => {
            r.field(node, "operand");
            r.field(node, "type")
        }
        "composite_literal" => {
            let written = r.field(node, "type");
            r.field_as(node, "body", written)
        }
        "literal_value" => literal(r, node),
        "short_var_declaration" | "receive_statement" | "range_clause" if has_token(node, ":=") => {
            variables(r, node, children(field(node, "left")?).collect(), field(node, "right"))
        }
        "var_spec" | "const_spec" => variables(r, node, fields(node, "name"), field(node, "value")),
        "type_switch_statement" => r.in_block(|r| type_switch(r, node)),
        "block"
        | "if_statement"
        | "for_statement"
        | "expression_switch_statement"
        | "expression_case"
        | "default_case"
        | "communication_case" => r.block(node),
        "function_declaration" => {
            let id = declare(r, field(node, "name")?, Role::Function);
            function(r, node, id)
        }
        "method_declaration" => r.scoped(|r| method(r, node))?,
        "func_literal" | "function_type" => {
            let id = r.anonymous(&node, Role::Function);
            function(r, node, id)
        }
        _ => return visit_type(r, node),
    })
}

pub(super) fn visit_type(r: &mut Reader, node: Node) -> Option<ExprId> {
    Some(match node.kind() {
        "type_identifier" => {
            let name = r.name(&node, ANY);
            r.instance(name, vec![])
        }
        "qualified_type" => {
            let package = r.field(node, "package");
            let name = r.member(package, &field(node, "name")?, ANY);
            r.instance(name, vec![])
        }
        "generic_type" => {
            let (base, arguments) = (r.field(node, "type"), r.all(field(node, "type_arguments")?));
            let of = r.type_of(base);
            r.instance(of, arguments)
        }
        "type_elem" | "type_constraint" => {
            let parts = r.all(node);
            r.union(parts)
        }
        // To `range` and to an index, a slice is a map from numbers.
        "slice_type" | "array_type" | "implicit_length_array_type" => {
            let element = r.last(node);
            r.builtin(Shape::Map, vec![PRIMITIVE, element])
        }
        "map_type" | "channel_type" => {
            let parts = r.all(node);
            r.builtin(if parts.len() == 2 { Shape::Map } else { Shape::Sequence }, parts)
        }
        "struct_type" | "interface_type" => {
            let id = r.anonymous(&node, Role::Type);
            r.inside(id, |r| type_body(r, node, id));
            r.instance_of(id)
        }
        "type_spec" | "type_alias" => {
            let is_alias = node.kind() == "type_alias";
            let id = declare(r, field(node, "name")?, if is_alias { Role::TypeAlias } else { Role::Type });
            let written = field(node, "type")?;
            r.inside(id, |r| {
                r.field(node, "type_parameters");
                match is_alias {
                    true => r[id].written_type = Some(r.read(written)),
                    false => type_body(r, written, id),
                }
            })
        }
        "type_parameter_declaration" => {
            let bound = r.optional(node, "type");
            for name in fields(node, "name") {
                let id = r.declare(&name, Role::TypeParameter, ANY);
                r[id].written_type = bound;
            }
            UNKNOWN
        }
        _ => return None,
    })
}

fn declare(r: &mut Reader, name: Node, role: Role) -> DeclarationId {
    let id = r.declare(&name, role, ANY);
    let is_exported = r.text(&name).starts_with(char::is_uppercase);
    r[id].traits.set(Traits::FOLDER_PRIVATE, !is_exported);
    id
}

/// By convention, `go-yaml/v3` and `yaml.v3` are the package `yaml`.
fn usual_package_name(path: &str) -> &str {
    let is_version =
        |part: &str| part.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok_and(|n| n > 1));
    let last = path.rsplit('/').find(|part| !is_version(part)).unwrap_or(path);
    last.trim_start_matches("go-").split(['.', '-']).next().unwrap_or(last)
}

fn import(r: &mut Reader, node: Node) -> Option<ExprId> {
    let path = field(node, "path")?.named_child(0)?;
    let module = r.specified_module(&path);
    match field(node, "name") {
        Some(name) if name.kind() == "dot" => r.star(module),
        Some(name) => _ = r.alias(&name, module),
        None => {
            let name = usual_package_name(r.text(&path));
            let id = r.declare_called(name, &path, Role::Alias, ANY);
            r[id].values.push(module);
        }
    }
    Some(UNKNOWN)
}

fn type_body(r: &mut Reader, written: Node, id: DeclarationId) {
    match written.kind() {
        "struct_type" => children(written).flat_map(children).for_each(|member| _ = struct_field(r, member)),
        "interface_type" => {
            r[id].traits |= Traits::INTERFACE;
            for member in children(written) {
                if let Some(name) = field(member, "name") {
                    let method = declare(r, name, Role::Function);
                    function(r, member, method);
                } else {
                    let embedded = r.read(member);
                    r.base(embedded);
                }
            }
        }
        _ => {
            let underlying = r.read(written);
            r.base(underlying);
        }
    }
}

fn struct_field(r: &mut Reader, node: Node) -> Option<()> {
    let (written, names) = (r.read(field(node, "type")?), fields(node, "name"));
    let span = r.span(&field(node, "tag").map_or(node.end_byte()..node.end_byte(), |tag| tag.byte_range()));
    for name in &names {
        let id = declare(r, *name, Role::Field);
        r[id].written_type = Some(written);
        r.names.constructs.tags.push(FieldTag { field: id, span: span.clone(), is_shared: names.len() > 1 });
    }
    if names.is_empty() {
        r.base(written);
        let of = r.type_of(written);
        let (Expr::Name { word, .. } | Expr::Member { word, .. }) = r.names[of] else { return None };
        let name = r.names[word].to_owned();
        let id = r.declare_called(&name, &node, Role::Field, ANY);
        (r[id].traits, r[id].written_type, r[id].values) = (Traits::EMBEDDED, Some(written), vec![of]);
    }
    Some(())
}

fn method(r: &mut Reader, node: Node) -> Option<ExprId> {
    let receiver = child(field(node, "receiver")?, "parameter_declaration")?;
    let written = field(receiver, "type")?;
    // In `(l *List[T])`, `T` is declared.
    r.open(ScopeKind::Block);
    let generic = if written.kind() == "pointer_type" { written.named_child(0)? } else { written };
    for parameter in field(generic, "type_arguments").into_iter().flat_map(children) {
        r.declare(&parameter, Role::TypeParameter, ANY);
    }
    let subject = r.read(written);
    r.open_extension(subject);
    let id = declare(r, field(node, "name")?, Role::Function);
    r.open(ScopeKind::Block);
    if let Some(name) = field(receiver, "name") {
        r.variable(&name, ANY, subject, 0);
    }
    Some(function(r, node, id))
}

fn function(r: &mut Reader, node: Node, id: DeclarationId) -> ExprId {
    r.inside(id, |r| {
        r.field(node, "type_parameters");
        let mut signature = String::new();
        let visible_from = field(node, "body").map_or(node.end_byte(), |body| body.start_byte());
        if let Some(list) = field(node, "parameters") {
            parameters(r, list, Role::Parameter, visible_from, &mut signature);
            note_parameters(r, list, id, field(node, "receiver").is_some() || node.kind() == "method_elem");
        }
        signature.push(':');
        let results = match field(node, "result") {
            Some(list) if list.kind() == "parameter_list" => {
                parameters(r, list, Role::Variable, visible_from, &mut signature)
            }
            Some(only) => {
                signature += &spelled_for_comparison(r.text(&only));
                vec![r.read(only)]
            }
            None => vec![PRIMITIVE],
        };
        r[id].written_type = Some(if let [only] = results[..] { only } else { r.builtin(Shape::Tuple, results) });
        r[id].signature = Some(r.word(&signature));
        field(node, "body").map(|body| r.all(body));
    })
}

fn note_parameters(r: &mut Reader, list: Node, function: DeclarationId, is_method: bool) {
    let mut all = vec![];
    for group in children(list) {
        let kind = if group.kind().starts_with("variadic") { ParameterKind::Rest } else { ParameterKind::Plain };
        let (whole, names) = (r.describe_parameter(group, &(0..0), kind), fields(group, "name"));
        for (index, name) in names.iter().enumerate() {
            let name = r.span(name);
            let end = if index + 1 == names.len() { whole.span.end } else { name.end };
            all.push(Parameter { span: name.start..end, name, ..whole.clone() });
        }
        if names.is_empty() {
            all.push(whole);
        }
    }
    r.note_parameters(function, list, all, is_method);
}

/// The last word of a type, which reads the same from every package.
fn spelled_for_comparison(written: &str) -> String {
    let last = written.rsplit(|character: char| !character.is_alphanumeric()).find(|word| !word.is_empty());
    let same = match last.unwrap_or("") {
        _ if written.starts_with("func") => "func",
        "interface" => "any",
        "uint8" => "byte",
        "int32" => "rune",
        other => other,
    };
    format!("{same},")
}

fn parameters(r: &mut Reader, list: Node, role: Role, visible_from: usize, signature: &mut String) -> Vec<ExprId> {
    let mut types = vec![];
    for group in children(list) {
        let (element, is_rest) = (r.field(group, "type"), group.kind().starts_with("variadic"));
        let written = if is_rest { r.builtin(Shape::Map, vec![PRIMITIVE, element]) } else { element };
        let mut ids: Vec<_> = fields(group, "name").iter().map(|name| r.declare(name, role, ANY)).collect();
        if ids.is_empty() {
            ids.push(r.anonymous(&group, role));
        }
        for id in ids {
            (r[id].written_type, r[id].visible_from) = (Some(written), visible_from as u32);
            r[id].traits.set(Traits::REST, is_rest);
            *signature += &spelled_for_comparison(field(group, "type").map_or("", |written| r.text(&written)));
            types.push(written);
        }
    }
    types
}

fn variables(r: &mut Reader, node: Node, names: Vec<Node>, right: Option<Node>) -> ExprId {
    let written = r.optional(node, "type");
    let sources: Vec<Node> = match right {
        Some(list) if list.kind() == "expression_list" => children(list).collect(),
        other => other.into_iter().collect(),
    };
    let values: Vec<_> = sources.iter().map(|source| r.read(*source)).collect();
    for (index, name) in names.iter().enumerate() {
        let value = match (&sources[..], &values[..]) {
            (_, [only]) if node.kind() == "range_clause" => r.part(*only, index),
            ([source], [only]) if names.len() > 1 && source.kind() == "call_expression" => r.part(*only, index),
            // The second of `v, ok := m[k]`, or a constant that repeats the one before.
            _ => values.get(index).copied().unwrap_or(if values.is_empty() { UNKNOWN } else { PRIMITIVE }),
        };
        let is_local = r.is_local();
        if is_local && r.declared_in(r.scope, r.text(name)).is_some() {
            r.name(name, ANY);
            continue;
        }
        let id = declare(r, *name, Role::Variable);
        (r[id].written_type, r[id].values) = (written, vec![value]);
        r[id].visible_from = if is_local { node.end_byte() as u32 } else { 0 };
    }
    UNKNOWN
}

/// The variable of `switch v := x.(type)` is one name, with another type in each case.
fn type_switch(r: &mut Reader, node: Node) -> ExprId {
    r.field(node, "initializer");
    let subject = r.field(node, "value");
    let name = field(node, "alias").and_then(|list| list.named_child(0));
    let from = field(node, "value").map_or(0, |value| value.end_byte());
    let id = name.map(|name| r.variable(&name, ANY, subject, from));
    for case in children(node).filter(|case| case.kind().ends_with("_case")) {
        let outer = r.narrowed.len();
        if let (Some(id), [only]) = (id, &r.each_field(case, "type")[..]) {
            let word = r[id].word;
            r.narrowed.push((word, *only));
        }
        r.in_block(|r| r.rest(case, "type"));
        r.narrowed.truncate(outer);
    }
    UNKNOWN
}

fn call(r: &mut Reader, node: Node) -> Option<ExprId> {
    let (function, list) = (field(node, "function")?, field(node, "arguments")?);
    let callee = r.read(function);
    let mut arguments = r.all(list);
    // `f[int](a)` parses as a call of an element of `f`.
    let name = field(function, "operand").filter(|_| function.kind() == "index_expression").unwrap_or(function);
    r.note_call(node, name, list, callee, &arguments);
    let is_spread = children(list).any(|argument| argument.kind() == "call_expression") && arguments.len() == 1;
    Some(match (r.text(&function), arguments.first().copied()) {
        ("new" | "make", Some(written)) if matches!(r.names[written], Expr::Name { .. } | Expr::Member { .. }) => {
            r.instance(written, vec![])
        }
        ("new" | "make" | "append", Some(first)) => first,
        _ if is_spread || field(node, "type_arguments").is_some() => {
            arguments.extend(field(node, "type_arguments").map(|list| r.all(list)).unwrap_or_default());
            r.result_of(callee, arguments)
        }
        _ => r.call(callee, arguments),
    })
}

fn literal(r: &mut Reader, node: Node) -> ExprId {
    let whole = r.expected;
    let element = r.add(Expr::Subscript(whole));
    for item in children(node) {
        let Some(key) = field(item, "key") else {
            r.read_as(item, element);
            continue;
        };
        match key.named_child(0).filter(|name| name.kind() == "identifier") {
            Some(name) => r.key(whole, &name, ANY),
            None => {
                let expected = r.part(whole, 0);
                r.read_as(key, expected);
            }
        }
        r.field_as(item, "value", element);
    }
    whole
}
