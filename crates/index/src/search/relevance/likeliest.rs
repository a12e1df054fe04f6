//! Picks the files of a large tree that are worth parsing for a question, by counting its words in them.

use std::collections::HashMap;
use std::io::Read;
use std::path::Path;
use std::time::Duration;

use base::parallel;
use memchr::memmem::Finder;
use store::fs::paths::Resolved;
use store::fs::read::open_now;
use store::fs::walk::rules::Folder;
use syntax::language::Language;

use super::question::{Question, shared_ending};
use crate::filter::bits_for_text;
use crate::search::ranking::is_secondary;
use crate::search::scan::{FileFilter, Hit, Search};
use crate::tree::Holder;

/// What is parsed, in the units of `cost`.
const SAMPLE_COST: u64 = 70 << 20;
const SCAN_TIME: Duration = Duration::from_millis(2800);
/// The tail of a huge file is a table, and would take the time of many others.
const MAX_SCANNED_BYTES: usize = 400 << 10;
/// Of the files that the index's filters favour, this much is read.
const MAX_READ_BYTES: u64 = 96 << 20;
/// One file in so many is read too, to learn how common each word is.
const CENSUS_STEP: usize = 64;
const MAX_STEMS: usize = 16;
const MAX_NAMES: usize = 8;
const USUAL_FILE_BYTES: f32 = 20_000.0;
const SPLITTING_COST: u64 = 4;
/// A larger source file is generated.
pub(super) const MAX_FILE_BYTES: u64 = 4 << 20;

type Counts = [u16; MAX_STEMS + MAX_NAMES];

pub struct Sifter<'a> {
    search: &'a Search<'a>,
    question: &'a Question,
    /// In lower case, each with the stem that it stands for unless it is a name.
    words: Vec<(String, Option<&'a str>)>,
}

pub(super) fn cost(path: &Resolved, length: u64) -> u64 {
    length * (Language::for_path(path.real()).map_or(1, |language| language.parse_cost as u64) + SPLITTING_COST)
}

fn is_code(language: Language) -> bool {
    language.is_code()
}

impl<'a> Sifter<'a> {
    pub fn new(search: &'a Search<'a>, question: &'a Question) -> Self {
        let mut concepts: Vec<_> = question.concepts.iter().filter(|concept| concept.stem.len() >= 3).collect();
        concepts.sort_by_key(|concept| std::cmp::Reverse(concept.count * concept.stem.len()));
        // A stem may end in a letter that the word does not have, as `retri` does.
        let start = |stem: &str| stem.strip_suffix('i').filter(|start| start.len() >= 3).unwrap_or(stem).to_owned();
        let stems = concepts.iter().take(MAX_STEMS).map(|it| (start(&it.stem), Some(&*it.stem)));
        let names = question
            .names
            .iter()
            .chain(&question.lone_name)
            .take(MAX_NAMES)
            .map(|name| (name.to_ascii_lowercase(), None));
        let mut words: Vec<_> = stems.chain(names).collect();
        words.sort_by(|one, other| one.0.cmp(&other.0));
        words.dedup_by(|next, kept| next.0 == kept.0);
        Self { search, question, words }
    }

    /// The source files of a search of one folder, with what the index's filters say of each word.
    pub fn holders(&self) -> Option<Vec<Holder>> {
        let scope = &self.search.scope;
        let ([folder], []) = (&scope.folders[..], &scope.files[..]) else { return None };
        let (top, bits) = (
            Folder::named(scope.resolver, folder.path.real()),
            self.words.iter().map(|(word, _)| bits_for_text(word.as_bytes())),
        );
        let mut holders =
            self.search.index.tree_for(&top, scope.resolver)?.holders(&top, is_code, &bits.collect::<Vec<_>>())?;
        holders.retain(|it| scope.admits(folder, &it.path));
        Some(holders)
    }

    /// A pass for each word is quicker than one for all, since a question has few.
    fn count(finders: &[Finder], text: &[u8], counts: &mut Counts) {
        let text = text[..text.len().min(MAX_SCANNED_BYTES)].to_ascii_lowercase();
        for (finder, count) in finders.iter().zip(counts) {
            *count += finder.find_iter(&text).take(usize::from(u16::MAX - *count)).count() as u16;
        }
    }

    fn read(&self, finders: &[Finder], holders: &[&Holder]) -> Vec<Hit<Counts>> {
        let hits = parallel::map_with(holders, |text: &mut Vec<u8>, Holder { path, .. }| {
            let ((file, metadata), mut found) =
                (open_now(path).ok().filter(|_| !self.search.deadline.is_over())?, Counts::default());
            text.clear();
            file.take(MAX_SCANNED_BYTES as u64).read_to_end(text).ok()?;
            Self::count(finders, text, &mut found);
            Some(Hit {
                path: self.search.scope.resolver.found(path.clone()),
                language: None,
                length: metadata.len() as usize,
                found,
            })
        });
        hits.into_iter().flatten().collect()
    }

