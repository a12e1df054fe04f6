use base::error::{Code, Error, Result, fail};
use base::text::lines::Lines;
use base::text::reply::{counted, enforce_limit};
use index::search::definitions::{self, Definition, Definitions};
use index::search::suggest;
use index::source::{NoGrammar, Source};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use syntax::query::Query;

use super::definitions_at::definitions_at;
use super::excerpts::{self, Excerpt};
use super::frames::definition_around;
use super::in_dependencies;
use super::related::{Edge, related};
use crate::reply::Reply;
use crate::session::call::Call;
use crate::tools::arguments::at_least;
use crate::tools::definition::{Alias, alias};
use crate::tools::habits::Meaning::Same;
use crate::tools::habits::{Habit, habit};
use crate::tools::{About, Effect, ToolDefinition};

pub const DEFAULT_LIMIT: usize = 5;
const MAX_RELATED: usize = 3;
const MAX_NAMES: usize = 100;
/// Each miss that gets suggestions costs another pass over the files.
const MAX_SUGGESTED_MISSES: usize = 3;

pub static TOOL: ToolDefinition<Input, Output> = ToolDefinition {
    about: About {
        is_lean: true,
        searches_folders: true,
        aliases: ALIASES,
        habits: &[HABITS],
        ..About::new("read_symbol", Effect::Read, DESCRIPTION)
    },

    run,
};

const DESCRIPTION: &str = "Read definitions by name (functions, types, constants, config keys) in the workspace \
    or its dependencies, with their lines. Use it, not grep or whole files.";

const ALIASES: &[Alias] = &[alias("find_symbol")];

#[rustfmt::skip]
const HABITS: &[Habit] = &[
    habit(&["name", "symbol", "symbol_name"], Same(&["name", "symbol", "symbols"])),
];

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Names, Class.method, module.name or path:line; * is a wildcard
    pub symbols: Vec<String>,
    /// Files, folders or globs (default: the workspace)
    pub file_paths: Option<Vec<String>>,
    /// Definitions per name (default 5)
    pub limit: Option<i64>,
    /// Drop comments and blank lines; not for text you will edit
    pub optimize: Option<bool>,
    /// path:line where the names are used: go to their definitions
    pub at: Option<String>,
    /// Add its callers, callees, overrides and tests
    pub related: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    /// Best first for each name
    definitions: Vec<Excerpt>,
    /// Names that were not found
    missing: Vec<String>,
    /// What was skipped or left out
    remarks: Vec<String>,
    /// With `related`
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(default)]
    related: Vec<Edge>,
}

