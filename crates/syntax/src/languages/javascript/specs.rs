//! JavaScript, TypeScript and TSX as languages.

use super::{Dialect, facts, names, outline};
use crate::builder::Builder;
use crate::spec::{Family, Outliner, PatternRules, Spec};

pub const fn spec(name: &'static str, files: &'static str, dialect: Dialect, outline: fn(&str, &mut Builder)) -> Spec {
    Spec {
        keywords:
            "arguments await break case catch class const continue debugger default delete do else enum eval export
            extends false finally for function if implements import in instanceof interface let new null package private
            protected public return static super switch this throw true try typeof var void while with yield",
        name_characters: "$",
        patterns: Some(PatternRules {
            grammar: dialect.rules().grammar,
            surroundings: &[("", ""), ("class A { ", " }"), ("x = { ", " }")],
            allows_dollar: true,
        }),
        is_call: |site| {
            let is_tag = site.rest.starts_with('`') && !site.after.starts_with(' ');
            site.is_usual_call || site.rest.starts_with("?.(") || is_tag
        },
        is_function_call: |site| {
            site.is_decorator() || [".call(", ".apply("].iter().any(|it| site.rest.starts_with(it))
        },
        ..Spec::new(name, Family::JavaScript, files, Outliner::Own(outline))
    }
}

pub static TYPESCRIPT: Spec = Spec {
    interpreters: "deno bun tsx ts-node",
    names: &names::rules(|text, builder| facts(Dialect::TypeScript, text, builder)),
    ..spec("TypeScript", ".ts .mts .cts", Dialect::TypeScript, |text, builder| {
        outline(Dialect::TypeScript, text, builder)
    })
};

pub static TSX: Spec = Spec {
    names: &names::rules(|text, builder| facts(Dialect::Tsx, text, builder)),
    ..spec("TSX", ".tsx", Dialect::Tsx, |text, builder| outline(Dialect::Tsx, text, builder))
};

pub static JAVASCRIPT: Spec = Spec {
    interpreters: "node nodejs zx",
    names: &names::rules(|text, builder| facts(Dialect::JavaScript, text, builder)),
    ..spec("JavaScript", ".js .mjs .cjs .jsx", Dialect::JavaScript, |text, builder| {
        outline(Dialect::JavaScript, text, builder)
    })
};
