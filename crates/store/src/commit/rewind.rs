//! Works out, without changing anything, how the files were before a series of changes.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use base::deadline::Deadline;
use base::error::{Error, Result};

use super::content::Content;
use super::delta;
use super::merge::Reversal;
use super::path_state::{self, PathState};
use super::record::Record;
use super::step::Step;

/// What becomes of a file that another program has changed too.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OthersChanges {
    Refuse,
    /// They stay, unless they overlap ours.
    Keep,
}

/// What was at a path.
#[derive(Clone)]
pub struct Earlier {
    pub state: PathState,
    /// Where the same file or folder is now, if it still exists.
    pub now_at: Option<PathBuf>,
    /// If nothing but appends have to be taken back: how many bytes those added.
    pub appended: Option<u64>,
}

pub struct Rewind<'a> {
    /// Every path that the changes touched.
    pub earlier: BTreeMap<PathBuf, Earlier>,
    /// The paths that are not as a change left them, each with why, as in "has been deleted since u1".
    pub blocked: BTreeMap<PathBuf, String>,
    others: OthersChanges,
    deadline: &'a Deadline,
}

/// A path that is not as a step left it.
struct Mismatch<'a> {
    path: &'a Path,
    /// As in "has changed".
    what: &'static str,
    /// Where in the file, or why a merge is not possible.
    place: String,
}

impl<'a> Mismatch<'a> {
    fn of(path: &'a Path, found: &PathState, expected: &PathState) -> Self {
        let what = match (found, expected) {
            (PathState::Missing, _) => "has been deleted or moved",
            (_, PathState::Missing) => "has been made anew",
            (PathState::File { .. }, PathState::File { .. }) | (PathState::Link { .. }, PathState::Link { .. }) => {
                "has changed"
            }
            (PathState::File { .. }, _) => "has become a file",
            (PathState::Link { .. }, _) => "has become a link",
            (PathState::Folder { .. }, _) => "has become a folder",
        };
        Self { path, what, place: String::new() }
    }
}

const NOTHING: Earlier = Earlier { state: PathState::Missing, now_at: None, appended: None };

impl<'a> Rewind<'a> {
    /// `records` are newest first. Their steps on the paths that are `left`, and under those, are passed over.
    pub fn through(
        records: &[Record],
        others: OthersChanges,
        left: &BTreeMap<PathBuf, String>,
        deadline: &'a Deadline,
    ) -> Result<Self> {
        let mut rewind = Self { earlier: BTreeMap::new(), blocked: BTreeMap::new(), others, deadline };
        let is_left = |step: &Step| step.paths().flat_map(Path::ancestors).any(|path| left.contains_key(path));
        for record in records {
            let id = &record.summary.id;
            for step in record.steps.iter().rev().filter(|step| left.is_empty() || !is_left(step)) {
                if let Err(mismatch) = rewind.take_back(step).map_err(|error| Error::io("undo", id, &error))? {
                    let Mismatch { path, what, place } = mismatch;
                    rewind.blocked.entry(path.to_owned()).or_insert_with(|| format!("{what} since {id}{place}"));
                }
            }
        }
        Ok(rewind)
    }

    fn at(&mut self, path: &Path) -> io::Result<&mut Earlier> {
        if !self.earlier.contains_key(path) {
            let state = PathState::at_spelling(path, self.deadline)?;
            let now_at = (!matches!(state, PathState::Missing)).then(|| path.to_owned());
            self.earlier.insert(path.to_owned(), Earlier { state, now_at, appended: Some(0) });
        }
        Ok(self.earlier.entry(path.to_owned()).or_insert(NOTHING))
    }

