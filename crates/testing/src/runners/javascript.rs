//! vitest, jest and `node --test`: which one a package uses, and how it is started.

use std::io;
use std::path::{Path, PathBuf};

use project::paths::{extension, file_name, joined};
use serde_json::Value;
use store::fs::read::read_found;
use syntax::names::rules::lists_word;

use super::{javascript_coverage, javascript_results};
use crate::outcome::Results;
use crate::runner::{Runner, Selection, Setting, Suite};
use crate::step::{HangSign, PATH_SEPARATOR, Step, string, text};

const ENDINGS: &str = "js jsx mjs cjs ts tsx mts cts";
/// The options of a package's test script that take a value in the next word.
const VALUED_OPTIONS: &str =
    "--config -c --import --require -r --loader --experimental-loader --env-file --conditions -C --project --root
    --dir --env --environment --selectProjects --rootDir --pool --mode --testTimeout --maxWorkers --test-concurrency";
/// Those that are about watching, reporting, coverage or types, by their starts.
const DROPPED_OPTIONS: [&str; 11] = [
    "--watch",
    "--coverage",
    "--reporter",
    "--test-reporter",
    "--experimental-test-coverage",
    "--outputFile",
    "--ui",
    "--json",
    "--test-coverage",
    "--collectCoverage",
    "--typecheck",
];
/// The likeliest files run by themselves first, if there are more than this, so that a long run has an early answer.
const FIRST_FILES: usize = 12;
/// Windows limits a command line to 32,767 characters.
const FILES_AT_ONCE: usize = 250;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Vitest,
    Jest,
    Node,
}

struct JavaScript {
    kind: Kind,
    /// From the package's test script.
    options: Vec<String>,
    variables: Vec<(String, String)>,
    operands: Vec<String>,
    /// The files that its configs name, which it loads before every test.
    setup_files: Vec<PathBuf>,
}

fn has_test_name(file: &Path) -> bool {
    let stem = file_name(file).rsplit_once('.').map_or("", |(stem, _)| stem);
    stem == "test"
        || stem.starts_with("test-")
        || [".test", ".spec", "-test", "_test", "-spec"].iter().any(|mark| stem.ends_with(mark))
}

pub fn may_be_test(file: &Path) -> bool {
    let is_in_tests = file.iter().any(|part| lists_word("test tests __tests__ __test__ spec", &part.to_string_lossy()));
    lists_word(ENDINGS, extension(file)) && !file_name(file).contains(".d.") && (has_test_name(file) || is_in_tests)
}

fn kind_in(words: &[String]) -> Option<(usize, Kind)> {
    words.iter().enumerate().find_map(|(index, word)| match word.rsplit('/').next()? {
        "vitest" | "vitest.mjs" => Some((index, Kind::Vitest)),
        "jest" | "jest.js" => Some((index, Kind::Jest)),
        "node" | "tsx" if words.iter().any(|word| word == "--test") && !words.iter().any(|it| it.contains("jest")) => {
            Some((index, Kind::Node))
        }
        _ => None,
    })
}

impl JavaScript {
    fn plain(kind: Kind) -> Self {
        Self { kind, options: vec![], variables: vec![], operands: vec![], setup_files: vec![] }
    }

    fn of_command(words: &[String]) -> Option<Self> {
        let (at, kind) = kind_in(words)?;
        let mut runner = Self::plain(kind);
        runner.variables = words[..at]
            .iter()
            .filter(|it| !it.starts_with('-'))
            .filter_map(|it| it.split_once('='))
            .map(|(name, value)| (name.to_owned(), value.to_owned()))
            .collect();
        // As in `node --experimental-vm-modules node_modules/jest/bin/jest.js`.
        let node_options: Vec<_> = words[..at]
            .iter()
            .filter(|it| it.starts_with("--experimental") || it.starts_with("--no-"))
            .cloned()
            .collect();
        runner
            .variables
            .extend((!node_options.is_empty()).then(|| ("NODE_OPTIONS".to_owned(), node_options.join(" "))));
        runner.options.extend((words[at] == "tsx").then(|| "--import=tsx".to_owned()));
        let mut rest = words[at + 1..].iter();
        while let Some(word) = rest.next() {
            let is_dropped = DROPPED_OPTIONS.iter().any(|start| word.starts_with(start));
            let has_value =
                lists_word(VALUED_OPTIONS, word) || is_dropped && word.contains("eporter") && !word.contains('=');
            let with_value = [Some(word), has_value.then(|| rest.next()).flatten()].into_iter().flatten().cloned();
            match word.starts_with('-') {
                _ if is_dropped || word == "--test" => {}
                true => runner.options.extend(with_value),
                false => runner.operands.push(word.clone()),
            }
        }
        Some(runner)
    }

