//! The lines of one file that a reply shows.

use std::path::PathBuf;

use store::fs::paths::Resolved;

use super::sights::{self, Mark};
use super::views::{self, LineRange};

pub struct Shown {
    pub(super) path: PathBuf,
    /// Of every line of the file.
    pub(super) hashes: Vec<u32>,
    pub(super) is_cells: bool,
    /// With no mark, the reply only vouches for the lines' numbers.
    pub(super) lines: Vec<(Option<Mark>, LineRange)>,
}

impl Shown {
    /// None of the file's lines yet.
    pub fn of(path: &Resolved, text: impl AsRef<[u8]>) -> Self {
        let (path, text) = (path.real().to_owned(), text.as_ref());
        Self { hashes: views::hashes(text), is_cells: sights::is_cells(&path, text), path, lines: vec![] }
    }

    fn with(mut self, mark: Option<Mark>, lines: impl IntoIterator<Item = LineRange>) -> Self {
        self.lines.extend(lines.into_iter().map(|range| (mark, range)));
        self
    }

    /// As a search's rows or an outline show them: enough to edit by number, and not to write the file from memory.
    pub fn located(self, lines: impl IntoIterator<Item = LineRange>) -> Self {
        self.with(None, lines)
    }

    pub fn whole(self, lines: impl IntoIterator<Item = LineRange>) -> Self {
        self.with(Some(Mark::Seen), lines)
    }

    /// Cut, or without their comments.
    pub fn abridged(self, lines: impl IntoIterator<Item = LineRange>) -> Self {
        self.with(Some(Mark::Abridged), lines)
    }
}
