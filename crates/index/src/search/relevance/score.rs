//! The first pass: BM25F over definitions, with the file's own score and the names and places in the question.

use std::collections::HashMap;

use base::text::terms::Term;
use syntax::outline::Kind;
use syntax::query::distance;

use super::corpus::Corpus;
use super::question::{Concept, Place, Question, shared_ending};
use crate::catalog::{Definition, FIELDS, Field, FileTerms, NO_ENTRY, Posting};
use crate::search::ranking::is_secondary;

/// By `Field`: its weight, and how much its length counts against it (BM25F's `b`).
const FIELD_WEIGHTS: [(f32, f32); FIELDS] =
    [(4.0, 0.4), (1.5, 0.3), (1.5, 0.5), (0.7, 0.5), (0.9, 0.5), (0.9, 0.5), (0.6, 0.6), (0.25, 0.6)];
/// BM25's `k1`, for a definition and for a file.
const SATURATION: f32 = 1.8;
const FILE_SATURATION: f32 = 3.0;
const FILE_LENGTH_SLOPE: f32 = 0.6;
/// How many mentions in a file a word is worth in the name of a definition, of the file, or of one of its folders.
const IN_DEFINED_NAME: f32 = 3.0;
const IN_FILE_NAME: f32 = 12.0;
const IN_FOLDER_NAME: f32 = 4.0;
/// The part of a word's rarity that is its rarity among files. The rest is that among definitions.
const RARITY_AMONG_FILES: f32 = 0.4;
/// A word counts as wholly covered from this strength on.
const COVERING_STRENGTH: f32 = 0.25;
/// Beside a definition's own text: its file's score, the words it covers, and the share of its name that is asked for.
const FILE_WEIGHT: f32 = 0.75;
const COVERAGE_WEIGHT: f32 = 0.15;
const NAME_SHARE_WEIGHT: f32 = 0.15;
/// What an owner gains of the best definition inside it.
const OWNER_LIFT: f32 = 0.3;
/// The standing of tests, examples and generated code.
const SECONDARY: f32 = 0.55;
/// A word in a report's title, against one in its body.
const TITLE_WEIGHT: f32 = 2.0;
/// Two words that stand together in a question, against a quoted message.
const UNQUOTED_PHRASE: f32 = 0.25;
/// Shares of the best score for a name, a file and a line that the question spells out.
const NAMED_BONUS: f32 = 0.25;
const FILE_BONUS: f32 = 0.3;
const LINE_BONUS: f32 = 0.5;

#[derive(Clone, Copy)]
pub struct Ranked {
    /// Indexes into the corpus and into that file's entries.
    pub file: usize,
    pub entry: usize,
    pub score: f32,
    /// What it gains from a file or line that the question names.
    pub(super) by_place: f32,
    /// A test, an example or generated code.
    pub(super) is_secondary: bool,
}

/// What is summed for a definition over the question's words.
#[derive(Clone, Copy, Default)]
pub struct Sums {
    pub text: f32,
    /// The part of that which the title's words give.
    pub of_title: f32,
    /// The weight of the words that it has at all.
    pub covered: f32,
    /// How many words of its name the question has.
    name_words: f32,
}

impl Sums {
    pub fn name_share(self, entry: &Definition) -> f32 {
        (self.name_words / f32::from(entry.lengths[Field::Name as usize].max(1))).min(1.0)
    }
}

/// A word of the question, as the corpus weighs it.
pub struct Weighed {
    pub worth: f32,
    /// That of each of its forms.
    pub forms: Vec<f32>,
}

pub struct Scorer<'a> {
    corpus: &'a Corpus,
    /// Where each file's entries start in `sums`.
    starts: Vec<usize>,
    sums: Vec<Sums>,
    pub file_scores: Vec<f32>,
    pub file_scores_of_title: Vec<f32>,
    /// For each of the question's concepts.
    pub words: Vec<Weighed>,
    average_lengths: [f32; FIELDS],
    average_file_length: f32,
    /// The weight of all the question's words.
    pub whole: f32,
}

fn rarity(having: usize, total: usize) -> f32 {
    (1.0 + (total.saturating_sub(having) as f32 + 0.5) / (having as f32 + 0.5)).ln()
}

impl<'a> Scorer<'a> {
    fn new(corpus: &'a Corpus) -> Self {
        let mut starts = vec![0];
        corpus.files.iter().for_each(|(_, file)| starts.push(starts[starts.len() - 1] + file.entries.len()));
        let average = |field: usize| {
            let (sum, count) = corpus
                .files
                .iter()
                .map(|(_, file)| file.totals[field])
                .fold((0.0, 0.0), |all, it| (all.0 + it.0 as f32, all.1 + it.1 as f32));
            (sum + 1.0) / (count + 1.0)
        };
        Self {
            corpus,
            sums: vec![Sums::default(); starts[starts.len() - 1]],
            starts,
            file_scores: vec![0.0; corpus.files.len()],
            file_scores_of_title: vec![0.0; corpus.files.len()],
            average_lengths: std::array::from_fn(average),
            average_file_length: corpus.files.iter().map(|(_, file)| file.length as f32).sum::<f32>()
                / corpus.files.len().max(1) as f32,
            whole: 0.0,
            words: vec![],
        }
    }

