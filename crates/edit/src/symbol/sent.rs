//! The text sent for a definition, made ready to stand in its place.

use base::error::Result;
use base::text::Span;
use base::text::lines::{indentation, is_blank};
use syntax::outline::{Outline, Spans};
use syntax::verbatim;

use super::place::Place;
use crate::indent::{Reindent, space_step, uses_tabs};
use crate::rewrite::split_sent;

pub struct Sent {
    /// Indented to fit, but for its first line, which continues the file's.
    pub text: String,
    /// The length of the comments that it starts with, and of the space after them.
    pub comments_length: usize,
    pub has_decorators: bool,
    pub ends_in_comment: bool,
    pub is_only_comments: bool,
    pub blank_lines_before: usize,
    pub blank_lines_after: usize,
}

/// The file with the sent text put in as it is. Only in its context can a parser tell its strings and comments.
struct Probe {
    outline: Outline,
    /// Those whose spacing is content.
    strings: Spans,
    text: String,
    span: Span,
}

impl Probe {
    fn new(place: &Place, code: &str) -> Result<Self> {
        let Span { start, end } = place.symbol.full();
        let text = [&place.text()[..start], code, &place.text()[end..]].concat();
        let text = if place.lines.terminator() == '\r' { text.replace('\r', "\n") } else { text };
        let outline =
            place.parser.outline(place.language, &text).map_err(|failure| failure.to_error("The new text"))?;
        // A Markdown section's indentation is its meaning.
        let strings = match place.language.is_code() || outline.markup.is_empty() {
            true => verbatim::strings(place.language, &outline, &text),
            false => outline.markup.clone(),
        };
        Ok(Self { outline, strings, text, span: start..start + code.len() })
    }

    fn skip_space(&self, offset: usize) -> usize {
        self.span.end - self.text[offset.min(self.span.end)..self.span.end].trim_start().len()
    }
}

fn balance(code: &str) -> isize {
    code.bytes().map(|byte| isize::from(b"([{".contains(&byte)) - isize::from(b")]}".contains(&byte))).sum()
}

/// The text without the code that shares the definition's lines, if it repeats that.
fn without_neighbours<'a>(place: &Place, mut code: &'a str) -> &'a str {
    code = code.strip_prefix(place.prefix()).unwrap_or(code);
    let own = &place.text()[place.symbol.full()];
    // A closing brace may be the definition's own rather than its neighbour's.
    let is_whole = |rest: &&str| balance(place.suffix()) == 0 || balance(rest) == balance(own);
    code.strip_suffix(place.suffix().trim_end()).filter(is_whole).filter(|rest| !rest.is_empty()).unwrap_or(code)
}

impl Sent {
    pub fn new(place: &Place, sent: &str, replaces: bool) -> Result<Self> {
        let all: Vec<&str> =
            split_sent(sent, place.lines.terminator()).into_iter().map(|(content, _)| content).collect();
        let blank_lines_before = all.iter().take_while(|line| is_blank(line)).count();
        let trailing = all.iter().rev().take_while(|line| is_blank(line)).count();
        let joined = all[blank_lines_before..all.len() - trailing].join("\n");
        let code = joined.trim_ascii();
        let code = if replaces { without_neighbours(place, code) } else { code };
        let probe = Probe::new(place, code)?;

        let mut comments_end = probe.span.start;
        while let Some(comment) = probe.outline.comments.at(comments_end).filter(|_| comments_end < probe.span.end) {
            comments_end = probe.skip_space(comment.end);
        }
        let has_decorators = probe.outline.decorators.contains(comments_end) && comments_end < probe.span.end;
        let is_prefaced = has_decorators || comments_end > probe.span.start;
        let text = fit(place, &probe, indentation(&joined), is_prefaced);
        // Indenting moved every offset, but not the count of what is not space.
        let solid =
            probe.text[probe.span.start..comments_end].bytes().filter(|byte| !byte.is_ascii_whitespace()).count();
        let mut starts = text.bytes().enumerate().filter(|(_, byte)| !byte.is_ascii_whitespace());
        Ok(Self {
            comments_length: starts.nth(solid).map_or(text.len(), |(at, _)| at),
            has_decorators,
            ends_in_comment: probe.outline.comments.contains(probe.span.end - 1),
            is_only_comments: comments_end >= probe.span.end,
            blank_lines_before,
            blank_lines_after: trailing.saturating_sub(1),
            text,
        })
    }
}

fn fit(place: &Place, probe: &Probe, sent_indent: &str, is_prefaced: bool) -> String {
    let code = &probe.text[probe.span.clone()];
    let mut offset = probe.span.start;
    let mark = |line| {
        let is_fixed = offset == probe.span.start || probe.strings.contains(offset - 1);
        offset += str::len(line) + 1;
        (line, is_fixed)
    };
    let lines: Vec<(&str, bool)> = code.split('\n').map(mark).collect();
    let movable = || lines.iter().filter(|(line, is_fixed)| !is_fixed && !is_blank(line)).map(|(line, _)| *line);

    // Only the first line's indentation was left off, if the rest already stand where they should.
    let target = place.indent();
    let shallowest = movable().map(indentation).min_by_key(|indent| indent.len()).unwrap_or("");
    let is_level = is_prefaced
        || movable()
            .next_back()
            .is_some_and(|last| last.trim_start().starts_with(['}', ')', ']']) || last.trim() == "end");
    let is_in_place =
        if is_level { shallowest == target } else { shallowest.len() > target.len() && shallowest.starts_with(target) };
    let from = if sent_indent.is_empty() && is_in_place { target } else { sent_indent };

    let (first, last) = place.numbers();
    let is_code = |number: &usize| *number == first || !place.outline.literals.contains(place.lines.start(*number) - 1);
    let own_lines = || (first..=last).filter(is_code).map(|number| place.lines.line(number));
    let whole_file = || place.lines.range(1, place.lines.count());
    let file_uses_tabs = uses_tabs(own_lines()).or_else(|| uses_tabs(whole_file()));
    let sent_uses_tabs = uses_tabs(movable());
    let is_own_line = |line: &str| own_lines().any(|own| own == line);
    if from == target
        && (sent_uses_tabs.is_none()
            || file_uses_tabs.is_none()
            || sent_uses_tabs == file_uses_tabs
            || movable().take(3).all(is_own_line))
    {
        return code.to_owned();
    }
    let use_tabs = file_uses_tabs.or(sent_uses_tabs).unwrap_or(false);
    let unit = if use_tabs {
        space_step([format!("{from}.").as_str()].into_iter().chain(movable()))
    } else {
        space_step(whole_file())
    };
    let reindent = Reindent::shift(from, target, unit.unwrap_or(4), use_tabs);
    lines
        .iter()
        .map(|&(line, is_fixed)| if is_fixed { line.to_owned() } else { reindent.line(line) })
        .collect::<Vec<_>>()
        .join("\n")
}
