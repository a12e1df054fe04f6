//! All the commands of one server, within its limits on their number and on the output kept.

use std::ffi::OsString;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use base::error::{Code, Error, Result, fail};
use base::text::reply::listed;
use parking_lot::Mutex;

use super::environment::{self, LoginPath};
use super::launch::{Launch, Mode, launch};
use super::output::log::Log;
use super::session::{Host, OnExit, Session};
use super::system::Guardian;

const MAX_LIVE: usize = 64;
const MAX_FINISHED: usize = 500;
const MAX_OUTPUT_BYTES: usize = 128 << 20;
/// Clients kill a server that takes long to leave.
const CLOSING_GRACE: Duration = Duration::from_secs(1);
const LAST_WAIT: Duration = Duration::from_millis(50);

pub struct Sessions {
    pub guardian: Arc<Guardian>,
    /// Copy all output to our own stdout, as the command line does.
    pub echoes: bool,
    /// Oldest first.
    all: Mutex<Vec<Arc<Session>>>,
    /// Held while one starts, so that the count cannot be overtaken.
    starting: Mutex<()>,
    output_bytes: Arc<AtomicUsize>,
    login_path: LoginPath,
}

impl Sessions {
    pub fn new(reaper: Vec<String>, echoes: bool) -> Arc<Self> {
        let guardian = Arc::new(Guardian::new(reaper));
        Arc::new(Self {
            guardian,
            echoes,
            all: Mutex::default(),
            starting: Mutex::default(),
            output_bytes: Arc::default(),
            login_path: LoginPath::new(),
        })
    }

    /// The server's `PATH`, and what the login shell adds.
    pub fn user_path(&self) -> OsString {
        self.login_path.extended(&self.guardian)
    }

    pub fn start(self: &Arc<Self>, mut request: Launch, on_exit: Option<OnExit>) -> Result<Arc<Session>> {
        let failed = |error| Error::new(Code::Io, format!("Cannot start the command: {error}"));
        let mut variables: Vec<(OsString, OsString)> = vec![("PATH".into(), self.user_path())];
        // A detached editor or daemon is the user's, and keeps their pager and editor.
        let is_owned = request.mode != Mode::Detached;
        variables.extend(
            environment::for_command(request.mode == Mode::Terminal)
                .filter(|_| is_owned)
                .map(|(name, value)| (name.into(), value.into())),
        );
        variables.append(&mut request.variables);

        let _starting = self.starting.lock();
        if self.list().iter().filter(|session| session.is_running()).count() >= MAX_LIVE {
            fail!(
                TooLarge,
                "{MAX_LIVE} commands are running, which is the limit. See list_sessions, and stop one with force_terminate."
            );
        }
        let mark = is_owned.then(|| self.guardian.prepare()).transpose().map_err(failed)?;
        variables.extend(mark.iter().map(|(name, value)| (name.into(), value.into())));
        let request = Launch { variables, ..request };
        let launched = launch(&request)?;
        let family = self.guardian.adopt(launched.child.process_id().unwrap_or_default(), mark.as_ref());
        #[cfg(unix)]
        family.follow();
        let session =
            Session::start(self.host(), launched, family, request.command, request.mode, on_exit).map_err(failed)?;
        let mut all = self.all.lock();
        all.retain(|old| old.pid != session.pid);
        all.push(session.clone());
        if all.len() > MAX_LIVE + MAX_FINISHED {
            all.iter().position(|old| !old.is_running()).map(|oldest| all.remove(oldest));
        }
        Ok(session)
    }

    pub fn list(&self) -> Vec<Arc<Session>> {
        self.all.lock().clone()
    }

    pub fn get(&self, pid: i64) -> Result<Arc<Session>> {
        let all = self.list();
        if let Some(session) = all.iter().find(|session| i64::from(session.pid) == pid) {
            return Ok(session.clone());
        }
        let known = if all.is_empty() {
            "It has none.".to_owned()
        } else {
            format!("It has: {}.", listed(all.iter().rev().map(|session| session.pid), 10))
        };
        fail!(NotFound, "PID {pid} is not a command that this server started and still keeps. {known}")
    }

    fn host(self: &Arc<Self>) -> Host {
        let sessions = Arc::downgrade(self);
        Host {
            guardian: self.guardian.clone(),
            log: Log::new(self.output_bytes.clone()),
            echoes: self.echoes,
            make_room: Box::new(move || sessions.upgrade().is_none_or(|sessions| sessions.make_room())),
        }
    }

    /// Forgets finished commands, oldest first, while too much output is kept. Returns whether that was enough.
    fn make_room(&self) -> bool {
        while self.output_bytes.load(Ordering::Relaxed) > MAX_OUTPUT_BYTES {
            let mut all = self.all.lock();
            // One that is still referred to is being read or written, and dropping it would free nothing.
            let Some(oldest) = all.iter().position(|session| Arc::strong_count(session) == 1) else { return false };
            all.remove(oldest);
        }
        true
    }

    pub fn close(&self) {
        self.list().iter().for_each(|session| session.is_stopped.store(true, Ordering::Relaxed));
        self.guardian.end_all(CLOSING_GRACE);
        // Each is done with its state's file before it counts as ended.
        for session in self.list() {
            session.changed.wait_while_for(&mut session.state.lock(), |state| state.exit.is_none(), LAST_WAIT);
        }
    }
}
