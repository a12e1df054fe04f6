//! A definition in its file, and what stands around it.

use base::text::lines::{Lines, indentation};
use syntax::language::Language;
use syntax::outline::{Outline, Symbol};
use syntax::parser::Parser;

/// A definition in its file.
pub struct Place<'a> {
    pub language: Language,
    pub outline: &'a Outline,
    pub lines: &'a Lines<'a>,
    pub symbol: &'a Symbol,
    pub parser: Parser<'a>,
}

impl<'a> Place<'a> {
    pub(super) fn text(&self) -> &'a str {
        self.lines.text()
    }

    pub(super) fn numbers(&self) -> (usize, usize) {
        self.lines.numbers_of(&self.symbol.full())
    }

    pub(super) fn indent(&self) -> &'a str {
        indentation(self.lines.line(self.numbers().0))
    }

    /// What stands before it on its first line, indentation aside.
    pub(super) fn prefix(&self) -> &'a str {
        self.text()[self.lines.start(self.numbers().0)..self.symbol.full_start].trim_start_matches([' ', '\t'])
    }

    /// What stands after it on its last line.
    pub(super) fn suffix(&self) -> &'a str {
        let end = self.symbol.declaration.end;
        &self.text()[end..self.lines.end(self.numbers().1).max(end)]
    }

    /// Whether code follows `offset` on the definition's last line.
    pub(super) fn has_code_after(&self, offset: usize) -> bool {
        let rest = &self.text()[offset..self.lines.end(self.numbers().1).max(offset)];
        rest.char_indices()
            .any(|(at, character)| !character.is_whitespace() && !self.outline.comments.contains(offset + at))
    }

    /// The comma that follows it in a list, and the one before it.
    pub(super) fn commas(&self) -> (Option<usize>, Option<usize>) {
        let after = self
            .suffix()
            .trim_start()
            .starts_with(',')
            .then(|| self.symbol.declaration.end + indentation(self.suffix()).len());
        let before = self.text()[..self.symbol.full_start].trim_end();
        (after, before.ends_with(',').then(|| before.len() - 1).filter(|&at| self.outline.is_code(at)))
    }
}
