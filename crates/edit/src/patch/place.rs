//! Finds each hunk's place in a file by its context, and makes its splices.

use base::deadline::Deadline;
use base::error::{Code, Error, Result, fail};
use base::text::Span;
use base::text::lines::{Lines, without_ending};
use base::text::reply::listed;

use super::anchors::{self, Region};
use super::hunk::{Hunk, Side};
use crate::matching::{Match, Matcher};
use crate::rewrite::rewrite;
use crate::strings::StringFinder;
use crate::{Edit, Splice, nearest};

/// A line number that fits no match chooses the nearest only if the next is this many times as far.
const CLEARLY_NEARER: usize = 3;

struct Placer<'a> {
    lines: &'a Lines<'a>,
    strings: StringFinder<'a>,
    edit: Edit,
    /// The line after the last hunk's first. Hunks are in order, and may share context.
    next_line: usize,
    /// How far the last hunk was from where its header put it.
    drift: isize,
}

/// All hunks are held against the same text, so their order and their numbers need not be right.
pub fn plan(lines: &Lines, path: &str, hunks: &[Hunk], strings: StringFinder, deadline: &Deadline) -> Result<Edit> {
    let mut placer = Placer { lines, strings, edit: Edit::default(), next_line: 1, drift: 0 };
    for (index, hunk) in hunks.iter().enumerate() {
        deadline.check()?;
        let (name, remarks) = (format!("Hunk {} of {path}", index + 1), placer.edit.remarks.len());
        placer.place(hunk, &hunks[index + 1..]).map_err(|error| error.prefixed(format!("{name} ")))?;
        placer.edit.remarks[remarks..].iter_mut().for_each(|remark| *remark = format!("{name} {remark}"));
    }
    Ok(placer.edit)
}

/// Differences that nobody sees, and that so make no match a worse one.
fn is_plain(matcher: &Matcher) -> bool {
    matches!(matcher.ignored, "" | "line endings" | "trailing spaces")
}

impl<'a> Placer<'a> {
    /// The best matches among those whose first line is `within`, and the same at the end of a file whose last line has
    /// no ending, which the patch may not have noticed.
    fn find<'t>(&self, hunk: &Hunk, old: &'t str, new: &'t str, within: &dyn Fn(usize) -> bool) -> Vec<Matcher<'t>>
    where
        'a: 't,
    {
        let lines = self.lines;
        let of = |old, new, is_at_end: bool| {
            let admits =
                |span: &Span| (!is_at_end || span.end == lines.text().len()) && within(lines.number_at(span.start));
            Matcher::of_whole_lines(lines, old, new, self.strings, &admits)
        };
        let is_at_end = hunk.is_at_end || hunk.lacks_final_ending(Side::Old) || hunk.lacks_final_ending(Side::New);
        let mut found = vec![of(old, new, is_at_end)];
        if !lines.text().ends_with(lines.terminator()) && !hunk.lacks_final_ending(Side::Old) {
            found.push(of(without_ending(old, '\n'), without_ending(new, '\n'), true));
        }
        found.retain(|matcher| !matcher.matches.is_empty());
        found
    }

    fn numbers(&self, found: &[Matcher]) -> Vec<usize> {
        found.iter().flat_map(|matcher| &matcher.matches).map(|it| self.lines.number_at(it.span.start)).collect()
    }

