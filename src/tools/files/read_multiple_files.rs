use base::error::{Cause, Code, Error, Result, fail};
use base::text::reply::{length, listed};
use documents::output::Selection;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::page::{Content, PageRequest};
use super::reading;
use crate::reply::{Reply, marked};
use crate::session::call::Call;
use crate::tools::definition::{Alias, alias};
use crate::tools::place::with_line_range;
use crate::tools::{About, Effect, ToolDefinition};

/// A share of the reply smaller than this shows nothing of use.
const MIN_SHARE_CHARACTERS: usize = 300;

pub static TOOL: ToolDefinition<Input, Output> = ToolDefinition {
    about: About { aliases: ALIASES, ..About::new("read_multiple_files", Effect::Read, DESCRIPTION) },

    run,
};

const DESCRIPTION: &str =
    "Read several small files in one call. They share the reply limit, and one failure does not fail the rest.";

const ALIASES: &[Alias] = &[alias("read_many_files")];

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    paths: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct Failure {
    path: String,
    message: String,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Output {
    files: Vec<Content>,
    failures: Vec<Failure>,
    /// Paths for which the reply had no room
    unread: Vec<String>,
}

fn run(call: &Call, Input { paths }: Input) -> Result<Reply<Output>> {
    if paths.is_empty() {
        fail!(InvalidArgument, "paths is empty.");
    }
    // The smallest go first, and leave what they do not need of their share to the larger.
    let ranges: Vec<_> = paths.iter().map(|path| with_line_range(call, path).unwrap_or((path, 1, None))).collect();
    let mut order: Vec<_> = ranges.iter().map(|(path, ..)| call.resolve(path)).enumerate().collect();
    order.sort_by_cached_key(|(_, path)| {
        path.as_ref().ok().and_then(|path| path.real().metadata().ok()).map(|metadata| metadata.len())
    });
    let (mut room, mut results) = (Reply::new(call).room(), vec![]);
    for (position, (index, _)) in order.into_iter().enumerate() {
        let share = (room / (paths.len() - position)).max(MIN_SHARE_CHARACTERS);
        let (path, offset, lines) = ranges[index];
        let result = (share <= room).then(|| {
            reading::read(
                call,
                path,
                PageRequest { offset, lines, room: share, ..PageRequest::default() },
                Selection::default(),
            )
        });
        let used = result
            .as_ref()
            .map_or(0, |result| result.as_ref().map_or_else(|error| length(&error.to_string()) + 5, Reply::length));
        room = room.saturating_sub(used);
        results.push((index, result));
    }
    results.sort_by_key(|(index, _)| *index);

    if let [(_, Some(Err(error @ Error { cause: Cause::MissingFile(_), .. })))] = &results[..] {
        return Err(error.clone());
    }
    let (mut reply, mut data) = (Reply::new(call), Output::default());
    for (path, (_, result)) in paths.into_iter().zip(results) {
        match result {
            None => data.unread.push(path),
            Some(Ok(part)) => data.files.push(reply.include(part)),
            Some(Err(error)) => {
                reply.row(marked(&data.failures.push_mut(Failure { path, message: error.to_string() }).message))
            }
        }
    }
    if !data.unread.is_empty() {
        reply.note(format!("No room for {}. Ask for those in another call.", listed(&data.unread, 10)));
    } else if data.files.is_empty() {
        return Err(Error::new(
            Code::NotFound,
            data.failures.iter().map(|failure| &*failure.message).collect::<Vec<_>>().join("\n"),
        ));
    }
    Ok(reply.with(data))
}
