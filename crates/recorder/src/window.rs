//! The time for which one command runs, and which of the changes made in it are taken for that command's.
//!
//! The disk tells what changed during a command, and not who changed it. While a call waits for the command, all is
//! the command's. Afterwards a person may be at work too, so a change stays unclaimed unless the command names its
//! path, or ends by itself soon.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use base::error::Error;
use store::commit::author::Author;
use store::commit::record::Summary;
use store::fs::stamps::ChangeStamp;
use store::fs::walk::git_head::Head;

use super::arrivals::Arrivals;
use super::entry::{Differences, Entry};
use super::reach::Reach;
use super::steps::Steps;

/// A command that ends within this time of the last wait for it was a job, and no server.
pub(super) const PATIENCE: Duration = Duration::from_secs(120);

/// The most time between the end of a client's own command and its hook.
const HOOK_DELAY: Duration = Duration::from_secs(1);

/// How a command stands when a call stops waiting for it, or when it ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Working,
    /// It has come up as a server, or waits at a prompt.
    Idle,
    Ended,
    Killed,
}

/// What changed during a command, or during a part of it.
pub struct Recorded {
    pub steps: Steps,
    /// `None` if there are no steps. An error if the history could not take them.
    pub summary: Option<Result<Summary, Error>>,
    pub is_unclaimed: bool,
    /// Only what the command points to was recorded, and it may have changed more.
    pub is_partial: bool,
}

/// What a client says that it is about to do by itself. Its user may first think for long, and then refuse.
#[derive(Clone)]
pub struct Announced {
    /// If there are any, it changes no other file.
    pub files: Vec<PathBuf>,
}

#[derive(Clone)]
pub struct Command {
    pub tool: String,
    pub announced: Option<Announced>,
    pub author: Author,
    pub line: String,
    pub folder: PathBuf,
    /// Is given each record, on whichever thread makes it.
    pub listener: Arc<dyn Fn(Recorded) + Send + Sync>,
}

impl Command {
    /// The only files that it can change, if that is known.
    pub(super) fn files(&self) -> Option<&[PathBuf]> {
        self.announced.as_ref().map(|it| &it.files[..]).filter(|files| !files.is_empty())
    }
}

pub(super) struct Window {
    pub number: u64,
    pub command: Command,
    pub reach: Reach,
    pub arrivals: Arrivals,

    /// It may change more than is recorded.
    pub is_partial: bool,
    pub head: Option<Head>,
    pub began: SystemTime,
    /// A call waits for the command to do what it was just told.
    pub is_watched: bool,
    pub is_idle: bool,
    pub patience_ends: Instant,
    pub claimed: Differences,
    pub unclaimed: Differences,
    /// The unclaimed paths that another agent's command may have changed as well.
    pub contested: HashSet<PathBuf>,
    /// The files of an announced edit that the baseline does not hold, as they were.
    pub unlisted: Vec<(PathBuf, Option<Entry>)>,
}

/// Of the path, or else of the nearest folder above it that is there.
fn last_change_at(path: &Path) -> Option<SystemTime> {
    let metadata = path.ancestors().find_map(|it| it.symlink_metadata().ok())?;
    ChangeStamp::of(&metadata).and_then(|it| it.change_time()).or(metadata.modified().ok())
}

impl Window {
    /// Whether it can still come by changes.
    pub fn listens(&self) -> bool {
        self.is_watched || !self.is_idle || Instant::now() < self.patience_ends
    }

    /// Whether it may be at work, so that the baseline must not be replaced.
    pub fn needs_baseline(&self) -> bool {
        self.is_watched || self.command.announced.is_some() && !self.is_idle
    }

    /// An announced command has run, for so long if that is known. What changed before it started is a person's, and is
    /// dropped. What stays unclaimed may be anybody's.
    pub fn confirm(&mut self, duration: Option<Duration>) {
        let start =
            duration.map(|duration| SystemTime::now() - duration - HOOK_DELAY).filter(|start| *start > self.began);
        let is_earlier = |path: &Path| start.is_some() && last_change_at(path) < start;
        let all = std::mem::take(&mut self.unclaimed);
        for (path, difference) in &all.0 {
            // What is in a moved folder keeps its old time, and on Windows a moved file does too.
            let is_moved = |above: &Path| all.0.get(above).is_some_and(|it| it.before.is_none()) && !is_earlier(above);
            let is_persons = is_earlier(path)
                && !path.ancestors().skip(1).any(is_moved)
                && (cfg!(unix) || difference.before.is_some());
            // A deletion leaves no time of its own.
            let is_undated = start.is_some() && difference.after.is_none();
            match (is_undated || self.contested.contains(path)) && !self.reach.writes(path) {
                _ if is_persons => {}
                false => self.claimed.add(path.clone(), difference.clone()),
                true if is_undated && !self.reach.is_vague => {}
                true => self.unclaimed.add(path.clone(), difference.clone()),
            }
        }
    }

    pub fn is_busy(&self) -> bool {
        self.is_watched || !self.is_idle
    }

    /// Whether both are at work for different agents, of whom a client has told.
    pub fn rivals(&self, other: &Self) -> bool {
        let is_announced = self.command.announced.is_some() || other.command.announced.is_some();
        is_announced && self.command.author != other.command.author && other.is_busy() && other.reach.may_write
    }

    pub fn holds(&self, path: &Path) -> bool {
        self.claimed.touches(path) || self.unclaimed.touches(path)
    }

    /// Takes in the command's new status. Returns whether its unclaimed changes are due to be recorded apart.
    pub fn update(&mut self, status: Status) -> bool {
        let is_done = matches!(status, Status::Idle | Status::Ended);
        if is_done && !self.is_idle && Instant::now() < self.patience_ends {
            for (path, difference) in self.unclaimed.0.extract_if(.., |path, _| !self.contested.contains(path)) {
                self.claimed.add(path, difference);
            }
        }
        if std::mem::take(&mut self.is_watched) {
            self.patience_ends = Instant::now() + PATIENCE;
        }
        let was_idle = self.is_idle;
        self.is_idle |= status == Status::Idle;
        match status {
            Status::Working => false,
            Status::Idle | Status::Killed => !was_idle,
            Status::Ended => true,
        }
    }
}
