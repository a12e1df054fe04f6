//! What surrounds a definition: its callers, what it calls, its overrides, and the tests that reach it.

use std::collections::{BTreeSet, HashSet, VecDeque};

use base::parallel;
use base::text::Span;
use base::text::words::Needle;
use index::search::ranking::{is_bundled, is_test};
use semantics::analyzer::Analyzer;
use semantics::entity::Entity;
use semantics::files::File;
use semantics::language::Features;
use semantics::occurrences::Verdict;
use semantics::value::{Def, FileId, defs_of};
use store::fs::paths::Resolved;
use syntax::names::model::{Expr, Role, ScopeKind, Traits};
use syntax::outline::{Kind, Symbol};
use syntax::references::is_call;

use crate::references::{Subject, each_use};
use crate::select::declared_at;

/// How many calls away a test may be.
const MAX_DEPTH: usize = 3;
const MAX_FOLLOWED_CALLERS: usize = 30;
const MAX_FOLLOWED_FILES: usize = 24;

const ENOUGH_TESTS: usize = 12;
const ENOUGH_USES: usize = 200;

/// A use, with the definition that it stands in.
pub struct Caller {
    pub file: FileId,
    pub offset: usize,
    /// Empty at the top level of a file.
    pub name: String,
    /// Only its spelling ties it to the symbol.
    pub is_by_name: bool,
    pub is_test: bool,
    /// For a test: the function through which it reaches the symbol, if it does not call it.
    pub through: Option<String>,
    /// Its further uses in the same definition.
    pub more_offsets: Vec<usize>,
    enclosing: Option<Span>,
    /// One of its uses there is a call. For a test, so is each step on its way to the symbol.
    pub calls: bool,
}

#[derive(Default)]
pub struct Related {
    pub callers: Vec<Caller>,
    /// Of a function: where it is named and not called.
    pub uses: Vec<Caller>,
    pub callees: Vec<Def>,
    /// Overrides, implementations or subtypes.
    pub overrides: Vec<Def>,
    pub tests: Vec<Caller>,
    /// Some files with its name were not read.
    pub is_partial: bool,
}

/// The title of the nearest `it('…')` or `test('…')` before `offset`.
fn test_title(text: &str, offset: usize) -> Option<&str> {
    text[..offset].lines().rev().find_map(|line| {
        let rest =
            ["it(", "test(", "it ", "it.", "test."].iter().find_map(|start| line.trim_start().strip_prefix(start))?;
        rest.split(['"', '\'', '`']).nth(1)
    })
}

fn is_called(file: &File, name: &Span) -> bool {
    file.names.constructs.call_at(name.end).is_some() || is_call(file.language, &file.text, name)
}

