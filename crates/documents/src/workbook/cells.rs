//! Goes through a sheet's rows and cells, with where each is written.

use std::collections::HashMap;
use std::io::BufRead;
use std::ops::RangeInclusive;

use base::text::Span;

use super::address::{Area, MAX_COLUMNS, Place};
use super::formula::shifted;
use super::stream::{RichText, Stream, Token};
use crate::output::Failure;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum ValueKind {
    #[default]
    Number,
    SharedString,
    Text,
    Boolean,
    /// An error, or a date that is written out.
    Literal,
}

pub struct Formula {
    /// As it applies to this cell, though the file may have it once for many.
    pub text: String,
    /// The cells that it fills.
    pub results: Area,
    /// The number of the group of cells that share it, and whether this one holds its text.
    pub sharing: Option<(u32, bool)>,
    pub span: Span,
}

#[derive(Default)]
pub struct Cell {
    pub place: Place,
    pub style: usize,
    pub kind: ValueKind,
    pub value: Option<RichText>,
    pub formula: Option<Formula>,
    /// It holds a picture or linked data, for which its value is only a stand-in.
    pub is_rich: bool,
    pub span: Span,
    pub start_tag: Span,
    pub value_span: Span,
}

pub enum Item {
    Dimension(Option<Area>, Span),
    Columns {
        numbers: RangeInclusive<u32>,
        style: Option<usize>,
        is_hidden: bool,
    },
    Row {
        number: u32,
        style: Option<usize>,
        is_hidden: bool,
        start_tag: Span,
    },
    Cell(Cell),
    /// These have the end tag, which is empty if the element has none.
    RowEnd(Span),
    RowsEnd(Span),
    Merged(Area),
    /// With the id of its relationship.
    Link(Area, String),
}

pub struct Cells<'a> {
    stream: Stream<'a>,
    /// The sheet's own element is at 1, its list of rows at 2, and a row at 3.
    depth: usize,
    is_in_rows: bool,
    last: Place,
    shared: HashMap<u32, (Place, String)>,
}

impl<'a> Cells<'a> {
    pub fn new(input: &'a mut dyn BufRead) -> Self {
        Self { stream: Stream::new(input), depth: 0, is_in_rows: false, last: Place::default(), shared: HashMap::new() }
    }

    pub fn next(&mut self) -> Result<Option<Item>, Failure> {
        loop {
            let (element, span) = match if self.depth == 0 { self.stream.next()? } else { self.stream.next_inside()? } {
                (Token::Start(element), span) => (element, span),
                (Token::End, span) => {
                    self.depth -= 1;
                    match self.depth {
                        2 if self.is_in_rows => return Ok(Some(Item::RowEnd(span))),
                        1 if std::mem::take(&mut self.is_in_rows) => return Ok(Some(Item::RowsEnd(span))),
                        _ => continue,
                    }
                }
                (Token::Text(_), _) => continue,
                (Token::Finished, _) => return Ok(None),
            };
            if self.is_in_rows && element.name() == "c" {
                let next = Place { column: (self.last.column + 1).min(MAX_COLUMNS), row: self.last.row.max(1) };
                let mut cell = Cell { place: next, start_tag: span, ..Cell::default() };
                element.attributes().for_each(|(key, value)| cell.set(key, &value));
                self.last.column = cell.place.column;
                return self.fill(cell).map(|cell| Some(Item::Cell(cell)));
            }
            self.depth += 1;
            let area = || Area::parse(&element.get("ref")?);
            let item = match element.name() {
                "sheetData" => {
                    self.is_in_rows = true;
                    None
                }
                "row" if self.is_in_rows => {
                    self.last =
                        Place { row: element.number("r").unwrap_or(self.last.row.saturating_add(1)), column: 0 };
                    let style = element.number("s").filter(|_| element.is("customFormat"));
                    Some(Item::Row { number: self.last.row, style, is_hidden: element.is("hidden"), start_tag: span })
                }
                "col" => element.number("min").zip(element.number::<u32>("max")).map(|(first, last)| Item::Columns {
                    numbers: first..=last.min(MAX_COLUMNS),
                    style: element.number("style"),
                    is_hidden: element.is("hidden"),
                }),
                "dimension" => Some(Item::Dimension(area(), span)),
                "mergeCell" => area().map(Item::Merged),
                "hyperlink" => area().zip(element.get("id")).map(|(area, id)| Item::Link(area, id)),
                _ => None,
            };
            if item.is_some() {
                return Ok(item);
            }
        }
    }

    fn fill(&mut self, mut cell: Cell) -> Result<Cell, Failure> {
        loop {
            let (element, start) = match self.stream.next_inside()? {
                (Token::Start(element), span) => (element, span.start),
                (Token::End, span) => return Ok(Cell { span: cell.start_tag.start..span.end, ..cell }),
                _ => continue,
            };
            match element.name() {
                "v" => {
                    let text = self.stream.text()?;
                    cell.value.get_or_insert(RichText { plain: text.len(), text });
                    cell.value_span = start..self.stream.position();
                }
                "is" => (cell.value, cell.kind) = (Some(self.stream.rich_text()?), ValueKind::Text),
                "f" => {
                    let (kind, group) = (element.get("t").unwrap_or_default(), element.number("si"));
                    let results = element.get("ref").filter(|_| kind != "shared").and_then(|it| Area::parse(&it));
                    let mut text = self.stream.text()?;
                    let sharing = group.filter(|_| kind == "shared").map(|group| (group, !text.is_empty()));
                    match sharing {
                        Some((group, true)) => _ = self.shared.insert(group, (cell.place, text.clone())),
                        Some((group, false)) => {
                            text.extend(self.shared.get(&group).map(|(from, text)| shifted(text, *from, cell.place)))
                        }
                        None if kind == "dataTable" => text = "TABLE()".to_owned(),
                        None => {}
                    }
                    let (results, span) = (results.unwrap_or(Area::of(cell.place)), start..self.stream.position());
                    cell.formula = Some(Formula { text, results, sharing, span }).filter(|it| !it.text.is_empty());
                }
                _ => _ = self.stream.text()?,
            }
        }
    }
}

impl Cell {
    fn set(&mut self, attribute: &str, value: &str) {
        match (attribute, value) {
            ("r", _) => self.place = Place::parse(value).unwrap_or(self.place),
            ("s", _) => self.style = value.parse().unwrap_or(0),
            ("t", "s") => self.kind = ValueKind::SharedString,
            ("t", "str" | "inlineStr") => self.kind = ValueKind::Text,
            ("t", "b") => self.kind = ValueKind::Boolean,
            ("t", "e" | "d") => self.kind = ValueKind::Literal,
            ("vm", _) => self.is_rich = true,
            _ => {}
        }
    }
}
