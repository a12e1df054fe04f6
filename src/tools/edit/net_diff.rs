//! What a series of changes comes to: one diff for each file, and the definitions that differ.

use std::collections::HashSet;
use std::path::Path;

use base::error::{Error, Result};
use base::text::encoding::TextEncoding;
use base::text::reply::{counted, listed};
use edit::diff::Diff;
use ide::affected::changed_definitions;
use schemars::JsonSchema;
use serde::Serialize;
use store::commit::path_state::PathState;
use store::commit::record::Record;
use store::commit::rewind::{OthersChanges, Rewind};
use store::fs::read::MAX_PARSED_BYTES;
use syntax::language::Language;

use crate::session::call::Call;
use crate::tools::change::Action;

const MAX_NAMES: usize = 30;

#[derive(Serialize, JsonSchema)]
pub struct NetChange {
    path: String,
    action: Action,
    #[serde(skip_serializing_if = "Option::is_none")]
    moved_from: Option<String>,
    /// Definitions, by their qualified names
    added: Vec<String>,
    changed: Vec<String>,
    removed: Vec<String>,
    /// Its rows, as an edit's reply has them
    diff: Vec<String>,
    remarks: Vec<String>,
}

impl NetChange {
    pub fn rows(&self) -> Vec<String> {
        let what = match (self.action, &self.moved_from) {
            (_, Some(from)) => format!(" (moved from {from})"),
            (Action::Created, _) => " (created)".to_owned(),
            (Action::Deleted, _) => " (deleted)".to_owned(),
            _ => String::new(),
        };
        let names = [("Added", &self.added), ("Changed", &self.changed), ("Removed", &self.removed)];
        let names = names.iter().filter(|(_, names)| !names.is_empty());
        std::iter::once(format!("=== {}{what} ===", self.path))
            .chain(names.map(|(verb, names)| format!("{verb}: {}", listed(*names, MAX_NAMES))))
            .chain(self.diff.iter().cloned())
            .chain(self.remarks.iter().map(|remark| format!("--- {remark}")))
            .collect()
    }
}

/// `records` are newest first. What other programs changed elsewhere in the same files is left out.
pub fn of(call: &Call, records: &[Record]) -> Result<Vec<NetChange>> {
    let Rewind { earlier, blocked, .. } =
        Rewind::through(records, OthersChanges::Keep, &Default::default(), &call.deadline)?;
    let still_there: HashSet<_> = earlier.values().filter_map(|it| it.now_at.as_ref()).collect();
    let without_folder = |state| if matches!(state, PathState::Folder { .. }) { PathState::Missing } else { state };
    let now = |path: &Path| {
        PathState::at_spelling(path, &call.deadline)
            .map(without_folder)
            .map_err(|error| Error::io("read", call.resolver().show(path), &error))
    };
    let mut changes = vec![];
    for (path, was) in &earlier {
        let (before, moved_to) = (without_folder(was.state.clone()), was.now_at.as_ref().filter(|to| *to != path));
        // What is here now, unless it came from another path and is shown as that one's move.
        let here = if was.now_at.as_ref() == Some(path) || !still_there.contains(path) {
            now(path)?
        } else {
            PathState::Missing
        };
        let mut pairs = vec![];
        match moved_to.filter(|_| !matches!(before, PathState::Missing)) {
            Some(to) => pairs.extend([(to, before, now(to)?), (path, PathState::Missing, here)]),
            None => pairs.push((path, before, here)),
        }
        for (to, before, after) in pairs {
            let is_mixed = blocked.contains_key(path) || blocked.contains_key(to);
            if to != path || !before.is_like(&after) || is_mixed {
                let mut change = compare(call, to, &before, &after);
                if to != path {
                    (change.action, change.moved_from) = (Action::Moved, Some(call.resolver().show(path)));
                }
                change.remarks.extend(
                    is_mixed.then(|| {
                        "Another program changed it too, and this may not show only these changes.".to_owned()
                    }),
                );
                changes.push(change);
            }
        }
    }
    Ok(changes)
}

/// Empty for a file that is not there, and `None` for what is not text or too large.
fn text_of(call: &Call, state: &PathState) -> Option<String> {
    if matches!(state, PathState::Missing) {
        return Some(String::new());
    }
    let bytes = state.content().filter(|content| content.length <= MAX_PARSED_BYTES)?.bytes(&call.deadline).ok()?;
    Some(TextEncoding::detect(&bytes)?.decode(&bytes).into_owned())
}

fn compare(call: &Call, path: &Path, before: &PathState, after: &PathState) -> NetChange {
    let action = match (before, after) {
        (_, PathState::Missing) => Action::Deleted,
        (PathState::Missing, _) => Action::Created,
        _ => Action::Edited,
    };
    let (added, changed, removed, diff, remarks) = Default::default();
    let mut change = NetChange {
        path: call.resolver().show(path),
        action,
        moved_from: None,
        added,
        changed,
        removed,
        diff,
        remarks,
    };
    if before.is_like(after) {
        return change;
    }
    let Some((old, new)) = text_of(call, before).zip(text_of(call, after)) else {
        change.remarks.push("No diff: it is not text, or too large.".to_owned());
        return change;
    };
    let diff = Diff::new(&old, &new);
    match action {
        Action::Deleted => change.remarks.push(format!("It had {}.", counted(diff.old.count(), "line"))),
        Action::Edited if diff.changes.is_empty() => {
            change.remarks.push("Only its line endings or encoding differ.".to_owned())
        }
        _ => change.diff = diff.rows(path, usize::MAX / 2),
    }
    let Some(language) = Language::for_file(path, &new) else { return change };
    let outline = |text| call.workspace().index.outline(language, text, None, &call.deadline).ok();
    let Some((before, after)) = outline(&old).zip(outline(&new)) else {
        change.remarks.push("Its definitions were not compared: the parser failed or took too long.".to_owned());
        return change;
    };
    [change.added, change.changed, change.removed] = changed_definitions([(&before, &old), (&after, &new)]);
    change
}
