//! The files that a question is put to: all of a small tree, and the likeliest of a large one.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use base::parallel;
use base::text::reply::counted;
use store::fs::paths::Resolved;
use store::fs::stamps::FileVersion;
use syntax::language::Language;

use super::likeliest::{Sifter, is_minified};
use super::question::Question;
use crate::catalog::FileTerms;
use crate::search::scan::Search;

/// In bytes times a language's `parse_cost`, with some for splitting the text: about three seconds on two cores.
const MAX_WHOLE_COST: u64 = 260 << 20;
const MAX_WHOLE_FILES: usize = 12_000;
const SPLITTING_COST: u64 = 4;
/// A larger source file is generated.
pub(super) const MAX_FILE_BYTES: u64 = 4 << 20;

pub struct Corpus {
    pub files: Vec<(Resolved, Arc<FileTerms>)>,
    /// Of a sample: by stem, the share of the whole tree's files that have it.
    pub shares: HashMap<String, f32>,
    /// What was not read.
    pub remarks: Vec<String>,
}

pub(super) fn cost(path: &Resolved, length: u64) -> u64 {
    length * (Language::for_path(path.real()).map_or(1, |language| language.parse_cost as u64) + SPLITTING_COST)
}

pub fn gather(search: &Search, question: &Question) -> Corpus {
    let is_code = |path: &Path| Language::for_path(path).is_some_and(|it| it.is_code()) && !is_minified(path);
    let sifter = Sifter::new(search, question);
    // The index tells a large tree's size without a list of its files.
    let indexed = sifter.holders().filter(|holders| holders.len() > MAX_WHOLE_FILES);
    let mut paths: Vec<_> = if indexed.is_none() { search.admitted_files(is_code) } else { vec![] };
    let (total, mut corpus) = (
        indexed.as_ref().map_or(paths.len(), Vec::len),
        Corpus { files: vec![], shares: HashMap::new(), remarks: vec![] },
    );
    let with_versions = |paths: Vec<Resolved>| -> Vec<_> {
        let versions = parallel::map(&paths, |path| FileVersion::of(path.real()));
        paths.into_iter().zip(versions).filter_map(|(path, version)| Some((path, version?))).collect()
    };
    let mut files = with_versions(if total <= MAX_WHOLE_FILES { std::mem::take(&mut paths) } else { vec![] });
    let is_sampled = total > MAX_WHOLE_FILES
        || files.iter().map(|(path, it)| cost(path, it.length.min(MAX_FILE_BYTES))).sum::<u64>() > MAX_WHOLE_COST;
    if is_sampled {
        files = with_versions(sifter.likeliest(indexed, total, &mut corpus));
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

/// How many names at their ends two paths share, if the shorter one is all of them or they are at least two.
pub fn shared_ending(one: &str, other: &str) -> usize {
    let shared = one.rsplit('/').zip(other.rsplit('/')).take_while(|(one, other)| one == other).count();
    if shared >= 2 || shared == one.split('/').count().min(other.split('/').count()) { shared } else { 0 }
}
