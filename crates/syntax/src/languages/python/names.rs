//! Python's scopes, and the values that its names are given.

use tree_sitter::Node;

use super::annotations::{annotation, quoted_name};
use super::statements::{placement, statement_kind};
use super::{parameters, pytest};
use crate::names::constructs::{Argument, ArgumentKind, Call, ImportForm, ImportItem, ImportStatement, Mark};
use crate::names::model::{
    ANY, DeclarationId, Expr, ExprId, FILE_SCOPE, Longhand, NOTHING, PRIMITIVE, Role, ScopeId, ScopeKind, Shape,
    Traits, UNKNOWN, WordId,
};
use crate::names::reader::{Reader, field, has_token};
use crate::names::rules::{Containers, NameRules, Sharing};
use crate::tree::{child, children, fields};

pub const RULES: NameRules = NameRules {
    sharing: Sharing::Imports,
    is_dynamic: true,
    assignment_declares: true,
    has_transparent_generics: true,
    has_named_arguments: true,
    soft_keywords: "match case type",
    containers: Containers {
        top_types: "object Any Self type Type Callable SimpleNamespace Mock MagicMock AsyncMock",
        sequences: "list List set Set frozenset FrozenSet deque Deque Sequence MutableSequence Iterable Iterator
            Collection AbstractSet AsyncIterable AsyncIterator Queue",
        maps: "dict Dict Mapping MutableMapping defaultdict DefaultDict OrderedDict",
        pending: "Awaitable Future Task",
        element_methods: "get pop popleft setdefault",
        view_methods: "copy",
        values_methods: "values",
        ..Containers::NONE
    },
    ..NameRules::NONE
};

pub(super) fn visit(r: &mut Reader, node: Node) -> Option<ExprId> {
    Some(match node.kind() {
        "identifier" => {
            if r.text(&node) == "__file__" {
                r.mark(Mark::OwnLocation, &node);
            }
            r.name(&node, ANY)
        }
        "module" => {
            for statement in children(node) {
                r.read(statement);
                let kind = statement_kind(r, statement);
                r.statement(&statement, kind);
            }
            UNKNOWN
        }
        "none" => NOTHING,
        "string"
        | "concatenated_string"
        | "integer"
        | "float"
        | "true"
        | "false"
        | "comparison_operator"
        | "not_operator" => {
            r.all(node);
            PRIMITIVE
        }
        "parenthesized_expression" => r.last(node),
        "type" => annotation(r, node),
        "attribute" => {
            let (owner, name) = (r.field(node, "object"), field(node, "attribute")?);
            let member = r.member(owner, &name, ANY);
            let is_own_class = r.text(&name) == "__class__" && own_class(r, field(node, "object")?).is_some();
            if is_own_class { r.of_enclosing_type(Expr::ThisType) } else { member }
        }
        "call" => call(r, node)?,
        "await" => {
            let pending = r.last(node);
            r.add(Expr::Unwrapped(pending))
        }
        "subscript" => {
            let whole = *r.all(node).first()?;
            if child(node, "slice").is_some() { whole } else { r.add(Expr::Subscript(whole)) }
        }
        "tuple" | "expression_list" => {
            let parts = r.all(node);
            r.builtin(Shape::Tuple, parts)
        }
        // What is added to a list or a dict later may be of any type.
        "list" | "set" | "dictionary" => {
            r.all(node);
            r.builtin(Shape::Sequence, vec![UNKNOWN])
        }
        "list_comprehension" | "set_comprehension" | "dictionary_comprehension" | "generator_expression" => {
            comprehension(r, node)
        }
        "boolean_operator" => {
            let left = r.field(node, "left");
            let right = field(node, "right")?;
            let right = if has_token(node, "and") { narrowed(r, field(node, "left")?, right) } else { r.read(right) };
            r.union(vec![left, right])
        }
        "conditional_expression" => {
            let parts = r.all(node);
            r.union(vec![*parts.first()?, *parts.last()?])
        }
        "lambda" => {
            let id = r.anonymous(&node, Role::Function);
            function(r, node, id, None)
        }
        _ => return visit_statement(r, node),
    })
}

