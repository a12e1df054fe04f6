//! Each command is put in a job object, which holds its descendants and ends them when the server does.

use std::borrow::Cow;
use std::io;
use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;
use std::ptr::{null, null_mut};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use windows_sys::Win32::Globalization::{CP_OEMCP, MultiByteToWideChar};
use windows_sys::Win32::System::Console::SetConsoleCtrlHandler;
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION, JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectBasicAccountingInformation,
    JobObjectExtendedLimitInformation, QueryInformationJobObject, SetInformationJobObject, TerminateJobObject,
};
use windows_sys::Win32::System::LibraryLoader::SetDllDirectoryW;
use windows_sys::Win32::System::Threading::{OpenProcess, PROCESS_SET_QUOTA, PROCESS_TERMINATE};

use super::exit::Exit;

const KILL_TIME: Duration = Duration::from_secs(3);

/// PowerShell 7 where it is installed, since Windows' own lacks `&&` and mangles the quotes in a program's arguments.
pub fn default_shell() -> String {
    static SHELL: LazyLock<String> = LazyLock::new(|| {
        let programs = std::env::var_os("ProgramFiles").map(|folder| PathBuf::from(folder).join(r"PowerShell\7"));
        let path = std::env::var_os("PATH").unwrap_or_default();
        let folders = std::env::split_paths(&path).chain(programs).filter(|folder| folder.is_absolute());
        // The Store's pwsh.exe is a reparse point that cannot be followed.
        let found = folders.map(|folder| folder.join("pwsh.exe")).find(|file| file.symlink_metadata().is_ok());
        found.map_or_else(|| "powershell.exe".to_owned(), |file| file.display().to_string())
    });
    SHELL.clone()
}

fn system_folder() -> PathBuf {
    PathBuf::from(std::env::var_os("SystemRoot").unwrap_or_else(|| r"C:\Windows".into())).join("System32")
}

/// Where Windows keeps its own shells, for a PATH that lacks them.
pub fn shell_folders() -> Vec<PathBuf> {
    vec![system_folder().join(r"WindowsPowerShell\v1.0"), system_folder()]
}

/// portable-pty loads any `conpty.dll` that Windows finds, so the search leaves out the working folder meanwhile:
/// a cloned repository must not run inside the server.
pub fn open_terminal(size: portable_pty::PtySize) -> io::Result<portable_pty::PtyPair> {
    static SEARCH_ORDER: Mutex<()> = Mutex::new(());
    let _turn = SEARCH_ORDER.lock();
    let system: Vec<u16> = system_folder().as_os_str().encode_wide().chain([0]).collect();
    // SAFETY: the name ends with a null. It takes the working folder's place in the search.
    unsafe { SetDllDirectoryW(system.as_ptr()) };
    // A server that was started in a process group of its own ignores Ctrl-C, and its commands would inherit that.
    // SAFETY: with no handler, it only sets that flag.
    unsafe { SetConsoleCtrlHandler(None, 0) };
    let pair = portable_pty::native_pty_system().openpty(size);
    // SAFETY: null is allowed, and restores the usual search.
    unsafe { SetDllDirectoryW(null()) };
    pair.map_err(io::Error::other)
}

/// Windows' console holds a typed line itself, and has no key that hands over a part of one.
#[derive(Default)]
pub struct LineBuffer {}

impl LineBuffer {
    pub fn of(_: &dyn portable_pty::MasterPty) -> Self {
        Self {}
    }

    pub fn fit(&mut self, typed: Vec<u8>) -> Vec<u8> {
        typed
    }
}

pub fn add_verbatim_argument(command: &mut Command, argument: &str) {
    command.raw_arg(argument);
}

/// Console programs write to a pipe in the OEM code page, unless they write UTF-8.
#[derive(Default)]
pub struct Decoder {
    /// What may be the start of a UTF-8 character whose rest is in the next chunk.
    held: Vec<u8>,
}

impl Decoder {
    pub fn decode<'a>(&mut self, chunk: &'a [u8]) -> Cow<'a, [u8]> {
        let (bytes, mut text) = ([&std::mem::take(&mut self.held), chunk].concat(), vec![]);
        for line in bytes.split_inclusive(|&byte| byte == b'\n') {
            match str::from_utf8(line) {
                Ok(_) => text.extend(line),
                Err(error) if error.error_len().is_none() => {
                    text.extend(&line[..error.valid_up_to()]);
                    self.held.extend(&line[error.valid_up_to()..]);
                }
                Err(_) => text.extend(from_oem(line)),
            }
        }
        text.into()
    }

    pub fn finish(self) -> Vec<u8> {
        from_oem(&self.held)
    }
}

