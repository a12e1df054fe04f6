//! The syntax errors that an edit has introduced.

use std::thread::{Builder, Scope};
use std::time::Duration;

use base::deadline::Deadline;
use base::text::lines::Lines;
use base::text::new_items::new_items;
use base::text::reply::shorten;
use schemars::JsonSchema;
use serde::Serialize;
use store::commit::workspace_edit::Rewrite;
use store::fs::read::MAX_PARSED_BYTES;
use syntax::language::Language;
use syntax::outline::SyntaxError;
use syntax::outliner;

use crate::session::call::Call;

pub const SYNTAX_TIME: Duration = Duration::from_secs(3);
/// A larger text takes so long to parse that the disk's time does not matter.
const MAX_AHEAD_BYTES: usize = 256 << 10;
const AHEAD_TIME: Duration = Duration::from_millis(500);

#[derive(Serialize, JsonSchema)]
pub struct NewError {
    pub path: String,
    pub line: usize,
    pub message: String,
}

/// Parses an edit's first new text while its commit waits for the disk, so that `new_errors` finds it known.
pub fn parse_ahead<'scope>(call: &'scope Call, rewrites: &[Rewrite], threads: &'scope Scope<'scope, '_>) {
    let Some(Rewrite { path, after, .. }) = rewrites.first().filter(|it| it.after.text.len() <= MAX_AHEAD_BYTES) else {
        return;
    };
    let Some(language) = Language::for_file(path.real(), &after.text) else { return };
    let (text, deadline) = (after.text.clone(), call.deadline.within(AHEAD_TIME));
    let parse = move || _ = call.workspace().index.outline(language, &text, None, &deadline);
    let _ = Builder::new().spawn_scoped(threads, parse);
}

/// `None` if the parser failed or time ran out. Some valid code parses with errors, so only those that are new count.
pub fn new_errors(call: &Call, rewrite: &Rewrite, deadline: &Deadline) -> Option<Vec<NewError>> {
    let Rewrite { path, before, after, .. } = rewrite;
    let language = Language::for_file(path.real(), &after.text).filter(|_| after.text.len() as u64 <= MAX_PARSED_BYTES);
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
    let (old, new) = (keyed(&errors(old_text)?, &old_lines), keyed(&now, &lines));
    // First pair off errors on lines that read the same, then those whose line was edited.
    let new = new_items(new, old, &[|new, old| (&new.0, &new.1) == (&old.0, &old.1), |new, old| new.0 == old.0]);
    Some(new.into_iter().take(3).map(|(message, _, line)| NewError { path: path.to_string(), line, message }).collect())
}
