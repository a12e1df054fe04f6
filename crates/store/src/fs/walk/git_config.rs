//! Reads those of git's settings that a walk needs, through their includes.

use std::path::{Path, PathBuf};

use crate::fs::paths::with_slashes;
use crate::fs::read::read_found;

/// Git gives up at this depth too.
const MAX_INCLUDE_DEPTH: usize = 10;

pub struct Settings {
    /// `core.excludesFile`, or its default.
    pub ignore_file: PathBuf,
    /// `core.bare`.
    pub is_bare: bool,
    /// Every file that was looked for.
    pub files: Vec<PathBuf>,
}

fn in_home(path: &str) -> PathBuf {
    path.strip_prefix("~/").map_or(path.into(), |rest| std::env::home_dir().unwrap_or_default().join(rest))
}

pub fn read(git_folder: &Path, common_folder: &Path) -> Settings {
    let configs = std::env::var_os("XDG_CONFIG_HOME").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let user_folder = configs.unwrap_or_else(|| in_home("~/.config")).join("git");
    let mut settings = Settings { ignore_file: user_folder.join("ignore"), is_bare: false, files: vec![] };
    for file in [user_folder.join("config"), in_home("~/.gitconfig"), common_folder.join("config")] {
        settings.add(&file, git_folder, 0);
    }
    settings
}

impl Settings {
    fn add(&mut self, file: &Path, git_folder: &Path, depth: usize) {
        if self.files.iter().any(|known| known == file) || depth > MAX_INCLUDE_DEPTH {
            return;
        }
        self.files.push(file.to_owned());
        let (text, mut section) = (read_found(file).unwrap_or_default(), "");
        for mut line in text.lines().map(str::trim) {
            if let Some(parts) = line.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
                (section, line) = parts;
            }
            let Some((key, value)) = line.split_once('=').map(|(key, value)| (key.trim(), value.trim())) else {
                continue;
            };
            let value =
                value.strip_prefix('"').map_or(value.split(['#', ';']), |quoted| quoted.split(['"', '"'])).next();
            let path = in_home(&value.unwrap_or("").trim().replace(r"\\", r"\"));
            if section.eq_ignore_ascii_case("core") && key.eq_ignore_ascii_case("excludesfile") {
                self.ignore_file = path;
            } else if section.eq_ignore_ascii_case("core") && key.eq_ignore_ascii_case("bare") {
                self.is_bare =
                    ["true", "yes", "on", "1"].iter().any(|word| path.as_os_str().eq_ignore_ascii_case(word));
            } else if key.eq_ignore_ascii_case("path") && includes(section, git_folder) {
                self.add(&file.parent().unwrap_or(file).join(path), git_folder, depth + 1);
            }
        }
    }
}

/// Whether a section is `include`, or an `includeIf` on the repository's folder that holds.
fn includes(section: &str, git_folder: &Path) -> bool {
    let condition = || {
        let (kind, pattern) =
            section.split('"').nth(1)?.split_once(':').filter(|(kind, _)| kind.starts_with("gitdir"))?;
        let (start, end) =
            (if in_home(pattern).is_absolute() { "" } else { "**/" }, if pattern.ends_with('/') { "**" } else { "" });
        let glob = format!("{start}{}{end}", with_slashes(&in_home(pattern)));
        let glob = globset::GlobBuilder::new(&glob)
            .literal_separator(true)
            .case_insensitive(kind.ends_with("/i"))
            .build()
            .ok()?;
        Some(glob.compile_matcher().is_match(git_folder))
    };
    section.eq_ignore_ascii_case("include")
        || section.to_ascii_lowercase().starts_with("includeif") && condition() == Some(true)
}
