//! ODS, ODT and ODP. They store each cell as it is shown, beside its value.

use std::collections::{BTreeSet, HashMap};

use roxmltree::Node;

use super::office::marks::Marks;
use super::office::numbering::spelled;
use super::office::runs::MERGED;
use super::output::{Extracted, Failure, Selection, link_mark, mark};
use super::package::Package;
use super::symbol_fonts::{SymbolFont, shown_in};
use super::workbook::address::{Area, MAX_COLUMNS, MAX_ROWS, Place, locate};
use super::workbook::shown::whole;
use super::workbook::table::Table;
use super::xml::{attribute, child, descendant, name, number, outermost, parse};

const CELLS: &[&str] = &["table-cell", "covered-table-cell"];
const BLOCKS: &[&str] = &["p", "h", "table", "page", "frame", "tracked-changes"];

fn count(node: Node, name: &str) -> u32 {
    number(node, name).unwrap_or(1).clamp(1, MAX_ROWS)
}

fn marks(properties: Node) -> Marks {
    let position = attribute(properties, "text-position").unwrap_or("0");
    let is_lowered = position.starts_with("sub") || position.starts_with('-');
    let is_struck = attribute(properties, "text-line-through-style").is_some_and(|style| style != "none");
    let is_hidden = attribute(properties, "display") == Some("none");
    Marks { is_raised: !is_lowered && !position.starts_with('0'), is_lowered, is_struck, is_hidden }
}

struct Reader<'a, 'xml> {
    /// By their names.
    styles: HashMap<&'a str, Node<'a, 'xml>>,
    /// The numbers that each style of list has reached, by level.
    counts: HashMap<&'a str, Vec<usize>>,
}

impl<'a, 'xml> Reader<'a, 'xml> {
    fn style(&self, node: Node, properties: &str) -> Option<Node<'a, 'xml>> {
        child(*self.styles.get(attribute(node, "style-name")?)?, properties)
    }

    fn text_of(&mut self, node: Node) -> String {
        let properties = self.style(node, "text-properties");
        let font = properties.and_then(|it| SymbolFont::named(attribute(it, "font-name")?.trim_end_matches('1')));
        let mut text = String::new();
        for part in node.children() {
            let own = match name(part) {
                _ if part.is_text() => shown_in(font, part.text().unwrap_or("")).into_owned(),
                "s" => " ".repeat(count(part, "c").min(200) as usize),
                "tab" => "\t".to_owned(),
                "line-break" => "\n".to_owned(),
                "annotation" if name(node) == "table-cell" => continue,
                "tracked-changes" | "number" | "ruby-text" => continue,
                "annotation" => format!(
                    " {}",
                    mark(
                        "comment",
                        Some(
                            &outermost(part, &["p"])
                                .into_iter()
                                .map(|it| self.text_of(it))
                                .collect::<Vec<_>>()
                                .join(" ")
                        )
                    )
                ),
                "note-body" => format!(" [{}]", self.text_of(part).trim()),
                "note-citation" => format!("[^{}]", self.text_of(part)),
                "p" | "h" | "frame" => self.block(part) + if name(part) == "frame" { "" } else { "\n" },
                _ => self.text_of(part),
            };
            properties.map(marks).unwrap_or_default().add(&mut text, &own);
        }
        text
    }

