use std::collections::HashSet;

use base::error::{Result, fail};
use base::text::lines::Lines;
use base::text::reply::{counted, header, length, shorten};
use index::catalog::Definition;
use index::search::relevance::corpus::gather;
use index::search::relevance::passage::{MAX_LINE_CHARACTERS, best_lines, size};
use index::search::relevance::question::Question;
use index::search::relevance::rank::rank;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use store::fs::read::read_found;
use syntax::outline::Kind;

use crate::reply::Reply;
use crate::session::call::Call;
use crate::session::shown::Shown;
use crate::tools::arguments::at_least;
use crate::tools::definition::{Alias, alias};
use crate::tools::habits::Meaning::Same;
use crate::tools::habits::{Habit, habit};
use crate::tools::{About, Effect, ToolDefinition};

const RANKING_CAVEAT: &str = "Ranked by shared words, so the answer may be none of these.";
const DEFAULT_LIMIT: usize = 10;
/// A caller who asks for more wants a longer reply.
const MAX_SHORT_LIMIT: usize = 20;
const WITH_SOURCE: usize = 3;

pub static TOOL: ToolDefinition<Input, Output> = ToolDefinition {
    about: About {
        is_lean: true,
        searches_folders: true,
        aliases: ALIASES,
        habits: &[HABITS],
        ..About::new("find_code", Effect::Read, DESCRIPTION)
    },

    run,
};

const DESCRIPTION: &str =
    "Find definitions without knowing their names, best first, the first few with source. Start a task with it.";

const ALIASES: &[Alias] = &[alias("codebase_search"), alias("semantic_search")];

#[rustfmt::skip]
const HABITS: &[Habit] = &[
    habit(&["pattern", "question"], Same(&["query"])),
];

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// A question, keywords, a half-remembered name, or a whole bug report
    query: String,
    /// Folder, file or glob (default: the workspace)
    path: Option<String>,
    /// Default 10
    limit: Option<i64>,
    offset: Option<i64>,
}

#[derive(Serialize, JsonSchema)]
struct Found {
    path: String,
    name: String,
    /// With its owners, as in Class.method
    qualified_name: String,
    kind: Kind,
    start_line: usize,
    end_line: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    /// Best first
    results: Vec<Found>,
    /// What was skipped or left out
    remarks: Vec<String>,
}

fn run(call: &Call, input: Input) -> Result<Reply<Output>> {
    let question = Question::new(&input.query);
    if question.concepts.is_empty() && question.lone_name.is_none() {
        fail!(
            InvalidArgument,
            "query needs a word to look for, as in \"where are failed requests retried\". search_code finds any text."
        );
    }
    let (limit, offset) = (at_least("limit", input.limit, 1, DEFAULT_LIMIT)?, at_least("offset", input.offset, 0, 0)?);
    let search = call.search(input.path.filter(|path| !path.is_empty()).as_slice(), None)?;
    let corpus = gather(&search, &question);
    let ranked = rank(&corpus, &question);
    let wanted: Vec<_> = ranked
        .iter()
        .skip(offset)
        .take(limit)
        .map(|it| (&corpus.files[it.file].0, &corpus.files[it.file].1.entries[it.entry]))
        .collect();

    // A function that the query names may take more than a first look's room.
    let mut reply = Reply::new(call);
    let mut budget = if limit <= MAX_SHORT_LIMIT { Reply::brief(call).room() } else { reply.room() };
    let with_source = if offset == 0 { WITH_SOURCE.min(wanted.len()) } else { 0 };
    let kept_for_rows = (wanted.len() - with_source).min(MAX_SHORT_LIMIT) * 150;
    let (mut results, mut printed) = (vec![], HashSet::new());
    for (index, (path, entry)) in wanted.iter().enumerate() {
        let text = search.showable(path, read_found(path.real()).unwrap_or_default());
        let (lines, room_before) = (Lines::new(&text), reply.room());
        let (all, is_printed) = (entry.start_line..=entry.end_line, |line: usize| printed.contains(&(*path, line)));
        let is_current = entry.end_line <= lines.count();
        let is_named = entry.kind.is_callable()
            && question.names.iter().chain(&question.lone_name).any(|name| *name == *entry.name);
        let is_whole = is_named
            && index < with_source
            && is_current
            && size(&lines, all.clone()) + kept_for_rows + 500 < reply.room();
        let room = if index < with_source { budget.saturating_sub(kept_for_rows) / (with_source - index) } else { 0 };
        let runs = match room {
            _ if is_whole => vec![all],
            401.. if is_current => {
                best_lines(&question, path.shown(), &lines, entry, room - length(path.shown()).min(200) - 100)
            }
            _ => vec![],
        };
        let mut shown: Vec<_> = runs.into_iter().flatten().filter(|line| !is_printed(*line)).collect();
        if shown.is_empty() {
            let is_new = entry.line <= lines.count() && !is_printed(entry.line);
            let head = if is_new { format!(": {}", shorten(lines.line(entry.line).trim(), 70)) } else { String::new() };
            let row = format!("{path}:{}-{} {}{head}", entry.start_line, entry.end_line, entry.qualified_name);
            let fits = length(&row) < budget && reply.try_row(&row);
            if !fits && index > 0 {
                break;
            }
            shown.push(entry.line);
        } else {
            reply.row(header(entry.start_line, entry.end_line, path.shown()));
            reply.row(excerpt(
                &lines,
                entry,
                &shown,
                is_printed,
                if is_whole { usize::MAX } else { MAX_LINE_CHARACTERS },
            ));
            reply.shown.push(Shown::of(path, &text).whole(shown.iter().map(|line| *line..=*line)));
        }
        printed.extend(shown.into_iter().map(|line| (*path, line)));
        budget = budget.saturating_sub(room_before - reply.room()).max(if is_whole { kept_for_rows } else { 0 });
        let Definition { kind, start_line, end_line, .. } = **entry;
        results.push(Found {
            path: path.to_string(),
            name: entry.name.to_string(),
            qualified_name: entry.qualified_name.to_string(),
            kind,
            start_line,
            end_line,
        });
    }
    let next = offset + results.len();
    match ranked.len() {
        0 => reply.note(format!(
            "No definition in {} has any of these words. search_code also reads prose, data and other languages.",
            search.scope
        )),
        total if offset >= total => reply.note(format!("There are only {}.", counted(total, "result"))),
        total if next < total => reply.read_on(RANKING_CAVEAT, format!("offset={next}")),
        _ => reply.note(RANKING_CAVEAT),
    }
    if question.is_cut {
        reply.note("Of this long query, only the start and the end were used.");
    }
    reply.notes(corpus.remarks.iter().cloned().chain(search.remarks()));
    let remarks = reply.remarks();
    Ok(reply.with(Output { results, remarks }))
}

/// The `shown` lines, with a remark for each gap between them.
fn excerpt(
    lines: &Lines,
    entry: &Definition,
    shown: &[usize],
    is_printed: impl Fn(usize) -> bool,
    most_characters: usize,
) -> String {
    let (mut rows, mut next) = (vec![], entry.start_line);
    let gap = |from: usize, to: usize| {
        (from < to).then(|| {
            format!(
                "--- Lines {from}-{} {}.",
                to - 1,
                if (from..to).all(&is_printed) { "are above" } else { "left out" }
            )
        })
    };
    for &number in shown {
        rows.extend(gap(next, number));
        rows.push(shorten(lines.line(number), most_characters).into_owned());
        next = number + 1;
    }
    rows.extend(gap(next, entry.end_line + 1));
    rows.join("\n")
}
