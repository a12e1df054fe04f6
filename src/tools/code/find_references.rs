use crate::session::shown::Shown;
use crate::tools::definition::{Alias, alias};
use crate::tools::habits::Meaning::Same;
use crate::tools::habits::Meaning::Unclear;
use crate::tools::habits::{Habit, habit};
use std::cell::LazyCell;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::reference_rows::{Reference, Rows};
use crate::reply::Reply;
use crate::session::call::Call;
use crate::tools::arguments::at_least;
use crate::tools::place::{context_of, line_in_file};
use crate::tools::{About, Effect, ToolDefinition};
use base::error::{Result, fail};
use base::text::lines::Lines;
use base::text::reply::{counted, listed};
use base::text::words::Needle;
use index::search::references;
use index::search::scan::Search;
use index::source::{NoGrammar, Source};
use semantics::analyzer::Analyzer;
use semantics::entity::Entity;
use semantics::occurrences::{Occurrence, Verdict};
use semantics::select::word_of;
use semantics::value::FileId;
use store::fs::scope::SearchScope;
use syntax::language::Language;
use syntax::query::Query;
use syntax::references::Usage;

const ANALYSIS_TIME: Duration = Duration::from_secs(35);
/// For a name that so few files hold, all are read first, so that an unknown receiver can be settled.
const FEW_HOLDERS: usize = 40;

pub static TOOL: ToolDefinition<Input, Output> = ToolDefinition {
    about: About {
        is_lean: true,
        searches_folders: true,
        aliases: ALIASES,
        habits: &[HABITS],
        ..About::new("find_references", Effect::Read, DESCRIPTION)
    },

    run,
};

const DESCRIPTION: &str = "Find the uses of a symbol in code, by scopes, imports and written types; uses that may be another's are \
        marked unknown. Each has its kind and its enclosing symbol.";

const ALIASES: &[Alias] = &[alias("find_referencing_symbols")];

#[rustfmt::skip]
const HABITS: &[Habit] = &[
    habit(&["file_path", "file", "relative_path"], Unclear("To search only there, give root_dir. To say which symbol is meant, give at=path:line.")),
    habit(&["name", "symbol", "symbol_name"], Same(&["name", "symbol", "symbols"])),
];

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// A name, or Class.method
    symbol: String,
    /// Folder, file or glob (default: the workspace)
    root_dir: Option<String>,
    /// Uses to skip
    offset: Option<i64>,
    /// path:line where the name is used; reaches locals
    at: Option<String>,
    limit: Option<i64>,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    references: Vec<Reference>,
    /// Lines with a use, in the files that were parsed
    total: usize,
    /// What was skipped or left out
    remarks: Vec<String>,
}

/// What a search found, besides its rows.
#[derive(Default)]
struct Findings {
    remarks: Vec<String>,
    unparsed: usize,
    /// The files whose syntax errors may hide uses.
    broken: Vec<String>,
}

