mod names;

use base::text::words::first_word;

use crate::names::reader::read_names;
use crate::names::rules::NameRules;
use crate::outline::Kind;
use crate::recovery::layout::Layout;
use crate::sections;
use crate::spec::{Family, Line, PatternRules, Spec, bare_type};
use crate::tree::{Rules, Site, child, fields};

pub static SPEC: Spec = Spec {
    keywords: "break case chan const continue default defer else fallthrough for func go goto if import interface map
        package range return select struct switch type var",
    patterns: Some(PatternRules {
        surroundings: &[("func f() {\n", "\n}"), ("", "\n")],
        ..PatternRules::new(RULES.grammar)
    }),
    never_defines,
    // With type arguments.
    is_function_call: |site| site.rest.starts_with('[') && site.rest.lines().take(1).any(|line| line.contains("](")),
    sections: Some(|text, has_hit| sections::by_braces(text, has_hit, true)),
    names: &NameRules { read: Some(|text, builder| read_names(&RULES, names::visit, text, builder)), ..names::RULES },
    ..Spec::tree("Go", Family::Go, ".go", &RULES)
};

fn never_defines(line: &Line) -> bool {
    let follows_operator = line.before.last().is_some_and(|byte| b".=&!+|[]<>-:".contains(byte));
    let is_in_control = matches!(first_word(line.before), b"if" | b"for" | b"return" | b"case" | b"switch" | b"defer")
        && !line.before.contains(&b'{');
    follows_operator
        || is_in_control
        || line.before.starts_with(b"//")
        || matches!(line.after.first(), Some(b'.' | b'{' | b':'))
}

pub static RULES: Rules = Rules {
    definitions: &[("function_declaration", Kind::Function)],
    specials: "method_declaration method_elem type_spec type_alias const_spec var_spec field_declaration",
    special,
    imports: "import_declaration",
    literals: "interpreted_string_literal raw_string_literal rune_literal",
    functions: "function_declaration method_declaration func_literal",
    layout: Some(Layout { stand_in: "", ..Layout::LINES }),
    ..Rules::new(|| tree_sitter_go::LANGUAGE.into())
};

fn special(site: &mut Site) {
    let names = fields(site.node, "name");
    let Some(&name) = names.first() else { return };
    // `type T int` takes in its keyword; one line of a `( … )` group stands alone.
    let is_grouped = (0..2).any(|index| site.parent().child(index).is_some_and(|token| token.kind() == "("));
    let statement = if is_grouped { site.node } else { site.parent() }.byte_range();
    let in_named_type = || site.ancestors().take(12).any(|outer| outer.kind() == "type_spec");
    match site.node.kind() {
        "method_declaration" => {
            let receiver = site.field("receiver").and_then(|list| child(list, "parameter_declaration"));
            let owner = receiver.and_then(|receiver| receiver.child_by_field_name("type")).map(|node| site.text(node));
            site.define(Kind::Method, name).owner(owner.map(bare_type));
        }
        "type_spec" | "type_alias" => {
            let written = site.field("type");
            let (kind, body) = match written.map(|node| (node, node.kind())) {
                Some((node, "struct_type")) => (Kind::Struct, node.child(1)),
                Some((node, "interface_type")) => (Kind::Interface, node.child(1)),
                _ => (Kind::Type, None),
            };
            let body = body.map(|open| open.start_byte()..statement.end);
            site.define_over(kind, name, statement).body(body);
        }
        "const_spec" | "var_spec" if !site.in_function => {
            for name in
                names.into_iter().filter(|name| site.source.get(name.byte_range()) != Some("_")).collect::<Vec<_>>()
            {
                site.define_over(Kind::Variable, name, statement.clone());
            }
        }
        "method_elem" if in_named_type() => site.define(Kind::Method, name).symbol.is_prototype = true,
        "field_declaration" if in_named_type() => {
            for name in names {
                site.define(Kind::Field, name);
            }
        }
        _ => {}
    }
}
