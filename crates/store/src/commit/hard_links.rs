//! Files that were one file under several names, and become one again when a change brings them back.

use std::collections::HashMap;
use std::path::Path;

use base::deadline::Deadline;

use super::access::Identity;
use super::path_state::PathState;
use super::step::Step;

/// The names that a change's steps know for each such file.
pub struct HardLinks<'a>(HashMap<Identity, Vec<&'a Path>>);

impl<'a> HardLinks<'a> {
    pub fn after(steps: &'a [Step]) -> Self {
        Self::of(steps, |_, after| after)
    }

    pub fn before(steps: &'a [Step]) -> Self {
        Self::of(steps, |before, _| before)
    }

    fn of(steps: &'a [Step], side: fn(&'a PathState, &'a PathState) -> &'a PathState) -> Self {
        let mut names = HashMap::<_, Vec<_>>::new();
        for step in steps {
            if let Step::Set { path, before, after, .. } = step
                && let Some(identity) = side(before, after).identity()
            {
                names.entry(identity).or_default().push(path.as_path());
            }
        }
        Self(names)
    }

    /// A name of the file in `state` that is already there, with its bytes.
    pub fn other_name(&self, state: &PathState) -> Option<&'a Path> {
        let holds_it = |path: &&Path| PathState::at(path, &Deadline::default()).is_ok_and(|now| now.is_like(state));
        self.0.get(&state.identity()?).filter(|names| names.len() > 1)?.iter().copied().find(holds_it)
    }
}
