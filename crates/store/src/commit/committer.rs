//! Makes a plan real, once and as a whole.

use std::path::Path;

use base::deadline::Deadline;
use base::debug;
use base::error::{Code, Error, Result, fail};
use base::text::reply::listed;

use super::apply::{self, Applier};
use super::author::Author;
use super::claims::{Claim, Claims, Footprint};
use super::history::History;
use super::journal::Journal;
use super::plan::Plan;
use super::record::{Record, Summary};
use super::recovery::{self, Recovery};
use super::rollback::{RolledBack, roll_back};
use super::step::Step;
use crate::fs::paths::Resolver;
use crate::fs::syncs::Syncs;

/// A file that keeps changing under us is being written by something that takes no lock.
const ATTEMPTS: usize = 4;
const MAX_NAMED_FILES: usize = 40;

pub struct Committer {
    pub(super) journal: Journal,
    pub(super) claims: Claims,
    recovery: Recovery,
}

pub struct Context<'a> {
    pub tool: &'a str,
    pub author: Author,
    pub resolver: &'a Resolver,
    pub deadline: &'a Deadline,
    /// Takes what the user must be told, whatever becomes of the change.
    pub notify: &'a dyn Fn(String),
    /// Hears of the steps before they are made.
    pub before_steps: &'a dyn Fn(&[Step]),
    /// Hears of the steps once they have been made. A rollback is left to the watcher.
    pub on_steps: &'a dyn Fn(&[Step]),
}

enum Failure {
    /// The files are as they were, so the change can be planned again.
    Clean(Error),
    /// Some files may hold the change. Planned again, it would be applied to them twice.
    HalfMade(Error),
}

impl Committer {
    pub fn new(state_folder: &Path) -> Self {
        let journal = Journal::new(state_folder);
        Self { claims: Claims::new(&journal.folder), journal, recovery: Recovery::default() }
    }

    pub fn history(&self) -> &History {
        &self.journal.history
    }

    /// Rolls back the interrupted changes in this workspace, and returns what the user should be told.
    pub fn recover(&self, resolver: &Resolver, will_report: bool) -> Vec<String> {
        self.recovery.run(&self.journal, &self.claims, &recovery::Recoverer { resolver, claim: None, will_report })
    }

    /// Refuses a plan that no tool may make, and an unforced one that would cost the only copy of a deleted file.
    pub fn check(&self, plan: &Plan) -> Result<()> {
        plan.guard()?;
        let Some(bytes) = plan.deletion_bytes().filter(|_| !plan.force) else { return Ok(()) };
        let workspace = plan.resolver.workspace().display().to_string();
        match describe_deletions(&self.history().displaced_by(&workspace, bytes), &workspace) {
            None => Ok(()),
            Some(lost) => fail!(
                TooLarge,
                "The undo history is full, so nothing was changed. To keep this deletion, it would have to give up \
                 {lost} for good. If that is fine, delete with force."
            ),
        }
    }

    /// Plans without a claim, so that a slow refusal holds nobody up. If a file changed meanwhile, it plans
    /// again while holding one. Returns the change's summary, unless there was nothing to do.
    pub fn transact<'a, Extra>(
        &self,
        context: &Context,
        plan: impl Fn() -> Result<(Plan<'a>, Extra)>,
    ) -> Result<(Option<Summary>, Extra)> {
        let mut held: Option<Claim> = None;
        let mut conflict = Error::cancelled();
        for _ in 0..ATTEMPTS {
            let planning = debug::Timer::start(|| "planning the change".to_owned());
            let (plan, extra) = plan()?;
            drop(planning);
            if plan.steps.is_empty() {
                return Ok((None, extra));
            }
            self.check(&plan)?;
            let footprint = Footprint::of(&plan.steps);
            let claim = match held.take().filter(|claim| claim.footprint == footprint) {
                Some(claim) => claim,
                None => self.claim(context, &footprint, &plan.steps)?,
            };
            context.deadline.check()?;
            match self.commit(context, plan, held.insert(claim)) {
                Ok(summary) => return Ok((Some(summary), extra)),
                Err(Failure::Clean(error)) if error.code == Code::Conflict => conflict = error,
                Err(Failure::Clean(error) | Failure::HalfMade(error)) => return Err(error),
            }
        }
        Err(conflict)
    }

