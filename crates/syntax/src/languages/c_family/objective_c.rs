//! Objective-C's classes and methods, found by their tokens. The C that is left goes to its grammar.

use std::borrow::Cow;
use std::ops::Range;

use super::macros;
use crate::builder::Builder;
use crate::masking::blank;
use crate::names::rules::{NameRules, with_initial};
use crate::outline::Kind;
use crate::recovery::layout::Layout;
use crate::recovery::preprocessor::flatten_conditionals;
use crate::recovery::tokens::{Class, Known, Tokens};

/// A property also goes by the names of its instance variable and its setter.
pub static NAMES: NameRules = NameRules {
    spellings: &[|name| Some(format!("_{name}")), |name| Some(format!("set{}", with_initial(name, true)))],
    ..NameRules::NONE
};

fn tokens_of<'a>(text: &'a str, source: &mut [u8]) -> Tokens<'a> {
    let tokens = Tokens::new(text, source, &Layout::C, &Known::default());
    if tokens.is_balanced {
        return tokens;
    }
    flatten_conditionals(&tokens, source);
    Tokens::new(text, source, &Layout::C, &Known::default())
}

/// Defines what is Objective-C's own, and blanks it.
pub fn disguise(text: &str, source: &mut Cow<[u8]>, builder: &mut Builder) {
    macros::disguise_cpp(text, source, builder);
    let source = source.to_mut();
    let tokens = tokens_of(text, source);
    builder.comments.extend(tokens.comments.iter().cloned());
    builder
        .literals
        .extend(tokens.all.iter().filter(|token| token.class == Class::Literal).map(|token| token.span.clone()));
    let mut reader = Reader { tokens: &tokens, builder, source, container: None };
    let mut index = 0;
    while index < tokens.all.len() {
        index = reader.read(index).max(index + 1);
    }
}

/// The grammar knows too little of the language for its errors to count.
pub fn keep_bracket_errors(text: &str, builder: &mut Builder) {
    builder.clear_errors();
    let tokens = tokens_of(text, &mut text.as_bytes().to_vec());
    if !tokens.is_balanced {
        let unclosed = tokens.all.iter().find(|token| b"([{".contains(&token.mark) && token.partner.is_none());
        builder.error(unclosed.map_or(text.len(), |token| token.span.start), "the brackets do not pair");
    }
    builder.drafts.iter_mut().for_each(|draft| draft.symbol.is_doubtful |= !tokens.is_balanced);
}

struct Reader<'a, 'text> {
    tokens: &'a Tokens<'a>,
    builder: &'a mut Builder<'text>,
    source: &'a mut [u8],
    /// The draft of the class or protocol that is open.
    container: Option<usize>,
}

impl Reader<'_, '_> {
    /// Returns the index of the next token to read.
    fn read(&mut self, index: usize) -> usize {
        let tokens = self.tokens;
        let end = match (tokens.mark(index), tokens.text(index + 1)) {
            (b'@', "interface" | "implementation" | "protocol")
                if tokens.is_word(index + 2) && !b";,".contains(&tokens.mark(index + 3)) =>
            {
                self.open(index)
            }
            (b'@', "end") => {
                if let Some(draft) = self.container.take().map(|draft| &mut self.builder.drafts[draft]) {
                    let end = tokens.all[index + 1].span.end;
                    (draft.symbol.declaration.end, draft.symbol.is_doubtful) = (end, false);
                    draft.symbol.body.iter_mut().for_each(|body| body.end = end);
                }
                index + 2
            }
            (b'@', "property") => {
                self.field(index..self.statement_end(index));
                self.statement_end(index)
            }
            (b'@', "import") => {
                self.builder.imports.push(tokens.span(&(index..self.statement_end(index))));
                self.statement_end(index)
            }
            (b'@', "class" | "protocol" | "synthesize" | "dynamic" | "compatibility_alias") => {
                self.statement_end(index)
            }
            (b'@', "optional" | "required") => index + 2,
            (b'@', _) => index + 1,
            (b'-' | b'+', _) if self.container.is_some() && tokens.all[index].starts_line => self.method(index),
            // The body of a C function, which may send messages.
            (b'{', _) if index > 0 && tokens.mark(index - 1) == b')' => {
                let end = tokens.group_end(index);
                self.hide(index + 1..end);
                return end;
            }
            (0, "NS_ENUM" | "NS_OPTIONS" | "NS_CLOSED_ENUM" | "NS_ERROR_ENUM") if tokens.text(index) == "typedef" => {
                return self.enumeration(index);
            }
            _ => {
                self.builder
                    .imports
                    .extend(tokens.text(index).starts_with("#import").then(|| tokens.all[index].span.clone()));
                return index + 1;
            }
        };
        self.hide(index..end);
        end
    }

