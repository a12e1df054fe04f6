//! Copies of files' bytes, in one private file that has no name. The system frees it when the server ends, in any way.

use std::fs::File;
use std::io::{self, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use base::deadline::Deadline;
use parking_lot::Mutex;
use store::commit::content::{Content, Storage};
use store::fs::folders::create_private_folder;

pub struct Copies {
    pub folder: PathBuf,
    file: OnceLock<Arc<Mutex<File>>>,
    length: AtomicU64,
}

impl Copies {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), file: OnceLock::new(), length: 0.into() }
    }

    /// With the copies that nothing needs any more.
    pub fn length(&self) -> u64 {
        self.length.load(Ordering::Relaxed)
    }

    fn file(&self) -> io::Result<&Arc<Mutex<File>>> {
        if let Some(file) = self.file.get() {
            return Ok(file);
        }
        create_private_folder(&self.folder)?;
        let file = tempfile::tempfile_in(&self.folder)?;
        Ok(self.file.get_or_init(|| Arc::new(file.into())))
    }

    pub fn add(&self, content: Content) -> io::Result<Content> {
        let shared = self.file()?;
        let (mut file, offset) = (shared.lock(), self.length());
        file.seek(SeekFrom::Start(offset))?;
        content.write_to(&mut *file, &Deadline::default())?;
        self.length.fetch_add(content.length, Ordering::Relaxed);
        Ok(Content { storage: Storage::Unnamed { file: shared.clone(), offset }, ..content })
    }
}