pub(super) fn visit_statement(r: &mut Reader, node: Node) -> Option<ExprId> {
    match node.kind() {
        "assignment" | "augmented_assignment" => return assignment(r, node),
        "named_expression" => {
            let value = r.field(node, "value");
            r.branch(node, |r| Some(assign(r, field(node, "name")?, value, node.end_byte())));
            return Some(value);
        }
        "block" => _ = r.branch(node, |r| r.all(node)),
        "while_statement" => _ = r.repeated(node, |r| r.all(node)),
        "for_statement" => {
            let source = r.field(node, "right");
            let (element, body) = (r.add(Expr::Element(source)), field(node, "body")?);
            r.repeated(body, |r| Some((assign(r, field(node, "left")?, element, body.start_byte()), r.read(body))));
            r.field(node, "alternative");
        }
        "if_statement" | "elif_clause" => {
            r.field(node, "condition");
            narrowed(r, field(node, "condition")?, field(node, "consequence")?);
            r.each_field(node, "alternative");
        }
        "as_pattern" => {
            let (source, target) = (node.named_child(0)?, field(node, "alias")?);
            let value = r.read(source);
            let is_caught = r.source[..r.span(&node).start].trim_end().ends_with("except");
            let enter = r.member_called(value, "__enter__", ANY);
            let given = if is_caught { r.instance(value, vec![]) } else { r.result_of(enter, vec![]) };
            assign(r, target, given, node.end_byte());
        }
        "case_pattern" => pattern(r, node)?,
        "return_statement" => {
            let value = if node.named_child_count() == 0 { NOTHING } else { r.last(node) };
            r.returns(value);
        }
        "yield" => {
            r.all(node);
            r.returns(UNKNOWN);
        }
        "global_statement" | "nonlocal_statement" => children(node).for_each(|name| reach_out(r, node, name)),
        "decorated_definition" => {
            let decorators: Vec<_> = children(node).filter(|part| part.kind() == "decorator").collect();
            decorators.iter().for_each(|decorator| _ = r.read(*decorator));
            definition(r, field(node, "definition")?, &decorators)?;
        }
        "function_definition" | "class_definition" => definition(r, node, &[])?,
        "type_alias_statement" => {
            let mut inner = std::iter::successors(field(node, "left"), |outer| outer.named_child(0));
            let id = r.declare(&inner.find(|name| name.kind() == "identifier")?, Role::TypeAlias, ANY);
            r[id].written_type = r.optional(node, "right");
        }
        "import_statement" => {
            let items = fields(node, "name").into_iter().filter_map(|name| import(r, name)).collect();
            note_import(r, node, items);
        }
        "future_import_statement" => {
            r.specified_module(&node.child(1)?);
            let features = fields(node, "name");
            features.iter().for_each(|feature| _ = r.label(feature));
            let items =
                features.iter().map(|it| r.import_item(it, ImportForm::Named, r.text(it), r.text(it))).collect();
            note_import(r, node, items);
        }
        "import_from_statement" => import_from(r, node)?,
        _ => return None,
    }
    Some(UNKNOWN)
}

/// Reads `body`, in which each `isinstance(name, Type)` of the condition holds.
fn narrowed(r: &mut Reader, condition: Node, body: Node) -> ExprId {
    let (outer, mut waiting) = (r.narrowed.len(), vec![condition]);
    while let Some(test) = waiting.pop() {
        if test.kind() == "boolean_operator" && has_token(test, "and") {
            waiting.extend(field(test, "right"));
            waiting.extend(field(test, "left").filter(|left| left.kind() == "call"));
        } else if let Some(known) = instance_test(r, test, body) {
            r.narrowed.push(known);
        }
    }
    let value = r.read(body);
    r.narrowed.truncate(outer);
    value
}

