//! Reads a package's test script: which runner it starts, and how.

use serde_json::Value;
use syntax::names::rules::lists_word;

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
/// Of scripts that run other scripts.
const MAX_DEPTH: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Vitest,
    Jest,
    Node,
}

/// One start of a runner.
pub struct Command {
    pub kind: Kind,
    pub options: Vec<String>,
    pub variables: Vec<(String, String)>,
    pub operands: Vec<String>,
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

impl Command {
    pub fn plain(kind: Kind) -> Self {
        Self { kind, options: vec![], variables: vec![], operands: vec![] }
    }

    pub fn read(words: &[String]) -> Option<Self> {
        let (at, kind) = kind_in(words)?;
        let mut command = Self::plain(kind);
        command.variables = words[..at]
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
        command
            .variables
            .extend((!node_options.is_empty()).then(|| ("NODE_OPTIONS".to_owned(), node_options.join(" "))));
        command.options.extend((words[at] == "tsx").then(|| "--import=tsx".to_owned()));
        let mut rest = words[at + 1..].iter();
        while let Some(word) = rest.next() {
            let is_dropped = DROPPED_OPTIONS.iter().any(|start| word.starts_with(start));
            let has_value =
                lists_word(VALUED_OPTIONS, word) || is_dropped && word.contains("eporter") && !word.contains('=');
            let with_value = [Some(word), has_value.then(|| rest.next()).flatten()].into_iter().flatten().cloned();
            match word.starts_with('-') {
                _ if is_dropped || word == "--test" => {}
                true => command.options.extend(with_value),
                false => command.operands.push(word.clone()),
            }
        }
        Some(command)
    }
}

/// The words of each command of a script, with those of the scripts that it runs in their places.
pub fn commands_of(scripts: &Value, name: &str) -> Vec<Vec<String>> {
    expanded(scripts, name, MAX_DEPTH)
}

fn expanded(scripts: &Value, name: &str, depth: usize) -> Vec<Vec<String>> {
    let lines = [&format!("pre{name}"), name].map(|name| scripts[name].as_str().unwrap_or(""));
    let commands = lines
        .iter()
        .flat_map(|line| line.split(['&', ';', '|']))
        .filter_map(shlex::split)
        .filter(|words| !words.is_empty());
    let expand = |words: Vec<String>| {
        let runs_scripts = lists_word("npm pnpm yarn bun run-s run-p npm-run-all", &words[0]) && depth > 0;
        let is_named = |script: &&String| {
            words[1..]
                .iter()
                .any(|word| word == *script || word.strip_suffix('*').is_some_and(|start| script.starts_with(start)))
        };
        let inner: Vec<_> = scripts
            .as_object()
            .into_iter()
            .flat_map(|all| all.keys())
            .filter(is_named)
            .filter(|it| runs_scripts && *it != name)
            .collect();
        if inner.is_empty() {
            vec![words]
        } else {
            inner.into_iter().flat_map(|it| expanded(scripts, it, depth - 1)).collect()
        }
    };
    commands.flat_map(expand).collect()
}
