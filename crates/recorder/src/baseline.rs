//! The workspace as it was at the last look, with a way to the bytes of each file.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use base::deadline::Deadline;
use base::{debug, parallel};
use index::watcher::Watcher;
use store::fs::paths::Resolver;

use super::copies::Copies;
use super::coverage::Policy;
use super::entry::{Bytes, Coverage, Differences, Entry, Loss, under};
use super::git::Git;
use super::keeper::{Keeper, MAX_COPIES_BYTES, Need};
use super::reach::Reach;
use super::tree::{Findings, Tree, Visit};

const MAX_ENTRIES: usize = 250_000;
/// For listing folders, and again for reading files. What is left then is not kept.
const LOOK_TIME: Duration = Duration::from_secs(8);
/// A tree that has more folders than there are watches is polled from then on.
const WATCH_ATTEMPTS: u8 = 3;
/// The copies are made anew when this much of them is waste, beyond what is needed.
const MAX_WASTED_BYTES: u64 = 64 << 20;

pub struct Baseline {
    tree: Tree,
    copies: Copies,
    watcher: Option<Watcher>,
    watch_attempts: u8,
    /// The folders of files with other names, through which they can be written unheard.
    with_hard_links: BTreeSet<PathBuf>,
    repositories: Vec<Arc<Git>>,
    /// Git's index has changed, so `git gc` may drop a blob that is relied on.
    may_lose_blobs: bool,
    /// Some folders were left out, for want of room or time.
    pub is_cut: bool,
}

impl Baseline {
    pub fn new(resolver: &Resolver, may_watch: bool) -> Self {
        let whole = Self::read(Policy::new(resolver, false), may_watch);
        if whole.is_cut { Self::read(Policy::new(resolver, true), may_watch) } else { whole }
    }

    fn read(policy: Policy, may_watch: bool) -> Self {
        let _timer = debug::Timer::start(|| "reading the workspace for the record of commands".to_owned());
        let mut baseline = Self {
            copies: Copies::new(&policy.resolver.folders.state),
            tree: Tree { policy, folders: BTreeMap::new(), entry_count: 0 },
            watcher: None,
            watch_attempts: if may_watch { WATCH_ATTEMPTS } else { 0 },
            with_hard_links: BTreeSet::new(),
            repositories: vec![],
            may_lose_blobs: false,
            is_cut: false,
        };
        baseline.start_watching();
        let findings = baseline.visit(vec![Visit { is_silent: true, ..Visit::of(baseline.top()) }]);
        if !baseline.is_cut {
            baseline.keep_found(findings);
        }
        baseline
    }

    fn top(&self) -> &Path {
        self.tree.policy.resolver.workspace()
    }

    pub fn is_partial(&self) -> bool {
        self.tree.policy.is_partial
    }

    /// The worktrees of git inside the workspace, as far as they are listed.
    pub fn worktrees(&self) -> Vec<PathBuf> {
        let linked = self.repositories.iter().map(|git| &git.repository).filter(|it| it.is_linked_worktree());
        linked.filter(|it| !self.top().starts_with(&it.top)).map(|it| it.top.clone()).collect()
    }

    /// Whether a change to this file would be found.
    pub fn holds(&self, file: &Path) -> bool {
        self.tree.entry(file).is_some_and(|entry| matches!(entry.coverage, Coverage::Whole | Coverage::Small))
    }

    pub fn lists(&self, folder: &Path) -> bool {
        self.tree.folders.contains_key(folder)
    }

    /// Whether a new one would serve better: this one's copies are mostly waste, or it is full of what earlier commands named.
    pub fn is_worn(&self) -> bool {
        let length = |entry: &Entry| if matches!(entry.bytes(), Some(Bytes::Copy(_))) { entry.length } else { 0 };
        let needed = || self.tree.folders.values().flat_map(|it| &it.entries).map(length).sum::<u64>();
        let stored = self.copies.length();
        stored > MAX_WASTED_BYTES && stored > 2 * needed() + MAX_WASTED_BYTES
            || stored > MAX_COPIES_BYTES * 3 / 2
            || self.is_partial() && (self.is_cut || self.tree.entry_count > MAX_ENTRIES / 2)
    }

