//! Collects what an outliner finds, then applies the rules that all languages share: nesting, and
//! which comments and decorators belong to a symbol.

use base::text::Span;
use base::text::lines::{indentation, indentation_before};

use super::file_header;
use super::outline::{Kind, Outline, Spans, Symbol, SyntaxError};

const MAX_SYMBOL_DEPTH: usize = 64;
const MAX_ERRORS: usize = 200;
const MAX_NAME_BYTES: usize = 300;

pub struct Draft {
    pub symbol: Symbol,
    /// Only a symbol if another is nested in it: `users` in `{ users: { list() {} } }`.
    pub needs_children: bool,
    /// A signature that forms one definition with the next symbol of its name.
    pub is_overload: bool,
    /// The next symbol continues it, if that has its name.
    pub is_clause: bool,
    /// A constructor's parameter that is a field of the class.
    pub is_promoted: bool,
}

impl Draft {
    pub fn body(&mut self, body: Option<Span>) -> &mut Self {
        self.symbol.body = body;
        self
    }

    pub fn owner(&mut self, owner: Option<impl Into<String>>) -> &mut Self {
        self.symbol.owner = owner.map(Into::into).filter(|owner| !owner.is_empty());
        self
    }

    pub fn named(&mut self, name: &str) -> &mut Self {
        self.symbol.name = name.split_ascii_whitespace().collect::<Vec<_>>().join(" ");
        self
    }
}

#[derive(Default)]
pub struct Builder<'text> {
    text: &'text str,
    pub drafts: Vec<Draft>,
    pub errors: Vec<SyntaxError>,
    pub imports: Vec<Span>,
    pub comments: Vec<Span>,
    pub decorators: Vec<Span>,
    pub literals: Vec<Span>,
    pub markup: Vec<Span>,
    pub is_too_deep: bool,
}

impl<'text> Builder<'text> {
    pub fn new(text: &'text str) -> Self {
        Self { text, ..Self::default() }
    }

    pub fn define(&mut self, kind: Kind, name_span: Span, declaration: Span) -> &mut Draft {
        let name = self.text.get(name_span.clone()).filter(|name| name.len() <= MAX_NAME_BYTES).unwrap_or("");
        let symbol = Symbol {
            name: String::new(),
            selector_rest: Box::default(),
            kind,
            parent: None,
            owner: None,
            name_span,
            body: None,
            decorators_start: declaration.start,
            full_start: declaration.start,
            declaration,
            is_prototype: false,
            is_minor: false,
            is_doubtful: false,
        };
        self.drafts
            .push_mut(Draft { symbol, needs_children: false, is_overload: false, is_clause: false, is_promoted: false })
            .named(name)
    }

    pub fn error(&mut self, offset: usize, message: impl Into<String>) {
        if self.errors.len() < MAX_ERRORS {
            self.errors.push(SyntaxError { offset: self.text.floor_char_boundary(offset), message: message.into() });
        }
    }

    /// After parsing in pieces: a symbol that several of them saw ends where the last saw it end.
    pub fn merge_repeated(&mut self) {
        self.drafts.sort_by_key(|draft| (draft.symbol.name_span.start, usize::MAX - draft.symbol.declaration.end));
        self.drafts.dedup_by_key(|draft| draft.symbol.name_span.start);
    }

    /// Takes in all that another builder of the same text has.
    pub fn absorb(&mut self, other: Builder) {
        self.drafts.extend(other.drafts);
        other.errors.into_iter().for_each(|error| self.error(error.offset, error.message));
        self.imports.extend(other.imports);
        self.comments.extend(other.comments);
        self.decorators.extend(other.decorators);
        self.literals.extend(other.literals);
        self.markup.extend(other.markup);
        self.is_too_deep |= other.is_too_deep;
    }

    pub fn clear_errors(&mut self) {
        self.errors.clear();
    }

    pub fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    /// The symbols so far, before they are nested and fitted.
    pub fn symbols(&self) -> impl Iterator<Item = &Symbol> {
        self.drafts.iter().map(|draft| &draft.symbol)
    }

    pub fn finish(self) -> Outline {
        let text = self.text;
        let trim = |span: Span| trim_end(text, span);
        let mut outline = Outline {
            symbols: Vec::with_capacity(self.drafts.len()),
            imports: Spans::new(self.imports.into_iter().map(trim).collect()),
            comments: Spans::new(self.comments.into_iter().map(trim).collect()),
            decorators: Spans::new(self.decorators.into_iter().map(trim).collect()),
            literals: Spans::new(self.literals),
            markup: Spans::new(self.markup),
            errors: self.errors,
            is_too_deep: self.is_too_deep,
        };
        outline.errors.sort_by_key(|error| error.offset);
        let mut drafts = self.drafts;
        drafts.retain(|draft| !draft.symbol.name.is_empty());
        let header_end = file_header::end(text, &outline.comments);
        drafts.iter_mut().for_each(|draft| fit(&mut draft.symbol, text, &outline, header_end));
        drafts.sort_by_key(|draft| (draft.symbol.decorators_start, usize::MAX - draft.symbol.declaration.end));
        nest(merge_overloads(drop_empty_scaffolds(drafts), text), &mut outline);
        outline
    }
}

