use crate::session::shown::Shown;
use crate::tools::definition::{Alias, alias};
use crate::tools::habits::Meaning::Same;
use crate::tools::habits::{Habit, habit};
use std::collections::HashSet;
use std::ops::RangeInclusive;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::reply::Reply;
use crate::session::call::Call;
use crate::tools::arguments::at_least;
use crate::tools::{About, Effect, ToolDefinition};
use base::error::{Result, fail};
use base::text::lines::Lines;
use base::text::reply::{counted, header, length, shorten};
use base::text::terms::{Splitter, identifiers};
use index::catalog::Entry;
use index::search::relevance::corpus::{gather, shared_ending};
use index::search::relevance::question::Question;
use index::search::relevance::score::rank;
use store::fs::read::read_found;
use syntax::outline::Kind;

const RANKING_CAVEAT: &str = "Ranked by shared words, so the answer may be none of these.";
const DEFAULT_LIMIT: usize = 10;
/// A caller who asks for more wants a longer reply.
const MAX_SHORT_LIMIT: usize = 20;
const WITH_SOURCE: usize = 3;
const MAX_QUERY_BYTES: usize = 40_000;
const NEAR_NAMED_LINES: usize = 8;
const MAX_LINE_CHARACTERS: usize = 160;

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
    let question = Question::new(&input.query[..input.query.floor_char_boundary(MAX_QUERY_BYTES)]);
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

    let mut reply = if limit <= MAX_SHORT_LIMIT { Reply::brief(call) } else { Reply::new(call) };
    let with_source = if offset == 0 { WITH_SOURCE.min(wanted.len()) } else { 0 };
    let mut results = vec![];
    for (index, (path, entry)) in wanted.iter().enumerate() {
        let text = search.showable(path, read_found(path.real()).unwrap_or_default());
        let lines = Lines::new(&text);
        let kept_for_rows = (wanted.len() - with_source).min(MAX_SHORT_LIMIT) * 150;
        let room =
            if index < with_source { reply.room().saturating_sub(kept_for_rows) / (with_source - index) } else { 0 };
        if room > 400 && entry.end_line <= lines.count() {
            let shown =
                telling_lines(&question, path.shown(), &lines, entry, room - length(path.shown()).min(200) - 100);
            reply.row(header(entry.start_line, entry.end_line, path.shown()));
            reply.row(excerpt(&lines, entry, &shown));
            reply.shown.push(Shown::of(path, &text).whole(shown));
        } else {
            let head = if entry.line <= lines.count() { lines.line(entry.line).trim() } else { "" };
            if !reply.try_row(&format!(
                "{path}:{}-{} {}: {}",
                entry.start_line,
                entry.end_line,
                entry.qualified_name,
                shorten(head, 70)
            )) && index > 0
            {
                break;
            }
        }
        let Entry { kind, start_line, end_line, .. } = **entry;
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
    reply.notes(corpus.remarks.iter().cloned().chain(search.remarks()));
    let remarks = reply.remarks();
    Ok(reply.with(Output { results, remarks }))
}

/// All of a definition that fits. Otherwise its first line, and the run of lines with most of the question's words,
/// or around a line that the question names.
fn telling_lines(
    question: &Question,
    path: &str,
    lines: &Lines,
    entry: &Entry,
    room: usize,
) -> Vec<RangeInclusive<usize>> {
    let size = |number: usize| length(lines.line(number)).min(MAX_LINE_CHARACTERS) + 2;
    let all = entry.start_line..=entry.end_line;
    if all.clone().map(size).sum::<usize>() <= room {
        return vec![all];
    }
    let (asked, mut splitter) =
        (question.concepts.iter().map(|it| it.forms[0].0).collect::<HashSet<_>>(), Splitter::default());
    let named: Vec<_> =
        question.places.iter().filter(|it| shared_ending(&it.path, path) > 0).filter_map(|it| it.line).collect();
    let mut worth = |number: usize| {
        let nearness: usize = named.iter().map(|line| NEAR_NAMED_LINES.saturating_sub(line.abs_diff(number))).sum();
        let terms = identifiers(lines.line(number)).flat_map(|(_, it)| splitter.terms(it).to_vec());
        terms.filter(|term| asked.contains(term)).collect::<HashSet<_>>().len().pow(2) + 100 * nearness
    };
    let worths: Vec<_> = all.clone().map(&mut worth).collect();
    let (mut first, mut used, mut sum, mut best) = (entry.start_line, size(entry.line) + 80, 0, None);
    for last in all {
        (used, sum) = (used + size(last), sum + worths[last - entry.start_line]);
        while used > room && first < last {
            (used, sum, first) = (used - size(first), sum - worths[first - entry.start_line], first + 1);
        }
        // Of equal runs, a fuller one is better, and then one that holds the definition's head.
        let merit = (sum + usize::from((first..=last).contains(&entry.line)) * 2, last - first);
        if best.as_ref().is_none_or(|(known, _)| merit > *known) {
            best = Some((merit, first..=last));
        }
    }
    let run = best.map_or(entry.line..=entry.line, |(_, run)| run);
    let mut runs: Vec<_> =
        (!run.contains(&entry.line)).then_some(entry.line..=entry.line).into_iter().chain([run]).collect();
    runs.sort_by_key(|run| *run.start());
    runs
}

fn excerpt(lines: &Lines, entry: &Entry, shown: &[RangeInclusive<usize>]) -> String {
    let (mut rows, mut next) = (vec![], entry.start_line);
    let gap = |from: usize, to: usize| (from < to).then(|| format!("--- Lines {from}-{} left out.", to - 1));
    for run in shown {
        rows.extend(gap(next, *run.start()));
        rows.extend(run.clone().map(|number| shorten(lines.line(number), MAX_LINE_CHARACTERS).into_owned()));
        next = run.end() + 1;
    }
    rows.extend(gap(next, entry.end_line + 1));
    rows.join("\n")
}
