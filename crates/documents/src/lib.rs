//! The text of documents and archives. Pure, and run in a parser helper, since its libraries read hostile bytes.

mod archives;
mod numbering;
mod open_document;
pub mod output;
mod package;
mod pdf;
mod pdf_layout;
mod runs;
mod sheets;
mod slides;
mod word;

use std::path::Path;

use self::output::{Extracted, Failure};
use self::package::Package;

pub const MAX_DOCUMENT_BYTES: u64 = 128 << 20;
/// The endings of those with text. An archive has only a list of names.
const DOCUMENTS: [&str; 10] = ["pdf", "docx", "docm", "xlsx", "xlsm", "pptx", "odt", "ods", "odp", "gz"];
const ARCHIVES: [&str; 3] = ["zip", "tar", "tgz"];
/// Formats that nothing here reads, and that no text can stand in for.
const UNREAD: [&str; 11] = ["xls", "doc", "ppt", "xlsb", "xltx", "dotx", "ppsx", "pptm", "epub", "7z", "rar"];
/// Office's older container, which it still uses to encrypt.
const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";

fn has_ending(path: &Path, endings: &[&str]) -> bool {
    path.extension().is_some_and(|ending| endings.iter().any(|known| ending.eq_ignore_ascii_case(known)))
}

/// A document or an archive, by its name alone.
pub fn is_named_as_one(path: &Path) -> bool {
    has_ending(path, &DOCUMENTS) || has_ending(path, &ARCHIVES)
}

/// Whether its name promises a format that plain text is not.
pub fn needs_packed_bytes(path: &Path) -> bool {
    is_named_as_one(path) || has_ending(path, &UNREAD)
}

pub fn is_named_as_archive(path: &Path) -> bool {
    has_ending(path, &ARCHIVES) || path.file_stem().is_some_and(|stem| has_ending(stem.as_ref(), &ARCHIVES))
}

/// A document or an archive, by its first bytes.
pub fn is_packed(head: &[u8], path: &Path) -> bool {
    [&b"%PDF-"[..], b"PK\x03\x04", b"PK\x05\x06", b"\x1f\x8b"].iter().any(|magic| head.starts_with(magic))
        || archives::is_tar(head)
        || head.starts_with(COMPOUND_FILE) && is_named_as_one(path)
}

pub fn extract(bytes: &[u8]) -> Result<Extracted, Failure> {
    match bytes {
        [b'%', b'P', b'D', b'F', ..] => pdf::read(bytes),
        [0x1f, 0x8b, ..] => archives::read_gzip(bytes, extract),
        _ if archives::is_tar(bytes) => archives::list_tar(bytes),
        [b'P', b'K', ..] => match Package::open(bytes)? {
            package if package.has("word/document.xml") => word::read(package),
            package if package.has("xl/workbook.xml") => sheets::read(package),
            package if package.has("ppt/presentation.xml") => slides::read(package),
            package if package.has("mimetype") && package.has("META-INF/manifest.xml") => open_document::read(package),
            package => archives::list_zip(package.archive),
        },
        _ if !bytes.starts_with(COMPOUND_FILE) => {
            Err(Failure::Damaged("it does not start as its kind of file does".into()))
        }
        _ if memchr::memmem::find(bytes, b"E\0n\0c\0r\0y\0p\0t\0").is_some() => Err(Failure::Encrypted),
        _ => Err(Failure::OldFormat),
    }
}
