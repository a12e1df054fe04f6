use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use base::error::{Error, Result, fail};
use base::text::reply::{counted, listed, shorten};
use ide::affected::FileChange;
use lsp::pool::Need;
use process::launch::{Launch, Mode};
use process::output::Mark;
use process::session::Session;
use process::wait::Until;
use schemars::JsonSchema;
use serde::Deserialize;
use store::fs::read::read_found;
use tempfile::TempDir;
use testing::formatters;
use testing::outcome::Failure;
use testing::plan::{Plan, Request};
use testing::runner::Setting;
use testing::step::{Exit, Step};

use super::report;
use super::test_digest::{self, Checked};
use crate::reply::Reply;
use crate::session::call::Call;
use crate::session::test_runs::{TEST_RUN, TestRun, TypeReport};
use crate::tools::change::net::{NetChanges, net_changes};
use crate::tools::change::past::id_in;
use crate::tools::change::{recorded, refuse_everything, type_check};
use crate::tools::place::project_around;
use crate::tools::{About, Effect, ToolDefinition};

const DEFAULT_HANG_SECONDS: u64 = 30;
const MAX_TYPE_ERRORS: usize = 5;
const CANCEL_GRACE: Duration = Duration::from_secs(1);

pub static TOOL: ToolDefinition<Input, Checked> =
    ToolDefinition { about: About::new(TEST_RUN, Effect::Run, DESCRIPTION), run };
const DESCRIPTION: &str = "Call it after editing: it gives the new type errors, runs only the tests that your changes reach, and \
    reports the new failures.";

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Only these files or folders, changed or not
    paths: Option<Vec<String>>,
    /// An undo id or a time: anyone's changes from then on
    since: Option<String>,
    /// Run every test
    all: Option<bool>,
    /// Run the project's formatter first
    format: Option<bool>,
    dry_run: Option<bool>,
}

/// The changes under `paths`. A named file with no recorded change counts as new.
fn changes_in(call: &Call, input: &Input) -> Result<NetChanges> {
    let mut net = net_changes(call, id_in(input.since.clone()).as_deref())?;
    if let Some(paths) = input.paths.as_ref().filter(|paths| !paths.is_empty()) {
        let search = call.search(paths, None)?;
        net.files.retain(|file| search.scope.covers(&call.resolver().found(file.path.clone())));
        let has_change = |top: &Path| net.files.iter().any(|file| file.path.starts_with(top));
        let unchanged: Vec<_> = search.scope.tops().map(|top| top.real()).filter(|top| !has_change(top)).collect();
        let is_source = type_check::is_source(call)?;
        let mut files = search.files_where(|path| is_source(path) && unchanged.iter().any(|top| path.starts_with(top)));
        files.extend(unchanged.iter().filter(|top| top.is_file()).map(|file| file.to_path_buf()));
        net.files.extend(files.into_iter().map(|path| FileChange { before: None, after: read_found(&path), path }));
    }
    Ok(net)
}

/// The project that the changes are in.
fn top_of(call: &Call, changes: &[FileChange]) -> PathBuf {
    let workspace = call.resolver().workspace();
    if let Some(checkout) = changes.first().and_then(|change| call.resolver().in_checkout_of(&change.path)) {
        return checkout.workspace().to_owned();
    }
    let own = changes
        .iter()
        .filter_map(|change| change.path.ancestors().find(|it| it.exists()))
        .find_map(|path| project_around(call, path));
    let is_in_workspace = |top: &PathBuf| {
        workspace.starts_with(top) || top.starts_with(workspace) && crate::tools::place::is_project(call, workspace)
    };
    own.map(PathBuf::from).filter(|top| !is_in_workspace(top)).unwrap_or(workspace.to_owned())
}

fn scratch_folder() -> Result<TempDir> {
    tempfile::Builder::new()
        .prefix("mcp-files-check-")
        .tempdir()
        .map_err(|error| Error::io("create", "a temporary folder", &error))
}

