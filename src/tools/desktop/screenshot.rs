use std::io::Read;

use base::error::{Result, fail};
use image::ImageFormat;
use process::desktop;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use store::commit::path_state::PathState;
use store::commit::plan::Plan;
use store::fs::image::{Image, format};
use store::fs::paths::Resolved;
use store::fs::read::open_file;

use crate::reply::Reply;
use crate::session::call::Call;
use crate::tools::change::{Action, Change};
use crate::tools::{About, Effect, ToolDefinition};

pub static TOOL: ToolDefinition<Input, Output> =
    ToolDefinition { about: About::new("screenshot", Effect::Change, "See the screen, as an image."), run };

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Also save it here, as a full-size PNG
    path: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<String>,
}

fn save(plan: &mut Plan, path: &Resolved, png: &[u8]) -> Result<Action> {
    if !path.real().exists() {
        return plan.write(path, PathState::Missing, png).map(|()| Action::Created);
    }
    let mut head = vec![];
    open_file(path)?.0.take(16).read_to_end(&mut head).map_err(|error| path.error("read", &error))?;
    if !head.is_empty() && format(&head) != Some(ImageFormat::Png) {
        fail!(AlreadyExists, "{path} exists and is not a PNG, so it is not overwritten. Choose another path.");
    }
    plan.overwrite(path, png).map(|()| Action::Edited)
}

fn run(call: &Call, Input { path }: Input) -> Result<Reply<Output>> {
    let path = path.filter(|path| !path.is_empty()).map(|path| call.resolve(&path)).transpose()?;
    let change = Change::new(call, TOOL.about.name);
    change.wait_for(&path)?;
    let png = desktop::current()?.screenshot(&call.deadline)?;
    let image = Image::new(&png, ImageFormat::Png).or_else(|why| fail!(Io, "The screenshot cannot be shown: {why}"))?;
    let text = format!("Screenshot: {}", image.description);
    let mut reply = Reply::of(&text);
    if let Some(path) = &path {
        let (outcome, action) = change.commit(|plan| save(plan, path, &png))?;
        reply = outcome.of_paths(&format!("{text}, saved as {path}"), [(path.to_string(), action)]).with(());
    }
    reply.images.push(image);
    Ok(reply.with(Output { path: path.map(|path| path.to_string()) }))
}
