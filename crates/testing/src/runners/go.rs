//! `go test`, through its JSON events.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use ide::affected::FileChange;
use project::go::GoModule;
use project::paths::{extension, file_name, folder_of};
use project::vfs::Vfs;
use semantics::analyzer::Analyzer;
use serde_json::Value;

use super::go_names;
use crate::graph::Graph;
use crate::outcome::{Failure, Outcome, Results, Status, frames_in};
use crate::runner::{Runner, Selection, Setting, Suite};
use crate::step::{Exit, HangSign, Step, string};

/// A longer pattern for `-run` may not fit a command line.
const MAX_PATTERN_BYTES: usize = 20_000;

struct Go(GoModule);

pub fn is_test(file: &Path) -> bool {
    let is_passed_over =
        |part: &std::ffi::OsStr| part == "testdata" || part == "vendor" || part.as_encoded_bytes().starts_with(b"_");
    file_name(file).ends_with("_test.go") && !file.iter().any(is_passed_over)
}

pub fn find(folder: &Path, _: &Path) -> Option<(PathBuf, Box<dyn Runner>)> {
    let module = GoModule::around(&Vfs::default(), folder)?;
    Some((module.folder.clone(), Box::new(Go(module))))
}

impl Runner for Go {
    fn name(&self) -> &str {
        "go test"
    }

    fn covers(&self, file: &Path) -> bool {
        extension(file) == "go"
    }

    fn manifests(&self) -> &'static str {
        "go.mod go.sum go.work"
    }

    fn heeds_comments(&self) -> bool {
        true
    }

    /// A package is its folder's files, and a test is built with the other tests there.
    fn loaded_with(&self, _: &Suite, path: &Path) -> Vec<PathBuf> {
        let is_test = |file: &Path| file_name(file).ends_with("_test.go");
        let folder = if is_test(path) { folder_of(path) } else { path };
        let files = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        files.filter(|file| self.covers(file) && (is_test(path) || !is_test(file))).collect()
    }

    fn narrow(&self, selection: &mut Selection, changes: &[&FileChange], graph: &Graph, analyzer: &Analyzer) {
        go_names::narrow(selection, changes, graph, analyzer);
    }

    fn steps(
        &self,
        suite: &Suite,
        selection: &Selection,
        _: &[&Path],
        setting: &Setting,
        new_folder: &mut dyn FnMut() -> io::Result<PathBuf>,
    ) -> io::Result<Vec<Step>> {
        let mut seen = BTreeSet::new();
        let folders = selection.files.iter().map(|file| folder_of(file)).filter(|folder| seen.insert(*folder));
        let packages: Vec<_> = if selection.is_all {
            vec!["./...".to_owned()]
        } else {
            folders.map(|it| format!("./{}", suite.relative(it))).collect()
        };
        let pattern = format!("-run=^({})$", Vec::from_iter(selection.names.iter().cloned()).join("|"));
        let pattern = Some(pattern).filter(|it| !selection.names.is_empty() && it.len() < MAX_PATTERN_BYTES);
        let arguments = ["test", "-json"].map(str::to_owned).into_iter().chain(pattern).chain(packages);
        let silence = HangSign::Silence {
            starts: r#""Action":"run""#,
            ends: r#""Action":"(pass|fail|skip)".*"Test":"#,
            seconds: setting.hang_seconds,
        };
        let mut steps = vec![Step {
            folder: new_folder()?,
            hang_sign: Some(silence),
            ..Step::new(&["go"], arguments, &suite.root)
        }];
        // An importer may have no tests.
        if !selection.is_all && !selection.keeps_interfaces {
            let nowhere = if cfg!(windows) { "NUL" } else { "/dev/null" };
            steps.push(Step {
                folder: new_folder()?,
                ..Step::new(&["go"], ["build", "-o", nowhere, "./..."], &suite.root)
            });
        }
        Ok(steps)
    }

    fn read(&self, suite: &Suite, step: &Step, setting: &Setting, results: &mut Results) {
        let (output, mut build_errors) = (step.read("output"), String::new());
        // What each test has printed, and how it has ended. A package itself has an empty name.
        let mut tests = BTreeMap::<(String, String), (String, String)>::new();
        for line in output.lines() {
            let event: Value = serde_json::from_str(line).unwrap_or_default();
            let Some(package) = event["Package"].as_str() else {
                build_errors +=
                    &if event.is_object() { string(&event["Output"]).to_owned() } else { format!("{line}\n") };
                continue;
            };
            let (printed, ending) = tests.entry((package.to_owned(), string(&event["Test"]).to_owned())).or_default();
            match string(&event["Action"]) {
                "output"
                    if !["=== ", "--- "]
                        .iter()
                        .any(|start| string(&event["Output"]).trim_start().starts_with(start)) =>
                {
                    *printed += string(&event["Output"]).trim_start_matches(' ')
                }
                action @ ("pass" | "fail" | "skip") => action.clone_into(ending),
                _ => {}
            }
        }
        if !frames_in(&build_errors, &suite.root, &setting.top).is_empty() {
            results.outcomes.push(Outcome::new(
                "the build",
                Status::NotRun(Failure::of_text(&build_errors, &suite.root, &setting.top)),
            ));
        }
        for ((package, name), (printed, ending)) in &tests {
            let folder = self.0.package(&Vfs::default(), package).unwrap_or(suite.root.clone());
            let start = if name.is_empty() { String::new() } else { format!("{name}/") };
            let inner = || {
                tests
                    .range((package.clone(), start.clone())..)
                    .take_while(|((other, test), _)| other == package && test.starts_with(&start))
                    .filter(|((_, test), _)| test != name)
            };
            // A subtest's panic is printed under its parent, and a hung test's stack under whichever ran last.
            let with_others = || {
                let around = tests.iter().filter(|((other, test), (_, ending))| {
                    other == package && test != name && (name.starts_with(&**test) || ending.is_empty())
                });
                around.fold(printed.clone(), |all, (_, (more, _))| all + more)
            };
            let status = match &**ending {
                _ if inner().any(|(_, (_, inner))| inner == ending || inner.is_empty()) => continue,
                "fail"
                    if name.is_empty()
                        && !printed.contains("[build failed]")
                        && !printed.contains("[setup failed]") =>
                {
                    Status::NotRun(Failure::of_text(printed, &folder, &setting.top))
                }
                _ if name.is_empty() => continue,
                "pass" => Status::Passed,
                "skip" => Status::Skipped,
                "" if step.exit().is_none() => continue,
                "" if step.exit() == Some(Exit::Hung) => Status::Failed(Failure::hung(
                    setting.hang_seconds,
                    frames_in(&with_others(), &folder, &setting.top),
                )),
                _ => Status::Failed(Failure::of_text(
                    &if printed.is_empty() { with_others() } else { printed.clone() },
                    &folder,
                    &setting.top,
                )),
            };
            results.outcomes.push(Outcome::new(format!("{} {name}", suite.relative(&folder)).trim(), status));
        }
    }
}
