//! Sets a workbook's cells. Only the cells themselves change, and the stored values that they make wrong.

mod sheet;

use std::collections::BTreeMap;

use base::text::reply::{counted, listed};

use self::sheet::{Report, Rewriter};
use super::address::{Area, Place};
use super::book::Book;
use super::styles::Additions;
use super::{fields, stale};
use crate::job::{Cells, Edited};
use crate::output::Failure;
use crate::package::{Changes, Package, links_part};
use crate::xml::{Splices, attribute, child, name, outermost, parse, prefix, source};

pub fn set_cells(package: &Package, main: &str, request: &Cells) -> Result<Edited, Failure> {
    let book = &Book::open(package, main)?;
    let (target, area) = book.locate(&request.range)?;
    let mut fields = fields::place(&request.csv, area)?;
    let of_tables = respect_tables(package, &book.sheets[target].part, &mut fields)?;
    let stale = stale::after(package, book, target, fields.keys().copied())?;
    let (mut changes, mut report, mut styles) = (Changes::new(), Report::default(), Additions::default());
    book.with_strings(package, |strings| {
        for (index, sheet) in book.sheets.iter().enumerate().filter(|(index, _)| stale.meets(*index, Area::ALL)) {
            let xml = package.part_to_edit(&sheet.part)?;
            let fields = if index == target { std::mem::take(&mut fields) } else { BTreeMap::new() };
            let rewriter = Rewriter::new(book, &xml, fields, request.has_formulas, &mut styles, &mut report);
            let edits = rewriter.run(strings, |place| stale.meets(index, Area::of(place)))?;
            if !edits.is_empty() {
                changes.insert(sheet.part.clone(), Some(edits.apply(&xml)));
            }
        }
        Ok(())
    })?;
    if let Some(part) = book.links.first("styles").filter(|part| package.has(part))
        && let Some(xml) = styles.write(&parse(&package.part_to_edit(part)?)?)
    {
        changes.insert(part.to_owned(), Some(xml));
    }
    if report.stale > 0 || report.has_new_formulas {
        changes.insert(main.to_owned(), Some(calculating_on_opening(&package.part_to_edit(main)?)?));
    }
    if report.has_lost_formulas {
        drop_calculation_order(package, book, main, &mut changes)?;
    }
    let remarks = [remarks(&report, book), of_tables].concat();
    Ok(Edited { bytes: package.with_changes(&changes)?, text: report.lines, remarks })
}

fn remarks(report: &Report, book: &Book) -> Vec<String> {
    let mut remarks = vec![];
    if report.stale > 0 {
        remarks.push(format!(
            "{} will be calculated again when the workbook is opened.",
            counted(report.stale, "formula")
        ));
    }
    if !report.like_formulas.is_empty() {
        remarks.push(format!(
            "Written as text: {}. Pass formulas if = starts a formula.",
            listed(&report.like_formulas, 5)
        ));
    }
    if !report.no_longer_numbers.is_empty() {
        remarks.push(format!(
            "{} held a number and now holds text, which sums leave out.",
            listed(&report.no_longer_numbers, 5)
        ));
    }
    if !report.links.is_empty() {
        remarks.push(format!("{} still links to the address that it had.", listed(&report.links, 5)));
    }
    if book.links.first("pivotCacheDefinition").is_some() {
        remarks.push("Its pivot tables keep their old figures until they are refreshed.".to_owned());
    }
    remarks
}

/// Excel calls a file damaged if a table's heading differs from the name of its column. So those cells stay as they are.
/// Returns remarks.
fn respect_tables(
    package: &Package,
    sheet: &str,
    fields: &mut BTreeMap<Place, String>,
) -> Result<Vec<String>, Failure> {
    let mut remarks = vec![];
    for part in package.links(sheet)?.all("table") {
        let xml = package.part(part)?;
        let table = parse(&xml)?;
        let area = attribute(table.root_element(), "ref").and_then(Area::parse);
        let is_just_under = |area: &Area| {
            fields.keys().any(|it| it.row == area.last.row + 1 && area.holds(Place { row: area.last.row, ..*it }))
        };
        remarks.extend(
            area.filter(is_just_under).map(|area| format!("The table in {area} does not take in the row under it.")),
        );
        let area = area.filter(|_| attribute(table.root_element(), "headerRowCount") != Some("0"));
        for (place, column) in area.into_iter().flat_map(Area::places).zip(outermost(table.root(), &["tableColumn"])) {
            if fields.remove(&place).is_some_and(|new| Some(&*new) != attribute(column, "name")) {
                return Err(Failure::Refused(format!(
                    "{place} names a column of a table, which formulas may use. Rename it in Excel"
                )));
            }
        }
    }
    Ok(remarks)
}

fn calculating_on_opening(xml: &str) -> Result<String, Failure> {
    let (listing, mut edits) = (parse(xml)?, Splices::default());
    let root = listing.root_element();
    let earlier = root
        .children()
        .rfind(|it| matches!(name(*it), "sheets" | "functionGroups" | "externalReferences" | "definedNames"));
    match (child(root, "calcPr"), earlier) {
        (Some(settings), _) => edits.set_attribute(settings, "fullCalcOnLoad", "1"),
        (None, Some(earlier)) => {
            edits.insert(earlier.range().end, format!(r#"<{}calcPr fullCalcOnLoad="1"/>"#, prefix(source(root))))
        }
        (None, None) => {}
    }
    Ok(edits.apply(xml))
}

/// Excel calls a file damaged if this list names a cell that has no formula, and makes a missing list again.
fn drop_calculation_order(package: &Package, book: &Book, main: &str, changes: &mut Changes) -> Result<(), Failure> {
    let Some(part) = book.links.first("calcChain") else { return Ok(()) };
    changes.insert(part.to_owned(), None);
    for (list, key, ending) in
        [(&*links_part(main), "Type", "/calcChain"), ("[Content_Types].xml", "ContentType", "calcChain+xml")]
    {
        let (xml, mut edits) = (package.part_to_edit(list)?, Splices::default());
        for entry in
            parse(&xml)?.descendants().filter(|it| attribute(*it, key).is_some_and(|kind| kind.ends_with(ending)))
        {
            edits.remove(entry.range());
        }
        changes.insert(list.to_owned(), Some(edits.apply(&xml)));
    }
    Ok(())
}
