//! What a project's JSON configs say: `tsconfig.json`, and Deno's import map.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::paths::{folder_of, joined};
use crate::vfs::Vfs;

const MAX_EXTENDED_CONFIGS: usize = 8;

/// Comments and trailing commas are allowed.
pub fn read_json(vfs: &Vfs, file: &Path) -> Option<Value> {
    jsonc_parser::parse_to_serde_value(&vfs.read(file)?, &Default::default()).ok()
}

/// An option of the nearest `tsconfig.json` or of one that it extends, and the folder of the config that sets it.
pub fn compiler_option(vfs: &Vfs, path: &Path, name: &str) -> Option<(String, PathBuf)> {
    let load = |file: PathBuf| Some((read_json(vfs, &file)?, folder_of(&file).to_owned()));
    let nearest = path
        .ancestors()
        .find_map(|folder| load(folder.join("tsconfig.json")).or_else(|| load(folder.join("jsconfig.json"))));
    let configs = std::iter::successors(nearest, |(config, folder)| {
        let base = joined(folder, config["extends"].as_str()?);
        load(base.with_added_extension("json")).or_else(|| load(base))
    });
    configs
        .take(MAX_EXTENDED_CONFIGS)
        .find_map(|(config, folder)| Some((config["compilerOptions"][name].as_str()?.to_owned(), folder)))
}

/// The entries of the import map in `folder` that lead to files, each with its path from there.
pub fn import_map(vfs: &Vfs, folder: &Path) -> Vec<(String, String)> {
    let maps =
        ["deno.json", "deno.jsonc", "import_map.json"].iter().filter_map(|name| read_json(vfs, &folder.join(name)));
    let entries = maps.filter_map(|map| map["imports"].as_object().cloned()).flatten();
    entries
        .filter_map(|(name, path)| Some((name, path.as_str().filter(|path| path.starts_with('.'))?.to_owned())))
        .collect()
}
