//! The names in a Rust macro's arguments, which the grammar leaves as tokens.

use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::Node;

use super::paths::path;
use crate::names::model::{ANY, Certainty, Expr, ExprId, NOTHING, PRIMITIVE, Shape, Space, UNKNOWN};
use crate::names::reader::{Reader, field};
use crate::names::rules::lists_word;
use crate::tree::{child, children};

/// The macros that take a format string, whose `{name}` is a use.
static FORMATTING: LazyLock<Regex> = LazyLock::new(|| {
    let names = "^(e?print(ln)?|write(ln)?|format(_args|_err)?|(debug_)?assert.*|panic|unreachable|todo|unimplemented|\
        trace|debug|info|warn|error|log|bail|anyhow|ensure|eyre)$";
    Regex::new(names).expect("a valid pattern")
});

const TAKE_EXPRESSIONS: &str = "vec matches dbg cfg cfg_if try ready";

pub fn invocation(r: &mut Reader, node: Node) -> Option<ExprId> {
    let (called, tree) = (field(node, "macro")?, child(node, "token_tree")?);
    path(r, called, Space::MACRO, None);
    let name = r.text(&field(called, "name").unwrap_or(called));
    let is_format = FORMATTING.is_match(name);
    for string in children(tree).filter(|token| token.kind().ends_with("string_literal")) {
        captures(r, string, tree, if is_format { Certainty::Sure } else { Certainty::Possible });
    }
    // Another macro may make a field or a new name of what parses as a variable.
    let certainty = if is_format || lists_word(TAKE_EXPRESSIONS, name) { r.certainty } else { Certainty::Garbled };
    let first = r.with_certainty(certainty, |r| parsed(r, tree, name)).unwrap_or_else(|| tokens(r, tree));
    Some(match name {
        "vec" => r.builtin(Shape::Sequence, vec![first]),
        "format" => PRIMITIVE,
        "panic" | "unreachable" | "todo" | "unimplemented" | "bail" => NOTHING,
        _ => UNKNOWN,
    })
}

/// Notes each `{name}` and `{:name$}` of a format string that no `name = …` argument gives.
fn captures(r: &mut Reader, string: Node, arguments: Node, certainty: Certainty) {
    static CAPTURE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\\.|\{\{|\{([\p{Alphabetic}_]\w*)?(?::[^{}]*?(?:([\p{Alphabetic}_]\w*)\$[^{}]*)?)?\}")
            .expect("a valid pattern")
    });
    let outer = std::mem::replace(&mut r.certainty, certainty);
    for name in CAPTURE.captures_iter(r.text(&string)).flat_map(|found| [found.get(1), found.get(2)]).flatten() {
        let span = string.start_byte() + name.start()..string.start_byte() + name.end();
        let is_given = children(arguments).any(|token| r.text(&token) == name.as_str() && is_before(token, "="));
        if is_given {
            r.label(&span)
        } else {
            r.name(&span, Space::DATA)
        };
    }
    r.certainty = outer;
}

fn is_before(token: Node, mark: &str) -> bool {
    token.next_sibling().is_some_and(|next| next.kind() == mark)
}

