//! The variables that a command gets beyond the server's own.

use std::collections::HashSet;
use std::ffi::OsString;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Once, OnceLock, mpsc};
use std::time::Duration;

use super::npx;
use super::spawn::{Lifetime, spawn};
use super::system::{self, Guardian};

/// How long the first command waits for a slow profile. Later ones get its PATH once it is there.
const FIRST_WAIT: Duration = Duration::from_secs(3);
const PROFILE_TIME: Duration = Duration::from_secs(20);
const MAX_PROFILE_OUTPUT_BYTES: u64 = 1 << 20;
const SYSTEM_PREFIXES: [&str; 7] =
    ["/", "/usr", "/usr/local", "/opt/homebrew", "/opt/local", "/snap", "/System/Cryptexes/App/usr"];
const PATH_MARK: &str = "MCP_FILES_PATH=";

/// Nobody is there to quit a pager or close an editor. Git with `true` takes its prepared message, and
/// fails at once if it has none.
const NEVER_BLOCK: [(&str, &str); 11] = [
    ("PAGER", "cat"),
    ("GIT_PAGER", "cat"),
    ("GH_PAGER", "cat"),
    ("MANPAGER", "cat"),
    ("SYSTEMD_PAGER", "cat"),
    ("AWS_PAGER", ""),
    ("GIT_EDITOR", "true"),
    ("GIT_SEQUENCE_EDITOR", "true"),
    ("EDITOR", "false"),
    ("VISUAL", "false"),
    ("PYTHONUNBUFFERED", "1"),
];

pub fn for_command(is_terminal: bool) -> impl Iterator<Item = (&'static str, &'static str)> {
    let by_mode: &[_] =
        if is_terminal { &[("TERM", "xterm-256color")] } else { &[("TERM", "dumb"), ("GIT_TERMINAL_PROMPT", "0")] };
    // Windows has no `cat` outside Git.
    NEVER_BLOCK
        .into_iter()
        .filter(|(name, _)| cfg!(unix) || name.starts_with("GIT") || name.starts_with("PYTHON"))
        .chain(by_mode.iter().copied())
}

/// A desktop app starts servers with a bare PATH. The user's own is in their shell's profile.
pub struct LoginPath {
    started: Once,
    found: Arc<OnceLock<String>>,
}

impl LoginPath {
    pub fn new() -> Self {
        Self { started: Once::new(), found: Arc::default() }
    }

    /// The login shell's PATH and the server's. The server's comes first only if somebody chose it.
    pub fn extended(&self, guardian: &Arc<Guardian>) -> OsString {
        self.started.call_once(|| {
            let (guardian, found, (done, finished)) = (guardian.clone(), self.found.clone(), mpsc::channel::<()>());
            let look_up = move || {
                // Version managers set PATH in the file that only an interactive shell reads.
                let path =
                    ["-ilc", "-lc"].into_iter().filter(|_| cfg!(unix)).find_map(|flags| ask_shell(flags, &guardian));
                found.get_or_init(|| path.unwrap_or_default());
                drop(done);
            };
            let _ = std::thread::Builder::new().spawn(look_up).map(|_| finished.recv_timeout(FIRST_WAIT));
        });
        let (own, mut seen) = (npx::original_path(), HashSet::new());
        let login = std::env::split_paths(self.found.get().map_or("", String::as_str));
        let login: Vec<_> = login.filter(|folder| folder.is_absolute()).collect();
        let folders = if is_bare(&own) { [login, own] } else { [own, login] };
        let folders = folders.into_iter().flatten().filter(|folder| seen.insert(folder.clone()));
        let path = std::env::join_paths(folders).unwrap_or_default();
        if path.is_empty() { "/usr/local/bin:/usr/bin:/bin".into() } else { path }
    }
}

/// Whether a PATH has only the system's folders, and that of the Node which a desktop app found for us.
fn is_bare(folders: &[PathBuf]) -> bool {
    let node = std::env::current_exe().unwrap_or_default();
    let is_stock = |folder: &PathBuf| {
        let prefix = folder.parent().filter(|_| ["bin", "sbin", "games"].iter().any(|name| folder.ends_with(name)));
        prefix.is_some_and(|prefix| SYSTEM_PREFIXES.iter().any(|system| prefix == Path::new(system)))
    };
    // The user's own PATH has their Node in front of the system's folders.
    folders.iter().enumerate().all(|(index, folder)| is_stock(folder) || index > 0 && node.parent() == Some(folder))
}

fn ask_shell(flags: &str, guardian: &Arc<Guardian>) -> Option<String> {
    let mark = guardian.prepare().ok()?;
    let mut command = Command::new(system::default_shell());
    // Through `sh`, so that the same words work in fish and csh.
    // It does not carry the mark, so an ssh-agent or tmux that the profile starts stays the user's.
    command.args([flags, &format!(r#"/bin/sh -c 'printf "\n{PATH_MARK}%s\n" "$PATH"'"#)]).env("TERM", "dumb");
    command.envs(
        std::env::join_paths(npx::original_path()).ok().filter(|path| !path.is_empty()).map(|path| ("PATH", path)),
    );
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = spawn(&mut command, Lifetime::Owned).ok()?;
    let (family, output, (send, receive)) =
        (guardian.adopt(child.id(), Some(&mark)), child.stdout.take()?, mpsc::channel());
    let read = move || {
        let mut lines = BufReader::new(output.take(MAX_PROFILE_OUTPUT_BYTES)).split(b'\n').map_while(Result::ok);
        let _ =
            send.send(lines.find_map(|line| Some(String::from_utf8_lossy(&line).strip_prefix(PATH_MARK)?.to_owned())));
    };
    let path =
        std::thread::Builder::new().spawn(read).ok().and_then(|_| receive.recv_timeout(PROFILE_TIME).ok()).flatten();
    if path.is_none() {
        family.end(true, Duration::ZERO);
    }
    let _ = std::thread::Builder::new().spawn(move || child.wait());
    path
}
