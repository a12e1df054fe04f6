//! Decides which characters of a document's text go, and whose formatting each new piece of text takes.

use std::collections::BTreeMap;

use base::text::Span;
use base::text::reply::shorten;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::paragraphs::Paragraph;
use crate::output::Failure;
use crate::xml::check_writable;

pub struct Plan {
    pub is_deleted: Vec<bool>,
    /// By the offset of the character whose formatting they take: what comes before it, and what after.
    pub additions: BTreeMap<usize, (String, String)>,
    /// Where each piece of the text starts, and whether it is raised, lowered, struck or hidden.
    pieces: BTreeMap<usize, bool>,
}

pub fn refusal(text: &str, why: &str) -> Failure {
    Failure::Refused(format!("\"{}\" {why}, so nothing was changed", shorten(text.trim(), 60)))
}

fn words(text: &str) -> Vec<&str> {
    let mut rest = text;
    std::iter::from_fn(|| {
        let first = rest.chars().next()?;
        let end = if first.is_alphanumeric() {
            rest.find(|it: char| !it.is_alphanumeric()).unwrap_or(rest.len())
        } else {
            first.len_utf8()
        };
        let word;
        (word, rest) = rest.split_at(end);
        Some(word)
    })
    .collect()
}

impl Plan {
    /// `text` is that of the `paragraphs`. Each splice is a whole match with its replacement.
    pub fn new(text: &str, paragraphs: &[&Paragraph], splices: &[(Span, String)]) -> Result<Self, Failure> {
        let (mut starts, mut pieces, mut start) = (vec![], BTreeMap::new(), 0);
        for paragraph in paragraphs {
            starts.push(start);
            pieces.extend(paragraph.pieces.iter().map(|piece| (start + piece.span.start, piece.is_marked)));
            start += paragraph.text.len() + 1;
        }
        let mut plan = Self { is_deleted: vec![false; text.len()], additions: BTreeMap::new(), pieces };
        for (span, new) in splices {
            check_writable(new)?;
            let (old, new) = (&text[span.clone()], new.replace("\r\n", "\n").replace('\r', "\n"));
            let covered = &paragraphs[starts.partition_point(|it| *it <= span.start).saturating_sub(1)
                ..starts.partition_point(|it| *it < span.end.max(span.start + 1))];
            if covered.windows(2).any(|pair| pair[0].node.parent() != pair[1].node.parent())
                && old.matches('\n').count() != new.matches('\n').count()
            {
                return Err(refusal(
                    old,
                    "runs over several cells, boxes, slides or headers, between which no line can come or go",
                ));
            }
            let (old_words, new_words, mut at) = (words(old), words(&new), span.start);
            for step in capture_diff_slices(Algorithm::Myers, &old_words, &new_words) {
                let (end, added) =
                    (at + old_words[step.old_range()].concat().len(), new_words[step.new_range()].concat());
                match added.strip_suffix('\n') {
                    _ if step.tag() == DiffTag::Equal => {}
                    // New paragraphs go on from the one that the match has before them.
                    Some(lines) if at == end && at > span.start && text[..at].ends_with('\n') => {
                        plan.add(text, at - 1..at - 1, &format!("\n{lines}"))
                    }
                    _ => plan.replace(text, at..end, &added),
                }
                at = end;
            }
        }
        Ok(plan)
    }

    /// The pieces at both ends that stay the same are kept, so that `m²` to `m3` changes only what is raised.
    fn replace(&mut self, text: &str, mut span: Span, mut new: &str) {
        let kept = self.pieces.range(span.clone()).rfind(|(at, _)| new.starts_with(&text[span.start..**at]));
        if let Some((&at, _)) = kept {
            (new, span.start) = (&new[at - span.start..], at);
        }
        if let Some((&at, _)) =
            self.pieces.range(span.clone()).find(|(at, _)| **at > span.start && new.ends_with(&text[**at..span.end]))
        {
            (new, span.end) = (&new[..new.len() - (span.end - at)], at);
        }
        self.add(text, span, new);
    }

    fn add(&mut self, text: &str, span: Span, new: &str) {
        self.is_deleted[span.clone()].fill(true);
        if new.is_empty() {
            return;
        }
        let (before, after) = (text[..span.start].char_indices().next_back(), text[span.start..].chars().next());
        let joins_next = after.is_some_and(|it| !it.is_whitespace()) && !new.ends_with(char::is_whitespace);
        let replaced =
            || text[span.clone()].char_indices().filter(|(_, it)| *it != '\n').map(|(at, it)| (span.start + at, it));
        let is_plain = |(at, it): &(usize, char)| {
            !it.is_whitespace() && self.pieces.range(..=*at).next_back().is_none_or(|(_, is_marked)| !is_marked)
        };
        match (replaced().find(is_plain).or(replaced().next()), before) {
            (Some((first, _)), _) => self.additions.entry(first).or_default().0 += new,
            // A new last paragraph.
            (None, Some((end, '\n'))) if after.is_none() => {
                self.add(text, end..end, &format!("\n{}", new.trim_end_matches('\n')))
            }
            (None, Some((last, character))) if character != '\n' && !(character.is_whitespace() && joins_next) => {
                self.additions.entry(last).or_default().1 += new
            }
            (None, _) => self.additions.entry(span.end).or_default().0 += new,
        }
    }

    /// What becomes of `text`, which starts at `start` in the whole.
    pub fn result_at(&self, text: &str, start: usize) -> String {
        let mut result = String::new();
        for (at, character) in text.char_indices() {
            let added = self.additions.get(&(start + at));
            result.extend(added.map(|(before, _)| &**before));
            if !self.is_deleted[start + at] {
                result.push(character);
            }
            result.extend(added.map(|(_, after)| &**after));
        }
        result
    }

    pub fn result(&self, text: &str) -> String {
        self.result_at(text, 0)
    }

    pub fn touches(&self, span: Span) -> bool {
        self.is_deleted[span.clone()].contains(&true) || self.additions.range(span).next().is_some()
    }
}