fn instance_test(r: &mut Reader, test: Node, body: Node) -> Option<(WordId, ExprId)> {
    let arguments = field(test, "arguments").filter(|_| r.text(&test).starts_with("isinstance("))?;
    let (name, class) = (r.text(&arguments.named_child(0)?), arguments.named_child(1)?);
    let is_assigned = r.text(&body).contains(&format!("{name} = "));
    (class.kind() != "tuple" && !is_assigned).then(|| (r.word(name), annotation(r, class)))
}

/// The class of which `node` is the `self`.
fn own_class(r: &Reader, node: Node) -> Option<ScopeId> {
    let name = r.text(&node);
    let id = r
        .names
        .lineage(r.scope)
        .find_map(|scope| r.declared_in(scope, name).filter(|_| node.kind() == "identifier"))?;
    match r.names[r[id].written_type?] {
        Expr::This(class) | Expr::ThisType(class) if r[id].role == Role::Parameter => Some(class),
        _ => None,
    }
}

/// After `global a`, an assignment to `a` is the module's.
fn reach_out(r: &mut Reader, statement: Node, name: Node) {
    let text = r.text(&name);
    let declares = |scope: &ScopeId| r[*scope].kind == ScopeKind::Function && r.declared_in(*scope, text).is_some();
    let outer = r.names.lineage(r.scope).skip(1).find(declares).filter(|_| statement.kind() == "nonlocal_statement");
    let (word, scope) = (r.word(text), r.scope);
    r.redirected.push((scope, word, outer.unwrap_or(FILE_SCOPE)));
    if statement.kind() == "global_statement" {
        r.mark(Mark::Global, &name);
    }
    r.name(&name, ANY);
}

fn bind(r: &mut Reader, name: Node, value: ExprId, from: usize) -> DeclarationId {
    let word = r.text(&name);
    let (word, own) = (r.word(word), r.enclosing(|scope| scope.kind != ScopeKind::Block).unwrap_or(FILE_SCOPE));
    let outer = r.redirected.iter().find(|(scope, known, _)| (*scope, *known) == (own, word)).map(|(.., outer)| *outer);
    let id = r.in_scope(outer.unwrap_or(own), |r| r.variable(&name, ANY, value, from));
    if outer.is_some() {
        (r[id].block_end, r[id].loop_start) = (0, 0);
    }
    id
}

fn assign(r: &mut Reader, target: Node, value: ExprId, from: usize) -> Option<DeclarationId> {
    match target.kind() {
        "identifier" => Some(bind(r, target, value, from)),
        "attribute" if let Some(class) = own_class(r, field(target, "object")?) => {
            r.field(target, "object");
            let name = field(target, "attribute")?;
            let id = r.in_scope(class, |r| r.variable(&name, ANY, value, 0));
            // The class's own body cannot see what its methods assign.
            (r[id].visible_from, r[id].loop_start) = (u32::MAX, u32::MAX);
            Some(id)
        }
        "as_pattern_target" => r.deeper(|r| assign(r, target.named_child(0)?, value, from)),
        "pattern_list" | "tuple_pattern" | "list_pattern" | "tuple" | "list" | "list_splat_pattern" => {
            let is_counted = child(target, "list_splat_pattern").is_none() && target.kind() != "list_splat_pattern";
            for (index, part) in children(target).enumerate() {
                let given = if is_counted { r.part(value, index) } else { UNKNOWN };
                r.deeper(|r| assign(r, part, given, from));
            }
            None
        }
        _ => {
            r.read(target);
            None
        }
    }
}

