use base::error::{Result, fail};
use process::table;
use schemars::JsonSchema;
use serde::Serialize;

use super::force_terminate::{self, Input};
use crate::reply::Reply;
use crate::session::call::Call;
use crate::tools::{About, Effect, ToolDefinition};

pub static TOOL: ToolDefinition<Input, Output> = ToolDefinition {
    about: About::new(
        "kill_process",
        Effect::Stop,
        "End any process of the system by PID. For a command that you started, use force_terminate.",
    ),

    run,
};

#[derive(Serialize, JsonSchema)]
pub struct Output {
    pid: i64,
}

fn run(call: &Call, Input { pid }: Input) -> Result<Reply<Output>> {
    let sessions = &call.workspace().sessions;
    let reply = match i32::try_from(pid).map(i32::cast_unsigned) {
        // To the system, 0 and the negative numbers mean whole groups.
        _ if pid < 2 => fail!(PermissionDenied, "PID {pid} is not a process that may be killed."),
        Err(_) => fail!(NotFound, "No process has PID {pid}."),
        Ok(pid) if sessions.guardian.is_watchdog(pid) => {
            fail!(PermissionDenied, "PID {pid} is part of this server, so it was not killed.")
        }
        Ok(_) if sessions.get(pid).is_ok_and(|session| session.is_running()) => {
            force_terminate::run(call, Input { pid })?.with(())
        }
        Ok(pid) => Reply::of(format!("Ended PID {pid} ({}).", table::kill(pid)?)),
    };
    Ok(reply.with(Output { pid }))
}
