//! What a document gives, and why one gives nothing.

use std::fmt::{Display, Write};
use std::ops::RangeInclusive;

use base::error::{Code, Error};
use base::text::reply::{counted, size};
use serde::{Deserialize, Serialize};

/// For each part that is unpacked, and for the text.
pub const MAX_UNPACKED_BYTES: u64 = 64 << 20;

/// The part of a document that is wanted. By default, all of its text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Selection {
    /// From 1. An open range ends at `usize::MAX`.
    pub pages: Vec<RangeInclusive<usize>>,
    /// Such as `Sheet!A1:D20`.
    pub range: Option<String>,
    /// A reader may stop once it has this many lines.
    pub enough_lines: Option<usize>,
    /// A PDF's pages are drawn too.
    pub draws_pages: bool,
}

impl Selection {
    /// The numbers of the wanted pages, in order. `noun` is what the document calls one.
    pub(crate) fn pages_among(&self, count: usize, noun: &str) -> Result<Vec<usize>, Failure> {
        if let Some(beyond) = self.pages.iter().find(|range| *range.start() > count) {
            return Err(Failure::Refused(format!("it has {}, and no {noun} {}", counted(count, noun), beyond.start())));
        }
        let is_wanted = |number: &usize| self.pages.is_empty() || self.pages.iter().any(|range| range.contains(number));
        Ok((1..=count).filter(is_wanted).collect())
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Extracted {
    pub text: String,
    /// What the text lacks.
    pub remarks: Vec<String>,
    /// The reader stopped at [`Selection::enough_lines`].
    pub is_partial: bool,
    /// Its lines end where the page does, in the middle of sentences.
    pub is_wrapped: bool,
    pub pictures: Vec<Picture>,
    lines: usize,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Picture {
    pub width: u32,
    pub height: u32,
    pub rgb: Vec<u8>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Failure {
    Scanned,
    Encrypted,
    Damaged(String),
    TooLarge,
    OldFormat,
    NotText,
    /// The request does not fit the document, and why.
    Refused(String),
}

impl<Cause: std::error::Error> From<Cause> for Failure {
    fn from(cause: Cause) -> Self {
        Self::Damaged(cause.to_string())
    }
}

impl Failure {
    pub fn to_error(&self, path: impl Display) -> Error {
        let (code, what) = match self {
            Self::Scanned => (
                Code::Unsupported,
                "has no text, and may be scanned. To see its pages, use read_file with images".to_owned(),
            ),
            Self::Encrypted => (Code::Unsupported, "is encrypted. Save a copy without its password".to_owned()),
            Self::Damaged(cause) => (Code::Unsupported, format!("is damaged: {cause}")),
            Self::TooLarge => {
                (Code::TooLarge, format!("unpacks to more than the limit of {}", size(MAX_UNPACKED_BYTES)))
            }
            Self::Refused(why) => return Error::new(Code::InvalidArgument, format!("{path}: {why}.")),
            Self::OldFormat => {
                (Code::Unsupported, "is in Office's binary format of before 2007. Save it in the newer one".to_owned())
            }
            Self::NotText => (Code::Unsupported, "is a binary file, compressed with gzip".to_owned()),
        };
        Error::new(code, format!("{path} {what}."))
    }
}

impl Extracted {
    pub fn of_text(text: String) -> Self {
        Self { text, ..Self::default() }
    }

    /// Whether a reader with more to give should stop here.
    pub(crate) fn stops(&mut self, selection: &Selection) -> bool {
        self.is_partial |= selection.enough_lines.is_some_and(|enough| self.lines > enough);
        self.is_partial
    }

    pub fn line(&mut self, line: impl Display) -> Result<(), Failure> {
        self.lines += 1;
        writeln!(self.text, "{line}")?;
        if self.text.len() as u64 > MAX_UNPACKED_BYTES { Err(Failure::TooLarge) } else { Ok(()) }
    }

    /// Of a page, a sheet or a slide.
    pub fn section(&mut self, title: impl Display) -> Result<(), Failure> {
        self.line(format_args!("{}## {title}", if self.text.is_empty() { "" } else { "\n" }))
    }

    pub fn paragraph(&mut self, prefix: &str, text: &str) -> Result<(), Failure> {
        if text.trim().is_empty() { Ok(()) } else { self.line(format_args!("{prefix}{}", text.trim_end())) }
    }

    /// A line about a sheet's cell, such as `Note on A1: …`.
    pub fn about_cell(&mut self, kind: &str, place: impl Display, text: &str) -> Result<(), Failure> {
        self.paragraph(&format!("{kind} {place}: "), &text.trim().replace('\n', "<br>"))
    }

    /// A table's row, on one line.
    pub fn row(&mut self, cells: impl IntoIterator<Item = impl AsRef<str>>) -> Result<(), Failure> {
        self.text.push('|');
        for cell in cells {
            self.text.push(' ');
            match cell.as_ref().trim() {
                text if text.contains(['|', '\n', '\r']) => {
                    self.text += &text.replace('|', "\\|").replace("\r\n", "\n").replace(['\n', '\r'], "<br>")
                }
                text => self.text += text,
            }
            self.text += " |";
        }
        self.line("")
    }
}

/// What stands where something is not read, such as `[chart: Sales]`.
pub(crate) fn mark(kind: &str, detail: Option<&str>) -> String {
    match detail.unwrap_or("").split_whitespace().collect::<Vec<_>>().join(" ") {
        detail if detail.is_empty() => format!("[{kind}]"),
        detail => format!("[{kind}: {detail}]"),
    }
}

/// A link's address follows its paragraph, so that the sentence can be searched for whole.
pub(crate) fn link_mark(text: &str, address: &str) -> String {
    let (text, bare) = (text.trim(), address.trim_start_matches("mailto:").trim_end_matches('/'));
    match text {
        _ if text.contains(bare) => String::new(),
        "" => format!(" [link: {address}]"),
        _ => format!(" [link \"{text}\": {address}]"),
    }
}
