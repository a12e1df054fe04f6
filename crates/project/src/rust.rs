//! Where Rust's crates and modules have their files.

use std::path::{Path, PathBuf};

use crate::vfs::Vfs;

/// The file of `mod name;` in `parent`, or of a `#[path]`.
pub fn child_file(vfs: &Vfs, parent: &Path, name: &str) -> Option<PathBuf> {
    let (beside, below) = (parent.parent()?.to_owned(), parent.with_extension(""));
    if name.ends_with(".rs") {
        return [beside, below].iter().find_map(|folder| vfs.find(folder, name));
    }
    // A crate's root may have any name, and has its modules beside it.
    let is_folder_owner = ["mod.rs", "lib.rs", "main.rs"].iter().any(|owner| parent.ends_with(owner));
    let folders = (!is_folder_owner).then_some(below).into_iter().chain([beside]);
    let mut files = folders.flat_map(|folder| [folder.join(format!("{name}.rs")), folder.join(name).join("mod.rs")]);
    files.find(|file| vfs.is_file(file))
}

/// The name of the module in `file`, and the folder in which it is declared.
pub fn place_of(file: &Path) -> Option<(&str, &Path)> {
    let own = if file.ends_with("mod.rs") { file.parent()? } else { file };
    Some((own.file_stem()?.to_str()?, own.parent()?))
}

/// The files that by convention declare the modules in `folder`.
pub fn usual_parents(folder: &Path) -> [PathBuf; 4] {
    [folder.join("mod.rs"), folder.with_extension("rs"), folder.join("lib.rs"), folder.join("main.rs")]
}
