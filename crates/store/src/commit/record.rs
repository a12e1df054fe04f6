//! The record of one change, as the journal stores it.
//!
//! Format, version 3: a line of JSON with the [`Summary`], a line of JSON with the steps, then for each step in order
//! what undo needs: the file as it was before, or its delta, or the appended text. Until the change is complete, the
//! whole old and new bytes of each file that is written in place follow, if they are not there yet, since a write that
//! was cut short can only be recognised from both. Each rollback that does not finish adds a line: a JSON list of the
//! steps, by index, that are still to be taken back.
//!
//! A step's `reversal`, for merging, and a summary's fields from `also_undoes` on are optional.
//!
//! Version 2 has no `attributes`, `identity` or `sets_access`, and its summary ends with `also_undoes`.
//! Version 1 has no deltas and no appends either, and the new bytes of a file that is written in place follow its old ones.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use base::deadline::Deadline;
use base::text::reply::listed;
use serde::{Deserialize, Serialize};

use super::author::Author;
use super::content::{Content, Storage};
use super::path_state::PathState;
use super::step::Step;
use crate::fs::paths::Resolver;
use crate::fs::syncs::Syncs;
use crate::fs::walk::git_head::Head;

const VERSION: u32 = 3;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Summary {
    version: u32,
    pub id: String,
    /// Milliseconds since 1970.
    pub time: u64,
    pub tool: String,
    pub workspace: String,
    /// The first few paths, as the reply showed them.
    pub paths: String,
    pub undoes: Option<String>,
    pub can_undo: bool,
    /// The later changes that it takes back together with `undoes`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub also_undoes: Vec<String>,
    /// It left some of those changes' files as they were.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_partial_undo: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub author: Option<Author>,
    /// The start of the command during which it was made.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// That command ran unwatched, so the change may be a person's. Only its own id undoes it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_unclaimed: bool,
    /// The first few paths that the command changed, and that the steps do not have.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub left_out: Option<String>,
    /// Where git stood before it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub head: Option<Head>,
}

impl Summary {
    pub fn read(file: &Path) -> io::Result<Self> {
        Self::read_from(&mut BufReader::new(File::open(file)?))
    }

    fn read_from(reader: &mut impl BufRead) -> io::Result<Self> {
        let summary: serde_json::Value = serde_json::from_slice(&read_line(reader)?)?;
        if summary["version"].as_u64() > Some(VERSION.into()) {
            return Err(io::Error::new(io::ErrorKind::Unsupported, "it was written by a newer mcp-files-rs"));
        }
        Ok(serde_json::from_value(summary)?)
    }
}

#[derive(Debug)]
pub struct Record {
    pub summary: Summary,
    pub steps: Vec<Step>,
    /// What an earlier rollback left to do.
    pub remaining: Option<BTreeSet<usize>>,
    /// How much of its file undo needs.
    pub undo_bytes: u64,
    /// The caller has agreed that earlier deletions make room for it. This is not stored.
    pub is_forced: bool,
    /// It may hold the only copy of a file. Its file's ending stores this.
    pub is_deletion: bool,
}

/// The contents that a record's file holds, in its order.
#[derive(Default)]
struct Stored<'a> {
    for_undo: Vec<&'a mut Content>,
    for_rollback: Vec<&'a mut Content>,
}

