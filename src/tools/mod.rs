//! Arguments in, reply out. A tool is defined once, in its own file; its MCP schema, command line, Node function,
//! typings and reference page all derive from that definition.

pub mod arguments;
#[cfg(test)]
mod cases;
mod change;
mod client_hook;
mod code;
pub mod cost;
pub mod counterpart;
mod definition;
mod desktop;
mod edit;
mod files;
mod habits;
mod lines;
mod near_paths;
mod notes;
mod notify;
mod place;
mod process;
pub mod registry;
mod schema;
#[cfg(test)]
pub mod testing;

use definition::{About, ToolDefinition};
pub use definition::{Effect, Tool};
