//! A text or regex pattern, matched as grep would: within a line, unless it names a newline itself.

use regex_automata::meta::Regex;
use regex_syntax::hir::{
    Capture, Class, ClassBytes, ClassBytesRange, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Repetition,
};

use super::literals::{Required, required_by};
use super::wrapping;
use crate::error::{Result, fail};

const MAX_COMPILED_BYTES: usize = 32 << 20;

#[derive(Clone, Debug)]
pub struct Pattern {
    pub regex: Regex,
    /// It can be held against any ASCII-compatible bytes without decoding them.
    pub is_plain_ascii: bool,
    pub literals: Required<Vec<u8>>,
    /// The most that a match can hold. `None` if there is no bound.
    pub line_breaks: Option<usize>,
    /// A line that matches this does not count.
    pub exception: Option<Regex>,
    pub hir: Hir,
}

impl Pattern {
    pub fn text(text: &str, ignore_case: bool) -> Result<Self> {
        let pattern = Self::regex(&regex_syntax::escape(&text.replace("\r\n", "\n")), ignore_case)?;
        Ok(Self { is_plain_ascii: text.is_ascii(), ..pattern })
    }

    pub fn regex(source: &str, ignore_case: bool) -> Result<Self> {
        if source.is_empty() {
            fail!(InvalidArgument, "The pattern is empty.");
        }
        let mut parser = regex_syntax::ParserBuilder::new();
        let hir = match parser.case_insensitive(ignore_case).multi_line(true).crlf(true).build().parse(source) {
            Ok(hir) => within_lines(hir),
            Err(error) => fail!(
                InvalidArgument,
                "Invalid regex. Escape ( [ {{ . * + ? with a backslash to match them as text.\n{error}"
            ),
        };
        Self::compile(hir)
    }

    fn compile(hir: Hir) -> Result<Self> {
        let config = Regex::config().nfa_size_limit(Some(MAX_COMPILED_BYTES)).hybrid_cache_capacity(8 << 20);
        match Regex::builder().configure(config).build_from_hir(&hir) {
            Ok(regex) => {
                let (literals, line_breaks) = (required_by(&hir), most_line_breaks(&hir));
                Ok(Self { regex, is_plain_ascii: false, literals, line_breaks, exception: None, hir })
            }
            Err(error) => fail!(TooLarge, "The pattern is too large to compile: {error}"),
        }
    }

    /// The same pattern for text that was set on a page, where a line may end at any space or inside a word.
    pub fn across_wraps(&self) -> Self {
        let wrapping = Self::compile(wrapping::across_wraps(&self.hir));
        wrapping.map_or_else(|_| self.clone(), |pattern| Self { exception: self.exception.clone(), ..pattern })
    }
}

/// The most line breaks that a match can hold. `None` if there is no bound.
fn most_line_breaks(hir: &Hir) -> Option<usize> {
    match hir.kind() {
        HirKind::Empty | HirKind::Look(_) | HirKind::Class(Class::Bytes(_)) => Some(0),
        HirKind::Literal(literal) => Some(memchr::memchr_iter(b'\n', &literal.0).count()),
        HirKind::Class(Class::Unicode(class)) => {
            Some(class.iter().any(|range| (range.start()..=range.end()).contains(&'\n')).into())
        }
        HirKind::Repetition(repetition) => match most_line_breaks(&repetition.sub)? {
            0 => Some(0),
            each => each.checked_mul(repetition.max? as usize),
        },
        HirKind::Capture(capture) => most_line_breaks(&capture.sub),
        HirKind::Concat(parts) => parts.iter().map(most_line_breaks).sum(),
        HirKind::Alternation(parts) => parts.iter().try_fold(0, |most, part| Some(most_line_breaks(part)?.max(most))),
    }
}

/// Takes line endings out of classes such as `\s`, and lets a literal newline match CRLF too.
/// The parser's nesting limit bounds the recursion.
fn within_lines(hir: Hir) -> Hir {
    let inner = |sub: Box<Hir>| Box::new(within_lines(*sub));
    match hir.into_kind() {
        HirKind::Empty => Hir::empty(),
        HirKind::Look(look) => Hir::look(look),
        HirKind::Literal(literal) => {
            let optional_return =
                Hir::repetition(Repetition { min: 0, max: Some(1), greedy: true, sub: Box::new(Hir::literal(*b"\r")) });
            let parts =
                literal.0.split_inclusive(|&byte| byte == b'\n').flat_map(|line| match line.strip_suffix(b"\n") {
                    Some(content) => vec![Hir::literal(content), optional_return.clone(), Hir::literal(*b"\n")],
                    None => vec![Hir::literal(line)],
                });
            Hir::concat(parts.collect())
        }
        HirKind::Class(Class::Unicode(mut class)) => {
            // `[\s\S]` and `(?s).` are how a user asks to cross lines.
            if class.ranges() != [ClassUnicodeRange::new('\0', char::MAX)] {
                class.difference(&ClassUnicode::new(['\n', '\r'].map(|ending| ClassUnicodeRange::new(ending, ending))));
            }
            Hir::class(Class::Unicode(class))
        }
        HirKind::Class(Class::Bytes(mut class)) => {
            class.difference(&ClassBytes::new([b'\n', b'\r'].map(|ending| ClassBytesRange::new(ending, ending))));
            Hir::class(Class::Bytes(class))
        }
        HirKind::Repetition(repetition) => Hir::repetition(Repetition { sub: inner(repetition.sub), ..repetition }),
        HirKind::Capture(capture) => Hir::capture(Capture { sub: inner(capture.sub), ..capture }),
        HirKind::Concat(parts) => Hir::concat(parts.into_iter().map(within_lines).collect()),
        HirKind::Alternation(parts) => Hir::alternation(parts.into_iter().map(within_lines).collect()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_stay_within_a_line_unless_asked() {
        let finds = |source, text: &str| Pattern::regex(source, false).unwrap().regex.is_match(text);
        assert!(!finds(r"a\s+b", "a\nb"));
        assert!(finds(r"a\nb", "a\r\nb"));
        assert!(finds(r"a[\s\S]*b", "a\n\nb"));
        assert!(finds(r"a$", "a\r\nb"));
        assert!(Pattern::text("a(\nb", false).unwrap().regex.is_match("a(\r\nb"));
    }
}
