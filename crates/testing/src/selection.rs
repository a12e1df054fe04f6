//! Picks the tests of one suite that some changes can reach: by imports at first, and by traces once there are any.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use ide::affected::FileChange;
use project::paths::{file_name, folder_of, import_word};
use semantics::analyzer::Analyzer;
use syntax::names::constructs::Mark;

use super::graph::Graph;
use super::impact::{Impact, is_named_elsewhere, may_be_read};
use super::memory::{Memory, StoredTrace, file_hash};
use super::runner::{Selection, Suite};
use super::units::{REST, UnitReader};

/// A test with one of these may run the project's code in another process.
const SPAWNING_WORDS: [&str; 8] =
    ["subprocess", "os.system", "pexpect", "child_process", "execa", "worker_threads", "Bun.spawn", "os/exec"];
/// Code with one of these may load a module that no import names.
const LOADING_WORDS: [&str; 7] =
    ["import_module", "__import__", "pkgutil", "entry_points", "runpy", "import.meta.glob", "django"];

impl Selection {
    pub(super) fn all(suite: &Suite, widened_by: Option<&Path>) -> Self {
        Self {
            files: suite.test_files.clone(),
            is_all: true,
            widened_by: widened_by.map(Path::to_owned),
            ..Self::default()
        }
    }
}

pub struct Selector<'a> {
    pub analyzer: &'a Analyzer<'a>,
    pub suite: &'a Suite,
    pub graph: &'a Graph,
    pub memory: &'a Memory,
}

/// What is to be looked for in traces.
struct Sought {
    functions: HashSet<(String, String)>,
    wide_files: HashSet<String>,
}