    fn of_package(folder: &Path) -> Option<Self> {
        let manifest: Value = serde_json::from_str(&read_found(&folder.join("package.json"))?).ok()?;
        let mut scripts: Vec<_> = manifest["scripts"]
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(name, _)| name.starts_with("test") || *name == "unit")
            .collect();
        scripts.sort_by_key(|(name, _)| (*name != "test", !name.contains("unit")));
        let commands =
            scripts.iter().flat_map(|(_, line)| string(line).split(['&', ';', '|'])).filter_map(shlex::split);
        let names = folder
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.file_name().to_string_lossy().into_owned());
        let configs: Vec<_> = names
            .filter(|name| ["vitest.", "vite.config", "jest.config"].iter().any(|start| name.starts_with(start)))
            .collect();
        let uses = |name: &str| {
            configs.iter().any(|config| config.starts_with(name))
                || ["devDependencies", "dependencies"].iter().any(|list| manifest[list].get(name).is_some())
        };
        let by_dependency = || {
            [("vitest", Kind::Vitest), ("jest", Kind::Jest)]
                .into_iter()
                .find(|(name, _)| uses(name))
                .map(|(_, kind)| Self::plain(kind))
        };
        let mut runner = commands.into_iter().find_map(|words| Self::of_command(&words)).or_else(by_dependency)?;
        let texts = configs
            .iter()
            .filter_map(|name| read_found(&folder.join(name)))
            .chain([manifest["jest"].to_string()])
            .collect::<String>();
        let named = texts.split(['"', '\'']).chain(runner.options.iter().map(|it| it.rsplit('=').next().unwrap_or(it)));
        let files =
            named.filter(|it| !it.contains(['\n', '*'])).map(|it| joined(folder, it.trim_start_matches("<rootDir>/")));
        runner.setup_files = files.filter(|file| lists_word(ENDINGS, extension(file)) && file.is_file()).collect();
        Some(runner)
    }

    /// Its arguments for Node, up to the files.
    fn arguments(&self, root: &Path, folder: &Path, setting: &Setting) -> Vec<String> {
        let installed = |script: &str| {
            let mut places = root.ancestors().map(|above| above.join("node_modules").join(script));
            text(&places.find(|file| file.is_file()).unwrap_or_else(|| root.join("node_modules").join(script)))
        };
        let report = text(&folder.join("report.json"));
        let (before, after) = match self.kind {
            Kind::Vitest => (
                vec![installed("vitest/vitest.mjs"), "run".to_owned()],
                format!(
                    "--reporter=dot\n--reporter=json\n--outputFile.json={report}\n--passWithNoTests\n--coverage.enabled=false"
                ),
            ),
            Kind::Jest => (
                vec![installed("jest/bin/jest.js")],
                format!("--json\n--outputFile={report}\n--passWithNoTests\n--coverage=false\n--watchAll=false"),
            ),
            Kind::Node => {
                let reporter = text(&setting.scripts.join("test-reporter.js"));
                (
                    vec!["--test".to_owned()],
                    format!("--test-reporter={}{reporter}", if cfg!(windows) { "file:///" } else { "" }),
                )
            }
        };
        before.into_iter().chain(self.options.iter().cloned()).chain(after.lines().map(str::to_owned)).collect()
    }
}

/// The nearest package above that has a runner. Without one, tests may still use Node's own.
pub fn find(folder: &Path, top: &Path) -> Option<(PathBuf, Box<dyn Runner>)> {
    let above = || folder.ancestors().take_while(|above| above.starts_with(top));
    let by_import = || {
        let mut files = folder
            .read_dir()
            .ok()?
            .flatten()
            .map(|entry| entry.path())
            .filter(|file| lists_word(ENDINGS, extension(file)));
        files.find(|file| read_found(file).is_some_and(|text| text.contains("node:test")))?;
        Some((above().find(|it| it.join("package.json").is_file()).unwrap_or(top), JavaScript::plain(Kind::Node)))
    };
    let (root, runner) = above().find_map(|root| Some((root, JavaScript::of_package(root)?))).or_else(by_import)?;
    Some((root.to_owned(), Box::new(runner)))
}

impl Runner for JavaScript {
    fn name(&self) -> &str {
        match self.kind {
            Kind::Vitest => "vitest",
            Kind::Jest => "jest",
            Kind::Node => "node --test",
        }
    }

    fn covers(&self, file: &Path) -> bool {
        lists_word(ENDINGS, extension(file)) || matches!(extension(file), "vue" | "svelte" | "astro")
    }