/// For a name that is known to be a function's, more than brackets make a call.
fn is_function_called(analyzer: &Analyzer, id: FileId, name: &Span) -> bool {
    let file = analyzer.file(id);
    let (before, rest) = (&file.text[..name.start], file.text[name.end..].trim_start_matches([' ', '\t']));
    let line = rest.lines().next().unwrap_or("");
    let next_word = line.split(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap_or("");
    let is_bare_call = analyzer.has_feature(id, Features::LOCALS_HIDE_METHODS) && !before.ends_with([':', '"', '\'']);
    let has_operand = !next_word.is_empty() && next_word != "as" && !file.language.is_keyword(next_word);
    let has_type_arguments = line.starts_with('[') && line.contains("](");
    let is_applied = before.ends_with('@') || ["{", ".call(", ".apply("].iter().any(|it| line.starts_with(it));
    let is_through_pointer = before.ends_with("(*") && line.starts_with(")(");
    is_bare_call || has_operand || has_type_arguments || is_applied || is_through_pointer
}

/// A symbol, and the one of its declarations that is meant.
struct Target {
    entity: Entity,
    main: Def,
}

impl Target {
    fn named_at(analyzer: &Analyzer, file: FileId, name: &Span) -> Option<Self> {
        let main = declared_at(analyzer, file, name)?;
        Some(Self { entity: analyzer.without_lookalikes(analyzer.with_shorthands(analyzer.entity(main))), main })
    }

    /// Whether a use leads only to other classes' overrides of what the target overrides, and so never to the target.
    fn is_of_sibling(&self, analyzer: &Analyzer, file: FileId, offset: usize) -> bool {
        let is_sibling = |def: Def| {
            let (above, above_it) = (analyzer.overridden(self.main), analyzer.overridden(def));
            def != self.main
                && !above.contains(&def)
                && !above_it.contains(&self.main)
                && analyzer.owner_of(def) != analyzer.owner_of(self.main)
                && above.iter().any(|shared| above_it.contains(shared))
        };
        self.entity.declarations.len() > 2
            && analyzer.names(file).use_at(offset).is_some_and(|used| {
                let defs: Vec<_> = defs_of(&analyzer.meaning(file, used.value)).collect();
                !defs.is_empty() && defs.into_iter().all(is_sibling)
            })
    }
}

/// One for each definition that uses the symbol, and whether some files were left unread. A constructor is called
/// by its type's name.
fn callers_of(analyzer: &Analyzer, target: &Target, admits: &dyn Fn(&Resolved) -> bool) -> (Vec<Caller>, bool) {
    let (entity, (mut callers, mut is_partial)) = (&target.entity, users(analyzer, target, admits, false));
    let constructor = entity.declarations.iter().find(|&&def| analyzer.declaration(def).is(Traits::CONSTRUCTOR));
    if let Some(owner) =
        constructor.and_then(|&def| analyzer.owner_of(def)).filter(|it| !entity.declarations.contains(it))
    {
        let (makers, is_cut) = users(analyzer, &Target { entity: analyzer.entity(owner), main: owner }, admits, true);
        callers.extend(makers);
        is_partial |= is_cut;
    }
    callers.sort_by_key(|caller| caller.is_by_name);
    (callers, is_partial)
}

fn users(
    analyzer: &Analyzer,
    target: &Target,
    admits: &dyn Fn(&Resolved) -> bool,
    only_calls: bool,
) -> (Vec<Caller>, bool) {
    let (entity, is_function) = (&target.entity, analyzer.role(target.main) == Role::Function);
    let mut callers: Vec<Caller> = vec![];
    let unparsed = each_use(
        analyzer,
        Subject::Symbol(entity),
        |path| (!is_bundled(path.shown()) || is_bundled(analyzer.file(entity.file).path.shown())) && admits(path),
        |id, found| {
            let file = analyzer.file(id);
            let outline = &file.outline;
            for it in
                found.iter().filter(|it| it.verdict() != Verdict::Other && !outline.imports.contains(it.span.start))
            {
                let is_definition = file
                    .names
                    .use_at(it.span.start)
                    .is_some_and(|it| matches!(file.names[it.value], Expr::Declared(_)))
                    || outline.around(it.span.start).any(|symbol| symbol.name_span.end == it.span.end);
                let calls = is_called(file, &it.span) || is_function && is_function_called(analyzer, id, &it.span);
                if is_definition || only_calls && !calls || target.is_of_sibling(analyzer, id, it.span.start) {
                    continue;
                }
                let symbol = outline
                    .around(it.span.start)
                    .find(|symbol| !outline.is_local(symbol) && symbol.kind.is_callable())
                    .or_else(|| outline.around(it.span.start).last());
                let name = symbol.map(|symbol| outline.qualified_name(symbol)).unwrap_or_default();
                let is_test = is_test(file.path.shown()) || name.starts_with("tests.");
                let name = test_title(&file.text, it.span.start)
                    .filter(|_| is_test && symbol.is_none())
                    .map_or(name, |title| format!("\"{title}\""));
                let (is_by_name, enclosing) =
                    (it.verdict() == Verdict::Unknown, symbol.map(|symbol: &Symbol| symbol.name_span.clone()));
                let is_itself = id == entity.file && enclosing.as_ref().is_some_and(|span| span.end == entity.span.end);
                let is_same =
                    |known: &&mut Caller| known.file == id && known.name == name && known.is_by_name == is_by_name;
                if let Some(known) = callers.iter_mut().find(is_same) {
                    known.more_offsets.push(it.span.start);
                    known.calls |= calls;
                } else if !is_itself {
                    callers.push(Caller {
                        file: id,
                        offset: it.span.start,
                        name,
                        is_by_name,
                        is_test,
                        through: None,
                        more_offsets: vec![],
                        enclosing,
                        calls,
                    });
                }
            }
            callers.len() < ENOUGH_USES
        },
    );
    (callers, unparsed > 0)
}

fn callees_in(analyzer: &Analyzer, file: FileId, body: &Span) -> Vec<Def> {
    let (names, mut found) = (analyzer.names(file), vec![]);
    for used in
        names.uses_in(body).iter().filter(|it| matches!(names[it.value], Expr::Name { .. } | Expr::Member { .. }))
    {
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
        let callee = defs_of(&meaning).find(is_callee).filter(|def| meaning.len() == 1 && !found.contains(def));
        found.extend(callee);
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

/// `overloads` are all the definitions of its name there. `None` in a language whose scopes are not read.
pub fn related(analyzer: &Analyzer, file: FileId, symbol: &Symbol, overloads: &[Span]) -> Option<Related> {
    let target = Target::named_at(analyzer, file, &symbol.name_span)?;
    let (Target { entity, main }, (all, is_partial)) = (&target, callers_of(analyzer, &target, &|_| true));
    let main = *main;
    // Any use of a type or a value is what a call is to a function.
    let all = all.into_iter().map(|it| Caller { calls: it.calls || !symbol.kind.is_callable(), ..it });
    let (mut tests, callers): (Vec<_>, Vec<_>) = all.partition(|caller| caller.is_test);
    let mut overrides: Vec<_> = entity
        .declarations
        .iter()
        .copied()
        .filter(|&def| analyzer.is_member(def) && analyzer.owner_of(def) != analyzer.owner_of(main))
        .collect();
    overrides.extend(if analyzer.role(main) == Role::Type { analyzer.implementers(main) } else { vec![] });
    let mut callees: Vec<_> = overloads.iter().flat_map(|body| callees_in(analyzer, file, body)).collect();
    let mut listed = BTreeSet::new();
    callees.retain(|def| listed.insert(*def));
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
        let is_constructor =
            declared_at(analyzer, file, &span).is_some_and(|def| analyzer.declaration(def).is(Traits::CONSTRUCTOR));
        let words = name.rsplit('.').take(1 + usize::from(is_constructor));
        let paths: HashSet<_> = words.flat_map(|word| toward_tests(analyzer, word, depth < MAX_DEPTH)).collect();
        let Some(caller) = (!paths.is_empty()).then(|| Target::named_at(analyzer, file, &span)).flatten() else {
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
    Some(Related { callers, uses, callees, overrides, tests, is_partial })
}
