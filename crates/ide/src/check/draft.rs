//! A refactoring while it is planned, and once it is checked.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use base::error::Result;
use base::text::Span;
use base::text::lines::Lines;
use edit::Splice;
use edit::document::Document;
use edit::rewrite::rewrite;
use semantics::files::File;
use store::commit::workspace_edit::{Move, MoveMethod, Rewrite, WorkspaceEdit, read_for_edit};
use store::fs::paths::Resolved;

use crate::check::doubt::{Concern, Doubt};

/// A checked refactoring. With any doubt, it must not be written unless the user says so.
#[derive(Default)]
pub struct Plan {
    pub edit: WorkspaceEdit,
    pub doubts: Vec<Doubt>,
    /// What else the user should know of it.
    pub notes: Vec<String>,
}

/// The names whose meaning a draft may change. Imports are always compared.
#[derive(Clone, Default)]
pub struct Focus {
    /// These words, in every file that has them.
    pub words: BTreeSet<String>,
    /// What a rename turns the first into.
    pub renamed: Option<(String, String)>,
    /// Every bare name in these files.
    pub files: BTreeSet<PathBuf>,
    /// And every member there too.
    pub has_members: bool,
    /// The draft adds code that the user wrote, whose names may not be in scope.
    pub has_users_code: bool,
}

#[derive(Clone)]
pub struct FileEdit {
    pub text: String,
    pub splices: Vec<Splice>,
}

#[derive(Clone, Default)]
pub struct Draft {
    pub edits: BTreeMap<Resolved, FileEdit>,
    /// Each with its text, and the file whose encoding it takes.
    pub created: Vec<(Resolved, String, Resolved)>,
    pub moves: Vec<(Resolved, Resolved)>,
    pub doubts: Vec<Doubt>,
    pub notes: Vec<String>,
    pub focus: Focus,
}

impl Draft {
    /// `text` is the reading of the file that the splices were planned on.
    pub fn edit(&mut self, path: &Resolved, text: &str, splices: impl IntoIterator<Item = Splice>) {
        for splice in splices.into_iter().filter(|splice| text[splice.span.clone()] != splice.text) {
            let file =
                self.edits.entry(path.clone()).or_insert_with(|| FileEdit { text: text.to_owned(), splices: vec![] });
            file.splices.push(splice);
        }
    }

    pub fn replace(&mut self, file: &File, span: Span, text: impl Into<String>) {
        self.edit(&file.path, &file.text, [Splice { span, text: text.into() }]);
    }

    /// Adds text whose line breaks become the file's own.
    pub fn insert(&mut self, file: &File, offset: usize, text: &str) {
        self.edit(&file.path, &file.text, rewrite(&Lines::new(&file.text), offset..offset, text));
    }

    pub fn doubt(&mut self, concern: Concern, file: &File, offset: usize) {
        self.doubts.push(Doubt::at(concern, file, offset));
    }

    /// Whether some of `span` is already being replaced.
    pub fn touches(&self, path: &Resolved, span: &Span) -> bool {
        let mut splices = self.edits.get(path).into_iter().flat_map(|file| &file.splices);
        splices.any(|splice| splice.span.start < span.end && span.start < splice.span.end)
    }

    pub fn places(&self) -> usize {
        self.edits.values().map(|file| file.splices.len()).sum()
    }

    /// Takes in another draft's edits and doubts, and not its moves.
    pub fn absorb(&mut self, other: Self) {
        for (path, file) in other.edits {
            self.edit(&path, &file.text, file.splices);
        }
        self.doubts.extend(other.doubts);
        self.focus.words.extend(other.focus.words);
        self.focus.renamed = other.focus.renamed;
    }

    pub fn to_edit(&self) -> Result<WorkspaceEdit> {
        let mut edit = WorkspaceEdit::default();
        for (path, file) in &self.edits {
            edit.rewrites.push(Rewrite::of_reading(path, &file.text, file.splices.clone())?);
        }
        for (path, text, model) in &self.created {
            edit.rewrites.push(Rewrite::new(path, None, Document::new(text, read_for_edit(model)?.encoding)?));
        }
        edit.moves =
            self.moves.iter().cloned().map(|(from, to)| Move { from, to, method: MoveMethod::Rename }).collect();
        Ok(edit)
    }
}
