//! Ranks in two passes: every definition by its words, then the best again by the model.

use std::collections::{HashMap, HashSet};

use super::corpus::Corpus;
use super::features;
use super::model::{self, Features};
use super::question::Question;
pub use super::score::Ranked;
use super::score::first_pass;
use crate::search::ranking::is_bundled;

/// So many of the best are weighed again, with evidence that costs more.
const RERANKED: usize = 100;
/// A report has so many words that a few large files would take every place.
const MAX_RERANKED_IN_FILE: usize = 6;

/// In the first pass's order, with the features of the best.
pub fn candidates(corpus: &Corpus, question: &Question) -> (Vec<Ranked>, Vec<Features>) {
    let (mut ranked, scorer) = first_pass(corpus, question);
    // A bundle's copy of a better answer adds nothing.
    let mut names = HashSet::new();
    ranked.retain(|it| {
        let (path, file) = &corpus.files[it.file];
        let is_new = names.len() >= RERANKED || names.insert(&file.entries[it.entry].name);
        is_new || !is_bundled(path.shown())
    });
    if question.is_report {
        let (mut counts, mut kept) = (HashMap::<_, usize>::new(), 0);
        let is_surplus = |it: &mut Ranked| {
            let count = counts.entry(it.file).or_default();
            let is_surplus = kept < RERANKED && *count >= MAX_RERANKED_IN_FILE && it.by_place == 0.0;
            (*count, kept) = (*count + 1, kept + usize::from(!is_surplus));
            is_surplus
        };
        let surplus: Vec<_> = ranked.extract_if(.., is_surplus).collect();
        let place = ranked.len().min(RERANKED);
        ranked.splice(place..place, surplus);
    }
    let features = features::of_best(corpus, question, &scorer, &ranked, ranked.len().min(RERANKED));
    (ranked, features)
}

/// Every definition that has something of the question, the best first.
pub fn rank(corpus: &Corpus, question: &Question) -> Vec<Ranked> {
    let (mut ranked, features) = candidates(corpus, question);
    // A name alone is answered by its likeness.
    if question.lone_name.is_none() {
        let best = &mut ranked[..features.len()];
        best.iter_mut().zip(&features).for_each(|(it, features)| it.score = model::score(features, question.is_report));
        best.sort_by(|one, other| other.score.total_cmp(&one.score));
        // A much used name is in many definitions that outweigh its own.
        let entry = |it: &Ranked| &corpus.files[it.file].1.entries[it.entry];
        let subjects =
            (0..ranked.len()).filter(|&at| !ranked[at].is_secondary && question.is_about(&entry(&ranked[at]).name));
        if let Some(at) = subjects.min_by_key(|&at| (entry(&ranked[at]).is_prototype, entry(&ranked[at]).is_local)) {
            ranked[..=at].rotate_right(1);
        }
        // The words of a log's noise would outweigh the function that its error names. Only a frame's line says more.
        let defines = |it: &Ranked, name: &str| {
            !it.is_secondary && entry(it).kind.is_callable() && !entry(it).is_prototype && *entry(it).name == *name
        };
        if let Some(at) = question.closing_names.iter().find_map(|name| ranked.iter().position(|it| defines(it, name)))
        {
            let has_frame = ranked[0].by_place > 0.0 && question.places.iter().any(|place| place.line.is_some());
            ranked[usize::from(has_frame).min(at)..=at].rotate_right(1);
        }
    }
    ranked
}
