//! `move_file` for a glob or a list of pairs, and for an archive that is unpacked.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use base::error::{Code, Result, fail};
use base::text::reply::{counted, listed, size};
use ide::moves::file::move_file;
use store::commit::many_moves::Moves;
use store::commit::path_state::PathState;
use store::commit::unpack::Unpacked;
use store::fs::expand::expand;
use store::fs::paths::Resolved;
use store::fs::spelling::canonical;

use super::request::{Input, Pair, project_of, verb};
use super::template;
use crate::reply::Reply;
use crate::session::call::Call;
use crate::tools::change::{Action, Change, Changed};
use crate::tools::place::context_of;

/// The rows of a reply, and of a dry run's, in which each matters.
const MAX_ROWS: (usize, usize) = (20, 200);
const IMPORTS_TIME: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Batch {
    pairs: Vec<(Resolved, Resolved)>,
    remarks: Vec<String>,
}

impl Batch {
    fn add(&mut self, call: &Call, source: Resolved, destination: &str) -> Result<()> {
        let resolved = call.resolver().resolve_entry(destination)?;
        // On a disk that ignores case, the resolver finds a file under the spelling that it has now.
        let spelled =
            Path::new(destination).file_name().map(|name| call.resolver().found(resolved.real().with_file_name(name)));
        let destination = spelled.unwrap_or(resolved);
        if source != destination {
            self.pairs.push((source, destination));
        }
        Ok(())
    }

    pub fn of_pairs(call: &Call, pairs: &[Pair]) -> Result<Self> {
        let mut batch = Self::default();
        for Pair { source, destination } in pairs {
            let source = call.resolver().resolve_entry(source)?;
            if destination.ends_with(std::path::is_separator) && !source.real().is_dir() {
                fail!(InvalidArgument, "{destination} names a folder. Give the whole new path of {source}.");
            }
            batch.add(call, source, destination)?;
        }
        Ok(batch)
    }

    /// A glob names files, or with a slash at its end folders. A destination with no placeholder is their folder.
    pub fn of_glob(call: &Call, glob: &str, destination: &str) -> Result<Self> {
        template::check(destination)?;
        let (found, passed_over) = expand(call.resolver(), glob, &call.deadline)?;
        let wants_folders = glob.ends_with(std::path::is_separator);
        let (mut sources, others): (Vec<_>, Vec<_>) =
            found.into_iter().partition(|it| (it.real().is_dir() && !it.real().is_symlink()) == wants_folders);
        let mut batch = Self::default();
        if !others.is_empty() && !wants_folders && !glob.contains("**") {
            batch
                .remarks
                .push(format!("Folders were left: {}. A glob that ends with / moves folders.", listed(others, 5)));
        }
        if !passed_over.is_empty() {
            batch.remarks.push(format!(
                "** does not enter hidden folders, repositories, packages or apps: {}",
                listed(passed_over, 5)
            ));
        }
        if sources.is_empty() {
            fail!(NotFound, "Nothing matches {glob}. {}", batch.remarks.join(" "));
        }
        let last = destination.rsplit(std::path::is_separator).next().unwrap_or("");
        let names_file = ["{name}", "{stem}", "{n}"].iter().any(|it| last.contains(it))
            || template::placeholders(last).next().is_some() && last.contains('.');
        let is_like_source = |source: &Resolved| {
            source
                .real()
                .extension()
                .zip(Path::new(last).extension())
                .is_some_and(|(one, other)| one.eq_ignore_ascii_case(other))
        };
        let is_plain_name = !names_file && is_like_source(&sources[0]) && !call.resolve(destination)?.real().is_dir();
        if last.contains(['*', '?']) {
            fail!(
                InvalidArgument,
                "A destination is no glob. For the old name write {{name}}, or {{stem}} and {{ext}}."
            );
        }
        let template =
            if names_file || is_plain_name { destination.to_owned() } else { format!("{destination}/{{name}}") };
        sources.sort_by_cached_key(|source| template::natural_key(source.shown()));
        let count = sources.len();
        for (number, source) in (1..).zip(sources) {
            call.deadline.check()?;
            let destination = template::fill(&template, source.real(), number, count)?;
            batch.add(call, source, &destination)?;
        }
        Ok(batch)
    }

    /// A move of one file mends what leads to it. For several, the mends would overlap.
    fn check_imports(&mut self, call: &Call) -> Result<()> {
        let in_projects: Vec<_> =
            self.pairs.iter().filter_map(|pair| Some((project_of(call, &pair.0)?, pair))).collect();
        let (deadline, mut named) = (call.deadline.within(IMPORTS_TIME), vec![]);
        for project in in_projects.iter().map(|(project, _)| project).collect::<BTreeSet<_>>() {
            let search = context_of(call, &call.search(std::slice::from_ref(project), None)?.scope)?;
            let search = search.quiet(&deadline);
            let analyzer = call.analyzer(&search, deadline.clone());
            for (_, (from, to)) in
                in_projects.iter().filter(|(own, (from, _))| own == project && !from.real().is_symlink())
            {
                let plan = move_file(&analyzer, from.real(), to.real());
                if deadline.is_over() {
                    self.remarks
                        .push("There was no time to look for all the imports and paths that lead to them.".to_owned());
                    break;
                }
                named.extend(
                    plan.is_ok_and(|plan| !plan.edit.rewrites.is_empty() || plan.edit.moves.len() > 1).then_some(from),
                );
            }
        }
        if !named.is_empty() {
            fail!(
                Conflict,
                "Nothing was moved: imports or paths would have to change for {}. Move those one at a time, which mends them, or pass update_imports: false.",
                listed(named, 8)
            );
        }
        Ok(())
    }

