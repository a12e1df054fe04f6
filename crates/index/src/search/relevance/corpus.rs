//! The files that a question is put to: all of a small tree, and the likeliest of a large one.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use base::parallel;
use base::text::reply::counted;
use store::fs::paths::Resolved;
use store::fs::stamps::FileVersion;
use syntax::language::Language;

use super::likeliest::{MAX_FILE_BYTES, Sifter, cost, is_minified};
use super::question::Question;
use crate::catalog::FileTerms;
use crate::search::ranking::is_secondary;
use crate::search::scan::Search;

/// In bytes times a language's `parse_cost`, with some for splitting the text: about three seconds on two cores.
const MAX_WHOLE_COST: u64 = 260 << 20;
const MAX_WHOLE_FILES: usize = 12_000;

#[derive(Default)]
pub struct Corpus {
    pub files: Vec<(Resolved, Arc<FileTerms>)>,
    /// Of a sample: by stem, the share of the whole tree's files that have it.
    pub shares: HashMap<String, f32>,
    /// What was not read.
    pub remarks: Vec<String>,
}

pub fn gather(search: &Search, question: &Question) -> Corpus {
    let is_code = |path: &Path| Language::for_path(path).is_some_and(|it| it.is_code()) && !is_minified(path);
    let sifter = Sifter::new(search, question);
    // The index tells a large tree's size without a list of its files.
    let indexed = sifter.holders().filter(|holders| holders.len() > MAX_WHOLE_FILES);
    let mut paths: Vec<_> = if indexed.is_none() { search.admitted_files(is_code) } else { vec![] };
    let (total, mut corpus) = (indexed.as_ref().map_or(paths.len(), Vec::len), Corpus::default());
    let with_versions = |paths: Vec<Resolved>| -> Vec<_> {
        let versions = parallel::map(&paths, |path| FileVersion::of(path.real()));
        paths.into_iter().zip(versions).filter_map(|(path, version)| Some((path, version?))).collect()
    };
    let mut files = with_versions(if total <= MAX_WHOLE_FILES { std::mem::take(&mut paths) } else { vec![] });
    let fits = |files: &[(Resolved, FileVersion)]| {
        files.iter().map(|(path, it)| cost(path, it.length.min(MAX_FILE_BYTES))).sum::<u64>() <= MAX_WHOLE_COST
    };
    let is_sampled = total > MAX_WHOLE_FILES || !fits(&files);
    if is_sampled {
        // Where only its tests make a tree large, all the rest is still read.
        files.retain(|(path, _)| !is_secondary(path.shown()));
        let has_all_source = !files.is_empty() && fits(&files);
        let mut likeliest = sifter.likeliest(indexed, total, &mut corpus.shares, &mut corpus.remarks);
        if has_all_source {
            likeliest.retain(|path| is_secondary(path.shown()));
            corpus.shares.clear();
        } else {
            files.clear();
        }
        files.extend(with_versions(likeliest));
    }
    let large: Vec<_> =
        files.extract_if(.., |(_, version)| version.length > MAX_FILE_BYTES).map(|(path, _)| path).collect();
    let terms = parallel::map_with(&files, |splitter, (path, version)| {
        let catalog = &search.index.catalog;
        let read = || Some(catalog.insert(&search.skimmed_source(path)?, splitter));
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
