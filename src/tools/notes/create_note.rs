use base::error::Result;
use base::text::encoding::TextEncoding;
use base::text::lines::Lines;
use edit::document::Document;
use edit::rewrite::rewrite;
use schemars::JsonSchema;
use serde::Deserialize;
use store::commit::workspace_edit::{Rewrite, read_for_edit};

use crate::reply::Reply;
use crate::session::call::Call;
use crate::tools::change::{Change, Changed};
use crate::tools::{About, Effect, ToolDefinition};

pub static TOOL: ToolDefinition<Input, Changed> = ToolDefinition {
    about: About::new(
        "create_note",
        Effect::Change,
        "Save a note for later sessions. It replaces the note that has exactly this title, if there is one.",
    ),

    run,
};

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    title: String,
    content: String,
}

fn run(call: &Call, Input { title, content }: Input) -> Result<Reply<Changed>> {
    super::shared::check_title(&title)?;
    let change = Change::new(call, TOOL.about.name);
    change.wait_for([&super::shared::folder(call)?])?;
    change.apply(|_| {
        let notebook = super::shared::notebook(call)?;
        let (path, before) = match notebook.own_file(&title) {
            Some(path) => read_for_edit(&path).map(|before| (path, Some(before)))?,
            None => (notebook.new_file(&title)?, None),
        };
        let after = match &before {
            Some(before) => before.apply(rewrite(&Lines::new(&before.text), 0..before.text.len(), &content))?,
            None => Document::new(&content, TextEncoding::UTF8)?,
        };
        Ok(vec![Rewrite::new(&path, before, after)].into())
    })
}
