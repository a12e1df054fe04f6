mod names;

use std::borrow::Cow;

use base::text::Span;
use base::text::words::last_word;

use crate::builder::Builder;
use crate::masking::blank;
use crate::names::reader::read_names;
use crate::names::rules::NameRules;
use crate::outline::{Kind, Outline};
use crate::recovery::layout::Layout;
use crate::scanner::heredocs;
use crate::spec::{Family, PatternRules, Spec};
use crate::tree::{Rules, Site};

pub static SPEC: Spec = Spec {
    interpreters: "sh bash dash ash ksh",
    line_comment: "#",
    keywords: "case coproc do done elif else esac fi for function if in select then time until while",
    patterns: Some(PatternRules { allows_dollar: true, ..PatternRules::new(RULES.grammar) }),
    is_call: |site| {
        let starts_command = site.lead.is_empty() || site.lead.ends_with(['\n', ';', '|', '&', '(', '`', '!']);
        (starts_command || matches!(last_word(site.lead.as_bytes()), b"then" | b"do" | b"if" | b"else"))
            && !site.after.starts_with('=')
    },
    other_verbatim,
    names: &NameRules::new(|text, builder| read_names(&RULES, names::visit, text, builder)),
    ..Spec::tree("Bash", Family::Shell, ".sh .bash .bashrc .bash_profile", &RULES)
};

pub static RULES: Rules = Rules {
    definitions: &[("function_definition", Kind::Function)],
    specials: "variable_assignment command heredoc_body",
    special,
    literals: "string raw_string ansi_c_string heredoc_body",
    interpolations: "command_substitution simple_expansion expansion arithmetic_expansion",
    functions: "function_definition",
    prepare: hide_stacked_heredocs,
    layout: Some(Layout { filler: ":", ..Layout::INDENTED }),
    ..Rules::new(|| tree_sitter_bash::LANGUAGE.into())
};

/// The grammar follows only one heredoc of a line. And a space after a backslash's line break would split its word.
fn other_verbatim(text: &str, outline: &Outline) -> Vec<Span> {
    let mut spans = heredocs(text);
    spans.retain(|span| !outline.comments.contains(span.start.saturating_sub(1)));
    let splits_word = |at: usize| !text[..at].ends_with([' ', '\t']) && !text[at + 2..].starts_with([' ', '\t']);
    spans.extend(text.match_indices("\\\n").filter(|(at, _)| splits_word(*at)).map(|(at, _)| at..at + 2));
    spans
}

/// The grammar rejects a line that opens several heredocs, so it is shown none of them.
fn hide_stacked_heredocs<'a>(text: &'a str, builder: &mut Builder) -> Cow<'a, [u8]> {
    let mut source = Cow::Borrowed(text.as_bytes());
    for body in heredocs(text) {
        let line = text[..body.start].rfind('\n').map_or(0, |at| at + 1);
        let openers: Vec<usize> = text[line..body.start].match_indices("<<").map(|(at, _)| line + at).collect();
        if openers.len() > 1 {
            openers.into_iter().for_each(|at| source.to_mut()[at] = b' ');
            blank(&mut source.to_mut()[body.clone()]);
            builder.literals.push(body);
        }
    }
    source
}

fn special(site: &mut Site) {
    if site.node.kind() == "heredoc_body" {
        // The grammar starts it after its leading space, which is content.
        let start = site.node.start_byte();
        return site.builder.literals.push(site.source[..start].trim_ascii_end().len()..start);
    }
    let Some(name) = site.field("name") else { return };
    let parent = site.parent();
    if site.node.kind() == "command" {
        if matches!(site.text(name), "source" | ".") {
            site.import(site.node);
        }
    } else if !site.in_function && parent.kind() != "command" && name.kind() == "variable_name" {
        let statement = if parent.kind() == "declaration_command" { parent } else { site.node };
        site.define_over(Kind::Variable, name, site.span_unless_grouped(statement));
    }
}
