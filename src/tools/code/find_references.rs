use std::cell::LazyCell;
use std::time::Duration;

use base::error::{Result, fail};
use base::text::lines::Lines;
use base::text::reply::{counted, listed};
use ide::references::{Subject, each_use};
use ide::select::{candidates, choose, entity_at, word_of};
use index::source::{NoGrammar, Source};
use schemars::JsonSchema;
use semantics::analyzer::Analyzer;
use semantics::entity::Entity;
use semantics::files::File;
use semantics::occurrences::{Occurrence, Verdict};
use semantics::value::FileId;
use serde::{Deserialize, Serialize};
use store::fs::paths::Resolved;
use store::fs::scope::SearchScope;
use syntax::language::Language;
use syntax::query::Query;
use syntax::references::{Usage, fits_qualifier};

use super::reference_rows::{Reference, Rows};
use crate::reply::Reply;
use crate::session::call::Call;
use crate::session::shown::Shown;
use crate::tools::arguments::at_least;
use crate::tools::definition::{Alias, alias};
use crate::tools::habits::Meaning::{Same, Unclear};
use crate::tools::habits::{Habit, habit};
use crate::tools::place::{context_of, line_in_file};
use crate::tools::{About, Effect, ToolDefinition};

const ANALYSIS_TIME: Duration = Duration::from_secs(35);
/// For a name that so few files hold, all are read first, so that an unknown receiver can be settled.
const FEW_FILES: usize = 40;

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

const DESCRIPTION: &str = "Find a symbol's uses, each with its kind and enclosing symbol. Unlike grep it leaves out \
    namesakes, and marks doubtful uses unknown.";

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

impl Findings {
    /// A parser that knows the whole language has no errors but real ones.
    fn note_if_broken(&mut self, file: &File) {
        let has_errors = file.language.parse_cost == 1 && !file.outline.errors.is_empty();
        if file.language.names.reads_names() && (has_errors || !file.names.is_read()) {
            self.broken.push(file.path.to_string());
        }
    }
}

