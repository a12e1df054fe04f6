//! Tells from a call's arguments whether it is costly enough to wait for others of its kind.

use serde::Deserialize;
use serde_json::Value;
use store::fs::paths::Resolver;

use super::definition::{Effect, Tool};
use crate::session::scheduler::Lane;

const LARGE_FILE_BYTES: u64 = 1 << 20;

#[derive(Default, Deserialize)]
#[serde(default)]
struct PathArguments {
    path: Value,
    file_path: Value,
    file_paths: Value,
    paths: Value,
    root_dir: Value,
}

pub fn lane(tool: &dyn Tool, arguments: &str, resolver: &Resolver) -> Option<Lane> {
    if !matches!(tool.about().effect, Effect::Read | Effect::Change) {
        return None;
    }
    let arguments = tool.coerce(arguments).ok()?;
    let PathArguments { path, file_path, file_paths, paths, root_dir } =
        serde_json::from_value(arguments).unwrap_or_default();
    // The size of each that is a file.
    let sizes = |values: &[&Value]| -> Vec<Option<u64>> {
        let each = values.iter().flat_map(|value| value.as_array().map_or(std::slice::from_ref(*value), Vec::as_slice));
        let metadata = each.filter_map(Value::as_str).map(|typed| resolver.absolute(typed).ok()?.metadata().ok());
        metadata.map(|found| found.filter(std::fs::Metadata::is_file).map(|file| file.len())).collect()
    };
    let scope = sizes(&[&path, &file_paths, &root_dir]);
    if tool.about().searches_folders && (scope.is_empty() || scope.contains(&None)) {
        return Some(Lane::Trees);
    }
    let mut all = scope.into_iter().chain(sizes(&[&file_path, &paths])).flatten();
    all.any(|bytes| bytes > LARGE_FILE_BYTES).then_some(Lane::LargeFiles)
}
