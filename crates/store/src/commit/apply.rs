//! Carries out a record's steps. Whatever can fail for lack of space happens before anything is replaced.

use std::collections::{BTreeSet, HashMap};
use std::fs::{self, File, Metadata, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};

use base::deadline::Deadline;
use base::error::{Code, Error, Result};

use super::access::{self, Access, Identity, OWNER_RIGHTS};
use super::content::{Content, Storage};
use super::delta;
use super::hard_links::HardLinks;
use super::merge::Reversal;
use super::path_state::{self, PathState};
use super::record::Record;
use super::step::{Moves, Step};
use super::verify::{SizeAndTime, first_mismatch, is_respelling};
use crate::fs::durable;
use crate::fs::paths::Resolver;
use crate::fs::spelling::is_stored_as;
use crate::fs::syncs::Syncs;
use crate::fs::writers::Writers;

/// Checks that nothing changed since the plan was made, and decides how each file is written and stored. Returns
/// each step's file as it was at the check.
pub fn prepare(steps: &mut [Step], resolver: &Resolver, deadline: &Deadline) -> Result<Vec<Option<SizeAndTime>>> {
    let failed = |error| Error::io("check", "the files before changing them", &error);
    let (moves, writers, mut stamps) = (Moves::of(steps), Writers::default(), vec![]);
    for (index, step) in steps.iter_mut().enumerate() {
        let (origin, is_edit) = (moves.origin(index, step.path()), step.is_edit());
        let metadata = origin.symlink_metadata().ok();
        stamps.push(metadata.as_ref().and_then(SizeAndTime::of));
        if let (Step::Set { in_place, .. }, Some(metadata), true) = (step, metadata, is_edit) {
            *in_place = access::must_write_in_place(&origin, &metadata) || writers.have_open(&origin, &metadata);
        }
    }
    if let Some(path) = first_mismatch(steps, deadline).map_err(failed)? {
        return Err(Error::changed_meanwhile(resolver.show(&path)));
    }
    add_differences(steps, deadline).map_err(failed)?;
    Ok(stamps)
}

/// Gives each edit what makes it small in the history, and what a merge needs.
pub fn add_differences(steps: &mut [Step], deadline: &Deadline) -> io::Result<()> {
    for step in steps {
        if let Step::Set { before, after, delta, reversal, .. } = step
            && let Some((before, after)) = before.content().zip(after.content())
        {
            *delta = delta::between(before, after, deadline)?;
            *reversal = Reversal::of(before, after, deadline)?.map(Box::new);
        }
    }
    Ok(())
}

/// How far a change got, by the indexes of its steps.
#[derive(Default)]
pub struct Reached {
    /// Those that changed a file, in whole or in part.
    pub begun: BTreeSet<usize>,
    /// Those whose temporary file was written and is not yet in its place.
    pub staged: BTreeSet<usize>,
    /// The files with several names that were written, as that left them.
    written: HashMap<Identity, SizeAndTime>,
}

pub struct Applier<'a> {
    pub record: &'a Record,
    pub stamps: &'a [Option<SizeAndTime>],
    pub resolver: &'a Resolver,
    pub deadline: &'a Deadline,
    pub reached: Reached,
}