    fn start_watching(&mut self) {
        self.watcher = None;
        self.watcher = (self.watch_attempts > 0).then(|| Watcher::new(self.top())).flatten();
    }

    /// The folders in which something may have changed. Without a watcher, those are all, or those `around` some paths.
    fn due_folders(&mut self, around: Option<&[PathBuf]>) -> BTreeSet<PathBuf> {
        let heard = self.watcher.as_mut().and_then(Watcher::drain);
        let folders = &self.tree.folders;
        let inside = |path: &Path| under(folders, path).map(|(folder, _)| folder.clone()).collect::<Vec<_>>();
        match (heard, &mut self.watcher, around) {
            (Some(changes), Some(watcher), _) => {
                let mut due = self.with_hard_links.clone();
                let mut renewed = HashSet::new();
                for change in changes {
                    due.extend(change.path.parent().map(Path::to_owned));
                    // Another folder may be there now, and the old watches follow the old one.
                    if change.is_folder && renewed.insert(change.path.clone()) {
                        for folder in inside(&change.path) {
                            watcher.remove(&folder);
                            due.insert(folder);
                        }
                    }
                }
                due.retain(|folder| self.tree.has_place_for(folder));
                due
            }
            (_, None, Some(paths)) => {
                let above = paths.iter().flat_map(|path| path.ancestors().skip(1).find(|it| folders.contains_key(*it)));
                above.map(Path::to_owned).chain(paths.iter().flat_map(|path| inside(path))).collect()
            }
            _ => {
                let all = folders.keys().cloned().chain([self.top().to_owned()]).collect();
                self.start_watching();
                all
            }
        }
    }

    /// Brings it up to date, at least `around` some paths, and returns what had changed.
    pub fn look(&mut self, around: Option<&[PathBuf]>) -> Differences {
        let _timer = debug::Timer::start(|| "looking for a command's changes".to_owned());
        for git in &self.repositories {
            self.may_lose_blobs |= git.update();
        }
        let due = self.due_folders(around);
        let findings = self.visit(due.iter().map(|folder| Visit::of(folder)).collect());
        let mut differences = self.keep_found(findings);
        // A file that has gained a name can be written through that, unheard in its own folder.
        let is_linked = |entry: &Option<Entry>| {
            entry.as_ref().is_some_and(|it| it.access.identity.is_some() && it.coverage != Coverage::Disposable)
        };
        if self.watcher.is_some() && differences.0.values().any(|it| is_linked(&it.after) && !is_linked(&it.before)) {
            let findings = self.visit(self.tree.folders.keys().map(|folder| Visit::of(folder)).collect());
            self.keep_found(findings).0.into_iter().for_each(|(path, difference)| differences.add(path, difference));
        }
        differences
    }

