//! A word inside a string or a config, and what stands around it there.

use base::text::Span;
use base::text::lines::indentation_before;

use super::files::File;

const QUOTES: [char; 3] = ['"', '\'', '`'];

fn is_word_part(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The parts of the dotted path that ends with the word at `span`. As in `module:function`, a colon may part two.
pub fn dotted_path<'t>(text: &'t str, span: &Span) -> Vec<&'t str> {
    let start = text[..span.start].trim_end_matches(|it| is_word_part(it) || ".:$#".contains(it)).len();
    text[start..span.end].split(['.', ':', '$', '#']).collect()
}

pub struct StringAt<'a> {
    file: &'a File,
    literal: Span,
    /// The string's text on each side of the word, without its quotes.
    pub before: &'a str,
    pub after: &'a str,
    pub line: &'a str,
}

impl<'a> StringAt<'a> {
    pub fn new(file: &'a File, word: &Span) -> Self {
        let (text, literal) = (&file.text, file.outline.literals.at(word.start).unwrap_or(word.clone()));
        let opened = &text[literal.start..word.start];
        // A prefix such as `r` or `f#` may stand before the first quote.
        let unprefixed = opened.trim_start_matches(|it: char| it.is_ascii_alphabetic() || it == '#');
        let before = if unprefixed.starts_with(QUOTES) { unprefixed.trim_start_matches(QUOTES) } else { opened };
        let after = text[word.end..literal.end.max(word.end)].trim_end_matches(|it| QUOTES.contains(&it) || it == '#');
        let line_start = text[..word.start].rfind('\n').map_or(0, |at| at + 1);
        Self { file, literal, before, after, line: text[line_start..].lines().next().unwrap_or("") }
    }

    /// The word is all of the string.
    pub fn is_whole(&self) -> bool {
        self.before.is_empty() && self.after.is_empty()
    }

    /// The string is only names, joined by dots or colons.
    pub fn is_path(&self) -> bool {
        self.before.chars().chain(self.after.chars()).all(|it| is_word_part(it) || ".:".contains(it))
    }

    /// The string is a path, or names with commas between them. `-name` is how Django sorts.
    pub fn is_in_list(&self) -> bool {
        let is_item =
            |item: &str| item.trim().trim_start_matches('-').chars().all(|it| is_word_part(it) || ".:".contains(it));
        let whole = format!("{}x{}", self.before, self.after);
        whole.split(',').all(is_item) && !self.after.ends_with(['.', ':'])
    }

    /// The word stands as in code or a format: `a.word`, `word(`, `{word}` or `%(word)s`.
    pub fn is_accessed(&self) -> bool {
        let is_member = self
            .before
            .strip_suffix('.')
            .is_some_and(|owner| owner.is_empty() || owner.ends_with(|it| is_word_part(it) || ")]}".contains(it)));
        is_member || self.after.starts_with('(') && !self.after.starts_with("()") || self.before.ends_with("%(")
    }

    /// The string is a statement of its own that opens a file, a class or a function.
    pub fn is_docstring(&self) -> bool {
        let text = &self.file.text;
        let is_alone = indentation_before(text, self.literal.start).is_some();
        is_alone
            && self.file.names.constructs.call_around(self.literal.start).is_none()
            && ["\"\"\"", "'''"].iter().any(|quotes| text[self.literal.clone()].ends_with(quotes))
    }

    /// The word's line is an example that doctest runs.
    pub fn is_doctest(&self) -> bool {
        [">>>", "... "].iter().any(|prompt| self.line.trim_start().starts_with(prompt))
    }

    /// The name of the function to which the string is passed, or nothing.
    pub fn callee(&self) -> &'a str {
        let call = self.file.names.constructs.call_around(self.literal.start);
        let name = call.and_then(|(call, _)| self.file.names.use_at(call.name_end.checked_sub(1)?));
        name.map_or("", |name| &self.file.text[name.span()])
    }
}
