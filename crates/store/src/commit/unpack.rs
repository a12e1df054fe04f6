//! Plans the unpacking of an archive. All of it is read and checked before anything is written.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::Read;
use std::ops::ControlFlow;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use base::deadline::Deadline;
use base::error::{Code, Error, Result, fail};
use base::text::reply::{listed, size};
use documents::archives::{Entry, EntryKind, each_entry};
use parking_lot::Mutex;

use super::access::{self, Access};
use super::content::Content;
use super::history::MAX_WORKSPACE_BYTES;
use super::path_state::PathState;
use super::plan::{Plan, STEP_BYTES, check_writable};
use super::step::Step;
use crate::fs::paths::Resolved;
use crate::fs::read::open_file;
use crate::fs::spelling::folded;

/// Bytes and entries. Without `force`, undo must be able to keep all that it takes away again.
const LIMITS: (u64, usize) = (MAX_WORKSPACE_BYTES, 20_000);
const FORCED_LIMITS: (u64, usize) = (4 << 30, 200_000);
const WINDOWS_DEVICES: [&str; 6] = ["con", "prn", "aux", "nul", "com", "lpt"];

#[derive(Default)]
pub struct Unpacked {
    /// By their paths inside the destination.
    pub entries: BTreeMap<PathBuf, PathState>,
    pub bytes: u64,
    /// What cannot be made here, such as devices.
    pub left_out: Vec<String>,
}

struct Unpacker<'a> {
    archive: &'a Resolved,
    limits: (u64, usize),
    spool: Arc<Mutex<File>>,
    deadline: &'a Deadline,
    unpacked: Unpacked,
}

/// Whether Windows would take the name for a stream, a device or another name.
fn misleads_windows(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or("").to_ascii_lowercase();
    let is_device = WINDOWS_DEVICES[..4].contains(&&*stem)
        || stem.len() == 4 && WINDOWS_DEVICES[4..].contains(&stem.trim_end_matches(|it: char| it.is_ascii_digit()));
    is_device || name.contains([':', '*', '?', '"', '<', '>', '|']) || name.ends_with(['.', ' '])
}

/// An entry's path, unless it could lead out of the destination.
fn confined(name: &str) -> Option<PathBuf> {
    let step = |part| match part {
        Component::CurDir => Some(None),
        Component::Normal(name) if !(cfg!(windows) && misleads_windows(&name.to_string_lossy())) => Some(Some(name)),
        _ => None,
    };
    let steps: Option<Vec<_>> = Path::new(name).components().map(step).collect();
    steps.filter(|_| !name.contains('\0')).map(|steps| steps.into_iter().flatten().collect())
}

/// A `..` after a name could follow another link, so a link may only go up first.
fn stays_inside(link: &Path, target: &Path) -> bool {
    let up = target.components().take_while(|part| *part == Component::ParentDir).count();
    up < link.components().count()
        && target.components().skip(up).all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}

/// An entry gets no right that it lacked or that a new file would, except to be run. Its owner can always change it.
fn mode_within(stored: Option<u32>, is_folder: bool) -> u32 {
    let (usual, of_owner) = (access::of_new_file().mode, if is_folder { 0o700 } else { 0o600 });
    let most = if cfg!(unix) { usual | (usual & 0o444) >> 2 } else { usual };
    most & (stored.filter(|_| cfg!(unix)).unwrap_or(if is_folder { most } else { usual }) | of_owner)
}

