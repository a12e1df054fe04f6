//! DOCX: paragraphs, with headings, lists and notes marked as Markdown marks them, and tables.

use std::collections::{BTreeSet, HashMap};

use roxmltree::{Document, Node};

use super::numbering::{Numbering, spelled, value};
use super::output::{Extracted, Failure};
use super::package::{Package, attribute, child, name, outermost};
use super::runs::Runs;

/// A style may be based on another, and a damaged one on itself.
const MAX_STYLE_DEPTH: usize = 10;

struct Reader<'a, 'xml> {
    styles: HashMap<&'a str, Node<'a, 'xml>>,
    numbering: Numbering<'a, 'xml>,
    runs: Runs,
    output: Extracted,
}

/// Of a paragraph or a style, from 1. Outline level 9 is body text, and gives 0.
fn heading_level(node: Node) -> Option<usize> {
    let by_name = || {
        let name = value(node, "name")?.to_lowercase();
        if name == "title" { Some(1) } else { name.strip_prefix("heading ")?.parse().ok() }
    };
    let level = child(node, "pPr").and_then(|it| value(it, "outlineLvl")?.parse::<usize>().ok());
    level.map(|level| if level < 9 { level + 1 } else { 0 }).or_else(by_name)
}

impl Reader<'_, '_> {
    /// What stands before a paragraph's text.
    fn prefix(&mut self, paragraph: Node) -> String {
        let style = child(paragraph, "pPr").and_then(|it| self.styles.get(value(it, "pStyle")?).copied());
        let styles = std::iter::successors(style, |it| self.styles.get(value(*it, "basedOn")?).copied());
        let sources: Vec<_> = [paragraph].into_iter().chain(styles.take(MAX_STYLE_DEPTH)).collect();
        let of_list = |name| sources.iter().find_map(|it| value(child(child(*it, "pPr")?, "numPr")?, name));
        let (list, depth) =
            (of_list("numId").filter(|id| *id != "0"), of_list("ilvl").and_then(|it| it.parse().ok()).unwrap_or(0));
        let number = list.and_then(|list| self.numbering.next(list, depth));
        let parts = match sources.iter().find_map(|it| heading_level(*it)).unwrap_or(0) {
            0 if list.is_none() => return String::new(),
            0 => [format!("{}{}", "  ".repeat(depth.min(9)), number.as_deref().unwrap_or("-")), String::new()],
            level => ["#".repeat(level.min(9)), number.unwrap_or_default()],
        };
        parts.iter().filter(|part| !part.trim().is_empty()).flat_map(|part| [part, " "]).collect()
    }

    fn add_blocks(&mut self, node: Node) -> Result<(), Failure> {
        for block in outermost(node, &["p", "tbl", "footnote", "endnote"]) {
            match name(block) {
                "tbl" => self.runs.rows(block).into_iter().try_for_each(|cells| self.output.row(cells))?,
                "p" => {
                    let prefix = self.prefix(block);
                    self.output.paragraph(&prefix, &self.runs.text(block))?
                }
                _ => {
                    let label = self.runs.note_label(block).map(|label| format!("{label}: ")).unwrap_or_default();
                    self.output.paragraph(&label, self.runs.text(block).trim())?
                }
            }
        }
        Ok(())
    }
}

/// Notes are numbered in the order of their references.
fn note_labels(body: &Document) -> HashMap<(String, String), String> {
    let mut labels = HashMap::new();
    for (kind, format) in [("footnote", "decimal"), ("endnote", "lowerRoman")] {
        let references = body.descendants().filter(|it| name(*it).strip_suffix("Reference") == Some(kind));
        for (number, id) in (1..).zip(references.filter_map(|it| attribute(it, "id"))) {
            labels.insert((kind.to_owned(), id.to_owned()), format!("[^{}]", spelled(number, format)));
        }
    }
    labels
}

pub fn read(mut package: Package) -> Result<Extracted, Failure> {
    let xml =
        [package.part("word/document.xml")?, package.part("word/styles.xml")?, package.part("word/numbering.xml")?];
    let [body, styles, rules] = [Document::parse(&xml[0])?, Document::parse(&xml[1])?, Document::parse(&xml[2])?];
    let mut reader = Reader {
        styles: styles.descendants().filter_map(|style| Some((attribute(style, "styleId")?, style))).collect(),
        numbering: Numbering::new(&rules),
        runs: Runs { note_labels: note_labels(&body) },
        output: Extracted::default(),
    };
    reader.add_blocks(body.root())?;
    let has_pictures = package.archive.file_names().flatten().any(|name| name.starts_with("word/media/"));
    if reader.output.text.is_empty() && has_pictures {
        return Err(Failure::Scanned);
    }
    let parts: BTreeSet<_> = package.related("word/document.xml")?.into_values().collect();
    for title in ["Footnotes", "Endnotes", "Comments", "Headers", "Footers"] {
        // Each section has up to three headers, which often say the same.
        let (stem, mut seen) = (format!("word/{}", title.trim_end_matches('s').to_lowercase()), BTreeSet::new());
        for part in parts.iter().filter(|part| part.starts_with(&stem) && part.ends_with(".xml")) {
            let xml = package.part(part)?;
            let document = Document::parse(&xml)?;
            let text = reader.runs.text(document.root());
            if !text.trim().is_empty() && seen.insert(text) {
                if seen.len() == 1 {
                    reader.output.section(title)?;
                }
                reader.add_blocks(document.root())?;
            }
        }
    }
    Ok(reader.output)
}