pub fn run(call: &Call, input: Input) -> Result<Reply<Output>> {
    if !(1..=MAX_NAMES).contains(&input.symbols.len()) {
        fail!(InvalidArgument, "symbols needs 1 to {MAX_NAMES} names.");
    }
    let (mut queries, mut at_frames, mut bad_frames, mut remarks) = (vec![], vec![], vec![], vec![]);
    for name in &input.symbols {
        match definition_around(call, name, &mut remarks) {
            Some(Ok(found)) => at_frames.push(found),
            Some(Err(error)) => bad_frames.push((name.clone(), error)),
            None => queries.push(Query::new(name)?),
        }
    }
    let limit = at_least("limit", input.limit, 1, DEFAULT_LIMIT)?;
    if let Some(at) = input.at.as_deref().filter(|at| !at.is_empty()) {
        let (found, more_remarks) = definitions_at(call, at, &queries, limit)?;
        remarks.extend(more_remarks);
        at_frames.extend(found);
        return reply(call, &input, &at_frames, vec![], remarks);
    }
    let search = call.search(input.file_paths.as_deref().unwrap_or_default(), None)?;
    let only_source = search.scope.only_file().map(|file| call.source(file, NoGrammar::MatchBraces)).transpose()?;
    let mut found: Vec<_> = match &only_source {
        Some(source) => queries.iter().map(|query| Definitions::in_source(query, source.clone(), limit)).collect(),
        None if queries.is_empty() => vec![],
        None => definitions::find(&search, &queries, limit),
    };

    for (query, found) in
        queries.iter().zip(&mut found).filter(|(_, found)| found.total == 0).take(MAX_SUGGESTED_MISSES)
    {
        *found = definitions::in_module(&search, query, limit);
        if found.total == 0 && input.file_paths.as_ref().is_none_or(Vec::is_empty) {
            *found = in_dependencies::find(call, query, limit).unwrap_or_default();
        }
    }

    let (mut missing, mut misses): (Vec<_>, Vec<_>) = bad_frames.into_iter().unzip();
    for (query, found) in queries.iter().zip(&found) {
        if found.total == 0 {
            let near = match &only_source {
                Some(source) => suggest::among(query, [source]),
                None if misses.len() < MAX_SUGGESTED_MISSES => suggest::in_scope(&search, query),
                None => vec![],
            };
            misses.push(not_found(query, &search.scope, &near));
            missing.push(query.written.clone());
        } else if found.total > found.best.len() {
            let more = counted(found.total - found.best.len(), "more definition");
            remarks.push(format!("{more} of '{}'. Raise limit, qualify the name or narrow file_paths.", query.written));
        }
    }
    remarks.extend(search.remarks());
    if missing.len() == input.symbols.len() {
        let remarks = only_source.as_ref().and_then(whole_file_caveat).into_iter().chain(remarks);
        return Err(remarks.fold(
            Error::new(Code::SymbolNotFound, misses.iter().map(Error::to_string).collect::<Vec<_>>().join("\n")),
            Error::remark,
        ));
    }
    remarks.splice(0..0, misses.into_iter().flat_map(|miss| [vec![miss.cause.to_string()], miss.remarks].concat()));
    at_frames.extend(found);
    reply(call, &input, &at_frames, missing, remarks)
}

fn reply(
    call: &Call,
    input: &Input,
    found: &[Definitions],
    missing: Vec<String>,
    mut remarks: Vec<String>,
) -> Result<Reply<Output>> {
    remarks.extend(in_dependencies::remarks(call, found));
    let (mut rows, mut edges) = (vec![], vec![]);
    for (index, (found, best)) in
        found.iter().filter_map(|it| Some((it, it.best.first()?))).filter(|_| input.related == Some(true)).enumerate()
    {
        if index == MAX_RELATED {
            remarks.push(format!("related covers only the first {MAX_RELATED} names."));
            break;
        }
        let is_elsewhere =
            |other: &Definition| other.source.path != best.source.path || other.symbol().parent != best.symbol().parent;
        if found.best.iter().any(is_elsewhere) {
            let (name, path) = (best.source.outline.qualified_name(best.symbol()), &best.source.path);
            rows.push(format!(
                "--- What follows is only for {name} in {path}. For another, qualify the name or give its file."
            ));
        }
        let (more_rows, more_edges) = related(call, best, found.total == 1)?;
        rows.extend(more_rows);
        edges.extend(more_edges);
    }
    let after = enforce_limit(rows.join("\n"), call.workspace().reply_limit() / 2);
    let reply = excerpts::render(call, found, input.optimize.unwrap_or(false), &after, &remarks);
    Ok(reply.map(|definitions| Output { definitions, missing, remarks, related: edges }))
}

pub fn not_found(query: &Query, place: &dyn std::fmt::Display, near: &[String]) -> Error {
    let error = Error::new(Code::SymbolNotFound, format!("Symbol '{}' not found in {place}", query.written));
    match near {
        [] => error.remark(
            "Locals and parameters are not symbols; at: \"path:line\" reaches them, and search_code finds any text.",
        ),
        _ => error.remark(format!("Near names: {}", near.join(", "))),
    }
}

fn whole_file_caveat(source: &Source) -> Option<String> {
    source.caveat(&Lines::new(&source.text), 1, usize::MAX)
}