    /// Compares these folders with the disk, and lists the new ones in them. Outer ones must come first.
    fn visit(&mut self, mut visits: Vec<Visit>) -> Findings {
        let (mut findings, deadline) = (Findings::default(), Deadline::default().within(LOOK_TIME));
        while !visits.is_empty() {
            self.watch(&visits);
            let listings = parallel::map(&visits, |visit| self.tree.list(visit));
            for (visit, listing) in visits.into_iter().zip(listings) {
                if let Some(listing) = listing.filter(|_| self.tree.has_place_for(&visit.path)) {
                    if let Some(git) = listing
                        .scope
                        .git
                        .as_ref()
                        .filter(|git| !self.repositories.iter().any(|it| Arc::ptr_eq(it, git)))
                    {
                        self.repositories.push(git.clone());
                    }
                    let has_hard_links = listing
                        .entries
                        .iter()
                        .any(|entry| entry.access.identity.is_some() && entry.coverage != Coverage::Disposable);
                    if has_hard_links {
                        self.with_hard_links.insert(visit.path.clone())
                    } else {
                        self.with_hard_links.remove(&visit.path)
                    };
                    self.tree.replace(visit, listing, &mut findings);
                }
            }
            for folder in findings.forgotten.drain(..) {
                self.watcher.iter_mut().for_each(|watcher| watcher.remove(&folder));
                self.with_hard_links.remove(&folder);
            }
            visits = std::mem::take(&mut findings.next);
            if self.tree.entry_count > MAX_ENTRIES || deadline.is_over() {
                for Visit { path, .. } in
                    visits.extract_if(.., |visit| !self.tree.folders.contains_key(&visit.path)).collect::<Vec<_>>()
                {
                    self.is_cut = true;
                    let in_findings = findings.differences.0.get_mut(&path).and_then(|it| it.after.as_mut());
                    self.tree
                        .entry_mut(&path)
                        .into_iter()
                        .chain(in_findings)
                        .for_each(|it| it.coverage = Coverage::Outline);
                }
            }
        }
        self.repositories.retain(|git| Arc::strong_count(git) > 1);
        findings
    }

    /// Each folder is watched before it is read, so that no change falls between the two.
    fn watch(&mut self, visits: &[Visit]) {
        let Some(watcher) = &mut self.watcher else { return };
        if !visits.iter().all(|visit| watcher.is_watching(&visit.path) || watcher.add(&visit.path)) {
            (self.watcher, self.watch_attempts) = (None, self.watch_attempts - 1);
        }
    }

    /// Keeps the bytes of the files that were found, and returns the differences that are real.
    fn keep_found(&mut self, Findings { mut differences, unread, .. }: Findings) -> Differences {
        let gone = differences.0.values().filter(|it| it.after.is_none()).filter_map(|it| it.before.as_ref());
        let gone: HashMap<_, _> = gone.filter(|it| it.is_settled && cfg!(unix)).map(|it| (it.identity(), it)).collect();
        let mut due = vec![];
        for path in unread {
            let Some(entry) = self.tree.entry_mut(&path) else { continue };
            // A moved file's bytes are kept already.
            match gone.get(&entry.identity()).filter(|old| matches!(old.bytes(), Some(Bytes::Copy(_) | Bytes::Blob(_))))
            {
                Some(old) => (entry.kind, entry.access.attributes) = (old.kind.clone(), old.access.attributes.clone()),
                None => due.push((if differences.0.contains_key(&path) { Need::Changed } else { Need::Routine }, path)),
            }
        }
        self.keep(due, &differences);
        for (path, difference) in &mut differences.0 {
            difference.after = self.tree.entry(path).cloned();
        }
        differences.0.retain(|_, difference| difference.is_real());
        differences
    }

    /// The most urgent first, and then the smallest, so that the most files fit.
    fn keep(&mut self, due: Vec<(Need, PathBuf)>, differences: &Differences) {
        let mut due: Vec<_> =
            due.into_iter().filter_map(|(need, path)| Some((need, self.tree.entry(&path)?, path))).collect();
        due.sort_by_key(|(need, entry, _)| (*need, entry.length));
        let keeper = Keeper { copies: &self.copies, deadline: &Deadline::default().within(LOOK_TIME) };
        let kept = parallel::map(&due, |(need, entry, path)| {
            let earlier = differences.0.get(path).and_then(|it| it.before.as_ref());
            let kept = keeper.keep(&self.tree.folders.get(path.parent()?)?.scope, entry, earlier, *need);
            // A blob is better than nothing.
            let is_worse = *need == Need::WithoutGit && matches!(kept.bytes(), Some(Bytes::Lost(_)));
            (!is_worse).then(|| (path.clone(), kept))
        });
        for (path, kept) in kept.into_iter().flatten() {
            self.tree.entry_mut(&path).into_iter().for_each(|entry| *entry = kept.clone());
        }
    }

