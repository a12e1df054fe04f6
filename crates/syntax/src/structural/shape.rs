//! Matches a pattern's syntax tree against a file's. Every token of a match is one that the pattern has or that one of
//! its variables stands for, so a rewrite cannot drop code that it never named. Only comments, a list's trailing comma
//! and a statement's optional semicolon are passed over.

use std::num::NonZeroU16;

use base::text::Span;
use tree_sitter::Node;

use crate::tree;

/// A node of a pattern.
pub enum Shape {
    /// `$NAME`: any one node. `$_` has no name.
    Variable(Option<String>),
    /// `$$$NAME`: any number of siblings.
    Run {
        name: Option<String>,
        place: RunPlace,
    },
    /// `kind` is `None` for text that the grammar gives no node.
    Token {
        kind: Option<u16>,
        text: String,
    },
    Node {
        kind: u16,
        children: Vec<Shape>,
    },
}

/// Keeps a run from taking in what follows its own list, such as the `else` after a block.
pub enum RunPlace {
    /// It is all of a list that has no brackets, such as a Python block. This is that list's kind.
    WholeList(u16),
    /// It stands among other children, in this field of their parent.
    Among(Option<NonZeroU16>),
}

/// A child of a node, or text between two children that belongs to neither.
#[derive(Clone)]
struct Piece<'tree> {
    node: Option<Node<'tree>>,
    field: Option<NonZeroU16>,
    span: Span,
}

impl Piece<'_> {
    fn is_comment(&self) -> bool {
        self.node.is_some_and(is_comment)
    }
}

pub fn is_comment(node: Node) -> bool {
    node.kind().ends_with("comment")
}

/// The escapes inside a string's content are nodes, but its text is compared whole.
fn is_token(node: Node) -> bool {
    node.child_count() == 0 || node.kind().ends_with("content") || is_comment(node)
}

fn pieces<'tree>(parent: Node<'tree>, text: &str) -> Vec<Piece<'tree>> {
    let keeps_spaces = ["string", "heredoc", "regex"].iter().any(|word| parent.kind().contains(word));
    let gap = |span: Span| {
        let between = text.get(span.clone()).unwrap_or("");
        let is_layout = |character: char| !keeps_spaces && (character.is_whitespace() || character == '\\');
        let start = span.end - between.trim_start_matches(is_layout).len();
        let length = between.trim_matches(is_layout).len();
        (length > 0).then_some(Piece { node: None, field: None, span: start..start + length })
    };
    let (mut pieces, mut cursor, mut end) = (vec![], parent.walk(), parent.start_byte());
    let mut has_child = cursor.goto_first_child();
    while has_child {
        let node = cursor.node();
        let is_layout = node.kind() == "line_continuation"
            || node.byte_range().is_empty()
            || !node.is_named() && text.get(node.byte_range()).is_some_and(|it| it.trim().is_empty());
        pieces.extend(gap(end..node.start_byte()));
        if !is_layout {
            pieces.push(Piece { node: Some(node), field: cursor.field_id(), span: node.byte_range() });
        }
        end = end.max(node.end_byte());
        has_child = cursor.goto_next_sibling();
    }
    pieces.extend(gap(end..parent.end_byte()));
    pieces
}

impl Shape {
    /// `text` is what `node` was parsed from, with `sigil` for each `$` of a variable.
    pub fn of(node: Node, text: &str, sigil: char) -> Self {
        Self::of_piece(Piece { node: Some(node), field: None, span: node.byte_range() }, text, sigil)
    }

