use crate::tools::habits::Meaning::Converted;
use crate::tools::habits::Meaning::Same;
use crate::tools::habits::convert;
use crate::tools::habits::{Habit, habit};
use std::cell::RefCell;
use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::reply::Reply;
use crate::session::call::Call;
use crate::tools::change::{Change, Changed, refuse_everything};
use crate::tools::code::not_found;
use crate::tools::place::{context_of, line_in_file, refuse_installed, repository};
use crate::tools::{About, Effect, ToolDefinition};
use base::error::{Code, Result, fail};
use base::text::reply::{counted, listed};
use ide::rename::left::{Mention, Warning, counts, of_unknown};
use ide::rename::new_name::checked_name;
use ide::rename::plan::Rename;
use ide::rename::trial::{Tried, try_on_compiler};
use index::search::scan::Search;
use index::search::suggest;
use index::source::NoGrammar;
use semantics::analyzer::Analyzer;
use semantics::entity::Entity;
use semantics::select::{Candidate, word_of};
use store::commit::workspace_edit::WorkspaceEdit;
use store::fs::paths::Resolved;
use syntax::query::Query;

pub static TOOL: ToolDefinition<Input, Output> = ToolDefinition {
    about: About {
        searches_folders: true,
        habits: &[HABITS],
        ..About::new("rename_symbol", Effect::Change, DESCRIPTION)
    },

    run,
};

const DESCRIPTION: &str = "Rename a definition, its overrides and its uses in every file, by scopes, imports and written types. \
        If the reply starts with Incomplete, check the lines that it lists.";

#[rustfmt::skip]
const HABITS: &[Habit] = &[
    habit(&["path"], Converted(convert::defining_file_or_folder)),
    habit(&["old_name", "old", "from"], Same(&["name"])),
    habit(&["new", "to"], Same(&["new_name"])),
    habit(&["name", "symbol", "symbol_name"], Same(&["name", "symbol", "symbols"])),
];

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// A name, or Class.method
    name: String,
    new_name: String,
    /// The defining file, if there are several
    file_path: Option<String>,
    /// Default: the repository
    root_dir: Option<String>,
    dry_run: Option<bool>,
    /// path:line where the name is used; reaches locals
    at: Option<String>,
    /// path:line of other uses to rename, in this call or a second one
    also: Option<Vec<String>>,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    #[serde(flatten)]
    changed: Changed,
    /// Every line that still has the old name
    left: Vec<Mention>,
}

/// The input, with its places resolved.
struct Request<'a> {
    query: Query,
    new_name: &'a str,
    file: Option<Resolved>,
    at: Option<(Resolved, usize)>,
    also: BTreeSet<(Resolved, usize)>,
}

fn run(call: &Call, input: Input) -> Result<Reply<Output>> {
    let given = |text: &Option<String>| text.clone().filter(|text| !text.is_empty());
    let request = Request {
        query: Query::new(&input.name)?,
        new_name: &input.new_name,
        file: given(&input.file_path).map(|path| call.resolve(&path)).transpose()?,
        at: given(&input.at).map(|place| line_in_file(call, "at", &place)).transpose()?,
        also: input.also.iter().flatten().map(|place| line_in_file(call, "also", place)).collect::<Result<_>>()?,
    };
    if request.query.has_wildcard() {
        fail!(InvalidArgument, "rename_symbol takes one whole name, with no wildcard.");
    }
    let file = request.at.as_ref().map(|(file, _)| file).or(request.file.as_ref());
    let paths: Vec<_> = given(&input.root_dir).or_else(|| repository(call, file?.real())).into_iter().collect();
    let change = Change::new(call, TOOL.about.name).dry_run(input.dry_run).without_type_check();
    let mut scope = call.search(&paths, None)?.scope;
    refuse_everything(&scope)?;
    for named in file.into_iter().chain(request.also.iter().map(|(file, _)| file)) {
        if !scope.tops().any(|top| named.real().starts_with(top.real())) {
            fail!(InvalidArgument, "{named} is not under {scope}. Give a root_dir that holds it.");
        }
    }
    change.wait_for(scope.tops())?;
    scope.files.extend(file.filter(|file| file.real().is_file()).cloned());

    let left = RefCell::new((vec![], vec![]));
    let mut reply = change.apply(|remarks| {
        let search = context_of(call, &scope)?;
        let (edit, mentions, warnings) = plan(call, &search, &request, &|path| scope.covers(path), remarks)?;
        left.replace((mentions, warnings));
        Ok(edit)
    })?;
    let (left, warnings) = left.into_inner();
    let first = warnings.into_iter().map(|it| reply.warn(&it.text, it.rows)).collect::<Vec<_>>().into_iter().next();
    Ok(reply.map(|changed| Output { changed: changed.with_warning(first), left }))
}

