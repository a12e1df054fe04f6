//! The changes that the history holds, as `undo_edit` and `list_changes` choose and show them.

use std::collections::HashSet;

use base::error::{Code, Error, Result};
use schemars::JsonSchema;
use serde::Serialize;
use store::commit::record::{Record, Summary};
use store::commit::undo;

use crate::session::call::Call;

pub const MAX_LISTED: usize = 20;

#[derive(Serialize, JsonSchema)]
pub struct Recent {
    id: String,
    /// ISO 8601
    time: String,
    tool: String,
    paths: String,
    undone: bool,
}

impl Recent {
    pub fn new((summary, undone): (Summary, bool)) -> Self {
        let time = jiff::Timestamp::from_second(summary.time as i64 / 1000).unwrap_or_default().to_string();
        Self { id: summary.id, time, tool: summary.tool, paths: summary.paths, undone }
    }

    pub fn row(&self) -> String {
        let Self { id, time, tool, paths, undone } = self;
        format!("{id} {time} {tool} {paths}{}", if *undone { " (undone)" } else { "" })
    }
}

/// An id as it is copied from the end of a reply.
pub fn id_in(argument: Option<String>) -> Option<String> {
    argument.map(|id| id.trim().trim_end_matches('.').to_owned()).filter(|id| !id.is_empty())
}

/// This workspace's changes and undos, newest first, each with whether it has been undone.
pub fn with_undos(call: &Call) -> impl Iterator<Item = (Summary, bool)> {
    let (workspace, mut undone) = (call.resolver().workspace().display().to_string(), HashSet::new());
    call.workspace().committer.history().summaries(workspace).map(move |summary| {
        let is_undone = undone.contains(&summary.id);
        undone.extend(summary.undoes.iter().chain(&summary.also_undoes).filter(|_| !is_undone).cloned());
        (summary, is_undone)
    })
}

pub fn history(call: &Call) -> impl Iterator<Item = (Summary, bool)> {
    with_undos(call).filter(|(summary, _)| summary.undoes.is_none())
}

pub fn recent(call: &Call) -> (Vec<Recent>, String) {
    let recent: Vec<_> = history(call).take(MAX_LISTED).map(Recent::new).collect();
    let rows: String = recent.iter().map(|change| format!("\n{}", change.row())).collect();
    let title = if recent.is_empty() {
        "This workspace has no recent changes."
    } else {
        "Recent changes in this workspace, to undo by id:"
    };
    (recent, format!("{title}{rows}"))
}

fn unknown(call: &Call, id: &str) -> Error {
    let kept = "A workspace's history is kept for 14 days or 256 MB.";
    Error::new(Code::NotFound, format!("No change has the id '{id}'. {kept}\n{}", recent(call).1))
}

pub fn load(call: &Call, id: &str) -> Result<Record> {
    undo::load(call.workspace().committer.history(), id, call.resolver())?.ok_or_else(|| unknown(call, id))
}

/// The workspace's changes and undos from `id` on, newest first.
pub fn since(call: &Call, id: &str) -> Result<Vec<(Summary, bool)>> {
    let mut found = vec![];
    for change in with_undos(call) {
        if found.push_mut(change).0.id == id {
            return Ok(found);
        }
    }
    Err(unknown(call, id))
}
