//! Splits a file, or a type's body, into its statements and members: by braces, or by indentation if those do not pair.

use std::ops::Range;

use super::layout::Ending;
use super::tokens::{Class, Tokens};

const GOES_ON: &str = "else catch finally where";
const GOES_ON_WHEN_INDENTED: &str = "end else elif elsif elseif except finally rescue ensure when catch after then do done \
    fi esac until";
const DECLARING: &str = "fun func function class struct enum interface object val var let def";

/// Both are ranges of tokens.
#[derive(Clone)]
pub struct Item {
    pub tokens: Range<usize>,
    /// Without its braces or its `end`.
    pub body: Option<Range<usize>>,
}

impl Item {
    pub fn head(&self) -> Range<usize> {
        self.tokens.start..self.body.as_ref().map_or(self.tokens.end, |body| body.start)
    }

    pub fn tail(&self) -> Range<usize> {
        self.body.as_ref().map_or(self.tokens.end, |body| body.end)..self.tokens.end
    }
}

pub fn split(tokens: &Tokens, range: Range<usize>, ending: Ending) -> Vec<Item> {
    let (mut items, mut start) = (vec![], range.start);
    while start < range.end {
        if tokens.is_among(start, "public private protected") && tokens.mark(start + 1) == b':' {
            start += 2;
            continue;
        }
        let item = match tokens.all[start].class {
            Class::Directive => Item { tokens: start..start + 1, body: None },
            _ if ending == Ending::Dedent || !tokens.is_balanced => by_indentation(tokens, start..range.end),
            _ => by_braces(tokens, start..range.end, ending),
        };
        start = item.tokens.end;
        items.push(item);
    }
    items
}

/// The first item of the range. In doubt it goes on, since two items taken as one lose less than one cut in two.
fn by_braces(tokens: &Tokens, range: Range<usize>, ending: Ending) -> Item {
    let (first, mut body) = (&tokens.all[range.start], None);
    let mut is_only_annotations = first.mark == b'@';
    for index in tokens.outermost(range.clone()) {
        let (last, is_block) = (tokens.group_end(index), tokens.mark(index) == b'{');
        body = if is_block { Some(index + 1..last) } else { body };
        is_only_annotations &= !is_block && !tokens.is_among(index, DECLARING);
        let Some(next) = tokens.all.get(last + 1) else { break };
        let goes_on = b"{.,;:?&|=".contains(&next.mark) || tokens.is_among(last + 1, GOES_ON);
        let is_over = match ending {
            _ if tokens.mark(index) == b';' => true,
            _ if goes_on => false,
            Ending::Semicolon if is_block => {
                // As in `struct { … } name;`.
                let has_declarator = tokens.text(range.start) == "typedef"
                    || !next.starts_line && tokens.mark(index.saturating_sub(1)) != b')';
                !has_declarator
            }
            Ending::Semicolon => false,
            _ => {
                let is_open = is_only_annotations || b",=+-&|.:".contains(&tokens.mark(index));
                next.starts_line && next.indentation <= first.indentation && !is_open
            }
        };
        if is_over {
            return Item { tokens: range.start..last + 1, body };
        }
    }
    Item { tokens: range, body }
}

fn by_indentation(tokens: &Tokens, range: Range<usize>) -> Item {
    let level = tokens.all[range.start].indentation;
    let is_decorator =
        |index| tokens.mark(index) == b'@' || tokens.mark(index) == b'#' && tokens.mark(index + 1) == b'[';
    let step = |&index: &usize| Some(if tokens.is_balanced { tokens.group_end(index) } else { index } + 1);
    let (mut is_in_decorators, mut body_start, mut closer, mut end) =
        (is_decorator(range.start), None, None, range.end);
    for index in std::iter::successors(step(&range.start), step).take_while(|index| *index < range.end) {
        let token = &tokens.all[index];
        if !token.starts_line || token.class == Class::Directive {
            continue;
        }
        if token.indentation > level {
            let is_in_head = is_in_decorators || b"(,".contains(&tokens.mark(index - 1));
            body_start = body_start.or((!is_in_head).then_some(index));
            closer = None;
        } else if token.indentation < level {
            end = index;
            break;
        } else if is_in_decorators && !b")]".contains(&token.mark) {
            is_in_decorators = is_decorator(index);
        } else if b")]}{".contains(&token.mark) || tokens.is_among(index, GOES_ON_WHEN_INDENTED) {
            closer = Some(index);
        } else {
            end = index;
            break;
        }
    }
    let body = body_start.map(|start| start..closer.filter(|closer| *closer > start).unwrap_or(end));
    Item { tokens: range.start..end, body }
}
