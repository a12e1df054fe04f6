//! Rolls back what a server that died left half done, as far as that concerns this client and it may touch the files.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use base::deadline::Deadline;
use base::text::reply::listed;
use parking_lot::Mutex;

use super::claims::{Claim, Claims, Footprint};
use super::history::workspace_key;
use super::journal::{COMPLETE, Journal};
use super::record::{Record, Summary};
use super::rollback::roll_back;
use super::step::Step;
use crate::fs::paths::Resolver;
use crate::fs::syncs::Syncs;

/// A server of version 1 holds the journal's lock for a whole change, which is then under way and not interrupted.
const LOCK_WAIT: Duration = Duration::from_millis(50);

#[derive(Default)]
pub struct Recovery {
    /// Of the pending records met so far, so that another workspace's is not read again at each call.
    footprints: Mutex<HashMap<PathBuf, Footprint>>,
    reported_as_damaged: Mutex<HashSet<PathBuf>>,
}

/// Who asks for recovery.
pub struct Recoverer<'a> {
    pub resolver: &'a Resolver,
    /// The claim of a change that is about to be made. Without one, the workspace is what matters.
    pub claim: Option<&'a Claim>,
    /// A server that starts and never serves a call must not swallow the report, so it leaves the record pending.
    pub will_report: bool,
}

impl Recovery {
    /// Returns what the user should be told.
    pub fn run(&self, journal: &Journal, claims: &Claims, request: &Recoverer) -> Vec<String> {
        let pending = journal.pending();
        self.footprints.lock().retain(|file, _| pending.contains(file));
        pending.iter().filter_map(|file| self.recover(journal, claims, request, file)).collect()
    }

    fn recover(&self, journal: &Journal, claims: &Claims, request: &Recoverer, pending: &Path) -> Option<String> {
        let Recoverer { resolver, claim, will_report } = *request;
        let workspace = Footprint::of_folder(resolver.workspace());
        let key = workspace_key(&resolver.workspace().display().to_string());
        let is_own = pending.file_name().is_some_and(|name| name.to_string_lossy().contains(&key));
        let is_of_concern =
            |footprint: &Footprint| is_own || footprint.overlaps(claim.map_or(&workspace, |claim| &claim.footprint));
        let known = self.footprints.lock().get(pending).cloned();
        let footprint = match known.map_or_else(|| Record::read(pending, true).map(|it| Footprint::of(&it.steps)), Ok) {
            Ok(footprint) => footprint,
            Err(error) if error.kind() == io::ErrorKind::NotFound => return None,
            Err(error) => return self.report_damage(pending, &error, is_own, request),
        };
        self.footprints.lock().insert(pending.to_owned(), footprint.clone());
        if !is_of_concern(&footprint) {
            return None;
        }
        // While its paths are claimed, the change is not interrupted but under way.
        let _claim = claims.try_acquire(&footprint, claim, &Deadline::default().within(LOCK_WAIT)).ok()??;
        let record = match Record::read(pending, true) {
            Ok(record) => record,
            Err(error) if error.kind() == io::ErrorKind::NotFound => return None,
            Err(error) => return self.report_damage(pending, &error, is_own, request),
        };
        if !record.steps.iter().flat_map(Step::paths).all(|path| resolver.allows(path)) {
            return None;
        }
        settle(journal, pending, &record, will_report).filter(|_| will_report)
    }

    /// Once for each server, and only to a workspace that it may belong to.
    fn report_damage(&self, pending: &Path, error: &io::Error, is_own: bool, request: &Recoverer) -> Option<String> {
        let (resolver, summary) = (request.resolver, Summary::read(pending).ok());
        let names_its_workspace = pending.file_name()?.to_string_lossy().matches('-').count() > 1;
        let is_of_concern = match &summary {
            Some(summary) => is_own || Path::new(&summary.workspace) == resolver.workspace(),
            None => is_own || !names_its_workspace,
        };
        if !is_of_concern || !request.will_report || !self.reported_as_damaged.lock().insert(pending.to_owned()) {
            return None;
        }
        let change = summary.map_or("A change".to_owned(), |it| format!("The {} of {}", it.tool, it.paths));
        Some(format!(
            "{change} was interrupted and may be half made, and its record is damaged or unreadable ({error}). \
             The record may hold the files' old bytes. Check the files, then delete {}",
            pending.display()
        ))
    }
}

/// Finishes or rolls back one interrupted change, and says what became of it.
fn settle(journal: &Journal, pending: &Path, record: &Record, will_report: bool) -> Option<String> {
    let Summary { tool, paths, workspace, id, .. } = &record.summary;
    let change = format!("The {tool} of {paths} in {workspace}");
    if pending.extension().is_some_and(|ending| ending == COMPLETE) {
        let _ = journal.finish(pending, record, &mut Syncs::at_once());
        let is_stuck =
            will_report && pending.exists() && journal.history.add(pending, record, &mut Syncs::at_once()).is_ok();
        return is_stuck
            .then(|| format!("{change} could not remove all of what it put aside as .mcp-files-{id}-*.tmp."));
    }
    let left_alone = match roll_back(journal, pending, record, None) {
        Ok(outcome) => outcome.left_alone,
        Err(error) => {
            let way_out = format!("To give up, delete {}", pending.display());
            return Some(format!("{change} was interrupted, and cannot be rolled back yet: {error}. {way_out}"));
        }
    };
    if will_report {
        journal.abandon(pending);
    } else if record.remaining.is_none() {
        let is_left = |index: &usize| record.steps[*index].paths().any(|path| left_alone.contains(path));
        journal.note_remaining(pending, &(0..record.steps.len()).filter(is_left).collect::<BTreeSet<_>>());
    }
    let exception = match listed(left_alone.iter().map(|path| path.display()), 10) {
        left if left.is_empty() => ".".to_owned(),
        left => format!(" except for what changed since and was left alone: {left}"),
    };
    Some(format!("{change} was interrupted, and has been rolled back{exception}"))
}
