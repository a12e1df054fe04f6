//! `write_file` for a Word file, which takes Markdown, and a workbook, which takes CSV.

use base::error::{Result, fail};
use base::text::reply::counted;
use documents::MAX_DOCUMENT_BYTES;
use documents::job::{Cells, Edit};
use store::commit::path_state::PathState;
use store::fs::paths::Resolved;
use store::fs::read::read_bytes;

use crate::reply::Reply;
use crate::session::call::Call;
use crate::tools::change::{Action, Change, Changed};

const MAX_LISTED_CELLS: usize = 40;

pub struct DocumentWrite<'a> {
    pub content: &'a str,
    pub range: Option<&'a str>,
    pub has_formulas: bool,
    /// Why a file that exists may not be replaced whole.
    pub keeps_existing: Option<&'static str>,
    pub is_dry_run: bool,
}

fn has_ending(path: &Resolved, ending: &str) -> bool {
    path.real().extension().is_some_and(|own| own.eq_ignore_ascii_case(ending))
}

impl DocumentWrite<'_> {
    pub fn is_for(&self, path: &Resolved) -> bool {
        self.range.is_some() || has_ending(path, "docx") || has_ending(path, "xlsx")
    }

    pub fn run(&self, call: &Call, change: &Change, path: &Resolved) -> Result<Reply<Changed>> {
        let cells = || Cells {
            range: self.range.unwrap_or("").to_owned(),
            csv: self.content.to_owned(),
            has_formulas: self.has_formulas,
        };
        let (outcome, (edited, exists)) = change.commit(|plan| {
            let exists = path.real().symlink_metadata().is_ok();
            let before = if exists { read_bytes(path, MAX_DOCUMENT_BYTES, "edit")? } else { vec![] };
            // An empty file is what some systems make for a new document.
            let edit = match self.keeps_existing {
                _ if self.range.is_some() && documents::is_packed(&before, path.real()) => Edit::Cells(cells()),
                _ if self.range.is_some() && !has_ending(path, "xlsx") => {
                    fail!(InvalidArgument, "range is for an .xlsx workbook, and {path} is none.")
                }
                Some(why) if !before.is_empty() => fail!(Unsupported, "{path} is a binary document that exists. {why}"),
                _ if has_ending(path, "xlsx") => Edit::NewWorkbook(cells()),
                _ => Edit::NewWord(self.content.to_owned()),
            };
            let (old, is_whole) =
                (if matches!(edit, Edit::Cells(_)) { &before[..] } else { &[] }, !matches!(edit, Edit::Cells(_)));
            let mut edited = call.parser().edit_document(path.shown(), old, edit)?;
            plan.write(path, if exists { PathState::file(&before) } else { PathState::Missing }, &edited.bytes)?;
            if is_whole {
                edited.text.clear();
            }
            Ok((edited, exists))
        })?;
        let (count, what) = (edited.text.lines().count(), if exists { "overwritten" } else { "created" });
        let what = if count > 0 {
            format!("{} set", counted(count, "cell"))
        } else if exists && self.range.is_some() {
            "no cell changes".to_owned()
        } else {
            what.to_owned()
        };
        let heading = format!("{path}: {what}{}", if self.is_dry_run { ", if this is run" } else { "" });
        let mut reply =
            outcome.of_paths(&heading, [(path.to_string(), if exists { Action::Edited } else { Action::Created })]);
        let shown = reply.fill(edited.text.lines().take(MAX_LISTED_CELLS), ToString::to_string).len();
        if shown < count {
            reply.note(format!("And {}.", counted(count - shown, "more cell")));
        }
        reply.notes(&edited.remarks);
        Ok(reply.map(|changed| changed.with_remarks(edited.remarks)))
    }
}
