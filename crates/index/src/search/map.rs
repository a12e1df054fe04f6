//! Ranks a folder's files and symbols by how much the rest of its code refers to them.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use base::parallel;
use base::text::words::first_word;
use store::fs::paths::Resolved;
use store::fs::read::{MAX_PARSED_BYTES, read_found};
use syntax::language::Language;
use syntax::outline::{Kind, Symbol};
use syntax::spec::Family;

use super::ranking::{is_secondary, is_secondary_or_built};
use super::scan::{FileFilter, Hit, Search};
use crate::filter::each_word;
use crate::source::Source;

/// In bytes times a language's `parse_cost`: about a second on two cores.
const MAX_PARSE_COST: usize = 100 << 20;
/// What is read, beyond that, just to count references.
const MAX_COUNTED_BYTES: usize = 48 << 20;
const TIME: Duration = Duration::from_secs(20);
/// Imports are near the top of a file.
const HEAD_BYTES: usize = 4096;

pub struct MappedFile {
    pub path: Resolved,
    /// The most referenced first.
    pub symbols: Vec<String>,
    score: f64,
}

pub struct Map {
    /// The most referenced first.
    pub files: Vec<MappedFile>,
    /// Says what was sampled, if the folder was too large to parse whole.
    pub remark: Option<String>,
}

fn key(word: &[u8]) -> u64 {
    xxhash_rust::xxh3::xxh3_64(word)
}

/// The last word of each path that the file's head imports, such as `slab` in `#include <linux/slab.h>`.
fn imported_stems(text: &[u8]) -> Vec<u64> {
    let is_import = |line: &&[u8]| {
        [&b"#include"[..], b"import ", b"from ", b"use ", b"using ", b"} from ", b"require"]
            .iter()
            .any(|start| line.starts_with(start))
    };
    let mut stems = vec![];
    for line in text[..text.len().min(HEAD_BYTES)].split(|&byte| byte == b'\n').filter(is_import) {
        let mut previous = 0;
        // With its folder too, which tells `linux/types.h` from the hundreds of other `types.h`.
        each_word(line, |word| stems.push(std::mem::replace(&mut previous, key(word)).rotate_left(1) ^ key(word)));
    }
    stems
}

fn stem_key(path: &Resolved) -> u64 {
    let mut parts = path.real().iter().rev().map(|part| key(first_word(part.as_encoded_bytes())));
    parts.next().unwrap_or(0) ^ parts.next().unwrap_or(0).rotate_left(1)
}

/// The words with which a file could refer to another's symbols.
fn references(language: Language, text: &str, source: Option<&Source>) -> HashSet<u64> {
    let needs_import = matches!(language.family, Family::JavaScript | Family::Python);
    let mut words = HashSet::new();
    each_word(text.as_bytes(), |word| {
        let offset = word.as_ptr() as usize - text.as_ptr() as usize;
        let is_member = text[..offset].ends_with('.') || text[..offset].ends_with("->");
        let counts = source.is_none_or(|Source { outline, .. }| {
            outline.is_code(offset)
                && if needs_import {
                    outline.imports.contains(offset)
                        || is_member && !text[..offset].ends_with("self.") && !text[..offset].ends_with("this.")
                } else {
                    true
                }
        });
        words.extend(counts.then(|| key(word)));
    });
    words
}

/// A short plain word, such as `name` or `get`, is mostly something else's where it turns up.
fn weight(symbol: &Symbol) -> f64 {
    let is_distinctive = symbol.name.contains(['_', '-']) || symbol.name.contains(char::is_uppercase);
    let by_kind = if symbol.kind.is_type() {
        3.0
    } else if symbol.kind.is_callable() {
        1.0
    } else {
        0.5
    };
    by_kind * if is_distinctive { 1.0 } else { 0.15 } * if symbol.name.starts_with('_') { 0.2 } else { 1.0 }
}

