//! The one way in which every refactoring is checked: its draft is applied in memory, parsed and resolved, and
//! compared with what was there before.

pub mod compare;
pub mod doubt;
pub mod draft;
pub mod server;
