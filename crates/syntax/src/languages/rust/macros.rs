//! To the grammar a macro's arguments are only tokens. Written as a call's, they are code that a pattern can match.

use base::text::Span;
use tree_sitter::Tree;

use crate::outline::Spans;
use crate::tree;

pub struct Macros {
    /// The file with `name![…]` as `name (…)`, at the same offsets.
    pub as_calls: String,
    /// Between the outermost macros' brackets.
    arguments: Spans,
    /// Of each `!` that was taken out, in order.
    marks: Vec<usize>,
}

impl Macros {
    /// `None` if the file uses none.
    pub fn of(parsed: &Tree, text: &str) -> Option<Self> {
        let (mut bytes, mut arguments, mut marks) = (text.as_bytes().to_vec(), vec![], vec![]);
        tree::walk(parsed.root_node(), |node, _, is_entering| {
            let Span { start, end } = node.byte_range();
            let before = text[..start]
                .strip_suffix('!')
                .filter(|name| name.ends_with(|last: char| last.is_alphanumeric() || last == '_'));
            if is_entering && node.kind() == "token_tree" && before.is_some() && !node.has_error() && end > start + 1 {
                (bytes[start - 1], bytes[start], bytes[end - 1]) = (b' ', b'(', b')');
                arguments.push(start + 1..end - 1);
                marks.push(start - 1);
            }
            node.kind() != "macro_definition"
        });
        let as_calls = String::from_utf8(bytes).ok().filter(|_| !marks.is_empty())?;
        Some(Self { as_calls, arguments: Spans::new(arguments), marks })
    }

    /// Whether a match in `as_calls` took no macro for a call, and is either inside one or is the pattern's own.
    pub fn admits<'a>(
        &self,
        span: &Span,
        own_mark: Option<usize>,
        captures: impl Iterator<Item = &'a Span> + Clone,
    ) -> bool {
        let marks =
            self.marks[self.marks.partition_point(|at| *at < span.start)..].iter().take_while(|at| **at < span.end);
        let uncaptured = marks.filter(|at| !captures.clone().any(|capture| capture.contains(*at)));
        uncaptured.map(|at| at - span.start).eq(own_mark)
            && (own_mark.is_some() || self.arguments.at(span.start).is_some_and(|arguments| span.end <= arguments.end))
    }
}

/// For a pattern such as `vec![$A]`: where its `!` is, and `vec($A)`.
pub fn pattern_as_call(pattern: &str) -> Option<(usize, String)> {
    let (name, rest) = pattern.split_once('!')?;
    let arguments = rest.strip_prefix(['(', '[', '{'])?.strip_suffix([')', ']', '}'])?;
    let is_name =
        !name.is_empty() && name.chars().all(|character| character.is_alphanumeric() || "_:".contains(character));
    is_name.then(|| (name.len(), format!("{name}({arguments})")))
}
