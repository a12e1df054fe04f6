//! Reads whole files, within a size limit, without ever blocking on a pipe or device.

use std::fs::{File, Metadata, OpenOptions};
use std::io::{self, Read};
use std::path::Path;

use base::error::{Result, fail};
use base::text::reply::size;
use edit::document::Document;
use syntax::notebook::is_notebook;

use super::paths::Resolved;

pub const MAX_PARSED_BYTES: u64 = 16 << 20;
/// With its outputs. Every other limit counts only its cells' source.
pub const MAX_NOTEBOOK_BYTES: u64 = 256 << 20;

/// Opens without waiting: a plain `open` of a FIFO hangs until someone writes to it.
pub fn open_now(path: &Path) -> io::Result<(File, Metadata)> {
    let mut options = OpenOptions::new();
    options.read(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NONBLOCK | libc::O_NOCTTY);
    let file = options.open(path)?;
    let metadata = file.metadata()?;
    Ok((file, metadata))
}

pub fn open_file(path: &Resolved) -> Result<(File, Metadata)> {
    let metadata = path.real().metadata().map_err(|error| path.error("read", &error))?;
    if metadata.is_dir() {
        fail!(InvalidArgument, "{path} is a folder, and a file is needed here.");
    }
    if !metadata.is_file() {
        fail!(Unsupported, "{path} is a pipe, socket or device, not a regular file.");
    }
    open_now(path.real()).map_err(|error| path.error("read", &error))
}

/// `purpose` completes "too large to …".
pub fn read_bytes(path: &Resolved, max_bytes: u64, purpose: &str) -> Result<Vec<u8>> {
    let (file, metadata) = open_file(path)?;
    let mut bytes = Vec::new();
    if metadata.len() <= max_bytes {
        bytes.reserve_exact(metadata.len() as usize + 1);
        file.take(max_bytes + 1).read_to_end(&mut bytes).map_err(|error| path.error("read", &error))?;
    }
    let length = metadata.len().max(bytes.len() as u64);
    check_size(path, length, max_bytes, purpose).map(|()| bytes)
}

fn check_size(path: &Resolved, length: u64, max_bytes: u64, purpose: &str) -> Result<()> {
    if length > max_bytes {
        let (length, limit) = (size(length), size(max_bytes));
        let way_out =
            if documents::is_named_as_one(path.real()) { "" } else { " read_file and search_code have no limit." };
        fail!(TooLarge, "{path} is {length}, too large to {purpose} (limit {limit}).{way_out}");
    }
    Ok(())
}

/// A notebook comes as its cells.
pub fn read_document(path: &Resolved, max_bytes: u64, purpose: &str) -> Result<Document> {
    let has_outputs = is_notebook(path.real());
    let bytes = read_bytes(path, if has_outputs { MAX_NOTEBOOK_BYTES } else { max_bytes }, purpose)?;
    if documents::is_packed(&bytes, path.real()) {
        fail!(
            Unsupported,
            "{path} is a binary document or archive. search_replace edits Word and PowerPoint files, and write_file with range a workbook."
        );
    }
    let Some(document) = decode(path.real(), bytes) else {
        fail!(Unsupported, "{path} is a binary file (or UTF-32), not text.");
    };
    check_size(path, if has_outputs { document.text.len() as u64 } else { 0 }, max_bytes, purpose).map(|()| document)
}

pub fn decode(path: &Path, bytes: Vec<u8>) -> Option<Document> {
    let document = Document::decode(path, bytes)?;
    Some(if is_notebook(path) { document.into_cells() } else { document })
}

/// The text of a file that a walk found, if it is text and small enough to parse.
pub fn read_found(path: &Path) -> Option<String> {
    let (file, mut bytes) = (open_now(path).ok()?.0, vec![]);
    file.take(if is_notebook(path) { MAX_NOTEBOOK_BYTES } else { MAX_PARSED_BYTES }).read_to_end(&mut bytes).ok()?;
    Some(decode(path, bytes)?.text)
}
