//! Content search in two passes: count the matching lines of every file, then read only the page's files.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};

use base::text::Span;
use base::text::lines::{Lines, terminator};
use base::text::pattern::Pattern;
use base::text::reply::{shorten, shorten_around};
use base::text::secrets::HIDDEN;
use memchr::{memchr, memchr_iter, memrchr};
use regex_automata::Input;
use store::fs::chunks::{self, ChunkReader};
use store::fs::paths::Resolved;
use store::fs::read::{MAX_PARSED_BYTES, read_found};

use super::scan::{FileFilter, Hit, Search, Sought};

pub const MAX_LINE_CHARACTERS: usize = 500;

#[derive(Debug, PartialEq, Eq)]
pub struct Row {
    pub line: usize,
    pub text: String,
    /// A match starts on it. Otherwise it is context, or the rest of a match that spans lines.
    pub is_match: bool,
}

/// A count may stop once it has more than this.
#[derive(Clone, Copy)]
pub enum Enough {
    Lines(usize),
    Files(usize),
}

/// The files with a match, by path, each with its number of matching lines.
pub fn count(search: &Search, pattern: &Pattern, enough: Option<Enough>) -> Vec<Hit<usize>> {
    let file_filter = FileFilter { languages: None, needles: &[], ascii_suffices: pattern.is_plain_ascii };
    let (lines, files) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let has_enough = || match enough {
        Some(Enough::Lines(most)) => lines.load(Ordering::Relaxed) > most,
        Some(Enough::Files(most)) => files.load(Ordering::Relaxed) > most,
        None => false,
    };
    let sought = if enough.is_some() { Sought::FirstMatches(pattern, &has_enough) } else { Sought::Matches(pattern) };
    search.scan_holding(sought, file_filter, |count: &mut usize, _, chunk| {
        let more = matches(pattern, chunk).count();
        files.fetch_add(usize::from(*count == 0 && more > 0), Ordering::Relaxed);
        lines.fetch_add(more, Ordering::Relaxed);
        *count += more;
    })
}

/// The first match of each matching line.
pub(super) fn matches<'a>(pattern: &'a Pattern, chunk: &'a [u8]) -> impl Iterator<Item = Span> + 'a {
    let mut next = 0;
    let is_excepted = |found: &Span| {
        pattern.exception.as_ref().is_some_and(|exception| {
            let start = memrchr(b'\n', &chunk[..found.start]).map_or(0, |at| at + 1);
            exception.is_match(chunk[start..].split(|byte| *byte == b'\n').next().unwrap_or_default())
        })
    };
    let all = std::iter::from_fn(move || {
        let found = pattern
            .regex
            .search(&Input::new(chunk).range(next.min(chunk.len())..))
            .filter(|_| next < chunk.len())?
            .range();
        let last = found.end.saturating_sub(1).max(found.start);
        next = memchr(b'\n', &chunk[last..]).map_or(chunk.len(), |at| last + at + 1);
        // An empty match after the final newline is on no line.
        (found.start < chunk.len() || !chunk.ends_with(b"\n")).then_some(found)
    });
    all.filter(move |found| !is_excepted(found))
}

/// The rows for the matches numbered in `wanted`, with `context` lines around each.
pub fn rows(
    search: &Search,
    path: &Resolved,
    pattern: &Pattern,
    wanted: Span,
    context: usize,
    mut on_whole_file: impl FnMut(&[u8]),
) -> Vec<Row> {
    let mut collector = Collector { context, ..Collector::default() };
    let mut seen = 0;
    // A file that vanished since the first pass has no rows.
    let _ = chunks::open(path.real()).and_then(|file| {
        let is_one_chunk = file.length <= MAX_PARSED_BYTES;
        ChunkReader::default().read_for(Some(pattern), file, false, |chunk| {
            if is_one_chunk {
                on_whole_file(chunk);
            }
            let in_page = |_: &Span| {
                seen += 1;
                seen > wanted.start
            };
            let room = wanted.len() - collector.matches;
            collector.add(chunk, matches(pattern, chunk).filter(in_page).take(room));
            let is_done = collector.matches == wanted.len() && collector.trailing == 0;
            if is_done || search.deadline.is_over() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })
    });
    showable(search, path, collector.rows)
}

