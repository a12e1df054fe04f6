//! Takes arguments as models send them, and makes them fit the tool's schema or says why they cannot.

use base::error::{Result, fail};
use base::text::reply::shorten;
use serde_json::{Map, Value};

use super::habits::common::GENERAL;
use super::habits::{Habit, translate};

type Habits<'a> = &'a [&'static [Habit]];

pub fn coerce(tool: &str, habits: Habits, schema: &Value, arguments: &str) -> Result<Value> {
    match serde_json::from_str(arguments) {
        Ok(Value::Null) => coerce_value(tool, habits, schema, Map::new().into()),
        Ok(arguments) => coerce_value(tool, habits, schema, arguments),
        // The arguments come from `JSON.stringify`, which writes only a lone surrogate in this way.
        Err(error) if error.is_syntax() && arguments.contains("\\ud") => {
            fail!(InvalidArgument, "An argument of {tool} holds half of a surrogate pair, which is not valid Unicode.")
        }
        Err(error) => fail!(InvalidArgument, "The arguments of {tool} cannot be read: {error}"),
    }
}

fn coerce_value(name: &str, habits: Habits, schema: &Value, value: Value) -> Result<Value> {
    let kind = schema["type"].as_str().unwrap_or("");
    let value = match value {
        Value::String(text) if kind != "string" && !kind.is_empty() => from_text(kind, schema, text),
        value => value,
    };
    Ok(match (kind, value) {
        ("", value) | ("boolean", value @ Value::Bool(_)) | ("number", value @ Value::Number(_)) => value,
        ("string", Value::String(text)) => one_of(name, schema, text)?,
        ("string", value @ (Value::Number(_) | Value::Bool(_))) => one_of(name, schema, value.to_string())?,
        ("integer", Value::Number(number)) if number.as_f64().is_some_and(|number| number.fract() == 0.0) => {
            number.as_i64().unwrap_or_else(|| number.as_f64().unwrap_or_default() as i64).into()
        }
        ("array", Value::Array(items)) => {
            items.into_iter().map(|item| coerce_value(name, habits, &schema["items"], item)).collect::<Result<_>>()?
        }
        // A portable schema cannot describe a map, so one is declared as a list of NAME=value.
        ("array", Value::Object(members)) if takes_pairs(schema) => {
            let pair = |(name, value): (String, Value)| {
                format!("{name}={}", value.as_str().map_or_else(|| value.to_string(), str::to_owned))
            };
            members.into_iter().filter(|(_, value)| !value.is_null()).map(pair).collect()
        }
        ("array", item @ (Value::String(_) | Value::Object(_))) => {
            vec![coerce_value(name, habits, &schema["items"], item)?].into()
        }
        ("object", Value::Object(members)) => coerce_object(name, habits, schema, members)?.into(),
        (_, value) => {
            let article = if kind.starts_with(['a', 'i', 'o']) { "an" } else { "a" };
            let advice = if kind == "string" { " To pass JSON as text, serialise it first." } else { "" };
            fail!(InvalidArgument, "{name} must be {article} {kind}, not {}.{advice}", shorten(&value.to_string(), 60))
        }
    })
}

fn takes_pairs(schema: &Value) -> bool {
    schema[super::schema::PAIRS] == true
}

/// The value that `text` spells, or the text itself if it spells none of the right kind.
fn from_text(kind: &str, schema: &Value, text: String) -> Value {
    let parsed = match kind {
        "boolean" => serde_json::from_str(&text.to_ascii_lowercase()),
        _ => serde_json::from_str(&text),
    };
    match parsed {
        Ok(parsed) if kind != "array" || schema["items"]["type"] != "string" => parsed,
        Ok(parsed @ Value::Object(_)) if takes_pairs(schema) => parsed,
        Ok(parsed @ Value::Array(_)) => parsed,
        _ => text.into(),
    }
}

fn one_of(name: &str, schema: &Value, text: String) -> Result<Value> {
    let Some(allowed) = schema["enum"].as_array() else { return Ok(text.into()) };
    let allowed: Vec<_> = allowed.iter().filter_map(Value::as_str).collect();
    match allowed.iter().find(|choice| choice.eq_ignore_ascii_case(text.trim())) {
        Some(choice) => Ok((*choice).into()),
        None => fail!(InvalidArgument, "{name} must be one of {}, not '{}'.", allowed.join(", "), shorten(&text, 60)),
    }
}

fn is_required(schema: &Value, key: &str) -> bool {
    schema["required"].as_array().is_some_and(|required| required.iter().any(|listed| listed == key))
}

/// As "move_file takes (source, destination, overwrite?)."
pub fn signature(name: &str, schema: &Value) -> String {
    let keys = schema["properties"].as_object().into_iter().flat_map(Map::keys);
    let names = keys.map(|key| if is_required(schema, key) { key.clone() } else { format!("{key}?") });
    format!("{name} takes ({}).", names.collect::<Vec<_>>().join(", "))
}

fn coerce_object(
    name: &str,
    habits: Habits,
    schema: &Value,
    members: Map<String, Value>,
) -> Result<Map<String, Value>> {
    let Some(properties) = schema["properties"].as_object() else { return Ok(members) };
    let known = || signature(name, schema);
    let mut coerced = Map::new();
    for (key, value) in translate(name, (habits, GENERAL), properties, members)? {
        let is_unused = value.is_null()
            || properties.get(&key).is_some_and(|property| property["type"] != "string")
                && (value == "" || value == "null");
        match properties.get(&key) {
            None => fail!(InvalidArgument, "Unknown argument '{}'. {}", shorten(&key, 60), known()),
            Some(_) if is_unused => {}
            Some(property) => drop(coerced.insert(key.clone(), coerce_value(&key, habits, property, value)?)),
        }
    }
    if let Some(missing) = properties.keys().find(|key| is_required(schema, key) && !coerced.contains_key(*key)) {
        fail!(InvalidArgument, "Missing argument '{missing}'. {}", known());
    }
    Ok(coerced)
}

/// An optional count, held to `least`.
pub fn at_least(name: &str, value: Option<i64>, least: usize, default: usize) -> Result<usize> {
    match value {
        None => Ok(default),
        // Far past any real count, yet safe to add to another.
        Some(value) if value >= least as i64 => Ok(usize::try_from(value).unwrap_or(usize::MAX).min(usize::MAX / 4)),
        Some(value) => fail!(InvalidArgument, "{name} must be {least} or more, not {value}."),
    }
}

pub fn line_number(name: &str, value: i64) -> Result<usize> {
    at_least(name, Some(value), 1, 1).map_err(|error| error.remark("Lines count from 1."))
}
