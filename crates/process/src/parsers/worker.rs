//! The server's end of one parser helper.

use std::io::{self, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use base::deadline::Deadline;
use parking_lot::Mutex;
use syntax::parser::ParseFailure;

use super::frames;
use crate::spawn::{Lifetime, spawn};
use crate::table;

const START_TIME: Duration = Duration::from_secs(20);
/// A helper that has had no work for this long ends.
const IDLE_TIME: Duration = Duration::from_secs(60);
const CANCEL_POLL: Duration = Duration::from_millis(20);

/// Dropping it ends the helper.
pub struct Worker {
    child: Arc<Mutex<Child>>,
    requests: Sender<Vec<u8>>,
    replies: Receiver<Vec<u8>>,
}

impl Worker {
    pub fn start(words: &[String], deadline: &Deadline) -> Result<Self, ParseFailure> {
        let program = words.first().map_or("", String::as_str);
        let unavailable = |why: &dyn std::fmt::Display| {
            ParseFailure::Unavailable(format!(
                "the parser {program} does not start ({why}). Restart or reinstall the server"
            ))
        };
        let worker = Self::spawn(program, words.get(1..).unwrap_or_default()).map_err(|error| unavailable(&error))?;
        match worker.receive(START_TIME, deadline) {
            Ok(greeting) if greeting == frames::GREETING => Ok(worker),
            Ok(_) => Err(unavailable(&"it is of another version")),
            Err(ParseFailure::OutOfTime) => Err(ParseFailure::OutOfTime),
            Err(_) => Err(unavailable(&"it gave no answer")),
        }
    }

    fn spawn(program: &str, arguments: &[String]) -> io::Result<Self> {
        let mut command = Command::new(program);
        // On Windows a process keeps its folder from being deleted. Node's options could load code that prints.
        command.args(arguments).current_dir("/").env_remove("NODE_OPTIONS");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = spawn(&mut command, Lifetime::Owned)?;
        let (mut input, output) = child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        let ((requests, queued), (answered, replies)) = (mpsc::channel::<Vec<u8>>(), mpsc::channel());
        let worker = Self { child: Arc::new(child.into()), requests, replies };
        // A pipe has no time-out on every system, so this thread blocks on it, and the caller waits on a channel.
        let (child, mut output) = (worker.child.clone(), BufReader::new(output));
        let mut relay = move || -> Option<()> {
            loop {
                answered.send(frames::read(&mut output).ok()?).ok()?;
                frames::write(&mut input, &queued.recv_timeout(IDLE_TIME).ok()?).ok()?;
            }
        };
        std::thread::Builder::new().spawn(move || {
            relay();
            drop(relay);
            let mut child = child.lock();
            let _ = child.kill();
            let _ = child.wait();
        })?;
        Ok(worker)
    }

    /// After a failure the helper is of no more use.
    pub fn ask(&self, request: Vec<u8>, patience: Duration, deadline: &Deadline) -> Result<Vec<u8>, ParseFailure> {
        self.requests.send(request).map_err(|_| ParseFailure::Crashed)?;
        self.receive(patience, deadline)
    }

    pub fn is_working(&self) -> bool {
        let pid = self.child.lock().id();
        table::is_working(pid)
    }

    fn receive(&self, patience: Duration, deadline: &Deadline) -> Result<Vec<u8>, ParseFailure> {
        // Counted in waits and not by the clock, so that a machine that slept in between does not blame the file.
        for _ in 0..patience.as_millis() / CANCEL_POLL.as_millis() {
            match self.replies.recv_timeout(CANCEL_POLL) {
                Ok(reply) if reply == frames::PANICKED => return Err(ParseFailure::Panicked),
                Ok(reply) => return Ok(reply),
                Err(RecvTimeoutError::Disconnected) => return Err(ParseFailure::Crashed),
                Err(RecvTimeoutError::Timeout) if deadline.is_over() => return Err(ParseFailure::OutOfTime),
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
        Err(ParseFailure::Hung)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.child.lock().kill();
    }
}