    pub fn sums_of(&self, file: usize, entry: usize) -> Sums {
        self.sums[self.starts[file] + entry]
    }

    /// How strongly one entry has a term, from 0 to 1.
    pub fn strength(&self, entry: &Definition, postings: &[Posting]) -> f32 {
        let weighted = |posting: &Posting| {
            let (field, (weight, slope)) = (posting.field as usize, FIELD_WEIGHTS[posting.field as usize]);
            weight * f32::from(posting.count)
                / (1.0 - slope + slope * f32::from(entry.lengths[field]) / self.average_lengths[field])
        };
        let frequency: f32 = postings.iter().map(weighted).sum();
        frequency / (frequency + SATURATION)
    }

    fn file_strength(&self, file: &FileTerms, postings: &[Posting], term: Term) -> f32 {
        let weighted = |it: &Posting| {
            f32::from(it.count)
                * if it.field == Field::Name {
                    IN_DEFINED_NAME
                } else if it.field == Field::Members {
                    0.0
                } else {
                    1.0
                }
        };
        let in_path = file.path_terms.iter().rposition(|&it| it == term).map_or(0.0, |at| {
            if at + file.name_terms >= file.path_terms.len() { IN_FILE_NAME } else { IN_FOLDER_NAME }
        });
        let frequency = postings.iter().map(weighted).sum::<f32>()
            / (1.0 - FILE_LENGTH_SLOPE + FILE_LENGTH_SLOPE * file.length as f32 / self.average_file_length)
            + in_path;
        frequency / (frequency + FILE_SATURATION)
    }

    /// Adds a concept's or a phrase's evidence: for each definition and file, that of the best of its forms.
    fn add(
        &mut self,
        forms: &[(Term, f32)],
        weight: f32,
        known_rarity: Option<f32>,
        concept: Option<&Concept>,
    ) -> Weighed {
        let title_weight = if concept.is_some_and(|it| it.is_in_title) { weight } else { 0.0 };
        let mut worths = vec![];
        let mut best: HashMap<usize, (f32, f32)> = HashMap::new();
        let (mut best_files, mut own_rarity) = (vec![0.0_f32; self.file_scores.len()], None);
        for &(term, form_weight) in forms {
            let found: Vec<_> = self.corpus.files.iter().map(|(_, file)| file.postings(term)).collect();
            let by_entry = |postings: &'a [Posting]| {
                postings.chunk_by(|one, other| one.entry == other.entry).filter(|it| it[0].entry != NO_ENTRY)
            };
            let among_files = rarity(found.iter().filter(|it| !it.is_empty()).count(), found.len());
            let among_entries = rarity(found.iter().map(|it| by_entry(it).count()).sum(), self.sums.len());
            let rarity = known_rarity
                .filter(|_| own_rarity.is_none())
                .unwrap_or(among_entries * (1.0 - RARITY_AMONG_FILES) + among_files * RARITY_AMONG_FILES);
            // A rare synonym of a common word says no more than the word.
            let worth = form_weight * rarity.min(*own_rarity.get_or_insert(rarity));
            worths.push(weight * worth);
            for (index, postings) in found.into_iter().enumerate() {
                let file = &self.corpus.files[index].1;
                best_files[index] = best_files[index].max(worth * self.file_strength(file, postings, term));
                for of_entry in by_entry(postings) {
                    let (entry, is_in_name) = (usize::from(of_entry[0].entry), of_entry[0].field == Field::Name);
                    let so_far = best.entry(self.starts[index] + entry).or_default();
                    *so_far = (
                        so_far.0.max(worth * self.strength(&file.entries[entry], of_entry)),
                        so_far.1.max(if is_in_name { form_weight } else { 0.0 }),
                    );
                }
            }
        }
        for (index, (score, in_name)) in best {
            let sums = &mut self.sums[index];
            sums.text += weight * score;
            sums.of_title += title_weight * score;
            if concept.is_some() {
                sums.covered += weight * (score / COVERING_STRENGTH).min(own_rarity.unwrap_or(0.0));
                sums.name_words += in_name;
            }
        }
        self.file_scores_of_title.iter_mut().zip(&best_files).for_each(|(sum, score)| *sum += title_weight * score);
        self.file_scores.iter_mut().zip(best_files).for_each(|(sum, score)| *sum += weight * score);
        Weighed { worth: weight * own_rarity.unwrap_or(0.0), forms: worths }
    }

    /// A class or function gains from the best of the definitions inside it.
    fn lift_owners(&mut self) {
        for ((_, file), &start) in self.corpus.files.iter().zip(&self.starts) {
            let mut best_inside = vec![0.0_f32; file.entries.len()];
            for (index, entry) in file.entries.iter().enumerate().rev() {
                let text = &mut self.sums[start + index].text;
                *text += OWNER_LIFT * (best_inside[index] - *text / 2.0).max(0.0);
                if let Some(parent) = entry.parent.map(usize::from) {
                    best_inside[parent] = best_inside[parent].max(*text);
                }
            }
        }
    }

    fn read(&mut self, question: &Question) {
        for concept in &question.concepts {
            let (forms, weight) = (
                concept.forms.iter().map(|(term, form)| (*term, form.weight())).collect::<Vec<_>>(),
                (1.0 + (concept.count as f32).ln() / 2.0)
                    * if question.is_report && concept.is_in_title { TITLE_WEIGHT } else { 1.0 },
            );
            let known_rarity = self.corpus.shares.get(&concept.stem).map(|share| 1.0 - share.ln());
            let word = self.add(&forms, weight, known_rarity, Some(concept));
            self.whole += word.worth;
            self.words.push(word);
        }
        for &(phrase, is_quoted) in &question.phrases {
            self.add(&[(phrase, 1.0)], if is_quoted { 1.0 } else { UNQUOTED_PHRASE }, None, None);
        }
    }
}