/// Starts the steps as one command, whose changes to files are recorded under `tool`.
fn start(call: &Call, tool: &str, steps: &[&Step], folder: &Path, top: &Path) -> Result<Arc<Session>> {
    let workspace = call.workspace();
    steps.iter().try_for_each(|step| workspace.block_list().check(&step.line(), true, call.parser()))?;
    let Some(node) = workspace.options.reaper.first() else { fail!(Unavailable, "Node was not found.") };
    let file = folder.join("steps.json");
    let written = serde_json::to_vec(steps).map_err(std::io::Error::from).and_then(|plan| std::fs::write(&file, plan));
    written.map_err(|error| Error::io("write", file.display(), &error))?;
    let arguments = [workspace.options.scripts.join("test-driver.js"), file].map(|path| path.display().to_string());
    let command = &*shorten(&listed(steps.iter().map(|step| step.line()), 1), 200).into_owned();
    let (arguments, variables, unset) = (Some(arguments.into()), vec![], vec![]);
    let launch = Launch {
        command,
        script: "",
        shell: node,
        arguments,
        cwd: top,
        variables,
        unset,
        mode: Mode::Pipe,
        saves_state: false,
    };
    let recording = call.record_command(tool, command, top);
    let session = workspace.sessions.start(launch, None)?;
    recording.into_iter().for_each(|recording| workspace.recordings.follow(&session, recording));
    Ok(session)
}

/// Waits while the call has time, and leaves some for the digest.
fn wait(call: &Call, session: &Session) -> Result<()> {
    let deadline = call.deadline.share(0.9);
    process::wait::Wait { deadline: &deadline, ..report::wait(call, Until::Exit, Duration::MAX, Mark::default()) }
        .run(session);
    if call.deadline.is_cancelled() {
        session.terminate(CANCEL_GRACE);
        return Err(Error::cancelled());
    }
    call.workspace().recordings.of(session).inspect(|recording| recording.update(session, false));
    Ok(())
}

/// Runs the project's formatters on the changed files, and says what they did.
fn format(call: &Call, changes: &[FileChange], top: &Path) -> Result<Vec<String>> {
    let files: Vec<_> = changes.iter().filter(|change| change.after.is_some()).map(|change| &*change.path).collect();
    let ((mut steps, left), folder) = (formatters::steps(&files, top), scratch_folder()?);
    let mut lines = vec![];
    if !left.is_empty() {
        lines.push(format!(
            "Not formatted, since the project has no formatter for them: {}",
            listed(left.iter().map(|it| call.resolver().show(it)), 3)
        ));
    }
    if steps.is_empty() {
        return Ok(lines);
    }
    for (index, step) in steps.iter_mut().enumerate() {
        step.folder = folder.path().join(index.to_string());
        std::fs::create_dir(&step.folder).map_err(|error| Error::io("create", "a temporary folder", &error))?;
    }
    let session = start(call, "format", &Vec::from_iter(&steps), folder.path(), top)?;
    wait(call, &session)?;
    session.terminate(CANCEL_GRACE);
    for record in call.workspace().recordings.of(&session).iter().flat_map(|recording| recording.take_untold()) {
        let ids = record.summary.iter().flatten().map(|summary| {
            format!("The formatter {}. Undo id: {}.", recorded::effects(call, &record.steps.steps), summary.id)
        });
        lines.extend(ids.chain(recorded::losses(call, &record)));
    }
    let failed = steps.iter().find(|step| step.exit() != Some(Exit::Success));
    lines.extend(failed.map(|step| {
        format!(
            "The formatter failed: {}",
            shorten(&Failure::of_output(&step.read("output"), &step.cwd, top).message, 300)
        )
    }));
    Ok(lines)
}

