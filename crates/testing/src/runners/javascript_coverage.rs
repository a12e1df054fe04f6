//! Turns what `js/testing/preload.ts` has seen each process run into a trace for each test file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde_json::Value;

use crate::outcome::{Coverage, Ran, Results, Trace, path_in_stack};
use crate::runner::Suite;
use crate::step::{Step, items, string};

struct Process {
    id: String,
    /// The ids of the traced processes above it.
    ancestors: Vec<String>,
    /// Under jest there is one for each test file.
    segments: Vec<Coverage>,
    /// It was not killed before it could report.
    is_whole: bool,
}

fn coverage_of(scripts: &Value) -> Coverage {
    let names = |list: &Value| items(list).map(|name| string(name).to_owned()).collect();
    let mut coverage = Coverage::new();
    for script in items(scripts) {
        add(
            &mut coverage,
            &[(
                path_in_stack(string(&script["url"])),
                Ran::Names { known: names(&script["known"]), ran: names(&script["ran"]) },
            )]
            .into(),
        );
    }
    coverage
}

fn add(to: &mut Coverage, more: &Coverage) {
    for (path, new) in more {
        match (to.get_mut(path), new) {
            (Some(Ran::Names { known, ran }), Ran::Names { known: more_known, ran: more_ran }) => {
                known.extend(more_known.iter().cloned());
                ran.extend(more_ran.iter().cloned());
            }
            _ => _ = to.insert(path.clone(), new.clone()),
        }
    }
}

fn process(events: &[Value]) -> Option<Process> {
    Some(Process {
        id: string(&events.first()?["id"]).to_owned(),
        ancestors: items(&events[0]["ancestors"]).map(|id| string(id).to_owned()).collect(),
        segments: events[1..].iter().map(|event| coverage_of(&event["scripts"])).collect(),
        is_whole: events.last()?["isLast"] == true,
    })
}

/// The step's outcomes are those of `results` from `first_outcome` on.
pub fn read(suite: &Suite, step: &Step, first_outcome: usize, results: &mut Results) {
    let files: BTreeSet<PathBuf> =
        results.outcomes[first_outcome..].iter().map(|it| suite.root.join(&it.traced_as)).collect();
    let processes: Vec<_> = step.events("trace").iter().filter_map(|events| process(events)).collect();
    let tests_in = |coverage: &Coverage| files.iter().filter(|file| coverage.contains_key(*file)).collect::<Vec<_>>();
    let tests_of = |process: &Process| process.segments.iter().flat_map(tests_in).collect::<BTreeSet<_>>();
    let (mut traces, mut untraced) = (BTreeMap::<&PathBuf, Coverage>::new(), BTreeSet::new());
    for process in &processes {
        // A program that a test starts runs for the tests of the process that started it.
        let own = tests_of(process);
        let parents = processes.iter().filter(|other| own.is_empty() && process.ancestors.contains(&other.id));
        let mut owners: Vec<_> = own.iter().copied().chain(parents.flat_map(tests_of)).collect();
        if !process.is_whole {
            untraced.extend(owners.iter().copied());
        }
        for segment in &process.segments {
            owners = Some(tests_in(segment)).filter(|tests| !tests.is_empty()).unwrap_or(owners);
            owners.iter().for_each(|file| add(traces.entry(file).or_default(), segment));
            if owners.is_empty() {
                add(&mut results.shared, segment);
            }
        }
    }
    for file in &files {
        let coverage = traces.remove(file).filter(|_| !untraced.contains(file));
        results.traces.push(Trace { key: suite.relative(file), file: file.clone(), coverage });
    }
}
