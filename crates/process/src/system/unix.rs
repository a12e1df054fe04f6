//! Each command leads a session or group of its own and carries a mark in its environment. Its descendants are known
//! by either, so one that calls `setsid` or one that clears its environment is still found.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::io::{self, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use sysinfo::{Pid, Process, ProcessRefreshKind, UpdateKind};

use super::exit::Exit;
use crate::spawn::{Lifetime, spawn};
use crate::table;

const POLL: Duration = Duration::from_millis(25);
const MAX_FOLLOWING_PAUSE: Duration = Duration::from_secs(1);
const KILL_TIME: Duration = Duration::from_secs(3);
/// Waits for its stdin to end, as it does however the server dies. The last line lists the live sessions.
const WATCHDOG: &str = r#"trap '' HUP INT TERM
while read -r line; do leaders=$line; done
"$@" $leaders || for leader in $leaders; do kill -9 "-$leader"; done"#;

pub fn default_shell() -> String {
    let candidates = std::env::var("SHELL")
        .into_iter()
        .chain(["/bin/zsh".to_owned()].into_iter().filter(|_| cfg!(target_os = "macos")));
    let is_usable = |shell: &String| {
        std::path::Path::new(shell).is_file() && !shell.ends_with("nologin") && !shell.ends_with("/false")
    };
    candidates.chain(["/bin/bash".to_owned()]).find(is_usable).unwrap_or_else(|| "/bin/sh".to_owned())
}

pub fn open_terminal(size: portable_pty::PtySize) -> io::Result<portable_pty::PtyPair> {
    portable_pty::native_pty_system().openpty(size).map_err(io::Error::other)
}

pub fn add_verbatim_argument(command: &mut Command, argument: &str) {
    command.arg(argument);
}

pub fn shell_folders() -> Vec<std::path::PathBuf> {
    vec![]
}

/// Output is UTF-8 already.
#[derive(Default)]
pub struct Decoder {}

impl Decoder {
    pub fn decode<'a>(&mut self, chunk: &'a [u8]) -> Cow<'a, [u8]> {
        chunk.into()
    }

    pub fn finish(self) -> Vec<u8> {
        vec![]
    }
}

pub fn wait(child: Box<dyn portable_pty::Child + Send + Sync>) -> Exit {
    // portable-pty's own status gives a signal's description, not its number.
    let (pid, mut status) = (child.process_id().unwrap_or_default() as i32, 0);
    // SAFETY: `status` outlives the call.
    while unsafe { libc::waitpid(pid, &raw mut status, 0) } < 0
        && io::Error::last_os_error().kind() == io::ErrorKind::Interrupted
    {}
    let status = ExitStatus::from_raw(status);
    Exit {
        code: status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1),
        signal: status.signal().and_then(signal_name).map(str::to_owned),
    }
}

fn signal_name(number: i32) -> Option<&'static str> {
    macro_rules! names {
        ($($signal:ident)*) => { [$((libc::$signal, stringify!($signal))),*] };
    }
    let names = names!(
        SIGHUP SIGINT SIGQUIT SIGILL SIGTRAP SIGABRT SIGBUS SIGFPE SIGKILL SIGUSR1 SIGSEGV SIGUSR2 SIGPIPE SIGALRM SIGTERM
        SIGXCPU SIGXFSZ SIGVTALRM SIGPROF SIGIO SIGSYS
    );
    names.into_iter().find(|(known, _)| *known == number).map(|(_, name)| name)
}

fn signal(pid: i32, signal: i32) -> bool {
    // SAFETY: `kill` takes no pointers.
    unsafe { libc::kill(pid, signal) == 0 }
}

fn group_of(pid: Pid) -> u32 {
    // SAFETY: `getpgid` takes no pointers. Its -1 for failure is no leader's number.
    unsafe { libc::getpgid(pid.as_u32() as i32) as u32 }
}

struct Leader {
    has_ended: bool,
    /// Its jobs can have groups of their own, which outlive the leader's.
    leads_session: bool,
    /// The command's own leader, which this is unless a descendant of that started a session.
    command: u32,
}

/// The sessions that have a running process.
fn live_sessions() -> HashSet<u32> {
    let Ok(system) = table::snapshot(ProcessRefreshKind::nothing()) else { return HashSet::new() };
    let running = system.processes().values().filter(|process| table::is_running(process));
    running.filter_map(Process::session_id).map(Pid::as_u32).collect()
}

