//! One client's state: its folder, what it was shown, and what it changed.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::error::Result;
use index::changes::PathChange;
use parking_lot::Mutex;
use process::named_sessions::NamedSessions;
use store::commit::author::Author;
use store::commit::queue::Queue;
use store::commit::record::Summary;
use store::commit::step::Step;
use store::fs::paths::Resolver;

use super::checkouts::Checkouts;
use super::recordings::CommandRecording;
use super::sights::Sights;
use super::views::{Shifts, Views};
use super::workspace::Workspace;

/// Ids of older changes still work, by name.
const MAX_UNDOABLE: usize = 10_000;

pub struct Connection {
    pub workspace: Arc<Workspace>,
    pub resolver: Resolver,
    /// From the command line, and so with no history of its own.
    pub is_one_call: bool,
    pub author: Author,
    pub views: Mutex<Views>,
    pub sights: Mutex<Sights>,
    /// The digest of each file that its last `write_file` left in the middle of a line, which an append continues.
    pub open_lines: Mutex<HashMap<PathBuf, String>>,

    /// The ids of this client's changes that it has not undone, oldest first.
    pub undoable: Mutex<Vec<String>>,
    /// The ids of all its changes, undos too, oldest first.
    pub made: Mutex<Vec<String>>,
    pub shells: NamedSessions,
    pub checkouts: Checkouts,
    /// The calls of the client's own tools that have not ended, by their ids, oldest first.
    pub announced: Mutex<Vec<(String, Arc<CommandRecording>)>>,
    /// Keeps the calls for one session or terminal in the order of their arrival.
    pub(super) commands: Arc<Queue>,

    /// The advice that it has been given, and is not given again.
    pub advised: Mutex<BTreeSet<String>>,
    /// The changes whose replies the client does not have yet.
    pub(super) unanswered: Mutex<Vec<Arc<Shifts>>>,
}

impl Connection {
    pub fn new(workspace: Arc<Workspace>, cwd: &str, is_one_call: bool) -> Result<Self> {
        let resolver = Resolver::new(cwd, &workspace.options.roots, workspace.folders.clone())?;
        if !workspace.options.read_only {
            workspace.committer.recover(&resolver, false);
        }
        let author = match fastrand::u32(..) {
            _ if is_one_call => Author::CommandLine,
            connection if workspace.options.is_for_scripts => Author::Script { connection },
            connection => Author::Client { process: std::process::id(), connection },
        };
        Ok(Self {
            author,
            workspace,
            resolver,
            is_one_call,
            views: Mutex::default(),
            sights: Mutex::default(),
            open_lines: Mutex::default(),
            commands: Arc::default(),

            undoable: Mutex::default(),
            made: Mutex::default(),
            shells: NamedSessions::default(),
            checkouts: Checkouts::default(),
            announced: Mutex::default(),

            advised: Mutex::default(),
            unanswered: Mutex::default(),
        })
    }

    /// Tells the feed of changes, and the views of moved files, what a change did.
    pub fn publish(&self, steps: &[Step]) {
        let changes_of = |step: &Step| {
            let is_folder = step.is_on_folder();
            let change =
                |path: &Path| PathChange { path: path.to_owned(), is_folder, changes_listing: !step.is_edit() };
            step.paths().map(change).collect::<Vec<_>>()
        };
        for step in steps {
            if let Step::Move { from, to, .. } = step {
                self.views.lock().moved(from, to);
                self.sights.lock().moved(from, to);
            }
        }

        self.workspace.index.changes.publish(&steps.iter().flat_map(changes_of).collect::<Vec<_>>());
    }

    /// Adds a change to those that are this client's.
    pub fn remember(&self, summary: &Summary) {
        let remember = |ids: &mut Vec<String>| {
            ids.push(summary.id.clone());
            ids.drain(..ids.len().saturating_sub(MAX_UNDOABLE));
        };
        remember(&mut self.made.lock());
        if Path::new(&summary.workspace) != self.resolver.workspace()
            && self.resolver.in_checkout_of(Path::new(&summary.workspace)).is_some()
        {
            self.checkouts.note_use(Path::new(&summary.workspace));
        }
        if summary.undoes.is_none() {
            remember(&mut self.undoable.lock());
        }
    }

    /// The client has the call's reply, and so knows how it moved lines.
    pub fn answered(&self, shifts: &Arc<Shifts>) {
        self.unanswered.lock().retain(|other| !Arc::ptr_eq(other, shifts));
    }
}
