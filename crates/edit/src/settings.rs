//! Changes one entry in another program's JSON or TOML settings, keeping its comments and layout.

use base::error::{Result, fail};
use base::text::encoding::TextEncoding;
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::{Map, Value};
use toml_edit::{DocumentMut, Item, Table};

/// Comments and trailing commas, which editors allow, and nothing looser.
const JSON: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub struct Settings<'a> {
    file: &'a str,
    text: String,
    value: Value,
}

impl<'a> Settings<'a> {
    pub fn read(file: &'a str, bytes: &[u8]) -> Result<Self> {
        let Some(encoding) = TextEncoding::detect(bytes) else { fail!(Unsupported, "{file} is not text.") };
        Self::parse(file, encoding.decode(bytes).into_owned())
    }

    fn parse(file: &'a str, text: String) -> Result<Self> {
        let parsed = if file.ends_with(".toml") {
            toml_edit::de::from_str(&text)
                .map_err(|error| (error.span().map_or(0, |span| span.start), error.message().to_owned()))
        } else {
            let root =
                CstRootNode::parse(&text, &JSON).map_err(|error| (error.range().start, error.kind().to_string()));
            root.map(|root| root.to_serde_value().unwrap_or_else(|| Map::new().into()))
        };
        match parsed {
            Ok(value @ Value::Object(_)) => Ok(Self { file, text, value }),
            Ok(_) => fail!(Unsupported, "{file} does not hold an object, at line 1."),
            Err((offset, why)) => {
                let line = text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1;
                fail!(Unsupported, "{file} does not parse, at line {line}: {why}")
            }
        }
    }

    pub fn entry(&self, section: &str, name: &str) -> Result<&Value> {
        match &self.value[section] {
            Value::Object(_) | Value::Null => Ok(&self.value[section][name]),
            _ => fail!(Unsupported, "In {}, {section} does not hold named entries.", self.file),
        }
    }

    /// The text with this entry, or without it if `entry` is null. Its members that are already right stay as written.
    pub fn with_entry(&self, section: &str, name: &str, entry: &Value) -> Result<String> {
        let old = self.entry(section, name)?;
        let changed: Option<Vec<_>> =
            entry.as_object().map(|members| members.iter().filter(|(key, value)| old[key] != **value).collect());
        let edited = match entry {
            _ if self.file.ends_with(".toml") => edit_toml(&self.text, section, name, changed),
            Value::Array(items) => edit_json_list(&self.text, section, name, items),
            _ => edit_json(&self.text, section, name, changed),
        };
        // A key written twice would make the edit land where no client reads it.
        let is_right = |after: &Self| {
            after.value[section][name] == *entry && after.without(section, name) == self.without(section, name)
        };
        match edited.and_then(|text| Self::parse(self.file, text).ok()).filter(is_right) {
            Some(after) => Ok(after.text),
            None => fail!(Unsupported, "{} cannot be changed safely. Is {section} or {name} in it twice?", self.file),
        }
    }

    fn without(&self, section: &str, name: &str) -> Value {
        let mut rest = self.value.clone();
        let mut entries = rest[section].as_object().cloned().unwrap_or_default();
        entries.remove(name);
        rest[section] = entries.into();
        rest
    }
}

/// `None` takes the entry out.
type Changed<'a> = Option<Vec<(&'a String, &'a Value)>>;

fn edit_json(text: &str, section: &str, name: &str, changed: Changed) -> Option<String> {
    let root = CstRootNode::parse(text, &JSON).ok()?;
    let entries = root.object_value_or_create()?.object_value_or_set(section);
    match changed {
        None => entries.get(name)?.remove(),
        Some(members) => {
            let entry = entries.object_value_or_set(name);
            members.into_iter().for_each(|(key, value)| set(&entry, key, value));
        }
    }
    Some(root.to_string())
}

/// The items that stay keep their layout and comments.
fn edit_json_list(text: &str, section: &str, name: &str, items: &[Value]) -> Option<String> {
    let root = CstRootNode::parse(text, &JSON).ok()?;
    let list = root.object_value_or_create()?.object_value_or_set(section).array_value_or_set(name);
    let mut wanted = items.iter().peekable();
    for old in list.elements() {
        if wanted.next_if(|item| old.to_serde_value().as_ref() == Some(item)).is_none() {
            old.remove();
        }
    }
    wanted.for_each(|item| _ = list.append(to_cst(item)));
    Some(root.to_string())
}

fn set(object: &CstObject, key: &str, value: &Value) {
    match object.get(key) {
        Some(member) => member.set_value(to_cst(value)),
        None => _ = object.append(key, to_cst(value)),
    }
}

fn to_cst(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(value) => CstInputValue::Bool(*value),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(to_cst).collect()),
        Value::Object(members) => {
            CstInputValue::Object(members.iter().map(|(key, value)| (key.clone(), to_cst(value))).collect())
        }
    }
}

fn edit_toml(text: &str, section: &str, name: &str, changed: Changed) -> Option<String> {
    let mut document: DocumentMut = text.parse().ok()?;
    let mut unwritten = Table::new();
    unwritten.set_implicit(true);
    let entries = document.entry(section).or_insert(Item::Table(unwritten));
    let empty = if entries.is_table() { toml_edit::table() } else { toml_edit::value(toml_edit::InlineTable::new()) };
    let entries = entries.as_table_like_mut()?;
    let Some(members) = changed else {
        // The comments above a table belong to it here, but are often about something else.
        let removed = entries.remove(name)?;
        let comments =
            removed.as_table().and_then(|table| table.decor().prefix()?.as_str()).filter(|above| above.contains('#'));
        return Some(document.to_string() + comments.unwrap_or(""));
    };
    let entry = entries.entry(name).or_insert(empty).as_table_like_mut()?;
    for (key, value) in members {
        entry.insert(
            key,
            toml_edit::value(serde::Serialize::serialize(value, toml_edit::ser::ValueSerializer::new()).ok()?),
        );
    }
    Some(document.to_string())
}