    /// vitest and jest pass over a file that their config does not include. Node runs whatever it is given.
    fn takes(&self, suite: &Suite, file: &Path) -> bool {
        let text = read_found(file).unwrap_or_default();
        let has_tests = has_test_name(file)
            || ["describe(", "test(", "it(", "it.each", "test.each"].iter().any(|call| text.contains(call));
        let is_named = |operand: &String| {
            let fixed = operand.split(['*', '{']).next().unwrap_or(operand).trim_start_matches("./");
            suite.relative(file).starts_with(fixed)
                && suite
                    .relative(file)
                    .ends_with(operand.rsplit(['*', '}']).next().filter(|_| operand.contains('*')).unwrap_or(""))
        };
        let is_fixture =
            file.strip_prefix(&suite.root).is_ok_and(|inside| inside.iter().any(|part| part == "fixtures"));
        match self.kind {
            Kind::Node if self.operands.is_empty() => {
                !is_fixture && (text.contains("node:test") && has_tests || has_test_name(file))
            }
            Kind::Node => has_tests && self.operands.iter().any(is_named),
            _ => has_tests && !text.contains("@playwright/test"),
        }
    }

    fn manifests(&self) -> &'static str {
        "package.json package-lock.json pnpm-lock.yaml yarn.lock bun.lock tsconfig.json"
    }

    fn loaded_with(&self, suite: &Suite, file: &Path) -> Vec<PathBuf> {
        let mock = file.with_file_name("__mocks__").join(file_name(file));
        let snapshot = file.with_file_name("__snapshots__").join(format!("{}.snap", file_name(file)));
        let setup = self.setup_files.iter().filter(|_| suite.test_files.iter().any(|test| test == file)).cloned();
        [mock, snapshot].into_iter().filter(|it| it.is_file()).chain(setup).collect()
    }

    fn steps(
        &self,
        suite: &Suite,
        selection: &Selection,
        _: &[&Path],
        setting: &Setting,
        new_folder: &mut dyn FnMut() -> io::Result<PathBuf>,
    ) -> io::Result<Vec<Step>> {
        let files: Vec<_> = selection
            .files
            .iter()
            .map(|file| if self.kind == Kind::Vitest { suite.relative(file) } else { text(file) })
            .collect();
        let (first, rest) =
            files.split_at(if files.len() > 2 * FIRST_FILES && !selection.is_all { FIRST_FILES } else { 0 });
        // With no file named, the runner's own config finds them all.
        let finds_them = selection.is_all && self.kind != Kind::Node;
        let batches: Vec<_> = if finds_them {
            vec![&[][..]]
        } else {
            [first].into_iter().filter(|it| !it.is_empty()).chain(rest.chunks(FILES_AT_ONCE)).collect()
        };
        let mut step = |batch: &[String]| {
            let folder = new_folder()?;
            let mut arguments = self.arguments(&suite.root, &folder, setting);
            arguments.extend((self.kind == Kind::Jest && !finds_them).then(|| "--runTestsByPath".to_owned()));
            let mut step = Step::new(&["node"], arguments.into_iter().chain(batch.iter().cloned()), &suite.root);
            step.variables.extend(self.variables.iter().cloned());
            let tracing = serde_json::json!({ "folder": folder, "top": setting.top, "hangSeconds": setting.hang_seconds, "splitsAtContexts": self.kind == Kind::Jest });
            step.variables.insert("MCP_FILES_TRACING".to_owned(), tracing.to_string());
            let preload = format!("--require {}", Value::from(text(&setting.scripts.join("test-preload.js"))));
            step.prefixes.insert("NODE_OPTIONS".to_owned(), (preload, " ".to_owned()));
            // As `npm test` has it.
            let programs =
                suite.root.ancestors().map(|above| above.join("node_modules").join(".bin")).filter(|it| it.is_dir());
            let programs = std::env::join_paths(programs).unwrap_or_default().to_string_lossy().into_owned();
            step.prefixes.insert("PATH".to_owned(), (programs, PATH_SEPARATOR.to_owned()));
            let silence =
                HangSign::Silence { starts: r#"^\{"start""#, ends: r#"^\{"name""#, seconds: setting.hang_seconds + 5 };
            Ok(Step { folder, hang_sign: (self.kind == Kind::Node).then_some(silence), ..step })
        };
        batches.into_iter().map(&mut step).collect()
    }

    fn read(&self, suite: &Suite, step: &Step, setting: &Setting, results: &mut Results) {
        let known = results.outcomes.len();
        match self.kind {
            Kind::Node => javascript_results::of_node(suite, step, setting, results),
            _ => javascript_results::of_report(suite, step, setting, results),
        }
        javascript_coverage::read(suite, step, known, results);
        javascript_results::of_endless_loop(suite, step, setting, results);
    }
}
