//! Lines, counted from 1. LF and CRLF end a line, and so does a lone CR in text that has no LF.

use super::Span;

#[derive(Clone, Debug)]
pub struct Lines<'text> {
    text: &'text str,
    starts: Vec<u32>,
    terminator: char,
}

/// The byte that ends this text's lines.
pub fn terminator(text: &[u8]) -> u8 {
    if memchr::memchr(b'\n', text).is_none() && memchr::memchr(b'\r', text).is_some() { b'\r' } else { b'\n' }
}

impl<'text> Lines<'text> {
    /// Indexes `text`, which the size limits keep far below 4 GB.
    pub fn new(text: &'text str) -> Self {
        let terminator = terminator(text.as_bytes());
        let mut starts = vec![0];
        starts.extend(memchr::memchr_iter(terminator, text.as_bytes()).map(|at| at as u32 + 1));
        Self { text, starts, terminator: terminator.into() }
    }

    pub fn text(&self) -> &'text str {
        self.text
    }

    pub fn count(&self) -> usize {
        self.starts.len() - usize::from(self.starts.last() == Some(&(self.text.len() as u32)))
    }

    pub fn number_at(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start as usize <= offset)
    }

    /// The first and last line that a span touches.
    pub fn numbers_of(&self, span: &Span) -> (usize, usize) {
        (self.number_at(span.start), self.number_at(span.end.saturating_sub(1).max(span.start)))
    }

    /// Where a line starts; the end of the text for a line past it.
    pub fn start(&self, number: usize) -> usize {
        self.starts.get(number - 1).map_or(self.text.len(), |&start| start as usize)
    }

    /// Where a line's content ends, before its line ending.
    pub fn end(&self, number: usize) -> usize {
        self.start(number) + self.line(number).len()
    }

    pub fn with_ending(&self, number: usize) -> &'text str {
        &self.text[self.start(number)..self.start(number + 1)]
    }

    pub fn line(&self, number: usize) -> &'text str {
        without_ending(self.with_ending(number), self.terminator)
    }

    pub fn terminator(&self) -> char {
        self.terminator
    }

    /// The ending of this line, or of the nearest one before it that has any.
    pub fn ending_near(&self, number: usize) -> Option<&'text str> {
        let ending = |number| &self.with_ending(number)[self.line(number).len()..];
        (1..=number.min(self.count())).rev().map(ending).find(|ending| !ending.is_empty())
    }

    pub fn range(&self, first: usize, last: usize) -> impl Iterator<Item = &'text str> {
        (first..=last).map(|number| self.line(number))
    }

    /// The lines joined by LF, as replies show them.
    pub fn joined(&self, first: usize, last: usize) -> String {
        self.range(first, last).collect::<Vec<_>>().join("\n")
    }
}

pub fn without_ending(line: &str, terminator: char) -> &str {
    line.strip_suffix(terminator).map_or(line, |line| line.strip_suffix('\r').unwrap_or(line))
}

pub fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

pub fn is_blank(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_whitespace())
}

/// The indentation before `offset`, if nothing else stands before it on its line.
pub fn indentation_before(text: &str, offset: usize) -> Option<&str> {
    let before = text[..offset].trim_end_matches([' ', '\t']);
    (before.is_empty() || before.ends_with(['\n', '\r'])).then(|| &text[before.len()..offset])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(text: &str) -> Vec<&str> {
        let lines = Lines::new(text);
        lines.range(1, lines.count()).collect()
    }

    #[test]
    fn only_line_endings_end_lines() {
        assert_eq!(split(""), [""; 0]);
        assert_eq!(split("a\r\nb\n\nc"), ["a", "b", "", "c"]);
        assert_eq!(split("a\rb\r"), ["a", "b"]);
        assert_eq!(split("a\rb\nc\r"), ["a\rb", "c\r"]);
        assert_eq!(split("a\u{2028}b\x0cc\n"), ["a\u{2028}b\x0cc"]);
    }
}
