//! Refuses a write that would erase what the client has not seen, or that holds a slip in the place of the file's text.

use std::collections::HashSet;

use base::error::{Code, Error, Result, fail};
use base::text::lines::{Lines, is_blank};
use base::text::reply::{counted, listed, shorten};
use base::text::secrets::mask_if_credentials;
use edit::diff::Diff;
use edit::slips::{self, Slip};
use store::commit::workspace_edit::Rewrite;
use store::fs::paths::Resolved;

use super::transaction::Change;
use crate::session::sights::Mark;
use crate::session::views::LineRange;

const MAX_SHOWN_LINES: usize = 30;
const MAX_LINE_CHARACTERS: usize = 200;

/// What a call replaces whole, without quoting it.
pub enum Replaced {
    /// With `is_meant`, the caller has said that it replaces a file, and so may replace one that it was never shown.
    File {
        is_meant: bool,
    },
    Definition(LineRange),
}

impl Change<'_> {
    fn is_guarded(&self) -> bool {
        self.call.is_from_model() && !self.force
    }

    pub(super) fn check_slips(&self, rewrite: &Rewrite) -> Result<()> {
        if !self.is_guarded() || !self.writes_sent_text {
            return Ok(());
        }
        let (path, diff) = (&rewrite.path, rewrite.diff());
        let Some((slip, number)) = slips::find(&diff, path.shown()) else { return Ok(()) };
        let what = match slip {
            Slip::Placeholder(count) => format!("a placeholder in the place of {}", counted(count, "line")),
            Slip::Header => "the header of one of this server's replies".to_owned(),
            Slip::Remark => "a remark from one of this server's replies".to_owned(),
            Slip::LineNumbers => "numbered as this server's replies are".to_owned(),
            Slip::Abridged => "cut or hidden as this server's reply showed it".to_owned(),
        };
        let removed: Vec<_> = diff.changes.iter().flat_map(|run| run.old.clone()).collect();
        let lost = if matches!(slip, Slip::Placeholder(_)) { show(path, &diff.old, &removed).0 } else { String::new() };
        let line = shorten(diff.new.line(number).trim(), MAX_LINE_CHARACTERS);
        Err(Error::new(
            Code::InvalidArgument,
            format!("{path} was not changed: its new line {number} is {what}: {line}{lost}"),
        )
        .remark("Send the file's own text, or only the changed part with search_replace. If that line is meant, use write_file with force."))
    }

    /// `diff` is the whole file's.
    pub fn check_seen(&self, path: &Resolved, diff: &Diff, replaced: Replaced) -> Result<()> {
        // The commit refuses the server's own files, whatever was seen of them.
        if !self.is_guarded() || self.call.resolver().own_places().iter().any(|own| path.real().starts_with(own)) {
            return Ok(());
        }
        let (old, mut sights) = (&diff.old, self.call.connection.sights.lock());
        let known = sights.of(path.real(), old.text());
        let (numbers, what) = match &replaced {
            Replaced::File { .. } => (1..=old.count(), path.to_string()),
            Replaced::Definition(lines) => (lines.clone(), format!("That definition in {path}")),
        };
        let inside = &known[numbers.start() - 1..*numbers.end()];
        let was_shown =
            inside.iter().any(|line| !matches!(line.mark, Mark::Unshown | Mark::Written) || line.follows_gap);
        let added = diff.changes.iter().flat_map(|run| run.new.clone());
        let moved: HashSet<_> = added.map(|index| diff.new.line(index + 1).trim()).collect();
        let is_lost = |index: &usize| {
            let line = old.line(index + 1);
            !known[*index].mark.is_known()
                && !is_blank(line)
                && (known[*index].mark == Mark::Changed || !moved.contains(line.trim()))
        };
        let lost: Vec<_> = diff.changes.iter().flat_map(|run| run.old.clone()).filter(is_lost).collect();
        // Where the new text would bring back lines that another program has removed.
        let refilled = diff.changes.iter().filter(|run| run.new.len() > run.old.len());
        let gaps: Vec<_> =
            refilled.flat_map(|run| run.old.start..=run.old.end).filter(|at| known[*at].follows_gap).collect();
        let is_unasked = matches!(replaced, Replaced::File { is_meant: false });
        if gaps.is_empty() && (lost.is_empty() || !was_shown && !is_unasked) {
            if !self.dry_run {
                // The client has sent the lines that stay, too.
                let is_replaced = |number: &usize| {
                    let next = diff.changes.partition_point(|run| run.old.end < *number);
                    diff.changes.get(next).is_some_and(|run| run.old.start < *number)
                };
                let unread =
                    numbers.filter(|it| known[it - 1].mark != Mark::Seen && !is_replaced(it)).map(|it| it..=it);
                sights.mark(path.real(), old.text(), Mark::Written, unread);
            }
            return Ok(());
        }

        let has_changed = !gaps.is_empty() || lost.iter().any(|index| known[*index].mark == Mark::Changed);
        let (why, way_out) = match (has_changed, was_shown) {
            (true, _) => {
                ("has changed since it was shown", "Read it again, or change only your part with search_replace.")
            }
            (false, true) => {
                ("was shown only in part", "Read all of it, or change only your part with search_replace.")
            }
            (false, false) => {
                ("exists, and you have not read it", "Pass mode=overwrite to replace it, or mode=append.")
            }
        };
        if lost.is_empty() {
            let places = listed(gaps.iter().map(|index| index + 1), 5);
            fail!(
                Conflict,
                "{what} {why}, so it was not replaced. Lines were removed above line {places}.\n--- {way_out}"
            );
        }
        let (rows, shown) = show(path, old, &lost);
        // Calls that are already on their way have not seen this reply, but they were no less blind before it.
        if was_shown {
            sights.mark(path.real(), old.text(), Mark::Seen, shown);
        }
        Err(Error::new(Code::Conflict, format!("{what} {why}, so it was not replaced.{rows}")).remark(way_out))
    }
}

/// The lines with these indexes as rows of a reply, and those of them that the rows show whole.
fn show(path: &Resolved, old: &Lines, indexes: &[usize]) -> (String, Vec<LineRange>) {
    let text = mask_if_credentials(path.real(), old.text());
    let (lines, mut whole) = (Lines::new(&text), vec![]);
    let mut rows = format!("\nThis would be lost, {} in all:", counted(indexes.len(), "line"));
    for number in indexes.iter().take(MAX_SHOWN_LINES).map(|index| index + 1) {
        let line = shorten(lines.line(number), MAX_LINE_CHARACTERS);
        whole.extend((line == old.line(number)).then_some(number..=number));
        rows += &format!("\n{number}: {line}");
    }
    (rows, whole)
}
