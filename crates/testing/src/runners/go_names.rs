//! Picks Go's tests by the names that they use. Go reaches code only through a name, or through an exported method of a
//! type that some name leads to.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use base::text::terms::identifiers;
use ide::affected::FileChange;
use project::paths::file_name;
use semantics::analyzer::Analyzer;
use syntax::language::Language;
use syntax::outline::{Outline, Symbol};

use crate::graph::Graph;
use crate::runner::Selection;

/// These run for every test, with no mention.
const ALWAYS_RUN: [&str; 3] = ["init", "TestMain", "_"];

fn top_level(outline: &Outline) -> impl Iterator<Item = &Symbol> {
    outline.symbols.iter().filter(|symbol| symbol.parent.is_none())
}

/// The names through which a definition can be reached. A library may call an exported method of any value that it is given.
fn handles(symbol: &Symbol) -> impl Iterator<Item = &str> {
    std::iter::once(&*symbol.name)
        .chain(symbol.owner.as_deref().filter(|_| symbol.name.starts_with(char::is_uppercase)))
}

fn is_test(name: &str) -> bool {
    ["Test", "Example", "Fuzz"].iter().any(|start| name.starts_with(start))
}

/// The text of each function by its handles, and last all other text. `None` if it does not parse.
fn parts(
    analyzer: &Analyzer,
    change: &FileChange,
    text: &Option<String>,
) -> Option<(BTreeMap<Vec<String>, String>, String)> {
    let text = text.as_deref()?;
    let outline = analyzer.search.index.outline(Language::for_path(&change.path)?, text, None, &analyzer.deadline).ok();
    let outline = outline.filter(|outline| outline.errors.is_empty())?;
    let (mut functions, mut rest, mut copied) = (BTreeMap::<_, String>::new(), String::new(), 0);
    for symbol in top_level(&outline).filter(|symbol| symbol.kind.is_callable()) {
        rest += text.get(std::mem::replace(&mut copied, symbol.declaration.end)..symbol.full_start)?.trim();
        *functions.entry(handles(symbol).map(str::to_owned).collect()).or_default() += &text[symbol.full()];
    }
    rest += text[copied..].trim();
    Some((functions, rest))
}

/// The handles of the functions that differ. `None` if anything else does, such as a type or a constant.
fn changed_functions(analyzer: &Analyzer, change: &FileChange) -> Option<Vec<Vec<String>>> {
    let ((old, old_rest), (new, new_rest)) =
        parts(analyzer, change, &change.before).zip(parts(analyzer, change, &change.after))?;
    let without_imports = |rest: &str| {
        rest.lines().filter(|line| !line.trim_end().ends_with('"') || line.contains(['=', '_'])).collect::<String>()
    };
    let differing = old.keys().chain(new.keys()).filter(|name| old.get(*name) != new.get(*name));
    (without_imports(&old_rest) == without_imports(&new_rest))
        .then(|| differing.cloned().collect::<BTreeSet<_>>().into_iter().collect())
}

pub fn narrow(selection: &mut Selection, changes: &[&FileChange], graph: &Graph, analyzer: &Analyzer) {
    let changed = changes.iter().map(|change| Some((change, changed_functions(analyzer, change)?)));
    let Some(changed) = changed.collect::<Option<Vec<_>>>() else { return };
    let signatures = |text: &Option<String>| {
        text.iter()
            .flat_map(|text| text.lines())
            .filter(|line| line.starts_with("func") || line.starts_with(')'))
            .collect::<String>()
    };
    let is_one_line = |text: &Option<String>| {
        text.iter()
            .flat_map(|text| text.lines())
            .all(|line| !line.starts_with("func") || line.trim_end().ends_with(['{', '}']))
    };
    selection.keeps_interfaces =
        changes.iter().all(|it| signatures(&it.before) == signatures(&it.after) && is_one_line(&it.after));
    let mut users = HashMap::<&str, Vec<(&Symbol, bool, &str)>>::new();
    for file in graph.files.iter().map(|&id| analyzer.file(id)) {
        let is_in_tests = file_name(file.path.real()).ends_with("_test.go");
        for symbol in top_level(&file.outline) {
            let words: HashSet<_> = identifiers(&file.text[symbol.declaration.clone()]).map(|(_, word)| word).collect();
            words.into_iter().for_each(|word| {
                users.entry(word).or_default().push((symbol, is_in_tests, &file.text[symbol.declaration.clone()]))
            });
        }
    }
    // The tests that lead to these names. `None` if all do.
    let tests_reaching = |names: &[String]| {
        let (mut seen, mut waiting, mut tests) =
            (HashSet::new(), Vec::from_iter(names.iter().map(String::as_str)), BTreeSet::new());
        while let Some(name) = waiting.pop() {
            if ALWAYS_RUN.contains(&name) {
                return None;
            }
            for (user, is_in_tests, text) in users.get(name).filter(|_| seen.insert(name)).into_iter().flatten() {
                tests.extend((*is_in_tests && is_test(&user.name)).then(|| user.name.clone()));
                // As in `var _ Writer = (*Log)(nil)`, which runs nothing.
                waiting.extend(handles(user).filter(|handle| *handle != "_" || text.contains("_ =")));
            }
        }
        Some(tests)
    };
    // A test that starts a program may run any of the code.
    let spawns = |id: &_| {
        analyzer.file(*id).text.contains("\"os/exec\"")
            && file_name(analyzer.file(*id).path.real()).ends_with("_test.go")
    };
    let Some(mut names) =
        (if graph.files.iter().any(spawns) { tests_reaching(&["exec".to_owned()]) } else { Some(BTreeSet::new()) })
    else {
        return;
    };
    let (mut unreached, is_traceable) = (vec![], names.is_empty());
    for (change, functions) in changed {
        for handles in functions {
            let Some(tests) = tests_reaching(&handles) else { return };
            unreached.extend(
                (tests.is_empty() && is_traceable && graph.has(&change.path))
                    .then(|| (change.path.clone(), handles[0].clone())),
            );
            names.extend(tests);
        }
    }
    // With no test to run, the packages are still built.
    selection.names = if names.is_empty() { [String::new()].into() } else { names };
    selection.unreached.extend(unreached);
}
