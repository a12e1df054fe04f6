//! What a series of changes comes to, file by file, for the tools that check it.

use std::path::Path;

use base::error::Result;
use ide::affected::FileChange;
use store::commit::path_state::PathState;
use store::commit::record::Summary;
use store::commit::rewind::{OthersChanges, Rewind};
use store::fs::read::{MAX_PARSED_BYTES, decode};

use super::past;
use crate::session::call::Call;
use crate::session::test_runs::TEST_RUN;

/// At the command line each call is a connection of its own.
const COMMAND_LINE_START: &str = "1h";

pub struct NetChanges {
    pub files: Vec<FileChange>,
    /// When the first of them was made, in milliseconds since 1970.
    pub began: u64,
}

fn text_of(call: &Call, path: &Path, state: &PathState) -> Option<String> {
    let text = |content: &store::commit::content::Content| {
        let bytes = (content.length <= MAX_PARSED_BYTES).then(|| content.bytes(&call.deadline).ok()).flatten();
        // What is not text stands for itself by its digest.
        bytes.and_then(|bytes| decode(path, bytes.to_vec())).map_or_else(|| content.digest.clone(), |it| it.text)
    };
    state.content().map(text)
}

/// This connection's changes, or everybody's `since` an id or a time.
pub fn net_changes(call: &Call, since: Option<&str>) -> Result<NetChanges> {
    call.workspace().recordings.catch_up();
    let mut chosen = match since.or(call.connection.is_one_call.then_some(COMMAND_LINE_START)) {
        Some(start) => past::since(call, start)?,
        None => past::own(call),
    };
    chosen.retain(|(summary, _)| summary.tool != TEST_RUN && summary.can_undo);
    let standing = chosen.iter().filter(|(summary, is_undone)| !is_undone && summary.undoes.is_none());
    let began = standing.map(|(summary, _)| summary.time).min().unwrap_or(u64::MAX);
    let ids: Vec<_> = chosen.into_iter().map(|(Summary { id, .. }, _)| id).collect();
    let records: Vec<_> = past::load(call, &ids)?.into_iter().flatten().collect();
    let Rewind { earlier, blocked, .. } =
        Rewind::through(&records, OthersChanges::Keep, &Default::default(), &call.deadline)?;
    let mut files = vec![];
    for (path, was) in &earlier {
        let now = PathState::at_spelling(path, &call.deadline).unwrap_or(PathState::Missing);
        if !was.state.is_like(&now) || blocked.contains_key(path) {
            // Where another's change cannot be told from ours, all of the file counts as new.
            let before = text_of(call, path, &was.state).filter(|_| !was.state.is_like(&now));
            files.push(FileChange { path: path.clone(), before, after: text_of(call, path, &now) });
        }
    }
    files.retain(|file| file.before.is_some() || file.after.is_some());
    Ok(NetChanges { files, began })
}
