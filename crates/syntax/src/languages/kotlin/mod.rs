mod names;

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use crate::builder::Builder;
use crate::languages::java::names::JVM_RULES;
use crate::masking::blank;
use crate::names::reader::read_names;
use crate::names::rules::{NameRules, Reach};
use crate::outline::Kind;
use crate::recovery::layout::Layout;
use crate::spec::{Family, Spec, bare_type};
use crate::tree::{Rules, Site, child, children};

pub static SPEC: Spec = Spec {
    keywords: "as break class continue do else false for fun if in interface is null object package return super this
        throw true try typealias typeof val var when while",
    is_call: |site| site.is_usual_call || site.lead.ends_with('.') && site.rest.starts_with('{'),
    // With a trailing lambda, or as an infix. Only `::` names a function without calling it.
    is_function_call: |site| site.rest.starts_with('{') || !site.lead.ends_with("::") && !site.is_capitalised(),
    names: &NameRules {
        read: Some(|text, builder| read_names(&RULES, names::visit, text, builder)),
        extensions: Reach::Workspace,
        has_named_arguments: true,
        // Its smart casts and scope functions give what a library's signature does not tell.
        has_opaque_library_results: false,
        ..JVM_RULES
    },
    ..Spec::tree("Kotlin", Family::Jvm, ".kt .kts", &RULES)
};

pub static RULES: Rules = Rules {
    definitions: &[("object_declaration", Kind::Class), ("type_alias", Kind::Type), ("enum_entry", Kind::Field)],
    specials: "class_declaration function_declaration property_declaration class_parameter secondary_constructor",
    special,
    imports: "import",
    comments: "line_comment block_comment",
    decorators: "annotation",
    literals: "string_literal multiline_string_literal character_literal",
    interpolations: "interpolation",
    prepare,
    layout: Some(Layout::LINES),
    ..Rules::new(|| tree_sitter_kotlin_ng::LANGUAGE.into())
};

/// Hides valid syntax that the grammar lacks.
fn prepare<'a>(text: &'a str, builder: &mut Builder) -> Cow<'a, [u8]> {
    static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        [
            r"(?m)^[ \t]*(context\((?:[^()\n]|\([^()\n]*\))*\))\s+[@a-z]",
            r"\b(?:class|interface|object)\b[^\n{]*\{[^\n]*\b(?:fun|val|var|class|object)\b[^\n]*( )\}",
            r"\bclass \w+[^\n{(]*((?:\r?\n[ \t]*@.*)*\r?\n)[ \t]*(?:\w+ )?constructor\(",
        ]
        .map(|pattern| Regex::new(pattern).expect("a valid pattern"))
    });
    let found = |index: usize| PATTERNS[index].captures_iter(text).filter_map(|found| Some(found.get(1)?.range()));
    let mut source = Cow::Borrowed(text.as_bytes());
    for parameters in found(0) {
        blank(&mut source.to_mut()[parameters.clone()]);
        builder.decorators.push(parameters);
    }
    // It needs a line break after a type's last member.
    for space in found(1).filter(|space| {
        text[..space.start]
            .rsplit('\n')
            .next()
            .is_some_and(|line| !line.contains("//") && line.matches('"').count() % 2 == 0)
    }) {
        source.to_mut()[space.start] = b'\n';
    }
    // And none before a primary constructor.
    for at in found(2).flatten().filter(|at| {
        text.as_bytes()[*at] == b'\n' && !text[..*at].rsplit('\n').next().is_some_and(|line| line.contains("//"))
    }) {
        source.to_mut()[at] = b' ';
    }
    // After `@Target(…)`, it takes `annotation class Name` for an infix call.
    for (at, _) in text.match_indices("annotation class ").filter(|(at, _)| text[..*at].trim_end().ends_with(')')) {
        let is_annotated =
            text[..at].trim_end().rsplit('\n').next().is_some_and(|line| line.trim_start().starts_with(['@', ')']));
        if is_annotated {
            blank(&mut source.to_mut()[at..at + "annotation".len()]);
        }
    }
    source
}

fn special(site: &mut Site) {
    let node = site.node;
    let token = |kinds: &[&str]| node.children(&mut node.walk()).find(|token| kinds.contains(&token.kind()));
    let (kind, name) = match node.kind() {
        "class_declaration" if token(&["interface"]).is_some() => (Kind::Interface, site.field("name")),
        "class_declaration" if token(&["enum_class_body"]).is_some() => (Kind::Enum, site.field("name")),
        "class_declaration" => (Kind::Class, site.field("name")),
        "function_declaration" => (Kind::Function, site.field("name")),
        "secondary_constructor" => (Kind::Method, token(&["constructor"])),
        "class_parameter" => (Kind::Field, token(&["val", "var"]).and(child(node, "identifier"))),
        _ => {
            let name = child(node, "variable_declaration").and_then(|variable| child(variable, "identifier"));
            match site.parent().kind() {
                "source_file" => (Kind::Variable, name),
                "class_body" | "enum_class_body" => (Kind::Field, name),
                _ => return,
            }
        }
    };
    let Some(name) = name else { return };
    let receiver = children(node)
        .take_while(|part| part.end_byte() < name.start_byte())
        .find(|part| part.kind().ends_with("_type"));
    let owner = receiver.map(|receiver| bare_type(site.text(receiver)));
    site.define(kind, name).owner(owner);
}
