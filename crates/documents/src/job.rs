//! What a parser helper can be asked to do with a document's bytes.

use base::text::Span;
use serde::{Deserialize, Serialize};

use super::kinds::{COMPOUND_FILE, has_pdf_header};
use super::output::{Extracted, Failure, Selection};
use super::package::Package;
use super::xml::{name, parse};
use super::{archives, office, open_document, pdf, workbook};

#[derive(Serialize, Deserialize)]
pub enum Edit {
    /// Replaces spans of a Word or PowerPoint file's paragraphs, as an edit with no spans gives them.
    Text(Vec<(Span, String)>),
    Cells(Cells),
    /// The cells go into a new workbook.
    NewWorkbook(Cells),
    /// A new Word file, from Markdown.
    NewWord(String),
}

#[derive(Serialize, Deserialize)]
pub struct Cells {
    pub range: String,
    pub csv: String,
    /// A field that starts with `=` is a formula, and not text.
    pub has_formulas: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Edited {
    pub bytes: Vec<u8>,
    /// The paragraphs after a change to text, or a line for each changed cell.
    pub text: String,
    pub remarks: Vec<String>,
}

enum Format {
    Pdf,
    Gzip,
    Tar,
    Zip,
    OpenDocument,
    /// These have the name of their main part.
    Word(String),
    Slides(String),
    Workbook(String),
}

impl Format {
    fn of(bytes: &[u8]) -> Result<Self, Failure> {
        match bytes {
            [0x1f, 0x8b, ..] => Ok(Self::Gzip),
            _ if archives::is_tar(bytes) => Ok(Self::Tar),
            [b'P', b'K', ..] => Self::of_package(&Package::open(bytes)?),
            _ if has_pdf_header(bytes) => Ok(Self::Pdf),
            _ if !bytes.starts_with(COMPOUND_FILE) => {
                Err(Failure::Damaged("it does not start as its kind of file does".into()))
            }
            _ if memchr::memmem::find(bytes, b"E\0n\0c\0r\0y\0p\0t\0").is_some() => Err(Failure::Encrypted),
            _ => Err(Failure::OldFormat),
        }
    }

    fn of_package(package: &Package) -> Result<Self, Failure> {
        let Some(main) = package.links("")?.first("officeDocument").map(str::to_owned) else {
            let is_open_document = package.has("content.xml") && package.has("META-INF/manifest.xml");
            return Ok(if is_open_document { Self::OpenDocument } else { Self::Zip });
        };
        if main.ends_with(".bin") {
            return Err(Failure::Refused("Excel's binary workbooks are not read. Save it as .xlsx".into()));
        }
        Ok(match name(parse(&package.part(&main)?)?.root_element()) {
            "document" => Self::Word(main),
            "presentation" => Self::Slides(main),
            "workbook" => Self::Workbook(main),
            "absent" => return Err(Failure::Damaged(format!("its main part, {main}, is missing"))),
            _ => Self::Zip,
        })
    }
}

pub fn extract(bytes: &[u8], selection: &Selection) -> Result<Extracted, Failure> {
    let format = Format::of(bytes)?;
    if !selection.pages.is_empty() && !matches!(format, Format::Pdf | Format::Slides(_) | Format::Gzip) {
        return Err(Failure::Refused("pages is for a PDF or a PowerPoint file. Use offset and length".into()));
    }
    if selection.range.is_some() && !matches!(format, Format::Workbook(_) | Format::OpenDocument | Format::Gzip) {
        return Err(Failure::Refused("range is for a workbook. Use offset and length".into()));
    }
    match format {
        Format::Pdf => pdf::read(bytes, selection),
        Format::Gzip => archives::read_gzip(bytes, |inner| extract(inner, selection)),
        Format::Tar | Format::Zip => archives::list(bytes),
        Format::OpenDocument => open_document::read(&Package::open(bytes)?, selection),
        Format::Word(main) => office::word::read(&Package::open(bytes)?, &main),
        Format::Slides(main) => office::slides::read(&Package::open(bytes)?, &main, selection),
        Format::Workbook(main) => workbook::read::read(&Package::open(bytes)?, &main, selection),
    }
}

pub fn edit(bytes: &[u8], edit: &Edit) -> Result<Edited, Failure> {
    let refuse = |why: &str| Err(Failure::Refused(why.to_owned()));
    match edit {
        Edit::NewWord(markdown) => office::markdown::to_word(markdown),
        Edit::NewWorkbook(cells) => workbook::new::with_cells(cells),
        Edit::Text(splices) => match Format::of(bytes)? {
            Format::Word(main) | Format::Slides(main) => office::replace::replace(bytes, &main, splices),
            _ => refuse("only the text of a Word or PowerPoint file can be replaced"),
        },
        Edit::Cells(cells) => match Format::of(bytes)? {
            Format::Workbook(main) => workbook::write::set_cells(&Package::open(bytes)?, &main, cells),
            _ => refuse("only the cells of an .xlsx or .xlsm workbook can be set"),
        },
    }
}
