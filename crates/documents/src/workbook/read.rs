//! Each sheet's cells as they are shown, with its notes, links and drawings.

use base::text::reply::{counted, listed};

use super::address::{Area, Place};
use super::book::{Book, Sheet};
use super::cells::{Cells, Item};
use super::stream::{SharedStrings, Stream, Token};
use super::table::Table;
use crate::office::drawings::DRAWINGS;
use crate::office::runs::Runs;
use crate::output::{Extracted, Failure, Selection, mark};
use crate::package::{Links, Package};
use crate::xml::{child, outermost, parse};

struct Reader<'a, 'input> {
    package: &'a Package<'a>,
    book: &'a Book,
    selection: &'a Selection,
    strings: &'a mut SharedStrings<'input>,
    output: Extracted,
    /// How many formulas have no value.
    uncomputed: usize,
}

pub fn read(package: &Package, main: &str, selection: &Selection) -> Result<Extracted, Failure> {
    let book = &Book::open(package, main)?;
    let (sheets, area) = match selection.range.as_deref().map(|range| book.locate(range)).transpose()? {
        Some((sheet, area)) => (&book.sheets[sheet..=sheet], area),
        None => (&book.sheets[..], None),
    };
    book.with_strings(package, |strings| {
        let mut reader = Reader { package, book, selection, strings, output: Extracted::default(), uncomputed: 0 };
        for sheet in sheets {
            if !reader.output.stops(selection) {
                reader.add_sheet(sheet, area)?;
            }
        }
        let Reader { mut output, uncomputed, .. } = reader;
        if uncomputed > 0 {
            output
                .remarks
                .push(format!("The file has no value for {}, shown as written.", counted(uncomputed, "formula")));
        }
        if output.is_partial {
            output.remarks.push(format!("range picks cells from its sheets: {}", listed(book.sheet_names(), 30)));
        }
        Ok(output)
    })
}

impl Reader<'_, '_> {
    fn add_sheet(&mut self, sheet: &Sheet, area: Option<Area>) -> Result<(), Failure> {
        let (package, links) = (self.package, self.package.links(&sheet.part)?);
        let mut table = Table::begin(&mut self.output, &sheet.name, sheet.is_hidden, area.unwrap_or(Area::ALL))?;
        if !package.has(&sheet.part) {
            self.output.line(mark("its cells are missing from the file", None))?;
        }
        package.stream(&sheet.part, |input| self.add_cells(Cells::new(input), &mut table, &links, area.is_some()))?;
        for part in links.all("comments") {
            package.stream(part, |input| add_notes(Stream::new(input), &mut table))?;
        }
        for part in links.all("drawing") {
            add_drawings(package, part, &mut table)?;
        }
        table.end(&mut self.output)?;
        let embedded = links
            .all("oleObject")
            .chain(links.all("package"))
            .map(|part| mark("embedded part, not read", part.rsplit('/').next()));
        let controls = links
            .all("ctrlProp")
            .chain(links.all("control"))
            .take(1)
            .map(|_| mark("tick boxes or other controls, not read", None));
        embedded.chain(controls).try_for_each(|line| self.output.line(line))
    }

    fn add_cells(
        &mut self,
        mut cells: Cells,
        table: &mut Table,
        links: &Links,
        shows_formulas: bool,
    ) -> Result<(), Failure> {
        while let Some(item) = cells.next()? {
            match item {
                Item::Cell(mut cell) if table.area.holds(cell.place) => {
                    let text = match (self.book.shown(&mut cell, self.strings)?, cell.formula) {
                        (Some(text), Some(formula)) if shows_formulas => {
                            table.notes.push(("Formula in", formula.results, format!("={}", formula.text)));
                            text
                        }
                        (None, Some(formula)) => {
                            self.uncomputed += 1;
                            format!("={}", formula.text)
                        }
                        (text, _) => text.unwrap_or_default(),
                    };
                    table.add(&mut self.output, cell.place, text)?;
                }
                Item::Row { .. } if self.output.stops(self.selection) => break,
                Item::Row { number, is_hidden: true, .. } => _ = table.hidden_rows.insert(number),
                Item::Columns { numbers, is_hidden: true, .. } => table.hidden_columns.extend(numbers),
                Item::Merged(area) => table.merged.push(area),
                Item::Link(area, id) => {
                    table.notes.extend(links.by_id(&id).map(|address| ("Link in", area, address.to_owned())))
                }
                _ => {}
            }
        }
        Ok(())
    }
}

fn add_notes(mut stream: Stream, table: &mut Table) -> Result<(), Failure> {
    loop {
        match stream.next()?.0 {
            Token::Start(element) if element.name() == "comment" => {
                let area = element.get("ref").and_then(|it| Area::parse(&it)).unwrap_or(Area::ALL);
                table.notes.push(("Note on", area, stream.rich_text()?.text));
            }
            Token::Finished => return Ok(()),
            _ => {}
        }
    }
}

fn add_drawings(package: &Package, part: &str, table: &mut Table) -> Result<(), Failure> {
    let (xml, mut runs) = (package.part(part)?, Runs::new(package, package.links(part)?));
    for anchor in outermost(parse(&xml)?.root(), &["twoCellAnchor", "oneCellAnchor", "absoluteAnchor"]) {
        let index = |name| child(child(anchor, "from")?, name)?.text()?.trim().parse::<u32>().ok()?.checked_add(1);
        let place = Place { row: index("row").unwrap_or(1), column: index("col").unwrap_or(1) };
        let blocks = outermost(anchor, &[&["p"], DRAWINGS].concat()).into_iter().map(|block| runs.block(block));
        table.notes.push((
            "Drawn at",
            Area::of(place),
            blocks.filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n"),
        ));
    }
    Ok(())
}
