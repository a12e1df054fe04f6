//! A change as a list of steps, and what no change may do.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use base::deadline::Deadline;
use base::error::{Code, Error, Result, fail};
use base::text::reply::size;

use super::access::{self, Access};
use super::append::Tail;
use super::content::Content;
use super::history::MAX_WORKSPACE_BYTES;
use super::path_state::{self, PathState};
use super::record::Summary;
use super::step::Step;
use crate::fs::paths::{Resolved, Resolver};
use crate::fs::spelling::folded;

/// What a step takes in the journal, beyond the content.
pub(super) const STEP_BYTES: u64 = 400;
/// A larger file is moved without noting its digest.
const MAX_HASHED_BYTES: u64 = 64 << 20;

pub struct Plan<'a> {
    pub steps: Vec<Step>,
    /// Go on even if the change is too large to be undone.
    pub force: bool,
    /// The changes that this one undoes, oldest first.
    pub undoes: Vec<Summary>,
    /// It leaves some of their files as they are.
    pub is_partial_undo: bool,
    pub resolver: &'a Resolver,
    pub deadline: &'a Deadline,
    new_folders: HashSet<PathBuf>,
}

/// Refuses a file that its owner or the system has marked as not to be written, though a rename would succeed.
pub fn check_writable(path: &Path, shown: &str) -> Result<()> {
    if path
        .symlink_metadata()
        .is_ok_and(|metadata| metadata.is_file() && (metadata.permissions().readonly() || !access::is_writable(path)))
    {
        fail!(
            PermissionDenied,
            "{shown} is read-only, so it was not changed. Make it writable first if that is meant."
        );
    }
    Ok(())
}

pub fn is_on_same_device(source: &Path, destination: &Path) -> bool {
    let nearest = |path: &Path| path.ancestors().skip(1).find_map(|folder| folder.metadata().ok());
    let is_same_volume = source.components().next() == destination.components().next();
    is_same_volume
        && nearest(source).zip(nearest(destination)).is_some_and(|(left, right)| access::same_device(&left, &right))
}

impl<'a> Plan<'a> {
    pub fn new(force: bool, resolver: &'a Resolver, deadline: &'a Deadline) -> Self {
        Self {
            steps: vec![],
            force,
            undoes: vec![],
            is_partial_undo: false,
            resolver,
            deadline,
            new_folders: HashSet::new(),
        }
    }

    /// Makes `folder` and whatever is missing above it.
    pub fn make_folder(&mut self, folder: &Path) -> Result<()> {
        let missing: Vec<&Path> = folder.ancestors().take_while(|above| above.symlink_metadata().is_err()).collect();
        if let Some(file) = folder.ancestors().nth(missing.len()).filter(|above| !above.is_dir()) {
            fail!(AlreadyExists, "{} is a file, so it cannot be or hold a folder.", self.resolver.show(file));
        }
        for above in missing.into_iter().rev() {
            if self.new_folders.insert(above.to_owned()) {
                self.steps.push(Step::set(above.to_owned(), PathState::Missing, PathState::Folder { access: None }));
            }
        }
        Ok(())
    }

    pub fn make_parent(&mut self, path: &Resolved) -> Result<()> {
        path.real().parent().map_or(Ok(()), |folder| self.make_folder(folder))
    }

    pub fn write(&mut self, path: &Resolved, before: PathState, bytes: &[u8]) -> Result<()> {
        let after = PathState::file(bytes);
        if !after.is_like(&before) {
            check_writable(path.real(), path.shown())?;
            self.make_parent(path)?;
            self.steps.push(Step::set(path.real().to_owned(), before, after));
        }
        Ok(())
    }

    /// Adds `text` in place to a file that starts with `before`.
    pub fn append(&mut self, path: &Resolved, before: &[u8], text: &[u8]) -> Result<()> {
        check_writable(path.real(), path.shown())?;
        self.steps.push(Step::Append(Tail::new(path.real(), before, text)));
        Ok(())
    }

    /// Like `write`, for a file whose old bytes are not in memory and may be too many to keep.
    pub fn overwrite(&mut self, path: &Resolved, bytes: &[u8]) -> Result<()> {
        let failed = |error| path.error("read", &error);
        let metadata = path.real().metadata().map_err(failed)?;
        if metadata.len() <= MAX_WORKSPACE_BYTES {
            return self.write(path, PathState::at(path.real(), self.deadline).map_err(failed)?, bytes);
        }
        self.remove(path)?;
        let access = Some(Access { modified: None, ..Access::of(path.real(), &metadata) });
        let after = PathState::File { content: Content::of(bytes), access };
        self.steps.push(Step::set(path.real().to_owned(), PathState::Missing, after));
        Ok(())
    }

