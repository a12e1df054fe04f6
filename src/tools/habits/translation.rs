//! Gives a call's arguments the names, units and shapes that its tool takes.

use base::error::{Result, fail};
use base::text::reply::shorten;
use serde_json::{Map, Value};

pub enum Meaning {
    /// The first of these arguments that the tool has.
    Same(&'static [&'static str]),
    /// The same, where a list of one stands for its item.
    OneOrList(&'static [&'static str]),
    /// It only explains, or asks for what is done anyway.
    Ignored,
    /// Taken with the one value that says what we do anyway. With it goes the advice for other values.
    OnlyAs(&'static str, &'static str),
    Converted(fn(&mut Arguments, Value) -> Result<()>),
    /// It could mean two things, and is refused with this advice.
    Unclear(&'static str),
}

/// Other tools' names for an argument, and what they mean here.
pub struct Habit {
    names: &'static [&'static str],
    meaning: Meaning,
}

pub const fn habit(names: &'static [&'static str], meaning: Meaning) -> Habit {
    Habit { names, meaning }
}

/// `file_path`, `filePath` and `File-Path` are one name. A flag such as `-C` keeps its case.
pub fn is_same_name(one: &str, other: &str) -> bool {
    let letters = |name: &'_ str| name.replace(['_', '-'], "").to_ascii_lowercase();
    one == other || !one.starts_with('-') && !other.starts_with('-') && letters(one) == letters(other)
}

/// A call's arguments, as they come to have our names.
pub struct Arguments<'a> {
    pub(super) tool: &'a str,
    pub(super) properties: &'a Map<String, Value>,
    pub(super) ours: Map<String, Value>,
    /// For each of `ours`, the name under which it was sent.
    sent_as: Map<String, Value>,
    /// The name of the one being translated.
    pub(super) current: String,
}

impl Arguments<'_> {
    /// Gives the value to the first of `names` that the tool has.
    pub(super) fn set(&mut self, names: &[&str], value: impl Into<Value>) -> Result<()> {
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
            && !matches!(habit.meaning, Meaning::Same(names) | Meaning::OneOrList(names) if !has_any(names))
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

/// The arguments under the names in `properties`. One that is not understood keeps its name, to be refused. The tool's
/// `own` habits come before its own names, and those before the `general` habits.
pub fn translate(
    tool: &str,
    (own, general): (&[&'static [Habit]], &'static [Habit]),
    properties: &Map<String, Value>,
    sent: Map<String, Value>,
) -> Result<Map<String, Value>> {
    let mut arguments = Arguments { tool, properties, ours: Map::new(), sent_as: Map::new(), current: String::new() };
    let mut habitual = vec![];
    for (name, value) in sent {
        let own_name = properties.get_key_value(&name).map(|(own, _)| own);
        let own_name = own_name.or_else(|| properties.keys().find(|own| is_same_name(own, &name)));
        arguments.current = name;
        let general_rows = general.iter().enumerate().filter(|_| own_name.is_none());
        let own_rows = (general.len()..).zip(own.iter().copied().flatten());
        match (own_rows.chain(general_rows).find(|(_, habit)| arguments.applies(habit)), own_name) {
            (Some(_), _) | (_, Some(_)) if value.is_null() => {}
            (Some((row, habit)), _) => habitual.push((row, habit, arguments.current.clone(), value)),
            (None, own_name) => arguments.set(&[&own_name.unwrap_or(&arguments.current).clone()], value)?,
        }
    }
    // General ones first and then in their rows' order, so that a conversion finds the arguments that it depends on.
    habitual.sort_by_key(|(row, ..)| *row);
    for (_, habit, name, value) in habitual {
        arguments.current = name;
        arguments.take(&habit.meaning, value)?;
    }
    Ok(arguments.ours)
}
