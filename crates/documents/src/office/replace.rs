//! Replaces text in a Word or PowerPoint file. New words take the formatting of the words that they replace.

use std::collections::{BTreeMap, BTreeSet};

use base::text::Span;
use base::text::reply::shorten;
use roxmltree::Node;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::numbering::Numbering;
use super::paragraphs::{Paragraph, Piece};
use super::slides::slide_parts;
use super::styles::Styles;
use super::word::SIDE_PARTS;
use crate::job::Edited;
use crate::output::Failure;
use crate::package::{Changes, Package};
use crate::xml::{Splices, check_writable, child, escape, name, parse, prefix, source};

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
    let (plan, mut changes, mut start) = (Plan::new(&text, splices)?, Changes::new(), 0);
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

fn words(text: &str) -> Vec<&str> {
    let mut rest = text;
    std::iter::from_fn(|| {
        let first = rest.chars().next()?;
        let end = if first.is_alphanumeric() {
            rest.find(|it: char| !it.is_alphanumeric()).unwrap_or(rest.len())
        } else {
            first.len_utf8()
        };
        let word;
        (word, rest) = rest.split_at(end);
        Some(word)
    })
    .collect()
}

/// Which characters of the text go, and what comes.
struct Plan {
    is_deleted: Vec<bool>,
    /// By the offset of the character whose formatting they take: what comes before it, and what after.
    additions: BTreeMap<usize, (String, String)>,
}

impl Plan {
    fn new(text: &str, splices: &[(Span, String)]) -> Result<Self, Failure> {
        let mut plan = Self { is_deleted: vec![false; text.len()], additions: BTreeMap::new() };
        for (span, new) in splices {
            check_writable(new)?;
            let new = new.replace("\r\n", "\n").replace('\r', "\n");
            let (old_words, new_words, mut at) = (words(&text[span.clone()]), words(&new), span.start);
            for step in capture_diff_slices(Algorithm::Myers, &old_words, &new_words) {
                let length = old_words[step.old_range()].concat().len();
                if step.tag() != DiffTag::Equal {
                    plan.add(text, at..at + length, &new_words[step.new_range()].concat());
                }
                at += length;
            }
        }
        Ok(plan)
    }

    fn add(&mut self, text: &str, span: Span, new: &str) {
        self.is_deleted[span.clone()].fill(true);
        if new.is_empty() {
            return;
        }
        let (before, after) = (text[..span.start].char_indices().next_back(), text[span.start..].chars().next());
        let joins_next = after.is_some_and(|it| !it.is_whitespace()) && !new.ends_with(char::is_whitespace);
        match (text[span.clone()].find(|it| it != '\n'), before) {
            (Some(first), _) => self.additions.entry(span.start + first).or_default().0 += new,
            // A new last paragraph.
            (None, Some((end, '\n'))) if after.is_none() && !text[..end].is_empty() => {
                self.add(text, end..end, &format!("\n{}", new.trim_end_matches('\n')))
            }
            (None, Some((last, character))) if character != '\n' && !(character.is_whitespace() && joins_next) => {
                self.additions.entry(last).or_default().1 += new
            }
            (None, _) => self.additions.entry(span.end).or_default().0 += new,
        }
    }

    /// What becomes of `text`, which starts at `start` in the whole.
    fn result_at(&self, text: &str, start: usize) -> String {
        let mut result = String::new();
        for (at, character) in text.char_indices() {
            let added = self.additions.get(&(start + at));
            result.extend(added.map(|(before, _)| &**before));
            if !self.is_deleted[start + at] {
                result.push(character);
            }
            result.extend(added.map(|(_, after)| &**after));
        }
        result
    }

    fn result(&self, text: &str) -> String {
        self.result_at(text, 0)
    }

    fn touches(&self, span: Span) -> bool {
        self.is_deleted[span.clone()].contains(&true) || self.additions.range(span).next().is_some()
    }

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
        let write = |text: &str| as_xml(text, node, paragraph);
        let new = match self.additions.get(&(start + piece.span.start)) {
            _ if name(node) == "t" => write(&self.result_at(old, start + piece.span.start))?,
            None => String::new(),
            Some((before, after)) => {
                let kept = if self.is_deleted[start + piece.span.start] { "" } else { source(node) };
                let beside = |text: &str| if text.is_empty() { Ok(String::new()) } else { write(text) };
                [&beside(before)?, kept, &beside(after)?].concat()
            }
        };
        edits.replace(node.range(), new);
        Ok(())
    }
}

fn refusal(text: &str, why: &str) -> Failure {
    Failure::Refused(format!("\"{}\" {why}, so nothing was changed", shorten(text.trim(), 60)))
}

/// The elements that hold `text` in the place of `node`. A line break starts a paragraph like the one that it is in.
fn as_xml(text: &str, node: Node, paragraph: &Paragraph) -> Result<String, Failure> {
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
    let run_start = format!("<{ns}r>{}", properties(run.unwrap_or(node), "rPr"));
    if text.contains('\n') && (run.unwrap_or(node).parent() != Some(paragraph.node) || paragraph.ends_section()) {
        return Err(refusal(
            &paragraph.text,
            "cannot be split there, inside a link, a field or a tracked change, or at a section's end",
        ));
    }
    let split = format!("</{ns}r></{ns}p><{ns}p>{}{run_start}", properties(paragraph.node, "pPr"));
    let xml = text.split('\n').map(line).collect::<Vec<_>>().join(&split);
    Ok(if run.is_some() { xml } else { format!("{run_start}{xml}</{ns}r>") })
}
