//! PPTX: each slide's text and tables, and its speaker's notes.

use roxmltree::Document;

use super::output::{Extracted, Failure};
use super::package::{Package, attribute, name, outermost, reference};
use super::runs::{Runs, run_text};

pub fn read(mut package: Package) -> Result<Extracted, Failure> {
    let (xml, parts) = (package.part("ppt/presentation.xml")?, package.related("ppt/presentation.xml")?);
    let (presentation, mut output) = (Document::parse(&xml)?, Extracted::default());
    let listed = presentation.descendants().filter(|node| name(*node) == "sldId").filter_map(reference);
    for (number, part) in (1..).zip(listed.filter_map(|id| parts.get(id))) {
        let xml = package.part(part)?;
        let slide = Document::parse(&xml)?;
        let is_hidden = matches!(attribute(slide.root_element(), "show"), Some("0" | "false"));
        output.section(format_args!("Slide {number}{}", if is_hidden { " (hidden)" } else { "" }))?;
        for block in outermost(slide.root(), &["p", "tbl"]) {
            match name(block) {
                "p" => output.paragraph("", &run_text(block))?,
                _ => Runs::default().rows(block).into_iter().try_for_each(|cells| output.row(cells))?,
            }
        }
        if let Some(notes) = package.related(part)?.into_values().find(|part| part.contains("/notesSlides/")) {
            let xml = package.part(&notes)?;
            for shape in outermost(Document::parse(&xml)?.root(), &["sp"]) {
                // The other shapes there are the slide's picture and number.
                if shape.descendants().any(|it| name(it) == "ph" && attribute(it, "type") == Some("body")) {
                    output.paragraph("Notes: ", &run_text(shape))?;
                }
            }
        }
    }
    Ok(output)
}