    fn claim(&self, context: &Context, footprint: &Footprint, steps: &[Step]) -> Result<Claim> {
        let _timer = debug::Timer::start(|| "waiting for other servers".to_owned());
        let mut claim = self.claims.acquire(footprint, context.deadline).map_err(|error| self.journal.error(&error))?;
        // Only an edit can undo another server's unnoticed, and a long copy should not hold its folder.
        if steps.iter().any(Step::is_edit) {
            claim.lock_folders(context.deadline);
        }
        let request = recovery::Recoverer { resolver: context.resolver, claim: Some(&claim), will_report: true };
        self.recovery.run(&self.journal, &self.claims, &request).into_iter().for_each(context.notify);
        Ok(claim)
    }

    fn commit(&self, context: &Context, plan: Plan, claim: &Claim) -> Result<Summary, Failure> {
        let _timer = debug::Timer::start(|| format!("committing {} steps", plan.steps.len()));
        let Context { resolver, deadline, .. } = *context;
        (context.before_steps)(&plan.steps);
        let (undoes_command, deletion_bytes) =
            (plan.undoes.iter().any(|it| it.command.is_some()), plan.deletion_bytes());
        // Each checkout has its own history.
        let checkout = plan.steps.first().and_then(|step| resolver.in_checkout_of(step.path()));
        let mut record =
            Record::new(context.tool, context.author, checkout.as_ref().unwrap_or(resolver), plan.steps, &plan.undoes);
        (record.is_forced, record.summary.is_partial_undo) = (plan.force, plan.is_partial_undo);
        // What a command seemed to create may have been moved in from elsewhere, and be the only copy.
        record.is_deletion |= undoes_command
            && deletion_bytes
                .is_some_and(|bytes| self.history().displaced_by(&record.summary.workspace, bytes).is_empty());
        let stamps = apply::prepare(&mut record.steps, resolver, deadline).map_err(Failure::Clean)?;
        let mut syncs = Syncs::for_files(record.steps.len());
        let begun = self.journal.begin(&mut record, &claim.draft(), &mut syncs, deadline);
        let pending = begun.map_err(|error| Failure::Clean(self.journal.error(&error)))?;
        let mut applier = Applier { record: &record, stamps: &stamps, resolver, deadline, reached: Default::default() };
        let finish = |syncs: &mut Syncs| {
            self.journal.finish(&pending, &record, syncs).map_err(|error| self.journal.error(&error))
        };
        let outcome = applier.apply(&mut syncs).and_then(|()| finish(&mut syncs));
        let error = match outcome {
            Ok(lost_deletions) => {
                (context.on_steps)(&record.steps);
                if let Some(lost) = describe_deletions(&lost_deletions, &record.summary.workspace) {
                    (context.notify)(format!("The undo history is full, so {lost} can no longer be undone."));
                }
                return Ok(record.summary);
            }
            Err(error) => error,
        };
        let RolledBack { left_alone, has_strays } = roll_back(&self.journal, &pending, &record, Some(&applier.reached))
            .map_err(|cause| {
                let remark = format!("Putting the files back failed too ({cause}). The next call will try again.");
                Failure::HalfMade(Error { code: Code::Io, ..error.clone() }.remark(remark))
            })?;
        self.journal.abandon(&pending);
        if has_strays {
            let names = format!(".mcp-files-{}-*.tmp", record.summary.id);
            (context.notify)(format!("A folder was moved away with temporary files in it. Delete them: {names}"));
        }
        if left_alone.is_empty() {
            return Err(Failure::Clean(error.remark("Nothing was changed, so it is safe to try again.")));
        }
        let files = listed(left_alone.iter().map(|path| resolver.show(path)), MAX_NAMED_FILES);
        Err(Failure::HalfMade(error.remark(format!(
            "The change was taken back, except in what another program saved or moved after it was made there. \
             These may still hold it, so check them before you send it again: {files}"
        ))))
    }
}

/// Without another workspace's paths. `None` if there are none.
fn describe_deletions(deletions: &[Summary], workspace: &str) -> Option<String> {
    let describe = |summary: &Summary| match summary.workspace == workspace {
        true => format!("{} ({})", summary.paths, summary.id),
        false => format!("files in another workspace ({})", summary.id),
    };
    (!deletions.is_empty()).then(|| format!("the deletion of {}", listed(deletions.iter().map(describe), 10)))
}
