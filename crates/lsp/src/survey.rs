//! Which server each language would get, for `doctor`.

use super::permits::Permit;
use std::sync::Arc;
use std::time::Duration;

use base::deadline::Deadline;
use base::error::{Error, Result};
use index::follower::Follower;
use serde::Serialize;
use store::fs::folders::Folders;
use store::fs::paths::Resolver;
use store::fs::walk::rules::Folder;

use super::pool::Pool;
use super::server::Server;
use super::table::Row;

const PROBE_TIME: Duration = Duration::from_secs(10);

#[derive(Serialize)]
pub struct Finding {
    language: String,
    /// The name and program of the first that starts.
    server: Option<String>,
    install: String,
}

impl Pool {
    /// A program of the right name may be a launcher for one that is not installed, so each is started, in an empty folder.
    pub fn survey(&self, folders: &Folders) -> Result<Vec<Finding>> {
        let empty = tempfile::tempdir().map_err(|error| Error::io("create", "a temporary folder", &error))?;
        let resolver = Resolver::new(&empty.path().display().to_string(), &[], folders.clone())?;
        let (rows, root) = (self.rows()?, Folder::named(&resolver, resolver.workspace()));
        let finding = |rows: &[Arc<Row>]| {
            let mut launches =
                rows.iter().flat_map(|row| self.launches(row, None).into_iter().map(move |launch| (row, launch)));
            let server = launches.find_map(|(row, launch)| {
                let found = format!("{}, at {}", row.name, launch.program.display());
                Server::start(
                    row.clone(),
                    Follower::new(&self.index, root.clone()),
                    launch,
                    &self.sessions.guardian,
                    Permit::unbounded(),
                    &Deadline::default().within(PROBE_TIME),
                )
                .ok()
                .map(|_| found)
            });
            Finding { language: rows[0].language.clone(), server, install: rows[0].install.clone() }
        };
        Ok(rows.chunk_by(|one, other| one.language == other.language).map(finding).collect())
    }
}
