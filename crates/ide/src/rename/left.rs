//! The mentions that a rename leaves, and how a reply tells of them.

use std::collections::HashSet;

use base::text::lines::Lines;
use base::text::reply::{counted, listed};
use schemars::JsonSchema;
use serde::Serialize;
use store::fs::paths::Resolved;

use crate::check::doubt::excerpt;

const MAX_LISTED_FILES: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SkipReason {
    Unknown,
    String,
    Comment,
    Text,
    Other,
}

#[derive(Serialize, JsonSchema)]
pub struct Mention {
    pub path: String,
    pub line: usize,
    pub reason: SkipReason,
    /// The line's text
    pub code: String,
}

impl Mention {
    pub fn new(path: &Resolved, lines: &Lines, offset: usize, reason: SkipReason) -> Self {
        let (line, code) = excerpt(path, lines, offset);
        Self { path: path.to_string(), line, reason, code }
    }
}

/// One for each line and reason, the unknown first.
pub fn in_order(mut left: Vec<Mention>) -> Vec<Mention> {
    let mut seen = HashSet::new();
    left.sort_by_key(|mention| mention.reason);
    left.retain(|mention| seen.insert((mention.path.clone(), mention.line, mention.reason)));
    left
}

fn by_file(mentions: &[Mention], most: usize) -> String {
    let lines = |of_file: &[Mention]| listed(of_file.iter().map(|mention| mention.line), 4).replace(", ", ",");
    let files = mentions.chunk_by(|one, other| one.path == other.path);
    let count = files.clone().count();
    let list = listed(files.map(|of_file| format!("{}:{}", of_file[0].path, lines(of_file))), most);
    if count > most { format!("{list} file{}", if count - most == 1 { "" } else { "s" }) } else { list }
}

/// A remark for each other reason.
pub fn counts(left: &[Mention]) -> Vec<String> {
    let remark = |mentions: &[Mention]| {
        let why = match mentions[0].reason {
            SkipReason::Unknown => return None,
            SkipReason::String => "in strings",
            SkipReason::Comment => "in comments",
            SkipReason::Text => "in other kinds of file",
            SkipReason::Other => "about another definition",
        };
        Some(format!("Left {} {why}: {}", counted(mentions.len(), "line"), by_file(mentions, MAX_LISTED_FILES)))
    };
    left.chunk_by(|one, other| one.reason == other.reason).filter_map(remark).collect()
}
