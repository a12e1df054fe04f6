mod names;

use crate::names::reader::read_names;
use crate::names::rules::NameRules;
use crate::outline::Kind;
use crate::recovery::layout::Layout;
use crate::spec::{Family, PatternRules, Spec};
use crate::tree::{Rules, Site, child};

pub static SPEC: Spec = Spec {
    interpreters: "php",
    keywords: "abstract and array as break callable case catch class clone const continue declare default do echo else
        elseif empty enddeclare endfor endforeach endif endswitch endwhile eval exit extends final finally fn for foreach
        function global goto if implements include instanceof insteadof interface isset list match namespace new or print
        private protected public readonly require return static switch throw trait try unset use var while xor yield",
    patterns: Some(PatternRules {
        surroundings: &[("<?php ", ";"), ("<?php ", ""), ("<?php class A { ", " }")],
        ..PatternRules::new(RULES.grammar)
    }),
    names: &NameRules { read: Some(|text, builder| read_names(&RULES, names::visit, text, builder)), ..names::RULES },
    ..Spec::tree("PHP", Family::Php, ".php .phtml", &RULES)
};

pub static RULES: Rules = Rules {
    definitions: &[
        ("class_declaration", Kind::Class),
        ("interface_declaration trait_declaration", Kind::Interface),
        ("enum_declaration", Kind::Enum),
        ("function_definition", Kind::Function),
        ("method_declaration", Kind::Method),
        ("enum_case", Kind::Field),
    ],
    specials: "const_element property_element namespace_definition property_promotion_parameter",
    special,
    imports: "namespace_use_declaration require_expression require_once_expression include_expression
        include_once_expression",
    decorators: "attribute_list",
    literals: "string encapsed_string heredoc nowdoc text shell_command_expression",
    markup: "text",
    interpolations: "variable_name member_access_expression member_call_expression subscript_expression",
    layout: Some(Layout { has_single_quoted_strings: true, opening: "<?php ", ..Layout::SEMICOLONS }),
    ..Rules::new(|| tree_sitter_php::LANGUAGE_PHP.into())
};

fn special(site: &mut Site) {
    let Some(name) = site.field("name").or(child(site.node, "name")) else { return };
    if site.node.kind() == "namespace_definition" {
        site.define(Kind::Module, name);
        return;
    }
    if site.node.kind() == "property_promotion_parameter" {
        site.define(Kind::Field, name).is_promoted = true;
        return;
    }
    let in_class = site.ancestors().nth(1).is_some_and(|outer| outer.kind().ends_with("declaration_list"));
    let span = site.span_unless_grouped(site.parent());
    site.define_over(if in_class { Kind::Field } else { Kind::Variable }, name, span);
}