fn from_oem(bytes: &[u8]) -> Vec<u8> {
    let mut wide = vec![0u16; bytes.len()];
    // SAFETY: both buffers are as long as stated, and no byte becomes more than one unit.
    let count = unsafe {
        MultiByteToWideChar(CP_OEMCP, 0, bytes.as_ptr(), bytes.len() as i32, wide.as_mut_ptr(), wide.len() as i32)
    };
    String::from_utf16_lossy(&wide[..count.max(0) as usize]).into_bytes()
}

pub fn wait(mut child: Box<dyn portable_pty::Child + Send + Sync>) -> Exit {
    Exit { code: child.wait().map_or(1, |status| status.exit_code() as i32), signal: None }
}

struct Job(OwnedHandle);

impl Job {
    fn around(pid: u32, ends_with_server: bool) -> Option<Self> {
        // SAFETY: each handle is checked, then owned once; the structure is as large as stated.
        unsafe {
            let own = |handle: *mut std::ffi::c_void| (!handle.is_null()).then(|| OwnedHandle::from_raw_handle(handle));
            let job = own(CreateJobObjectW(null(), null()))?;
            let mut limits: JOBOBJECT_EXTENDED_LIMIT_INFORMATION = std::mem::zeroed();
            limits.BasicLimitInformation.LimitFlags =
                if ends_with_server { JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE } else { 0 };
            SetInformationJobObject(
                job.as_raw_handle(),
                JobObjectExtendedLimitInformation,
                (&raw const limits).cast(),
                size_of_val(&limits) as u32,
            );
            let process = own(OpenProcess(PROCESS_SET_QUOTA | PROCESS_TERMINATE, 0, pid))?;
            (AssignProcessToJobObject(job.as_raw_handle(), process.as_raw_handle()) != 0).then_some(Self(job))
        }
    }

    fn active(&self) -> usize {
        // SAFETY: the handle is open, and the structure is as large as stated.
        unsafe {
            let mut counts: JOBOBJECT_BASIC_ACCOUNTING_INFORMATION = std::mem::zeroed();
            QueryInformationJobObject(
                self.0.as_raw_handle(),
                JobObjectBasicAccountingInformation,
                (&raw mut counts).cast(),
                size_of_val(&counts) as u32,
                null_mut(),
            );
            counts.ActiveProcesses as usize
        }
    }

    fn terminate(&self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.0.as_raw_handle(), 1) };
    }
}

/// Answers for all the commands of one server.
pub struct Guardian(Mutex<Vec<Arc<Job>>>);

impl Guardian {
    pub fn new(_reaper: Vec<String>) -> Self {
        Self(Mutex::default())
    }

    pub fn prepare(&self) -> io::Result<(String, String)> {
        Ok(("MCP_FILES_OWNER".to_owned(), std::process::id().to_string()))
    }

    pub fn adopt(self: &Arc<Self>, leader: u32, mark: Option<&(String, String)>) -> Family {
        let job = Job::around(leader, mark.is_some()).map(Arc::new);
        self.0.lock().extend(job.clone().filter(|_| mark.is_some()));
        Family { leader, job }
    }

    pub fn leader_ended(&self, _leader: u32) {
        self.update();
    }

    pub fn update(&self) {
        self.0.lock().retain(|job| job.active() > 0);
    }

    pub fn is_watchdog(&self, _pid: u32) -> bool {
        false
    }

    pub fn end_all(&self, _grace: Duration) {
        self.0.lock().drain(..).for_each(|job| job.terminate());
    }
}

/// A command with all that it started.
pub struct Family {
    leader: u32,
    job: Option<Arc<Job>>,
}

impl Family {
    /// Returns how many processes it had, and the leader if they would not end. Windows has no polite way to ask.
    pub fn end(&self, is_leader_alive: bool, _grace: Duration) -> (usize, Vec<u32>) {
        let Some(job) = &self.job else { return (0, is_leader_alive.then_some(self.leader).into_iter().collect()) };
        let (count, start) = (job.active(), Instant::now());
        job.terminate();
        while job.active() > 0 && start.elapsed() < KILL_TIME {
            std::thread::sleep(Duration::from_millis(25));
        }
        (count, (job.active() > 0).then_some(self.leader).into_iter().collect())
    }
}

/// Job objects need no watchdog.
pub fn reap(_arguments: &[String]) {}
