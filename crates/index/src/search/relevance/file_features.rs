//! What the model knows of the file that a definition is in.

use std::collections::{BTreeSet, HashMap};

use base::text::terms::Term;

use super::corpus::Corpus;
use super::model::Features;
use super::question::Question;
use super::score::Scorer;
use crate::catalog::FileTerms;
use crate::search::ranking::{is_secondary, is_test};

const BEST_TEST_FILES: usize = 5;
/// Such a file goes by its folder's name.
const FOLDER_MODULES: [&str; 3] = ["__init__", "mod", "index"];

pub struct FileEvidence<'a> {
    corpus: &'a Corpus,
    question: &'a Question,
    /// For each of the question's identifiers, the source files that define it.
    definers: HashMap<&'a str, BTreeSet<usize>>,
    /// What the question writes as code, each with its rarity among files.
    names: Vec<(Term, f32)>,
    /// The test files that fit the question best, by their titles too.
    tests: Vec<&'a FileTerms>,
}

fn has(file: &FileTerms, term: Term) -> bool {
    !file.postings(term).is_empty()
}

impl<'a> FileEvidence<'a> {
    pub fn new(corpus: &'a Corpus, question: &'a Question, scorer: &Scorer) -> Self {
        let (mut definers, mut tests) = (HashMap::<_, BTreeSet<_>>::new(), vec![]);
        for (index, (path, file)) in corpus.files.iter().enumerate() {
            if is_test(path.shown()) {
                tests.push((scorer.file_scores[index], &**file));
            } else if !is_secondary(path.shown()) {
                let named = file.entries.iter().filter(|it| question.spellings.contains_key(&*it.name));
                named.for_each(|entry| _ = definers.entry(&*entry.name).or_default().insert(index));
            }
        }
        tests.sort_by(|one, other| other.0.total_cmp(&one.0));
        let with_rarity = |name: &String| {
            let term = Term::of_identifier(name);
            let holders = corpus.files.iter().filter(|(_, file)| has(file, term)).count();
            (term, (1.0 + holders as f32).sqrt().recip())
        };
        let tests = tests.into_iter().take(BEST_TEST_FILES).map(|(_, file)| file).collect();
        Self { corpus, question, definers, names: question.names.iter().map(with_rarity).collect(), tests }
    }

    /// 1 if the best test file uses the name, and less for a later one.
    pub fn in_tests(&self, name: Term) -> f32 {
        self.tests.iter().position(|file| has(file, name)).map_or(0.0, |place| (1.0 + place as f32).recip())
    }

    /// How many of the identifiers that pass a file defines. One that several files define is shared among them.
    fn defined(&self, file: usize, passes: impl Fn(&str) -> bool) -> f32 {
        let own = self.definers.iter().filter(|(name, files)| passes(name) && files.contains(&file));
        own.map(|(_, files)| (files.len() as f32).recip()).sum::<f32>().ln_1p()
    }

    pub fn features(&self, index: usize) -> Features {
        let (question, (path, file)) = (self.question, &self.corpus.files[index]);
        let is_code = |name: &str| question.spells(name) || name.starts_with(char::is_uppercase);
        let module = path.shown().rsplit_once('.').map_or(path.shown(), |(module, _)| module);
        let steps: Vec<_> = module.rsplit('/').skip_while(|name| FOLDER_MODULES.contains(name)).collect();
        let has_step = |at: usize| match steps.get(at..at + 2) {
            Some([inner, outer]) => question.module_steps.contains(&(outer.to_string(), inner.to_string())).into(),
            _ => 0.0,
        };
        let phrases = question.phrases.iter().filter(|(term, _)| has(file, *term)).count();
        let names: f32 = self.names.iter().filter(|(term, _)| has(file, *term)).map(|(_, rarity)| rarity).sum();
        vec![
            ("defines_named", self.defined(index, is_code)),
            ("defines_title", self.defined(index, |name| is_code(name) && question.has_in_title(name))),
            ("defines_word", self.defined(index, |name| !is_code(name))),
            ("module_named", has_step(0)),
            ("package_named", has_step(1)),
            ("file_phrases", phrases as f32 / question.phrases.len().max(1) as f32),
            ("file_names", names.ln_1p()),
        ]
    }
}
