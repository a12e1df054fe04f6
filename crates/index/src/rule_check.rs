//! The files whose content decided what a listing holds: ignore files, and git's list of what it tracks.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use store::fs::stamps::ChangeStamp;
use store::fs::walk::git::Repository;
use xxhash_rust::xxh3::xxh3_64;

#[derive(Serialize, Deserialize)]
struct Rule {
    digest: u64,
    /// While the file has this stamp, it need not be read.
    stamp: Option<ChangeStamp>,
    /// A watcher would report its change.
    is_heard: bool,
    /// If it is git's index: the repository's folder.
    repository: Option<OsString>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct RuleCheck {
    rules: BTreeMap<OsString, Rule>,
    /// One was saved so near to when it was read that the listing may be of either version.
    is_in_doubt: bool,
}

fn content_digest(file: &Path) -> u64 {
    file.is_file().then(|| std::fs::read(file).ok()).flatten().map_or(0, |bytes| xxh3_64(&bytes))
}

impl RuleCheck {
    /// `file` need not exist. The walk read it after `read_after`.
    pub fn add_file(&mut self, file: &Path, is_heard: bool, read_after: SystemTime) {
        self.rules.entry(file.into()).or_insert_with(|| {
            let digest = content_digest(file);
            let stamp = ChangeStamp::at(file).filter(|_| file.is_file());
            let is_settled = stamp.is_none_or(|stamp| stamp.was_settled_at(read_after));
            self.is_in_doubt |= !is_settled;
            Rule { digest, stamp: stamp.filter(|_| is_settled), is_heard, repository: None }
        });
    }

    pub fn add_repository(&mut self, repository: &Repository, read_after: SystemTime) {
        for file in repository.ignore_files().into_iter().chain(repository.config_files()) {
            self.add_file(&file, false, read_after);
        }
        if let Some(digest) = repository.answers_digest() {
            let rule = Rule { digest, stamp: None, is_heard: false, repository: Some(repository.top.clone().into()) };
            self.is_in_doubt |= self.rules.entry(repository.index_file().into()).or_insert(rule).digest != digest;
        }
    }

    pub fn holds(&mut self, is_watched: bool) -> bool {
        let mut unheard = self.rules.iter_mut().filter(|(_, rule)| !(is_watched && rule.is_heard));
        !self.is_in_doubt
            && unheard.all(|(file, rule)| {
                let stamp = ChangeStamp::at(file.as_ref());
                if stamp.is_some() && stamp == rule.stamp {
                    return true;
                }
                let settled = stamp.filter(|stamp| stamp.is_settled());
                let now = rule
                    .repository
                    .as_ref()
                    .map_or_else(|| content_digest(file.as_ref()), |top| Repository::at(top.as_ref()).tracked_digest());
                rule.stamp = settled.filter(|_| now == rule.digest);
                now == rule.digest
            })
    }
}
