//! A replacement with a regex's captures in it.

use regex_automata::meta::Regex;
use regex_automata::util::captures::Captures;

use base::error::{Result, fail};
use base::text::words::first_word;

enum Part<'a> {
    Text(&'a str),
    Group(usize),
}

/// `$1`, `${1}`, `$name`, `${name}`, `$&`, and `$$` for a dollar sign.
pub struct RegexTemplate<'a>(Vec<Part<'a>>);

impl<'a> RegexTemplate<'a> {
    pub fn literal(text: &'a str) -> Self {
        Self(vec![Part::Text(text)])
    }

    /// A group that the pattern lacks is refused: taken as empty, it would silently delete text.
    pub fn new(mut rest: &'a str, regex: &Regex) -> Result<Self> {
        let groups = regex.group_info();
        if regex.captures_len() > 1 && rest.contains("\\1") && !rest.contains('$') {
            fail!(InvalidArgument, "Write a captured group as $1, not \\1.");
        }
        let mut parts = vec![];
        while let Some((text, after)) = rest.split_once('$') {
            let digits = after.bytes().take_while(u8::is_ascii_digit).count();
            let (name, length) = match after.strip_prefix('{').and_then(|inner| inner.split_once('}')) {
                Some((name, _)) => (name, name.len() + 2),
                None if after.starts_with('&') => ("0", 1),
                None => [&after[..if digits > 0 { digits } else { first_word(after.as_bytes()).len() }]]
                    .map(|name| (name, name.len()))[0],
            };
            let group = name
                .parse()
                .ok()
                .filter(|index| *index < regex.captures_len())
                .or_else(|| groups.to_index(Default::default(), name));
            parts.push(Part::Text(text));
            parts.push(match group {
                Some(group) => Part::Group(group),
                None if length == 0 => Part::Text("$"),
                None => fail!(
                    InvalidArgument,
                    "The replacement names a group '{name}' that the pattern does not have. Write $$ for a dollar sign."
                ),
            });
            rest = &after[if length == 0 { usize::from(after.starts_with('$')) } else { length }..];
        }
        parts.push(Part::Text(rest));
        Ok(Self(parts))
    }

    pub fn expand(&self, text: &str, captures: &Captures) -> String {
        let expand = |part: &Part<'a>| match part {
            Part::Text(literal) => *literal,
            Part::Group(group) => captures.get_group(*group).map_or("", |span| &text[span.range()]),
        };
        self.0.iter().map(expand).collect()
    }
}