impl Selector<'_> {
    fn has_word(&self, file: &Path, words: &[&str]) -> bool {
        self.analyzer.load(file).is_some_and(|id| words.iter().any(|word| self.analyzer.file(id).text.contains(word)))
    }

    fn is_near(&self, path: &Path) -> bool {
        path.starts_with(&self.suite.root) || self.suite.root.starts_with(folder_of(path))
    }

    fn is_traced(&self, path: &Path) -> bool {
        let file = self.suite.relative(path);
        self.memory.units.iter().any(|unit| unit.file == file) || self.memory.shared.contains(&(file, REST.to_owned()))
    }

    /// Whether a source file that no import leads to may be loaded all the same.
    fn may_be_loaded(&self, path: &Path) -> bool {
        let loads_by_name = |id| {
            let file = self.analyzer.file(id);
            file.names.constructs.marked(Mark::ComputedImport).next().is_some()
                || LOADING_WORDS.iter().any(|word| file.text.contains(word))
        };
        let is_config = ["config", "setup", "conftest"].iter().any(|word| file_name(path).contains(word));
        self.is_near(path)
            && (is_config
                || is_named_elsewhere(self.analyzer, path, import_word(path))
                || self.graph.files.iter().copied().any(loads_by_name))
    }

    /// `changes` are those that are not another ecosystem's.
    pub fn select(&self, changes: &[&FileChange]) -> Selection {
        let Self { analyzer, suite, graph, memory } = *self;
        let is_test = |path: &Path| suite.test_files.iter().any(|test| test == path);
        let (sources, others): (Vec<&FileChange>, Vec<_>) =
            changes.iter().partition(|it| suite.runner.covers(&it.path) || graph.has(&it.path));
        let mut impacts: Vec<_> = sources.iter().map(|change| Impact::of(analyzer, change)).collect();
        impacts.retain(|impact| {
            impact.is_real()
                || is_test(&impact.path)
                || !suite.runner.covers(&impact.path)
                || suite.runner.heeds_comments()
        });
        let is_unseen =
            |impact: &&Impact| !graph.has(&impact.path) && !is_test(&impact.path) && !self.is_traced(&impact.path);
        let has_traces = suite.test_files.iter().all(|file| {
            memory.files.get(&suite.relative(file)).is_some_and(|it| it.traces.values().all(|it| it.units.is_some()))
        });
        let is_hidden = |impact: &&Impact| (impact.is_wide || !has_traces) && self.may_be_loaded(&impact.path);
        let unread =
            others.iter().map(|it| &it.path).find(|path| self.is_near(path) && may_be_read(analyzer, path, suite));
        let untraceable = unread.or(impacts.iter().filter(is_unseen).find(is_hidden).map(|impact| &impact.path));
        if untraceable.is_some() || !graph.is_whole {
            return Selection::all(suite, untraceable.map(PathBuf::as_path));
        }
        let is_shared = |impact: &Impact| {
            impact.functions.iter().any(|name| memory.shared.contains(&(suite.relative(&impact.path), name.clone())))
        };
        let wide: Vec<_> = impacts
            .iter()
            .filter(|it| it.is_wide || is_shared(it) || !suite.runner.covers(&it.path))
            .map(|it| &*it.path)
            .collect();
        // What all tests load, though none imports it, is set up by the runner.
        if let Some(path) = wide.iter().find(|path| {
            !graph.has(path) && !is_test(path) && memory.shared.contains(&(suite.relative(path), REST.to_owned()))
        }) {
            return Selection::all(suite, Some(path));
        }
        let functions =
            impacts.iter().flat_map(|it| it.functions.iter().map(|name| (suite.relative(&it.path), name.clone())));
        let sought = Sought {
            functions: functions.collect(),
            wide_files: wide.iter().map(|path| suite.relative(path)).collect(),
        };
        let mut selection = self.by_traces(&impacts, &wide, &sought);
        suite.runner.narrow(&mut selection, &sources, graph, analyzer);
        for impact in impacts.iter().filter(is_unseen).filter(|it| it.path.starts_with(&suite.root) && it.path.exists())
        {
            let names = if impact.functions.is_empty() { &[REST.to_owned()][..] } else { &impact.functions };
            selection.unreached.extend(names.iter().map(|name| (impact.path.clone(), name.clone())));
        }
        selection
    }

    fn by_traces(&self, impacts: &[Impact], wide: &[&Path], sought: &Sought) -> Selection {
        let Self { analyzer, suite, graph, memory } = *self;
        let (distances, loading_wide) =
            (graph.loading(impacts.iter().map(|it| &*it.path)), graph.loading(wide.iter().copied()));
        let spawners = graph
            .files
            .iter()
            .map(|&id| analyzer.file(id).path.real())
            .filter(|path| self.is_test_code(path) && self.has_word(path, &SPAWNING_WORDS));
        let spawning = graph.loading(spawners.filter(|_| {
            impacts.iter().any(|it| it.path.starts_with(&suite.root) && !suite.test_files.contains(&it.path))
        }));
        let mut reader = UnitReader::new(analyzer.search.index, &analyzer.deadline);
        let is_changed: Vec<_> = (memory.units.iter())
            .map(|unit| {
                sought.wide_files.contains(&unit.file)
                    || sought.functions.contains(&(unit.file.clone(), unit.name.clone()))
            })
            .collect();
        let is_stale: Vec<_> = memory
            .units
            .iter()
            .map(|unit| reader.get(&suite.root.join(&unit.file)).hashes.get(&unit.name) != Some(&unit.hash))
            .collect();
        let has =
            |trace: &StoredTrace, marks: &[bool]| trace.units.iter().flatten().any(|index| marks[*index as usize]);

        let (mut selection, mut ranked) = (Selection::default(), vec![]);
        for file in self.known_test_files() {
            let may_reach = distances.contains_key(&file) || spawning.contains_key(&file);
            let known = memory.files.get(&suite.relative(&file));
            let traces = known.into_iter().flat_map(|known| &known.traces);
            let is_hit = traces.clone().any(|(_, trace)| has(trace, &is_changed));
            let is_fresh = known.is_some_and(|known| !known.traces.is_empty() && known.hash == file_hash(&file));

            let runs_whole = loading_wide.contains_key(&file) || !is_fresh && (may_reach || is_hit);
            let runs = |trace: &StoredTrace| {
                runs_whole || has(trace, &is_changed) || may_reach && (trace.units.is_none() || has(trace, &is_stale))
            };
            let skipped: BTreeSet<_> =
                traces.clone().filter(|(_, trace)| !runs(trace)).map(|(key, _)| key.clone()).collect();
            if runs_whole || skipped.len() < traces.count() {
                selection.skipped_tests.extend(skipped);
                let is_namesake = impacts.iter().any(|it| file_name(&file).contains(import_word(&it.path)));
                ranked.push((
                    distances.get(&file) != Some(&0),
                    !is_namesake,
                    !is_hit,
                    distances.get(&file).copied().unwrap_or(usize::MAX),
                    file,
                ));
            }
        }
        ranked.sort();
        selection.files = ranked.into_iter().map(|(.., file)| file).collect();
        impacts.iter().for_each(|impact| self.see_it_load(impact, &mut selection));
        selection
    }

    /// A function that nothing calls can still keep its file from loading, so one test of the nearest importer runs.
    fn see_it_load(&self, impact: &Impact, selection: &mut Selection) {
        let loading = self.graph.loading([&*impact.path]);
        let importers = self.suite.test_files.iter().filter_map(|file| Some((loading.get(file)?, file)));
        if let Some((_, file)) =
            importers.min().filter(|_| !selection.files.iter().any(|file| loading.contains_key(file)))
        {
            let known = self.memory.files.get(&self.suite.relative(file));
            selection.skipped_tests.extend(known.into_iter().flat_map(|known| known.traces.keys().skip(1).cloned()));
            selection.files.push(file.clone());
        }
    }

    fn is_test_code(&self, path: &Path) -> bool {
        index::search::ranking::is_test(&self.suite.relative(path))
            || self.suite.test_files.iter().any(|test| test == path)
    }

    /// With those that the runner has found by rules of its own.
    fn known_test_files(&self) -> BTreeSet<PathBuf> {
        let remembered = self.memory.files.keys().map(|file| self.suite.root.join(file)).filter(|file| file.exists());
        self.suite.test_files.iter().cloned().chain(remembered).collect()
    }
}