fn run(call: &Call, input: Input) -> Result<Reply<Output>> {
    let query = Query::new(&input.symbol)?;
    if query.has_wildcard() || word_of(&query).is_empty() {
        fail!(InvalidArgument, "find_references takes one whole name, with no wildcard. search_code takes patterns.");
    }
    let offset = at_least("offset", input.offset, 0, 0)?;
    let limit = at_least("limit", input.limit, 1, usize::MAX)?;
    let at = input.at.filter(|at| !at.is_empty()).map(|at| line_in_file(call, "at", &at)).transpose()?;
    let search = call.search(input.root_dir.as_slice(), None)?;
    search.scope.only_file().map(|file| call.source(file, NoGrammar::MatchBraces)).transpose()?;
    let context = context_of(call, &search.scope)?;
    let analyzer = call.analyzer(&context, call.deadline.within(ANALYSIS_TIME));
    if analyzer.files.holding(word_of(&query)).len() <= FEW_HOLDERS {
        analyzer.files.read_every_holder_of(word_of(&query));
    }

    let mut reply = Reply::new(call);
    let mut rows = Rows::new(offset, reply.room());
    let chosen = match at {
        Some((path, line)) => Some((analyzer.entity_at(&path, line, &query)?, true)),
        None => choose(&analyzer, &search.scope, &query),
    };
    let chosen = chosen.map(|(entity, is_only)| {
        (if is_only { analyzer.without_lookalikes(analyzer.with_shorthands(entity)) } else { entity }, is_only)
    });
    let Findings { mut remarks, unparsed, broken } = match &chosen {
        Some((entity, true)) => of_symbol(&analyzer, &search.scope, entity, &mut rows),
        Some((main, false)) => by_name(&search, query.bare_name(), Some((&analyzer, main)), &mut rows),
        None => by_name(&search, query.bare_name(), None, &mut rows),
    };
    let total = rows.total();
    let shown = reply.fill(rows.kept.into_iter().take(limit), Reference::row);
    for (path, text) in &rows.texts {
        let lines: Vec<_> = shown.iter().filter(|it| it.path == path.shown()).map(|it| it.line..=it.line).collect();
        if !lines.is_empty() {
            reply.shown.push(Shown::of(path, text).located(lines));
        }
    }
    let next = offset + shown.len();
    if next < total {
        let cut = if shown.len() == limit { "limit" } else { "the reply limit" };
        reply.read_on(format!("Cut at {cut}."), format!("offset={next}, or narrow root_dir."));
    }
    remarks.extend(call.absence_remark(&analyzer).filter(|_| shown.iter().any(|it| it.unknown.is_some())));
    if unparsed > 0 {
        remarks.push(format!("Not parsed or counted: {} with that name in them.", counted(unparsed, "more file")));
    }
    if !broken.is_empty() {
        remarks.push(format!("Syntax errors may hide uses in {}.", listed(broken, 3)));
    }
    remarks.extend(if matches!(chosen, Some((_, true))) { context.remarks() } else { search.remarks() });
    reply.notes(remarks);
    let remarks = reply.remarks();
    Ok(reply.with(Output { references: shown, total, remarks }))
}

/// The likeliest symbol of that name, and whether it is the only one. Those in `scope` hide the others.
fn choose(analyzer: &Analyzer, scope: &SearchScope, query: &Query) -> Option<(Entity, bool)> {
    let mut found = analyzer.candidates(query, |path| scope.covers(path));
    // A bare name that is defined only outside the scope may as well be a local or a library's inside it.
    let is_sure = !found.is_empty() || query.parts().count() > 1;
    if found.is_empty() {
        found = analyzer.candidates(query, |path| !scope.covers(path));
    }
    let main = found.first()?;
    let entity = analyzer.entity_of(main, &found).filter(|entity| !entity.declarations.is_empty())?;
    let is_only = is_sure && found.iter().all(|other| analyzer.is_part_of(other, &entity, main));
    Some((entity, is_only))
}

