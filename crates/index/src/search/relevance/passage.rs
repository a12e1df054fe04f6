//! The lines of a long definition that best answer a question.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use base::text::lines::Lines;
use base::text::reply::length;
use base::text::terms::{Splitter, identifiers};

use super::question::{Question, shared_ending};
use crate::catalog::Definition;

const NEAR_NAMED_LINES: usize = 8;
/// A longer line is shortened when it is shown.
pub const MAX_LINE_CHARACTERS: usize = 160;

/// The characters that some lines take in a reply.
pub fn size(lines: &Lines, numbers: RangeInclusive<usize>) -> usize {
    numbers.map(|number| length(lines.line(number)) + 2).sum()
}

/// All of a definition that fits. Otherwise its first line, and the run of lines with most of the question's words,
/// or around a line that the question names.
pub fn best_lines(
    question: &Question,
    path: &str,
    lines: &Lines,
    entry: &Definition,
    room: usize,
) -> Vec<RangeInclusive<usize>> {
    let size = |number: usize| length(lines.line(number)).min(MAX_LINE_CHARACTERS) + 2;
    let all = entry.start_line..=entry.end_line;
    if all.clone().map(size).sum::<usize>() <= room {
        return vec![all];
    }
    let (asked, mut splitter) =
        (question.concepts.iter().map(|it| it.forms[0].0).collect::<HashSet<_>>(), Splitter::default());
    let named: Vec<_> =
        question.places.iter().filter(|it| shared_ending(&it.path, path) > 0).filter_map(|it| it.line).collect();
    let mut worth = |number: usize| {
        let nearness: usize = named.iter().map(|line| NEAR_NAMED_LINES.saturating_sub(line.abs_diff(number))).sum();
        let terms = identifiers(lines.line(number)).flat_map(|(_, it)| splitter.terms(it).to_vec());
        terms.filter(|term| asked.contains(term)).collect::<HashSet<_>>().len().pow(2) + 100 * nearness
    };
    let worths: Vec<_> = all.clone().map(&mut worth).collect();
    let (mut first, mut used, mut sum, mut best) = (entry.start_line, size(entry.line) + 80, 0, None);
    for last in all {
        (used, sum) = (used + size(last), sum + worths[last - entry.start_line]);
        while used > room && first < last {
            (used, sum, first) = (used - size(first), sum - worths[first - entry.start_line], first + 1);
        }
        // Of equal runs, a fuller one is better, and then one that holds the definition's head.
        let merit = (sum + usize::from((first..=last).contains(&entry.line)) * 2, last - first);
        if best.as_ref().is_none_or(|(known, _)| merit > *known) {
            best = Some((merit, first..=last));
        }
    }
    let run = best.map_or(entry.line..=entry.line, |(_, run)| run);
    let mut runs: Vec<_> =
        (!run.contains(&entry.line)).then_some(entry.line..=entry.line).into_iter().chain([run]).collect();
    runs.sort_by_key(|run| *run.start());
    runs
}
