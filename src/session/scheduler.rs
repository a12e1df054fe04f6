//! Runs each call on a thread of its own, but lets costly calls wait their turn without one.

use std::collections::VecDeque;
use std::io;
use std::sync::Arc;

use base::deadline::Deadline;
use parking_lot::Mutex;

const CALL_STACK_BYTES: usize = 8 << 20;

/// Calls that compete for the same resource. Within a lane they start in the order of their arrival, which also keeps
/// a change from waiting for an earlier one that cannot start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lane {
    /// Searches of folders. Each uses every core.
    Trees,
    /// Work on a large file, which takes many times its size in memory.
    LargeFiles,
}

impl Lane {
    fn width(self) -> usize {
        match self {
            Self::Trees => 3,
            Self::LargeFiles => 2,
        }
    }
}

pub struct Job {
    pub deadline: Deadline,
    /// Must return at once if the deadline is over.
    pub run: Box<dyn FnOnce() + Send>,
}

#[derive(Default)]
struct Queue {
    running: usize,
    waiting: VecDeque<Job>,
}

#[derive(Default)]
pub struct Scheduler {
    lanes: [Mutex<Queue>; 2],
}

impl Scheduler {
    /// A job with no lane starts at once.
    pub fn submit(self: &Arc<Self>, lane: Option<Lane>, job: Job) -> io::Result<()> {
        let thread = std::thread::Builder::new().stack_size(CALL_STACK_BYTES);
        let Some(lane) = lane else { return thread.spawn(job.run).map(drop) };
        let mut queue = self.lanes[lane as usize].lock();
        if queue.running >= lane.width() {
            queue.waiting.push_back(job);
            return Ok(());
        }
        let scheduler = self.clone();
        thread.spawn(move || {
            (job.run)();
            while let Some(next) = scheduler.next(lane) {
                (next.run)();
            }
        })?;
        queue.running += 1;
        Ok(())
    }

    fn next(&self, lane: Lane) -> Option<Job> {
        let mut queue = self.lanes[lane as usize].lock();
        let next = queue.waiting.pop_front();
        queue.running -= usize::from(next.is_none());
        next
    }

    /// Answers the waiting jobs that were cancelled, without waiting for their turn.
    pub fn release_cancelled(&self) {
        for lane in &self.lanes {
            let mut queue = lane.lock();
            let (cancelled, waiting) = queue.waiting.drain(..).partition(|job| job.deadline.is_cancelled());
            queue.waiting = waiting;
            drop(queue);
            VecDeque::into_iter(cancelled).for_each(|job| (job.run)());
        }
    }
}
