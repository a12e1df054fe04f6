//! The text of Office's paragraphs and tables.

use std::collections::HashMap;
use std::sync::LazyLock;

use roxmltree::Node;

use super::drawings::{DRAWINGS, describe};
use super::marks::Marks;
use super::styles::{Styles, symbol_font};
use crate::output::link_mark;
use crate::package::{Links, Package};
use crate::symbol_fonts::{SymbolFont, is_private_code, shown_in};
use crate::xml::{attribute, child, descendant, is_true, name, outermost, switch, value};

const TEXT: &[&str] = &["p", "r", "t", "tab", "ptab", "br", "cr", "noBreakHyphen", "sym", "txbxContent"];
const NOT_TEXT: &[&str] = &["pPr", "rPr", "rPh", "rt", "del", "moveFrom"];
const FIELDS: &[&str] = &["fldChar", "instrText", "fldSimple", "hyperlink", "footnoteReference", "endnoteReference"];
const EQUATIONS: &[&str] = &["num", "den", "sub", "sup", "rad", "deg", "d", "nary", "acc", "bar", "mr", "eqArr"];
static PARTS: LazyLock<Vec<&str>> = LazyLock::new(|| [TEXT, NOT_TEXT, FIELDS, EQUATIONS, DRAWINGS].concat());

/// Stands in a table's cell that another reaches over.
pub const MERGED: &str = "[merged]";

/// One of Word's fields, between the characters that begin and end it.
#[derive(Default)]
struct Field {
    code: String,
    result: String,
}

pub struct Runs<'a, 'xml> {
    package: &'a Package<'a>,
    /// Of the part that is being read.
    pub links: Links,
    pub styles: Styles<'a, 'xml>,
    /// The labels of a document's notes, by their kind and id.
    pub note_labels: HashMap<(String, String), String>,
    fields: Vec<Field>,
    /// The text and address of each link in the paragraph so far.
    addresses: Vec<(String, String)>,
}

/// The text of a `t` or a `sym`, as its run's font shows it.
pub fn shown(node: Node, properties: &[Node]) -> String {
    if name(node) == "sym" {
        let code = attribute(node, "char").and_then(|it| char::from_u32(u32::from_str_radix(it, 16).ok()?));
        let font = attribute(node, "font")
            .and_then(SymbolFont::named)
            .or(code.filter(|it| is_private_code(*it)).map(|_| SymbolFont::Other));
        return shown_in(font, &code.unwrap_or(char::REPLACEMENT_CHARACTER).to_string()).into_owned();
    }
    let text: String = node.children().filter(Node::is_text).filter_map(|it| it.text()).collect();
    if let Some(font) = symbol_font(properties) {
        return font.read(&text);
    }
    // PowerPoint names the font for the private codes apart.
    let font = properties.iter().find_map(|it| SymbolFont::named(attribute(child(*it, "sym")?, "typeface")?));
    let read = |it: char| shown_in(font.filter(|_| is_private_code(it)), &it.to_string()).into_owned();
    if font.is_some() { text.chars().map(read).collect() } else { text }
}

/// What a tick box or a list of choices shows. Its field has no text.
fn form_answer(data: Node) -> Option<String> {
    if let Some(tick) = child(data, "checkBox") {
        let is_ticked = switch(tick, "checked").or(switch(tick, "default")) == Some(true);
        return Some(if is_ticked { "☒" } else { "☐" }.to_owned());
    }
    let list = child(data, "ddList")?;
    let chosen = value(list, "result").or(value(list, "default")).and_then(|it| it.parse().ok()).unwrap_or(0);
    attribute(list.children().filter(|it| name(*it) == "listEntry").nth(chosen)?, "val").map(str::to_owned)
}

impl<'a, 'xml> Runs<'a, 'xml> {
    pub fn new(package: &'a Package<'a>, links: Links) -> Self {
        let (styles, note_labels, fields, addresses) = Default::default();
        Self { package, links, styles, note_labels, fields, addresses }
    }

    /// Of all under `node`, without what is deleted, and without phonetic guides.
    pub fn text(&mut self, node: Node) -> String {
        let mut text = String::new();
        for part in outermost(node, &PARTS) {
            self.add(part, &mut text);
        }
        text
    }

    /// A paragraph with its number or heading marks and its links, or a drawing that stands alone.
    pub fn block(&mut self, node: Node) -> String {
        if name(node) != "p" {
            return describe(node, self.package, &self.links);
        }
        let (prefix, outer) = (self.styles.prefix(node), std::mem::take(&mut self.addresses));
        let text = self.text(node);
        let links = std::mem::replace(&mut self.addresses, outer);
        if text.trim().is_empty() {
            return String::new();
        }
        links.iter().fold(prefix + text.trim_end(), |line, (text, address)| line + &link_mark(text, address))
    }

    /// For a note, or a reference to one.
    pub fn note_label(&self, node: Node) -> Option<&str> {
        let key = (name(node).trim_end_matches("Reference").to_owned(), attribute(node, "id")?.to_owned());
        self.note_labels.get(&key).map(String::as_str)
    }

    fn add_link(&mut self, text: &str, address: Option<String>) {
        match (self.addresses.last_mut(), address) {
            // Each of PowerPoint's runs has the link again.
            (Some((earlier, known)), Some(address)) if *known == address => earlier.push_str(text),
            (_, Some(address)) => self.addresses.push((text.to_owned(), address)),
            (_, None) => {}
        }
    }

