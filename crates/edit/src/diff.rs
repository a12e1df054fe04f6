//! Line diffs, from `similar`, in bounded time.

use std::collections::HashMap;
use std::hash::Hash;
use std::path::Path;
use std::time::{Duration, Instant};

use base::text::Span;
use base::text::lines::Lines;
use base::text::reply::shorten_around;
use base::text::secrets::{is_credential_file, mask_file};
use similar::{Algorithm, DiffTag};

/// Past this the diff is coarser, and still right.
const TIME: Duration = Duration::from_millis(500);
const MAX_LINE_CHARACTERS: usize = 200;

/// A run of items, as indexes into each side.
#[derive(Clone, Debug)]
pub struct Run {
    pub old: Span,
    pub new: Span,
    pub is_equal: bool,
}

/// Equal and differing runs in turn, covering both sides.
pub fn runs<Item: Hash + Eq>(old: &[Item], new: &[Item]) -> Vec<Run> {
    let mut numbers = HashMap::with_capacity(old.len());
    let mut number_of = |item| {
        let next = numbers.len();
        *numbers.entry(item).or_insert(next)
    };
    let old: Vec<_> = old.iter().map(&mut number_of).collect();
    runs_of_numbers(&old, &new.iter().map(number_of).collect::<Vec<_>>())
}

/// Not generic, since the library's code is large, and would be compiled again for each type of item in each crate.
fn runs_of_numbers(old: &[usize], new: &[usize]) -> Vec<Run> {
    let mut runs: Vec<Run> = vec![];
    let (mut old_end, mut new_end) = (0, 0);
    for operation in similar::capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(Instant::now() + TIME)) {
        let (old, new) =
            (old_end..old_end + operation.old_range().len(), new_end..new_end + operation.new_range().len());
        (old_end, new_end) = (old.end, new.end);
        let is_equal = operation.tag() == DiffTag::Equal;
        match runs.last_mut().filter(|last| last.is_equal == is_equal) {
            Some(last) => (last.old.end, last.new.end) = (old.end, new.end),
            None => runs.push(Run { old, new, is_equal }),
        }
    }
    runs
}

/// The share of two texts' words that they have in common, in thousandths.
pub fn likeness(old: &str, new: &str) -> usize {
    let [old, new] = [old, new].map(|text| text.split_whitespace().collect::<Vec<_>>());
    let shared: usize = runs(&old, &new).iter().filter(|run| run.is_equal).map(|run| run.old.len()).sum();
    (2000 * shared).checked_div(old.len() + new.len()).unwrap_or(1000)
}

/// How two texts differ, line endings aside.
pub struct Diff<'a> {
    pub old: Lines<'a>,
    pub new: Lines<'a>,
    pub changes: Vec<Run>,
}

impl<'a> Diff<'a> {
    pub fn new(old: &'a str, new: &'a str) -> Self {
        let (old, new) = (Lines::new(old), Lines::new(new));
        // Most edits are small, and the lines around them need not be collected.
        let shared = old.count().min(new.count());
        let head = (1..=shared).take_while(|&number| old.line(number) == new.line(number)).count();
        let tail =
            (0..shared - head).take_while(|back| old.line(old.count() - back) == new.line(new.count() - back)).count();
        let middle = |lines: &Lines<'a>| lines.range(head + 1, lines.count() - tail).collect::<Vec<_>>();
        let shift = |span: Span| span.start + head..span.end + head;
        let changes = runs(&middle(&old), &middle(&new)).into_iter().filter(|run| !run.is_equal);
        Self { changes: changes.map(|run| Run { old: shift(run.old), new: shift(run.new), ..run }).collect(), old, new }
    }

    /// At most `most` rows for the file at `path`. A credential file's values are hidden.
    pub fn rows(&self, path: &Path, most: usize) -> Vec<String> {
        if !is_credential_file(path) {
            return self.plain_rows(most);
        }
        let [old, new] = [&self.old, &self.new].map(|lines| mask_file(lines.text()));
        Diff { old: Lines::new(&old), new: Lines::new(&new), changes: self.changes.clone() }.plain_rows(most)
    }

    /// With a line of context around each change. Kept and added lines have their new numbers; removed ones have
    /// spaces there, so that their text lines up.
    fn plain_rows(&self, most: usize) -> Vec<String> {
        let (mut rows, mut shown_through) = (vec![], 0);
        let per_side = (most / 2 / self.changes.len().max(1)).max(4);
        for (position, Run { old, new, .. }) in self.changes.iter().enumerate() {
            if rows.len() >= most {
                rows.push(format!(
                    "--- {} more changed places, from line {}.",
                    self.changes.len() - position,
                    new.start + 1
                ));
                break;
            }
            let pairs = self.old.line(old.start + 1).bytes().zip(self.new.line(new.start + 1).bytes());
            let focus = pairs.take_while(|(left, right)| left == right).count();
            let short = |line: &str, focus: usize| {
                shorten_around(line, focus.min(line.len()), MAX_LINE_CHARACTERS).into_owned()
            };
            let numbered =
                |mark, number: usize, focus| format!("{mark}{number}: {}", short(self.new.line(number), focus));
            rows.extend((new.start > shown_through).then(|| numbered(' ', new.start, 0)));
            let gutter = " ".repeat(format!("{}: ", new.start + 1).len());
            abridge(&mut rows, old, per_side, |index| format!("-{gutter}{}", short(self.old.line(index + 1), focus)));
            abridge(&mut rows, new, per_side, |index| numbered('+', index + 1, focus));
            shown_through = new.end + 1;
            rows.extend((new.end < self.new.count()).then(|| numbered(' ', new.end + 1, 0)));
        }
        rows
    }
}

fn abridge(rows: &mut Vec<String>, lines: &Span, most: usize, row: impl Fn(usize) -> String) {
    if lines.len() <= most + 1 {
        return rows.extend(lines.clone().map(row));
    }
    rows.extend(lines.clone().take(most - 1).map(&row));
    rows.extend([format!("… {} more lines", lines.len() - most), row(lines.end - 1)]);
}
