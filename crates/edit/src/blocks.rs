//! SEARCH/REPLACE blocks: reading them, and planning those for one file.

use base::deadline::Deadline;
use base::error::{Error, Result, fail};
use base::text::Span;
use base::text::lines::Lines;

use super::replace::{Several, TextReplacement, replace};
use super::rewrite::rewrite;
use super::strings::StringFinder;
use super::{Edit, Splice};

const FORMAT: &str = "path/to/file\n<<<<<<< SEARCH\nold lines\n=======\nnew lines\n>>>>>>> REPLACE";

#[derive(Debug, PartialEq, Eq)]
pub struct Block<'a> {
    /// From 1.
    pub number: usize,
    pub path: &'a str,
    search: Vec<&'a str>,
    replacement: Vec<&'a str>,
}

fn is_marker(line: &str, sign: char, word: &str) -> bool {
    let rest = line.trim_start_matches(sign);
    (5..=9).contains(&(line.len() - rest.len())) && rest.trim() == word
}

pub fn parse(content: &str) -> Result<Vec<Block<'_>>> {
    let mut blocks: Vec<Block> = vec![];
    let (mut lines, mut path) = (content.lines(), None);
    while let Some(line) = lines.next() {
        let number = blocks.len() + 1;
        let is_divider = |line: &str| line.trim_end() == "=======";
        if is_marker(line, '>', "REPLACE") || is_divider(line) {
            fail!(
                InvalidArgument,
                "'{line}' stands outside a block. If the text itself holds markers, use search_replace."
            );
        }
        if !is_marker(line, '<', "SEARCH") {
            let is_path = !line.trim().is_empty() && !line.trim_start().starts_with("```");
            path = is_path.then(|| line.trim().trim_matches('`')).or(path);
            continue;
        }
        let Some(path) = path else {
            fail!(InvalidArgument, "Block {number} has no file path on the line before it:\n{FORMAT}")
        };
        let mut parts = vec![vec![]];
        loop {
            match lines.next().filter(|line| !is_marker(line, '<', "SEARCH")) {
                None => fail!(
                    InvalidArgument,
                    "Block {number} is not closed by '>>>>>>> REPLACE'. If the text itself holds markers, use search_replace."
                ),
                Some(line) if is_marker(line, '>', "REPLACE") => break,
                Some(line) if is_divider(line) => parts.push(vec![]),
                Some(line) => parts.last_mut().into_iter().for_each(|part| part.push(line)),
            }
        }
        match <[Vec<&str>; 2]>::try_from(parts) {
            Ok([search, replacement]) => blocks.push(Block { number, path, search, replacement }),
            Err(parts) => fail!(
                InvalidArgument,
                "Block {number} has {} '=======' lines and needs exactly one. For text that holds that line, use search_replace.",
                parts.len() - 1
            ),
        }
    }
    if blocks.is_empty() {
        fail!(InvalidArgument, "No block was found. Write each as:\n{FORMAT}");
    }
    Ok(blocks)
}

impl Block<'_> {
    pub fn creates(&self) -> bool {
        matches!(self.search[..], [] | [""])
    }

    pub fn blame(&self, error: Error) -> Error {
        error.prefixed(format!("Block {} failed, so no file was changed. ", self.number))
    }

    fn plan(&self, lines: &Lines, strings: StringFinder) -> Result<(Edit, Span)> {
        if self.creates() {
            if !lines.text().is_empty() {
                fail!(
                    AlreadyExists,
                    "An empty search creates a file, but {} has content. Search for some of it, or use write_file.",
                    self.path
                );
            }
            return Ok((
                rewrite(lines, 0..0, &self.replacement.iter().flat_map(|line| [line, "\n"]).collect::<String>()).into(),
                0..1,
            ));
        }
        let (old, new) = (self.search.join("\n"), self.replacement.join("\n"));
        let request = TextReplacement {
            old: &old,
            new: &new,
            several: Several::Refuse,
            line: None,
            advice: "Add neighbouring lines to the search, or use search_replace with line.",
        };
        let (mut edit, mut spans) = replace(lines, self.path, request, strings)?;
        let span = spans.swap_remove(0);
        // No replacement lines, as against one empty line: the matched lines go, with their endings.
        let (first, last) = (lines.number_at(span.start), lines.number_at(span.end));
        let around =
            [&lines.text()[lines.start(first)..span.start], &lines.text()[span.end..lines.end(last).max(span.end)]];
        if self.replacement.is_empty() && around.iter().all(|rest| rest.trim().is_empty()) {
            edit.splices = vec![Splice { span: super::lines::span_to_delete(lines, first, last), text: String::new() }];
        }
        Ok((edit, span))
    }
}

/// Every block is matched against the file as it is now, so their order does not matter.
pub fn plan(lines: &Lines, blocks: &[&Block], strings: StringFinder, deadline: &Deadline) -> Result<Edit> {
    let mut all = Edit::default();
    let mut taken: Vec<(Span, usize)> = vec![];
    for block in blocks {
        deadline.check()?;
        let (edit, span) = block.plan(lines, strings).map_err(|error| block.blame(error))?;
        if let Some((_, other)) = taken.iter().find(|(other, _)| other.start < span.end && span.start < other.end) {
            fail!(
                Ambiguous,
                "Blocks {other} and {} overlap at line {} of {}, so no file was changed. Merge them.",
                block.number,
                lines.number_at(span.start),
                block.path
            );
        }
        taken.push((span, block.number));
        all.splices.extend(edit.splices);
        all.remarks.extend(edit.remarks.iter().map(|remark| format!("Block {}: {remark}", block.number)));
    }
    // Deleting an unterminated last line takes the ending before it, which a deletion above may have taken too.
    all.splices.sort_by_key(|splice| splice.span.start);
    all.splices.dedup_by(|next, kept| {
        let merges = next.span.start < kept.span.end && next.text.is_empty() && kept.text.is_empty();
        kept.span.end = if merges { next.span.end } else { kept.span.end };
        merges
    });
    Ok(all)
}
