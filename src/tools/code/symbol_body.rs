use base::error::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::read_symbol;
use crate::reply::Reply;
use crate::session::call::Call;
use crate::tools::habits::Meaning::Same;
use crate::tools::habits::{Habit, habit};
use crate::tools::{About, Effect, ToolDefinition};

pub static TOOL: ToolDefinition<Input, read_symbol::Output> =
    ToolDefinition { about: About { habits: &[HABITS], ..About::new("symbol_body", Effect::Read, DESCRIPTION) }, run };

const DESCRIPTION: &str = "Read one definition from a file that you already know.";

#[rustfmt::skip]
const HABITS: &[Habit] = &[
    habit(&["name", "symbol", "symbol_name"], Same(&["name", "symbol", "symbols"])),
];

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
