use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use base::error::{Error, Result, fail};
use process::invocation::Dialect;
use process::launch::{Launch, Mode};
use process::named_sessions::{Latest, Saved, ShellState, StateFiles};
use process::output::Mark;
use process::wait::Until;
use process::{not_found, shell_choice};
use schemars::JsonSchema;
use serde::Deserialize;

use super::report::{self, DEFAULT_TIMEOUT, Report};
use crate::reply::Reply;
use crate::session::call::Call;
use crate::tools::definition::{Alias, alias};
use crate::tools::habits::Meaning::{Converted, Same};
use crate::tools::habits::common::WAITING;
use crate::tools::habits::{Habit, convert, habit};
use crate::tools::{About, Effect, ToolDefinition};

/// Long enough to learn that a detached command was not found.
const DETACHED_WAIT: Duration = Duration::from_millis(300);
/// How long a command waits for the call before it in its session.
const TURN_WAIT: Duration = Duration::from_secs(30);
const CANCEL_GRACE: Duration = Duration::from_secs(1);

pub static TOOL: ToolDefinition<Input, Report> = ToolDefinition {
    about: About {
        is_lean: true,
        aliases: ALIASES,
        habits: &[WAITING, HABITS],
        ..About::new("execute_command", Effect::Run, DESCRIPTION)
    },

    run,
};

const DESCRIPTION: &str = "Run a shell command. Returns at its exit, when its output matches wait_for, or at timeout_ms, after \
        which it goes on. Long output is cut to its head, tail and failures. For a dev server use wait_for; for a \
        REPL or prompt, tty.";

const ALIASES: &[Alias] = &[
    alias("start_process").advising("To send it input later, add tty."),
    alias("bash"),
    alias("shell"),
    alias("shell_command"),
    alias("exec_command"),
    alias("run_command"),
    alias("run_shell_command"),
    alias("run_terminal_cmd"),
    alias("execute_shell_command"),
    alias("termf_exec"),
];

#[rustfmt::skip]
const HABITS: &[Habit] = &[
    habit(&["workdir", "working_dir", "working_directory", "directory", "dir", "dir_path", "path"], Same(&["cwd"])),
    habit(&["command", "cmd"], Converted(convert::command)),
    habit(&["run_in_background", "is_background", "background"], Converted(convert::background)),
];

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    command: String,
    /// Default 10000, at most 47000
    timeout_ms: Option<i64>,
    cwd: Option<String>,
    /// NAME=value entries
    #[schemars(extend("x-pairs" = true))]
    env: Option<Vec<String>>,
    shell: Option<String>,
    /// A regex
    wait_for: Option<String>,
    /// Give it a terminal, for send_input
    tty: Option<bool>,
    /// Let it outlive the server; its output is not kept
    detach: Option<bool>,
    /// Commands with the same name here keep their folder and exported variables; others start afresh
    session: Option<String>,
    /// Of output; default 8000
    max_chars: Option<i64>,
}

