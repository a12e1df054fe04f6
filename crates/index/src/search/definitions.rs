//! Finds definitions by name: sift files for the literal, then parse the most promising first.

use std::cell::LazyCell;
use std::path::Path;
use std::sync::Arc;

use base::parallel;
use base::text::reply::{counted, listed};
use store::fs::cargo::Crate;
use store::fs::paths::with_slashes;
use store::fs::walk::skipped::SkipReason;
use syntax::hints::{Hint, hint};
use syntax::language::Language;
use syntax::outline::{Kind, Symbol};
use syntax::query::{Fit, Query};

use super::ranking::{is_secondary, is_secondary_or_built};
use super::scan::{FileFilter, Hit, Search};
use crate::source::Source;

/// Parsing that is always done, in bytes times a language's `parse_cost`: about 0.1 s on two cores.
const FREE_COST: usize = 12 << 20;
/// Parsing after which any result will do.
const MAX_COST: usize = 40 * FREE_COST;
const LARGE_DATA_COST: usize = FREE_COST / 2;
const MAX_MODULE_DEPTH: usize = 6;

#[derive(Clone)]
pub struct Definition {
    pub source: Arc<Source>,
    index: usize,
    fit: Fit,
    is_secondary: bool,
}

impl Definition {
    pub fn exact(source: Source, index: usize) -> Self {
        Self { source: source.into(), index, fit: Fit::Exact, is_secondary: false }
    }

    pub fn symbol(&self) -> &Symbol {
        &self.source.outline.symbols[self.index]
    }

    /// Lower is better.
    fn rank(&self) -> (Fit, u8, bool, bool, usize, &str, usize) {
        let (symbol, outline, path) = (self.symbol(), &self.source.outline, self.source.path.shown());
        let weight = match symbol.kind {
            Kind::Key | Kind::Heading => 5,
            _ if self.source.language == Language::Braces => 4,
            Kind::Field => 4,
            _ if symbol.is_prototype || symbol.is_minor => 3,
            Kind::Variable | Kind::Rule => 2,
            Kind::Impl | Kind::Macro | Kind::Module => 1,
            _ => 0,
        };
        let is_member = symbol.kind == Kind::Method || outline.is_local(symbol);
        (self.fit, weight, self.is_secondary, is_member, path.matches('/').count(), path, self.index)
    }
}

#[derive(Default)]
pub struct Definitions {
    /// Best first, and no more than were asked for.
    pub best: Vec<Definition>,
    pub total: usize,
}

impl Definitions {
    fn add(&mut self, query: &Query, source: Source, limit: usize) {
        let source = Arc::new(source);
        let before = self.best.len();
        let is_secondary = LazyCell::new(|| is_secondary_or_built(&source.path));
        self.best.extend(query.find(&source.outline).map(|(index, fit)| Definition {
            source: source.clone(),
            index,
            fit,
            is_secondary: *is_secondary,
        }));
        self.total += self.best.len() - before;
        self.best.sort_by(|left, right| left.rank().cmp(&right.rank()));
        self.best.truncate(limit);
    }

    pub fn in_source(query: &Query, source: Source, limit: usize) -> Self {
        let mut found = Self::default();
        found.add(query, source, limit);
        found
    }
}

/// The definitions for each query, from one pass over the files.
pub fn find(search: &Search, queries: &[Query], limit: usize) -> Vec<Definitions> {
    find_where(search, queries, limit, |_| true)
}

/// For a name such as `click.utils.echo` or `eval::Op::run`, which starts with its file or folder.
pub fn in_module(search: &Search, query: &Query, limit: usize) -> Definitions {
    let parts: Vec<_> = query.parts().collect();
    // A default export with no name of its own goes by its file's.
    if let ([name], Ok(default)) = (&parts[..], Query::new("default")) {
        let is_its_file = |path: &Path| {
            path.file_stem().is_some_and(|stem| stem == *name)
                && Language::for_path(path).is_some_and(|it| it.is_javascript())
        };
        if !search.files_where(is_its_file).is_empty() {
            return find_where(search, &[default], limit, is_its_file).pop().unwrap_or_default();
        }
    }
    for count in (1..parts.len()).take(MAX_MODULE_DEPTH) {
        let Ok(rest) = Query::new(&parts[count..].join(".")) else { continue };
        let is_in_module = |path: &Path| {
            let stem = with_slashes(&path.with_extension(""));
            let names: Vec<_> =
                stem.split(['/', '.']).filter(|name| !matches!(*name, "mod" | "index" | "__init__")).collect();
            // A Rust path starts with its crate's name, which no folder need have.
            let is_rust = path.extension().is_some_and(|ending| ending == "rs");
            let is_own_crate = || {
                let own = path.ancestors().find_map(|folder| Crate::read(&folder.join("Cargo.toml")));
                matches!(parts[0], "crate" | "self" | "super")
                    || count > 1 && own.is_none_or(|own| own.name == parts[0])
            };
            let module = &parts[usize::from(is_rust && is_own_crate())..count];
            // A package passes on its files' names.
            names.ends_with(module) || names[..names.len().saturating_sub(1)].ends_with(module)
        };
        if let Some(found) = find_where(search, &[rest], limit, is_in_module).pop().filter(|found| found.total > 0) {
            return found;
        }
    }
    Definitions::default()
}

