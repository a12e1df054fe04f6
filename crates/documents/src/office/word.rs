//! DOCX: paragraphs, with headings, lists and notes marked as Markdown marks them, and tables.

use std::collections::{BTreeSet, HashMap};

use roxmltree::{Document, Node};

use super::numbering::{Numbering, spelled};
use super::runs::Runs;
use super::styles::Styles;
use crate::output::{Extracted, Failure};
use crate::package::Package;
use crate::xml::{attribute, name, outermost, parse};

/// The kinds of part that hold text beside the body, each with its heading.
pub const SIDE_PARTS: [(&str, &str); 5] = [
    ("footnotes", "Footnotes"),
    ("endnotes", "Endnotes"),
    ("comments", "Comments"),
    ("header", "Headers"),
    ("footer", "Footers"),
];

fn add_blocks(runs: &mut Runs, node: Node, output: &mut Extracted) -> Result<(), Failure> {
    for block in outermost(node, &["p", "tbl", "footnote", "endnote", "altChunk"]) {
        match name(block) {
            "tbl" => runs.rows(block).into_iter().try_for_each(|cells| output.row(cells))?,
            "p" | "altChunk" => output.paragraph("", &runs.block(block))?,
            _ => {
                let label = runs.note_label(block).map(|label| format!("{label}: ")).unwrap_or_default();
                output.paragraph(&label, runs.text(block).trim())?
            }
        }
    }
    Ok(())
}

/// Notes are numbered in the order of their references.
fn note_labels(body: &Document) -> HashMap<(String, String), String> {
    let mut labels = HashMap::new();
    for (kind, format) in [("footnote", "decimal"), ("endnote", "lowerRoman")] {
        let references = outermost(body.root(), &[&format!("{kind}Reference"), "del", "moveFrom"]);
        let ids = references.iter().filter(|it| name(**it).starts_with(kind)).filter_map(|it| attribute(*it, "id"));
        for (number, id) in (1..).zip(ids) {
            labels.insert((kind.to_owned(), id.to_owned()), format!("[^{}]", spelled(number, format)));
        }
    }
    labels
}

pub fn read(package: &Package, main: &str) -> Result<Extracted, Failure> {
    let (links, mut output) = (package.links(main)?, Extracted::default());
    let xml = [package.part(main)?, package.linked(&links, "styles")?, package.linked(&links, "numbering")?];
    let [body, styles, rules] = [parse(&xml[0])?, parse(&xml[1])?, parse(&xml[2])?];
    let mut runs = Runs::new(package, package.links(main)?);
    (runs.styles, runs.note_labels) = (Styles::new(&styles, Numbering::new(&rules)), note_labels(&body));
    add_blocks(&mut runs, body.root(), &mut output)?;
    for (kind, title) in SIDE_PARTS {
        // Each section has up to three headers, which often say the same.
        let mut seen = BTreeSet::new();
        for part in links.all(kind).collect::<BTreeSet<_>>() {
            let mut own = Extracted::default();
            runs.links = package.links(part)?;
            add_blocks(&mut runs, parse(&package.part(part)?)?.root(), &mut own)?;
            if !own.text.is_empty() && seen.insert(own.text.clone()) {
                if seen.len() == 1 {
                    output.section(title)?;
                }
                output.paragraph("", &own.text)?;
            }
        }
    }
    Ok(output)
}
