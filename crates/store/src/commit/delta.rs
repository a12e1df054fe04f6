//! One version of a file, written as its differences from another, so that a small change to a large file is small
//! in the history too.
//!
//! A delta is a series of pieces. Each is three little-endian 64-bit numbers and some bytes: the length of those
//! bytes, which are new, then the offset and length of a run to copy from the base after them.

use std::io;

use base::deadline::Deadline;
use memchr::memmem;

use super::content::{Content, Storage, digest};

/// A smaller file is kept whole.
const MIN_FILE_BYTES: u64 = 128 << 10;
/// Both versions are held in memory.
const MAX_FILE_BYTES: u64 = 128 << 20;
/// This many equal bytes are taken as a sign that the two versions are in step again.
const ANCHOR_BYTES: usize = 32;
const MIN_WINDOW_BYTES: usize = 1024;

/// The delta that gives `wanted` back from `base`. `None` where that would save little.
pub fn between(wanted: &Content, base: &Content, deadline: &Deadline) -> io::Result<Option<Content>> {
    // A change of mode alone keeps the bytes.
    if wanted.digest == base.digest {
        return Ok(Some(Content::of([0, 0, wanted.length].map(u64::to_le_bytes).as_flattened())));
    }
    if wanted.length < MIN_FILE_BYTES || wanted.length.max(base.length) > MAX_FILE_BYTES {
        return Ok(None);
    }
    Ok(encode(&wanted.bytes(deadline)?, &base.bytes(deadline)?).map(|delta| Content::of(&delta)))
}

/// Puts the bytes of `wanted` in memory, from its delta against `base`.
pub fn restore(wanted: &mut Content, delta: &Content, base: &Content, deadline: &Deadline) -> io::Result<()> {
    if wanted.digest == base.digest {
        wanted.storage = base.storage.clone();
        return Ok(());
    }
    let restored = decode(&delta.bytes(deadline)?, &base.bytes(deadline)?, wanted.length);
    let Some(bytes) = restored.filter(|bytes| digest(bytes) == wanted.digest) else {
        return Err(io::Error::other("its stored differences are damaged"));
    };
    wanted.storage = Storage::Memory(bytes.into());
    Ok(())
}

fn shared_prefix(left: &[u8], right: &[u8]) -> usize {
    // Whole blocks first, which compare many times faster than single bytes.
    let blocks = left.chunks_exact(256).zip(right.chunks_exact(256)).take_while(|(left, right)| left == right).count();
    let start = blocks * 256;
    start + left[start..].iter().zip(&right[start..]).take_while(|(left, right)| left == right).count()
}

/// The next places, after a difference, at which `wanted` and `base` agree. It looks twice as far each time.
fn next_anchor(wanted: &[u8], base: &[u8], wanted_at: usize, base_at: usize) -> Option<(usize, usize)> {
    let skips = std::iter::once(0).chain(std::iter::successors(Some(ANCHOR_BYTES), |skip| skip.checked_mul(2)));
    let mut anchors =
        skips.map_while(|skip| Some((skip, wanted.get(wanted_at + skip..wanted_at + skip + ANCHOR_BYTES)?)));
    anchors.find_map(|(skip, anchor)| {
        let window = MIN_WINDOW_BYTES + skip * 8;
        let ahead = memmem::find(&base[base_at..base.len().min(base_at + window)], anchor).map(|at| base_at + at);
        // In repetitive text the versions can fall out of step, and the rest is then found further back.
        let behind = || {
            let start = base_at.saturating_sub(window);
            memmem::find(&base[start..base_at], anchor).map(|at| start + at)
        };
        Some((wanted_at + skip, ahead.or_else(behind)?))
    })
}

fn encode(wanted: &[u8], base: &[u8]) -> Option<Vec<u8>> {
    let shared_suffix = wanted.iter().rev().zip(base.iter().rev()).take_while(|(left, right)| left == right).count();
    let (limit, head) = (wanted.len() / 2, &wanted[..wanted.len() - shared_suffix]);
    let mut delta = vec![];
    let mut push = |new: &[u8], copy_from: usize, copy_length: usize| {
        delta.extend([new.len(), copy_from, copy_length].map(|number| (number as u64).to_le_bytes()).as_flattened());
        delta.extend_from_slice(new);
        (delta.len() <= limit).then_some(())
    };
    let (mut done, mut base_at) = (0, 0);
    while let Some((mut start, mut from)) = next_anchor(head, base, done, base_at) {
        while start > done && from > 0 && head[start - 1] == base[from - 1] {
            (start, from) = (start - 1, from - 1);
        }
        let length = shared_prefix(&head[start..], &base[from..]);
        push(&head[done..start], from, length)?;
        (done, base_at) = (start + length, from + length);
    }
    push(&head[done..], base.len() - shared_suffix, shared_suffix)?;
    Some(delta)
}

/// `None` if the delta does not fit the base, or gives more than `length` bytes.
fn decode(mut delta: &[u8], base: &[u8], length: u64) -> Option<Vec<u8>> {
    let mut bytes = vec![];
    while !delta.is_empty() && bytes.len() as u64 <= length {
        let mut number = || usize::try_from(u64::from_le_bytes(delta.split_off(..8)?.try_into().ok()?)).ok();
        let (new_length, copy_from, copy_length) = (number()?, number()?, number()?);
        bytes.extend_from_slice(delta.split_off(..new_length)?);
        bytes.extend_from_slice(base.get(copy_from..)?.get(..copy_length)?);
    }
    (bytes.len() as u64 == length).then_some(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scattered_changes_cost_about_their_own_size() {
        let mut random = fastrand::Rng::with_seed(12);
        for round in 0..200 {
            let row = |random: &mut fastrand::Rng| format!("{},b,c\n", if round % 2 == 0 { random.u32(..) } else { 1 });
            let wanted: Vec<u8> = (0..20_000).flat_map(|_| row(&mut random).into_bytes()).collect();
            let mut base = wanted.clone();
            for _ in 0..round % 6 {
                let at = [0, base.len(), random.usize(..base.len())][random.usize(..3)];
                let added = vec![b'x'; random.usize(..3000)];
                base.splice(at..base.len().min(at + random.usize(..300)), added);
            }
            let delta = encode(&wanted, &base).unwrap();
            assert!(delta.len() < 4000, "round {round}: {} bytes", delta.len());
            assert_eq!(decode(&delta, &base, wanted.len() as u64).unwrap(), wanted);
        }
    }

    #[test]
    fn unrelated_files_have_no_delta() {
        assert!(encode(&b"abc".repeat(10_000), &b"xyz".repeat(10_000)).is_none());
    }
}
