//! Shares out a workspace's changes among the commands that are running, and writes their records.

use std::collections::HashSet;
use std::mem::take;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant, SystemTime};

use base::text::reply::{listed, shorten};
use base::text::secrets::mask_text;
use parking_lot::Mutex;
use store::commit::author::Author;
use store::commit::committer::Committer;
use store::commit::record::{Record, Summary};
use store::commit::step::Step;
use store::commit::undo;
use store::fs::paths::Resolver;
use store::fs::walk::git_head::Head;

use super::arrivals::Arrivals;
use super::baseline::Baseline;
use super::entry::{Difference, Differences};
use super::keeper::snapshot;
use super::reach::Reach;
use super::steps;
use super::window::{Command, PATIENCE, Recorded, Status, Window};

const MAX_COMMAND_CHARACTERS: usize = 60;
const MAX_NAMED_LOSSES: usize = 6;
const MAX_TERMINAL_FOLDERS: usize = 16;

pub struct Recorder {
    resolver: Resolver,
    committer: Arc<Committer>,
    may_watch: bool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    baseline: Option<Baseline>,
    /// Oldest first.
    windows: Vec<Window>,
    last_number: u64,
    /// The paths of our own changes that are under way.
    own_changes: Vec<Weak<HashSet<PathBuf>>>,
}

/// One command's part in the recording. Dropping it ends that, as for a command that was killed.
pub struct Recording {
    recorder: Arc<Recorder>,
    number: u64,
    /// What the command names was too large to list whole.
    pub is_cut: bool,
    /// Its parts in the other checkouts that it reaches into.
    pub elsewhere: Vec<Recording>,
}

/// While it lasts, what changes at its paths is ours and no command's.
pub struct OwnChange {
    recorder: Arc<Recorder>,
    paths: Arc<HashSet<PathBuf>>,
}

impl State {
    /// What a command is about to move, and whether it may change more than is recorded.
    fn outlook(&self, reach: &Reach) -> (Arrivals, bool) {
        let baseline = self.baseline.as_ref();
        let arrivals = Arrivals::new(&reach.moved, |folder| baseline.is_some_and(|it| it.lists(folder)));
        (arrivals, reach.is_vague && baseline.is_some_and(Baseline::is_partial))
    }
}

impl Recorder {
    pub fn new(resolver: &Resolver, committer: Arc<Committer>, may_watch: bool) -> Arc<Self> {
        Arc::new(Self { resolver: resolver.clone(), committer, may_watch, state: Mutex::default() })
    }

    pub fn is_recording(&self) -> bool {
        self.state.try_lock().is_none_or(|state| !state.windows.is_empty())
    }

    /// To be called just before the command starts.
    pub fn begin(self: &Arc<Self>, command: Command) -> Recording {
        let mut state = self.state.lock();
        let is_worn = state.baseline.as_ref().is_none_or(Baseline::is_worn);
        if !is_worn || !state.windows.is_empty() {
            self.look(&mut state, command.files(), None);
        }
        // A new one would not know what the running commands have named.
        if is_worn && !state.windows.iter().any(Window::needs_baseline) {
            state.baseline = None;
            state.baseline = Some(Baseline::new(&self.resolver, self.may_watch));
        }
        let mut reach = Reach::default();
        reach.add(&command.line, &command.folder, &self.resolver.folders.home);
        command.files().into_iter().flatten().for_each(|file| reach.add_file(file));
        let is_cut = self.prepare(&mut state, &reach);
        let (arrivals, is_partial) = state.outlook(&reach);
        let is_unlisted = |file: &&PathBuf| {
            file.starts_with(self.resolver.workspace())
                && !file.iter().any(|part| part == ".git")
                && state.baseline.as_ref().is_none_or(|it| !it.holds(file))
        };
        let unlisted = command
            .files()
            .into_iter()
            .flatten()
            .filter(is_unlisted)
            .map(|file| (file.clone(), snapshot(file)))
            .collect();
        state.last_number += 1;
        let number = state.last_number;
        state.windows.push(Window {
            number,
            head: Head::around(&command.folder),
            is_watched: command.announced.is_none(),
            command,
            reach,
            arrivals,
            is_partial,
            began: SystemTime::now(),
            is_idle: false,
            patience_ends: Instant::now() + PATIENCE,
            claimed: Differences::default(),
            unclaimed: Differences::default(),
            contested: HashSet::new(),
            unlisted,
        });
        Recording { recorder: self.clone(), number, is_cut, elsewhere: vec![] }
    }

