//! Any language's text as words, marks and literals, with its brackets paired.

use std::ops::Range;

use base::text::Span;
use base::text::words::{first_word, is_word_byte};
use memchr::{memchr, memmem};

use super::layout::{Ending, Layout};
use crate::outline::Spans;
use crate::scanner::{comment_length, string_length};

const DIRECTIVES: &str = "if ifdef ifndef elif elifdef elifndef elseif else endif define undef include include_next import \
    pragma error warning line region endregion nullable";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Word,
    Mark,
    Literal,
    /// A whole preprocessor line.
    Directive,
}

#[derive(Clone)]
pub struct Token {
    pub class: Class,
    pub span: Span,
    pub starts_line: bool,
    /// Of its line.
    pub indentation: usize,
    /// A mark's byte, and otherwise 0.
    pub mark: u8,
    /// The index of the bracket that closes it.
    pub partner: Option<usize>,
}

pub struct Tokens<'a> {
    text: &'a str,
    pub all: Vec<Token>,
    pub comments: Vec<Span>,
    pub is_balanced: bool,
}

/// The comments and literals that a grammar has found, which knows their forms better.
#[derive(Default)]
pub struct Known {
    pub comments: Spans,
    pub literals: Spans,
}

fn is_name_byte(byte: u8) -> bool {
    is_word_byte(byte) || byte == b'$' || !byte.is_ascii()
}

pub fn directive_name(directive: &[u8]) -> &[u8] {
    first_word(directive[1..].trim_ascii_start())
}

/// Up to the first line break that no backslash or comment hides.
fn directive_length(rest: &[u8]) -> usize {
    let mut at = 0;
    loop {
        at += match rest[at..] {
            [] | [b'\n', ..] => return rest[..at].trim_ascii_end().len(),
            [b'\\', b'\r', b'\n', ..] => 3,
            [b'\\', _, ..] => 2,
            [b'/', b'*' | b'/', ..] => comment_length(&rest[at..]),
            [b'"' | b'\'', ..] => string_length(&rest[at..]).unwrap_or(1),
            _ => 1,
        };
    }
}

fn literal_length(rest: &[u8], layout: &Layout) -> Option<usize> {
    let up_to = |from: usize, end: &[u8]| Some(from + memmem::find(&rest[from..], end)? + end.len());
    match rest {
        [b'"', b'"', b'"', ..] => up_to(3, &rest[..3]),
        [b'\'', b'\'', b'\'', ..] if layout.has_single_quoted_strings => up_to(3, &rest[..3]),
        [b'R', b'"', tag @ ..] if layout.has_macros => {
            let tag = &tag[..tag.iter().take(17).position(|byte| *byte == b'(')?];
            up_to(2, &[b")", tag, b"\""].concat())
        }
        [b'`', ..] if layout.ending == Ending::Line => up_to(1, b"`"),
        [b'\'', ..] if !layout.has_single_quoted_strings => {
            string_length(&rest[..rest.len().min(12)]).filter(|&length| length == 3 || !rest[1].is_ascii_alphabetic())
        }
        [b'"' | b'\'', ..] => string_length(rest),
        _ => None,
    }
}

