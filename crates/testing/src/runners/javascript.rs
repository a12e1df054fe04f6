//! vitest, jest and `node --test`: which one a package uses, and how it is started.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use project::paths::{extension, file_name, joined};
use regex::Regex;
use serde_json::Value;
use store::fs::read::read_found;
use syntax::names::rules::lists_word;

use super::javascript_script::{Command, Kind, commands_of};
use super::{javascript_coverage, javascript_results};
use crate::outcome::Results;
use crate::runner::{Runner, Selection, Setting, Suite};
use crate::step::{HangSign, PATH_SEPARATOR, Step, text};

const ENDINGS: &str = "js jsx mjs cjs ts tsx mts cts";
/// A test script's commands with one of these change nothing that its tests depend on.
const NEEDLESS_WORDS: [&str; 10] =
    ["lint", "prettier", "biome", "--noEmit", "tsd", "standard", "echo", "knip", "attw", "coverage"];
/// The likeliest files run by themselves first, if there are more than this, so that a long run has an early answer.
const FIRST_FILES: usize = 12;
/// Windows limits a command line to 32,767 characters.
const FILES_AT_ONCE: usize = 250;

struct JavaScript {
    kind: Kind,
    /// From the package's test script, which may start the runner several times.
    commands: Vec<Command>,
    /// The other commands of that script that may matter.
    left_out: Vec<String>,
    /// The files that its configs name, which it loads before every test.
    setup_files: Vec<PathBuf>,
    /// Its config may find tests under any name.
    has_own_rules: bool,
}

fn has_test_name(file: &Path) -> bool {
    let stem = file_name(file).rsplit_once('.').map_or("", |(stem, _)| stem);
    stem == "test"
        || stem.starts_with("test-")
        || [".test", ".spec", "-test", "_test", "-spec"].iter().any(|mark| stem.ends_with(mark))
}

pub fn may_be_test(file: &Path) -> bool {
    lists_word(ENDINGS, extension(file)) && !file_name(file).contains(".d.")
}

fn is_in_tests(file: &Path) -> bool {
    file.iter().any(|part| lists_word("test tests __tests__ __test__ spec", &part.to_string_lossy()))
}

/// Whether one of a script's operands for Node, a path or a glob, names the file.
fn is_named_by(command: &Command, file: &str) -> bool {
    command.operands.iter().any(|operand| {
        let start = operand.split(['*', '{']).next().unwrap_or(operand).trim_start_matches("./");
        file.starts_with(start)
            && file.ends_with(operand.rsplit(['*', '}']).next().filter(|_| operand.contains('*')).unwrap_or(""))
    })
}

impl JavaScript {
    fn plain(kind: Kind) -> Self {
        Self { kind, commands: vec![Command::plain(kind)], left_out: vec![], setup_files: vec![], has_own_rules: false }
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
        let by_script = |(name, _): &(&String, &Value)| {
            let all = commands_of(&manifest["scripts"], name);
            let kind = all.iter().find_map(|words| Command::read(words))?.kind;
            let own = |words: &Vec<String>| Command::read(words).filter(|it| it.kind == kind);
            let may_matter = |words: &&Vec<String>| {
                own(words).is_none() && !words.iter().any(|word| NEEDLESS_WORDS.iter().any(|it| word.contains(it)))
            };
            let left_out = all.iter().filter(may_matter).map(|words| words.join(" ")).collect();
            Some(Self { commands: all.iter().filter_map(own).collect(), left_out, ..Self::plain(kind) })
        };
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
        let mut runner = scripts.iter().find_map(by_script).or_else(by_dependency)?;
        let texts = configs
            .iter()
            .filter_map(|name| read_found(&folder.join(name)))
            .chain([manifest["jest"].to_string()])
            .collect::<String>();
        let has_rules =
            ["include", "testMatch", "testRegex", "projects", "workspace"].iter().any(|word| texts.contains(word));
        runner.has_own_rules = has_rules
            || runner
                .commands
                .iter()
                .any(|it| it.options.iter().any(|option| option == "-c" || option.starts_with("--config")));
        let named = texts
            .split(['"', '\''])
            .chain(runner.commands.iter().flat_map(|it| &it.options).map(|it| it.rsplit('=').next().unwrap_or(it)));
        let files =
            named.filter(|it| !it.contains(['\n', '*'])).map(|it| joined(folder, it.trim_start_matches("<rootDir>/")));
        runner.setup_files = files.filter(|file| lists_word(ENDINGS, extension(file)) && file.is_file()).collect();
        Some(runner)
    }

