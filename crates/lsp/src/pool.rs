//! All the language servers of one process: started late, bounded in number and memory, and stopped when idle.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Once, Weak};
use std::time::{Duration, Instant};

use base::deadline::Deadline;
use base::error::Result;
use index::follower::Follower;
use index::store::Index;
use parking_lot::{ArcMutexGuard, Mutex, RawMutex};
use process::sessions::Sessions;
use process::table::memory_with_children;
use serde::Deserialize;
use store::fs::config::Config;
use store::fs::paths::Resolver;
use store::fs::walk::rules::Folder;

use super::launch::{Launch, OwnPrograms, launches};
use super::permits::{Permit, Permits};
use super::server::{Failure, Server, Surroundings};
use super::table::{BUNDLED, Row, rows};

const START_TIME: Duration = Duration::from_secs(25);
/// A server that failed to start is not tried again for this long.
const FAILURE_MEMORY: Duration = Duration::from_secs(60);
const POLL: Duration = Duration::from_millis(10);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    #[default]
    Auto,
    Off,
}

/// The config's `languageServerLimits`.
#[derive(Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Limits {
    idle_seconds: f64,
    /// For all servers together.
    memory_mb: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { idle_seconds: 600.0, memory_mb: 3072 }
    }
}

/// How far a caller will go to get a server.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    /// Only one that has loaded its project.
    Warm,
    /// One that is running, or that starts in a second.
    Light,
    Any,
}

/// Why there is no server to ask.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Absence {
    Off,
    /// None is known for that kind of file.
    Unserved,
    /// It would have had to be started.
    Cold,
    /// With the command that installs one.
    Missing(String),
    /// A sentence without its full stop.
    Failed(String),
}

impl Absence {
    pub fn of(row: &Row, failure: &Failure) -> Self {
        Self::Failed(match failure {
            Failure::Late => format!("{} is still loading or busy; ask again", row.name),
            Failure::Ended(words) if words.is_empty() => format!("{} ended, and will be started again", row.name),
            Failure::Ended(words) => format!("{} ended: {}", row.name, words.trim_end_matches('.')),
            Failure::Refused { message, .. } => {
                format!("{} gave no answer: {}", row.name, message.trim_end_matches('.'))
            }
        })
    }

    pub fn words(&self) -> &str {
        match self {
            Self::Off => "language servers are switched off",
            Self::Unserved => {
                "no language server is known for that kind of file; languageServers in the config can name one"
            }
            Self::Cold => "the language server is not running",
            Self::Missing(words) | Self::Failed(words) => words,
        }
    }
}

/// Empty while it is not running.
type SharedServer = Arc<Mutex<Option<Server>>>;

struct Slot {
    row: Arc<Row>,
    root: PathBuf,
    server: SharedServer,
    is_warm: Arc<AtomicBool>,
    used: Instant,
}

/// The sole use of a server, which has heard of every change.
pub struct Lease {
    server: ArcMutexGuard<RawMutex, Option<Server>>,
    is_warm: Arc<AtomicBool>,
}

impl std::ops::Deref for Lease {
    type Target = Server;

    fn deref(&self) -> &Server {
        self.server.as_ref().expect("a lease is only given of a running server")
    }
}

impl std::ops::DerefMut for Lease {
    fn deref_mut(&mut self) -> &mut Server {
        self.server.as_mut().expect("a lease is only given of a running server")
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.is_warm.store(self.server.as_ref().is_some_and(|server| server.is_warm), Ordering::Relaxed);
    }
}

pub struct Pool {
    pub mode: Mode,
    own: OwnPrograms,
    config: Config,
    pub(super) sessions: Arc<Sessions>,
    pub(super) index: Arc<Index>,
    /// The most recently used last.
    slots: Mutex<Vec<Slot>>,
    failures: Mutex<HashMap<(String, PathBuf), (Absence, Instant)>>,
    keeper: Once,
    closing: Deadline,
    permits: Permits,
    generation: AtomicU64,
}

/// The folder that a file's project is within: the workspace, or else its repository, or else its own folder.
fn top_for<'a>(resolver: &'a Resolver, file: &'a Path) -> &'a Path {
    let is_project = |folder: &&Path| {
        file.starts_with(folder) && !resolver.folders.home.starts_with(folder) && resolver.allows(folder)
    };
    let repository = || file.ancestors().filter(is_project).find(|folder| folder.join(".git").exists());
    Some(resolver.workspace()).filter(is_project).or_else(repository).unwrap_or(file.parent().unwrap_or(file))
}

impl Pool {
    pub fn new(mode: Mode, own: OwnPrograms, config: Config, sessions: Arc<Sessions>, index: Arc<Index>) -> Arc<Self> {
        let (slots, failures, closing, permits, generation) = Default::default();
        Arc::new(Self {
            mode,
            own,
            config,
            sessions,
            index,
            slots,
            failures,
            keeper: Once::new(),
            closing,
            permits,
            generation,
        })
    }

