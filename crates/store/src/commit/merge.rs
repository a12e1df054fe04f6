//! Takes an edit back out of a file that another program has changed since, by a three-way merge of lines.
//!
//! A record does not hold the file as the edit left it. The hashes of its lines stand in for it, which is enough,
//! since each line of the result comes from the file as it is now or as it was before.

use std::io;

use base::deadline::Deadline;
use base::text::Span;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use edit::diff::runs;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::content::Content;

/// Past these, what a merge needs would make a small change large in the history.
const MAX_FILE_BYTES: u64 = 2 << 20;
const MAX_LINES: usize = 50_000;
const MAX_OLD_BYTES: usize = 256 << 10;

/// What it takes to undo one edit, wherever its lines have moved.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reversal {
    /// Four bytes for each line after the edit, in Base64.
    hashes: String,
    /// Each run of those lines that the edit wrote, and in Base64 what was there before.
    hunks: Vec<(Span, String)>,
}

fn lines(bytes: &[u8]) -> Vec<&[u8]> {
    bytes.split_inclusive(|byte| *byte == b'\n').collect()
}

fn hashes(lines: &[&[u8]]) -> Vec<[u8; 4]> {
    lines.iter().map(|line| (xxh3_64(line) as u32).to_le_bytes()).collect()
}

impl Reversal {
    /// `None` for a file or an edit that is too large.
    pub fn of(before: &Content, after: &Content, deadline: &Deadline) -> io::Result<Option<Self>> {
        if before.digest == after.digest {
            return Ok(Some(Self { hashes: String::new(), hunks: vec![] }));
        }
        if before.length.max(after.length) > MAX_FILE_BYTES {
            return Ok(None);
        }
        let (before, after) = (before.bytes(deadline)?, after.bytes(deadline)?);
        let (old, new) = (lines(&before), lines(&after));
        if new.len() > MAX_LINES {
            return Ok(None);
        }
        let changed = runs(&old, &new).into_iter().filter(|run| !run.is_equal);
        let hunks: Vec<_> = changed.map(|run| (run.new, STANDARD.encode(old[run.old].concat()))).collect();
        let is_small = hunks.iter().map(|(_, old)| old.len()).sum::<usize>() <= MAX_OLD_BYTES;
        Ok(is_small.then(|| Self { hashes: STANDARD.encode(hashes(&new).as_flattened()), hunks }))
    }

    /// `now` without the edit. The error is the line of `now`, from 1, at which the two changes overlap.
    pub fn apply(&self, now: &[u8]) -> Result<Vec<u8>, usize> {
        let (stored, now) = (STANDARD.decode(&self.hashes).map_err(|_| 1_usize)?, lines(now));
        let theirs: Vec<_> =
            runs(stored.as_chunks().0, &hashes(&now)).into_iter().filter(|run| !run.is_equal).collect();
        let (mut merged, mut copied) = (vec![], 0);
        for (ours, old) in &self.hunks {
            // Two insertions at one place overlap too: nothing says which goes first.
            let overlaps = |other: &Span| other.start < ours.end && ours.start < other.end || other == ours;
            if let Some(run) = theirs.iter().find(|run| overlaps(&run.old)) {
                return Err(run.new.start + 1);
            }
            let above = theirs.iter().rfind(|run| run.old.end <= ours.start);
            let start = above.map_or(ours.start, |run| run.new.end + ours.start - run.old.end);
            merged.extend(now.get(copied..start).ok_or(start)?.iter().map(|line| line.to_vec()));
            merged.extend(Some(STANDARD.decode(old).map_err(|_| start + 1)?).filter(|old| !old.is_empty()));
            copied = start + ours.len();
        }
        merged.extend(now.get(copied..).ok_or(copied)?.iter().map(|line| line.to_vec()));
        // A last line with no ending would be joined to what now follows it.
        match merged.iter().rev().skip(1).all(|piece| piece.ends_with(b"\n")) {
            true => Ok(merged.concat()),
            false => Err(now.len()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn merge(before: &str, after: &str, now: &str) -> Result<String, usize> {
        let [before, after] = [before, after].map(|text| Content::of(text.as_bytes()));
        let reversal = Reversal::of(&before, &after, &Deadline::default()).unwrap().unwrap();
        reversal.apply(now.as_bytes()).map(|bytes| String::from_utf8(bytes).unwrap())
    }

    #[test]
    fn changes_to_different_lines_are_told_apart() {
        let mut random = fastrand::Rng::with_seed(17);
        for _ in 0..500 {
            // Each slot is changed by us, by them or by nobody, and a line that stays keeps the slots apart.
            let (mut before, mut after, mut now, mut wanted) =
                (String::new(), String::new(), String::new(), String::new());
            for slot in 0..random.usize(1..12) {
                let mut text =
                    |mark: &str| (0..random.usize(..3)).map(|it| format!("{mark}{slot}.{it}\n")).collect::<String>();
                let (old, new) = (text("old") + &format!("kept{slot}\n"), text("new") + &format!("kept{slot}\n"));
                let [in_after, in_now, in_wanted] =
                    [[&old, &old, &old], [&new, &new, &old], [&old, &new, &new]][random.usize(..3)];
                before += &old;
                after += in_after;
                now += in_now;
                wanted += in_wanted;
            }
            assert_eq!(merge(&before, &after, &now), Ok(wanted));
        }
    }

    #[test]
    fn only_an_overlap_is_refused() {
        assert_eq!(merge("a\nb\n", "A\nb\n", "A\nB\n").unwrap(), "a\nB\n");
        assert_eq!(merge("a\nb\n", "a\nB\n", "a\nBB\n"), Err(2));
        assert_eq!(merge("a\nb\nc\n", "a\nc\n", "a\nx\nc\n"), Err(2));
        assert_eq!(merge("a", "A\n", "A\nb\n"), Err(2));
    }
}
