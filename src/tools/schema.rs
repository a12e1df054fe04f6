//! JSON Schemas in the small subset that every MCP client accepts.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value};

/// Marks a list of NAME=value, for which a map is taken too. Clients do not see it.
pub const PAIRS: &str = "x-pairs";

/// The schema without our own marks.
pub fn published(mut schema: Value) -> Value {
    for property in schema["properties"].as_object_mut().into_iter().flat_map(Map::values_mut) {
        property.as_object_mut().map(|members| members.shift_remove(PAIRS));
    }
    schema
}

pub fn portable<Type: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
    simplify(settings.into_generator().into_root_schema_for::<Type>().as_value(), false)
}

fn simplify(schema: &Value, is_property: bool) -> Value {
    let is_null = |kind: &Value| kind == "null";
    // `Option<Enum>` is written as a choice between the enum and null.
    let choices = schema["anyOf"].as_array().into_iter().flatten();
    let shape = choices.into_iter().find(|choice| !is_null(&choice["type"])).unwrap_or(schema);
    // An enum whose values have comments is written as a choice between them.
    let options = shape["oneOf"].as_array().into_iter().flatten();
    let values_of =
        |option: &Value| option["enum"].as_array().cloned().or_else(|| Some(vec![option.get("const")?.clone()]));
    let values: Vec<Value> =
        options.chain([shape]).filter_map(values_of).flatten().filter(|it| !it.is_null()).collect();
    let kind = match &shape["oneOf"].get(0).unwrap_or(shape)["type"] {
        Value::Array(kinds) => kinds.iter().find(|kind| !is_null(kind)).cloned().unwrap_or_default(),
        kind => kind.clone(),
    };
    let mut simple = Map::from_iter([("type".to_owned(), kind.clone())]);
    if !values.is_empty() {
        simple.insert("enum".into(), values.into());
    }
    if kind == "array" {
        simple.insert("items".into(), simplify(&shape["items"], false));
    }
    if kind == "object" {
        let properties = shape["properties"].as_object().into_iter().flatten();
        simple.insert(
            "properties".into(),
            properties.map(|(name, property)| (name.clone(), simplify(property, true))).collect(),
        );
        simple.extend(shape.get("required").map(|required| ("required".to_owned(), required.clone())));
    }
    if let Some(description) = schema["description"].as_str().filter(|_| is_property) {
        simple.insert("description".into(), description.replace('\n', " ").into());
    }
    simple.extend(schema.get(PAIRS).map(|mark| (PAIRS.to_owned(), mark.clone())));
    simple.into()
}
