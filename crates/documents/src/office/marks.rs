//! The formatting that changes what a text says. Without it, 10³ would read as 103, and a struck price as part of the new one.

use roxmltree::Node;

use crate::xml::{attribute, number, switch, value};

#[derive(Clone, Copy, Default)]
pub struct Marks {
    pub is_raised: bool,
    pub is_lowered: bool,
    pub is_struck: bool,
    pub is_hidden: bool,
}

impl Marks {
    /// From a run's properties and those of its styles, the nearest first. Word and Excel write them as elements, and
    /// PowerPoint as attributes.
    pub fn of(properties: &[Node]) -> Self {
        let is_on = |name| properties.iter().find_map(|it| switch(*it, name)) == Some(true);
        let position = properties.iter().find_map(|it| value(*it, "vertAlign"));
        let baseline = properties.iter().find_map(|it| number::<i32>(*it, "baseline")).unwrap_or(0);
        let strike = properties.iter().find_map(|it| attribute(*it, "strike"));
        Self {
            is_raised: position == Some("superscript") || baseline > 0,
            is_lowered: position == Some("subscript") || baseline < 0,
            is_struck: is_on("strike") || is_on("dstrike") || strike.is_some_and(|it| it != "noStrike"),
            is_hidden: is_on("vanish"),
        }
    }

    pub fn is_any(self) -> bool {
        self.is_raised || self.is_lowered || self.is_struck || self.is_hidden
    }

    /// Adds `text` with its marks. Neighbours that have the same share them.
    pub fn add(self, output: &mut String, text: &str) {
        if text.trim().is_empty() || text.starts_with("[^") {
            return output.push_str(text);
        }
        let kinds = [
            (self.is_hidden, "<hidden>", "</hidden>"),
            (self.is_struck, "~~", "~~"),
            (self.is_raised, "<sup>", "</sup>"),
            (self.is_lowered, "<sub>", "</sub>"),
        ];
        let (set, mut is_joined) = (kinds.iter().filter(|(is_set, ..)| *is_set), true);
        for (_, open, close) in set.clone() {
            is_joined &= output.ends_with(close);
            if is_joined { output.truncate(output.len() - close.len()) } else { output.push_str(open) }
        }
        output.push_str(text);
        output.extend(set.rev().map(|(.., close)| *close));
    }
}
