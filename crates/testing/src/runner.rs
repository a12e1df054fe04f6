//! What the selection and the verdict ask of each test runner.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use ide::affected::FileChange;
use semantics::analyzer::Analyzer;
use store::fs::paths::with_slashes;

use super::graph::Graph;
use super::outcome::Results;
use super::step::Step;

/// What a run needs from the server.
#[derive(Clone)]
pub struct Setting {
    /// The workspace, or the repository.
    pub top: PathBuf,
    /// The folder of our own scripts.
    pub scripts: PathBuf,
    /// How long one test may take.
    pub hang_seconds: u64,
    /// The user's, on which runners are found.
    pub path: std::ffi::OsString,
}

/// The tests that one command runs.
pub struct Suite {
    pub root: PathBuf,
    pub runner: Box<dyn Runner>,
    pub test_files: Vec<PathBuf>,
}

impl Suite {
    /// A path as it is stored, and as a runner is given it.
    pub fn relative(&self, path: &Path) -> String {
        with_slashes(path.strip_prefix(&self.root).unwrap_or(path))
    }
}

#[derive(Default)]
pub struct Selection {
    /// The test files in which anything runs, the likeliest to fail first.
    pub files: Vec<PathBuf>,
    pub is_all: bool,
    /// Only the bodies of functions have changed, so that their users still compile.
    pub keeps_interfaces: bool,
    /// Tests of those files that do not run, by their ids.
    pub skipped_tests: BTreeSet<String>,
    /// If there are any, only the tests of these names run.
    pub names: BTreeSet<String>,
    /// The changed definitions that are known to be out of every test's reach. An empty name stands for a whole file.
    pub unreached: Vec<(PathBuf, String)>,
    /// The changed file that could not be traced, so that all of the suite runs.
    pub widened_by: Option<PathBuf>,
}

pub trait Runner: Send + Sync {
    fn name(&self) -> &str;

    /// Whether a file is source in its language.
    fn covers(&self, file: &Path) -> bool;

    /// Whether it may find tests in a file that looks as if some runner might.
    fn takes(&self, _: &Suite, _: &Path) -> bool {
        true
    }

    /// The names of the manifests and lock files that only its ecosystem reads.
    fn manifests(&self) -> &'static str {
        ""
    }

    /// Whether a comment can change what is built, as Go's directives do.
    fn heeds_comments(&self) -> bool {
        false
    }

    /// Whether its config has it find tests in prose.
    fn reads_prose(&self) -> bool {
        false
    }

    /// What the project's own way to run its tests does, and this does not.
    fn caveat(&self) -> Option<String> {
        None
    }

    /// What is loaded along with a file or a folder, though no import says so.
    fn loaded_with(&self, _: &Suite, _: &Path) -> Vec<PathBuf> {
        vec![]
    }

    /// Whether a selection's names are those of packages.
    fn picks_packages(&self) -> bool {
        false
    }

    /// For a runner whose tests are not picked by their imports.
    fn select(&self, _: &Suite, _: &Setting, _changed: &[&Path], _: &Analyzer) -> Option<Selection> {
        None
    }

    /// Leaves out more of a selection by imports, where the language lets that be done by names.
    fn narrow(&self, _: &mut Selection, _: &[&FileChange], _: &Graph, _: &Analyzer) {}

    /// `new_folder` gives each step its own. `others` are the test files under its root that are not to run.
    fn steps(
        &self,
        suite: &Suite,
        selection: &Selection,
        others: &[&Path],
        setting: &Setting,
        new_folder: &mut dyn FnMut() -> io::Result<PathBuf>,
    ) -> io::Result<Vec<Step>>;

    /// What a step has found so far.
    fn read(&self, suite: &Suite, step: &Step, setting: &Setting, results: &mut Results);
}
