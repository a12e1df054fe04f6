//! PPTX: each slide's text and tables, its speaker's notes and its comments.

use roxmltree::{Document, Node};

use super::drawings::DRAWINGS;
use super::numbering::spelled;
use super::reading_order::{Area, in_reading_order};
use super::runs::Runs;
use crate::output::{Extracted, Failure, Selection};
use crate::package::Package;
use crate::xml::{attribute, child, descendant, is_true, name, number, outermost, parse};

const SHAPES: &[&str] = &["sp", "grpSp", "graphicFrame", "pic", "cxnSp", "contentPart"];
/// Ordering more shapes than this takes too long, and they are a drawing.
const MAX_ORDERED_SHAPES: usize = 300;

/// The parts of the slides, in order.
pub fn slide_parts(package: &Package, main: &str) -> Result<Vec<String>, Failure> {
    let (xml, links) = (package.part(main)?, package.links(main)?);
    Ok(outermost(parse(&xml)?.root(), &["sldId"])
        .into_iter()
        .filter_map(|it| links.of(it))
        .map(str::to_owned)
        .collect())
}

fn placeholder<'a, 'xml>(shape: Node<'a, 'xml>) -> Option<Node<'a, 'xml>> {
    descendant(shape.first_element_child().filter(|it| name(*it).starts_with("nv"))?, "ph")
}

fn role<'a>(shape: Node<'a, '_>) -> Option<&'a str> {
    Some(attribute(placeholder(shape)?, "type").map_or("body", |role| if role == "ctrTitle" { "title" } else { role }))
}

fn own_area(shape: Node) -> Option<Area> {
    let frame = child(shape, "xfrm")
        .or_else(|| shape.children().filter(|it| name(*it).ends_with("Pr")).find_map(|it| child(it, "xfrm")))?;
    let side = |start, length| {
        let start = i64::from(number::<i32>(child(frame, "off")?, start)?);
        Some((start, start + i64::from(number::<u32>(child(frame, "ext")?, length)?)))
    };
    Some([side("x", "cx")?, side("y", "cy")?])
}

/// A placeholder stands where the slide's layout, or else its master, puts it.
fn area(shape: Node, templates: &[Document]) -> Option<Area> {
    let inherited = |template: &Document| {
        let (others, index) = (outermost(template.root(), &["sp"]), attribute(placeholder(shape)?, "idx"));
        let by_index =
            others.iter().find(|it| index.is_some() && placeholder(**it).and_then(|it| attribute(it, "idx")) == index);
        own_area(*by_index.or_else(|| others.iter().find(|it| role(**it) == role(shape)))?)
    };
    own_area(shape).or_else(|| templates.iter().find_map(inherited))
}

/// The number of a paragraph in a numbered list. `counts` has those of the paragraphs before it, by level.
fn list_number(paragraph: Node, counts: &mut Vec<usize>) -> String {
    let level = child(paragraph, "pPr").and_then(|it| number(it, "lvl")).unwrap_or(0_usize).min(8);
    let Some(rule) = child(paragraph, "pPr").and_then(|it| child(it, "buAutoNum")) else {
        counts.truncate(level);
        return String::new();
    };
    counts.resize(level + 1, 0);
    counts[level] += 1;
    let scheme = attribute(rule, "type").unwrap_or("");
    let formats =
        [("alphaLc", "lowerLetter"), ("alphaUc", "upperLetter"), ("romanLc", "lowerRoman"), ("romanUc", "upperRoman")];
    let format = formats.iter().find(|(start, _)| scheme.starts_with(start)).map_or("", |(_, format)| format);
    let label = spelled(counts[level] + usize::from(number::<u16>(rule, "startAt").unwrap_or(1)) - 1, format);
    match scheme {
        _ if scheme.ends_with("ParenBoth") => format!("({label}) "),
        _ if scheme.ends_with("ParenR") => format!("{label}) "),
        _ => format!("{label}. "),
    }
}

fn add_shapes(runs: &mut Runs, group: Node, templates: &[Document], output: &mut Extracted) -> Result<(), Failure> {
    let says_something =
        |shape: &Node| name(*shape) != "sp" && name(*shape) != "cxnSp" || descendant(*shape, "t").is_some();
    let shapes: Vec<_> = outermost(group, SHAPES).into_iter().filter(says_something).collect();
    let (titles, others): (Vec<_>, Vec<_>) = shapes.into_iter().partition(|it| role(*it) == Some("title"));
    let placed: Option<Vec<_>> = others.iter().map(|it| Some((area(*it, templates)?, *it))).collect();
    let others = placed.filter(|it| it.len() <= MAX_ORDERED_SHAPES).map_or(others, |placed| in_reading_order(&placed));
    for shape in titles.into_iter().chain(others) {
        match name(shape) {
            "grpSp" => add_shapes(runs, shape, templates, output)?,
            "pic" | "contentPart" => output.paragraph("", &runs.block(shape))?,
            _ => {
                let mut counts = vec![];
                for block in outermost(shape, &[&["p", "tbl"], DRAWINGS].concat()) {
                    if name(block) == "tbl" {
                        runs.rows(block).into_iter().try_for_each(|cells| output.row(cells))?;
                    } else if let text = runs.block(block)
                        && !text.is_empty()
                    {
                        output.paragraph(&list_number(block, &mut counts), &text)?;
                    }
                }
            }
        }
    }
    Ok(())
}

pub fn read(package: &Package, main: &str, selection: &Selection) -> Result<Extracted, Failure> {
    let (parts, mut output) = (slide_parts(package, main)?, Extracted::default());
    for number in selection.pages_among(parts.len(), "slide")? {
        let (xml, links) = (package.part(&parts[number - 1])?, package.links(&parts[number - 1])?);
        let slide = parse(&xml)?;
        let is_shown = attribute(slide.root_element(), "show").is_none_or(is_true);
        output.section(format_args!("Slide {number}{}", if is_shown { "" } else { " (hidden)" }))?;
        let layout = links.first("slideLayout").unwrap_or("");
        let templates = [package.part(layout)?, package.linked(&package.links(layout)?, "slideMaster")?];
        let (notes, comments) = (links.first("notesSlide").map(str::to_owned), package.linked(&links, "comments")?);
        let mut runs = Runs::new(package, links);
        add_shapes(&mut runs, slide.root(), &[parse(&templates[0])?, parse(&templates[1])?], &mut output)?;
        if let Some(notes) = notes {
            runs.links = package.links(&notes)?;
            for shape in outermost(parse(&package.part(&notes)?)?.root(), &["sp"]) {
                // The other placeholders there are the slide's picture and number.
                if role(shape).is_none_or(|role| role == "body") {
                    output.paragraph("Notes: ", &runs.text(shape))?;
                }
            }
        }
        for comment in outermost(parse(&comments)?.root(), &["text", "txBody"]) {
            let text =
                if name(comment) == "text" { comment.text().unwrap_or("").to_owned() } else { runs.text(comment) };
            output.paragraph("Comment: ", &text)?;
        }
    }
    Ok(output)
}
