//! Makes a query of a long log, whose end, where its stack trace is, says most.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::LazyLock;

use base::text::Span;
use base::text::terms::{identifiers, words};
use regex::Regex;

/// A longer query is more log than report.
const LONG_BYTES: usize = 6000;
/// Its start, which may say in words what is wrong, and its end.
const HEAD_BYTES: usize = 600;
const TAIL_BYTES: usize = 5000;
/// An error is often followed by a few lines from the tools that ran the program.
const CLOSING_LINES: usize = 4;
/// The end of an error's kind, and its message.
pub(super) const ERROR_MESSAGE: &str = r"(?:Error|Exception|error|panic)\]?: .+";

/// The start, then the end, of its lines that differ by more than their numbers. Also whether any such line is left out.
pub fn condensed(query: &str) -> (Cow<'_, str>, bool) {
    if query.len() <= LONG_BYTES {
        return (query.into(), false);
    }
    let mut seen = HashSet::new();
    let mut lines: Vec<_> =
        query.lines().rev().filter(|line| seen.insert(line.replace(|it: char| it.is_ascii_digit(), ""))).collect();
    lines.reverse();
    let text = lines.join("\n");
    if text.len() <= HEAD_BYTES + TAIL_BYTES {
        return (text.into(), false);
    }
    let (head, tail) =
        (&text[..text.floor_char_boundary(HEAD_BYTES)], &text[text.ceil_char_boundary(text.len() - TAIL_BYTES)..]);
    (format!("{head}\n{tail}").into(), true)
}

/// The lines of a log start alike, or with a time.
fn is_log(text: &str) -> bool {
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    let Some((first, second)) = lines.next().zip(lines.next()) else { return false };
    first.starts_with("Traceback")
        || [Some(second), lines.next()]
            .iter()
            .all(|it| it.and_then(|it| it.split(' ').next()) == first.split(' ').next())
        || first.chars().take(24).filter(char::is_ascii_digit).count() >= 6
        || ["INFO", "DEBUG", "WARN", "TRACE"].iter().any(|level| first.trim_start_matches('[').starts_with(level))
}

/// The names of several words in a log's last lines, from the last line up. A stack trace's last frames say least.
pub fn closing_names(text: &str) -> Vec<String> {
    let lines = text.lines().rev().map(str::trim).filter(|line| !line.is_empty()).take(CLOSING_LINES);
    let messages = lines.filter(|line| !["at ", "from ", "#"].iter().any(|start| line.starts_with(start)));
    let names = messages.flat_map(identifiers).map(|(_, name)| name).filter(|name| words(name).len() > 1);
    if is_log(text) { names.map(str::to_owned).collect() } else { vec![] }
}

/// The line that says most: a report's first, and a log's last error, or else its last line.
pub fn title_of(text: &str) -> Span {
    static ERROR: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(&format!(r"(?-u:\w*)(?:{ERROR_MESSAGE}|(?:Error|Exception|ERROR|FATAL)\]?:? .+)"))
            .expect("a valid pattern")
    });
    let Some((first, _)) = text.trim().split_once('\n') else { return 0..text.len() };
    let start = text.len() - text.trim_start().len();
    match is_log(text) {
        true => {
            let end = text.trim_end().len();
            ERROR.find_iter(text).last().map_or(text[..end].rfind('\n').unwrap_or(0)..end, |error| error.range())
        }
        false => start..start + first.trim_end().len(),
    }
}

/// Of a text with too many words to keep: its first lines, and then the rest from the end.
pub fn by_importance(text: &str) -> String {
    let (head, rest) = text.split_at(text[..text.floor_char_boundary(HEAD_BYTES)].rfind('\n').unwrap_or(0));
    [head].into_iter().chain(rest.lines().rev()).collect::<Vec<_>>().join("\n")
}
