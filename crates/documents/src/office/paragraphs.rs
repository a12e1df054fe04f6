//! The paragraphs of a Word or PowerPoint file as plain text, with the element that each piece of it comes from.

use base::text::Span;
use roxmltree::Node;

use super::marks::Marks;
use super::runs::shown;
use super::styles::Styles;
use crate::xml::{child, descendant, name, outermost};

/// What in a paragraph shows as characters, and what hides those that it holds.
const PIECES: &[&str] = &["t", "tab", "br", "cr", "noBreakHyphen", "sym", "p", "pPr", "rPr", "rt", "del", "moveFrom"];

pub struct Piece<'a, 'xml> {
    pub node: Node<'a, 'xml>,
    /// In its paragraph's text.
    pub span: Span,
    /// Why text written here would not show as written.
    pub obstacle: Option<&'static str>,
    /// It is raised, lowered, struck or hidden.
    pub is_marked: bool,
}

pub struct Paragraph<'a, 'xml> {
    pub node: Node<'a, 'xml>,
    pub text: String,
    pub is_heading: bool,
    pub pieces: Vec<Piece<'a, 'xml>>,
}

fn obstacle(node: Node, is_as_written: bool) -> Option<&'static str> {
    let is_bound = |it: Node| {
        name(it) == "sdt"
            && child(it, "sdtPr").is_some_and(|it| descendant(it, "dataBinding").or(child(it, "checkbox")).is_some())
    };
    match node.ancestors().find(|it| matches!(name(*it), "oMath" | "fld") || is_bound(*it)).map(name) {
        Some("oMath") => Some("is in an equation"),
        Some(_) => Some("is in a field that Office fills in again on opening"),
        None => (name(node) == "t" && !is_as_written).then_some("is in a font of symbols"),
    }
}

impl<'a, 'xml> Paragraph<'a, 'xml> {
    pub fn of(node: Node<'a, 'xml>, styles: &Styles) -> Self {
        let (mut text, mut pieces) = (String::new(), vec![]);
        for piece in outermost(node, PIECES) {
            let properties = piece.parent().map(|run| styles.run_properties(run)).unwrap_or_default();
            let own = match name(piece) {
                "t" | "sym" => shown(piece, &properties),
                "tab" => "\t".to_owned(),
                "br" | "cr" => "\n".to_owned(),
                "noBreakHyphen" => "-".to_owned(),
                _ => continue,
            };
            let obstacle = obstacle(piece, own == shown(piece, &[]));
            // A line break inside a `t` shows as a space.
            let own = if name(piece) == "t" { own.replace(['\n', '\r'], " ") } else { own };
            pieces.push(Piece {
                node: piece,
                span: text.len()..text.len() + own.len(),
                obstacle,
                is_marked: Marks::of(&properties).is_any(),
            });
            text += &own;
        }
        Self { node, text, pieces, is_heading: styles.is_heading(node) }
    }

    /// The paragraphs of a part that have text. A text box's come after the one that holds the box.
    pub fn all_in(root: Node<'a, 'xml>, styles: &Styles) -> Vec<Self> {
        let is_shown = |it: &Node| {
            name(*it) == "p" && !it.ancestors().any(|outer| matches!(name(outer), "Fallback" | "del" | "moveFrom"))
        };
        let all = root.descendants().filter(is_shown).map(|node| Self::of(node, styles));
        all.filter(|paragraph| !paragraph.text.trim().is_empty()).collect()
    }

    /// The copy that a text box keeps of this paragraph for older programs.
    pub fn fallback(&self, styles: &Styles) -> Option<Self> {
        let choice = self.node.ancestors().find(|it| name(*it) == "Choice")?;
        let position = choice.descendants().filter(|it| name(*it) == "p").position(|it| it == self.node)?;
        let copy = child(choice.parent()?, "Fallback")?.descendants().filter(|it| name(*it) == "p").nth(position)?;
        Some(Self::of(copy, styles)).filter(|copy| copy.text == self.text && copy.pieces.len() == self.pieces.len())
    }

    /// Whether it can go once its text has: it holds nothing else, and does not leave a cell or a box without one.
    pub fn is_removable(&self) -> bool {
        const KEPT: &[&str] =
            &["sectPr", "drawing", "pict", "object", "fldChar", "bookmarkStart", "bookmarkEnd", "del", "moveFrom"];
        let is_anchor =
            |it: Node| KEPT.contains(&name(it)) || name(it).starts_with("comment") || name(it).contains("noteRef");
        !self.node.descendants().any(is_anchor)
    }

    /// Its start tag and its properties.
    pub fn head(&self) -> Span {
        let first = self.node.first_child().map_or(self.node.range().end, |it| it.range().start);
        self.node.range().start..child(self.node, "pPr").map_or(first, |it| it.range().end)
    }

    /// Its end tag, and the properties that PowerPoint keeps before that.
    pub fn tail(&self) -> Span {
        let last = self.node.last_child().map_or(self.node.range().end, |it| it.range().end);
        child(self.node, "endParaRPr").map_or(last, |it| it.range().start)..self.node.range().end
    }

    pub fn ends_section(&self) -> bool {
        child(self.node, "pPr").is_some_and(|it| child(it, "sectPr").is_some())
    }
}
