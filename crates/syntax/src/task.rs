//! Every piece of work that runs a parser on users' text. A grammar's C scanner can abort or spin, and oxc can
//! overflow its stack, so the server sends these to a helper process.

use base::text::Span;
use documents::job;
use documents::output::Selection;
use serde::{Deserialize, Serialize};

use super::language::Language;
use super::languages::javascript::aliases::import_aliases;
use super::structural::{CodePattern, are_nodes};
use super::{outliner, shell};

#[derive(Serialize, Deserialize)]
pub enum Task {
    /// With `around`, only the parts that hold those offsets may be parsed.
    Outline {
        language: Language,
        around: Option<Vec<usize>>,
    },
    /// An outline that may lack the syntax errors inside functions.
    Skim {
        language: Language,
    },
    Facts {
        language: Language,
    },
    /// The text is a bundler's config.
    ImportAliases,
    /// The text is a code pattern.
    CheckPattern {
        language: Language,
    },
    Match {
        language: Language,
        pattern: String,
    },
    AreNodes {
        language: Language,
        spans: Vec<Span>,
    },
    Commands {
        is_posix: bool,
    },
    /// Of the document whose bytes follow the request.
    Extract(Selection),
    /// Of the document whose bytes follow the request.
    EditDocument(job::Edit),
}

#[derive(Serialize, Deserialize)]
pub struct ParseJob<'a> {
    pub task: Task,
    pub text: &'a str,
}

/// Takes a serialised [`ParseJob`], and gives its serialised result. `None` if it is not one.
pub fn perform(request: &[u8]) -> Option<Vec<u8>> {
    let (ParseJob { task, text }, document) = postcard::take_from_bytes(request).ok()?;
    match task {
        Task::Outline { language, around } => {
            let partial = around.and_then(|hits| outliner::outline_around(language, text, &hits));
            let is_partial = partial.is_some();
            postcard::to_stdvec(&(partial.unwrap_or_else(|| outliner::outline(language, text)), is_partial))
        }
        Task::Skim { language } => postcard::to_stdvec(&outliner::skim(language, text)),
        Task::Facts { language } => postcard::to_stdvec(&outliner::facts(language, text)),
        Task::ImportAliases => postcard::to_stdvec(&import_aliases(text)),
        Task::CheckPattern { language } => postcard::to_stdvec(&CodePattern::new(text, language).is_some()),
        Task::Match { language, pattern } => postcard::to_stdvec(&CodePattern::new(&pattern, language)?.find(text)),
        Task::AreNodes { language, spans } => postcard::to_stdvec(&are_nodes(language, text, &spans)?),
        Task::Extract(selection) => postcard::to_stdvec(&job::extract(document, &selection)),
        Task::EditDocument(edit) => postcard::to_stdvec(&job::edit(document, &edit)),
        Task::Commands { is_posix } => postcard::to_stdvec(&shell::commands(text, is_posix)),
    }
    .ok()
}