    /// The matches that the hunk's @@ line allows.
    fn candidates<'t>(&self, hunk: &Hunk, old: &'t str, new: &'t str) -> Result<Vec<Matcher<'t>>>
    where
        'a: 't,
    {
        let regions = match anchors::regions(self.lines, &hunk.anchors) {
            Err(error) if !hunk.are_anchors_hints => return Err(error),
            regions => regions.unwrap_or_default(),
        };
        let is_under = |number: usize| regions.iter().any(|region| region.lines.contains(&number));
        let mut found = if regions.is_empty() { vec![] } else { self.find(hunk, old, new, &is_under) };
        let is_anchored = !found.is_empty();
        if !is_anchored {
            found = self.find(hunk, old, new, &|_| true);
        }
        let numbers = self.numbers(&found);
        if !is_anchored && !numbers.is_empty() && !hunk.anchors.is_empty() && !hunk.are_anchors_hints {
            let numbers = listed(numbers, 12);
            fail!(NoMatch, "is not under its @@ line, but at line {numbers}, so nothing was changed.");
        }
        let Some(stated) = hunk.line_number.map(|given| given.saturating_add_signed(self.drift)) else {
            // A line that opens no block only says where to start looking.
            let first_after = |region: &Region| numbers.iter().find(|number| region.lines.contains(*number)).copied();
            if is_anchored && regions.iter().all(|region| !region.is_block) {
                let firsts: Vec<_> = regions.iter().filter_map(first_after).collect();
                return Ok(self.find(hunk, old, new, &|number| firsts.contains(&number)));
            }
            return Ok(found);
        };
        if numbers.is_empty() || numbers.contains(&stated) {
            return Ok(found);
        }
        let at_number = self.find(hunk, old, new, &|number| number == stated);
        match at_number.first() {
            None => Ok(found),
            Some(matcher) if is_plain(matcher) && (!is_anchored || is_under(stated)) => Ok(at_number),
            Some(_) => fail!(
                Ambiguous,
                "fits at line {stated} by its number, but at line {} by its {}, so nothing was changed. Add context.",
                listed(numbers, 12),
                if is_anchored && !is_under(stated) { "@@ line's text" } else { "exact text" }
            ),
        }
    }

    fn place(&mut self, hunk: &Hunk, later: &[Hunk]) -> Result<()> {
        let lines = self.lines;
        let (old, new) = (hunk.text(Side::Old), hunk.text(Side::New));
        if hunk.side(Side::Old).next().is_none() || lines.text().is_empty() && old.is_empty() {
            return self.insert(hunk, &new);
        }
        let candidates = self.candidates(hunk, &old, &new);
        if !candidates.as_ref().is_ok_and(|found| found.iter().any(is_plain))
            && let Some(unmarked) = hunk.with_unmarked_context()
            && self.candidates(&unmarked, &unmarked.text(Side::Old), "").is_ok_and(|found| found.iter().any(is_plain))
        {
            return self.place(&unmarked, later);
        }
        let candidates = candidates?;
        let all: Vec<_> =
            candidates.iter().flat_map(|matcher| matcher.matches.iter().map(move |it| (matcher, it))).collect();
        if all.is_empty() {
            return Err(self.missed(without_ending(&old, '\n'), &new));
        }
        let (count, (matcher, found)) = (all.len(), self.choose(hunk, later, all)?);
        let number = lines.number_at(found.span.start);
        if let Some(given) = hunk.line_number {
            if count > 1 && number != given && number != given.saturating_add_signed(self.drift) {
                self.edit
                    .remarks
                    .push(format!("fits several places, and went to line {number}, the nearest to {given}."));
            }
            self.drift = number as isize - given as isize;
        }
        self.next_line = number + 1;
        if lines.text()[found.span.clone()] == old && (old.contains('\n') || self.takes_endings_of(&new)) {
            self.edit.splices.extend(literal_splices(hunk, found.span.start));
        } else {
            self.edit.splices.extend(matcher.splices(found));
            let ignored = Some(matcher.ignored).filter(|it| !matches!(*it, "" | "line endings"));
            self.edit.remarks.extend(ignored.map(|ignored| format!("matched ignoring {ignored}.")));
        }
        Ok(())
    }

    /// Where no old line shows that the patch knows the file's endings: a bare LF must not get into a file with none.
    fn takes_endings_of(&self, new: &str) -> bool {
        let text = self.lines.text();
        new.contains('\r') || !text.contains('\r') || text.matches('\n').count() > text.matches("\r\n").count()
    }

