//! Tells documents and archives from text, by their names and their first bytes.

use std::path::Path;

use super::archives;

const WORD: &[&str] = &["docx", "docm", "dotx", "dotm"];
const SLIDES: &[&str] = &["pptx", "pptm", "ppsx", "ppsm", "potx", "potm"];
const WORKBOOKS: &[&str] = &["xlsx", "xlsm", "xltx", "xltm"];
const READ_ONLY: &[&str] = &["pdf", "odt", "ods", "odp", "gz"];
/// These give only a list of names.
const ARCHIVES: &[&str] = &["zip", "tar", "tgz"];
const UNREAD_DOCUMENTS: &[&str] = &["xls", "doc", "ppt", "pps", "xlsb", "epub"];
const UNREAD_ARCHIVES: &[&str] = &["7z", "rar"];
/// Office's older container, which it still uses to encrypt.
pub(crate) const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";
/// Readers look this far for a PDF's header.
const PDF_HEADER_BYTES: usize = 1024;

fn has_ending(path: &Path, groups: &[&[&str]]) -> bool {
    path.extension()
        .is_some_and(|ending| groups.iter().copied().flatten().any(|known| ending.eq_ignore_ascii_case(known)))
}

/// A document or an archive that can be read, by its name alone.
pub fn is_named_as_one(path: &Path) -> bool {
    has_ending(path, &[WORD, SLIDES, WORKBOOKS, READ_ONLY, ARCHIVES])
}

/// A document in a format that nothing here reads. Text is saved under such names too.
pub fn is_named_as_unread(path: &Path) -> bool {
    has_ending(path, &[UNREAD_DOCUMENTS])
}

/// A Word or PowerPoint file, whose text can be replaced.
pub fn is_named_as_editable(path: &Path) -> bool {
    has_ending(path, &[WORD, SLIDES])
}

/// Whether its name promises a format that plain text is not.
pub fn needs_packed_bytes(path: &Path) -> bool {
    is_named_as_one(path) || has_ending(path, &[UNREAD_DOCUMENTS, UNREAD_ARCHIVES])
}

pub fn is_named_as_archive(path: &Path) -> bool {
    has_ending(path, &[ARCHIVES]) || path.file_stem().is_some_and(|stem| has_ending(stem.as_ref(), &[ARCHIVES]))
}

pub(crate) fn has_pdf_header(head: &[u8]) -> bool {
    memchr::memmem::find(&head[..head.len().min(PDF_HEADER_BYTES)], b"%PDF-").is_some()
}

/// A document or an archive, by its first bytes.
pub fn is_packed(head: &[u8], path: &Path) -> bool {
    [&b"%PDF-"[..], b"PK\x03\x04", b"PK\x05\x06", b"\x1f\x8b"].iter().any(|magic| head.starts_with(magic))
        || archives::is_tar(head)
        || head.starts_with(COMPOUND_FILE) && needs_packed_bytes(path)
        || has_ending(path, &[&["pdf"]]) && has_pdf_header(head)
}
