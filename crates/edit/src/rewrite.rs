//! Turns "this span becomes that text" into the smallest splices, so that every line which stays keeps its
//! bytes, and each new line takes its neighbour's ending.

use base::text::Span;
use base::text::lines::{Lines, without_ending};

use super::Splice;
use super::diff::runs;

/// Each line as its content and its ending. The last has no ending, and may be empty.
pub fn split(text: &str, terminator: char) -> Vec<(&str, &str)> {
    let mut lines: Vec<_> =
        text.split_inclusive(terminator).map(|line| line.split_at(without_ending(line, terminator).len())).collect();
    if lines.last().is_none_or(|(_, ending)| !ending.is_empty()) {
        lines.push(("", ""));
    }
    lines
}

/// The lines of text that a caller sent, for a file whose lines end with `terminator`.
pub fn split_sent(text: &str, terminator: char) -> Vec<(&str, &str)> {
    split(text, if text.contains('\n') { '\n' } else { terminator })
}

pub fn rewrite(lines: &Lines, span: Span, new_text: &str) -> Vec<Splice> {
    let old = split(&lines.text()[span.clone()], lines.terminator());
    let new = split_sent(new_text, lines.terminator());
    if old.len() == 1 && new.len() == 1 {
        return trimmed(lines.text(), span, new_text).into_iter().collect();
    }
    let (last_line, last_ending) = (old[old.len() - 1].0, lines.ending_near(lines.number_at(span.end)));
    let mut neighbour = lines.ending_near(lines.number_at(span.start));
    let (mut splices, mut offset) = (vec![], span.start);
    for run in runs(&keys(&old), &keys(&new)) {
        let (old, new) = (&old[run.old], &new[run.new]);
        let length: usize = old.iter().map(|(content, ending)| content.len() + ending.len()).sum();
        if !run.is_equal {
            let mut text = String::new();
            for (index, (content, ending)) in new.iter().enumerate() {
                // The span stops short of its last line's ending, which that line keeps if it stays.
                let is_last_line = *content == last_line && !content.is_empty();
                neighbour = last_ending.filter(|_| is_last_line).or(ending_of(old.get(index))).or(neighbour);
                text.extend([*content, if ending.is_empty() { "" } else { neighbour.unwrap_or(ending) }]);
            }
            splices.extend(trimmed(lines.text(), offset..offset + length, &text));
        }
        neighbour = ending_of(old.last()).or(neighbour);
        offset += length;
    }
    splices
}

fn ending_of<'a>(line: Option<&(&'a str, &'a str)>) -> Option<&'a str> {
    line.map(|(_, ending)| *ending).filter(|ending| !ending.is_empty())
}

fn keys<'a>(lines: &[(&'a str, &str)]) -> Vec<(&'a str, bool)> {
    lines.iter().map(|(content, ending)| (*content, ending.is_empty())).collect()
}

/// The splice without what its two sides share at their ends; `None` if they are the same.
fn trimmed(text: &str, span: Span, new: &str) -> Option<Splice> {
    let old = &text[span.clone()];
    let head = old.floor_char_boundary(old.bytes().zip(new.bytes()).take_while(|(left, right)| left == right).count());
    let (old, new) = (&old[head..], &new[head..]);
    let shared = old.bytes().rev().zip(new.bytes().rev()).take_while(|(left, right)| left == right).count();
    let tail = old.len() - old.ceil_char_boundary(old.len() - shared);
    (old != new).then(|| Splice { span: span.start + head..span.end - tail, text: new[..new.len() - tail].to_owned() })
}
