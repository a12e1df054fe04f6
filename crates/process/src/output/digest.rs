//! Fits output into a reply: its head, its tail, and the lines between that look like failures.

use std::collections::BTreeMap;

use base::text::reply::{length, shorten};

use super::failures::{failures, suspects};
use super::text::{Line, Text};

const MAX_LINE_CHARACTERS: usize = 400;
const GAP_CHARACTERS: usize = 36;
const LINES_BEFORE_FAILURE: usize = 3;
const LINES_AFTER_FAILURE: usize = 16;
const MAX_FAILURES: usize = 40;

struct Choice<'a> {
    lines: BTreeMap<usize, &'a str>,
    room: usize,
}

impl<'a> Choice<'a> {
    /// Takes lines until they would leave less room than `keep`.
    fn take(&mut self, lines: impl Iterator<Item = Line<'a>>, keep: usize) {
        for (number, line) in lines {
            if self.lines.contains_key(&number) {
                continue;
            }
            let is_apart = !self.lines.contains_key(&(number - 1)) && !self.lines.contains_key(&(number + 1));
            let cost = length(&shorten(line, MAX_LINE_CHARACTERS)) + 1 + if is_apart { GAP_CHARACTERS } else { 0 };
            if cost + keep > self.room {
                return;
            }
            self.room -= cost;
            self.lines.insert(number, line);
        }
    }
}

/// The lines from `from` on, within `room` characters, and whether any were left out or shortened.
pub fn digest(text: &Text, from: usize, room: usize) -> (String, bool) {
    let (whole, next) = page(text.lines_from(from), from, room, false);
    if next.is_none() {
        return (whole, false);
    }
    let mut choice = Choice { lines: BTreeMap::new(), room };
    let tail = || text.lines_backwards().take_while(|(number, _)| *number >= from);
    choice.take(text.lines_from(from), room * 88 / 100);
    choice.take(tail(), room * 62 / 100);
    let found: Vec<Line> = failures(text, from).take(MAX_FAILURES).collect();
    choice.take(found.iter().copied(), room * 35 / 100);
    for (number, _) in found {
        let start = number.saturating_sub(LINES_BEFORE_FAILURE).max(from);
        choice.take(text.lines_from(start).take_while(|(at, _)| *at <= number + LINES_AFTER_FAILURE), room / 10);
    }
    choice.take(suspects(text, from).take(MAX_FAILURES), room / 10);
    // Filling the reply with more of a passing run would only cost tokens.
    choice.take(tail(), room * 4 / 10);

    let (mut rows, mut expected) = (vec![], from);
    for (number, line) in choice.lines {
        rows.extend((number > expected).then(|| format!("--- lines {expected}-{} not shown", number - 1)));
        rows.push(shorten(line, MAX_LINE_CHARACTERS).into_owned());
        expected = number + 1;
    }
    (rows.join("\n"), true)
}

/// As many of `lines` as fit, and the number of the first that does not.
pub fn page<'a>(
    lines: impl Iterator<Item = Line<'a>>,
    mut expected: usize,
    mut room: usize,
    numbered: bool,
) -> (String, Option<usize>) {
    let mut rows = vec![];
    for (number, line) in lines {
        let row = match numbered {
            true => format!("{number}: {}", shorten(line, MAX_LINE_CHARACTERS * 2)),
            false if number > expected => {
                format!("--- lines {expected}-{} were dropped to save memory\n{line}", number - 1)
            }
            false => line.to_owned(),
        };
        if length(&row) >= room {
            // Paging must move on, even under a reply limit smaller than a line.
            let is_first = rows.is_empty();
            rows.extend(is_first.then(|| shorten(&row, room).into_owned()));
            return (rows.join("\n"), Some(number + usize::from(is_first)));
        }
        (room, expected) = (room - length(&row) - 1, number + 1);
        rows.push(row);
    }
    (rows.join("\n"), None)
}
