//! The one tree-sitter walk. A language's [`Rules`] say what its nodes mean.

use std::borrow::Cow;
use std::sync::Arc;

use base::text::Span;
use base::text::reply::shorten;
use parking_lot::Mutex;
use tree_sitter::{Node, Parser, Point, Range, Tree};

use super::builder::{Builder, Draft};
use super::outline::Kind;
use super::recovery::layout::Layout;

const NAME_KINDS: [&str; 4] = ["identifier", "name", "type_identifier", "simple_identifier"];

type Roles = Arc<[Role]>;
pub type Grammar = fn() -> tree_sitter::Language;

/// Lists of node kinds are separated by spaces.
pub struct Rules {
    pub grammar: Grammar,
    /// Nodes that are a definition as they stand, named by their `name` field or first identifier.
    pub definitions: &'static [(&'static str, Kind)],
    /// Nodes that `special` looks at.
    pub specials: &'static str,
    pub special: fn(&mut Site),
    pub imports: &'static str,
    pub comments: &'static str,
    pub decorators: &'static str,
    pub literals: &'static str,
    /// The literals that are text between tags, whose indentation means nothing.
    pub markup: &'static str,
    /// Code inside a literal.
    pub interpolations: &'static str,
    /// Nodes whose variables are local.
    pub functions: &'static str,
    /// Hides what the grammar would trip on, keeping every offset.
    pub prepare: for<'a> fn(&'a str, &mut Builder) -> Cow<'a, [u8]>,
    /// As `prepare`, for what only an outline can do without.
    pub disguise: fn(&str, &mut Cow<[u8]>, &mut Builder),
    /// For a text that the grammar cannot take whole: the parts to parse together, for each piece.
    pub pieces: fn(&str) -> Vec<Vec<Span>>,
    /// The grammar does not recover: it gives up at the first error, and calls all before it an error too.
    pub fails_at_end: bool,
    /// With one, a text that has errors is mended and parsed again.
    pub layout: Option<Layout>,
    /// Runs after the walk, for what no single node shows.
    pub complete: fn(&str, &mut Builder),
}

impl Rules {
    pub const fn new(grammar: Grammar) -> Self {
        Self {
            grammar,
            definitions: &[],
            specials: "",
            special: |_| {},
            imports: "",
            comments: "comment",
            decorators: "",
            literals: "",
            markup: "",
            interpolations: "",
            functions: "",
            prepare: |text, _| text.as_bytes().into(),
            disguise: |_, _, _| {},
            pieces: |_| vec![],
            fails_at_end: false,
            layout: None,
            complete: |_, _| {},
        }
    }

    /// Indexed by kind id, which spares the walk a string comparison at every node.
    fn roles(&'static self) -> Roles {
        static KNOWN: Mutex<Vec<(&Rules, Roles)>> = Mutex::new(Vec::new());
        let mut known = KNOWN.lock();
        if let Some((_, roles)) = known.iter().find(|(rules, _)| std::ptr::eq(*rules, self)) {
            return roles.clone();
        }
        let grammar = (self.grammar)();
        let role = |id: u16| {
            let kind = grammar.node_kind_for_id(id).filter(|_| grammar.node_kind_is_named(id)).unwrap_or("?");
            let is_in = |kinds: &str| kinds.split_whitespace().any(|listed| listed == kind);
            Role {
                definition: self.definitions.iter().find(|(kinds, _)| is_in(kinds)).map(|(_, kind)| *kind),
                is_special: is_in(self.specials),
                is_import: is_in(self.imports),
                is_comment: is_in(self.comments),
                is_decorator: is_in(self.decorators),
                is_literal: is_in(self.literals),
                is_markup: is_in(self.markup),
                is_interpolation: is_in(self.interpolations),
                is_function: is_in(self.functions),
            }
        };
        known.push_mut((self, (0..grammar.node_kind_count() as u16).map(role).collect())).1.clone()
    }
}

#[derive(Clone, Copy, Default)]
struct Role {
    definition: Option<Kind>,
    is_special: bool,
    is_import: bool,
    is_comment: bool,
    is_decorator: bool,
    is_literal: bool,
    is_markup: bool,
    is_interpolation: bool,
    is_function: bool,
}

/// A node as a rule sees it.
pub struct Site<'a, 'text> {
    pub node: Node<'a>,
    pub source: &'a str,
    pub builder: &'a mut Builder<'text>,
    pub in_function: bool,
    ancestors: &'a [Node<'a>],
}