    fn of_piece(Piece { node, field, span }: Piece, text: &str, sigil: char) -> Self {
        let own = &text[span];
        let Some(node) = node else { return Self::Token { kind: None, text: own.to_owned() } };
        let bare = own.trim().trim_start_matches(sigil);
        let is_name = bare.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_')
            && !bare.starts_with(|first: char| first.is_ascii_digit());
        let name = (!bare.is_empty() && !bare.starts_with('_')).then(|| bare.to_owned());
        match own.trim().chars().take_while(|character| *character == sigil).count() {
            1 if is_name && !bare.is_empty() => Self::Variable(name),
            3 if is_name => {
                let is_list = ["block", "body", "list", "statements", "then"].iter().any(|it| node.kind().contains(it));
                let place = if is_list { RunPlace::WholeList(node.kind_id()) } else { RunPlace::Among(field) };
                Self::Run { name, place }
            }
            _ if is_token(node) => Self::Token { kind: Some(node.kind_id()), text: own.to_owned() },
            _ => {
                let children = pieces(node, text).into_iter().map(|piece| Self::of_piece(piece, text, sigil));
                Self::Node { kind: node.kind_id(), children: children.collect() }
            }
        }
    }

    fn is_text(&self, wanted: &[&str]) -> bool {
        matches!(self, Self::Token { text, .. } if wanted.contains(&text.as_str()))
    }
}

/// What a named variable stood for.
pub struct Binding<'shape, 'tree> {
    pub name: &'shape str,
    pub span: Span,
    /// `None` for a run.
    pub node: Option<Node<'tree>>,
}

/// One try of a pattern at one node.
pub struct Attempt<'shape, 'tree> {
    text: &'tree str,
    root: Node<'tree>,
    pub bindings: Vec<Binding<'shape, 'tree>>,
    /// Where the last token that the pattern covers ends. A semicolon after that is no part of the match.
    pub end: usize,
    /// Those of the call that is matched, where the pattern has none.
    pub type_arguments: Option<Span>,
}

impl<'shape, 'tree> Attempt<'shape, 'tree> {
    pub fn at(node: Node<'tree>, shape: &'shape Shape, text: &'tree str) -> Option<Self> {
        let mut attempt = Self { text, root: node, bindings: vec![], end: node.start_byte(), type_arguments: None };
        attempt.piece(shape, &Piece { node: Some(node), field: None, span: node.byte_range() }).then_some(attempt)
    }