fn run(call: &Call, input: Input) -> Result<Reply<Report>> {
    let (pattern, timeout) = (report::pattern(input.wait_for.as_deref())?, report::timeout(input.timeout_ms)?);
    if input.command.trim().is_empty() || input.command.contains('\0') {
        fail!(InvalidArgument, "command is empty or holds a NUL character.");
    }
    let mode = match (input.detach.unwrap_or(false), input.tty.unwrap_or(false)) {
        (true, is_terminal) if is_terminal || pattern.is_some() => {
            fail!(InvalidArgument, "A detached command has no output here, so it cannot have tty or wait_for.")
        }
        (true, _) => Mode::Detached,
        (false, true) => Mode::Terminal,
        (false, false) => Mode::Pipe,
    };
    let room = report::room(call, input.max_chars)?;
    let name = input.session.filter(|name| !name.is_empty());
    if name.is_some() && call.connection.is_one_call {
        fail!(InvalidArgument, "A session lasts only as long as its server or script, so the command line has none.");
    }
    let shared = name.as_ref().map(|name| call.connection.shells.get(name)).transpose()?.unwrap_or_default();
    let turn = call.take_turn(name.as_ref().map(|name| format!("session {name}")), &call.deadline.within(TURN_WAIT));
    let Ok(_turn) = turn else {
        call.deadline.check()?;
        fail!(Unavailable, "Another call in this session is still waiting for its command, so nothing was run.");
    };
    let mut state = shared.lock();
    let running = state.follow_running().filter(|running| may_export(&running.command));
    state.catch_up();
    let was_in = state.cwd.clone().unwrap_or_else(|| call.resolver().workspace().to_owned());
    let cwd = folder(call, input.cwd, &mut state)?;
    let saves_state = name.is_some() && mode != Mode::Detached;
    let named_shell = input.shell.filter(|shell| !shell.is_empty());
    let (shell, shell_remark) = match named_shell.clone() {
        Some(shell) if saves_state && !shell_choice::can_keep_state(&shell) => {
            fail!(Unsupported, "{shell} keeps no session. Leave out shell or session.")
        }
        Some(shell) => (shell, None),
        None => shell_choice::choose(&input.command, saves_state, &call.deadline),
    };
    let (workspace, dialect) = (call.workspace(), Dialect::of(&shell));
    for line in [&input.command, &shell] {
        workspace.block_list().check(line, dialect == Dialect::Posix, call.parser())?;
    }
    if dialect == Dialect::Cmd && cwd.as_os_str().as_encoded_bytes().starts_with(br"\\") {
        fail!(
            Unsupported,
            "cmd cannot start in the network folder {}, and would run in C:\\Windows. Use PowerShell.",
            cwd.display()
        );
    }

    let files = saves_state.then(|| StateFiles::new(dialect)).transpose();
    let files = files.map_err(|error| Error::io("create", "the session's temporary file", &error))?;
    let mut variables = state.variables.clone();
    variables.extend(input.env.iter().flatten().map(|entry| variable(entry)).collect::<Result<Vec<_>>>()?);
    let (given, saved) = (variables.clone(), Saved::default());
    variables.extend(files.iter().flat_map(StateFiles::variables));
    let (command, unset) = (&input.command, state.unset.clone());
    let script = &if named_shell.is_some() { command.clone() } else { shell_choice::portable(&shell, command) };
    let request =
        Launch { command, script, shell: &shell, arguments: None, cwd: &cwd, variables, unset, mode, saves_state };
    let recording = call.record_command(TOOL.about.name, command, &cwd);
    let session = workspace.sessions.start(request, files.map(|files| files.read_into(saved.clone())))?;
    let is_cut = recording.as_ref().is_some_and(|command| command.recording.is_cut);
    recording.into_iter().for_each(|recording| workspace.recordings.follow(&session, recording));
    if saves_state {
        state.latest = Some(Latest { session: session.clone(), saved, dialect, variables: given });
    }
    let is_one_shot = workspace.options.one_shot;
    let until = pattern.as_ref().map_or(
        if mode == Mode::Terminal && timeout.is_none() && !is_one_shot { Until::Prompt } else { Until::Exit },
        Until::Match,
    );
    let default = if mode == Mode::Detached {
        DETACHED_WAIT
    } else if is_one_shot {
        Duration::MAX
    } else {
        DEFAULT_TIMEOUT
    };
    let reason = report::wait(call, until, timeout.unwrap_or(default), Mark::default()).run(&session);
    // Its PID would never reach the client.
    if call.deadline.is_cancelled() {
        session.terminate(CANCEL_GRACE);
        return Err(Error::cancelled());
    }
    let note = if mode == Mode::Detached { "detached" } else { report::explain(reason, until) };
    let mut reply = report::news(call, &session, note, room);
    let is_saved = state.catch_up();
    let missing = not_found::program_in(&reply.data.output);
    let remarks = [
        shell_remark,
        is_cut.then(|| "The command's folders are too large to record whole, so some changes in them cannot be undone.".to_owned()),
        running.map(|it| format!("PID {} still runs, so the session has its folder but not what it exported.", it.pid)),
        (!is_saved).then(|| {
            "The session is as it was before: the command did not parse, or ended or skipped the step that saves it.".to_owned()
        }),
        state.cwd.as_ref().filter(|now| **now != was_in).map(|now| format!("The session is now in {}", now.display())),
        (saves_state && missing == Some("deactivate"))
            .then(|| "A session keeps no functions. To leave the environment, use a new session name.".to_owned()),
        missing.and_then(|name| not_found::in_project(name, &cwd, call.resolver().workspace()))
            .map(|program| format!("The project has it: {}", call.resolver().show(&program))),
    ];
    reply.notes(remarks.into_iter().flatten());
    Ok(reply)
}

fn may_export(command: &str) -> bool {
    let is_sign =
        |word: &str| ["export", "unset", "source", ".", "set", "eval"].contains(&word) || word.starts_with("$env:");
    command.split(['\n', ';', '&', '|']).filter_map(|part| part.split_whitespace().next()).any(is_sign)
}

/// The folder that was given, else the session's, else the workspace.
fn folder(call: &Call, given: Option<String>, state: &mut ShellState) -> Result<PathBuf> {
    let cwd = match given.filter(|cwd| !cwd.is_empty()) {
        Some(cwd) => call.resolve(&cwd)?.real().to_owned(),
        None => match (&state.cwd, call.resolve(".")) {
            (Some(own), _) => own.clone(),
            (None, Err(error)) if error.code == base::error::Code::Ambiguous => {
                return Err(error.remark("Nothing was run. Pass it as cwd."));
            }
            (None, _) => call.resolver().workspace().to_owned(),
        },
    };
    if !cwd.is_dir() {
        let advice = state.cwd.take_if(|own| *own == cwd).map_or("", |_| ". The session is back in the workspace.");
        fail!(NotFound, "Folder not found: {}{advice}", call.resolver().show(&cwd));
    }
    Ok(cwd)
}

fn variable(entry: &str) -> Result<(OsString, OsString)> {
    match entry.split_once('=').filter(|(name, _)| !name.is_empty() && !entry.contains('\0')) {
        Some((name, value)) => Ok((name.into(), value.into())),
        None => fail!(InvalidArgument, "Each entry of env must be NAME=value, and '{entry}' is not."),
    }
}
