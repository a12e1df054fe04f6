use schemars::JsonSchema;
use serde::Deserialize;

use super::patched_files;
use crate::session::call::Call;
use crate::tools::change::{Change, Changed};
use crate::tools::{Effect, Reply, ToolDefinition};
use base::error::Result;
use base::text::lines::Lines;
use edit::blocks::{self, Block};
use edit::document::Document;
use edit::patch;
use store::commit::workspace_edit::Rewrite;
use store::fs::paths::Resolved;

pub static TOOL: ToolDefinition<Input, Changed> = ToolDefinition {
    name: "edit_block",
    effect: Effect::Change,
    description: "Apply a patch to one or more files, all or nothing. It can create, move and delete files too. Hunks \
        are placed by their context.",
    run,
};

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    #[serde(rename = "blockContent")]
    #[schemars(
        description = "A unified diff, a *** Begin Patch, or blocks of these lines: the path, <<<<<<< SEARCH, old lines, =======, new lines, >>>>>>> REPLACE"
    )]
    block_content: String,
    dry_run: Option<bool>,
}

fn run(call: &Call, input: Input) -> Result<Reply<Changed>> {
    let change = Change::of_sent_text(call, TOOL.name).dry_run(input.dry_run);
    if let Some(parts) = patch::parse(&input.block_content) {
        return patched_files::apply(call, &change, &parts?);
    }
    let all = blocks::parse(&input.block_content)?;
    let mut files: Vec<(Resolved, Vec<&Block>)> = vec![];
    for block in &all {
        let path = call.resolve(block.path).map_err(|error| block.blame(error))?;
        match files.iter_mut().find(|(known, _)| *known == path) {
            Some((_, blocks)) => blocks.push(block),
            None => files.push((path, vec![block])),
        }
    }
    change.wait_for(files.iter().map(|(path, _)| path))?;
    change.apply(|remarks| {
        let plan = |(path, blocks): &(Resolved, Vec<&Block>)| {
            call.deadline.check()?;
            let is_new = blocks[0].creates() && !path.real().exists();
            let document = if is_new { Document::of_new_file(path.real(), "") } else { change.read(path) };
            let document = document.map_err(|error| blocks[0].blame(error))?;
            let edit = blocks::plan(
                &Lines::new(&document.text),
                blocks,
                change.strings_in(path, &document.text),
                &call.deadline,
            )?;
            remarks.extend(edit.remarks);
            let rewrite = Rewrite::of(path, document, edit.splices)?;
            Ok(if is_new { Rewrite { before: None, ..rewrite } } else { rewrite })
        };
        Ok(files.iter().map(plan).collect::<Result<Vec<_>>>()?.into())
    })
}