    fn choose<'m, Owner: Copy>(
        &self,
        hunk: &Hunk,
        later: &[Hunk],
        mut matches: Vec<(Owner, &'m Match)>,
    ) -> Result<(Owner, &'m Match)> {
        let number = |(_, found): &(Owner, &Match)| self.lines.number_at(found.span.start);
        if let Some(given) = hunk.line_number {
            let expected = given.saturating_add_signed(self.drift);
            let distance = |found: &(Owner, &Match)| number(found).abs_diff(expected);
            matches.sort_by_key(distance);
            if matches.get(1).is_none_or(|next| distance(next) >= (distance(&matches[0]) * CLEARLY_NEARER).max(1)) {
                return Ok(matches[0]);
            }
            matches.sort_by_key(number);
        }
        if matches.iter().any(|found| number(found) >= self.next_line) {
            matches.retain(|found| number(found) >= self.next_line);
        }
        // As many equal hunks as matches take one each.
        let twins = later.iter().take_while(|other| other.text(Side::Old) == hunk.text(Side::Old)).count();
        if matches.len() > twins + 1 {
            let numbers = listed(matches.iter().map(number), 12);
            fail!(
                Ambiguous,
                "fits at lines {numbers}, so nothing was changed. Add context, or the line number to its @@ line."
            );
        }
        Ok(matches[0])
    }

    /// With no old lines, only the header can say where the new ones go.
    fn insert(&mut self, hunk: &Hunk, new: &str) -> Result<()> {
        let (lines, count) = (self.lines, self.lines.count());
        let after = match hunk.line_number.map(|given| given.saturating_add_signed(self.drift)) {
            _ if lines.text().is_empty() => 0,
            Some(after) if after <= count => after,
            None if hunk.anchors.is_empty() => count,
            _ => fail!(
                InvalidArgument,
                "has no context to place it by, so nothing was changed. Add a line that is next to it."
            ),
        };
        let at = if after == count || lines.text().is_empty() { lines.text().len() } else { lines.start(after + 1) };
        let is_unterminated = at > 0 && !lines.text()[..at].ends_with(lines.terminator());
        let new = if is_unterminated { format!("\n{}", without_ending(new, '\n')) } else { new.to_owned() };
        match self.takes_endings_of(&new) {
            true => self.edit.splices.push(Splice { span: at..at, text: new }),
            false => self.edit.splices.extend(rewrite(lines, at..at, &new)),
        }
        Ok(())
    }

    fn missed(&self, old: &str, new: &str) -> Error {
        let error = Error::new(
            Code::NoMatch,
            format!("was not found, so nothing was changed.\n{}", nearest::explain(self.lines, old)),
        );
        match &Matcher::of_whole_lines(self.lines, new, "", StringFinder::default(), &|_| true).matches[..] {
            [only] if !old.contains(new.trim()) => {
                let number = self.lines.number_at(only.span.start);
                error.remark(format!(
                    "Its new text is already there, at line {number}: this patch may have been applied."
                ))
            }
            _ => error,
        }
    }
}

/// For old lines that stand at `start` byte for byte: the new ones go in byte for byte too, as git would put them.
fn literal_splices(hunk: &Hunk, mut start: usize) -> Vec<Splice> {
    let mut splices = vec![];
    let mut texts = [Side::Old, Side::New]
        .map(|side| hunk.text(side).split_inclusive('\n').map(str::to_owned).collect::<Vec<_>>().into_iter());
    for run in hunk.lines.chunk_by(|one, other| one.side.is_some() == other.side.is_some()) {
        let [old, new] = [Side::Old, Side::New].map(|side| {
            let count = run.iter().filter(|line| line.side.is_none_or(|own| own == side)).count();
            texts[side as usize].by_ref().take(count).collect::<String>()
        });
        let span = start..start + old.len();
        start = span.end;
        splices.extend((old != new).then_some(Splice { span, text: new }));
    }
    splices
}