/// The rows without the values of a credential file that the call did not name.
pub fn showable(search: &Search, path: &Resolved, mut rows: Vec<Row>) -> Vec<Row> {
    if search.hides_values_of(path) {
        let text = search.showable(path, read_found(path.real()).unwrap_or_default());
        let lines = Lines::new(&text);
        for row in &mut rows {
            let line = if row.line <= lines.count() { lines.line(row.line) } else { HIDDEN };
            row.text = shorten(line, MAX_LINE_CHARACTERS).into_owned();
        }
        search.remark("Values in credential files are hidden, unless the file is named as path.".to_owned());
    }
    rows
}

/// The rows for matches that were found some other way. They are in order, and do not share a line.
pub fn rows_in(text: &str, matches: &[Span], context: usize) -> Vec<Row> {
    let mut collector = Collector { context, ..Collector::default() };
    collector.add(text.replace(char::from(terminator(text.as_bytes())), "\n").as_bytes(), matches.iter().cloned());
    collector.rows
}

#[derive(Default)]
struct Collector {
    context: usize,
    rows: Vec<Row>,
    matches: usize,
    /// Lines passed so far.
    line: usize,
    /// Context lines still owed to the last match.
    trailing: usize,
    leading: VecDeque<Row>,
}

impl Collector {
    fn add(&mut self, chunk: &[u8], matches: impl Iterator<Item = Span>) {
        let mut passed = 0;
        for found in matches {
            let start = memrchr(b'\n', &chunk[..found.start]).map_or(0, |at| at + 1).max(passed);
            let last = found.end.saturating_sub(1).max(found.start);
            let end = memchr(b'\n', &chunk[last..]).map_or(chunk.len(), |at| last + at + 1);
            self.pass(&chunk[passed..start]);
            self.rows.extend(self.leading.drain(..));
            for (index, line) in chunk[start..end].split_inclusive(|&byte| byte == b'\n').enumerate() {
                let row = self.row(line, (index == 0).then(|| found.start.saturating_sub(start)));
                self.rows.push(row);
            }
            (passed, self.trailing, self.matches) = (end, self.context, self.matches + 1);
        }
        self.pass(&chunk[passed..]);
    }

    /// Goes over lines without a match, keeping those that are or may become context.
    fn pass(&mut self, mut lines: &[u8]) {
        while let (1.., Some(line)) = (self.trailing, lines.split_inclusive(|&byte| byte == b'\n').next()) {
            let row = self.row(line, None);
            self.rows.push(row);
            (lines, self.trailing) = (&lines[line.len()..], self.trailing - 1);
        }
        let kept_from = memchr_iter(b'\n', lines).nth_back(self.context).map_or(0, |at| at + 1);
        self.line += memchr_iter(b'\n', &lines[..kept_from]).count();
        for line in lines[kept_from..].split_inclusive(|&byte| byte == b'\n').filter(|line| line.ends_with(b"\n")) {
            let row = self.row(line, None);
            self.leading.push_back(row);
        }
        self.leading.drain(..self.leading.len().saturating_sub(self.context));
    }

    fn row(&mut self, line: &[u8], focus: Option<usize>) -> Row {
        self.line += 1;
        let line = line.strip_suffix(b"\n").map_or(line, |line| line.strip_suffix(b"\r").unwrap_or(line));
        let text = shorten_around(&String::from_utf8_lossy(line), focus.unwrap_or(0), MAX_LINE_CHARACTERS).into_owned();
        Row { line: self.line, text, is_match: focus.is_some() }
    }
}
