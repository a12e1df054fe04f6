use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use base::error::{Code, Error, Result, fail};
use base::text::reply::{counted, listed};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use store::commit::path_state::PathState;
use store::commit::record::{Record, Summary};
use store::commit::rewind::OthersChanges;
use store::commit::step::Step;
use store::commit::undo::{self, Blocked};
use store::commit::workspace_edit::Rewrite;
use store::fs::read::{MAX_PARSED_BYTES, read_document};
use store::fs::walk::git_head::Head;

use super::back_to;
use crate::reply::Reply;
use crate::session::call::Call;
use crate::tools::change::past::{self, Recent, history, id_in, recent};
use crate::tools::change::{Action, Change, Changed};
use crate::tools::habits::Meaning::Same;
use crate::tools::habits::{Habit, habit};
use crate::tools::{About, Effect, ToolDefinition};

/// Line numbers are carried through an undo of this many files; past it, they count as stale.
const MAX_TRACKED_FILES: usize = 50;
const MAX_NAMED_FILES: usize = 10;
/// How many of the later changes are searched for the cause of a refusal.
const MAX_SEARCHED_CHANGES: usize = 200;

pub static TOOL: ToolDefinition<Input, Output> = ToolDefinition {
    about: About { is_lean: true, habits: &[HABITS], ..About::new("undo_edit", Effect::Change, DESCRIPTION) },

    run,
};

const DESCRIPTION: &str = "Undo an edit or a command's changes to files, byte for byte: your latest, or this id's. An undo \
    can be undone.";

#[rustfmt::skip]
const HABITS: &[Habit] = &[
    habit(&["undo_id"], Same(&["id"])),
];

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    id: Option<String>,
    /// An id, or a time such as 1h: undo all from there on
    back_to: Option<String>,
    /// Keep later changes elsewhere in the files
    merge: Option<bool>,
    /// Undo the files that can be
    leave_rest: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    /// Its undo_id redoes the change
    #[serde(flatten)]
    changed: Changed,
    /// The workspace's recent changes, when there was nothing to undo
    recent: Vec<Recent>,
}

fn with_reasons(call: &Call, blocked: &Blocked) -> String {
    listed(blocked.iter().map(|(path, why)| format!("{} {why}", call.resolver().show(path))), MAX_NAMED_FILES)
}

/// Names each file that blocks the undo of `records`, and the later changes to it.
fn refusal(call: &Call, records: &[Record], blocked: &Blocked, others: OthersChanges) -> Error {
    let (oldest, own) =
        (records.last().map(|it| &it.summary.id), records.iter().map(|it| &it.summary.id).collect::<HashSet<_>>());
    let later = history(call).take_while(|(summary, _)| Some(&summary.id) != oldest);
    let later = later.filter(|(summary, is_undone)| !is_undone && !own.contains(&summary.id));
    let ids: Vec<_> = later.take(MAX_SEARCHED_CHANGES).map(|(summary, _)| summary.id).collect();
    let blocks = |path: &Path| blocked.keys().any(|it| it.starts_with(path) || path.starts_with(it));
    let mut culprits = past::load(call, &ids).unwrap_or_default().into_iter().flatten().collect::<Vec<_>>();
    culprits.retain(|record| record.steps.iter().flat_map(Step::paths).any(blocks));
    let error = Error::new(Code::Conflict, format!("{}, so nothing was undone.", with_reasons(call, blocked)));
    let error = match listed(culprits.iter().map(|it| format!("{} ({})", it.summary.id, it.summary.paths)), 8) {
        none if none.is_empty() => error.remark("No recorded change did that, so a person or another program did."),
        later => error.remark(format!("Later changes, newest first: {later}. Undo those first.")),
    };
    error.remark(match others {
        OthersChanges::Refuse => {
            "Pass merge to keep what has changed elsewhere in a file, or leave_rest to undo only the other files."
        }
        OthersChanges::Keep => "Pass leave_rest to undo only the other files, and edit these yourself.",
    })
}

/// Undo changes files, and none of git's own state.
fn git_remark(oldest: &Summary) -> Option<String> {
    let then = oldest.head.as_ref()?;
    let now = Head::around(Path::new(&then.top)).filter(|now| now.top == then.top && now != then)?;
    Some(format!(
        "Git was on {} then, and is on {} now. Its commits, branch and index were left as they are.",
        then.position, now.position
    ))
}

/// The folders that the changes made, and that the undo has left because they hold other things.
fn kept_folders<'a>(steps: impl Iterator<Item = &'a Step>) -> Vec<&'a Path> {
    let (mut earlier, mut kept) = (HashSet::new(), vec![]);
    for step in steps {
        let path = step.path();
        match step {
            Step::Set { before: PathState::Missing, after: PathState::Folder { .. }, .. } => {
                let is_kept = !path.ancestors().any(|above| earlier.contains(above)) && path.is_dir();
                if is_kept {
                    kept.push(path);
                    earlier.insert(path);
                }
            }
            _ => earlier.extend(step.paths()),
        }
    }
    kept
}

/// The latest change may be another agent's, who shares the connection.
fn refuse_several_checkouts(call: &Call) -> Result<()> {
    if call.connection.checkouts.ever_used().is_empty() {
        return Ok(());
    }
    let (undoable, mut seen) = (call.connection.undoable.lock().clone(), HashSet::new());
    let mut latest = past::own(call);
    latest.retain(|(it, _)| undoable.contains(&it.id) && seen.insert(it.workspace.clone()));
    if latest.len() > 1 {
        let choices = listed(
            latest.iter().map(|(it, _)| format!("{} ({} in {})", it.id, it.paths, it.workspace)),
            MAX_NAMED_FILES,
        );
        fail!(Ambiguous, "Several checkouts have changes, so give an id. The latest in each: {choices}.");
    }
    Ok(())
}

