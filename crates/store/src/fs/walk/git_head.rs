//! The branch and the commit that a repository has checked out.

use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::git::Repository;

const SHORT_ID: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Head {
    /// The repository's folder.
    pub top: String,
    /// As in `main at 1a2b3c4d`.
    pub position: String,
}

impl Head {
    pub fn around(path: &Path) -> Option<Self> {
        let Repository { top, git_folder, common_folder, .. } = Repository::around(path)?;
        let read = |file: &Path| file.is_file().then(|| fs::read_to_string(file).ok()).flatten();
        let short = |id: &str| id.trim().chars().take(SHORT_ID).collect::<String>();
        let head = read(&git_folder.join("HEAD"))?;
        let position = match head.trim().strip_prefix("ref: refs/heads/") {
            Some(branch) => {
                let reference = format!("refs/heads/{branch}");
                let packed = || {
                    let all = read(&common_folder.join("packed-refs"))?;
                    all.lines().find(|line| line.split(' ').nth(1) == Some(&reference)).map(str::to_owned)
                };
                let id = read(&common_folder.join(&reference)).or_else(packed);
                id.map_or_else(|| branch.to_owned(), |id| format!("{branch} at {}", short(&id)))
            }
            None => short(&head),
        };
        Some(Self { top: top.display().to_string(), position })
    }
}
