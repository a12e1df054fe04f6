//! Makes a workbook of one sheet from CSV.

use std::collections::BTreeMap;

use super::address::{Area, unquoted};
use super::fields;
use super::write::set_cells;
use crate::job::{Cells, Edited};
use crate::output::Failure;
use crate::package::{NewPart, Package, SCHEMAS, create};
use crate::xml::{check_writable, escape};

const MAIN: &str = "xl/workbook.xml";
const MAX_NAME_CHARACTERS: usize = 31;
/// In characters. A date or a number that its column cannot hold shows as `###`.
const COLUMN_WIDTHS: (usize, usize) = (9, 60);
const STYLES: &str = concat!(
    r#"<fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts>"#,
    r#"<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>"#,
    r#"<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>"#,
    r#"<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>"#,
    r#"<cellXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/></cellXfs>"#,
    r#"<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>"#,
);

/// The range may name the sheet, and where its cells start.
pub fn with_cells(request: &Cells) -> Result<Edited, Failure> {
    let (name, area) = match (request.range.rsplit_once('!'), Area::parse(&request.range)) {
        (Some((name, cells)), _) => (unquoted(name), Area::parse(cells)),
        (None, None) if !request.range.is_empty() => (unquoted(&request.range), None),
        (None, area) => ("Sheet1".to_owned(), area),
    };
    check_writable(&name)?;
    if name.is_empty()
        || name.chars().count() > MAX_NAME_CHARACTERS
        || name.contains([':', '\\', '/', '?', '*', '[', ']'])
    {
        return Err(Failure::Refused(format!(
            "a sheet's name has up to {MAX_NAME_CHARACTERS} characters, and none of : \\ / ? * [ ]"
        )));
    }
    let mut widths = BTreeMap::new();
    for (place, field) in fields::place(&request.csv, area)? {
        let width = widths.entry(place.column).or_insert(COLUMN_WIDTHS.0);
        *width = (field.chars().count() + 2).clamp(*width, COLUMN_WIDTHS.1);
    }
    let columns: String = widths
        .iter()
        .map(|(column, width)| format!(r#"<col min="{column}" max="{column}" width="{width}" customWidth="1"/>"#))
        .collect();
    let columns = if columns.is_empty() { columns } else { format!("<cols>{columns}</cols>") };
    let namespaces =
        format!(r#"xmlns="{SCHEMAS}/spreadsheetml/2006/main" xmlns:r="{SCHEMAS}/officeDocument/2006/relationships""#);
    let part = |name, kind, content_type, root: &str, inside: &str| NewPart {
        name,
        kind,
        content_type,
        xml: format!("<{root} {namespaces}>{inside}</{root}>"),
    };
    let sheets = format!(r#"<sheets><sheet name="{}" sheetId="1" r:id="worksheet"/></sheets>"#, escape(&name));
    let parts = [
        part(MAIN, "officeDocument", "spreadsheetml.sheet.main", "workbook", &sheets),
        part(
            "xl/worksheets/sheet1.xml",
            "worksheet",
            "spreadsheetml.worksheet",
            "worksheet",
            &format!(r#"<dimension ref="A1"/>{columns}<sheetData/>"#),
        ),
        part("xl/styles.xml", "styles", "spreadsheetml.styles", "styleSheet", STYLES),
    ];
    let range = if request.range.is_empty() { name } else { request.range.clone() };
    set_cells(&Package::open(&create(&parts, &[])?)?, MAIN, &Cells { range, csv: request.csv.clone(), ..*request })
}
