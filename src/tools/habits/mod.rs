//! Calls as models make them from habit: under the argument and tool names of our other tools, and of other servers.

mod conversions;
pub mod foreign_tools;
mod table;

use serde_json::{Map, Value};

use self::table::{HABITS, Habit, Meaning};
use base::error::{Result, fail};
use base::text::reply::shorten;

/// `file_path`, `filePath` and `File-Path` are one name. A flag such as `-C` keeps its case.
fn is_same_name(one: &str, other: &str) -> bool {
    let letters = |name: &'_ str| name.replace(['_', '-'], "").to_ascii_lowercase();
    one == other || !one.starts_with('-') && !other.starts_with('-') && letters(one) == letters(other)
}

/// A call's arguments, as they come to have our names.
struct Arguments<'a> {
    tool: &'a str,
    properties: &'a Map<String, Value>,
    ours: Map<String, Value>,
    /// For each of `ours`, the name under which it was sent.
    sent_as: Map<String, Value>,
    /// The name of the one being translated.
    current: String,
}

impl Arguments<'_> {
    /// Gives the value to the first of `names` that the tool has.
    fn set(&mut self, names: &[&str], value: impl Into<Value>) -> Result<()> {
        let value = value.into();
        let name = names.iter().find(|name| self.properties.contains_key(**name)).unwrap_or(&names[0]);
        // Clients send numbers and booleans as text too.
        let spelled = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        if let Some(earlier) = self.ours.get(*name).filter(|earlier| spelled(earlier) != spelled(&value)) {
            fail!(
                InvalidArgument,
                "{} and {} give {} two values for {name}: {} and {}. Send only {name}.",
                spelled(&self.sent_as[*name]),
                self.current,
                self.tool,
                shorten(&earlier.to_string(), 60),
                shorten(&value.to_string(), 60)
            );
        }
        self.sent_as.insert((*name).to_owned(), self.current.clone().into());
        self.ours.insert((*name).to_owned(), value);
        Ok(())
    }

    fn applies(&self, habit: &Habit) -> bool {
        let has_any = |names: &[&str]| names.iter().any(|name| self.properties.contains_key(*name));
        habit.names.iter().any(|name| is_same_name(name, &self.current))
            && (habit.tools.is_empty() || habit.tools.contains(&self.tool))
            && !matches!(habit.meaning, Meaning::Same(names) | Meaning::OneOrList(names) if !has_any(names))
    }

    /// A habit of this very tool comes before the tool's own name, and that before a habit of all tools.
    fn habit(&self, own_name: Option<&String>) -> Option<(usize, &'static Habit)> {
        HABITS
            .iter()
            .enumerate()
            .find(|(_, habit)| (own_name.is_none() || !habit.tools.is_empty()) && self.applies(habit))
    }

    fn take(&mut self, meaning: &Meaning, value: Value) -> Result<()> {
        match *meaning {
            Meaning::Same(names) => self.set(names, value),
            Meaning::OneOrList(names) => match value {
                Value::Array(mut items) if items.len() == 1 => self.set(names, items.remove(0)),
                Value::Array(items) if items.is_empty() => Ok(()),
                value => self.set(names, value),
            },
            Meaning::Ignored => Ok(()),
            Meaning::OnlyAs(ours, _) if value == ours || value.to_string().trim_matches('"') == ours => Ok(()),
            Meaning::OnlyAs(_, advice) | Meaning::Unclear(advice) => {
                fail!(
                    InvalidArgument,
                    "{} does not take {}={}. {advice}",
                    self.tool,
                    self.current,
                    shorten(&value.to_string(), 60)
                )
            }
            Meaning::Converted(convert) => convert(self, value),
        }
    }
}

/// The arguments under the names in `properties`. One that is not understood keeps its name, to be refused.
pub fn translate(tool: &str, properties: &Map<String, Value>, sent: Map<String, Value>) -> Result<Map<String, Value>> {
    let mut arguments = Arguments { tool, properties, ours: Map::new(), sent_as: Map::new(), current: String::new() };
    let mut habitual = vec![];
    for (name, value) in sent {
        let own_name = properties.get_key_value(&name).map(|(own, _)| own);
        let own_name = own_name.or_else(|| properties.keys().find(|own| is_same_name(own, &name)));
        arguments.current = name;
        match (arguments.habit(own_name), own_name) {
            (Some(_), _) | (_, Some(_)) if value.is_null() => {}
            (Some((row, habit)), _) => habitual.push((row, habit, arguments.current.clone(), value)),
            (None, own_name) => arguments.set(&[&own_name.unwrap_or(&arguments.current).clone()], value)?,
        }
    }
    // In the table's order, so that a conversion finds the arguments that it depends on.
    habitual.sort_by_key(|(row, ..)| *row);
    for (_, habit, name, value) in habitual {
        arguments.current = name;
        arguments.take(&habit.meaning, value)?;
    }
    Ok(arguments.ours)
}

/// The tool that takes this call. Desktop Commander's `edit_block` has become what our `search_replace` is, and Codex
/// polls a command by typing nothing into it.
pub fn meant_tool<'a>(tool: &'a str, arguments: &str) -> &'a str {
    let sent = || serde_json::from_str::<Map<String, Value>>(arguments).unwrap_or_default();
    match tool {
        "edit_block" if sent().keys().any(|name| is_same_name(name, "old_string")) => "search_replace",
        "send_input" if sent().get("chars").is_some_and(|chars| chars == "") => "read_output",
        _ => tool,
    }
}