fn find_where(search: &Search, queries: &[Query], limit: usize, admits: impl Fn(&Path) -> bool) -> Vec<Definitions> {
    let file_filter = FileFilter {
        languages: Some(|_| true),
        needles: &queries.iter().map(|query| &query.needle).collect::<Vec<_>>(),
        ascii_suffices: queries.iter().all(|query| query.written.is_ascii()),
    };
    let hits = search.scan_any_source(file_filter, |hints: &mut Vec<(usize, Hint)>, language, text| {
        hints.extend(
            queries.iter().enumerate().filter_map(|(index, query)| Some((index, best_hint(query, language, text)?))),
        );
    });
    let for_query = |(index, query)| {
        let hint = |hit: &Hit<Vec<(usize, Hint)>>| {
            hit.found.iter().filter(|(of, _)| *of == index).map(|(_, hint)| *hint).min()
        };
        let candidates = hits.iter().filter(|hit| admits(hit.path.real())).filter_map(|hit| {
            Some(Hit { found: hint(hit)?, path: hit.path.clone(), language: hit.language, length: hit.length })
        });
        parse_in_order(search, query, candidates.collect(), limit)
    };
    queries.iter().enumerate().map(for_query).collect()
}

fn best_hint(query: &Query, language: Option<Language>, text: &[u8]) -> Option<Hint> {
    let mut hits = query.needle.hits(text).peekable();
    hits.peek()?;
    // A member's owner is named in the same file.
    if query.owner_needle.as_ref().is_some_and(|owner| owner.hits(text).next().is_none()) {
        return None;
    }
    let mut best = Hint::Never;
    for hit in hits {
        let Some(language) = language.filter(|_| query.needle_is_the_name()) else { return Some(Hint::Possible) };
        best = best.min(hint(language, text, hit));
        if best == Hint::Declared {
            break;
        }
    }
    Some(best).filter(|best| *best != Hint::Never)
}

pub fn cost<Found>(hit: &Hit<Found>) -> usize {
    hit.length * hit.language.map_or(1, |language| language.parse_cost) + 4096
}

/// How many of `hits` make one round of parallel parsing.
pub fn batch_length<'a, Found: 'a>(hits: impl ExactSizeIterator<Item = &'a Hit<Found>>) -> usize {
    let (mut total, count) = (0, hits.len());
    let within_cost = hits
        .take_while(|hit| {
            total += cost(hit);
            total < FREE_COST / 2
        })
        .count();
    within_cost.max(parallel::threads()).min(count)
}

fn parse_in_order(search: &Search, query: &Query, mut candidates: Vec<Hit<Hint>>, limit: usize) -> Definitions {
    // A key in a data file ranks last, so a large one is parsed only if nothing else has the name.
    let is_large_data =
        |hit: &mut Hit<Hint>| hit.language.is_some_and(|it| !it.is_code()) && cost(hit) > LARGE_DATA_COST;
    let mut large_data: Vec<_> = candidates.extract_if(.., is_large_data).collect();
    candidates
        .sort_by_cached_key(|hit| (hit.found, is_secondary(hit.path.shown()), hit.path.shown().matches('/').count()));
    let mut found = Definitions::default();
    let (mut rest, mut spent) = (&candidates[..], 0);
    while let Some(next) = rest.first() {
        let has_enough = found.total >= limit || found.total > 0 && (next.found == Hint::Possible || spent > MAX_COST);
        if search.deadline.is_over() || has_enough && spent > FREE_COST {
            let (files, name) = (counted(rest.len(), "more file"), &query.written);
            search.remark(format!(
                "Not parsed: {files} with '{name}' in them, less likely to define it. Narrow file_paths to look there."
            ));
            break;
        }
        let batch;
        (batch, rest) = rest.split_at(batch_length(rest.iter()));
        spent += batch.iter().map(cost).sum::<usize>();
        for source in parallel::map(batch, |hit| search.source(&hit.path, Some(&query.needle))).into_iter().flatten() {
            // Brace matching misses much, so its silence proves nothing.
            if source.language == Language::Braces
                && query.find(&source.outline).next().is_none()
                && !search.scope.files.contains(&source.path)
            {
                search.skip(SkipReason::NoParser, source.path.real());
            }
            found.add(query, source, limit);
        }
    }
    large_data.sort_by_key(|hit| std::cmp::Reverse(hit.length));
    while let Some(hit) = large_data.pop_if(|_| found.total == 0 && !search.deadline.is_over()) {
        search.source(&hit.path, None).into_iter().for_each(|source| found.add(query, source, limit));
    }
    if !large_data.is_empty() {
        let (files, name) = (listed(large_data.iter().map(|hit| &hit.path), 5), &query.written);
        search.remark(format!(
            "Not parsed: large data that may have '{name}' as a key. Name it in file_paths to look there: {files}"
        ));
    }
    found
}
