//! What a client was last shown of each file, so that an edit by stale line numbers can be caught.

use std::collections::{HashMap, VecDeque};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use base::text::lines::Lines;
use edit::diff::{Diff, Run, runs};
use edit::lines::Target;
use parking_lot::Mutex;
use xxhash_rust::xxh3::xxh3_64;

/// Past this, the oldest views shrink to a digest, which can only tell whether anything changed.
const MAX_LINES: usize = 2_000_000;
/// Stands for a line that changed unseen. No line hashes to it.
const UNSEEN: u32 = 0;

enum View {
    Lines(Vec<u32>),
    Digest(u64),
    /// For a file that was too large to hash.
    Large {
        modified: Option<SystemTime>,
        /// The lines shown since it was found changed; `None` if it never was.
        shown: Option<Vec<LineRange>>,
    },
}

/// Counted from 1.
pub type LineRange = RangeInclusive<usize>;

#[derive(Default)]
pub struct Views {
    views: HashMap<PathBuf, View>,
    oldest_first: VecDeque<PathBuf>,
    lines: usize,
}

pub fn hashes(text: &[u8]) -> Vec<u32> {
    // The same hashes whether or not stray bytes were decoded first.
    let decoded = encoding_rs::UTF_8.decode_without_bom_handling(text).0;
    let (text, mut hashes, mut start) = (decoded.as_bytes(), vec![], 0);
    let terminator = base::text::lines::terminator(text);
    for end in memchr::memchr_iter(terminator, text)
        .chain([text.len()].into_iter().filter(|_| !text.is_empty() && !text.ends_with(&[terminator])))
    {
        hashes.push(xxh3_64(text[start..end].strip_suffix(b"\r").unwrap_or(&text[start..end])) as u32 | 1);
        start = end + 1;
    }
    hashes
}

fn digest(hashes: &[u32]) -> u64 {
    xxh3_64(&hashes.iter().flat_map(|hash| hash.to_le_bytes()).collect::<Vec<_>>())
}

/// `fresh` has an entry for each line and one for the end of the file, which is seen with the last line.
fn mark_shown(fresh: &mut [bool], shown: &[LineRange]) {
    let count = fresh.len() - 1;
    for lines in shown {
        let end = if *lines.end() >= count { count + 1 } else { *lines.end() };
        fresh[lines.start().saturating_sub(1).min(end)..end].fill(true);
    }
}

impl Views {
    /// The client was shown these lines of a file that now has `hashes`. Its other lines stay as stale as they were.
    pub fn saw(&mut self, path: &Path, mut hashes: Vec<u32>, modified: Option<SystemTime>, shown: &[LineRange]) {
        let mut fresh = self.freshness(path, &hashes, modified);
        mark_shown(&mut fresh, shown);
        hashes.iter_mut().zip(&fresh).filter(|(_, is_fresh)| !**is_fresh).for_each(|(hash, _)| *hash = UNSEEN);
        // One line too many makes the end of the file stale.
        hashes.extend((fresh.last() == Some(&false)).then_some(UNSEEN));
        self.remember(path, hashes);
    }

    fn remember(&mut self, path: &Path, hashes: Vec<u32>) {
        self.lines += hashes.len();
        if !self.set(path, View::Lines(hashes)) {
            self.oldest_first.push_back(path.to_owned());
        }
        while let Some(oldest) = self.oldest_first.pop_front_if(|oldest| self.lines > MAX_LINES && oldest != path) {
            if let Some(View::Lines(hashes)) = self.views.get(&oldest) {
                self.set(&oldest, View::Digest(digest(hashes)));
            }
        }
    }

    pub fn saw_large(&mut self, path: &Path, modified: Option<SystemTime>, lines: LineRange) {
        let shown = match self.views.get(path) {
            None => None,
            Some(View::Large { modified: seen, shown }) if *seen == modified => shown.clone(),
            Some(_) => Some(vec![]),
        };
        let shown = shown.map(|earlier| [earlier, vec![lines]].concat());
        self.set(path, View::Large { modified, shown });
    }

    /// What was seen of a file, or of the files in a folder, holds at its new path too.
    pub fn moved(&mut self, from: &Path, to: &Path) {
        let carried: Vec<_> = self.views.extract_if(|path, _| path.starts_with(from)).collect();
        for (path, view) in carried {
            let path: PathBuf = to.iter().chain(path.strip_prefix(from).unwrap_or(&path)).collect();
            if matches!(view, View::Lines(_)) {
                self.oldest_first.push_back(path.clone());
            }
            self.set(&path, view);
        }
    }

