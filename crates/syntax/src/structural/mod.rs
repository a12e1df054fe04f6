//! Code patterns such as `fetch($URL, $$$REST)`, matched on syntax trees.

mod shape;

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use base::text::Span;
use regex::Regex;
use serde::{Deserialize, Serialize};
use tree_sitter::{Node, Tree};

use self::shape::{Attempt, Shape, is_comment};
use super::builder::Builder;
use super::language::Language;
use super::languages::component;
use super::languages::rust::macros::{self, Macros};
use super::notebook;
use super::spec::PatternRules;
use super::tree::{self, Grammar};

/// Matching recurses into the pattern, and nested matches are rewritten once for each level.
const MAX_DEPTH: usize = 1000;
const PLACED_ARGUMENTS: [&str; 10] = [
    "keyword_argument",
    "pair",
    "hash",
    "variadic_argument",
    "spread_element",
    "list_splat",
    "dictionary_splat",
    "splat_argument",
    "hash_splat_argument",
    "block_argument",
];
/// Stands for `$` where that cannot start an identifier.
const EXPANDO: char = 'µ';

/// `$NAME` or `$$$NAME`; the name may be missing after three.
pub static VARIABLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$\$\$([A-Z_][A-Z0-9_]*\b)?|\$([A-Z_][A-Z0-9_]*)\b").expect("a valid pattern"));

/// A call of a function or a method, whose arguments are variables, named or not.
static CALL: LazyLock<Regex> = LazyLock::new(|| {
    let call = r"^(?:await |new )?(?:.*(?:\.|::|->))?([^\W\d]\w*)\((?:[\s,]*(?:\w+\s*[=:]\s*)?\$[A-Z_0-9$]*)*\);?$";
    Regex::new(call).expect("a valid pattern")
});

pub struct CodePattern {
    language: Language,
    grammar: Grammar,
    shape: Shape,
    /// The name that it calls, if it is a call whose arguments are all variables.
    callee: Option<String>,
    /// For a Rust macro: how far in its `!` is, and the same written as a call.
    as_call: Option<(usize, Box<Self>)>,
}

#[derive(Serialize, Deserialize)]
pub struct CodeMatch {
    pub span: Span,
    pub captures: HashMap<String, Capture>,
    /// Those of a call, which the pattern does not name.
    pub type_arguments: Option<Span>,
    /// It has a comment that no capture holds, which a rewrite would lose.
    pub has_loose_comment: bool,
    /// It is the whole body of an `if` or a loop. Deleted, it would leave that to the next statement.
    pub is_whole_body: bool,
    /// An operator beside it may bind to a part of what replaces it.
    pub is_operand: bool,
    /// It starts an arrow's body, where a brace would open a block.
    pub follows_arrow: bool,
    /// The quote of the f-string that it is in, which Python before 3.12 does not allow inside.
    pub enclosing_quote: Option<char>,
    /// The statement that it is a part of. `None` if it is all of one, in a list of statements.
    pub statement: Option<Span>,
    /// The statements before and after that.
    pub neighbours: Vec<Span>,
}

#[derive(Serialize, Deserialize)]
pub struct Capture {
    pub span: Span,
    /// It is one node of several tokens, which an operator in the replacement may split.
    pub is_compound: bool,
    /// It is a list with no brackets, such as Python's `a, b`, which even brackets and commas around it split.
    pub is_bare_list: bool,
    /// It is a keyword or spread argument, which means something else in another place.
    pub needs_its_place: bool,
    /// It is a cast or a number, which needs parentheses before a dot, whatever the grammar accepts.
    pub needs_brackets_before_dot: bool,
    /// It goes on over a line break only thanks to the brackets around it.
    pub needs_brackets: bool,
    /// Where a comment starts that labels it, as in `/* width */ 3`, or else where it starts itself.
    pub label_start: usize,
    /// It is in a list that has each item on a line of its own.
    pub list: Option<BrokenList>,
    /// Whatever follows it must start on a new line.
    pub ends_in_line_comment: bool,
}

