//! A Bloom filter of one file's words, its runs of four bytes and its rare runs of three, in any case.
//! It can say "not here" for certain.

use std::borrow::Cow;
use std::ops::ControlFlow;
use std::path::Path;

use base::text::literals::{Required, with_ascii_look_alikes};
use base::text::words::{Needle, is_word_byte};
use store::fs::chunks::{self, ChunkReader};
use store::fs::read::MAX_PARSED_BYTES;
use store::fs::stamps::ChangeStamp;
use syntax::language::Language;
use xxhash_rust::xxh3::xxh3_64;

use super::triples;

const MAX_FILE_BYTES: u64 = 256 << 20;
/// In slots of 64 bits.
const MIN_SLOTS: usize = 8;
const MAX_SLOTS: usize = 1 << 15;
/// The share of bits, in percent, that may be set. A large file costs more to read in vain.
const MAX_FILL: usize = 50;
const MAX_FILL_OF_LARGE: usize = 38;
const LARGE_FILE_BYTES: u64 = 64 << 10;
/// More of a long text's runs would rule out little more.
const MAX_RUNS_ASKED: usize = 20;
/// A word this long has runs enough to rule out most files by those.
const LONG_WORD_BYTES: usize = 8;

/// Bits that must be set. Each is a hash, of which a filter takes as many low bits as its size needs.
pub type Bits = Required<u32>;

fn run_bit(run: &[u8; 4]) -> u32 {
    // The mask folds case, and some punctuation with it.
    (u64::from(u32::from_le_bytes(*run) | 0x2020_2020).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 36) as u32
}

/// All in one slot, so that setting them is one memory access. Numbers have none: there are too many of them.
fn word_bits(word: &[u8]) -> impl Iterator<Item = u32> {
    let is_number = word.first().is_none_or(u8::is_ascii_digit);
    let (hash, count) = (
        xxh3_64(word),
        if is_number {
            0
        } else if word.len() < LONG_WORD_BYTES {
            4
        } else {
            2
        },
    );
    (0..count).map(move |index| (hash as u32) << 6 | (hash >> (40 + 6 * index)) as u32 & 63)
}

pub fn bits_for_text(text: &[u8]) -> Bits {
    let text = with_ascii_look_alikes(text);
    let step = text.len().div_ceil(MAX_RUNS_ASKED).max(1);
    let mut bits: Vec<_> = text.array_windows().step_by(step).map(|run| Required::Part(run_bit(run))).collect();
    if text.len() < LONG_WORD_BYTES {
        triples::each_bit(&text, |bit| bits.push(Required::Part(bit)));
    }
    Required::All(bits)
}

pub fn bits_for_needle(needle: &Needle) -> Bits {
    let word = needle.word().into_iter().flat_map(word_bits).map(Required::Part);
    Required::All(word.chain([bits_for_text(needle.bytes())]).collect())
}

pub struct Filter {
    /// A power of two of them.
    pub slots: Box<[u64]>,
    pub stamp: ChangeStamp,
    /// False if the file was too fresh for its stamp to prove anything.
    pub is_settled: bool,
}

#[derive(Default)]
pub struct Scratch {
    reader: ChunkReader,
    slots: Vec<u64>,
}

/// One bit for each of 64 bytes, set where it is part of a word. Written so that it vectorises.
fn word_mask(block: &[u8; 64]) -> u64 {
    let flags: [u8; 64] = std::array::from_fn(|index| u8::from(is_word_byte(block[index])));
    let pack = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |mask, eight| mask << 8 | pack(eight))
}

