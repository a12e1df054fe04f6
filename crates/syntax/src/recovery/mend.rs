//! Finds the least that must be blanked for a text to parse, by trying each of its items alone.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use base::text::Span;

use super::heads::{self, Head};
use super::items::{self, Item};
use super::layout::{Ending, Layout};
use super::preprocessor::macro_repairs;
use super::tokens::{Class, Tokens};
use crate::builder::Builder;
use crate::masking::blank;
use crate::outline::{Kind, Spans, Symbol};
use crate::tree::{self, Rules};

const MAX_DEPTH: usize = 12;
/// The trials may parse this many times the text, and a little more. What is still broken then is flagged.
const TRIAL_FACTOR: usize = 12;
const TRIAL_BYTES: usize = 256 << 10;

pub enum Fate {
    /// A function that the first parse has right, but for errors in its body.
    SoundHead,
    /// Its head parses, perhaps without some macros.
    Kept { has_lost_body: bool },
    /// Its head does not parse. This is what it seems to define.
    Lost(Option<Head>),
}

pub struct Mender<'a> {
    rules: &'static Rules,
    layout: Layout,
    tokens: &'a Tokens<'a>,
    /// Where the first parse went wrong.
    errors: &'a Spans,
    /// The first parse's functions: by where each ends, where its name is.
    functions: HashMap<usize, usize>,
    /// The first parse's definitions: by where each one's name is, where it ends.
    ends: BTreeMap<usize, usize>,
    bytes_left: usize,
    pub source: Vec<u8>,
    /// Outer items come before those inside them.
    pub mended: Vec<(Item, Fate)>,
    /// What is blanked for good, as opposed to macros.
    pub holes: Vec<Span>,
}

pub fn overlaps(spans: &Spans, span: &Span) -> bool {
    spans.from(span.start).next().is_some_and(|found| found.start < span.end)
}

impl<'a> Mender<'a> {
    pub fn new(
        rules: &'static Rules,
        layout: Layout,
        tokens: &'a Tokens,
        errors: &'a Spans,
        first: &Builder,
        source: Vec<u8>,
    ) -> Self {
        let functions =
            first.symbols().filter(|it| it.kind.is_callable()).map(|it| (it.declaration.end, it.name_span.start));
        let bytes_left = source.len() * TRIAL_FACTOR + TRIAL_BYTES;
        Self {
            rules,
            layout,
            tokens,
            errors,
            functions: functions.collect(),
            ends: first.symbols().map(|it| (it.name_span.start, it.declaration.end)).collect(),
            bytes_left,
            source,
            mended: vec![],
            holes: vec![],
        }
    }

    /// `around` are the items that hold these tokens, the outermost first.
    pub fn mend(&mut self, range: Range<usize>, around: &[Item]) {
        for item in items::split(self.tokens, range, self.layout.ending) {
            let span = self.tokens.span(&item.tokens);
            let is_balanced = self.tokens.is_balanced || self.tokens.is_balanced_within(&item.tokens);
            let head = self.tokens.span(&item.head());
            // A block that lacks its `end` takes the next one, and the error shows far below.
            let is_overrun =
                self.layout.ending == Ending::Dedent && self.ends.range(head.clone()).any(|(_, end)| *end > span.end);
            if is_balanced && !is_overrun && !overlaps(self.errors, &span) || self.bytes_left == 0 {
                continue;
            }
            let is_sound = self.functions.get(&span.end).is_some_and(|name| head.contains(name));
            if self.tokens.all[item.tokens.start].class == Class::Directive {
                self.shorten_directive(item);
            } else if is_sound && is_balanced && !overlaps(self.errors, &head) {
                self.empty(&item);
                self.mended.push((item, Fate::SoundHead));
            } else if self.trial(around, &item, true, &[]).is_none() {
                self.mend_one(item, around);
            }
        }
    }

