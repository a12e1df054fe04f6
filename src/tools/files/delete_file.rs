use base::error::{Result, fail};
use schemars::JsonSchema;
use serde::Deserialize;
use store::commit::plan::check_writable;
use store::commit::workspace_edit::WorkspaceEdit;

use crate::reply::Reply;
use crate::session::call::Call;
use crate::tools::change::{Action, Change, Changed};
use crate::tools::{About, Effect, ToolDefinition};

pub static TOOL: ToolDefinition<Input, Changed> = ToolDefinition {
    about: About::new("delete_file", Effect::Change, "Delete a file, link or folder. undo_edit can bring it back."),

    run,
};

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    path: String,
    /// Needed for a folder that is not empty
    recursive: Option<bool>,
    /// Even if it is read-only or too large to undo
    force: Option<bool>,
}

fn run(call: &Call, input: Input) -> Result<Reply<Changed>> {
    let (path, change) =
        (call.resolver().resolve_entry(&input.path)?, Change::new(call, TOOL.about.name).force(input.force));
    change.wait_for([&path])?;
    let (outcome, inside) = change.commit(|plan| {
        let metadata = path.real().symlink_metadata().map_err(|error| path.error("delete", &error))?;
        if metadata.is_dir()
            && input.recursive != Some(true)
            && path.real().read_dir().is_ok_and(|mut entries| entries.next().is_some())
        {
            fail!(InvalidArgument, "{path} is a folder that is not empty. Pass recursive to delete all of it.");
        }
        if !plan.force {
            check_writable(path.real(), path.shown())?;
        }
        WorkspaceEdit { deletions: vec![path.clone()], ..WorkspaceEdit::default() }.lower(plan)?;
        Ok(plan.steps.len() - 1)
    })?;
    let contents = if inside > 0 { format!(" and the {inside} files and folders in it") } else { String::new() };
    Ok(outcome.of_paths(&format!("Deleted {path}{contents}"), [(path.to_string(), Action::Deleted)]))
}
