//! The steps that a change is made of, each of which can be turned around.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::append::Tail;
use super::content::Content;
use super::merge::Reversal;
use super::path_state::PathState;
use super::stored_path;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "step", rename_all = "snake_case")]
#[allow(clippy::large_enum_variant, reason = "nearly every step is a `Set`")]
pub enum Step {
    Set {
        #[serde(with = "stored_path")]
        path: PathBuf,
        before: PathState,
        after: PathState,
        /// Written into the existing file rather than renamed over it.
        in_place: bool,
        /// Gives `before` back from `after`, and is stored in its place.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        delta: Option<Content>,
        /// Takes the edit out of a file that has changed since.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        reversal: Option<Box<Reversal>>,
        /// A file that stays gets the rights of `after`. Otherwise it keeps those that it has.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        sets_access: bool,
    },
    Move {
        #[serde(with = "stored_path")]
        from: PathBuf,
        #[serde(with = "stored_path")]
        to: PathBuf,
        /// A file's, so that undo can tell whether it changed since.
        digest: Option<String>,
    },
    /// Too large to keep: renamed aside, and removed once the change is complete.
    Discard {
        #[serde(with = "stored_path")]
        path: PathBuf,
    },
    Append(Tail),
    /// The undoing of an append.
    Truncate(Tail),
}

impl Step {
    pub fn set(path: PathBuf, before: PathState, after: PathState) -> Self {
        Self::Set { path, before, after, in_place: false, delta: None, reversal: None, sets_access: false }
    }

    /// For a file or folder that stays, and gets the rights of `after` too.
    pub fn set_with_access(path: PathBuf, before: PathState, after: PathState) -> Self {
        Self::Set { path, before, after, in_place: false, delta: None, reversal: None, sets_access: true }
    }

    /// Whether it takes a file away, so that its record may hold the only copy.
    pub fn deletes_file(&self) -> bool {
        matches!(self, Self::Set { before: PathState::File { .. }, after: PathState::Missing, .. })
    }

    /// Whether it puts something where nothing was.
    pub fn creates(&self) -> bool {
        matches!(self, Self::Set { before: PathState::Missing, .. })
    }

    /// The path that it changes; of a move, the source.
    pub fn path(&self) -> &Path {
        match self {
            Self::Set { path, .. } | Self::Discard { path } | Self::Move { from: path, .. } => path,
            Self::Append(tail) | Self::Truncate(tail) => &tail.path,
        }
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        let destination = if let Self::Move { to, .. } = self { Some(to.as_path()) } else { None };
        std::iter::once(self.path()).chain(destination)
    }

    /// Whether it changes the bytes of a file that stays.
    pub fn is_edit(&self) -> bool {
        matches!(
            self,
            Self::Set { before: PathState::File { .. }, after: PathState::File { .. }, .. }
                | Self::Append(_)
                | Self::Truncate(_)
        )
    }

    /// Asked once it has been made. What was discarded may have been a folder.
    pub fn is_on_folder(&self) -> bool {
        match self {
            Self::Set { before, after, .. } => [before, after].iter().any(|it| matches!(it, PathState::Folder { .. })),
            Self::Move { to, .. } => to.is_dir(),
            Self::Discard { .. } => true,
            Self::Append(_) | Self::Truncate(_) => false,
        }
    }

    /// `None` for what cannot be undone. A reversed step keeps its delta, which then gives `after` from `before`.
    pub fn reversed(self) -> Option<Self> {
        match self {
            Self::Set { path, before: after, after: before, delta, sets_access, .. } => {
                Some(Self::Set { path, before, after, in_place: false, delta, reversal: None, sets_access })
            }
            Self::Move { from, to, digest } => Some(Self::Move { from: to, to: from, digest }),
            Self::Discard { .. } => None,
            Self::Append(tail) => Some(Self::Truncate(tail)),
            Self::Truncate(tail) => Some(Self::Append(tail)),
        }
    }
}

/// The moves among a change's steps, for finding a file that the change both moves and edits.
#[derive(Default)]
pub struct Moves {
    /// For each destination, the index and the source of every move to it, in order.
    arrivals: HashMap<PathBuf, Vec<(usize, PathBuf)>>,
    sources: HashSet<PathBuf>,
}

impl Moves {
    pub fn of(steps: &[Step]) -> Self {
        let mut moves = Self::default();
        for (index, step) in steps.iter().enumerate() {
            if let Step::Move { from, to, .. } = step {
                moves.arrivals.entry(to.clone()).or_default().push((index, from.clone()));
                moves.sources.insert(from.clone());
            }
        }
        moves
    }

    /// Where the file that step `index` finds at `path` was before the change began.
    pub fn origin(&self, index: usize, path: &Path) -> PathBuf {
        let arrival = |to: &Path| {
            let (position, from) = self.arrivals.get(to)?.iter().rfind(|(position, _)| *position < index)?;
            Some((*position, from.iter().chain(path.strip_prefix(to).ok()?).collect::<PathBuf>()))
        };
        match path.ancestors().filter_map(arrival).max() {
            Some((position, earlier)) => self.origin(position, &earlier),
            None => path.to_owned(),
        }
    }

    pub fn affect(&self, path: &Path) -> bool {
        path.ancestors().any(|above| self.sources.contains(above) || self.arrivals.contains_key(above))
    }
}