/// Reads the arguments as a call's, a pattern, or statements and items, if they parse so. Gives the first one's value.
fn parsed(r: &mut Reader, tree: Node, name: &str) -> Option<ExprId> {
    let (start, whole) = (tree.start_byte() + 1, r.text(&tree));
    let inside = whole.get(1..whole.len().checked_sub(1)?)?;
    // In a doc comment's example, each further line starts with the comment's mark.
    let is_documented = |line: &str| ["///", "//!"].iter().any(|mark| line.trim_start().starts_with(mark));
    let is_in_example = inside.contains('\n') && inside.split('\n').skip(1).all(is_documented);
    let inside = &*if is_in_example { inside.replace("///", "   ").replace("//!", "   ") } else { inside.to_owned() };
    fn statement(root: Node) -> Option<Node> {
        root.named_child(0)?.named_child(0)
    }
    if name.ends_with("matches") {
        let comma = tree.children(&mut tree.walk()).find(|token| token.kind() == ",")?.start_byte() - start;
        let as_match = format!("{}{{{}", &inside[..comma], inside[comma + 1..].trim_end().trim_end_matches(','));
        return r.reparse(start, ["match ", &as_match, "=>0};"], |r, root| Some(r.read(statement(root)?)));
    }
    // As `cfg_if!` has them: the items of each branch belong to the scope around it.
    if inside.trim_start().starts_with("if #") {
        for branch in children(tree).filter(|it| r.text(it).starts_with('{')).collect::<Vec<_>>() {
            r.deeper(|r| Some(parsed(r, branch, name).unwrap_or_else(|| tokens(r, branch))));
        }
        return Some(UNKNOWN);
    }
    let as_arguments = |r: &mut Reader, root: Node| {
        if name == "offset_of"
            && let [owner, member] = children(field(statement(root)?, "arguments")?).collect::<Vec<_>>()[..]
        {
            let of = path(r, owner, Space::TYPE, None);
            let instance = r.instance(of, vec![]);
            return Some(r.member(instance, &member, Space::FIELD));
        }
        let read = |argument: Node| {
            let key = field(argument, "left")
                .filter(|_| argument.kind() == "assignment_expression" && FORMATTING.is_match(name));
            key.map(|key| r.label(&key));
            r.read(argument)
        };
        let values: Vec<_> = children(field(statement(root)?, "arguments")?).map(read).collect();
        Some(values.first().copied().unwrap_or(UNKNOWN))
    };
    r.reparse(start, ["f(", inside, "\n);"], as_arguments).or_else(|| {
        // `static ref` is how lazy_static! declares.
        let items = inside.replace("static ref ", "static     ");
        r.reparse(start, ["", &items, "\n;"], |r, root| Some(r.read(root)))
    })
}

/// Reads tokens by what stands next to each.
pub fn tokens(r: &mut Reader, tree: Node) -> ExprId {
    let (mut value, mut previous) = (UNKNOWN, "");
    for token in tree.children(&mut tree.walk()) {
        let is_called = token.next_sibling().is_some_and(|next| r.text(&next).starts_with('('));
        value = match (token.kind(), previous) {
            ("." | "::", _) => value,
            ("identifier", "'") => r.label(&token),
            ("identifier", ".") => r.member(value, &token, if is_called { Space::CALLABLE } else { Space::FIELD }),
            ("identifier", "::") => r.member(value, &token, ANY - Space::FIELD),
            ("identifier", "fn") => r.member(UNKNOWN, &token, Space::CALLABLE | Space::DATA),
            ("identifier", _) if is_before(token, ":") => r.member(UNKNOWN, &token, Space::FIELD),
            ("identifier", _) if is_before(token, "!") => r.name(&token, Space::MACRO),
            ("identifier", _) if r.text(&token) == "Self" => r.of_enclosing_type(Expr::ThisType),
            ("identifier", _) if is_before(token, "::") => r.name(&token, Space::TYPE),
            ("identifier", _) => loose_name(r, token),
            (kind, _) if kind.ends_with("_literal") => PRIMITIVE,
            ("self", _) => r.of_enclosing_type(Expr::This),
            ("crate" | "metavariable", _) if r.text(&token).ends_with("crate") => r.module("crate"),
            ("token_tree" | "token_repetition", _) => {
                r.deeper(|r| Some(tokens(r, token)));
                if previous == "identifier" && r.text(&token).starts_with('(') {
                    r.result_of(value, vec![])
                } else {
                    UNKNOWN
                }
            }
            _ => UNKNOWN,
        };
        previous = token.kind();
    }
    UNKNOWN
}

/// The macro may make anything of a bare name: a field, a new variable, or a name in the caller's scope.
fn loose_name(r: &mut Reader, token: Node) -> ExprId {
    r.with_certainty(Certainty::Garbled, |r| r.name(&token, Space::DATA | Space::TYPE))
}
