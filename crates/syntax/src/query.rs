//! A name as a user asks for it: bare, qualified by `.` or `::`, with `*` as a wildcard.

use base::error::{Result, fail};
use base::text::words::Needle;
use regex::Regex;

use super::outline::{Kind, Outline, Symbol};

const MAX_QUERY_BYTES: usize = 1000;
const SIGILS: [char; 6] = ['.', '#', '$', '@', '%', '-'];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Exact,
    /// Through a wildcard, or without the name's sigil or backticks: `btn` for `.btn`.
    Loose,
}

#[derive(Debug)]
pub struct Query {
    pub written: String,
    /// With `.` for every qualifier.
    dotted: String,
    wildcard: Option<Regex>,
    pub needle: Needle,
    pub owner_needle: Option<Needle>,
}

fn dotted(name: &str) -> String {
    name.replace("::", ".").replace("->", ".").replace(".prototype.", ".")
}

impl Query {
    pub fn new(typed: &str) -> Result<Self> {
        let written = typed.split_ascii_whitespace().collect::<Vec<_>>().join(" ");
        if written.is_empty() || written.len() > MAX_QUERY_BYTES {
            fail!(
                InvalidArgument,
                "A symbol's name needs 1 to {MAX_QUERY_BYTES} characters, such as User, User.save or get*."
            );
        }
        let dotted = dotted(&written);
        let wildcard = dotted.contains('*').then(|| {
            let any = if dotted.contains('.') { "[^.]*" } else { ".*" };
            Regex::new(&format!("^{}$", dotted.split('*').map(regex::escape).collect::<Vec<_>>().join(any))).ok()
        });
        let mut needles = dotted.rsplit('.').filter(|part| part.contains(char::is_alphanumeric)).map(Needle::for_name);
        let (needle, owner_needle) = (needles.next().unwrap_or_else(|| Needle::for_name("")), needles.next());
        Ok(Self { needle, owner_needle, wildcard: wildcard.flatten(), dotted, written })
    }

    pub fn has_wildcard(&self) -> bool {
        self.wildcard.is_some()
    }

    /// Whether the needle is the symbol's own name, so that the code around a hit says something of it.
    pub fn needle_is_the_name(&self) -> bool {
        self.bare_name().trim_matches('*').as_bytes() == self.needle.bytes()
    }

    pub fn parts(&self) -> impl Iterator<Item = &str> {
        self.dotted.split('.')
    }

    pub fn bare_name(&self) -> &str {
        self.dotted.rsplit('.').next().unwrap_or("")
    }

    /// All before the bare name.
    pub fn qualifier(&self) -> &str {
        self.dotted.rsplit_once('.').map_or("", |(qualifier, _)| qualifier)
    }

    /// In C and C++, a plain enum's members are named without it.
    fn fits_without_enum(&self, outline: &Outline, symbol: &Symbol) -> bool {
        let own_enum = symbol
            .parent
            .map(|index| &outline.symbols[index])
            .filter(|it| it.kind == Kind::Enum && symbol.name == self.bare_name());
        own_enum.and_then(|it| it.parent).is_some_and(|outer| {
            let is_taken = outline.symbols.iter().any(|it| it.parent == Some(outer) && it.name == symbol.name);
            !is_taken
                && format!(".{}", outline.qualified_name(&outline.symbols[outer]))
                    .ends_with(&format!(".{}", self.qualifier()))
        })
    }

    pub fn fit(&self, outline: &Outline, symbol: &Symbol) -> Option<Fit> {
        if symbol.name == self.written {
            return Some(Fit::Exact);
        }
        if !symbol.selector_rest.is_empty() && self.written.ends_with(':') {
            let whole = format!(".{}", outline.qualified_name(symbol));
            return whole.ends_with(&format!(".{}", self.dotted)).then_some(Fit::Exact);
        }
        let without_sigil = symbol.name.trim_start_matches(SIGILS).trim_matches('`');
        if !self.dotted.contains('.') {
            let is_loose = self.wildcard.as_ref().map_or(without_sigil == self.written, |wildcard| {
                wildcard.is_match(without_sigil) || wildcard.is_match(&symbol.name)
            });
            return is_loose.then_some(Fit::Loose);
        }
        if self.wildcard.is_none() && ![&symbol.name, without_sigil].iter().any(|name| name.ends_with(self.bare_name()))
        {
            return None;
        }
        let qualified = outline.qualified_name(symbol);
        let qualified = dotted(qualified.strip_suffix(&*symbol.selector_rest).unwrap_or(&qualified));
        let owners = qualified.strip_suffix(&dotted(&symbol.name)).unwrap_or("");
        let starts = || std::iter::once(0).chain(owners.match_indices('.').map(|(at, _)| at + 1));
        if starts().any(|start| qualified[start..] == self.dotted) {
            return Some(Fit::Exact);
        }
        let is_loose = |start: usize| match &self.wildcard {
            Some(wildcard) => wildcard.is_match(&qualified[start..]),
            None => self.dotted.strip_prefix(&owners[start..]) == Some(without_sigil),
        };
        (starts().any(is_loose) || self.fits_without_enum(outline, symbol)).then_some(Fit::Loose)
    }

    /// The indexes of the symbols that it names.
    pub fn find<'a>(&'a self, outline: &'a Outline) -> impl Iterator<Item = (usize, Fit)> + 'a {
        outline.symbols.iter().enumerate().filter_map(|(index, symbol)| Some((index, self.fit(outline, symbol)?)))
    }
}

/// How unlike two names are, if one could be a slip for the other.
pub fn distance(wanted: &str, candidate: &str) -> Option<usize> {
    let allowed = (wanted.len() / 4).clamp(1, 3);
    if candidate.len() > wanted.len() * 2 + 4 || candidate.len() + allowed + 2 < wanted.len() {
        return None;
    }
    let plain = |name: &str| name.to_lowercase().replace(['_', '-'], "");
    let (wanted, candidate) = (plain(wanted), plain(candidate));
    let edits = strsim::osa_distance(&wanted, &candidate);
    (edits <= allowed || wanted.len() >= 4 && candidate.contains(&wanted)).then_some(edits)
}
