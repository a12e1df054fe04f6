use base::error::Result;
use base::text::reply::{counted, shorten};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use store::commit::record::Summary;

use super::net_diff::{self, NetChange};
use super::past_changes::{self, MAX_LISTED, Recent, id_in};
use crate::reply::Reply;
use crate::session::call::Call;
use crate::tools::arguments::at_least;
use crate::tools::{About, Effect, ToolDefinition};

pub static TOOL: ToolDefinition<Input, Output> = ToolDefinition {
    about: About::new(
        "list_changes",
        Effect::Read,
        "List your changes to files with their undo ids, oldest first. With diff, review the whole task.",
    ),

    run,
};

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// An id: anyone's changes in the workspace, from that one on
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
        return past_changes::since(call, &id);
    }
    if call.connection.is_one_call {
        let mut latest: Vec<_> = past_changes::with_undos(call).take(MAX_LISTED + 1).collect();
        if latest.len() > MAX_LISTED {
            remarks.extend(
                latest.pop().map(|(older, _)| format!("There are earlier changes, such as since={}", older.id)),
            );
        }
        return Ok(latest);
    }
    let made = call.connection.made.lock().clone();
    let own: Vec<_> = past_changes::with_undos(call).filter(|(it, _)| made.contains(&it.id)).take(made.len()).collect();
    if own.len() < made.len() {
        remarks.push(format!(
            "Not in this workspace's history, and left out: {}.",
            counted(made.len() - own.len(), "change")
        ));
    }
    Ok(own)
}

fn run(call: &Call, input: Input) -> Result<Reply<Output>> {
    let (offset, mut remarks) = (at_least("offset", input.offset, 0, 0)?, vec![]);
    let chosen = chosen(call, id_in(input.since), &mut remarks)?;
    let mut files = vec![];
    if input.diff == Some(true) {
        let records = chosen.iter().map(|(it, _)| past_changes::load(call, &it.id)).collect::<Result<Vec<_>>>()?;
        files = net_diff::of(call, &records)?;
        remarks.extend((files.is_empty() && !chosen.is_empty()).then(|| "Together they change nothing.".to_owned()));
    }
    let changes: Vec<_> = chosen.into_iter().rev().filter(|(it, _)| it.undoes.is_none()).map(Recent::new).collect();
    let mut rows: Vec<_> = changes.iter().map(Recent::row).chain(files.iter().flat_map(NetChange::rows)).collect();
    if rows.is_empty() {
        rows.extend(
            format!("You have changed no file yet. {}", past_changes::recent(call).1).lines().map(str::to_owned),
        );
    }

    let mut reply = Reply::new(call);
    let longest = reply.room() / 2;
    reply.page(
        &rows,
        (offset, usize::MAX),
        |row| shorten(row, longest).into_owned(),
        |more| format!("{more} more rows."),
    );
    reply.notes(remarks);
    let remarks = reply.remarks();
    Ok(reply.with(Output { changes, files, remarks }))
}
