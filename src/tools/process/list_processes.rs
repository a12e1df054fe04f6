use base::error::Result;
use base::text::reply::{shorten, size};
use base::text::secrets::mask_arguments;
use process::table;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sysinfo::{MINIMUM_CPU_UPDATE_INTERVAL, Process, ProcessRefreshKind, ProcessesToUpdate, UpdateKind};

use crate::reply::Reply;
use crate::session::call::Call;
use crate::tools::arguments::at_least;
use crate::tools::{About, Effect, ToolDefinition};

const DEFAULT_LIMIT: usize = 30;

pub static TOOL: ToolDefinition<Input, Output> = ToolDefinition {
    about: About::new(
        "list_processes",
        Effect::Read,
        "List the system's processes with their CPU and memory, the busiest first.",
    ),

    run,
};

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// A PID, or part of a command line
    filter: Option<String>,
    /// Default 30
    limit: Option<i64>,
}

#[derive(Serialize, JsonSchema)]
struct ProcessSummary {
    pid: u32,
    /// In percent of one core
    cpu: f32,
    /// Resident, in bytes
    memory: u64,
    command: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    processes: Vec<ProcessSummary>,
    /// Those that match, shown or not
    total: usize,
}

fn describe(process: &Process) -> ProcessSummary {
    let words = if process.cmd().is_empty() { &[process.name().to_owned()] } else { process.cmd() };
    let words: Vec<_> = words.iter().map(|word| word.to_string_lossy().replace('\n', " ")).collect();
    ProcessSummary {
        pid: process.pid().as_u32(),
        cpu: process.cpu_usage(),
        memory: process.memory(),
        command: mask_arguments(&words),
    }
}

fn run(call: &Call, input: Input) -> Result<Reply<Output>> {
    let (limit, filter) =
        (at_least("limit", input.limit, 1, DEFAULT_LIMIT)?, input.filter.unwrap_or_default().to_lowercase());
    // CPU use is the difference between two readings.
    let details =
        ProcessRefreshKind::nothing().without_tasks().with_cpu().with_memory().with_cmd(UpdateKind::OnlyIfNotSet);
    let mut system = table::snapshot(details)?;
    std::thread::sleep(MINIMUM_CPU_UPDATE_INTERVAL);
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, details);

    let mut all: Vec<ProcessSummary> =
        system.processes().values().filter(|process| table::is_running(process)).map(describe).collect();
    all.retain(|entry| entry.pid.to_string() == filter || entry.command.to_lowercase().contains(&filter));
    all.sort_by(|left, right| right.cpu.total_cmp(&left.cpu).then(right.memory.cmp(&left.memory)));
    let (total, mut reply) = (all.len(), Reply::new(call));
    let row = |entry: &ProcessSummary| {
        format!("PID {}, {:.0}% CPU, {}: {}", entry.pid, entry.cpu, size(entry.memory), shorten(&entry.command, 200))
    };
    let processes = reply.fill(all.into_iter().take(limit), row);
    if total == 0 {
        reply.note(format!("No process matches '{filter}'."));
    } else if processes.len() < total {
        reply.note(format!("{} of {total} shown. Use filter, or raise limit.", processes.len()));
    }
    Ok(reply.with(Output { processes, total }))
}
