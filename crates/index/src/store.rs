//! The index of a server: its trees, its cache of facts, and the parsers that fill it.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use base::deadline::Deadline;
use parking_lot::Mutex;
use process::parsers::pool::ParserPool;
use serde::Deserialize;
use store::fs::paths::Resolver;
use store::fs::walk::rules::Folder;
use syntax::parser::Parser;

use super::cache::Cache;
use super::catalog::Catalog;
use super::changes::ChangeFeed;
use super::extracts::Extracts;
use super::facts::FactsCache;
use super::stored;
use super::tree::Tree;
use super::upkeep::{NextTurn, Upkeep};

const MAX_STORED_TREES_BYTES: u64 = 768 << 20;
const MAX_STORED_FACTS_BYTES: u64 = 256 << 20;
const MAX_TREES: usize = 4;
/// For the trees other than the one in use.
const MAX_IDLE_FILTER_BYTES: usize = 32 << 20;

/// How the index learns of changes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    /// From a watcher where one can be trusted, and otherwise as `Poll`.
    #[default]
    Watch,
    /// By comparing every file's metadata in every query.
    Poll,
    Off,
}

/// What is remembered between calls.
pub struct Index {
    mode: Mode,
    /// It lives for one call, and so only uses what an earlier process stored.
    is_one_shot: bool,
    upkeep: Arc<Upkeep>,
    pub changes: Arc<ChangeFeed>,
    pub catalog: Catalog,
    pub extracts: Extracts,
    parsers: Arc<ParserPool>,
    pub(super) facts: Arc<FactsCache>,
    /// The most recently used last.
    trees: Mutex<Vec<(Arc<Tree>, NextTurn)>>,
}

impl Index {
    pub fn new(mode: Mode, parsers: ParserPool, cache: &Path, may_store: bool, is_one_shot: bool) -> Self {
        let (parsers, changes) = (Arc::new(parsers), Arc::<ChangeFeed>::default());
        let stored_facts =
            (mode != Mode::Off).then(|| Cache::new(cache.join("facts"), may_store, MAX_STORED_FACTS_BYTES));
        let facts = Arc::new(FactsCache::new(stored_facts));
        let upkeep = Upkeep {
            feed: (mode == Mode::Watch && cfg!(target_os = "linux")).then(|| changes.clone()),
            cache: Cache::new(cache.join("trees"), may_store, MAX_STORED_TREES_BYTES),
            facts: facts.clone(),
            parsers: parsers.clone(),
        };
        Self {
            mode,
            is_one_shot,
            upkeep: upkeep.into(),
            changes,
            catalog: Catalog::default(),
            extracts: Extracts::default(),
            parsers,
            facts,
            trees: Mutex::default(),
        }
    }

    pub fn parser<'a>(&'a self, deadline: &'a Deadline) -> Parser<'a> {
        Parser { runner: &*self.parsers, deadline }
    }

    /// The tree for a search of `top`. One that was not stored is empty until [`Self::catch_up`].
    pub fn tree_for(&self, top: &Folder, resolver: &Resolver) -> Option<Arc<Tree>> {
        (self.mode != Mode::Off).then_some(())?;
        let (mut trees, cache, workspace) = (self.trees.lock(), &self.upkeep.cache, resolver.workspace());
        let is_in_workspace = top.path != workspace && top.path.starts_with(workspace) && resolver.allows(workspace);
        if trees.is_empty() && is_in_workspace && stored::exists(cache, workspace) {
            trees.push(self.open(Folder::named(resolver, workspace)));
        }
        let tree = match trees.iter().position(|(tree, _)| tree.covers(top)) {
            Some(index) => trees.remove(index),
            None => {
                let path_of = |(tree, _): &(Arc<Tree>, _)| tree.top.lock().path.clone();
                let is_crowded = |trees: &[(Arc<Tree>, NextTurn)]| {
                    trees.len() >= MAX_TREES
                        || trees.iter().map(|(tree, _)| tree.bytes_in_memory()).sum::<usize>() > MAX_IDLE_FILTER_BYTES
                            && !trees.iter().any(|tree| top.path.starts_with(path_of(tree)))
                };
                trees.extract_if(.., |tree| path_of(tree).starts_with(&top.path)).for_each(|(tree, _)| tree.close());
                while is_crowded(&trees) {
                    trees.remove(0).0.close();
                }
                self.open(top.clone())
            }
        };
        Some(trees.push_mut(tree).0.clone())
    }

    /// Has the watcher that covers a folder, if there is one, put what it has heard in the feed. Returns its number.
    pub(super) fn flush_watcher_of(&self, folder: &Folder) -> Option<u64> {
        let trees: Vec<_> = self.trees.lock().iter().map(|(tree, _)| tree.clone()).collect();
        trees.iter().find_map(|tree| {
            let mut guard = tree.listing.write();
            let listing = guard.as_mut().filter(|listing| folder.path.starts_with(&listing.top.path))?;
            listing.sync();
            (listing.is_watched() && listing.holds(folder)).then_some(listing.number)
        })
    }

    fn open(&self, top: Folder) -> (Arc<Tree>, NextTurn) {
        let mut listing = stored::load(&self.upkeep.cache, &top);
        listing.iter_mut().for_each(|listing| listing.wants_watcher = self.upkeep.feed.is_some());
        (Tree::new(top, listing).into(), Mutex::new(Some(Instant::now())).into())
    }

    /// Builds or mends the index in the background. It is called after a reply, never at start: clients
    /// launch copies of a server that they throw away.
    pub fn catch_up(&self) {
        if !self.is_one_shot {
            self.trees.lock().iter().for_each(|(tree, next_turn)| self.upkeep.start(tree, next_turn));
            self.facts.store_new();
        }
    }

    pub fn close(&self) {
        self.trees.lock().drain(..).for_each(|(tree, _)| tree.close());
        self.parsers.close();
    }
}
