//! Git's list of the files that it tracks.

use xxhash_rust::xxh3::Xxh3;

/// A file as git last saw it, and the blob that it made of it.
pub struct TrackedFile<'a> {
    /// Its change time and its modification time, in seconds and nanoseconds since 1970.
    pub changed: (u32, u32),
    pub modified: (u32, u32),
    /// The low 32 bits.
    pub length: u32,
    pub blob: &'a [u8],
}

const STAT_BYTES: usize = 40;

/// The entries of an index, in one buffer. Each is its fields as git stores them, its blob's id, and its path.
#[derive(Default)]
pub struct TrackedFiles {
    entries: Vec<u8>,
    /// Those of the paths, in their order.
    spans: Vec<(u32, u32)>,
    pub hash_bytes: usize,
    /// Of the paths.
    pub(super) digest: u64,
}

impl TrackedFiles {
    pub(super) fn new(hash_bytes: usize) -> Self {
        Self { hash_bytes, ..Self::default() }
    }

    /// Reads versions 2 to 4 of the index format. Of a damaged index it keeps what it could read.
    pub(super) fn add_index(&mut self, bytes: &[u8]) -> Option<()> {
        const HAS_MORE_FLAGS: u8 = 0x40;
        let number = |at: usize| Some(u32::from_be_bytes(bytes.get(at..at + 4)?.try_into().ok()?));
        let (version, count) = (number(4).filter(|_| bytes.starts_with(b"DIRC"))?, number(8)?);
        let (mut entry, mut name) = (12, Vec::new());
        for _ in 0..count {
            let flags = entry + STAT_BYTES + self.hash_bytes;
            let mut at = flags + if bytes.get(flags)? & HAS_MORE_FLAGS == 0 { 2 } else { 4 };
            // Version 4 says how much to take off the previous name, and then only what follows.
            let dropped = if version >= 4 { read_varint(bytes, &mut at)? } else { name.len() };
            name.truncate(name.len().checked_sub(dropped)?);
            let end = at + memchr::memchr(0, bytes.get(at..)?)?;
            name.extend_from_slice(&bytes[at..end]);
            self.entries.extend_from_slice(&bytes[entry..flags]);
            entry = if version >= 4 { end + 1 } else { entry + (end + 1 - entry).next_multiple_of(8) };
            self.spans.push((self.entries.len().try_into().ok()?, (self.entries.len() + name.len()).try_into().ok()?));
            self.entries.extend_from_slice(&name);
        }
        Some(())
    }

    fn name(&self, (start, end): (u32, u32)) -> &[u8] {
        &self.entries[start as usize..end as usize]
    }

    pub(super) fn sorted(mut self) -> Self {
        let mut spans = std::mem::take(&mut self.spans);
        spans.sort_by_key(|span| self.name(*span));
        let mut hasher = Xxh3::new();
        spans.iter().for_each(|span| hasher.update(self.name(*span)));
        Self { spans, digest: hasher.digest(), ..self }
    }

    /// The first path that does not sort before `name`.
    fn first_from(&self, name: &[u8]) -> Option<(u32, u32)> {
        self.spans.get(self.spans.partition_point(|span| self.name(*span) < name)).copied()
    }

    fn file(&self, (start, _): (u32, u32)) -> TrackedFile<'_> {
        let (fields, blob) =
            self.entries[..start as usize][start as usize - STAT_BYTES - self.hash_bytes..].split_at(STAT_BYTES);
        let number = |index: usize| u32::from_be_bytes(fields.as_chunks().0[index]);
        TrackedFile { changed: (number(0), number(1)), modified: (number(2), number(3)), length: number(9), blob }
    }

    /// `name` is from the top of the repository, with slashes. A submodule is listed as a file is.
    pub fn get(&self, name: &str) -> Option<TrackedFile<'_>> {
        self.first_from(name.as_bytes()).filter(|span| self.name(*span) == name.as_bytes()).map(|span| self.file(span))
    }

    pub fn has_any_in(&self, folder: &str) -> bool {
        let prefix = format!("{folder}/");
        self.first_from(prefix.as_bytes()).is_some_and(|first| self.name(first).starts_with(prefix.as_bytes()))
    }

    pub fn iter(&self) -> impl Iterator<Item = TrackedFile<'_>> {
        self.spans.iter().map(|span| self.file(*span))
    }
}

/// Git's offset encoding: seven bits a byte, and one more for each byte that continues.
fn read_varint(bytes: &[u8], at: &mut usize) -> Option<usize> {
    let mut value = 0_usize;
    loop {
        let byte = *bytes.get(*at)?;
        *at += 1;
        value = value.checked_add(usize::from(byte & 0x7f))?;
        if byte & 0x80 == 0 {
            return Some(value);
        }
        value = value.checked_add(1)?.checked_mul(128)?;
    }
}
