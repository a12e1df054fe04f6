//! How code outside the index hears of the changes under a folder, through the index's own watcher and feed.

use std::sync::Arc;

use store::fs::walk::rules::Folder;

use super::changes::{ChangeFeed, PathChange, Subscription};
use super::store::Index;

pub struct Follower {
    pub top: Folder,
    index: Arc<Index>,
    subscription: Arc<Subscription>,
    /// The watcher that has vouched for the folder since the last look.
    watcher: Option<u64>,
}

impl Follower {
    pub fn new(index: &Arc<Index>, top: Folder) -> Self {
        Self { subscription: index.changes.subscribe(&top.path), top, index: index.clone(), watcher: None }
    }

    pub fn feed(&self) -> &ChangeFeed {
        &self.index.changes
    }

    /// Every change since the last call. `None` if one may have gone unheard: the caller must then look at the disk.
    pub fn take(&mut self) -> Option<Vec<PathChange>> {
        let watcher = self.index.flush_watcher_of(&self.top);
        let is_unbroken = std::mem::replace(&mut self.watcher, watcher).is_some_and(|last| Some(last) == watcher);
        self.subscription.take().filter(|_| is_unbroken)
    }

    /// For a caller that could not finish its look at the disk.
    pub fn lose_track(&mut self) {
        self.watcher = None;
    }
}
