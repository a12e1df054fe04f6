use base::error::Result;
use process::desktop::apps;
use process::desktop::backend::App;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::reply::Reply;
use crate::session::call::Call;
use crate::tools::{About, Effect, ToolDefinition};

pub static TOOL: ToolDefinition<Input, Output> = ToolDefinition {
    about: About::new("launch_app", Effect::Run, "Start an installed desktop app, which lives on after this server."),

    run,
};

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Its name or id, or a part that fits only one
    app_name: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    app: App,
    /// Absent if it handed over to another process
    #[serde(skip_serializing_if = "Option::is_none")]
    pid: Option<u32>,
}

fn run(call: &Call, Input { app_name }: Input) -> Result<Reply<Output>> {
    call.take_turn(None, &call.deadline)?;
    let app = apps::find(&app_name, &call.deadline)?;
    let pid = app.launch()?;
    let text = format!("Launched {}{}.", app.name, pid.map(|pid| format!(", PID {pid}")).unwrap_or_default());
    Ok(Reply::of(text).with(Output { app, pid }))
}