impl Applier<'_> {
    /// `syncs` holds the record, and is left with what can be synced along with the record's end.
    pub fn apply(&mut self, syncs: &mut Syncs) -> Result<()> {
        let (steps, moves) = (&self.record.steps, Moves::of(&self.record.steps));
        let can_stage_ahead = |index: &usize| {
            let step = &steps[*index];
            matches!(step, Step::Set { in_place: false, sets_access: false, .. })
                && step.is_edit()
                && !moves.affect(step.path())
        };
        let (staged, others): (Vec<usize>, Vec<usize>) = (0..steps.len()).partition(can_stage_ahead);

        staged.iter().try_for_each(|&index| self.stage_ahead(index, syncs))?;
        syncs.flush().map_err(|error| self.failure(steps[0].path(), &error))?;
        self.deadline.check()?;
        for step in steps {
            if let Step::Set { path, before: PathState::Folder { access: Some(access) }, .. } = step {
                unlock_folder(path, access);
            }
        }
        let links = HardLinks::after(steps);
        let order: Vec<_> = others.into_iter().chain(staged).collect();
        for run in order.chunk_by(|one, next| steps[*one].creates() && steps[*next].creates()) {
            // Many new files are written first, synced together, and only then given their names.
            let is_batch = syncs.is_batch();
            let is_new_file = |index: &usize| {
                matches!(&steps[*index], Step::Set { after, .. } if after.content().is_some() && after.identity().is_none())
                    && steps[*index].creates()
                    && is_batch
            };
            for index in run {
                if is_new_file(index) { self.stage_ahead(*index, syncs)? } else { self.apply_step(*index, &links)? }
            }
            syncs.flush().map_err(|error| self.failure(steps[run[0]].path(), &error))?;
            run.iter().filter(|index| is_new_file(index)).try_for_each(|&index| self.apply_step(index, &links))?;
        }
        for step in steps.iter().rev() {
            if let Step::Set { path, after: PathState::Folder { access: Some(access) }, .. } = step {
                access::set_access_at(path, access).map_err(|error| self.failure(path, &error))?;
            }
        }
        let folders: BTreeSet<_> = steps.iter().flat_map(Step::paths).filter_map(Path::parent).collect();
        folders.into_iter().for_each(|folder| syncs.add_folder(folder));
        // A record that ends before its steps are durable could leave half of them. One rename is whole or not made.
        if steps.len() > 1 || !steps[0].is_edit() {
            let _ = syncs.flush();
        }
        Ok(())
    }

    fn stage_ahead(&mut self, index: usize, syncs: &mut Syncs) -> Result<()> {
        let step = &self.record.steps[index];
        if let Step::Set { path, after: PathState::File { content, access }, .. } = step {
            let kept = step.is_edit().then(|| current_access(path)).flatten();
            let written =
                stage(content, kept.as_ref().or(access.as_ref()), &self.record.temporary(index), self.deadline);
            written.and_then(|file| syncs.add(file)).map_err(|error| self.failure(path, &error))?;
            self.reached.staged.insert(index);
        }
        Ok(())
    }

    fn apply_step(&mut self, index: usize, links: &HardLinks) -> Result<()> {
        let step = &self.record.steps[index];
        let (path, temporary) = (step.path(), self.record.temporary(index));
        let has_changed = match step {
            // An earlier step has written it under another of its names.
            Step::Set { .. } if self.is_written(path) => false,
            Step::Set { before: PathState::File { .. }, .. } => SizeAndTime::at(path) != self.stamps[index],
            Step::Discard { .. } => has_outgrown_its_copy(path, &self.record.steps),
            _ => false,
        };
        if has_changed {
            return Err(Error::changed_meanwhile(self.resolver.show(path)));
        }
        // These can fail half way.
        let makes_folder = matches!(step, Step::Set { after: PathState::Folder { .. }, .. }) && !path.exists();
        let has_parts = matches!(step, Step::Set { in_place: true, .. } | Step::Set { sets_access: true, .. });
        if makes_folder || has_parts || matches!(step, Step::Append(_) | Step::Truncate(_)) {
            self.reached.begun.insert(index);
        }
        let outcome = match step {
            _ if self.reached.staged.contains(&index) && step.creates() => rename_without_replacing(&temporary, path),
            _ if self.reached.staged.contains(&index) => replace_with_staged(&temporary, path),
            &Step::Set { ref before, ref after, in_place, sets_access, .. } => {
                let (temporary, stamp) = (&*temporary, self.stamps[index]);
                Transition { path, before, after, in_place, sets_access, temporary, stamp, links }.make(self.deadline)
            }
            Step::Move { from, to, .. } if is_respelling(from, to) => {
                self.reached.begun.insert(index);
                respell(from, to, &temporary)
            }
            Step::Move { from, to, .. } => rename_without_replacing(from, to),
            Step::Discard { .. } => durable::rename(path, &temporary),
            Step::Append(tail) => tail.append(),
            Step::Truncate(tail) => tail.remove().and_then(|is_removed| is_removed.then_some(()).ok_or_else(taken)),
        };
        outcome.map_err(|error| self.failure(path, &error))?;
        if matches!(step, Step::Set { in_place: true, .. }) {
            self.reached.written.extend(shared_identity(path).zip(SizeAndTime::at(path)));
        }
        self.reached.staged.remove(&index);
        self.reached.begun.insert(index);
        Ok(())
    }

    fn is_written(&self, path: &Path) -> bool {
        let written = &self.reached.written;
        !written.is_empty()
            && shared_identity(path)
                .and_then(|file| written.get(&file))
                .is_some_and(|it| Some(*it) == SizeAndTime::at(path))
    }

    fn failure(&self, path: &Path, error: &io::Error) -> Error {
        use io::ErrorKind::{AlreadyExists, CrossesDevices, DirectoryNotEmpty, NotFound};
        let shown = self.resolver.show(path);
        match error.kind() {
            AlreadyExists | DirectoryNotEmpty | NotFound => Error::changed_meanwhile(shown),
            CrossesDevices => Error::new(Code::Unsupported, format!("Cannot move {shown} to another device.")),
            _ => Error::io("change", shown, error),
        }
    }
}

