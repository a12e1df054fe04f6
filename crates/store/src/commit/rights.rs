//! The permissions that a change gives a file, where they are not simply those that it has.

use base::error::Result;

use super::access::{self, Access};
use super::path_state::PathState;
use super::plan::Plan;
use super::step::Step;
use crate::fs::paths::Resolved;

pub struct Rights {
    pub path: Resolved,
    /// The file whose bytes it got, and whose mode and attributes go with them.
    pub like: Option<Resolved>,
    pub is_executable: Option<bool>,
}

impl Rights {
    /// Adds them to the step that writes the file, or else as a step of their own.
    pub fn lower(&self, plan: &mut Plan) -> Result<()> {
        let (path, model) = (self.path.real(), self.like.as_ref().unwrap_or(&self.path));
        let now = Access::at(path);
        let mut wanted = Access::at(model.real()).unwrap_or_else(access::of_new_file);
        (wanted.modified, wanted.identity) = (None, None);
        wanted.owner = now.as_ref().and_then(|now| now.owner);
        wanted.mode = match self.is_executable.filter(|_| cfg!(unix)) {
            // As git does it: whoever may read the file may run it.
            Some(true) => wanted.mode | (wanted.mode & 0o444) >> 2,
            Some(false) => wanted.mode & !0o111,
            None => wanted.mode,
        };
        if now.as_ref().is_some_and(|now| now.grants_as(&wanted)) || path.is_symlink() {
            return Ok(());
        }
        let writes =
            |step: &Step| matches!(step, Step::Set { after: PathState::File { .. }, .. }) && step.path() == path;
        if !plan.steps.iter().any(writes) {
            let state = PathState::at(path, plan.deadline).map_err(|error| self.path.error("read", &error))?;
            plan.steps.push(Step::set(path.to_owned(), state.clone(), state));
        }
        if let Some(Step::Set { before, after, sets_access, .. }) = plan.steps.iter_mut().rfind(|step| writes(step)) {
            *sets_access = now.is_some();
            before.set_access(now);
            after.set_access(Some(wanted));
        }
        Ok(())
    }
}
