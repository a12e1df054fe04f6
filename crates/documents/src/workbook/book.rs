//! What a workbook's main part says of its sheets, and how it shows a cell.

use ssfmt::{DateSystem, FormatOptions};

use super::address::{Area, locate};
use super::cells::{Cell, ValueKind};
use super::shown::{formatted, plain};
use super::stream::{RichText, SharedStrings, unescaped};
use super::styles::{self, Style};
use crate::output::Failure;
use crate::package::{Links, Package};
use crate::symbol_fonts::shown_in;
use crate::xml::{attribute, is_true, outermost, parse};

pub struct Sheet {
    pub name: String,
    pub part: String,
    pub is_hidden: bool,
}

pub struct Book {
    pub links: Links,
    pub sheets: Vec<Sheet>,
    /// Each defined name in lower case, with its formula.
    pub names: Vec<(String, String)>,
    pub styles: Vec<Style>,
    pub options: FormatOptions,
    /// It asks to be calculated on opening. A program that cannot calculate writes 0 for every formula.
    has_stand_in_values: bool,
}

impl Book {
    pub fn open(package: &Package, main: &str) -> Result<Self, Failure> {
        let (xml, links) = (package.part(main)?, package.links(main)?);
        let listing = parse(&xml)?;
        let is_set = |setting| listing.descendants().any(|node| attribute(node, setting).is_some_and(is_true));
        let sheet = |node| Sheet {
            name: unescaped(attribute(node, "name").unwrap_or("")).into_owned(),
            part: links.of(node).unwrap_or("").to_owned(),
            is_hidden: attribute(node, "state").is_some_and(|state| state != "visible"),
        };
        let names = outermost(listing.root(), &["definedName"]).into_iter();
        let date_system = if is_set("date1904") { DateSystem::Date1904 } else { DateSystem::Date1900 };
        Ok(Self {
            sheets: outermost(listing.root(), &["sheet"]).into_iter().map(sheet).collect(),
            names: names
                .filter_map(|it| Some((attribute(it, "name")?.to_lowercase(), it.text()?.to_owned())))
                .collect(),
            styles: styles::read(&parse(&package.linked(&links, "styles")?)?),
            options: FormatOptions { date_system, ..FormatOptions::default() },
            has_stand_in_values: is_set("fullCalcOnLoad"),
            links,
        })
    }

    pub fn sheet_names(&self) -> Vec<&str> {
        self.sheets.iter().map(|sheet| &*sheet.name).collect()
    }

    /// The range may be a defined name too.
    pub fn locate(&self, range: &str) -> Result<(usize, Option<Area>), Failure> {
        let sheets = self.sheet_names();
        locate(range, &sheets).or_else(|failure| {
            match &self.names.iter().filter(|(name, _)| *name == range.to_lowercase()).collect::<Vec<_>>()[..] {
                [(_, only)] => locate(only, &sheets),
                _ => Err(failure),
            }
        })
    }

    pub fn with_strings<T>(
        &self,
        package: &Package,
        read: impl FnOnce(&mut SharedStrings) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        package.stream(self.links.first("sharedStrings").unwrap_or(""), |input| read(&mut SharedStrings::new(input)))
    }

    /// `None` if the file has no value for it.
    pub fn shown(&self, cell: &mut Cell, strings: &mut SharedStrings) -> Result<Option<String>, Failure> {
        let is_stand_in = |text: &str| text == "0" && self.has_stand_in_values && cell.formula.is_some();
        let value = cell
            .value
            .take()
            .filter(|it| !is_stand_in(&it.text) && (cell.kind == ValueKind::Text || !it.text.is_empty()));
        let (Some(value), style) = (value, self.styles.get(cell.style)) else { return Ok(None) };
        let whole = |text: String| RichText { plain: text.len(), text };
        let RichText { mut text, plain } = match cell.kind {
            ValueKind::Literal if cell.is_rich => return Ok(Some("[picture or linked data]".to_owned())),
            ValueKind::SharedString => match strings.get(value.text.trim().parse()?)? {
                Some(text) => text,
                None => return Ok(Some("[text that the file lacks]".to_owned())),
            },
            ValueKind::Text if !cell.value_span.is_empty() => whole(unescaped(&value.text).into_owned()),
            ValueKind::Literal if !value.text.starts_with('#') => whole(value.text.replacen('T', " ", 1)),
            ValueKind::Text | ValueKind::Literal => value,
            ValueKind::Boolean => whole(if is_true(value.text.trim()) { "TRUE" } else { "FALSE" }.to_owned()),
            ValueKind::Number => whole(self.number(value.text, style)),
        };
        if let Some(style) = style.filter(|style| style.symbols.is_some() || style.marks.is_struck) {
            let (rest, mut start) = (text.split_off(plain), String::new());
            style.marks.add(&mut start, &shown_in(style.symbols, &text));
            text = start + &rest;
        }
        Ok(Some(text))
    }

    fn number(&self, written: String, style: Option<&Style>) -> String {
        match (written.trim().parse::<f64>(), style.and_then(|style| style.format.as_ref())) {
            // It may have more digits than a double.
            (_, None) if written.bytes().all(|it| it.is_ascii_digit()) => written,
            (Ok(value), format) => {
                format.and_then(|it| formatted(value, it, &self.options)).unwrap_or_else(|| plain(value))
            }
            (Err(_), _) => written,
        }
    }
}