/// The symbol that `query` names, and its qualified name.
fn choose(
    call: &Call,
    analyzer: &Analyzer,
    request: &Request,
    query: &Query,
    admits: &dyn Fn(&Resolved) -> bool,
) -> Result<(Entity, String)> {
    analyzer.files.read_every_holder_of(word_of(query));
    analyzer.files.holding(word_of(query));
    if let Some((path, line)) = &request.at {
        return analyzer.entity_at(path, *line, query).map(|entity| (entity, query.written.clone()));
    }
    let mut found =
        analyzer.candidates(query, |path| request.file.as_ref().map_or_else(|| admits(path), |file| file == path));
    if found.iter().any(|it| it.is_top_level) {
        found.retain(|it| it.is_top_level);
    }
    let search = analyzer.files.search;
    let Some((main, entity)) = found.first().and_then(|main| Some((main, analyzer.entity_of(main, &found)?))) else {
        return Err(match &request.file {
            Some(file) => not_found(query, file, &suggest::among(query, [&call.source(file, NoGrammar::Refuse)?])),
            None => not_found(query, &search.scope, &suggest::in_scope(search, query)),
        });
    };
    let mut distinct: Vec<_> = found.iter().filter(|other| !analyzer.is_part_of(other, &entity, main)).collect();
    if !distinct.is_empty() {
        distinct.insert(0, main);
        let place = |it: &&Candidate| format!("{} at {}:{}", it.qualified_name, it.path, it.line);
        let means = match distinct.iter().all(|it| it.path == main.path) {
            true if distinct.iter().all(|it| it.qualified_name == main.qualified_name) => "at",
            true => "its qualified name or at",
            false => "file_path or at",
        };
        fail!(
            Ambiguous,
            "'{}' has {} definitions, so nothing was renamed. Pick one with {means}: {}",
            query.written,
            distinct.len(),
            listed(distinct.iter().map(place), 20)
        );
    }
    if entity.declarations.is_empty()
        && analyzer.rules(entity.file).reads_names
        && !analyzer.names(entity.file).is_read()
    {
        fail!(Unsupported, "{} has syntax errors, so its scopes cannot be followed. Fix them first.", main.path);
    }
    Ok((entity, main.qualified_name.clone()))
}

/// As [`choose`], or with `also` the symbol that an earlier call has renamed, which the flag tells.
fn choose_either(
    call: &Call,
    analyzer: &Analyzer,
    request: &Request,
    admits: &dyn Fn(&Resolved) -> bool,
) -> Result<(Entity, String, bool)> {
    let Request { query, new_name, .. } = request;
    let under_old_name = choose(call, analyzer, request, query, admits);
    let renamed = query.written.strip_suffix(query.bare_name()).filter(|_| !request.also.is_empty());
    let renamed = renamed.and_then(|owner| Query::new(&format!("{owner}{new_name}")).ok());
    let under_new_name = renamed.and_then(|renamed| choose(call, analyzer, request, &renamed, admits).ok());
    match (under_old_name, under_new_name) {
        (Ok(_), Some(_)) if query.parts().count() == 1 => fail!(
            Ambiguous,
            "Both '{}' and '{new_name}' are defined, so it is unclear whether this call goes on with a rename or starts one. \
            Give file_path, or the qualified name.",
            query.written
        ),
        (Err(error), Some((entity, _))) if matches!(error.code, Code::SymbolNotFound | Code::Ambiguous) => {
            Ok((entity.formerly(word_of(query)), query.written.clone(), true))
        }
        (found, _) => found.map(|(entity, name)| (entity, name, false)),
    }
}

/// The edit, what it leaves, and the lines that warn of that.
fn plan(
    call: &Call,
    search: &Search,
    request: &Request,
    admits: &dyn Fn(&Resolved) -> bool,
    remarks: &mut Vec<String>,
) -> Result<(WorkspaceEdit, Vec<Mention>, Vec<Warning>)> {
    let analyzer = &call.analyzer(search, call.deadline.clone());
    let (entity, qualified_name, continues_earlier_rename) = choose_either(call, analyzer, request, admits)?;
    analyzer.files.read_every_holder_of(&entity.name);
    let home = analyzer.file(entity.file);
    refuse_installed(call, &home.path)?;
    let new_name = &checked_name(home.language, &entity.name, request.new_name)?;
    let plan = |entity: &Entity| {
        Rename { analyzer, entity, new_name, also: &request.also, continues_earlier_rename, admits }.plan()
    };
    let Tried { entity, planned, joined, problems } = match continues_earlier_rename {
        true => Tried { planned: plan(&entity)?, entity, joined: vec![], problems: vec![] },
        false => try_on_compiler(analyzer, entity, plan)?,
    };
    let mut warnings = Vec::from_iter(of_unknown(&planned.left, &entity.name));
    remarks.extend(call.absence_remark(analyzer).filter(|_| !warnings.is_empty()));
    if !problems.is_empty() {
        let text = format!("the rename causes {}.", counted(problems.len(), "type error"));
        let rows = problems
            .iter()
            .take(5)
            .map(|it| format!("--- {}:{}: {}", call.resolver().show(&it.path), it.line, it.message));
        warnings.push(Warning { text, rows: rows.collect() });
    }
    if !joined.is_empty() {
        remarks.push(format!(
            "The compiler also needs the members at {} to change.",
            listed(joined.iter().map(|&def| analyzer.place_of(def)), 6)
        ));
    }
    if let Some(def) = analyzer.library_override(&entity).filter(|_| !continues_earlier_rename) {
        let place = analyzer.place_of(def);
        let text = format!(
            "'{}' at {place} may override or implement a library's member, and the library would go on using the old name.",
            entity.name
        );
        warnings.push(Warning { text, rows: vec![] });
    }
    if let Some(place) = analyzer.built_name(&entity).filter(|_| !continues_earlier_rename) {
        let text = format!("'{}' may be part of a name that is put together at run time. See {place}.", entity.name);
        warnings.push(Warning { text, rows: vec![] });
    }
    call.deadline.check()?;
    remarks.push(format!(
        "Renamed {qualified_name} of {} to {new_name} in {}.",
        home.path,
        counted(planned.places, "place")
    ));
    remarks.extend(counts(&planned.left));
    remarks.extend(planned.left.is_empty().then(|| "No mention of the old name is left.".to_owned()));
    remarks.extend(search.remarks());
    Ok((planned.edit, planned.left, warnings))
}
