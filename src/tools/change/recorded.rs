//! What changed while a command ran, in words.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use base::text::reply::{counted, listed};
use recorder::window::Recorded;
use store::commit::path_state::PathState;
use store::commit::step::Step;
use store::commit::workspace_edit::Rewrite;
use store::fs::read::{MAX_PARSED_BYTES, decode};
use syntax::language::Language;

use super::type_errors::{MAX_TYPE_ERRORS, caused_by};
use crate::session::call::Call;

const MAX_LISTED_PATHS: usize = 6;
/// A change to more source files is not tried on the language server.
const MAX_CHECKED_FILES: usize = 50;

/// The paths that were created, or else deleted. Where they are many, a folder stands for all in it.
fn whole_paths(call: &Call, steps: &[Step], are_created: bool) -> Vec<String> {
    let whole = steps.iter().filter_map(|step| match (step, are_created) {
        (Step::Set { path, before: PathState::Missing, after: state, .. }, true)
        | (Step::Set { path, before: state, after: PathState::Missing, .. }, false) => {
            Some((path.as_path(), matches!(state, PathState::Folder { .. })))
        }
        _ => None,
    });
    let is_folder: BTreeMap<&Path, bool> = whole.collect();
    let holders: HashSet<_> = steps.iter().flat_map(Step::paths).filter_map(Path::parent).collect();
    let show = |path: &Path| call.resolver().show(path) + if is_folder[path] { "/" } else { "" };
    let leaves: Vec<_> = is_folder.keys().copied().filter(|path| !is_folder[path] || !holders.contains(path)).collect();
    if leaves.len() <= MAX_LISTED_PATHS {
        return leaves.into_iter().map(show).collect();
    }
    let mut counts = BTreeMap::<&Path, usize>::new();
    for leaf in leaves {
        let top = leaf.ancestors().take_while(|above| is_folder.contains_key(above)).last();
        *counts.entry(top.unwrap_or(leaf)).or_default() += usize::from(!is_folder[leaf]);
    }
    let with_count = |(path, count)| match is_folder[path] {
        true => format!("{} ({})", show(path), counted(count, "file")),
        false => show(path),
    };
    counts.into_iter().map(with_count).collect()
}

pub fn deleted_paths(call: &Call, steps: &[Step]) -> Vec<String> {
    whole_paths(call, steps, false)
}

/// As in "edited a.py; deleted b.py".
pub fn effects(call: &Call, steps: &[Step]) -> String {
    let show = |path: &Path| call.resolver().show(path);
    let (mut edited, mut moved, mut with_new_mode) = (vec![], vec![], vec![]);
    for step in steps {
        match step {
            Step::Move { from, to, .. } => moved.push(format!("{} → {}", show(from), show(to))),
            Step::Set { path, before, after, sets_access: true, .. } if before.is_like(after) => {
                with_new_mode.push(show(path))
            }
            _ if step.is_edit() => edited.push(show(step.path())),
            _ => {}
        }
    }
    let lists = [
        ("edited", edited),
        ("created", whole_paths(call, steps, true)),
        ("deleted", deleted_paths(call, steps)),
        ("moved", moved),
        ("set the mode of", with_new_mode),
    ];
    let parts = lists.iter().filter(|(_, paths)| !paths.is_empty());
    parts.map(|(verb, paths)| format!("{verb} {}", listed(paths, MAX_LISTED_PATHS))).collect::<Vec<_>>().join("; ")
}

/// A remark for each reason why some of it cannot be undone.
pub fn losses(call: &Call, recorded: &Recorded) -> Vec<String> {
    let mut by_reason = BTreeMap::<_, Vec<_>>::new();
    for (path, loss) in &recorded.steps.lost {
        by_reason.entry(*loss).or_default().push(call.resolver().show(path));
    }
    let mut remarks: Vec<_> = (by_reason.iter())
        .map(|(loss, paths)| {
            format!("Changed, and cannot be undone ({}): {}", loss.words(), listed(paths, MAX_LISTED_PATHS))
        })
        .collect();
    if recorded.is_partial {
        remarks.push(
            "It may have changed more: here only the paths in its words, and the files in its folder, are recorded."
                .to_owned(),
        );
    }
    if let Some(Err(error)) = &recorded.summary {
        remarks.push(format!("The command's changes cannot be undone. {error}"));
    }
    remarks
}

/// A remark for each type error that the steps have caused, if a language server is running.
pub fn type_errors(call: &Call, steps: &[Step]) -> Vec<String> {
    let is_source = |step: &&Step| Language::for_path(step.path()).is_some_and(|language| language.is_code());
    let document = |path: &Path, state: &PathState| {
        let content = state.content().filter(|content| content.length <= MAX_PARSED_BYTES)?;
        decode(path, content.bytes(&call.deadline).ok()?.to_vec())
    };
    let rewrite = |step: &Step| match step {
        Step::Set { path, before, after, .. } if !before.is_like(after) => {
            Some(Rewrite::new(&call.resolver().found(path.clone()), document(path, before), document(path, after)?))
        }
        _ => None,
    };
    let is_off = call.workspace().servers.mode == lsp::pool::Mode::Off;
    if is_off || steps.iter().filter(is_source).count() > MAX_CHECKED_FILES {
        return vec![];
    }
    let problems =
        caused_by(call, &steps.iter().filter(is_source).filter_map(rewrite).collect::<Vec<_>>(), true).problems;
    let shown = problems.iter().take(MAX_TYPE_ERRORS);
    let mut remarks: Vec<_> = shown
        .map(|it| format!("New type error at {}:{}: {}", call.resolver().show(&it.path), it.line, it.message))
        .collect();
    if problems.len() > MAX_TYPE_ERRORS {
        remarks.push(format!(
            "And {}; diagnostics has them.",
            counted(problems.len() - MAX_TYPE_ERRORS, "more new type error")
        ));
    }
    remarks
}

/// The remarks on a record. The id of a claimed one is left to the caller.
pub fn remarks(call: &Call, recorded: &Recorded) -> Vec<String> {
    let (steps, mut remarks) = (&recorded.steps.steps, vec![]);
    match &recorded.summary {
        None => {}
        Some(Ok(summary)) if recorded.is_unclaimed => remarks.push(format!(
            "While it ran unwatched, it or somebody else {}. Only undo_edit with id {} takes that back.",
            effects(call, steps),
            summary.id
        )),
        Some(_) => {
            remarks.push(format!("While it ran: {}", effects(call, steps)));
            remarks.extend(type_errors(call, steps));
        }
    }
    remarks.extend(losses(call, recorded));
    remarks
}