/// Its own uses, then the unknown ones.
fn of_symbol(analyzer: &Analyzer, scope: &SearchScope, entity: &Entity, rows: &mut Rows) -> Findings {
    let (mut findings, mut unknown, mut others) = (Findings::default(), vec![], 0);
    let offer = |rows: &mut Rows, id: FileId, found: &[Occurrence]| {
        let Some(first) = found.first() else { return };
        let file = analyzer.file(id);
        let lines = Lines::new(&file.text);
        let source = LazyCell::new(|| {
            let word = |it: &Occurrence| &file.text[it.span.clone()];
            let needle = found.iter().all(|it| word(it) == word(first)).then(|| Needle::for_name(word(first)));
            let outline = analyzer.files.search.outline(file.language, &file.text, needle.as_ref()).unwrap_or_default();
            Source { path: file.path.clone(), text: file.text.clone(), language: file.language, outline }
        });
        for occurrence in found {
            rows.offer(&file.path, &lines, occurrence.span.start, || {
                let mut reference = Reference::new(&source, &lines, &occurrence.span);
                reference.unknown = (occurrence.verdict() == Verdict::Unknown).then_some(true);
                let declares = |&def| analyzer.declaration(def).span() == occurrence.span && def.file == id;
                if reference.kind != Usage::Import && entity.declarations.iter().any(declares) {
                    reference.kind = Usage::Definition;
                }
                reference
            });
        }
    };
    findings.unparsed = analyzer.each_use(
        entity,
        |path| scope.covers(path),
        |file, found| {
            let with =
                |verdict: Verdict| found.iter().filter(|it| it.verdict() == verdict).cloned().collect::<Vec<_>>();
            offer(rows, file, &with(Verdict::Own));
            others += with(Verdict::Other).len();
            unknown.extend(
                with(Verdict::Unknown).into_iter().map(|it| (analyzer.unlikelihood(entity, file, &it.span), file, it)),
            );
            findings.broken.extend((!analyzer.names(file).is_read()).then(|| analyzer.file(file).path.to_string()));
            rows.has_room()
        },
    );
    let (summary, own_lines) = (rows.summary(&entity.name), rows.total());
    unknown.sort_by_key(|(unlikelihood, ..)| *unlikelihood);
    for of_file in unknown.chunk_by(|one, other| one.1 == other.1) {
        offer(rows, of_file[0].1, &of_file.iter().map(|(.., occurrence)| occurrence.clone()).collect::<Vec<_>>());
    }
    findings.remarks.push(format!("{summary}, as defined at {}.", analyzer.file(entity.file).place(entity.span.start)));
    if rows.total() > own_lines {
        let lines = counted(rows.total() - own_lines, "more line");
        findings
            .remarks
            .push(format!("Then {lines} marked [unknown], the likeliest first: nothing written tells whose they are."));
    }
    if others > 0 {
        findings.remarks.push(format!("Not listed: {} of other symbols of that name.", counted(others, "use")));
    }
    let holders = analyzer.files.holding(&entity.name);
    let is_foreign = |language: Language| language.family != analyzer.family(entity.file);
    let foreign: Vec<_> =
        holders.iter().filter(|hit| hit.language.is_some_and(is_foreign) && scope.covers(&hit.path)).collect();
    if !foreign.is_empty() {
        findings.remarks.push(format!(
            "Files in other languages have the word too: {}",
            listed(foreign.iter().map(|hit| &hit.path), 3)
        ));
    }
    findings
}

/// Every use of a name that has no definition here, or several. Those that are not `main`'s are marked.
fn by_name(search: &Search, name: &str, main: Option<(&Analyzer, &Entity)>, rows: &mut Rows) -> Findings {
    let mut findings = Findings::default();
    findings.unparsed = references::each_file(search, name, |file| {
        let (source, lines) = (&file.source, Lines::new(&file.source.text));
        let judged = LazyCell::new(|| {
            let (analyzer, entity) = main?;
            let id = analyzer.files.load(source.path.real()).filter(|&id| analyzer.names(id).is_read())?;
            Some((analyzer, id, analyzer.occurrences(entity, id, &entity.name)))
        });
        for span in &file.found {
            rows.offer(&source.path, &lines, span.start, || {
                let mut reference = Reference::new(source, &lines, span);
                if let Some((analyzer, id, all)) = &*judged
                    && all.iter().any(|it| it.span.end == span.end && it.verdict() != Verdict::Own)
                {
                    reference.other_definition = analyzer.origin(*id, span.end - 1);
                    reference.unknown = reference.other_definition.is_none().then_some(true);
                }
                reference
            });
        }
        if source.language.is_javascript() && !source.outline.errors.is_empty() {
            findings.broken.push(source.path.to_string());
        }
        rows.has_room()
    });
    findings.remarks.push(format!("{}, matched by name.", rows.summary(name)));
    findings.remarks.extend(main.map(|(analyzer, entity)| {
        format!(
            "Uses marked [of …] belong to another definition than the one at {}. For one \
            symbol's uses, qualify the name or give at.",
            analyzer.file(entity.file).place(entity.span.start)
        )
    }));
    findings
}
