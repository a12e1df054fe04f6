//! Where the server keeps its own config, state and cache.

use std::env;
use std::path::PathBuf;

const NAME: &str = "mcp-files-rs";

#[derive(Clone, Debug)]
pub struct Folders {
    pub home: PathBuf,
    pub config: PathBuf,
    pub state: PathBuf,
    pub cache: PathBuf,
}

impl Folders {
    pub fn from_environment() -> Self {
        let variable = |name| env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
        let home = env::home_dir().filter(|path| path.is_absolute()).unwrap_or_else(env::temp_dir);
        let (config, state) = if cfg!(windows) {
            let roaming = variable("APPDATA").unwrap_or_else(|| home.join("AppData/Roaming"));
            (roaming, variable("LOCALAPPDATA").unwrap_or_else(|| home.join("AppData/Local")))
        } else if cfg!(target_os = "macos") {
            (home.join("Library/Application Support"), home.join("Library/Application Support"))
        } else {
            (home.join(".config"), home.join(".local/state"))
        };
        let cache = match variable("XDG_CACHE_HOME") {
            Some(caches) => caches.join(NAME),
            None if cfg!(windows) => state.join(NAME).join("cache"),
            None => home.join(if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" }).join(NAME),
        };
        Self {
            cache,
            config: variable("XDG_CONFIG_HOME").unwrap_or(config).join(NAME),
            state: variable("XDG_STATE_HOME").unwrap_or(state).join(NAME),
            home,
        }
    }
}

/// Creates a folder, and any missing above it, that only the user can enter. On Windows the profile is private already.
pub fn create_private_folder(path: &std::path::Path) -> std::io::Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}
