//! The reply to a change: the line delta, a short diff, the undo id, and any new syntax error.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;

use super::type_errors::caused_by;
use crate::session::call::Call;
use crate::tools::Reply;
use base::parallel;
use base::text::lines::Lines;
use base::text::reply::{counted, listed, shorten};
use edit::diff::Diff;
use lsp::diagnostics::Caused;
use store::commit::record::Summary;
use store::commit::workspace_edit::{Rewrite, WorkspaceEdit};
use store::fs::read::MAX_PARSED_BYTES;
use syntax::language::Language;
use syntax::outline::SyntaxError;
use syntax::outliner;

const SYNTAX_TIME: Duration = Duration::from_secs(3);
const MAX_TYPE_ERRORS: usize = 5;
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
struct NewError {
    path: String,
    line: usize,
    message: String,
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

impl Changed {
    pub fn with_warning(mut self, warning: Option<&String>) -> Self {
        self.remarks.splice(0..0, warning.cloned());
        self
    }
}

pub struct Outcome<'a> {
    pub(super) call: &'a Call,
    pub summary: Option<Summary>,
    pub(super) dry_run: bool,
    pub(super) checks_types: bool,
}

fn delta(diff: &Diff) -> String {
    let (before, after) = (diff.old.count(), diff.new.count());
    format!("{before} → {after} lines ({:+})", after as isize - before as isize)
}

impl Outcome<'_> {
    fn closing(&self) -> String {
        let state = match &self.summary {
            _ if self.dry_run => "Dry run: nothing was written.".to_owned(),
            None => "Nothing changed.".to_owned(),
            Some(summary) if summary.can_undo => format!("Undo id: {}.", summary.id),
            Some(_) => "This cannot be undone.".to_owned(),
        };
        format!("--- {state} Workspace: {}", self.call.resolver().workspace().display())
    }

    fn undo_id(&self) -> Option<String> {
        self.summary.as_ref().filter(|summary| summary.can_undo).map(|summary| summary.id.clone())
    }

    /// For a change that has no diff to show.
    pub fn of_paths(&self, text: &str, paths: impl IntoIterator<Item = (String, Action)>) -> Reply<Changed> {
        let files = paths.into_iter().filter(|_| self.summary.is_some() || self.dry_run);
        let files =
            files.map(|(path, action)| ChangedFile { path, action, lines_before: None, lines_after: None }).collect();
        Reply {
            text: format!("{text}\n{}", self.closing()),
            data: Changed {
                undo_id: self.undo_id(),
                files,
                syntax_errors: vec![],
                remarks: vec![],
                type_errors: vec![],
            },
        }
    }

    /// Records how the change moved lines, for the staleness check of later edits.
    pub fn note_shifts(&self, rewrite: &Rewrite, diff: &Diff) {
        if !self.dry_run {
            self.call.note_form(&rewrite.path, rewrite.after.text.as_bytes());
            self.call.shifts.add(rewrite.path.real(), diff);
            self.call.connection.views.lock().edited(rewrite.path.real(), diff, rewrite.modified);
            if self.call.is_from_model() {
                self.call.connection.sights.lock().edited(rewrite.path.real(), diff);
            }
        }
    }

    pub fn of_edit(&self, edit: &WorkspaceEdit, mut remarks: Vec<String>) -> Reply<Changed> {
        let rewrites = &edit.rewrites;
        let deadline = self.call.deadline.within(SYNTAX_TIME);
        let checked = parallel::map(rewrites, |rewrite| (rewrite.diff(), new_errors(self.call, rewrite, &deadline)));
        // Texts can be tried on a server, and paths cannot.
        let is_checkable =
            self.checks_types && edit.moves.is_empty() && edit.deletions.is_empty() && !rewrites.is_empty();
        let caused = if self.dry_run && !is_checkable {
            Caused::default()
        } else {
            caused_by(self.call, rewrites, is_checkable)
        };
        let most_rows =
            if self.dry_run { MAX_PREVIEW_ROWS } else { MAX_DIFF_ROWS } / rewrites.len().clamp(1, MAX_DIFFED_FILES);
        let (mut rows, mut files, mut syntax_errors, mut unchecked) = (vec![], vec![], vec![], vec![]);
        if rewrites.len() > 1
            || rewrites.is_empty() && edit.moves.is_empty() && edit.deletions.is_empty() && edit.rights.is_empty()
        {
            let verb = if self.dry_run { "Would change" } else { "Changed" };
            rows.push(if rewrites.is_empty() {
                "The text is already as asked.".to_owned()
            } else {
                format!("{verb} {}.", counted(rewrites.len(), "file"))
            });
        }
        for (index, (rewrite, (diff, errors))) in rewrites.iter().zip(checked).enumerate() {
            self.note_shifts(rewrite, &diff);
            let (path, is_new) = (rewrite.path.to_string(), rewrite.before.is_none());
            if index < MAX_LISTED_FILES {
                rows.push(format!("{path}: {}{}", if is_new { "created, " } else { "" }, delta(&diff)));
            }
            if index < MAX_DIFFED_FILES && !is_new {
                rows.extend(diff.rows(rewrite.path.real(), most_rows));
            }
            // The server knows the language better than our grammar does.
            let errors =
                if caused.clean.iter().any(|clean| clean == rewrite.path.real()) { Some(vec![]) } else { errors };
            unchecked.extend(errors.is_none().then(|| path.clone()));
            syntax_errors.extend(errors.into_iter().flatten());
            let action = if is_new { Action::Created } else { Action::Edited };
            files.push(ChangedFile {
                path,
                action,
                lines_before: Some(diff.old.count()),
                lines_after: Some(diff.new.count()),
            });
        }
        rows.extend(
            (files.len() > MAX_LISTED_FILES)
                .then(|| format!("--- And {}.", counted(files.len() - MAX_LISTED_FILES, "more file"))),
        );
        for (path, is_executable) in edit.rights.iter().filter_map(|it| Some((&it.path, it.is_executable?))) {
            rows.push(format!("{path}: {}executable", if is_executable { "" } else { "not " }));
        }
        for moved in &edit.moves {
            rows.push(format!("{} {} to {}", if self.dry_run { "Would move" } else { "Moved" }, moved.from, moved.to));
            files.push(ChangedFile {
                path: moved.to.to_string(),
                action: Action::Moved,
                lines_before: None,
                lines_after: None,
            });
        }
        // What a move replaces is not news.
        for path in edit.deletions.iter().filter(|path| edit.moves.iter().all(|moved| moved.to != **path)) {
            rows.push(format!("{} {path}", if self.dry_run { "Would delete" } else { "Deleted" }));
            files.push(ChangedFile {
                path: path.to_string(),
                action: Action::Deleted,
                lines_before: None,
                lines_after: None,
            });
        }
        remarks.extend((!unchecked.is_empty()).then(|| {
            format!("The syntax of {} was not checked: the parser failed or took too long.", listed(unchecked, 3))
        }));

        let errors = syntax_errors
            .iter()
            .take(6)
            .map(|NewError { path, line, message }| format!("--- New syntax error at {path}:{line}: {message}"));
        let has_syntax_error = |path: &str| syntax_errors.iter().any(|error| error.path == path);
        let problems = caused.problems.iter().map(|it| NewError {
            path: self.call.resolver().show(&it.path),
            line: it.line,
            message: it.message.clone(),
        });
        let type_errors: Vec<_> = problems.filter(|error| !has_syntax_error(&error.path)).collect();
        let type_rows = type_errors
            .iter()
            .take(MAX_TYPE_ERRORS)
            .map(|NewError { path, line, message }| format!("--- New type error at {path}:{line}: {message}"));
        if type_errors.len() > MAX_TYPE_ERRORS {
            remarks.push(format!(
                "And {}; diagnostics has them.",
                counted(type_errors.len() - MAX_TYPE_ERRORS, "more new type error")
            ));
        }
        if caused.failure.is_some() {
            remarks.push(
                "The language server did not check every affected file in time; diagnostics has any errors.".to_owned(),
            );
        }
        let ending: Vec<String> = errors
            .chain(type_rows)
            .chain(remarks.iter().map(|remark| format!("--- {remark}")))
            .chain([self.closing()])
            .collect();
        Reply {
            text: fit(rows, ending, self.call.workspace().reply_limit()),
            data: Changed { undo_id: self.undo_id(), files, syntax_errors, remarks, type_errors },
        }
    }
}

