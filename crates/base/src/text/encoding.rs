//! Tells text from binary, finds its encoding, and converts in both directions.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::charsets::{self, Declaration};
use crate::error::{Result, fail};

pub const SNIFF_BYTES: usize = 8192;
const GUESS_BYTES: usize = 256 * 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TextEncoding {
    pub charset: &'static Encoding,
    pub has_bom: bool,
}

impl TextEncoding {
    pub const UTF8: Self = Self { charset: UTF_8, has_bom: false };

    /// As a caller names one, such as `utf-8-bom` or `latin_1`.
    pub fn named(label: &str) -> Result<Self> {
        let lower = label.trim().to_ascii_lowercase();
        let bare = ["-bom", "-sig", "_sig", " with bom", "bom"].iter().find_map(|mark| lower.strip_suffix(mark));
        let with_mark = |charset| Self { charset, has_bom: bare.is_some() && charset == UTF_8 };
        match charsets::by_label(bare.unwrap_or(&lower)).map(with_mark) {
            // Without a BOM, few programs would recognise it.
            Some(encoding) if encoding.is_utf16() => Ok(Self { has_bom: true, ..encoding }),
            Some(encoding) if encoding.charset.is_ascii_compatible() => Ok(encoding),
            _ => fail!(
                InvalidArgument,
                "Unknown encoding '{label}'. Use one such as utf-8, utf-8-bom, utf-16le, utf-16be, windows-1252, shift_jis or gbk."
            ),
        }
    }

    /// The encoding of a file's bytes, or of a prefix of them. `None` means binary.
    pub fn detect(bytes: &[u8]) -> Option<Self> {
        let encoding = Self::sniff(bytes)?;
        if encoding != Self::UTF8 || is_mostly_utf8(bytes) {
            return Some(encoding);
        }
        let declared = Declaration::of_legacy_file(bytes).and_then(|it| it.charset());
        Some(Self { charset: declared.unwrap_or_else(|| guess_charset(bytes)), has_bom: false })
    }

    /// What the first bytes alone show. Legacy encodings pass as UTF-8, with which they share ASCII.
    pub fn sniff(bytes: &[u8]) -> Option<Self> {
        let head = &bytes[..bytes.len().min(SNIFF_BYTES)];
        let encoding = match Encoding::for_bom(head) {
            Some((charset, _)) => Self { charset, has_bom: true },
            None if memchr::memchr(0, head).is_none() => return Some(Self::UTF8),
            None => Self { charset: unmarked_utf16(head)?, has_bom: false },
        };
        let has_nul = match encoding.is_utf16() {
            true => head.chunks_exact(2).any(|unit| unit == [0, 0]),
            false => head.contains(&0),
        };
        (!has_nul).then_some(encoding)
    }

    pub fn is_utf16(self) -> bool {
        self.charset == UTF_16LE || self.charset == UTF_16BE
    }

    pub fn bom(self) -> &'static [u8] {
        match self.has_bom {
            false => b"",
            true if self.charset == UTF_16LE => b"\xff\xfe",
            true if self.charset == UTF_16BE => b"\xfe\xff",
            true => b"\xef\xbb\xbf",
        }
    }

    /// A whole file's text, without its BOM. Bytes that do not decode become U+FFFD.
    pub fn decode(self, bytes: &[u8]) -> Cow<'_, str> {
        self.charset.decode_without_bom_handling(bytes.strip_prefix(self.bom()).unwrap_or(bytes)).0
    }

    /// Like `decode`, but UTF-8 is passed on unchecked.
    pub fn as_utf8(self, bytes: &[u8]) -> Cow<'_, [u8]> {
        match self.charset == UTF_8 {
            true => Cow::Borrowed(bytes.strip_prefix(self.bom()).unwrap_or(bytes)),
            false => Cow::Owned(self.decode(bytes).into_owned().into_bytes()),
        }
    }

    /// The offsets just past each `terminator` in `bytes`, which start at a character.
    pub fn line_ends(self, bytes: &[u8], terminator: u8) -> impl DoubleEndedIterator<Item = usize> {
        let unit = if self.charset == UTF_16LE { [terminator, 0] } else { [0, terminator] };
        memchr::memchr_iter(terminator, bytes).filter_map(move |at| match self.is_utf16() {
            true => (bytes.get(at & !1..(at & !1) + 2)? == unit).then_some((at & !1) + 2),
            false => Some(at + 1),
        })
    }
}

impl std::fmt::Display for TextEncoding {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{}{}", self.charset.name(), if self.has_bom { " with BOM" } else { "" })
    }
}

/// UTF-8 with a stray byte is still UTF-8, and so is a prefix that ends inside a character.
fn is_mostly_utf8(bytes: &[u8]) -> bool {
    if Encoding::utf8_valid_up_to(bytes) == bytes.len() {
        return true;
    }
    let (mut characters, mut strays) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        characters += chunk.valid().bytes().filter(|&byte| byte >= 0xc0).count();
        strays += usize::from(!chunk.invalid().is_empty());
    }
    characters >= strays
}

fn guess_charset(bytes: &[u8]) -> &'static Encoding {
    let start = Encoding::ascii_valid_up_to(bytes).saturating_sub(64);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // Never the last chunk: a sample may end inside a character.
    detector.feed(&bytes[start..bytes.len().min(start + GUESS_BYTES)], false);
    detector.guess(None, Utf8Detection::Deny)
}

/// Mostly-Latin UTF-16 has a zero in every other byte, and no control characters in the rest.
fn unmarked_utf16(head: &[u8]) -> Option<&'static Encoding> {
    let units = head.len() / 2;
    [(UTF_16LE, 0, 1), (UTF_16BE, 1, 0)].into_iter().find_map(|(charset, low, high)| {
        let latin = || head.chunks_exact(2).filter(|unit| unit[high] == 0).map(|unit| unit[low]);
        let is_text = latin().all(|byte| byte >= b' ' || byte.is_ascii_whitespace());
        (units >= 2 && is_text && latin().count() * 3 >= units * 2).then_some(charset)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn name(bytes: &[u8]) -> String {
        TextEncoding::detect(bytes).map_or("binary".into(), |encoding| encoding.to_string())
    }

    #[test]
    fn detects_encodings() {
        assert_eq!(name(b""), "UTF-8");
        assert_eq!(name(b"\xef\xbb\xbfa"), "UTF-8 with BOM");
        assert_eq!(name(b"\xff\xfea\0"), "UTF-16LE with BOM");
        assert_eq!(name(b"\0a\0b\0\n"), "UTF-16BE");
        assert_eq!(name(b"caf\xc3\xa9 \xff"), "UTF-8");
        assert_eq!(name(&"日本語".as_bytes()[..8]), "UTF-8");
        assert_eq!(name(b"caf\xe9 d\xe9j\xe0 pay\xe9\n"), "windows-1252");
        assert_eq!(name(b"# coding: koi8-r\n\xe9\n"), "KOI8-R");
        assert_eq!(name(b"# -*- coding: latin-1 -*-\n\xe8\n"), "windows-1252");
        assert_eq!(name(&encoding_rs::SHIFT_JIS.encode("これは日本語のコメントです。\n").0), "Shift_JIS");
        assert_eq!(name(&encoding_rs::GBK.encode("这是一个简体中文的注释。\n").0), "GBK");
    }

    #[test]
    fn detects_binary() {
        assert_eq!(name(b"\0\x01a\x02\0"), "binary");
        assert_eq!(name(b"\x01\0\x02\0\x03\0"), "binary");
        assert_eq!(name(b"\xff\xfe\0\0a\0\0\0"), "binary");
    }
}
