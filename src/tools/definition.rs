//! The shape of a tool, and its untyped face for the registry.

use base::error::{Code, Error, Result};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use store::fs::image::Image;

use super::habits::Habit;
use super::{arguments, schema};
use crate::reply::Reply;
use crate::session::call::Call;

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

/// Another server's name for a tool.
pub struct Alias {
    pub name: &'static str,
    /// What that tool does unasked, and ours does when given this argument and value.
    pub implies: Option<(&'static str, &'static str)>,
    /// For one that does the work of several of ours.
    pub advice: Option<&'static str>,
}

pub const fn alias(name: &'static str) -> Alias {
    Alias { name, implies: None, advice: None }
}

impl Alias {
    pub const fn implying(self, argument: &'static str, value: &'static str) -> Self {
        Self { implies: Some((argument, value)), ..self }
    }

    pub const fn advising(self, advice: &'static str) -> Self {
        Self { advice: Some(advice), ..self }
    }
}

/// Given a call's arguments, the other tool that they are meant for, if any.
type HandOver = fn(&Map<String, Value>) -> Option<&'static dyn Tool>;

/// All that is known of a tool but its types and its code.
pub struct About {
    pub name: &'static str,
    pub effect: Effect,
    pub description: &'static str,
    /// It is in `--tools lean`.
    pub is_lean: bool,
    /// It searches a folder when it is given one, or no path at all.
    pub searches_folders: bool,
    pub aliases: &'static [Alias],
    /// Other tools' arguments, in groups. The first that fits decides.
    pub habits: &'static [&'static [Habit]],
    pub hand_over: Option<HandOver>,
}

impl About {
    pub const fn new(name: &'static str, effect: Effect, description: &'static str) -> Self {
        Self {
            name,
            effect,
            description,
            is_lean: false,
            searches_folders: false,
            aliases: &[],
            habits: &[],
            hand_over: None,
        }
    }
}

pub struct ToolDefinition<Input, Output> {
    pub about: About,
    pub run: fn(&Call, Input) -> Result<Reply<Output>>,
}

#[derive(Debug, Serialize)]
pub struct Answer {
    pub text: String,
    pub data: Value,
    pub images: Vec<Image>,
}

pub trait Tool: Sync {
    fn about(&self) -> &About;
    fn input_schema(&self) -> Value;
    fn output_schema(&self) -> Value;
    /// The data is null unless the call is scripted.
    fn call(&self, call: &Call, arguments: &str) -> Result<Reply<Value>>;

    /// A call's arguments, under this tool's own names and in its types.
    fn coerce(&self, arguments: &str) -> Result<Value> {
        arguments::coerce(self.about().name, self.about().habits, &self.input_schema(), arguments)
    }
}

impl<Input: DeserializeOwned + JsonSchema, Output: Serialize + JsonSchema> Tool for ToolDefinition<Input, Output> {
    fn about(&self) -> &About {
        &self.about
    }

    fn input_schema(&self) -> Value {
        schema::portable::<Input>()
    }

    fn output_schema(&self) -> Value {
        schema::portable::<Output>()
    }

    fn call(&self, call: &Call, arguments: &str) -> Result<Reply<Value>> {
        let input = serde_json::from_value(self.coerce(arguments)?).map_err(|error| {
            Error::new(Code::InvalidArgument, format!("Invalid arguments for {}: {error}", self.about.name))
        })?;
        let reply = (self.run)(call, input)?;
        Ok(reply
            .map(|data| if call.is_scripted { serde_json::to_value(data).unwrap_or_default() } else { Value::Null }))
    }
}
