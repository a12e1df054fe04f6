//! The shape of a tool, and its untyped face for the registry.

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{arguments, schema};
use crate::session::call::Call;
use base::error::{Code, Error, Result};
use store::fs::image::Image;

/// What a tool can do to the world. The MCP annotations and `--read-only` follow from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    Read,
    /// Makes something new, and harms nothing that exists.
    Add,
    Change,
    /// Runs code, which can do anything.
    Run,
    /// Ends processes.
    Stop,
    /// Leaves a message.
    Notify,
}

pub struct ToolDefinition<Input, Output> {
    pub name: &'static str,
    pub effect: Effect,
    pub description: &'static str,
    pub run: fn(&Call, Input) -> Result<Reply<Output>>,
}

/// The text is for a model; the data is for `--json` and the Node API.
pub struct Reply<Output> {
    pub text: String,
    pub data: Output,
}

#[derive(Debug, Serialize)]
pub struct Answer {
    pub text: String,
    pub data: Value,
    pub images: Vec<Image>,
}

pub trait Tool: Sync {
    fn name(&self) -> &'static str;
    fn effect(&self) -> Effect;
    fn description(&self) -> &'static str;
    fn input_schema(&self) -> Value;
    fn output_schema(&self) -> Value;
    fn call(&self, call: &Call, arguments: &str, wants_data: bool) -> Result<Answer>;
}

impl<Input: DeserializeOwned + JsonSchema, Output: Serialize + JsonSchema> Tool for ToolDefinition<Input, Output> {
    fn name(&self) -> &'static str {
        self.name
    }

    fn effect(&self) -> Effect {
        self.effect
    }

    fn description(&self) -> &'static str {
        self.description
    }

    fn input_schema(&self) -> Value {
        schema::portable::<Input>()
    }

    fn output_schema(&self) -> Value {
        schema::portable::<Output>()
    }

    fn call(&self, call: &Call, arguments: &str, wants_data: bool) -> Result<Answer> {
        let arguments = arguments::coerce(self.name, &self.input_schema(), arguments)?;
        let input = serde_json::from_value(arguments).map_err(|error| {
            Error::new(Code::InvalidArgument, format!("Invalid arguments for {}: {error}", self.name))
        })?;
        let Reply { text, data } = (self.run)(call, input)?;
        let data = if wants_data { serde_json::to_value(data).unwrap_or_default() } else { Value::Null };
        Ok(Answer { text, data, images: call.take_images() })
    }
}
