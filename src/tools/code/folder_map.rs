//! `structure` on a folder: lays the ranked files out within the reply limit.

use std::collections::BTreeMap;

use base::error::Result;
use base::text::reply::{counted, length, listed};
use index::search::map::{self, MappedFile};
use schemars::JsonSchema;
use serde::Serialize;
use store::fs::paths::Resolved;

use super::folder_purpose;
use crate::reply::Reply;
use crate::session::call::Call;

/// Symbols for each file: the first that lets every file fit, or else the last.
const SYMBOLS_PER_FILE: [usize; 3] = [30, 12, 6];
const MAX_FOLDER_DEPTH: usize = 4;

#[derive(Serialize, JsonSchema)]
pub struct FileEntry {
    path: String,
    /// Its main symbols, the most referenced first
    symbols: Vec<String>,
}

fn row(file: &MappedFile, most: usize) -> String {
    let more = file.symbols.len().saturating_sub(most);
    let names = file
        .symbols
        .iter()
        .take(most)
        .cloned()
        .chain((more > 0).then(|| format!("+{more}")))
        .collect::<Vec<_>>()
        .join(", ");
    format!("{}{}{names}", file.path, if names.is_empty() { "" } else { ": " })
}

/// The folders that hold `files`, as deep as `room` allows, the fullest first.
fn collapsed(call: &Call, root: &Resolved, files: &[MappedFile], room: usize) -> String {
    let at_depth = |depth: usize| {
        let mut counts = BTreeMap::<&std::path::Path, usize>::new();
        for folder in files.iter().filter_map(|file| file.path.real().parent()) {
            let excess = folder.iter().count().saturating_sub(root.real().iter().count() + depth);
            *counts.entry(folder.ancestors().nth(excess).unwrap_or(folder)).or_default() += 1;
        }
        let mut counts: Vec<_> = counts.into_iter().collect();
        counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        counts
            .into_iter()
            .map(|(folder, count)| format!("{}/ ({count})", call.resolver().show(folder)))
            .collect::<Vec<_>>()
    };
    let size = |names: &[String]| names.iter().map(|name| length(name) + 2).sum::<usize>();
    let names = (2..=MAX_FOLDER_DEPTH)
        .map(at_depth)
        .take_while(|names| size(names) <= room)
        .last()
        .unwrap_or_else(|| at_depth(1));
    let fitting = (1..=names.len().min(room)).take_while(|&count| size(&names[..count]) <= room).count();
    listed(&names, fitting.max(1))
}

pub fn render(call: &Call, root: &Resolved, typed: &str, offset: usize) -> Result<Reply<Vec<FileEntry>>> {
    let search = call.search(&[typed.to_owned()], None)?;
    let map = map::map(&search);
    let (files, mut reply) = (&map.files[offset.min(map.files.len())..], Reply::brief(call));
    if offset == 0 {
        folder_purpose::rows(call, root.real(), files, reply.room() / 3).iter().for_each(|row| reply.row(row));
    }
    let fitting = |most: usize, room: usize| {
        let sizes = files.iter().scan(0, |used, file| {
            *used += length(&row(file, most)) + 1;
            Some(*used)
        });
        sizes.take_while(|&used| used < room).count()
    };
    let whole = SYMBOLS_PER_FILE.into_iter().find(|&most| fitting(most, reply.room()) == files.len());
    let (most, folder_room) = (whole.unwrap_or(SYMBOLS_PER_FILE[2]), reply.room() / 6);
    let mut count = if whole.is_some() { files.len() } else { fitting(most, reply.room() - folder_room).max(1) };
    // In a folder too large to show, a file with nothing to say of it is not worth a row.
    if whole.is_none() && !files[0].symbols.is_empty() {
        count = count.min(files.iter().take_while(|file| !file.symbols.is_empty()).count());
    }
    let (shown, rest) = files.split_at(count);
    shown.iter().for_each(|file| reply.row(row(file, most)));

    if files.is_empty() {
        reply.note(format!("{root} has {}.", counted(map.files.len(), "text file")));
    } else if !rest.is_empty() {
        let folders = collapsed(call, root, rest, folder_room);
        let summary = format!("{} not shown: {folders}. Open a folder with structure.", counted(rest.len(), "file"));
        reply.read_on(summary, format!("offset={}", offset + count));
    }
    reply.notes(map.remark.into_iter().chain(search.remarks()));
    let entries = shown.iter().map(|file| FileEntry {
        path: file.path.to_string(),
        symbols: file.symbols.iter().take(most).cloned().collect(),
    });
    Ok(reply.with(entries.collect()))
}
