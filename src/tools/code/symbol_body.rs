use schemars::JsonSchema;
use serde::Deserialize;

use super::read_symbol;
use crate::session::call::Call;
use crate::tools::{Effect, Reply, ToolDefinition};
use base::error::Result;

pub static TOOL: ToolDefinition<Input, read_symbol::Output> = ToolDefinition {
    name: "symbol_body",
    effect: Effect::Read,
    description: "Read one definition from a file that you already know.",
    run,
};

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    path: String,
    /// A name, or Class.method
    name: String,
}

fn run(call: &Call, Input { path, name }: Input) -> Result<Reply<read_symbol::Output>> {
    read_symbol::run(
        call,
        read_symbol::Input {
            symbols: vec![name],
            file_paths: Some(vec![path]),
            limit: None,
            optimize: None,
            at: None,
            related: None,
        },
    )
}