    /// The label of a list's item, for its first paragraph.
    fn list_label(&mut self, paragraph: Node) -> Option<String> {
        let item =
            paragraph.parent().filter(|it| name(*it) == "list-item" && it.first_element_child() == Some(paragraph))?;
        let lists: Vec<_> = item.ancestors().filter(|it| name(*it) == "list").collect();
        let (level, indent) = (lists.len().clamp(1, 10), "  ".repeat(lists.len().clamp(1, 10) - 1));
        let style = lists
            .iter()
            .find_map(|it| self.styles.get_key_value(attribute(*it, "style-name")?))
            .map(|(name, style)| (*name, *style));
        let rule = |level| style?.1.children().find(|it| number(*it, "level") == Some(level));
        let (Some((style_name, _)), Some(own)) =
            (style, rule(level).filter(|it| name(*it) == "list-level-style-number"))
        else {
            return Some(format!("{indent}- "));
        };
        let (counts, list) = (self.counts.entry(style_name).or_default(), *lists.first()?);
        let continues =
            attribute(list, "continue-numbering") == Some("true") || attribute(list, "continue-list").is_some();
        let starts = counts.len() < level || level == 1 && list.first_element_child() == Some(item) && !continues;
        counts.resize(level, 1);
        let next = if starts { count(own, "start-value") as usize } else { counts[level - 1] + 1 };
        counts[level - 1] = number::<u32>(item, "start-value").map_or(next, |start| start as usize);
        let formats =
            [("a", "lowerLetter"), ("A", "upperLetter"), ("i", "lowerRoman"), ("I", "upperRoman"), ("", "none")];
        let shown = |level: usize| {
            let format = rule(level).and_then(|it| attribute(it, "num-format"));
            spelled(
                counts[level - 1],
                formats.iter().find(|(sign, _)| Some(*sign) == format).map_or("", |(_, name)| name),
            )
        };
        let numbers: Vec<_> =
            (level + 1 - (count(own, "display-levels") as usize).min(level)..=level).map(shown).collect();
        let [before, after] = ["num-prefix", "num-suffix"].map(|key| attribute(own, key).unwrap_or(""));
        Some(format!("{indent}{before}{}{after} ", numbers.join(".")))
    }

    /// A paragraph with its label and its links, or what a frame holds.
    fn block(&mut self, node: Node) -> String {
        if name(node) == "frame" {
            let words = child(node, "title").or(child(node, "desc")).and_then(|it| it.text());
            return match node.first_element_child().map(|it| (name(it), it)) {
                Some(("image", _)) => mark("picture", words),
                Some(("text-box" | "table", inside)) => format!("\n{}", self.text_of(inside)),
                _ => mark("chart or embedded part, not read", words),
            };
        }
        let label = self.list_label(node).unwrap_or_default();
        let heading = if name(node) == "h" {
            "#".repeat(count(node, "outline-level").min(9) as usize) + " "
        } else {
            String::new()
        };
        let mut text = self.text_of(node).trim_end().to_owned();
        for link in outermost(node, &["a", "p"]) {
            if let Some(address) = attribute(link, "href").filter(|it| !it.starts_with('#')) {
                text += &link_mark(&self.text_of(link), address);
            }
        }
        if text.trim().is_empty() { text } else { [heading, label, text].concat() }
    }

    /// A sheet's cell, with what its text hides of its value.
    fn value_of(&mut self, cell: Node) -> String {
        let text = self.text_of(cell);
        match number(cell, "value").filter(|_| attribute(cell, "value-type") != Some("error")) {
            Some(value) => whole(value, &text),
            None if !text.trim().is_empty() => text,
            None => {
                let others = ["date-value", "time-value", "boolean-value", "string-value"]
                    .iter()
                    .find_map(|key| attribute(cell, key));
                let formula = || {
                    Some(attribute(cell, "formula").filter(|_| child(cell, "p").is_none())?.trim_start_matches("of:"))
                };
                others.or_else(formula).unwrap_or("").to_owned()
            }
        }
    }

    /// A run of equal cells or rows is stored once.
    fn add_sheet(&mut self, sheet: Node, area: Area, output: &mut Extracted) -> Result<(), Failure> {
        let is_hidden = self.style(sheet, "table-properties").and_then(|it| attribute(it, "display")) == Some("false");
        let (mut table, mut row) =
            (Table::begin(output, attribute(sheet, "name").unwrap_or(""), is_hidden, area)?, 1_u32);
        for frame in child(sheet, "shapes").into_iter().flat_map(|shapes| outermost(shapes, &["frame", "p"])) {
            table.notes.push(("Drawn at", Area::of(Area::ALL.first), self.block(frame)));
        }
        for stored in outermost(sheet, &["table-row"]) {
            let (mut cells, mut column, rows) =
                (vec![], 1, row..(row + count(stored, "number-rows-repeated")).min(MAX_ROWS + 1));
            for cell in outermost(stored, CELLS) {
                let (text, end) =
                    (self.value_of(cell), (column + count(cell, "number-columns-repeated")).min(MAX_COLUMNS + 1));
                let here = Area::of(Place { row, column });
                let last = Place {
                    row: row + count(cell, "number-rows-spanned") - 1,
                    column: column + count(cell, "number-columns-spanned") - 1,
                };
                table.merged.extend(Some(here.with(last)).filter(|merged| *merged != here));
                for line in child(cell, "annotation").into_iter().flat_map(|note| outermost(note, &["p"])) {
                    table.notes.push(("Note on", here, self.text_of(line)));
                }
                cells.extend((!text.trim().is_empty()).then_some((column..end, text)));
                column = end;
            }
            for row in rows.clone().take_while(|_| !cells.is_empty()) {
                table.hidden_rows.extend(attribute(stored, "visibility").filter(|it| *it != "visible").map(|_| row));
                for (columns, text) in &cells {
                    columns.clone().try_for_each(|column| table.add(output, Place { row, column }, text.clone()))?;
                }
            }
            row = rows.end;
        }
        table.end(output)
    }

