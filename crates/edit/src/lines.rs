//! Edits by line number. A file with no final newline stays without one.

use base::error::{Result, fail};
use base::text::Span;
use base::text::lines::{Lines, without_ending};
use base::text::reply::{counted, shorten};

use super::rewrite::rewrite;
use super::{Edit, Splice};

const MAX_SHOWN_LINES: usize = 30;

/// Lines `first` to `last`; with no `last`, the place before line `first`.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub first: usize,
    pub last: Option<usize>,
}

impl Target {
    pub fn check(self, lines: &Lines, path: &str) -> Result<()> {
        let (first, count) = (self.first, counted(lines.count(), "line"));
        match self.last {
            Some(last) if last < first => {
                fail!(InvalidArgument, "The last line, {last}, is before the first, {first}.")
            }
            Some(last) if last > lines.count() => {
                fail!(InvalidArgument, "Line {last} is past the end: {path} has {count}.")
            }
            None if first > lines.count() + 1 => fail!(
                InvalidArgument,
                "Line {first} is past the end: {path} has {count}. Append at line {}.",
                lines.count() + 1
            ),
            _ => Ok(()),
        }
    }

    /// The lines that [`Self::show`] gives.
    pub fn shown_range(self, lines: &Lines) -> std::ops::RangeInclusive<usize> {
        let from = self.first.min(lines.count()).saturating_sub(3).max(1);
        from..=(self.last.unwrap_or(self.first) + 3).min(from + MAX_SHOWN_LINES).min(lines.count())
    }

    /// The lines there now, numbered, with a few around them.
    pub fn show(self, lines: &Lines) -> String {
        self.shown_range(lines)
            .map(|number| format!("{number}: {}", shorten(lines.line(number), 200)))
            .collect::<Vec<_>>()
            .join("\n")
    }
}

fn is_unterminated(lines: &Lines) -> bool {
    lines.count() > 0 && lines.end(lines.count()) == lines.text().len()
}

pub fn span_to_delete(lines: &Lines, first: usize, last: usize) -> Span {
    let takes_ending_before =
        last >= lines.count() && first > 1 && is_unterminated(lines) && !lines.line(first - 1).is_empty();
    (if takes_ending_before { lines.end(first - 1) } else { lines.start(first) })..lines.start(last + 1)
}

/// One final newline in `text` is its terminator. Empty text deletes.
pub fn put(lines: &Lines, target: Target, text: &str) -> Result<Edit> {
    let content = without_ending(text, '\n');
    let start = lines.start(target.first);
    let is_at_open_end = target.last.unwrap_or(target.first - 1) == lines.count() && is_unterminated(lines);
    // An empty last line exists only by its terminator.
    let closing = if is_at_open_end && !content.is_empty() && !content.ends_with('\n') { "" } else { "\n" };
    Ok(Edit::from(match target.last {
        None if text.is_empty() => fail!(
            InvalidArgument,
            "The text is empty. Send a newline for a blank line, or a last line to delete lines."
        ),
        Some(last) if text.is_empty() => {
            vec![Splice { span: span_to_delete(lines, target.first, last), text: String::new() }]
        }
        Some(last) => rewrite(lines, start..lines.start(last + 1), &format!("{content}{closing}")),
        None if is_at_open_end => rewrite(lines, start..start, &format!("\n{content}{closing}")),
        None if lines.count() == 0 && content != text => rewrite(lines, 0..0, text),
        None => rewrite(lines, start..start, &format!("{content}\n")),
    }))
}
