//! Replaces text in a Word or PowerPoint file. New words take the formatting of the words that they replace.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use base::text::Span;
use regex::Regex;
use roxmltree::Node;

use super::numbering::Numbering;
use super::paragraphs::{Paragraph, Piece};
use super::replacement_plan::{Plan, refusal};
use super::slides::slide_parts;
use super::styles::Styles;
use super::word::SIDE_PARTS;
use crate::job::Edited;
use crate::output::Failure;
use crate::package::{Changes, Package};
use crate::xml::{Splices, child, escape, name, parse, prefix, source};

/// The properties that raise, lower, strike or hide a run, and the style that may.
static MARKS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"<\w+:(vertAlign|d?strike|vanish|rStyle)\b[^>]*/>|\s(baseline|strike)="[^"]*""#)
        .expect("the pattern is valid")
});

/// The parts that hold paragraphs, in the order in which they are read.
fn text_parts(package: &Package, main: &str) -> Result<Vec<String>, Failure> {
    let (links, mut parts) = (package.links(main)?, vec![main.to_owned()]);
    for (kind, _) in SIDE_PARTS {
        parts.extend(links.all(kind).map(str::to_owned).collect::<BTreeSet<_>>());
    }
    for slide in slide_parts(package, main)? {
        let notes = package.links(&slide)?.first("notesSlide").map(str::to_owned);
        parts.extend([slide].into_iter().chain(notes));
    }
    parts.retain(|part| package.has(part));
    Ok(parts)
}

/// `splices` are in the text that this gives without any: each paragraph that has text, on a line of its own.
pub fn replace(bytes: &[u8], main: &str, splices: &[(Span, String)]) -> Result<Edited, Failure> {
    let package = Package::open(bytes)?;
    let style_xml = package.linked(&package.links(main)?, "styles")?;
    let (style_list, parts) = (parse(&style_xml)?, text_parts(&package, main)?);
    let styles = Styles::new(&style_list, Numbering::default());
    let xml = parts.iter().map(|part| package.part_to_edit(part)).collect::<Result<Vec<_>, _>>()?;
    let documents = xml.iter().map(|xml| parse(xml)).collect::<Result<Vec<_>, _>>()?;
    let paragraphs: Vec<_> = documents.iter().map(|it| Paragraph::all_in(it.root(), &styles)).collect();
    let text: String = paragraphs.iter().flatten().flat_map(|it| [&it.text, "\n"]).collect();
    if splices.is_empty() {
        return Ok(Edited { text, ..Edited::default() });
    }
    let (plan, mut changes, mut start) =
        (Plan::new(&text, &paragraphs.iter().flatten().collect::<Vec<_>>(), splices)?, Changes::new(), 0);
    for ((part, xml), paragraphs) in parts.iter().zip(&xml).zip(&paragraphs) {
        let edits = plan.edit_part(paragraphs, &mut start, &styles)?;
        if !edits.is_empty() {
            changes.insert(part.clone(), Some(edits.apply(xml)));
        }
    }
    let bytes = package.with_changes(&changes)?;
    let written = replace(&bytes, main, &[])?.text;
    let lines = |text: &str| text.lines().filter(|line| !line.trim().is_empty()).map(str::to_owned).collect::<Vec<_>>();
    if lines(&written) != lines(&plan.result(&text)) {
        return Err(Failure::Refused("that change would not read back as it was asked for, so it was not made".into()));
    }
    Ok(Edited { bytes, text: written, remarks: vec![] })
}

impl Plan {
    /// `start` is where the part's text starts in the whole, and is moved past it.
    fn edit_part(&self, paragraphs: &[Paragraph], start: &mut usize, styles: &Styles) -> Result<Splices, Failure> {
        let (mut edits, mut removed) = (Splices::default(), Vec::<Node>::new());
        // A paragraph that has text left, and whose end is deleted.
        let mut open: Option<&Paragraph> = None;
        for paragraph in paragraphs {
            let (own, end) = (*start, *start + paragraph.text.len());
            *start = end + 1;
            if open.is_none() && !self.touches(own..end + 1) {
                continue;
            }
            let fallback = paragraph.fallback(styles);
            for version in [paragraph].into_iter().chain(&fallback) {
                version.pieces.iter().try_for_each(|piece| self.edit_piece(version, piece, own, &mut edits))?;
            }
            let (is_emptied, loses_end) = (self.result_at(&paragraph.text, own).is_empty(), self.is_deleted[end]);
            if is_emptied && (loses_end || open.is_some()) {
                // A cell or a box must end with a paragraph.
                let is_spare = |it: Option<Node>| it.is_some_and(|it| name(it) == "p" && !removed.contains(&it));
                let has_neighbour =
                    is_spare(paragraph.node.next_sibling_element()) || is_spare(paragraph.node.prev_sibling_element());
                if paragraph.is_removable() && has_neighbour {
                    [paragraph].into_iter().chain(&fallback).for_each(|version| edits.remove(version.node.range()));
                    removed.push(paragraph.node);
                }
                open = open.filter(|_| loses_end);
                continue;
            }
            if let Some(earlier) = open {
                let mut between =
                    std::iter::successors(earlier.node.next_sibling_element(), Node::next_sibling_element);
                let is_next = between.find(|it| !removed.contains(it)) == Some(paragraph.node);
                if !is_next || fallback.is_some() || earlier.ends_section() || paragraph.ends_section() {
                    return Err(refusal(&paragraph.text, "cannot be joined to the paragraph before it"));
                }
                edits.remove(earlier.tail());
                edits.remove(paragraph.head());
            }
            open = Some(paragraph).filter(|_| loses_end);
        }
        Ok(edits)
    }