    fn text_of(&self, piece: &Piece) -> &'tree str {
        self.text.get(piece.span.clone()).unwrap_or("")
    }

    fn piece(&mut self, shape: &'shape Shape, piece: &Piece<'tree>) -> bool {
        let is_covered = match (shape, piece.node) {
            (Shape::Node { kind, children }, Some(node)) => {
                return node.kind_id() == *kind && self.children(children, &pieces(node, self.text), node);
            }
            (Shape::Variable(name) | Shape::Run { name, .. }, Some(node)) => {
                node.is_named() && !is_comment(node) && self.bind(name, piece.span.clone(), Some(node))
            }
            // One kind of quote may have several spellings.
            (Shape::Token { kind: Some(kind), text }, Some(node)) => {
                node.kind_id() == *kind && (!node.is_named() && is_token(node) || text == self.text_of(piece))
            }
            (Shape::Token { kind: None, text }, None) => text == self.text_of(piece),
            _ => false,
        };
        if is_covered {
            self.end = piece.span.end;
        }
        is_covered
    }

    /// A name that occurs twice stands for the same tokens both times.
    fn bind(&mut self, name: &'shape Option<String>, span: Span, node: Option<Node<'tree>>) -> bool {
        let Some(name) = name else { return true };
        if let Some(earlier) = self.bindings.iter().find(|binding| binding.name == name)
            && self.tokens(&earlier.span) != self.tokens(&span)
        {
            return false;
        }
        self.bindings.push(Binding { name, span, node });
        true
    }

    fn tokens(&self, span: &Span) -> Vec<&'tree str> {
        let mut tokens = vec![];
        tree::walk(self.root, |node, _, is_entering| {
            let overlaps = node.start_byte() < span.end && span.start < node.end_byte();
            let is_whole = is_token(node) || node.kind().contains("string");
            if is_entering && overlaps && is_whole && !is_comment(node) {
                tokens.extend(self.text.get(node.start_byte().max(span.start)..node.end_byte().min(span.end)));
            }
            overlaps && !is_whole
        });
        tokens
    }

    /// Runs `step`, and forgets what it bound if it fails.
    fn try_to(&mut self, step: impl FnOnce(&mut Self) -> bool) -> bool {
        let (count, end) = (self.bindings.len(), self.end);
        step(self) || {
            self.bindings.truncate(count);
            self.end = end;
            false
        }
    }

    fn children(&mut self, shapes: &'shape [Shape], mut pieces: &[Piece<'tree>], parent: Node) -> bool {
        let Some((shape, later)) = shapes.split_first() else {
            return pieces.iter().all(|piece| piece.is_comment() || self.text_of(piece) == ";");
        };
        if let Shape::Run { name, place } = shape {
            return self.run(name, place, later, pieces, parent);
        }
        // A run that stands for nothing takes its comma with it.
        if let (true, [Shape::Run { name, .. }, later @ ..]) = (shape.is_text(&[","]), later)
            && self.try_to(|own| own.bind(name, 0..0, None) && own.children(later, pieces, parent))
        {
            return true;
        }
        let mut has_passed_separator = false;
        while let [piece, rest @ ..] = pieces {
            if self.try_to(|own| own.piece(shape, piece) && own.children(later, rest, parent)) {
                return true;
            }
            let is_before_arguments = rest.first().is_some_and(|next| self.text_of(next).starts_with('('));
            if parent == self.root
                && is_before_arguments
                && piece.node.is_some_and(|node| node.kind() == "type_arguments")
            {
                self.type_arguments = Some(piece.span.clone());
            } else if !piece.is_comment() {
                if has_passed_separator || !self.is_optional(piece, shape, parent) {
                    return false;
                }
                has_passed_separator = true;
            }
            pieces = rest;
        }
        false
    }

    /// Whether `piece` is a separator that means nothing before `next`.
    fn is_optional(&self, piece: &Piece, next: &Shape, parent: Node) -> bool {
        let before = self.text.get(..piece.span.start).unwrap_or("").trim_end();
        match self.text_of(piece) {
            // It is a hole in `[a,,]`, and makes a tuple in `x[a,]`.
            "," => next.is_text(&[")", "]", "}", ">"]) && !before.ends_with([',', '[']) && parent.kind() != "subscript",
            ";" => next.is_text(&["}"]),
            _ => false,
        }
    }

    /// A run takes as few siblings as lets the rest match.
    fn run(
        &mut self,
        name: &'shape Option<String>,
        place: &RunPlace,
        later: &'shape [Shape],
        pieces: &[Piece<'tree>],
        parent: Node,
    ) -> bool {
        let belongs = |piece: &&Piece| match place {
            _ if piece.is_comment() => true,
            RunPlace::WholeList(kind) => piece.node.is_some_and(|node| node.kind_id() == *kind),
            RunPlace::Among(field) => piece.field.is_none() || piece.field == *field || field.is_none(),
        };
        let most = pieces.iter().take_while(belongs).count();
        for count in 0..=most {
            let (taken, rest) = pieces.split_at(count);
            let last = taken.iter().rfind(|piece| !piece.is_comment());
            // The comments after it, and the semicolon of its last statement, are its own. A last comma is not.
            let goes_on = count < most && (rest[0].is_comment() || self.text_of(&rest[0]) == ";");
            let is_awaited = later.first().is_some_and(|next| next.is_text(&[";"]));
            if goes_on && !is_awaited || last.is_some_and(|last| self.text_of(last) == ",") {
                continue;
            }
            let span = taken.first().zip(taken.last()).map_or(0..0, |(first, last)| first.span.start..last.span.end);
            let without_comma = later.split_first().filter(|(next, _)| last.is_none() && next.is_text(&[","]));
            for later in std::iter::once(later).chain(without_comma.map(|(_, later)| later)) {
                if self.try_to(|own| {
                    own.end = own.end.max(span.end);
                    own.bind(name, span.clone(), None) && own.children(later, rest, parent)
                }) {
                    return true;
                }
            }
        }
        false
    }
}