    fn mend_one(&mut self, item: Item, around: &[Item]) {
        // A broken head can pass for an expression, which defines nothing.
        let is_announced = !self.layout.has_macros
            && heads::read(self.tokens, item.head(), false).is_some_and(|head| head.kind != Kind::Variable);
        let bare = item
            .body
            .as_ref()
            .and_then(|_| self.trial(around, &item, false, &[]))
            .filter(|defined| defined.is_some() || !is_announced);
        let repairs = if bare.is_none() && self.layout.has_macros { macro_repairs(self.tokens, &item) } else { vec![] };
        let defined = bare.as_ref().map(|defined| defined.as_ref().map(|it| it.kind)).or_else(|| {
            // Without a type that is in capitals, a function's parameter can pass for its name.
            // A word such as `__start` is a name too, if its brackets come right before the body.
            let is_name = |name: usize| {
                let is_last = self.tokens.mark(self.tokens.call_end(name) + 1) == b'{';
                !self.tokens.is_macro(name) || is_last && self.tokens.text(name).contains(char::is_lowercase)
            };
            let head =
                heads::read(self.tokens, item.head(), true).filter(|it| it.kind.is_callable() && is_name(it.name));
            let is_right = |it: &Symbol| {
                head.as_ref()
                    .is_none_or(|head| it.name.contains(self.tokens.text(head.name)) || it.name.starts_with("operator"))
            };
            repairs.iter().find_map(|spans| {
                let kind = self.trial(around, &item, false, spans)?.filter(is_right)?.kind;
                spans.iter().for_each(|span| blank(&mut self.source[span.clone()]));
                Some(Some(kind))
            })
        });
        let has_members = |kind: Kind| kind.is_type() || matches!(kind, Kind::Module | Kind::Impl);
        let members = item.body.clone().filter(|_| around.len() < MAX_DEPTH);
        let inner = [around, std::slice::from_ref(&item)].concat();
        if let Some(kind) = defined {
            let members = members.filter(|_| kind.is_none_or(has_members));
            let has_lost_body = members.is_none()
                && item.body.is_some()
                && (bare.is_some() || self.trial(around, &item, true, &[]).is_none());
            if has_lost_body {
                self.empty(&item);
            }
            self.mended.push((item, Fate::Kept { has_lost_body }));
            return members.into_iter().for_each(|members| self.mend(members, &inner));
        }
        let has_bare_functions = !around.is_empty() || self.layout.ending == Ending::Semicolon && item.body.is_some();
        let head = heads::read(self.tokens, item.head(), has_bare_functions && self.layout.ending != Ending::Dedent);
        let members = members
            .filter(|_| head.as_ref().is_some_and(|head| has_members(head.kind)) && self.stand_in(&item, around));
        if members.is_none() {
            let span = self.tokens.span(&item.tokens);
            blank(&mut self.source[span.clone()]);
            self.holes.push(span);
        }
        self.mended.push((item, Fate::Lost(head)));
        members.into_iter().for_each(|members| self.mend(members, &inner));
    }

    /// Gives a type a head that parses, so that its members can.
    fn stand_in(&mut self, item: &Item, around: &[Item]) -> bool {
        let (mut head, stand_in) = (self.tokens.span(&item.head()), self.layout.stand_in.as_bytes());
        head.end -= usize::from(b"{:".contains(&self.source[head.end - 1]));
        if stand_in.is_empty() || stand_in.len() > head.len() {
            return false;
        }
        self.source[head.clone()].fill(b' ');
        self.source[head.start..][..stand_in.len()].copy_from_slice(stand_in);
        self.holes.push(head);
        self.trial(around, item, false, &[]).is_some()
    }

    fn empty(&mut self, item: &Item) {
        if let Some(span) = item.body.as_ref().filter(|body| !body.is_empty()).map(|body| self.tokens.span(body)) {
            blank(&mut self.source[span.clone()]);
            self.source[span.start..][..self.layout.filler.len()].copy_from_slice(self.layout.filler.as_bytes());
            self.holes.push(span);
        }
    }

    /// Leaves only `#define NAME` of a macro, and nothing of any other directive.
    fn shorten_directive(&mut self, item: Item) {
        let (span, text) = (self.tokens.span(&item.tokens), self.tokens.text(item.tokens.start));
        let body = text[1..]
            .trim_start()
            .strip_prefix("define")
            .map(|rest| rest.trim_start().trim_start_matches(|it: char| it.is_alphanumeric() || it == '_'));
        // An `#endif` with no `#if` is an error.
        if body.is_some() || !text.contains("if") && !text.contains("else") {
            // After a name and spaces, C's grammar takes the next line for the body.
            self.source[span.end - body.unwrap_or(text).len()..span.end].fill(b'\n');
            self.mended.push((item, Fate::Kept { has_lost_body: false }));
        }
    }

    /// Parses an item alone, inside the heads of those around it. `None` if that fails, and else what it defines.
    fn trial(&mut self, around: &[Item], item: &Item, with_body: bool, hidden: &[Span]) -> Option<Option<Symbol>> {
        let mut text = self.layout.opening.as_bytes().to_vec();
        let add = |text: &mut Vec<u8>, range: Range<usize>| {
            let Some(span) = (!range.is_empty()).then(|| self.tokens.span(&range)) else { return };
            text.resize(text.len() + self.tokens.all[range.start].indentation.min(200), b' ');
            let start = text.len();
            text.extend(&self.source[span.clone()]);
            for hole in hidden.iter().filter(|hole| span.start <= hole.start && hole.end <= span.end) {
                blank(&mut text[start + hole.start - span.start..][..hole.len()]);
            }
            text.push(b'\n');
        };
        around.iter().for_each(|outer| add(&mut text, outer.head()));
        let start = text.len();
        match item.body.as_ref().filter(|body| !with_body && !body.is_empty()) {
            None => add(&mut text, item.tokens.clone()),
            Some(body) => {
                add(&mut text, item.head());
                text.extend(
                    format!("{:1$}{2}\n", "", self.tokens.all[body.start].indentation.min(200), self.layout.filler)
                        .bytes(),
                );
                add(&mut text, item.tail());
            }
        }
        let own = start..text.len();
        around.iter().rev().for_each(|outer| add(&mut text, outer.tail()));
        self.bytes_left = self.bytes_left.saturating_sub(text.len() + 100);
        let parsed = tree::parse(self.rules.grammar, &text)
            .filter(|parsed| !parsed.root_node().has_error() && tree::unread(parsed, &text).is_none())?;
        let text = String::from_utf8(text).ok()?;
        let mut builder = Builder::new(&text);
        tree::outline_tree(self.rules, &text, &parsed, &mut builder);
        Some(builder.symbols().find(|symbol| own.contains(&symbol.name_span.start)).cloned())
    }
}