fn assignment(r: &mut Reader, node: Node) -> Option<ExprId> {
    let (left, right) = (field(node, "left")?, field(node, "right"));
    for item in right
        .into_iter()
        .flat_map(children)
        .filter(|_| matches!(r.text(&left), "__all__" | "__slots__"))
        .collect::<Vec<_>>()
    {
        let owner = r.is_in_type().then(|| r.of_enclosing_type(Expr::This));
        quoted_name(item)
            .map(|name| if let Some(owner) = owner { r.member(owner, &name, ANY) } else { r.name(&name, ANY) });
    }
    if node.kind() == "augmented_assignment" {
        return None;
    }
    let (written, value) = (r.optional(node, "type"), r.field(node, "right"));
    // In a class, a call often makes a descriptor, which gives instances another type than its own.
    let may_be_descriptor = r.is_in_type() && right.is_some_and(|right| right.kind() == "call");
    if let Some(id) = assign(r, left, if may_be_descriptor { UNKNOWN } else { value }, node.end_byte()) {
        r[id].written_type = written;
    }
    Some(value)
}

fn comprehension(r: &mut Reader, node: Node) -> ExprId {
    // The first source is read outside, where a class's names are still in reach.
    let mut first = child(node, "for_in_clause").map(|clause| r.field(clause, "right"));
    r.in_block(|r| {
        for clause in children(node).skip(1) {
            let Some(left) = field(clause, "left") else {
                r.read(clause);
                continue;
            };
            let source = first.take().unwrap_or_else(|| r.field(clause, "right"));
            let element = if left.kind() == "identifier" { r.add(Expr::Element(source)) } else { UNKNOWN };
            let mut waiting = vec![left];
            while let Some(target) = waiting.pop() {
                match target.kind() {
                    "identifier" => _ = r.variable(&target, ANY, element, 0),
                    _ => waiting.extend(children(target)),
                }
            }
        }
        let element = r.field(node, "body");
        r.builtin(Shape::Sequence, vec![element])
    })
}

fn pattern(r: &mut Reader, node: Node) -> Option<()> {
    let parts: Vec<_> = children(node).collect();
    let path = |r: &mut Reader, path: Node| {
        let first = r.name(&path.named_child(0)?, ANY);
        Some(children(path).skip(1).fold(first, |owner, name| r.member(owner, &name, ANY)))
    };
    match (node.kind(), &parts[..]) {
        ("identifier", _) => _ = bind(r, node, UNKNOWN, node.end_byte()),
        ("dotted_name", [only]) => _ = bind(r, *only, UNKNOWN, node.end_byte()),
        ("dotted_name", _) => _ = path(r, node),
        ("class_pattern", [class, rest @ ..]) => {
            let class = path(r, *class)?;
            let instance = r.instance(class, vec![]);
            for argument in rest {
                let keyword = child(*argument, "keyword_pattern").and_then(|keyword| keyword.named_child(0));
                keyword.map(|name| r.member(instance, &name, ANY));
                r.deeper(|r| pattern(r, *argument));
            }
        }
        (kind, _) => parts
            .iter()
            .skip(usize::from(kind == "keyword_pattern"))
            .for_each(|part| _ = r.deeper(|r| pattern(r, *part))),
    }
    Some(())
}

