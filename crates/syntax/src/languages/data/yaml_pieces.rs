//! The YAML scanner counts lines in 16 bits and loses its place when that count wraps, so a long file is parsed in
//! pieces. Each piece comes with the lines above it that open the blocks which it is in.

use base::text::Span;
use base::text::lines::{Lines, indentation};

const MAX_PIECE_LINES: usize = 30_000;

/// For each piece, the parts of the text to parse together. There are none for a file that can be parsed whole.
pub fn pieces(text: &str) -> Vec<Vec<Span>> {
    if memchr::memchr_iter(b'\n', text.as_bytes()).nth(MAX_PIECE_LINES).is_none() {
        return vec![];
    }
    let lines = Lines::new(text);
    let (mut pieces, mut first) = (vec![], 1);
    while first <= lines.count() {
        let limit = first + MAX_PIECE_LINES;
        // The shallowest line of a long stretch is not inside a scalar or a flow collection, unless all of them are.
        let candidates =
            (first + MAX_PIECE_LINES / 2..limit).rev().filter_map(|number| Some((depth(&lines, number)?, number)));
        let next = match limit > lines.count() {
            true => lines.count() + 1,
            false => candidates.min_by_key(|(depth, _)| *depth).map_or(limit, |(_, number)| number),
        };
        let mut parts = openers(&lines, first);
        parts.push(lines.start(first)..lines.start(next));
        pieces.push(parts);
        first = next;
    }
    pieces
}

/// Orders lines by nesting; `None` for one that opens nothing. A list's dashes may stand level with its key.
fn depth(lines: &Lines, number: usize) -> Option<usize> {
    let line = lines.line(number);
    let content = line.trim_start();
    let is_item = content == "-" || content.starts_with("- ");
    (!content.is_empty() && !content.starts_with(['#', ']', '}']))
        .then(|| indentation(line).len() * 2 + usize::from(is_item))
}

fn openers(lines: &Lines, line: usize) -> Vec<Span> {
    let (mut inner, mut found) = (depth(lines, line).unwrap_or(0), vec![]);
    for number in (1..line).rev() {
        if inner == 0 {
            break;
        }
        if let Some(outer) = depth(lines, number).filter(|outer| *outer < inner) {
            found.push(lines.start(number)..lines.start(number + 1));
            inner = outer;
        }
    }
    found.reverse();
    found
}