impl<'a> Site<'a, '_> {
    /// Innermost first. `Node::parent` would search down from the root each time.
    pub fn ancestors(&self) -> impl Iterator<Item = Node<'a>> + use<'a> {
        self.ancestors.iter().rev().copied()
    }

    pub fn parent(&self) -> Node<'a> {
        self.ancestors().next().unwrap_or(self.node)
    }

    pub fn text(&self, node: Node) -> &'a str {
        self.source.get(node.byte_range()).unwrap_or("")
    }

    pub fn field(&self, name: &str) -> Option<Node<'a>> {
        self.node.child_by_field_name(name)
    }

    pub fn define(&mut self, kind: Kind, name: Node) -> &mut Draft {
        self.define_over(kind, name, self.node.byte_range())
    }

    pub fn define_over(&mut self, kind: Kind, name: Node, declaration: Span) -> &mut Draft {
        let is_body = |child: &Node| child.kind().ends_with("body") || child.kind().ends_with("block");
        let body = self.field("body").or_else(|| children(self.node).find(is_body));
        self.builder.define(kind, name.byte_range(), declaration).body(body.map(|body| body.byte_range()))
    }

    /// Defines the node under its `name` field or its first identifier.
    pub fn define_named(&mut self, kind: Kind) -> Option<&mut Draft> {
        let name = self.field("name").or_else(|| children(self.node).find(|child| NAME_KINDS.contains(&child.kind())));
        Some(self.define(kind, name?))
    }

    /// `statement`'s span when the node is the only one of its kind in it, as in `int a;`, else its own.
    pub fn span_unless_grouped(&self, statement: Node) -> Span {
        let second = children(self.parent()).filter(|other| other.kind_id() == self.node.kind_id()).nth(1);
        if second.is_none() { statement.byte_range() } else { self.node.byte_range() }
    }

    pub fn import(&mut self, node: Node) {
        self.builder.imports.push(node.byte_range());
    }
}

pub fn children<'a>(node: Node<'a>) -> impl Iterator<Item = Node<'a>> {
    let mut cursor = node.walk();
    let mut has_next = cursor.goto_first_child();
    let all = std::iter::from_fn(move || {
        let child = has_next.then(|| cursor.node());
        has_next = has_next && cursor.goto_next_sibling();
        child
    });
    all.filter(|child| child.is_named() && !child.is_extra())
}

pub fn child<'a>(node: Node<'a>, kind: &str) -> Option<Node<'a>> {
    children(node).find(|child| child.kind() == kind)
}

pub fn fields<'a>(node: Node<'a>, name: &str) -> Vec<Node<'a>> {
    node.children_by_field_name(name, &mut node.walk()).filter(Node::is_named).collect()
}

pub fn parse(grammar: Grammar, source: &[u8]) -> Option<Tree> {
    parse_parts(grammar, source, &[])
}

/// The same, where blank lines mean nothing. A lexer takes as long over blanked code as over the code.
pub fn parse_skipping_blank_lines(grammar: Grammar, source: &[u8]) -> Option<Tree> {
    let (mut parts, mut start, mut is_after_blank) = (Vec::<Span>::new(), 0, false);
    for line in source.split_inclusive(|byte| *byte == b'\n') {
        let (span, is_blank) = (start..start + line.len(), line.trim_ascii_end().is_empty());
        start = span.end;
        // The first may end a macro.
        match parts.last_mut() {
            _ if std::mem::replace(&mut is_after_blank, is_blank) && is_blank => {}
            Some(part) if part.end == span.start => part.end = span.end,
            _ => parts.push(span),
        }
    }
    parse_parts(grammar, source, &parts)
}

/// `parts` start at the start of a line. With none, all is parsed.
fn parse_parts(grammar: Grammar, source: &[u8], parts: &[Span]) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(&grammar()).ok()?;
    let (mut row, mut counted) = (0, 0);
    let mut point = |offset: usize| {
        row += memchr::memchr_iter(b'\n', &source[std::mem::replace(&mut counted, offset)..offset]).count();
        Point { row, column: 0 }
    };
    let range = |part: &Span| Range {
        start_byte: part.start,
        end_byte: part.end,
        start_point: point(part.start),
        end_point: point(part.end),
    };
    parser.set_included_ranges(&parts.iter().map(range).collect::<Vec<_>>()).ok()?;
    parser.parse(source, None)
}

/// Calls `visit(node, ancestors, is_entering)` on the way into and out of each node, without recursion.
/// A node's children are skipped when the call on entering returns false.
pub fn walk<'a>(root: Node<'a>, mut visit: impl FnMut(Node<'a>, &[Node<'a>], bool) -> bool) {
    let mut cursor = root.walk();
    let mut ancestors = Vec::new();
    loop {
        let mut node = cursor.node();
        if visit(node, &ancestors, true) && cursor.goto_first_child() {
            ancestors.push(node);
            continue;
        }
        loop {
            visit(node, &ancestors, false);
            if cursor.goto_next_sibling() {
                break;
            }
            let Some(parent) = ancestors.pop() else { return };
            cursor.goto_parent();
            node = parent;
        }
    }
}

