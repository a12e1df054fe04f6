use base::error::{Result, fail};
use base::text::reply::{leading_lines, listed, shorten};
use edit::MAX_EDITED_BYTES;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use store::fs::read::read_document;

use crate::reply::Reply;
use crate::session::call::Call;
use crate::tools::{About, Effect, ToolDefinition};

pub static TOOL: ToolDefinition<Input, Output> =
    ToolDefinition { about: About::new("read_note", Effect::Read, "Read a note by its title."), run };

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    title: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    path: String,
    content: String,
    is_cut: bool,
}

fn run(call: &Call, Input { title }: Input) -> Result<Reply<Output>> {
    super::shared::check_title(&title)?;
    let notebook = super::shared::notebook(call)?;
    let own = notebook.own_file(&title);
    let Some(path) = own.clone().or_else(|| notebook.likely_file(&title)) else {
        let mut titles: Vec<_> = notebook.notes().map(|(title, _)| title).collect();
        titles.sort_by_cached_key(|other| {
            strsim::levenshtein(&other.to_lowercase(), &shorten(&title, 200).to_lowercase())
        });
        let known = if titles.is_empty() { "none".to_owned() } else { listed(titles, 10) };
        fail!(NotFound, "Note '{title}' not found in {}. It has: {known}", notebook.folder)
    };
    let whole = read_document(&path, MAX_EDITED_BYTES, "read as a note")?.text;
    let content = leading_lines(&whole, Reply::new(call).room()).to_owned();
    let (mut reply, is_cut) = (Reply::of(&content), content.len() < whole.len());
    if is_cut {
        reply.read_on("Cut.", format!("read_file {path} offset={}", content.lines().count()));
    } else if own.is_none() {
        reply.note(format!("From {path}, whose name fits that title."));
    }
    Ok(reply.with(Output { path: path.to_string(), content, is_cut }))
}
