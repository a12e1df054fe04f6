//! The packages or top folders that open a map, each with its size and what it says it is for.

use std::path::Path;

use base::text::reply::{counted, length};
use index::search::map::MappedFile;
use project::layout::{parts, purpose};
use syntax::language::Language;

use crate::session::call::Call;

/// Rows within `room`, the largest first. None for a folder that has fewer than two parts.
pub fn rows(call: &Call, root: &Path, files: &[MappedFile], room: usize) -> Vec<String> {
    let sources: Vec<_> = files
        .iter()
        .map(|file| file.path.real())
        .filter(|it| Language::for_path(it).is_some_and(|it| it.is_code()))
        .collect();
    let mut found = parts(root, &sources, sources.len());
    found.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    let row = |(folder, count): &(&Path, usize)| {
        let purpose = purpose(folder).map(|it| format!(": {it}")).unwrap_or_default();
        format!("{}/ ({}){purpose}", call.resolver().show(folder), counted(*count, "source file"))
    };
    let mut used = 0;
    let fits = |row: &String| {
        used += length(row) + 1;
        used < room
    };
    let mut rows: Vec<_> = found.iter().filter(|_| found.len() > 1).map(row).take_while(fits).collect();
    if !rows.is_empty() && rows.len() < found.len() {
        rows.push(format!("--- And {}.", counted(found.len() - rows.len(), "smaller folder")));
    }
    rows
}
