use std::collections::{HashMap, HashSet};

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
use store::fs::paths::Resolved;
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

impl Found {
    fn new(path: &Resolved, entry: &Definition) -> Self {
        let Definition { kind, start_line, end_line, .. } = *entry;
        let (name, qualified_name) = (entry.name.to_string(), entry.qualified_name.to_string());
        Self { path: path.to_string(), name, qualified_name, kind, start_line, end_line }
    }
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
    let (mut results, mut printed) = (vec![], HashMap::<_, HashSet<_>>::new());
    for (index, &(path, entry)) in wanted.iter().enumerate() {
        let text = search.showable(path, read_found(path.real()).unwrap_or_default());
        let answer = Answer { path, entry, lines: Lines::new(&text), printed: printed.entry(path).or_default() };
        let room_before = reply.room();
        let is_whole = index < with_source && answer.comes_whole(&question, room_before.saturating_sub(kept_for_rows));
        let room = if index < with_source { budget.saturating_sub(kept_for_rows) / (with_source - index) } else { 0 };
        let mut shown = answer.lines_to_show(&question, (!is_whole).then_some(room));
        if shown.is_empty() {
            let row = answer.row();
            let fits = length(&row) < budget && reply.try_row(&row);
            if !fits && index > 0 {
                break;
            }
            shown.push(entry.line);
        } else {
            reply.row(header(entry.start_line, entry.end_line, path.shown()));
            reply.row(answer.excerpt(&shown, if is_whole { usize::MAX } else { MAX_LINE_CHARACTERS }));
            reply.shown.push(Shown::of(path, &text).whole(shown.iter().map(|line| *line..=*line)));
        }
        printed.entry(path).or_default().extend(shown);
        budget = budget.saturating_sub(room_before - reply.room()).max(if is_whole { kept_for_rows } else { 0 });
        results.push(Found::new(path, entry));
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

/// One result, to be laid out.
struct Answer<'a> {
    path: &'a Resolved,
    entry: &'a Definition,
    lines: Lines<'a>,
    /// The lines of its file that better results have shown.
    printed: &'a HashSet<usize>,
}

impl Answer<'_> {
    /// The file may have changed since it was ranked.
    fn is_current(&self) -> bool {
        self.entry.end_line <= self.lines.count()
    }

    /// A function that the query names does, if the reply has that much room.
    fn comes_whole(&self, question: &Question, room: usize) -> bool {
        self.entry.kind.is_callable()
            && question.spells(&self.entry.name)
            && self.is_current()
            && size(&self.lines, self.entry.start_line..=self.entry.end_line) + 500 < room
    }

    /// The best that fit `room`, or all.
    fn lines_to_show(&self, question: &Question, room: Option<usize>) -> Vec<usize> {
        let (path, entry) = (self.path.shown(), self.entry);
        let runs = match room {
            None => vec![entry.start_line..=entry.end_line],
            Some(room @ 401..) if self.is_current() => {
                best_lines(question, path, &self.lines, entry, room - length(path).min(200) - 100)
            }
            Some(_) => vec![],
        };
        runs.into_iter().flatten().filter(|line| !self.printed.contains(line)).collect()
    }

    /// For a result without source.
    fn row(&self) -> String {
        let Definition { line, start_line, end_line, qualified_name, .. } = self.entry;
        let is_new = *line <= self.lines.count() && !self.printed.contains(line);
        let head = if is_new { format!(": {}", shorten(self.lines.line(*line).trim(), 70)) } else { String::new() };
        format!("{}:{start_line}-{end_line} {qualified_name}{head}", self.path)
    }

    /// The `shown` lines, with a remark for each gap between them.
    fn excerpt(&self, shown: &[usize], most_characters: usize) -> String {
        let (mut rows, mut next) = (vec![], self.entry.start_line);
        let gap = |from: usize, to: usize| {
            let why = if (from..to).all(|line| self.printed.contains(&line)) { "are above" } else { "left out" };
            (from < to).then(|| format!("--- Lines {from}-{} {why}.", to - 1))
        };
        for &number in shown {
            rows.extend(gap(next, number));
            rows.push(shorten(self.lines.line(number), most_characters).into_owned());
            next = number + 1;
        }
        rows.extend(gap(next, self.entry.end_line + 1));
        rows.join("\n")
    }
}
