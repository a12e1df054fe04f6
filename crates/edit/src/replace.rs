//! Search and replace in one text: which of the matches are meant, or why none is.

use base::error::{Code, Error, Result, fail};
use base::text::Span;
use base::text::lines::Lines;
use base::text::reply::{counted, listed, shorten_around};

use super::matching::{Match, Matcher};
use super::strings::StringFinder;
use super::{Edit, nearest};

const MAX_LISTED_MATCHES: usize = 12;

/// Which of several matches are replaced.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Several {
    Refuse,
    First,
    All,
    /// All, if there are this many.
    Exactly(usize),
}

#[derive(Clone, Copy)]
pub struct TextReplacement<'a> {
    pub old: &'a str,
    pub new: &'a str,
    pub several: Several,
    pub line: Option<usize>,
    /// How this tool's caller can choose among several matches.
    pub advice: &'a str,
}

/// The edit, and the spans that it matched.
pub fn replace(
    lines: &Lines,
    path: &str,
    request: TextReplacement,
    strings: StringFinder,
) -> Result<(Edit, Vec<Span>)> {
    if request.old.is_empty() {
        fail!(InvalidArgument, "The text to find is empty. To add text use insert_text, or write_file.");
    }
    let matcher = Matcher::new(lines, request.old, request.new, strings);
    if matcher.matches.is_empty() {
        return Err(missed(lines, path, request));
    }
    let mut chosen: Vec<&Match> = matcher.matches.iter().collect();
    if let Some(line) = request.line {
        let starts_there = |found: &Match| lines.number_at(found.span.start) == line;
        let covers =
            |found: &Match| (lines.numbers_of(&found.span).0..=lines.numbers_of(&found.span).1).contains(&line);
        let any_starts_there = chosen.iter().any(|found| starts_there(found));
        chosen.retain(|found| if any_starts_there { starts_there(found) } else { covers(found) });
        if chosen.is_empty() {
            let all: Vec<_> = matcher.matches.iter().collect();
            fail!(NoMatch, "The text is not at line {line} of {path}. It is at:\n{}", places(lines, &all));
        }
    }
    if !matches!(request.several, Several::All | Several::Exactly(2..)) && chosen.iter().any(|found| !found.is_shift) {
        chosen.retain(|found| !found.is_shift);
    }
    let untouched = if request.several == Several::First { chosen.split_off(1).len() } else { 0 };
    if chosen.len() > 1 && request.several == Several::Refuse {
        let message = format!(
            "{} in {path}, so nothing was changed:\n{}",
            counted(chosen.len(), "match"),
            places(lines, &chosen)
        );
        return Err(Error::new(Code::Ambiguous, message).remark(request.advice));
    }
    chosen.dedup_by(|next, kept| next.span.start < kept.span.end);
    if let Several::Exactly(expected) = request.several
        && chosen.len() != expected
    {
        let found = counted(chosen.len(), "match");
        fail!(Ambiguous, "{found} in {path}, not {expected}, so nothing was changed:\n{}", places(lines, &chosen));
    }
    let mut edit = Edit::from(chosen.iter().flat_map(|found| matcher.splices(found)).collect::<Vec<_>>());
    let is_shifted = chosen.iter().any(|found| found.is_shift);
    let ignored =
        [matcher.ignored, if is_shifted { "indentation" } else { "" }].into_iter().filter(|it| !it.is_empty());
    let ignored = ignored.collect::<Vec<_>>().join(" and ");
    edit.remarks.extend((!ignored.is_empty()).then(|| format!("Matched ignoring {ignored}.")));
    edit.remarks.extend(chosen.iter().find_map(|found| matcher.indentation_remark(found)));
    edit.remarks.extend((untouched > 0).then(|| format!("Replaced the first of {} matches there.", untouched + 1)));
    edit.remarks.extend((chosen.len() > 1).then(|| format!("Replaced {} matches.", chosen.len())));
    Ok((edit, chosen.iter().map(|found| found.span.clone()).collect()))
}

fn places(lines: &Lines, matches: &[&Match]) -> String {
    let place = |found: &&Match| {
        let number = lines.number_at(found.span.start);
        format!("line {number}: {}", shorten_around(lines.line(number), found.span.start - lines.start(number), 120))
    };
    let mut rows: Vec<String> = matches.iter().take(MAX_LISTED_MATCHES).map(place).collect();
    let more = matches.iter().skip(MAX_LISTED_MATCHES).map(|found| lines.number_at(found.span.start));
    rows.extend((matches.len() > MAX_LISTED_MATCHES).then(|| format!("and lines {}", listed(more, 30))));
    rows.join("\n")
}

fn missed(lines: &Lines, path: &str, request: TextReplacement) -> Error {
    let mut message = format!("The text was not found in {path}, so nothing was changed.");
    // A brace or a short word is in every file, and proves nothing.
    if request.new.trim().len() >= 4
        && !request.old.contains(request.new.trim())
        && let [only] = Matcher::new(lines, request.new, "", StringFinder::default()).matches.as_slice()
    {
        message += &format!(
            "\n--- The new text is already there, at line {}: this edit may have been made.",
            lines.number_at(only.span.start)
        );
    }
    Error::new(Code::NoMatch, format!("{message}\n{}", nearest::explain(lines, request.old)))
}
