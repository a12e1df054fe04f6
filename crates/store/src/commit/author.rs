//! Who made a change.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Author {
    /// An MCP client's connection to the server with this process id.
    Client { process: u32, connection: u32 },
    /// A program that uses the Node API.
    Script { connection: u32 },
    /// Each call is a process of its own, and all are the user's.
    CommandLine,
}
