//! A listing in the cache, from which a new process starts. Nothing in it is believed until a query has checked it.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::time::Duration;

use base::debug;
use store::fs::walk::rules::Folder;
use xxhash_rust::xxh3::xxh3_64;

use super::cache::Cache;
use super::listing::{ListedFolder, Listing, Segments};
use super::rule_check::RuleCheck;

/// A newer segment that our listing does not name may be another server's, whose own listing is still to come.
const ORPHAN_AGE: Duration = Duration::from_secs(600);

/// The start of the names of a tree's files.
pub fn prefix(top: &Path) -> String {
    format!("{:016x}-", xxh3_64(top.as_os_str().as_encoded_bytes()))
}

fn name(top: &Path) -> String {
    format!("{}listing", prefix(top))
}

pub fn exists(cache: &Cache, top: &Path) -> bool {
    cache.open(&name(top)).is_some()
}

pub fn load(cache: &Cache, top: &Folder) -> Option<Listing> {
    let _timer = debug::Timer::start(|| format!("loading the index of {}", top.path.display()));
    let (inherited, folders, segments, rules): (u64, Vec<(OsString, ListedFolder)>, Segments, RuleCheck) =
        cache.load(&name(&top.path))?;
    let folders: BTreeMap<PathBuf, _> = folders.into_iter().map(|(path, folder)| (path.into(), folder)).collect();
    let is_ours = |end: Option<(&PathBuf, _)>| end.is_some_and(|(path, _)| path.starts_with(&top.path));
    (is_ours(folders.first_key_value()) && is_ours(folders.last_key_value())).then_some(())?;
    segments.iter().flatten().for_each(|segment| segment.open(cache));
    let mut listing = Listing::of(top.clone(), folders, segments, rules);
    listing.is_valid = inherited == top.rules_digest();
    Some(listing)
}

/// `dropped` names the segments that this server has given up.
pub fn save(cache: &Cache, listing: &Listing, dropped: &[String]) {
    let top = &listing.top.path;
    let folders: Vec<(&OsStr, _)> = listing.folders.iter().map(|(path, folder)| (path.as_os_str(), folder)).collect();
    // 0 stands for rules that no folder has.
    let inherited = if listing.is_valid { listing.top.rules_digest() } else { 0 };
    cache.store(&name(top), &(inherited, folders, &listing.segments, &listing.rules));
    let (prefix, own) = (prefix(top), name(top));
    cache.remove_where(|file, age| {
        let is_kept = file == own || listing.segments.iter().flatten().any(|segment| segment.name == file);
        let is_unfinished = file.starts_with('.');
        !is_kept
            && (dropped.iter().any(|name| name == file)
                || age > ORPHAN_AGE && (file.starts_with(&prefix) || is_unfinished))
    });
}
