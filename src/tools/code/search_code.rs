use base::error::Result;
use base::text::Span;
use base::text::lines::Lines;
use base::text::pattern::Pattern;
use base::text::reply::{counted, shorten};
use index::search::grep::{self, Enough, Row};
use index::search::{documents, near_matches, structural};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use store::fs::paths::Resolved;

use crate::reply::Reply;
use crate::session::call::Call;
use crate::session::shown::Shown;
use crate::tools::arguments::at_least;
use crate::tools::definition::{Alias, alias};
use crate::tools::habits::Meaning::{Converted, Ignored, OnlyAs, Same, Unclear};
use crate::tools::habits::common::MATCHING;
use crate::tools::habits::{Habit, convert, habit};
use crate::tools::{About, Effect, ToolDefinition};

const DEFAULT_LIMIT: usize = 100;
const MAX_MATCH_LINES: usize = 8;
const MAX_CONTEXT: usize = 100;

pub static TOOL: ToolDefinition<Input, Output> = ToolDefinition {
    about: About {
        is_lean: true,
        searches_folders: true,
        aliases: ALIASES,
        habits: &[HABITS, MATCHING],
        ..About::new("search_code", Effect::Read, DESCRIPTION)
    },

    run,
};

const DESCRIPTION: &str = "Search file contents, skipping ignored files. Returns path:line:text. For a definition prefer \
        read_symbol, and for a name's uses find_references.";

const ALIASES: &[Alias] = &[
    alias("grep").implying("mode", "regex"),
    alias("grep_search").implying("mode", "regex"),
    alias("grep_files").implying("mode", "regex"),
    alias("search_file_content").implying("mode", "regex"),
    alias("search_for_pattern").implying("mode", "regex"),
    alias("start_search").implying("mode", "regex").advising("For names of files, call search_files."),
    alias("find_in_file"),
];

#[rustfmt::skip]
const HABITS: &[Habit] = &[
    habit(&["-i", "case_insensitive"], Same(&["ignore_case"])),
    habit(&["case_sensitive"], Converted(convert::case_sensitive)),
    habit(&["-C", "context_lines"], Same(&["context"])),
    habit(&["-A", "-B", "after", "before"], Converted(convert::context_on_one_side)),
    habit(&["output_mode"], Converted(convert::output_mode)),
    habit(&["names_only", "files_only", "-l"], Converted(convert::names_only)),
    habit(&["-n", "line_numbers", "-o"], Ignored),
    habit(&["multiline"], OnlyAs("false", "With mode=regex, \\n and [\\s\\S] cross lines, and so does . after (?s).")),
    habit(&["max_matches_per_file"], Unclear("Give limit, or output=files for one row a file.")),
    habit(&["no_ignore"], OnlyAs("false", "Name an ignored folder to search it.")),
    habit(&["respect_git_ignore"], OnlyAs("true", "Name an ignored folder to search it.")),
    habit(&["head_limit"], Converted(convert::head_limit)),
];

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, serde::Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    #[default]
    Text,
    Regex,
    Ast,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Shape {
    #[default]
    Lines,
    Files,
    Count,
}

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    pattern: String,
    /// Folder or file (default: the workspace)
    path: Option<String>,
    /// Default text. ast takes code such as fetch($URL, $$$REST)
    mode: Option<Mode>,
    /// Such as *.ts, or !*.test.ts to exclude
    glob: Option<String>,
    ignore_case: Option<bool>,
    /// Lines around each match
    context: Option<i64>,
    /// Matches to show (default 100)
    limit: Option<i64>,
    /// Matches to skip
    offset: Option<i64>,
    /// files lists only the paths; count adds exact counts
    output: Option<Shape>,
    /// Also PDF, Office and gzip files
    documents: Option<bool>,
    /// A regex
    exclude_lines: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct FileCount {
    path: String,
    /// Matching lines
    count: usize,
}

#[derive(Serialize, JsonSchema)]
struct Line {
    path: String,
    line: usize,
    /// The line's text, shortened if very long
    code: String,
    /// False for a line of context
    is_match: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    lines: Vec<Line>,
    /// Matching lines in all files, shown or not
    total: usize,
    /// Files with a match
    files: usize,
    /// What was skipped or left out
    remarks: Vec<String>,
    /// In place of lines, if output is files or count
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(default)]
    counts: Vec<FileCount>,
}

