//! What a Word file's styles add to its paragraphs and runs: headings, lists, fonts and marks.

use std::collections::HashMap;

use roxmltree::{Document, Node};

use super::numbering::Numbering;
use crate::symbol_fonts::SymbolFont;
use crate::xml::{attribute, child, name, value};

/// A style may be based on another, and a damaged one on itself.
const MAX_STYLE_DEPTH: usize = 10;

#[derive(Default)]
pub struct Styles<'a, 'xml> {
    by_id: HashMap<&'a str, Node<'a, 'xml>>,
    numbering: Numbering<'a, 'xml>,
}

/// Of a paragraph or a style, from 1. Outline level 9 is body text, and gives 0.
fn heading_level(node: Node) -> Option<usize> {
    let by_name = || {
        let name = value(node, "name")?.to_lowercase();
        if name == "title" { Some(1) } else { name.strip_prefix("heading ")?.parse().ok() }
    };
    let level = child(node, "pPr").and_then(|it| value(it, "outlineLvl")?.parse::<usize>().ok());
    level.map(|level| if level < 9 { level + 1 } else { 0 }).or_else(by_name)
}

/// The font of a run with these properties, if it draws symbols in the place of letters.
pub fn symbol_font(properties: &[Node]) -> Option<SymbolFont> {
    let font = |it: &Node<'_, '_>| match child(*it, "rFonts") {
        Some(fonts) if attribute(fonts, "asciiTheme").is_some() => Some(None),
        Some(fonts) => attribute(fonts, "ascii").map(SymbolFont::named),
        None => child(*it, "latin").and_then(|font| attribute(font, "typeface")).map(SymbolFont::named),
    };
    properties.iter().find_map(font).flatten()
}

impl<'a, 'xml> Styles<'a, 'xml> {
    pub fn new(styles: &'a Document<'xml>, numbering: Numbering<'a, 'xml>) -> Self {
        let by_id = styles.root_element().children().filter_map(|style| Some((attribute(style, "styleId")?, style)));
        Self { by_id: by_id.collect(), numbering }
    }

    /// The style that a paragraph or run names in `properties`, and those that it is based on.
    fn lineage(&self, properties: Option<Node>, key: &str) -> impl Iterator<Item = Node<'a, 'xml>> {
        let style = properties.and_then(|it| self.by_id.get(value(it, key)?).copied());
        std::iter::successors(style, |it| self.by_id.get(value(*it, "basedOn")?).copied()).take(MAX_STYLE_DEPTH)
    }

    /// A run's own properties, then those of its styles.
    pub fn run_properties<'n, 'x>(&self, run: Node<'n, 'x>) -> Vec<Node<'n, 'x>>
    where
        'a: 'n,
        'xml: 'x,
    {
        let own = child(run, "rPr");
        let paragraph = run.ancestors().find(|it| name(*it) == "p").and_then(|it| child(it, "pPr"));
        let styles = self.lineage(own, "rStyle").chain(self.lineage(paragraph, "pStyle"));
        let mut properties = Vec::from_iter(own);
        for style in styles {
            properties.extend(child(style, "rPr"));
        }
        properties
    }

    pub fn is_heading(&self, paragraph: Node) -> bool {
        let of_style = || self.lineage(child(paragraph, "pPr"), "pStyle").find_map(heading_level);
        heading_level(paragraph).or_else(of_style).is_some_and(|level| level > 0)
    }

    /// What stands before a paragraph's text. This counts it in its list.
    pub fn prefix(&mut self, paragraph: Node) -> String {
        let own = child(paragraph, "pPr");
        // A paragraph whose end is marked as deleted has no number of its own.
        if own.and_then(|it| child(it, "rPr")).is_some_and(|it| child(it, "del").or(child(it, "moveFrom")).is_some()) {
            return String::new();
        }
        let mut sources = vec![paragraph];
        for style in self.lineage(own, "pStyle") {
            sources.push(style);
        }
        let of_list = |name| sources.iter().find_map(|it| value(child(child(*it, "pPr")?, "numPr")?, name));
        let list = of_list("numId").filter(|id| *id != "0");
        let by_style = || self.numbering.level_of_style(list?, value(own?, "pStyle")?);
        let depth = of_list("ilvl").and_then(|it| it.parse().ok()).or_else(by_style).unwrap_or(0);
        let number = list.and_then(|list| self.numbering.next(list, depth));
        let parts = match sources.iter().find_map(|it| heading_level(*it)).unwrap_or(0) {
            0 if list.is_none() => return String::new(),
            0 => [format!("{}{}", "  ".repeat(depth.min(9)), number.as_deref().unwrap_or("-")), String::new()],
            level => ["#".repeat(level.min(9)), number.unwrap_or_default()],
        };
        parts.iter().filter(|part| !part.trim().is_empty()).flat_map(|part| [part, " "]).collect()
    }
}
