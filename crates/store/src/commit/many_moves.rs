//! Plans many moves or copies as one change. A file may take the name that another gives up.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use base::error::{Code, Error, Result};
use base::text::reply::counted;

use super::plan::{Plan, check_writable, is_on_same_device};
use super::step::Step;
use super::verify::is_respelling;
use super::workspace_edit::{Move, MoveMethod, WorkspaceEdit};
use crate::fs::paths::Resolved;
use crate::fs::spelling::folded;

const MAX_NAMED_CLASHES: usize = 12;
/// Past this much, files are moved without noting their digests: a year of photos would take minutes to read.
const MAX_HASHED_BYTES: u64 = 256 << 20;

pub struct Moves<'a> {
    /// Each source with its destination.
    pub pairs: &'a [(Resolved, Resolved)],
    pub is_copy: bool,
    pub may_overwrite: bool,
    /// False once a disk has refused a rename.
    pub may_rename: bool,
}

impl Moves<'_> {
    fn method(&self, (from, to): &(Resolved, Resolved)) -> MoveMethod {
        match self.is_copy {
            true => MoveMethod::Copy,
            false if self.may_rename && is_on_same_device(from.real(), to.real()) => MoveMethod::Rename,
            false => MoveMethod::CopyAndDelete,
        }
    }

    /// Refuses with every clash. Returns the files that are overwritten.
    fn check(&self, sources: &HashMap<PathBuf, usize>) -> Result<Vec<&Resolved>> {
        let (mut clashes, mut replaced, mut targets) = (vec![], vec![], HashMap::new());
        for (from, to) in self.pairs {
            if let Some(other) = targets.insert(folded(to.real()), from) {
                clashes.push(format!("{other} and {from} would both become {to}"));
            }
        }
        for (index, pair @ (from, to)) in self.pairs.iter().enumerate() {
            from.real().symlink_metadata().map_err(|error| from.error("move", &error))?;
            let source_above =
                |path: &Path| folded(path).ancestors().skip(1).find_map(|above| sources.get(above).copied());
            let leaving = sources.get(&folded(to.real())).map(|other| &self.pairs[*other]);
            let is_freed =
                leaving.is_some_and(|other| [pair, other].iter().all(|it| self.method(it) == MoveMethod::Rename));
            if sources[&folded(from.real())] != index && !self.is_copy {
                clashes.push(format!("{from} is named twice"));
            } else if let Some(outer) = source_above(from.real()).filter(|_| !self.is_copy).or(source_above(to.real()))
            {
                clashes.push(format!("{from} or {to} is inside {}, which is a source too", self.pairs[outer].0));
            } else if let Some(other) = folded(to.real()).ancestors().skip(1).find_map(|above| targets.get(above)) {
                clashes.push(format!("{to} is inside what {other} becomes"));
            } else if !is_freed && let Ok(existing) = to.real().symlink_metadata() {
                match self.may_overwrite && !existing.is_dir() && leaving.is_none() && !from.real().is_symlink() {
                    true => replaced.push(to),
                    false => clashes.push(format!("{from} cannot become {to}, which exists")),
                }
            }
        }
        if !clashes.is_empty() {
            let (count, named) =
                (counted(clashes.len(), "clash"), clashes[..clashes.len().min(MAX_NAMED_CLASHES)].join("\n"));
            let error = Error::new(Code::AlreadyExists, format!("Nothing was changed, because of {}:\n{named}", count));
            return Err(error
                .remark("{n} in a destination numbers the files. overwrite replaces a file that stays where it is."));
        }
        Ok(replaced)
    }

    /// Returns the files that it overwrites.
    pub fn lower(&self, plan: &mut Plan) -> Result<Vec<Resolved>> {
        let sources: HashMap<_, _> =
            self.pairs.iter().enumerate().map(|(index, (from, _))| (folded(from.real()), index)).collect();
        let replaced: Vec<_> = self.check(&sources)?.into_iter().cloned().collect();
        for path in &replaced {
            check_writable(path.real(), path.shown()).and_then(|()| plan.remove(path))?;
        }
        let (mut planned, mut hashed) = (HashSet::new(), 0);
        for first in 0..self.pairs.len() {
            // Each move of a chain waits for the next, which frees its destination.
            let blocker = |index: &usize| {
                let (from, to) = &self.pairs[*index];
                sources.get(&folded(to.real())).copied().filter(|_| !is_respelling(from.real(), to.real()))
            };
            let chain: Vec<_> =
                std::iter::successors(Some(first), blocker).take_while(|index| planned.insert(*index)).collect();
            let is_circle = chain.len() > 1 && chain.last().and_then(blocker) == Some(first);
            let aside = is_circle.then(|| {
                self.pairs[first].0.real().with_file_name(format!(".mcp-files-{:08x}.moving", fastrand::u32(..)))
            });
            if let Some(aside) = &aside {
                plan.rename(&self.pairs[first].0, aside);
            }
            let set_aside = plan.steps.last().cloned().filter(|_| is_circle);
            for &index in chain.iter().rev() {
                let pair @ (from, to) = &self.pairs[index];
                plan.deadline.check()?;
                hashed += from.real().symlink_metadata().map_or(0, |metadata| metadata.len());
                match (self.method(pair), &set_aside) {
                    (_, Some(Step::Move { to: aside, digest, .. })) if index == first => plan.steps.push(Step::Move {
                        from: aside.clone(),
                        to: to.real().to_owned(),
                        digest: digest.clone(),
                    }),
                    (MoveMethod::Rename, _) if hashed > MAX_HASHED_BYTES && chain.len() == 1 => {
                        plan.make_parent(to)?;
                        plan.steps.push(Step::Move {
                            from: from.real().to_owned(),
                            to: to.real().to_owned(),
                            digest: None,
                        })
                    }
                    (method, _) => WorkspaceEdit {
                        moves: vec![Move { from: from.clone(), to: to.clone(), method }],
                        ..Default::default()
                    }
                    .lower(plan)?,
                }
            }
        }
        Ok(replaced)
    }
}
