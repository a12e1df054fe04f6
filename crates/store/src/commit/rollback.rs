//! Takes back a change that failed or was cut short. It goes by what is on disk, so it can itself be cut short and
//! run again.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use base::deadline::Deadline;

use super::apply::{Reached, Transition, rename_without_replacing, respell, unlock_folder};
use super::content::Storage;
use super::hard_links::HardLinks;
use super::journal::Journal;
use super::path_state::{self, PathState, exists};
use super::record::Record;
use super::step::{Moves, Step};
use super::verify::{SizeAndTime, has_digest, is_respelling};
use super::{access, delta, strays};
use crate::fs::spelling::is_stored_as;

#[derive(Default)]
pub struct RolledBack {
    /// Paths that something else has changed since. They may still hold this change.
    pub left_alone: BTreeSet<PathBuf>,
    /// Some temporary files went away with their folder, and were not found.
    pub has_strays: bool,
}

/// `reached` is not known after a crash. After a failure it goes on with the other files, and notes in the journal
/// which steps remain: trying the rest again could revert later work.
pub fn roll_back(
    journal: &Journal,
    pending: &Path,
    record: &Record,
    reached: Option<&Reached>,
) -> io::Result<RolledBack> {
    let count = possible_steps(record)?;
    let has_begun = |index: usize| index < count && reached.is_none_or(|reached| reached.begun.contains(&index));
    let is_due = |index: &usize| record.remaining.as_ref().is_none_or(|remaining| remaining.contains(index));
    let mut outcome = RolledBack { has_strays: !remove_strays(record, reached), ..RolledBack::default() };
    // A folder that the change made may have been given its read-only mode already.
    for (_, step) in record.steps.iter().enumerate().filter(|(index, _)| is_due(index) && has_begun(*index)) {
        if let Step::Set { path, after: PathState::Folder { access: Some(access) }, .. } = step
            && !is_behind_link(step)
            && path.symlink_metadata().is_ok_and(|now| now.is_dir() && access::access(&now).mode == access.mode)
        {
            unlock_folder(path, access);
        }
    }
    let (mut remaining, mut first_error, links) = (BTreeSet::new(), None, HardLinks::before(&record.steps));
    let (mut stuck, mut above_stuck) = (HashSet::<&Path>::new(), HashSet::<&Path>::new());
    for index in (0..record.steps.len()).rev().filter(is_due) {
        let step = &record.steps[index];
        let must_wait =
            step.paths().any(|path| above_stuck.contains(path) || path.ancestors().any(|above| stuck.contains(above)));
        if !must_wait {
            match take_back(record, index, has_begun(index), &links) {
                Ok(true) => continue,
                Ok(false) => {
                    outcome.left_alone.extend(step.paths().last().map(Path::to_owned));
                    continue;
                }
                Err(error) => _ = first_error.get_or_insert(error),
            }
        }
        remaining.insert(index);
        stuck.extend(step.paths());
        above_stuck.extend(step.paths().flat_map(Path::ancestors));
    }
    if let Some(error) = first_error {
        if record.remaining.as_ref() != Some(&remaining) {
            journal.note_remaining(pending, &remaining);
        }
        return Err(error);
    }
    for (index, step) in record.steps.iter().enumerate() {
        if let Step::Set { path, before: PathState::Folder { access: Some(access) }, .. } = step
            && is_due(&index)
            && !is_behind_link(step)
            && path.symlink_metadata().is_ok_and(|now| now.is_dir())
        {
            access::set_access_at(path, access)?;
        }
    }
    outcome.left_alone.extend(not_restored(record, has_begun));
    Ok(outcome)
}

/// How many steps may have run. Those after a discard that never happened never ran, whatever their paths hold.
fn possible_steps(record: &Record) -> io::Result<usize> {
    for (index, step) in record.steps.iter().enumerate() {
        if let Step::Discard { path } = step
            && !exists(&record.temporary(index))?
            && record.steps[index + 1..].iter().flat_map(Step::paths).any(|later| later.starts_with(path))
        {
            return Ok(index);
        }
    }
    Ok(record.steps.len())
}

/// False if a temporary file that is known to exist was not found.
fn remove_strays(record: &Record, reached: Option<&Reached>) -> bool {
    let own_folders: HashSet<&Path> = record.steps.iter().flat_map(Step::paths).collect();
    let is_staged = |index: &usize| reached.is_some_and(|reached| reached.staged.contains(index));
    let is_lost = |index: &usize| {
        let step = &record.steps[*index];
        let has_lost_folder = || {
            let folder = step.path().parent().unwrap_or(step.path());
            !folder.is_dir() && !folder.ancestors().any(|above| own_folders.contains(above))
        };
        matches!(step, Step::Set { after: PathState::File { .. }, .. })
            && (is_staged(index) && !record.temporary(*index).exists() || has_lost_folder())
    };
    let (known, possible): (Vec<usize>, Vec<usize>) = (0..record.steps.len()).filter(is_lost).partition(is_staged);
    let remove = |indexes: Vec<usize>| {
        let lost: Vec<_> = indexes.into_iter().map(|index| record.temporary(index)).collect();
        strays::remove(&lost, Path::new(&record.summary.workspace))
    };
    remove(possible);
    remove(known)
}

