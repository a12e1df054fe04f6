//! Desktop notifications.

use base::error::{Result, fail};
use process::notification;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{About, Effect, Tool, ToolDefinition};
use crate::reply::Reply;
use crate::session::call::Call;

/// PowerShell's command line, which carries it under WSL, has little more room than this.
const MAX_BYTES: usize = 6000;

pub static TOOLS: &[&dyn Tool] = &[&OS_NOTIFICATION];

static OS_NOTIFICATION: ToolDefinition<Input, Output> = ToolDefinition {
    about: About::new(
        "os_notification",
        Effect::Notify,
        "Show a desktop notification, to tell the user that long work is done or needs them.",
    ),

    run,
};

#[derive(Deserialize, JsonSchema)]
struct Input {
    message: String,
    /// Default: the workspace's name
    title: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Output {
    title: String,
}

fn run(call: &Call, Input { message, title }: Input) -> Result<Reply<Output>> {
    let workspace_name =
        || call.resolver().workspace().file_name().unwrap_or("mcp-files-rs".as_ref()).to_string_lossy().into_owned();
    let title = title.filter(|title| !title.is_empty()).unwrap_or_else(workspace_name);
    if message.len() + title.len() > MAX_BYTES || message.contains('\0') || title.contains('\0') {
        fail!(InvalidArgument, "A notification holds at most {MAX_BYTES} bytes, and no NUL character.");
    }
    notification::send(title.clone(), message)?;
    Ok(Reply::of(format!("Notification sent: {title}")).with(Output { title }))
}
