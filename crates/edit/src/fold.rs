//! Text with the differences that a rung of the matching ladder forgives taken out, and the way back.

use std::borrow::Cow;

use base::text::Span;
use base::text::lines::{indentation, without_ending};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Leniency {
    pub line_endings: bool,
    pub trailing_spaces: bool,
    pub indentation: bool,
    pub look_alikes: bool,
}

pub struct Folded<'a> {
    pub text: Cow<'a, str>,
    /// Where it differs from the original: the folded span, and the original one.
    swaps: Vec<([u32; 2], [u32; 2])>,
}

impl<'a> Folded<'a> {
    pub fn new(original: &'a str, terminator: char, leniency: Leniency) -> Self {
        if leniency == Leniency::default() {
            return Self { text: original.into(), swaps: vec![] };
        }
        let (mut text, mut swaps, mut offset) = (String::with_capacity(original.len()), vec![], 0);
        let mut push = |written: &str, folded: &str| {
            if written != folded {
                let span = |start: usize, length: usize| [start as u32, (start + length) as u32];
                swaps.push((span(text.len(), folded.len()), span(offset, written.len())));
            }
            text.push_str(folded);
            offset += written.len();
        };
        for line in original.split_inclusive(terminator) {
            let whole = without_ending(line, terminator);
            let trimmed = if leniency.trailing_spaces { whole.trim_end_matches([' ', '\t']) } else { whole };
            let (indent, content) = trimmed.split_at(if leniency.indentation { indentation(trimmed).len() } else { 0 });
            push(indent, "");
            if leniency.look_alikes && !content.is_ascii() {
                tokens(content).for_each(|token| push(token, &plain(token)));
            } else {
                push(content, content);
            }
            push(&whole[trimmed.len()..], "");
            push(&line[whole.len()..], if line.len() > whole.len() { "\n" } else { "" });
        }
        Self { text: text.into(), swaps }
    }

    /// The tightest original span for a folded one; `None` if it cuts through a character.
    pub fn original(&self, span: Span) -> Option<Span> {
        let map = |offset: usize, passed: usize| {
            let is_inside = self.swaps.get(passed).is_some_and(|([start, _], _)| (*start as usize) < offset);
            let (folded_end, end) =
                passed.checked_sub(1).map_or((0, 0), |last| (self.swaps[last].0[1], self.swaps[last].1[1]));
            (!is_inside).then(|| end as usize + offset - folded_end as usize)
        };
        let before_start = self.swaps.partition_point(|([_, end], _)| *end as usize <= span.start);
        let before_end =
            self.swaps.partition_point(|([start, end], _)| *end as usize <= span.end && (*start as usize) < span.end);
        Some(map(span.start, before_start)?..map(span.end, before_end)?)
    }
}

/// Characters with their accents. Three dots are one token, as an ellipsis is.
pub fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let joins = |character: char| is_combining_mark(character) || ('\u{1160}'..='\u{11ff}').contains(&character);
        let first = if rest.starts_with("...") { 3 } else { rest.chars().next()?.len_utf8() };
        let token;
        (token, rest) =
            rest.split_at(rest[first..].find(|character| !joins(character)).map_or(rest.len(), |at| first + at));
        Some(token)
    })
}

fn plain(token: &str) -> Cow<'_, str> {
    match token {
        _ if token.is_ascii() => token.into(),
        "‘" | "’" | "‚" | "‛" | "′" => "'".into(),
        "“" | "”" | "„" | "‟" | "″" => "\"".into(),
        "‐" | "‑" | "‒" | "–" | "—" | "―" | "−" => "-".into(),
        "…" => "...".into(),
        "\u{a0}" | "\u{2002}" | "\u{2003}" | "\u{2007}" | "\u{2009}" | "\u{200a}" | "\u{202f}" | "\u{3000}" => {
            " ".into()
        }
        _ => token.nfc().collect::<String>().into(),
    }
}