fn run(call: &Call, input: Input) -> Result<Reply<Output>> {
    let (mode, ignore_case) = (input.mode.unwrap_or_default(), input.ignore_case.unwrap_or(false));
    let context = at_least("context", input.context, 0, 0)?.min(MAX_CONTEXT);
    let offset = at_least("offset", input.offset, 0, 0)?;
    let mut listing = Listing { reply: Reply::new(call), lines: vec![], matches: 0, has_context: context > 0 };
    // No row is shorter than this, so no page holds more.
    let limit = at_least("limit", input.limit, 1, DEFAULT_LIMIT)?.min(listing.reply.room() / 5 + 1);
    let search = call.search(input.path.as_slice(), input.glob.as_deref())?;

    let (shape, mut counts) = (input.output.unwrap_or_default(), vec![]);
    let (mut total, mut files, mut has_room) = (0, 0, true);
    let mut add = |path: &Resolved, count: usize, rows: &dyn Fn(Span) -> (Vec<Row>, Option<Shown>)| {
        let wanted = offset.saturating_sub(total)..(offset + limit).saturating_sub(total).min(count);
        (total, files) = (total + count, files + 1);
        if shape != Shape::Lines {
            if has_room && files > offset && counts.len() < limit {
                let row = if shape == Shape::Count { format!("{path}:{count}") } else { path.to_string() };
                has_room = listing.reply.try_row(&row);
                counts.extend(has_room.then(|| FileCount { path: path.to_string(), count }));
            }
        } else if has_room && !wanted.is_empty() {
            let ((rows, file), listed_before) = (rows(wanted), listing.lines.len());
            has_room = listing.add(path.shown(), rows);
            let numbers = listing.lines[listed_before..].iter().map(|row| row.line..=row.line);
            listing.reply.shown.extend(file.map(|file| file.located(numbers)));
        }
    };
    let exception = input.exclude_lines.as_deref().filter(|source| !source.is_empty());
    let exception = exception.map(|source| Pattern::regex(source, ignore_case)).transpose()?.map(|it| it.regex);
    if mode == Mode::Ast {
        structural::each_file(&search, &input.pattern, |file| {
            // A match's first lines, up to the line on which the next one starts.
            let lines = Lines::new(&file.text);
            let mut spans: Vec<Span> = file.found.iter().map(|found| found.span.clone()).collect();
            spans.dedup_by_key(|span| lines.number_at(span.start));
            spans.retain(|span| {
                !exception.as_ref().is_some_and(|it| it.is_match(lines.line(lines.number_at(span.start))))
            });
            if spans.is_empty() {
                return Ok(());
            }
            for index in 0..spans.len() {
                let next = spans.get(index + 1).map_or(usize::MAX, |next| lines.number_at(next.start));
                spans[index].end =
                    spans[index].end.min(lines.start(next.min(lines.number_at(spans[index].start) + MAX_MATCH_LINES)));
            }
            add(&file.path, spans.len(), &|wanted| {
                let rows = grep::showable(&search, &file.path, grep::rows_in(&file.text, &spans[wanted], context));
                (rows, Some(Shown::of(&file.path, &file.text)))
            });
            Ok(())
        })?;
    } else {
        let pattern = if mode == Mode::Regex { Pattern::regex } else { Pattern::text }(&input.pattern, ignore_case)?;
        let pattern = Pattern { is_plain_ascii: pattern.is_plain_ascii && exception.is_none(), exception, ..pattern };
        // A script may count on the total.
        let needs_all =
            shape == Shape::Count || input.documents == Some(true) || call.workspace().options.is_for_scripts;
        let enough = if shape == Shape::Files { Enough::Files } else { Enough::Lines }(offset + limit);
        for hit in grep::count(&search, &pattern, (!needs_all).then_some(enough)) {
            add(&hit.path, hit.found, &|wanted| {
                let mut file = None;
                let on_whole_file = |text: &[u8]| file = Some(Shown::of(&hit.path, text));
                (grep::rows(&search, &hit.path, &pattern, wanted, context, on_whole_file), file)
            });
        }
        for (path, count) in documents::count(&search, &pattern, input.documents == Some(true))? {
            add(&path, count, &|wanted| (documents::rows(&search, &path, &pattern, wanted, context), None));
        }
    }

    let Listing { mut reply, lines, matches, .. } = listing;
    let (matches, all) = if shape == Shape::Lines { (matches, total) } else { (counts.len(), files) };
    let (found, next) =
        (format!("{} in {}", counted(total, "matching line"), counted(files, "file")), offset + matches);
    let looks_like_regex = mode == Mode::Text && ["|", ".*", "\\", "^"].iter().any(|sign| input.pattern.contains(sign));
    let scope = &search.scope;
    match total {
        0 if looks_like_regex => {
            reply.note(format!("No matches in {scope}. The pattern was taken as text; for a regex pass mode=regex."))
        }
        0 if scope.only_file().is_some() => reply.note(format!("No matches in {scope}.")),
        0 => reply.note(format!("No matches in {scope}. Ignored files are searched only when named.")),
        _ if search.has_stopped_early() => reply.read_on(
            format!("At least {found}; {matches} shown."),
            format!("offset={next}, or count all with output=count."),
        ),
        _ if next < all => reply.read_on(format!("{found}; {matches} shown."), format!("offset={next}")),
        _ => reply.note(format!("{found}.")),
    }
    if total == 0 && mode != Mode::Ast && input.exclude_lines.is_none() {
        reply.notes(near_matches::hint(&search, &input.pattern, mode == Mode::Regex, ignore_case));
    }
    reply.notes(search.remarks());
    let remarks = reply.remarks();
    Ok(reply.with(Output { lines, total, files, remarks, counts }))
}

struct Listing {
    reply: Reply,
    lines: Vec<Line>,
    matches: usize,
    has_context: bool,
}

impl Listing {
    /// Adds rows in grep's format. Returns false once the page is full.
    fn add(&mut self, path: &str, rows: Vec<Row>) -> bool {
        for Row { line, text, is_match } in rows {
            let is_apart = self.lines.last().is_some_and(|last| last.path != path || last.line + 1 != line);
            let (gap, mark) =
                (if self.has_context && is_apart { "--\n" } else { "" }, if is_match { ':' } else { '-' });
            let row = format!("{gap}{path}{mark}{line}{mark}{text}");
            if !self.reply.try_row(&row) {
                // The first match is shown whatever it takes, so that paging always moves on.
                match (self.matches, is_match) {
                    (0, true) => self.reply.row(shorten(&row, self.reply.room().max(100))),
                    (0, false) => continue,
                    _ => return false,
                }
            }
            self.matches += usize::from(is_match);
            self.lines.push(Line { path: path.to_owned(), line, code: text, is_match });
        }
        true
    }
}