    /// Returns whether some of what the command names had to be left out.
    fn prepare(&self, state: &mut State, reach: &Reach) -> bool {
        let Some(baseline) = &mut state.baseline else { return false };
        let was_cut = baseline.is_cut;
        let differences = baseline.prepare_for(reach);
        let is_cut = baseline.is_cut && !was_cut;
        self.share_out(state, differences, None);
        is_cut
    }

    /// To be called just before we change these paths ourselves.
    pub fn own_change(self: &Arc<Self>, steps: &[Step]) -> OwnChange {
        let paths: Arc<HashSet<_>> = Arc::new(steps.iter().flat_map(Step::paths).map(Path::to_owned).collect());
        let mut state = self.state.lock();
        self.look_around(&mut state, &paths);
        // The history must have the command's change to a file before it has ours.
        for window in state.windows.iter_mut().filter(|window| paths.iter().any(|path| window.holds(path))) {
            self.flush(window, !window.is_idle);
        }
        state.own_changes.retain(|change| change.strong_count() > 0);
        state.own_changes.push(Arc::downgrade(&paths));
        OwnChange { recorder: self.clone(), paths }
    }

    /// Records what the running commands have changed so far, so that it can be listed and undone.
    pub fn catch_up(&self) {
        let mut state = self.state.lock();
        if state.windows.iter().any(Window::listens) {
            self.look(&mut state, None, None);
        }
        for window in &mut state.windows {
            self.record(window, false);
            if !window.contested.is_empty() {
                self.flush(window, true);
            }
        }
    }

    fn look_around(&self, state: &mut State, paths: &HashSet<PathBuf>) {
        if state.windows.iter().any(Window::listens) {
            self.look(state, Some(&Vec::from_iter(paths.iter().cloned())), None);
        }
    }

    /// `asking` is the command whose call or end has prompted the look.
    fn look(&self, state: &mut State, around: Option<&[PathBuf]>, asking: Option<u64>) {
        let differences = state.baseline.as_mut().map(|baseline| baseline.look(around));
        self.share_out(state, differences.unwrap_or_default(), asking);
    }

    /// Gives each difference to the likeliest command. With none running, it is a person's, and only the baseline has it.
    fn share_out(&self, state: &mut State, differences: Differences, asking: Option<u64>) {
        let own: Vec<_> = state.own_changes.iter().filter_map(Weak::upgrade).collect();
        let (is_partial, top) = (state.baseline.as_ref().is_some_and(Baseline::is_partial), self.resolver.workspace());
        let worktrees = state.baseline.as_ref().map(Baseline::worktrees).unwrap_or_default();
        let worktrees: Vec<_> =
            worktrees.into_iter().map(|it| (self.resolver.in_checkout_of(&it).is_some(), it)).collect();
        let new: HashSet<_> = differences
            .0
            .iter()
            .filter(|(_, it)| is_partial && it.before.is_none())
            .map(|(path, _)| path.clone())
            .collect();
        let can_reach = |reach: &Reach, path: &Path| {
            // All in a new folder goes with that.
            let whole = path.ancestors().take_while(|above| new.contains(*above)).last().unwrap_or(path);
            let mut around = worktrees.iter().filter(|(_, worktree)| path.starts_with(worktree));
            (!is_partial || reach.is_near(whole, top))
                && around.all(
                    |(has_recorder, it)| {
                        if *has_recorder { reach.removes(it) } else { reach.enters(it) || reach.writes(it) }
                    },
                )
        };
        let mut shares = vec![];
        for (path, difference) in differences.0 {
            if own.iter().any(|paths| path.ancestors().any(|above| paths.contains(above))) {
                continue;
            }
            let able = state.windows.iter().enumerate().filter(|(_, it)| {
                it.listens()
                    && it.command.files().map_or_else(
                        || can_reach(&it.reach, &path),
                        |files| files.iter().any(|file| file.starts_with(&path)),
                    )
            });
            let likelihood = |it: &Window| {
                let is_busy = it.is_busy();
                (
                    is_busy && it.reach.writes(&path),
                    it.reach.may_write,
                    is_busy,
                    Some(it.number) == asking,
                    it.is_watched,
                    it.number,
                )
            };
            let owner = able.clone().max_by_key(|(_, window)| likelihood(window));
            let is_sure = |owner: &Window| owner.is_watched && owner.reach.writes(&path);
            let is_contested =
                owner.is_some_and(|(_, owner)| !is_sure(owner) && able.clone().any(|(_, other)| owner.rivals(other)));
            shares.push((owner.map(|(index, _)| index), is_contested, path, difference));
        }
        // A command's record ends where somebody else goes on with its files.
        for (index, window) in state.windows.iter_mut().enumerate() {
            if shares.iter().any(|(owner, _, path, _)| *owner != Some(index) && window.holds(path)) {
                self.flush(window, !window.is_idle);
            }
        }
        for (owner, is_contested, path, difference) in shares {
            let Some(window) = owner.map(|index| &mut state.windows[index]) else { continue };
            let is_named = window.command.announced.is_none() && window.reach.writes(&path);
            let is_claimed = !is_contested && (window.is_watched || is_named && !window.unclaimed.touches(&path));
            window.contested.extend(is_contested.then(|| path.clone()));
            if is_claimed { &mut window.claimed } else { &mut window.unclaimed }.add(path, difference);
        }
    }

