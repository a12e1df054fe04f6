//! pytest, through a plug-in of ours that reports each test and what it runs.

use std::collections::{BTreeSet, HashMap};
use std::io;
use std::path::{Path, PathBuf};

use project::paths::{extension, file_name};
use project::root::has_manifest;
use serde_json::{Value, json};
use store::fs::read::read_found;

use crate::outcome::{Coverage, Failure, Frame, Outcome, Ran, Results, Status, Trace, frames_in};
use crate::runner::{Runner, Selection, Setting, Suite};
use crate::step::{PATH_SEPARATOR, Step, items, string, text};

const PLUGIN: &str = include_str!("mcp_files_pytest.py");
const CONFIGS: [&str; 8] =
    ["pytest.toml", ".pytest.toml", ".pytest.ini", "pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg", "setup.py"];

struct Pytest {
    /// Its config finds tests under other names, or in docstrings.
    has_own_rules: bool,
    reads_prose: bool,
    /// The project's own, which its config loads.
    plugins: Vec<PathBuf>,
}

pub fn may_be_test(file: &Path) -> bool {
    extension(file) == "py"
}

pub fn find(folder: &Path, top: &Path) -> Option<(PathBuf, Box<dyn Runner>)> {
    let mut above = folder.ancestors().take_while(|above| above.starts_with(top));
    let root = above.find(|above| CONFIGS.iter().any(|name| above.join(name).is_file())).unwrap_or(top);
    let configs: String = CONFIGS.iter().filter_map(|name| read_found(&root.join(name))).collect();
    let by_option = configs.split("-p").skip(1).filter_map(|rest| dotted_names(rest).next());
    let by_entry_point =
        configs.split("pytest11").skip(1).flat_map(|rest| dotted_names(rest.split("\n\n").next().unwrap_or(rest)));
    let runner = Pytest {
        has_own_rules: configs.contains("python_files") || configs.contains("--doctest"),
        reads_prose: configs.contains("--doctest-glob") || configs.contains("sybil"),
        plugins: by_option.chain(by_entry_point).flat_map(|name| modules_named(name, root, root)).collect(),
    };
    Some((root.to_owned(), Box::new(runner)))
}

fn dotted_names(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && !matches!(letter, '_' | '.')).filter(|name| !name.is_empty())
}

fn modules_named(name: &str, root: &Path, folder: &Path) -> Vec<PathBuf> {
    let module = name.trim_matches('.').replace('.', "/");
    let places = [root.join(&module), root.join("src").join(&module), folder.join(&module)];
    places
        .iter()
        .flat_map(|place| [place.with_extension("py"), place.join("__init__.py")])
        .filter(|it| it.is_file())
        .collect()
}

/// A program of the virtual environment that a project has, or that the server was started in.
pub fn environment_program(root: &Path, top: &Path, name: &str) -> Option<String> {
    // Above the workspace, an environment in the home folder or a temporary one is not this project's.
    let is_of_project =
        |folder: &&Path| folder.starts_with(top) || folder.join(".git").exists() || has_manifest(folder);
    let own = root
        .ancestors()
        .filter(is_of_project)
        .flat_map(|folder| [".venv", "venv", "env", ".pixi/envs/default"].map(|name| folder.join(name)));
    let active = ["VIRTUAL_ENV", "CONDA_PREFIX"].into_iter().filter_map(std::env::var_os).map(PathBuf::from);
    let places = [format!("bin/{name}"), format!("Scripts/{name}.exe"), format!("{name}.exe")];
    let mut programs = own.chain(active).flat_map(|folder| places.each_ref().map(|place| folder.join(place)));
    programs.find(|program| program.is_file()).map(|program| text(&program))
}

/// The programs to try, and their arguments before Python's own.
fn python(root: &Path, top: &Path) -> (Vec<String>, Vec<&'static str>) {
    let has = |name: &str| root.join(name).is_file();
    match environment_program(root, top, "python") {
        Some(own) => (vec![own], vec![]),
        // These keep a project's environment outside it.
        None if has("poetry.lock") => (vec!["poetry".to_owned()], vec!["run", "python"]),
        None if has("Pipfile.lock") => (vec!["pipenv".to_owned()], vec!["run", "python"]),
        None => {
            (if cfg!(windows) { ["python", "py"] } else { ["python3", "python"] }.map(str::to_owned).into(), vec![])
        }
    }
}

fn failure(event: &Value, step: &Step, top: &Path) -> Failure {
    if let Some(report) = event["text"].as_str() {
        let errors: Vec<_> = report.lines().filter_map(|line| line.strip_prefix("E ")).map(str::trim).collect();
        let mut failure =
            Failure::of_text(&if errors.is_empty() { report.to_owned() } else { errors.join("\n") }, &step.cwd, top);
        failure.frames = frames_in(report, &step.cwd, top).into_iter().rev().collect();
        return failure;
    }
    let frame = |it: &Value| Frame { path: string(&it[0]).into(), line: it[1].as_u64().unwrap_or(0) as usize };
    Failure {
        frames: items(&event["frames"]).map(frame).collect(),
        locals: items(&event["locals"]).map(|it| (string(&it[0]).to_owned(), string(&it[1]).to_owned())).collect(),
        ..Failure::of_text(string(&event["message"]), &step.cwd, top)
    }
}

impl Runner for Pytest {
    fn name(&self) -> &str {
        "pytest"
    }

    fn covers(&self, file: &Path) -> bool {
        matches!(extension(file), "py" | "pyi")
    }

