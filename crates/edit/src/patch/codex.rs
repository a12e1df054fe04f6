//! Reads Codex's `*** Begin Patch` format.

use base::error::{Result, fail};
use base::text::reply::shorten;

use super::file_patch::{FilePatch, Operation};
use super::hunk::{Hunk, without_trailing_blanks};

const END: &str = "*** End Patch";

fn file_header(line: &str) -> Option<(Operation, &str)> {
    let (action, path) = line.strip_prefix("*** ")?.split_once(" File:")?;
    let operation = match action {
        "Add" => Operation::Create,
        "Update" => Operation::Edit,
        "Delete" => Operation::Delete,
        _ => return None,
    };
    Some((operation, path.trim()))
}

fn is_beginning(line: &str) -> bool {
    line.trim_end() == "*** Begin Patch"
}

pub fn is_start(line: &str) -> bool {
    is_beginning(line) || file_header(line).is_some()
}

pub fn parse<'a>(lines: &[&'a str], start: usize) -> Result<Vec<FilePatch<'a>>> {
    let is_end = |line: &str| line.trim_end() == END;
    let mut marks: Vec<_> = (start..lines.len()).filter(|&at| is_start(lines[at]) || is_end(lines[at])).collect();
    if !marks.last().is_some_and(|&last| is_end(lines[last])) {
        if is_beginning(lines[start]) {
            fail!(InvalidArgument, "The patch has no '{END}' line, so it may be cut short. Nothing was changed.");
        }
        marks.push(lines.len());
    }
    let mut files = vec![];
    for pair in marks.windows(2) {
        let body = without_trailing_blanks(&lines[pair[0] + 1..pair[1]]);
        match file_header(lines[pair[0]]) {
            Some((operation, path)) => files.push(file(operation, path, body, pair[0] + 2)?),
            None if body.is_empty() || is_end(lines[pair[0]]) => {}
            None => fail!(
                InvalidArgument,
                "A patch starts with '*** Update File: PATH', or with Add or Delete in its place."
            ),
        }
    }
    if files.is_empty() {
        fail!(InvalidArgument, "The patch names no file.");
    }
    Ok(files)
}

/// `first_number` is that of the body's first line in the whole patch.
fn file<'a>(mut operation: Operation, path: &str, body: &[&'a str], first_number: usize) -> Result<FilePatch<'a>> {
    let mut hunks = vec![Hunk::default()];
    for (index, &line) in body.iter().enumerate() {
        let last = hunks.len() - 1;
        if let Some(to) = line.strip_prefix("*** Move to:").filter(|_| operation == Operation::Edit) {
            operation = Operation::Move { to: to.trim().to_owned() };
        } else if line.trim_end() == "*** End of File" {
            hunks[last].is_at_end = true;
        } else if line.starts_with("@@") {
            let next = if hunks[last].lines.is_empty() { &mut hunks[last] } else { hunks.push_mut(Hunk::default()) };
            next.read_header(line);
        } else if line.is_empty() && (hunks[last].lines.is_empty() || is_before_header(&body[index..])) {
            continue;
        } else if operation == Operation::Create && !line.is_empty() && !line.starts_with(['+', '\\'])
            || !hunks[last].push(line)
        {
            let signs = if operation == Operation::Create { "+" } else { "a space, + or -" };
            let (number, line) = (first_number + index, shorten(line, 80));
            fail!(
                InvalidArgument,
                "Line {number} of the patch must start with {signs}, so nothing was changed: {line}"
            );
        }
    }
    hunks.retain(|hunk| !hunk.lines.is_empty());
    if hunks.is_empty() && operation == Operation::Edit {
        fail!(InvalidArgument, "The patch has no lines for {path}.");
    }
    Ok(FilePatch { path: path.to_owned(), operation, hunks, becomes_executable: None })
}

fn is_before_header(lines: &[&str]) -> bool {
    lines.iter().find(|line| !line.is_empty()).is_some_and(|line| line.starts_with("@@") || line.starts_with("*** "))
}
