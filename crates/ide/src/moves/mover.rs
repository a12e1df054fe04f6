//! The state of one move of definitions.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use base::error::{Code, Error, Result};
use base::text::Span;
use project::paths::{folder_of, joined, relative};
use semantics::analyzer::Analyzer;
use store::fs::paths::Resolved;
use syntax::names::model::FILE_SCOPE;

use super::carried::Piece;
use super::cycles::Edge;
use super::needs::Need;
use super::syntax::Moved;
use crate::check::draft::Draft;
use crate::moves::import_edits::ImportEdits;
use crate::moves::syntax::Import;

pub fn refusal(why: impl std::fmt::Display) -> Error {
    Error::new(Code::Unsupported, format!("Nothing was moved: {why}."))
}

pub struct Mover<'a> {
    pub(super) analyzer: &'a Analyzer<'a>,
    pub(super) from: &'a Path,
    pub(super) to: &'a Resolved,
    /// The definitions that were named.
    pub(super) moved: Vec<Moved<'a>>,
    pub(super) source: ImportEdits<'a>,
    /// `None` for a file that is yet to be made.
    pub(super) destination: Option<ImportEdits<'a>>,
    /// Those definitions and their private helpers.
    pub(super) pieces: Vec<Piece<'a>>,
    /// The conditional imports that they need, which both files get.
    pub(super) copied: Vec<Span>,
    /// What the pieces use, and what the rest of their file does.
    pub(super) inside: BTreeMap<String, Need>,
    pub(super) outside: BTreeMap<String, Need>,
    /// The imports that go with them, and those that are only for a type checker.
    pub(super) brought: Vec<Import>,
    pub(super) guarded: Vec<Import>,
    /// The names that they take from their old file, and those that it takes from the new one.
    pub(super) left_behind: Vec<String>,
    pub(super) taken_back: Vec<String>,
    /// The specifiers whose style a new one follows, each with where it leads.
    pub(super) examples: Vec<(&'a str, PathBuf)>,
    /// The imports between modules that the move makes, and those that it ends.
    pub(super) new_edges: Vec<Edge>,
    pub(super) dropped_edges: Vec<Edge>,
    pub(super) draft: Draft,
}

impl Mover<'_> {
    pub(super) fn carries(&self, name: &str) -> bool {
        self.pieces.iter().any(|piece| piece.name == name)
    }

    pub(super) fn is_inside(&self, offset: usize) -> bool {
        self.pieces.iter().any(|piece| piece.span.contains(&offset))
    }

    /// Whether a name must be exported before another file can import it.
    pub(super) fn has_exports(&self) -> bool {
        self.source.file.names.exports != FILE_SCOPE
    }

    pub(super) fn specifier(&self, importer: &Path, target: &Path) -> Result<String> {
        let found = self.source.syntax.specifier(self.analyzer, &self.examples, importer, target);
        found.ok_or_else(|| refusal(format!("no import can name {}", self.analyzer.show(target))))
    }

    /// One of the old file's specifiers, as the new file must spell it.
    pub(super) fn respelled(&self, written: &str, target: Option<&Path>) -> Result<String> {
        let (old_folder, folder) = (folder_of(self.from), folder_of(self.to.real()));
        match target {
            _ if !written.starts_with('.') || old_folder == folder => Some(written.to_owned()),
            _ if self.has_exports() => Some(relative(folder, &joined(old_folder, written))),
            target => target.and_then(|target| self.source.syntax.respell(written, target, self.to.real(), target)),
        }
        .ok_or_else(|| refusal(format!("its import of {written} cannot be spelled from the new file")))
    }
}
