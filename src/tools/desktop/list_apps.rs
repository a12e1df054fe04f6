use base::error::Result;
use base::text::reply::{counted, shorten};
use process::desktop::apps;
use process::desktop::backend::App;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::reply::Reply;
use crate::session::call::Call;
use crate::tools::{About, Effect, ToolDefinition};

pub static TOOL: ToolDefinition<Input, Output> = ToolDefinition {
    about: About::new(
        "list_apps",
        Effect::Read,
        "List the installed desktop apps, each with the name and id that launch_app takes.",
    ),

    run,
};

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Part of a name, id or description
    filter: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    apps: Vec<App>,
    total: usize,
}

fn run(call: &Call, Input { filter }: Input) -> Result<Reply<Output>> {
    let (mut apps, mut reply) = (apps::installed(&call.deadline)?, Reply::new(call));
    let installed = apps.len();
    apps.retain(|app| app.mentions(filter.as_deref().unwrap_or("")));
    let total = apps.len();
    let row = |app: &App| format!("{} ({}) {}", app.name, app.id, shorten(&app.description, 80)).replace('\n', " ");
    let apps = reply.fill(apps, |app| row(app).trim_end().to_owned());
    match total - apps.len() {
        0 if total == 0 => reply.row(format!("No app fits, of {installed} installed.")),
        0 => {}
        more => reply.note(format!("{} not shown. Narrow it with filter.", counted(more, "app"))),
    }
    Ok(reply.with(Output { apps, total }))
}