/// An include guard, or a variable of the demo under `if __name__ == "__main__":`.
fn is_incidental(text: &str, symbol: &Symbol) -> bool {
    let mut before = text[..symbol.name_span.start].lines().rev();
    match symbol.kind {
        Kind::Macro => {
            let code = |line: &str| line.split('/').next().unwrap_or(line).trim().to_owned();
            let is_tested =
                |line: String| line.starts_with("#if") && line.trim_end_matches(')').ends_with(&symbol.name);
            matches!(&*code(text[symbol.name_span.end..].lines().next().unwrap_or("")), "" | "1")
                && before
                    .skip(1)
                    .map(code)
                    .find(|line| !line.is_empty() && !line.starts_with('*'))
                    .is_some_and(is_tested)
        }
        Kind::Variable if text[..symbol.name_span.start].ends_with([' ', '\t']) => before
            .find(|line| line.starts_with(char::is_alphabetic))
            .is_some_and(|line| line.starts_with("if ") && line.contains("__name__") && line.contains("__main__")),
        _ => false,
    }
}

fn main_symbols(source: &Source) -> impl Iterator<Item = &Symbol> {
    let is_top_level = |symbol: &Symbol| {
        source
            .outline
            .lineage(symbol)
            .skip(1)
            .all(|outer| outer.kind == Kind::Module && outer.name != "tests" && !source.language.is_javascript())
    };
    source.outline.symbols.iter().filter(move |symbol| {
        is_top_level(symbol)
            && !is_incidental(&source.text, symbol)
            && !matches!(symbol.kind, Kind::Impl | Kind::Rule)
            && symbol.name != "default"
            && (symbol.kind != Kind::Module || source.language.is_javascript() || source.language == Language::Ruby)
    })
}

struct Digest {
    /// Each symbol's label, key and weight.
    symbols: Vec<(String, u64, f64)>,
    /// The keys of all that it defines, members too.
    defined: Vec<u64>,
    words: HashSet<u64>,
}

