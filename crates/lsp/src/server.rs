//! One running server: its start, and keeping it current.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use base::deadline::Deadline;
use index::follower::Follower;
use process::system::Guardian;
use serde_json::{Value, json};
use store::fs::read::read_found;

use super::connection::Connection;
pub use super::connection::Failure;
use super::disk::{Disk, Event};
use super::documents::Documents;
use super::last_check::LastCheck;
use super::launch::{Launch, NEUTRAL_FOLDER};
use super::permits::Permit;
use super::positions::{Position, uri};
use super::table::Row;

/// The protocol's codes for a request that a change overtook, and that should be sent again.
const OVERTAKEN: [i64; 3] = [-32800, -32801, -32802];
const RETRY_PAUSE: Duration = Duration::from_millis(30);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub path: PathBuf,
    pub position: Position,
}

/// What a server must know of the world outside its root.
pub struct Surroundings<'a> {
    /// The workspace, or the repository.
    pub top: &'a Path,
    /// It grows whenever files that no watcher covers may have changed.
    pub generation: u64,
}

pub struct Server {
    pub row: Arc<Row>,
    pub(super) connection: Connection,
    pub(super) capabilities: Value,
    pub(super) documents: Documents,
    pub(super) disk: Disk,
    /// That of the `Surroundings` that it last caught up with.
    generation: Option<u64>,
    /// Whether it checks each file, where its config can exclude some.
    pub(super) checks: Option<HashMap<PathBuf, bool>>,
    _permit: Permit,
    /// Its answers since the last change.
    pub(super) located: HashMap<(&'static str, Site), Vec<Site>>,
    pub(super) awaited_configs: HashSet<PathBuf>,
    pub(super) last_check: LastCheck,
    /// It has answered about a file, and so has loaded its project.
    pub is_warm: bool,
    /// What it does not know of the project.
    pub caveat: Option<&'static str>,
    /// The project that it was given at its start has changed since.
    has_old_project: bool,
}

impl Server {
    pub fn start(
        row: Arc<Row>,
        follower: Follower,
        mut launch: Launch,
        guardian: &Arc<Guardian>,
        permit: Permit,
        deadline: &Deadline,
    ) -> Result<Self, Failure> {
        let root = follower.top.path.clone();
        let disk = Disk::new(follower, &row, deadline).ok_or(Failure::Late)?;
        let settings = if launch.settings.is_null() {
            json!({ &row.name: launch.initialization_options })
        } else {
            launch.settings
        };
        // A command from the user's config may rely on being started in the project.
        let folder = if row.command.is_empty() { Path::new(NEUTRAL_FOLDER) } else { &root };
        let started = Connection::start(launch.command.current_dir(folder), settings, guardian);
        let mut connection = started.map_err(|error| Failure::Ended(error.to_string()))?;
        let params = json!({
            "processId": std::process::id(),
            "clientInfo": { "name": "mcp-files-rs" },
            "rootUri": uri(&root),
            "workspaceFolders": [{ "uri": uri(&root), "name": "workspace" }],
            "initializationOptions": launch.initialization_options,
            "capabilities": {
                "workspace": { "configuration": true, "didChangeWatchedFiles": { "dynamicRegistration": true, "relativePatternSupport": true } },
                "textDocument": { "diagnostic": { "dynamicRegistration": true }, "publishDiagnostics": { "versionSupport": true } },
                "experimental": { "serverStatusNotification": true },
            },
        });
        let capabilities = connection.ask_all("initialize", &[params], deadline).remove(0)?["capabilities"].take();
        connection.notify("initialized", json!({}));
        let excludes = |name: &String| {
            read_found(&root.join(name)).is_some_and(|text| text.contains("include") || text.contains("exclude"))
        };
        Ok(Self {
            checks: row.excludes_by.iter().any(excludes).then(HashMap::new),
            generation: None,
            _permit: permit,
            row,
            connection,
            capabilities,
            documents: Documents::default(),
            disk,
            located: HashMap::new(),
            last_check: LastCheck::default(),
            awaited_configs: HashSet::new(),
            is_warm: false,
            caveat: launch.caveat,
            has_old_project: false,
        })
    }

