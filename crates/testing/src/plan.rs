//! From some changes to the steps that run their tests.

use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use base::error::Result;
use ide::affected::FileChange;
use project::paths::file_name;
use semantics::analyzer::Analyzer;
use store::fs::config::Config;
use syntax::names::rules::lists_word;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::graph::Graph;
use super::impact::{Impact, may_be_read};
use super::memory::{Memories, file_hash};
use super::runner::{Selection, Setting, Suite};
use super::runners;
use super::selection::Selector;
use super::step::Step;

/// One suite's part in a run.
pub struct Part {
    pub suite: Suite,
    pub selection: Selection,
    pub steps: Vec<Step>,
    /// Digests of all its source, before the changes and after them.
    pub(super) sources: [u64; 2],
    /// The changed functions in its language.
    pub(super) functions: Vec<(PathBuf, String)>,
}

pub struct Plan {
    /// The suites that the changes are near, whether or not any of their tests run.
    pub parts: Vec<Part>,
    /// How many other suites there are.
    pub other_suites: usize,
    /// The changed source files that no suite is for.
    pub untested: Vec<PathBuf>,
    pub setting: Setting,
    /// Those of every suite.
    test_files: Vec<PathBuf>,
    pub(super) changes: Vec<FileChange>,
    /// When the first change was made, and when this was planned, in milliseconds since 1970.
    pub(super) changes_began: u64,
    pub(super) time: u64,
}

pub struct Request<'a> {
    pub analyzer: &'a Analyzer<'a>,
    pub config: &'a Config,
    pub memories: &'a Memories,
    pub setting: Setting,
    pub changes: Vec<FileChange>,
    pub changes_began: u64,
    pub is_all: bool,
}

/// Of the files that a runner covers, before the changes and after.
fn source_digests(suite: &Suite, files: &[PathBuf], changes: &[FileChange]) -> [u64; 2] {
    let digest = |path: &Path, hash: u64| xxh3_64_with_seed(path.as_os_str().as_encoded_bytes(), hash);
    let own: Vec<_> =
        files.iter().filter(|path| suite.runner.covers(path) && changes.iter().all(|it| it.path != **path)).collect();
    let unchanged =
        base::parallel::map(&own, |path| digest(path, file_hash(path))).into_iter().fold(0, u64::wrapping_add);
    let side = |text: fn(&FileChange) -> &Option<String>| {
        let covered = changes.iter().filter(|it| suite.runner.covers(&it.path));
        let digests =
            covered.filter_map(|it| Some(digest(&it.path, xxh3_64_with_seed(text(it).as_ref()?.as_bytes(), 0))));
        digests.fold(unchanged, u64::wrapping_add)
    };
    [side(|it| &it.before), side(|it| &it.after)]
}

impl Request<'_> {
    pub fn plan(self) -> Result<Plan> {
        let Self { analyzer, changes, setting, .. } = &self;
        let files = analyzer.files_where(|_| true);
        let suites = runners::find_suites(&files, self.config, setting)?;
        let is_own = |suite: &Suite, path: &Path| {
            suite.runner.covers(path) || lists_word(suite.runner.manifests(), file_name(path))
        };
        let selections: Vec<_> = (suites.iter())
            .map(|suite| {
                let is_foreign = |path: &Path| {
                    !is_own(suite, path)
                        && suites.iter().any(|other| is_own(other, path) && path.starts_with(&other.root))
                };
                self.select(suite, &changes.iter().filter(|it| !is_foreign(&it.path)).collect::<Vec<_>>())
            })
            .collect();
        let test_files = suites.iter().flat_map(|suite| suite.test_files.clone()).collect();
        let (mut parts, count) = (vec![], suites.len());
        let has_suite = |path: &Path| {
            suites
                .iter()
                .zip(&selections)
                .any(|(suite, it)| suite.runner.covers(path) && (path.starts_with(&suite.root) || !it.files.is_empty()))
        };
        let is_code = |path: &&PathBuf| {
            syntax::language::Language::for_path(path).is_some_and(|it| it.is_code()) && path.exists()
        };
        let untested =
            changes.iter().map(|it| &it.path).filter(is_code).filter(|path| !has_suite(path)).cloned().collect();
        for (suite, selection) in suites.into_iter().zip(selections) {
            let own = changes.iter().filter(|it| suite.runner.covers(&it.path) && !suite.test_files.contains(&it.path));
            if selection.is_all || !selection.files.is_empty() || own.clone().any(|it| it.path.starts_with(&suite.root))
            {
                let functions = own
                    .map(|it| Impact::of(analyzer, it))
                    .flat_map(|it| it.functions.into_iter().map(move |name| (it.path.clone(), name)))
                    .collect();
                parts.push(Part {
                    sources: source_digests(&suite, &files, changes),
                    functions,
                    suite,
                    selection,
                    steps: vec![],
                });
            }
        }
        let time = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_millis() as u64);
        Ok(Plan {
            other_suites: count - parts.len(),
            parts,
            untested,
            test_files,
            setting: self.setting,
            changes: self.changes,
            changes_began: self.changes_began,
            time,
        })
    }

    fn select(&self, suite: &Suite, changes: &[&FileChange]) -> Selection {
        let analyzer = self.analyzer;
        if self.is_all {
            return Selection::all(suite, None);
        }
        let matters = |path: &&Path| suite.runner.covers(path) || may_be_read(analyzer, path, suite);
        let changed: Vec<_> = changes.iter().map(|it| &*it.path).filter(matters).collect();
        if changed.is_empty() {
            return Selection::default();
        }
        suite.runner.select(suite, &self.setting, &changed, analyzer).unwrap_or_else(|| {
            let graph = Graph::of(analyzer, &suite.test_files, |path| suite.runner.loaded_with(suite, path));
            Selector { analyzer, suite, graph: &graph, memory: &self.memories.load(suite) }.select(changes)
        })
    }
}

impl Plan {
    /// Gives each part its steps, with their files in `folder`.
    pub fn prepare(&mut self, folder: &Path) -> io::Result<()> {
        let mut count = 0;
        let mut new_folder = || {
            count += 1;
            std::fs::create_dir(folder.join(count.to_string())).map(|()| folder.join(count.to_string()))
        };
        for Part { suite, selection, steps, .. } in
            self.parts.iter_mut().filter(|it| it.selection.is_all || !it.selection.files.is_empty())
        {
            let chosen: std::collections::HashSet<_> = selection.files.iter().collect();
            let others: Vec<_> = self
                .test_files
                .iter()
                .filter(|file| file.starts_with(&suite.root) && !chosen.contains(file))
                .map(PathBuf::as_path)
                .collect();
            *steps = suite.runner.steps(suite, selection, &others, &self.setting, &mut new_folder)?;
        }
        Ok(())
    }

    pub fn has_changes(&self) -> bool {
        !self.changes.is_empty()
    }

    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.parts.iter().flat_map(|part| &part.steps)
    }
}
