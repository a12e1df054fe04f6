//! For a shell's "command not found": where the project itself has that program.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

const FOLDERS: [&str; 5] = ["node_modules/.bin", ".venv/bin", "venv/bin", ".venv/Scripts", "venv/Scripts"];

/// As bash and dash, zsh, fish, and cmd and PowerShell word it.
static COMPLAINT: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let name = "([A-Za-z0-9_.+-]+)";
    let wordings = format!(
        "(?m)(?:command not found|Unknown command): {name}| {name}: (?:command )?not found$|'{name}' is not recognized"
    );
    Regex::new(&wordings).ok()
});

/// The program that a command's output says was not found.
pub fn program_in(output: &str) -> Option<&str> {
    if !["not found", "Unknown command", "not recognized"].iter().any(|words| output.contains(words)) {
        return None;
    }
    Some(COMPLAINT.as_ref()?.captures(output)?.iter().skip(1).flatten().next()?.as_str())
}

/// Looks in `cwd` and the folders above it, as far as they are in the workspace.
pub fn in_project(name: &str, cwd: &Path, workspace: &Path) -> Option<PathBuf> {
    let projects = cwd.ancestors().take_while(|folder| *folder == cwd || folder.starts_with(workspace));
    let endings: &[&str] = if cfg!(windows) { &[".exe", ".cmd"] } else { &[""] };
    let folders = projects.flat_map(|project| FOLDERS.map(|folder| project.join(folder)));
    folders
        .flat_map(|folder| endings.iter().map(move |ending| folder.join(format!("{name}{ending}"))))
        .find(|file| file.is_file())
}
