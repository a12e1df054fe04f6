//! ODS, ODT and ODP. They store each cell as it is shown.

use std::collections::HashMap;

use roxmltree::{Document, Node};

use super::output::{Extracted, Failure, MAX_UNPACKED_BYTES, column_name};
use super::package::{Package, attribute, child, name, outermost};
use super::runs::Marks;

const MAX_COLUMNS: usize = 16_384;

fn count(node: Node, name: &str) -> usize {
    attribute(node, name).and_then(|count| count.parse().ok()).unwrap_or(1)
}

fn marks(properties: Node) -> Marks {
    let position = attribute(properties, "text-position").unwrap_or("0");
    let is_lowered = position.starts_with("sub") || position.starts_with('-');
    let is_struck = attribute(properties, "text-line-through-style").is_some_and(|style| style != "none");
    Marks { is_raised: !is_lowered && !position.starts_with('0'), is_lowered, is_struck }
}

struct Reader<'a, 'xml> {
    /// By their names.
    styles: HashMap<&'a str, Node<'a, 'xml>>,
}

impl<'a, 'xml> Reader<'a, 'xml> {
    fn style(&self, node: Node, properties: &str) -> Option<Node<'a, 'xml>> {
        child(*self.styles.get(attribute(node, "style-name")?)?, properties)
    }

    fn text_of(&self, node: Node) -> String {
        let part = |part: Node| match name(part) {
            _ if part.is_text() => part.text().unwrap_or("").to_owned(),
            "s" => " ".repeat(count(part, "c").min(200)),
            "tab" => "\t".to_owned(),
            "line-break" => "\n".to_owned(),
            "annotation" | "tracked-changes" => String::new(),
            "note-body" => format!(" [{}]", self.text_of(part).trim()),
            "p" | "h" => self.text_of(part) + "\n",
            "span" => self.style(part, "text-properties").map(marks).unwrap_or_default().around(self.text_of(part)),
            "note-citation" => format!("[^{}]", self.text_of(part)),
            _ => self.text_of(part),
        };
        node.children().map(part).collect()
    }

    /// Those that are not empty, each with its number. A run of equal cells or rows is stored once.
    fn rows(&self, table: Node, notes: &mut Extracted) -> Result<Vec<(usize, Vec<String>)>, Failure> {
        let (mut rows, mut number, mut bytes) = (vec![], 1_usize, 0_u64);
        for row in outermost(table, &["table-row"]) {
            let (mut cells, mut column) = (vec![], 0_usize);
            for cell in outermost(row, &["table-cell", "covered-table-cell"]) {
                let (text, end) = (
                    self.text_of(cell),
                    column.saturating_add(count(cell, "number-columns-repeated")).min(MAX_COLUMNS),
                );
                if !text.trim().is_empty() {
                    cells.resize(column, String::new());
                    cells.resize(end, text);
                }
                for line in child(cell, "annotation").into_iter().flat_map(|note| outermost(note, &["p"])) {
                    notes.cell_note(&format!("{}{number}", column_name(column)), &self.text_of(line))?;
                }
                column = end;
            }
            let repeats = count(row, "number-rows-repeated");
            bytes = bytes.saturating_add(
                cells.iter().map(|cell| cell.len() as u64 + 3).sum::<u64>().saturating_mul(repeats as u64),
            );
            if bytes > MAX_UNPACKED_BYTES {
                return Err(Failure::TooLarge);
            }
            rows.extend(
                (number..).take(if cells.is_empty() { 0 } else { repeats }).map(|number| (number, cells.clone())),
            );
            number = number.saturating_add(repeats);
        }
        Ok(rows)
    }

    fn add_blocks(&self, node: Node, output: &mut Extracted) -> Result<(), Failure> {
        for (number, block) in (1..).zip(outermost(node, &["p", "h", "table", "page", "tracked-changes"])) {
            let is_inside = |wanted: &str| block.ancestors().any(|outer| name(outer) == wanted);
            match name(block) {
                "h" => output.paragraph(
                    &format!("{} ", "#".repeat(count(block, "outline-level").min(9))),
                    &self.text_of(block),
                )?,
                "p" if is_inside("notes") => output.paragraph("Notes: ", &self.text_of(block))?,
                "p" => output.paragraph(if is_inside("list-item") { "- " } else { "" }, &self.text_of(block))?,
                "table" if is_inside("spreadsheet") => {
                    let is_hidden =
                        self.style(block, "table-properties").and_then(|it| attribute(it, "display")) == Some("false");
                    let (title, mut notes) = (attribute(block, "name").unwrap_or(""), Extracted::default());
                    output.sheet(
                        &format!("{title}{}", if is_hidden { " (hidden)" } else { "" }),
                        &self.rows(block, &mut notes)?,
                    )?;
                    output.paragraph("", &notes.text)?
                }
                "table" => self
                    .rows(block, &mut Extracted::default())?
                    .into_iter()
                    .try_for_each(|(_, cells)| output.row(cells))?,
                "page" => {
                    output.section(format_args!("Slide {number}")).and_then(|()| self.add_blocks(block, output))?
                }
                _ => {}
            }
        }
        Ok(())
    }
}

pub fn read(mut package: Package) -> Result<Extracted, Failure> {
    if package.part("META-INF/manifest.xml")?.contains("encryption-data") {
        return Err(Failure::Encrypted);
    }
    let (xml, mut output) = (package.part("content.xml")?, Extracted::default());
    let content = Document::parse(&xml)?;
    let styles = outermost(content.root(), &["style"]).into_iter().filter_map(|it| Some((attribute(it, "name")?, it)));
    let reader = Reader { styles: styles.collect() };
    outermost(content.root(), &["body"]).into_iter().try_for_each(|body| reader.add_blocks(body, &mut output))?;
    Ok(output)
}
