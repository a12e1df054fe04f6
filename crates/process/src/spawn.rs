//! The one place where programs are started, so that none gets the server's keys.

use std::ffi::{OsStr, OsString};
use std::io;
use std::process::{Child, Command};

use portable_pty::{CommandBuilder, SlavePty};

/// What the server starts must not be able to call it, or show its secrets.
pub const WITHHELD: [&str; 5] =
    ["MCP_FILES_TOKEN", "MCP_FILES_MODEL_URL", "MCP_FILES_MODEL_KEY", "MCP_FILES_SEARCH_URL", "MCP_FILES_SEARCH_KEY"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lifetime {
    /// It has a process group of its own, so that all of it can be ended.
    Owned,
    /// It may outlive the server.
    Detached,
}

fn not_passed_on() -> impl Iterator<Item = OsString> {
    WITHHELD.map(OsString::from).into_iter().chain(super::npx::variables())
}

/// Clients start a server with few variables. `PATHEXT` is set as the addon loads, since the server needs it too.
fn missing_variables() -> Vec<(&'static str, String)> {
    if !cfg!(windows) {
        return vec![];
    }
    let known = |name, default: &str| std::env::var(name).unwrap_or_else(|_| default.to_owned());
    let (root, drive) = (known("SystemRoot", r"C:\Windows"), known("SystemDrive", "C:"));
    let mut defaults = vec![
        ("ComSpec", format!(r"{root}\System32\cmd.exe")),
        ("windir", root.clone()),
        ("SystemRoot", root),
        ("OS", "Windows_NT".to_owned()),
        // Python writes to a pipe in the ANSI code page, and fails on what that lacks.
        ("PYTHONIOENCODING", "utf-8".to_owned()),
        ("TMP", std::env::temp_dir().display().to_string()),
        ("ProgramData", format!(r"{drive}\ProgramData")),
        ("ProgramFiles", format!(r"{drive}\Program Files")),
        ("ProgramFiles(x86)", format!(r"{drive}\Program Files (x86)")),
    ];
    defaults.retain(|(name, _)| std::env::var_os(name).is_none());
    defaults
}

/// Starts a program away from the server's terminal. A withheld variable stays only if `command` sets it itself.
pub fn spawn(command: &mut Command, lifetime: Lifetime) -> io::Result<Child> {
    let is_set = |command: &Command, name: &OsStr| command.get_envs().any(|(set, _)| set == name);
    for name in not_passed_on() {
        if !is_set(command, &name) {
            command.env_remove(name);
        }
    }
    for (name, value) in missing_variables() {
        if !is_set(command, name.as_ref()) {
            command.env(name, value);
        }
    }
    isolate(command, lifetime);
    command.spawn()
}

/// A command for a pseudo-terminal, whose variables the caller can then set.
pub fn terminal_command(program: &std::path::Path) -> CommandBuilder {
    let mut command = CommandBuilder::new(program);
    // On Windows the library puts the registry's values over the server's own.
    std::env::vars_os().for_each(|(name, value)| command.env(name, value));
    not_passed_on().for_each(|name| command.env_remove(name));
    missing_variables().into_iter().for_each(|(name, value)| command.env(name, value));
    command
}

pub fn spawn_in_terminal(
    terminal: &dyn SlavePty,
    command: CommandBuilder,
) -> io::Result<Box<dyn portable_pty::Child + Send + Sync>> {
    terminal.spawn_command(command).map_err(io::Error::other)
}

/// With no controlling terminal, a prompt on /dev/tty fails instead of taking over the client's.
#[cfg(unix)]
fn isolate(command: &mut Command, lifetime: Lifetime) {
    use std::os::unix::process::CommandExt;
    use std::sync::LazyLock;

    static HAS_TERMINAL: LazyLock<bool> = LazyLock::new(|| std::fs::File::open("/dev/tty").is_ok());
    // A group is then as good as a session, and can be had without `fork`, which takes milliseconds in Node.
    if !*HAS_TERMINAL && lifetime == Lifetime::Owned {
        command.process_group(0);
        return;
    }
    // SAFETY: `setsid` is async-signal-safe and touches no memory.
    unsafe { command.pre_exec(|| if libc::setsid() < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }) };
}

#[cfg(windows)]
fn isolate(command: &mut Command, lifetime: Lifetime) {
    use std::os::windows::process::CommandExt;

    use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW};

    command
        .creation_flags(CREATE_NO_WINDOW | if lifetime == Lifetime::Detached { CREATE_NEW_PROCESS_GROUP } else { 0 });
}
