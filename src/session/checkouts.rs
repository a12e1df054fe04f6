//! The other checkouts that one connection's agents work in. Subagents share a connection, and unless the client says
//! where each is, a relative path may be meant for any of them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use parking_lot::Mutex;
use store::fs::paths::Resolver;

/// A checkout in which nothing has happened for so long has no agent in it.
const IN_USE: Duration = Duration::from_secs(30 * 60);

pub struct Checkouts {
    connected: SystemTime,
    /// When each was last changed, or had a command run in it.
    used: Mutex<BTreeMap<PathBuf, SystemTime>>,
}

impl Default for Checkouts {
    fn default() -> Self {
        Self { connected: SystemTime::now(), used: Mutex::default() }
    }
}

impl Checkouts {
    pub fn note_use(&self, checkout: &Path) {
        self.used.lock().insert(checkout.to_owned(), SystemTime::now());
    }

    pub fn ever_used(&self) -> Vec<PathBuf> {
        self.used.lock().keys().cloned().collect()
    }

    /// Those that were lately used, or added, and are still there.
    pub fn in_use(&self, resolver: &Resolver) -> Vec<PathBuf> {
        let since = self.connected.max(SystemTime::now() - IN_USE);
        let mut all = resolver.checkouts_since(since);
        all.extend(
            self.used
                .lock()
                .iter()
                .filter(|(path, time)| **time >= since && path.is_dir())
                .map(|(path, _)| path.clone()),
        );
        all.sort();
        all.dedup();
        all
    }
}
