//! The files that a question is put to: all of a small tree, and the likeliest of a large one.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use aho_corasick::AhoCorasick;
use base::parallel;
use base::text::reply::counted;
use store::fs::paths::Resolved;
use store::fs::stamps::FileVersion;
use syntax::language::Language;
use syntax::names::rules::with_initial;

use super::question::Question;
use crate::catalog::FileTerms;
use crate::search::ranking::is_secondary;
use crate::search::scan::{FileFilter, Hit, Search};

/// In bytes times a language's `parse_cost`, with some for splitting the text: about three seconds on two cores.
const MAX_WHOLE_COST: u64 = 260 << 20;
const SAMPLE_COST: u64 = 70 << 20;
const MAX_WHOLE_FILES: usize = 12_000;
const SPLITTING_COST: u64 = 4;
/// A larger source file is generated.
const MAX_FILE_BYTES: u64 = 4 << 20;
const SCAN_TIME: Duration = Duration::from_millis(2800);
const MAX_SCANNED_BYTES: usize = 400 << 10;
const MAX_SCANNED_WORDS: usize = 16;

pub struct Corpus {
    pub files: Vec<(Resolved, Arc<FileTerms>)>,
    /// Of a sample: by stem, the share of the whole tree's files that have it.
    pub shares: HashMap<String, f32>,
    /// What was not read.
    pub remarks: Vec<String>,
}

fn cost(path: &Resolved, length: u64) -> u64 {
    length * (Language::for_path(path.real()).map_or(1, |language| language.parse_cost as u64) + SPLITTING_COST)
}

pub fn gather(search: &Search, question: &Question) -> Corpus {
    let is_code = |path: &Path| {
        Language::for_path(path).is_some_and(|it| it.is_code()) && !path.to_string_lossy().contains(".min.")
    };
    let mut paths: Vec<_> = search.admitted_files(is_code);
    let (total, mut corpus) = (paths.len(), Corpus { files: vec![], shares: HashMap::new(), remarks: vec![] });
    let with_versions = |paths: Vec<Resolved>| -> Vec<_> {
        let versions = parallel::map(&paths, |path| FileVersion::of(path.real()));
        paths.into_iter().zip(versions).filter_map(|(path, version)| Some((path, version?))).collect()
    };
    let mut files = with_versions(if total <= MAX_WHOLE_FILES { std::mem::take(&mut paths) } else { vec![] });
    let is_sampled = total > MAX_WHOLE_FILES
        || files.iter().map(|(path, it)| cost(path, it.length.min(MAX_FILE_BYTES))).sum::<u64>() > MAX_WHOLE_COST;
    if is_sampled {
        files = with_versions(likeliest(search, question, total, &mut corpus));
    }
    let large: Vec<_> =
        files.extract_if(.., |(_, version)| version.length > MAX_FILE_BYTES).map(|(path, _)| path).collect();
    let terms = parallel::map_with(&files, |splitter, (path, version)| {
        let catalog = &search.index.catalog;
        let read = || Some(catalog.insert(&search.source(path, None)?, splitter));
        (!search.deadline.is_over()).then(|| catalog.get(path.real(), path.shown(), *version).or_else(read))?
    });
    corpus.files = files.into_iter().zip(terms).filter_map(|((path, _), terms)| Some((path, terms?))).collect();
    if is_sampled || search.deadline.is_over() {
        let read = counted(corpus.files.len(), "file");
        corpus.remarks.push(format!(
            "Only the {read} of {total} with most of these words were ranked. Give a path to rank all of a folder."
        ));
    }
    corpus.remarks.extend(
        large.first().map(|path| format!("Not read: {} over 4 MB, such as {path}.", counted(large.len(), "file"))),
    );
    corpus
}

