//! The arguments of `move_file`, and what a move of one path and of many both make of them.

use project::installed::is_installed;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use store::fs::paths::Resolved;
use syntax::language::Language;

use crate::session::call::Call;
use crate::tools::change::Action;
use crate::tools::place::{is_project, project_around};

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Input {
    pub source: Option<String>,
    /// The whole new path. May use {name} {stem} {ext} {year} {month} {day} {n}
    pub destination: Option<String>,
    pub overwrite: Option<bool>,
    pub copy: Option<bool>,
    /// Even if too large to undo
    pub force: Option<bool>,
    /// Default true
    pub update_imports: Option<bool>,
    pub dry_run: Option<bool>,
    /// Write what is certain, despite doubts
    pub leave_rest: Option<bool>,
    pub pairs: Option<Vec<Pair>>,
    pub unpack: Option<bool>,
}

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Pair {
    pub source: String,
    pub destination: String,
}

pub fn verb(is_copy: bool, is_dry_run: bool) -> (&'static str, Action) {
    match (is_copy, is_dry_run) {
        (true, false) => ("Copied", Action::Copied),
        (true, true) => ("Would copy", Action::Copied),
        (false, false) => ("Moved", Action::Moved),
        (false, true) => ("Would move", Action::Moved),
    }
}

/// The folder whose files may name `source`. In a home folder, a photo or a download is in no project.
pub fn project_of(call: &Call, source: &Resolved) -> Option<String> {
    let folder = source.real().parent().filter(|_| source.real().exists() && !is_installed(source.real()))?;
    let is_code =
        source.real().is_file() && Language::for_path(source.real()).is_some_and(|language| language.is_code());
    project_around(call, folder).or_else(|| (is_code && is_project(call, folder)).then(|| folder.display().to_string()))
}