    pub fn pid(&self) -> u32 {
        self.connection.pid()
    }

    /// It has ended, or it would not see a change to its project or to the installed packages.
    pub fn needs_restart(&self) -> bool {
        self.connection.has_ended() || self.has_old_project || self.disk.has_new_packages()
    }

    /// Tells it of every change on disk, and waits until it has loaded.
    pub fn catch_up(&mut self, surroundings: &Surroundings, deadline: &Deadline) -> Result<(), Failure> {
        self.drop_overlays();
        let mut changes = self.disk.changes(&self.row, deadline).ok_or(Failure::Late)?;
        let may_have_run =
            self.generation.replace(surroundings.generation).is_some_and(|last| last != surroundings.generation);
        let mut watched = self.connection.with_inbox(|inbox| inbox.watched.clone());
        watched.retain(|folder| folder.starts_with(surroundings.top));
        changes.extend(self.disk.changes_beyond(&self.row, watched, may_have_run));
        let changes_project = |(path, event): &(PathBuf, Event)| {
            self.row.is_read_at_start(path) || *event != Event::Changed && self.row.may_be_target(path)
        };
        if changes.iter().any(changes_project) {
            self.has_old_project = true;
            return Ok(());
        }
        for (path, _) in &changes {
            if self.documents.is_open(path) {
                self.show_file(path);
            }
        }
        if !changes.is_empty() {
            self.located.clear();
            self.last_check.changed.extend(changes.iter().map(|(path, _)| path.clone()));
            let describe = |(path, event): &(PathBuf, Event)| json!({ "uri": uri(path), "type": *event as u8 });
            self.connection.notify(
                "workspace/didChangeWatchedFiles",
                json!({ "changes": changes.iter().map(describe).collect::<Vec<_>>() }),
            );
            // rust-analyzer reads a file from disk a moment after it hears of it, and takes an open one's text at once.
            for (path, _) in
                changes.iter().filter(|(path, _)| self.row.reports_status && self.row.serves(path)).collect::<Vec<_>>()
            {
                self.show_file(path);
            }
        }
        if !self.row.reports_status {
            return Ok(());
        }
        let status = self
            .connection
            .wait(deadline, |inbox| (inbox.status["quiescent"] == true).then(|| inbox.status.clone()))?;
        match status["message"].as_str().filter(|_| status["health"] == "error") {
            Some(message) => {
                Err(Failure::Refused { code: 0, message: message.lines().next().unwrap_or("").to_owned() })
            }
            None => Ok(()),
        }
    }

    pub(super) fn show(&mut self, path: &Path, text: &str, is_overlay: bool) -> i64 {
        let was_open = self.documents.is_open(path);
        let (version, is_new) = self.documents.show(&self.connection, &self.row, path, text, is_overlay);
        if is_new && (was_open || is_overlay) {
            self.located.clear();
        }
        version
    }

    fn show_file(&mut self, path: &Path) {
        match read_found(path) {
            Some(text) => _ = self.show(path, &text, false),
            None => self.documents.close(&self.connection, path),
        }
    }

    /// Has it take these texts for the files', until the next overlay or catch-up.
    pub fn overlay(&mut self, texts: &[(&Path, &str)]) {
        for path in self.documents.overlays().iter().filter(|path| texts.iter().all(|(other, _)| other != path)) {
            self.show_file(path);
        }
        for (path, text) in texts {
            self.show(path, text, true);
        }
    }

    pub fn drop_overlays(&mut self) {
        self.overlay(&[]);
    }

    pub(super) fn ask_all(&mut self, method: &str, all: &[Value], deadline: &Deadline) -> Vec<Result<Value, Failure>> {
        let mut answers = self.connection.ask_all(method, all, deadline);
        for (answer, params) in answers.iter_mut().zip(all) {
            while matches!(answer, Err(Failure::Refused { code, .. }) if OVERTAKEN.contains(code)) {
                std::thread::sleep(RETRY_PAUSE);
                *answer = self.connection.ask_all(method, std::slice::from_ref(params), deadline).remove(0);
            }
        }
        self.is_warm |= answers.iter().any(Result::is_ok);
        answers
    }
}
