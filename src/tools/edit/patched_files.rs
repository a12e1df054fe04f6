//! Applies a patch's parts one after the other to drafts of their files, and makes one change of them all.

use base::error::{Error, Result, fail};
use base::text::encoding::TextEncoding;
use base::text::lines::{Lines, is_blank};
use edit::document::Document;
use edit::patch::file_patch::{FilePatch, Operation};
use edit::patch::hunk::Side;
use edit::patch::place;
use encoding_rs::UTF_8;
use store::commit::plan::{check_writable, is_on_same_device};
use store::commit::rights::Rights;
use store::commit::workspace_edit::{Move, MoveMethod, Rewrite, WorkspaceEdit, read_for_edit};
use store::fs::paths::Resolved;

use crate::reply::Reply;
use crate::session::call::Call;
use crate::tools::change::{Change, Changed};

/// A file as the parts so far leave it.
#[derive(Default)]
struct Draft {
    /// `None` once it is deleted.
    path: Option<Resolved>,
    /// Where it is on the disk. `None` for a new one.
    origin: Option<Resolved>,
    /// Both are `None` until its text is needed, so that a binary file can be moved or deleted.
    before: Option<Document>,
    after: Option<Document>,
    /// The file that it is a copy of.
    original: Option<Resolved>,
    is_executable: Option<bool>,
}

impl Draft {
    fn document(&mut self, change: &Change) -> Result<&mut Document> {
        if let Some(origin) = self.origin.as_ref().filter(|_| self.after.is_none()) {
            self.before = Some(change.read(origin)?);
            self.after.clone_from(&self.before);
        }
        Ok(self.after.get_or_insert(Document::new("", TextEncoding::UTF8)?))
    }
}

struct Drafts<'a> {
    call: &'a Call,
    change: &'a Change<'a>,
    all: Vec<Draft>,
    remarks: &'a mut Vec<String>,
}

/// The paths that a part names. An edit goes through a link, and a move or a deletion takes the link itself.
fn paths_of(call: &Call, part: &FilePatch) -> Result<(Resolved, Option<Resolved>)> {
    let resolver = call.resolver();
    Ok(match &part.operation {
        Operation::Edit => (resolver.resolve(&part.path)?, None),
        Operation::Copy { to } => (resolver.resolve(&part.path)?, Some(resolver.resolve_entry(to)?)),
        Operation::Move { to } => (resolver.resolve_entry(&part.path)?, Some(resolver.resolve_entry(to)?)),
        Operation::Create | Operation::Delete => (resolver.resolve_entry(&part.path)?, None),
    })
}

pub fn apply(call: &Call, change: &Change, parts: &[FilePatch]) -> Result<Reply<Changed>> {
    let paths = parts.iter().map(|part| paths_of(call, part)).collect::<Result<Vec<_>>>()?;
    change.wait_for(paths.iter().flat_map(|(path, to)| std::iter::once(path).chain(to)))?;
    change.apply(|remarks| {
        let mut drafts = Drafts { call, change, all: vec![], remarks };
        for (part, (path, to)) in parts.iter().zip(&paths) {
            drafts.apply(part, path, to.as_ref())?;
        }
        drafts.into_edit()
    })
}