    fn take_back<'s>(&mut self, step: &'s Step) -> io::Result<Result<(), Mismatch<'s>>> {
        let (deadline, others, path) = (self.deadline, self.others, step.path());
        let differs = |place: &str| Ok(Err(Mismatch { path, what: "has changed", place: place.to_owned() }));
        let a_file = || PathState::file(&[]);
        match step {
            Step::Set { before, after, delta, reversal, sets_access, .. } => {
                let (now, mut wanted) = (self.at(path)?, before.clone());
                match (step.is_edit(), sets_access) {
                    (true, false) => wanted.set_access(now.state.access().cloned()),
                    // A merge, below, changes only the bytes.
                    (true, true) => now.state.set_access(before.access().cloned()),
                    (false, _) => {}
                }
                now.appended = None;
                if now.state.is_like(after) {
                    if let (Some(delta), Some(wanted), Some(base)) = (delta, wanted.content_mut(), now.state.content())
                    {
                        delta::restore(wanted, delta, base, deadline)?;
                    }
                    (now.state, now.now_at) = (wanted, now.now_at.take().filter(|_| step.is_edit()));
                    return Ok(Ok(()));
                }
                // Somebody has taken this step back already.
                if now.state.is_like(before) && (others != OthersChanges::Refuse || step.is_on_folder()) {
                    return Ok(Ok(()));
                }
                let mismatch = Mismatch::of(path, &now.state, after);
                let why = match now.state.content_mut().filter(|_| step.is_edit() && others != OthersChanges::Refuse) {
                    Some(content) => merge(content, reversal.as_deref(), deadline)?,
                    None => Some(String::new()),
                };
                if why.is_some() && delta.is_none() {
                    (now.state, now.now_at) = (wanted, now.now_at.take().filter(|_| step.is_edit()));
                }
                Ok(why.map_or(Ok(()), |place| Err(Mismatch { place, ..mismatch })))
            }
            Step::Move { to, digest, .. } => {
                let moved = self.at(to)?.state.clone();
                let has_changed = digest.is_some() && moved.content().map(|it| &it.digest) != digest.as_ref();
                if matches!(moved, PathState::Missing) || has_changed && others == OthersChanges::Refuse {
                    return Ok(Err(Mismatch::of(to, &moved, &a_file())));
                }
                let in_its_place = &self.at(path)?.state;
                if !matches!(in_its_place, PathState::Missing) {
                    return Ok(Err(Mismatch::of(path, in_its_place, &PathState::Missing)));
                }
                self.move_tree(to, path).map(Ok)
            }
            Step::Append(tail) | Step::Truncate(tail) => {
                let now = self.at(path)?;
                let mismatch = Mismatch::of(path, &now.state, &a_file());
                let Some(content) = now.state.content_mut() else { return Ok(Err(mismatch)) };
                let (bytes, text) = (content.bytes(deadline)?, tail.text.bytes(deadline)?);
                let restored = match (step, tail.find_in(&bytes, &text)) {
                    (Step::Truncate(_), _) => [&bytes[..], &text].concat(),
                    (_, Some(start)) if start + text.len() == bytes.len() || others != OthersChanges::Refuse => {
                        [&bytes[..start], &bytes[start + text.len()..]].concat()
                    }
                    _ => return differs(", where the text was appended"),
                };
                let is_cut = bytes.starts_with(&restored);
                now.appended = now.appended.filter(|_| is_cut).map(|added| added + text.len() as u64);
                *content = Content::of(&restored);
                Ok(Ok(()))
            }
            Step::Discard { .. } => differs(""),
        }
    }

    fn move_tree(&mut self, from: &Path, to: &Path) -> io::Result<()> {
        if from.symlink_metadata().is_ok() {
            for found in path_state::tree(from) {
                self.at(&found?.0)?;
            }
        }
        let inside = self.earlier.range_mut(from.to_owned()..).take_while(|(path, _)| path.starts_with(from));
        let moved: Vec<_> = inside.map(|(path, earlier)| (path.clone(), std::mem::replace(earlier, NOTHING))).collect();
        for (path, earlier) in moved {
            let destination = to.iter().chain(path.strip_prefix(from).unwrap_or(&path)).collect();
            self.earlier.insert(destination, Earlier { appended: None, ..earlier });
        }
        Ok(())
    }
}

/// Takes an edit out of `content`, or says why it cannot.
fn merge(content: &mut Content, reversal: Option<&Reversal>, deadline: &Deadline) -> io::Result<Option<String>> {
    let Some(reversal) = reversal else {
        return Ok(Some(", which is too large or too old a change to merge".to_owned()));
    };
    let merged = reversal.apply(&content.bytes(deadline)?).map(|bytes| *content = Content::of(&bytes));
    Ok(merged.err().map(|line| format!(" in the same place, near line {line}")))
}
