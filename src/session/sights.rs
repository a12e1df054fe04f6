//! Which lines of each file a client knows the text of, so that no write erases one that it never saw.
//!
//! A view, in `views.rs`, is about line numbers, and a search's row is enough for one. A sight follows a line wherever it
//! moves, and comes only from reading or writing it.

use std::collections::{HashMap, VecDeque};
use std::path::{Path, PathBuf};

use super::views::{LineRange, hashes};
use base::text::Span;
use edit::diff::{Diff, runs};
use syntax::notebook::is_notebook;

/// Past this the oldest files are forgotten, and count as never shown.
const MAX_LINES: usize = 2_000_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mark {
    #[default]
    Unshown,
    /// A reply covered it, and left some or all of it out.
    Abridged,
    /// Another program wrote it among lines that the client knew.
    Changed,
    Seen,
    /// The client wrote it.
    Written,
}

impl Mark {
    pub fn is_known(self) -> bool {
        matches!(self, Self::Seen | Self::Written)
    }
}

#[derive(Clone, Copy, Default)]
pub struct Line {
    pub mark: Mark,
    /// Another program removed lines above this one that the client knew.
    pub follows_gap: bool,
}

#[derive(Default)]
struct Sight {
    hashes: Vec<u32>,
    /// One for each hash, and one for the end of the file.
    lines: Vec<Line>,
}

/// A file, and whether it is a notebook as its cells.
type Key = (PathBuf, bool);

fn key(path: &Path, text: &[u8]) -> Key {
    (path.to_owned(), is_notebook(path) && text.starts_with(b"#"))
}

#[derive(Default)]
pub struct Sights {
    all: HashMap<Key, Sight>,
    oldest_first: VecDeque<Key>,
    lines: usize,
}

impl Sights {
    /// What the client knows of each line of the file as it is now, and of its end.
    pub fn of(&self, path: &Path, text: &str) -> Vec<Line> {
        self.carried_to(&key(path, text.as_bytes()), &hashes(text.as_bytes()))
    }

    fn carried_to(&self, key: &Key, now: &[u32]) -> Vec<Line> {
        let mut lines = vec![Line::default(); now.len() + 1];
        let Some(old) = self.all.get(key) else { return lines };
        if old.hashes == now {
            return old.lines.clone();
        }
        let was_shown = |range: Span| old.lines[range].iter().any(|line| line.mark != Mark::Unshown);
        let mut has_gap = false;
        for run in runs(&old.hashes, now) {
            if run.is_equal {
                lines[run.new.clone()].copy_from_slice(&old.lines[run.old]);
                lines[run.new.start].follows_gap |= std::mem::take(&mut has_gap);
            } else if run.new.is_empty() {
                has_gap = was_shown(run.old);
            } else if was_shown(if run.old.is_empty() {
                run.old.start.saturating_sub(1)..run.old.end + 1
            } else {
                run.old
            }) {
                lines[run.new].fill(Line { mark: Mark::Changed, follows_gap: false });
            }
        }
        lines[now.len()].follows_gap = has_gap || old.lines[old.hashes.len()].follows_gap;
        lines
    }

    /// Gives these lines of `text` a mark. An abridged line that the client knows stays known.
    pub fn mark(&mut self, path: &Path, text: &[u8], marked: &[(Mark, &[LineRange])]) {
        let (key, hashes) = (key(path, text), hashes(text));
        let (mut lines, count) = (self.carried_to(&key, &hashes), hashes.len());
        for (mark, range) in marked.iter().flat_map(|(mark, ranges)| ranges.iter().map(move |range| (*mark, range))) {
            let end = count.min(*range.end());
            let start = range.start().saturating_sub(1).min(end);
            for line in lines[start..end].iter_mut().filter(|line| mark.is_known() || !line.mark.is_known()) {
                *line = Line { mark, follows_gap: false };
            }
            lines[count].follows_gap &= end < count;
            // In a file that was empty, whatever appears is a change.
            lines[count].mark = if count == 0 { mark } else { Mark::Unshown };
        }
        self.remember(key, Sight { hashes, lines });
    }

    /// A file that is too large to hash is never known whole.
    pub fn saw_part_of_large(&mut self, path: &Path) {
        let lines = vec![Line { mark: Mark::Abridged, follows_gap: false }];
        self.remember((path.to_owned(), false), Sight { hashes: vec![], lines });
    }

    /// Carries the sight through the client's own edit. A line that it rewrote unseen, as a rename does, stays unseen.
    pub fn edited(&mut self, path: &Path, diff: &Diff) {
        let (old, mut lines, mut copied) = (self.of(path, diff.old.text()), vec![], 0);
        for change in &diff.changes {
            lines.extend_from_slice(&old[copied..change.old.start]);
            let unknown = old[change.old.clone()].iter().find(|line| !line.mark.is_known());
            let written = Line { mark: unknown.map_or(Mark::Written, |line| line.mark), follows_gap: false };
            lines.extend(std::iter::repeat_n(written, change.new.len()));
            copied = change.old.end;
        }
        lines.extend_from_slice(&old[copied..]);
        let text = diff.new.text().as_bytes();
        self.remember(key(path, text), Sight { hashes: hashes(text), lines });
    }

    /// What was seen of a file, or of the files in a folder, holds at its new path too.
    pub fn moved(&mut self, from: &Path, to: &Path) {
        for ((path, form), sight) in self.all.extract_if(|(path, _), _| path.starts_with(from)).collect::<Vec<_>>() {
            self.lines -= sight.lines.len();
            self.remember((to.iter().chain(path.strip_prefix(from).unwrap_or(&path)).collect(), form), sight);
        }
    }

    fn remember(&mut self, key: Key, sight: Sight) {
        self.lines += sight.lines.len();
        match self.all.insert(key.clone(), sight) {
            Some(replaced) => self.lines -= replaced.lines.len(),
            None => self.oldest_first.push_back(key.clone()),
        }
        while let Some(oldest) = self.oldest_first.pop_front_if(|oldest| self.lines > MAX_LINES && *oldest != key) {
            self.lines -= self.all.remove(&oldest).map_or(0, |sight| sight.lines.len());
        }
    }
}
