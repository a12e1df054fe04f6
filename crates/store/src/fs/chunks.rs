//! Reads files of any size for searching, as UTF-8 in chunks of whole lines, through one reused buffer.

use std::fs::{File, Metadata};
use std::io::{self, Read, Seek};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use base::text::encoding::{SNIFF_BYTES, TextEncoding};
use base::text::lines::terminator;
use base::text::pattern::Pattern;
use base::text::spanning::settled_length;
use syntax::notebook::is_notebook;

use super::read::{MAX_NOTEBOOK_BYTES, MAX_PARSED_BYTES, decode, open_now};
use super::stamps::ChangeStamp;

const CHUNK_BYTES: usize = 1 << 20;
/// A line longer than this is searched in pieces.
const MAX_LINE_BYTES: usize = 32 << 20;

/// A pattern that can span any number of lines needs the whole file in memory.
const MAX_JOINED_BYTES: usize = 2 << 30;

#[derive(Default)]
pub struct ChunkReader {
    buffer: Vec<u8>,
}

pub struct Opened {
    file: File,
    pub length: u64,
    metadata: Metadata,
    /// Its path, if it is a notebook, of which only the cells are searched.
    notebook: Option<PathBuf>,
}

impl Opened {
    pub fn stamp(&self) -> Option<ChangeStamp> {
        ChangeStamp::of_open(&self.file, &self.metadata)
    }
}

pub fn open(path: &Path) -> io::Result<Opened> {
    let (file, metadata) = open_now(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    let notebook = (is_notebook(path) && metadata.len() <= MAX_NOTEBOOK_BYTES).then(|| path.to_owned());
    Ok(Opened { file, length: metadata.len(), metadata, notebook })
}

impl ChunkReader {
    /// As `read`, in chunks that cut no match of `pattern`.
    pub fn read_for(
        &mut self,
        pattern: Option<&Pattern>,
        file: Opened,
        ascii_suffices: bool,
        mut visit: impl FnMut(&[u8]) -> ControlFlow<()>,
    ) -> io::Result<bool> {
        let Some(pattern) = pattern.filter(|it| it.line_breaks != Some(0) && file.length > MAX_PARSED_BYTES) else {
            return self.read(file, ascii_suffices, visit);
        };
        let (mut waiting, mut has_room, mut flow) = (vec![], true, ControlFlow::Continue(()));
        let is_text = self.read(file, ascii_suffices, |chunk| {
            has_room = waiting.len() < MAX_JOINED_BYTES && waiting.try_reserve(chunk.len()).is_ok();
            if !has_room {
                return ControlFlow::Break(());
            }
            waiting.extend_from_slice(chunk);
            let settled = settled_length(pattern, &waiting);
            if settled > 0 {
                flow = visit(&waiting[..settled]);
                waiting.drain(..settled);
            }
            flow
        })?;
        if !has_room {
            return Err(io::ErrorKind::OutOfMemory.into());
        }
        if flow.is_continue() && !waiting.is_empty() {
            let _ = visit(&waiting);
        }
        Ok(is_text)
    }

    /// Calls `visit` with each chunk, in which only LF ends a line. A file small enough to parse is one chunk.
    /// Returns false for a binary file.
    /// With `ascii_suffices`, legacy encodings are passed undecoded, which saves a pass over every file.
    pub fn read(
        &mut self,
        Opened { mut file, length, notebook, .. }: Opened,
        ascii_suffices: bool,
        mut visit: impl FnMut(&[u8]) -> ControlFlow<()>,
    ) -> io::Result<bool> {
        if let Some(path) = notebook {
            let mut bytes = vec![];
            file.read_to_end(&mut bytes)?;
            return Ok(decode(&path, bytes).map(|document| visit(document.text.as_bytes())).is_some());
        }
        // A large binary file is told by its start, and not read whole.
        if length > CHUNK_BYTES as u64 / 4 {
            self.buffer.resize(self.buffer.len().max(SNIFF_BYTES), 0);
            let count = file.read(&mut self.buffer[..SNIFF_BYTES])?;
            if TextEncoding::sniff(&self.buffer[..count]).is_none() {
                return Ok(false);
            }
            file.rewind()?;
        }
        // One byte more than the file holds lets the first read prove that it is the last.
        let mut window = if length <= MAX_PARSED_BYTES { (length as usize + 1).max(4096) } else { CHUNK_BYTES };
        let (mut filled, mut total) = (0, 0);
        let mut format = None;
        loop {
            if self.buffer.len() < window {
                self.buffer.resize(window, 0);
            }
            let count = file.read(&mut self.buffer[filled..window])?;
            (filled, total) = (filled + count, total + count as u64);
            let is_last = count == 0 || total == length && filled < window;
            if !is_last && filled < window {
                continue;
            }
            let bytes = &self.buffer[..filled];
            let detect = if ascii_suffices { TextEncoding::sniff } else { TextEncoding::detect };
            let is_first = format.is_none();
            let Some((encoding, ending)) = format.or_else(|| Some((detect(bytes)?, terminator(bytes)))) else {
                return Ok(false);
            };
            format = Some((encoding, ending));
            let end = match if is_last { Some(filled) } else { encoding.line_ends(bytes, ending).next_back() } {
                Some(end) => end,
                None if window < MAX_LINE_BYTES => {
                    (window, format) = (window * 2, format.filter(|_| !is_first));
                    continue;
                }
                None => filled & !1,
            };
            let mut chunk = TextEncoding { has_bom: encoding.has_bom && is_first, ..encoding }.as_utf8(&bytes[..end]);
            if ending == b'\r' {
                chunk.to_mut().iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
            }
            if visit(&chunk).is_break() || is_last {
                return Ok(true);
            }
            self.buffer.copy_within(end..filled, 0);
            filled -= end;
        }
    }
}
