//! What a run says of the changes: which failures are new, and what no test has reached.

use std::collections::HashSet;
use std::path::PathBuf;

use base::deadline::Deadline;
use index::store::Index;

use super::memory::{Memories, Memory, Occasion, PastFailure, Unit, cause_of, file_hash, text_hash, units_in};
use super::outcome::{Failure, Outcome, Results, Status};
use super::plan::{Part, Plan};
use super::step::Exit;
use super::units::UnitReader;

/// The tests that fail with one cause.
pub struct FailureGroup {
    pub tests: Vec<String>,
    pub failure: Failure,
    /// They could not be run at all.
    pub did_not_run: bool,
    /// One of them is known to have passed before the changes.
    pub is_known_new: bool,
}

#[derive(Default)]
pub struct Verdict {
    pub passed: usize,
    pub skipped: usize,
    /// How many failed in the same way before the changes.
    pub old_failures: usize,
    pub groups: Vec<FailureGroup>,
    /// How many tests the suite has, if all its files have been run before.
    pub suite_size: Option<usize>,
    pub was_stopped: bool,
    pub unreached: Vec<(PathBuf, String)>,
}

impl Verdict {
    pub fn new_failures(&self) -> usize {
        self.groups.iter().filter(|group| !group.did_not_run).map(|group| group.tests.len()).sum()
    }

    pub fn ran(&self) -> usize {
        self.passed + self.old_failures + self.new_failures()
    }

    fn add(&mut self, test: &str, failure: &Failure, did_not_run: bool, is_known_new: bool) {
        let first_line = |failure: &Failure| {
            failure.message.lines().next().map(|line| line.split(':').next().unwrap_or(line).to_owned())
        };
        let is_alike = |group: &&mut FailureGroup| {
            let is_same_place = group.failure.frames.first() == failure.frames.first();
            let has_same_message = cause_of(&group.failure) == cause_of(failure);
            // The cases of one test fail at one line, each with values of its own.
            let is_same_kind = first_line(&group.failure) == first_line(failure) && !failure.frames.is_empty();
            group.did_not_run == did_not_run && is_same_place && (has_same_message || is_same_kind)
        };
        match self.groups.iter_mut().find(is_alike) {
            Some(group) => {
                group.tests.push(test.to_owned());
                group.is_known_new |= is_known_new;
            }
            None => self.groups.push(FailureGroup {
                tests: vec![test.to_owned()],
                failure: failure.clone(),
                did_not_run,
                is_known_new,
            }),
        }
    }
}

impl Part {
    fn results(&self, plan: &Plan) -> Results {
        let mut results = Results::default();
        for step in &self.steps {
            let known = results.outcomes.len();
            self.suite.runner.read(&self.suite, step, &plan.setting, &mut results);
            let is_explained =
                results.outcomes[known..].iter().any(|it| matches!(it.status, Status::Failed(_) | Status::NotRun(_)));
            results.was_stopped |= step.exit() == Some(Exit::Hung);
            if !is_explained && step.exit().is_some_and(|exit| exit != Exit::Success) {
                let failure = Failure::of_output(&step.read("output"), &step.cwd, &plan.setting.top);
                results.outcomes.push(Outcome::new(self.suite.runner.name(), Status::NotRun(failure)));
            }
        }
        results
    }

    /// Those of the changed functions that neither this run nor an earlier one has seen a test run.
    fn unreached(&self, results: &Results, memory: &Memory, reader: &mut UnitReader) -> Vec<(PathBuf, String)> {
        let mut unreached = self.selection.unreached.clone();
        let is_traced = results.traces.iter().all(|it| it.coverage.is_some())
            && (!results.traces.is_empty() || self.steps.is_empty() && !memory.files.is_empty());
        if is_traced
            && results.outcomes.iter().all(|it| !matches!(it.status, Status::NotRun(_)))
            && !results.was_stopped
        {
            let coverages = results.traces.iter().filter_map(|it| it.coverage.as_ref()).chain([&results.shared]);
            let ran: HashSet<_> =
                coverages.flat_map(|it| units_in(it, &self.suite, reader)).map(|it| (it.file, it.name)).collect();
            unreached = self.functions.clone();
            unreached.retain(|(path, name)| {
                path.starts_with(&self.suite.root) && !ran.contains(&(self.suite.relative(path), name.clone()))
            });
            unreached.extend(self.selection.unreached.iter().filter(|(_, name)| name.is_empty()).cloned());
        }
        unreached
    }
}