#[derive(Serialize, Deserialize)]
pub struct BrokenList {
    pub opening: usize,
    pub first_item: usize,
    pub has_trailing_comma: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Matches {
    /// In source order, an outer match before those inside it.
    pub found: Vec<CodeMatch>,
    pub has_errors: bool,
    /// Where the pattern's function is called in some other shape.
    pub other_calls: Vec<usize>,
}

impl CodePattern {
    pub fn supports(language: Language) -> bool {
        language.patterns.is_some()
    }

    /// `None` if it is not one whole piece of code in this language.
    pub(super) fn new(source: &str, language: Language) -> Option<Self> {
        let rules = language.spec().patterns.as_ref()?;
        // A list of nodes with nothing around it has no bounds.
        if source.trim().starts_with("$$$") && VARIABLE.replace(source, "").trim().is_empty() {
            return None;
        }
        let callee = CALL.captures(source.trim()).map(|found| found[1].to_owned());
        let as_call = (language == Language::Rust).then(|| macros::pattern_as_call(source.trim())).flatten();
        let as_call = as_call.and_then(|(mark, call)| Some((mark, Box::new(Self::new(&call, language)?))));
        Some(Self { language, grammar: rules.grammar, shape: Self::compile(source.trim(), rules)?, callee, as_call })
    }

    fn compile(source: &str, rules: &PatternRules) -> Option<Shape> {
        let (grammar, expando) = (rules.grammar, if rules.allows_dollar { '$' } else { EXPANDO });
        let source =
            VARIABLE.replace_all(source, |variable: &regex::Captures| variable[0].replace('$', &expando.to_string()));
        rules.surroundings.iter().find_map(|(before, after)| {
            let (context, own) = (format!("{before}{source}{after}"), before.len()..before.len() + source.len());
            let parsed = tree::parse(grammar, context.as_bytes())
                .filter(|tree| !tree.root_node().has_error() && depth(tree) < MAX_DEPTH)?;
            let node = parsed
                .root_node()
                .named_descendant_for_byte_range(own.start, own.end)
                .filter(|node| node.byte_range() == own && node.parent().is_some())?;
            Some(Shape::of(node, &context, expando))
        })
    }

    /// `None` if the file is nested too deeply.
    pub(super) fn find(&self, text: &str) -> Option<Matches> {
        let src = code_in(self.language, text);
        let parse = |src: &str| tree::parse(self.grammar, src.as_bytes()).filter(|tree| depth(tree) < MAX_DEPTH);
        let tree = parse(&src)?;
        let (has_errors, mut other_calls) = (tree.root_node().has_error(), self.calls(&tree, &src));
        let macros = (self.language == Language::Rust).then(|| Macros::of(&tree, &src)).flatten();
        let mut found = self.matches(&src, &tree);
        if let Some(macros) = macros {
            let (own_mark, pattern) = self.as_call.as_ref().map_or((None, self), |(mark, call)| (Some(*mark), call));
            let inside = pattern.matches(&macros.as_calls, &parse(&macros.as_calls)?);
            let is_admitted =
                |found: &CodeMatch| macros.admits(&found.span, own_mark, found.captures.values().map(|it| &it.span));
            found.extend(inside.into_iter().filter(is_admitted));
            found.sort_by_key(|found| (found.span.start, usize::MAX - found.span.end));
            found.dedup_by_key(|found| found.span.clone());
        }
        let matched: HashSet<usize> = (found.iter())
            .filter_map(|found| {
                // The receiver and the arguments may call the same name.
                let inside = other_calls[other_calls.partition_point(|at| *at < found.span.start)..].iter().copied();
                inside
                    .take_while(|at| *at < found.span.end)
                    .find(|at| !found.captures.values().any(|it| it.span.contains(at)))
            })
            .collect();
        other_calls.retain(|at| !matched.contains(at));
        Some(Matches { found, has_errors, other_calls })
    }

