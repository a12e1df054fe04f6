//! The time for which one command runs, and which of the changes made in it are taken for that command's.
//!
//! The disk tells what changed during a command, and not who changed it. While a call waits for the command, all is
//! the command's. Afterwards a person may be at work too, so a change stays unclaimed unless the command names its
//! path, or ends by itself soon.

use std::time::{Duration, Instant, SystemTime};

use base::error::Error;
use store::commit::author::Author;
use store::commit::record::Summary;
use store::fs::walk::git_head::Head;

use super::arrivals::Arrivals;
use super::entry::Differences;
use super::reach::Reach;
use super::steps::Steps;

/// A command that ends within this time of the last wait for it was a job, and no server.
pub(super) const PATIENCE: Duration = Duration::from_secs(120);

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

pub struct Command {
    pub tool: &'static str,
    pub author: Author,
    pub line: String,
    pub folder: std::path::PathBuf,
    /// Is given each record, on whichever thread makes it.
    pub listener: Box<dyn Fn(Recorded) + Send>,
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
}

impl Window {
    /// Whether it can still come by changes.
    pub fn listens(&self) -> bool {
        self.is_watched || !self.is_idle || Instant::now() < self.patience_ends
    }

    pub fn holds(&self, path: &std::path::Path) -> bool {
        self.claimed.touches(path) || self.unclaimed.touches(path)
    }

    /// Takes in the command's new status. Returns whether its unclaimed changes are due to be recorded apart.
    pub fn update(&mut self, status: Status) -> bool {
        let is_done = matches!(status, Status::Idle | Status::Ended);
        if is_done && !self.is_idle && Instant::now() < self.patience_ends {
            for (path, difference) in std::mem::take(&mut self.unclaimed).0 {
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
