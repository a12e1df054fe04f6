//! The changes to one sheet's XML: cells that are set, and stored values that go.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fmt::Write;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use base::text::Span;
use base::text::reply::shorten;
use regex::Regex;

use crate::output::Failure;
use crate::workbook::address::{Area, Place};
use crate::workbook::book::Book;
use crate::workbook::cells::{Cell, Cells, Item, ValueKind};
use crate::workbook::fields::Value;
use crate::workbook::formula::needs_array;
use crate::workbook::shown::formatted;
use crate::workbook::stream::{ESCAPE, SharedStrings};
use crate::workbook::styles::Additions;
use crate::xml::{Splices, escape, prefix};

/// The attributes that describe what is taken out: a cell's kind of value, and the columns that a row has.
static OUTDATED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"\s(t|vm|spans)\s*=\s*("[^"]*"|'[^']*')"#).expect("the pattern is valid"));

#[derive(Default)]
pub struct Report {
    /// One for each cell that was set.
    pub lines: String,
    /// How many formulas lost their stored values.
    pub stale: usize,
    pub has_new_formulas: bool,
    pub has_lost_formulas: bool,
    pub like_formulas: Vec<Place>,
    /// The cells that were set and have a link.
    pub links: Vec<Place>,
    pub no_longer_numbers: Vec<Place>,
}

pub struct Rewriter<'a> {
    book: &'a Book,
    xml: &'a str,
    /// Those that are not written yet.
    fields: BTreeMap<Place, String>,
    /// The cells that get a value.
    filled: BTreeSet<Place>,
    has_formulas: bool,
    styles: &'a mut Additions,
    report: &'a mut Report,
    edits: Splices,
    /// The prefix of the sheet's elements.
    ns: &'a str,
    column_styles: Vec<(RangeInclusive<u32>, usize)>,
    row: u32,
    row_style: Option<usize>,
    /// The groups that shared the formula of a cell that is overwritten.
    orphaned: HashSet<u32>,
}

/// Text as a cell stores it.
fn stored(text: &str) -> String {
    let character = |it: char| match it {
        '\0'..='\u{8}' | '\u{b}'..='\u{1f}' | '\u{fffe}' | '\u{ffff}' => format!("_x{:04X}_", u32::from(it)),
        _ => it.to_string(),
    };
    escape(&ESCAPE.replace_all(text, "_x005F$0").chars().map(character).collect::<String>()).into_owned()
}

impl<'a> Rewriter<'a> {
    pub fn new(
        book: &'a Book,
        xml: &'a str,
        fields: BTreeMap<Place, String>,
        has_formulas: bool,
        styles: &'a mut Additions,
        report: &'a mut Report,
    ) -> Self {
        let filled = fields.iter().filter(|(_, text)| !text.trim().is_empty()).map(|(place, _)| *place).collect();
        let (edits, column_styles, row, row_style, orphaned) = Default::default();
        let ns = prefix(&xml[xml.rfind('<').unwrap_or(0)..]);
        Self {
            book,
            xml,
            fields,
            filled,
            has_formulas,
            styles,
            report,
            edits,
            ns,
            column_styles,
            row,
            row_style,
            orphaned,
        }
    }

