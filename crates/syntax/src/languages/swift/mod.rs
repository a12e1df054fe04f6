mod names;

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use crate::builder::Builder;
use crate::masking::blank;
use crate::names::reader::read_names;
use crate::names::rules::NameRules;
use crate::outline::Kind;
use crate::recovery::layout::Layout;
use crate::spec::{Family, Spec, bare_type};
use crate::tree::{Rules, Site, child, fields};

pub static SPEC: Spec = Spec {
    keywords: "Any Self as associatedtype break case catch class continue default defer deinit do else enum extension
        fallthrough false fileprivate for func guard if import in init inout internal is let nil operator private
        protocol public repeat rethrows return self static struct subscript super switch throw throws true try typealias
        var where while",
    is_call: |site| site.is_usual_call || site.lead.ends_with('.') && site.rest.starts_with('{'),
    // With a trailing closure. After an arrow the brace starts a body.
    is_function_call: |site| site.rest.starts_with('{') && !site.lead.ends_with("->"),
    has_conditionals: true,
    names: &NameRules { read: Some(|text, builder| read_names(&RULES, names::visit, text, builder)), ..names::RULES },
    ..Spec::tree("Swift", Family::Swift, ".swift", &RULES)
};

pub static RULES: Rules = Rules {
    definitions: &[
        ("protocol_declaration", Kind::Interface),
        ("typealias_declaration associatedtype_declaration", Kind::Type),
        ("function_declaration protocol_function_declaration init_declaration", Kind::Function),
        ("macro_declaration", Kind::Macro),
    ],
    specials: "class_declaration property_declaration protocol_property_declaration enum_entry deinit_declaration
        subscript_declaration",
    special,
    imports: "import_declaration",
    comments: "comment multiline_comment",
    decorators: "attribute",
    literals: "line_string_literal multi_line_string_literal raw_string_literal regex_literal",
    interpolations: "interpolated_expression",
    prepare,
    layout: Some(Layout { has_directives: true, ..Layout::LINES }),
    ..Rules::new(|| tree_sitter_swift::LANGUAGE.into())
};

/// Hides valid syntax that the grammar lacks.
fn prepare<'a>(text: &'a str, _: &mut Builder) -> Cow<'a, [u8]> {
    static PATTERNS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        [
            r"(?:\(|, |: |= |return )(\(\))(?:[,)]|\r?\n)",
            r"\bnonisolated(\((?:unsafe|nonsending)\))|\b(sending) [\w(\[]",
        ]
        .map(|pattern| Regex::new(pattern).expect("a valid pattern"))
    });
    let found = |index: usize| {
        PATTERNS[index].captures_iter(text).filter_map(|found| Some(found.iter().flatten().nth(1)?.range()))
    };
    let mut source = Cow::Borrowed(text.as_bytes());
    // The empty tuple is a value and a type, and so is a name.
    found(0).for_each(|tuple| source.to_mut()[tuple].copy_from_slice(b"V "));
    found(1).for_each(|modifier| blank(&mut source.to_mut()[modifier]));
    source
}

fn special(site: &mut Site) {
    let node = site.node;
    let accessors =
        child(node, "computed_property").or(child(node, "willset_didset_block")).map(|body| body.byte_range());
    match node.kind() {
        "class_declaration" => {
            let Some(name) = site.field("name") else { return };
            let kind = match site.field("declaration_kind").map(|keyword| keyword.kind()) {
                Some("struct") => Kind::Struct,
                Some("enum") => Kind::Enum,
                Some("extension") => Kind::Impl,
                _ => Kind::Class,
            };
            let bare = bare_type(site.text(name));
            site.define(kind, name).named(bare);
        }
        "deinit_declaration" | "subscript_declaration" => {
            if let Some(keyword) =
                node.children(&mut node.walk()).find(|token| matches!(token.kind(), "deinit" | "subscript"))
            {
                let draft = site.define(Kind::Method, keyword);
                draft.symbol.body = draft.symbol.body.take().or(accessors);
            }
        }
        _ if site.parent().kind() == "statements" => {}
        _ => {
            let kind = if site.parent().kind() == "source_file" { Kind::Variable } else { Kind::Field };
            for pattern in fields(node, "name") {
                let name = child(pattern, "simple_identifier").unwrap_or(pattern);
                if name.kind() == "simple_identifier" {
                    site.define(kind, name).body(accessors.clone());
                }
            }
        }
    }
}