/// Answers for all the commands of one server.
pub struct Guardian {
    /// The name of the variable that marks them.
    mark: String,
    /// The command that runs [`reap`] in a new process.
    reaper: Vec<String>,
    /// Sessions and groups that may have members. A number is only theirs while they do.
    leaders: Mutex<BTreeMap<u32, Leader>>,
    watchdog: Mutex<Option<Child>>,
}

impl Guardian {
    pub fn new(reaper: Vec<String>) -> Self {
        let mark = format!("MCP_FILES_OWNER_{}_{:08X}", std::process::id(), fastrand::u32(..));
        Self { mark, reaper, leaders: Mutex::default(), watchdog: Mutex::default() }
    }

    /// Before a command starts. Returns the variable that it must carry.
    pub fn prepare(&self) -> io::Result<(String, String)> {
        let mut watchdog = self.watchdog.lock();
        if watchdog.as_mut().is_none_or(|child| !matches!(child.try_wait(), Ok(None))) {
            let mut command = Command::new("/bin/sh");
            command.args(["-c", WATCHDOG, "mcp-files-watchdog"]).args(&self.reaper).arg(&self.mark).current_dir("/");
            command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
            *watchdog = Some(spawn(&mut command, Lifetime::Detached)?);
        }
        Ok((self.mark.clone(), format!("{:016x}", fastrand::u64(..))))
    }

    pub fn adopt(self: &Arc<Self>, leader: u32, mark: Option<&(String, String)>) -> Family {
        if mark.is_some() {
            // SAFETY: `getsid` takes no pointers.
            let leads_session = unsafe { libc::getsid(leader as i32) != libc::getsid(0) };
            self.leaders.lock().insert(leader, Leader { has_ended: false, leads_session, command: leader });
            self.update();
        }
        Family { guardian: self.clone(), leader, mark: mark.map(|(name, value)| format!("{name}={value}")) }
    }

    pub fn leader_ended(&self, leader: u32) {
        self.leaders.lock().entry(leader).and_modify(|leader| leader.has_ended = true);
        self.update();
    }

    /// Forgets the sessions that have emptied, and tells the watchdog the rest.
    pub fn update(&self) {
        let mut leaders = self.leaders.lock();
        let sessions = std::cell::LazyCell::new(live_sessions);
        leaders.retain(|&number, leader| {
            // A leader that is there again is a stranger who got its number.
            let is_reused = leader.has_ended && signal(number as i32, 0);
            !is_reused && (signal(-(number as i32), 0) || leader.leads_session && sessions.contains(&number))
        });
        if let Some(input) = self.watchdog.lock().as_mut().and_then(|child| child.stdin.as_mut()) {
            let _ = input.write_all(
                leaders.keys().map(|leader| format!("{leader} ")).chain(["\n".into()]).collect::<String>().as_bytes(),
            );
        }
    }

    fn leaders_of(&self, command: u32) -> Vec<u32> {
        self.leaders.lock().iter().filter(|(_, leader)| leader.command == command).map(|(number, _)| *number).collect()
    }

    /// False once nothing of the command is left.
    fn note_new_sessions(&self, command: u32) -> bool {
        self.update();
        let own = self.leaders_of(command);
        let Some(system) = (!own.is_empty()).then(|| table::snapshot(ProcessRefreshKind::nothing()).ok()).flatten()
        else {
            return false;
        };
        let leads_session = |process: &&Process| process.session_id() == Some(process.pid());
        for process in system.processes().values().filter(leads_session) {
            if table::lineage(&system, process).any(|above| own.contains(&group_of(above.pid()))) {
                let leader = Leader { has_ended: false, leads_session: true, command };
                self.leaders.lock().entry(process.pid().as_u32()).or_insert(leader);
            }
        }
        true
    }

    pub fn is_watchdog(&self, pid: u32) -> bool {
        self.watchdog.lock().as_ref().is_some_and(|child| child.id() == pid)
    }

    pub fn end_all(&self, grace: Duration) {
        if self.watchdog.lock().is_none() {
            return;
        }
        self.update();
        let leaders: Vec<u32> = self.leaders.lock().keys().copied().collect();
        end(Some(&format!("{}=", self.mark)), &leaders, grace);
        if let Some(mut watchdog) = self.watchdog.lock().take() {
            let _ = watchdog.kill().and_then(|()| watchdog.wait());
        }
    }
}

/// A command with all that it started.
pub struct Family {
    guardian: Arc<Guardian>,
    leader: u32,
    /// A detached command has none.
    mark: Option<String>,
}

