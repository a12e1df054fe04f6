//! What surrounds a definition: its callers, what it calls, its overrides, and the tests that reach it.

use std::collections::{BTreeSet, HashSet, VecDeque};

use base::parallel;
use base::text::words::Needle;
use index::search::ranking::is_test;
use semantics::analyzer::Analyzer;
use semantics::value::{Def, FileId, defs_of};
use store::fs::paths::Resolved;
use syntax::names::model::{Expr, Role, ScopeKind, Traits};
use syntax::outline::{Kind, Symbol};

use crate::callers::{Caller, callers_of, is_called};
use crate::overloads::{reached, symbol_of};
use crate::select::declared_at;
use crate::target::Target;

/// How many calls away a test may be.
const MAX_DEPTH: usize = 3;
const MAX_FOLLOWED_CALLERS: usize = 30;
const MAX_FOLLOWED_FILES: usize = 24;

const ENOUGH_TESTS: usize = 12;

#[derive(Default)]
pub struct Related {
    pub callers: Vec<Caller>,
    /// Of a function: where it is named and not called.
    pub uses: Vec<Caller>,
    /// Each with whether it is only one of several overloads that a call may mean.
    pub callees: Vec<(Def, bool)>,
    /// Overrides, implementations or subtypes.
    pub overrides: Vec<Def>,
    pub tests: Vec<Caller>,
    /// Some files with its name were not read.
    pub is_partial: bool,
    /// It is an operator or the like, so some of its calls do not name it and are not listed.
    pub is_called_implicitly: bool,
}

fn callees_in(analyzer: &Analyzer, file: FileId, symbol: &Symbol) -> Vec<(Def, bool)> {
    let (names, body, mut found) = (analyzer.names(file), &symbol.declaration, vec![]);
    for used in names.uses_in(body).iter().filter(|it| {
        matches!(names[it.value], Expr::Name { .. } | Expr::Member { .. }) && it.span().end != symbol.name_span.end
    }) {
        let is_invoked = is_called(analyzer.file(file), &used.span());
        let meaning = if is_invoked || analyzer.rules(file).has_implicit_this {
            analyzer.meaning(file, used.value)
        } else {
            continue;
        };
        let is_callee = |&def: &Def| {
            let is_inside = def.file == file && body.contains(&(analyzer.declaration(def).start as usize));
            let is_local = matches!(analyzer.scope_of(def).kind, ScopeKind::Block | ScopeKind::Function);
            !is_inside
                && !is_local
                && (analyzer.role(def) == Role::Function || is_invoked && analyzer.role(def) != Role::Alias)
        };
        let callees: Vec<_> = defs_of(&meaning).filter(is_callee).filter(|_| meaning.len() == 1).collect();
        let mut callees = reached(analyzer, file, &used.span(), callees);
        let is_announced = |def: Def| analyzer.declaration(def).is(Traits::PROTOTYPE) && !analyzer.is_member(def);
        if !analyzer.rules(file).has_overloads {
            callees.truncate(1);
        } else if !callees.iter().copied().all(is_announced) {
            callees.retain(|&def| !is_announced(def));
        }
        found.extend(callees.iter().map(|&def| (def, callees.len() > 1)));
    }
    found
}

/// The files with `name` that are worth resolving on the way to a test: tests, and with `goes_on` those where it stands
/// in a function whose own name is in a test. Words and outlines tell that at a fraction of the cost.
fn toward_tests(analyzer: &Analyzer, name: &str, goes_on: bool) -> HashSet<Resolved> {
    // Rust keeps tests beside the code.
    let has_tests = |path: &Resolved| is_test(path.shown()) || path.shown().ends_with(".rs");
    let is_in_tests = |name: &str| analyzer.files_containing(name).iter().any(|hit| has_tests(&hit.path));

    let (holders, needle, search) = (analyzer.files_containing(name), Needle::for_name(name), analyzer.search);
    let (tests, others): (Vec<_>, Vec<_>) = holders.iter().map(|hit| &hit.path).partition(|path| has_tests(path));
    let others = &others[..if goes_on { others.len().min(MAX_FOLLOWED_FILES) } else { 0 }];
    let users = parallel::map(others, |path| {
        let Some(source) = search.source(path, Some(&needle)) else { return BTreeSet::new() };
        let around = needle.hits(source.text.as_bytes()).flat_map(|hit| source.outline.around(hit.start));
        around
            .filter(|symbol| symbol.name != name && symbol.kind != Kind::Module)
            .map(|symbol| symbol.name.clone())
            .collect()
    });
    let onward =
        others.iter().zip(users).filter(|(_, names)| names.iter().any(|name| is_in_tests(name))).map(|(path, _)| *path);
    tests.into_iter().chain(onward).cloned().collect()
}

