use base::error::Result;
use base::text::reply::{counted, shorten};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::report::Status;
use crate::reply::Reply;
use crate::session::call::Call;
use crate::tools::{About, Effect, ToolDefinition};

const MAX_FINISHED: usize = 20;

pub static TOOL: ToolDefinition<Input, Output> = ToolDefinition {
    about: About::new(
        "list_sessions",
        Effect::Read,
        "List the commands started here, running ones first, with their state and run time.",
    ),

    run,
};

#[derive(Deserialize, JsonSchema)]
pub struct Input {}

#[derive(Serialize, JsonSchema)]
struct CommandSummary {
    #[serde(flatten)]
    status: Status,
    seconds: f64,
    command: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    sessions: Vec<CommandSummary>,
}

fn run(call: &Call, _: Input) -> Result<Reply<Output>> {
    let describe = |session: std::sync::Arc<process::session::Session>| {
        let state = session.state.lock();
        let time = state.exit.as_ref().map_or(session.started.elapsed(), |(_, ended)| *ended - session.started);
        CommandSummary {
            status: Status::of(&session, &state),
            seconds: time.as_secs_f64(),
            command: session.command.clone(),
        }
    };
    let mut all: Vec<CommandSummary> = call.workspace().sessions.list().into_iter().rev().map(describe).collect();
    all.sort_by_key(|entry| !entry.status.running);
    let (total, running, mut reply) =
        (all.len(), all.iter().filter(|entry| entry.status.running).count(), Reply::new(call));
    let row = |entry: &CommandSummary| {
        format!("{}, {:.1} s: {}", entry.status, entry.seconds, shorten(&entry.command.replace('\n', " "), 160))
    };
    let sessions = reply.fill(all.into_iter().take(running + MAX_FINISHED), row);
    if total == 0 {
        reply.note("No command has been started.");
    } else if sessions.len() < total {
        reply.note(format!("And {}.", counted(total - sessions.len(), "older one")));
    }
    Ok(reply.with(Output { sessions }))
}
