//! C and C++, whose grammars share their node names.

mod macros;
mod names;
mod objective_c;

use std::sync::LazyLock;

use base::text::Span;
use base::text::words::{first_word, last_word};
use regex::Regex;
use tree_sitter::Node;

use crate::names::reader::read_names;
use crate::outline::Kind;
use crate::recovery::layout::Layout;
use crate::scanner::{Piece, Scanner};
use crate::sections;
use crate::spec::{CallSite, Family, Line, PatternRules, Spec, bare_type};
use crate::tree::{Rules, Site, children, fields};

const SURROUNDINGS: &[(&str, &str)] = &[("void f() { ", "; }"), ("void f() { ", " }"), ("", "")];

pub static C: Spec = Spec {
    keywords: "auto break case char const continue default do double else enum extern float for goto if inline int long
        register restrict return short signed sizeof static struct switch typedef union unsigned void volatile while",
    has_preprocessor: true,
    has_conditionals: true,
    is_function_call,
    patterns: Some(PatternRules { grammar: C_RULES.grammar, surroundings: SURROUNDINGS, allows_dollar: true }),
    never_defines,
    sections: Some(|text, has_hit| sections::by_braces(text, has_hit, false)),
    can_skim: true,
    names: &names::rules(|text, builder| read_names(&C_RULES, names::visit, text, builder), false),
    ..Spec::tree("C", Family::C, ".c .h", &C_RULES)
};

pub static CPP: Spec = Spec {
    keywords: "alignas alignof and asm auto bool break case catch char class co_await co_return co_yield concept const
        const_cast consteval constexpr constinit continue decltype default delete do double dynamic_cast else enum
        explicit export extern false float for friend goto if inline int long mutable namespace new noexcept not nullptr
        operator or private protected public register reinterpret_cast requires return short signed sizeof static
        static_assert static_cast struct switch template this thread_local throw true try typedef typeid typename union
        unsigned using virtual void volatile wchar_t while xor",
    has_preprocessor: true,
    has_conditionals: true,
    is_function_call,
    patterns: Some(PatternRules { grammar: CPP_RULES.grammar, surroundings: SURROUNDINGS, allows_dollar: true }),
    can_skim: true,
    names: &names::rules(|text, builder| read_names(&CPP_RULES, names::visit, text, builder), true),
    ..Spec::tree("C++", Family::C, ".cpp .cc .cxx .c++ .hpp .hh .hxx .h++ .ipp .tpp .inl .ino .cu .cuh", &CPP_RULES)
};

pub static OBJECTIVE_C: Spec = Spec {
    keywords: C.keywords,
    has_preprocessor: true,
    has_conditionals: true,
    is_function_call,
    patterns: None,
    names: &objective_c::NAMES,
    ..Spec::tree("Objective-C", Family::C, ".m .mm", &OBJECTIVE_C_RULES)
};

/// MATLAB's files end in `.m` too, and have none of these.
pub fn looks_like_objective_c(text: &str, is_header: bool) -> bool {
    static SIGN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m-u)^[ \t]*@(interface|implementation|protocol) \w").expect("a valid pattern"));
    SIGN.is_match(text)
        || text.contains("#import ")
        || !is_header && (text.contains("#include") || text.contains("@import") || !text.contains("function"))
}

pub fn looks_like_cpp(header: &str) -> bool {
    static SIGN: LazyLock<Regex> = LazyLock::new(|| {
        let sign = r"(?m-u)^[ \t]*(namespace( \w+)?\s*\{|template ?<|class \w+( \w+)?\s*[:{;]|(public|private):|using \w+ ?=)|^[ \t]*(const )?std::\w";
        Regex::new(sign).expect("a valid pattern")
    });
    SIGN.is_match(header)
}

/// As in `(*run)(1)`, or for a constructor `Cart cart(1)` and `Cart{1}`.
fn is_function_call(site: &CallSite) -> bool {
    let after_variable = site.rest[first_word(site.rest.as_bytes()).len()..].trim_start();
    let is_definition = matches!(last_word(site.lead.as_bytes()), b"class" | b"struct" | b"public");
    site.lead.ends_with("(*") && site.rest.starts_with(")(") || after_variable.starts_with(['(', '{']) && !is_definition
}

fn never_defines(line: &Line) -> bool {
    let is_tag_in_use = matches!(last_word(line.before), b"struct" | b"union" | b"enum")
        && line.after.first().is_some_and(|next| b"*;),".contains(next));
    let follows_operator =
        line.before.ends_with(b"->") || line.before.last().is_some_and(|byte| b".=!+|[-".contains(byte));
    let is_in_control =
        matches!(first_word(line.before), b"if" | b"while" | b"return" | b"case") && !line.before.contains(&b'{');
    is_tag_in_use || follows_operator && !line.before.ends_with(b"operator") || is_in_control
}

static C_RULES: Rules = Rules {
    definitions: &[("preproc_def preproc_function_def", Kind::Macro), ("enumerator", Kind::Field)],
    specials: "function_definition declaration field_declaration type_definition struct_specifier union_specifier
        enum_specifier class_specifier namespace_definition alias_declaration concept_definition preproc_arg",
    special,
    imports: "preproc_include using_declaration",
    decorators: "attribute_declaration",
    literals: "string_literal raw_string_literal char_literal system_lib_string",
    functions: "compound_statement",
    prepare: macros::hide,
    layout: Some(Layout::C),
    ..Rules::new(|| tree_sitter_c::LANGUAGE.into())
};

static CPP_RULES: Rules =
    Rules { grammar: || tree_sitter_cpp::LANGUAGE.into(), disguise: macros::disguise_cpp, ..C_RULES };

static OBJECTIVE_C_RULES: Rules =
    Rules { disguise: objective_c::disguise, complete: objective_c::keep_bracket_errors, ..CPP_RULES };

