//! Reads a unified diff, with git's headers for new, deleted, renamed and copied files.

use base::error::{Code, Error, Result, fail};
use base::text::reply::shorten;

use super::file_patch::{FilePatch, Operation};
use super::git_paths::{of_git_header, unquoted, without_prefixes};
use super::hunk::{Hunk, Side, ranges, without_trailing_blanks};

const GIT_HEADER: &str = "diff --git ";
const NO_FILE: &str = "/dev/null";

/// Whether a file's part starts here. A removed `-- a` above an added `++ b` looks the same, but has no hunk below it.
pub fn is_start(lines: &[&str]) -> bool {
    match lines {
        [line, ..] if line.starts_with(GIT_HEADER) => true,
        [old, new, next, ..] if old.starts_with("--- ") && new.starts_with("+++ ") && next.starts_with("@@") => true,
        [old, new, ..] => old.starts_with("--- ") && new.trim_end() == "+++ /dev/null",
        _ => false,
    }
}

/// One file's headers and hunks, as far as they have been read.
#[derive(Default)]
struct Part<'a> {
    /// From `diff --git`, or from the headers that name a rename's or a copy's source.
    git_path: Option<String>,
    operation: Option<Operation>,
    /// After `---` and `+++`.
    paths: Option<(String, String)>,
    /// Whether each has the time with which `diff -N` marks a file that is not there.
    is_at_epoch: [bool; 2],
    /// What `diff -N` means by that.
    implied: Option<Operation>,
    becomes_executable: Option<bool>,
    hunks: Vec<Hunk<'a>>,
}

impl<'a> Part<'a> {
    fn read_git_header(&mut self, line: &str) -> Result<()> {
        let path = self.git_path.as_deref().unwrap_or("a file");
        if line.starts_with("Binary files ") || line == "GIT binary patch" {
            if self.operation == Some(Operation::Delete) {
                return Ok(());
            }
            fail!(
                Unsupported,
                "The patch changes the binary file {path}, so nothing was changed. Leave that part out."
            );
        }
        if (line.starts_with("index ") || line.contains(" mode "))
            && (line.ends_with(" 120000") || line.ends_with(" 160000"))
        {
            fail!(
                Unsupported,
                "The patch changes {path}, a link or a submodule, so nothing was changed. Leave that part out."
            );
        }
        match line.splitn(3, ' ').collect::<Vec<_>>()[..] {
            ["new", "file", mode] => {
                (self.operation, self.becomes_executable) =
                    (Some(Operation::Create), mode.ends_with("755").then_some(true));
            }
            ["new", "mode", mode] => self.becomes_executable = Some(mode.ends_with("755")),
            ["deleted", "file", _] => self.operation = Some(Operation::Delete),
            ["rename" | "copy", "from", path] => self.git_path = Some(unquoted(path)),
            ["rename", "to", path] => self.operation = Some(Operation::Move { to: unquoted(path) }),
            ["copy", "to", path] => self.operation = Some(Operation::Copy { to: unquoted(path) }),
            _ => {}
        }
        Ok(())
    }

    fn finish(self) -> Result<FilePatch<'a>> {
        let Self { git_path, operation, paths, implied, becomes_executable, hunks, .. } = self;
        let (path, operation) = match (git_path, operation, paths) {
            (Some(path), Some(operation), _) => (path, operation),
            (git_path, _, Some((old, new))) => {
                let (path, operation) = operation_of(&old, &new)?;
                (git_path.unwrap_or(path), implied.filter(|_| operation == Operation::Edit).unwrap_or(operation))
            }
            (Some(path), None, None) => (path, Operation::Edit),
            (None, _, None) => fail!(InvalidArgument, "A part of the patch has no '--- PATH' and '+++ PATH' lines."),
        };
        Ok(FilePatch { path, operation, hunks, becomes_executable })
    }
}

