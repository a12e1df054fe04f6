//! The state of one definition's move.

use std::collections::BTreeMap;
use std::path::Path;

use super::cycles::Edge;
use super::import_edits::{Import, ImportEdits};
use super::needs::Need;
use super::specifiers;
use super::users::Moved;
use base::error::{Code, Error, Result};
use base::text::Span;
use semantics::analyzer::Analyzer;
use syntax::language::Language;

pub fn refusal(why: String) -> Error {
    Error::new(Code::Unsupported, format!("Nothing was moved: {why}."))
}

pub struct Mover<'a> {
    pub analyzer: &'a Analyzer<'a>,
    pub moved: Moved<'a>,
    pub source: ImportEdits<'a>,
    /// `None` for a file that is yet to be made.
    pub destination: Option<ImportEdits<'a>>,
    /// Of the definition and its overloads, with their comments.
    pub spans: Vec<Span>,
    /// What the definition uses, and what the rest of its file does.
    pub inside: BTreeMap<String, Need>,
    pub outside: BTreeMap<String, Need>,
    /// The imports that go with it, and those of them that Python makes only for a type checker.
    pub brought: Vec<Import>,
    pub guarded: Vec<Import>,
    /// The names that it takes from its old file.
    pub left_behind: Vec<String>,
    /// The imports between modules that the move makes, and those that it ends.
    pub new_edges: Vec<Edge>,
    pub dropped_edges: Vec<Edge>,
}

impl Mover<'_> {
    pub fn is_python(&self) -> bool {
        self.source.file.language == Language::Python
    }

    pub fn specifier(&self, importer: &Path, target: &Path) -> Result<String> {
        let found = self.source.specifier_for(self.analyzer, importer, target);
        found.ok_or_else(|| {
            refusal(format!("no import can name {}", self.analyzer.files.search.scope.resolver.show(target)))
        })
    }

    pub fn respelled(&self, written: &str, target: Option<&Path>) -> Result<String> {
        let (old_folder, folder) =
            (self.moved.from.parent().unwrap_or(self.moved.from), self.moved.to.parent().unwrap_or(self.moved.to));
        match target {
            _ if !written.starts_with('.') || old_folder == folder => Ok(written.to_owned()),
            Some(target) if self.is_python() => specifiers::python(written, target, self.moved.to, target).ok_or(()),
            None if self.is_python() => Err(()),
            _ => Ok(specifiers::relative(folder, &specifiers::joined(old_folder, written))),
        }
        .map_err(|()| refusal(format!("its import of {written} cannot be spelled from the new file")))
    }
}
