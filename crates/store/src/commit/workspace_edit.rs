//! One change to any number of files: edits, creations, moves and deletions, applied and undone as a whole.

use std::path::Path;
use std::time::SystemTime;

use base::error::{Error, Result, fail};
use edit::diff::Diff;
use edit::document::Document;
use edit::{MAX_EDITED_BYTES, Splice};

use super::content::digest;
use super::path_state::PathState;
use super::plan::{Plan, check_writable};
use super::rights::Rights;
use super::step::Step;
use crate::fs::paths::Resolved;
use crate::fs::read::read_document;

/// One text file, before and after.
pub struct Rewrite {
    pub path: Resolved,
    /// `None` for a new file.
    pub before: Option<Document>,
    pub after: Document,
    /// When the file was last modified, as of `before`.
    pub modified: Option<SystemTime>,
    /// The new text is added in place.
    pub is_append: bool,
}

impl Rewrite {
    pub fn new(path: &Resolved, before: Option<Document>, after: Document) -> Self {
        Self { path: path.clone(), before, after, modified: modified(path.real()), is_append: false }
    }

    pub fn of(path: &Resolved, before: Document, splices: Vec<Splice>) -> Result<Self> {
        let after = before.apply(splices).map_err(|error| error.prefixed(format!("{path}: ")))?;
        Ok(Self::new(path, Some(before), after))
    }

    /// For splices that were planned on `planned`, an earlier reading of the file.
    pub fn of_reading(path: &Resolved, planned: &str, splices: Vec<Splice>) -> Result<Self> {
        let document = read_for_edit(path)?;
        if document.text == planned { Self::of(path, document, splices) } else { Err(Error::changed_meanwhile(path)) }
    }

    pub fn changes_bytes(&self) -> bool {
        self.before.as_ref().is_none_or(|before| before.bytes != self.after.bytes)
    }

    pub fn diff(&self) -> Diff<'_> {
        Diff::new(self.before.as_ref().map_or("", |before| &before.text), &self.after.text)
    }
}

pub fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|metadata| metadata.modified()).ok()
}

pub fn read_for_edit(path: &Resolved) -> Result<Document> {
    let document = read_document(path, MAX_EDITED_BYTES, "edit")?;
    check_writable(path.real(), path.shown())?;
    Ok(document)
}

/// A file or folder that goes to another path.
pub struct Move {
    pub from: Resolved,
    pub to: Resolved,
    pub method: MoveMethod,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MoveMethod {
    Rename,
    /// For another device.
    CopyAndDelete,
    /// The source stays.
    Copy,
}

/// Every path is as it is before the change. So a file that is both edited and moved is edited under its old path.
#[derive(Default)]
pub struct WorkspaceEdit {
    /// Edits and creations.
    pub rewrites: Vec<Rewrite>,
    /// Only a rename carries an edit along.
    pub moves: Vec<Move>,
    /// Made first, so a move can take a deleted file's place.
    pub deletions: Vec<Resolved>,
    pub rights: Vec<Rights>,
}

impl From<Vec<Rewrite>> for WorkspaceEdit {
    fn from(rewrites: Vec<Rewrite>) -> Self {
        Self { rewrites, ..Self::default() }
    }
}

impl WorkspaceEdit {
    /// Turns it into steps, in the order in which they can be made.
    pub fn lower(&self, plan: &mut Plan) -> Result<()> {
        for path in &self.deletions {
            plan.remove(path)?;
        }
        for Rewrite { path, before, after, is_append, .. } in &self.rewrites {
            if before.is_none()
                && !plan.force
                && documents::needs_packed_bytes(path.real())
                && !documents::is_packed(&after.bytes, path.real())
            {
                fail!(
                    Unsupported,
                    "{path} is named as a binary document or archive, and no program would open plain text as one. Use .txt, .md or .csv, or write_file with force."
                );
            }
            let before = before.as_ref().map(|before| &before.bytes[..]);
            match before.filter(|_| *is_append).and_then(|before| Some((before, after.bytes.strip_prefix(before)?))) {
                Some((before, added)) => plan.append(path, before, added)?,
                None => plan.write(path, before.map_or(PathState::Missing, PathState::file), &after.bytes)?,
            }
        }
        self.rights.iter().try_for_each(|rights| rights.lower(plan))?;
        for Move { from, to, method } in &self.moves {
            plan.make_parent(to)?;
            let rewrite = self.rewrites.iter().find(|rewrite| rewrite.path == *from);
            match (method, rewrite) {
                (MoveMethod::Rename, Some(rewrite)) => {
                    let (from, to) = (from.real().to_owned(), to.real().to_owned());
                    plan.steps.push(Step::Move { from, to, digest: Some(digest(&rewrite.after.bytes)) });
                }
                (MoveMethod::Rename, None) => plan.rename(from, to.real()),
                (MoveMethod::Copy, _) => plan.copy(from, to, false)?,
                (MoveMethod::CopyAndDelete, _) => {
                    plan.copy(from, to, true)?;
                    plan.remove(from)?;
                }
            }
        }
        Ok(())
    }
}