/// The paths that are not as they were before the change, though a step that began set them.
fn not_restored(record: &Record, has_begun: impl Fn(usize) -> bool) -> Vec<PathBuf> {
    let discarded = record.steps.iter().filter(|step| matches!(step, Step::Discard { .. }));
    let (discarded, moves): (Vec<&Path>, _) = (discarded.map(Step::path).collect(), Moves::of(&record.steps));
    let mut originals = BTreeMap::new();
    for (index, step) in record.steps.iter().enumerate().filter(|(index, _)| has_begun(*index)) {
        if let Step::Set { path, before, .. } = step {
            originals.entry(moves.origin(index, path)).or_insert(before);
        }
    }
    originals.retain(|path, before| {
        !PathState::at(path, &Deadline::default()).is_ok_and(|now| now.is_like(before))
            && !discarded.iter().any(|root| path.starts_with(root))
    });
    originals.into_keys().collect()
}

fn is_behind_link(step: &Step) -> bool {
    step.paths().any(path_state::is_behind_link)
}

/// False if it saw that someone else has been there since.
fn take_back(record: &Record, index: usize, has_begun: bool, links: &HardLinks) -> io::Result<bool> {
    let (step, temporary) = (&record.steps[index], record.temporary(index));
    if is_behind_link(step) {
        return Ok(!has_begun);
    }
    if matches!(step, Step::Set { .. }) && exists(&temporary)? {
        std::fs::remove_file(&temporary)?;
    }
    match step {
        _ if !has_begun => {}
        Step::Set { .. } => unset(step, &temporary, links).inspect_err(|_| _ = std::fs::remove_file(&temporary))?,
        Step::Move { from, .. } if exists(&temporary)? => rename_without_replacing(&temporary, from)?,
        Step::Move { from, to, .. } if is_respelling(from, to) && !is_stored_as(from) => respell(to, from, &temporary)?,
        Step::Move { from, to, digest } if !exists(from)? => {
            if !has_digest(to, digest.as_deref(), &Deadline::default())? {
                // A move of what an earlier step made never ran, if that step did not.
                return Ok(!exists(to)? && record.steps[..index].iter().flat_map(Step::paths).any(|path| path == from));
            }
            rename_without_replacing(to, from)?;
        }
        Step::Discard { path } if exists(&temporary)? => rename_without_replacing(&temporary, path)?,
        Step::Append(tail) => return tail.remove(),
        Step::Truncate(tail) if tail.start_in_file()?.is_none() => {
            // An earlier rollback may have put part of the text back.
            if !tail.remove()? {
                return Ok(false);
            }
            tail.append()?;
        }
        _ => {}
    }
    Ok(true)
}

/// Takes a `Set` step back if the path holds what it wrote. The caller finds out what was left.
fn unset(step: &Step, temporary: &Path, links: &HardLinks) -> io::Result<()> {
    let &Step::Set { ref path, ref before, ref after, in_place, ref delta, sets_access, .. } = step else {
        return Ok(());
    };
    let (stamp, deadline) = (SizeAndTime::at(path), Deadline::default());
    let now = PathState::at(path, &deadline)?;
    if now.is_like(before) {
        return before.access().filter(|_| sets_access).map_or(Ok(()), |access| access::set_access_at(path, access));
    }
    if !(now.is_like(after) || in_place && is_torn(&now, before, after)?) {
        return Ok(());
    }
    let mut restored = before.clone();
    if let (Some(wanted), Some(delta), Some(base)) = (restored.content_mut(), delta, now.content())
        && !in_place
        && !matches!(wanted.storage, Storage::Memory(_))
    {
        delta::restore(wanted, delta, base, &deadline)?;
    }
    use io::ErrorKind::{AlreadyExists, DirectoryNotEmpty, NotFound};
    let back = Transition { path, before: &now, after: &restored, in_place, sets_access, temporary, stamp, links };
    match back.make(&deadline) {
        // Someone else has just saved the file, or filled or removed the folder.
        Err(error) if matches!(error.kind(), AlreadyExists | DirectoryNotEmpty | NotFound) => {
            let _ = std::fs::remove_file(temporary);
            Ok(())
        }
        outcome => outcome,
    }
}

/// Whether the file is one side's start over the other's rest, as a write in place leaves it when cut short.
fn is_torn(now: &PathState, before: &PathState, after: &PathState) -> io::Result<bool> {
    let (Some(now), Some(before), Some(after)) = (now.content(), before.content(), after.content()) else {
        return Ok(false);
    };
    let deadline = Deadline::default();
    let (now, old, new) = (now.bytes(&deadline)?, before.bytes(&deadline)?, after.bytes(&deadline)?);
    let is_over = |top: &[u8], under: &[u8]| {
        let written = now.iter().zip(top).take_while(|(left, right)| left == right).count();
        now.len() == written.max(under.len()) && now[written..] == under[written.min(under.len())..]
    };
    Ok(is_over(&new, &old) || is_over(&old, &new))
}
