//! What a `Cargo.toml` says of its crate.

use std::path::{Path, PathBuf};

use super::read::read_found;

/// A library crate of the workspace.
pub struct Crate {
    /// As other crates spell it.
    pub name: String,
    pub root: PathBuf,
}

impl Crate {
    pub fn read(manifest: &Path) -> Option<Self> {
        let tables: toml_edit::DocumentMut = read_found(manifest)?.parse().ok()?;
        let name = ["lib", "package"].iter().find_map(|table| tables.get(table)?.get("name")?.as_str())?;
        let root = tables.get("lib").and_then(|lib| lib.get("path")?.as_str()).unwrap_or("src/lib.rs");
        Some(Self { name: name.replace('-', "_"), root: manifest.parent()?.join(root) })
    }
}
