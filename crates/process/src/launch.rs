//! Starts a command in a shell, on pipes or in a pseudo-terminal.

use std::ffi::{OsStr, OsString};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use base::error::{Result, fail};
use portable_pty::{Child, MasterPty, PtySize};

use super::invocation::{Dialect, Invocation};
use super::output::{COLUMNS, ROWS};
use super::spawn::{Lifetime, spawn, spawn_in_terminal, terminal_command};
use super::system;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Pipe,
    Terminal,
    Detached,
}

pub struct Launch<'a> {
    pub command: &'a str,
    /// The command as the shell gets it.
    pub script: &'a str,
    pub shell: &'a str,
    /// With these, `shell` is any program, and gets them in the place of `script`.
    pub arguments: Option<Vec<String>>,
    pub cwd: &'a Path,
    pub variables: Vec<(OsString, OsString)>,
    /// Those of the server's variables that it does not get.
    pub unset: Vec<OsString>,
    pub mode: Mode,
    /// For a named session.
    pub saves_state: bool,
}

pub struct Launched {
    pub child: Box<dyn Child + Send + Sync>,
    pub output: Box<dyn Read + Send>,
    /// Kept to the end: dropping the writer types a newline, and dropping the master hangs up.
    pub terminal: Option<(Box<dyn Write + Send>, Box<dyn MasterPty + Send>)>,
}

fn find_shell(shell: &str, path: &OsStr, cwd: &Path) -> Result<PathBuf> {
    let folders = std::env::join_paths(std::env::split_paths(path).chain(system::shell_folders())).ok();
    match which::which_in(shell, folders, cwd).ok() {
        Some(file) => Ok(file),
        None => fail!(NotFound, "Shell not found: {shell}. Leave shell out to use {}.", system::default_shell()),
    }
}

pub fn launch(request: &Launch) -> Result<Launched> {
    let path = request.variables.iter().find(|(name, _)| name == "PATH").map(|(_, path)| path.as_os_str());
    let shell = find_shell(request.shell, path.unwrap_or_default(), request.cwd)?;
    let is_terminal = request.mode == Mode::Terminal;
    let invocation = match request.arguments.clone() {
        Some(arguments) => Invocation { arguments, variables: vec![] },
        None => Invocation::new(request.shell, request.script, is_terminal, request.saves_state)?,
    };
    match if is_terminal { in_terminal } else { on_pipes }(&shell, request, invocation) {
        Ok(launched) => Ok(launched),
        Err(error) if error.kind() == io::ErrorKind::ArgumentListTooLong => {
            fail!(TooLarge, "The command is too long for the system. Write it to a script and run that.")
        }
        Err(error) => fail!(Io, "Cannot start {}: {error}", shell.display()),
    }
}

fn on_pipes(shell: &Path, request: &Launch, invocation: Invocation) -> io::Result<Launched> {
    let mut command = Command::new(shell);
    for argument in invocation.arguments {
        match Dialect::of(request.shell) {
            Dialect::Cmd => system::add_verbatim_argument(&mut command, &argument),
            _ => _ = command.arg(argument),
        }
    }
    request.unset.iter().for_each(|name| _ = command.env_remove(name));
    command
        .envs(request.variables.iter().cloned())
        .envs(invocation.variables)
        .current_dir(request.cwd)
        .stdin(Stdio::null());
    let output: Box<dyn Read + Send> = if request.mode == Mode::Detached {
        // A pipe would break under it when the server ends.
        command.stdout(Stdio::null()).stderr(Stdio::null());
        Box::new(io::empty())
    } else {
        // One pipe for both streams keeps them in order.
        let (reader, writer) = io::pipe()?;
        command.stdout(writer.try_clone()?).stderr(writer);
        Box::new(reader)
    };
    let lifetime = if request.mode == Mode::Detached { Lifetime::Detached } else { Lifetime::Owned };
    Ok(Launched { child: Box::new(spawn(&mut command, lifetime)?), output, terminal: None })
}

fn in_terminal(shell: &Path, request: &Launch, invocation: Invocation) -> io::Result<Launched> {
    let size = PtySize { rows: ROWS.get(), cols: COLUMNS.get(), ..PtySize::default() };
    let pair = system::open_terminal(size)?;
    let mut command = terminal_command(shell);
    command.args(invocation.arguments);
    command.cwd(request.cwd);
    ["COLUMNS", "LINES"].iter().for_each(|name| command.env_remove(name));
    request.unset.iter().for_each(|name| command.env_remove(name));
    request.variables.iter().chain(&invocation.variables).for_each(|(name, value)| command.env(name, value));
    let (output, writer) = (
        pair.master.try_clone_reader().map_err(io::Error::other)?,
        pair.master.take_writer().map_err(io::Error::other)?,
    );
    Ok(Launched { child: spawn_in_terminal(&*pair.slave, command)?, output, terminal: Some((writer, pair.master)) })
}
