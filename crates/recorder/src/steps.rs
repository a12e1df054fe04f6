//! Turns what differs between two looks into steps that lead from the one to the other, and so can be undone.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use base::deadline::Deadline;
use store::commit::content::Content;
use store::commit::path_state::PathState;
use store::commit::step::Step;

use super::arrivals::Arrivals;
use super::copies::Copies;
pub use super::entry::Loss;
use super::entry::{Bytes, Coverage, Differences, Entry, Identity, Kind, take_under};
use super::git::BlobReader;
use super::keeper::MAX_NAMED_FILE_BYTES;

#[derive(Default)]
pub struct Steps {
    pub steps: Vec<Step>,
    /// What has changed, and is in no step.
    pub lost: BTreeMap<PathBuf, Loss>,
    /// It deletes a file that git does not have.
    pub holds_only_copy: bool,
}

struct Builder {
    /// The changed paths, as the steps so far leave them.
    now: BTreeMap<PathBuf, Entry>,
    wanted: BTreeMap<PathBuf, Entry>,
    /// The old bytes of a longer file do not fit in the history.
    max_length: u64,
    blobs: BlobReader,
    /// Of the blobs that were read, so that they need not all be in memory.
    copies: Copies,
    /// Something was deleted that cannot be brought back.
    has_lost_files: bool,
    built: Steps,
}

/// Where the one entry with each identity is. An identity that several share, as hard links do, has no place.
fn places<'a>(entries: impl Iterator<Item = (&'a PathBuf, &'a Entry)>) -> HashMap<Identity, Option<PathBuf>> {
    let mut places = HashMap::<_, Option<PathBuf>>::new();
    for (path, entry) in entries {
        // On Windows only the time of creation tells folders apart, which one may share with those inside it.
        let is_inside = |outer: &PathBuf| entry.is_folder() && path.starts_with(outer);
        places
            .entry(entry.identity())
            .and_modify(|place| *place = place.take().filter(is_inside))
            .or_insert_with(|| Some(path.clone()));
    }
    places
}

fn is_same_kind(one: &Entry, other: &Entry) -> bool {
    std::mem::discriminant(&one.kind) == std::mem::discriminant(&other.kind)
}

/// `room` is for the old bytes. Blobs pass through a file in `state_folder`.
pub(super) fn between(differences: Differences, arrivals: &Arrivals, room: u64, state_folder: &Path) -> Steps {
    let (mut now, mut wanted) = (BTreeMap::new(), BTreeMap::new());
    for (path, difference) in differences.0.into_iter().filter(|(_, difference)| difference.is_real()) {
        now.extend(difference.before.map(|entry| (path.clone(), entry)));
        wanted.extend(difference.after.map(|entry| (path, entry)));
    }
    let is_moved_in = arrivals.judge(&now);
    let (blobs, copies, built) = (BlobReader::default(), Copies::new(state_folder), Steps::default());
    let mut builder = Builder { now, wanted, max_length: room, blobs, copies, has_lost_files: false, built };
    builder.moves();
    for entries in [&mut builder.now, &mut builder.wanted] {
        entries.retain(|_, entry| entry.coverage != Coverage::Disposable);
    }
    builder.max_length = builder.longest_within(room);
    builder.removals();
    builder.leave_new(Loss::MovedIn, is_moved_in);
    if builder.has_lost_files {
        // As after `gzip large.csv`.
        builder.leave_new(Loss::MayHoldLost, |entry| entry.bytes().is_some() && !entry.is_in_git);
    }
    for (path, entry) in std::mem::take(&mut builder.wanted) {
        if let Err(loss) = builder.set(&path, &entry) {
            builder.built.lost.insert(path, loss);
        }
    }
    builder.built
}

