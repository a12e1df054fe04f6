use base::error::Result;
use base::text::reply::{counted, shorten};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use store::commit::record::Summary;

use super::net_diff::{self, NetChange};
use crate::reply::Reply;
use crate::session::call::Call;
use crate::tools::arguments::at_least;
use crate::tools::change::past::{self, MAX_LISTED, Recent, id_in};
use crate::tools::{About, Effect, ToolDefinition};

pub static TOOL: ToolDefinition<Input, Output> = ToolDefinition {
    about: About::new(
        "list_changes",
        Effect::Read,
        "List your edits and commands' changes with their undo ids, oldest first. With diff, review the whole task.",
    ),

    run,
};

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// An id, or a time such as 1h or a date: anyone's changes from then on
    since: Option<String>,
    /// Add one net diff, and the definitions that changed
    diff: Option<bool>,
    offset: Option<i64>,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    /// Oldest first
    changes: Vec<Recent>,
    /// With diff: each file that ends up different
    files: Vec<NetChange>,
    /// What was skipped or left out
    remarks: Vec<String>,
}

/// With their undos, newest first. A call from the command line has none of its own, and gets the workspace's latest.
fn chosen(call: &Call, since: Option<String>, remarks: &mut Vec<String>) -> Result<Vec<(Summary, bool)>> {
    if let Some(id) = since {
        return past::since(call, &id);
    }
    if call.connection.is_one_call {
        let mut latest: Vec<_> = past::with_undos(call).take(MAX_LISTED + 1).collect();
        if latest.len() > MAX_LISTED {
            remarks.extend(latest.pop().map(|_| "There are earlier changes: since=14d lists them all.".to_owned()));
        }
        return Ok(latest);
    }
    let (own, made) = (past::own(call), call.connection.made.lock().len());
    if own.len() < made {
        remarks
            .push(format!("Not in this workspace's history, and left out: {}.", counted(made - own.len(), "change")));
    }
    Ok(own)
}

fn run(call: &Call, input: Input) -> Result<Reply<Output>> {
    let (offset, mut remarks) = (at_least("offset", input.offset, 0, 0)?, vec![]);
    call.workspace().recordings.catch_up();
    let since = id_in(input.since);
    let chosen = chosen(call, since.clone(), &mut remarks)?;
    let mut files = vec![];
    if input.diff == Some(true) {
        let ids: Vec<_> = chosen.iter().map(|(it, _)| it.id.clone()).collect();
        let records: Vec<_> = past::load(call, &ids)?.into_iter().flatten().collect();
        files = net_diff::of(call, &records)?;
        remarks.extend((files.is_empty() && !chosen.is_empty()).then(|| "Together they change nothing.".to_owned()));
    }
    let changes: Vec<_> = chosen.into_iter().rev().filter(|(it, _)| it.undoes.is_none()).map(Recent::new).collect();
    let mut rows: Vec<_> = changes.iter().map(Recent::row).chain(files.iter().flat_map(NetChange::rows)).collect();
    if let Some(since) = since.filter(|_| rows.is_empty()) {
        rows.push(format!("The workspace has no change since {since}."));
    } else if rows.is_empty() {
        rows.extend(past::history(call).map(|change| Recent::new(change).row()));
        let title = if rows.is_empty() {
            "This workspace has no recent changes."
        } else {
            "Earlier changes in this workspace, newest first:"
        };
        rows.insert(0, format!("You have changed no file yet. {title}"));
    }

    let mut reply = Reply::new(call);
    let longest = reply.room() / 2;
    reply.page(
        &rows,
        (offset, if changes.is_empty() { MAX_LISTED + 1 } else { usize::MAX }),
        |row| shorten(row, longest).into_owned(),
        |more| format!("{more} more rows."),
    );
    reply.notes(remarks);
    let remarks = reply.remarks();
    Ok(reply.with(Output { changes, files, remarks }))
}