pub fn outline(rules: &'static Rules, text: &str, builder: &mut Builder) {
    let pieces = (rules.pieces)(text);
    if pieces.is_empty() {
        outline_parts(rules, text, &[], builder);
    } else {
        pieces.iter().for_each(|parts| outline_parts(rules, text, parts, builder));
        builder.merge_repeated();
    }
    (rules.complete)(text, builder);
}

pub fn outline_parts(rules: &'static Rules, text: &str, parts: &[Span], builder: &mut Builder) {
    match parse_parts(rules.grammar, &prepared(rules, text, builder), parts) {
        Some(tree) => outline_tree(rules, text, &tree, builder),
        None => builder.error(0, "the grammar does not load"),
    }
}

pub fn prepared<'a>(rules: &Rules, text: &'a str, builder: &mut Builder) -> Cow<'a, [u8]> {
    let mut source = (rules.prepare)(text, builder);
    (rules.disguise)(text, &mut source, builder);
    source
}

/// The code after a tree's last node. Kotlin's scanner can skip to the end of the text, and call that no error.
pub fn unread(tree: &Tree, source: &[u8]) -> Option<Span> {
    let root = tree.root_node();
    let end = root.children(&mut root.walk()).last()?.end_byte();
    source.get(end..)?.iter().any(|byte| byte.is_ascii_alphabetic() || *byte == b'}').then_some(end..source.len())
}

/// The tree of one span of a text, with the text's own offsets, if that has no error.
pub fn parse_span(grammar: Grammar, text: &str, span: Span) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(&grammar()).ok()?;
    let (start_point, end_point) = (Point { row: 0, column: 0 }, Point { row: span.len(), column: 0 });
    parser.set_included_ranges(&[Range { start_byte: span.start, end_byte: span.end, start_point, end_point }]).ok()?;
    parser.parse(text, None).filter(|tree| !tree.root_node().has_error())
}

pub fn outline_tree(rules: &'static Rules, text: &str, tree: &Tree, builder: &mut Builder) {
    let roles = rules.roles();
    let mut functions = 0;
    // For each literal or interpolation that is open: where its current stretch of literal text began.
    let mut stretches: Vec<Option<usize>> = Vec::new();
    walk(tree.root_node(), |node, ancestors, is_entering| {
        let role = roles.get(usize::from(node.kind_id())).copied().unwrap_or_default();
        if role.is_literal || role.is_interpolation {
            let edge = if is_entering { node.start_byte() } else { node.end_byte() };
            if let Some(Some(start)) = stretches.last() {
                builder.literals.push(*start..edge);
            }
            if is_entering {
                stretches.push(role.is_literal.then_some(edge));
            } else if let (_, Some(Some(resumed))) = (stretches.pop(), stretches.last_mut()) {
                *resumed = edge;
            }
        }
        if is_entering {
            enter(rules, role, &mut Site { node, source: text, builder, in_function: functions > 0, ancestors });
        }
        if role.is_function {
            functions += if is_entering { 1 } else { -1 };
        }
        !role.is_comment
    });
}

fn enter(rules: &Rules, role: Role, site: &mut Site) {
    let node = site.node;
    if node.is_missing() {
        site.builder.error(node.start_byte(), format!("missing {}", node.kind()));
    } else if node.is_error() {
        // An error can swallow all the valid text before its cause, which then comes after its last whole part.
        let parts = || children(node).filter(|part| part.child_count() > 0 && !part.has_error());
        let is_long = node.end_position().row > node.start_position().row + 3;
        let last_whole = parts().last().filter(|_| is_long && rules.fails_at_end).map(|part| part.end_byte());
        let rest = site.source.get(last_whole.unwrap_or(node.start_byte())..).unwrap_or("").trim_start();
        let start = if last_whole.is_some() { site.source.len() - rest.len() } else { node.start_byte() };
        let found = shorten(if last_whole.is_some() { rest } else { site.text(node) }, 40);
        site.builder.error(start, format!("cannot parse `{}`", found.lines().next().unwrap_or("")));
    }
    if let Some(kind) = role.definition {
        site.define_named(kind);
    }
    if role.is_special {
        (rules.special)(site);
    }
    let Builder { imports, comments, decorators, markup, .. } = site.builder;
    for (applies, spans) in [
        (role.is_import, imports),
        (role.is_comment, comments),
        (role.is_decorator, decorators),
        (role.is_markup, markup),
    ] {
        if applies {
            spans.push(node.byte_range());
        }
    }
}
