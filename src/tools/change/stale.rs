//! Catches line numbers that no longer mean what the client takes them to.

use base::error::{Result, fail};
use base::text::lines::Lines;
use edit::lines::Target;
use store::commit::workspace_edit::modified;
use store::fs::paths::Resolved;

use super::transaction::Change;
use crate::session::shown::Shown;

impl Change<'_> {
    pub fn check_fresh(&self, path: &Resolved, lines: &Lines, target: Target) -> Result<()> {
        let call = self.call;
        let cause = if call.earlier_shifts.iter().any(|shifts| shifts.moves(path.real(), target)) {
            "An edit sent together with this one moved those lines"
        } else if !call.connection.views.lock().is_fresh(path.real(), lines, modified(path.real()), target) {
            // The reply shows the lines anew, but calls that are already on their way have not seen it.
            call.shifts.add_all(path.real());
            call.note_shown(Shown::of(path, lines.text()).located([target.shown_range(lines)]));
            "Those lines changed or moved since the file was last shown"
        } else {
            return Ok(());
        };
        let shown_through = *target.shown_range(lines).end();
        let rest = match target.last.map(|last| last.min(lines.count())).filter(|last| *last > shown_through) {
            Some(last) => format!(
                "\n--- Read the rest first: read_file offset={} length={}",
                shown_through + 1,
                last - shown_through
            ),
            None => String::new(),
        };
        fail!(
            Conflict,
            "{cause}, so {path} was not edited. Check the numbers and send it again. It now reads:\n{}{rest}",
            target.show(lines)
        )
    }
}
