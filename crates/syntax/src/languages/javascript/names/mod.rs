//! The scopes and types of JavaScript and TypeScript, from oxc's tree.

mod classes;
mod expressions;
mod modules;
mod patterns;
pub mod reader;
mod statements;
mod types;
mod visit;

use base::text::Span;
use oxc_ast::ast::{Program, Statement};
use oxc_ast_visit::Visit;
use reader::Reader;

use super::{Dialect, with_program};
use crate::names::model::{ExprId, Names, UNKNOWN};
use crate::names::rules::{Conformance, Containers, NameRules, Read, Sharing, with_initial};

pub(crate) const fn rules(read: Read) -> NameRules {
    NameRules {
        sharing: Sharing::Imports,
        conformance: Conformance::Structure,
        is_dynamic: true,
        separates_statics: true,
        has_transparent_generics: true,
        soft_keywords:
            "get set type of from as async static declare module namespace abstract readonly override accessor is
            infer keyof satisfies using any unknown never object string number boolean symbol bigint undefined global
            meta target prototype exports require",
        universal_members: "constructor toString toJSON valueOf then",
        containers: Containers {
            top_types: "Object Function",
            sequences: "Array ReadonlyArray Set ReadonlySet Iterable IterableIterator AsyncIterable ArrayLike",
            maps: "Map ReadonlyMap WeakMap",
            pointers: "Partial Required Readonly Pick Omit NonNullable PropsWithChildren",
            pending: "Promise PromiseLike",
            element_methods: "get at pop shift find findLast",
            view_methods: "filter slice concat sort reverse splice toSorted toReversed",
            values_methods: "values",
            adding_methods: "push unshift add set",
            callback_methods: "forEach map filter find findIndex findLast some every flatMap sort then",
        },
        spellings: &[as_kebab_case],
        ..NameRules::new(read)
    }
}

/// `price-tag` for `PriceTag`, as Vue's markup may spell it.
fn as_kebab_case(name: &str) -> Option<String> {
    let with_dash = |letter: char| match letter.is_ascii_uppercase() {
        true => format!("-{}", letter.to_ascii_lowercase()),
        false => letter.to_string(),
    };
    Some(with_initial(name, false).chars().map(with_dash).collect::<String>()).filter(|kebab| kebab.contains('-'))
}

pub fn read(dialect: Dialect, text: &str, program: &Program) -> Names {
    let mut reader = Reader::new(text, dialect);
    read_program(&mut reader, program);
    reader.finish()
}

fn read_program(reader: &mut Reader, program: &Program) {
    reader.visit_statements(&program.body);
    reader.top_level_statements(program);
    let is_module = program.body.iter().any(|statement| statement.is_module_declaration());
    let has_exports = !reader[reader.names.exports].declarations.is_empty();
    reader.names.is_script = !is_module && !has_exports && !reader.calls_require;
}

/// `script` is the reader's text with any markup blanked.
pub fn read_script(reader: &mut Reader, script: &str) -> Option<()> {
    with_program(reader.dialect, script, |program| read_program(reader, program)).ok()
}

/// Reads the expression or statements at `span` of a component's markup, and gives an expression's value.
pub fn read_snippet(reader: &mut Reader, span: Span) -> ExprId {
    let as_expression = with_snippet(reader, ["(", "\n)"], &span, |reader, statements| match statements {
        [Statement::ExpressionStatement(only)] => Some(reader.value(&only.expression, UNKNOWN)),
        _ => None,
    });
    let as_statements = |reader: &mut Reader, statements: &[Statement]| {
        statements.iter().for_each(|statement| reader.visit_statement(statement));
        Some(UNKNOWN)
    };
    as_expression.or_else(|| with_snippet(reader, ["", ""], &span, as_statements)).unwrap_or(UNKNOWN)
}

/// Declares the parameters at `span` of a component's markup, of which the first is given `value`.
pub fn bind_snippet(reader: &mut Reader, span: Span, value: ExprId) {
    with_snippet(reader, ["function f(", "){}"], &span, |reader, statements| {
        let [Statement::FunctionDeclaration(function)] = statements else { return None };
        for (index, parameter) in function.params.items.iter().enumerate() {
            let written = reader.annotation(parameter.type_annotation.as_deref());
            reader.bind(&parameter.pattern, written.unwrap_or(if index == 0 { value } else { UNKNOWN }), reader.scope);
        }
        Some(UNKNOWN)
    });
}

fn with_snippet(
    reader: &mut Reader,
    [before, after]: [&str; 2],
    span: &Span,
    work: impl FnOnce(&mut Reader, &[Statement]) -> Option<ExprId> + Send,
) -> Option<ExprId> {
    let text = [before, reader.source.get(span.clone())?, after].concat();
    reader.shift = span.start as isize - before.len() as isize;
    let value = with_program(Dialect::TypeScript, &text, |program| work(reader, &program.body));
    reader.shift = 0;
    value.ok()?
}