    /// Returns whether it replaced a view with lines.
    fn set(&mut self, path: &Path, view: View) -> bool {
        let Some(View::Lines(replaced)) = self.views.insert(path.to_owned(), view) else { return false };
        self.lines -= replaced.len();
        true
    }

    /// For each current line, and the end of the file: whether it is what and where the client last saw.
    fn freshness(&self, path: &Path, now: &[u32], modified: Option<SystemTime>) -> Vec<bool> {
        let all = |is_fresh| vec![is_fresh; now.len() + 1];
        match self.views.get(path) {
            None => all(true),
            Some(View::Digest(seen)) => all(*seen == digest(now)),
            Some(View::Large { modified: seen, shown }) => {
                let mut fresh = all(*seen == modified && shown.is_none());
                mark_shown(&mut fresh, shown.as_deref().filter(|_| *seen == modified).unwrap_or_default());
                fresh
            }
            Some(View::Lines(seen)) if seen == now => all(true),
            Some(View::Lines(seen)) => {
                // Unseen lines take the file's own hashes for the diff, which thousands of them would slow down.
                let comparable: Vec<u32> = seen
                    .iter()
                    .zip(now.iter().chain(std::iter::repeat(&UNSEEN)))
                    .map(|(&seen, &now)| if seen == UNSEEN { now } else { seen })
                    .collect();
                let mut fresh = all(false);
                for run in runs(&comparable, now).into_iter().filter(|run| run.is_equal && run.old == run.new) {
                    run.new.for_each(|index| fresh[index] = seen[index] != UNSEEN);
                }
                fresh[now.len()] = seen.len() == now.len();
                fresh
            }
        }
    }

    pub fn is_fresh(&self, path: &Path, lines: &Lines, modified: Option<SystemTime>, target: Target) -> bool {
        let fresh = self.freshness(path, &hashes(lines.text().as_bytes()), modified);
        let range = target.first - 1..target.last.unwrap_or(target.first);
        // Lines that never existed are for the range check to explain.
        range.take(fresh.len() + 1).all(|index| fresh[index.min(fresh.len() - 1)])
    }

    /// Carries the view through the client's own edit. Lines that had changed unseen stay unseen.
    pub fn edited(&mut self, path: &Path, diff: &Diff, modified: Option<SystemTime>) {
        let fresh = self.freshness(path, &hashes(diff.old.text().as_bytes()), modified);
        let mut now = hashes(diff.new.text().as_bytes());
        let (mut old, mut new) = (0, 0);
        let ends = diff.changes.iter().map(|change| (change.old.clone(), change.new.end));
        for (changed, new_end) in ends.chain([(diff.old.count()..diff.old.count(), 0)]) {
            (old..changed.start).filter(|&index| !fresh[index]).for_each(|index| now[new + index - old] = UNSEEN);
            (old, new) = (changed.end, new_end);
        }
        let has_new_end = diff.changes.last().is_some_and(|last| last.old.end == diff.old.count());
        now.extend((fresh.last() == Some(&false) && !has_new_end).then_some(UNSEEN));
        self.remember(path, now);
    }
}

/// How one call moved the lines of files. A call sent before its reply came counts lines the old way.
#[derive(Default)]
pub struct Shifts(Mutex<HashMap<PathBuf, Vec<Run>>>);

impl Shifts {
    pub fn add(&self, path: &Path, diff: &Diff) {
        self.0.lock().insert(
            path.to_owned(),
            diff.changes.iter().filter(|run| run.old.len() != run.new.len()).cloned().collect(),
        );
    }

    /// For a call that found the file changed by another program: no earlier line number holds.
    pub fn add_all(&self, path: &Path) {
        self.0.lock().insert(path.to_owned(), vec![Run { old: 0..usize::MAX, new: 0..0, is_equal: false }]);
    }

    pub fn moves(&self, path: &Path, target: Target) -> bool {
        let (first, end) = (target.first - 1, target.last.unwrap_or(target.first));
        let shifts = self.0.lock();
        let nearest = shifts.get(path).and_then(|runs| runs.iter().take_while(|run| run.old.start < end).last());
        nearest.is_some_and(|run| run.old.end > first || run.old.end != run.new.end)
    }
}