    pub fn rows(&self) -> Result<Vec<Arc<Row>>> {
        rows(&self.config)
    }

    /// Has each server look, before its next answer, at the files that no watcher covers, such as installed packages.
    pub fn distrust_disk(&self) {
        self.generation.fetch_add(1, Ordering::Relaxed);
    }

    /// Whether a row's server could be started for a file.
    pub fn is_installed(&self, row: &Row, resolver: &Resolver, file: &Path) -> bool {
        !self.launches(row, Some(top_for(resolver, file))).is_empty()
    }

    /// The same for files that one server answers for.
    pub fn project_of(&self, rows: &[Arc<Row>], resolver: &Resolver, file: &Path) -> Option<(usize, PathBuf)> {
        let index = rows.iter().position(|row| row.serves(file))?;
        Some((index, rows[index].root_for(file, top_for(resolver, file))))
    }

    /// The ways to start a row's server. The login shell's `PATH` is asked for only if our own has none, or if it
    /// needs a toolchain too.
    pub fn launches(&self, row: &Row, top: Option<&Path>) -> Vec<Launch> {
        let found = launches(row, &self.own, &std::env::var_os("PATH").unwrap_or_default(), top);
        if found.is_empty() && row.name != BUNDLED || row.toolchain.is_some() {
            launches(row, &self.own, &self.sessions.user_path(), top)
        } else {
            found
        }
    }

    pub fn lease(
        self: &Arc<Self>,
        resolver: &Resolver,
        file: &Path,
        need: Need,
        deadline: &Deadline,
    ) -> Result<Lease, Absence> {
        if self.mode == Mode::Off || self.closing.is_cancelled() {
            return Err(Absence::Off);
        }
        let rows = self.rows().map_err(|error| Absence::Failed(error.to_string().trim_end_matches('.').to_owned()))?;
        let (mut absence, mut fallback) = (Absence::Unserved, None);
        for row in rows.iter().filter(|row| row.serves(file)) {
            match self.lease_row(row, resolver, file, need, deadline) {
                // Another server may accept the config that this one rejects.
                Ok(lease) if lease.rejected_config(file).is_some() => fallback = fallback.or(Some(lease)),
                Ok(lease) => return Ok(lease),
                Err(late) if deadline.is_over() => return fallback.ok_or(late),
                Err(why)
                    if absence == Absence::Unserved
                        || matches!((&absence, &why), (Absence::Missing(_), Absence::Failed(_))) =>
                {
                    absence = why
                }
                Err(_) => {}
            }
        }
        fallback.ok_or(absence)
    }

    fn lease_row(
        self: &Arc<Self>,
        row: &Arc<Row>,
        resolver: &Resolver,
        file: &Path,
        need: Need,
        deadline: &Deadline,
    ) -> Result<Lease, Absence> {
        let top = top_for(resolver, file);
        let root = row.root_for(file, top);
        let may_start = need == Need::Any || need == Need::Light && row.is_light;
        let (server, is_warm) = self.slot(row, &root, may_start).ok_or(Absence::Cold)?;
        if !may_start && !is_warm.load(Ordering::Relaxed) {
            return Err(Absence::Cold);
        }
        let late = || Absence::of(row, &Failure::Late);
        let surroundings = &Surroundings { top, generation: self.generation.load(Ordering::Relaxed) };
        let server =
            std::iter::repeat_with(|| server.try_lock_arc_for(POLL)).find(|held| held.is_some() || deadline.is_over());
        let mut lease = Lease { server: server.flatten().ok_or_else(late)?, is_warm };
        if let Some(server) = lease.server.as_mut().filter(|server| !server.needs_restart()) {
            server.catch_up(surroundings, deadline).map_err(|failure| Absence::of(row, &failure))?;
        }
        if lease.server.as_ref().is_none_or(Server::needs_restart) {
            let was_running = lease.server.take().is_some();
            if !may_start {
                return Err(if was_running { Absence::of(row, &Failure::Ended(String::new())) } else { Absence::Cold });
            }
            *lease.server =
                Some(self.start(row, Folder::named(resolver, &root), top, &resolver.folders.home, deadline)?);
            lease.catch_up(surroundings, deadline).map_err(|failure| Absence::of(row, &failure))?;
        }
        if may_start {
            lease.load_config(file, deadline).map_err(|failure| Absence::of(row, &failure))?;
        }
        Ok(lease)
    }

    fn slot(&self, row: &Arc<Row>, root: &Path, may_add: bool) -> Option<(SharedServer, Arc<AtomicBool>)> {
        let mut slots = self.slots.lock();
        let known =
            slots.iter().position(|slot| slot.row == *row && slot.root == root).map(|index| slots.remove(index));
        let new = || Slot {
            row: row.clone(),
            root: root.to_owned(),
            server: Arc::default(),
            is_warm: Arc::default(),
            used: Instant::now(),
        };
        let slot = slots.push_mut(Slot { used: Instant::now(), ..known.or_else(|| may_add.then(new))? });
        Some((slot.server.clone(), slot.is_warm.clone()))
    }

