//! The runners that the user's config names, each a command with JUnit XML if it writes any.

use std::io;
use std::path::{Path, PathBuf};

use base::error::{Result, fail};
use project::paths::{file_name, folder_of};
use semantics::analyzer::Analyzer;
use serde::Deserialize;
use store::commit::path_state::tree;
use store::fs::config::Config;
use store::fs::read::read_found;

use crate::outcome::{Failure, Frame, Outcome, Results, Status};
use crate::runner::{Runner, Selection, Setting, Suite};
use crate::step::{Exit, Step};

/// `docs/checking.md` explains the fields.
#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Configured {
    #[serde(skip)]
    name: String,
    command: String,
    root_markers: Vec<String>,
    endings: Vec<String>,
    junit: Option<String>,
}

/// A suite for each outermost folder that has one of a runner's markers.
pub fn find(files: &[PathBuf], config: &Config) -> Result<Vec<Suite>> {
    let (settings, mut suites) = (config.read()?, vec![]);
    for (name, entry) in settings["testRunners"].as_object().into_iter().flatten() {
        let runner = match Configured::deserialize(entry) {
            Ok(runner) => Configured { name: name.clone(), ..runner },
            Err(error) => {
                fail!(InvalidArgument, "testRunners.{name} in {} is not valid: {error}", config.file().display())
            }
        };
        let mut roots: Vec<_> = files
            .iter()
            .filter(|file| runner.root_markers.iter().any(|it| it == file_name(file)))
            .map(|file| folder_of(file))
            .collect();
        roots.sort();
        roots.dedup_by(|inner, outer| inner.starts_with(outer));
        suites.extend(roots.into_iter().map(|root| Suite {
            root: root.to_owned(),
            runner: Box::new(runner.clone()),
            test_files: vec![],
        }));
    }
    Ok(suites)
}

/// A JVM's stack names a file without its folder, and the class with its package.
fn frames_by_class(stack: &str, root: &Path) -> Vec<Frame> {
    let frame = |line: &str| {
        let (method, place) = line.trim().strip_prefix("at ")?.strip_suffix(')')?.split_once('(')?;
        let (file, line) = place.split_once(':')?;
        let package = method.rsplitn(3, '.').nth(2).unwrap_or("").replace('.', "/");
        let mut places = ["src/main/java", "src/test/java", "src/main/kotlin", "src/test/kotlin"]
            .iter()
            .map(|it| root.join(it).join(&package).join(file));
        Some(Frame { path: places.find(|it| it.is_file())?, line: line.parse().ok()? })
    };
    stack.lines().filter_map(frame).collect()
}

fn read_junit(xml: &str, root: &Path, top: &Path) -> Vec<Outcome> {
    let Ok(document) = roxmltree::Document::parse(xml) else { return vec![] };
    let outcome = |case: roxmltree::Node| {
        let child = |names: &[&str]| case.children().find(|it| names.contains(&it.tag_name().name()));
        let status = match child(&["failure", "error"]) {
            Some(found) => {
                let (message, stack) = (found.attribute("message").unwrap_or(""), found.text().unwrap_or(""));
                let mut failure = Failure::of_text(
                    &if stack.contains(message) { stack.to_owned() } else { format!("{message}\n{stack}") },
                    root,
                    top,
                );
                failure.frames.extend(frames_by_class(stack, root));
                Status::Failed(failure)
            }
            None if child(&["skipped"]).is_some() => Status::Skipped,
            None => Status::Passed,
        };
        Outcome::new(["classname", "name"].map(|name| case.attribute(name).unwrap_or("")).join(" ").trim(), status)
    };
    document.descendants().filter(|node| node.has_tag_name("testcase")).map(outcome).collect()
}

impl Runner for Configured {
    fn name(&self) -> &str {
        &self.name
    }

    fn covers(&self, file: &Path) -> bool {
        self.endings.iter().chain(&self.root_markers).any(|ending| file_name(file).ends_with(ending))
    }

    fn select(&self, suite: &Suite, _: &Setting, changed: &[&Path], _: &Analyzer) -> Option<Selection> {
        Some(Selection { is_all: changed.iter().any(|path| path.starts_with(&suite.root)), ..Selection::default() })
    }

    fn steps(
        &self,
        suite: &Suite,
        _: &Selection,
        _: &[&Path],
        _: &Setting,
        new_folder: &mut dyn FnMut() -> io::Result<PathBuf>,
    ) -> io::Result<Vec<Step>> {
        let folder = new_folder()?;
        // Its time, by the disk's own clock, tells this run's reports from older ones.
        std::fs::write(folder.join("began"), "")?;
        Ok(vec![Step { folder, ..Step::shell_line(&self.command, &suite.root) }])
    }

    fn read(&self, suite: &Suite, step: &Step, setting: &Setting, results: &mut Results) {
        let Some(junit) = &self.junit else {
            results.outcomes.extend(step.exit().map(|exit| {
                let failure = || Status::Failed(Failure::of_output(&step.read("output"), &suite.root, &setting.top));
                Outcome::new(&self.command, if exit == Exit::Success { Status::Passed } else { failure() })
            }));
            return;
        };
        let began = step.folder.join("began").metadata().and_then(|it| it.modified()).ok();
        let place = suite.root.join(junit);
        let reports = tree(&place)
            .flatten()
            .filter(|(path, it)| it.is_file() && file_name(path).ends_with(".xml") && it.modified().ok() >= began);
        results.outcomes.extend(
            reports
                .filter_map(|(path, _)| read_found(&path))
                .flat_map(|xml| read_junit(&xml, &suite.root, &setting.top)),
        );
    }
}
