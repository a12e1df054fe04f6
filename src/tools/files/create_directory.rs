use base::error::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::reply::Reply;
use crate::session::call::Call;
use crate::tools::change::{Action, Change, Changed};
use crate::tools::habits::Meaning::Ignored;
use crate::tools::habits::{Habit, habit};
use crate::tools::{About, Effect, ToolDefinition};

pub static TOOL: ToolDefinition<Input, Changed> = ToolDefinition {
    about: About { habits: &[HABITS], ..About::new("create_directory", Effect::Add, DESCRIPTION) },

    run,
};

const DESCRIPTION: &str = "Create a folder and any missing above it. write_file does this by itself.";

#[rustfmt::skip]
const HABITS: &[Habit] = &[
    habit(&["recursive", "parents"], Ignored),
];

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    path: String,
}

fn run(call: &Call, input: Input) -> Result<Reply<Changed>> {
    let (path, change) = (call.resolve(&input.path)?, Change::new(call, TOOL.about.name));
    change.wait_for([&path])?;
    let (outcome, ()) = change.commit(|plan| plan.make_folder(path.real()))?;
    let text = if outcome.summary.is_some() { format!("Created {path}") } else { format!("{path} already exists.") };
    Ok(outcome.of_paths(&text, [(path.to_string(), Action::Created)]))
}