fn call(r: &mut Reader, node: Node) -> Option<ExprId> {
    let (function, list) = (field(node, "function")?, field(node, "arguments")?);
    let callee = r.read(function);
    if list.kind() != "argument_list" {
        let value = r.read(list);
        // A generator that is the only argument shares the call's parentheses.
        let (span, name_end, inside) = (r.span(&node), r.span(&function).end, r.span(&list));
        let arguments = vec![Argument { span: inside.clone(), kind: ArgumentKind::Spread, value }];
        r.names.constructs.calls.push(Call { span, callee, name_end, list: Some(inside), arguments });
        return Some(r.result_of(callee, vec![value]));
    }
    let name = r.text(&field(function, "attribute").unwrap_or(function));
    let is_reflective = matches!(name, "getattr" | "setattr" | "hasattr" | "delattr")
        || ["patch.object", "mocker.spy"].iter().any(|known| r.text(&function).ends_with(known));
    let mut arguments = vec![];
    for argument in children(list) {
        match (field(argument, "name").filter(|_| argument.kind() == "keyword_argument"), &arguments[..]) {
            (Some(keyword), _) => {
                // These pass their keywords on to their first argument.
                let target = arguments.first().copied().filter(|_| matches!(name, "partial" | "replace"));
                r.keyword(target.unwrap_or(callee), &keyword);
                r.field(argument, "value");
            }
            (None, []) if name == "cast" => arguments.push(annotation(r, argument)),
            (None, [owner]) if is_reflective && let Some(quoted) = quoted_name(argument) => {
                r.member(*owner, &quoted, ANY);
                arguments.push(PRIMITIVE);
            }
            (None, _) => arguments.push(r.read(argument)),
        }
    }
    r.note_call(node, function, list, callee, &arguments);
    let is_computed = |path: &Node| quoted_name(*path).is_none();
    if let Some(path) =
        list.named_child(0).filter(is_computed).filter(|_| matches!(name, "import_module" | "__import__"))
    {
        let mut firsts = std::iter::successors(Some(path), |whole| field(*whole, "left"));
        if let Some(start) = firsts.find_map(|first| child(first, "string_content")) {
            r.mark(Mark::ComputedImport, &start);
        }
    }
    Some(match (name, arguments.first()) {
        ("super", _) => r.of_enclosing_type(Expr::Super),
        ("cast", Some(written)) => *written,
        ("list" | "sorted" | "reversed" | "set" | "tuple" | "iter", Some(source))
            if function.kind() == "identifier" =>
        {
            let element = r.add(Expr::Element(*source));
            r.builtin(Shape::Sequence, vec![element])
        }
        _ => r.result_of(callee, arguments),
    })
}

fn definition(r: &mut Reader, node: Node, decorators: &[Node]) -> Option<()> {
    let (name, is_class) = (field(node, "name")?, node.kind() == "class_definition");
    let id = bind(r, name, UNKNOWN, node.end_byte());
    (r[id].role, r[id].values) = (if is_class { Role::Type } else { Role::Function }, vec![]);
    if is_class {
        class(r, node, id);
        return Some(());
    }
    let names: Vec<_> = decorators.iter().filter_map(|it| r.text(it).trim_end().rsplit(['@', '.']).next()).collect();
    let is_setter = names.iter().any(|name| matches!(*name, "setter" | "deleter"));
    r[id].traits.set(Traits::PROPERTY, is_setter || names.iter().any(|name| name.ends_with("property")));
    r[id].traits.set(Traits::OVERRIDE, names.contains(&"override"));
    let is_constructor = matches!(r.text(&name), "__init__" | "__new__");
    r[id].traits.set(Traits::CONSTRUCTOR, is_constructor);
    let class = Some(r.scope).filter(|_| r.is_in_type() && !names.contains(&"staticmethod"));
    let is_of_class = names.contains(&"classmethod") || r.text(&name) == "__new__";
    let receiver = class.map(|class| r.add(if is_of_class { Expr::ThisType(class) } else { Expr::This(class) }));
    function(r, node, id, receiver);
    pytest::note_fixtures(r, id, decorators);
    // What a method returns may differ in an override, and a decorator may wrap a function's result.
    if (r.is_in_type() || !decorators.is_empty()) && !r[id].is(Traits::FIXTURE) {
        r[id].values = vec![UNKNOWN];
    }
    if names.iter().any(|name| name.ends_with("contextmanager")) {
        r[id].written_type = None;
    }
    if is_setter {
        r[id].written_type = Some(NOTHING);
    }
    Some(())
}

fn type_parameters(r: &mut Reader, node: Node) {
    for parameter in field(node, "type_parameters").into_iter().flat_map(children) {
        let mut inner = std::iter::successors(Some(parameter), |outer| outer.named_child(0));
        let Some(name) = inner.find(|name| name.kind() == "identifier") else { continue };
        let id = r.declare(&name, Role::TypeParameter, ANY);
        r[id].written_type = child(parameter, "constrained_type").map(|bounded| r.last(bounded));
    }
}

