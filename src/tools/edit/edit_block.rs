use base::error::Result;
use base::text::lines::Lines;
use edit::blocks::{self, Block};
use edit::document::Document;
use edit::patch;
use schemars::JsonSchema;
use serde::Deserialize;
use store::commit::workspace_edit::Rewrite;
use store::fs::paths::Resolved;

use super::{patched_files, search_replace};
use crate::reply::Reply;
use crate::session::call::Call;
use crate::tools::change::{Change, Changed};
use crate::tools::definition::{Alias, alias};
use crate::tools::habits::Meaning::Same;
use crate::tools::habits::{Habit, habit, is_same_name};
use crate::tools::{About, Effect, ToolDefinition};

pub static TOOL: ToolDefinition<Input, Changed> = ToolDefinition {
    about: About {
        is_lean: true,
        aliases: ALIASES,
        habits: &[HABITS],
        // Desktop Commander's tool of this name has become what our `search_replace` is.
        hand_over: Some(|sent| sent.keys().any(|it| is_same_name(it, "old_string")).then_some(&search_replace::TOOL)),
        ..About::new("edit_block", Effect::Change, DESCRIPTION)
    },

    run,
};

const DESCRIPTION: &str = "Apply a patch to one or more files, all or nothing. It can create, move and delete files too. Hunks \
        are placed by their context.";

const ALIASES: &[Alias] = &[alias("apply_patch"), alias("apply_diff"), alias("patch")];

#[rustfmt::skip]
const HABITS: &[Habit] = &[
    habit(&["patch", "diff", "input", "content", "blocks"], Same(&["blockContent"])),
];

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
    let change = Change::of_sent_text(call, TOOL.about.name).dry_run(input.dry_run);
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
