//! Asks a server for a file's errors, and tells which errors a change of text causes.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use base::deadline::Deadline;
use base::text::lines::Lines;
use base::text::new_items::new_items;
use base::text::reply::{shorten, shorten_around};
use serde::Deserialize;
use serde_json::{Value, json};
use store::fs::read::read_found;
use xxhash_rust::xxh3::xxh3_64;

use super::last_check::LastCheck;
pub use super::last_check::{Problem, Revision};
use super::locations::DEFINITION;
use super::positions::{Position, Positions, uri};
use super::server::{Failure, Server};

/// How long a server that publishes in parts must have been silent.
const SETTLING: Duration = Duration::from_millis(700);
const CONFIG_TIME: Duration = Duration::from_millis(300);
const FILES_AT_ONCE: usize = 4;

#[derive(Default)]
pub struct Caused {
    pub problems: Vec<Problem>,
    /// The files that have no error at all after the change.
    pub clean: Vec<PathBuf>,
    /// Why some files were not checked.
    pub failure: Option<Failure>,
}

fn errors(items: &Value) -> impl Iterator<Item = &Value> {
    items.as_array().into_iter().flatten().filter(|item| item["severity"].as_i64().unwrap_or(1) == 1)
}

fn message(item: &Value) -> String {
    let text = item["message"].as_str().or(item["message"]["value"].as_str()).unwrap_or("");
    shorten(&text.lines().map(str::trim).collect::<Vec<_>>().join(" "), 300).into_owned()
}

fn problems(path: &Path, text: &str, items: &Value) -> Vec<Problem> {
    let (positions, lines) = (Positions::new(text), Lines::new(text));
    let problem = |item: &Value| {
        let offset = positions.offset(Position::deserialize(&item["range"]["start"]).unwrap_or_default());
        let line = lines.number_at(offset).min(lines.count().max(1));
        let code = shorten_around(lines.line(line), (offset - lines.start(line)).min(lines.line(line).len()), 160)
            .trim()
            .to_owned();
        Problem { path: path.to_owned(), line, message: message(item), code, kind: item["code"].clone() }
    };
    let mut found: Vec<_> = errors(items).map(problem).collect();
    found.sort_by_key(|problem| problem.line);
    found
}

/// Those of `now` that are none of `before`, though lines may have moved, or a message may name what was renamed.
fn without_old(now: Vec<Problem>, before: Vec<Problem>) -> Vec<Problem> {
    let likenesses: [fn(&Problem, &Problem) -> bool; 4] = [
        |one, other| one.message == other.message && one.code == other.code,
        |one, other| one.kind == other.kind && one.code == other.code,
        |one, other| one.message == other.message,
        |one, other| one.kind == other.kind && one.line == other.line && !one.kind.is_null(),
    ];
    new_items(now, before, &likenesses)
}

/// A file's new errors, and its old ones.
pub type NewAndOld = Result<(Vec<Problem>, Vec<Problem>), Failure>;

impl Server {
    pub fn pulls(&self) -> bool {
        !self.capabilities["diagnosticProvider"].is_null() || self.connection.with_inbox(|inbox| inbox.offers_pull)
    }

    /// The errors of each file, whose text is the overlay's or else the disk's.
    pub fn errors(
        &mut self,
        paths: &[&Path],
        overlay: &[(&Path, &str)],
        deadline: &Deadline,
    ) -> Vec<Result<Vec<Problem>, Failure>> {
        self.overlay(overlay);
        let mut all = vec![];
        for batch in paths.chunks(if self.pulls() { FILES_AT_ONCE } else { 1 }) {
            if deadline.is_over() {
                all.extend(batch.iter().map(|_| Err(Failure::Late)));
                continue;
            }
            let mut texts = vec![];
            for &path in batch {
                let tried = overlay.iter().find(|(other, _)| *other == path).map(|(_, text)| text.to_string());
                // Only a file that is opened afresh is sure to be published again, with what it includes as it is now.
                if !self.pulls() {
                    self.documents.close(&self.connection, path);
                }
                let text = tried.clone().or_else(|| read_found(path)).unwrap_or_default();
                texts.push((self.show(path, &text, tried.is_some()), text));
            }
            let answers = match self.pulls() {
                true => self.pull(batch, deadline),
                false => vec![self.await_published(batch[0], texts[0].0, deadline)],
            };
            for ((path, (_, text)), items) in batch.iter().zip(texts).zip(answers) {
                let found = items.map(|items| problems(path, &text, &items));
                let found = found.map(|found| found.into_iter().filter(|it| !self.is_false(it)).collect::<Vec<_>>());
                let is_overlay = overlay.iter().any(|(other, _)| other == path);
                all.push(match found {
                    Ok(none) if none.is_empty() && !self.checks_file(path, &text, is_overlay, deadline) => {
                        Err(Failure::Refused { code: 0, message: "the project's config excludes the file".to_owned() })
                    }
                    found => found,
                });
            }
        }
        all
    }