impl Builder {
    /// Folders first, from the top, so that what they hold goes with them.
    fn moves(&mut self) {
        let mut sources = places(self.now.iter());
        let destinations = places(self.wanted.iter());
        let mut arrivals: Vec<_> =
            destinations.into_iter().filter_map(|(identity, to)| Some((to?, identity))).collect();
        arrivals.sort_by_cached_key(|(to, _)| (!self.wanted[to].is_folder(), to.clone()));
        for (to, identity) in arrivals {
            let Some(Some(from)) = sources.get(&identity).cloned() else { continue };
            if !self.can_move(&from, &to) {
                continue;
            }
            let above: Vec<_> = to
                .ancestors()
                .skip(1)
                .filter(|it| self.wanted.contains_key(*it) && !self.now.contains_key(*it))
                .collect();
            for folder in above.into_iter().rev() {
                let entry = self.wanted[folder].clone();
                self.built.steps.push(Step::set(
                    folder.to_owned(),
                    PathState::Missing,
                    PathState::Folder { access: Some(entry.access.clone()) },
                ));
                self.now.insert(folder.to_owned(), entry);
            }
            if let Some(replaced) = self.now.remove(&to) {
                self.remove(&to, &replaced);
            }
            // Where either side's contents are unknown, they are taken to have gone along unchanged.
            let is_known = self.now[&from].is_listed() && self.wanted[&to].is_listed();
            for (path, mut entry) in take_under(&mut self.now, &from) {
                let moved: PathBuf = to.iter().chain(path.strip_prefix(&from).unwrap_or(&path)).collect();
                sources
                    .entry(entry.identity())
                    .and_modify(|place| _ = place.as_mut().map(|place| place.clone_from(&moved)));
                if moved == to {
                    entry.coverage = self.wanted[&to].coverage;
                }
                if is_known || moved == to {
                    self.now.insert(moved, entry);
                }
            }
            if !is_known {
                let arrived = take_under(&mut self.wanted, &to).into_iter().next();
                self.wanted.extend(arrived);
            }
            self.built.steps.push(Step::Move { from, to, digest: None });
        }
    }

    fn can_move(&self, from: &Path, to: &Path) -> bool {
        let (Some(source), Some(destination)) = (self.now.get(from), self.wanted.get(to)) else { return false };
        let is_build_at_work =
            [source, destination].iter().all(|it| it.coverage == Coverage::Disposable) && from.parent() == to.parent();
        let is_free = self.now.get(to).is_none_or(|there| !there.is_folder() && !source.is_folder());
        let has_way = to.ancestors().skip(1).all(|above| self.now.get(above).is_none_or(Entry::is_folder));
        is_same_kind(source, destination)
            && !is_build_at_work
            && is_free
            && has_way
            && !self.wanted.contains_key(from)
            && !to.starts_with(from)
    }

    /// The length up to which all the old files that must be kept fit in `room`.
    fn longest_within(&self, room: u64) -> u64 {
        let is_needed = |(path, entry): &(&PathBuf, &Entry)| {
            matches!(entry.bytes(), Some(Bytes::Copy(_) | Bytes::Blob(_)))
                && self.wanted.get(*path).is_none_or(|new| !new.has_contents_of(entry))
        };
        let mut lengths: Vec<_> = self.now.iter().filter(is_needed).map(|(_, entry)| entry.length).collect();
        lengths.sort_unstable();
        let mut total = 0;
        let first_too_many = lengths.into_iter().find(|length| {
            total += length;
            total > room
        });
        first_too_many.map_or(room, |length| length - 1)
    }

    /// Of what is gone, and what something of another kind has replaced. A link is never changed in place.
    fn removals(&mut self) {
        let stays = |entry: &Entry, new: &Entry| match entry.kind {
            Kind::Link { .. } => entry.has_contents_of(new),
            _ => is_same_kind(entry, new) && !new.is_linked_over(entry),
        };
        let gone = self.now.extract_if(.., |path, entry| self.wanted.get(path).is_none_or(|new| !stays(entry, new)));
        for (path, entry) in gone.collect::<Vec<_>>().into_iter().rev() {
            self.remove(&path, &entry);
        }
    }

    fn remove(&mut self, path: &Path, entry: &Entry) {
        match self.old_state(entry) {
            Ok(before) => {
                self.built.holds_only_copy |= entry.bytes().is_some() && !entry.is_in_git;
                self.built.steps.push(Step::set(path.to_owned(), before, PathState::Missing));
            }
            Err(_) if entry.coverage == Coverage::Disposable => {}
            Err(loss) => {
                self.has_lost_files |= loss != Loss::GitState;
                self.built.lost.insert(path.to_owned(), loss);
            }
        }
    }