/// The diff gives way to the remarks, and those to the undo id, which is the last of them.
fn fit(rows: Vec<String>, mut ending: Vec<String>, limit: usize) -> String {
    use base::text::reply::{enforce_limit, length};
    let closing = ending.pop().unwrap_or_default();
    let room = limit.saturating_sub(length(&closing) + 2);
    let remarks = enforce_limit(ending.join("\n"), room * 3 / 4);
    let rows = enforce_limit(rows.join("\n"), room.saturating_sub(length(&remarks)));
    [rows, remarks, closing].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
}

/// `None` if the parser failed or time ran out. Some valid code parses with errors, so only those that are new count.
fn new_errors(call: &Call, rewrite: &Rewrite, deadline: &base::deadline::Deadline) -> Option<Vec<NewError>> {
    let Rewrite { path, before, after, .. } = rewrite;
    let language =
        Language::for_file(path.real(), &after.text).filter(|_| after.bytes.len() as u64 <= MAX_PARSED_BYTES);
    let Some(language) = language else { return Some(vec![]) };
    let errors = |text: &str| {
        Some(outliner::errors(
            language,
            text,
            call.workspace().index.outline(language, text, None, deadline).ok()?.as_ref(),
        ))
    };
    let now = errors(&after.text)?;
    if now.is_empty() {
        return Some(vec![]);
    }
    let old_text = before.as_ref().map_or("", |before| &before.text);
    let (old_lines, lines) = (Lines::new(old_text), Lines::new(&after.text));
    let keyed = |errors: &[SyntaxError], lines: &Lines| -> Vec<(String, String, usize)> {
        let number = |offset| lines.number_at(offset).min(lines.count().max(1));
        errors
            .iter()
            .map(|error| {
                (
                    error.message.clone(),
                    shorten(lines.line(number(error.offset)).trim(), 200).into_owned(),
                    number(error.offset),
                )
            })
            .collect()
    };
    let (mut old, mut new) = (keyed(&errors(old_text)?, &old_lines), keyed(&now, &lines));
    // First pair off errors on lines that read the same, then those whose line was edited.
    for compares_line in [true, false] {
        new.retain(|(message, line, _)| {
            let twin = old
                .iter()
                .position(|(old_message, old_line, _)| old_message == message && (old_line == line || !compares_line));
            twin.map(|index| old.swap_remove(index)).is_none()
        });
    }
    Some(new.into_iter().take(3).map(|(message, _, line)| NewError { path: path.to_string(), line, message }).collect())
}