    pub fn run(mut self, strings: &mut SharedStrings, is_stale: impl Fn(Place) -> bool) -> Result<Splices, Failure> {
        let mut input = self.xml.as_bytes();
        let mut cells = Cells::new(&mut input);
        while let Some(item) = cells.next()? {
            match item {
                Item::Dimension(Some(old), span) => {
                    let new = self.filled.iter().fold(old, |area, place| area.with(*place));
                    if new != old {
                        let end = if self.xml[span.clone()].ends_with("/>") { "/>" } else { ">" };
                        self.edits.replace(span, format!(r#"<{}dimension ref="{new}"{end}"#, self.ns));
                    }
                }
                Item::Columns { numbers, style: Some(style), .. } => self.column_styles.push((numbers, style)),
                Item::Row { number, style, start_tag, .. } => self.start_row(number, style, start_tag)?,
                Item::Cell(cell) => self.visit(cell, strings, &is_stale)?,
                Item::RowEnd(end_tag) => {
                    let cells = self.new_cells(Place { row: self.row, column: u32::MAX })?;
                    self.append(end_tag, "row", cells);
                }
                Item::RowsEnd(end_tag) => {
                    let rows = self.new_rows(u32::MAX)?;
                    self.append(end_tag, "sheetData", rows);
                }
                Item::Link(area, _) => {
                    self.report.links.extend(self.filled.range(area.first..=area.last).find(|it| area.holds(**it)))
                }
                Item::Merged(area) => {
                    if let Some(covered) =
                        self.filled.range(area.first..=area.last).find(|it| area.holds(**it) && **it != area.first)
                    {
                        return Err(Failure::Refused(format!(
                            "{covered} is hidden by the merged cell {area}, whose value is in {}",
                            area.first
                        )));
                    }
                }
                _ => {}
            }
        }
        if self.fields.is_empty() { Ok(self.edits) } else { Err(Failure::Refused("that sheet has no cells".into())) }
    }

    fn drop_outdated(&mut self, tag: Span) {
        for found in OUTDATED.find_iter(&self.xml[tag.clone()]) {
            self.edits.remove(tag.start + found.start()..tag.start + found.end());
        }
    }

    /// Adds to the end of an element, which may have no end tag yet.
    fn append(&mut self, end_tag: Span, name: &str, xml: String) {
        match end_tag.is_empty() {
            _ if xml.is_empty() => {}
            true => {
                self.edits.replace(end_tag.start - "/>".len()..end_tag.start, format!(">{xml}</{}{name}>", self.ns))
            }
            false => self.edits.insert(end_tag.start, xml),
        }
    }

    fn start_row(&mut self, number: u32, style: Option<usize>, start_tag: Span) -> Result<(), Failure> {
        if number <= self.row {
            return Err(Failure::Damaged("its rows are out of order".into()));
        }
        let rows = self.new_rows(number)?;
        if !rows.is_empty() {
            self.edits.insert(start_tag.start, rows);
        }
        if self.fields.keys().next().is_some_and(|next| next.row == number) {
            self.drop_outdated(start_tag);
        }
        (self.row, self.row_style) = (number, style);
        Ok(())
    }

    fn new_rows(&mut self, before: u32) -> Result<String, Failure> {
        let (mut xml, ns) = (String::new(), self.ns);
        while let Some(row) = self.fields.keys().next().map(|place| place.row).filter(|row| *row < before) {
            self.row_style = None;
            let cells = self.new_cells(Place { row, column: u32::MAX })?;
            if !cells.is_empty() {
                write!(xml, r#"<{ns}row r="{row}">{cells}</{ns}row>"#)?;
            }
        }
        Ok(xml)
    }

    /// The cells before `limit`, which the sheet does not have yet.
    fn new_cells(&mut self, limit: Place) -> Result<String, Failure> {
        let mut xml = String::new();
        while let Some((place, field)) =
            self.fields.first_entry().filter(|it| *it.key() < limit).map(|it| it.remove_entry())
        {
            let of_column =
                self.column_styles.iter().find(|(numbers, _)| numbers.contains(&place.column)).map(|(_, style)| *style);
            if !field.trim().is_empty() {
                xml += &self.cell(
                    &Cell { place, style: self.row_style.or(of_column).unwrap_or(0), ..Cell::default() },
                    None,
                    &field,
                )?;
            }
        }
        Ok(xml)
    }

    fn visit(
        &mut self,
        mut cell: Cell,
        strings: &mut SharedStrings,
        is_stale: impl Fn(Place) -> bool,
    ) -> Result<(), Failure> {
        let earlier = self.new_cells(cell.place)?;
        if !earlier.is_empty() {
            self.edits.insert(cell.span.start, earlier);
        }
        if let Some(area) = cell.formula.as_ref().map(|it| it.results).filter(|area| *area != Area::of(cell.place)) {
            let mut inside =
                self.fields.range(area.first..=area.last).filter(|(place, _)| area.holds(**place)).peekable();
            if inside.peek().is_some() && inside.count() as u64 != u64::from(area.size().0) * u64::from(area.size().1) {
                return Err(Failure::Refused(format!("one formula fills {area}, so set all of those cells or none")));
            }
        }
        if let Some(field) = self.fields.remove(&cell.place) {
            let shown = self.book.shown(&mut cell, strings)?;
            let old = cell.formula.as_ref().map(|it| format!("={}", it.text)).or(shown);
            self.report.has_lost_formulas |= cell.formula.is_some();
            self.orphaned.extend(
                cell.formula
                    .as_ref()
                    .and_then(|it| it.sharing)
                    .filter(|(_, holds_text)| *holds_text)
                    .map(|(group, _)| group),
            );
            let xml = self.cell(&cell, old.as_deref(), &field)?;
            self.edits.replace(cell.span, xml);
            return Ok(());
        }
        if let Some(formula) =
            cell.formula.as_ref().filter(|it| it.sharing.is_some_and(|(group, _)| self.orphaned.contains(&group)))
        {
            self.edits.replace(formula.span.clone(), format!("<{0}f>{1}</{0}f>", self.ns, escape(&formula.text)));
        }
        if is_stale(cell.place) {
            self.report.stale += usize::from(cell.formula.is_some());
            if !cell.value_span.is_empty() {
                self.drop_outdated(cell.start_tag);
                self.edits.remove(cell.value_span);
            }
        }
        Ok(())
    }

    /// The element that gives `cell` a new value. `old` is what it held.
    fn cell(&mut self, cell: &Cell, old: Option<&str>, field: &str) -> Result<String, Failure> {
        let (place, ns, known) = (cell.place, self.ns, self.book.styles.get(cell.style));
        let value = Value::of(
            field,
            known.and_then(|style| style.format.as_ref()),
            self.book.options.date_system,
            self.has_formulas,
        );
        let (mut style, mut new) = (cell.style, field.to_owned());
        let (kind, inside) = match value.map_err(|why| Failure::Refused(format!("in {place}, {why}")))? {
            Value::Empty => ("", String::new()),
            // With no style to show it as a date or a share, only text says what was sent.
            Value::Number(number, format) if known.is_some() || number == field.trim() => {
                let own_format = known.and_then(|style| style.format.as_ref()).filter(|_| format.is_none());
                new = own_format.and_then(|it| formatted(number.parse().ok()?, it, &self.book.options)).unwrap_or(new);
                style = format
                    .filter(|_| known.is_some())
                    .map_or(style, |format| self.styles.add(self.book.styles.len(), style, format));
                ("", format!("<{ns}v>{number}</{ns}v>"))
            }
            Value::Boolean(is_true) => (r#" t="b""#, format!("<{ns}v>{}</{ns}v>", u8::from(is_true))),
            Value::Formula(formula) => {
                self.report.has_new_formulas = true;
                let array = if needs_array(&formula) { format!(r#" t="array" ref="{place}""#) } else { String::new() };
                ("", format!("<{ns}f{array}>{}</{ns}f>", stored(&formula)))
            }
            Value::Text | Value::Number(..) => {
                if field.starts_with('=') {
                    self.report.like_formulas.push(place);
                } else if cell.kind == ValueKind::Number && old.is_some() {
                    self.report.no_longer_numbers.push(place);
                }
                (
                    r#" t="inlineStr""#,
                    format!(r#"<{ns}is><{ns}t xml:space="preserve">{}</{ns}t></{ns}is>"#, stored(field)),
                )
            }
        };
        let shown = |text: &str| {
            if text.trim().is_empty() { "(empty)".to_owned() } else { shorten(text, 80).replace('\n', "<br>") }
        };
        writeln!(self.report.lines, "{place}: {} → {}", shown(old.unwrap_or("")), shown(&new))?;
        let style = if style == 0 { String::new() } else { format!(r#" s="{style}""#) };
        Ok(format!(r#"<{ns}c r="{place}"{style}{kind}>{inside}</{ns}c>"#))
    }
}