    fn end_field(&mut self, Field { code, result }: Field) -> String {
        let (kind, rest) = code.trim().split_once(' ').map_or(("", ""), |(kind, rest)| (kind, rest.trim()));
        let argument = rest.strip_prefix('"').map_or(rest.split(' ').next(), |quoted| quoted.split('"').next());
        match &*kind.to_ascii_uppercase() {
            "HYPERLINK" => self.add_link(&result, argument.filter(|it| !it.starts_with('\\')).map(str::to_owned)),
            // Such as SYMBOL 109 \f "Symbol".
            "SYMBOL" if result.is_empty() => {
                let font = rest
                    .split_once("\\f")
                    .and_then(|(_, font)| SymbolFont::named(font.split('\\').next()?.trim().trim_matches('"')));
                let character = argument.and_then(|it| char::from_u32(it.parse().ok()?));
                return shown_in(font, &character.unwrap_or(char::REPLACEMENT_CHARACTER).to_string()).into_owned();
            }
            _ => {}
        }
        String::new()
    }

    fn add(&mut self, part: Node, output: &mut String) {
        let text = match name(part) {
            "r" => {
                let (properties, text) = (self.styles.run_properties(part), self.text(part));
                let link = properties.first().and_then(|it| self.links.of(child(*it, "hlinkClick")?));
                self.add_link(&text, link.filter(|it| it.contains(':')).map(str::to_owned));
                self.fields.last_mut().into_iter().for_each(|field| field.result += &text);
                return Marks::of(&properties).add(output, &text);
            }
            "t" | "sym" => shown(part, &part.parent().map(|run| self.styles.run_properties(run)).unwrap_or_default()),
            "p" => self.block(part) + "\n",
            "txbxContent" => format!("\n{}", self.text(part)),
            "tab" | "ptab" => "\t".to_owned(),
            "br" | "cr" => "\n".to_owned(),
            "noBreakHyphen" => "-".to_owned(),
            kind if FIELDS.contains(&kind) => self.field(part),
            kind if EQUATIONS.contains(&kind) => self.equation(part),
            kind if DRAWINGS.contains(&kind) => self.block(part),
            _ => return,
        };
        output.push_str(&text);
    }

    fn field(&mut self, part: Node) -> String {
        match (name(part), attribute(part, "fldCharType")) {
            ("fldChar", Some("begin")) => {
                self.fields.push(Field::default());
                child(part, "ffData").and_then(form_answer).unwrap_or_default()
            }
            ("fldChar", Some("end")) => self.fields.pop().map(|field| self.end_field(field)).unwrap_or_default(),
            ("instrText", _) => {
                self.fields.last_mut().into_iter().for_each(|field| field.code += part.text().unwrap_or(""));
                String::new()
            }
            ("fldSimple", _) => {
                let (code, result) = (attribute(part, "instr").unwrap_or("").to_owned(), self.text(part));
                result.clone() + &self.end_field(Field { code, result })
            }
            ("hyperlink", _) => {
                let (text, anchor) = (self.text(part), attribute(part, "anchor").map(|it| format!("#{it}")));
                self.add_link(
                    &text,
                    self.links.of(part).map(|address| address.to_owned() + &anchor.unwrap_or_default()),
                );
                text
            }
            _ => self.note_label(part).unwrap_or("").to_owned(),
        }
    }

    fn equation(&mut self, part: Node) -> String {
        let sign = |key, usual| {
            part.children().find(|it| name(*it).ends_with("Pr")).and_then(|it| value(it, key)).unwrap_or(usual)
        };
        let mut items = |between: &str| {
            part.children().filter(|it| name(*it) == "e").map(|it| self.text(it)).collect::<Vec<_>>().join(between)
        };
        match name(part) {
            "d" => [sign("begChr", "("), &items(sign("sepChr", "|")), sign("endChr", ")")].concat(),
            "mr" => items(", ") + "; ",
            "eqArr" => items("; "),
            "bar" => items("") + "\u{305}",
            "acc" => items("") + sign("chr", "\u{302}"),
            "rad" => {
                let base = items("");
                format!("{}√({base})", child(part, "deg").map(|it| self.equation(it)).unwrap_or_default())
            }
            "num" => format!("({})/", self.text(part)),
            "den" => format!("({})", self.text(part)),
            "nary" => [sign("chr", "∫"), &self.text(part)].concat(),
            kind => {
                let mut text = String::new();
                Marks { is_raised: kind != "sub", is_lowered: kind == "sub", ..Marks::default() }
                    .add(&mut text, &self.text(part));
                text
            }
        }
    }

    /// The rows of a table in a Word document or on a slide.
    pub fn rows(&mut self, table: Node) -> Vec<Vec<String>> {
        let count = |properties: Option<Node>, key| {
            properties.and_then(|it| value(it, key)?.parse::<usize>().ok()).map(|it| it.min(64))
        };
        let mut rows = vec![];
        for row in outermost(table, &["tr"]) {
            if child(row, "trPr").is_some_and(|it| descendant(it, "del").is_some()) {
                continue;
            }
            let cells = rows.push_mut(vec![String::new(); count(child(row, "trPr"), "gridBefore").unwrap_or(0)]);
            for cell in outermost(row, &["tc"]) {
                let properties = child(cell, "tcPr");
                let continues = |key| {
                    attribute(cell, key).is_some_and(is_true)
                        || properties
                            .and_then(|it| child(it, key))
                            .is_some_and(|it| attribute(it, "val") != Some("restart"))
                };
                let text = self.text(cell);
                let is_merged = text.trim().is_empty() && (continues("vMerge") || continues("hMerge"));
                cells.push(if is_merged { MERGED.to_owned() } else { text });
                cells.extend((1..count(properties, "gridSpan").unwrap_or(1)).map(|_| MERGED.to_owned()));
            }
        }
        rows
    }
}
