//! What the tools that wait on a command share: their arguments for waiting, and their reply.

use std::time::Duration;

use base::error::{Result, fail};
use process::output::Mark;
use process::output::digest::digest;
use process::session::{Session, State};
use process::wait::{Reason, Until, Wait};
use regex::{Regex, RegexBuilder};
use schemars::JsonSchema;
use serde::Serialize;

use crate::reply::Reply;
use crate::session::call::Call;
use crate::tools::arguments::at_least;
use crate::tools::change::recorded;

pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
const DEFAULT_REPLY_CHARACTERS: usize = 8000;
/// For the first line and the last remark.
const OVERHEAD_CHARACTERS: usize = 260;

#[derive(Serialize, JsonSchema)]
pub struct Status {
    pub pid: u32,
    pub running: bool,
    /// 128 plus the signal's number, if a signal ended it
    #[serde(skip_serializing_if = "Option::is_none")]
    exit_code: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    signal: Option<String>,
}

impl Status {
    pub fn of(session: &Session, state: &State) -> Self {
        let exit = state.exit.as_ref().map(|(exit, _)| exit);
        Self {
            pid: session.pid,
            running: exit.is_none(),
            exit_code: exit.map(|exit| exit.code),
            signal: exit.and_then(|exit| exit.signal.clone()),
        }
    }
}

impl std::fmt::Display for Status {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match (self.exit_code, &self.signal) {
            (None, _) => write!(formatter, "PID {} running", self.pid),
            (Some(code), None) => write!(formatter, "PID {} exited {code}", self.pid),
            (Some(code), Some(signal)) => write!(formatter, "PID {} exited {code} ({signal})", self.pid),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Report {
    #[serde(flatten)]
    status: Status,
    /// Whether wait_for matched
    matched: bool,
    /// As far as the reply limit allows
    pub output: String,
    /// Whether `output` is all that was asked for
    complete: bool,
    /// Of what changed in the workspace while it ran
    #[serde(skip_serializing_if = "Option::is_none")]
    undo_id: Option<String>,
    /// Those changes, in words
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(default)]
    changes: Vec<String>,
}

pub fn pattern(wait_for: Option<&str>) -> Result<Option<Regex>> {
    match wait_for
        .filter(|source| !source.is_empty())
        .map(|source| RegexBuilder::new(source).multi_line(true).build())
        .transpose()
    {
        Ok(pattern) => Ok(pattern),
        Err(error) => fail!(
            InvalidArgument,
            "wait_for is not a valid regex. Escape ( [ {{ . * + ? with a backslash to match them as text.\n{error}"
        ),
    }
}

pub fn timeout(timeout_ms: Option<i64>) -> Result<Option<Duration>> {
    timeout_ms
        .map(|_| at_least("timeout_ms", timeout_ms, 0, 0).map(|time| Duration::from_millis(time as u64)))
        .transpose()
}

/// How much output a reply has room for. `max_chars` is held to the reply limit.
pub fn room(call: &Call, max_chars: Option<i64>) -> Result<usize> {
    let default = call.workspace().options.max_reply_chars.unwrap_or(DEFAULT_REPLY_CHARACTERS);
    let asked = at_least("max_chars", max_chars, 1, default)?.max(2 * OVERHEAD_CHARACTERS);
    Ok(asked.min(call.workspace().reply_limit()) - OVERHEAD_CHARACTERS)
}

pub fn wait<'a>(call: &'a Call, until: Until<'a>, timeout: Duration, since: Mark) -> Wait<'a> {
    Wait { until, timeout, since, typed: None, deadline: &call.deadline, progress: &call.progress }
}

/// Why the call returned while the command goes on.
pub fn explain(reason: Reason, until: Until) -> &'static str {
    match (reason, until) {
        (Reason::Matched, _) => "wait_for matched",
        (Reason::Prompting, _) => "it seems to wait for input: use send_input",
        (Reason::TimedOut, Until::Match(_)) => "timed out before wait_for matched; read_output waits on",
        (Reason::TimedOut, Until::Exit | Until::Prompt) => "timed out, and goes on; read_output gives what follows",
        _ => "",
    }
}

pub fn reply(status: Status, note: &str, output: String, remark: Option<String>) -> Reply<Report> {
    let first = if note.is_empty() { status.to_string() } else { format!("{status} ({note})") };
    let mut reply = Reply::of(first);
    if !output.is_empty() {
        reply.row(&output);
    }
    reply.notes(&remark);
    let data = Report {
        status,
        matched: note == explain(Reason::Matched, Until::Exit),
        output,
        complete: remark.is_none(),
        undo_id: None,
        changes: vec![],
    };
    reply.with(data)
}

/// Adds what has changed in the workspace since the last reply about the command.
pub fn with_changes(call: &Call, session: &Session, mut reply: Reply<Report>) -> Reply<Report> {
    call.workspace().servers.distrust_disk();
    let Some(recording) = call.workspace().recordings.of(session) else { return reply };
    recording.update(session, reply.data.matched);
    // A call that was cancelled gets no reply.
    let untold = if call.deadline.is_cancelled() { vec![] } else { recording.take_untold() };
    let mut ids = vec![];
    for record in &untold {
        reply.data.changes.extend(recorded::remarks(call, record));
        ids.extend(record.summary.iter().flatten().filter(|_| !record.is_unclaimed).map(|summary| summary.id.clone()));
    }
    reply.notes(reply.data.changes.clone());
    reply.closing = match &ids[..] {
        [] => None,
        [only] => Some(format!("Undo id: {only}.")),
        [first, later @ ..] => {
            Some(format!("Undo id: {first}, and then {}. back_to takes them all.", later.join(", ")))
        }
    };
    reply.data.undo_id = ids.into_iter().next();
    reply
}

/// What is new since the last read, which this one then becomes.
pub fn news(call: &Call, session: &Session, note: &str, room: usize) -> Reply<Report> {
    let mut state = session.state.lock();
    let live = state.output.live().join("\n");
    let text = state.output.log.with(&live);
    let (mut first, _) = state.output.first_new(&state.read, &text);
    if state.output.is_full_screen() {
        first = first.min(state.output.log.count() + 1);
    }
    let (output, is_cut) = digest(&text, first, room);
    let remark = is_cut
        .then(|| format!("Cut from {} lines. read_output with from_line or grep gives the rest.", text.last_number()));
    let note = if note.is_empty() && output.is_empty() && state.read != Mark::default() { "nothing new" } else { note };
    // A call that was cancelled gets no reply, and so has read nothing.
    if !call.deadline.is_cancelled() {
        state.read = state.output.mark();
        state.output.log.redrawn_from = usize::MAX;
    }
    let status = Status::of(session, &state);
    drop(state);
    with_changes(call, session, reply(status, note, output, remark))
}
