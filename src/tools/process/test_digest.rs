//! A check of changes in words, within a size that a model reads at no cost.

use std::path::PathBuf;
use std::sync::atomic::Ordering;

use base::text::reply::{counted, length, listed, shorten};
use base::text::secrets::mask_text;
use process::session::Session;
use schemars::JsonSchema;
use serde::Serialize;
use store::fs::read::read_found;
use testing::outcome::Frame;
use testing::plan::{Part, Plan};
use testing::verdict::{FailureGroup, Verdict};

use crate::reply::{Reply, marked};
use crate::session::call::Call;
use crate::session::test_runs::TestRun;

/// Of 3,000, less what `read_output` puts around it.
const MAX_CHARACTERS: usize = 2800;
const MAX_FRAMES: usize = 3;
const MAX_MESSAGE_CHARACTERS: usize = 420;
const MAX_SUITES: usize = 6;
/// For the line that names the failures which did not fit.
const REST_CHARACTERS: usize = 260;

#[derive(Serialize, JsonSchema)]
struct NewFailure {
    tests: Vec<String>,
    message: String,
    /// The project's own, as path:line, the innermost first
    frames: Vec<String>,
    /// At the first of them, as name = value
    locals: Vec<String>,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Checked {
    /// Some test passed, none newly failed, the run is over, and there is no new type error
    ok: bool,
    /// Of the command that runs the tests
    #[serde(skip_serializing_if = "Option::is_none")]
    pid: Option<u32>,
    running: bool,
    passed: usize,
    /// Those that failed in the same way before the changes
    failed_before: usize,
    /// One for each cause
    failures: Vec<NewFailure>,
    /// The changed definitions that no test reaches
    unreached: Vec<String>,
    /// The test files that were picked
    test_files: Vec<String>,
}

fn title(call: &Call, part: &Part) -> String {
    match call.resolver().show(&part.suite.root) {
        top if top == "." => part.suite.runner.name().to_owned(),
        folder => format!("{} in {folder}", part.suite.runner.name()),
    }
}

/// How much of its suite a part covers.
fn extent(call: &Call, Part { suite, selection, .. }: &Part, verdict: Option<&Verdict>) -> String {
    let ran = verdict.map(|it| it.ran() + it.skipped);
    match (&selection.widened_by, ran.zip(verdict.and_then(|it| it.suite_size))) {
        (Some(path), _) => {
            format!("The whole suite, since what {} affects cannot be traced.", call.resolver().show(path))
        }
        _ if selection.is_all => "The whole suite.".to_owned(),
        (_, Some((ran, size))) => {
            format!("Left out {} of its {}.", size.saturating_sub(ran), counted(size.max(ran), "test"))
        }
        _ if suite.runner.picks_packages() => format!("Of {}.", listed(&selection.names, 4)),
        _ => {
            let by_name =
                if selection.names.is_empty() { "" } else { ", and in them the tests that name what changed" };
            format!("{} of its {}{by_name}.", selection.files.len(), counted(suite.test_files.len(), "test file"))
        }
    }
}

fn summary(call: &Call, part: &Part, verdict: &Verdict, is_running: bool) -> String {
    let counts = [
        (verdict.new_failures(), "failed"),
        (verdict.passed, "passed"),
        (verdict.old_failures, "failed as before the change"),
        (verdict.skipped, "skipped"),
    ];
    let counts: Vec<_> =
        counts.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{count} {what}")).collect();
    let unloaded =
        if verdict.groups.iter().any(|group| group.did_not_run) { " Some or all of it could not run." } else { "" };
    let outcome = match counts.join(", ") {
        _ if part.steps.is_empty() => {
            return format!("{}: no test reaches the change, so none ran.", title(call, part));
        }
        counts if is_running => format!("{} so far", if counts.is_empty() { "no result" } else { &counts }),
        counts if verdict.ran() == 0 => format!("no test ran{}{counts}", if counts.is_empty() { "" } else { ", " }),
        counts => counts,
    };
    let stopped = if verdict.was_stopped { " It was stopped, so the other tests did not run." } else { "" };
    let extent = if is_running || verdict.was_stopped || !unloaded.is_empty() {
        extent(call, part, None)
    } else {
        extent(call, part, Some(verdict))
    };
    format!("{}: {outcome}.{unloaded}{stopped} {extent}", title(call, part))
}

fn place(call: &Call, frame: &Frame) -> String {
    format!("{}:{}", call.resolver().show(&frame.path), frame.line)
}

fn describe(call: &Call, FailureGroup { tests, failure, did_not_run, .. }: &FailureGroup, top: &str) -> String {
    let names = listed(tests.iter().map(|test| shorten(test, 110)), 2);
    let mut lines = vec![format!("{} {names}", if *did_not_run { "CANNOT RUN" } else { "FAILED" })];
    lines.extend(
        shorten(&failure.message.replace(top, ""), MAX_MESSAGE_CHARACTERS).lines().map(|line| format!("  {line}")),
    );
    // The innermost frames, and the test's own.
    let is_shown = |index: usize| index + 1 < MAX_FRAMES || index + 1 == failure.frames.len();
    for (index, frame) in failure.frames.iter().enumerate().filter(|(index, _)| is_shown(*index)) {
        let text = call.resolver().allows(&frame.path).then(|| read_found(&frame.path)).flatten().unwrap_or_default();
        let code = text.lines().nth(frame.line.saturating_sub(1)).unwrap_or("").trim();
        lines.push(format!("  {}: {}", place(call, frame), shorten(code, 100)));
        if index == 0 && !failure.locals.is_empty() {
            lines.push(format!("    {}", shorten(&locals(failure).join(", "), 260)));
        }
    }
    mask_text(&lines.join("\n"))
}

fn locals(failure: &testing::outcome::Failure) -> Vec<String> {
    failure.locals.iter().map(|(name, value)| mask_text(&format!("{name}={value}"))).collect()
}

fn definition(call: &Call, (path, name): &(PathBuf, String)) -> String {
    format!("{} {name}", call.resolver().show(path)).trim_end().to_owned()
}

fn test_files(call: &Call, plan: &Plan) -> Vec<String> {
    plan.parts.iter().flat_map(|part| &part.selection.files).map(|file| call.resolver().show(file)).collect()
}

fn coverage_notes(call: &Call, plan: &Plan, unreached: &[String]) -> Vec<String> {
    let mut notes = vec![];
    if !unreached.is_empty() {
        notes.push(format!("No test reaches: {}", shorten(&listed(unreached, 6), 300)));
    }
    if !plan.untested.is_empty() {
        let files = listed(plan.untested.iter().map(|it| call.resolver().show(it)), 3);
        notes.push(format!("No tests were found for {files}. testRunners in the config can name a runner."));
    } else if plan.parts.is_empty() {
        notes.push("No test ran: none was found that these changes could reach.".to_owned());
    }
    notes.extend(
        plan.parts.iter().find_map(|part| part.suite.runner.caveat()).map(|caveat| shorten(&caveat, 200).into_owned()),
    );
    if plan.other_suites > 0 && !plan.parts.is_empty() {
        notes.push(format!("Left out: {} that the changes do not reach.", counted(plan.other_suites, "other suite")));
    }
    notes
}

/// For a dry run.
pub fn of_plan(call: &Call, plan: &Plan) -> Reply<Checked> {
    let mut reply = Reply::new(call);
    for part in &plan.parts {
        let files =
            listed(part.selection.files.iter().map(|file| call.resolver().show(file)), 30 / plan.parts.len().min(30));
        let skipped = Some(part.selection.skipped_tests.len())
            .filter(|count| *count > 0)
            .map(|count| format!(" Of their tests, {count} would be left out."));
        reply.row(
            format!("{}: {}{}\n  {files}", title(call, part), extent(call, part, None), skipped.unwrap_or_default())
                .trim_end(),
        );
    }
    let unreached: Vec<_> =
        plan.parts.iter().flat_map(|part| &part.selection.unreached).map(|it| definition(call, it)).collect();
    reply.notes(coverage_notes(call, plan, &unreached));
    reply.note("Dry run: no test ran.");
    reply.with(Checked { unreached, test_files: test_files(call, plan), ..Checked::default() })
}

/// The digest so far, as lines.
pub fn lines(call: &Call, run: &TestRun, session: Option<&Session>) -> (Vec<String>, Checked) {
    let (plan, workspace, is_running) = (&run.plan, call.workspace(), session.is_some_and(Session::is_running));
    let learns = !is_running && !run.is_learnt.swap(true, Ordering::Relaxed);
    let verdicts = plan.verdicts(&workspace.index, &workspace.test_runs.memories, learns, &call.deadline);
    let groups: Vec<_> = verdicts.iter().flat_map(|verdict| &verdict.groups).collect();
    let unreached: Vec<_> =
        verdicts.iter().flat_map(|verdict| &verdict.unreached).map(|it| definition(call, it)).collect();
    let mut notes = coverage_notes(call, plan, &unreached);
    if groups.iter().any(|group| !group.is_known_new && !group.did_not_run) && plan.has_changes() {
        let which = if groups.iter().any(|group| group.is_known_new) { "the last of them" } else { "they" };
        notes.push(format!("Whether {which} failed before the change is not known."));
    }
    let was_cut_short =
        !is_running && plan.steps().any(|step| step.exit().is_none()) && verdicts.iter().all(|it| !it.was_stopped);
    notes.extend(was_cut_short.then(|| "The run was ended early, so not all its tests ran.".to_owned()));
    notes.extend(
        session
            .filter(|_| is_running)
            .map(|it| format!("It goes on as PID {}. read_output with timeout_ms gives this digest again.", it.pid)),
    );
    let notes: Vec<_> = run.types.notes.iter().cloned().chain(notes).map(marked).collect();

    let mut parts: Vec<_> = plan.parts.iter().zip(&verdicts).collect();
    parts.sort_by_key(|(_, verdict)| verdict.groups.is_empty());
    let mut lines = [&run.opening[..], &run.types.lines].concat();
    lines.extend(parts.iter().take(MAX_SUITES).map(|(part, verdict)| summary(call, part, verdict, is_running)));
    if let Some(more) = parts.get(MAX_SUITES..).filter(|more| !more.is_empty()) {
        let (passed, failed) =
            more.iter().fold((0, 0), |(passed, failed), (_, it)| (passed + it.passed, failed + it.new_failures()));
        lines.push(format!("In {}: {failed} failed, {passed} passed.", counted(more.len(), "more suite")));
    }
    let mut room = MAX_CHARACTERS
        .saturating_sub(lines.iter().chain(&notes).map(|line| length(line) + 1).sum::<usize>() + REST_CHARACTERS);
    let top = format!("{}{}", plan.setting.top.display(), std::path::MAIN_SEPARATOR);
    let fitting = groups.iter().map(|group| describe(call, group, &top)).map_while(|text| {
        room = room.checked_sub(length(&text) + 1)?;
        Some(text)
    });
    let fitting: Vec<_> = fitting.collect();
    let rest: Vec<_> = groups[fitting.len()..].iter().flat_map(|group| &group.tests).collect();
    lines.extend(fitting);
    if let Some(session) = session.filter(|_| !rest.is_empty()) {
        lines.push(format!(
            "Also failed: {}. read_output of PID {} with grep has the log.",
            listed(rest.iter().map(|it| shorten(it, 80)), 2),
            session.pid
        ));
    }
    lines.extend(notes);

    let failure = |FailureGroup { tests, failure, .. }: &FailureGroup| NewFailure {
        tests: tests.clone(),
        message: mask_text(&failure.message),
        frames: failure.frames.iter().map(|frame| place(call, frame)).collect(),
        locals: locals(failure),
    };
    let passed = verdicts.iter().map(|verdict| verdict.passed).sum();
    let data = Checked {
        ok: passed > 0 && groups.is_empty() && !is_running && !was_cut_short && !run.types.has_errors,
        pid: session.map(|session| session.pid),
        running: is_running,
        passed,
        failed_before: verdicts.iter().map(|verdict| verdict.old_failures).sum(),
        failures: groups.into_iter().map(failure).collect(),
        unreached,
        test_files: test_files(call, plan),
    };
    (lines, data)
}

pub fn of_run(call: &Call, run: &TestRun, session: Option<&Session>) -> Reply<Checked> {
    let (lines, data) = lines(call, run, session);
    Reply::of(lines.join("\n")).with(data)
}