fn class(r: &mut Reader, node: Node, id: DeclarationId) {
    let mut bases = vec![];
    for base in field(node, "superclasses").into_iter().flat_map(children) {
        let named = field(base, "value").filter(|_| base.kind() == "subscript").unwrap_or(base);
        match r.text(&named).rsplit('.').next() {
            _ if base.kind() == "keyword_argument" => _ = (field(base, "name").map(|it| r.label(&it)), r.read(base)),
            // These give a class no member.
            Some(marker @ ("object" | "Generic" | "ABC" | "Protocol")) => {
                r[id].traits.set(Traits::INTERFACE, marker == "Protocol");
                r.read(base);
            }
            _ => bases.push(annotation(r, base)),
        }
    }
    r.inside(id, |r| {
        bases.into_iter().for_each(|base| r.base(base));
        type_parameters(r, node);
        r.field(node, "body");
    });
}

fn function(r: &mut Reader, node: Node, id: DeclarationId, mut receiver: Option<ExprId>) -> ExprId {
    // Defaults and annotations belong to the scope around the function.
    parameters::note(r, node, id, receiver);
    let list: Vec<_> = field(node, "parameters").into_iter().flat_map(children).collect();
    let outside: Vec<_> = list.iter().map(|it| (r.optional(*it, "type"), r.optional(*it, "value"))).collect();
    r[id].written_type = r.optional(node, "return_type");
    r.inside(id, |r| {
        type_parameters(r, node);
        for (parameter, (written, default)) in list.into_iter().zip(outside) {
            let mut inner = std::iter::successors(Some(parameter), |outer| outer.named_child(0));
            let Some(name) = inner.find(|name| name.kind() == "identifier") else { continue };
            let (own, is_rest) = (receiver.take(), r.text(&parameter).starts_with('*'));
            let id = r.parameter(&name, ANY, UNKNOWN);
            r[id].written_type =
                if is_rest { Some(r.builtin(Shape::Sequence, vec![UNKNOWN])) } else { own.or(written) };
            r[id].traits.set(Traits::REST, is_rest);
            r[id].traits.set(Traits::OPTIONAL, default.is_some());
        }
        r.field(node, "body");
    })
}

/// `import a.b` binds `a`, and `import a.b as c` binds `c` to `a.b`.
fn import(r: &mut Reader, item: Node) -> Option<ImportItem> {
    let path = field(item, "name").unwrap_or(item);
    let (whole, first) = (r.specified_module(&path), path.named_child(0)?);
    children(path).skip(usize::from(field(item, "alias").is_none())).for_each(|part| _ = r.label(&part));
    let top = r.text(&first);
    let (name, source) = field(item, "alias").map_or_else(|| (first, r.module(top)), |alias| (alias, whole));
    bind_import(r, name, source, item);
    Some(r.import_item(&item, ImportForm::Whole, r.text(&path), r.text(&name)))
}

fn note_import(r: &mut Reader, node: Node, items: Vec<ImportItem>) {
    let statement = ImportStatement { placement: placement(r, node), ..ImportStatement::new(r.span(&node), items) };
    r.names.constructs.imports.push(statement);
}

fn bind_import(r: &mut Reader, name: Node, source: ExprId, item: Node) {
    let id = bind(r, name, source, item.end_byte());
    r[id].role = Role::Alias;
}

fn import_from(r: &mut Reader, node: Node) -> Option<()> {
    let path = field(node, "module_name")?;
    let module = r.specified_module(&path);
    children(child(path, "dotted_name").unwrap_or(path)).for_each(|part| _ = r.label(&part));
    let mut items = vec![];
    if let Some(star) = child(node, "wildcard_import") {
        r.star(module);
        items.push(r.import_item(&star, ImportForm::Star, "*", "*"));
    }
    for item in fields(node, "name") {
        let name = field(item, "name").unwrap_or(item);
        let source = r.member(module, &name, ANY);
        let local = field(item, "alias").unwrap_or(name);
        bind_import(r, local, source, item);
        r.join_shorthand(Longhand::As, 0);
        items.push(r.import_item(&item, ImportForm::Named, r.text(&name), r.text(&local)));
    }
    note_import(r, node, items);
    Some(())
}
