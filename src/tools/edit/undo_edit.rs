use std::collections::{BTreeSet, HashSet};

use base::error::{Code, Error, Result, fail};
use base::text::reply::{counted, listed};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use store::commit::rewind::OthersChanges;
use store::commit::step::Step;
use store::commit::undo;
use store::commit::workspace_edit::Rewrite;
use store::fs::read::{MAX_PARSED_BYTES, read_document};

use super::past_changes::{self, MAX_LISTED, Recent, history, id_in, recent};
use crate::reply::Reply;
use crate::session::call::Call;
use crate::tools::change::{Action, Change, Changed};
use crate::tools::habits::Meaning::Same;
use crate::tools::habits::{Habit, habit};
use crate::tools::{About, Effect, ToolDefinition};

/// Line numbers are carried through an undo of this many files; past it, they count as stale.
const MAX_TRACKED_FILES: usize = 50;

pub static TOOL: ToolDefinition<Input, Output> = ToolDefinition {
    about: About { is_lean: true, habits: &[HABITS], ..About::new("undo_edit", Effect::Change, DESCRIPTION) },

    run,
};

const DESCRIPTION: &str = "Undo a change made by any file tool, byte for byte: your latest, or the one with this id. An undo \
        can be undone.";

#[rustfmt::skip]
const HABITS: &[Habit] = &[
    habit(&["undo_id"], Same(&["id"])),
];

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    id: Option<String>,
    /// An id: undo that change and all your later ones
    back_to: Option<String>,
    /// Keep what others have changed elsewhere in the files
    merge: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    /// Its undo_id redoes the change
    #[serde(flatten)]
    changed: Changed,
    /// The workspace's recent changes, when there was nothing to undo
    recent: Vec<Recent>,
}

fn with_later_changes(error: Error, call: &Call, id: &str) -> Error {
    if error.code != Code::Conflict {
        return error;
    }
    let later = history(call).take_while(|(summary, _)| summary.id != id).filter(|(_, is_undone)| !is_undone);
    let later = listed(later.take(MAX_LISTED).map(|(summary, _)| format!("{} ({})", summary.id, summary.paths)), 8);
    if later.is_empty() { error } else { error.remark(format!("Later changes, newest first: {later}")) }
}

/// `first` and this client's later changes and undos, newest first. At the command line all of them are the user's.
fn own_ids_from(call: &Call, first: &str) -> Result<Vec<String>> {
    let made = call.connection.made.lock().clone();
    if let Some(position) = made.iter().position(|id| id == first) {
        return Ok(made[position..].iter().rev().cloned().collect());
    }
    let ids = past_changes::since(call, first)?.into_iter().map(|(summary, _)| summary.id);
    Ok(ids.filter(|id| call.connection.is_one_call || id == first || made.contains(id)).collect())
}

fn run(call: &Call, input: Input) -> Result<Reply<Output>> {
    // Which change is the latest is only known once all that arrived earlier are done.
    call.wait_for_turn(vec![std::path::PathBuf::new()])?;
    let change = Change::new(call, TOOL.about.name);
    let latest = || match call.connection.is_one_call {
        true => history(call).find(|(_, is_undone)| !is_undone).map(|(summary, _)| summary.id),
        false => call.connection.undoable.lock().last().cloned(),
    };
    let ids = match (id_in(input.id), id_in(input.back_to)) {
        (Some(id), Some(first)) if id != first => {
            fail!(InvalidArgument, "Give id for one change, or back_to for several.")
        }
        (_, Some(first)) => own_ids_from(call, &first)?,
        (id, None) => id.or_else(latest).into_iter().collect(),
    };
    let Some(id) = ids.last() else { return list(call, &change) };
    let forget = |ids: &[String]| call.connection.undoable.lock().retain(|own| !ids.contains(own));
    let load = |id: &String| {
        let record = past_changes::load(call, id);
        if record.as_ref().map_or_else(|error| error.code == Code::NotFound, |record| !record.summary.can_undo) {
            forget(std::slice::from_ref(id));
        }
        match record? {
            record if record.summary.can_undo => Ok(record),
            _ => fail!(TooLarge, "{id} was made with force and was too large to keep, so it cannot be undone."),
        }
    };
    let records = ids.iter().map(load).collect::<Result<Vec<_>>>()?;
    let others = if input.merge == Some(true) { OthersChanges::Keep } else { OthersChanges::Refuse };

    let steps = || records.iter().rev().flat_map(|record| &record.steps);
    let edited: BTreeSet<_> = steps().filter(|step| step.is_edit()).map(Step::path).collect();
    let edited: Vec<_> = edited.iter().take(MAX_TRACKED_FILES).map(|path| call.resolver().found(path.into())).collect();
    let read = |path| read_document(path, MAX_PARSED_BYTES, "track").ok();
    let (outcome, before) = change.commit(|plan| {
        let explain = |error| if ids.len() == 1 { with_later_changes(error, call, id) } else { error };
        undo::plan(&records, others, plan).map_err(explain)?;
        Ok(edited.iter().map(read).collect::<Vec<_>>())
    })?;
    forget(&ids);
    for (path, before) in edited.iter().zip(before) {
        if let Some((before, after)) = before.zip(read(path)) {
            let rewrite = Rewrite::new(path, Some(before), after);
            outcome.note_shifts(&rewrite, &rewrite.diff());
        }
    }
    let mut seen = HashSet::new();
    let paths: Vec<_> = steps()
        .flat_map(Step::paths)
        .filter(|path| seen.insert(*path))
        .map(|path| call.resolver().show(path))
        .collect();
    let text = match &records[..] {
        _ if outcome.summary.is_none() => format!("The files are already as they were before {id}."),
        [only] => format!("Undid {id}, the {} of {}.", only.summary.tool, listed(&paths, 5)),
        all => format!("Undid {}, back to {id}, of {}.", counted(all.len(), "change"), listed(&paths, 10)),
    };
    let reply = outcome.of_paths(&text, paths.into_iter().map(|path| (path, Action::Restored)));
    Ok(reply.map(|changed| Output { changed, recent: vec![] }))
}

fn list(call: &Call, change: &Change) -> Result<Reply<Output>> {
    let (recent, listing) = recent(call);
    let reply = change.commit(|_| Ok(()))?.0.of_paths(&format!("Nothing of yours is left to undo. {listing}"), []);
    Ok(reply.map(|changed| Output { changed, recent }))
}
