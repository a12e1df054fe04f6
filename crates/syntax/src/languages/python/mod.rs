mod annotations;
mod indentation;
mod names;
mod parameters;
mod prepare;
mod pytest;
mod sections;
mod statements;

use base::text::lines::indentation_before;
use base::text::words::last_word;

use crate::names::reader::read_names;
use crate::names::rules::NameRules;
use crate::outline::Kind;
use crate::recovery::layout::Layout;
use crate::spec::{Family, Line, Spec};
use crate::tree::{Rules, Site, children};

pub static SPEC: Spec = Spec {
    interpreters: "python pypy uv",
    line_comment: "#",
    keywords: "False None True and as assert async await break class continue def del elif else except finally for from
        global if import in is lambda nonlocal not or pass raise return try while with yield",
    top_level_gap: 2,
    has_docstrings: true,
    never_defines,
    is_function_call: |site| site.is_decorator(),
    sections: Some(sections::sections),
    // A docstring moves with its function.
    is_verbatim: |text, literal| {
        indentation_before(text, literal.start).is_none() || !text[..literal.start].trim_end().ends_with(':')
    },
    hidden_error: indentation::first_error,
    names: &NameRules { read: Some(|text, builder| read_names(&RULES, names::visit, text, builder)), ..names::RULES },
    ..Spec::tree("Python", Family::Python, ".py .pyi .pyw .ipynb", &RULES)
};

fn never_defines(line: &Line) -> bool {
    if matches!(last_word(line.before), b"def" | b"class" | b"type")
        || line.before.is_empty() && line.after.starts_with(b"(") && line.after.ends_with(b":")
    {
        return false;
    }
    let is_target = match line.after {
        [b'=', b'=', ..] => false,
        [b'=' | b':' | b'\\', ..] => true,
        [b',', ..] => line.after.contains(&b'=') || line.after.ends_with(b"\\"),
        _ => false,
    };
    !is_target || matches!(line.before.last(), Some(b'.' | b'(' | b'[' | b'{')) || line.before.starts_with(b"#")
}

pub static RULES: Rules = Rules {
    definitions: &[("function_definition", Kind::Function), ("class_definition", Kind::Class)],
    specials: "assignment type_alias_statement",
    special,
    imports: "import_statement import_from_statement future_import_statement",
    decorators: "decorator",
    literals: "string",
    interpolations: "interpolation",
    functions: "function_definition",
    prepare: prepare::prepare,
    layout: Some(Layout { stand_in: "class X", filler: "0", ..Layout::INDENTED }),
    ..Rules::new(|| tree_sitter_python::LANGUAGE.into())
};

fn special(site: &mut Site) {
    let Some(left) = site.field("left").filter(|_| !site.in_function) else { return };
    if site.node.kind() == "type_alias_statement" {
        let mut inner = std::iter::successors(Some(left), |node| node.named_child(0));
        if let Some(name) = inner.find(|node| node.kind() == "identifier") {
            site.define(Kind::Type, name);
        }
        return;
    }
    // In `a = b = 1` both names are defined by the whole statement.
    let statement =
        site.ancestors().take(16).take_while(|outer| outer.kind() == "assignment").last().unwrap_or(site.node);
    let names = if left.kind() == "pattern_list" { children(left).collect() } else { vec![left] };
    let in_class = site.ancestors().take(24).any(|outer| outer.kind() == "class_definition");
    for name in names.into_iter().filter(|name| name.kind() == "identifier") {
        site.define_over(if in_class { Kind::Field } else { Kind::Variable }, name, statement.byte_range());
    }
}
