//! What surrounds a definition: its callers, what it calls, its overrides, and the tests that reach it.

use std::collections::{BTreeSet, VecDeque};

use base::text::Span;
use index::search::ranking::{is_bundled, is_test};
use semantics::analyzer::Analyzer;
use semantics::entity::Entity;
use semantics::files::File;
use semantics::occurrences::Verdict;
use semantics::value::{Def, FileId, defs_of};
use syntax::names::model::{Expr, Role, ScopeKind, Traits};
use syntax::outline::Symbol;
use syntax::references::is_call;

use crate::references::{Subject, each_use};
use crate::select::declared_at;

/// How many calls away a test may be.
const MAX_DEPTH: usize = 3;
const MAX_FOLLOWED_CALLERS: usize = 30;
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
}

#[derive(Default)]
pub struct Related {
    pub callers: Vec<Caller>,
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

/// The symbol whose name stands at `name` in a file.
fn entity_named_at(analyzer: &Analyzer, file: FileId, name: &Span) -> Option<Entity> {
    Some(analyzer.without_lookalikes(analyzer.with_shorthands(analyzer.entity(declared_at(analyzer, file, name)?))))
}

/// One for each definition that uses the symbol, and whether some files were left unread. A constructor is called
/// by its type's name.
fn callers_of(analyzer: &Analyzer, entity: &Entity) -> (Vec<Caller>, bool) {
    let (mut callers, mut is_partial) = users(analyzer, entity, false);
    let constructor = entity.declarations.iter().find(|&&def| analyzer.declaration(def).is(Traits::CONSTRUCTOR));
    if let Some(owner) =
        constructor.and_then(|&def| analyzer.owner_of(def)).filter(|it| !entity.declarations.contains(it))
    {
        let (makers, is_cut) = users(analyzer, &analyzer.entity(owner), true);
        callers.extend(makers);
        is_partial |= is_cut;
    }
    callers.sort_by_key(|caller| caller.is_by_name);
    (callers, is_partial)
}

fn users(analyzer: &Analyzer, entity: &Entity, only_calls: bool) -> (Vec<Caller>, bool) {
    let mut callers: Vec<Caller> = vec![];
    let unparsed = each_use(
        analyzer,
        Subject::Symbol(entity),
        |path| !is_bundled(path.shown()) || is_bundled(analyzer.file(entity.file).path.shown()),
        |id, found| {
            let file = analyzer.file(id);
            let outline = &file.outline;
            for it in
                found.iter().filter(|it| it.verdict() != Verdict::Other && !outline.imports.contains(it.span.start))
            {
                if file.names.use_at(it.span.start).is_some_and(|it| matches!(file.names[it.value], Expr::Declared(_)))
                    || only_calls && !is_called(file, &it.span)
                {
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

/// `overloads` are all the definitions of its name there. `None` in a language whose scopes are not read.
pub fn related(analyzer: &Analyzer, file: FileId, symbol: &Symbol, overloads: &[Span]) -> Option<Related> {
    let main = declared_at(analyzer, file, &symbol.name_span)?;
    let entity = entity_named_at(analyzer, file, &symbol.name_span)?;
    let (all, is_partial) = callers_of(analyzer, &entity);
    let (mut tests, callers): (Vec<_>, Vec<_>) = all.into_iter().partition(|caller| caller.is_test);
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
    let onward = |callers: &[Caller], depth: usize| {
        let sure = callers.iter().filter(|it| !it.is_by_name && !it.is_test);
        sure.filter_map(|it| Some((it.file, it.enclosing.clone()?, it.name.clone(), depth))).collect::<Vec<_>>()
    };
    let (mut waiting, mut seen) = (VecDeque::from(onward(&callers, 2)), BTreeSet::new());
    while let Some((file, span, name, depth)) = waiting.pop_front() {
        if tests.len() >= ENOUGH_TESTS || seen.len() >= MAX_FOLLOWED_CALLERS || analyzer.deadline.is_over() {
            break;
        }
        let Some(caller) = seen.insert((file, span.start)).then(|| entity_named_at(analyzer, file, &span)).flatten()
        else {
            continue;
        };
        let further = callers_of(analyzer, &caller).0;
        waiting.extend(if depth < MAX_DEPTH { onward(&further, depth + 1) } else { vec![] });
        for test in further.into_iter().filter(|it| it.is_test && !it.is_by_name) {
            if !tests.iter().any(|known| known.file == test.file && known.name == test.name) {
                tests.push(Caller { through: Some(name.clone()), ..test });
            }
        }
    }
    tests.sort_by_key(|test| test.is_by_name);
    Some(Related { callers, callees, overrides, tests, is_partial })
}