    fn flush(&self, window: &mut Window, keeps_unclaimed: bool) {
        self.record(window, false);
        let contested = take(&mut window.contested);
        window.unclaimed.0.retain(|path, _| keeps_unclaimed || contested.contains(path));
        self.record(window, true);
    }

    /// Writes the window's claimed changes to the history, or else its unclaimed ones.
    fn record(&self, window: &mut Window, is_unclaimed: bool) {
        let mut differences = take(if is_unclaimed { &mut window.unclaimed } else { &mut window.claimed });
        if !differences.0.is_empty() {
            window.arrivals.add_sources(&mut differences);
        }
        differences.0.retain(|path, _| self.resolver.allows(path));
        if differences.0.is_empty() {
            return;
        }
        let others = self.edited_by_other_servers(window.began);
        differences.0.retain(|path, _| !path.ancestors().any(|above| others.contains(above)));
        let room = self.committer.room_for_observed(&self.resolver, differences.0.len());
        let steps = steps::between(differences, &window.arrivals, room, &self.resolver.folders.state);
        let Command { tool, author, line, listener, .. } = &window.command;
        let summary = (!steps.steps.is_empty()).then(|| {
            let mut record = Record::new(tool, *author, &self.resolver, steps.steps.clone(), &[]);
            let words = mask_text(line).split_whitespace().collect::<Vec<_>>().join(" ");
            record.summary.command = (!words.is_empty()).then(|| shorten(&words, MAX_COMMAND_CHARACTERS).into_owned());
            (record.summary.head, record.summary.is_unclaimed) = (window.head.clone(), is_unclaimed);
            record.summary.left_out = (!steps.lost.is_empty())
                .then(|| listed(steps.lost.keys().map(|path| self.resolver.show(path)), MAX_NAMED_LOSSES));
            record.is_deletion = steps.holds_only_copy;
            self.committer.add_observed(&mut record).map(|()| record.summary)
        });
        if summary.is_some() || !steps.lost.is_empty() {
            listener(Recorded { steps, summary, is_unclaimed, is_partial: window.is_partial });
        }
    }

    /// The paths that the clients of other servers have edited since then, which have records of their own.
    fn edited_by_other_servers(&self, since: SystemTime) -> HashSet<PathBuf> {
        let history = self.committer.history();
        let recent = history.summaries(self.resolver.workspace().display().to_string());
        let recent = recent.take_while(|it| SystemTime::UNIX_EPOCH + Duration::from_millis(it.time) >= since);
        let is_others = |it: &Summary| {
            it.command.is_none()
                && matches!(it.author, Some(Author::Client { process, .. }) if process != std::process::id())
        };
        let others: Vec<_> = recent.filter(is_others).collect();
        let records = undo::load(history, &others.iter().map(|it| &*it.id).collect::<Vec<_>>(), &self.resolver);
        records.iter().flatten().flatten().flat_map(|it| &it.steps).flat_map(Step::paths).map(Path::to_owned).collect()
    }
}

