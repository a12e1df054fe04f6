//! Tools that run commands and manage processes.

mod block_command;
mod check_changes;
mod execute_command;
mod force_terminate;
mod kill_process;
mod list_processes;
mod list_sessions;
mod read_output;
mod report;
mod send_input;
mod test_digest;

pub static TOOLS: &[&dyn super::Tool] = &[
    &execute_command::TOOL,
    &read_output::TOOL,
    &send_input::TOOL,
    &force_terminate::TOOL,
    &list_sessions::TOOL,
    &list_processes::TOOL,
    &kill_process::TOOL,
    &block_command::BLOCK,
    &block_command::UNBLOCK,
    &check_changes::TOOL,
];