    fn takes(&self, _: &Suite, file: &Path) -> bool {
        let name = file_name(file);
        self.has_own_rules && !matches!(name, "conftest.py" | "setup.py")
            || name.starts_with("test_")
            || name.ends_with("_test.py")
    }

    fn reads_prose(&self) -> bool {
        self.reads_prose
    }

    fn manifests(&self) -> &'static str {
        "pyproject.toml setup.cfg pytest.ini tox.ini uv.lock poetry.lock Pipfile Pipfile.lock requirements.txt"
    }

    fn loaded_with(&self, suite: &Suite, file: &Path) -> Vec<PathBuf> {
        let packages = file.ancestors().skip(1).map(|folder| folder.join("__init__.py")).take_while(|it| it.is_file());
        let folders =
            file.ancestors().skip(1).take_while(|folder| folder.starts_with(&suite.root) && self.takes(suite, file));
        let text = read_found(file).unwrap_or_default();
        let listed = text
            .split("pytest_plugins")
            .skip(1)
            .flat_map(|rest| dotted_names(rest.split([']', ')']).next().unwrap_or(rest)));
        let own = listed.flat_map(|name| modules_named(name, &suite.root, file.parent().unwrap_or(file)));
        let plugins = self.plugins.iter().filter(|_| self.takes(suite, file)).cloned().chain(own);
        packages
            .chain(folders.map(|folder| folder.join("conftest.py")).filter(|it| it.is_file()))
            .chain(plugins)
            .collect()
    }

    fn steps(
        &self,
        suite: &Suite,
        selection: &Selection,
        others: &[&Path],
        setting: &Setting,
        new_folder: &mut dyn FnMut() -> io::Result<PathBuf>,
    ) -> io::Result<Vec<Step>> {
        let folder = new_folder()?;
        let order = if selection.is_all { &[][..] } else { &selection.files };
        let plan = json!({ "top": setting.top, "order": order, "skippedFiles": others, "skippedTests": selection.skipped_tests, "hangSeconds": setting.hang_seconds });
        std::fs::write(folder.join("plan.json"), plan.to_string())?;
        std::fs::write(folder.join("mcp_files_pytest.py"), PLUGIN)?;
        let (programs, before) = python(&suite.root, &setting.top);
        let cache = format!("cache_dir={}", folder.join("cache").display());
        let own = [
            "-m",
            "pytest",
            "-p",
            "mcp_files_pytest",
            "-o",
            &cache,
            "-q",
            "--tb=short",
            "--continue-on-collection-errors",
        ];
        let mut step = Step { programs, ..Step::new(&[], before.into_iter().chain(own), &suite.root) };
        step.variables.insert("PYTHONDONTWRITEBYTECODE".to_owned(), "1".to_owned());
        step.prefixes.insert("PYTHONPATH".to_owned(), (text(&folder), PATH_SEPARATOR.to_owned()));
        Ok(vec![Step { folder, ..step }])
    }

    fn read(&self, _: &Suite, step: &Step, setting: &Setting, results: &mut Results) {
        let mut unfinished = HashMap::new();
        let all = step.events("events");
        for events in &all {
            let places: Vec<_> = events
                .iter()
                .filter_map(|event| Some((PathBuf::from(event["file"].as_str()?), event["line"].as_u64()? as usize)))
                .collect();
            let add = |coverage: &mut Coverage, indexes: &Value| {
                for (path, line) in items(indexes).filter_map(|index| places.get(index.as_u64()? as usize)) {
                    if let Ran::Lines(lines) =
                        coverage.entry(path.clone()).or_insert_with(|| Ran::Lines(BTreeSet::new()))
                    {
                        lines.insert(*line);
                    }
                }
            };
            for event in events {
                add(&mut results.shared, &event["shared"]);
                unfinished.extend(items(&event["collected"]).map(|it| (string(&it[0]), string(&it[1]))));
                let Some(id) = event["id"].as_str() else { continue };
                let status = match string(&event["status"]) {
                    "passed" => Status::Passed,
                    "skipped" => Status::Skipped,
                    "unloaded" => Status::NotRun(failure(&event["failure"], step, &setting.top)),
                    _ => Status::Failed(failure(&event["failure"], step, &setting.top)),
                };
                results.outcomes.push(Outcome::new(id, status));
                if let Some(file) = event["in"].as_str() {
                    let mut coverage = event["ran"].is_array().then(Coverage::new);
                    coverage.iter_mut().for_each(|coverage| add(coverage, &event["ran"]));
                    results.traces.push(Trace { key: id.to_owned(), file: file.into(), coverage });
                }
            }
            // A test that has started and never ended has hung, or taken Python down with it.
            let last = events.iter().rfind(|event| event["start"].is_string() || event["id"].is_string());
            if let Some((id, stack)) = last
                .and_then(|event| Some((event["start"].as_str()?, step.read(event["stack"].as_str()?))))
                .filter(|_| step.exit().is_some())
            {
                let failure = match stack.is_empty() {
                    true => Failure::of_output(
                        &format!("{}\nPython ended in this test.", step.read("output")),
                        &step.cwd,
                        &setting.top,
                    ),
                    false => Failure::hung(setting.hang_seconds, frames_in(&stack, &step.cwd, &setting.top)),
                };
                results.outcomes.push(Outcome::new(id, Status::Failed(failure)));
                results.was_stopped = true;
            }
        }
        results.traces.iter().for_each(|trace| _ = unfinished.remove(&*trace.key));
        let untraced = |(id, file): (&str, &str)| Trace { key: id.to_owned(), file: file.into(), coverage: None };
        results.traces.extend(unfinished.into_iter().map(untraced));
    }
}
