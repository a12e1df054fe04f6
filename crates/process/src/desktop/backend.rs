//! What each system's desktop must provide.

use base::deadline::Deadline;
use base::error::Result;
use schemars::JsonSchema;
use serde::Serialize;

use super::action::Action;

/// Coordinates are the pixels of its screenshot.
pub trait Desktop {
    fn perform(&self, action: &Action, deadline: &Deadline) -> Result<()>;
    /// As a PNG.
    fn screenshot(&self, deadline: &Deadline) -> Result<Vec<u8>>;
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct App {
    pub name: String,
    pub id: String,
    pub description: String,
    /// What the system starts it by.
    #[serde(skip)]
    pub location: String,
}
