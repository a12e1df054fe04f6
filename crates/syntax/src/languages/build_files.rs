//! A Makefile's targets and variables, and a Dockerfile's stages. Both are read by their lines.

use std::sync::LazyLock;

use base::text::Span;
use regex::Regex;

use crate::builder::Builder;
use crate::names::rules::NameRules;
use crate::outline::{Kind, Spans};
use crate::scanner::heredocs;
use crate::spec::{Family, Outliner, Spec};

pub static MAKE: Spec = Spec {
    interpreters: "make",
    line_comment: "#",
    name_characters: "-",
    ..Spec::new("Makefile", Family::Make, ".mk .mak Makefile makefile GNUmakefile Kbuild", Outliner::Own(outline_make))
};

pub static DOCKER: Spec = Spec {
    line_comment: "#",
    name_characters: "-",
    names: &NameRules::CASELESS,
    ..Spec::new("Dockerfile", Family::Docker, ".dockerfile Dockerfile Containerfile", Outliner::Own(outline_docker))
};

/// Lines, with those that a backslash joins as one.
fn logical_lines(text: &str) -> Vec<Span> {
    let (mut lines, mut start, mut end) = (vec![], 0, 0);
    for line in text.split_inclusive('\n') {
        end += line.len();
        if !line.trim_end_matches(['\r', '\n']).ends_with('\\') || end == text.len() {
            lines.push(std::mem::replace(&mut start, end)..end);
        }
    }
    lines
}

fn span_of(text: &str, part: &str) -> Span {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

/// The offsets of a line's bytes that are outside `$(…)`.
fn outside_references(line: &str) -> impl Iterator<Item = (usize, u8)> {
    let mut depth = 0;
    line.bytes().enumerate().filter(move |(_, byte)| {
        depth += i32::from(b"({".contains(byte)) - i32::from(b")}".contains(byte));
        depth == 0
    })
}

fn outline_make(text: &str, builder: &mut Builder) {
    // The drafts of the rule whose recipe may go on, or of the `define` that is open.
    let (mut open, mut defines, mut conditionals) = (0..0, 0, 0);
    for span in logical_lines(text) {
        let line = &text[span.clone()];
        let mut words = line.split_whitespace().skip_while(|word| matches!(*word, "export" | "override" | "private"));
        let (first, is_recipe) = (words.next().unwrap_or(""), line.starts_with('\t') && !open.is_empty());
        let extend = |builder: &mut Builder, open: &Span| {
            for draft in &mut builder.drafts[open.clone()] {
                draft.symbol.declaration.end = span.end;
                draft.symbol.body.get_or_insert(span.clone()).end = span.end;
            }
        };
        if defines > 0 {
            defines += i32::from(first == "define") - i32::from(first == "endef");
            extend(builder, &open);
            open = if defines == 0 { 0..0 } else { open };
            continue;
        }
        let code = line.split('#').next().unwrap_or(line);
        match first {
            _ if line.trim().is_empty() => {}
            _ if is_recipe => {
                extend(builder, &open);
                // The conditionals that the recipe goes on in are its own.
                conditionals = i32::abs(conditionals);
            }
            _ if code.trim().is_empty() => builder.comments.push(span_of(text, line.trim())),
            "ifeq" | "ifneq" | "ifdef" | "ifndef" => conditionals += if conditionals > 0 { 1 } else { -1 },
            "else" | "endif" if conditionals != 0 => {
                if conditionals > 0 {
                    extend(builder, &open);
                }
                conditionals -= if first == "endif" { conditionals.signum() } else { 0 };
            }
            _ => {
                let before = builder.drafts.len();
                match first {
                    "include" | "-include" | "sinclude" => builder.imports.push(span),
                    "define" => words
                        .next()
                        .into_iter()
                        .for_each(|name| _ = builder.define(Kind::Macro, span_of(text, name), span.clone())),
                    _ => make_statement(text, code, span, builder),
                }
                (defines, conditionals) = (i32::from(first == "define"), 0);
                let is_variable = builder.drafts[before..].iter().any(|draft| draft.symbol.kind == Kind::Variable);
                open = before..if is_variable { before } else { builder.drafts.len() };
            }
        }
    }
}

fn make_statement(text: &str, code: &str, span: Span, builder: &mut Builder) {
    let Some((at, _)) = outside_references(code).find(|(_, byte)| b":=".contains(byte)) else { return };
    let (left, right) = (&code[..at], code[at..].trim_start_matches(':'));
    if right.starts_with('=') {
        let name = left.trim_end_matches(['?', '!']).split_whitespace().last().filter(|_| !left.ends_with('+'));
        return name.into_iter().for_each(|name| _ = builder.define(Kind::Variable, span_of(text, name), span.clone()));
    }
    if left.trim() == ".PHONY" {
        return builder.decorators.extend(
            (right.split_whitespace().count() == 1 && text[span.end..].starts_with(&format!("{}:", right.trim())))
                .then_some(span),
        );
    }
    // `target: NAME = value` sets a variable for a target that is defined elsewhere.
    if outside_references(right).take_while(|(_, byte)| *byte != b';').any(|(_, byte)| byte == b'=') {
        return;
    }
    let mut start = 0;
    for end in
        outside_references(left).filter(|(_, byte)| byte.is_ascii_whitespace()).map(|(end, _)| end).chain([left.len()])
    {
        let name = left[std::mem::replace(&mut start, end)..end].trim();
        if !matches!(name, "" | "\\" | "&") {
            builder.define(Kind::Function, span_of(text, name), span.clone());
        }
    }
}

fn outline_docker(text: &str, builder: &mut Builder) {
    static FROM: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)\A[ \t]*FROM[\s\\`]+(?:--\S+[\s\\`]+)*(\S+)(?:[\s\\`]+AS[\s\\`]+(\S+))?")
            .expect("a valid pattern")
    });
    // On Windows, where a path may end in a backslash, a directive chooses the backtick to join lines.
    let mut directives = text.lines().take_while(|line| line.starts_with('#'));
    let escape =
        if directives.any(|line| line.replace(' ', "").trim().eq_ignore_ascii_case("#escape=`")) { '`' } else { '\\' };
    let (documents, mut is_continued) = (Spans::new(heredocs(text)), false);
    builder.literals.extend(documents.iter());
    for line in text.split_inclusive('\n').filter(|line| !line.trim().is_empty()) {
        let (span, is_quoted) = (span_of(text, line), documents.contains(span_of(text, line).start));
        // A comment may stand between the lines of one instruction.
        if !is_quoted && line.trim_start().starts_with('#') {
            builder.comments.push(span_of(text, line.trim()));
            continue;
        }
        let stage = FROM.captures(&text[span.start..]).filter(|_| !is_quoted && !is_continued);
        if let Some(name) = stage.and_then(|found| found.get(2).or(found.get(1))) {
            builder.define(Kind::Module, span_of(text, name.as_str()), span.clone());
        } else if let Some(draft) = builder.drafts.last_mut() {
            draft.symbol.declaration.end = span.end;
            draft.symbol.body.get_or_insert(span.clone()).end = span.end;
        }
        is_continued = !is_quoted && line.trim_end().ends_with(escape);
    }
}