fn trim_end(text: &str, span: Span) -> Span {
    let (start, end) = (text.floor_char_boundary(span.start), text.ceil_char_boundary(span.end));
    start..start + text[start..end.max(start)].trim_ascii_end().len()
}

fn skip_space(text: &str, offset: usize) -> usize {
    text.len() - text[offset..].trim_ascii_start().len()
}

/// Sets the symbol's ranges from the comments and decorators in and around it.
fn fit(symbol: &mut Symbol, text: &str, outline: &Outline, header_end: usize) {
    let Span { mut start, mut end } = trim_end(text, symbol.declaration.clone());
    start = skip_space(text, start).min(end);
    let leading = |offset| outline.decorators.at(offset).or_else(|| outline.comments.at(offset));
    while let Some(span) = leading(start).filter(|span| span.end <= symbol.name_span.start) {
        start = skip_space(text, span.end);
    }

    // Grammars without a closing token take in the comments that follow. Only deeper ones are the body's.
    while let Some(comment) = outline.comments.at(end.saturating_sub(1)).filter(|comment| comment.start > start) {
        let line_start = text[..start].rfind('\n').map_or(0, |at| at + 1);
        if indentation_before(text, comment.start).is_some_and(|own| own.len() > indentation(&text[line_start..]).len())
        {
            break;
        }
        end = trim_end(text, start..comment.start).end;
    }
    symbol.declaration = start..end.max(start);
    symbol.body = symbol.body.take().map(|body| body.start.clamp(start, end)..body.end.clamp(start, end));

    (symbol.decorators_start, symbol.full_start) = (start, start);
    let (mut edge, mut is_attached) = (start, true);
    while let Some(last) = text[..edge].trim_ascii_end().len().checked_sub(1) {
        if let Some(decorator) = outline.decorators.at(last).filter(|decorator| decorator.end <= edge) {
            (edge, is_attached) = (decorator.start, true);
            (symbol.decorators_start, symbol.full_start) = (edge, edge);
        } else if let Some(comment) = outline.comments.at(last) {
            let gap = &text[last + 1..edge];
            if gap.matches('\n').count() > 1 || comment.end <= header_end {
                break;
            }
            // A comment after other code is that code's, unless the code is one more decorator.
            is_attached &= indentation_before(text, comment.start).is_some();
            edge = comment.start;
            if is_attached {
                symbol.full_start = edge;
            }
        } else {
            break;
        }
    }
}

fn encloses(outer: &Symbol, inner: &Symbol) -> bool {
    inner.declaration.end <= outer.declaration.end && inner.declaration != outer.declaration
}

fn drop_empty_scaffolds(drafts: Vec<Draft>) -> Vec<Draft> {
    let mut kept: Vec<Draft> = Vec::with_capacity(drafts.len());
    for draft in drafts.into_iter().rev() {
        if !draft.needs_children || kept.last().is_some_and(|next| encloses(&draft.symbol, &next.symbol)) {
            kept.push(draft);
        }
    }
    kept.reverse();
    kept
}

fn merge_overloads(mut drafts: Vec<Draft>, text: &str) -> Vec<Draft> {
    drafts.dedup_by(|next, first| {
        let between = text.get(first.symbol.declaration.end..next.symbol.full_start);
        let continues = next.symbol.name == first.symbol.name
            && next.symbol.kind == first.symbol.kind
            && between.is_some_and(|between| first.is_clause || first.is_overload && !between.contains('}'));
        if continues {
            first.symbol.declaration.end = next.symbol.declaration.end;
            // The first clause's head stands for all.
            let first_body = first
                .symbol
                .body
                .take()
                .filter(|_| first.is_clause)
                .map(|body| body.start..next.symbol.declaration.end);
            first.symbol.body = first_body.or(next.symbol.body.take());
            first.symbol.is_doubtful |= next.symbol.is_doubtful;
            (first.is_overload, first.is_clause) = (next.is_overload, next.is_clause);
        }
        continues
    });
    drafts
}

fn nest(drafts: Vec<Draft>, outline: &mut Outline) {
    let mut open: Vec<usize> = Vec::new();
    for Draft { mut symbol, is_promoted, .. } in drafts {
        while open.pop_if(|outer| !encloses(&outline.symbols[*outer], &symbol)).is_some() {}
        if open.len() >= MAX_SYMBOL_DEPTH {
            outline.is_too_deep = true;
            continue;
        }
        symbol.parent = open.iter().rev().nth(usize::from(is_promoted)).copied();
        let outer = symbol.parent.map(|parent| &outline.symbols[parent]);
        if symbol.kind == Kind::Function && outer.is_some_and(|outer| outer.kind.is_type() || outer.kind == Kind::Impl)
        {
            symbol.kind = Kind::Method;
        }
        symbol.is_minor |= outer.is_some_and(|outer| outer.is_minor);
        open.push(outline.symbols.len());
        outline.symbols.push(symbol);
    }
    outline.symbols.shrink_to_fit();
}
