//! The part of a file that a hunk's @@ lines name, as in `@@ class Cart` and `@@ def total(self):`.

use std::ops::RangeInclusive;

use base::error::{Result, fail};
use base::text::lines::{Lines, indentation, is_blank};

pub struct Region {
    /// Where a hunk may start.
    pub lines: RangeInclusive<usize>,
    /// False for a line with nothing indented under it, whose region is the rest of the file.
    pub is_block: bool,
}

/// One for each line at which the anchors, one after the other, have been passed.
pub fn regions(lines: &Lines, anchors: &[&str]) -> Result<Vec<Region>> {
    let mut places: Vec<usize> = vec![];
    for anchor in anchors {
        let all = |fits: &dyn Fn(&str) -> bool| -> Vec<usize> {
            (1..=lines.count()).filter(|&number| fits(lines.line(number).trim())).collect()
        };
        let found = Some(all(&|line| line == *anchor)).filter(|it| !it.is_empty());
        let found = found.unwrap_or_else(|| all(&|line| line.contains(anchor)));
        let next_after = |place: &usize| found.get(found.partition_point(|number| number <= place)).copied();
        places = if places.is_empty() { found.clone() } else { places.iter().filter_map(next_after).collect() };
        if places.is_empty() {
            fail!(NoMatch, "follows '@@ {anchor}', but the file has no such line there, so nothing was changed.");
        }
    }
    Ok(places.into_iter().map(|first| region_at(lines, first)).collect())
}

/// As git has it, a block reaches to the next line beside it that starts with a word, past brackets and comments.
fn region_at(lines: &Lines, first: usize) -> Region {
    let depth = |number: usize| indentation(lines.line(number)).len();
    let is_sibling = |number: usize| {
        depth(number) <= depth(first)
            && lines.line(number).trim_start().starts_with(|it: char| it.is_alphabetic() || it == '_')
    };
    let last = (first + 1..=lines.count()).find(|&number| is_sibling(number)).unwrap_or(lines.count());
    let is_block = (first + 1..=last).any(|number| depth(number) > depth(first) && !is_blank(lines.line(number)));
    Region { lines: first..=if is_block { last } else { lines.count() }, is_block }
}
