use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::session::call::Call;
use crate::tools::{Effect, Reply, ToolDefinition};
use base::error::Result;
use base::text::reply::{counted, shorten};
use process::desktop::apps;
use process::desktop::backend::App;

pub static TOOL: ToolDefinition<Input, Output> = ToolDefinition {
    name: "list_apps",
    effect: Effect::Read,
    description: "List the installed desktop apps, each with the name and id that launch_app takes.",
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
    let (mut apps, mut page) = (apps::installed(&call.deadline)?, call.page());
    let installed = apps.len();
    apps.retain(|app| app.mentions(filter.as_deref().unwrap_or("")));
    let total = apps.len();
    let row = |app: &App| format!("{} ({}) {}", app.name, app.id, shorten(&app.description, 80)).replace('\n', " ");
    apps.truncate(apps.iter().take_while(|app| page.try_row(row(app).trim_end())).count());
    match total - apps.len() {
        0 if total == 0 => page.row(&format!("No app fits, of {installed} installed.")),
        0 => {}
        more => page.remark(format!("{} not shown. Narrow it with filter.", counted(more, "app"))),
    }
    Ok(Reply { text: page.finish(), data: Output { apps, total } })
}
