//! What `structure`, `skeleton` and `imports` share: one file, shown as rows, a page at a time.

use base::error::{Result, fail};
use base::text::Span;
use base::text::lines::Lines;
use base::text::reply::length;
use index::source::Source;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use syntax::outline::{Kind, Symbol};

use crate::reply::Reply;
use crate::session::call::Call;
use crate::session::shown::Shown;
use crate::tools::arguments::at_least;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    pub path: String,
    /// Entries to skip, to read on after a cut
    pub offset: Option<i64>,
}

#[derive(Serialize, JsonSchema)]
pub struct SymbolRow {
    pub name: String,
    /// With its owners, as in Class.method
    pub qualified_name: String,
    pub kind: Kind,
    /// 0 at the top level
    pub depth: usize,
    pub start_line: usize,
    pub end_line: usize,
}

impl SymbolRow {
    pub fn new(source: &Source, lines: &Lines, symbol: &Symbol) -> Self {
        let (start_line, end_line) = lines.numbers_of(&symbol.full());
        let (qualified_name, depth) = (source.outline.qualified_name(symbol), source.outline.depth(symbol));
        Self { name: symbol.name.clone(), qualified_name, kind: symbol.kind, depth, start_line, end_line }
    }
}

pub struct Overview<'a> {
    pub call: &'a Call,
    pub source: &'a Source,
    pub lines: &'a Lines<'a>,
    pub offset: Option<i64>,
}

impl Overview<'_> {
    /// A page of `symbols`. If they do not all fit and no offset was given, the deepest levels go first.
    pub fn symbols<Item>(
        &self,
        mut symbols: Vec<&Symbol>,
        row: impl Fn(&Symbol) -> (String, Item),
    ) -> Result<Reply<Vec<Item>>> {
        let room = Reply::new(self.call).room();
        let fits = |depth: usize| {
            let mut used = 0;
            symbols.iter().filter(|symbol| self.source.outline.depth(symbol) <= depth).all(|symbol| {
                used += length(&row(symbol).0) + 1;
                used < room
            })
        };
        let mut remarks = vec![];
        if self.offset.is_none() && !fits(usize::MAX) {
            // One namespace around everything is no overview.
            let count = |depth| symbols.iter().filter(|symbol| self.source.outline.depth(symbol) <= depth).count();
            if let Some(depth) = (0..).take_while(|&depth| fits(depth)).last().filter(|&depth| count(depth) > 3) {
                let hidden = symbols.len() - count(depth);
                symbols.retain(|symbol| self.source.outline.depth(symbol) <= depth);
                remarks.push(format!(
                    "{hidden} more deeply nested symbols did not fit. Pass offset=0 to page through all."
                ));
            }
        }
        self.page("symbols", &symbols, remarks, |symbol| symbol.full(), |symbol| row(symbol))
    }

    pub fn page<Each, Item>(
        &self,
        noun: &str,
        all: &[Each],
        remarks: Vec<String>,
        span_of: impl Fn(&Each) -> Span,
        row: impl Fn(&Each) -> (String, Item),
    ) -> Result<Reply<Vec<Item>>> {
        let (offset, path) = (at_least("offset", self.offset, 0, 0)?, &self.source.path);
        if offset > 0 && offset >= all.len() {
            fail!(InvalidArgument, "offset {offset} is past the end: {path} has {} {noun}.", all.len());
        }
        let mut reply = Reply::new(self.call);
        let rows = all.iter().map(row);
        let rows =
            reply.page(rows, (offset, usize::MAX), |(text, _)| text.clone(), |more| format!("{more} more {noun}."));
        let next = offset + rows.len();
        // A row vouches for where its entry starts and ends, and not for the lines between.
        let ends = all[offset..next].iter().map(|each| self.lines.numbers_of(&span_of(each)));
        let shown = ends.flat_map(|(first, last)| [first..=first, last..=last]);
        reply.shown.push(Shown::of(path, &self.source.text).located(shown));
        reply.notes(remarks);
        if all.is_empty() {
            reply.note(format!("No {noun} in {path}."));
        }
        reply.notes(self.source.caveat(self.lines, 1, usize::MAX));
        Ok(reply.with(rows.into_iter().map(|(_, item)| item).collect()))
    }
}
