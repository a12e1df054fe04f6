//! The way to have text parsed. It does not know where that happens.

use base::deadline::Deadline;
use base::error::{Code, Error};
use base::text::Span;
use documents::job::{Edit, Edited};
use documents::output::{Extracted, Failure, Selection};
use serde::de::DeserializeOwned;

use super::facts::FileFacts;
use super::language::Language;
use super::outline::Outline;
use super::shell::Words;
use super::structural::Matches;
use super::task::{ParseJob, Task};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ParseFailure {
    Crashed,
    /// The fault is in Rust code, and not in a grammar's scanner.
    Panicked,
    /// It took far longer than any real file of its size does.
    Hung,
    /// The caller's own deadline passed.
    OutOfTime,
    /// No parser could be started, and why.
    Unavailable(String),
}

impl ParseFailure {
    pub fn to_error(&self, subject: impl std::fmt::Display) -> Error {
        let (code, what) = match self {
            Self::Crashed => (Code::Unsupported, "could not be parsed: the parser crashed on it".to_owned()),
            Self::Panicked => (Code::Internal, "could not be parsed: the parser hit a bug in mcp-files-rs".to_owned()),
            Self::Hung | Self::OutOfTime => (Code::TimedOut, "could not be parsed in time".to_owned()),
            Self::Unavailable(why) => (Code::Unavailable, format!("could not be parsed: {why}")),
        };
        Error::new(code, format!("{subject} {what}."))
    }
}

/// Has [`super::task::perform`] run on a request.
pub trait Runner: Sync {
    fn run(&self, request: Vec<u8>, deadline: &Deadline) -> Result<Vec<u8>, ParseFailure>;
}

#[derive(Clone, Copy)]
pub struct Parser<'a> {
    pub runner: &'a dyn Runner,
    pub deadline: &'a Deadline,
}

impl Parser<'_> {
    fn run<Output: DeserializeOwned>(self, task: Task, text: &str) -> Result<Output, ParseFailure> {
        self.run_on(ParseJob { task, text }, &[])
    }

    fn run_on<Output: DeserializeOwned>(self, request: ParseJob, document: &[u8]) -> Result<Output, ParseFailure> {
        let mut request = postcard::to_stdvec(&request).map_err(|_| ParseFailure::Crashed)?;
        request.extend(document);
        postcard::from_bytes(&self.runner.run(request, self.deadline)?).map_err(|_| ParseFailure::Crashed)
    }

    pub fn outline(self, language: Language, text: &str) -> Result<Outline, ParseFailure> {
        self.outline_around(language, text, None).map(|(outline, _)| outline)
    }

    /// An outline that is right at least `around` those offsets, and whether it lacks the rest.
    pub fn outline_around(
        self,
        language: Language,
        text: &str,
        around: Option<Vec<usize>>,
    ) -> Result<(Outline, bool), ParseFailure> {
        self.run(Task::Outline { language, around }, text)
    }

    /// For a language that `can_skim`: its outline, which may lack the syntax errors inside functions.
    pub fn skim(self, language: Language, text: &str) -> Result<Outline, ParseFailure> {
        self.run(Task::Skim { language }, text)
    }

    pub fn facts(self, language: Language, text: &str) -> Result<FileFacts, ParseFailure> {
        self.run(Task::Facts { language }, text)
    }

    /// Each alias in a Vite or webpack config, with the path that it stands for.
    pub fn import_aliases(self, config: &str) -> Result<Vec<(String, String)>, ParseFailure> {
        self.run(Task::ImportAliases, config)
    }

    /// `name` is the document's, for an error.
    pub fn extract(self, name: &str, document: &[u8], selection: &Selection) -> Result<Extracted, Error> {
        self.run_on_document(name, Task::Extract(selection.clone()), document)
    }

    pub fn edit_document(self, name: &str, document: &[u8], edit: Edit) -> Result<Edited, Error> {
        self.run_on_document(name, Task::EditDocument(edit), document)
    }

    fn run_on_document<Output: DeserializeOwned>(
        self,
        name: &str,
        task: Task,
        document: &[u8],
    ) -> Result<Output, Error> {
        let outcome: Result<Output, Failure> = self
            .run_on(ParseJob { task, text: "" }, document)
            .map_err(|failure| failure.to_error(name).remark("It may be damaged, or too large once unpacked."))?;
        outcome.map_err(|failure| failure.to_error(name))
    }

    /// Whether a code pattern is one whole piece of code in this language.
    pub fn is_pattern(self, language: Language, pattern: &str) -> Result<bool, ParseFailure> {
        self.run(Task::CheckPattern { language }, pattern)
    }

    /// `None` if the text is nested too deeply.
    pub fn matches(self, language: Language, pattern: &str, text: &str) -> Result<Option<Matches>, ParseFailure> {
        self.run(Task::Match { language, pattern: pattern.to_owned() }, text)
    }

    /// For each span, whether it is exactly one node of the text.
    pub fn are_nodes(self, language: Language, text: &str, spans: Vec<Span>) -> Result<Vec<bool>, ParseFailure> {
        self.run(Task::AreNodes { language, spans }, text)
    }

    /// The commands that a shell line would run. `is_posix` is false for cmd and PowerShell.
    pub fn commands(self, line: &str, is_posix: bool) -> Result<Vec<Words>, ParseFailure> {
        self.run(Task::Commands { is_posix }, line)
    }
}
