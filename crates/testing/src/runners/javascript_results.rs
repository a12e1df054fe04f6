//! Reads the outcomes of JavaScript's runners. A file is what is traced, so each of its tests is traced as the file.

use std::collections::HashMap;
use std::path::Path;

use serde_json::Value;

use crate::outcome::{Failure, Outcome, Results, Status, frames_in, path_in_stack};
use crate::runner::{Setting, Suite};
use crate::step::{Exit, Step, items, string};

fn outcome(suite: &Suite, file: &Path, name: &str, status: Status) -> Outcome {
    let file = suite.relative(file);
    Outcome { id: if name.is_empty() { file.clone() } else { format!("{file} > {name}") }, traced_as: file, status }
}

/// The JSON report that jest writes, and vitest after it.
pub fn of_report(suite: &Suite, step: &Step, setting: &Setting, results: &mut Results) {
    let report: Value = serde_json::from_str(&step.read("report.json")).unwrap_or_default();
    let failure = |text: &str| Failure::of_text(text, &suite.root, &setting.top);
    for file in items(&report["testResults"]) {
        let (path, mut has_failed_test) = (path_in_stack(string(&file["name"])), false);
        for test in items(&file["assertionResults"]) {
            let status = match string(&test["status"]) {
                "passed" => Status::Passed,
                "failed" => Status::Failed(failure(string(&test["failureMessages"][0]))),
                _ => Status::Skipped,
            };
            has_failed_test |= matches!(status, Status::Failed(_));
            results.outcomes.push(outcome(suite, &path, string(&test["fullName"]).trim(), status));
        }
        if file["status"] == "failed" && !has_failed_test {
            let message = string(&file["message"]).replace("● Test suite failed to run", "");
            let message = if message.trim().is_empty() { "A hook failed, outside any test." } else { &message };
            results.outcomes.push(outcome(suite, &path, "", Status::NotRun(failure(message))));
        }
    }
}

/// The lines of `js/testing/reporter.ts`.
pub fn of_node(suite: &Suite, step: &Step, setting: &Setting, results: &mut Results) {
    let (mut complaints, mut running) = (HashMap::<_, String>::new(), vec![]);
    let events = step.events("output").concat();
    for event in &events {
        let (path, name) = (path_in_stack(string(&event["file"])), string(&event["name"]));
        let place = format!("{}:{}", path.display(), event["line"]);
        if let Some(text) = event["stderr"].as_str() {
            *complaints.entry(path).or_default() += text;
        } else if let Some(name) = event["start"].as_str() {
            running.push((name, path, place));
        } else {
            running.retain(|(started, ..)| *started != name);
            // A file with no test in it, or one that crashed, is reported as a test of its own name.
            let is_file = suite.root.join(name) == path;
            let status = match string(&event["status"]) {
                "passed" => Status::Passed,
                "skipped" => Status::Skipped,
                "failed" if is_file => {
                    let complaint = complaints.get(&path).map_or(string(&event["error"]), String::as_str);
                    let frames = frames_in(complaint, &suite.root, &setting.top);
                    // Node prints the line that threw before the error itself.
                    let before_error = complaint.split_inclusive('\n').take_while(|line| {
                        !line.split(':').next().is_some_and(|kind| kind.contains("Error") && !kind.contains('('))
                    });
                    let first_error =
                        Some(before_error.map(str::len).sum()).filter(|at| *at < complaint.len()).unwrap_or(0);
                    Status::NotRun(Failure {
                        frames,
                        ..Failure::of_text(&complaint[first_error..], &suite.root, &setting.top)
                    })
                }
                "failed" => Status::Failed(Failure::of_text(
                    &format!("{}\n    at {place}", string(&event["error"])),
                    &suite.root,
                    &setting.top,
                )),
                _ => continue,
            };
            results.outcomes.push(outcome(suite, &path, if is_file { "" } else { name }, status));
        }
    }
    if let Some((name, path, place)) =
        running.last().filter(|_| step.exit() == Some(Exit::Hung) && step.read("hang").is_empty())
    {
        let failure = Failure::hung(setting.hang_seconds, frames_in(place, &suite.root, &setting.top));
        results.outcomes.push(outcome(suite, path, name, Status::Failed(failure)));
    }
}

/// The stack that `js/testing/watchdog.ts` has taken of code that never yields.
pub fn of_endless_loop(suite: &Suite, step: &Step, setting: &Setting, results: &mut Results) {
    let stack = step.read("hang");
    let frames = frames_in(&stack, &suite.root, &setting.top);
    if let Some(outermost) = frames.last().map(|frame| frame.path.clone()) {
        let functions: Vec<_> =
            stack.lines().filter_map(|line| line.split(' ').next()).filter(|name| !name.is_empty()).take(6).collect();
        let mut failure = Failure::hung(setting.hang_seconds, frames);
        failure.message += &format!(" It was in: {}", functions.join(" < "));
        results.outcomes.push(outcome(suite, &outermost, "", Status::Failed(failure)));
    }
}
