//! Hands parsing to helpers, as many at once as the cores and the memory allow.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use base::deadline::Deadline;
use base::parallel;
use parking_lot::{Condvar, Mutex};
use syntax::parser::{ParseFailure, Runner};
use syntax::task;

use super::worker::Worker;

/// A parse that takes longer is hung. Real files take a tenth of this or less.
const PATIENCE: Duration = Duration::from_secs(3);
const PATIENCE_PER_MEGABYTE: Duration = Duration::from_secs(7);
/// A command line, or a small file: helpers are kept in reserve for these.
const TINY_BYTES: usize = 8 << 10;
const RESERVED_HELPERS: usize = 2;
/// A syntax tree takes up to seventy times the size of its text. Large texts share a budget, and a helper is replaced
/// after one, since it would not give the memory back.
const LARGE_BYTES: usize = 512 << 10;
const MAX_LARGE_BYTES_AT_ONCE: usize = 3 << 20;
const CANCEL_POLL: Duration = Duration::from_millis(20);

#[derive(Default)]
struct Load {
    idle: Vec<Worker>,
    busy: usize,
    large_bytes: usize,
}

pub struct ParserPool {
    /// The ways to start a helper, best first. With none, as in the crate's own tests, it parses in this process.
    commands: Vec<Vec<String>>,
    /// The first of them that has not failed while a later one worked.
    first_usable: AtomicUsize,
    load: Mutex<Load>,
    freed: Condvar,
}

impl ParserPool {
    pub fn new(commands: Vec<Vec<String>>) -> Self {
        Self { commands, first_usable: 0.into(), load: Mutex::default(), freed: Condvar::new() }
    }

    /// One with helpers of its own, which get the priority of the threads that use it.
    pub fn separate(&self) -> Self {
        Self::new(self.commands.clone())
    }

    pub fn close(&self) {
        self.load.lock().idle.clear();
    }

    fn start(&self, deadline: &Deadline) -> Result<Worker, ParseFailure> {
        let mut failure = ParseFailure::OutOfTime;
        for (index, words) in self.commands.iter().enumerate().skip(self.first_usable.load(Ordering::Relaxed)) {
            match Worker::start(words, deadline) {
                Ok(worker) => {
                    self.first_usable.store(index, Ordering::Relaxed);
                    return Ok(worker);
                }
                Err(ParseFailure::OutOfTime) => return Err(ParseFailure::OutOfTime),
                Err(unavailable) => failure = unavailable,
            }
        }
        Err(failure)
    }

    /// Waits for room, counts the work in, and returns an idle helper if there is one.
    fn admit(&self, bytes: usize, large_bytes: usize, deadline: &Deadline) -> Result<Option<Worker>, ParseFailure> {
        let most = parallel::threads() + 2 + if bytes <= TINY_BYTES { RESERVED_HELPERS } else { 0 };
        let mut load = self.load.lock();
        loop {
            if deadline.is_over() {
                return Err(ParseFailure::OutOfTime);
            }
            let is_alone = large_bytes == 0 || load.large_bytes == 0;
            if load.busy < most && (is_alone || load.large_bytes + large_bytes <= MAX_LARGE_BYTES_AT_ONCE) {
                (load.busy, load.large_bytes) = (load.busy + 1, load.large_bytes + large_bytes);
                return Ok(load.idle.pop());
            }
            self.freed.wait_for(&mut load, CANCEL_POLL);
        }
    }

    fn ask(
        &self,
        idle: Option<Worker>,
        request: Vec<u8>,
        deadline: &Deadline,
    ) -> Result<(Worker, Vec<u8>), ParseFailure> {
        let patience = PATIENCE + PATIENCE_PER_MEGABYTE.mul_f64(request.len() as f64 / f64::from(1 << 20));
        if let Some(worker) = idle {
            match worker.ask(request.clone(), patience, deadline) {
                // It may have ended or been stopped while it was idle. Only a new helper's crash is the text's doing.
                Err(ParseFailure::Crashed) => {}
                Err(ParseFailure::Hung) if !worker.is_working() => {}
                outcome => return outcome.map(|reply| (worker, reply)),
            }
        }
        let worker = self.start(deadline)?;
        worker.ask(request, patience, deadline).map(|reply| (worker, reply))
    }
}

impl Runner for ParserPool {
    fn run(&self, request: Vec<u8>, deadline: &Deadline) -> Result<Vec<u8>, ParseFailure> {
        if self.commands.is_empty() {
            return task::perform(&request).ok_or(ParseFailure::Crashed);
        }
        let large_bytes = if request.len() > LARGE_BYTES { request.len() } else { 0 };
        let idle = self.admit(request.len(), large_bytes, deadline)?;
        let outcome = self.ask(idle, request, deadline);
        let mut load = self.load.lock();
        (load.busy, load.large_bytes) = (load.busy - 1, load.large_bytes - large_bytes);
        self.freed.notify_all();
        let (worker, reply) = outcome?;
        load.idle.extend((large_bytes == 0).then_some(worker));
        Ok(reply)
    }
}
