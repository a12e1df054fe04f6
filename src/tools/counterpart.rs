//! For a call of another server's tool: the call of ours that does the same.

use serde::Serialize;
use serde_json::Value;

use super::habits::is_same_name;
use super::{arguments, registry};
use crate::reply::marked;

/// A longer call is not repeated to the model that has just sent it.
const MAX_REPEATED_BYTES: usize = 600;

#[derive(Serialize)]
pub struct Counterpart {
    tool: &'static str,
    advice: String,
}

pub fn counterpart(name: &str, sent: &str) -> Option<Counterpart> {
    let (ours, alias) = registry::all().find_map(|(_, tool)| {
        let alias = tool.about().aliases.iter().find(|alias| is_same_name(alias.name, name));
        (alias.is_some() || is_same_name(tool.about().name, name)).then_some((tool, alias))
    })?;
    let (tool, implied) = (ours.about().name, alias.and_then(|alias| alias.implies));
    let complete = |mut arguments: Value| {
        if let Some((argument, value)) = implied.filter(|(argument, _)| arguments[argument].is_null()) {
            arguments[argument] = value.parse().unwrap_or_else(|_| Value::from(value));
        }
        arguments.to_string()
    };
    let how = match ours.coerce(sent).map(complete) {
        Ok(arguments) if arguments.len() <= MAX_REPEATED_BYTES => format!(" with {arguments}"),
        Ok(_) => format!(
            " with the same arguments{}.",
            implied.map_or(String::new(), |(name, value)| format!(", and {name}={value}"))
        ),
        Err(_) => format!(". {}", arguments::signature(tool, &ours.input_schema())),
    };
    let more = alias.and_then(|alias| alias.advice).map_or(String::new(), |advice| format!("\n{}", marked(advice)));
    Some(Counterpart { tool, advice: format!("There is no tool {name} here. Call {tool}{how}{more}") })
}
