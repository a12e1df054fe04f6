use base::error::{Result, fail};
use base::text::reply::{counted, listed, shorten_around};
use edit::MAX_EDITED_BYTES;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use store::fs::read::read_document;

use crate::reply::Reply;
use crate::session::call::Call;
use crate::tools::arguments::at_least;
use crate::tools::{About, Effect, ToolDefinition};

const PREVIEW_CHARACTERS: usize = 160;

pub static TOOL: ToolDefinition<Input, Output> = ToolDefinition {
    about: About::new(
        "search_notes",
        Effect::Read,
        "Find notes whose title or content holds some text, in any case, with a preview of each.",
    ),

    run,
};

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Empty lists every note
    query: String,
    /// Notes to skip
    offset: Option<i64>,
}

#[derive(Serialize, JsonSchema)]
struct Note {
    title: String,
    path: String,
    preview: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    notes: Vec<Note>,
    total: usize,
}

fn run(call: &Call, Input { query, offset }: Input) -> Result<Reply<Output>> {
    let Ok(pattern) = regex::RegexBuilder::new(&regex::escape(&query)).case_insensitive(true).build() else {
        fail!(TooLarge, "The query is too long.")
    };
    let (notebook, offset) = (super::shared::notebook(call)?, at_least("offset", offset, 0, 0)?);
    let (mut notes, mut unread, mut reply) = (vec![], vec![], Reply::new(call));
    for (title, path) in notebook.notes() {
        call.deadline.check()?;
        let Ok(text) = read_document(&path, MAX_EDITED_BYTES, "search").map(|document| document.text) else {
            unread.push(path);
            continue;
        };
        let in_title = || (pattern.is_match(&title) || pattern.is_match(&title.replace('_', " "))).then_some(0);
        if let Some(at) = pattern.find(&text).map(|found| found.start()).or_else(in_title) {
            let preview =
                shorten_around(&text, at, PREVIEW_CHARACTERS).split_whitespace().collect::<Vec<_>>().join(" ");
            notes.push(Note { title, path: path.to_string(), preview });
        }
    }
    let total = notes.len();
    let row = |note: &Note| format!("{}: {}", note.title.replace('\n', "\\n"), note.preview);
    let notes = reply.page(notes, (offset, usize::MAX), row, |more| format!("{} not shown.", counted(more, "note")));
    if notes.is_empty() {
        reply.row(format!("No notes found in {}.", notebook.folder));
    }
    reply.notes((!unread.is_empty()).then(|| format!("Not readable as text: {}", listed(&unread, 5))));
    Ok(reply.with(Output { notes, total }))
}
