//! What the model knows of each of the first pass's best definitions.

use std::collections::HashMap;

use base::text::terms::Term;
use syntax::outline::Kind;

use super::corpus::Corpus;
use super::file_features::FileEvidence;
use super::model::Features;
use super::question::{Form, Question};
use super::score::{Ranked, Scorer, name_bonus};
use crate::catalog::{Definition, FIELDS, Field, FileTerms, Posting};

/// So many of the best, and of the best tests, are looked at for calls.
const NEIGHBOURS: usize = 15;
/// A name that more files use says nothing of what a test is for.
const MAX_TESTED_USERS: usize = 30;

fn of_entry(file: &FileTerms, term: Term, entry: usize) -> &[Posting] {
    let postings = file.postings(term);
    let rest = &postings[postings.partition_point(|it| usize::from(it.entry) < entry)..];
    &rest[..rest.iter().take_while(|it| usize::from(it.entry) == entry).count()]
}

fn log(count: usize) -> f32 {
    (count as f32).ln_1p()
}

/// The worth of the question's words that a definition has, as shares of the whole question's.
#[derive(Default)]
struct Matches {
    /// As they are written, by field.
    by_field: [f32; FIELDS],
    own: f32,
    /// In another form, where the word itself is not there.
    synonyms: f32,
    related: f32,
    /// In any form, in the name, and in the name, owner or doc.
    in_name: f32,
    in_head: f32,
    rarest: f32,
    in_file: f32,
    in_file_name: f32,
    in_folders: f32,
}

struct Context<'a> {
    corpus: &'a Corpus,
    question: &'a Question,
    scorer: &'a Scorer<'a>,
    best: &'a [Ranked],
}

impl Context<'_> {
    fn entry(&self, it: &Ranked) -> &Definition {
        &self.corpus.files[it.file].1.entries[it.entry]
    }

    fn matches(&self, it: &Ranked) -> Matches {
        let (file, mut all) = (&self.corpus.files[it.file].1, Matches::default());
        let (folders, name) = file.path_terms.split_at(file.path_terms.len() - file.name_terms);
        for (concept, word) in self.question.concepts.iter().zip(&self.scorer.words) {
            let mut one = Matches::default();
            for (&(term, form), worth) in concept.forms.iter().zip(&word.forms) {
                let (postings, worth) = (of_entry(file, term, it.entry), worth / self.scorer.whole.max(f32::EPSILON));
                let raise = |value: &mut f32, applies: bool| *value = value.max(if applies { worth } else { 0.0 });
                let is_own = matches!(form, Form::Own | Form::Compound);
                postings.iter().for_each(|posting| raise(&mut one.by_field[posting.field as usize], is_own));
                raise(&mut one.own, is_own && !postings.is_empty());
                raise(
                    if matches!(form, Form::Related(_)) { &mut one.related } else { &mut one.synonyms },
                    !is_own && !postings.is_empty(),
                );
                raise(&mut one.in_name, postings.iter().any(|it| it.field == Field::Name));
                raise(&mut one.in_head, postings.iter().any(|it| it.field <= Field::Doc));
                raise(&mut one.in_file, is_own && !file.postings(term).is_empty());
                raise(&mut one.in_file_name, name.contains(&term));
                raise(&mut one.in_folders, folders.contains(&term));
            }
            all.add(&one);
        }
        all
    }

    fn calls(&self, caller: &Ranked, callee: &Ranked) -> bool {
        let name = &self.entry(callee).name;
        name.len() > 4
            && self.entry(caller).name != *name
            && !of_entry(&self.corpus.files[caller.file].1, Term::of_identifier(name), caller.entry).is_empty()
    }

    /// The share of these terms that a definition has, and that its name has.
    fn share_of(&self, it: &Ranked, terms: &[Term]) -> (f32, f32) {
        let found: Vec<_> = terms
            .iter()
            .map(|term| of_entry(&self.corpus.files[it.file].1, *term, it.entry))
            .filter(|it| !it.is_empty())
            .collect();
        let share = |count: usize| count as f32 / terms.len().max(1) as f32;
        (share(found.len()), share(found.iter().filter(|it| it[0].field == Field::Name).count()))
    }
}

impl Matches {
    fn add(&mut self, one: &Self) {
        self.by_field.iter_mut().zip(one.by_field).for_each(|(sum, value)| *sum += value);
        self.own += one.own;
        if one.own == 0.0 {
            self.synonyms += one.synonyms;
            self.related += one.related;
        }
        self.in_name += one.in_name;
        self.in_head += one.in_head;
        self.rarest = self.rarest.max(one.own);
        self.in_file += one.in_file;
        self.in_file_name += one.in_file_name;
        self.in_folders += one.in_folders;
    }
}