impl Drafts<'_> {
    fn position(&self, path: &Resolved) -> Option<usize> {
        self.all.iter().position(|draft| draft.path.as_ref() == Some(path))
    }

    fn has_left(&self, path: &Resolved) -> bool {
        self.all.iter().any(|draft| draft.origin.as_ref() == Some(path) && draft.path != draft.origin)
    }

    fn existing(&mut self, path: &Resolved) -> Result<usize> {
        if let Some(index) = self.position(path) {
            return Ok(index);
        }
        if self.has_left(path) {
            return Err(Error::missing_file(path).remark("An earlier part of the patch moves or deletes it."));
        }
        if path.real().symlink_metadata().map_err(|error| path.error("read", &error))?.is_dir() {
            fail!(InvalidArgument, "{path} is a folder, and a patch changes files only.");
        }
        self.all.push(Draft { path: Some(path.clone()), origin: Some(path.clone()), ..Draft::default() });
        Ok(self.all.len() - 1)
    }

    fn check_free(&self, path: &Resolved) -> Result<()> {
        if self.position(path).is_some() || !self.has_left(path) && path.real().symlink_metadata().is_ok() {
            fail!(
                AlreadyExists,
                "The patch makes {path}, which exists, so nothing was changed. Patch it, or delete it first."
            );
        }
        Ok(())
    }

    fn create(&mut self, path: &Resolved, original: Option<&Resolved>) -> Result<usize> {
        self.check_free(path)?;
        let after = original.map(|original| self.change.read(original)).transpose()?;
        self.all.push(Draft { path: Some(path.clone()), after, original: original.cloned(), ..Draft::default() });
        Ok(self.all.len() - 1)
    }

    fn apply(&mut self, part: &FilePatch, path: &Resolved, to: Option<&Resolved>) -> Result<()> {
        let index = match (&part.operation, to) {
            (Operation::Create, _) => self.create(path, None)?,
            // Git copies a file as it was before the whole patch.
            (Operation::Copy { .. }, Some(to)) => self.create(to, Some(path))?,
            _ => self.existing(path)?,
        };
        if !part.hunks.is_empty() || part.operation == Operation::Create {
            if path.real().is_symlink() && part.operation != Operation::Create {
                fail!(Unsupported, "{path} is a link. Patch the file that it leads to.");
            }
            self.edit(index, part, path)?;
        }
        match (&part.operation, to) {
            (Operation::Delete, _) => {
                check_writable(path.real(), path.shown())?;
                if !part.hunks.is_empty() && !is_blank(&self.all[index].document(self.change)?.text) {
                    fail!(Conflict, "{path} holds more than the lines that the patch deletes, so nothing was changed.");
                }
                self.all[index].path = None;
            }
            (Operation::Move { .. }, Some(to)) if to != path => {
                self.check_free(to)?;
                self.all[index].path = Some(to.clone());
            }
            _ => {}
        }
        self.all[index].is_executable = part.becomes_executable.or(self.all[index].is_executable);
        Ok(())
    }

    fn edit(&mut self, index: usize, part: &FilePatch, path: &Resolved) -> Result<()> {
        let document = self.all[index].document(self.change)?;
        if part.operation == Operation::Create {
            let lines = part.hunks.iter().flat_map(|hunk| hunk.side(Side::New));
            let text: String = lines.flat_map(|line| [line.text, if line.is_terminated { "\n" } else { "" }]).collect();
            *document =
                Document::of_new_file(path.real(), &text).map_err(|error| error.prefixed(format!("{path}: ")))?;
            return Ok(());
        }
        let strings = self.change.strings_in(path, &document.text);
        let edit = place::plan(&Lines::new(&document.text), path.shown(), &part.hunks, strings, &self.call.deadline)?;
        self.remarks.extend(edit.remarks);
        *document = document.apply(edit.splices).map_err(|error| error.prefixed(format!("{path}: ")))?;

        let [had_mark, has_bom] = [Side::Old, Side::New].map(|side| part.hunks[0].has_byte_order_mark(side));
        if had_mark != has_bom && document.encoding.charset == UTF_8 {
            let encoding = TextEncoding { has_bom, ..document.encoding };
            document.bytes.splice(..document.encoding.bom().len(), encoding.bom().iter().copied());
            document.encoding = encoding;
        }
        Ok(())
    }

    /// A file keeps its identity through a move, unless another takes its place. Then the bytes move.
    fn into_edit(mut self) -> Result<WorkspaceEdit> {
        let (mut edit, mut written, mut left) = (WorkspaceEdit::default(), vec![], vec![]);
        let is_taken: Vec<_> = self
            .all
            .iter()
            .map(|it| it.origin.as_ref().is_some_and(|origin| self.position(origin).is_some()))
            .collect();
        for (mut draft, is_taken) in std::mem::take(&mut self.all).into_iter().zip(is_taken) {
            match (draft.origin.clone(), draft.path.clone()) {
                (Some(from), Some(to))
                    if from == to
                        || !is_taken
                            && to.real().symlink_metadata().is_err()
                            && is_on_same_device(from.real(), to.real()) =>
                {
                    let is_executable = draft.is_executable;
                    edit.rights.extend(is_executable.map(|_| Rights { path: from.clone(), like: None, is_executable }));
                    edit.rewrites.extend(draft.after.map(|after| Rewrite::new(&from, draft.before, after)));
                    edit.moves.extend((from != to).then_some(Move { from, to, method: MoveMethod::Rename }));
                }
                (origin, path) => {
                    if let Some(path) = path {
                        let (like, is_executable) = (origin.clone().or(draft.original.take()), draft.is_executable);
                        let has_rights = like.is_some() || is_executable.is_some();
                        edit.rights.extend(has_rights.then(|| Rights { path: path.clone(), like, is_executable }));
                        written.push((path, draft.document(self.change)?.clone()));
                    }
                    left.extend(origin.filter(|_| !is_taken));
                }
            }
        }
        for (path, after) in written {
            let before = path.real().exists().then(|| read_for_edit(&path)).transpose()?;
            edit.rewrites.push(Rewrite::new(&path, before, after));
        }
        edit.deletions = left;
        Ok(edit)
    }
}