/// Counts the question's words in every file, without parsing any, and takes the best as far as the budget goes.
fn likeliest(search: &Search, question: &Question, total: usize, corpus: &mut Corpus) -> Vec<Resolved> {
    let mut concepts: Vec<_> = question.concepts.iter().filter(|concept| concept.stem.len() >= 3).collect();
    concepts.sort_by_key(|concept| std::cmp::Reverse(concept.count * concept.stem.len()));
    concepts.truncate(MAX_SCANNED_WORDS);
    // A stem may end in a letter that the word does not have, as `retri` does.
    let starts =
        concepts.iter().map(|it| it.stem.strip_suffix('i').filter(|start| start.len() >= 3).unwrap_or(&it.stem));
    let words: Vec<_> = question.names.iter().map(String::as_str).take(MAX_SCANNED_WORDS / 2).chain(starts).collect();
    // Written out in both usual cases, the words can be sought with vector instructions.
    let spellings = words.iter().flat_map(|word| [word.to_string(), with_initial(word, true)]);
    let Ok(finder) = AhoCorasick::builder().match_kind(aho_corasick::MatchKind::LeftmostLongest).build(spellings)
    else {
        return vec![];
    };
    let deadline = search.deadline.within(SCAN_TIME);
    let filter = FileFilter { languages: Some(|language| language.is_code()), needles: &[], ascii_suffices: true };
    let hits = search.quiet(&deadline).scan(filter, |counts: &mut [u16; MAX_SCANNED_WORDS * 3 / 2], _, text| {
        // The tail of a huge file is a table, and would take the time of many others.
        for found in finder.find_iter(&text[..text.len().min(MAX_SCANNED_BYTES)]) {
            let count = &mut counts[found.pattern().as_usize() / 2];
            *count = count.saturating_add(1);
        }
    });
    corpus.remarks.extend(deadline.is_over().then(|| "Time ran out before every file was looked at.".to_owned()));
    let shares: Vec<_> = (0..words.len())
        .map(|word| (hits.iter().filter(|hit| hit.found[word] > 0).count() as f32 + 0.5) / (total as f32 + 1.0))
        .collect();
    corpus.shares =
        concepts.iter().map(|it| it.stem.clone()).zip(shares[words.len() - concepts.len()..].iter().copied()).collect();
    let score = |hit: &Hit<[u16; MAX_SCANNED_WORDS * 3 / 2]>| {
        let (path, norm) = (hit.path.shown().to_lowercase(), 1.2 * (0.5 + 0.5 * hit.length as f32 / 20_000.0));
        let of_word = |(index, word): (usize, &&str)| {
            let count = f32::from(hit.found[index]);
            -shares[index].ln() * (count / (count + norm) + if path.contains(word) { 0.5 } else { 0.0 })
        };
        let is_named = question.places.iter().any(|place| shared_ending(&place.path, hit.path.shown()) > 0);
        words.iter().enumerate().map(of_word).sum::<f32>() * if is_secondary(&path) { 0.6 } else { 1.0 }
            + if is_named { 100.0 } else { 0.0 }
    };
    let mut scored: Vec<_> =
        hits.into_iter().filter(|hit| hit.length as u64 <= MAX_FILE_BYTES).map(|hit| (score(&hit), hit)).collect();
    scored.sort_by(|one, other| other.0.total_cmp(&one.0));
    let mut spent = 0;
    let is_in_budget = |(_, hit): &(f32, Hit<_>)| {
        spent += cost(&hit.path, hit.length as u64);
        spent <= SAMPLE_COST || spent == cost(&hit.path, hit.length as u64)
    };
    scored.into_iter().take_while(is_in_budget).map(|(_, hit)| hit.path).collect()
}

/// How many names at their ends two paths share, if the shorter one is all of them or they are at least two.
pub fn shared_ending(one: &str, other: &str) -> usize {
    let shared = one.rsplit('/').zip(other.rsplit('/')).take_while(|(one, other)| one == other).count();
    if shared >= 2 || shared == one.split('/').count().min(other.split('/').count()) { shared } else { 0 }
}