    /// Whether it finds an error that is put in the file, as it does not if its config excludes that.
    fn checks_file(&mut self, path: &Path, text: &str, is_overlay: bool, deadline: &Deadline) -> bool {
        match self.checks.as_ref().map(|known| known.get(path)) {
            None => return true,
            Some(Some(known)) => return *known,
            Some(None) => {}
        }
        self.show(path, &format!("{text}\n)"), true);
        let is_checked = self.pull(&[path], deadline).remove(0).map(|items| errors(&items).next().is_some());
        self.show(path, text, is_overlay);
        if let (Some(known), Ok(is_checked)) = (&mut self.checks, &is_checked) {
            known.insert(path.to_owned(), *is_checked);
        }
        is_checked.unwrap_or(true)
    }

    /// For each file, the errors that the revisions have caused, and its others.
    pub fn new_errors(&mut self, paths: &[&Path], revisions: &[Revision], deadline: &Deadline) -> Vec<NewAndOld> {
        let now = self.errors(paths, &[], &deadline.share(0.65));
        let before: Vec<_> = revisions.iter().map(|it| (it.path, it.before.unwrap_or(""))).collect();
        // A server that only publishes reads what a file includes from disk, so all the errors of a dependent count.
        let can_compare = |path: &Path| self.pulls() || revisions.iter().any(|it| it.path == path);
        let failing = paths
            .iter()
            .zip(&now)
            .filter(|(path, found)| found.as_ref().is_ok_and(|it| !it.is_empty()) && can_compare(path));
        let failing: Vec<_> = failing.map(|(path, _)| *path).collect();
        let mut old: HashMap<_, _> = failing.iter().copied().zip(self.errors(&failing, &before, deadline)).collect();
        self.drop_overlays();
        let split = |(path, found): (&&Path, Result<Vec<Problem>, Failure>)| {
            let all = found?;
            let new = without_old(all.clone(), old.remove(*path).transpose()?.unwrap_or_default());
            let rest = all
                .into_iter()
                .filter(|it| new.iter().all(|new| (new.line, &new.message) != (it.line, &it.message)))
                .collect();
            Ok((new, rest))
        };
        paths.iter().zip(now).map(split).collect()
    }

    fn pull(&mut self, paths: &[&Path], deadline: &Deadline) -> Vec<Result<Value, Failure>> {
        let params: Vec<_> = paths.iter().map(|path| json!({ "textDocument": { "uri": uri(path) } })).collect();
        let items = |mut report: Value| match report.get_mut("items") {
            // rust-analyzer checks nothing in a file that no `mod` declares.
            Some(items) if items.as_array().into_iter().flatten().any(|item| item["code"] == "unlinked-file") => {
                Err(Failure::Refused { code: 0, message: "the file is part of no crate".to_owned() })
            }
            Some(items) => Ok(items.take()),
            None => Err(Failure::Refused { code: 0, message: "its answer had no list of errors".to_owned() }),
        };
        self.ask_all("textDocument/diagnostic", &params, deadline)
            .into_iter()
            .map(|report| report.and_then(items))
            .collect()
    }

    fn await_published(&mut self, path: &Path, version: i64, deadline: &Deadline) -> Result<Value, Failure> {
        let items = self.connection.wait(deadline, |inbox| {
            // One that registers for pulls after its start then publishes nothing.
            if inbox.offers_pull {
                return Some(None);
            }
            // With no version, it may be the empty list that follows a close.
            let latest = inbox.published.get(path).filter(|it| it.version.is_none_or(|its| its == version))?;
            let is_final = latest.version.is_some() && !self.row.publishes_in_parts || latest.at.elapsed() > SETTLING;
            is_final.then(|| Some(latest.items.clone()))
        })?;
        self.is_warm = true;
        items.map_or_else(|| self.pull(&[path], deadline).remove(0), Ok)
    }

