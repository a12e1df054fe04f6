//! All state: a workspace is shared by every client of a server, a connection is one client's, and a call is one
//! request's.

pub mod call;
mod checkouts;
pub mod connection;
pub mod own_keys;
pub mod recordings;
pub mod scheduler;
pub mod shown;
pub mod sights;
pub mod test_runs;
pub mod views;
pub mod workspace;