impl Recording {
    /// Runs `work` on its window after a look, unless the recording is over.
    fn after_look(&self, work: impl FnOnce(&mut State, usize)) {
        let mut state = self.recorder.state.lock();
        let Some(index) = state.windows.iter().position(|window| window.number == self.number) else { return };
        let files = state.windows[index].command.files().map(<[_]>::to_vec);
        self.recorder.look(&mut state, files.as_deref(), Some(self.number));
        work(&mut state, index);
    }

    /// To be called just before `line` is typed into the command, which is then watched again.
    pub fn resume(&self, line: &str) {
        self.elsewhere.iter().for_each(|it| it.resume(line));
        self.after_look(|state, index| {
            let (recorder, window) = (&self.recorder, &mut state.windows[index]);
            recorder.flush(window, !window.is_idle);
            let mut reach = Reach::default();
            // A terminal may have changed to any of the folders that were typed into it.
            let folders = take(&mut window.reach).folders;
            folders
                .iter()
                .take(MAX_TERMINAL_FOLDERS)
                .for_each(|folder| reach.add(line, folder, &recorder.resolver.folders.home));
            recorder.prepare(state, &reach);
            let outlook = state.outlook(&reach);
            let window = &mut state.windows[index];
            (window.arrivals, window.is_partial) = outlook;
            (window.reach, window.head, window.began) =
                (reach, Head::around(&window.command.folder), SystemTime::now());
            (window.is_watched, window.is_idle) = (true, false);
            if !line.trim().is_empty() {
                line.clone_into(&mut window.command.line);
            }
        });
    }

    /// The agent that announced it has gone on, so it was refused, or runs beside the next call.
    pub fn overtake(&self) {
        self.elsewhere.iter().for_each(Self::overtake);
        let mut state = self.recorder.state.lock();
        let own = state.windows.iter_mut().find(|window| window.number == self.number && !window.is_idle);
        own.into_iter().for_each(|window| (window.is_idle, window.patience_ends) = (true, Instant::now() + PATIENCE));
    }

    /// The announced command has run, for so long if that is known.
    pub fn confirm(&self, duration: Option<Duration>) {
        self.elsewhere.iter().for_each(|it| it.confirm(duration));
        let mut state = self.recorder.state.lock();
        state
            .windows
            .iter_mut()
            .filter(|window| window.number == self.number)
            .for_each(|window| window.is_idle = false);
        drop(state);
        self.after_look(|state, index| {
            let mut window = state.windows.remove(index);
            for (file, before) in take(&mut window.unlisted) {
                let after = snapshot(&file);
                window.unclaimed.0.entry(file).or_insert(Difference { before, after });
            }
            window.confirm(duration);
            self.recorder.flush(&mut window, true);
        });
    }

    /// A call has waited this long for the command, so that time does not count against it.
    pub fn note_wait(&self, time: Duration) {
        self.elsewhere.iter().for_each(|it| it.note_wait(time));
        let mut state = self.recorder.state.lock();
        let own = state.windows.iter_mut().find(|window| window.number == self.number && !window.is_idle);
        own.into_iter().for_each(|window| window.patience_ends += time);
    }

    pub fn update(&self, status: Status) {
        self.elsewhere.iter().for_each(|it| it.update(status));
        self.after_look(|state, index| {
            let window = &mut state.windows[index];
            let keeps_unclaimed = window.update(status);
            // A job that goes on becomes one change when it ends.
            if status != Status::Working {
                self.recorder.flush(window, keeps_unclaimed);
            }
            if matches!(status, Status::Ended | Status::Killed) {
                state.windows.remove(index);
            }
        });
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        self.update(Status::Killed);
    }
}

impl Drop for OwnChange {
    fn drop(&mut self) {
        self.recorder.look_around(&mut self.recorder.state.lock(), &self.paths);
    }
}
