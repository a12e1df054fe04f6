//! A private folder of files that can all be lost. Each is written whole or not at all, and is believed only if its
//! checksum fits, which also tells the build that wrote it.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

use serde::Serialize;
use serde::de::DeserializeOwned;
use store::fs::folders::create_private_folder;
use store::fs::read::open_now;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

const MAX_AGE: Duration = Duration::from_secs(30 * 86_400);
/// What the least of files takes on a disk.
const BLOCK_BYTES: u64 = 4096;
const MAX_VALUE_BYTES: u64 = 256 << 20;

pub struct Cache {
    folder: PathBuf,
    is_writable: bool,
    max_bytes: u64,
    /// How much more may be written before the folder's size is checked again.
    allowance: AtomicU64,
}

fn checksum(name: &str, bytes: &[u8]) -> [u8; 8] {
    xxh3_64_with_seed(bytes, xxh3_64([env!("CACHE_VERSION"), name].concat().as_bytes())).to_le_bytes()
}

impl Cache {
    pub fn new(folder: PathBuf, is_writable: bool, max_bytes: u64) -> Self {
        Self { folder, is_writable, max_bytes, allowance: 0.into() }
    }

    pub fn open(&self, name: &str) -> Option<File> {
        let (file, metadata) = open_now(&self.folder.join(name)).ok().filter(|(_, metadata)| metadata.is_file())?;
        // What is in use is the last to be dropped.
        if self.is_writable && metadata.modified().ok()?.elapsed().is_ok_and(|age| age > MAX_AGE / 30) {
            let _ = File::options()
                .write(true)
                .open(self.folder.join(name))
                .and_then(|it| it.set_modified(SystemTime::now()));
        }
        (metadata.len() <= MAX_VALUE_BYTES).then_some(file)
    }

    pub fn load<Value: DeserializeOwned>(&self, name: &str) -> Option<Value> {
        postcard::from_bytes(&self.load_bytes(name)?).ok()
    }

    pub fn load_bytes(&self, name: &str) -> Option<Vec<u8>> {
        let mut bytes = vec![];
        io::Read::read_to_end(&mut self.open(name)?, &mut bytes).ok()?;
        let sum = bytes.split_off(bytes.len().checked_sub(8)?);
        (sum == checksum(name, &bytes)).then_some(bytes)
    }

    pub fn store(&self, name: &str, value: &impl Serialize) {
        if let Some(Ok(bytes)) = self.is_writable.then(|| postcard::to_stdvec(value)) {
            self.store_bytes(name, bytes);
        }
    }

    pub fn store_bytes(&self, name: &str, mut bytes: Vec<u8>) {
        bytes.extend(checksum(name, &bytes));
        self.write(name, &bytes);
    }

    /// The reader of such bytes must check them itself. False if they could not be written.
    pub fn write(&self, name: &str, bytes: &[u8]) -> bool {
        let size = (bytes.len() as u64).max(BLOCK_BYTES);
        let write = || -> io::Result<()> {
            if self.allowance.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(size)).is_err()
            {
                create_private_folder(&self.folder)?;
                self.allowance.store(self.max_bytes / 8, Ordering::Relaxed);
                self.shrink_to((self.max_bytes - self.max_bytes / 8).saturating_sub(size));
            }
            // The user may have emptied the cache since.
            let create = || tempfile::NamedTempFile::new_in(&self.folder);
            let mut staged = create().or_else(|_| create_private_folder(&self.folder).and_then(|()| create()))?;
            staged.write_all(bytes)?;
            Ok(staged.persist(self.folder.join(name)).map(drop)?)
        };
        self.is_writable && write().is_ok()
    }

    /// Each with its age and size, the newest first.
    fn files(&self) -> Vec<(Duration, u64, PathBuf)> {
        let describe = |entry: fs::DirEntry| {
            let metadata = entry.metadata().ok()?;
            Some((
                metadata.modified().ok()?.elapsed().unwrap_or_default(),
                metadata.len().max(BLOCK_BYTES),
                entry.path(),
            ))
        };
        let mut files: Vec<_> = self.folder.read_dir().into_iter().flatten().flatten().filter_map(describe).collect();
        files.sort();
        files
    }

    fn shrink_to(&self, max_bytes: u64) {
        let mut total = 0;
        for (age, size, file) in self.files() {
            total += size;
            if total > max_bytes || age > MAX_AGE {
                let _ = fs::remove_file(file);
            }
        }
    }

    pub fn remove_where(&self, is_unwanted: impl Fn(&str, Duration) -> bool) {
        for (age, _, file) in if self.is_writable { self.files() } else { vec![] } {
            if file.file_name().and_then(|name| name.to_str()).is_some_and(|name| is_unwanted(name, age)) {
                let _ = fs::remove_file(file);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_stays_within_its_bound_and_keeps_the_newest() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::new(folder.path().join("cache"), true, 200_000);
        for number in 0..100 {
            cache.store(&number.to_string(), &vec![number as u8; 9000]);
            assert!(cache.files().iter().map(|(_, size, _)| size).sum::<u64>() <= 200_000);
        }
        assert_eq!((cache.load("0"), cache.load("99")), (None::<Vec<u8>>, Some(vec![99_u8; 9000])));
    }
}