fn shared_identity(path: &Path) -> Option<Identity> {
    access::shared_identity(path, &path.symlink_metadata().ok()?)
}

/// The error for a path that another program has put something at.
fn taken() -> io::Error {
    io::ErrorKind::AlreadyExists.into()
}

/// Nothing can be removed from a read-only folder. If this fails, so does the step that needs it.
pub fn unlock_folder(path: &Path, access: &Access) {
    if access.mode & OWNER_RIGHTS != OWNER_RIGHTS {
        let _ = access::set_access_at(path, &Access { owner: None, ..access.unlocked() });
    }
}

/// A large move across devices takes long, and undo could not bring back what its source gained meanwhile.
fn has_outgrown_its_copy(source: &Path, steps: &[Step]) -> bool {
    let mut copied = HashMap::new();
    for step in steps {
        if let Step::Set { after: PathState::File { content, access }, .. } = step
            && let Storage::Disk { path, .. } = &content.storage
            && path.starts_with(source)
        {
            copied.insert(path, SizeAndTime(content.length, access.as_ref().and_then(|access| access.modified)));
        }
    }
    let is_new = |(path, metadata): (PathBuf, Metadata)| {
        metadata.is_file() && copied.get(&path).copied() != SizeAndTime::of(&metadata)
    };
    !copied.is_empty() && path_state::tree(source).any(|found| found.map_or(true, is_new))
}

pub fn rename_without_replacing(from: &Path, to: &Path) -> io::Result<()> {
    if path_state::exists(to)? { Err(taken()) } else { durable::rename(from, to) }
}

/// Changes only the case of a name. Some systems take that for a rename to itself, and do nothing.
pub fn respell(from: &Path, to: &Path, temporary: &Path) -> io::Result<()> {
    durable::rename(from, to)?;
    if is_stored_as(to) {
        Ok(())
    } else {
        durable::rename(from, temporary).and_then(|()| durable::rename(temporary, to))
    }
}

/// One path's way from one state to another.
pub struct Transition<'a> {
    pub path: &'a Path,
    pub before: &'a PathState,
    pub after: &'a PathState,
    pub in_place: bool,
    pub sets_access: bool,
    pub temporary: &'a Path,
    /// The file when it was last seen to be `before`.
    pub stamp: Option<SizeAndTime>,
    pub links: &'a HardLinks<'a>,
}