    fn add_blocks(&mut self, node: Node, output: &mut Extracted) -> Result<(), Failure> {
        for (number, block) in (1..).zip(outermost(node, BLOCKS)) {
            match name(block) {
                "frame" if child(block, "text-box").or(child(block, "table")).is_some() => self.add_blocks(
                    block.first_element_child().filter(|it| name(*it) == "text-box").unwrap_or(block),
                    output,
                )?,
                "p" if block.ancestors().any(|outer| name(outer) == "notes") => {
                    output.paragraph("Notes: ", &self.block(block))?
                }
                "p" | "h" | "frame" => output.paragraph("", &self.block(block))?,
                "table" => {
                    for row in outermost(block, &["table-row"]) {
                        let mut cells = vec![];
                        for cell in outermost(row, CELLS) {
                            let text = if name(cell) == "table-cell" { self.text_of(cell) } else { MERGED.to_owned() };
                            cells.extend(std::iter::repeat_n(
                                text,
                                count(cell, "number-columns-repeated").min(64) as usize,
                            ));
                        }
                        output.row(cells)?;
                    }
                }
                "page" => {
                    output.section(format_args!("Slide {number}")).and_then(|()| self.add_blocks(block, output))?
                }
                _ => {}
            }
        }
        Ok(())
    }
}

pub fn read(package: &Package, selection: &Selection) -> Result<Extracted, Failure> {
    if package.part("META-INF/manifest.xml")?.contains("encryption-data") {
        return Err(Failure::Encrypted);
    }
    let (xml, mut output) = ([package.part("styles.xml")?, package.part("content.xml")?], Extracted::default());
    let [shared, content] = [parse(&xml[0])?, parse(&xml[1])?];
    let styles_in = |root| {
        outermost(root, &["style", "list-style"]).into_iter().filter_map(|it| Some((attribute(it, "name")?, it)))
    };
    let mut reader =
        Reader { styles: styles_in(shared.root()).chain(styles_in(content.root())).collect(), counts: HashMap::new() };
    let Some(body) = child(content.root_element(), "body") else { return Ok(output) };
    match (child(body, "spreadsheet").map(|it| outermost(it, &["table"])), &selection.range) {
        (Some(sheets), Some(range)) => {
            let (index, area) =
                locate(range, &sheets.iter().map(|it| attribute(*it, "name").unwrap_or("")).collect::<Vec<_>>())?;
            reader.add_sheet(sheets[index], area.unwrap_or(Area::ALL), &mut output)?
        }
        (Some(sheets), None) => {
            sheets.into_iter().try_for_each(|sheet| reader.add_sheet(sheet, Area::ALL, &mut output))?
        }
        (None, Some(_)) => return Err(Failure::Refused("range is for a workbook. Use offset and length".into())),
        (None, None) => reader.add_blocks(body, &mut output)?,
    }
    let masters = descendant(shared.root(), "master-styles").filter(|_| child(body, "text").is_some());
    for (kind, title) in [("header", "Headers"), ("footer", "Footers")] {
        let parts = masters.iter().flat_map(Node::descendants).filter(|it| name(*it).split('-').next() == Some(kind));
        let texts: BTreeSet<_> = parts.map(|it| reader.text_of(it)).filter(|text| !text.trim().is_empty()).collect();
        if !texts.is_empty() {
            output.section(title)?;
        }
        texts.iter().try_for_each(|text| output.paragraph("", text))?;
    }
    Ok(output)
}
