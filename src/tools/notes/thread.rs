//! Writing to the shared thread, and reading it.

use std::collections::VecDeque;

use base::error::{Result, fail};
use base::text::reply::{counted, length, shorten};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use store::notes::thread::{Message, Thread};

use crate::reply::Reply;
use crate::session::call::Call;
use crate::tools::arguments::at_least;
use crate::tools::{About, Effect, ToolDefinition};

/// So that one reply can show any entry whole.
const MAX_MESSAGE_CHARACTERS: usize = 16_000;
const MAX_SENDER_CHARACTERS: usize = 100;

pub static LOG: ToolDefinition<LogInput, Message> = ToolDefinition {
    about: About::new(
        "thread_log",
        Effect::Notify,
        "Add a message to the log shared with the other agents in this workspace: what you are taking on, \
        have finished, or need.",
    ),

    run: log,
};

pub static READ: ToolDefinition<Range, Messages> = ToolDefinition {
    about: About::new(
        "thread_read",
        Effect::Read,
        "Read the latest messages in the log shared with the other agents in this workspace, oldest first.",
    ),

    run: read,
};

#[derive(Deserialize, JsonSchema)]
pub struct LogInput {
    message: String,
    /// Your name (default agent)
    sender: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Range {
    /// Default 20
    last_n: Option<i64>,
    /// Only messages with a lower number
    before: Option<i64>,
}

#[derive(Serialize, JsonSchema)]
pub struct Messages {
    messages: Vec<Message>,
    total: usize,
}

fn thread(call: &Call) -> Result<Thread> {
    Ok(Thread::of(&call.workspace().folders.state, super::shared::folder(call)?.real()))
}

/// Its later lines are indented, so that none can pass for another entry.
fn row(number: usize, Message { time, sender, message }: &Message) -> String {
    format!("#{number} {time} {sender}: {}", message.replace('\n', "\n "))
}

fn log(call: &Call, LogInput { message, sender }: LogInput) -> Result<Reply<Message>> {
    let sender = sender.filter(|sender| !sender.trim().is_empty()).unwrap_or_else(|| "agent".to_owned());
    if length(&sender) > MAX_SENDER_CHARACTERS || sender.contains(char::is_control) {
        fail!(InvalidArgument, "sender must be one line of at most {MAX_SENDER_CHARACTERS} characters.");
    }
    if message.trim().is_empty() {
        fail!(InvalidArgument, "message is blank.");
    }
    if length(&message) + message.matches('\n').count() > MAX_MESSAGE_CHARACTERS {
        fail!(
            TooLarge,
            "A message holds at most {MAX_MESSAGE_CHARACTERS} characters. Put more in a note, and log its title."
        );
    }
    let data = thread(call)?.append(sender, message, &call.deadline)?;
    Ok(Reply::of(format!("Logged as {} at {}.", data.sender, data.time)).with(data))
}

fn read(call: &Call, Range { last_n, before }: Range) -> Result<Reply<Messages>> {
    let (wanted, before) = (at_least("last_n", last_n, 1, 20)?, at_least("before", before, 1, usize::MAX)?);
    let (mut reply, mut kept, mut used, mut total) = (Reply::new(call), VecDeque::new(), 0, 0);
    let unread = thread(call)?.read(&call.deadline, |entry| {
        total += 1;
        if total < before {
            let size = length(&row(total, &entry)) + 1;
            kept.push_back((total, entry, size));
            used += size;
            while kept.len() > wanted || kept.len() > 1 && used > reply.room() {
                used -= kept.pop_front().map_or(0, |(.., size)| size);
            }
        }
    })?;
    for (number, entry, _) in &kept {
        reply.row(shorten(&row(*number, entry), reply.room()));
    }
    match kept.front() {
        None => reply.row("No messages."),
        Some((1, ..)) => {}
        Some((first, ..)) => {
            reply.read_on(format!("{}.", counted(first - 1, "earlier message")), format!("before={first}."))
        }
    }
    reply.notes((unread > 0).then(|| format!("Skipped {}, damaged or from a newer version.", counted(unread, "line"))));
    Ok(reply.with(Messages { messages: kept.into_iter().map(|(_, entry, _)| entry).collect(), total }))
}