impl<'a> Tokens<'a> {
    /// `source` is `text`, or that with parts blanked.
    pub fn new(text: &'a str, source: &[u8], layout: &Layout, known: &Known) -> Self {
        let mut tokens = Self { text, all: vec![], comments: vec![], is_balanced: true };
        let (mut comments, mut literals) = (known.comments.iter().peekable(), known.literals.iter().peekable());
        let (mut at, mut line_start, mut indentation) = (0, Some(0), 0);
        while let Some(&byte) = source.get(at) {
            while comments
                .next_if(|span| span.start < at)
                .or_else(|| literals.next_if(|span| span.start < at))
                .is_some()
            {}
            let (rest, length_here) = (&source[at..], |span: &Span| (span.start == at).then(|| span.len()));
            let known_literal = literals.peek().and_then(length_here);
            if byte.is_ascii_whitespace() && known_literal.is_none() {
                at += 1;
                line_start = if byte == b'\n' { Some(at) } else { line_start };
                continue;
            }
            let comment = comments.peek().and_then(length_here).or_else(|| match rest {
                _ if known_literal.is_some() => None,
                [b'/', b'*', ..] if layout.line_comment == "//" => Some(comment_length(rest)),
                _ => {
                    rest.starts_with(layout.line_comment.as_bytes()).then(|| memchr(b'\n', rest).unwrap_or(rest.len()))
                }
            });
            if let Some(length) = comment {
                tokens.comments.push(at..at + length);
                at += rest[..length].trim_ascii_end().len().max(1);
                continue;
            }
            let is_directive = || DIRECTIVES.split(' ').any(|name| name.as_bytes() == directive_name(rest));
            let (class, length) = match known_literal.or_else(|| literal_length(rest, layout)) {
                Some(length) => (Class::Literal, length),
                None if byte == b'#' && layout.has_directives && line_start.is_some() && is_directive() => {
                    (Class::Directive, directive_length(rest))
                }
                None if is_name_byte(byte) => (Class::Word, rest.iter().take_while(|it| is_name_byte(**it)).count()),
                None => (Class::Mark, 1),
            };
            if let Some(start) = line_start {
                indentation = text.as_bytes()[start..at].iter().take_while(|it| it.is_ascii_whitespace()).count();
            }
            let (span, mark) = (at..at + length, if class == Class::Mark { byte } else { 0 });
            let starts_line = line_start.take().is_some();
            tokens.all.push(Token { class, span, starts_line, indentation, mark, partner: None });
            at += length;
        }
        tokens.pair_brackets();
        tokens
    }

    fn pair_brackets(&mut self) {
        let mut open = vec![];
        for index in 0..self.all.len() {
            match self.all[index].mark {
                b'(' | b'[' | b'{' => open.push(index),
                mark @ (b')' | b']' | b'}') => match open.pop_if(|last| closes(self.all[*last].mark, mark)) {
                    Some(opener) => self.all[opener].partner = Some(index),
                    None => self.is_balanced = false,
                },
                _ => {}
            }
        }
        self.is_balanced &= open.is_empty();
    }

    /// Empty past the last.
    pub fn text(&self, index: usize) -> &'a str {
        self.all.get(index).and_then(|token| self.text.get(token.span.clone())).unwrap_or("")
    }

    pub fn mark(&self, index: usize) -> u8 {
        self.all.get(index).map_or(0, |token| token.mark)
    }

    pub fn is_word(&self, index: usize) -> bool {
        self.all.get(index).is_some_and(|token| token.class == Class::Word)
    }

    pub fn is_among(&self, index: usize, words: &str) -> bool {
        self.is_word(index) && words.split_ascii_whitespace().any(|word| word == self.text(index))
    }

    /// A word in capitals, or one that is reserved for the compiler.
    pub fn is_macro(&self, index: usize) -> bool {
        let word = self.text(index);
        let is_capitals =
            !word.contains(char::is_lowercase) && word.starts_with(|it: char| it == '_' || it.is_uppercase());
        self.is_word(index) && word.len() > 2 && (is_capitals || word.starts_with("__"))
    }

    /// The token itself, or the bracket that closes it.
    pub fn group_end(&self, index: usize) -> usize {
        self.all.get(index).and_then(|token| token.partner).unwrap_or(index)
    }

    /// The last token of a word with its arguments, if it has any.
    pub fn call_end(&self, index: usize) -> usize {
        if self.mark(index + 1) == b'(' { self.group_end(index + 1) } else { index }
    }

    /// Those of a range that are not inside its brackets.
    pub fn outermost(&self, range: Range<usize>) -> impl Iterator<Item = usize> + Clone {
        std::iter::successors(Some(range.start), |&index| Some(self.group_end(index) + 1))
            .take_while(move |index| *index < range.end)
    }

    /// The bytes of a range that is not empty.
    pub fn span(&self, range: &Range<usize>) -> Span {
        // What is never closed ends past the last token.
        let at = |index: usize| &self.all[index.min(self.all.len() - 1)].span;
        at(range.start).start..at(range.end - 1).end
    }

    pub fn is_balanced_within(&self, range: &Range<usize>) -> bool {
        let mut open = vec![];
        let fits = |token: &Token| match token.mark {
            b'(' | b'[' | b'{' => *open.push_mut(token.mark) != 0,
            b')' | b']' | b'}' => open.pop().is_some_and(|opener| closes(opener, token.mark)),
            _ => true,
        };
        self.all[range.clone()].iter().all(fits) && open.is_empty()
    }
}

fn closes(opener: u8, closer: u8) -> bool {
    matches!((opener, closer), (b'(', b')') | (b'[', b']') | (b'{', b'}'))
}
