//! One command: the threads that read its output, feed its input and await its end.

use std::io::{self, Read, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread;
use std::time::{Duration, Instant};

use base::error::{Result, fail};
use parking_lot::{Condvar, Mutex};

use super::launch::{Launched, Mode};
use super::output::log::Log;
use super::output::{Mark, Output};
use super::system::{self, Exit, Family, Guardian};

const CHUNK_BYTES: usize = 64 << 10;
const MAX_QUEUED_INPUTS: usize = 64;
/// A child in the background keeps the output open after the command has ended. This much silence, or this
/// long in all, is taken as the end of what the command itself wrote.
const DRAIN_QUIET: Duration = Duration::from_millis(60);
const DRAIN_TIME: Duration = Duration::from_secs(1);
const DRAIN_CHUNKS: u64 = 20;

/// Runs as soon as a command has ended.
pub type OnExit = Box<dyn FnOnce() + Send>;

pub struct State {
    pub output: Output,
    /// How far `read_output` has got.
    pub read: Mark,
    /// Set once the command has ended and its output has been read.
    pub exit: Option<(Exit, Instant)>,
    pub last_output: Instant,
    /// Counts the chunks read, so that a waiter can tell whether anything came.
    pub chunks: u64,
    /// Something that it started may still write.
    pub is_open: bool,
    input: Option<SyncSender<Vec<u8>>>,
    /// Of use only while there is `input`.
    line_buffer: system::LineBuffer,
}

pub struct Session {
    pub pid: u32,
    pub command: String,
    pub mode: Mode,
    pub started: Instant,
    pub state: Mutex<State>,
    pub changed: Condvar,
    family: Family,
    /// A chunk has been read and is not yet in `state`.
    is_busy: AtomicBool,
    /// It was told to end, whatever its exit status says.
    pub is_stopped: AtomicBool,
}

/// What a session needs from the server that started it.
pub struct Host {
    pub guardian: Arc<Guardian>,
    pub log: Log,
    /// Copy the output to our own stdout.
    pub echoes: bool,
    /// Frees output of other sessions if too much is kept, and says whether that was enough.
    pub make_room: Box<dyn Fn() -> bool + Send>,
}

impl Session {
    pub fn start(
        Host { guardian, log, echoes, make_room }: Host,
        launched: Launched,
        family: Family,
        command: &str,
        mode: Mode,
        on_exit: Option<OnExit>,
    ) -> io::Result<Arc<Self>> {
        let Launched { child, output, terminal } = launched;
        let (input, queued) = sync_channel::<Vec<u8>>(MAX_QUEUED_INPUTS);
        let now = Instant::now();
        let state = State {
            output: Output::new(log, mode == Mode::Terminal),
            read: Mark::default(),
            exit: None,
            last_output: now,
            chunks: 0,
            is_open: true,
            input: terminal.is_some().then_some(input),
            line_buffer: terminal.as_ref().map(|(_, master)| system::LineBuffer::of(&**master)).unwrap_or_default(),
        };
        let pid = child.process_id().unwrap_or_default();
        let session = Arc::new(Self {
            pid,
            command: command.to_owned(),
            mode,
            started: now,
            state: state.into(),
            changed: Condvar::new(),
            family,
            is_busy: false.into(),
            is_stopped: false.into(),
        });
        let (for_reading, for_waiting, readers_guardian) = (session.clone(), session.clone(), guardian.clone());
        let threads = || {
            thread::Builder::new().spawn(move || {
                let exit = system::wait(child);
                on_exit.into_iter().for_each(|on_exit| on_exit());
                guardian.leader_ended(for_waiting.pid);
                for_waiting.end(exit);
            })?;
            thread::Builder::new().spawn(move || {
                for_reading.read(output, &make_room, echoes);
                // What it left in the background has probably ended too.
                readers_guardian.update();
            })?;
            // A write blocks for as long as the program does not read.
            let feed = |(mut writer, master): (Box<dyn Write + Send>, _)| {
                thread::Builder::new().spawn(move || {
                    queued.iter().for_each(|bytes| _ = writer.write_all(&bytes).and_then(|()| writer.flush()));
                    drop::<Box<dyn portable_pty::MasterPty + Send>>(master);
                })
            };
            terminal.map(feed).transpose()
        };
        threads().inspect_err(|_| _ = session.terminate(Duration::ZERO))?;
        Ok(session)
    }

    fn read(&self, mut output: Box<dyn Read + Send>, make_room: &dyn Fn() -> bool, mut echoes: bool) {
        let (mut buffer, mut decoder) = (vec![0; CHUNK_BYTES], system::Decoder::default());
        loop {
            let bytes = match output.read(&mut buffer) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Ok(0) | Err(_) => break,
                Ok(count) => &buffer[..count],
            };
            self.is_busy.store(true, Ordering::Relaxed);
            // When the reader leaves, as `head` does, closing our end lets the command know.
            if echoes && echo(bytes).is_err() {
                echoes = false;
                if self.mode == Mode::Pipe {
                    break;
                }
            }
            let is_over_budget = !make_room();
            let mut state = self.state.lock();
            let answer = state.output.feed(&decoder.decode(bytes));
            if let Some(input) = state.input.as_ref().filter(|_| !answer.is_empty()) {
                let _ = input.try_send(answer);
            }
            if is_over_budget {
                state.output.log.shrink();
            }
            (state.last_output, state.chunks) = (Instant::now(), state.chunks + 1);
            self.is_busy.store(false, Ordering::Relaxed);
            self.changed.notify_all();
        }
        let mut state = self.state.lock();
        state.output.feed(&decoder.finish());
        state.output.finish();
        state.is_open = false;
        self.changed.notify_all();
    }

    fn end(&self, exit: Exit) {
        let ended = Instant::now();
        let mut state = self.state.lock();
        // What it wrote last fits in a pipe, which a few more chunks empty however slowly they are echoed.
        let drained = state.chunks + DRAIN_CHUNKS;
        while state.is_open {
            let is_quiet =
                !self.is_busy.load(Ordering::Relaxed) && state.last_output.max(ended).elapsed() >= DRAIN_QUIET;
            if is_quiet
                || ended.elapsed() >= DRAIN_TIME && (state.chunks > drained || !self.is_busy.load(Ordering::Relaxed))
            {
                break;
            }
            self.changed.wait_for(&mut state, DRAIN_QUIET);
        }
        (state.exit, state.input) = (Some((exit, ended)), None);
        self.changed.notify_all();
    }

    pub fn is_running(&self) -> bool {
        self.state.lock().exit.is_none()
    }

    pub fn send(&self, state: &mut State, bytes: Vec<u8>) -> Result<()> {
        let pid = self.pid;
        match (&state.exit, &state.input) {
            (Some((exit, _)), _) => fail!(
                InvalidArgument,
                "PID {pid} has exited with {}, so it takes no input. read_output shows what it printed.",
                exit.code
            ),
            (None, None) => fail!(
                InvalidArgument,
                "PID {pid} has no terminal, so its stdin is empty. Start it with tty=true to type into it, or stop it with force_terminate."
            ),
            (None, Some(input)) => input.try_send(state.line_buffer.fit(bytes)).or_else(|_| {
                fail!(Unavailable, "PID {pid} is not reading its input: what was sent earlier is still waiting.")
            }),
        }
    }

    /// Returns how many processes it had, and those that would not end.
    pub fn terminate(&self, grace: Duration) -> (usize, Vec<u32>) {
        self.is_stopped.store(true, Ordering::Relaxed);
        let outcome = self.family.end(self.is_running(), grace);
        self.changed.wait_while_for(&mut self.state.lock(), |state| state.exit.is_none(), DRAIN_TIME * 2);
        outcome
    }
}

/// Node makes its stdout non-blocking.
fn echo(mut bytes: &[u8]) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    loop {
        match if bytes.is_empty() { stdout.flush().map(|()| None) } else { stdout.write(bytes).map(Some) } {
            Ok(None) => return Ok(()),
            Ok(Some(count)) => bytes = &bytes[count..],
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => thread::sleep(Duration::from_millis(1)),
            Err(error) => return Err(error),
        }
    }
}
