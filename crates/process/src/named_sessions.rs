//! Commands that share a session's name share a folder and exported variables. Each still has a shell of its own,
//! which writes both to a private file as it ends. That file is read and removed at once.

use std::collections::HashMap;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use base::error::{Result, fail};
use parking_lot::Mutex;
use tempfile::{Builder, TempPath};

use super::invocation::{CMD_SAVER_VARIABLE, Dialect, STATE_VARIABLE};
use super::session::{OnExit, Session};
use super::table;

const MAX_SESSIONS: usize = 100;
/// These belong to one shell, or depend on whether it has a terminal.
const NOT_KEPT: [&str; 8] =
    ["_", "PWD", "SHLVL", "TERM", "COLUMNS", "LINES", "GIT_TERMINAL_PROMPT", "PSExecutionPolicyPreference"];
/// cmd has no exit handler, so this follows its command. After `for` it is part of the loop, so it must not end the
/// shell. With `/u` it writes UTF-16.
const CMD_SAVER: &str = "@set MCP_FILES_STATUS=%errorlevel%\r\n\
    @\"%ComSpec%\" /d /u /c \"cd&set\" >\"%MCP_FILES_STATE%\"\r\n\
    @exit /b %MCP_FILES_STATUS%\r\n";

#[derive(Default)]
pub struct NamedSessions(Mutex<HashMap<String, Arc<Mutex<ShellState>>>>);

impl NamedSessions {
    pub fn get(&self, name: &str) -> Result<Arc<Mutex<ShellState>>> {
        let mut all = self.0.lock();
        if all.len() >= MAX_SESSIONS && !all.contains_key(name) {
            fail!(TooLarge, "There are {MAX_SESSIONS} session names, which is the limit. Use one of them again.");
        }
        Ok(all.entry(name.to_owned()).or_default().clone())
    }
}

fn file_prefix(server: impl std::fmt::Display) -> String {
    format!("mcp-files-session-{server}-")
}

/// Removes what the commands of a server that is ending, or dead, have saved.
pub fn remove_files_of(server: impl std::fmt::Display) {
    let (entries, prefix) = (std::env::temp_dir().read_dir().into_iter().flatten().flatten(), file_prefix(server));
    for entry in entries.filter(|entry| entry.file_name().as_encoded_bytes().starts_with(prefix.as_bytes())) {
        let _ = std::fs::remove_file(entry.path());
    }
}

/// The folder, then each variable as NAME=value, once the command has ended. Empty if the shell wrote nothing.
pub type Saved = Arc<OnceLock<Vec<String>>>;

/// The files through which one command hands back its state. They are removed when this is dropped.
pub struct StateFiles {
    state: TempPath,
    cmd_saver: Option<TempPath>,
}

impl StateFiles {
    pub fn new(dialect: Dialect) -> io::Result<Self> {
        let create = |ending: &str, text: &str| {
            let mut file = Builder::new().prefix(&file_prefix(std::process::id())).suffix(ending).tempfile()?;
            file.write_all(text.as_bytes()).map(|()| file.into_temp_path())
        };
        let cmd_saver = (dialect == Dialect::Cmd).then(|| create(".cmd", CMD_SAVER)).transpose()?;
        Ok(Self { state: create("", "")?, cmd_saver })
    }

    pub fn variables(&self) -> impl Iterator<Item = (OsString, OsString)> {
        let saver = self.cmd_saver.as_ref().map(|file| (CMD_SAVER_VARIABLE, file));
        [(STATE_VARIABLE, &self.state)].into_iter().chain(saver).map(|(name, file)| (name.into(), file.into()))
    }

    pub fn read_into(self, saved: Saved) -> OnExit {
        Box::new(move || _ = saved.set(self.entries()))
    }

    fn entries(&self) -> Vec<String> {
        let bytes = std::fs::read(&self.state).unwrap_or_default();
        match self.cmd_saver {
            Some(_) => encoding_rs::UTF_16LE.decode(&bytes).0.lines().map(str::to_owned).collect(),
            None => encoding_rs::UTF_8.decode(&bytes).0.split_terminator('\0').map(str::to_owned).collect(),
        }
    }
}

#[derive(Default)]
pub struct ShellState {
    pub cwd: Option<PathBuf>,
    pub variables: Vec<(OsString, OsString)>,
    /// Those of the server's own that a command has unset.
    pub unset: Vec<OsString>,
    /// The latest command, until its state has been read. An earlier one that ends later has no say.
    pub latest: Option<Latest>,
}

pub struct Latest {
    pub session: Arc<Session>,
    pub saved: Saved,
    pub dialect: Dialect,
    /// Those that it was started with.
    pub variables: Vec<(OsString, OsString)>,
}

impl ShellState {
    /// Takes over the folder of a command that still runs, and the variables that it was given. Returns that command.
    pub fn follow_running(&mut self) -> Option<Arc<Session>> {
        let Latest { session, dialect, variables, .. } = self.latest.as_ref().filter(|it| it.session.is_running())?;
        self.cwd = table::folder_of(session.pid, *dialect != Dialect::Posix).or(self.cwd.take());
        self.variables.clone_from(variables);
        Some(session.clone())
    }

    /// Takes over what the latest command left, if it has ended. False if it ended and left nothing.
    pub fn catch_up(&mut self) -> bool {
        let Some(latest) = self.latest.take_if(|latest| latest.saved.get().is_some()) else { return true };
        let entries = latest.saved.wait();
        let [cwd, variables @ ..] = &entries[..] else { return false };
        if variables.is_empty() {
            return false;
        }
        let is_kept = |name: &str| !name.is_empty() && !name.starts_with("MCP_FILES_") && !NOT_KEPT.contains(&name);
        let pairs = variables.iter().filter_map(|entry| entry.split_once('=')).filter(|(name, _)| is_kept(name));
        self.variables = pairs.map(|(name, value)| (name.into(), value.into())).collect();
        let is_gone =
            |name: &OsString| name.to_str().is_some_and(is_kept) && self.variables.iter().all(|(kept, _)| kept != name);
        self.unset = std::env::vars_os().map(|(name, _)| name).filter(is_gone).collect();
        self.cwd = Some(cwd.into());
        true
    }
}