/// The records of `ids`. One that cannot be undone stops being the client's latest.
fn load(call: &Call, ids: &[String]) -> Result<Vec<Record>> {
    let usable = |(id, record): (&String, Option<Record>)| {
        if record.as_ref().is_none_or(|record| !record.summary.can_undo) {
            call.connection.undoable.lock().retain(|own| own != id);
        }
        match record.ok_or_else(|| past::unknown(call, id))? {
            record if record.summary.can_undo => Ok(record),
            _ => fail!(TooLarge, "{id} was made with force and was too large to keep, so it cannot be undone."),
        }
    };
    ids.iter().zip(past::load(call, ids)?).map(usable).collect()
}

fn run(call: &Call, input: Input) -> Result<Reply<Output>> {
    // Which change is the latest is only known once all that arrived earlier are done.
    call.wait_for_turn(vec![std::path::PathBuf::new()])?;
    call.workspace().recordings.catch_up();
    let change = Change::new(call, TOOL.about.name);
    let latest = || match call.connection.is_one_call {
        true => history(call)
            .find(|(summary, is_undone)| !is_undone && !summary.is_unclaimed)
            .map(|(summary, _)| summary.id),
        false => call.connection.undoable.lock().last().cloned(),
    };
    let (ids, left_remark) = match (id_in(input.id), id_in(input.back_to)) {
        (Some(id), Some(first)) if id != first => {
            fail!(InvalidArgument, "Give id for one change, or back_to for several.")
        }
        (_, Some(first)) => back_to::chosen(call, &first)?,
        (None, None) if call.is_from_model() && !call.is_located => {
            refuse_several_checkouts(call)?;
            (latest().into_iter().collect(), None)
        }
        (id, None) => (id.or_else(latest).into_iter().collect(), None),
    };
    let Some(id) = ids.last() else { return list(call, &change, left_remark) };
    let records = load(call, &ids)?;
    let others = if input.merge == Some(true) { OthersChanges::Keep } else { OthersChanges::Refuse };

    let steps = || records.iter().rev().flat_map(|record| &record.steps);
    let edited: BTreeSet<_> = steps().filter(|step| step.is_edit()).map(Step::path).collect();
    let edited: Vec<_> = edited.iter().take(MAX_TRACKED_FILES).map(|path| call.resolver().found(path.into())).collect();
    let read = |path| read_document(path, MAX_PARSED_BYTES, "track").ok();
    let leave_rest = input.leave_rest == Some(true);
    let (outcome, (before, left)) = change.commit(|plan| {
        let blocked = undo::plan(&records, others, leave_rest, plan)?;
        if !blocked.is_empty() && plan.steps.is_empty() {
            return Err(refusal(call, &records, &blocked, others));
        }
        Ok((edited.iter().map(read).collect::<Vec<_>>(), blocked))
    })?;
    let undone: HashSet<_> = ids.iter().collect();
    call.connection.undoable.lock().retain(|own| !undone.contains(own));
    for (path, before) in edited.iter().zip(before) {
        if let Some((before, after)) = before.zip(read(path)) {
            let rewrite = Rewrite::new(path, Some(before), after);
            outcome.note_shifts(&rewrite, &rewrite.diff());
        }
    }
    let kept = kept_folders(steps().filter(|step| !left.contains_key(step.path())));
    let mut seen: HashSet<_> = kept.iter().copied().collect();
    let paths: Vec<_> = steps()
        .flat_map(Step::paths)
        .filter(|path| seen.insert(*path) && !left.contains_key(*path))
        .map(|path| call.resolver().show(path))
        .collect();
    let text = match &records[..] {
        _ if outcome.summary.is_none() && !kept.is_empty() => format!("Nothing of {id} could be undone."),
        _ if outcome.summary.is_none() => format!("The files are already as they were before {id}."),
        [Record { summary: Summary { command: Some(command), .. }, .. }] => {
            format!("Undid {id}, what `{command}` changed: {}.", listed(&paths, 5))
        }
        [only] => format!("Undid {id}, the {} of {}.", only.summary.tool, listed(&paths, 5)),
        all => format!("Undid {}, back to {id}, of {}.", counted(all.len(), "change"), listed(&paths, 10)),
    };
    let mut reply = outcome.of_paths(&text, paths.into_iter().map(|path| (path, Action::Restored)));
    if !left.is_empty() {
        reply.note(format!("Left as they are: {}.", with_reasons(call, &left)));
    }
    if !kept.is_empty() {
        let folders = listed(kept.iter().map(|path| call.resolver().show(path) + "/"), MAX_NAMED_FILES);
        reply.note(format!("Kept, for what else is in there: {folders}"));
    }
    let left_out: Vec<_> = records.iter().filter_map(|record| record.summary.left_out.as_ref()).collect();
    if !left_out.is_empty() {
        reply.note(format!("Not recorded, and so not undone: {}.", listed(left_out, 3)));
    }
    reply.notes(left_remark.into_iter().chain(records.last().and_then(|oldest| git_remark(&oldest.summary))));
    let remarks = reply.remarks();
    Ok(reply.map(|changed| Output { changed: changed.with_remarks(remarks), recent: vec![] }))
}

fn list(call: &Call, change: &Change, remark: Option<String>) -> Result<Reply<Output>> {
    let (recent, listing) = recent(call);
    let mut reply = change.commit(|_| Ok(()))?.0.of_paths(&format!("Nothing of yours is left to undo. {listing}"), []);
    reply.notes(remark);
    Ok(reply.map(|changed| Output { changed, recent }))
}
