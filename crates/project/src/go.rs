//! Finds the folder of a Go package.

use std::path::{Path, PathBuf};

use crate::vfs::Vfs;

/// A `go.mod` of the workspace.
pub struct GoModule {
    pub path: String,
    pub folder: PathBuf,
}

impl GoModule {
    /// The module that a file or folder is in.
    pub fn around(vfs: &Vfs, path: &Path) -> Option<Self> {
        path.ancestors().find_map(|folder| Self::read(vfs, &folder.join("go.mod")))
    }

    pub fn read(vfs: &Vfs, manifest: &Path) -> Option<Self> {
        let text = vfs.read(manifest)?;
        let path = text.lines().find_map(|line| line.trim().strip_prefix("module")?.split_whitespace().next())?;
        Some(Self { path: path.trim_matches('"').to_owned(), folder: manifest.parent()?.to_owned() })
    }

    pub fn package(&self, vfs: &Vfs, import: &str) -> Option<PathBuf> {
        // The standard library's packages are imported without its name.
        let rest = if self.path == "std" { import } else { import.strip_prefix(&self.path)? };
        let is_whole_name = self.path == "std" || rest.is_empty() || rest.starts_with('/');
        let folder =
            rest.split('/').filter(|part| !part.is_empty()).fold(self.folder.clone(), |it, part| it.join(part));
        (is_whole_name && vfs.is_dir(&folder)).then_some(folder)
    }
}

/// With no `go.mod`, an import path ends as the package's folder does, from a folder above the importer on.
pub fn package_by_folder_names(vfs: &Vfs, importer: &Path, import: &str) -> Option<PathBuf> {
    let tails = std::iter::successors(Some(import), |rest| Some(rest.split_once('/')?.1));
    let mut tails = tails.filter(|tail| tail.len() == import.len() || import.contains('.'));
    tails.find_map(|tail| {
        let top = tail.split('/').next()?;
        let folder = importer.ancestors().skip(1).find(|folder| folder.ends_with(top))?.parent()?.join(tail);
        vfs.is_dir(&folder).then_some(folder)
    })
}
