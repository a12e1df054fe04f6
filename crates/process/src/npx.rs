//! What npx sets for the program that it starts. It is not the user's, and nvm refuses to work under some of it.

use std::ffi::OsString;
use std::path::PathBuf;

const NAMES: [&str; 6] = ["npm_command", "npm_execpath", "npm_node_execpath", "INIT_CWD", "NODE", "COLOR"];
const PREFIXES: [&str; 2] = ["npm_lifecycle_", "npm_package_"];
/// After `npm_config_`. Others, such as the registry, may be the user's own.
const SETTINGS: &str = "prefix global_prefix local_prefix globalconfig userconfig init_module cache node_gyp noproxy npm_version user_agent yes call package";

fn has_started_us() -> bool {
    let is = |name, value| std::env::var_os(name).is_some_and(|found| found == value);
    is("npm_command", "exec") || is("npm_lifecycle_event", "npx")
}

pub fn variables() -> Vec<OsString> {
    if !has_started_us() {
        return vec![];
    }
    let is_set_by_npx = |name: &str| {
        NAMES.contains(&name)
            || PREFIXES.iter().any(|prefix| name.starts_with(prefix))
            || name.strip_prefix("npm_config_").is_some_and(|setting| SETTINGS.split(' ').any(|it| it == setting))
    };
    std::env::vars_os().map(|(name, _)| name).filter(|name| name.to_str().is_some_and(is_set_by_npx)).collect()
}

/// The server's `PATH` without the folders that npx put in front, the last of which is node-gyp's.
pub fn original_path() -> Vec<PathBuf> {
    let path = std::env::var_os("PATH").filter(|path| !path.is_empty());
    let mut folders: Vec<_> = path.iter().flat_map(std::env::split_paths).collect();
    if let Some(last) = folders.iter().position(|folder| folder.ends_with("node-gyp-bin")).filter(|_| has_started_us())
    {
        folders.drain(..=last);
    }
    folders
}