    /// The errors that the revisions cause, in their own files and then in `dependents`.
    pub fn caused(&mut self, revisions: &[Revision], dependents: &[&Path], deadline: &Deadline) -> Caused {
        let after: Vec<_> = revisions.iter().map(|it| (it.path, it.after)).collect();
        let before: Vec<_> = revisions.iter().map(|it| (it.path, it.before.unwrap_or(""))).collect();
        let mut paths: Vec<_> = revisions.iter().map(|it| it.path).collect();
        // A server that only publishes reads what a file includes from disk, so an overlay would not reach dependents.
        let mut caused =
            Caused { failure: (!self.pulls() && !dependents.is_empty()).then_some(Failure::Late), ..Caused::default() };
        paths.extend(dependents.iter().filter(|_| self.pulls()));
        let mut failing = vec![];
        let (known, mut seen) = (std::mem::take(&mut self.last_check).errors_before(revisions), HashMap::new());
        // The rest of the time is for telling new errors from old.
        let first_part = deadline.share(0.65);
        for (path, found) in paths.iter().zip(self.errors(&paths, &after, &first_part)) {
            seen.extend(found.iter().map(|found| (path.to_path_buf(), found.clone())));
            match found {
                Ok(found) if found.is_empty() => caused.clean.push(path.to_path_buf()),
                Ok(found) if let Some(old) = known.get(*path) => {
                    caused.problems.extend(without_old(found, old.clone()))
                }
                Ok(found) => failing.push((*path, found)),
                Err(failure) => caused.failure = Some(failure),
            }
        }
        if !failing.is_empty() {
            let old = self.errors(&failing.iter().map(|(path, _)| *path).collect::<Vec<_>>(), &before, deadline);
            for ((_, now), old) in failing.into_iter().zip(old) {
                match old {
                    Ok(old) => caused.problems.extend(without_old(now, old)),
                    Err(failure) => caused.failure = Some(failure),
                }
            }
        }
        let on_disk = dependents.iter().filter_map(|path| Some((*path, xxh3_64(read_found(path)?.as_bytes()))));
        let tried = after.iter().map(|(path, text)| (*path, xxh3_64(text.as_bytes())));
        let texts = on_disk.chain(tried).map(|(path, hash)| (path.to_owned(), hash)).collect();
        self.last_check = LastCheck { errors: seen, texts, changed: HashSet::new() };
        caused
    }

    /// Has the server load the config of `file`, so that [`Self::rejected_config`] can tell of it.
    pub fn load_config(&mut self, file: &Path, deadline: &Deadline) -> Result<(), Failure> {
        let configs = self.row.config.iter().flat_map(|name| file.ancestors().map(move |folder| folder.join(name)));
        let Some(config) =
            configs.into_iter().find(|config| config.is_file()).filter(|config| !self.awaited_configs.contains(config))
        else {
            return Ok(());
        };
        self.locate(DEFINITION, file, &read_found(file).unwrap_or_default(), &[0], deadline)?;
        // A config's faults are published apart from the first answer, and sometimes a moment after it.
        let _ = self
            .connection
            .wait(&deadline.within(CONFIG_TIME), |inbox| inbox.published.contains_key(&config).then_some(()));
        self.awaited_configs.insert(config);
        Ok(())
    }

    /// A config above `file` that the server has found fault with, and the fault.
    pub fn rejected_config(&self, file: &Path) -> Option<(PathBuf, String)> {
        self.connection.with_inbox(|inbox| {
            let is_config = |path: &Path| {
                self.row.config.as_ref().is_some_and(|name| path.ends_with(name))
                    && path.parent().is_some_and(|folder| file.starts_with(folder))
            };
            let mut configs = inbox.published.iter().filter(|(path, _)| is_config(path));
            configs.find_map(|(path, published)| Some((path.clone(), message(errors(&published.items).next()?))))
        })
    }
}
