//! Checks that the files are still as a plan expects them.

use std::collections::HashSet;
use std::fs::Metadata;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use base::deadline::Deadline;

use super::path_state::{PathState, exists};
use super::step::{Moves, Step};
use crate::fs::spelling::{is_stored_as, real_path};

/// Enough to notice, at no cost, a write between a check and a rename.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SizeAndTime(pub u64, pub Option<SystemTime>);

impl SizeAndTime {
    /// `None` for anything but a file.
    pub fn of(metadata: &Metadata) -> Option<Self> {
        metadata.is_file().then(|| Self(metadata.len(), metadata.modified().ok()))
    }

    pub fn at(path: &Path) -> Option<Self> {
        Self::of(&path.symlink_metadata().ok()?)
    }
}

/// On a disk that ignores case, `a` to `A` finds its destination taken by itself.
pub fn is_respelling(from: &Path, to: &Path) -> bool {
    let stored = |path: &Path| path.symlink_metadata().and_then(|_| real_path(path, false)).ok();
    stored(to).is_some_and(|to| stored(from) == Some(to))
}

/// Whether `path` is the file with this digest. With none, anything that is there will do.
pub fn has_digest(path: &Path, digest: Option<&str>, deadline: &Deadline) -> io::Result<bool> {
    match digest {
        None => exists(path),
        Some(digest) => Ok(PathState::at(path, deadline)?.content().is_some_and(|content| content.digest == digest)),
    }
}

/// The first path that is not as the steps expect. Paths that an earlier step changes cannot be judged yet.
pub fn first_mismatch(steps: &[Step], deadline: &Deadline) -> io::Result<Option<PathBuf>> {
    let (moves, mut touched) = (Moves::of(steps), HashSet::new());
    for (index, step) in steps.iter().enumerate() {
        let is_untouched = |path: &Path| !path.ancestors().any(|above| touched.contains(above));
        let origin = moves.origin(index, step.path());
        let is_as_expected = match step {
            // A file that an earlier step moves here is judged where it is now.
            Step::Set { path, before, .. }
                if is_untouched(path)
                    || origin != *path
                        && (step.is_edit() || before.content().is_some() && !touched.contains(&**path)) =>
            {
                PathState::at(&origin, deadline)?.is_like(before)
            }
            Step::Move { from, to, .. } if is_untouched(to) && exists(to)? && !is_respelling(from, to) => {
                return Ok(Some(to.clone()));
            }
            Step::Move { from, to, .. } if is_untouched(from) && is_respelling(from, to) && !is_stored_as(from) => {
                false
            }
            Step::Move { from, digest, .. } if is_untouched(from) => has_digest(from, digest.as_deref(), deadline)?,
            Step::Append(tail) => tail.file_length()?.is_some(),
            Step::Truncate(tail) => tail.start_in_file()?.is_some(),
            _ => true,
        };
        // On a disk that ignores case, `a` seems taken until an earlier step has removed `A`.
        let will_be_free =
            || real_path(step.path(), false).is_ok_and(|stored| stored != step.path() && !is_untouched(&stored));
        if !is_as_expected && !will_be_free() {
            return Ok(Some(origin));
        }
        touched.extend(step.paths());
    }
    Ok(None)
}
