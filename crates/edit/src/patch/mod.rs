//! Patches: unified diffs and Codex's format are read into the same hunks, which are placed by their context.

mod anchors;
mod codex;
pub mod file_patch;
mod git_paths;
pub mod hunk;
pub mod place;
mod unified;

use base::error::Result;

use self::file_patch::FilePatch;

/// `None` if the text is no patch. What comes first decides, since either kind may quote the other.
pub fn parse(content: &str) -> Option<Result<Vec<FilePatch<'_>>>> {
    let mut lines: Vec<_> = content.trim_start_matches('\u{feff}').split_terminator('\n').collect();
    let is_start = |at: &usize| {
        let line = lines[*at];
        codex::is_start(line) || line.starts_with("<<<<<") || unified::is_start(&lines[*at..])
    };
    let start = (0..lines.len()).find(is_start).filter(|at| !lines[*at].starts_with("<<<<<"))?;
    // A CR after a header ends the patch's own lines. Elsewhere it is part of a file's.
    if lines[start].ends_with('\r') {
        lines.iter_mut().for_each(|line| *line = line.strip_suffix('\r').unwrap_or(line));
    }
    Some(if codex::is_start(lines[start]) { codex::parse(&lines, start) } else { unified::parse(&lines, start) })
}
