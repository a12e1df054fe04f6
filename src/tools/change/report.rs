//! The reply to a change: the line delta, a short diff, the undo id, and any new syntax error.

use base::parallel;
use base::text::reply::{counted, listed};
use edit::diff::Diff;
use lsp::diagnostics::Caused;
use schemars::JsonSchema;
use serde::Serialize;
use store::commit::record::Summary;
use store::commit::workspace_edit::{Rewrite, WorkspaceEdit};

use super::syntax_errors::{NewError, SYNTAX_TIME, new_errors};
use super::type_errors::{MAX_TYPE_ERRORS, caused_by, unchecked_remark};
use crate::reply::{Reply, marked};
use crate::session::call::Call;
use crate::session::sights::Origin;

const MAX_SYNTAX_ERRORS: usize = 6;
const MAX_DIFF_ROWS: usize = 40;
const MAX_PREVIEW_ROWS: usize = 160;
/// Past this many files, the rest are listed without a diff.
const MAX_DIFFED_FILES: usize = 8;
const MAX_LISTED_FILES: usize = 40;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Edited,
    Created,
    Deleted,
    Moved,
    Copied,
    Restored,
}

#[derive(Serialize, JsonSchema)]
struct ChangedFile {
    path: String,
    action: Action,
    #[serde(skip_serializing_if = "Option::is_none")]
    lines_before: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lines_after: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
pub struct Changed {
    /// Absent after a dry run, if nothing changed, or if the change cannot be undone
    #[serde(skip_serializing_if = "Option::is_none")]
    undo_id: Option<String>,
    /// What changed, or would change in a dry run
    files: Vec<ChangedFile>,
    /// Those that the change introduced
    syntax_errors: Vec<NewError>,
    remarks: Vec<String>,
    /// Those that the change caused, if a language server was running
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(default)]
    type_errors: Vec<NewError>,
}

impl ChangedFile {
    fn without_lines(path: String, action: Action) -> Self {
        Self { path, action, lines_before: None, lines_after: None }
    }
}

impl Changed {
    pub fn with_remarks(self, remarks: Vec<String>) -> Self {
        Self { remarks, ..self }
    }
}

pub struct Outcome<'a> {
    pub(super) call: &'a Call,
    pub summary: Option<Summary>,
    pub(super) dry_run: bool,
    pub(super) checks_types: bool,
    pub(super) writes_sent_text: bool,
}

fn delta(diff: &Diff) -> String {
    let (before, after) = (diff.old.count(), diff.new.count());
    format!("{before} → {after} lines ({:+})", after as isize - before as isize)
}