    fn edit_piece(
        &self,
        paragraph: &Paragraph,
        piece: &Piece,
        start: usize,
        edits: &mut Splices,
    ) -> Result<(), Failure> {
        let (node, old) = (piece.node, &paragraph.text[piece.span.clone()]);
        if !self.touches(start + piece.span.start..start + piece.span.end) {
            return Ok(());
        }
        if let Some(obstacle) = piece.obstacle {
            return Err(refusal(old, obstacle));
        }
        let (first, is_text) = (start + piece.span.start, name(node) == "t");
        let last = first + old.char_indices().next_back().map_or(0, |(at, _)| at);
        // What is added beside a raised or struck word is not raised or struck itself.
        let is_beside = |at: usize| !is_text || piece.is_marked && !self.is_deleted[at];
        let before = self.additions.get(&first).filter(|_| is_beside(first)).map_or("", |it| &it.0);
        let after = self.additions.get(&last).filter(|_| is_beside(last)).map_or("", |it| &it.1);
        let inside = self.result_at(old, first);
        let inside = match &inside[before.len()..inside.len() - after.len()] {
            text if is_text => as_xml(text, piece, paragraph, None)?,
            "" => String::new(),
            _ => source(node).to_owned(),
        };
        let beside = |text: &str, side| {
            if text.is_empty() {
                Ok(String::new())
            } else {
                as_xml(text, piece, paragraph, piece.is_marked.then_some(side))
            }
        };
        edits.replace(node.range(), [beside(before, Side::Before)?, inside, beside(after, Side::After)?].concat());
        Ok(())
    }
}

/// Where text without a piece's marks goes, in a run of its own.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Before,
    After,
}

/// The elements that hold `text` in the place of `piece`. A line break starts a paragraph like the one that it is in, or
/// after a heading a plain one.
fn as_xml(text: &str, piece: &Piece, paragraph: &Paragraph, side: Option<Side>) -> Result<String, Failure> {
    let node = piece.node;
    let (ns, is_word) =
        (prefix(source(node)), node.tag_name().namespace().is_some_and(|it| it.contains("wordprocessingml")));
    let line = |text: &str| match is_word {
        true => {
            let pieces = text.split('\t').map(|it| format!(r#"<{ns}t xml:space="preserve">{}</{ns}t>"#, escape(it)));
            pieces.collect::<Vec<_>>().join(&format!("<{ns}tab/>"))
        }
        false => format!("<{ns}t>{}</{ns}t>", escape(text)),
    };
    let properties = |node, kind| child(node, kind).map_or("", source);
    // PowerPoint's line break stands between runs, and has a run's properties.
    let run = node.parent().filter(|it| name(*it) == "r");
    let own = properties(run.unwrap_or(node), "rPr");
    let (own_start, run_start) = (
        format!("<{ns}r>{own}"),
        format!("<{ns}r>{}", if side.is_some() { MARKS.replace_all(own, "") } else { own.into() }),
    );
    if text.contains('\n') && (run.unwrap_or(node).parent() != Some(paragraph.node) || paragraph.ends_section()) {
        return Err(refusal(
            &paragraph.text,
            "cannot be split there, inside a link, a field or a tracked change, or at a section's end",
        ));
    }
    let ends_heading = paragraph.is_heading
        && piece.span.end == paragraph.text.len()
        && !text.ends_with(&paragraph.text[piece.span.clone()]);
    let start =
        if ends_heading { format!("<{ns}r>") } else { properties(paragraph.node, "pPr").to_owned() + &run_start };
    let xml = text.split('\n').map(line).collect::<Vec<_>>().join(&format!("</{ns}r></{ns}p><{ns}p>{start}"));
    Ok(match run {
        None => format!("{run_start}{xml}</{ns}r>"),
        Some(_) if side == Some(Side::Before) => format!("{}</{ns}r>{run_start}{xml}</{ns}r>{own_start}", line("")),
        Some(_) if side == Some(Side::After) => format!("</{ns}r>{run_start}{xml}</{ns}r>{own_start}{}", line("")),
        Some(_) => xml,
    })
}
