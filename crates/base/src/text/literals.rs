//! The literal text that every match of a regex must hold, by which an index can rule files out.

use std::borrow::Cow;

use memchr::memmem::find;
use regex_syntax::hir::{Class, Hir, HirKind};

/// Past this many spellings, a run of text is ended and another begun.
const MAX_SPELLINGS: usize = 16;
const MAX_CLASS_MEMBERS: usize = 8;

/// A condition on a text, in terms of some `Part` that it may hold.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Required<Part> {
    Part(Part),
    /// With none, any text will do.
    All(Vec<Self>),
    Any(Vec<Self>),
}

impl<Part> Required<Part> {
    pub const NOTHING: Self = Self::All(vec![]);

    pub fn is_nothing(&self) -> bool {
        match self {
            Self::Part(_) => false,
            Self::All(all) => all.iter().all(Self::is_nothing),
            Self::Any(any) => any.iter().any(Self::is_nothing),
        }
    }

    pub fn map<Other>(&self, convert: &impl Fn(&Part) -> Required<Other>) -> Required<Other> {
        match self {
            Self::Part(part) => convert(part),
            Self::All(all) => Required::All(all.iter().map(|each| each.map(convert)).collect()),
            Self::Any(any) => Required::Any(any.iter().map(|each| each.map(convert)).collect()),
        }
    }
}

/// The long s and the Kelvin sign are the only other letters that equal an ASCII one when case is ignored.
pub fn with_ascii_look_alikes(text: &[u8]) -> Cow<'_, [u8]> {
    let mut text = Cow::Borrowed(text);
    for (letter, ascii) in [("\u{17f}".as_bytes(), b's'), ("\u{212a}".as_bytes(), b'k')] {
        let (mut plain, mut rest) = (vec![], &text[..]);
        while let Some(at) = find(rest, letter) {
            plain.extend_from_slice(&rest[..at]);
            plain.push(ascii);
            rest = &rest[at + letter.len()..];
        }
        if !plain.is_empty() {
            text = [&plain, rest].concat().into();
        }
    }
    text
}

fn folded(text: &[u8]) -> Vec<u8> {
    with_ascii_look_alikes(text).to_ascii_lowercase()
}

/// Every text that `hir` matches, folded, if they are few.
fn spellings(hir: &Hir) -> Option<Vec<Vec<u8>>> {
    let mut all = match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => vec![vec![]],
        HirKind::Literal(literal) => vec![folded(&literal.0)],
        HirKind::Class(Class::Unicode(class)) => {
            let members: Vec<_> =
                class.iter().flat_map(|it| it.start()..=it.end()).take(MAX_CLASS_MEMBERS + 1).collect();
            (members.len() <= MAX_CLASS_MEMBERS)
                .then(|| members.iter().map(|it| folded(it.to_string().as_bytes())))?
                .collect()
        }
        HirKind::Class(Class::Bytes(class)) => {
            return spellings(&Hir::class(Class::Unicode(class.to_unicode_class()?)));
        }
        HirKind::Capture(capture) => spellings(&capture.sub)?,
        HirKind::Repetition(it) if it.max == Some(1) => [spellings(&it.sub)?, vec![vec![]]].concat(),
        HirKind::Repetition(_) => return None,
        HirKind::Concat(parts) => parts.iter().try_fold(vec![vec![]], |run, part| joined(&run, &spellings(part)?))?,
        HirKind::Alternation(parts) => parts.iter().map(spellings).collect::<Option<Vec<_>>>()?.concat(),
    };
    all.sort();
    all.dedup();
    (all.len() <= MAX_SPELLINGS).then_some(all)
}

fn joined(starts: &[Vec<u8>], ends: &[Vec<u8>]) -> Option<Vec<Vec<u8>>> {
    let pairs = starts.iter().flat_map(|start| ends.iter().map(move |end| [&start[..], end].concat()));
    (starts.len() * ends.len() <= MAX_SPELLINGS).then(|| pairs.collect())
}

/// The parts are in lower case, and stand in a matched text in any case, once [`with_ascii_look_alikes`] has passed
/// over it. The parser's nesting limit bounds the recursion.
pub fn required_by(hir: &Hir) -> Required<Vec<u8>> {
    let one_of = |texts: Vec<Vec<u8>>| Required::Any(texts.into_iter().map(Required::Part).collect());
    match hir.kind() {
        HirKind::Capture(capture) => required_by(&capture.sub),
        HirKind::Repetition(repetition) if repetition.min > 0 => required_by(&repetition.sub),
        HirKind::Alternation(parts) => Required::Any(parts.iter().map(required_by).collect()),
        HirKind::Concat(parts) => {
            let (mut all, mut run) = (vec![], vec![vec![]]);
            for part in parts {
                let own = spellings(part);
                match own.as_ref().and_then(|own| joined(&run, own)) {
                    Some(longer) => run = longer,
                    None => {
                        all.extend(own.is_none().then(|| required_by(part)));
                        all.push(one_of(std::mem::replace(&mut run, own.unwrap_or_else(|| vec![vec![]]))));
                    }
                }
            }
            all.push(one_of(run));
            Required::All(all)
        }
        _ => spellings(hir).map_or(Required::NOTHING, one_of),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::pattern::Pattern;

    fn holds(required: &Required<Vec<u8>>, text: &str) -> bool {
        match required {
            Required::Part(part) => find(&folded(text.as_bytes()), part).is_some(),
            Required::All(all) => all.iter().all(|each| holds(each, text)),
            Required::Any(any) => any.iter().any(|each| holds(each, text)),
        }
    }

    #[test]
    fn a_match_always_holds_what_is_required() {
        let mut random = fastrand::Rng::with_seed(2);
        let atoms =
            ["a", "s", "K", "é", "ſ", "[ab]", "[a-z]", ".", r"\b", r"\n", "(a|sk)", "(?-u:[ak])", "(é+a|b*)", "|"];
        let letters = ['a', 'A', 'b', 's', 'k', 'ſ', '\u{212a}', 'é', 'É', '\n', '\r'];
        for _ in 0..1500 {
            let mut piece = || {
                atoms[random.usize(..atoms.len())].to_owned() + ["", "", "", "?", "*", "+", "{2}"][random.usize(..7)]
            };
            let source: String = (0..4).map(|_| piece()).collect();
            let Ok(pattern) = Pattern::regex(&source, random.bool()) else { continue };
            for _ in 0..60 {
                let text: String = (0..8).map(|_| letters[random.usize(..letters.len())]).collect();
                assert!(!pattern.regex.is_match(&text) || holds(&pattern.literals, &text), "{source} on {text:?}");
            }
        }
    }

    #[test]
    fn texts_without_the_literals_are_ruled_out() {
        let literals = Pattern::regex(r"\btcp_v[46]_(?:connect)\(\w+ size", true).unwrap().literals;
        assert!(holds(&literals, "TCP_v6_connect( size"));
        assert!(["tcp_v5_connect( size", "tcp_v4_connect("].iter().all(|text| !holds(&literals, text)));
    }
}
