//! The walk of a tree-sitter tree that every language's name reader shares.

use std::ops::{Deref, DerefMut};

use tree_sitter::Node;

use super::model::{Certainty, DeclarationId, ExprId, Names, ScopeId, ScopeKind, UNKNOWN, WordId};
use super::recorder::Recorder;
use crate::builder::Builder;
use crate::tree::{self, Grammar, Rules, children, fields};

/// Deeper code is not read, and its names stay unknown.
const MAX_DEPTH: usize = 600;

/// Notes the names in a node, and gives its value. `None` leaves the node's children to be read in order.
pub type Visit = fn(&mut Reader, Node) -> Option<ExprId>;

pub struct Reader<'t> {
    recorder: Recorder<'t>,
    grammar: Grammar,
    visit: Visit,
    depth: usize,
    /// The type that the context asks of the node that is being read: for a lambda, or a literal with no type.
    pub expected: ExprId,
    /// The receivers that are not written beside their member, as in C#'s `a?.b`, innermost last.
    pub hidden_receivers: Vec<ExprId>,
    /// After `global`: a scope, a name, and the outer scope to which assignments of that name go.
    pub redirected: Vec<(ScopeId, WordId, ScopeId)>,
}

impl<'t> Deref for Reader<'t> {
    type Target = Recorder<'t>;

    fn deref(&self) -> &Recorder<'t> {
        &self.recorder
    }
}

impl DerefMut for Reader<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.recorder
    }
}

/// Parses as the outliner does, with `rules`.
pub fn read_names(rules: &Rules, visit: Visit, text: &str) -> Option<Names> {
    let grammar = rules.grammar;
    let parsed = tree::parse(grammar, &(rules.prepare)(text, &mut Builder::new(text)))?;
    let mut reader = Reader {
        recorder: Recorder::new(text),
        grammar,
        visit,
        depth: 0,
        expected: UNKNOWN,
        hidden_receivers: vec![],
        redirected: vec![],
    };
    reader.read(parsed.root_node());
    Some(reader.recorder.finish())
}

pub fn field<'a>(node: Node<'a>, name: &str) -> Option<Node<'a>> {
    node.child_by_field_name(name)
}

/// Whether one of the node's own tokens or children is of this kind.
pub fn has_token(node: Node, kind: &str) -> bool {
    node.children(&mut node.walk()).any(|token| token.kind() == kind)
}

impl Reader<'_> {
    pub fn read(&mut self, node: Node) -> ExprId {
        self.read_as(node, UNKNOWN)
    }

    pub fn read_as(&mut self, node: Node, expected: ExprId) -> ExprId {
        let (certainty, outer) = (self.certainty, std::mem::replace(&mut self.expected, expected));
        if node.is_error() {
            self.certainty = Certainty::Garbled;
        }
        let value = self.deeper(|reader| {
            Some((reader.visit)(reader, node).unwrap_or_else(|| {
                reader.all(node);
                UNKNOWN
            }))
        });
        (self.certainty, self.expected) = (certainty, outer);
        value.unwrap_or(UNKNOWN)
    }

    /// Runs `work`, unless the code is nested too deeply. Every function that recurses goes through here.
    pub fn deeper<Output>(&mut self, work: impl FnOnce(&mut Self) -> Option<Output>) -> Option<Output> {
        self.depth += 1;
        let output = if self.depth < MAX_DEPTH { work(self) } else { None };
        self.depth -= 1;
        output
    }

    /// As [`Self::deeper`], for work that gives nothing.
    pub fn nested(&mut self, work: impl FnOnce(&mut Self)) {
        self.deeper(|reader| {
            work(reader);
            Some(())
        });
    }

    pub fn field(&mut self, node: Node, name: &str) -> ExprId {
        self.optional(node, name).unwrap_or(UNKNOWN)
    }

    pub fn optional(&mut self, node: Node, name: &str) -> Option<ExprId> {
        field(node, name).map(|child| self.read(child))
    }

    pub fn field_as(&mut self, node: Node, name: &str, expected: ExprId) -> ExprId {
        field(node, name).map_or(UNKNOWN, |child| self.read_as(child, expected))
    }

    pub fn each_field(&mut self, node: Node, name: &str) -> Vec<ExprId> {
        fields(node, name).into_iter().map(|child| self.read(child)).collect()
    }

    /// Reads every child.
    pub fn all(&mut self, node: Node) -> Vec<ExprId> {
        children(node).map(|child| self.read(child)).collect()
    }

    /// Reads every child, and gives the last one's value.
    pub fn last(&mut self, node: Node) -> ExprId {
        let expected = self.expected;
        children(node).map(|child| self.read_as(child, expected)).last().unwrap_or(UNKNOWN)
    }

    /// Reads the children that are in none of these fields, which are separated by spaces.
    pub fn rest(&mut self, node: Node, done: &str) {
        let done: Vec<_> = done.split(' ').flat_map(|name| fields(node, name)).collect();
        children(node).filter(|child| !done.contains(child)).for_each(|child| _ = self.read(child));
    }

    /// Runs `work`, and then leaves any scope that it opened.
    pub fn scoped<Output>(&mut self, work: impl FnOnce(&mut Self) -> Output) -> Output {
        let outer = self.scope;
        let output = work(self);
        self.scope = outer;
        output
    }

    pub fn in_block<Output>(&mut self, work: impl FnOnce(&mut Self) -> Output) -> Output {
        self.scoped(|reader| {
            reader.open(ScopeKind::Block);
            work(reader)
        })
    }

    /// Reads the node's children in a scope of their own.
    pub fn block(&mut self, node: Node) -> ExprId {
        self.in_block(|reader| reader.all(node));
        UNKNOWN
    }

    /// Runs `work` inside a function or type, and gives that as a value.
    pub fn inside(&mut self, owner: DeclarationId, work: impl FnOnce(&mut Self)) -> ExprId {
        let loop_start = std::mem::replace(&mut self.loop_start, u32::MAX);
        self.scoped(|reader| {
            reader.open_inside(owner);
            work(reader);
        });
        self.loop_start = loop_start;
        self.declared(owner)
    }

    /// Runs `work` on code that may not run, so that its assignments hide no earlier one beyond its end.
    pub fn branch<Output>(&mut self, node: Node, work: impl FnOnce(&mut Self) -> Output) -> Output {
        let end = self.span(&node).end as u32;
        let outer = std::mem::replace(&mut self.block_end, end);
        let output = work(self);
        self.block_end = outer;
        output
    }

    /// As [`Self::branch`], for code that may run again, so that its assignments reach the uses before them.
    pub fn repeated<Output>(&mut self, node: Node, work: impl FnOnce(&mut Self) -> Output) -> Output {
        let outer = self.loop_start;
        self.loop_start = outer.min(self.span(&node).start as u32);
        let output = self.branch(node, work);
        self.loop_start = outer;
        output
    }

    /// Parses `piece`, which stands at `start` among the current nodes, between `before` and `after`. If that gives no
    /// error, `work` gets the root of the tree.
    pub fn reparse<Output>(
        &mut self,
        start: usize,
        [before, piece, after]: [&str; 3],
        work: impl FnOnce(&mut Self, Node) -> Option<Output>,
    ) -> Option<Output> {
        let parsed = tree::parse(self.grammar, [before, piece, after].concat().as_bytes())?;
        let root = Some(parsed.root_node()).filter(|root| !root.has_error())?;
        let outer = self.shift;
        self.shift += start as isize - before.len() as isize;
        let output = work(self, root);
        self.shift = outer;
        output
    }
}
