//! The changes that the history holds, as the tools choose and show them.

use std::collections::HashSet;
use std::path::Path;

use base::error::{Code, Error, Result};
use jiff::civil::DateTime;
use jiff::{Span, Timestamp, ZonedDateTime};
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
    /// The start of the command during which it was made
    #[serde(skip_serializing_if = "Option::is_none")]
    command: Option<String>,
    /// That command ran unwatched, so the change may be somebody else's, and only its own id undoes it
    unclaimed: bool,
}

impl Recent {
    pub fn new((summary, undone): (Summary, bool)) -> Self {
        let time = Timestamp::from_second(summary.time as i64 / 1000).unwrap_or_default().to_string();
        Self {
            id: summary.id,
            time,
            tool: summary.tool,
            paths: summary.paths,
            undone,
            command: summary.command,
            unclaimed: summary.is_unclaimed,
        }
    }

    pub fn row(&self) -> String {
        let Self { id, time, tool, paths, undone, command, unclaimed } = self;
        let command = command.as_ref().map_or(String::new(), |command| format!("`{command}` "));
        let marks = [(*unclaimed, " (perhaps somebody else's)"), (*undone, " (undone)")];
        let marks: String = marks.into_iter().filter_map(|(applies, mark)| applies.then_some(mark)).collect();
        format!("{id} {time} {tool} {command}{paths}{marks}")
    }
}

/// An id as it is copied from the end of a reply.
pub fn id_in(argument: Option<String>) -> Option<String> {
    argument.map(|id| id.trim().trim_end_matches('.').to_owned()).filter(|id| !id.is_empty())
}

/// This workspace's changes and undos, newest first, each with whether it has been undone.
pub fn with_undos(call: &Call) -> impl Iterator<Item = (Summary, bool)> {
    in_checkout(call, call.resolver().workspace())
}

fn in_checkout(call: &Call, workspace: &Path) -> impl Iterator<Item = (Summary, bool)> + use<> {
    let (workspace, mut undone) = (workspace.display().to_string(), HashSet::new());
    call.workspace().committer.history().summaries(workspace).map(move |summary| {
        let is_undone = undone.contains(&summary.id);
        undone.extend(summary.undoes.iter().chain(&summary.also_undoes).filter(|_| !is_undone).cloned());
        (summary, is_undone)
    })
}

/// Those that this connection made, in any checkout.
pub fn own(call: &Call) -> Vec<(Summary, bool)> {
    let made: HashSet<_> = call.connection.made.lock().iter().cloned().collect();
    let others = call.connection.checkouts.ever_used();
    let all = with_undos(call).chain(others.iter().flat_map(|checkout| in_checkout(call, checkout)));
    let mut own: Vec<_> = all.filter(|(it, _)| made.contains(&it.id)).take(made.len()).collect();
    if !others.is_empty() {
        own.sort_by_key(|(it, _)| std::cmp::Reverse(it.time));
    }
    own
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

pub fn unknown(call: &Call, id: &str) -> Error {
    let kept = "A workspace's history is kept for 14 days or 256 MB.";
    Error::new(Code::NotFound, format!("No change has the id '{id}'. {kept}\n{}", recent(call).1))
}

/// Each is `None` if the history no longer has it.
pub fn load(call: &Call, ids: &[String]) -> Result<Vec<Option<Record>>> {
    let ids: Vec<_> = ids.iter().map(String::as_str).collect();
    undo::load(call.workspace().committer.history(), &ids, call.resolver())
}

/// The time that a word such as `1h`, `2d` or `2026-03-01` stands for, in milliseconds since 1970. Dates are local.
pub fn time_in(word: &str) -> Option<u64> {
    let now = ZonedDateTime::now();
    let local = |time: DateTime| time.to_zoned_datetime(now.time_zone().clone()).ok();
    let ago = || now.checked_sub(word.parse::<Span>().ok()?.abs()).ok();
    let time = word.parse::<Timestamp>().ok().or_else(|| {
        let zoned = match word {
            "today" => now.start_of_day().ok(),
            "yesterday" => now.yesterday().and_then(|day| day.start_of_day()).ok(),
            _ => word.parse().ok().and_then(local).or_else(ago),
        };
        zoned.map(|zoned| zoned.timestamp())
    });
    time.map(|time| time.as_millisecond().max(0) as u64)
}

/// The workspace's changes and undos from an id or a time on, newest first.
pub fn since(call: &Call, start: &str) -> Result<Vec<(Summary, bool)>> {
    if let Some(time) = time_in(start) {
        return Ok(with_undos(call).take_while(|(summary, _)| summary.time >= time).collect());
    }
    for checkout in [call.resolver().workspace().to_owned()].into_iter().chain(call.connection.checkouts.ever_used()) {
        let mut found = vec![];
        for change in in_checkout(call, &checkout) {
            if found.push_mut(change).0.id == start {
                return Ok(found);
            }
        }
    }
    Err(unknown(call, start).remark("A time is written as 30m, 1h, 2d or 2026-03-01."))
}