/// `overloads` are the symbol, with any others of its name that are meant too. `None` in a language whose scopes are not read.
pub fn related(analyzer: &Analyzer, file: FileId, symbol: &Symbol, overloads: &[&Symbol]) -> Option<Related> {
    let mut callees: Vec<_> = overloads.iter().flat_map(|it| callees_in(analyzer, file, it)).collect();
    let mut listed = BTreeSet::new();
    callees.sort_by_key(|(_, is_unsure)| *is_unsure);
    callees.retain(|(def, _)| listed.insert(*def));
    let Some(target) = Target::of(analyzer, file, overloads) else {
        let is_nameless = analyzer.names(file).is_read() && symbol.kind.is_callable();
        return is_nameless.then(|| Related { callees, is_called_implicitly: true, ..Related::default() });
    };
    let (Target { entity, main, .. }, (all, is_partial)) = (&target, callers_of(analyzer, &target, &|_| true));
    let main = *main;
    // Any use of a type or a value is what a call is to a function.
    let all = all.into_iter().map(|it| Caller { calls: it.calls || !symbol.kind.is_callable(), ..it });
    let (mut tests, callers): (Vec<_>, Vec<_>) = all.partition(|caller| caller.is_test);
    let mut overrides: Vec<_> = entity
        .declarations
        .iter()
        .copied()
        .filter(|&def| analyzer.is_member(def) && analyzer.owner_of(def) != analyzer.owner_of(main))
        .filter(|&def| (def.file, analyzer.declaration(def).span()) != (main.file, analyzer.declaration(main).span()))
        .collect();
    // Overloads do not override each other, nor do Ruby's reader and writer, which are one symbol.
    let is_beside =
        |def: Def, it: &Symbol| def.file == file && (it.parent, &it.owner) == (symbol.parent, &symbol.owner);
    overrides.retain(|&def| {
        symbol_of(analyzer, def)
            .is_none_or(|it| !is_beside(def, it) && it.name.ends_with('=') == symbol.name.ends_with('='))
    });

    overrides.extend(if analyzer.role(main) == Role::Type && target.constructed.is_none() {
        analyzer.implementers(main)
    } else {
        vec![]
    });
    // A server would take too long over the callers of every caller.
    analyzer.servers.stop_asking_about(analyzer.family(file));
    let onward = |callers: &[Caller], depth: usize, by_calls: bool| {
        let sure = callers.iter().filter(|it| !it.is_by_name && !it.is_test);
        sure.filter_map(|it| Some((it.file, it.enclosing.clone()?, it.name.clone(), depth, by_calls && it.calls)))
            .collect::<Vec<_>>()
    };
    let (mut waiting, mut seen) = (VecDeque::from(onward(&callers, 2, true)), BTreeSet::new());
    while let Some((file, span, name, depth, by_calls)) = waiting.pop_front() {
        if tests.len() >= ENOUGH_TESTS || seen.len() >= MAX_FOLLOWED_CALLERS || analyzer.deadline.is_over() {
            break;
        }
        if !seen.insert((file, span.start)) {
            continue;
        }
        // A constructor is called by its type's name.
        let caller = analyzer.file(file).symbol_named_at(&span);
        let is_constructor =
            declared_at(analyzer, file, &span).is_some_and(|def| analyzer.declaration(def).is(Traits::CONSTRUCTOR));
        let words = name.rsplit('.').take(1 + usize::from(is_constructor));
        let paths: HashSet<_> = words.flat_map(|word| toward_tests(analyzer, word, depth < MAX_DEPTH)).collect();
        let Some(caller) = caller.filter(|_| !paths.is_empty()).and_then(|it| Target::of(analyzer, file, &[it])) else {
            continue;
        };
        let further = callers_of(analyzer, &caller, &|path| paths.contains(path)).0;
        waiting.extend(if depth < MAX_DEPTH { onward(&further, depth + 1, by_calls) } else { vec![] });
        for test in further.into_iter().filter(|it| it.is_test && !it.is_by_name) {
            if !tests.iter().any(|known| known.file == test.file && known.name == test.name) {
                tests.push(Caller { through: Some(name.clone()), calls: by_calls && test.calls, ..test });
            }
        }
    }
    tests.sort_by_key(|test| (test.is_by_name, !test.calls));
    let (callers, uses) = callers.into_iter().partition(|it| it.calls);
    Some(Related {
        callers,
        uses,
        callees,
        overrides,
        tests,
        is_partial,
        is_called_implicitly: target.is_called_implicitly(analyzer),
    })
}
