//! `cargo test`, for the packages that hold a change and those that depend on them.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use project::paths::{extension, file_name, folder_of};
use semantics::analyzer::Analyzer;
use serde_json::Value;
use store::fs::read::read_found;
use store::fs::spelling::canonical;

use crate::outcome::{Failure, Outcome, Results, Status};
use crate::runner::{Runner, Selection, Setting, Suite};
use crate::step::{HangSign, Step, items, string};

/// The test harness says this of a test after a minute, and has no other way to name one that hangs.
const LONG_RUNNING: &str = " has been running for over 60 seconds";

struct Cargo;

/// Any source file may hold tests, so a package's manifest stands for them all.
pub fn is_manifest(file: &Path) -> bool {
    file_name(file) == "Cargo.toml"
}

pub fn find(folder: &Path, top: &Path) -> Option<(PathBuf, Box<dyn Runner>)> {
    let is_workspace = |above: &&Path| {
        read_found(&above.join("Cargo.toml"))
            .is_some_and(|text| text.lines().any(|line| line.starts_with("[workspace")))
    };
    let root = folder.ancestors().take_while(|above| above.starts_with(top)).find(is_workspace).unwrap_or(folder);
    Some((root.to_owned(), Box::new(Cargo)))
}

impl Runner for Cargo {
    fn name(&self) -> &str {
        "cargo test"
    }

    fn covers(&self, file: &Path) -> bool {
        extension(file) == "rs" || file_name(file) == "Cargo.toml"
    }

