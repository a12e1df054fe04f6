//! How much a file or a whole folder holds, and when it was changed.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::path::{Path, PathBuf};

use base::deadline::Deadline;
use base::text::reply::size;
use jiff::ZonedDateTime;
use schemars::JsonSchema;
use serde::Serialize;
use store::commit::access::{Identity, shared_identity};

#[derive(Clone, Default, Serialize, JsonSchema)]
pub struct Details {
    /// In bytes. A folder's is that of all in it
    pub size: u64,
    /// Some of a folder could not be read, or not in time
    pub is_at_least: bool,
    /// Local time, to the minute
    modified: String,
}

impl fmt::Display for Details {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}{}, {}", if self.is_at_least { "at least " } else { "" }, size(self.size), self.modified)
    }
}

/// Measures each folder once, however many of those around it are asked for.
pub struct Sizes {
    deadline: Deadline,
    /// A folder's bytes, and whether some are missing.
    folders: HashMap<PathBuf, (u64, bool)>,
}

impl Sizes {
    pub fn new(deadline: Deadline) -> Self {
        Self { deadline, folders: HashMap::new() }
    }

    /// A link is not followed.
    pub fn of(&mut self, path: &Path) -> Details {
        let Ok(metadata) = path.symlink_metadata() else { return Details { is_at_least: true, ..Details::default() } };
        let (size, is_at_least) =
            if metadata.is_dir() { self.of_folder(path, &mut HashSet::new()) } else { (metadata.len(), false) };
        let time = metadata.modified().ok();
        let modified = time
            .and_then(|time| ZonedDateTime::try_from(time).ok())
            .map(|time| time.strftime("%Y-%m-%d %H:%M").to_string());
        Details { size, is_at_least, modified: modified.unwrap_or_default() }
    }

    /// A file with several names counts once.
    fn of_folder(&mut self, folder: &Path, counted: &mut HashSet<Identity>) -> (u64, bool) {
        if let Some(known) = self.folders.get(folder) {
            return *known;
        }
        let Some(entries) = folder.read_dir().ok().filter(|_| !self.deadline.is_over()) else { return (0, true) };
        let (mut bytes, mut is_short, mut has_links) = (0, false, false);
        for entry in entries {
            let Ok((path, metadata)) = entry.and_then(|entry| Ok((entry.path(), entry.metadata()?))) else {
                is_short = true;
                continue;
            };
            if metadata.is_dir() {
                let (inner, is_inner_short) = self.of_folder(&path, counted);
                has_links |= !self.folders.contains_key(&path);
                (bytes, is_short) = (bytes + inner, is_short || is_inner_short);
            } else if metadata.is_file() {
                // On Windows, asking would open every file.
                let identity = cfg!(unix).then(|| shared_identity(&path, &metadata)).flatten();
                has_links |= identity.is_some();
                bytes += if identity.is_none_or(|identity| counted.insert(identity)) { metadata.len() } else { 0 };
            }
        }
        // With hard links, a folder's share depends on what was counted before it.
        if !has_links {
            self.folders.insert(folder.to_owned(), (bytes, is_short));
        }
        (bytes, is_short)
    }
}
