//! Commands, terminals and the system's processes.

pub mod block_list;
pub mod desktop;
mod environment;
pub mod helper;
pub mod invocation;
pub mod keys;
pub mod launch;
pub mod named_sessions;
pub mod not_found;
pub mod notification;
mod npx;
pub mod output;
pub mod parsers;
pub mod session;
pub mod sessions;
pub mod shell_choice;
pub mod spawn;
pub mod system;
pub mod table;
pub mod wait;