impl Plan {
    /// One for each part, as far as its steps have got. With `learns`, which is for a run that is over, it is remembered.
    pub fn verdicts(&self, index: &Index, memories: &Memories, learns: bool, deadline: &Deadline) -> Vec<Verdict> {
        let (mut now, mut before) = (UnitReader::new(index, deadline), UnitReader::new(index, deadline));
        self.changes.iter().for_each(|change| before.assume(&change.path, change.before.as_deref()));
        let verdict = |part: &Part| {
            let (results, mut memory) = (part.results(self), memories.load(&part.suite));
            let mut verdict = self.judge(part, &results, &memory, &mut before);
            let has_ended = part.steps.iter().all(|step| step.exit().is_some());
            if has_ended {
                verdict.unreached = part.unreached(&results, &memory, &mut now);
            }
            if learns && !part.steps.is_empty() && !self.has_later_edits(&results) {
                let is_whole = part.selection.is_all && has_ended && !results.was_stopped && verdict.groups.is_empty();
                let changed = self.changes.iter().map(|it| (it.path.clone(), text_hash(&it.after))).collect();
                memory.learn(
                    &results,
                    &part.suite,
                    &Occasion { time: self.time, source: part.sources[1], changed, is_whole },
                    &mut now,
                );
                memories.store(&part.suite, &memory);
            }
            let traces = memory.files.values().flat_map(|file| file.traces.values());
            let is_known = memory.files.len() * 10 >= part.suite.test_files.len() * 8 && !memory.files.is_empty();
            verdict.suite_size = is_known.then(|| traces.map(|trace| trace.tests as usize).sum());
            verdict
        };
        self.parts.iter().map(verdict).collect()
    }

    /// Whether a file that ran has changed since the run began, so that its lines are no longer those that ran.
    fn has_later_edits(&self, results: &Results) -> bool {
        let files: HashSet<_> = results
            .traces
            .iter()
            .flat_map(|it| &it.coverage)
            .chain([&results.shared])
            .flat_map(|it| it.keys())
            .collect();
        let began = std::time::UNIX_EPOCH + std::time::Duration::from_millis(self.time);
        files.iter().any(|file| file.metadata().and_then(|it| it.modified()).is_ok_and(|time| time > began))
    }

    fn judge(&self, part: &Part, results: &Results, memory: &Memory, before: &mut UnitReader) -> Verdict {
        let mut verdict = Verdict { was_stopped: results.was_stopped, ..Verdict::default() };
        let mut was_so =
            |Unit { file, name, hash }: &Unit| before.get(&part.suite.root.join(file)).hashes.get(name) == Some(hash);
        let hash_before = |path: &PathBuf| match self.changes.iter().find(|it| it.path == *path) {
            Some(change) => text_hash(&change.before),
            None => file_hash(path),
        };
        for Outcome { id, status, .. } in &results.outcomes {
            let past = memory.pasts.get(id);
            let is_known_new = past.and_then(|past| past.first_pass).is_some_and(|time| time < self.changes_began);
            match status {
                Status::Passed => verdict.passed += 1,
                Status::Skipped => verdict.skipped += 1,
                Status::NotRun(failure) => verdict.add(id, failure, true, is_known_new),
                Status::Failed(failure) => {
                    // It failed in the same way, on code that was as it was just before the changes.
                    let is_same = |old: &PastFailure| {
                        let mut ran_the_same = || {
                            old.units
                                .as_ref()
                                .is_some_and(|units| units.iter().all(|index| was_so(&memory.units[*index as usize])))
                        };
                        old.time < self.changes_began.min(self.time)
                            && old.cause == cause_of(failure)
                            && old.changed.iter().all(|(path, hash)| hash_before(path) == *hash)
                            && (old.source == part.sources[0] || ran_the_same())
                    };
                    match !self.changes.is_empty() && past.is_some_and(|past| past.failures.iter().any(is_same)) {
                        true => verdict.old_failures += 1,
                        false => verdict.add(id, failure, false, is_known_new),
                    }
                }
            }
        }
        verdict.groups.sort_by_key(|group| (!group.did_not_run, !group.is_known_new));
        verdict
    }
}
