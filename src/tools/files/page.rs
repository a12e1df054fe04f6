//! Lays out one page of a text, within its share of the reply.

use std::io::{self, Read, Seek};
use std::time::Duration;

use base::error::{Code, Error, Result, fail};
use base::text::lines::without_ending;
use base::text::reply::{counted, header, length, prefix, size};
use schemars::JsonSchema;
use serde::Serialize;
use store::fs::pager::Pager;
use store::fs::paths::Resolved;

use crate::reply::Reply;
use crate::session::call::Call;
use crate::session::shown::Shown;
use crate::session::views::LineRange;

/// For numbering the last lines of a huge file.
const COUNTING_TIME: Duration = Duration::from_secs(3);
/// For the header and the remark, beside the path.
const OVERHEAD_CHARACTERS: usize = 170;

#[derive(Clone, Copy, Default)]
pub struct PageRequest {
    /// The first line; negative counts from the end.
    pub offset: i64,
    pub lines: Option<usize>,
    /// Characters of the first line to skip.
    pub skipped: usize,
    pub line_numbers: bool,
    pub room: usize,
    /// A notebook's plots, or a PDF's pages.
    pub shows_images: bool,
    /// A notebook's JSON, and not its cells.
    pub is_raw: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    #[default]
    Text,
    Image,
    Binary,
    Document,
}

#[derive(Clone, Default, Serialize, JsonSchema)]
pub struct Content {
    pub path: String,
    pub kind: Kind,
    /// In bytes
    pub size: u64,
    /// Negative, counted from the end, if the file is too large to number in time
    pub start_line: i64,
    pub end_line: i64,
    /// The lines, joined by LF
    content: String,
    /// False if the reply limit cut what was asked for
    pub complete: bool,

    /// Its one line is cut.
    #[serde(skip)]
    is_mid_line: bool,
}

impl Content {
    pub fn new(path: String, size: u64) -> Self {
        Self { path, size, complete: true, ..Self::default() }
    }

    /// Lines that are numbered from the end count as none.
    pub fn shown_lines(&self) -> LineRange {
        self.start_line.max(1) as usize..=self.end_line.max(0) as usize
    }

    /// What a client sees of `text` on this page.
    pub fn shown(&self, path: &Resolved, text: impl AsRef<[u8]>) -> Shown {
        let (file, lines) = (Shown::of(path, text), [self.shown_lines()]);
        if self.is_mid_line { file.abridged(lines) } else { file.whole(lines) }
    }
}

/// Of a text that is whole in memory.
pub fn of_text(call: &Call, text: &str, request: PageRequest, content: Content) -> Result<Reply<Content>> {
    let (path, pager) = (content.path.clone(), Pager::of_text(text));
    lay_out(call, pager, request, content, true)
        .map_err(|_| Error::new(Code::TimedOut, format!("{path} could not be read in time.")))?
}

pub fn lay_out(
    call: &Call,
    mut pager: Pager<impl Read + Seek>,
    request: PageRequest,
    mut content: Content,
    is_small: bool,
) -> io::Result<Result<Reply<Content>>> {
    let (deadline, path, mut reply) = (&call.deadline, content.path.clone(), Reply::new(call));
    let (start, first) = if request.offset < 0 {
        let start = pager.start_of_last(request.offset.unsigned_abs() as usize, deadline)?;
        (Some(start), pager.line_at(start, &deadline.within(COUNTING_TIME)).map_or(request.offset, |line| line as i64))
    } else {
        (pager.start_of(request.offset.max(1) as usize, deadline)?, request.offset.max(1))
    };
    let room = request.room.saturating_sub(OVERHEAD_CHARACTERS + length(&path) * 2).max(20);
    let (text, is_at_end) =
        start.map(|start| pager.text(start, request.skipped, room * 4 + 8, deadline)).transpose()?.unwrap_or_default();
    if text.is_empty() && request.skipped == 0 {
        let count = pager.line_count(deadline)?;
        reply.note(format!("{path} is empty."));
        return Ok(if count == 0 { Ok(reply.with(content)) } else { past_the_end(&path, first, count) });
    }

    let terminator = char::from(pager.terminator);
    let mut lines = text.split_inclusive(terminator).take(request.lines.unwrap_or(usize::MAX)).zip(first..).peekable();
    let (mut rows, mut used, mut consumed) = (vec![], 0, 0);
    let number = |line: i64| if request.line_numbers { format!("{line}: ") } else { String::new() };
    let cost =
        |(line, at): &(&str, i64)| length(prefix(without_ending(line, terminator), room + 1)) + number(*at).len() + 1;
    while let Some(row) = lines.next_if(|row| used + cost(row) <= room) {
        (used, consumed) = (used + cost(&row), consumed + row.0.len());
        rows.push(without_ending(row.0, terminator));
    }
    content.complete = lines.peek().is_none();

    if let (true, Some((line, _))) = (rows.is_empty(), lines.next()) {
        let part = prefix(line, room);
        let column = request.skipped + part.chars().count() + 1;
        reply.read_on(format!("Line {first} is cut."), format!("read_file {path} offset={first} column={column}"));
        rows.push(part);
        content.is_mid_line = true;
    }
    let last = first + rows.len().max(1) as i64 - 1;
    if !reply.has_next_page() && (consumed < text.len() || !is_at_end) {
        let whole = if is_small { counted(pager.line_count(deadline)?, "line") } else { size(content.size) };
        let cause = if content.complete { "" } else { "Cut at the reply limit. " };
        reply.read_on(format!("{cause}{path} has {whole}."), format!("read_file offset={}", last + 1));
    }
    reply.row(header(first, last, &path));
    rows.iter().zip(first..).for_each(|(row, line)| reply.row(format!("{}{row}", number(line))));
    Ok(Ok(reply.with(Content { start_line: first, end_line: last, content: rows.join("\n"), ..content })))
}

fn past_the_end(path: &str, line: i64, count: usize) -> Result<Reply<Content>> {
    fail!(InvalidArgument, "Line {line} is past the end: {path} has {}.", counted(count, "line"))
}