    /// Removes a file, a link, or a folder with all in it.
    pub fn remove(&mut self, root: &Resolved) -> Result<()> {
        let discard = Step::Discard { path: root.real().to_owned() };
        // Before walking what may be a whole disk.
        self.guard_paths(std::slice::from_ref(&discard))?;
        let failed = |error| root.error("read", &error);
        let (mut paths, mut bytes) = (vec![], 0);
        for found in path_state::tree(root.real()) {
            let (path, metadata) = found.map_err(failed)?;
            bytes += STEP_BYTES + if metadata.is_file() { metadata.len() } else { 0 };
            let is_special = !metadata.is_file() && !metadata.is_dir() && !metadata.is_symlink();
            if self.force && (is_special || bytes > MAX_WORKSPACE_BYTES) {
                self.steps.push(discard);
                return Ok(());
            }
            if is_special {
                let why = "is a pipe, socket or device, which undo cannot bring back";
                fail!(Unsupported, "{} {why}. Pass force to go on.", path.display());
            }
            if bytes > MAX_WORKSPACE_BYTES {
                return Err(too_large_to_undo());
            }
            let has_contents = || path.read_dir().is_ok_and(|mut entries| entries.next().is_some());
            if !self.force && metadata.is_dir() && !access::is_writable(&path) && has_contents() {
                fail!(PermissionDenied, "{} is a read-only folder. Pass force to go on.", self.resolver.show(&path));
            }
            paths.push(path);
        }
        for path in paths.into_iter().rev() {
            let before = PathState::at(&path, self.deadline).map_err(failed)?;
            self.steps.push(Step::set(path, before, PathState::Missing));
        }
        Ok(())
    }

    /// With `is_move`, owners, times and hard links are kept too.
    pub fn copy(&mut self, from: &Resolved, to: &Resolved, is_move: bool) -> Result<()> {
        for found in path_state::tree(from.real()) {
            let failed = |error| from.error("copy", &error);
            let (path, _) = found.map_err(failed)?;
            let mut state = PathState::at(&path, self.deadline).map_err(failed)?;
            if let PathState::File { access: Some(access), .. } | PathState::Folder { access: Some(access) } =
                &mut state
                && !is_move
            {
                (access.owner, access.modified, access.identity) = (None, None, None);
            }
            let inside = path.strip_prefix(from.real()).unwrap_or(&path);
            self.steps.push(Step::set(to.real().iter().chain(inside).collect(), PathState::Missing, state));
        }
        Ok(())
    }

    pub fn rename(&mut self, from: &Resolved, to: &Path) {
        let is_small_file = |metadata: std::fs::Metadata| metadata.is_file() && metadata.len() <= MAX_HASHED_BYTES;
        let is_hashed = from.real().symlink_metadata().is_ok_and(is_small_file);
        let content = is_hashed.then(|| Content::of_file(from.real(), self.deadline).ok()).flatten();
        let digest = content.map(|content| content.digest);
        self.steps.push(Step::Move { from: from.real().to_owned(), to: to.to_owned(), digest });
    }

    /// Refuses a read-only file, unless a command is undone: that may have written such a file, or made it so.
    pub(super) fn check_restorable(&self, path: &Path) -> Result<()> {
        match self.undoes.iter().any(|undone| undone.command.is_some()) {
            true => Ok(()),
            false => check_writable(path, &self.resolver.show(path)),
        }
    }

    /// The folders that it moves or removes, and perhaps some files.
    pub fn vacated(&self) -> impl Iterator<Item = &Path> {
        let vacates = |step: &&Step| {
            matches!(
                step,
                Step::Move { .. } | Step::Discard { .. } | Step::Set { before: PathState::Folder { .. }, .. }
            )
        };
        self.steps.iter().filter(vacates).map(Step::path)
    }

    /// What no tool may do, whichever one made the plan.
    pub(super) fn guard(&self) -> Result<()> {
        self.guard_paths(&self.steps)?;
        if self.old_bytes() > MAX_WORKSPACE_BYTES && !self.force { Err(too_large_to_undo()) } else { Ok(()) }
    }

    /// About how large its record will be, if it deletes a file.
    pub(super) fn deletion_bytes(&self) -> Option<u64> {
        let is_kept = !self.steps.iter().any(|step| matches!(step, Step::Discard { .. }));
        (is_kept && self.steps.iter().any(Step::deletes_file))
            .then(|| self.old_bytes() + STEP_BYTES * self.steps.len() as u64)
    }

    fn old_bytes(&self) -> u64 {
        let old_bytes = self.steps.iter().filter_map(|step| match step {
            Step::Set { before, .. } => before.content().map(|content| content.length),
            _ => None,
        });
        old_bytes.sum()
    }

    fn guard_paths(&self, steps: &[Step]) -> Result<()> {
        let resolver = self.resolver;
        let own = resolver.own_places().map(|place| folded(&place));
        for step in steps {
            let only_adds_a_folder = matches!(step, Step::Set { after: PathState::Folder { .. }, .. });
            for path in step.paths() {
                let folded = folded(path);
                if own.iter().any(|own| folded.starts_with(own) || own.starts_with(&folded) && !only_adds_a_folder) {
                    fail!(
                        PermissionDenied,
                        "{} is or holds this server's own config or state, which file tools never change.",
                        resolver.show(path)
                    );
                }
                if resolver.workspace().starts_with(path)
                    || resolver.roots().iter().any(|root| root.starts_with(path)) && !only_adds_a_folder
                {
                    fail!(
                        PermissionDenied,
                        "{} is or holds the workspace or a root, which cannot be removed or moved.",
                        path.display()
                    );
                }
                if !resolver.allows(path) {
                    fail!(OutsideRoots, "Access denied: {} is outside the allowed folders.", path.display());
                }
            }
        }
        Ok(())
    }
}

fn too_large_to_undo() -> Error {
    let limit = size(MAX_WORKSPACE_BYTES);
    Error::new(
        Code::TooLarge,
        format!("This would remove more than undo can keep ({limit}). Pass force to go on with no undo."),
    )
}