/// What the names that the question spells out add to a definition, as a share of the best score.
pub fn name_bonus(question: &Question, entry: &Definition) -> f32 {
    let is_named = |name: &str| question.names.iter().any(|asked| asked == name);
    let owner = || entry.qualified_name.rsplit('.').nth(1);
    let by_name =
        if is_named(&entry.name) { NAMED_BONUS * if owner().is_some_and(is_named) { 1.5 } else { 1.0 } } else { 0.0 };
    let near = question.lone_name.as_ref().and_then(|name| {
        distance(name, &entry.name).map(|edits| if *entry.name == **name { 1.5 } else { 1.0 / (1.0 + edits as f32) })
    });
    by_name + near.unwrap_or(0.0)
}

/// The same for its file, as the question's `rank`th place.
fn place_bonus(entry: &Definition, rank: usize, line: Option<usize>) -> f32 {
    let is_at_line =
        line.is_some_and(|line| (entry.start_line..=entry.end_line).contains(&line)) && !entry.kind.is_type();
    (FILE_BONUS + if is_at_line { LINE_BONUS } else { 0.0 }) / (1.0 + rank as f32 / 2.0)
}

/// How likely a definition of its kind and size is to be what anybody asks for.
fn prior(entry: &Definition) -> f32 {
    let by_kind = match entry.kind {
        _ if entry.is_prototype => 0.7,
        _ if matches!(&*entry.name, "constructor" | "__init__" | "initialize" | "__construct") => 0.85,
        Kind::Function | Kind::Method => 1.0,
        Kind::Class | Kind::Struct => 0.95,
        _ => 0.8,
    };
    let lines = (entry.end_line + 1 - entry.line).min(60) as f32;
    by_kind
        * if entry.is_local { 0.9 } else { 1.0 }
        * if entry.name.starts_with('_') { 0.97 } else { 1.0 }
        * (1.0 + 0.05 * lines.ln())
}

/// Every definition that has something of the question, the best first.
pub fn first_pass<'a>(corpus: &'a Corpus, question: &Question) -> (Vec<Ranked>, Scorer<'a>) {
    let mut scorer = Scorer::new(corpus);
    scorer.read(question);
    scorer.lift_owners();
    let (mut ranked, mut bonuses) = (vec![], vec![]);
    let is_known = |place: &&Place| corpus.files.iter().any(|(path, _)| shared_ending(&place.path, path.shown()) > 0);
    let places: Vec<_> = question.places.iter().filter(is_known).collect();
    for (file, (path, terms)) in corpus.files.iter().enumerate() {
        let is_secondary = is_secondary(path.shown());
        let frames: Vec<_> =
            places.iter().enumerate().filter(|(_, place)| shared_ending(&place.path, path.shown()) > 0).collect();
        let wants_tests = question.asks_for_tests();
        for (index, entry) in terms.entries.iter().enumerate() {
            let sums = scorer.sums_of(file, index);
            let at_frames = frames.iter().map(|(rank, place)| place_bonus(entry, *rank, place.line));
            let by_place = at_frames.fold(0.0, f32::max);
            let bonus = name_bonus(question, entry) + by_place;
            if sums.text > 0.0 || bonus > 0.0 {
                let evidence = sums.text * (1.0 + NAME_SHARE_WEIGHT * sums.name_share(entry))
                    + COVERAGE_WEIGHT * sums.covered
                    + FILE_WEIGHT * scorer.file_scores[file];
                let is_secondary = is_secondary || entry.qualified_name.starts_with("tests.");
                let standing = if is_secondary && !wants_tests { SECONDARY } else { 1.0 };
                ranked.push(Ranked {
                    file,
                    entry: index,
                    score: evidence * prior(entry) * standing,
                    by_place,
                    is_secondary,
                });
                bonuses.push(bonus * standing);
            }
        }
    }
    let best = ranked.iter().map(|it| it.score).fold(1.0, f32::max);
    ranked.iter_mut().zip(bonuses).for_each(|(it, bonus)| it.score = it.score / best + bonus);
    ranked.sort_by(|one, other| other.score.total_cmp(&one.score));
    (ranked, scorer)
}