impl Family {
    /// macOS hides the environment of its own programs, and so the mark. There a descendant that starts a session is
    /// noted while its ancestors still lead to the command.
    pub fn follow(&self) {
        let (guardian, command) = (self.guardian.clone(), self.leader);
        let follow = move || {
            let mut pause = POLL;
            while guardian.note_new_sessions(command) {
                std::thread::sleep(pause);
                pause = MAX_FOLLOWING_PAUSE.min(pause * 2);
            }
        };
        if cfg!(target_os = "macos") && self.mark.is_some() {
            let _ = std::thread::Builder::new().spawn(follow);
        }
    }

    /// Returns how many processes it had, and those that would not end.
    pub fn end(&self, is_leader_alive: bool, grace: Duration) -> (usize, Vec<u32>) {
        self.guardian.update();
        let mut leaders = self.guardian.leaders_of(self.leader);
        leaders.extend(is_leader_alive.then_some(self.leader));
        end(self.mark.as_deref(), &leaders, grace)
    }
}

#[test]
fn a_session_that_a_command_starts_is_ended_with_it_though_it_has_no_mark_and_no_parent_left() {
    use std::io::BufRead;
    let guardian = Arc::new(Guardian::new(vec![]));
    let mut command = Command::new("/bin/sh");
    let script = "perl -MPOSIX -e 'setsid; $| = 1; print qq($$\\n); sleep 60' & read line";
    command.args(["-c", script]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let (mut shell, mut line) = (spawn(&mut command, Lifetime::Owned).unwrap(), String::new());
    let family = guardian.adopt(shell.id(), Some(&("NOT".into(), "SET".into())));
    io::BufReader::new(shell.stdout.take().unwrap()).read_line(&mut line).unwrap();
    assert!(guardian.note_new_sessions(shell.id()));
    shell.wait().unwrap();
    guardian.leader_ended(shell.id());
    assert_eq!(guardian.leaders_of(shell.id()), [line.trim().parse::<u32>().unwrap()]);
    assert_eq!(family.end(false, Duration::ZERO), (1, vec![]));
}

/// What the watchdog runs once the server is gone: `arguments` are the mark, then the session leaders.
pub fn reap(arguments: &[String]) {
    let leaders: Vec<u32> =
        arguments.iter().skip(1).filter_map(|leader| leader.parse().ok()).filter(|&leader| leader > 1).collect();
    if let Some(mark) = arguments.first().filter(|mark| mark.starts_with("MCP_FILES_OWNER_")) {
        end(Some(&format!("{mark}=")), &leaders, Duration::from_secs(1));
    }
}

fn end(mark: Option<&str>, leaders: &[u32], grace: Duration) -> (usize, Vec<u32>) {
    // By start time too: once a parent is gone, its children can no longer be traced to it.
    let mut known: HashMap<Pid, u64> = HashMap::new();
    let start = Instant::now();
    loop {
        let Ok(system) = table::snapshot(ProcessRefreshKind::nothing().with_environ(UpdateKind::Always)) else {
            // With no process table, their groups are all that can be reached.
            return (leaders.iter().filter(|&&leader| signal(-(leader as i32), libc::SIGKILL)).count(), vec![]);
        };
        let is_marked = |process: &Process| {
            mark.is_some_and(|mark| {
                process.environ().iter().any(|entry| entry.as_encoded_bytes().starts_with(mark.as_bytes()))
            })
        };
        let is_member = |process: &Process| {
            known.get(&process.pid()) == Some(&process.start_time())
                || process.session_id().is_some_and(|session| leaders.contains(&session.as_u32()))
                || leaders.contains(&group_of(process.pid()))
                || is_marked(process)
        };
        let alive = system
            .processes()
            .values()
            .filter(|process| table::is_running(process) && process.pid().as_u32() != std::process::id());
        let members: Vec<&Process> = alive.filter(|process| table::lineage(&system, process).any(is_member)).collect();
        if members.is_empty() || start.elapsed() > grace + KILL_TIME {
            return (known.len(), members.iter().map(|process| process.pid().as_u32()).collect());
        }
        for process in members {
            let (pid, is_new) =
                (process.pid().as_u32() as i32, known.insert(process.pid(), process.start_time()).is_none());
            if start.elapsed() >= grace {
                signal(pid, libc::SIGKILL);
            } else if is_new {
                // A stopped process only hears once it runs again.
                signal(pid, libc::SIGTERM);
                signal(pid, libc::SIGCONT);
            }
        }
        std::thread::sleep(POLL);
    }
}
