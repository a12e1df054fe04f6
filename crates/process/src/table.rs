//! The system's processes, from sysinfo.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use base::error::{Code, Error, Result, fail};
use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, Signal, System, UpdateKind};

const GRACE: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(25);
/// Parent links can form a loop on systems that reuse numbers.
const MAX_ANCESTORS: usize = 4096;

pub fn snapshot(details: ProcessRefreshKind) -> Result<System> {
    let mut system = System::new()
        .map_err(|error| Error::new(Code::Unavailable, format!("Cannot list the system's processes: {error}")))?;
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, details.without_tasks());
    Ok(system)
}

pub fn is_running(process: &Process) -> bool {
    // On macOS, sysinfo calls a process dead while it waits for a disk.
    process.status() != ProcessStatus::Zombie && (process.status() != ProcessStatus::Dead || cfg!(target_os = "macos"))
}

/// Whether the process that had this id at `time`, in seconds since 1970, still runs.
pub fn has_run_since(pid: u32, time: u64) -> bool {
    let (pids, Ok(mut system)) = ([Pid::from_u32(pid)], System::new()) else { return true };
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&pids),
        true,
        ProcessRefreshKind::nothing().without_tasks(),
    );
    system.process(pids[0]).is_some_and(|process| is_running(process) && process.start_time() <= time + 1)
}

/// Whether a process, or one that it started, gets processor time, as one that is stopped or frozen does not.
pub fn is_working(pid: u32) -> bool {
    let time = || {
        let system = snapshot(ProcessRefreshKind::nothing().with_cpu()).ok()?;
        Some(family(&system, pid).map(Process::accumulated_cpu_time).sum::<u64>())
    };
    let before = time();
    std::thread::sleep(sysinfo::MINIMUM_CPU_UPDATE_INTERVAL);
    before.is_none() || time() != before
}

/// A process and its descendants.
fn family(system: &System, pid: u32) -> impl Iterator<Item = &Process> {
    system.processes().values().filter(move |process| lineage(system, process).any(|above| above.pid().as_u32() == pid))
}

/// The folder that a shell has changed to. With `by_child`, that of the newest program it runs, since PowerShell's
/// own process stays where it started.
pub fn folder_of(shell: u32, by_child: bool) -> Option<PathBuf> {
    let system = snapshot(ProcessRefreshKind::nothing().with_cwd(UpdateKind::Always)).ok()?;
    let shell = Pid::from_u32(shell);
    let is_its = |process: &&Process| by_child && process.parent() == Some(shell) && process.name() != "conhost.exe";
    let child = system.processes().values().filter(is_its).max_by_key(|process| process.start_time());
    child.or(system.process(shell))?.cwd().map(|folder| folder.components().collect())
}

/// The process, then its parent, and so on.
pub fn lineage<'a>(system: &'a System, process: &'a Process) -> impl Iterator<Item = &'a Process> {
    std::iter::successors(Some(process), |process| system.process(process.parent()?)).take(MAX_ANCESTORS)
}

/// The bytes that a process and its descendants have in memory.
pub fn memory_with_children(pid: u32) -> u64 {
    let Ok(system) = snapshot(ProcessRefreshKind::nothing().with_memory()) else { return 0 };
    family(&system, pid).map(Process::memory).sum()
}

/// Ends one process, politely and then by force. Returns its name.
pub fn kill(pid: u32) -> Result<String> {
    let system = snapshot(ProcessRefreshKind::nothing())?;
    let own = system.process(Pid::from_u32(std::process::id()));
    if pid == std::process::id()
        || own.is_some_and(|own| lineage(&system, own).any(|process| process.pid().as_u32() == pid))
    {
        fail!(PermissionDenied, "PID {pid} is this server or one of the processes that run it, so it was not killed.");
    }
    let Some(process) = system.process(Pid::from_u32(pid)).filter(|process| is_running(process)) else {
        fail!(NotFound, "No process has PID {pid}. list_processes shows those that do.");
    };
    let name = process.name().to_string_lossy().into_owned();
    let has_ended = || {
        let is_alive = |now: System| {
            now.process(process.pid()).is_some_and(|same| is_running(same) && same.start_time() == process.start_time())
        };
        snapshot(ProcessRefreshKind::nothing()).is_ok_and(|now| !is_alive(now))
    };
    for signal in [Signal::Term, Signal::Kill] {
        match process.kill_with(signal) {
            None => continue,
            Some(false) if !has_ended() => {
                fail!(PermissionDenied, "PID {pid} ({name}) cannot be signalled: it belongs to another user.")
            }
            Some(_) => {}
        }
        let start = Instant::now();
        while start.elapsed() < GRACE {
            if has_ended() {
                return Ok(name);
            }
            std::thread::sleep(POLL);
        }
    }
    fail!(Io, "PID {pid} ({name}) was sent SIGKILL but has not ended. It may be waiting on a device.")
}
