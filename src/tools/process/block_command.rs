use base::error::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::reply::Reply;
use crate::session::call::Call;
use crate::tools::{About, Effect, ToolDefinition};

pub static BLOCK: ToolDefinition<Input, Output> = ToolDefinition {
    about: About::new(
        "block_command",
        Effect::Add,
        "Add a program, or a program with arguments, to the stored list of commands that are refused.",
    ),

    run: |call, input| set(call, &input.command, true),
};

pub static UNBLOCK: ToolDefinition<Input, Output> = ToolDefinition {
    about: About::new(
        "unblock_command",
        Effect::Change,
        "Take a command off the block list. Do so only when the user asks.",
    ),

    run: |call, input| set(call, &input.command, false),
};

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    command: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    changed: bool,
    blocked: Vec<String>,
}

fn set(call: &Call, command: &str, is_blocked: bool) -> Result<Reply<Output>> {
    let list = call.workspace().block_list();
    call.wait_for_turn(vec![list.config.file().to_owned()])?;
    let (changed, blocked) = (list.set(command, is_blocked, &call.deadline)?, list.entries()?);
    let outcome = match (changed, is_blocked) {
        (true, true) => "Added.",
        (true, false) => "Removed.",
        (false, true) => "It was already on the list.",
        (false, false) => "It was not on the list.",
    };
    let names = if blocked.is_empty() { "nothing".into() } else { blocked.join(", ") };
    Ok(Reply::of(format!("{outcome} Blocked: {names}")).with(Output { changed, blocked }))
}