    /// Keeps the new entries that pass out of the steps, with all in them, so that undo does not delete them.
    fn leave_new(&mut self, why: Loss, passes: impl Fn(&Entry) -> bool) {
        let was_there: HashSet<_> = self.built.steps.iter().map(Step::path).collect();
        let is_new = |path: &Path| !self.now.contains_key(path) && !was_there.contains(path);
        let left =
            self.wanted.iter().filter(|(path, entry)| is_new(path) && passes(entry)).map(|(path, _)| path.clone());
        for path in left.collect::<Vec<_>>() {
            if !take_under(&mut self.wanted, &path).is_empty() {
                self.built.lost.insert(path, why);
            }
        }
    }

    /// Adds the step that makes or changes the entry, if any is needed.
    fn set(&mut self, path: &Path, new: &Entry) -> Result<(), Loss> {
        let Some(old) = self.now.remove(path) else {
            // Undo leaves a new repository's `.git` and a new worktree, as it leaves all of git's state.
            let is_worktree = new.is_folder() && !new.is_listed() && path.join(".git").is_file();
            if new.name.as_ref() != ".git" && !is_worktree {
                let after = self.new_state(path, new)?;
                self.built.steps.push(Step::set(path.to_owned(), PathState::Missing, after));
            }
            return Ok(());
        };
        let has_same_contents = old.has_contents_of(new) || old.is_listed();
        if has_same_contents && old.has_rights_of(new) || matches!(old.kind, Kind::Link { .. }) {
            return Ok(());
        }
        // A large log that has only grown has lost nothing.
        if old.coverage == Coverage::Small
            && new.length > old.length
            && path.extension().is_some_and(|it| it == "log")
            && matches!(old.bytes(), Some(Bytes::Lost(_)))
        {
            return Ok(());
        }
        let (before, after) = match (&old.kind, has_same_contents) {
            (Kind::Folder, true) => (PathState::Folder { access: None }, PathState::Folder { access: None }),
            (_, true) => self.new_state(path, new).map(|state| (state.clone(), state))?,
            (_, false) => (self.old_state(&old)?, self.new_state(path, new)?),
        };
        let [before, after] = [(before, &old), (after, new)].map(|(mut state, entry)| {
            state.set_access(Some(entry.access.clone()));
            state
        });
        if !old.has_rights_of(new) {
            self.built.steps.push(Step::set_with_access(path.to_owned(), before, after));
        } else if !before.is_like(&after) {
            self.built.steps.push(Step::set(path.to_owned(), before, after));
        }
        Ok(())
    }

    fn old_state(&mut self, entry: &Entry) -> Result<PathState, Loss> {
        match entry.bytes() {
            Some(Bytes::Copy(_) | Bytes::Blob(_)) if entry.length > self.max_length => Err(Loss::NoRoom),
            _ => self.state(entry),
        }
    }

    /// Undo needs only the digest of what is there now, so a file that was not kept can be read from the disk.
    fn new_state(&mut self, path: &Path, entry: &Entry) -> Result<PathState, Loss> {
        self.state(entry).or_else(|loss| {
            let is_readable =
                entry.bytes().is_some() && loss != Loss::Unreadable && entry.length <= MAX_NAMED_FILE_BYTES;
            let content =
                is_readable.then(|| Content::of_file(path, &Deadline::default()).ok()).flatten().ok_or(loss)?;
            Ok(PathState::File { content, access: Some(entry.access.clone()) })
        })
    }

    fn state(&mut self, entry: &Entry) -> Result<PathState, Loss> {
        let access = Some(entry.access.clone());
        Ok(match &entry.kind {
            _ if entry.name.as_ref() == ".git" => return Err(Loss::GitState),
            Kind::Folder if entry.is_listed() => PathState::Folder { access },
            Kind::Folder | Kind::File(Bytes::Due) => return Err(Loss::NotCovered),
            Kind::Link { target, is_to_folder } => {
                PathState::Link { target: target.clone(), owner: entry.access.owner, is_to_folder: *is_to_folder }
            }
            Kind::File(Bytes::Lost(loss)) => return Err(*loss),
            Kind::File(Bytes::Copy(content)) => PathState::File { content: Content::clone(content), access },
            Kind::File(Bytes::Blob(blob)) => {
                let bytes = self.blobs.read(blob, entry.length).ok_or(Loss::BlobGone)?;
                PathState::File { content: self.copies.add(Content::of(&bytes)).map_err(|_| Loss::NoRoom)?, access }
            }
        })
    }
}
