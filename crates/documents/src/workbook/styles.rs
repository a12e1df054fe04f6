//! The styles that cells refer to by number: how each shows a value, and new ones for the values that are written.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;
use roxmltree::{Document, Node};
use ssfmt::NumberFormat;

use crate::office::marks::Marks;
use crate::symbol_fonts::SymbolFont;
use crate::xml::{Splices, attribute, child, number, source, value};

#[derive(Default)]
pub struct Style {
    /// `None` for General.
    pub format: Option<NumberFormat>,
    pub marks: Marks,
    pub symbols: Option<SymbolFont>,
}

fn list<'a, 'xml>(styles: &'a Document<'xml>, name: &str) -> Vec<Node<'a, 'xml>> {
    child(styles.root_element(), name).into_iter().flat_map(|list| list.children()).filter(Node::is_element).collect()
}

/// `_M` leaves a gap as wide as an M, which the library takes for a month.
fn without_padding(code: &str) -> String {
    static PIECE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"("[^"]*"|\\.|\[[^\]]*\])|[_*]."#).expect("the pattern is valid"));
    PIECE.replace_all(code, "$1").into_owned()
}

pub fn read(styles: &Document) -> Vec<Style> {
    let own: HashMap<u32, _> = list(styles, "numFmts")
        .into_iter()
        .filter_map(|it| Some((number(it, "numFmtId")?, attribute(it, "formatCode")?)))
        .collect();
    let code = |id: u32| match id {
        _ if own.contains_key(&id) => own.get(&id).copied(),
        // These follow the reader's own settings, which are not in the file.
        14 | 27..=31 | 34..=36 | 50..=58 => Some("yyyy-mm-dd"),
        22 => Some("yyyy-mm-dd hh:mm"),
        32 | 33 => Some("h:mm:ss"),
        _ => ssfmt::format_code_from_id(id),
    };
    let fonts = list(styles, "fonts");
    let style = |node: Node| {
        // The library does not know Japan's eras.
        let code =
            number(node, "numFmtId")
                .and_then(code)
                .map(|code| {
                    if code.contains("gg") && code.contains('d') || code.contains("]ge") { "yyyy-mm-dd" } else { code }
                })
                .filter(|code| !code.eq_ignore_ascii_case("General"));
        let font = fonts.get(number(node, "fontId").unwrap_or(0_usize)).copied();
        Style {
            format: code.and_then(|code| NumberFormat::parse(&without_padding(code)).ok()),
            marks: Marks { is_struck: Marks::of(font.as_slice()).is_struck, ..Marks::default() },
            symbols: font.and_then(|font| SymbolFont::named(value(font, "name")?)),
        }
    };
    list(styles, "cellXfs").into_iter().map(style).collect()
}

/// Styles to add, each a known one with one of the number formats that every spreadsheet has.
#[derive(Default)]
pub struct Additions(Vec<(usize, u32)>);

impl Additions {
    /// The new style's number, after the `known` ones.
    pub fn add(&mut self, known: usize, base: usize, format: u32) -> usize {
        known
            + self.0.iter().position(|it| *it == (base, format)).unwrap_or_else(|| {
                self.0.push((base, format));
                self.0.len() - 1
            })
    }

    /// The styles' part with them in it. `None` if there are none.
    pub fn write(&self, styles: &Document) -> Option<String> {
        let (known, mut edits) = (list(styles, "cellXfs"), Splices::default());
        let (last, xml) = (*known.last().filter(|_| !self.0.is_empty())?, styles.input_text());
        for &(base, format) in &self.0 {
            let (node, mut own) = (known[base], Splices::default());
            own.set_attribute(node, "numFmtId", &format.to_string());
            own.set_attribute(node, "applyNumberFormat", "1");
            let changed = own.apply(&xml[..node.range().start + source(node).len()]);
            edits.insert(last.range().end, &changed[node.range().start..]);
        }
        edits.set_attribute(last.parent()?, "count", &(known.len() + self.0.len()).to_string());
        Some(edits.apply(xml))
    }
}
