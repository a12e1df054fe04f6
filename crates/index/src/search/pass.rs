//! Which files of a folder one pass reads, and how it stops once a page is full.

use std::path::PathBuf;

use base::deadline::Deadline;
use store::fs::paths::with_slashes;
use syntax::language::Language;

use crate::filter::Bits;

/// So few files are all read, for an exact total.
pub const FEW_FILES: usize = 1000;
const FIRST_BATCH: usize = 128;
const MAX_BATCH: usize = 2048;

#[derive(Clone, Copy)]
pub struct Pass<'a> {
    pub languages: Option<fn(Language) -> bool>,
    pub bits: &'a Bits,
    pub deadline: &'a Deadline,
    pub has_enough: Option<&'a (dyn Fn() -> bool + Sync)>,
}

impl<'a> Pass<'a> {
    pub fn of_all(languages: Option<fn(Language) -> bool>, deadline: &'a Deadline) -> Self {
        static NO_BITS: Bits = Bits::NOTHING;
        Self { languages, bits: &NO_BITS, deadline, has_enough: None }
    }
}

/// Reads the files in the order in which replies show them, until that has given enough. Returns whether some are left.
pub fn in_order_until(files: &mut [PathBuf], read: impl Fn(&[PathBuf]), has_enough: impl Fn() -> bool) -> bool {
    match cfg!(windows) {
        true => files.sort_by_cached_key(|path| with_slashes(path)),
        false => files.sort_by(|one, other| one.as_os_str().cmp(other.as_os_str())),
    }
    let (mut rest, mut size) = (&files[..], FIRST_BATCH);
    while !rest.is_empty() && (rest.len() <= FEW_FILES / 2 || !has_enough()) {
        let batch;
        (batch, rest) = rest.split_at(size.min(rest.len()));
        read(batch);
        size = (size * 3 / 2).min(MAX_BATCH);
    }
    !rest.is_empty()
}
