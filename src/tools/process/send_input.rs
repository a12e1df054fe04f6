use base::error::{Result, fail};
use process::invocation::Dialect;
use process::keys;
use process::output::Mark;
use process::session::Session;
use process::wait::{Until, Wait};
use schemars::JsonSchema;
use serde::Deserialize;
use syntax::shell::{self, SHELLS};

use super::read_output;
use super::report::{self, DEFAULT_TIMEOUT, Report};
use crate::reply::Reply;
use crate::session::call::Call;
use crate::tools::definition::{Alias, alias};
use crate::tools::habits::Meaning::{Converted, Same};
use crate::tools::habits::common::WAITING;
use crate::tools::habits::{Habit, convert, habit};
use crate::tools::{About, Effect, ToolDefinition};

pub static TOOL: ToolDefinition<Input, Report> = ToolDefinition {
    about: About {
        aliases: ALIASES,
        habits: &[HABITS, WAITING],
        // Codex polls a command by typing nothing into it.
        hand_over: Some(|sent| sent.get("chars").is_some_and(|it| it == "").then_some(&read_output::TOOL)),
        ..About::new("send_input", Effect::Run, DESCRIPTION)
    },

    run,
};

const DESCRIPTION: &str =
    "Type a line, or press keys, in a command started with tty. Returns its response once it settles.";

const ALIASES: &[Alias] = &[alias("interact_with_process"), alias("write_stdin")];

#[rustfmt::skip]
const HABITS: &[Habit] = &[
    habit(&["text"], Same(&["input"])),
    habit(&["chars"], Converted(convert::typed_characters)),
];

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    pid: i64,
    /// Text, followed by Enter unless keys are given
    input: Option<String>,
    /// Such as ctrl-c, enter, up, tab, q
    keys: Option<Vec<String>>,
    /// A regex
    wait_for: Option<String>,
    timeout_ms: Option<i64>,
    max_chars: Option<i64>,
}

/// Returns where the output stood before.
fn type_into(call: &Call, session: &Session, text: &str, key_names: &[String]) -> Result<Mark> {
    let mut state = session.state.lock();
    let (since, terminal) = (state.output.mark(), state.output.terminal());
    let pressed = if key_names.is_empty() {
        "\r".to_owned()
    } else {
        key_names.iter().map(|name| keys::key(name, terminal)).collect::<Result<_>>()?
    };
    let typed = keys::text(text, since.cursor_line().unwrap_or(""), terminal, call.parser()) + &pressed;
    session.send(&mut state, typed.into_bytes())?;
    Ok(since)
}

fn run(call: &Call, input: Input) -> Result<Reply<Report>> {
    let (pattern, timeout) = (report::pattern(input.wait_for.as_deref())?, report::timeout(input.timeout_ms)?);
    let (session, room) = (call.workspace().sessions.get(input.pid)?, report::room(call, input.max_chars)?);
    let turn = call.take_turn(Some(format!("terminal {}", input.pid)), &call.deadline)?;
    let names = input.keys.unwrap_or_default();
    if input.input.is_none() && names.is_empty() {
        fail!(InvalidArgument, "Give input, keys, or both.");
    }
    let text = input.input.unwrap_or_default();
    // What is typed into a shell is a command too.
    let started =
        call.parser().commands(&session.command, true).unwrap_or_else(|_| shell::plain_commands(&session.command));
    let is_interactive_shell = |words: &&Vec<String>| {
        SHELLS.contains(&words[0].as_str())
            && words[1..].iter().all(|word| word.starts_with(['-', '/']) && !word.ends_with(".sh"))
    };
    if let Some(words) = started.iter().find(is_interactive_shell) {
        call.workspace().block_list().check(&text, Dialect::of(&words[0]) == Dialect::Posix, call.parser())?;
    }

    let recording = call.workspace().recordings.of(&session);
    recording.iter().for_each(|command| command.recording.resume(&text));
    let since = type_into(call, &session, &text, &names)
        .inspect_err(|_| recording.iter().for_each(|it| it.update(&session, false)))?;
    // A Ctrl-C must not wait for the answer to what it is to interrupt.
    drop(turn);
    let until = pattern.as_ref().map_or(Until::Settled, Until::Match);
    let reason = Wait { typed: Some(&text), ..report::wait(call, until, timeout.unwrap_or(DEFAULT_TIMEOUT), since) }
        .run(&session);
    Ok(report::news(call, &session, report::explain(reason, until), room))
}