/// What the `---` and `+++` lines alone say.
fn operation_of(old: &str, new: &str) -> Result<(String, Operation)> {
    let is_backup = || old.strip_prefix(new).is_some_and(|ending| matches!(ending, ".orig" | ".old" | ".bak" | "~"));
    let (path, operation) = match without_prefixes(old, new) {
        _ if old == NO_FILE => (new.strip_prefix("b/").unwrap_or(new), Operation::Create),
        _ if new == NO_FILE => (old.strip_prefix("a/").unwrap_or(old), Operation::Delete),
        Some((old, new)) if old == new => (old, Operation::Edit),
        Some((old, new)) => (old, Operation::Move { to: new.to_owned() }),
        None if old == new || is_backup() => (new, Operation::Edit),
        None => fail!(
            InvalidArgument,
            "The patch names both {old} and {new}. For an edit give one path twice, and for a move a/OLD and b/NEW."
        ),
    };
    Ok((path.to_owned(), operation))
}

/// The start of 1970, in any time zone.
fn is_at_epoch(header: &str) -> bool {
    let Some((_, time)) = header.split_once('\t') else { return false };
    let marks = ["1970-01-01", "1969-12-31", "Thu Jan  1", "Wed Dec 31"];
    marks.iter().any(|mark| time.starts_with(mark)) && (time.contains("1970") || time.contains("1969"))
}

/// Whether a patch's last hunk stops short of what its header counts, in a way that miscounting does not explain.
/// `lacking` is for its old and new lines, and `counts_held` tells of the hunks before it, if there are any.
fn is_cut_short(hunk: &Hunk, lacking: [isize; 2], counts_held: Option<bool>) -> bool {
    let ([old, new], last) = (lacking, hunk.lines.last().map(|line| line.side));
    let is_in_change = last != Some(None) && new > 2 || last == Some(Some(Side::Old)) && new > old;
    old >= 0 && new >= 0 && counts_held.map_or(is_in_change, |held| held && (is_in_change || old != new))
}

/// How many lines a hunk has by its header's counts, if nothing that belongs to it follows them.
fn counted_length(lines: &[&str], mut old: usize, mut new: usize) -> Option<usize> {
    let mut length = 0;
    while old + new > 0 || lines.get(length).is_some_and(|line| line.starts_with("\\ ")) {
        match lines.get(length)?.bytes().next() {
            None | Some(b' ' | b'\r') => (old, new) = (old.checked_sub(1)?, new.checked_sub(1)?),
            Some(b'-') => old = old.checked_sub(1)?,
            Some(b'+') => new = new.checked_sub(1)?,
            Some(b'\\') => {}
            Some(_) => return None,
        }
        length += 1;
    }
    let next = (length..lines.len()).find(|&at| !lines[at].is_empty());
    let goes_on =
        next.is_some_and(|at| lines[at].starts_with([' ', '+', '-']) && lines[at] != "-- " && !is_start(&lines[at..]));
    // Counts that are too high can take in the next file's headers.
    let takes_headers =
        next.is_some_and(|at| at >= 2 && is_start(&lines[at - 2..]) && ranges(lines[at]).is_none_or(|it| it.0 <= 1));
    (!goes_on && !takes_headers).then_some(length)
}

/// The lines of the hunk that follows `header`. Its counts are used where they fit, and forgiven where they do not.
fn body<'a, 'b>(header: &str, lines: &'b [&'a str]) -> &'b [&'a str] {
    let is_past = |at: &usize| {
        let line = lines[*at];
        is_start(&lines[*at..])
            || !line.is_empty() && !line.starts_with([' ', '+', '-', '\r']) && !line.starts_with("\\ ")
    };
    let by_shape = without_trailing_blanks(&lines[..(0..lines.len()).find(is_past).unwrap_or(lines.len())]);
    ranges(header).and_then(|(_, old, new)| counted_length(lines, old, new)).map_or(by_shape, |length| &lines[..length])
}

