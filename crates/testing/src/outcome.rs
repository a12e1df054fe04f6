//! What a run of tests gives, in the same form for every runner.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use project::installed::is_installed;
use project::paths::joined;
use regex::Regex;
use store::fs::paths::with_slashes;

const MAX_MESSAGE_LINES: usize = 12;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Frame {
    pub path: PathBuf,
    pub line: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Failure {
    pub message: String,
    /// The project's own, the innermost first.
    pub frames: Vec<Frame>,
    /// The names and values at the first of them.
    pub locals: Vec<(String, String)>,
}

#[derive(Clone, Debug)]
pub enum Status {
    Passed,
    Skipped,
    Failed(Failure),
    /// Its file did not load or compile, or the runner itself failed.
    NotRun(Failure),
}

#[derive(Clone, Debug)]
pub struct Outcome {
    /// The same in every run of its suite.
    pub id: String,
    /// What its trace is known by.
    pub traced_as: String,
    pub status: Status,
}

/// What ran in one file.
#[derive(Clone, Debug)]
pub enum Ran {
    /// The first lines of the functions.
    Lines(BTreeSet<usize>),
    /// Of the functions that the engine knows, those that ran.
    Names { known: BTreeSet<String>, ran: BTreeSet<String> },
}

pub type Coverage = BTreeMap<PathBuf, Ran>;

/// What one test ran, or one test file.
pub struct Trace {
    pub key: String,
    pub file: PathBuf,
    /// `None` if not all of it could be seen, as when it starts another program.
    pub coverage: Option<Coverage>,
}

#[derive(Default)]
pub struct Results {
    pub outcomes: Vec<Outcome>,
    pub traces: Vec<Trace>,
    /// What ran outside every test, or for all of them: on import, or under a cache.
    pub shared: Coverage,
    /// A test hung, so that later ones did not run.
    pub was_stopped: bool,
}

impl Outcome {
    pub fn new(id: impl Into<String>, status: Status) -> Self {
        let id = id.into();
        Self { traced_as: id.clone(), id, status }
    }
}

/// A path as it stands in a stack: plain, or as a `file:` URL.
pub fn path_in_stack(written: &str) -> PathBuf {
    let Some(url) = written.strip_prefix("file://") else { return written.into() };
    let path = percent_decode_str(url.split(['?', '#']).next().unwrap_or(url)).decode_utf8_lossy();
    if cfg!(windows) { path.trim_start_matches('/').replace('/', "\\").into() } else { (*path).into() }
}

/// The files under `top` that a text names as `path:line`, in its order. A relative path starts at `folder`.
pub fn frames_in(text: &str, folder: &Path, top: &Path) -> Vec<Frame> {
    static PLACE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"((?:file://)?[^\s():"'<>]+\.\w+)(?::|", line )(\d+)"#).expect("a valid pattern")
    });
    // The top folder's own name may hold spaces and colons.
    const TOP: &str = "\u{1}";
    let plain = percent_decode_str(text)
        .decode_utf8_lossy()
        .replace(&top.display().to_string(), TOP)
        .replace(&with_slashes(top), TOP);
    let frame = |found: regex::Captures| {
        let path = match found[1].split_once(TOP) {
            Some((_, inside)) => joined(top, inside.trim_start_matches(['/', '\\'])),
            None => joined(folder, &found[1]),
        };
        let is_own = path.strip_prefix(top).is_ok_and(|inside| !is_installed(inside)) && path.is_file();
        is_own.then_some(Frame { path, line: found[2].parse().ok()? })
    };
    let mut frames: Vec<_> = PLACE.captures_iter(&plain).filter_map(frame).collect();
    frames.dedup();
    frames
}

fn without_colours(text: &str) -> String {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| Regex::new("\u{1b}\\[[0-9;]*m").expect("a valid pattern"));
    ESCAPE.replace_all(text, "").into_owned()
}

impl Failure {
    /// From a message with a stack under it.
    pub fn of_text(text: &str, folder: &Path, top: &Path) -> Self {
        let text = without_colours(text);
        let starts_stack = |line: &&str| {
            ["at ", "goroutine ", "stack backtrace:"].iter().any(|start| line.trim_start().starts_with(start))
        };
        let lines =
            text.lines().take_while(|line| !starts_stack(line)).map(str::trim_end).filter(|line| !line.is_empty());
        let message = lines.take(MAX_MESSAGE_LINES).collect::<Vec<_>>().join("\n");
        Self { message, frames: frames_in(&text, folder, top), locals: vec![] }
    }

    /// From a program's whole output, which says what went wrong at its end.
    pub fn of_output(output: &str, folder: &Path, top: &Path) -> Self {
        let output = without_colours(output);
        let mut lines: Vec<_> = output
            .lines()
            .map(str::trim_end)
            .filter(|line| {
                line.contains(char::is_alphanumeric)
                    && !["at ", "❯ "].iter().any(|start| line.trim_start().starts_with(start))
            })
            .collect();
        lines.drain(..lines.len().saturating_sub(MAX_MESSAGE_LINES));
        let message = lines.join("\n");
        Self { frames: frames_in(&message, folder, top), message, locals: vec![] }
    }

    pub fn hung(seconds: u64, frames: Vec<Frame>) -> Self {
        Self { message: format!("It hung, and was stopped after {seconds} s."), frames, locals: vec![] }
    }
}
