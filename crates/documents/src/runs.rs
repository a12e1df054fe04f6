//! The text of Office's paragraphs and tables, with the formatting that changes what it says.

use std::collections::HashMap;

use roxmltree::Node;

use super::package::{attribute, child, name, outermost};

const PARTS: &[&str] = &[
    "r",
    "t",
    "tab",
    "br",
    "cr",
    "noBreakHyphen",
    "p",
    "pPr",
    "rPh",
    "del",
    "moveFrom",
    "footnoteReference",
    "endnoteReference",
    "num",
    "den",
    "sub",
    "sup",
    "rad",
    "deg",
    "d",
    "nary",
];

/// Without these, 10³ would read as 103, and a struck price as part of the new one.
#[derive(Clone, Copy, Default)]
pub struct Marks {
    pub is_raised: bool,
    pub is_lowered: bool,
    pub is_struck: bool,
}

impl Marks {
    /// Word and Excel write a run's properties as elements, and PowerPoint as attributes.
    fn of(properties: Node) -> Self {
        let setting = |name| child(properties, name).map(|it| attribute(it, "val").unwrap_or("true"));
        let baseline = attribute(properties, "baseline").and_then(|it| it.parse::<i32>().ok()).unwrap_or(0);
        let strikes = [setting("strike"), setting("dstrike"), attribute(properties, "strike")];
        Self {
            is_raised: setting("vertAlign") == Some("superscript") || baseline > 0,
            is_lowered: setting("vertAlign") == Some("subscript") || baseline < 0,
            is_struck: strikes.into_iter().flatten().any(|it| !matches!(it, "0" | "false" | "noStrike")),
        }
    }

    pub fn around(self, text: String) -> String {
        let kinds =
            [(self.is_raised, "<sup>", "</sup>"), (self.is_lowered, "<sub>", "</sub>"), (self.is_struck, "~~", "~~")];
        let is_plain = text.trim().is_empty() || text.starts_with("[^");
        let marks = kinds.into_iter().filter(|(is_set, ..)| *is_set && !is_plain);
        marks.fold(text, |text, (_, open, close)| format!("{open}{text}{close}"))
    }
}

#[derive(Default)]
pub struct Runs {
    /// The labels of a document's notes, by their kind and id.
    pub note_labels: HashMap<(String, String), String>,
}

impl Runs {
    /// Without what is deleted, and without phonetic guides.
    pub fn text(&self, node: Node) -> String {
        outermost(node, PARTS).into_iter().map(|part| self.part(part)).collect()
    }

    /// For a note, or a reference to one.
    pub fn note_label(&self, node: Node) -> Option<&str> {
        let key = (name(node).trim_end_matches("Reference").to_owned(), attribute(node, "id")?.to_owned());
        self.note_labels.get(&key).map(String::as_str)
    }

    fn part(&self, part: Node) -> String {
        let inner = || self.text(part);
        let sign = |key, usual| {
            let properties = part.children().find(|it| name(*it).ends_with("Pr"));
            properties.and_then(|it| attribute(child(it, key)?, "val")).unwrap_or(usual)
        };
        match name(part) {
            "r" => child(part, "rPr").map(Marks::of).unwrap_or_default().around(inner()),
            "t" => part.text().unwrap_or("").to_owned(),
            "p" => inner() + "\n",
            "tab" => "\t".to_owned(),
            "br" | "cr" => "\n".to_owned(),
            "noBreakHyphen" => "-".to_owned(),
            "footnoteReference" | "endnoteReference" => self.note_label(part).unwrap_or("").to_owned(),
            "pPr" | "rPh" | "del" | "moveFrom" => String::new(),
            // The rest are parts of an equation.
            "num" => format!("({})/", inner()),
            "den" => format!("({})", inner()),
            "sup" | "deg" => Marks { is_raised: true, ..Marks::default() }.around(inner()),
            "sub" => Marks { is_lowered: true, ..Marks::default() }.around(inner()),
            "rad" => {
                let [degree, base] = ["deg", "e"].map(|it| child(part, it));
                format!(
                    "{}√({})",
                    degree.map(|it| self.part(it)).unwrap_or_default(),
                    base.map(|it| self.text(it)).unwrap_or_default()
                )
            }
            "d" => {
                let items: Vec<_> = part.children().filter(|it| name(*it) == "e").map(|it| self.text(it)).collect();
                [sign("begChr", "("), &items.join(sign("sepChr", "|")), sign("endChr", ")")].concat()
            }
            "nary" => [sign("chr", "∫"), &inner()].concat(),
            _ => inner(),
        }
    }

    /// The rows of a table in a Word document or on a slide.
    pub fn rows(&self, table: Node) -> Vec<Vec<String>> {
        let cell = |cell: Node| {
            let span =
                child(cell, "tcPr").and_then(|it| attribute(child(it, "gridSpan")?, "val")?.parse::<usize>().ok());
            [self.text(cell)].into_iter().chain(vec![String::new(); span.unwrap_or(1).clamp(1, 64) - 1])
        };
        outermost(table, &["tr"])
            .into_iter()
            .map(|row| outermost(row, &["tc"]).into_iter().flat_map(cell).collect())
            .collect()
    }
}

/// For a document that has no notes.
pub fn run_text(node: Node) -> String {
    Runs::default().text(node)
}