impl Transition<'_> {
    pub fn make(&self, deadline: &Deadline) -> io::Result<()> {
        let Self { path, temporary, .. } = *self;
        let new_access = self.after.access().filter(|_| self.sets_access);
        let set_access = || new_access.map_or(Ok(()), |access| access::set_access_at(path, access));
        match (self.before, self.after) {
            (before, after) if self.sets_access && before.is_like(after) => set_access(),
            (_, PathState::File { content, .. }) if self.in_place => {
                // The rights that it has may forbid the write.
                new_access
                    .map_or(Ok(()), |access| access::set_access_at(path, &access.writable()))
                    .and_then(|()| overwrite(path, content))
                    .and_then(|()| set_access())
            }
            (PathState::File { .. }, PathState::File { content, access }) => {
                let kept = current_access(path).filter(|_| new_access.is_none());
                durable::sync_all(&stage(content, kept.as_ref().or(access.as_ref()), temporary, deadline)?)?;
                // Staging takes long enough for another program to save the file.
                match SizeAndTime::at(path) == self.stamp {
                    true if self.sets_access => durable::rename(temporary, path),
                    true => replace_with_staged(temporary, path),
                    false => Err(taken()),
                }
            }
            (_, PathState::File { content, access }) => {
                // A disk that has no hard links gets a copy.
                if self.links.other_name(self.after).is_some_and(|other| fs::hard_link(other, path).is_ok()) {
                    return Ok(());
                }
                durable::sync_all(&stage(content, access.as_ref(), temporary, deadline)?)?;
                rename_without_replacing(temporary, path)
            }
            (_, PathState::Link { target, owner, is_to_folder }) => {
                access::symlink(target, path, *is_to_folder).map(|()| access::set_link_owner(path, *owner))
            }
            (_, PathState::Folder { access }) => {
                fs::create_dir(path)?;
                if let Some(access) = access {
                    // It gets its own mode once its contents are in.
                    access::set_access_at(path, &access.unlocked())?;
                }
                Ok(())
            }
            (PathState::Folder { .. }, PathState::Missing) => fs::remove_dir(path),
            // Windows removes a link to a folder as a folder.
            (PathState::Link { .. }, PathState::Missing)
                if path.symlink_metadata().is_ok_and(|it| access::is_folder_link(&it)) =>
            {
                fs::remove_dir(path)
            }
            (_, PathState::Missing) => fs::remove_file(path),
        }
    }
}

/// What an edited file keeps.
fn current_access(path: &Path) -> Option<Access> {
    Access::at(path).map(|access| Access { modified: None, ..access })
}

/// Writes a file's next state to `temporary`, which is not synced yet.
fn stage(content: &Content, access: Option<&Access>, temporary: &Path, deadline: &Deadline) -> io::Result<File> {
    let mut file = access::create_new(temporary, access.is_some())?;
    content.write_to(&mut file, deadline)?;
    if let Some(access) = access {
        let _ = access.modified.map(|time| file.set_modified(time));
        access::set_access(&file, temporary, access)?;
    }
    Ok(file)
}

/// Another program may have changed the file's mode since its replacement was staged, which leaves its time as it was.
fn replace_with_staged(temporary: &Path, path: &Path) -> io::Result<()> {
    if let (Ok(replaced), Ok(staged)) = (path.metadata(), temporary.metadata())
        && replaced.permissions() != staged.permissions()
    {
        // Some disks keep no modes.
        let _ = fs::set_permissions(temporary, replaced.permissions());
    }
    durable::rename(temporary, path)
}

/// Without truncating first, so that the old bytes' space is still there to roll back into.
fn overwrite(path: &Path, content: &Content) -> io::Result<()> {
    // Damage in a journal shows only once all of it is read, which must be before the file is touched.
    content.write_to(&mut io::sink(), &Deadline::default())?;
    let mut file = OpenOptions::new().write(true).open(path)?;
    let old_length = file.metadata()?.len();
    content.write_to(&mut file, &Deadline::default())?;
    // Otherwise it could only cut off what another program has just appended.
    if content.length < old_length {
        file.set_len(content.length)?;
    }
    durable::sync_all(&file)
}
