//! The mentions that a rename leaves, and how a reply tells of them.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::Serialize;

use base::text::lines::Lines;
use base::text::reply::{counted, listed, shorten_around};
use store::fs::paths::Resolved;

const MAX_UNKNOWN_ROWS: usize = 30;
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
    /// Lower for a mention that is more likely the symbol's.
    #[serde(skip)]
    pub unlikelihood: u8,
}

impl Mention {
    pub fn new(path: &Resolved, lines: &Lines, offset: usize, reason: SkipReason) -> Self {
        let line = lines.number_at(offset);
        let code = shorten_around(lines.line(line), offset - lines.start(line), 140).trim().to_owned();
        Self { path: path.to_string(), line, reason, code, unlikelihood: 0 }
    }
}

/// One for each line and reason, the unknown first, and those by likelihood.
pub fn in_order(mut left: Vec<Mention>) -> Vec<Mention> {
    let mut seen = HashSet::new();
    left.sort_by_key(|mention| (mention.reason, mention.unlikelihood));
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

/// Why a rename may be incomplete, and the rows that show where.
pub struct Warning {
    pub text: String,
    pub rows: Vec<String>,
}

pub fn of_unknown(left: &[Mention], old_name: &str) -> Option<Warning> {
    let unknown = &left[..left.partition_point(|mention| mention.reason == SkipReason::Unknown)];
    if unknown.is_empty() {
        return None;
    }
    let (shown, rest) = unknown.split_at(unknown.len().min(MAX_UNKNOWN_ROWS));
    let title = format!(
        "{} with '{old_name}' may or may not mean this symbol, and did not change. To take any, call again with the same names and also: [\"path:line\", …].",
        counted(unknown.len(), "line")
    );
    let rows = shown.iter().map(|Mention { path, line, code, .. }| format!("{path}:{line}: {code}"));
    let more =
        (!rest.is_empty()).then(|| format!("--- And, less likely: {}. find_references lists them.", by_file(rest, 12)));
    Some(Warning { text: title, rows: rows.chain(more).collect() })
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
