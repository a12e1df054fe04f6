mod names;

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Match, Regex};

use crate::builder::Builder;
use crate::names::reader::read_names;
use crate::names::rules::NameRules;
use crate::outline::Kind;
use crate::recovery::layout::Layout;
use crate::recovery::preprocessor::flatten_conditionals;
use crate::recovery::tokens::{Known, Tokens};
use crate::spec::{Family, PatternRules, Spec};
use crate::tree::{Rules, Site};

const LAYOUT: Layout = Layout { has_directives: true, ..Layout::SEMICOLONS };

pub static SPEC: Spec = Spec {
    keywords: "abstract as base bool break byte case catch char checked class const continue decimal default delegate do
        double else enum event explicit extern false finally fixed float for foreach goto if implicit in int interface
        internal is lock long namespace new null object operator out override params private protected public readonly
        ref return sbyte sealed short sizeof stackalloc static string struct switch this throw true try typeof uint ulong
        unchecked unsafe ushort using virtual void volatile while",
    patterns: Some(PatternRules { surroundings: super::java::SURROUNDINGS, ..PatternRules::new(RULES.grammar) }),
    has_conditionals: true,
    names: &NameRules { read: Some(|text, builder| read_names(&RULES, names::visit, text, builder)), ..names::RULES },
    ..Spec::tree("C#", Family::CSharp, ".cs .csx", &RULES)
};

pub static RULES: Rules = Rules {
    definitions: &[
        ("namespace_declaration", Kind::Module),
        ("class_declaration record_declaration", Kind::Class),
        ("struct_declaration", Kind::Struct),
        ("interface_declaration", Kind::Interface),
        ("enum_declaration", Kind::Enum),
        ("delegate_declaration", Kind::Type),
        ("method_declaration constructor_declaration destructor_declaration", Kind::Method),
        ("local_function_statement", Kind::Function),
        ("enum_member_declaration", Kind::Field),
    ],
    specials: "variable_declarator property_declaration event_declaration operator_declaration indexer_declaration
        file_scoped_namespace_declaration parameter conversion_operator_declaration",
    special,
    imports: "using_directive extern_alias_directive",
    comments: "comment documentation_comment",
    decorators: "attribute_list",
    literals: "string_literal verbatim_string_literal raw_string_literal interpolated_string_expression character_literal",
    interpolations: "interpolation",
    prepare: show_every_branch,
    complete: conditional_attributes,
    layout: Some(LAYOUT),
    ..Rules::new(|| tree_sitter_c_sharp::LANGUAGE.into())
};

/// The grammar reads one branch of an `#if`, and skips the others.
fn show_every_branch<'a>(text: &'a str, _: &mut Builder) -> Cow<'a, [u8]> {
    let mut source = Cow::Borrowed(text.as_bytes());
    if text.contains("#if") {
        flatten_conditionals(&Tokens::new(text, text.as_bytes(), &LAYOUT, &Known::default()), source.to_mut());
    }
    source
}

/// An `#if` that holds only attributes is part of the definition below it.
fn conditional_attributes(text: &str, builder: &mut Builder) {
    static BLOCK: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)#if .*\n(?:[ \t]*(?:\[.*\][ \t\r]*(?://.*)?|//.*|#el.*)\n)+[ \t]*#endif.*")
            .expect("a valid pattern")
    });
    let is_own = |block: &Match| block.as_str().contains('[') && !block.as_str().contains("[assembly");
    builder.decorators.extend(BLOCK.find_iter(text).filter(is_own).map(|block| block.range()));
}

fn special(site: &mut Site) {
    let accessors = site.field("accessors").or(site.field("value")).map(|node| node.byte_range());
    match (site.node.kind(), site.field("name")) {
        ("variable_declarator", Some(name)) => {
            if let Some(statement) = site.ancestors().nth(1).filter(|outer| outer.kind().ends_with("field_declaration"))
            {
                site.define_over(Kind::Field, name, site.span_unless_grouped(statement));
            }
        }
        ("parameter", Some(name)) => {
            let is_of_record = site.ancestors().nth(1).is_some_and(|outer| outer.kind() == "record_declaration");
            if is_of_record {
                site.define(Kind::Field, name);
            }
        }
        ("conversion_operator_declaration", _) => {
            if let Some(target) = site.field("type") {
                let name = format!("operator {}", site.text(target));
                site.define(Kind::Method, target).named(&name);
            }
        }
        ("file_scoped_namespace_declaration", Some(name)) => {
            let rest_of_file = site.node.start_byte()..site.source.len();
            let body = name.end_byte()..rest_of_file.end;
            site.define_over(Kind::Module, name, rest_of_file).body(Some(body));
        }
        ("operator_declaration", _) => {
            if let Some(operator) = site.field("operator") {
                let name = format!("operator{}", site.text(operator));
                site.define(Kind::Method, operator).named(&name);
            }
        }
        ("indexer_declaration", _) => {
            if let Some(keyword) = site.field("parameters").and_then(|parameters| parameters.prev_sibling()) {
                site.define(Kind::Method, keyword).body(accessors);
            }
        }
        (_, Some(name)) => _ = site.define(Kind::Field, name).body(accessors),
        _ => {}
    }
}