fn source_of(file: &File) -> Source {
    Source { path: file.path.clone(), text: file.text.clone(), language: file.language, outline: file.outline.clone() }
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
    if analyzer.files_containing(word_of(&query)).len() <= FEW_FILES {
        analyzer.read_every_file_containing(word_of(&query));
    }

    let mut reply = Reply::new(call);
    let mut rows = Rows::new(offset, reply.room());
    // A language that has only outlines is searched by name.
    let (at, module) = match at {
        Some((path, line)) => match Language::for_path(path.real()).filter(|it| !it.names.reads_names()) {
            Some(language) => (None, Some(path).filter(|_| (language.is_private_to_folder)(query.qualifier()))),
            None => (Some((path, line)), None),
        },
        None => (None, None),
    };
    let admits = |path: &Resolved| {
        search.scope.covers(path) && module.as_ref().is_none_or(|it| it.real().parent() == path.real().parent())
    };
    let chosen = match at {
        Some((path, line)) => Some((entity_at(&analyzer, &path, line, &query)?, true)),
        None => likeliest(&analyzer, &search.scope, &query),
    };
    let chosen = chosen.map(|(entity, is_only)| {
        (if is_only { analyzer.without_lookalikes(analyzer.with_shorthands(entity)) } else { entity }, is_only)
    });
    let Findings { mut remarks, unparsed, broken } = match &chosen {
        Some((entity, true)) => of_symbol(&analyzer, &search.scope, entity, &mut rows),
        Some((main, false)) => by_name(&analyzer, &admits, &query, Some(main), &mut rows),
        None => by_name(&analyzer, &admits, &query, None, &mut rows),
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
    remarks.extend(search.remarks().into_iter().chain(context.remarks()));
    reply.notes(remarks);
    let remarks = reply.remarks();
    Ok(reply.with(Output { references: shown, total, remarks }))
}

/// The likeliest symbol of that name, and whether it is the only one. Those in `scope` hide the others.
fn likeliest(analyzer: &Analyzer, scope: &SearchScope, query: &Query) -> Option<(Entity, bool)> {
    let mut found = candidates(analyzer, query, |path| scope.covers(path));
    // A bare name that is defined only outside the scope may as well be a local or a library's inside it.
    let is_sure = !found.is_empty() || query.parts().count() > 1;
    if found.is_empty() {
        found = candidates(analyzer, query, |path| !scope.covers(path));
    }
    if found.is_empty() {
        return in_other_case(analyzer, query).map(|entity| (entity, true));
    }
    let choice = choose(analyzer, found).filter(|choice| !choice.entity.declarations.is_empty())?;
    Some((choice.entity, is_sure && choice.others.is_empty()))
}

/// The one function or type that PHP takes the query for, though its definition has other capitals.
fn in_other_case(analyzer: &Analyzer, query: &Query) -> Option<Entity> {
    let (name, others) = (word_of(query), analyzer.other_cases(word_of(query)));
    let respelled = |other: &String| Query::new(&format!("{}{other}", query.written.strip_suffix(name)?)).ok();
    let found = others.iter().filter_map(respelled).flat_map(|query| candidates(analyzer, &query, |_| true));
    let choice =
        choose(analyzer, found.collect()).filter(|it| it.others.is_empty() && !it.entity.declarations.is_empty())?;
    analyzer.ignores_case_of(&choice.entity).then_some(choice.entity)
}

/// Its own uses, then the unknown ones.
fn of_symbol(analyzer: &Analyzer, scope: &SearchScope, entity: &Entity, rows: &mut Rows) -> Findings {
    let (mut findings, mut unknown, mut others) = (Findings::default(), vec![], 0);
    let offer = |rows: &mut Rows, id: FileId, found: &[Occurrence]| {
        if found.is_empty() {
            return;
        }
        let file = analyzer.file(id);
        let lines = Lines::new(&file.text);
        let source = LazyCell::new(|| source_of(file));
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
    findings.unparsed = each_use(
        analyzer,
        Subject::Symbol(entity),
        |path| scope.covers(path),
        |file, found| {
            let with =
                |verdict: Verdict| found.iter().filter(|it| it.verdict() == verdict).cloned().collect::<Vec<_>>();
            offer(rows, file, &with(Verdict::Own));
            others += with(Verdict::Other).len();
            unknown.extend(
                with(Verdict::Unknown).into_iter().map(|it| (analyzer.unlikelihood(entity, file, &it.span), file, it)),
            );
            findings.note_if_broken(analyzer.file(file));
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
    let holders = analyzer.files_containing(&entity.name);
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
fn by_name(
    analyzer: &Analyzer,
    admits: &dyn Fn(&Resolved) -> bool,
    query: &Query,
    main: Option<&Entity>,
    rows: &mut Rows,
) -> Findings {
    let (name, mut findings) = (query.bare_name(), Findings::default());
    findings.unparsed = each_use(analyzer, Subject::Spelling(name), admits, |id, found| {
        let file = analyzer.file(id);
        let (source, lines) = (LazyCell::new(|| source_of(file)), Lines::new(&file.text));
        let judged = LazyCell::new(|| {
            main.filter(|_| file.names.is_read()).map(|entity| analyzer.occurrences(entity, id, &entity.name))
        });
        let fits =
            |it: &&Occurrence| fits_qualifier(file.language, &file.outline, &file.text, &it.span, query.qualifier());
        for Occurrence { span, .. } in found.iter().filter(fits) {
            rows.offer(&file.path, &lines, span.start, || {
                let mut reference = Reference::new(&source, &lines, span);
                if judged.iter().flatten().any(|it| it.span.end == span.end && it.verdict() != Verdict::Own) {
                    reference.other_definition = analyzer.origin(id, span.end - 1);
                    reference.unknown = reference.other_definition.is_none().then_some(true);
                }
                reference
            });
        }
        findings.note_if_broken(file);
        rows.has_room()
    });
    findings.remarks.push(format!("{}, matched by name.", rows.summary(name)));
    findings.remarks.extend(main.map(|entity| {
        format!(
            "Uses marked [of …] belong to another definition than the one at {}. For one \
            symbol's uses, qualify the name or give at.",
            analyzer.file(entity.file).place(entity.span.start)
        )
    }));
    findings
}
