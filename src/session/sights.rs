//! Which lines of each file a client knows the text of, so that no write erases one that it never saw.
//!
//! A view, in `views.rs`, is about line numbers, and a search's row is enough for one. A sight follows a line wherever it
//! moves, and comes only from reading or writing it.

use std::collections::{HashMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};

use base::text::Span;
use edit::diff::{Diff, runs};
use syntax::notebook::is_notebook;

use super::views::{LineRange, hashes};

/// Past this the oldest files are forgotten, and count as never shown.
const MAX_LINES: usize = 2_000_000;
const MAX_ERASED_LINES: usize = 10_000;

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
    /// The hashes of known lines that the client's own edits have removed, and an undo may bring back.
    erased: HashSet<u32>,
}

/// Where the new lines of a change come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// The client sent them.
    Typed,
    /// From the old ones, as in a rename.
    Derived,
    /// From the history.
    Restored,
}

/// A file, and whether it is a notebook as its cells.
type Key = (PathBuf, bool);

pub(super) fn is_cells(path: &Path, text: &[u8]) -> bool {
    is_notebook(path) && text.starts_with(b"#")
}

fn key(path: &Path, text: &[u8]) -> Key {
    (path.to_owned(), is_cells(path, text))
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

    /// Gives these lines of `text` a mark.
    pub fn mark(&mut self, path: &Path, text: &str, mark: Mark, lines: impl IntoIterator<Item = LineRange>) {
        let marked: Vec<_> = lines.into_iter().map(|range| (mark, range)).collect();
        self.mark_each(key(path, text.as_bytes()), hashes(text.as_bytes()), &marked);
    }

    /// An abridged line that the client knows stays known.
    pub(super) fn mark_each(&mut self, key: Key, hashes: Vec<u32>, marked: &[(Mark, LineRange)]) {
        let (mut lines, count) = (self.carried_to(&key, &hashes), hashes.len());
        for &(mark, ref range) in marked {
            let end = count.min(*range.end());
            let start = range.start().saturating_sub(1).min(end);
            for line in lines[start..end].iter_mut().filter(|line| mark.is_known() || !line.mark.is_known()) {
                *line = Line { mark, follows_gap: false };
            }
            lines[count].follows_gap &= end < count;
            // In a file that was empty, whatever appears is a change.
            lines[count].mark = if count == 0 { mark } else { Mark::Unshown };
        }
        let erased = self.take_erased(&key);
        self.remember(key, Sight { hashes, lines, erased });
    }

    /// A file that is too large to hash is never known whole.
    pub fn saw_part_of_large(&mut self, path: &Path) {
        let lines = vec![Line { mark: Mark::Abridged, follows_gap: false }];
        self.remember((path.to_owned(), false), Sight { lines, ..Sight::default() });
    }

    /// Carries the sight through the client's own change.
    pub fn edited(&mut self, path: &Path, diff: &Diff, origin: Origin) {
        let (key, [old_hashes, hashes]) =
            (key(path, diff.new.text().as_bytes()), [&diff.old, &diff.new].map(|it| hashes(it.text().as_bytes())));
        let (old, mut erased) = (self.carried_to(&key, &old_hashes), self.take_erased(&key));
        let (mut lines, mut copied) = (vec![], 0);
        for change in &diff.changes {
            lines.extend_from_slice(&old[copied..change.old.start]);
            let unknown = old[change.old.clone()].iter().find(|line| !line.mark.is_known());
            let mark_of = |hash: &u32| match origin {
                Origin::Derived => unknown.map_or(Mark::Written, |line| line.mark),
                Origin::Restored if !erased.contains(hash) => Mark::Unshown,
                Origin::Restored | Origin::Typed => Mark::Written,
            };
            lines
                .extend(hashes[change.new.clone()].iter().map(|hash| Line { mark: mark_of(hash), follows_gap: false }));
            let known = change.old.clone().filter(|index| old[*index].mark.is_known());
            erased.extend(known.map(|index| old_hashes[index]).take(MAX_ERASED_LINES.saturating_sub(erased.len())));
            copied = change.old.end;
        }
        lines.extend_from_slice(&old[copied..]);
        self.remember(key, Sight { hashes, lines, erased });
    }

    fn take_erased(&mut self, key: &Key) -> HashSet<u32> {
        self.all.get_mut(key).map(|sight| std::mem::take(&mut sight.erased)).unwrap_or_default()
    }

    /// Whether anything is known of the file in this form: a notebook has two.
    pub fn has(&self, path: &Path, text: &str) -> bool {
        self.all.contains_key(&key(path, text.as_bytes()))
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