/// Anything else straight after a hunk is a line of it that has lost its sign.
fn may_follow_hunk(line: &str) -> bool {
    let starts =
        ["@@", "--", "diff ", "Index: ", "Only in ", "Binary files ", "commit ", "From ", "*** ", "```", "~~~"];
    let ends_heredoc = line.trim_end().bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
    ends_heredoc || starts.iter().any(|start| line.starts_with(start))
}

fn unmarked(lines: &[&str], at: usize) -> Error {
    let (number, line) = (at + 1, shorten(lines[at], 80));
    Error::new(
        Code::InvalidArgument,
        format!(
            "Line {number} of the patch is outside any hunk, so nothing was changed: {line}\nEach line of a hunk starts with a space, + or -, and each of a new file with +."
        ),
    )
}

pub fn parse<'a>(lines: &[&'a str], start: usize) -> Result<Vec<FilePatch<'a>>> {
    let (mut files, mut part, mut at, mut counts_held) = (vec![], Part::default(), start, None);
    while let Some(&line) = lines.get(at) {
        let has_body = part.paths.is_some() || !part.hunks.is_empty();
        if is_start(&lines[at..]) {
            if at > start && (has_body || line.starts_with(GIT_HEADER)) {
                files.push(std::mem::take(&mut part).finish()?);
            }
            if let Some(both) = line.strip_prefix(GIT_HEADER) {
                part.git_path = of_git_header(both);
            } else {
                part.paths = Some((unquoted(&line[4..]), unquoted(&lines[at + 1][4..])));
                part.is_at_epoch = [line, lines[at + 1]].map(is_at_epoch);
                at += 1;
            }
        } else if line.starts_with("@@") {
            let hunk = part.hunks.push_mut(Hunk { are_anchors_hints: true, ..Hunk::default() });
            hunk.read_header(line);
            let body = body(line, &lines[at + 1..]);
            body.iter().for_each(|line| _ = hunk.push(line));
            at += body.len();
            let lack = |count: usize, side| count as isize - hunk.side(side).count() as isize;
            let counts = ranges(line).map(|(_, old, new)| [lack(old, Side::Old), lack(new, Side::New)]);
            let next = (at + 1..lines.len()).find(|&next| !lines[next].is_empty());
            if let Some(lacking) = counts.filter(|it| next.is_none() && is_cut_short(hunk, *it, counts_held)) {
                let ([old, new], header) = (lacking, shorten(line, 80));
                fail!(
                    InvalidArgument,
                    "The patch seems cut short, so nothing was changed: its last hunk lacks {old} of the old and {new} of \
                     the new lines that {header} counts. Send all of it. If it is whole, send that header as a bare @@."
                );
            }
            counts_held = counts.map(|it| it == [0, 0] && counts_held != Some(false)).or(counts_held);
            let lacking = counts.map_or(0, |[_, new]| new);
            part.implied = match (part.is_at_epoch, ranges(line)) {
                ([true, _], Some((0, 0, _))) => Some(Operation::Create),
                ([_, true], Some((_, _, 0))) if line.contains(" +0,0 ") => Some(Operation::Delete),
                _ => None,
            };
            let is_new_file = part.paths.as_ref().is_some_and(|(old, _)| old == NO_FILE);
            let context = body
                .iter()
                .position(|line| is_new_file && line.starts_with(' '))
                .map(|index| at + 1 + index - body.len());
            if let Some(stray) =
                context.or(next.filter(|&next| (next == at + 1 || lacking > 0) && !may_follow_hunk(lines[next])))
            {
                return Err(unmarked(lines, stray));
            }
        } else if line.starts_with(['+', '-']) && line != "-- " {
            return Err(unmarked(lines, at));
        } else if !has_body || line.starts_with("Binary files ") {
            part.read_git_header(line)?;
        }
        at += 1;
    }
    files.push(part.finish()?);
    Ok(files)
}