impl Record {
    /// An undo joins the history of the change that it `undoes`.
    pub fn new(tool: &str, author: Author, resolver: &Resolver, steps: Vec<Step>, undoes: &[Summary]) -> Self {
        // The folders that hold its files go without saying.
        let holders: HashSet<_> = steps.iter().flat_map(Step::paths).filter_map(Path::parent).collect();
        let is_listed = |step: &&Step| {
            !matches!(step, Step::Set { after: PathState::Folder { .. }, .. }) || !holders.contains(step.path())
        };
        let mut seen = HashSet::new();
        let paths = steps.iter().filter(is_listed).flat_map(Step::paths).filter(|path| seen.insert(*path));
        let paths = paths.map(|path| resolver.show(path));
        let own_workspace = || resolver.workspace().display().to_string();
        let summary = Summary {
            version: VERSION,
            // With a letter first, no client takes it for a number.
            id: format!("u{:08x}", fastrand::u32(..) ^ std::process::id().rotate_left(16)),
            time: SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_millis() as u64),
            tool: tool.to_owned(),
            workspace: undoes.first().map_or_else(own_workspace, |undone| undone.workspace.clone()),
            paths: listed(paths, 3),
            undoes: undoes.first().map(|undone| undone.id.clone()),
            also_undoes: undoes.iter().skip(1).map(|undone| undone.id.clone()).collect(),
            can_undo: !steps.iter().any(|step| matches!(step, Step::Discard { .. })),
            is_partial_undo: false,
            author: Some(author),
            command: None,
            is_unclaimed: false,
            left_out: None,
            head: steps.first().and_then(|step| Head::around(step.path())),
        };
        Self::of(summary, steps)
    }

    fn of(summary: Summary, steps: Vec<Step>) -> Self {
        let is_deletion = summary.can_undo && summary.undoes.is_none() && steps.iter().any(Step::deletes_file);
        Self { summary, steps, remaining: None, undo_bytes: 0, is_forced: false, is_deletion }
    }

    fn stored(&mut self) -> Stored<'_> {
        let mut stored = Stored::default();
        for step in &mut self.steps {
            match step {
                Step::Set { before, after, in_place, delta, .. } => {
                    let after = after.content_mut().filter(|_| *in_place);
                    if let Some(delta) = delta {
                        stored.for_undo.push(delta);
                        stored.for_rollback.extend(before.content_mut().filter(|_| *in_place));
                    } else {
                        stored.for_undo.extend(before.content_mut());
                    }
                    let list = if self.summary.version == 1 { &mut stored.for_undo } else { &mut stored.for_rollback };
                    list.extend(after);
                }
                Step::Append(tail) | Step::Truncate(tail) => stored.for_undo.push(&mut tail.text),
                Step::Move { .. } | Step::Discard { .. } => {}
            }
        }
        stored
    }

    /// Points the stored contents at the copies in `file`, which outlast the originals. Returns where they end.
    fn locate(&mut self, file: &Path, start: u64, is_pending: bool) -> u64 {
        let locate_all = |contents: Vec<&mut Content>, mut offset: u64| {
            for content in contents {
                if !matches!(content.storage, Storage::Memory(_)) {
                    content.storage = Storage::Disk { path: file.to_owned(), offset };
                }
                offset = offset.saturating_add(content.length);
            }
            offset
        };
        let Stored { for_undo, for_rollback } = self.stored();
        let undo_bytes = locate_all(for_undo, start);
        let end = if is_pending { locate_all(for_rollback, undo_bytes) } else { undo_bytes };
        self.undo_bytes = undo_bytes;
        end
    }

    /// Where a step stages its new file, or puts aside what it discards.
    pub fn temporary(&self, index: usize) -> PathBuf {
        self.steps[index].path().with_file_name(format!(".mcp-files-{}-{index}.tmp", self.summary.id))
    }

    /// Writes the record to `file`, which is about to get the name `path`.
    pub fn write(&mut self, file: File, path: &Path, syncs: &mut Syncs, deadline: &Deadline) -> io::Result<()> {
        let head = format!("{}\n{}\n", serde_json::to_string(&self.summary)?, serde_json::to_string(&self.steps)?);
        let mut writer = BufWriter::with_capacity(1 << 18, file);
        writer.write_all(head.as_bytes())?;
        let Stored { for_undo, for_rollback } = self.stored();
        for content in for_undo.into_iter().chain(for_rollback) {
            content.write_to(&mut writer, deadline)?;
        }
        syncs.add(writer.into_inner()?)?;
        self.locate(path, head.len() as u64, true);
        Ok(())
    }

    pub fn read(file: &Path, is_pending: bool) -> io::Result<Self> {
        let mut reader = BufReader::new(File::open(file)?);
        let summary = Summary::read_from(&mut reader)?;
        let steps = serde_json::from_slice(&read_line(&mut reader)?)?;
        let mut record = Self::of(summary, steps);
        let end = record.locate(file, reader.stream_position()?, is_pending);
        if end > reader.get_ref().metadata()?.len() {
            return Err(cut_short());
        }
        if is_pending {
            reader.seek(io::SeekFrom::Start(end))?;
            let notes = reader.split(b'\n').map_while(Result::ok);
            record.remaining = notes.filter_map(|line| serde_json::from_slice(&line).ok()).last();
        }
        Ok(record)
    }
}

fn cut_short() -> io::Error {
    io::Error::new(io::ErrorKind::UnexpectedEof, "it is cut short")
}

fn read_line(reader: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut line = vec![];
    reader.read_until(b'\n', &mut line)?;
    if line.ends_with(b"\n") { Ok(line) } else { Err(cut_short()) }
}

/// What the name of a record that is made now starts with.
pub fn time_for_name() -> String {
    format!("{:020}", SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_nanos()))
}

/// The records' names in a folder, in no order. A long history has tens of thousands.
pub fn record_names(folder: &Path) -> impl Iterator<Item = OsString> + use<> {
    let names = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
    names.filter(|name| name.as_encoded_bytes()[0].is_ascii_digit())
}

/// The records in a folder whose names pass, oldest first.
pub fn records_in(folder: &Path, passes: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
    let mut names: Vec<_> = record_names(folder).filter(|name| passes(name.as_ref())).collect();
    names.sort_unstable();
    names.into_iter().map(|name| folder.join(name)).collect()
}