impl Unpacker<'_> {
    fn add(&mut self, entry: Entry) -> Result<()> {
        let archive = self.archive;
        let name = if entry.name.is_empty() {
            archive.real().file_stem().unwrap_or_default().to_string_lossy()
        } else {
            (&entry.name).into()
        };
        let outside = |name: &str| {
            Error::new(
                Code::PermissionDenied,
                format!(
                    "{archive} has an entry that could lead outside the destination, so nothing was unpacked: {name}"
                ),
            )
        };
        if name.contains(char::REPLACEMENT_CHARACTER) {
            fail!(Unsupported, "{archive} has a name that is not Unicode, so nothing was unpacked: {name}");
        }
        let path = confined(&name).ok_or_else(|| outside(&name))?;
        // macOS keeps attributes there, which mean nothing as files.
        if path.as_os_str().is_empty() || path.starts_with("__MACOSX") {
            return Ok(());
        }
        let state = match entry.kind {
            EntryKind::Folder => PathState::Folder {
                access: cfg!(unix).then(|| Access { mode: mode_within(entry.mode, true), ..Access::default() }),
            },
            EntryKind::Link(target) if !stays_inside(&path, target.as_ref()) => {
                return Err(outside(&format!("{name} -> {target}")));
            }
            EntryKind::Link(target) if cfg!(unix) => {
                PathState::Link { target: target.into(), owner: None, is_to_folder: false }
            }
            EntryKind::HardLink(other) => {
                let file = confined(&other)
                    .and_then(|other| self.unpacked.entries.get(&other))
                    .filter(|it| it.content().is_some());
                file.cloned().ok_or_else(|| outside(&format!("{name} -> {other}")))?
            }
            EntryKind::Link(_) | EntryKind::Special => {
                self.unpacked.left_out.push(name.into_owned());
                return Ok(());
            }
            EntryKind::File => {
                let input = entry
                    .content
                    .map_err(|failure| failure.to_error(archive))?
                    .take(self.limits.0.saturating_sub(self.unpacked.bytes) + 1);
                let content = Content::spool(input, &self.spool, self.deadline)
                    .map_err(|error| archive.error("unpack", &error))?;
                let mode = mode_within(entry.mode, false);
                PathState::File {
                    content,
                    access: Some(Access { mode, modified: entry.modified, ..Access::default() }),
                }
            }
        };
        self.unpacked.bytes += state.content().map_or(0, |content| content.length);
        // A later entry of one name replaces the earlier, as when a tar has been added to.
        self.unpacked.entries.insert(path, state);
        let (count, (most_bytes, most_entries)) = (self.unpacked.entries.len(), self.limits);
        if self.unpacked.bytes + STEP_BYTES * count as u64 > most_bytes || count > most_entries {
            let way_out = if self.limits == LIMITS {
                format!(" With force the limit is {}.", size(FORCED_LIMITS.0))
            } else {
                String::new()
            };
            fail!(
                TooLarge,
                "{archive} unpacks to more than {} or {most_entries} entries, so nothing was unpacked.{way_out}",
                size(most_bytes)
            );
        }
        Ok(())
    }
}

impl Unpacked {
    pub fn read(archive: &Resolved, force: bool, deadline: &Deadline) -> Result<Self> {
        let spool = Arc::new(Mutex::new(tempfile::tempfile().map_err(|error| archive.error("unpack", &error))?));
        let limits = if force { FORCED_LIMITS } else { LIMITS };
        let mut unpacker = Unpacker { archive, limits, spool, deadline, unpacked: Self::default() };
        let stop = each_entry(open_file(archive)?.0, |entry| {
            unpacker.add(entry).map_or_else(ControlFlow::Break, ControlFlow::Continue)
        });
        stop.map_err(|failure| failure.to_error(archive))?.map_or(Ok(()), Err)?;
        unpacker.unpacked.check_names(archive).map(|()| unpacker.unpacked)
    }

    /// No entry may lie inside a file or a link, or be another by a different spelling.
    fn check_names(&self, archive: &Resolved) -> Result<()> {
        let mut leaves = HashMap::new();
        for (path, _) in self.entries.iter().filter(|(_, state)| !matches!(state, PathState::Folder { .. })) {
            if let Some(other) = leaves.insert(folded(path), path) {
                fail!(
                    Conflict,
                    "{archive} has both {} and {}, which are one name on this system.",
                    other.display(),
                    path.display()
                );
            }
        }
        for path in self.entries.keys() {
            if let Some(outer) = folded(path).ancestors().skip(1).find_map(|outer| leaves.get(outer)) {
                fail!(
                    PermissionDenied,
                    "{archive} has {} inside {}, which is no folder, so nothing was unpacked.",
                    path.display(),
                    outer.display()
                );
            }
        }
        Ok(())
    }

    pub fn lower(
        &self,
        plan: &mut Plan,
        archive: &Resolved,
        destination: &Resolved,
        may_overwrite: bool,
    ) -> Result<()> {
        let mut taken = vec![];
        plan.make_folder(destination.real())?;
        for (inside, state) in &self.entries {
            let path = plan.resolver.found(destination.real().join(inside));
            let is_folder = matches!(state, PathState::Folder { .. });
            let mut folders =
                path.real().ancestors().skip(usize::from(!is_folder)).take_while(|above| *above != destination.real());
            if let Some(link) = folders.find(|above| above.is_symlink()) {
                fail!(PermissionDenied, "{} is a link, through which nothing is unpacked.", plan.resolver.show(link));
            }
            if is_folder {
                let known = plan.steps.len();
                plan.make_folder(path.real())?;
                if let Some(Step::Set { after, .. }) = plan.steps[known..].last_mut() {
                    *after = state.clone();
                }
                continue;
            }
            plan.make_parent(&path)?;
            match path.real().symlink_metadata() {
                Ok(existing) if existing.is_dir() || !may_overwrite || path == *archive => taken.push(path.to_string()),
                Ok(_) => check_writable(path.real(), path.shown()).and_then(|()| plan.remove(&path))?,
                Err(_) => {}
            }
            plan.steps.push(Step::set(path.real().to_owned(), PathState::Missing, state.clone()));
        }
        if !taken.is_empty() {
            fail!(
                AlreadyExists,
                "Nothing was unpacked, since these exist: {}. Name a new folder, or pass overwrite to replace files.",
                listed(taken, 10)
            );
        }
        Ok(())
    }
}
