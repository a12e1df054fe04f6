//! Outlines with a tree-sitter grammar so that one construct which it lacks costs at most its own definition. What does
//! not parse is blanked, the rest is parsed again, and braces or indentation give the bounds of what was blanked.

pub mod bodies;
mod heads;
mod items;
pub mod layout;
mod mend;
pub mod preprocessor;
pub mod tokens;

use std::collections::HashSet;

use base::text::Span;
use base::text::reply::shorten;
use tree_sitter::Tree;

use self::items::Item;
use self::layout::{Ending, Layout};
use self::mend::{Fate, Mender, overlaps};
use self::tokens::{Known, Tokens};
use super::builder::{Builder, Draft};
use super::names::model::Names;
use super::outline::{Kind, Spans};
use super::tree::{self, Rules};

/// What an outline was made from, so that the names can be read from it too.
#[derive(Default)]
pub struct Trees {
    pub first: Option<Tree>,
    /// The first is of a text in which more was hidden than the grammar would trip on.
    pub is_disguised: bool,
    pub mended: Option<Mended>,
}

/// A text with what did not parse blanked.
pub struct Mended {
    pub source: Vec<u8>,
    pub tree: Option<Tree>,
    holes: Spans,
}

impl Mended {
    /// What stands in for the blanked code is no use of anything.
    pub fn without_holes(&self, mut names: Names) -> Names {
        names.uses.retain(|found| !self.holes.contains(found.start as usize));
        names
    }
}

pub fn outline(rules: &'static Rules, text: &str, builder: &mut Builder) -> Trees {
    let Some(layout) = rules.layout else {
        tree::outline(rules, text, builder);
        return Trees::default();
    };
    let plain = (rules.prepare)(text, builder);
    let mut source = plain.clone();
    (rules.disguise)(text, &mut source, builder);
    let (mut found, errors, first) = parse(rules, text, &source);
    let is_disguised = source != plain;
    let mended = (!errors.is_empty()).then(|| recover(rules, layout, text, source.into_owned(), &errors, &mut found));
    builder.absorb(found);
    (rules.complete)(text, builder);
    Trees { first, is_disguised, mended: mended.flatten() }
}

/// What the grammar finds, and where it goes wrong.
fn parse<'a>(rules: &'static Rules, text: &'a str, source: &[u8]) -> (Builder<'a>, Spans, Option<Tree>) {
    let (mut builder, mut errors) = (Builder::new(text), vec![]);
    let is_c = rules.layout.is_some_and(|layout| layout.has_macros);
    let parsed = if is_c { tree::parse_skipping_blank_lines } else { tree::parse }(rules.grammar, source);
    if let Some(parsed) = &parsed {
        tree::outline_tree(rules, text, parsed, &mut builder);
        if let Some(unread) = tree::unread(parsed, source) {
            builder.error(unread.start, "cannot parse from here on");
            errors.push(unread);
        }
        tree::walk(parsed.root_node(), |node, _, is_entering| {
            // A missing token that is hidden shows only in its parent.
            let is_cause = || node.is_error() || !node.children(&mut node.walk()).any(|child| child.has_error());
            let is_cause = is_entering && node.has_error() && is_cause();
            errors.extend(
                is_cause.then(|| node.start_byte().saturating_sub(usize::from(node.is_missing()))..node.end_byte()),
            );
            node.has_error() && !is_cause
        });
    }
    (builder, Spans::new(errors), parsed)
}

