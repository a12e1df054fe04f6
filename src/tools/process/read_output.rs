use std::time::{Duration, Instant};

use base::error::Result;
use base::text::pattern::Pattern;
use process::output::digest::page;
use process::wait::Until;
use schemars::JsonSchema;
use serde::Deserialize;

use super::report::{self, DEFAULT_TIMEOUT, Report, Status};
use super::test_digest;
use crate::reply::Reply;
use crate::session::call::Call;
use crate::tools::arguments::line_number;
use crate::tools::definition::{Alias, alias};
use crate::tools::habits::Meaning::{OnlyAs, Same};
use crate::tools::habits::common::WAITING;
use crate::tools::habits::{Habit, habit};
use crate::tools::{About, Effect, ToolDefinition};

/// With nothing to wait for, a read still gives the command a moment to print.
const BRIEF_WAIT: Duration = Duration::from_secs(1);

pub static TOOL: ToolDefinition<Input, Report> = ToolDefinition {
    about: About {
        is_lean: true,
        aliases: ALIASES,
        habits: &[HABITS, WAITING],
        ..About::new("read_output", Effect::Read, DESCRIPTION)
    },

    run,
};

const DESCRIPTION: &str = "Read what a command printed since the last read, or a full-screen program's screen. from_line or \
        grep read its whole log again, after exit too.";

const ALIASES: &[Alias] = &[alias("read_process_output"), alias("bash_output"), alias("task_output")];

#[rustfmt::skip]
const HABITS: &[Habit] = &[
    habit(&["chars"], OnlyAs("", "send_input types them.")),
    habit(&["filter"], Same(&["grep"])),
];

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    pid: i64,
    /// Wait this long for its exit or wait_for
    timeout_ms: Option<i64>,
    /// A regex
    wait_for: Option<String>,
    from_line: Option<i64>,
    /// A regex
    grep: Option<String>,
    /// Default 8000
    max_chars: Option<i64>,
}

fn run(call: &Call, input: Input) -> Result<Reply<Report>> {
    let (pattern, timeout) = (report::pattern(input.wait_for.as_deref())?, report::timeout(input.timeout_ms)?);
    let grep = input.grep.filter(|grep| !grep.is_empty()).map(|grep| Pattern::regex(&grep, false)).transpose()?;
    let from_line = input.from_line.map(|line| line_number("from_line", line)).transpose()?;
    let room = report::room(call, input.max_chars)?;
    let session = call.workspace().sessions.get(input.pid)?;
    let rereads = grep.is_some() || from_line.is_some();
    let test_run = call.workspace().test_runs.get(session.pid).filter(|_| !rereads);
    let (until, timeout) = match (&pattern, timeout) {
        (None, None) if test_run.is_some() => (Until::Exit, DEFAULT_TIMEOUT),
        (Some(pattern), _) => (Until::Match(pattern), timeout.unwrap_or(DEFAULT_TIMEOUT)),
        (None, Some(timeout)) => (Until::Exit, timeout),
        (None, None) => (Until::AnyOutput, if rereads { Duration::ZERO } else { BRIEF_WAIT }),
    };
    let since = if rereads { Default::default() } else { session.state.lock().read.clone() };
    let began = Instant::now();
    let note = report::explain(report::wait(call, until, timeout, since).run(&session), until);
    call.workspace().recordings.of(&session).inspect(|command| command.recording.note_wait(began.elapsed()));
    if let Some(run) = test_run {
        let digest = test_digest::lines(call, &run, Some(&session)).0.join("\n");
        return Ok(report::reply(Status::of(&session, &session.state.lock()), "", digest, None));
    }
    if !rereads {
        return Ok(report::news(call, &session, note, room));
    }

    let state = session.state.lock();
    let (live, from) = (state.output.live().join("\n"), from_line.unwrap_or(1));
    let text = state.output.log.with(&live);
    let (output, next) = match &grep {
        Some(grep) => page(text.matching(&grep.regex, from), from, room, true),
        None => page(text.lines_from(from), from, room, false),
    };
    let (total, dropped) = (text.last_number(), state.output.log.dropped());
    let unsearched = if grep.is_some() && dropped > 0 {
        format!(" {dropped} lines were dropped to save memory, and not searched.")
    } else {
        String::new()
    };
    let remark = match next {
        Some(next) => Some(format!(
            "The log has {total} lines. Read on with from_line={next}{}{unsearched}",
            if unsearched.is_empty() { "" } else { "." }
        )),
        None if output.is_empty() => Some(format!("No such lines. The log has {total}.{unsearched}")),
        None => Some(unsearched.trim().to_owned()).filter(|remark| !remark.is_empty()),
    };
    let status = Status::of(&session, &state);
    drop(state);
    Ok(report::with_changes(call, &session, report::reply(status, note, output, remark)))
}
