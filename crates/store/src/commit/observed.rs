//! Adds to the history a change that something else has already made, such as a command.

use base::deadline::Deadline;
use base::error::Result;

use super::access;
use super::apply::add_differences;
use super::claims::Footprint;
use super::committer::Committer;
use super::plan::STEP_BYTES;
use super::record::{Record, time_for_name};
use crate::fs::paths::Resolver;
use crate::fs::syncs::Syncs;

impl Committer {
    /// How many old bytes the record of such a change can hold. It cannot be refused, so it must not push out a deletion.
    pub fn room_for_observed(&self, resolver: &Resolver, steps: usize) -> u64 {
        let room = self.history().room(&resolver.workspace().display().to_string());
        room.saturating_sub(STEP_BYTES * steps as u64)
    }

    /// The record appears whole or not at all. What a killed server leaves of it goes with that server's claim.
    pub fn add_observed(&self, record: &mut Record) -> Result<()> {
        let (deadline, history) = (Deadline::default(), self.history());
        let mut add = || {
            add_differences(&mut record.steps, &deadline)?;
            let claim = self.claims.acquire(&Footprint::default(), &deadline)?;
            let draft = claim.draft();
            let written = access::create_new(&draft, true)
                .and_then(|file| record.write(file, &draft, &mut Syncs::at_once(), &deadline));
            record.is_deletion =
                record.is_deletion && history.displaced_by(&record.summary.workspace, record.undo_bytes).is_empty();
            let added = written.and_then(|()| history.add_at(&time_for_name(), &draft, record, &mut Syncs::at_once()));
            added.inspect_err(|_| self.journal.abandon(&draft))
        };
        add().map(drop).map_err(|error| self.journal.error(&error))
    }
}
