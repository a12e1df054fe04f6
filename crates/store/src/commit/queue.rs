//! Keeps changes to one path in the order in which their calls arrived, without holding up other paths.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use base::deadline::Deadline;
use base::error::Result;
use parking_lot::{Condvar, Mutex};

const CANCEL_POLL: Duration = Duration::from_millis(100);

#[derive(Default)]
struct Waiting {
    next: u64,
    /// The paths of each unfinished call, by arrival; `None` until it has named them.
    calls: BTreeMap<u64, Option<Vec<PathBuf>>>,
}

#[derive(Default)]
pub struct Queue {
    waiting: Mutex<Waiting>,
    moved: Condvar,
}

/// A call's place in the queue, given up when dropped.
pub struct Ticket {
    queue: Arc<Queue>,
    number: u64,
}

impl Queue {
    pub fn join(self: &Arc<Self>) -> Ticket {
        let mut waiting = self.waiting.lock();
        waiting.next += 1;
        let number = waiting.next;
        waiting.calls.insert(number, None);
        Ticket { queue: self.clone(), number }
    }
}

impl Ticket {
    /// Waits for every earlier call on these paths, or on anything above or under them.
    pub fn wait_for(&self, paths: Vec<PathBuf>, deadline: &Deadline) -> Result<()> {
        let overlaps = |other: &Vec<PathBuf>| {
            other.iter().any(|other| paths.iter().any(|own| own.starts_with(other) || other.starts_with(own)))
        };
        let mut waiting = self.queue.waiting.lock();
        waiting.calls.insert(self.number, Some(paths.clone()));
        self.queue.moved.notify_all();
        while waiting.calls.range(..self.number).any(|(_, earlier)| earlier.as_ref().is_none_or(overlaps)) {
            deadline.check()?;
            self.queue.moved.wait_for(&mut waiting, CANCEL_POLL);
        }
        Ok(())
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.queue.waiting.lock().calls.remove(&self.number);
        self.queue.moved.notify_all();
    }
}
