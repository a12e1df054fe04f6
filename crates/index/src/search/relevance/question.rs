//! What a question asks for: its words with their other forms, and the names and places that it spells out.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use base::text::terms::{Term, identifiers, is_stop_word, stem, words};
use regex::Regex;
use syntax::language::Language;

use super::long_query::{ERROR_MESSAGE, by_importance, closing_names, condensed, title_of};
use super::thesaurus::{related, synonyms};

/// A longer question has words enough of its own.
const MAX_CONCEPTS_TO_WIDEN: usize = 30;
/// Of a long report, the first so many different words count.
const MAX_CONCEPTS: usize = 150;
const MAX_PHRASES: usize = 200;
const MAX_NAMES: usize = 60;
const TYPE_WORDS: [&str; 6] = [" class", " struct", " type", " interface", " enum", " trait"];
/// With no more words than this beside a name, a question is about that name.
const MAX_WORDS_BESIDE_SUBJECT: usize = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Own,
    Synonym,
    /// Its first letters, as code abbreviates.
    Abbreviation,
    /// It and its neighbour as one word.
    Compound,
    /// Near in meaning, with its place among those.
    Related(u8),
}

impl Form {
    /// What it is worth beside the word itself.
    pub fn weight(self) -> f32 {
        match self {
            Self::Own => 1.0,
            Self::Compound => 0.9,
            Self::Synonym => 0.55,
            Self::Abbreviation => 0.4,
            Self::Related(place) => 0.4 - 0.025 * f32::from(place),
        }
    }
}

/// One word of the question, with the terms that may stand for it.
pub struct Concept {
    pub word: String,
    pub stem: String,
    pub forms: Vec<(Term, Form)>,
    pub count: usize,
    /// It is in the query's title.
    pub is_in_title: bool,
}

/// A file that the question names, as a stack trace does.
pub struct Place {
    pub path: String,
    pub line: Option<usize>,
}

