//! A replacement with a regex's captures in it.

use std::sync::LazyLock;

use base::error::{Result, fail};
use regex_automata::meta::Regex;
use regex_automata::util::captures::Captures;

enum Part<'a> {
    Text(&'a str),
    Group(usize),
}

/// `$1`, `${1}`, `$name`, `${name}`, `$<name>`, `$&`, `\1` and `\g<name>`. `$$` is a dollar sign.
pub struct RegexTemplate<'a>(Vec<Part<'a>>);

impl<'a> RegexTemplate<'a> {
    pub fn literal(text: &'a str) -> Self {
        Self(vec![Part::Text(text)])
    }

    /// A group that the pattern lacks is refused: taken as empty, it would silently delete text.
    pub fn new(template: &'a str, regex: &Regex) -> Result<Self> {
        static REFERENCE: LazyLock<regex::Regex> = LazyLock::new(|| {
            let pattern = r"(?-u)\$\$|\\\\[1-9g]|\$&|\$(\d+|\w+)|\$\{([ -|~]*)\}|\$<(\w+)>|\\g<(\w+)>|\\([1-9]\d?)";
            regex::Regex::new(pattern).expect("a valid pattern")
        });
        let (mut parts, mut copied) = (vec![], 0);
        for found in REFERENCE.captures_iter(template) {
            let whole = found.get_match();
            // With no groups in the pattern, a backslash is only text, as in a Windows path.
            if whole.as_str().starts_with('\\') && regex.captures_len() == 1 && whole.as_str() != r"\g<0>" {
                continue;
            }
            parts.push(Part::Text(&template[std::mem::replace(&mut copied, whole.end())..whole.start()]));
            let name = found
                .iter()
                .skip(1)
                .flatten()
                .next()
                .map(|name| name.as_str())
                .or((whole.as_str() == "$&").then_some("0"));
            let Some(name) = name else {
                parts.push(Part::Text(&whole.as_str()[1..]));
                continue;
            };
            let by_number = name.parse().ok().filter(|index| *index < regex.captures_len());
            let Some(group) = by_number.or_else(|| regex.group_info().to_index(Default::default(), name)) else {
                fail!(
                    InvalidArgument,
                    "The replacement names a group '{name}' that the pattern does not have. Write $$ for a dollar sign, and two backslashes for one before a digit."
                );
            };
            parts.push(Part::Group(group));
        }
        parts.push(Part::Text(&template[copied..]));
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