    pub fn run(mut self, call: &Call, change: &Change, input: &Input) -> Result<Reply<Changed>> {
        let (is_copy, is_dry_run) = (input.copy == Some(true), input.dry_run == Some(true));
        // Their folders stand for them, being far fewer.
        let paths = self.pairs.iter().flat_map(|(from, to)| [from.real(), to.real()]);
        let folders: BTreeSet<_> =
            paths.filter_map(Path::parent).map(|folder| call.resolver().found(folder.to_owned())).collect();
        change.wait_for(&folders)?;
        if !is_copy && input.update_imports != Some(false) {
            self.check_imports(call)?;
        }
        // A copy is of what a link leads to.
        for (from, _) in self.pairs.iter_mut().filter(|(from, _)| is_copy && from.real().is_symlink()) {
            *from = call.resolve(&canonical(from.real()).unwrap_or(from.real().to_owned()).to_string_lossy())?;
        }
        let moves = |may_rename| Moves {
            pairs: &self.pairs,
            is_copy,
            may_overwrite: input.overwrite == Some(true),
            may_rename,
        };
        let (outcome, replaced) = match change.commit(|plan| moves(true).lower(plan)) {
            // Two mounts of one device refuse a rename between them too.
            Err(error) if error.code == Code::Unsupported && !is_copy => change.commit(|plan| moves(false).lower(plan)),
            outcome => outcome,
        }?;
        let is_relative_link = |path: &Resolved| path.real().read_link().is_ok_and(|target| target.is_relative());
        let links: Vec<_> = self
            .pairs
            .iter()
            .filter(|(from, to)| {
                from.real().parent() != to.real().parent() && is_relative_link(if is_dry_run { from } else { to })
            })
            .collect();
        if !links.is_empty() {
            self.remarks.push(format!(
                "These are relative links, which lead elsewhere once moved: {}",
                listed(links.iter().map(|(_, to)| to), 5)
            ));
        }
        if !replaced.is_empty() {
            self.remarks.push(format!("This replaces what was at {}.", listed(replaced, 10)));
        }
        let (verb, action) = verb(is_copy, is_dry_run);
        let heading = if self.pairs.is_empty() {
            "All are where they should be.".to_owned()
        } else {
            format!("{verb} {}:", counted(self.pairs.len(), "path"))
        };
        let reply = outcome.of_paths(&heading, self.pairs.iter().map(|(_, to)| (to.to_string(), action)));
        Ok(with_rows(reply, self.pairs.iter().map(|(from, to)| format!("{from} → {to}")), is_dry_run, self.remarks))
    }
}

fn with_rows(
    mut reply: Reply<Changed>,
    rows: impl ExactSizeIterator<Item = String>,
    is_dry_run: bool,
    remarks: Vec<String>,
) -> Reply<Changed> {
    let left =
        rows.len() - reply.fill(rows.take(if is_dry_run { MAX_ROWS.1 } else { MAX_ROWS.0 }), String::clone).len();
    if left > 0 {
        reply.note(format!("And {left} more."));
    }
    reply.notes(&remarks);
    reply.map(|changed| changed.with_remarks(remarks))
}

pub fn unpack(call: &Call, change: &Change, source: &str, destination: &str, input: &Input) -> Result<Reply<Changed>> {
    if source.contains('*') && !call.resolve(source).is_ok_and(|it| it.real().exists()) {
        fail!(InvalidArgument, "unpack takes one archive at a time, and no glob.");
    }
    let (archive, is_dry_run) = (call.resolve(source)?, input.dry_run == Some(true));
    let destination = call.resolve(&template::fill(destination, archive.real(), 1, 1)?)?;
    change.wait_for([&archive, &destination])?;
    let unpacked = Unpacked::read(&archive, input.force == Some(true), &call.deadline)?;
    let (outcome, ()) =
        change.commit(|plan| unpacked.lower(plan, &archive, &destination, input.overwrite == Some(true)))?;
    let files = unpacked.entries.iter().filter(|(_, state)| !matches!(state, PathState::Folder { .. }));
    let paths: Vec<_> = files.map(|(inside, _)| call.resolver().show(&destination.real().join(inside))).collect();
    let verb = if is_dry_run { "Would unpack" } else { "Unpacked" };
    let heading = format!(
        "{verb} {} ({}) into {destination}, leaving {archive} as it is:",
        counted(paths.len(), "file"),
        size(unpacked.bytes)
    );
    let left_out = (!unpacked.left_out.is_empty())
        .then(|| format!("Left out, since they cannot be made here: {}", listed(&unpacked.left_out, 5)));
    let reply = outcome.of_paths(&heading, paths.iter().map(|path| (path.clone(), Action::Created)));
    Ok(with_rows(reply, paths.into_iter(), is_dry_run, left_out.into_iter().collect()))
}
