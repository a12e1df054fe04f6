//! Finds a text's heredocs and multi-line strings, which forgiven indentation must not move.

use syntax::language::Language;
use syntax::outline::Spans;
use syntax::parser::Parser;
use syntax::verbatim;

/// A larger file is not parsed for this, and only its heredocs and long quotes are known.
const MAX_PARSED_BYTES: usize = 2 << 20;

/// The default has no parser, and knows only heredocs and long quotes.
#[derive(Clone, Copy, Default)]
pub struct StringFinder<'a>(Option<(Language, Parser<'a>)>);

impl<'a> StringFinder<'a> {
    pub fn new(language: Option<Language>, parser: Parser<'a>) -> Self {
        Self(language.map(|language| (language, parser)))
    }

    pub fn find(self, text: &str) -> Spans {
        let parsed = self.0.filter(|_| text.len() <= MAX_PARSED_BYTES).and_then(|(language, parser)| {
            Some(verbatim::strings(language, &parser.outline(language, text).ok()?, text))
        });
        parsed.unwrap_or_else(|| verbatim::without_parser(text))
    }
}