    /// Its arguments for Node, up to the files.
    fn arguments(&self, command: &Command, root: &Path, folder: &Path, setting: &Setting) -> Vec<String> {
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
        before.into_iter().chain(command.options.iter().cloned()).chain(after.lines().map(str::to_owned)).collect()
    }
}

/// The nearest package above that has a runner. Without one, tests may still use Node's own.
pub fn find(folder: &Path, top: &Path) -> Option<(PathBuf, Box<dyn Runner>)> {
    let above = || folder.ancestors().take_while(|above| above.starts_with(top));
    let by_import = || {
        let files = folder.read_dir().ok()?.flatten().map(|entry| entry.path());
        let mut files = files.filter(|file| {
            may_be_test(file) && (has_test_name(file) || is_in_tests(file.strip_prefix(top).unwrap_or(file)))
        });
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
        static CALL: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?m)(^|[\s;{)])(describe|it|test)(\.\w+)*[(`]|import\.meta\.vitest").expect("a valid pattern")
        });
        let (name, is_node) = (suite.relative(file), self.kind == Kind::Node);
        let is_named = is_node && self.commands.iter().any(|command| is_named_by(command, &name));
        if !(self.has_own_rules || is_named || has_test_name(file) || is_in_tests(Path::new(&name))) {
            return false;
        }
        let text = read_found(file).unwrap_or_default();
        let is_spelled_out =
            is_node && self.commands.iter().flat_map(|it| &it.operands).any(|it| it.trim_start_matches("./") == name);
        let has_tests =
            has_test_name(file) || is_spelled_out || CALL.is_match(&text) || is_named && text.contains("node:test");
        let is_found = || {
            let is_fixture = name.split('/').any(|part| part == "fixtures");
            self.commands.iter().any(|it| it.operands.is_empty())
                && !is_fixture
                && (has_test_name(file) || text.contains("node:test"))
        };
        has_tests && if is_node { is_named || is_found() } else { !text.contains("@playwright/test") }
    }

    fn caveat(&self) -> Option<String> {
        (!self.left_out.is_empty()).then(|| format!("Not run from the test script: {}", self.left_out.join("; ")))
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
        let step = |(batch, command): (&[String], &Command)| {
            let folder = new_folder()?;
            let mut arguments = self.arguments(command, &suite.root, &folder, setting);
            arguments.extend((self.kind == Kind::Jest && !finds_them).then(|| "--runTestsByPath".to_owned()));
            let mut step = Step::new(&["node"], arguments.into_iter().chain(batch.iter().cloned()), &suite.root);
            step.variables.extend(command.variables.iter().cloned());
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
        // Node runs whatever it is given, so each file goes to one command. The others pass over what their config lacks.
        let mut runs = vec![];
        for batch in batches {
            let mut rest = batch.to_vec();
            for command in &self.commands {
                let is_own = |file: &mut String| {
                    command.operands.is_empty()
                        || is_named_by(command, &suite.relative(Path::new(file)))
                        || self.commands.len() == 1
                };
                let own: Vec<_> =
                    if self.kind == Kind::Node { rest.extract_if(.., is_own).collect() } else { rest.clone() };
                runs.extend((finds_them || !own.is_empty()).then_some((own, command)));
            }
        }
        runs.iter().map(|(files, command)| (&files[..], *command)).map(step).collect()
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
