//! Picks files by their size and age, and finds those with the same bytes.

use std::collections::{BTreeMap, HashSet};
use std::fs::Metadata;
use std::io::Read;
use std::ops::{Bound, RangeBounds};
use std::path::{Path, PathBuf};

use base::deadline::Deadline;
use base::error::{Code, Error, Result};
use base::parallel;
use store::commit::access::shared_identity;
use store::commit::content::{Content, digest};
use store::fs::read::open_now;

const DAY: f64 = 86_400.0;
const SIZE_UNITS: &[(&[&str], f64)] = &[
    (&["", "b", "byte"], 1.0),
    (&["k", "kb", "kib"], 1024.0),
    (&["m", "mb", "mib"], 1_048_576.0),
    (&["g", "gb", "gib"], 1_073_741_824.0),
    (&["t", "tb", "tib"], 1_099_511_627_776.0),
];
/// A bare `m` could be minutes or months, so it is neither.
const AGE_UNITS: &[(&[&str], f64)] = &[
    (&["min", "minute"], 60.0),
    (&["h", "hour"], 3600.0),
    (&["d", "day"], DAY),
    (&["w", "week"], 7.0 * DAY),
    (&["mo", "month"], 30.44 * DAY),
    (&["y", "year"], 365.25 * DAY),
];
/// Most files of one size differ within this much.
const HEAD_BYTES: u64 = 16 << 10;

type Range = (Bound<f64>, Bound<f64>);

/// Such as `>10MB`, `<=1k` or `1MB-5MB`.
fn range(written: &str, units: &[(&[&str], f64)]) -> Option<Range> {
    let amount = |text: &str| {
        let (number, unit) =
            text.split_at(text.find(|it: char| !it.is_ascii_digit() && it != '.').unwrap_or(text.len()));
        let (_, scale) = units.iter().find(|(names, _)| {
            names.iter().any(|name| *name == unit || name.len() > 2 && Some(*name) == unit.strip_suffix('s'))
        })?;
        Some(number.parse::<f64>().ok()? * scale)
    };
    let text = written.replace(' ', "").to_lowercase();
    let (sign, rest) = text.split_at(text.find(|it| !"<>=+-".contains(it))?);
    Some(match (sign, rest.split_once('-')) {
        (">" | "+", None) => (Bound::Excluded(amount(rest)?), Bound::Unbounded),
        (">=", None) => (Bound::Included(amount(rest)?), Bound::Unbounded),
        ("<" | "-", None) => (Bound::Unbounded, Bound::Excluded(amount(rest)?)),
        ("<=", None) => (Bound::Unbounded, Bound::Included(amount(rest)?)),
        ("", Some((least, most))) => {
            // In `1-5MB` the unit is both numbers'.
            let unit = most.trim_start_matches(|it: char| it.is_ascii_digit() || it == '.');
            let least = if least.parse::<f64>().is_ok() { amount(&format!("{least}{unit}")) } else { amount(least) };
            (Bound::Included(least?), Bound::Included(amount(most)?))
        }
        // Any other bare amount could mean more or less.
        ("=", None) | ("", None) if sign == "=" || rest == "0" => {
            (Bound::Included(amount(rest)?), Bound::Included(amount(rest)?))
        }
        _ => return None,
    })
}

pub struct Filters {
    size: Option<Range>,
    age: Option<Range>,
}

impl Filters {
    pub fn new(size: Option<&str>, age: Option<&str>) -> Result<Self> {
        let read = |name: &str, written: Option<&str>, units, examples: &str| {
            let refuse = |written| {
                Error::new(Code::InvalidArgument, format!("{name} takes {examples}, and was given {written:?}."))
            };
            written
                .filter(|it| !it.is_empty())
                .map(|written| range(written, units).ok_or_else(|| refuse(written)))
                .transpose()
        };
        Ok(Self {
            size: read("size", size, SIZE_UNITS, "a bound such as >10MB, <1KB or 1MB-5MB")?,
            age: read("age", age, AGE_UNITS, "a bound such as >30d, <2h or 1y-2y, in min, h, d, w, mo or y")?,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.size.is_none() && self.age.is_none()
    }

    pub fn has_size(&self) -> bool {
        self.size.is_some()
    }

    /// Only files pass.
    pub fn admit(&self, metadata: &Metadata) -> bool {
        let age = metadata.modified().map_or(0.0, |time| time.elapsed().unwrap_or_default().as_secs_f64());
        metadata.is_file()
            && self.size.is_none_or(|it| it.contains(&(metadata.len() as f64)))
            && self.age.is_none_or(|it| it.contains(&age))
    }
}

/// Parts each group by `key`, and keeps those that still have several files. One that cannot be read joins `unread`.
fn refine(
    groups: Vec<(u64, Vec<PathBuf>)>,
    unread: &mut Vec<PathBuf>,
    key: impl Fn(&Path) -> Option<String> + Sync,
) -> Vec<(u64, Vec<PathBuf>)> {
    let files: Vec<_> = groups.iter().flat_map(|(size, paths)| paths.iter().map(move |path| (*size, path))).collect();
    let mut refined = BTreeMap::<_, Vec<_>>::new();
    for ((size, path), key) in files.iter().zip(parallel::map(&files, |(_, path)| key(path))) {
        key.map_or(&mut *unread, |key| refined.entry((*size, key)).or_default()).push((*path).clone());
    }
    refined.into_iter().filter(|(_, paths)| paths.len() > 1).map(|((size, _), paths)| (size, paths)).collect()
}

/// The groups of files with the same bytes, each with their size, those that waste most first; and the files that
/// could not be compared. Empty files are no duplicates, and nor are the names of one hard-linked file.
pub fn duplicates(files: &[(PathBuf, Metadata)], deadline: &Deadline) -> (Vec<(u64, Vec<PathBuf>)>, Vec<PathBuf>) {
    let (mut by_size, mut seen, mut unread) = (BTreeMap::<_, Vec<_>>::new(), HashSet::new(), vec![]);
    for file in files.iter().filter(|(_, metadata)| metadata.len() > 0) {
        by_size.entry(file.1.len()).or_default().push(file);
    }
    let groups = by_size.into_iter().filter(|(_, files)| files.len() > 1).map(|(size, files)| {
        let distinct = files
            .into_iter()
            .filter(|(path, metadata)| shared_identity(path, metadata).is_none_or(|it| seen.insert(it)));
        (size, distinct.map(|(path, _)| path.clone()).collect())
    });
    let by_head = refine(groups.collect(), &mut unread, |path| {
        let mut head = vec![];
        deadline.check().ok()?;
        open_now(path).ok()?.0.take(HEAD_BYTES).read_to_end(&mut head).ok().map(|_| digest(&head))
    });
    let (mut groups, large): (Vec<_>, _) = by_head.into_iter().partition(|(size, _)| *size <= HEAD_BYTES);
    groups.extend(refine(large, &mut unread, |path| Some(Content::of_file(path, deadline).ok()?.digest)));
    groups.sort_by(|(size, paths), (other_size, others)| {
        (other_size * (others.len() as u64 - 1)).cmp(&(size * (paths.len() as u64 - 1))).then(paths.cmp(others))
    });
    (groups, unread)
}
