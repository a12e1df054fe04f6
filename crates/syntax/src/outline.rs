//! What is known of one parsed file: its symbols, and which of its bytes are not code.

use base::text::Span;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const MAX_PARAMETERS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Module,
    Class,
    Interface,
    Struct,
    Enum,
    Type,
    Impl,
    Function,
    Method,
    Macro,
    Variable,
    Field,
    Rule,
    Key,
    Heading,
}

impl Kind {
    pub fn is_callable(self) -> bool {
        matches!(self, Self::Function | Self::Method)
    }

    pub fn is_type(self) -> bool {
        matches!(self, Self::Class | Self::Interface | Self::Struct | Self::Enum | Self::Type)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Symbol {
    pub name: String,
    /// In Objective-C: `:age:`, for the method `initWithName:age:`.
    pub selector_rest: Box<str>,
    pub kind: Kind,
    /// Index of the symbol that this one is nested in.
    pub parent: Option<usize>,
    /// An owner that is named rather than enclosing: a Go receiver, `A::b`, `K.prototype.m`.
    pub owner: Option<String>,
    pub name_span: Span,
    pub body: Option<Span>,
    /// From `export`, `pub` or `template<…>` to the end, without decorators.
    pub declaration: Span,
    /// Where its decorators start; `declaration.start` if it has none.
    pub decorators_start: usize,
    /// Where its attached comments start; `decorators_start` if it has none.
    pub full_start: usize,
    /// Announces something that is defined elsewhere, as a C prototype does.
    pub is_prototype: bool,
    /// Can be looked up, but would clutter an overview: a callback in an object inside a function.
    pub is_minor: bool,
    /// Its range is a guess, which may be shown and never edited.
    pub is_doubtful: bool,
}

impl Symbol {
    pub fn full(&self) -> Span {
        self.full_start..self.declaration.end
    }

    /// The name as `structure` prints it.
    pub fn label(&self) -> String {
        let (owner, dot) = self.owner.as_deref().map_or(("", ""), |owner| (owner, "."));
        [owner, dot, &self.name, &self.selector_rest].concat()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SyntaxError {
    pub offset: usize,
    pub message: String,
}

/// Sorted spans that do not overlap.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spans(Vec<(u32, u32)>);

impl Spans {
    /// A span inside another is dropped.
    pub fn new(mut spans: Vec<Span>) -> Self {
        spans.retain(|span| !span.is_empty());
        spans.sort_by_key(|span| (span.start, usize::MAX - span.end));
        spans.dedup_by(|inner, outer| inner.start < outer.end);
        Self(spans.iter().map(|span| (span.start as u32, span.end as u32)).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = Span> + '_ {
        self.0.iter().map(|&(start, end)| start as usize..end as usize)
    }

    /// Those that end after `offset`.
    pub fn from(&self, offset: usize) -> impl Iterator<Item = Span> + '_ {
        let first = self.0.partition_point(|&(_, end)| end as usize <= offset);
        self.0[first..].iter().map(|&(start, end)| start as usize..end as usize)
    }

    pub fn at(&self, offset: usize) -> Option<Span> {
        self.from(offset).next().filter(|span| span.start <= offset)
    }

    pub fn contains(&self, offset: usize) -> bool {
        self.at(offset).is_some()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outline {
    /// In source order, each parent before its children.
    pub symbols: Vec<Symbol>,
    pub imports: Spans,
    pub comments: Spans,
    pub decorators: Spans,
    /// Strings without their interpolations, regexes, and markup text.
    pub literals: Spans,
    /// Those of the literals that are prose or markup text, and no string.
    pub markup: Spans,
    pub errors: Vec<SyntaxError>,
    /// Some of the file was nested too deeply to outline.
    pub is_too_deep: bool,
}

impl Outline {
    /// The symbol and those around it, innermost first.
    pub fn lineage<'a>(&'a self, symbol: &'a Symbol) -> impl Iterator<Item = &'a Symbol> {
        std::iter::successors(Some(symbol), |symbol| symbol.parent.map(|parent| &self.symbols[parent]))
    }

    pub fn depth(&self, symbol: &Symbol) -> usize {
        self.lineage(symbol).count() - 1
    }

    pub fn is_local(&self, symbol: &Symbol) -> bool {
        self.lineage(symbol).skip(1).any(|outer| outer.kind.is_callable())
    }

    pub fn qualified_name(&self, symbol: &Symbol) -> String {
        let mut labels: Vec<_> = self.lineage(symbol).map(Symbol::label).collect();
        labels.reverse();
        labels.join(".")
    }

    /// The innermost symbol that holds `offset`, and those around it.
    pub fn around(&self, offset: usize) -> impl Iterator<Item = &Symbol> {
        let started = self.symbols.partition_point(|symbol| symbol.decorators_start <= offset);
        // A field that a constructor declares lies inside that constructor, and is not its child.
        let is_passed = |symbol: &&Symbol| symbol.kind == Kind::Field && symbol.declaration.end <= offset;
        let earlier = || self.symbols[..started].iter().rev();
        let last = earlier().take(MAX_PARAMETERS).find(|symbol| !is_passed(symbol)).or(earlier().next());
        last.into_iter().flat_map(|last| self.lineage(last)).filter(move |symbol| offset < symbol.declaration.end)
    }

    pub fn is_code(&self, offset: usize) -> bool {
        !self.comments.contains(offset) && !self.literals.contains(offset)
    }

    /// Roughly what it takes in memory.
    pub fn bytes(&self) -> usize {
        let spans =
            [&self.imports, &self.comments, &self.decorators, &self.literals, &self.markup].map(|spans| spans.0.len());
        let names: usize = self.symbols.iter().map(|symbol| symbol.name.len() + 16).sum();
        size_of::<Self>()
            + size_of_val(&*self.symbols)
            + names
            + spans.iter().sum::<usize>() * 8
            + self.errors.len() * 80
    }
}
