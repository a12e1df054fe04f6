//! Git's blobs, which stand in for copies of clean files. Only git's files are read, so no filter or hook runs.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use gix_hash::ObjectId;
use gix_object::Find;
use parking_lot::RwLock;
use store::fs::read::read_found;
use store::fs::stamps::FileVersion;
use store::fs::walk::git::Repository;
use store::fs::walk::git_index::{TrackedFile, TrackedFiles};

/// How a clean file's bytes may differ from its blob's. It errs towards more.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Conversion {
    #[default]
    None,
    LineEndings,
    Any,
}

impl Conversion {
    pub fn by_attributes(file: &Path) -> Self {
        let text = read_found(file).unwrap_or_default();
        let settings =
            text.lines().filter(|line| !line.starts_with('#')).flat_map(|line| line.split_whitespace().skip(1));
        let of_setting = |setting: &str| match setting.split('=').next() {
            Some("filter" | "ident" | "working-tree-encoding") => Self::Any,
            Some("text" | "eol" | "crlf") => Self::LineEndings,
            _ => Self::None,
        };
        settings.map(of_setting).max().unwrap_or_default()
    }

    fn by_config(file: &Path) -> Self {
        let text = read_found(file).unwrap_or_default().to_lowercase();
        match () {
            _ if text.contains("attributesfile") => Self::Any,
            // It may have made a blob under attributes that are gone. One of LFS shows by its length.
            _ if text.matches("[filter ").count() > text.matches("[filter \"lfs\"").count() => Self::Any,
            _ if text.contains("autocrlf") => Self::LineEndings,
            _ => Self::None,
        }
    }
}

/// Git's index, as it was at one time.
#[derive(Default)]
pub struct Index {
    pub files: Arc<TrackedFiles>,
    version: Option<FileVersion>,
    pub written: Option<SystemTime>,
    /// Of all the tracked files.
    pub bytes: u64,
}

pub struct Git {
    pub repository: Repository,
    index: RwLock<Arc<Index>>,
}

impl Git {
    pub fn new(repository: Repository) -> Arc<Self> {
        let git = Self { repository, index: RwLock::default() };
        git.update();
        git.into()
    }

    pub fn index(&self) -> Arc<Index> {
        self.index.read().clone()
    }

    /// Reads the index again if it has changed, and says whether it had.
    pub fn update(&self) -> bool {
        let file = self.repository.index_file();
        let (version, written) = (FileVersion::of(&file), file.metadata().and_then(|it| it.modified()).ok());
        let has_changed = version != self.index.read().version;
        if has_changed {
            let files = self.repository.read_index();
            let bytes = files.iter().map(|file| u64::from(file.length)).sum();
            *self.index.write() = Index { files, version, written, bytes }.into();
        }
        has_changed
    }

    /// By the settings that hold for the whole repository.
    pub fn conversion(&self) -> Conversion {
        let configs = self.repository.config_files();
        let attributes =
            [configs[0].with_file_name("attributes"), self.repository.common_folder.join("info/attributes")];
        let by_configs =
            configs.iter().map(PathBuf::as_path).chain([Path::new("/etc/gitconfig")]).map(Conversion::by_config);
        // Git for Windows sets `autocrlf` in a config of its own.
        let least = if cfg!(windows) { Conversion::LineEndings } else { Conversion::None };
        by_configs.chain(attributes.iter().map(|file| Conversion::by_attributes(file))).fold(least, Ord::max)
    }
}

/// A file's bytes are this blob's, or this blob's with CRLF for each LF.
#[derive(Clone)]
pub struct Blob {
    pub git: Arc<Git>,
    pub id: ObjectId,
}

impl PartialEq for Blob {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

/// `bytes` with LF for each CRLF. `None` if [`with_crlf`] would not give them back.
fn with_lf(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut plain = Vec::with_capacity(bytes.len());
    for line in bytes.split_inclusive(|byte| *byte == b'\n') {
        let text = if line.ends_with(b"\n") { line.strip_suffix(b"\r\n")? } else { line };
        memchr::memchr(b'\r', text).is_none().then_some(())?;
        plain.extend_from_slice(text);
        plain.extend(line.last().filter(|last| **last == b'\n'));
    }
    Some(plain)
}

fn with_crlf(bytes: &[u8]) -> Vec<u8> {
    bytes.split(|byte| *byte == b'\n').collect::<Vec<_>>().join(&b"\r\n"[..])
}

impl Blob {
    pub fn of(git: &Arc<Git>, tracked: &TrackedFile) -> Self {
        Self { git: git.clone(), id: ObjectId::from_bytes_or_panic(tracked.blob) }
    }

    /// Whether it gives these bytes back. Where git vouches for the file up to its line endings, no hash is needed.
    pub fn holds(&self, bytes: &[u8], is_vouched_for: bool) -> bool {
        let is_it = |bytes: &[u8]| is_vouched_for || self.has_hash_of(bytes);
        match memchr::memchr(b'\r', bytes) {
            None => is_it(bytes),
            Some(_) => with_lf(bytes).is_some_and(|plain| is_it(&plain)) || self.has_hash_of(bytes),
        }
    }

    fn has_hash_of(&self, bytes: &[u8]) -> bool {
        gix_object::compute_hash(self.id.kind(), gix_object::Kind::Blob, bytes).is_ok_and(|id| id == self.id)
    }
}

/// Reads blobs. It holds git's packs open, so it must not outlast one record.
#[derive(Default)]
pub struct BlobReader(HashMap<PathBuf, Option<gix_odb::Handle>>);

impl BlobReader {
    /// The bytes of the file of this length that the blob stands for.
    pub fn read(&mut self, blob: &Blob, length: u64) -> Option<Vec<u8>> {
        let folder = blob.git.repository.common_folder.join("objects");
        let objects = self.0.entry(folder).or_insert_with_key(|folder| gix_odb::at(folder, blob.id.kind()).ok());
        let mut buffer = vec![];
        let stored = objects.as_ref()?.try_find(&blob.id, &mut buffer).ok()??.data;
        let bytes = if stored.len() as u64 == length { stored.to_vec() } else { with_crlf(stored) };
        (bytes.len() as u64 == length).then_some(bytes)
    }
}

#[test]
fn only_whole_crlf_is_taken_for_a_conversion() {
    for whole in [&b"a\r\nb\r\n"[..], b"\r\n\r\nlast"] {
        assert_eq!(with_crlf(&with_lf(whole).unwrap()), whole);
    }
    for mixed in [&b"a\r\nb\n"[..], b"a\r\r\n", b"a\r\nb\r"] {
        assert!(with_lf(mixed).is_none());
    }
}
