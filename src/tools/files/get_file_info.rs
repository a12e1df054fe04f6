use std::io::Read;
use std::time::{Duration, SystemTime};

use base::error::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use store::commit::access::access;
use store::fs::pager::Pager;
use store::fs::paths::Resolved;
use store::fs::read::open_file;

use super::binary_page::binary_type;
use crate::reply::Reply;
use crate::session::call::Call;
use crate::tools::{About, Effect, ToolDefinition};

const HEAD_BYTES: u64 = 4 << 20;
const COUNTING_TIME: Duration = Duration::from_secs(10);

pub static TOOL: ToolDefinition<Input, Output> = ToolDefinition {
    about: About::new(
        "get_file_info",
        Effect::Read,
        "Get a path's type, size, times and permissions, and for text its line count, encoding and line endings.",
    ),

    run,
};

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    path: String,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Output {
    path: String,
    /// file, directory, special or broken link
    r#type: String,
    /// Where it leads, if it is a symbolic link
    #[serde(skip_serializing_if = "Option::is_none")]
    link_target: Option<String>,
    /// In bytes
    size: u64,
    /// In octal
    permissions: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    modified: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    accessed: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    created: Option<String>,
    /// A binary file's type
    #[serde(skip_serializing_if = "Option::is_none")]
    binary: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    encoding: Option<String>,
    /// Absent if there are too many to count in time
    #[serde(skip_serializing_if = "Option::is_none")]
    lines: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line_endings: Option<String>,
}

fn run(call: &Call, input: Input) -> Result<Reply<Output>> {
    let (entry, path) = (call.resolver().resolve_entry(&input.path), call.resolve(&input.path)?);
    let entry = entry.unwrap_or_else(|_| path.clone());
    let metadata = path
        .real()
        .metadata()
        .or_else(|_| entry.real().symlink_metadata())
        .map_err(|error| entry.error("read", &error))?;
    let time = |time: std::io::Result<SystemTime>| Some(format!("{:.0}", jiff::Timestamp::try_from(time.ok()?).ok()?));
    let kinds =
        [(metadata.is_file(), "file"), (metadata.is_dir(), "directory"), (metadata.is_symlink(), "broken link")];
    let mut info = Output {
        path: entry.to_string(),
        r#type: kinds.iter().find(|(is, _)| *is).map_or("special", |(_, name)| name).to_owned(),
        link_target: entry.real().read_link().ok().map(|target| target.display().to_string()),
        size: metadata.len(),
        permissions: format!("{:o}", access(&metadata).mode),
        modified: time(metadata.modified()),
        accessed: time(metadata.accessed()),
        created: time(metadata.created()),
        ..Output::default()
    };
    let remark = metadata.is_file().then(|| describe_content(call, &path, &mut info).err()).flatten();
    let fields = serde_json::to_value(&info).unwrap_or_default();
    let row = |(name, value): (&String, &serde_json::Value)| {
        format!("{name}: {}", value.as_str().map_or_else(|| value.to_string(), str::to_owned))
    };
    let mut reply = Reply::new(call);
    fields.as_object().into_iter().flatten().for_each(|field| reply.row(row(field)));
    reply.notes(remark);
    Ok(reply.with(info))
}

fn describe_content(call: &Call, path: &Resolved, info: &mut Output) -> Result<()> {
    let failed = |error| path.error("count the lines of", &error);
    let (mut file, mut head) = (open_file(path)?.0, vec![]);
    (&mut file).take(HEAD_BYTES).read_to_end(&mut head).map_err(failed)?;
    let Some(mut pager) = Pager::new(file, info.size, &head) else {
        info.binary = Some(binary_type(&head).to_owned());
        return Ok(());
    };
    info.encoding = Some(pager.encoding.to_string());
    let deadline = call.deadline.within(COUNTING_TIME);
    info.lines = Some(pager.line_count(&deadline).map_err(failed)?);
    info.line_endings = Some(match pager.endings(&deadline).map_err(failed)? {
        (_, 0) => "none".to_owned(),
        _ if pager.terminator == b'\r' => "CR".to_owned(),
        (0, _) => "LF".to_owned(),
        (pairs, all) if pairs == all => "CRLF".to_owned(),
        (pairs, all) => format!("mixed ({pairs} CRLF, {} LF)", all - pairs),
    });
    Ok(())
}