    fn shares(&self, hits: &[Hit<Counts>], total: usize) -> Vec<f32> {
        let share =
            |word: usize| (hits.iter().filter(|hit| hit.found[word] > 0).count() as f32 + 0.5) / (total as f32 + 1.0);
        (0..self.words.len()).map(share).collect()
    }

    /// What its path adds to a file's score. `path` is in lower case.
    fn with_path(&self, score: f32, path: &str, shares: &[f32]) -> f32 {
        let in_path: f32 = self
            .words
            .iter()
            .zip(shares)
            .filter(|((word, _), _)| path.contains(word))
            .map(|(_, share)| -0.5 * share.ln())
            .sum();
        let is_named = self.question.places.iter().any(|place| shared_ending(&place.path.to_lowercase(), path) > 0);
        (score + in_path) * if is_secondary(path) { 0.6 } else { 1.0 } + if is_named { 100.0 } else { 0.0 }
    }

    /// The files whose filters have the rarest words, for their size.
    fn favoured<'h>(&self, holders: &'h [Holder], shares: &[f32]) -> Vec<&'h Holder> {
        let skipped = self.search.scope.resolver.workspace().as_os_str().len();
        let score = |holder: &Holder| {
            let (size, held) = ((holder.length as f32 / USUAL_FILE_BYTES).max(1.0).sqrt(), |index: &usize| {
                holder.may_hold >> index & 1 == 1
            });
            let of_words = (0..shares.len()).filter(held).map(|index| -(shares[index] * size).min(0.9).ln()).sum();
            let path = holder.path.to_string_lossy();
            self.with_path(
                of_words,
                &path.get(skipped..).unwrap_or(&path).to_ascii_lowercase().replace('\\', "/"),
                shares,
            )
        };
        let mut scored = parallel::map(&holders.chunks(1024).collect::<Vec<_>>(), |chunk| {
            chunk.iter().map(|it| (score(it), it)).collect::<Vec<_>>()
        })
        .concat();
        scored.sort_unstable_by(|one, other| other.0.total_cmp(&one.0));
        let mut bytes = 0;
        let is_in_budget = |(_, holder): &(f32, &Holder)| {
            bytes += holder.length.clamp(8 << 10, MAX_SCANNED_BYTES as u64);
            bytes <= MAX_READ_BYTES
        };
        scored.into_iter().take_while(is_in_budget).map(|(_, holder)| holder).collect()
    }

    /// The best of `total` files, as far as the budget goes. Without `indexed`, every file is read.
    pub fn likeliest(
        &self,
        indexed: Option<Vec<Holder>>,
        total: usize,
        stem_shares: &mut HashMap<String, f32>,
        remarks: &mut Vec<String>,
    ) -> Vec<Resolved> {
        let finders: Vec<_> = self.words.iter().map(|(word, _)| Finder::new(word)).collect();
        let (hits, shares) = if let Some(holders) = indexed {
            let census = self.read(&finders, &holders.iter().step_by(CENSUS_STEP).collect::<Vec<_>>());
            let shares = self.shares(&census, census.len());
            (self.read(&finders, &self.favoured(&holders, &shares)), shares)
        } else {
            let deadline = self.search.deadline.within(SCAN_TIME);
            let filter = FileFilter { languages: Some(is_code), needles: &[], ascii_suffices: true };
            let hits = self.search.quiet(&deadline).scan(filter, |counts, _, text| Self::count(&finders, text, counts));
            remarks.extend(deadline.is_over().then(|| "Time ran out before every file was looked at.".to_owned()));
            let shares = self.shares(&hits, total);
            (hits, shares)
        };
        *stem_shares = self
            .words
            .iter()
            .zip(&shares)
            .filter_map(|((_, stem), share)| Some(((*stem)?.to_owned(), *share)))
            .collect();
        let score = |hit: &Hit<Counts>| {
            let norm = 1.2 * (0.5 + 0.5 * hit.length as f32 / USUAL_FILE_BYTES);
            let of_words = shares
                .iter()
                .zip(hit.found)
                .map(|(share, count)| -share.ln() * f32::from(count) / (f32::from(count) + norm));
            self.with_path(of_words.sum(), &hit.path.shown().to_lowercase(), &shares)
        };
        let is_source = |hit: &Hit<Counts>| hit.length as u64 <= MAX_FILE_BYTES && !is_minified(hit.path.real());
        let mut scored: Vec<_> = hits
            .into_iter()
            .filter(is_source)
            .map(|hit| (score(&hit), hit))
            .filter(|(score, _)| *score > 0.0)
            .collect();
        scored.sort_by(|one, other| other.0.total_cmp(&one.0));
        let mut spent = 0;
        let is_in_budget = |(_, hit): &(f32, Hit<_>)| {
            spent += cost(&hit.path, hit.length as u64);
            spent <= SAMPLE_COST || spent == cost(&hit.path, hit.length as u64)
        };
        scored.into_iter().take_while(is_in_budget).map(|(_, hit)| hit.path).collect()
    }
}

pub fn is_minified(path: &Path) -> bool {
    path.to_string_lossy().contains(".min.")
}