    fn calls(&self, tree: &Tree, text: &str) -> Vec<usize> {
        let Some(callee) = &self.callee else { return vec![] };
        let mut calls = vec![];
        tree::walk(tree.root_node(), |node, ancestors, is_entering| {
            let is_defined = |parent: &Node| {
                ["definition", "declaration", "declarator", "_item", "signature"]
                    .iter()
                    .any(|end| parent.kind().ends_with(end))
            };
            let (own, parent) = (&text[node.byte_range()], ancestors.last());
            let is_called = || {
                text[node.end_byte()..].trim_start_matches(' ').starts_with('(')
// The grammar reads `await f<T>()` as a call of `await f`, so the name's parent may be no call.
|| tree.root_node().named_descendant_for_byte_range(node.end_byte(), node.end_byte() + 2).is_some_and(|next| next.kind() == "type_arguments" && next.start_byte() == node.end_byte() && next.parent().is_some_and(|it| it.kind().contains("call")))
                    || parent.is_some_and(|call| {
                        call.kind().contains("call")
                            && ["function", "method"].iter().any(|it| call.child_by_field_name(it) == Some(node))
                    })
            };
            if is_entering
                && node.kind().ends_with("identifier")
                && own == callee
                && is_called()
                && !parent.is_some_and(is_defined)
            {
                calls.push(node.start_byte());
            }
            // The body of a C macro is one token.
            if is_entering && node.kind() == "preproc_arg" {
                let starts_word = |at: &usize| !own[..*at].ends_with(|it: char| it.is_alphanumeric() || it == '_');
                let starts = own.match_indices(&format!("{callee}(")).map(|(at, _)| at).collect::<Vec<_>>();
                calls.extend(starts.into_iter().filter(starts_word).map(|at| node.start_byte() + at));
            }
            true
        });
        calls.dedup();
        calls
    }

