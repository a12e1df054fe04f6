//! The bodies of functions and tables in C or C++ that define nothing. They are most of a file, and of its parser's work.

use std::ops::Range;

use base::text::Span;

use super::layout::{Ending, Layout};
use super::tokens::{Class, Known, Tokens, directive_name};
use super::{heads, items};
use crate::builder::Builder;
use crate::masking::blank;

const MAX_DEPTH: usize = 16;

/// The text with those bodies and its comments blanked. What they had of comments and literals goes to the builder.
pub fn hide(text: &str, builder: &mut Builder) -> Option<String> {
    let tokens = Tokens::new(text, text.as_bytes(), &Layout::C, &Known::default());
    let (mut bodies, mut source) = (vec![], text.as_bytes().to_vec());
    collect(Some(&tokens).filter(|it| it.is_balanced)?, 0..tokens.all.len(), 0, &mut bodies);
    for body in bodies {
        let inside: Span = tokens.all[body.start - 1].span.end..tokens.all[body.end].span.start;

        builder
            .literals
            .extend(tokens.all[body].iter().filter(|it| it.class == Class::Literal).map(|it| it.span.clone()));
        blank(&mut source[inside]);
    }
    tokens.comments.iter().for_each(|comment| blank(&mut source[comment.clone()]));
    builder.comments.extend(tokens.comments);
    String::from_utf8(source).ok()
}

fn collect(tokens: &Tokens, range: Range<usize>, depth: usize, bodies: &mut Vec<Range<usize>>) {
    for item in items::split(tokens, range, Ending::Semicolon) {
        let Some(body) = item.body.clone() else { continue };
        let is_scope = tokens.outermost(item.head()).any(|index| tokens.is_among(index, "namespace class"));
        if tokens.mark(body.start.saturating_sub(2)) == b'=' {
            bodies.extend(Some(body).filter(|body| !may_define(tokens, body)));
        } else if !is_scope && heads::read(tokens, item.head(), true).is_some_and(|head| head.kind.is_callable()) {
            // Something after the brace makes it a type, whose head has a macro.
            bodies.extend(Some(body).filter(|body| item.tail().len() == 1 && !may_define(tokens, body)));
        } else if depth < MAX_DEPTH {
            collect(tokens, body, depth + 1, bodies);
        }
    }
}

/// Whether it has a macro, a local type, or an `#if` that may end elsewhere.
fn may_define(tokens: &Tokens, body: &Range<usize>) -> bool {
    body.clone().any(|index| match tokens.all[index].class {
        Class::Directive => directive_name(tokens.text(index).as_bytes()) != b"pragma",
        Class::Word => match tokens.text(index) {
            "typedef" | "using" | "class" => true,
            "struct" | "union" | "enum" => (1..=2).any(|step| b"{:".contains(&tokens.mark(index + step))),
            _ => false,
        },
        _ => false,
    })
}
