//! Building replies within the limit. Lengths are in UTF-16 units, as JavaScript clients count them.

use std::borrow::Cow;
use std::fmt::Display;

pub fn length(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.chars().map(char::len_utf16).sum() }
}

/// The longest start of `text` within `limit`, cut between characters.
pub fn prefix(text: &str, limit: usize) -> &str {
    let mut used = 0;
    let is_past_limit = |(_, character): &(usize, char)| {
        used += character.len_utf16();
        used > limit
    };
    text.char_indices().find(is_past_limit).map_or(text, |(at, _)| &text[..at])
}

/// The whole lines at the start of `text` that fit `limit`, or a part of the first if it is too long.
pub fn leading_lines(text: &str, limit: usize) -> &str {
    let head = prefix(text, limit);
    if head.len() == text.len() { head } else { head.rfind('\n').map_or(head, |end| &head[..end]) }
}

pub fn shorten(text: &str, limit: usize) -> Cow<'_, str> {
    let head = prefix(text, limit);
    if head.len() == text.len() { text.into() } else { format!("{head}…").into() }
}

/// A line within `limit` that still shows the byte at `focus`.
pub fn shorten_around(line: &str, focus: usize, limit: usize) -> Cow<'_, str> {
    if focus < limit / 2 || prefix(line, limit).len() == line.len() {
        return shorten(line, limit);
    }
    let start = line.floor_char_boundary(focus - limit / 4);
    format!("…{}", shorten(&line[start..], limit)).into()
}

/// The last resort for a reply that its tool did not fit.
pub fn enforce_limit(text: String, limit: usize) -> String {
    const REMARK: &str = "\n--- Cut at the reply limit. Ask for less to see the rest.";
    match length(&text) <= limit {
        true => text,
        false => format!("{}{REMARK}", leading_lines(&text, limit.saturating_sub(REMARK.len()))),
    }
}

/// "1 file", "2 files", "3 matches".
pub fn counted(count: usize, noun: &str) -> String {
    let ending = if noun.ends_with("ch") || noun.ends_with("sh") || noun.ends_with('s') { "es" } else { "s" };
    format!("{count} {noun}{}", if count == 1 { "" } else { ending })
}

/// The first `most` items, and how many more there are.
pub fn listed<T: Display>(items: impl IntoIterator<Item = T>, most: usize) -> String {
    let mut items = items.into_iter();
    let shown = items.by_ref().take(most).map(|item| item.to_string()).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

pub fn size(bytes: u64) -> String {
    match bytes {
        0..1024 => counted(bytes as usize, "byte"),
        1024..0x10_0000 => format!("{:.1} KB", bytes as f64 / 1024.0),
        0x10_0000..0x4000_0000 => format!("{:.1} MB", bytes as f64 / f64::from(0x10_0000)),
        _ => format!("{:.1} GB", bytes as f64 / f64::from(0x4000_0000)),
    }
}

pub fn header(first: impl Display, last: impl Display, path: &str) -> String {
    format!("=== {first}:{last}:{path} ===")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cuts_between_characters_and_lines() {
        assert_eq!(prefix("a😀b", 2), "a");
        assert_eq!(leading_lines("ab\ncd\nef", 7), "ab\ncd");
        assert_eq!(shorten_around(&format!("{}needle", "x".repeat(100)), 100, 12), "…xxxneedle");
        let cut = enforce_limit("😀".repeat(500), 100);
        assert!(length(&cut) <= 100 && cut.contains("--- Cut"));
    }
}