fn recover(
    rules: &'static Rules,
    layout: Layout,
    text: &str,
    mut source: Vec<u8>,
    errors: &Spans,
    first: &mut Builder,
) -> Option<Mended> {
    let known = Known { comments: Spans::new(first.comments.clone()), literals: Spans::new(first.literals.clone()) };
    let mut tokens = Tokens::new(text, &source, &layout, &known);
    let comments = std::mem::take(&mut tokens.comments);
    if layout.has_directives {
        preprocessor::flatten_conditionals(&tokens, &mut source);
        tokens = Tokens::new(text, &source, &layout, &known);
    }
    if layout.has_macros {
        first.decorators.extend(preprocessor::hide_macro_lines(&tokens, text, &mut source));
        tokens = Tokens::new(text, &source, &layout, &known);
    }
    let mut mender = Mender::new(rules, layout, &tokens, errors, first, source);
    let start = tokens.all.iter().position(|token| token.span.start >= layout.opening.trim_end().len());
    mender.mend(start.unwrap_or(tokens.all.len())..tokens.all.len(), &[]);
    let sound = mender.mended.iter().filter(|(_, fate)| matches!(fate, Fate::SoundHead));
    let sound = Spans::new(sound.map(|(item, _)| tokens.span(&item.tokens)).collect());
    let has_lost =
        mender.mended.iter().any(|(_, fate)| matches!(fate, Fate::Lost(_) | Fate::Kept { has_lost_body: true }));
    if !has_lost && errors.iter().all(|error| sound.at(error.start).is_some_and(|function| error.end <= function.end)) {
        return None;
    }

    let (mut second, errors_left, tree) = parse(rules, text, &mender.source);
    let holes = Spans::new(mender.holes.clone());
    second.drafts.retain(|draft| !holes.contains(draft.symbol.name_span.start));
    second.drafts.sort_by_key(|draft| draft.symbol.name_span.start);
    let (mut lost, mut cut_short) = (Builder::new(text), HashSet::new());
    for (item, fate) in &mender.mended {
        match fate {
            Fate::Lost(Some(head)) => {
                let span = tokens.span(&item.tokens);
                let draft = lost.define(head.kind, tokens.all[head.name].span.clone(), span.clone());
                draft
                    .owner(head.owner.map(|owner| tokens.text(owner)))
                    .body(item.body.as_ref().map(|body| tokens.all[body.start - 1].span.start..span.end));
                draft.symbol.is_doubtful = is_doubtful(&tokens, item);
                draft.symbol.is_prototype = layout.has_macros && head.kind.is_callable() && item.body.is_none();
            }
            // It may be the rest of what stands right above it.
            Fate::Lost(None) => {
                let Some(above) =
                    item.tokens.start.checked_sub(1).filter(|above| !b";{}".contains(&tokens.mark(*above)))
                else {
                    continue;
                };
                let (end, start) = (tokens.all[above].span.end, tokens.span(&item.tokens).start);
                cut_short.extend(
                    (text[end..start].matches('\n').count() <= 1 && layout.ending == Ending::Line).then_some(end),
                );
            }
            _ => stretch(&tokens, item, &mut second.drafts),
        }
    }
    for Draft { symbol, .. } in second.drafts.iter_mut().chain(&mut lost.drafts) {
        symbol.is_doubtful |=
            overlaps(&errors_left, &symbol.declaration) || cut_short.contains(&symbol.declaration.end);
    }

    // Of what the first parse found in the holes, only the plainly right is kept.
    let bodies = mender
        .mended
        .iter()
        .filter(|(_, fate)| matches!(fate, Fate::Kept { has_lost_body: true } | Fate::Lost(Some(_))));
    let unsound = Spans::new(
        bodies
            .filter(|(item, _)| item.body.is_some())
            .map(|(item, _)| tokens.span(&item.tokens))
            .filter(|span| overlaps(&holes, span))
            .collect(),
    );
    let source = mender.source.clone();
    let renamed: HashSet<_> = lost.symbols().map(|symbol| symbol.name_span.start).collect();
    first.drafts.retain_mut(|Draft { symbol, .. }| {
        let is_inside = holes
            .at(symbol.name_span.start)
            .is_some_and(|hole| hole.start <= symbol.declaration.start && symbol.declaration.end <= hole.end);
        let may_be_local = symbol.kind == Kind::Variable || layout.has_macros && symbol.kind.is_callable();
        symbol.is_doubtful = overlaps(errors, &symbol.declaration);
        is_inside
            && !renamed.contains(&symbol.name_span.start)
            && !(may_be_local && unsound.contains(symbol.name_span.start))
    });
    if tokens.is_balanced {
        keep_errors_in(&holes, text, first);
    } else {
        second.clear_errors();
    }
    // The first parse may have taken code for a string.
    let is_in_hole = |span: &Span| holes.contains(span.start);
    for spans in [&mut first.literals, &mut first.markup] {
        spans.retain(|span| is_in_hole(span) || mender.source.get(span.start) == Some(&b' '));
    }
    let literals =
        tokens.all.iter().filter(|token| token.class == tokens::Class::Literal).map(|token| token.span.clone());
    first.literals.extend(literals.filter(is_in_hole));
    first.comments.extend(comments);
    first.absorb(second);
    first.absorb(lost);
    Some(Mended { source, tree, holes })
}

/// Each hole has an error, and nothing else that was mended does.
fn keep_errors_in(holes: &Spans, text: &str, builder: &mut Builder) {
    builder.errors.retain(|error| holes.contains(error.offset) || holes.contains(error.offset.saturating_sub(1)));
    for hole in holes.iter() {
        if !builder.errors.iter().any(|error| (hole.start..=hole.end).contains(&error.offset)) {
            let found = shorten(text.get(hole.clone()).unwrap_or(""), 40);
            builder.error(hole.start, format!("cannot parse `{}`", found.lines().next().unwrap_or("")));
        }
    }
}

/// Whether an item's brackets and its indentation disagree on where it ends.
fn is_doubtful(tokens: &Tokens, item: &Item) -> bool {
    let closer = tokens.all.get(item.tail().start).filter(|closer| !item.tail().is_empty() && closer.starts_line);
    let is_level =
        |closer: &tokens::Token| tokens.all[item.head()].iter().any(|token| token.indentation == closer.indentation);
    !tokens.is_balanced && !tokens.is_balanced_within(&item.tokens) || closer.is_some_and(|closer| !is_level(closer))
}

/// Gives an item's definition back what was blanked at its two ends. `drafts` are in the order of their names.
fn stretch(tokens: &Tokens, item: &Item, drafts: &mut [Draft]) {
    let (span, head) = (tokens.span(&item.tokens), tokens.span(&item.head()));
    let first = drafts.partition_point(|draft| draft.symbol.name_span.start < span.start);
    let named_here = drafts[first..]
        .iter_mut()
        .map(|draft| &mut draft.symbol)
        .take_while(|symbol| symbol.name_span.start < span.end);
    let is_own =
        |name: usize| head.contains(&name) || !item.tail().is_empty() && tokens.span(&item.tail()).contains(&name);
    let mut own: Vec<_> = named_here.filter(|symbol| is_own(symbol.name_span.start)).collect();
    let Some(outermost) = own.iter().map(|symbol| symbol.declaration.clone()).max_by_key(Span::len) else { return };
    let is_alone =
        own.iter().all(|symbol| outermost.start <= symbol.declaration.start && symbol.declaration.end <= outermost.end);
    for symbol in own.iter_mut().filter(|symbol| is_alone && symbol.declaration == outermost) {
        symbol.declaration = span.start.min(outermost.start)..span.end.max(outermost.end);
        symbol
            .body
            .iter_mut()
            .filter(|body| body.end == outermost.end)
            .for_each(|body| body.end = span.end.max(body.end));
        symbol.is_doubtful = is_doubtful(tokens, item);
    }
}