pub fn each_word<'a>(text: &'a [u8], mut visit: impl FnMut(&'a [u8])) {
    let (blocks, rest) = text.as_chunks::<64>();
    let mut last = [0; 64];
    last[..rest.len()].copy_from_slice(rest);
    let (mut start, mut previous) = (None, 0);
    for (index, block) in blocks.iter().chain([&last]).enumerate() {
        let mask = word_mask(block);
        let mut edges = mask ^ (mask << 1 | previous >> 63);
        while edges != 0 {
            let at = index * 64 + edges.trailing_zeros() as usize;
            match start.take() {
                Some(start) => visit(&text[start..at]),
                None => start = Some(at),
            }
            edges &= edges - 1;
        }
        previous = mask;
    }
}

fn add(slots: &mut [u64], text: &[u8]) {
    let last = slots.len() - 1;
    let mut set = |bit: u32| slots[bit as usize >> 6 & last] |= 1 << (bit & 63);
    each_word(text, |word| word_bits(word).for_each(&mut set));
    let folded = if text.is_ascii() { Cow::Borrowed(text) } else { with_ascii_look_alikes(text) };
    folded.array_windows().for_each(|run| set(run_bit(run)));
    triples::each_bit(&folded, set);
}

/// The bytes of a file that reads as binary, if it is named as source and is text but for its NULs.
pub fn source_with_nul(path: &Path, length: u64) -> Option<Vec<u8>> {
    Language::for_path(path).filter(|language| language.is_code() && length <= MAX_PARSED_BYTES)?;
    std::fs::read(path).ok().filter(|bytes| str::from_utf8(bytes).is_ok())
}

impl Filter {
    /// A binary file's is empty. A document's is full, since every search must at least count it.
    pub fn read(path: &Path, Scratch { reader, slots }: &mut Scratch) -> Option<Self> {
        let file = chunks::open(path).ok().filter(|file| file.length <= MAX_FILE_BYTES)?;
        let stamp = file.stamp()?;
        let (is_settled, mut is_utf8) = (stamp.is_settled(), true);
        if documents::is_named_as_one(path) || documents::is_named_as_unread(path) {
            return Some(Self { slots: [u64::MAX; MIN_SLOTS].into(), stamp, is_settled });
        }
        // Roomy enough for any text; then halved for as long as it stays sparse, which spares counting what is in it.
        slots.clear();
        slots.resize((stamp.length as usize / 32).clamp(MIN_SLOTS, MAX_SLOTS).next_power_of_two(), 0);
        let mut add_chunk = |chunk: &[u8]| {
            add(slots, chunk);
            ControlFlow::Continue(())
        };
        let is_text = reader
            .read(file, true, |chunk| {
                is_utf8 &= str::from_utf8(chunk).is_ok();
                add_chunk(chunk)
            })
            .ok()?;
        if !is_text && let Some(bytes) = source_with_nul(path, stamp.length) {
            let _ = add_chunk(&bytes);
        }
        // Some searches decode a legacy encoding, and some take its bytes as they are.
        if !is_utf8 {
            reader.read(chunks::open(path).ok()?, false, add_chunk).ok()?;
        }
        let max_fill = if stamp.length < LARGE_FILE_BYTES { MAX_FILL } else { MAX_FILL_OF_LARGE };
        while slots.len() > MIN_SLOTS {
            let half = slots.len() / 2;
            let (low, high) = slots.split_at_mut(half);
            let set: usize = low.iter().zip(&*high).map(|(low, high)| (low | high).count_ones() as usize).sum();
            if set * 100 > half * 64 * max_fill {
                break;
            }
            low.iter_mut().zip(high).for_each(|(low, high)| *low |= *high);
            slots.truncate(half);
        }
        Some(Self { slots: slots.as_slice().into(), stamp, is_settled })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_split_as_a_plain_scan_would() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let text: Vec<u8> = (0..random.usize(..300)).map(|_| b"ab_9 .\xc3\n"[random.usize(..8)]).collect();
            let mut words = vec![];
            each_word(&text, |word| words.push(word.to_vec()));
            assert_eq!(
                words,
                text.split(|&byte| !is_word_byte(byte)).filter(|word| !word.is_empty()).collect::<Vec<_>>()
            );
        }
    }
}