    fn matches(&self, text: &str, tree: &Tree) -> Vec<CodeMatch> {
        let mut found = vec![];
        tree::walk(tree.root_node(), |node, ancestors, is_entering| {
            if is_entering
                && !ancestors.is_empty()
                && let Some(attempt) = Attempt::at(node, &self.shape, text)
            {
                found.push(describe(&attempt, node, ancestors, text, self.language));
            }
            !is_comment(node)
        });
        found.sort_by_key(|found| (found.span.start, usize::MAX - found.span.end));
        found.dedup_by_key(|found| found.span.clone());
        found
    }
}

/// The text with all but its code blanked, such as a component's markup.
fn code_in(language: Language, text: &str) -> String {
    let text = super::masking::with_line_feeds(text).into_owned();
    match language {
        language if language.is_component() => component::scripts(&text, language == Language::Astro).text,
        Language::Python => {
            String::from_utf8_lossy(&notebook::python_only(&text, &mut Builder::new(&text))).into_owned()
        }
        _ => text,
    }
}

fn describe(attempt: &Attempt, node: Node, ancestors: &[Node], text: &str, language: Language) -> CodeMatch {
    let (span, mut comments) = (node.start_byte()..attempt.end, vec![]);
    tree::walk(node, |inner, _, is_entering| {
        if is_entering && is_comment(inner) && inner.start_byte() < span.end {
            comments.push(inner.byte_range());
        }
        !is_comment(inner)
    });
    let mut captures = HashMap::new();
    for binding in &attempt.bindings {
        let ends_in_comment = comments.iter().any(|comment| comment.end == binding.span.end);
        captures.entry(binding.name.to_owned()).or_insert(Capture {
            span: binding.span.clone(),
            label_start: comments
                .iter()
                .find(|it| {
                    it.end <= binding.span.start
                        && text[it.end..binding.span.start].trim_matches(' ').is_empty()
                        && text[(*it).clone()].ends_with("*/")
                })
                .map_or(binding.span.start, |it| it.start),
            list: broken_list(node, &binding.span, text),
            is_compound: binding.node.is_some_and(|node| node.child_count() > 0),
            needs_its_place: binding.node.is_some_and(|node| PLACED_ARGUMENTS.contains(&node.kind())),
            is_bare_list: binding.node.is_some_and(|node| node.kind() == "expression_list"),
            needs_brackets_before_dot: binding
                .node
                .is_some_and(|node| ["cast", "number", "integer"].iter().any(|it| node.kind().contains(it))),
            needs_brackets: language == Language::Python && binding.node.is_some_and(has_bare_line_break),
            ends_in_line_comment: ends_in_comment && !text[binding.span.clone()].ends_with("*/"),
        });
    }
    let is_loose = |comment: &Span| {
        !captures.values().any(|capture| (capture.label_start..capture.span.end).contains(&comment.start))
    };
    // The match with the nodes that only wrap it, and the parent of those.
    let bare = |node: &Node| (node.start_byte(), text[node.byte_range()].trim_end_matches(';').len());
    let wrappers = ancestors.iter().rev().take_while(|above| bare(above) == bare(&node)).count();
    let (above, wrapping) = ancestors.split_at(ancestors.len() - wrappers);
    let (outermost, parent) = (*wrapping.first().unwrap_or(&node), above.last());
    let is_body_of = |parent: &Node| {
        let fields = ["body", "consequence", "alternative"];
        parent.kind().starts_with("else") || fields.iter().any(|it| parent.child_by_field_name(it) == Some(outermost))
    };
    // In C a label marks a place, and holds no body.
    let is_list =
        |it: &Node| is_statement_list(it.kind()) || it.kind() == "labeled_statement" && language.has_preprocessor;
    let outside = above.iter().rposition(is_list).map_or(1, |list| list + 1);
    let statement = above.get(outside).copied();
    let top = statement.unwrap_or(outermost);
    let neighbours = [top.prev_named_sibling(), top.next_named_sibling()].into_iter().flatten();
    CodeMatch {
        statement: statement.filter(|it| !it.has_error()).map(|it| it.byte_range()),
        neighbours: neighbours.filter(|it| !is_comment(*it) && !it.has_error()).map(|it| it.byte_range()).collect(),
        enclosing_quote: ancestors
            .iter()
            .rfind(|it| language == Language::Python && it.kind() == "string")
            .and_then(|string| string.child(0).filter(|start| start.byte_range().len() < 4))
            .and_then(|start| text[start.byte_range()].chars().next_back()),
        follows_arrow: language.is_javascript() && text[..span.start].trim_end().ends_with("=>"),
        type_arguments: attempt.type_arguments.clone(),
        has_loose_comment: comments.iter().any(is_loose),
        is_whole_body: span.end == node.end_byte()
            && parent
                .is_some_and(|it| is_body_of(it) && !it.kind().ends_with("_case") && it.kind() != "switch_default"),
        is_operand: !is_statement_list(node.kind())
            && ancestors.len() > 1
            && ancestors.last().is_some_and(|parent| is_operation(parent.kind())),
        span,
        captures,
    }
}

/// The brackets around a capture, if its items stand on lines of their own.
fn broken_list(root: Node, capture: &Span, text: &str) -> Option<BrokenList> {
    let inner = root.descendant_for_byte_range(capture.start, capture.end).filter(|_| !capture.is_empty())?;
    let list = std::iter::successors(Some(inner), Node::parent).find(|node| node.byte_range() != *capture)?;
    let written = &text[list.byte_range()];
    let inside = written.strip_prefix(['(', '[', '{'])?.strip_suffix([')', ']', '}'])?;
    let is_broken = inside.trim_start_matches([' ', '\r']).starts_with('\n') && !is_statement_list(list.kind());
    (is_broken && list.start_byte() >= root.start_byte()).then(|| BrokenList {
        opening: list.start_byte(),
        first_item: list.end_byte() - 1 - inside.trim_start().len(),
        has_trailing_comma: inside.trim_end().ends_with(','),
    })
}

fn is_statement_list(kind: &str) -> bool {
    let endings =
        ["block", "body", "statements", "statement_list", "declaration_list", "compound_statement", "_case", "_group"];
    endings.iter().any(|ending| kind.ends_with(ending))
        || ["body_statement", "then", "else", "begin", "case_statement", "switch_section", "switch_default"]
            .contains(&kind)
}

/// Whether an expression has a line break outside its own brackets and strings.
fn has_bare_line_break(node: Node) -> bool {
    let (mut depth, mut row, mut is_found) = (0, node.start_position().row, false);
    tree::walk(node, |inner, _, is_entering| {
        let is_token = inner.child_count() == 0 || inner.kind() == "string";
        if is_entering && is_token {
            is_found |= depth == 0 && inner.start_position().row > row;
            depth +=
                i32::from(["(", "[", "{"].contains(&inner.kind())) - i32::from([")", "]", "}"].contains(&inner.kind()));
            row = inner.end_position().row;
        }
        !is_token
    });
    is_found && !["statement", "definition", "block", "clause"].iter().any(|ending| node.kind().ends_with(ending))
}

/// Whether a node of this kind may bind to a part of one of its children.
fn is_operation(kind: &str) -> bool {
    let holds_whole_parts = ["statement", "argument", "block", "body", "program", "module", "file", "parenthesized"];
    !holds_whole_parts.iter().any(|word| kind.contains(word))
}

/// Whether a compiler wants parentheses around an operand, though the grammar takes it without them.
fn must_be_grouped(node: Node, text: &str, is_javascript: bool) -> bool {
    let operator = |node: Node| node.child_by_field_name("operator").map_or("", |it| &text[it.byte_range()]);
    let (own, outer) = (operator(node), node.parent().map_or("", operator));
    let mixes_logic = [(own, outer), (outer, own)].iter().any(|pair| matches!(pair, ("??", "||" | "&&")));
    let is_base_of_power = outer == "**"
        && node.prev_sibling().is_none()
        && matches!(node.kind(), "unary_expression" | "await_expression");
    // What follows a cast would go on with its type.
    let is_cast =
        |node: &Node| matches!(node.kind(), "as_expression" | "satisfies_expression" | "type_cast_expression");
    let ends_in_cast =
        std::iter::successors(Some(node), |it| it.children(&mut it.walk()).last()).any(|it| is_cast(&it));
    is_javascript && (mixes_logic || is_base_of_power)
        || ends_in_cast && text[node.end_byte()..].trim_start_matches(' ').starts_with(['.', '[', '<'])
}

/// For each span, whether it is one node of the text, less the spaces and comments at its ends. `None` if the language has no patterns.
pub(super) fn are_nodes(language: Language, text: &str, spans: &[Span]) -> Option<Vec<bool>> {
    let (grammar, code) = (language.spec().patterns.as_ref()?.grammar, code_in(language, text));
    let plain = tree::parse(grammar, code.as_bytes())?;
    let macros = (language == Language::Rust).then(|| Macros::of(&plain, &code)).flatten();
    let with_calls = macros.and_then(|macros| tree::parse(grammar, macros.as_calls.as_bytes()));
    let root = with_calls.as_ref().unwrap_or(&plain).root_node();
    let comment_at = |at: usize| {
        let token = root.descendant_for_byte_range(at, at + 1)?;
        [Some(token), token.parent()].into_iter().flatten().find(|it| is_comment(*it))
    };
    let trimmed = |Span { mut start, mut end }: Span| {
        while start < end {
            let (text, length) = (&code[start..end], end - start);
            (start, end) = (end - text.trim_start().len(), start + text.trim_end().len());
            if let Some(comment) = comment_at(start).filter(|_| start < end) {
                start = comment.end_byte().min(end);
            } else if let Some(comment) = end.checked_sub(1).and_then(comment_at).filter(|_| start < end) {
                end = comment.start_byte().max(start);
            } else if end.saturating_sub(start) == length {
                break;
            }
        }
        start..end
    };
    let judge = |span: &Span| {
        let span = trimmed(span.clone());
        let found = root.named_descendant_for_byte_range(span.start, span.end.max(span.start));
        found.is_some_and(|node| {
            trimmed(node.byte_range()) == span
                && !node.has_error()
                && node.parent().is_some()
                && !must_be_grouped(node, &code, language.is_javascript())
        })
    };
    Some(spans.iter().map(judge).collect())
}

fn depth(tree: &tree_sitter::Tree) -> usize {
    let mut deepest = 0;
    tree::walk(tree.root_node(), |_, ancestors, _| {
        deepest = deepest.max(ancestors.len());
        deepest <= MAX_DEPTH
    });
    deepest
}
