//! Finds a server's program, never among the workspace's own files.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;
use store::fs::read::read_found;

use super::table::{BUNDLED, Row};

/// Where the built-in servers and their toolchains run. No project's file can choose a program there.
pub const NEUTRAL_FOLDER: &str = "/";

/// The programs that come from our own installation.
#[derive(Clone, Debug, Default)]
pub struct OwnPrograms {
    pub node: Option<PathBuf>,
    pub typescript: Option<PathBuf>,
}

pub struct Launch {
    pub program: PathBuf,
    pub command: Command,
    pub initialization_options: Value,
    pub settings: Value,
    /// The folders of its `PATH`, none of which is the workspace's.
    pub path: Vec<PathBuf>,
    /// What the server will not know of the project.
    pub caveat: Option<&'static str>,
}

impl Launch {
    /// A program on its `PATH`.
    pub fn find(&self, name: &str) -> Option<PathBuf> {
        which::which_in(name, std::env::join_paths(&self.path).ok(), NEUTRAL_FOLDER).ok()
    }
}

/// The ways to start a row's server for `root`, best first. `top` holds what is the workspace's.
pub fn launches(row: &Row, own: &OwnPrograms, path: &OsStr, top: Option<&Path>) -> Vec<Launch> {
    // Both in the system's own form, since a share may also have a drive's letter.
    let top = top.map(|top| top.canonicalize().unwrap_or(top.to_owned()));
    let is_outside =
        |path: &Path| path.canonicalize().is_ok_and(|real| top.as_ref().is_none_or(|top| !real.starts_with(top)));
    let with_node =
        std::env::split_paths(path).chain(own.node.iter().filter_map(|node| Some(node.parent()?.to_owned())));
    let folders: Vec<_> = with_node.filter(|folder| folder.is_absolute() && is_outside(folder)).collect();
    let on_path = |name: &String| {
        let files =
            which::which_in_all(name, std::env::join_paths(&folders).ok(), NEUTRAL_FOLDER).into_iter().flatten();
        files.filter(|file| is_outside(file)).collect::<Vec<_>>()
    };
    let (programs, arguments) = match row.command.split_first() {
        Some((program, rest)) if program.contains(std::path::is_separator) => (vec![program.into()], rest),
        Some((program, rest)) => (on_path(program), rest),
        None if row.name == BUNDLED => (own.typescript.iter().cloned().collect(), &row.arguments[..]),
        None => (row.programs.iter().flat_map(on_path).collect(), &row.arguments[..]),
    };
    let launch = |program: PathBuf| {
        let script = script_behind(&program);
        let mut command = Command::new(own.node.as_ref().filter(|_| script.is_some()).unwrap_or(&program));
        // The programs that a server runs in turn must not be the workspace's either.
        command.args(&script).args(arguments).env("PATH", std::env::join_paths(&folders).ok()?).envs(&row.env);
        let mut initialization_options = row.initialization_options.clone();
        if let Some(unset) = initialization_options.pointer_mut("/tsserver/path").filter(|path| **path == "") {
            let real = dunce::canonicalize(script.as_ref().unwrap_or(&program)).ok()?;
            let mut beside = real.ancestors().map(|folder| folder.join("node_modules/typescript/lib/tsserver.js"));
            *unset = beside.find(|file| is_outside(file))?.to_str()?.into();
        }
        let (settings, path) = (row.settings.clone(), folders.clone());
        Some(Launch { program, command, initialization_options, settings, path, caveat: None })
    };
    programs.into_iter().filter_map(launch).collect()
}

/// The script that one of npm's `.cmd` launchers runs. Started through `cmd.exe`, it could not be ended with us.
fn script_behind(program: &Path) -> Option<PathBuf> {
    static SCRIPT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#""%~?dp0%?\\([^"]+)"\s+%\*"#).expect("a valid pattern"));
    program.extension().filter(|ending| ending.eq_ignore_ascii_case("cmd"))?;
    Some(program.parent()?.join(&SCRIPT.captures(&read_found(program)?)?[1]))
}