/// Of the first `count` of `ranked`.
pub(super) fn of_best(
    corpus: &Corpus,
    question: &Question,
    scorer: &Scorer,
    ranked: &[Ranked],
    count: usize,
) -> Vec<Features> {
    let context = Context { corpus, question, scorer, best: &ranked[..count] };
    let best = context.best;
    let most = |value: &dyn Fn(&Ranked) -> f32| best.iter().map(value).fold(f32::EPSILON, f32::max);
    let (top, most_text, most_of_file) = (
        most(&|it| it.score),
        most(&|it| scorer.sums_of(it.file, it.entry).text),
        most(&|it| scorer.file_scores[it.file]),
    );
    let (most_of_title, most_of_title_in_file) =
        (most(&|it| scorer.sums_of(it.file, it.entry).of_title), most(&|it| scorer.file_scores_of_title[it.file]));
    let files = FileEvidence::new(corpus, question, scorer);
    let tests: Vec<_> = ranked.iter().filter(|it| it.is_secondary).take(NEIGHBOURS).collect();
    let phrases = |is_quoted| question.phrases.iter().filter(|it| it.1 == is_quoted).map(|it| it.0).collect::<Vec<_>>();
    let (plain, quoted, names) =
        (phrases(false), phrases(true), question.names.iter().map(|it| Term::of_identifier(it)).collect::<Vec<_>>());
    let matches: Vec<_> = best.iter().map(|it| context.matches(it)).collect();
    let [most_own, most_in_head] = [|it: &Matches| it.own, |it: &Matches| it.in_head]
        .map(|value| matches.iter().map(value).fold(f32::EPSILON, f32::max));
    let (mut users, mut of_files) = (HashMap::new(), HashMap::new());
    let of_one = |(place, (it, found)): (usize, (&Ranked, &Matches))| {
        let (entry, file, sums) = (context.entry(it), &corpus.files[it.file].1, scorer.sums_of(it.file, it.entry));
        let name = Term::of_identifier(&entry.name);
        let users = *users.entry(name).or_insert_with(|| {
            corpus.files.iter().filter(|(_, file)| !file.postings(name).is_empty()).take(50).count()
        });
        let strongest = |is_tied: &dyn Fn(&Ranked) -> bool| {
            best.iter().take(NEIGHBOURS).find(|other| is_tied(other)).map_or(0.0, |other| other.score / top)
        };
        let beside = || best.iter().filter(|other| other.file == it.file && other.entry != it.entry);
        let (flag, length) =
            (|is_set: bool| f32::from(u8::from(is_set)), |field: Field| log(entry.lengths[field as usize].into()));
        let (in_phrases, in_name_phrases) = context.share_of(it, &plain);
        let owners = || entry.qualified_name.rsplit('.').skip(1);
        let own = vec![
            ("first_pass", it.score / top),
            ("place", log(place)),
            ("text", sums.text / most_text),
            ("text_of_whole", sums.text / scorer.whole.max(f32::EPSILON)),
            ("covered", sums.covered / scorer.whole.max(f32::EPSILON)),
            ("name_share", sums.name_share(entry)),
            ("own", found.own),
            ("own_of_best", found.own / most_own),
            ("rarest", found.rarest),
            ("synonyms", found.synonyms),
            ("related", found.related),
            ("in_name", found.in_name),
            ("in_head", found.in_head),
            ("in_head_of_best", found.in_head / most_in_head),
            ("own_in_name", found.by_field[Field::Name as usize]),
            ("own_in_owner", found.by_field[Field::Owner as usize]),
            ("own_in_doc", found.by_field[Field::Doc as usize]),
            ("own_in_signature", found.by_field[Field::Signature as usize]),
            ("own_in_comments", found.by_field[Field::Comment as usize]),
            ("own_in_strings", found.by_field[Field::String as usize]),
            ("own_in_body", found.by_field[Field::Body as usize]),
            ("own_in_members", found.by_field[Field::Members as usize]),
            ("phrases", in_phrases),
            ("phrases_in_name", in_name_phrases),
            ("quoted", context.share_of(it, &quoted).0),
            ("names_used", context.share_of(it, &names).0),
            ("named", name_bonus(question, entry)),
            ("owner_named", flag(owners().any(|owner| question.spells(owner)))),
            ("spelled", flag(question.spellings.contains_key(&*entry.name))),
            ("spelled_in_title", flag(question.has_in_title(&entry.name))),
            ("owner_spelled", flag(owners().any(|owner| question.spellings.contains_key(owner)))),
            ("owner_in_title", flag(owners().any(|owner| question.has_in_title(owner)))),
            ("title", sums.of_title / most_of_title),
            ("title_in_file", scorer.file_scores_of_title[it.file] / most_of_title_in_file),
            ("in_test_file", if users < MAX_TESTED_USERS { files.in_tests(name) } else { 0.0 }),
            ("at_place", it.by_place),
            ("file", scorer.file_scores[it.file] / most_of_file),
            ("in_file", found.in_file),
            ("in_file_name", found.in_file_name),
            ("in_folders", found.in_folders),
            ("best_beside", beside().next().map_or(0.0, |other| other.score / top)),
            ("count_beside", log(beside().count())),
            ("from_caller", strongest(&|other| context.calls(other, it))),
            ("from_callee", strongest(&|other| context.calls(it, other))),
            ("from_test", tests.iter().find(|test| context.calls(test, it)).map_or(0.0, |test| test.score / top)),
            ("users", log(users)),
            ("size_lines", log(entry.end_line + 1 - entry.line)),
            ("size_body", length(Field::Body)),
            ("size_doc", length(Field::Doc)),
            ("size_name", length(Field::Name)),
            ("size_file", log(file.entries.len())),
            ("better_beside", log(beside().filter(|other| other.score > it.score).count())),
            ("is_function", flag(entry.kind.is_callable())),
            ("is_class", flag(matches!(entry.kind, Kind::Class | Kind::Struct))),
            ("is_prototype", flag(entry.is_prototype)),
            ("is_local", flag(entry.is_local)),
            ("is_private", flag(entry.name.starts_with('_'))),
            ("is_secondary", flag(it.is_secondary && !question.asks_for_tests())),
        ];
        [&own[..], of_files.entry(it.file).or_insert_with(|| files.features(it.file))].concat()
    };
    best.iter().zip(&matches).enumerate().map(of_one).collect()
}