#[derive(Default)]
pub struct Question {
    pub concepts: Vec<Concept>,
    /// Pairs of words that follow each other, and whether they are quoted.
    pub phrases: Vec<(Term, bool)>,
    /// What is written as code: `snake_case`, `camelCase`, `a.b`, or in backticks.
    pub names: Vec<String>,
    /// Every identifier as it is written, and whether it is in the title.
    pub spellings: HashMap<String, bool>,
    /// The neighbours in each path of modules, as in `db.models`.
    pub module_steps: HashSet<(String, String)>,
    /// The likeliest first.
    pub places: Vec<Place>,
    /// What a log names at its end, the likeliest first.
    pub closing_names: Vec<String>,
    /// It is one identifier, which may be misremembered.
    pub lone_name: Option<String>,
    /// Some of the middle of a long query was left out.
    pub is_cut: bool,
    /// It has several lines, as a bug report or a log has.
    pub is_report: bool,
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

fn concept(word: &str) -> Concept {
    let own = stem(word);
    let synonyms = synonyms(&own).iter().map(|it| (Term::of_stem(it), Form::Synonym));
    let starts = (4..=6).filter(|length| word.len() > length + 1).filter_map(|length| word.get(..length));
    let mut forms: Vec<_> = [(Term::of_stem(&own), Form::Own)]
        .into_iter()
        .chain(synonyms)
        .chain(starts.map(|it| (Term::of_stem(&stem(it)), Form::Abbreviation)))
        .collect();
    let mut seen = HashSet::new();
    forms.retain(|(term, _)| seen.insert(*term));
    Concept { word: word.to_owned(), stem: own, forms, count: 0, is_in_title: false }
}

fn places(text: &str) -> Vec<Place> {
    static PLACE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"([\w@./\\-]*\w\.[a-z]{1,6})\b(?:(?:", line |:|\(|#L)(\d+))?"#));
    let place = |found: regex::Captures| Place {
        path: found[1].replace('\\', "/"),
        line: found.get(2).and_then(|line| line.as_str().parse().ok()),
    };
    let mut all: Vec<_> =
        PLACE.captures_iter(text).map(place).filter(|it| Language::for_path(it.path.as_ref()).is_some()).collect();
    // Python prints the innermost frame last.
    if text.contains("most recent call last") {
        all.reverse();
    }
    all.truncate(MAX_NAMES);
    all
}

impl Question {
    pub fn new(query: &str) -> Self {
        let (text, is_cut) = condensed(query);
        let (places, mut question) = (places(&text), Self::of_words(&text));
        if question.concepts.len() == MAX_CONCEPTS && text.len() < query.len() {
            question = Self::of_words(&by_importance(&text));
        }
        if question.concepts.len() <= MAX_CONCEPTS_TO_WIDEN {
            for Concept { word, forms, .. } in &mut question.concepts {
                let near = (0..).zip(related(word)).map(|(place, stem)| (Term::of_stem(&stem), Form::Related(place)));
                let new: Vec<_> = near.filter(|(term, _)| forms.iter().all(|(known, _)| known != term)).collect();
                forms.extend(new);
            }
        }
        Self { places, is_cut, closing_names: closing_names(&text), ..question }
    }

    fn of_words(text: &str) -> Self {
        static QUOTED: LazyLock<Regex> =
            LazyLock::new(|| pattern(&format!(r#""[^"\n]+"|\B'[^'\n]+'\B|`[^`\n]+`|{ERROR_MESSAGE}"#)));
        static FOLDERS: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:[\w@.:-]*[/\\]){2,}"));

        // The folders of a path on someone's machine say nothing of the code.
        let text = &*FOLDERS.replace_all(text, " ");
        let quoted: Vec<_> = QUOTED.find_iter(text).map(|found| found.range()).collect();
        let (title, is_report) = (title_of(text), text.trim().contains('\n'));
        let mut question = Self { is_report, ..Self::default() };
        let mut last_identifier = "";
        let mut previous: Option<Term> = None;
        let mut last_word = String::new();
        for (offset, identifier) in identifiers(text) {
            let (parts, is_quoted) = (words(identifier), quoted.iter().any(|span| span.contains(&offset)));
            let (before, after) = (&text[..offset], &text[offset + identifier.len()..]);
            let is_dotted = before
                .strip_suffix(['.', ':'])
                .is_some_and(|it| it.ends_with(|last: char| last.is_alphanumeric() || last == ':'));
            let is_type =
                identifier.starts_with(char::is_uppercase) && TYPE_WORDS.iter().any(|it| after.starts_with(it));
            if parts.len() > 1 || is_type || before.ends_with('`') || after.starts_with('(') || is_dotted {
                question.names.push(identifier.to_owned());
            }
            let (is_in_title, before_dot) =
                (title.contains(&offset), std::mem::replace(&mut last_identifier, identifier));
            *question.spellings.entry(identifier.to_owned()).or_default() |= is_in_title;
            question.module_steps.extend(is_dotted.then(|| (before_dot.to_owned(), identifier.to_owned())));
            for word in parts {
                let compound = (Term::of_stem(&stem(&format!("{last_word}{word}"))), Form::Compound);
                let earlier = std::mem::replace(&mut last_word, word.clone());
                if let Some(known) = question.concepts.iter_mut().find(|it| it.word == earlier) {
                    known.forms.push(compound);
                }
                if is_stop_word(&word) {
                    continue;
                }
                let new = concept(&word);
                let term = new.forms[0].0;
                question.phrases.extend(previous.replace(term).map(|before| (before.followed_by(term), is_quoted)));
                let index = question
                    .concepts
                    .iter()
                    .position(|known| known.stem == new.stem)
                    .unwrap_or(question.concepts.len());
                question.concepts.extend((index == question.concepts.len() && index < MAX_CONCEPTS).then_some(new));
                if let Some(own) = question.concepts.get_mut(index) {
                    own.count += 1;
                    own.is_in_title |= is_in_title;
                    own.forms.extend((own.count == 1 && !earlier.is_empty()).then_some(compound));
                }
            }
        }
        let mut seen = HashSet::new();
        question.phrases.retain(|(term, _)| seen.insert(*term) && seen.len() <= MAX_PHRASES);
        question.concepts.iter_mut().for_each(|concept| concept.forms.truncate(40));
        let mut seen = HashSet::new();
        question.names.retain(|name| seen.insert(name.clone()) && seen.len() <= MAX_NAMES);
        question.lone_name =
            identifiers(text).last().filter(|_| !text.trim().contains(' ')).map(|(_, name)| name.to_owned());
        question
    }

    pub fn has_in_title(&self, identifier: &str) -> bool {
        self.spellings.get(identifier) == Some(&true)
    }

    /// Whether it writes `name` as code.
    pub fn spells(&self, name: &str) -> bool {
        self.names.iter().chain(&self.lone_name).any(|it| it == name)
    }

    /// Whether it is a question such as "how does parse_args work".
    pub fn is_about(&self, name: &str) -> bool {
        let is_beside = |concept: &&Concept| !words(name).contains(&concept.word);
        self.spells(name) && self.concepts.iter().filter(is_beside).count() <= MAX_WORDS_BESIDE_SUBJECT
    }

    /// The body of a report often speaks of tests without asking for one.
    pub fn asks_for_tests(&self) -> bool {
        self.concepts.iter().any(|concept| concept.stem == "test" && concept.is_in_title)
    }
}

/// How many names at their ends two paths share, if the shorter one is all of them or they are at least two.
pub fn shared_ending(one: &str, other: &str) -> usize {
    let shared = one.rsplit('/').zip(other.rsplit('/')).take_while(|(one, other)| one == other).count();
    if shared >= 2 || shared == one.split('/').count().min(other.split('/').count()) { shared } else { 0 }
}
