//! Text added at the end of a file, in place, so that a program which holds the file open goes on writing to it.

use std::fs::OpenOptions;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use base::deadline::Deadline;
use serde::{Deserialize, Serialize};

use super::content::{Content, digest};
use super::stored_path;
use crate::fs::durable;
use crate::fs::read::open_now;

/// How much of the file before the text identifies it. Hashing all of a large log would cost more than the append.
const CONTEXT_BYTES: u64 = 64 << 10;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tail {
    #[serde(with = "stored_path")]
    pub path: PathBuf,
    /// The file's length when the append was planned. Other programs may add more before the text goes in.
    offset: u64,
    /// The digest of the last bytes before `offset`.
    context: String,
    pub text: Content,
}

fn read_range(path: &Path, start: u64, length: u64) -> io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (open_now(path)?.0, vec![]);
    file.seek(SeekFrom::Start(start))?;
    file.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}

impl Tail {
    pub fn new(path: &Path, before: &[u8], text: &[u8]) -> Self {
        let context = digest(&before[before.len().saturating_sub(CONTEXT_BYTES as usize)..]);
        Self { path: path.to_owned(), offset: before.len() as u64, context, text: Content::of(text) }
    }

    /// The file's length, if it still starts as it did when the append was planned.
    pub fn file_length(&self) -> io::Result<Option<u64>> {
        let Some(metadata) = super::path_state::metadata(&self.path)?.filter(std::fs::Metadata::is_file) else {
            return Ok(None);
        };
        let start = self.offset.saturating_sub(CONTEXT_BYTES);
        let is_same = digest(&read_range(&self.path, start, self.offset - start)?) == self.context;
        Ok(is_same.then_some(metadata.len()))
    }

    /// Where the text starts, if the file ends with it.
    pub fn start_in_file(&self) -> io::Result<Option<u64>> {
        let start = self.file_length()?.and_then(|length| length.checked_sub(self.text.length));
        let Some(start) = start.filter(|start| *start >= self.offset) else { return Ok(None) };
        Ok((digest(&read_range(&self.path, start, self.text.length)?) == self.text.digest).then_some(start))
    }

    /// Where the appended `text` is in a file's `bytes`: at their end, else where it was put, else at its only place.
    pub fn find_in(&self, bytes: &[u8], text: &[u8]) -> Option<usize> {
        let offset = usize::try_from(self.offset).ok()?;
        let at_end = bytes.strip_suffix(text).map(<[u8]>::len).filter(|start| *start >= offset);
        let in_place = || bytes.get(offset..)?.starts_with(text).then_some(offset);
        let only = || {
            let (mut places, before) = (memchr::memmem::find_iter(bytes, text), bytes.get(..offset));
            let is_taken_off = before.is_some_and(|before| Self::new(&self.path, before, text).context == self.context);
            places.next().filter(|start| places.next().is_none() && !(is_taken_off && *start < offset))
        };
        at_end.or_else(in_place).or_else(only)
    }

    pub fn is_absent(&self) -> io::Result<bool> {
        Ok(self.file_length()? == Some(self.offset))
    }

    pub fn append(&self) -> io::Result<()> {
        let mut file = OpenOptions::new().append(true).open(&self.path)?;
        file.write_all(&self.text.bytes(&Deadline::default())?)?;
        durable::sync_data(&file)
    }

    /// Takes the text off the end, or as much of it as was written before a crash. False if the file ends otherwise.
    pub fn remove(&self) -> io::Result<bool> {
        let start = match (self.start_in_file()?, self.file_length()?) {
            (Some(start), _) => start,
            (None, Some(length)) if length == self.offset => return Ok(true),
            (None, Some(length)) if length < self.offset + self.text.length => {
                let written = read_range(&self.path, self.offset, self.text.length)?;
                if !self.text.bytes(&Deadline::default())?.starts_with(&written) {
                    return Ok(false);
                }
                self.offset
            }
            (None, _) => return Ok(false),
        };
        let file = OpenOptions::new().write(true).open(&self.path)?;
        file.set_len(start)?;
        durable::sync_data(&file).map(|()| true)
    }
}
