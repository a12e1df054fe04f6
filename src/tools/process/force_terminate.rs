use std::time::Duration;

use base::error::{Result, fail};
use base::text::reply::{counted, listed};
use schemars::JsonSchema;
use serde::Deserialize;

use super::report::{self, Report};
use crate::reply::Reply;
use crate::session::call::Call;
use crate::tools::definition::{Alias, alias};
use crate::tools::{About, Effect, ToolDefinition};

const GRACE: Duration = Duration::from_secs(2);

pub static TOOL: ToolDefinition<Input, Report> = ToolDefinition {
    about: About { is_lean: true, aliases: ALIASES, ..About::new("force_terminate", Effect::Stop, DESCRIPTION) },

    run,
};

const DESCRIPTION: &str = "Stop a command and everything that it started, politely and then by force.";

const ALIASES: &[Alias] = &[alias("kill_shell"), alias("kill_bash"), alias("task_stop")];

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    pub pid: i64,
}

pub fn run(call: &Call, Input { pid }: Input) -> Result<Reply<Report>> {
    let session = call.workspace().sessions.get(pid)?;
    let (count, survivors) = session.terminate(GRACE);
    if !survivors.is_empty() {
        fail!(
            PermissionDenied,
            "These processes of PID {pid} would not end, and may belong to another user: {}",
            listed(survivors, 20)
        );
    }
    let note = if count == 0 {
        "it had already ended".to_owned()
    } else {
        format!("ended {}, none is left", counted(count, "process"))
    };
    Ok(report::news(call, &session, &note, report::room(call, None)?))
}