fn plan(call: &Call, net: NetChanges, top: &Path, is_all: bool) -> Result<Plan> {
    let (workspace, search) = (call.workspace(), call.search(&[top.display().to_string()], None)?);
    refuse_everything(&search.scope).map_err(|error| error.remark("Give paths in one project."))?;
    let hang_seconds = workspace.config.read()?["testTimeoutSeconds"].as_u64().unwrap_or(DEFAULT_HANG_SECONDS).max(1);
    let setting = Setting {
        top: top.to_owned(),
        scripts: workspace.options.scripts.clone(),
        hang_seconds,
        path: workspace.sessions.user_path(),
    };
    let (analyzer, memories) = (&call.analyzer(&search, call.deadline.share(0.5)), &workspace.test_runs.memories);
    Request {
        analyzer,
        config: &workspace.config,
        memories,
        setting,
        changes: net.files,
        changes_began: net.began,
        is_all,
    }
    .plan()
}

fn types(call: &Call, changes: &[FileChange]) -> Result<TypeReport> {
    let check = type_check::of_changes(call, changes, Need::Light, &call.deadline.share(0.4))?;
    let mut lines = vec![];
    if check.checked > 0 {
        let old = if check.old.is_empty() { String::new() } else { format!(", and {} from before", check.old.len()) };
        lines.push(format!(
            "Types: {} in {}{old}.",
            counted(check.problems.len(), "new error"),
            counted(check.checked, "file")
        ));
    }
    let problems = check.problems.iter().take(MAX_TYPE_ERRORS);
    lines.extend(
        problems.map(|it| format!("  {}:{}: {}", call.resolver().show(&it.path), it.line, shorten(&it.message, 160))),
    );
    if check.problems.len() > MAX_TYPE_ERRORS {
        lines.push("  diagnostics lists the others.".to_owned());
    }
    let notes =
        check.unchecked_remarks(call).iter().take(2).map(|remark| format!("Types: {}", shorten(remark, 200))).collect();
    Ok(TypeReport { lines, notes, has_errors: !check.problems.is_empty() })
}

fn run(call: &Call, input: Input) -> Result<Reply<Checked>> {
    call.take_turn(None, &call.deadline)?;
    let (is_all, is_dry) = (input.all == Some(true), input.dry_run == Some(true));
    let (mut net, mut opening) = (changes_in(call, &input)?, vec![]);
    if net.files.is_empty() && !is_all {
        let text = "You have changed no file, so nothing was checked and no test ran. Give paths, since or all.";
        return Ok(Reply::of(text).with(Checked::default()));
    }
    let checkout =
        |change: &FileChange| call.resolver().in_checkout_of(&change.path).map(|it| it.workspace().to_owned());
    if !call.connection.checkouts.ever_used().is_empty()
        && net.files.windows(2).any(|pair| checkout(&pair[0]) != checkout(&pair[1]))
    {
        fail!(Ambiguous, "The changes are in several checkouts. Give paths with the absolute path of one.");
    }
    let top = top_of(call, &net.files);
    if input.format == Some(true) && !is_dry {
        opening = format(call, &net.files, &top)?;
        net = changes_in(call, &input)?;
    }
    let (changes, folder) = (net.files.clone(), scratch_folder()?);
    let mut plan = plan(call, net, &top, is_all)?;
    if is_dry {
        return Ok(test_digest::of_plan(call, &plan));
    }
    plan.prepare(folder.path()).map_err(|error| Error::io("write", "the plan of the tests", &error))?;
    let steps: Vec<_> = plan.steps().collect();
    let session = (!steps.is_empty()).then(|| start(call, TEST_RUN, &steps, folder.path(), &top)).transpose()?;
    let failed = |error: Error| TypeReport {
        notes: vec![format!("Types: not checked. {}", error.cause)],
        ..TypeReport::default()
    };
    let types = types(call, &changes).unwrap_or_else(failed);
    let run = Arc::new(TestRun { plan, opening, types, is_learnt: false.into(), _folder: folder });
    if let Some(session) = &session {
        call.workspace().test_runs.add(session.pid, run.clone());
        wait(call, session)?;
    }
    Ok(test_digest::of_run(call, &run, session.as_deref()))
}
