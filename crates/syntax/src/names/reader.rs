//! The walk of a tree-sitter tree that every language's name reader shares.

use std::ops::{Deref, DerefMut};

use tree_sitter::{Node, Tree};

use super::constructs::{Argument, ArgumentKind, Call, Parameter, ParameterKind, ParameterList};
use super::model::{Certainty, DeclarationId, ExprId, Names, ScopeId, ScopeKind, UNKNOWN, WordId};
use super::recorder::{Located, Recorder};
use crate::builder::Builder;
use crate::recovery::{self, Trees};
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

/// Outlines `text` into `builder`, and reads its names from the same tree.
pub fn read_names(rules: &'static Rules, visit: Visit, text: &str, builder: &mut Builder) -> Option<Names> {
    let read = |parsed: &Tree| {
        let mut reader = Reader {
            recorder: Recorder::new(text),
            grammar: rules.grammar,
            visit,
            depth: 0,
            expected: UNKNOWN,
            hidden_receivers: vec![],
            redirected: vec![],
        };
        reader.read(parsed.root_node());
        reader.recorder.finish()
    };
    let Trees { first, is_disguised, mended } = recovery::outline(rules, text, builder);
    // A disguise hides code that has names, such as a macro's arguments.
    let undisguised = || tree::parse(rules.grammar, &(rules.prepare)(text, &mut Builder::new(text)));
    let names = read(&if is_disguised { undisguised() } else { first }?);
    // The first tree has every token, but an error in it may have swallowed definitions that the outline recovered.
    let missing = |names: &Names| {
        let is_read = |start| names.use_at(start).is_some_and(|found| found.certainty != Certainty::Garbled);
        builder.symbols().filter(|symbol| !is_read(symbol.name_span.start)).count()
    };
    let recovered = mended.filter(|_| missing(&names) > 0).and_then(|mended| {
        let recovered = mended.without_holes(read(mended.tree.as_ref()?));
        (missing(&recovered) < missing(&names)).then_some(recovered)
    });
    Some(recovered.unwrap_or(names))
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

    /// Notes a call whose callee's name ends with `name`. `values` are those of its arguments that have no keyword.
    pub fn note_call(&mut self, call: Node, name: Node, list: Node, callee: ExprId, values: &[ExprId]) {
        let mut values = values.iter().copied();
        let argument = |node: Node| {
            let keyword = field(node, "name").zip(field(node, "value")).filter(|_| node.kind() == "keyword_argument");
            let (kind, value) = match (keyword, node.kind()) {
                (Some((name, value)), _) => (ArgumentKind::Keyword(self.span(&name), self.span(&value).start), None),
                (_, "list_splat" | "dictionary_splat" | "variadic_argument") => (ArgumentKind::Spread, values.next()),
                _ => (ArgumentKind::Positional, values.next()),
            };
            Argument { span: self.span(&node), kind, value: value.unwrap_or(UNKNOWN) }
        };
        let arguments = children(list).filter(|node| node.kind() != "attribute_item").map(argument).collect();
        let (span, name_end, list) = (self.span(&call), self.span(&name).end, Some(self.span(&list)));
        self.names.constructs.calls.push(Call { span, callee, name_end, list, arguments });
    }

    /// A parameter with the type and the default that its node's fields give.
    pub fn describe_parameter(&self, node: Node, name: &impl Located, kind: ParameterKind) -> Parameter {
        let part = |name| field(node, name).map(|part| self.span(&part));
        Parameter {
            span: self.span(&node),
            name: self.span(name),
            kind,
            written_type: part("type"),
            default: part("value"),
        }
    }

    pub fn note_parameters(
        &mut self,
        function: DeclarationId,
        list: Node,
        parameters: Vec<Parameter>,
        takes_instance: bool,
    ) {
        let span = self.span(&list);
        self.names.constructs.parameter_lists.push(ParameterList { function, span, parameters, takes_instance });
    }

    /// Runs `work` on code whose names are less sure to be what they seem.
    pub fn with_certainty<Output>(&mut self, certainty: Certainty, work: impl FnOnce(&mut Self) -> Output) -> Output {
        let outer = std::mem::replace(&mut self.certainty, certainty);
        let output = work(self);
        self.certainty = outer;
        output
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
