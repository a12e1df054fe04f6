//! Ties each command to the recording of what changes while it runs.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use process::launch::Mode;
use process::session::Session;
use process::wait::is_at_prompt;
use recorder::recorder::{OwnChange, Recorder, Recording};
use recorder::window::{Announced, Command, Recorded, Status};
use store::commit::author::Author;
use store::commit::committer::Committer;
use store::commit::step::Step;
use store::fs::paths::Resolver;

/// Each holds a workspace's listing, and copies of its files.
const MAX_IDLE_RECORDERS: usize = 12;
const MAX_UNTOLD_RECORDS: usize = 8;

/// A command's recording, and its records that no reply has told of yet.
pub struct CommandRecording {
    pub recording: Recording,
    untold: Arc<Mutex<Vec<Recorded>>>,
}

type Followed = (Weak<Session>, Arc<CommandRecording>);

pub struct Recordings {
    committer: Arc<Committer>,
    may_watch: bool,
    /// By workspace, the most recently used last.
    recorders: Mutex<Vec<(PathBuf, Arc<Recorder>)>>,
    by_pid: Mutex<HashMap<u32, Followed>>,
}

/// `has_answered` is true once the command has printed what a call was waiting for.
fn status_of(session: &Session, has_answered: bool) -> Status {
    let state = session.state.lock();
    match &state.exit {
        Some((exit, _)) if exit.signal.is_some() || session.is_stopped.load(Ordering::Relaxed) => Status::Killed,
        Some(_) if !state.is_open => Status::Ended,
        // What it left in the background goes on.
        Some(_) => Status::Idle,
        None if has_answered
            || session.mode == Mode::Detached
            || session.mode == Mode::Terminal && is_at_prompt(&state) =>
        {
            Status::Idle
        }
        None => Status::Working,
    }
}

impl CommandRecording {
    pub fn take_untold(&self) -> Vec<Recorded> {
        std::mem::take(&mut self.untold.lock())
    }

    /// To be called when a call stops waiting for the command.
    pub fn update(&self, session: &Session, has_answered: bool) {
        self.recording.update(status_of(session, has_answered));
    }
}

impl Recordings {
    pub fn new(committer: Arc<Committer>, may_watch: bool) -> Self {
        Self { committer, may_watch, recorders: Mutex::default(), by_pid: Mutex::default() }
    }

    fn recorder(&self, resolver: &Resolver) -> Arc<Recorder> {
        let mut recorders = self.recorders.lock();
        let known = recorders.iter().position(|(workspace, _)| workspace == resolver.workspace());
        let new = || (resolver.workspace().to_owned(), Recorder::new(resolver, self.committer.clone(), self.may_watch));
        let used = known.map_or_else(new, |index| recorders.remove(index));
        let mut excess = recorders.len().saturating_sub(MAX_IDLE_RECORDERS);
        recorders.retain(|(_, recorder)| {
            let goes = excess > 0 && !recorder.is_recording();
            excess -= usize::from(goes);
            !goes
        });
        recorders.push_mut(used).1.clone()
    }

    fn all_recorders(&self) -> Vec<Arc<Recorder>> {
        self.recorders.lock().iter().map(|(_, recorder)| recorder.clone()).collect()
    }

    /// It is recorded in the `others` checkouts too. `on_record` hears of each record as it is made.
    pub fn begin(
        &self,
        (resolver, others): (&Resolver, &[Resolver]),
        (tool, author, announced): (&str, Author, Option<Announced>),
        line: &str,
        folder: &Path,
        on_record: impl Fn(&Recorded) + Send + Sync + 'static,
    ) -> Arc<CommandRecording> {
        let untold = Arc::<Mutex<Vec<Recorded>>>::default();
        let for_listener = untold.clone();
        let listener = Arc::new(move |recorded| {
            on_record(&recorded);
            let mut untold = for_listener.lock();
            untold.push(recorded);
            let excess = untold.len().saturating_sub(MAX_UNTOLD_RECORDS);
            untold.drain(..excess);
        });
        let command = Command {
            tool: tool.to_owned(),
            announced,
            author,
            line: line.to_owned(),
            folder: folder.to_owned(),
            listener,
        };
        let mut recording = self.recorder(resolver).begin(command.clone());
        recording.elsewhere = others.iter().map(|other| self.recorder(other).begin(command.clone())).collect();
        Arc::new(CommandRecording { recording, untold })
    }

    /// Keeps the recording for as long as the session is kept, and ends it when the command does.
    pub fn follow(&self, session: &Arc<Session>, recording: Arc<CommandRecording>) {
        let mut by_pid = self.by_pid.lock();
        by_pid.retain(|_, (session, _)| session.strong_count() > 0);
        by_pid.insert(session.pid, (Arc::downgrade(session), recording.clone()));
        let session = session.clone();
        // Without this thread, the next call about the command ends the recording.
        let _ = std::thread::Builder::new().spawn(move || {
            session.changed.wait_while(&mut session.state.lock(), |state| state.exit.is_none() || state.is_open);
            recording.update(&session, false);
        });
    }

    pub fn of(&self, session: &Session) -> Option<Arc<CommandRecording>> {
        self.by_pid.lock().get(&session.pid).map(|(_, recording)| recording.clone())
    }

    fn followed(&self) -> Vec<(Arc<Session>, Arc<CommandRecording>)> {
        self.by_pid
            .lock()
            .values()
            .filter_map(|(session, recording)| Some((session.upgrade()?, recording.clone())))
            .collect()
    }

    /// Has the history hold all that commands have changed so far.
    pub fn catch_up(&self) {
        for (session, recording) in self.followed().iter().filter(|(session, _)| !session.is_running()) {
            recording.update(session, false);
        }
        self.all_recorders().iter().for_each(|recorder| recorder.catch_up());
    }

    /// Keeps our own change out of the commands' records, for as long as the result is held.
    pub fn own_change(&self, steps: &[Step]) -> Vec<OwnChange> {
        self.all_recorders().iter().map(|recorder| recorder.own_change(steps)).collect()
    }

    pub fn close(&self) {
        self.followed().iter().for_each(|(_, command)| command.recording.update(Status::Killed));
    }
}
