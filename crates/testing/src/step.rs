//! One program for the driver to run, which is `js/testing/driver.ts`, and what it leaves behind.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::Value;

/// Between the folders of a variable such as `PATH`.
pub const PATH_SEPARATOR: &str = if cfg!(windows) { ";" } else { ":" };

/// How the driver tells that a test hangs, where the runner does not.
#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum HangSign {
    /// More lines have matched the first pattern than the second, and none has come for so long.
    Silence { starts: &'static str, ends: &'static str, seconds: u64 },
    /// A line matches.
    Line(&'static str),
}

#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Step {
    /// The first that can be started is used.
    pub programs: Vec<String>,
    pub arguments: Vec<String>,
    /// The one program is a line for the system's shell.
    pub is_shell_line: bool,
    pub cwd: PathBuf,
    pub variables: BTreeMap<String, String>,
    /// Each goes before what the variable has already, with this between them.
    pub prefixes: BTreeMap<String, (String, String)>,
    /// Its own, where the driver puts `output` and at last `exit`. A `hang` file there makes the driver stop it.
    pub folder: PathBuf,
    pub hang_sign: Option<HangSign>,
}

/// How a step has ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Success,
    Failure,
    Hung,
}

pub fn text(path: &Path) -> String {
    path.display().to_string()
}

impl Step {
    pub fn new(programs: &[&str], arguments: impl IntoIterator<Item: Into<String>>, cwd: &Path) -> Self {
        let (programs, arguments) =
            (programs.iter().map(|it| it.to_string()).collect(), arguments.into_iter().map(Into::into).collect());
        Self { programs, arguments, cwd: cwd.to_owned(), ..Self::default() }
    }

    pub fn shell_line(line: &str, cwd: &Path) -> Self {
        Self { is_shell_line: true, ..Self::new(&[line], Vec::<String>::new(), cwd) }
    }

    /// As the block list sees it.
    pub fn line(&self) -> String {
        let words = self.programs.iter().take(1).chain(&self.arguments).map(String::as_str);
        if self.is_shell_line { self.programs.concat() } else { shlex::try_join(words).unwrap_or_default() }
    }

    /// A file in its folder. It is empty if there is none.
    pub fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&std::fs::read(self.folder.join(name)).unwrap_or_default()).into_owned()
    }

    /// The lines of JSON in its files whose names start so, file by file.
    pub fn events(&self, start: &str) -> Vec<Vec<Value>> {
        let names = self
            .folder
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.file_name().to_string_lossy().into_owned());
        let parse =
            |name: String| self.read(&name).lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
        names.filter(|name| name.starts_with(start)).map(parse).collect()
    }

    /// `None` while it has not ended.
    pub fn exit(&self) -> Option<Exit> {
        match &*self.read("exit") {
            "" => None,
            "0" => Some(Exit::Success),
            "hung" => Some(Exit::Hung),
            _ => Some(Exit::Failure),
        }
    }
}

/// A string of some JSON, or an empty one.
pub fn string(value: &Value) -> &str {
    value.as_str().unwrap_or("")
}

pub fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}