    /// The files at and under `top` that pass.
    fn files_where(&self, top: &Path, passes: impl Fn(&Entry) -> bool) -> Vec<PathBuf> {
        let inside = under(&self.tree.folders, top)
            .flat_map(|(folder, listing)| listing.entries.iter().map(move |it| (folder, it)));
        let itself = self.tree.entry(top).filter(|entry| passes(entry)).map(|_| top.to_owned());
        inside
            .filter(|(_, entry)| passes(entry))
            .map(|(folder, entry)| folder.join(&*entry.name))
            .chain(itself)
            .collect()
    }

    /// Gets ready for a command, just after a look. Returns what has changed since.
    pub fn prepare_for(&mut self, reach: &Reach) -> Differences {
        let differences = self.cover(reach);
        let mut due = vec![];
        if std::mem::take(&mut self.may_lose_blobs) {
            let indexes: Vec<_> = self.repositories.iter().map(|git| (Arc::as_ptr(git), git.index())).collect();
            let ids: HashMap<_, HashSet<_>> =
                indexes.iter().map(|(git, index)| (*git, index.files.iter().map(|it| it.blob).collect())).collect();
            let is_loose = |entry: &Entry| matches!(entry.bytes(), Some(Bytes::Blob(blob)) if ids.get(&Arc::as_ptr(&blob.git)).is_none_or(|ids| !ids.contains(blob.id.as_bytes())));
            due.extend(self.files_where(self.top(), is_loose).into_iter().map(|path| (Need::Changed, path)));
        }
        let is_left_out = |entry: &Entry| matches!(entry.bytes(), Some(Bytes::Lost(Loss::TooLarge | Loss::NoRoom)));
        // A program such as `prettier .` names a folder with no eye on its large files.
        for path in
            reach.named.iter().filter(|path| reach.written.contains(*path) || !self.tree.folders.contains_key(*path))
        {
            due.extend(self.files_where(path, is_left_out).into_iter().map(|path| (Need::Named, path)));
        }
        for git in self.repositories.iter().filter(|git| reach.removes(&git.repository.git_folder)) {
            let relies_on_it =
                |entry: &Entry| matches!(entry.bytes(), Some(Bytes::Blob(blob)) if Arc::ptr_eq(&blob.git, git));
            due.extend(self.files_where(self.top(), relies_on_it).into_iter().map(|path| (Need::WithoutGit, path)));
        }
        self.keep(due, &Differences::default());
        differences
    }

    /// Lists what the command names, where that is not listed yet.
    fn cover(&mut self, reach: &Reach) -> Differences {
        let (mut due, top) = (BTreeSet::new(), self.top().to_owned());
        let folders = reach.folders.iter().filter(|_| reach.may_write);
        for path in
            reach.named.iter().chain(folders).filter(|path| path.starts_with(&top) && **path != top).collect::<Vec<_>>()
        {
            // Another checkout has a recorder of its own, which cannot record its removal.
            if !reach.removes(path) && self.tree.policy.resolver.in_checkout_of(path).is_some() {
                continue;
            }
            let Some(nearest) = path.ancestors().find(|above| self.tree.entry(above).is_some() || *above == top) else {
                continue;
            };
            let is_outlined = self.tree.entry(nearest).is_some_and(|entry| entry.coverage == Coverage::Outline);
            if (self.is_partial() || is_outlined) && self.tree.policy.named.insert(path.clone(), ()).is_none() {
                due.extend(nearest.parent().filter(|_| nearest != top).map(Path::to_owned));
            }
        }
        let findings = self.visit(due.iter().map(|folder| Visit { judges_again: true, ..Visit::of(folder) }).collect());
        self.keep_found(findings)
    }
}