    fn hide(&mut self, range: Range<usize>) {
        // What is never closed ends past the last token.
        let tokens = self.tokens.all.iter().take(range.end).skip(range.start);
        for token in tokens.filter(|token| token.class != Class::Directive) {
            blank(&mut self.source[token.span.clone()]);
        }
    }

    fn statement_end(&self, start: usize) -> usize {
        let all = start..self.tokens.all.len();
        self.tokens
            .outermost(all.clone())
            .find(|index| self.tokens.mark(*index) == b';')
            .map_or(all.end, |last| last + 1)
    }

    fn open(&mut self, index: usize) -> usize {
        let tokens = self.tokens;
        let kind = match tokens.text(index + 1) {
            "protocol" => Kind::Interface,
            "interface" if tokens.mark(index + 3) != b'(' => Kind::Class,
            _ => Kind::Impl,
        };
        let mut end = index + 3;
        loop {
            end = match tokens.mark(end) {
                b':' if tokens.is_word(end + 1) => end + 2,
                b'(' => tokens.group_end(end) + 1,
                b'<' | b'>' => (end..tokens.all.len()).take(200).find(|at| tokens.mark(*at) == b'>').unwrap_or(end) + 1,
                _ => break,
            };
        }
        let head = tokens.span(&(index..end));
        self.container = Some(self.builder.drafts.len());
        let draft = self.builder.define(kind, tokens.all[index + 2].span.clone(), head.start..self.source.len());
        draft.body(Some(head.end..self.source.len())).symbol.is_doubtful = true;
        if tokens.mark(end) != b'{' {
            return end;
        }
        let (mut start, close) = (end + 1, tokens.group_end(end));
        while start < close {
            start = match tokens.mark(start) {
                b'@' => start + 2,
                _ if tokens.all[start].class == Class::Directive => start + 1,
                _ => {
                    self.field(start..self.statement_end(start).min(close));
                    self.statement_end(start)
                }
            };
        }
        close + 1
    }

    /// A property or an instance variable.
    fn field(&mut self, range: Range<usize>) {
        let tokens = self.tokens;
        let outer = || tokens.outermost(range.clone());
        let block = outer().find(|index| {
            tokens.mark(*index) == b'(' && b"^*".contains(&tokens.mark(index + 1)) && !tokens.is_macro(index - 1)
        });
        let block =
            block.filter(|open| tokens.is_word(tokens.group_end(*open) - 1)).map(|open| tokens.group_end(open) - 1);
        let is_attribute = |index: usize| tokens.is_macro(index) && tokens.text(index).contains('_');
        let is_name = |index: &usize| tokens.is_word(*index) && !is_attribute(*index) && tokens.mark(index - 1) != b':';
        if let Some(name) = block.or_else(|| outer().filter(is_name).last()) {
            self.builder.define(Kind::Field, tokens.all[name].span.clone(), tokens.span(&range));
        }
    }

    /// Its name is the first part of its selector.
    fn method(&mut self, index: usize) -> usize {
        let tokens = self.tokens;
        let name = tokens.call_end(index) + 1;
        let stop = tokens.outermost(name..tokens.all.len()).find(|at| b";{".contains(&tokens.mark(*at)));
        let Some(stop) = stop.filter(|_| tokens.is_word(name)) else { return index + 1 };
        let body = [stop, stop + 1]
            .into_iter()
            .find(|at| tokens.mark(*at) == b'{')
            .map(|open| open..tokens.group_end(open) + 1);
        let end = body.as_ref().map_or(stop + 1, |body| body.end);
        let draft = self.builder.define(Kind::Method, tokens.all[name].span.clone(), tokens.span(&(index..end)));
        draft.symbol.is_prototype = body.is_none();
        let colons = tokens.outermost(name..stop).filter(|at| tokens.mark(*at) == b':');
        let label = |colon: usize| if colon - 1 == name { "" } else { tokens.text(colon - 1) };
        draft.symbol.selector_rest = colons.flat_map(|colon| [label(colon), ":"]).collect::<String>().into();
        draft.body(body.map(|body| tokens.span(&body)));
        end
    }

    /// Rewrites `typedef NS_ENUM(Type, Name) {` as `enum Name {`.
    fn enumeration(&mut self, index: usize) -> usize {
        let close = self.tokens.call_end(index + 1);
        if close > index + 3 && self.tokens.mark(close + 1) == b'{' {
            self.hide(index..close - 1);
            self.hide(close..close + 1);
            self.source[self.tokens.all[index].span.start..][..4].copy_from_slice(b"enum");
        }
        close + 2
    }
}
