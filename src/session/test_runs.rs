//! The latest runs of `check_changes`, so that `read_output` can give their digests.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use parking_lot::Mutex;
use tempfile::TempDir;
use testing::memory::Memories;
use testing::plan::Plan;

/// The tool under whose name the files that tests write are recorded. They are no part of what is checked.
pub const TEST_RUN: &str = "check_changes";
const MAX_RUNS: usize = 8;

#[derive(Default)]
pub struct TypeReport {
    pub lines: Vec<String>,
    /// On what was not checked.
    pub notes: Vec<String>,
    pub has_errors: bool,
}

pub struct TestRun {
    pub plan: Plan,
    /// What the formatters did.
    pub opening: Vec<String>,
    pub types: TypeReport,
    /// Its results have gone into the suites' memories.
    pub is_learnt: AtomicBool,
    /// Holds the steps' files.
    pub _folder: TempDir,
}

pub struct TestRuns {
    pub memories: Memories,
    /// By their commands' PIDs, the latest last.
    runs: Mutex<Vec<(u32, Arc<TestRun>)>>,
}

impl TestRuns {
    pub fn new(cache_folder: &Path) -> Self {
        Self { memories: Memories::new(cache_folder), runs: Mutex::default() }
    }

    pub fn add(&self, pid: u32, run: Arc<TestRun>) {
        let mut runs = self.runs.lock();
        runs.retain(|(known, _)| *known != pid);
        runs.push((pid, run));
        let excess = runs.len().saturating_sub(MAX_RUNS);
        runs.drain(..excess);
    }

    pub fn get(&self, pid: u32) -> Option<Arc<TestRun>> {
        self.runs.lock().iter().find(|(known, _)| *known == pid).map(|(_, run)| run.clone())
    }

    pub fn close(&self) {
        self.runs.lock().clear();
    }
}