    fn start(
        self: &Arc<Self>,
        row: &Arc<Row>,
        root: Folder,
        top: &Path,
        home: &Path,
        deadline: &Deadline,
    ) -> Result<Server, Absence> {
        let key = (row.name.clone(), root.path.clone());
        if let Some((absence, _)) = self.failures.lock().get(&key).filter(|(_, since)| since.elapsed() < FAILURE_MEMORY)
        {
            return Err(absence.clone());
        }
        if home.starts_with(&root.path) {
            return Err(Absence::Failed(format!(
                "{} is not started on the whole home folder; move the file to a project",
                row.name
            )));
        }
        let mut absence = Absence::Missing(match row.command.first() {
            Some(program) => format!("{program}, which the config names, is not on the PATH outside the workspace"),
            None => format!("no language server for {} was found; install one with: {}", row.language, row.install),
        });
        for mut launch in self.launches(row, Some(top)) {
            let until = deadline.within(START_TIME);
            if let Some(Err(error)) = row.toolchain.map(|toolchain| toolchain.pin(&mut launch, &root.path, &until)) {
                let why = error.to_string();
                return Err(Absence::Failed(format!("{} was not started: {}", row.name, why.trim_end_matches('.'))));
            }
            match Server::start(
                row.clone(),
                Follower::new(&self.index, root.clone()),
                launch,
                &self.sessions.guardian,
                self.permit(deadline).ok_or_else(|| Absence::of(row, &Failure::Late))?,
                &until,
            ) {
                Ok(server) => {
                    let pool = Arc::downgrade(self);
                    self.keeper.call_once(|| _ = std::thread::Builder::new().spawn(move || keep(&pool)));
                    return Ok(server);
                }
                Err(Failure::Late) if deadline.is_over() => return Err(Absence::of(row, &Failure::Late)),
                Err(failure) => {
                    let fix = if row.install.is_empty() {
                        String::new()
                    } else {
                        format!("; install it with: {}", row.install)
                    };
                    let why = if let Failure::Ended(words) | Failure::Refused { message: words, .. } = &failure {
                        words
                    } else {
                        "no answer"
                    };
                    absence = Absence::Failed(format!("{} did not start ({why}){fix}", row.name));
                    self.failures.lock().insert(key.clone(), (absence.clone(), Instant::now()));
                }
            }
        }
        Err(absence)
    }

    /// Stops the server that was used longest ago if a new one does not fit, or waits while all are in use.
    fn permit(&self, deadline: &Deadline) -> Option<Permit> {
        while !deadline.is_over() {
            if let Some(permit) = self.permits.take() {
                return Some(permit);
            }
            let all: Vec<_> = self.slots.lock().iter().map(|slot| slot.server.clone()).collect();
            if all.iter().find_map(|server| server.try_lock()?.take()).is_none() {
                std::thread::sleep(POLL);
            }
        }
        None
    }

    /// Stops the idle servers, and then the oldest while all together are too large. Returns when to look again.
    fn tidy(&self) -> Duration {
        let limits = self
            .config
            .read()
            .ok()
            .and_then(|it| Limits::deserialize(it.get("languageServerLimits")?).ok())
            .unwrap_or_default();
        let idle_time = Duration::try_from_secs_f64(limits.idle_seconds).unwrap_or(Duration::MAX);
        let slots: Vec<_> = self.slots.lock().iter().rev().map(|slot| (slot.server.clone(), slot.used)).collect();
        let mut bytes = 0;
        for (server, used) in slots {
            let Some(mut server) = server.try_lock() else { continue };
            bytes += server.as_ref().map_or(0, |server| memory_with_children(server.pid()));
            if used.elapsed() > idle_time || bytes >> 20 > limits.memory_mb {
                *server = None;
            }
        }
        (idle_time / 2).clamp(Duration::from_millis(100), Duration::from_secs(20))
    }

    /// Stops the servers that run in or under a folder. Windows will not move or remove a process's working folder.
    pub fn leave(&self, folder: &Path) {
        let inside: Vec<_> = self.slots.lock().extract_if(.., |slot| slot.root.starts_with(folder)).collect();
        drop(inside);
    }

    pub fn close(&self) {
        self.closing.cancel();
        // One that is in use is ended with every other process of ours.
        let slots = std::mem::take(&mut *self.slots.lock());
        drop(slots);
    }
}

fn keep(pool: &Weak<Pool>) {
    while let Some(pause) = pool.upgrade().filter(|pool| !pool.closing.is_cancelled()).map(|pool| pool.tidy()) {
        std::thread::sleep(pause);
    }
}
