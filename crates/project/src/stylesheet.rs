//! Finds the file that a style sheet's `@use`, `@forward` or `@import` names.

use std::path::{Path, PathBuf};

use crate::paths::{file_name, folder_of, joined};
use crate::vfs::Vfs;

/// Sass may leave out the ending, a partial's `_`, and a folder's index.
pub fn resolve(vfs: &Vfs, importer: &Path, written: &str) -> Option<PathBuf> {
    let path = joined(folder_of(importer), written);
    let name = file_name(&path);
    let stems = [name.to_owned(), format!("_{name}"), format!("{name}/_index"), format!("{name}/index")];
    let names =
        stems.iter().flat_map(|stem| ["", ".scss", ".sass", ".less", ".css"].map(|ending| format!("{stem}{ending}")));
    names.map(|name| joined(folder_of(&path), name)).find(|file| vfs.is_file(file))
}
