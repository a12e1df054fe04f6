//! One call's use of language servers: the lease that it holds, its time, and the servers that have failed it.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use base::deadline::Deadline;
use lsp::pool::{Absence, Lease, Need, Pool};
use lsp::server::{Failure, Server};
use store::fs::paths::Resolver;
use syntax::spec::Family;

use super::files::File;

/// How long one call waits for servers in all.
const SERVER_TIME: Duration = Duration::from_secs(28);

pub struct Servers<'a> {
    pool: &'a Arc<Pool>,
    paths: &'a Resolver,
    deadline: Deadline,
    /// The server that was asked last, and the folder of the file that it was asked about.
    lease: RefCell<Option<(Lease, PathBuf)>>,
    /// Why a family's server did not answer. It is not asked again.
    absences: RefCell<HashMap<Family, Absence>>,
    time_spent: Cell<Duration>,
}

impl<'a> Servers<'a> {
    pub(super) fn new(pool: &'a Arc<Pool>, paths: &'a Resolver, deadline: Deadline) -> Self {
        let (lease, absences, time_spent) = Default::default();
        Self { pool, paths, deadline, lease, absences, time_spent }
    }

    /// Runs `ask` with the server for a file, if there is one and it has not failed in this call.
    pub fn ask<Answer>(
        &self,
        file: &File,
        need: Need,
        ask: impl FnOnce(&mut Server, &Deadline) -> Result<Answer, Failure>,
    ) -> Option<Answer> {
        let (path, family, start) = (file.path.real(), file.language.family, Instant::now());
        if self.absences.borrow().contains_key(&family) {
            return None;
        }
        let deadline = self.deadline.share(0.9).within(SERVER_TIME.saturating_sub(self.time_spent.get()));
        let mut held = self.lease.borrow_mut();
        let is_held =
            held.as_ref().is_some_and(|(lease, folder)| Some(&**folder) == path.parent() && lease.row.serves(path));
        let leased = match held.take().filter(|_| is_held) {
            Some((lease, _)) => Ok(lease),
            None => self.pool.lease(self.paths, path, need, &deadline),
        };
        let answer = leased.and_then(|lease| {
            let (lease, _) = held.insert((lease, path.parent().unwrap_or(path).to_owned()));
            ask(lease, &deadline).map_err(|failure| Absence::of(&lease.row, &failure))
        });
        self.time_spent.set(self.time_spent.get() + start.elapsed());
        if let Err(absence @ (Absence::Off | Absence::Missing(_) | Absence::Failed(_))) = &answer {
            self.absences.borrow_mut().insert(family, absence.clone());
        }
        answer.ok()
    }

    pub fn stop_asking_about(&self, family: Family) {
        self.lease.take();
        self.absences.borrow_mut().entry(family).or_insert(Absence::Off);
    }

    pub fn absence(&self) -> Option<Absence> {
        self.absences.borrow().values().next().cloned()
    }
}
