//! Paths as source code spells them.

use std::path::{Component, Path, PathBuf};

/// How many folders up from `folder` the way to `target` goes, and the names that it then goes down.
pub fn way(folder: &Path, target: &Path) -> (usize, Vec<String>) {
    let shared = folder.iter().zip(target).take_while(|(one, other)| one == other).count();
    (
        folder.iter().count() - shared,
        target.iter().skip(shared).map(|name| name.to_string_lossy().into_owned()).collect(),
    )
}

/// It starts with `.` or `..`.
pub fn relative(folder: &Path, target: &Path) -> String {
    let (ups, names) = way(folder, target);
    let start = if ups == 0 { vec![".".to_owned()] } else { vec!["..".to_owned(); ups] };
    [start, names].concat().join("/")
}

/// Where a relative path leads, with no look at the disk.
pub fn joined(folder: &Path, written: impl AsRef<Path>) -> PathBuf {
    let mut path = folder.to_owned();
    for part in written.as_ref().components() {
        match part {
            Component::ParentDir => _ = path.pop(),
            Component::Normal(name) => path.push(name),
            _ => {}
        }
    }
    path
}

pub fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

pub fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or("")
}

pub fn extension(path: &Path) -> &str {
    path.extension().and_then(|ending| ending.to_str()).unwrap_or("")
}

/// The word by which imports name a file or folder.
pub fn import_word(path: &Path) -> &str {
    let mut stems = path.iter().rev().filter_map(|part| part.to_str()?.split('.').find(|piece| !piece.is_empty()));
    stems.find(|stem| !matches!(*stem, "index" | "__init__" | "mod")).unwrap_or("")
}
