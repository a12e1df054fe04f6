//! What a client's hooks call before and after each of its own tools, so that their changes enter the history. No model
//! is offered it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use base::error::Result;
use base::text::reply::{listed, shorten};
use lsp::pool::Need;
use recorder::reach::Reach;
use recorder::window::{Announced, Recorded};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use store::commit::step::Step;
use store::fs::spelling::real_path;

use super::change::recorded;
use super::{About, Effect, ToolDefinition};
use crate::reply::Reply;
use crate::session::call::Call;

const MAX_CHARACTERS: usize = 500;
/// For a light language server to start and load its project.
const START_TIME: Duration = Duration::from_secs(3);
/// Calls that the user refused never end.
const MAX_OPEN_CALLS: usize = 16;
const PATCH_HEADS: [&str; 4] = ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];

pub static TOOL: ToolDefinition<Input, Output> =
    ToolDefinition { about: About::new("client_hook", Effect::Notify, ""), run };

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    id: String,
    is_over: bool,
    tool: String,
    cwd: String,
    /// A line for the shell, or Codex's patch
    command: Option<String>,
    path: Option<String>,
    /// How long it ran, without the wait for the user's consent
    duration_ms: Option<u64>,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {}

fn run(call: &Call, input: Input) -> Result<Reply<Output>> {
    let mut text = String::new();
    if input.is_over {
        text = after(call, &input)
    } else {
        before(call, &input)
    }
    Ok(Reply::of(text).with(Output {}))
}

/// The only files that the client's tool changes, unless it is a shell.
fn files_of(input: &Input, folder: &Path) -> Vec<PathBuf> {
    let patch = input.command.as_deref().filter(|_| input.tool == "apply_patch").unwrap_or("");
    let in_patch =
        patch.lines().filter_map(|line| PATCH_HEADS.iter().find_map(|head| line.trim_start().strip_prefix(head)));
    let named = in_patch.chain(input.path.as_deref()).map(|name| folder.join(name.trim()));
    // A tool may write through a link, or replace it.
    named.flat_map(|path| [true, false].map(|follows| real_path(&path, follows).ok())).flatten().collect()
}

fn before(call: &Call, input: &Input) {
    let folder = real_path(Path::new(&input.cwd), true).unwrap_or_else(|_| call.resolver().workspace().to_owned());
    let files = files_of(input, &folder);
    let line = input.command.as_deref().filter(|_| files.is_empty()).unwrap_or("");
    let mut reach = Reach::default();
    reach.add(line, &folder, &call.resolver().folders.home);
    if files.is_empty() && !reach.may_write || call.workspace().options.read_only {
        return;
    }
    let mut open = call.connection.announced.lock();
    open.iter().for_each(|(_, earlier)| earlier.recording.overtake());
    let recording = call.record(&input.tool, line, &folder, Some(Announced { files }));
    open.extend(recording.map(|recording| (input.id.clone(), recording)));
    let excess = open.len().saturating_sub(MAX_OPEN_CALLS);
    open.drain(..excess);
}

fn after(call: &Call, input: &Input) -> String {
    if input.id.is_empty() {
        // The agent has stopped.
        call.connection.announced.lock().drain(..).for_each(|(_, refused)| refused.recording.overtake());
    }
    let Some((_, command)) = call.connection.announced.lock().extract_if(.., |(id, _)| *id == input.id).next() else {
        return String::new();
    };
    command.recording.confirm(input.duration_ms.map(Duration::from_millis));
    call.workspace().servers.distrust_disk();
    let records = command.take_untold();
    let room = MAX_CHARACTERS / records.len().clamp(1, 2) - 1;
    records.iter().filter_map(|record| warning(call, record, room)).take(2).collect::<Vec<_>>().join("\n")
}

/// What the model must know of a change, unless all is well.
fn warning(call: &Call, record: &Recorded, room: usize) -> Option<String> {
    let steps = &record.steps.steps;
    start_server(call, steps);
    let deleted = recorded::deleted_paths(call, steps);
    let mut lines =
        Vec::from_iter((!deleted.is_empty()).then(|| format!("Deleted {}.", shorten(&listed(&deleted, 4), 150))));
    let losses = recorded::losses(call, record).into_iter().filter(|_| !record.steps.lost.is_empty());
    lines.extend(losses.take(1).map(|loss| shorten(&loss, 150).into_owned()));
    lines.extend(recorded::type_errors(call, steps));
    let whose = if record.is_unclaimed {
        "That may be somebody else's doing. Only this id undoes it:"
    } else {
        "undo_edit takes it back, with id"
    };
    let ending =
        record.summary.iter().flatten().map(|summary| format!("\n{whose} {}.", summary.id)).collect::<String>();
    (!lines.is_empty()).then(|| format!("{}{ending}", shorten(&lines.join("\n"), room - ending.len() - 1)))
}

/// The model may never call a tool of ours, so even its first edit waits for the server that can check it.
fn start_server(call: &Call, steps: &[Step]) {
    let (pool, deadline) = (&call.workspace().servers, call.deadline.within(START_TIME));
    let rows = pool.rows().unwrap_or_default();
    let mut written = steps.iter().filter(|step| step.is_edit() || step.creates()).map(Step::path);
    let Some((file, project)) = written.find_map(|file| Some((file, pool.project_of(&rows, call.resolver(), file)?)))
    else {
        return;
    };
    if call.connection.advised.lock().insert(format!("{project:?} was started"))
        && let Ok(mut server) = pool.lease(call.resolver(), file, Need::Light, &deadline)
    {
        server.errors(&[file], &[], &deadline);
    }
}