pub fn map(search: &Search) -> Map {
    let imports = parking_lot::Mutex::new(HashMap::<u64, usize>::new());
    let code_in = |language: Option<Language>| language.filter(|language| language.is_code());
    let hits = search.scan(
        FileFilter { languages: None, needles: &[], ascii_suffices: true },
        |is_seen: &mut bool, language, text| {
            if !std::mem::replace(is_seen, true) && code_in(language).is_some() {
                let (stems, mut imports) = (imported_stems(text), imports.lock());
                stems.into_iter().for_each(|stem| *imports.entry(stem).or_default() += 1);
            }
        },
    );
    let imports = imports.into_inner();
    let mut code: Vec<&Hit<bool>> =
        hits.iter().filter(|hit| code_in(hit.language).is_some() && hit.length as u64 <= MAX_PARSED_BYTES).collect();
    let mut namesakes = HashMap::<u64, usize>::new();
    code.iter().for_each(|hit| *namesakes.entry(stem_key(&hit.path)).or_default() += 1);
    // The most imported first; the rest in an order that is arbitrary, and so spread over the tree, but fixed.
    code.sort_by_cached_key(|hit| {
        let stem = stem_key(&hit.path);
        (
            is_secondary(hit.path.shown()),
            std::cmp::Reverse(imports.get(&stem).unwrap_or(&0) / namesakes[&stem]),
            key(hit.path.shown().as_bytes()),
        )
    });
    let (mut cost, mut bytes) = (0, 0);
    let parsed = code
        .iter()
        .take_while(|hit| fits(&mut cost, super::definitions::cost(hit), MAX_PARSE_COST))
        .count()
        .max(1)
        .min(code.len());
    code[parsed..].sort_by_cached_key(|hit| key(hit.path.shown().as_bytes()));
    let counted =
        code[parsed..].iter().take_while(|hit| fits(&mut bytes, hit.length.min(1 << 20), MAX_COUNTED_BYTES)).count();

    let deadline = search.deadline.within(TIME);
    let digests = parallel::map(&code[..parsed], |hit| {
        let source = (!deadline.is_over()).then(|| search.source(&hit.path, None)).flatten()?;
        let symbols = main_symbols(&source)
            .map(|symbol| (symbol.label(), key(first_word(symbol.name.as_bytes())), weight(symbol)))
            .collect();
        let defined = source
            .outline
            .symbols
            .iter()
            .filter(|symbol| symbol.kind != Kind::Impl)
            .map(|symbol| key(symbol.name.as_bytes()))
            .collect::<HashSet<_>>();
        Some(Digest {
            symbols,
            defined: defined.into_iter().collect(),
            words: references(source.language, &source.text, Some(&source)),
        })
    });
    // For each name: the files that define it, and the other files that refer to it.
    let mut counts: HashMap<u64, (f64, f64)> =
        digests.iter().flatten().flat_map(|digest| &digest.symbols).map(|(_, key, _)| (*key, (0.0, 0.0))).collect();
    let sampled = parallel::map(&code[parsed..parsed + counted], |hit| {
        let text = (!deadline.is_over()).then(|| read_found(hit.path.real())).flatten()?;
        let words = references(code_in(hit.language)?, &text[..text.floor_char_boundary(1 << 20)], None);
        Some(words.into_iter().filter(|word| counts.contains_key(word)).collect::<Vec<_>>())
    });
    for digest in digests.iter().flatten() {
        digest.defined.iter().for_each(|key| _ = counts.entry(*key).and_modify(|(definers, _)| *definers += 1.0));
        let own: HashSet<_> = digest.defined.iter().collect();
        digest
            .words
            .iter()
            .filter(|word| !own.contains(word))
            .for_each(|word| _ = counts.entry(*word).and_modify(|(_, users)| *users += 1.0));
    }
    sampled
        .into_iter()
        .flatten()
        .flatten()
        .for_each(|word| _ = counts.entry(word).and_modify(|(_, users)| *users += 1.0));

    let mut mapped: HashMap<&Resolved, MappedFile> = code
        .iter()
        .zip(digests)
        .filter_map(|(hit, digest)| Some((&hit.path, rank(&hit.path, digest?, &counts))))
        .collect();
    let is_sampled = parsed < code.len();
    let remark = is_sampled.then(|| {
        format!(
            "Sampled: symbols are from the {} most imported of {} source files, and references were counted in {}.",
            mapped.len(),
            code.len(),
            parsed + counted
        )
    });
    let mut files: Vec<MappedFile> = hits
        .iter()
        .map(|hit| {
            mapped.remove(&hit.path).unwrap_or_else(|| MappedFile {
                path: hit.path.clone(),
                symbols: vec![],
                score: -1.0,
            })
        })
        .collect();
    files.sort_by(|left, right| right.score.total_cmp(&left.score));
    Map { files, remark }
}

fn fits(total: &mut usize, more: usize, limit: usize) -> bool {
    *total += more;
    *total <= limit
}

fn rank(path: &Resolved, digest: Digest, counts: &HashMap<u64, (f64, f64)>) -> MappedFile {
    // A name defined in several files shares its references among them.
    let score =
        |(label, key, weight): (String, u64, f64)| (weight * (0.05 + counts[&key].1 / counts[&key].0.max(1.0)), label);
    let mut scored: Vec<(f64, String)> = digest.symbols.into_iter().map(score).collect();
    scored.sort_by(|left, right| right.0.total_cmp(&left.0));
    let mut seen = HashSet::new();
    scored.retain(|(_, label)| seen.insert(label.clone()));
    let total: f64 = scored.iter().take(12).map(|(score, _)| score).sum();
    MappedFile {
        path: path.clone(),
        symbols: scored.into_iter().map(|(_, label)| label).collect(),
        score: total * if is_secondary_or_built(path) { 0.05 } else { 1.0 },
    }
}
