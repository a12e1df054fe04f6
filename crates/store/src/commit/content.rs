//! A file's bytes, known by their length and digest wherever they are kept.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::deadline::Deadline;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

use crate::fs::read::open_now;

const COPY_BUFFER_BYTES: usize = 1 << 16;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Content {
    pub length: u64,
    /// XXH3-128, in hexadecimal.
    pub digest: String,
    #[serde(skip)]
    pub storage: Storage,
}

/// Where a content's bytes can be had.
#[derive(Clone, Debug, Default)]
pub enum Storage {
    #[default]
    Nowhere,
    Memory(Arc<[u8]>),
    Disk {
        path: PathBuf,
        offset: u64,
    },
    /// In a file that has no name, and lasts as long as anything refers to it.
    Unnamed {
        file: Arc<Mutex<File>>,
        offset: u64,
    },
}

pub fn digest(bytes: &[u8]) -> String {
    format!("{:032x}", xxh3_128(bytes))
}

/// Copies all of `from`, and returns its length and digest.
fn copy_hashing(mut from: impl Read, to: &mut impl Write, deadline: &Deadline) -> io::Result<(u64, String)> {
    let (mut hasher, mut buffer, mut length) = (Xxh3::new(), vec![0; COPY_BUFFER_BYTES], 0);
    loop {
        deadline.check().map_err(io::Error::other)?;
        let count = from.read(&mut buffer)?;
        if count == 0 {
            return Ok((length, format!("{:032x}", hasher.digest128())));
        }
        hasher.update(&buffer[..count]);
        to.write_all(&buffer[..count])?;
        length += count as u64;
    }
}

impl Content {
    pub fn of(bytes: &[u8]) -> Self {
        Self { length: bytes.len() as u64, digest: digest(bytes), storage: Storage::Memory(bytes.into()) }
    }

    /// Hashes the file, and leaves its bytes there.
    pub fn of_file(path: &Path, deadline: &Deadline) -> io::Result<Self> {
        let (length, digest) = copy_hashing(open_now(path)?.0, &mut io::sink(), deadline)?;
        Ok(Self { length, digest, storage: Storage::Disk { path: path.to_owned(), offset: 0 } })
    }

    /// Adds all of `from` to the end of a file that has no name.
    pub fn spool(from: impl Read, file: &Arc<Mutex<File>>, deadline: &Deadline) -> io::Result<Self> {
        let mut locked = file.lock();
        let offset = locked.seek(SeekFrom::End(0))?;
        let (length, digest) = copy_hashing(from, &mut *locked, deadline)?;
        Ok(Self { length, digest, storage: Storage::Unnamed { file: file.clone(), offset } })
    }

    /// Fails if the storage no longer holds these bytes.
    pub fn write_to(&self, to: &mut impl Write, deadline: &Deadline) -> io::Result<()> {
        match &self.storage {
            Storage::Memory(bytes) => to.write_all(bytes),
            Storage::Nowhere => Err(io::Error::other("its bytes were not kept")),
            Storage::Disk { path, offset } => self.copy_from(&open_now(path)?.0, *offset, path.display(), to, deadline),
            Storage::Unnamed { file, offset } => self.copy_from(&file.lock(), *offset, "its copy", to, deadline),
        }
    }

    fn copy_from(
        &self,
        mut file: &File,
        offset: u64,
        name: impl Display,
        to: &mut impl Write,
        deadline: &Deadline,
    ) -> io::Result<()> {
        file.seek(SeekFrom::Start(offset))?;
        let (length, digest) = copy_hashing(file.take(self.length), to, deadline)?;
        match length == self.length && digest == self.digest {
            true => Ok(()),
            false => Err(io::Error::other(format!("{name} changed or is damaged"))),
        }
    }

    pub fn bytes(&self, deadline: &Deadline) -> io::Result<Arc<[u8]>> {
        if let Storage::Memory(bytes) = &self.storage {
            return Ok(bytes.clone());
        }
        let mut bytes = vec![];
        self.write_to(&mut bytes, deadline)?;
        Ok(bytes.into())
    }
}
