//! The one feed of changed paths. Our own commits and the watchers write to it, and whatever remembers something of
//! the files subscribes.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

/// A subscriber that falls further behind starts afresh.
const MAX_WAITING_CHANGES: usize = 100_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PathChange {
    pub path: PathBuf,
    pub is_folder: bool,
    /// The entry appeared or went, rather than being written.
    pub changes_listing: bool,
}

/// The changes under one folder that have not been taken yet. One change can come twice, from both sources.
pub struct Subscription {
    root: PathBuf,
    /// `None` once some were lost.
    waiting: Mutex<Option<Vec<PathChange>>>,
}

impl Subscription {
    /// `None` if some were lost since the last time.
    pub fn take(&self) -> Option<Vec<PathChange>> {
        self.waiting.lock().replace(vec![])
    }
}

#[derive(Default)]
pub struct ChangeFeed(Mutex<Vec<Weak<Subscription>>>);

impl ChangeFeed {
    /// It ends when it is dropped.
    pub fn subscribe(&self, root: &Path) -> Arc<Subscription> {
        let subscription = Arc::new(Subscription { root: root.to_owned(), waiting: Some(vec![]).into() });
        let mut subscriptions = self.0.lock();
        subscriptions.retain(|known| known.strong_count() > 0);
        subscriptions.push(Arc::downgrade(&subscription));
        subscription
    }

    pub fn publish(&self, changes: &[PathChange]) {
        for subscription in self.0.lock().iter().filter_map(Weak::upgrade) {
            let mut waiting = subscription.waiting.lock();
            if let Some(list) = waiting.as_mut() {
                list.extend(changes.iter().filter(|change| change.path.starts_with(&subscription.root)).cloned());
                if list.len() > MAX_WAITING_CHANGES {
                    *waiting = None;
                }
            }
        }
    }
}