fn special(site: &mut Site) {
    match site.node.kind() {
        "preproc_arg" => macro_body(site),
        "struct_specifier" | "union_specifier" => compound_type(site, Kind::Struct),
        "class_specifier" => compound_type(site, Kind::Class),
        "enum_specifier" => compound_type(site, Kind::Enum),
        "namespace_definition" => _ = site.field("name").map(|name| define(site, Kind::Module, name)),
        "alias_declaration" | "concept_definition" => {
            site.field("name").map(|name| define(site, Kind::Type, name));
        }
        // Inside a function these are locals, or a loop macro that looks like a function.
        "function_definition" | "declaration"
            if site.in_function && site.parent().kind() != "field_declaration_list" => {}
        _ if site.parent().kind() == "friend_declaration" && site.field("body").is_none() => {}
        _ => fields(site.node, "declarator").into_iter().for_each(|declarator| declared(site, declarator)),
    }
}

/// The grammar leaves a macro's body as one token, strings and comments included.
fn macro_body(site: &mut Site) {
    let start = site.node.start_byte();
    for (piece, span) in Scanner::new(site.text(site.node), true) {
        match piece {
            Piece::Comment => site.builder.comments.push(start + span.start..start + span.end),
            Piece::Literal => site.builder.literals.push(start + span.start..start + span.end),
            Piece::Mark(_) => {}
        }
    }
}

fn compound_type(site: &mut Site, kind: Kind) {
    let (Some(name), Some(_)) = (site.field("name"), site.field("body")) else { return };
    let aliases = if site.parent().kind() == "type_definition" { fields(site.parent(), "declarator") } else { vec![] };
    if !aliases.iter().any(|alias| site.text(*alias) == site.text(name)) {
        define(site, kind, name);
    }
}

fn declared(site: &mut Site, declarator: Node) {
    let test = macros::test_case(site.source, declarator.byte_range()).filter(|_| site.field("type").is_none());
    if let Some(((name, suite), body)) = test.zip(site.field("body")) {
        site.builder.define(Kind::Function, name, site.node.byte_range()).owner(suite).body(Some(body.byte_range()));
        return;
    }
    let mut is_function = false;
    let mut name = declarator;
    loop {
        let inner = match name.kind() {
            "function_declarator" => {
                is_function = true;
                name.child_by_field_name("declarator")
            }
            "pointer_declarator" | "array_declarator" | "reference_declarator" => {
                // `int *f()` is a function, and `int (*f)()` is not: the innermost wrapper decides.
                is_function = false;
                name.child_by_field_name("declarator").or_else(|| children(name).last())
            }
            "init_declarator" => name.child_by_field_name("declarator"),
            "parenthesized_declarator" => children(name).last(),
            "attributed_declarator" => children(name).next(),
            "structured_binding_declarator" => return,
            _ => break,
        };
        let Some(inner) = inner else { return };
        name = inner;
    }
    // Error recovery can take an operator in a macro's arguments for a function's name.
    if matches!(site.text(name), "sizeof" | "typeof" | "if" | "for" | "while" | "switch" | "return") {
        return;
    }
    let is_extern = site.text(site.node).starts_with("extern ") && declarator.kind() != "init_declarator";
    let (kind, is_prototype) = match site.node.kind() {
        "type_definition" => (Kind::Type, false),
        "function_definition" => (Kind::Function, false),
        _ if is_function || name.kind() == "operator_cast" => (Kind::Function, true),
        "field_declaration" => (Kind::Field, false),
        _ => (Kind::Variable, is_extern),
    };
    let members = site.field("type").and_then(|written| written.child_by_field_name("body"));
    let symbol = define(site, kind, name);
    symbol.is_prototype = is_prototype;
    symbol.body = symbol.body.take().or(members.map(|members| members.byte_range()));
}

fn define<'a>(site: &'a mut Site, kind: Kind, mut name: Node) -> &'a mut crate::outline::Symbol {
    let mut owners = vec![];
    while let Some(inner) = name.child_by_field_name("name") {
        owners.extend(name.child_by_field_name("scope").map(|scope| bare_type(site.text(scope))));
        name = inner;
    }
    let written = site.text(name);
    let label = match name.kind() {
        "operator_cast" => written.split('(').next().unwrap_or(written).to_owned(),
        "operator_name" if !written.ends_with(char::is_alphabetic) => written.replace(' ', ""),
        _ => written.to_owned(),
    };
    let kind = if kind == Kind::Function && !owners.is_empty() { Kind::Method } else { kind };
    let span = statement(site);
    &mut site.define_over(kind, name, span).named(&label).owner(Some(owners.join("."))).symbol
}

/// The node with its `template<…>` or `extern "C"`, and the `;` that the grammar leaves outside a struct.
fn statement(site: &Site) -> Span {
    let wraps =
        |outer: &Node| matches!(outer.kind(), "template_declaration" | "linkage_specification" | "friend_declaration");
    let span = site.ancestors().take(8).take_while(wraps).last().unwrap_or(site.node).byte_range();
    let after = site.source.get(span.end..).unwrap_or("");
    let rest = after.trim_start_matches([' ', '\t']);
    if site.node.kind().ends_with("_specifier") {
        return span.start..span.end + if rest.starts_with(';') { after.len() - rest.len() + 1 } else { 0 };
    }
    // An annotation such as `asmlinkage` was hidden from the parser, but belongs to the declaration.
    let before = site.source.get(..span.start).unwrap_or("");
    let bare =
        before.trim_end_matches(|character: char| character.is_ascii_lowercase() || matches!(character, '_' | ' '));
    (if bare.ends_with('\n') { bare.len() } else { span.start })..span.end
}
