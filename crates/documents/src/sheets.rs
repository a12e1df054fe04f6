//! XLSX: each sheet's cells, with numbers and dates in the formats that they are shown in.

use std::collections::HashMap;

use base::text::reply::counted;
use roxmltree::{Document, Node};
use ssfmt::{DateSystem, FormatOptions, NumberFormat};

use super::output::{Extracted, Failure, MAX_UNPACKED_BYTES};
use super::package::{Package, attribute, child, name, outermost, reference};
use super::runs::run_text;

const MAX_COLUMNS: usize = 16_384;

struct Workbook {
    strings: Vec<String>,
    /// By a cell's style.
    formats: Vec<Option<NumberFormat>>,
    options: FormatOptions,
}

fn number(node: Node, name: &str) -> Option<usize> {
    attribute(node, name)?.parse().ok()
}

fn formats(styles: &Document) -> Vec<Option<NumberFormat>> {
    let list =
        |name| child(styles.root_element(), name).into_iter().flat_map(|list| list.children()).filter(Node::is_element);
    let own: HashMap<_, _> =
        list("numFmts").filter_map(|it| Some((number(it, "numFmtId")?, attribute(it, "formatCode")?))).collect();
    let code = |id: usize| match id {
        _ if own.contains_key(&id) => own.get(&id).copied(),
        // These follow the reader's own settings, which are not in the file.
        14 | 27..=31 | 34..=36 | 50..=58 => Some("yyyy-mm-dd"),
        22 => Some("yyyy-mm-dd hh:mm"),
        _ => ssfmt::format_code_from_id(id as u32),
    };
    list("cellXfs").map(|style| NumberFormat::parse(code(number(style, "numFmtId")?)?).ok()).collect()
}

impl Workbook {
    /// The library rounds a time apart from its date, and a number by its binary value, where Excel shows 1.005 as 1.01.
    fn formatted(&self, value: f64, format: &NumberFormat) -> Option<String> {
        let show = |value: f64| format.try_format(value, &self.options).ok();
        if !format.is_date_format() {
            return show(if value.fract() == 0.0 { value } else { value.abs().next_up().next_up().copysign(value) });
        }
        let traits = &format.sections().first()?.metadata;
        let steps = 86_400.0 * 10_f64.powi(traits.max_subsecond_precision.unwrap_or(0).into());
        let shown = show((value.abs() * steps).round() / steps).filter(|shown| !shown.is_empty())?;
        if value < 0.0 { traits.has_elapsed_time.then(|| format!("-{shown}")) } else { Some(shown) }
    }

    fn shown(&self, cell: Node) -> Option<String> {
        let value = child(cell, "v").and_then(|value| value.text());
        Some(match attribute(cell, "t") {
            Some("inlineStr") => run_text(cell),
            Some("s") => self.strings.get(value?.parse::<usize>().ok()?)?.clone(),
            Some("b") => if value? == "0" { "FALSE" } else { "TRUE" }.to_owned(),
            Some("str" | "e" | "d") => value?.to_owned(),
            _ => {
                let (written, format) =
                    (value?, self.formats.get(number(cell, "s").unwrap_or(0)).and_then(Option::as_ref));
                let shown = written.parse().ok().zip(format).and_then(|(value, format)| self.formatted(value, format));
                shown.unwrap_or_else(|| written.to_owned())
            }
        })
    }
}

pub fn read(mut package: Package) -> Result<Extracted, Failure> {
    let (xml, parts) = (package.part("xl/workbook.xml")?, package.related("xl/workbook.xml")?);
    let (listing, mut output) = (Document::parse(&xml)?, Extracted::default());
    let is_from_1904 = listing.descendants().any(|node| matches!(attribute(node, "date1904"), Some("1" | "true")));
    let workbook = Workbook {
        strings: outermost(Document::parse(&package.part("xl/sharedStrings.xml")?)?.root(), &["si"])
            .into_iter()
            .map(run_text)
            .collect(),
        formats: formats(&Document::parse(&package.part("xl/styles.xml")?)?),
        options: FormatOptions {
            date_system: if is_from_1904 { DateSystem::Date1904 } else { DateSystem::Date1900 },
            ..FormatOptions::default()
        },
    };
    let mut uncomputed = 0;
    for sheet in listing.descendants().filter(|node| name(*node) == "sheet") {
        let Some(part) = reference(sheet).and_then(|id| parts.get(id)) else { continue };
        let (xml, mut rows, mut row_number, mut bytes) = (package.part(part)?, vec![], 0, 0);
        for row in outermost(Document::parse(&xml)?.root(), &["row"]) {
            let (mut cells, mut column) = (vec![], 0);
            row_number = number(row, "r").unwrap_or(row_number + 1);
            for cell in row.children().filter(|node| name(*node) == "c") {
                let letters =
                    attribute(cell, "r").map(|place| place.bytes().take_while(u8::is_ascii_uppercase).take(3));
                column = letters
                    .map_or(column + 1, |letters| letters.fold(0, |sum, it| sum * 26 + usize::from(it - b'A') + 1))
                    .clamp(1, MAX_COLUMNS);
                let formula = || {
                    child(cell, "f")?
                        .text()
                        .filter(|_| attribute(cell, "t") != Some("str"))
                        .inspect(|_| uncomputed += 1)
                        .map(|it| format!("={it}"))
                };
                if let Some(text) = workbook.shown(cell).or_else(formula).filter(|text| !text.is_empty()) {
                    cells.resize(column.max(cells.len()), String::new());
                    cells[column - 1] = text;
                }
            }
            bytes += cells.iter().map(|cell| cell.len() as u64 + 3).sum::<u64>();
            if bytes > MAX_UNPACKED_BYTES {
                return Err(Failure::TooLarge);
            }
            rows.extend((!cells.is_empty()).then_some((row_number, cells)));
        }
        let state = attribute(sheet, "state").filter(|state| *state != "visible").map_or("", |_| " (hidden)");
        output.sheet(&format!("{}{state}", attribute(sheet, "name").unwrap_or("")), &rows)?;
        for notes in package.related(part)?.into_values().filter(|part| part.starts_with("xl/comments")) {
            for note in outermost(Document::parse(&package.part(&notes)?)?.root(), &["comment"]) {
                output.cell_note(attribute(note, "ref").unwrap_or(""), &run_text(note))?;
            }
        }
    }
    output.remarks.extend(
        (uncomputed > 0)
            .then(|| format!("The file has no value for {}, shown as written.", counted(uncomputed, "formula"))),
    );
    Ok(output)
}
