//! Reads what a definition is called from a head that its grammar cannot parse.

use std::ops::Range;

use super::tokens::Tokens;
use crate::outline::Kind;

const KEYWORDS: [(&str, Kind); 8] = [
    ("fn func fun function def defp", Kind::Function),
    ("class object record actor", Kind::Class),
    ("interface trait protocol mixin", Kind::Interface),
    ("struct union", Kind::Struct),
    ("enum", Kind::Enum),
    ("namespace module defmodule mod", Kind::Module),
    ("extension", Kind::Impl),
    ("val var let", Kind::Variable),
];
const NOT_NAMES: &str = "if else for foreach while do switch match catch try with when return sizeof using lock void int char \
    synchronized const decltype noexcept alignas requires static_assert typeof explicit operator throw new";

/// Each is a token's index.
pub struct Head {
    pub kind: Kind,
    pub name: usize,
    pub owner: Option<usize>,
}

/// With `has_bare_functions`, a name and a bracket are a function's head, and otherwise a call.
pub fn read(tokens: &Tokens, head: Range<usize>, has_bare_functions: bool) -> Option<Head> {
    let mut angles = 0;
    let is_outside_angles = |&index: &usize| {
        let is_inside = angles > 0;
        match tokens.mark(index) {
            b'<' if tokens.text(index.saturating_sub(1)) != "operator" => angles += 1,
            b'>' if is_inside => angles -= 1,
            _ => return !is_inside,
        }
        false
    };
    let outer: Vec<_> = tokens.outermost(head).filter(is_outside_angles).collect();
    let equals = outer.iter().position(|&index| tokens.mark(index) == b'=');
    let outer = &outer[..equals.unwrap_or(outer.len())];
    let is_name = |index: usize| tokens.is_word(index) && !tokens.is_among(index, NOT_NAMES);
    let follows = |index: usize, marks: &[u8]| index > 0 && marks.contains(&tokens.mark(index - 1));
    let with_owner = |kind, name: usize| {
        let owner = [
            name.checked_sub(2).filter(|_| follows(name, b".")),
            name.checked_sub(3).filter(|_| follows(name, b":") && follows(name - 1, b":")),
        ];
        Head { kind, name, owner: owner.into_iter().flatten().find(|owner| tokens.is_word(*owner)) }
    };
    let is_call = |index: &usize| is_name(*index) && tokens.mark(index + 1) == b'(' && !follows(*index, b"@");
    let calls = || outer.iter().copied().filter(is_call).filter(|_| has_bare_functions);
    let plain_call = calls().find(|index| !tokens.is_macro(*index));

    let kind_at =
        |index: usize| KEYWORDS.iter().find(|(words, _)| tokens.is_among(index, words)).map(|(_, kind)| *kind);
    let keyword = (0..outer.len()).filter(|&at| !follows(outer[at], b".@")).find(|&at| {
        // In `enum class` and `class func`, the second word counts.
        kind_at(outer[at]).is_some() && outer.get(at + 1).is_some_and(|next| kind_at(*next).is_none())
    });
    if let Some((at, kind)) = keyword.and_then(|at| Some((at, kind_at(outer[at])?))) {
        let words = || outer[at + 1..].iter().copied().filter(|index| tokens.is_word(*index));
        let is_qualifier = |index: usize| {
            tokens.mark(index + 1) == b'.' || tokens.is_macro(index) && tokens.is_word(tokens.call_end(index) + 1)
        };
        let name = words().find(|&index| !is_qualifier(index)).filter(|index| is_name(*index));
        // C writes `struct` before a variable's type too, and a function's.
        let is_use = matches!(kind, Kind::Struct | Kind::Enum) && (plain_call > name || equals.is_some());
        if let Some(name) = name.filter(|_| !is_use) {
            return Some(with_owner(kind, name));
        }
    }
    if let Some(name) = plain_call.or_else(|| calls().next().filter(|_| equals.is_none())) {
        return Some(with_owner(Kind::Function, name));
    }
    // A type may follow the name after a colon.
    let is_annotation =
        |&index: &usize| tokens.mark(index) == b':' && tokens.mark(index + 1) != b':' && !follows(index, b":");
    let words: Vec<_> = outer
        .iter()
        .copied()
        .take_while(|index| !is_annotation(index))
        .filter(|index| tokens.is_word(*index))
        .collect();
    let name = words.iter().skip(1).rfind(|&&index| !tokens.text(index).starts_with("__") && is_name(index))?;
    (equals.is_some() && !follows(*name, b".")).then(|| with_owner(Kind::Variable, *name))
}
