//! The records of changes that are under way, or were when their server died. They are in `unfinished/`, named
//! `TIME-KEY-ID` by their workspace's key. Version 1 kept them in `pending/`, which is still read.

use std::collections::BTreeSet;
use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use base::deadline::Deadline;
use base::error::{Code, Error};

use super::access;
use super::history::{History, workspace_key};
use super::record::{Record, Summary, records_in, time_for_name};
use super::step::Step;
use crate::fs::durable;
use crate::fs::folders::create_private_folder;
use crate::fs::syncs::Syncs;

/// The ending of a pending change that is complete but for removing what it discards.
pub const COMPLETE: &str = "complete";

pub struct Journal {
    pub folder: PathBuf,
    pub history: History,
}

impl Journal {
    pub fn new(state_folder: &Path) -> Self {
        let folder = state_folder.join("undo");
        Self { history: History::new(&folder), folder }
    }

    pub fn error(&self, error: &io::Error) -> Error {
        let advice = "Free space there, or set XDG_STATE_HOME to a writable folder.";
        let message = format!("Cannot keep the undo journal in {}: {error}. {advice}", self.folder.display());
        Error::carried_by(error).unwrap_or_else(|| Error::new(Code::Io, message))
    }

    fn unfinished_folder(&self) -> PathBuf {
        self.folder.join("unfinished")
    }

    pub fn pending(&self) -> Vec<PathBuf> {
        [self.folder.join("pending"), self.unfinished_folder()].map(|folder| records_in(&folder, |_| true)).concat()
    }

    /// The record is durable once `syncs` is flushed, which must be before any file is touched. It is written as `draft`
    /// and then renamed, so a pending record that cannot be read is never one that is still being written.
    pub fn begin(
        &self,
        record: &mut Record,
        draft: &Path,
        syncs: &mut Syncs,
        deadline: &Deadline,
    ) -> io::Result<PathBuf> {
        let (folder, Summary { workspace, id, .. }) = (self.unfinished_folder(), &record.summary);
        let path = folder.join(format!("{}-{}-{id}", time_for_name(), workspace_key(workspace)));
        if !folder.is_dir() {
            create_private_folder(&folder)?;
        }
        let written = access::create_new(draft, true).and_then(|file| record.write(file, &path, syncs, deadline));
        written.and_then(|()| durable::rename(draft, &path)).inspect_err(|_| self.abandon(draft))?;
        syncs.add_folder(&folder);
        Ok(path)
    }

    pub fn note_remaining(&self, pending: &Path, steps: &BTreeSet<usize>) {
        // On a disk too full for this, no later change can be made either.
        let line = format!("\n{}", serde_json::json!(steps));
        let _ = OpenOptions::new().append(true).open(pending).and_then(|mut file| file.write_all(line.as_bytes()));
    }

    pub fn abandon(&self, pending: &Path) {
        // If it stays, recovery finds nothing left to do and removes it.
        let _ = fs::remove_file(pending);
    }

    /// The point after which the change stands. Returns the deletions that the history dropped for it.
    pub fn finish(&self, pending: &Path, record: &Record, syncs: &mut Syncs) -> io::Result<Vec<Summary>> {
        if record.summary.can_undo {
            return self.history.add(pending, record, syncs);
        }
        let complete = pending.with_extension(COMPLETE);
        durable::rename(pending, &complete)?;
        syncs.add_folder(&self.unfinished_folder());
        let _ = syncs.flush();
        for (index, _) in record.steps.iter().enumerate().filter(|(_, step)| matches!(step, Step::Discard { .. })) {
            let aside = record.temporary(index);
            let is_removed = fs::remove_file(&aside).or_else(|_| fs::remove_dir_all(&aside)).is_ok();
            // Recovery tries again, and reports it if that fails too.
            if !is_removed && aside.symlink_metadata().is_ok() {
                return Ok(vec![]);
            }
        }
        Ok(self.history.add(&complete, record, syncs).unwrap_or_default())
    }
}
