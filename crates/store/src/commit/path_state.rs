//! What is at a path: the states between which a change moves it.

use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use base::deadline::Deadline;
use serde::{Deserialize, Serialize};

use super::access::{self, Access, Identity};
use super::content::Content;
use super::stored_path;
use crate::fs::spelling::is_stored_as;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum PathState {
    Missing,
    /// With no `access`, a new entry gets the defaults and a replaced file keeps what it has.
    Folder {
        access: Option<Access>,
    },
    File {
        content: Content,
        access: Option<Access>,
    },
    Link {
        #[serde(with = "stored_path")]
        target: PathBuf,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        owner: Option<(u32, u32)>,
        /// Windows has another kind of link for a folder, and its target may be gone when it is made again.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        is_to_folder: bool,
    },
}

/// `None` for what is not there, which includes anything under a file, and a name too long to exist.
pub fn metadata(path: &Path) -> io::Result<Option<Metadata>> {
    use io::ErrorKind::{InvalidFilename, NotADirectory, NotFound};
    match path.symlink_metadata() {
        Err(error) if matches!(error.kind(), NotFound | NotADirectory | InvalidFilename) => Ok(None),
        found => found.map(Some),
    }
}

pub fn exists(path: &Path) -> io::Result<bool> {
    Ok(metadata(path)?.is_some())
}

/// A link that has taken a folder's place could lead anywhere.
pub fn is_behind_link(path: &Path) -> bool {
    path.ancestors().skip(1).any(Path::is_symlink)
}

/// A file or folder and all under it, each folder before its contents. Links are not followed.
pub fn tree(root: &Path) -> impl Iterator<Item = io::Result<(PathBuf, Metadata)>> {
    let mut waiting = vec![root.to_owned()];
    std::iter::from_fn(move || {
        let path = waiting.pop()?;
        Some(path.symlink_metadata().and_then(|metadata| {
            if metadata.is_dir() {
                for child in fs::read_dir(&path)? {
                    waiting.push(child?.path());
                }
            }
            Ok((path, metadata))
        }))
    })
}

impl PathState {
    pub fn file(bytes: &[u8]) -> Self {
        Self::File { content: Content::of(bytes), access: None }
    }

    pub fn at(path: &Path, deadline: &Deadline) -> io::Result<Self> {
        let Some(metadata) = metadata(path)? else { return Ok(Self::Missing) };
        let access = Some(Access::of(path, &metadata));
        if metadata.is_symlink() {
            Ok(Self::Link {
                target: fs::read_link(path)?,
                owner: access.and_then(|access| access.owner),
                is_to_folder: access::is_folder_link(&metadata),
            })
        } else if metadata.is_dir() {
            Ok(Self::Folder { access })
        } else if metadata.is_file() {
            Ok(Self::File { content: Content::of_file(path, deadline)?, access })
        } else {
            Err(io::Error::new(io::ErrorKind::Unsupported, "it is a pipe, socket or device"))
        }
    }

    /// Like `at`, but `a` is missing where a disk that ignores case holds `A`, and so is all behind a link.
    pub fn at_spelling(path: &Path, deadline: &Deadline) -> io::Result<Self> {
        if !is_behind_link(path) && is_stored_as(path) { Self::at(path, deadline) } else { Ok(Self::Missing) }
    }

    pub fn content(&self) -> Option<&Content> {
        if let Self::File { content, .. } = self { Some(content) } else { None }
    }

    pub fn content_mut(&mut self) -> Option<&mut Content> {
        if let Self::File { content, .. } = self { Some(content) } else { None }
    }

    pub fn access(&self) -> Option<&Access> {
        if let Self::File { access, .. } | Self::Folder { access } = self { access.as_ref() } else { None }
    }

    pub fn set_access(&mut self, new: Option<Access>) {
        if let Self::File { access, .. } | Self::Folder { access } = self {
            *access = new;
        }
    }

    pub fn identity(&self) -> Option<Identity> {
        self.access()?.identity
    }

    /// The same kind with the same content, whatever the permissions.
    pub fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::File { content: left, .. }, Self::File { content: right, .. }) => left.digest == right.digest,
            (Self::Link { target: left, .. }, Self::Link { target: right, .. }) => left == right,
            (Self::Missing, Self::Missing) | (Self::Folder { .. }, Self::Folder { .. }) => true,
            _ => false,
        }
    }
}
