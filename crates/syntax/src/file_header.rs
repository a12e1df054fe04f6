//! The comments at the top of a file that are about the file, and so no part of its first definition.

use std::sync::LazyLock;

use base::text::reply::prefix;
use regex::Regex;

use super::outline::Spans;

/// Where they end: after the last licence or file-level directive that comes before any code.
pub fn end(text: &str, comments: &Spans) -> usize {
    static SIGNS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        let licence = r"^[ \t/*#;-]*(?i:copyright\b|\(c\) )|Copyright (\([cC]\)|\d)|Licensed (under|to)\b|@(license|copyright|file(overview)?)\b";
        let directive = r"\A(#! ?/|//!|/\*!|/// *<reference )|SPDX-|@(ts-(no)?check|flow|noflow|format|jsx\w*|generated|(jest|vitest)-environment)\b|eslint-(disable(\s|$)|env)|coding[:=]|frozen_string_literal|go:build|\+build|-\*-|\bvim?:|(ruff|flake8): *noqa|\A# *(pylint|mypy|pyright|typed|shellcheck|syntax|escape)[: =]|(?i:\A#requires -)|ignore_for_file|Code generated";
        [licence, directive].map(|sign| Regex::new(&format!("(?m-u){sign}")).expect("a valid pattern"))
    });
    let (mut end, mut passed, mut is_in_licence) = (0, 0, false);
    let mut previous = "";
    for span in comments.iter().take(200) {
        let (gap, comment) = (&text[passed..span.start], &text[span.clone()]);
        if !matches!(gap.trim(), "" | "<?php") {
            break;
        }
        // A licence of line comments goes on for as long as they do, in the same style.
        let mark = &comment[..comment.len() - comment.trim_start_matches(['/', '#', '-', '*']).len()];
        let goes_on = is_in_licence && mark == previous && gap.matches('\n').count() <= 1 && !mark.starts_with("/*");
        is_in_licence = goes_on || SIGNS[0].is_match(prefix(comment, 2000));
        if is_in_licence || SIGNS[1].is_match(prefix(comment, 2000)) {
            end = span.end;
        }
        (passed, previous) = (span.end, mark);
    }
    end
}