    fn manifests(&self) -> &'static str {
        "Cargo.lock rust-toolchain.toml"
    }

    fn picks_packages(&self) -> bool {
        true
    }

    fn select(&self, suite: &Suite, setting: &Setting, changed: &[&Path], analyzer: &Analyzer) -> Option<Selection> {
        let mut command = Command::new("cargo");
        command
            .args(["metadata", "--no-deps", "--offline", "--format-version=1"])
            .current_dir(&suite.root)
            .env("PATH", &setting.path);
        let metadata = process::helper::run(&mut command, "", &analyzer.deadline)
            .ok()
            .and_then(|bytes| serde_json::from_slice::<Value>(&bytes).ok());
        let folder = |path: &Path| canonical(path).unwrap_or(path.to_owned());
        let packages: Vec<_> = metadata
            .iter()
            .flat_map(|it| items(&it["packages"]))
            .map(|it| (folder(folder_of(Path::new(string(&it["manifest_path"])))), it))
            .collect();
        let uses = |package: &Value, inner: &Path| {
            items(&package["dependencies"])
                .filter_map(|it| it["path"].as_str())
                .any(|path| inner.starts_with(folder(Path::new(path))))
        };
        let mut reached: Vec<&Path> = vec![];
        for &path in changed {
            let owner = packages.iter().map(|(folder, _)| &**folder).filter(|folder| path.starts_with(folder)).max();
            let is_shared = path.parent() == Some(&suite.root) && extension(path) != "rs"
                || owner.is_none() && path.starts_with(&suite.root);
            if is_shared {
                return Some(Selection::all(suite, Some(path)));
            }
            // One outside the workspace may still be in a dependency's folder.
            reached.extend(owner.into_iter().chain(
                packages.iter().filter(|(_, it)| owner.is_none() && uses(it, path)).map(|(folder, _)| &**folder),
            ));
        }
        let mut selection = Selection::default();
        while let Some(current) = reached.pop() {
            let Some((_, package)) = packages.iter().find(|(folder, _)| folder == current) else { continue };
            if selection.names.insert(string(&package["name"]).to_owned()) {
                selection.files.push(current.join("Cargo.toml"));
                reached.extend(packages.iter().filter(|(_, user)| uses(user, current)).map(|(folder, _)| &**folder));
            }
        }
        Some(selection)
    }

    fn steps(
        &self,
        suite: &Suite,
        selection: &Selection,
        _: &[&Path],
        _: &Setting,
        new_folder: &mut dyn FnMut() -> io::Result<PathBuf>,
    ) -> io::Result<Vec<Step>> {
        let packages = selection
            .names
            .iter()
            .map(|name| format!("--package={name}"))
            .chain(selection.is_all.then(|| "--workspace".to_owned()));
        let arguments = ["test", "--no-fail-fast", "--message-format=json", "--color=never"]
            .map(str::to_owned)
            .into_iter()
            .chain(packages);
        let mut step = Step::new(&["cargo"], arguments, &suite.root);
        step.variables.insert("RUST_BACKTRACE".to_owned(), "1".to_owned());
        // With one thread the harness never says that a test runs long.
        step.variables
            .extend((base::parallel::threads() == 1).then(|| ("RUST_TEST_THREADS".to_owned(), "2".to_owned())));
        Ok(vec![Step { folder: new_folder()?, hang_sign: Some(HangSign::Line(LONG_RUNNING)), ..step }])
    }

    fn read(&self, suite: &Suite, step: &Step, setting: &Setting, results: &mut Results) {
        let (output, mut program, folder) = (step.read("output"), "", &*suite.root);
        let (mut statuses, mut printed, mut section) = (vec![], BTreeMap::<String, String>::new(), None);
        for line in output.lines() {
            let id = |name: &str| format!("{program} {name}");
            if let Ok(event) = serde_json::from_str::<Value>(line).map(|it| it["message"].clone())
                && line.starts_with(r#"{"reason""#)
            {
                if event["level"] == "error" && items(&event["spans"]).next().is_some() {
                    let failure = Failure::of_text(string(&event["rendered"]), &suite.root, &setting.top);
                    results.outcomes.push(Outcome::new("the build", Status::NotRun(failure)));
                }
            } else if let Some(running) =
                line.trim_start().strip_prefix("Running ").or(line.trim_start().strip_prefix("Doc-tests "))
            {
                // As in `unittests src/lib.rs (target/debug/deps/shop-1a2b)`.
                let built = running.rsplit(['/', '\\']).next().unwrap_or(running);
                (program, section) =
                    (built.rsplit_once('-').filter(|_| running.ends_with(')')).map_or(running, |(name, _)| name), None);
            } else if let Some(name) = line.strip_prefix("---- ").and_then(|rest| rest.strip_suffix(" stdout ----")) {
                section = Some(id(name));
            } else if line == "failures:" {
                section = None;
            } else if let Some(id) = &section {
                *printed.entry(id.clone()).or_default() += &format!("{line}\n");
            } else if let Some(name) = line.strip_prefix("test ").and_then(|rest| rest.strip_suffix(LONG_RUNNING)) {
                results.outcomes.push(Outcome::new(id(name), Status::Failed(Failure::hung(60, vec![]))));
            } else if let Some((name, ending)) = line.strip_prefix("test ").and_then(|rest| rest.rsplit_once(" ... ")) {
                statuses.push((id(name.trim_end_matches(" - should panic")), ending));
            } else if line.contains("(signal: ") || line.contains("has overflowed its stack") {
                results
                    .outcomes
                    .push(Outcome::new(program, Status::NotRun(Failure::of_text(line.trim(), folder, &setting.top))));
            }
        }
        for (id, ending) in statuses {
            let status = match ending {
                "ok" => Status::Passed,
                "FAILED" => {
                    let text = printed.get(&id).map_or("", String::as_str);
                    let mut failure = Failure::of_text(text, folder, &setting.top);
                    // The line that says where it panicked is told by the frames.
                    failure.message = failure
                        .message
                        .split_once(" panicked at ")
                        .and_then(|(_, rest)| rest.split_once('\n'))
                        .map_or(&*failure.message, |(_, rest)| rest)
                        .to_owned();
                    Status::Failed(failure)
                }
                _ => Status::Skipped,
            };
            results.outcomes.push(Outcome::new(id, status));
        }
    }
}
