//! What a document gives, and why one gives nothing.

use std::fmt::Display;

use base::error::{Code, Error};
use base::text::reply::size;
use serde::{Deserialize, Serialize};

/// For each part that is unpacked, and for the text.
pub const MAX_UNPACKED_BYTES: u64 = 64 << 20;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Extracted {
    pub text: String,
    /// What the text lacks.
    pub remarks: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Failure {
    Scanned,
    Encrypted,
    Damaged(String),
    TooLarge,
    OldFormat,
    NotText,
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
                "has no text, only pictures or drawings: it may be scanned, and need OCR".to_owned(),
            ),
            Self::Encrypted => (Code::Unsupported, "is encrypted. Save a copy without its password".to_owned()),
            Self::Damaged(cause) => (Code::Unsupported, format!("is damaged: {cause}")),
            Self::TooLarge => (
                Code::TooLarge,
                format!("unpacks to more than the limit of {}. Unpack it with a command", size(MAX_UNPACKED_BYTES)),
            ),
            Self::OldFormat => {
                (Code::Unsupported, "is in Office's binary format of before 2007. Save it in the newer one".to_owned())
            }
            Self::NotText => (Code::Unsupported, "is a binary file, compressed with gzip".to_owned()),
        };
        Error::new(code, format!("{path} {what}."))
    }
}

impl Extracted {
    pub fn line(&mut self, line: impl Display) -> Result<(), Failure> {
        self.text += &format!("{line}\n");
        if self.text.len() as u64 > MAX_UNPACKED_BYTES { Err(Failure::TooLarge) } else { Ok(()) }
    }

    /// Of a page, a sheet or a slide.
    pub fn section(&mut self, title: impl Display) -> Result<(), Failure> {
        self.line(format_args!("{}## {title}", if self.text.is_empty() { "" } else { "\n" }))
    }

    pub fn paragraph(&mut self, prefix: &str, text: &str) -> Result<(), Failure> {
        if text.trim().is_empty() { Ok(()) } else { self.line(format_args!("{prefix}{}", text.trim_end())) }
    }

    pub fn cell_note(&mut self, place: &str, text: &str) -> Result<(), Failure> {
        self.paragraph(&format!("Note on {place}: "), &text.trim().replace('\n', "<br>"))
    }

    /// A table's row, on one line.
    pub fn row(&mut self, cells: impl IntoIterator<Item = impl AsRef<str>>) -> Result<(), Failure> {
        let cell = |text: &str| format!(" {} |", text.trim().replace('|', "\\|").replace('\n', "<br>"));
        self.line(format_args!("|{}", cells.into_iter().map(|text| cell(text.as_ref())).collect::<String>()))
    }

    /// Under a row of column letters. Each row has its number, and its cells from the first column on.
    pub fn sheet(&mut self, name: &str, rows: &[(usize, Vec<String>)]) -> Result<(), Failure> {
        self.section(format_args!("Sheet: {name}"))?;
        let Some(width) = rows.iter().map(|(_, cells)| cells.len()).max() else { return Ok(()) };
        self.row([String::new()].into_iter().chain((0..width).map(column_name)))?;
        rows.iter().try_for_each(|(number, cells)| self.row([&number.to_string()].into_iter().chain(cells)))
    }
}

pub fn column_name(index: usize) -> String {
    let letter = char::from(b'A' + (index % 26) as u8);
    format!("{}{letter}", (index / 26).checked_sub(1).map(column_name).unwrap_or_default())
}