impl Outcome<'_> {
    /// With no rows yet.
    fn reply(&self) -> Reply {
        let state = match &self.summary {
            _ if self.dry_run => "Dry run: nothing was written.".to_owned(),
            None => "Nothing changed.".to_owned(),
            Some(summary) if summary.can_undo => format!("Undo id: {}.", summary.id),
            Some(_) => "This cannot be undone.".to_owned(),
        };
        let mut reply = Reply::new(self.call);
        reply.closing = Some(format!("{state} Workspace: {}", self.call.resolver().workspace().display()));
        reply
    }

    fn undo_id(&self) -> Option<String> {
        self.summary.as_ref().filter(|summary| summary.can_undo).map(|summary| summary.id.clone())
    }

    /// For a change that has no diff to show.
    pub fn of_paths(&self, text: &str, paths: impl IntoIterator<Item = (String, Action)>) -> Reply<Changed> {
        let files = paths.into_iter().filter(|_| self.summary.is_some() || self.dry_run);
        let files = files.map(|(path, action)| ChangedFile::without_lines(path, action)).collect();
        let mut reply = self.reply();
        reply.row(text);
        reply.with(Changed {
            undo_id: self.undo_id(),
            files,
            syntax_errors: vec![],
            remarks: vec![],
            type_errors: vec![],
        })
    }

    /// Records how the change moved lines, for the staleness check of later edits.
    pub fn note_shifts(&self, rewrite: &Rewrite, diff: &Diff) {
        if !self.dry_run {
            self.call.shifts.add(rewrite.path.real(), diff);
            self.call.connection.views.lock().edited(rewrite.path.real(), diff, rewrite.modified);
            if self.call.is_from_model() {
                let origin = match self.summary.as_ref().and_then(|summary| summary.undoes.as_ref()) {
                    Some(_) => Origin::Restored,
                    None if self.writes_sent_text => Origin::Typed,
                    None => Origin::Derived,
                };
                self.call.connection.sights.lock().edited(rewrite.path.real(), diff, origin);
            }
        }
    }

    /// Checks the edit's result, and replies with its diffs and the errors that it has caused.
    pub fn of_edit(&self, edit: &WorkspaceEdit, mut remarks: Vec<String>) -> Reply<Changed> {
        let (rewrites, deadline) = (&edit.rewrites, self.call.deadline.within(SYNTAX_TIME));
        let (diffs, errors): (Vec<_>, Vec<_>) =
            parallel::map(rewrites, |it| (it.diff(), new_errors(self.call, it, &deadline))).into_iter().unzip();
        rewrites.iter().zip(&diffs).for_each(|(rewrite, diff)| self.note_shifts(rewrite, diff));
        let mut reply = self.reply();
        let files = self.describe(edit, &diffs, &mut reply);
        let (syntax_errors, type_errors) = self.errors(edit, errors, &mut remarks);
        let note = |kind, NewError { path, line, message }: &_| format!("New {kind} error at {path}:{line}: {message}");
        reply.notes(syntax_errors.iter().take(MAX_SYNTAX_ERRORS).map(|error| note("syntax", error)));
        reply.notes(type_errors.iter().take(MAX_TYPE_ERRORS).map(|error| note("type", error)));
        reply.notes(&remarks);
        reply.with(Changed { undo_id: self.undo_id(), files, syntax_errors, remarks, type_errors })
    }

    /// Adds the rows that say what the edit does, and returns the same as data.
    fn describe(&self, edit: &WorkspaceEdit, diffs: &[Diff], reply: &mut Reply) -> Vec<ChangedFile> {
        let WorkspaceEdit { rewrites, moves, deletions, rights } = edit;
        let verb = |planned, done| if self.dry_run { planned } else { done };
        if rewrites.len() > 1 {
            reply.row(format!("{} {}.", verb("Would change", "Changed"), counted(rewrites.len(), "file")));
        } else if rewrites.is_empty() && moves.is_empty() && deletions.is_empty() && rights.is_empty() {
            reply.row("The text is already as asked.");
        }
        let all_rows = if self.dry_run { MAX_PREVIEW_ROWS } else { MAX_DIFF_ROWS };
        let (most_rows, mut files) = (all_rows / rewrites.len().clamp(1, MAX_DIFFED_FILES), vec![]);
        for (index, (Rewrite { path, before, .. }, diff)) in rewrites.iter().zip(diffs).enumerate() {
            if index < MAX_LISTED_FILES {
                reply.row(format!("{path}: {}{}", if before.is_none() { "created, " } else { "" }, delta(diff)));
            }
            if index < MAX_DIFFED_FILES && before.is_some() {
                diff.rows(path.real(), most_rows).into_iter().for_each(|row| reply.row(row));
            }
            let action = if before.is_none() { Action::Created } else { Action::Edited };
            let (lines_before, lines_after) = (Some(diff.old.count()), Some(diff.new.count()));
            files.push(ChangedFile { path: path.to_string(), action, lines_before, lines_after });
        }
        if files.len() > MAX_LISTED_FILES {
            reply.row(marked(format!("And {}.", counted(files.len() - MAX_LISTED_FILES, "more file"))));
        }
        for (path, is_executable) in rights.iter().filter_map(|it| Some((&it.path, it.is_executable?))) {
            reply.row(format!("{path}: {}executable", if is_executable { "" } else { "not " }));
        }
        for moved in moves {
            reply.row(format!("{} {} to {}", verb("Would move", "Moved"), moved.from, moved.to));
            files.push(ChangedFile::without_lines(moved.to.to_string(), Action::Moved));
        }
        // What a move replaces is not news.
        for path in deletions.iter().filter(|path| moves.iter().all(|moved| moved.to != **path)) {
            reply.row(format!("{} {path}", verb("Would delete", "Deleted")));
            files.push(ChangedFile::without_lines(path.to_string(), Action::Deleted));
        }
        files
    }

    /// The new syntax errors and type errors. `by_parser` has each rewrite's, unless it could not be parsed.
    fn errors(
        &self,
        edit: &WorkspaceEdit,
        by_parser: Vec<Option<Vec<NewError>>>,
        remarks: &mut Vec<String>,
    ) -> (Vec<NewError>, Vec<NewError>) {
        // A server can be tried with other texts, and not with other paths.
        let is_checkable =
            self.checks_types && edit.moves.is_empty() && edit.deletions.is_empty() && !edit.rewrites.is_empty();
        let caused = match self.dry_run && !is_checkable {
            true => Caused::default(),
            false => caused_by(self.call, &edit.rewrites, is_checkable),
        };
        let (mut syntax_errors, mut unchecked) = (vec![], vec![]);
        for (Rewrite { path, .. }, errors) in edit.rewrites.iter().zip(by_parser) {
            match errors {
                // The server knows the language better than our grammar does.
                _ if caused.clean.iter().any(|clean| clean == path.real()) => {}
                Some(errors) => syntax_errors.extend(errors),
                None => unchecked.push(path),
            }
        }
        let type_errors: Vec<_> = (caused.problems.into_iter())
            .map(|it| NewError { path: self.call.resolver().show(&it.path), line: it.line, message: it.message })
            .filter(|error| syntax_errors.iter().all(|it| it.path != error.path))
            .collect();
        if !unchecked.is_empty() {
            let paths = listed(unchecked, 3);
            remarks.push(format!("The syntax of {paths} was not checked: the parser failed or took too long."));
        }
        if type_errors.len() > MAX_TYPE_ERRORS {
            let more = counted(type_errors.len() - MAX_TYPE_ERRORS, "more new type error");
            remarks.push(format!("And {more}; diagnostics has them."));
        }
        remarks.extend(caused.failure.as_ref().map(unchecked_remark));
        (syntax_errors, type_errors)
    }
}
