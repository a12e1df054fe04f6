//! Words: runs of ASCII letters, digits and `_`. They read the same in every byte-based encoding, so
//! files can be sifted for them before they are decoded.

use memchr::memmem::Finder;

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// The word that `text` ends with, which may be empty.
pub fn last_word(text: &[u8]) -> &[u8] {
    &text[text.iter().rposition(|&byte| !is_word_byte(byte)).map_or(0, |at| at + 1)..]
}

/// The word that `text` starts with, which may be empty.
pub fn first_word(text: &[u8]) -> &[u8] {
    &text[..text.iter().position(|&byte| !is_word_byte(byte)).unwrap_or(text.len())]
}

/// A literal that a file must hold to be worth parsing.
#[derive(Clone, Debug)]
pub struct Needle {
    finder: Finder<'static>,
    starts_word: bool,
    ends_word: bool,
}

impl Needle {
    /// The longest run of letters in a name, in which `*` may stand for more of them.
    pub fn for_name(name: &str) -> Self {
        let is_separator = |character: char| character.is_ascii() && !is_word_byte(character as u8);
        let longest = name.rsplit(is_separator).max_by_key(|run| run.len()).unwrap_or("");
        let start = longest.as_ptr() as usize - name.as_ptr() as usize;
        let is_word = !longest.is_empty() && longest.is_ascii();
        Self {
            finder: Finder::new(longest).into_owned(),
            starts_word: is_word && !name[..start].ends_with('*'),
            ends_word: is_word && !name[start + longest.len()..].starts_with('*'),
        }
    }

    pub fn bytes(&self) -> &[u8] {
        self.finder.needle()
    }

    /// The needle, if it only matches as a whole word.
    pub fn word(&self) -> Option<&[u8]> {
        (self.starts_word && self.ends_word).then(|| self.bytes())
    }

    /// Where it stands in `text`, widened to the whole word.
    pub fn hits<'a>(&'a self, text: &'a [u8]) -> impl Iterator<Item = super::Span> + 'a {
        let mut next = 0;
        std::iter::from_fn(move || {
            loop {
                let start = next + self.finder.find(text.get(next..)?)?;
                let end = start + self.bytes().len();
                let word = start - last_word(&text[next..start]).len()..end + first_word(&text[end..]).len();
                next = word.end.max(start + 1);
                if !(self.starts_word && word.start < start || self.ends_word && word.end > end) {
                    return Some(word);
                }
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hits<'a>(name: &str, text: &'a str) -> Vec<&'a str> {
        Needle::for_name(name).hits(text.as_bytes()).map(|span| &text[span]).collect()
    }

    #[test]
    fn needles_respect_word_edges() {
        assert_eq!(hits("get", "get getter forget getget $get"), ["get", "get"]);
        assert_eq!(hits("get*", "getter forget"), ["getter"]);
        assert_eq!(hits("*get", "getter forget"), ["forget"]);
        assert_eq!(hits("operator==", "bool operator ==()"), ["operator"]);
    }
}
