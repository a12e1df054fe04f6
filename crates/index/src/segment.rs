//! The filters of a batch of files, stored bit-sliced: a row holds one bit of every filter of one size, so a query reads
//! a few short rows from the disk and the rest never enters memory.

use std::fs::File;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use base::text::literals::Required;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::cache::Cache;
use super::filter::{Bits, Filter};

/// Each has a checksum, which is checked at every read.
const BLOCK_BYTES: usize = 1024;

/// The filters of one size.
#[derive(Serialize, Deserialize)]
struct Matrix {
    /// A power of two.
    rows: usize,
    /// In bytes, each of which has a bit of eight files.
    width: usize,
    start: usize,
}

enum Storage {
    Disk(File),
    Memory(Vec<u8>),
}

#[derive(Serialize, Deserialize)]
pub struct Segment {
    /// Of its file in the cache.
    pub name: String,
    pub files: usize,
    matrices: Vec<Matrix>,
    checksums: Vec<u32>,
    #[serde(skip)]
    storage: OnceLock<Storage>,
    #[serde(skip)]
    is_damaged: AtomicBool,
}

/// One bit for each file of a segment, by its column.
pub struct Columns(Vec<u8>);

impl Columns {
    pub fn has(&self, column: u32) -> bool {
        self.0.get(column as usize / 8).is_none_or(|byte| byte >> (column % 8) & 1 == 1)
    }
}

/// Turns eight bytes about their diagonal, as a square of bits.
fn transposed(mut square: u64) -> u64 {
    for (shift, mask) in [(7, 0x00aa_00aa_00aa_00aa), (14, 0x0000_cccc_0000_cccc), (28, 0x0000_0000_f0f0_f0f0)] {
        let swapped = (square ^ square >> shift) & mask;
        square ^= swapped ^ swapped << shift;
    }
    square
}

fn slice_bits(filters: &[&Filter], matrix: &Matrix, rows: &mut [u8]) {
    for (slot, rows) in rows.chunks_exact_mut(matrix.width * 64).enumerate() {
        for (group, eight) in filters.chunks(8).enumerate() {
            let slots: [[u8; 8]; 8] =
                std::array::from_fn(|file| eight.get(file).map_or(0, |it| it.slots[slot]).to_le_bytes());
            for byte in 0..8 {
                let square = transposed(u64::from_le_bytes(slots.map(|slot| slot[byte])));
                for (bit, files) in square.to_le_bytes().into_iter().enumerate() {
                    rows[(byte * 8 + bit) * matrix.width + group] = files;
                }
            }
        }
    }
}

impl Segment {
    /// Returns each filter's column too. It stays in memory unless a `cache` takes it, under a name with this prefix.
    pub fn new(filters: &[&Filter], cache: Option<&Cache>, prefix: &str) -> (Self, Vec<u32>) {
        let mut order: Vec<_> = (0..filters.len()).collect();
        order.sort_by_key(|&index| filters[index].slots.len());
        let (mut matrices, mut columns, mut first_column) = (vec![], vec![0; filters.len()], 0);
        let mut bytes = Vec::with_capacity(filters.iter().map(|it| size_of_val(&*it.slots)).sum::<usize>() * 5 / 4);
        for alike in order.chunk_by(|&one, &other| filters[one].slots.len() == filters[other].slots.len()) {
            let matrix =
                Matrix { rows: filters[alike[0]].slots.len() * 64, width: alike.len().div_ceil(8), start: bytes.len() };
            bytes.resize(matrix.start + matrix.rows * matrix.width, 0);
            slice_bits(
                &alike.iter().map(|&index| filters[index]).collect::<Vec<_>>(),
                &matrix,
                &mut bytes[matrix.start..],
            );
            alike.iter().zip(first_column..).for_each(|(&index, column)| columns[index] = column);
            first_column += matrix.width as u32 * 8;
            matrices.push(matrix);
        }
        bytes.resize(bytes.len().next_multiple_of(BLOCK_BYTES), 0);
        let name = format!("{prefix}{:016x}", xxh3_64(&bytes));
        let checksums = bytes.chunks(BLOCK_BYTES).map(|block| xxh3_64(block) as u32).collect();
        let file = cache.filter(|cache| cache.write(&name, &bytes)).and_then(|cache| cache.open(&name));
        let storage = file.map_or(Storage::Memory(bytes), Storage::Disk).into();
        (Self { name, files: filters.len(), matrices, checksums, storage, is_damaged: false.into() }, columns)
    }

    /// For one that was loaded with its listing.
    pub fn open(&self, cache: &Cache) {
        match cache.open(&self.name) {
            Some(file) => drop(self.storage.set(Storage::Disk(file))),
            None => self.is_damaged.store(true, Ordering::Relaxed),
        }
    }

    pub fn is_damaged(&self) -> bool {
        self.is_damaged.load(Ordering::Relaxed)
    }

    pub fn bytes(&self) -> usize {
        self.checksums.len() * BLOCK_BYTES
    }

    pub fn bytes_in_memory(&self) -> usize {
        if matches!(self.storage.get(), Some(Storage::Memory(_))) { self.bytes() } else { 0 }
    }

    /// The files that have the bits. `None` if it turns out to be damaged.
    pub fn matching(&self, bits: &Bits) -> Option<Columns> {
        let (mut columns, mut buffer) = (vec![], vec![]);
        for matrix in &self.matrices {
            let mut files = vec![u8::MAX; matrix.width];
            if self.is_damaged() || self.narrow(&mut files, bits, matrix, &mut buffer).is_none() {
                self.is_damaged.store(true, Ordering::Relaxed);
                return None;
            }
            columns.extend(files);
        }
        Some(Columns(columns))
    }

    fn narrow(&self, files: &mut [u8], bits: &Bits, matrix: &Matrix, buffer: &mut Vec<u8>) -> Option<()> {
        match bits {
            _ if files.iter().all(|byte| *byte == 0) => {}
            Required::Part(bit) => {
                let start = matrix.start + (*bit as usize & (matrix.rows - 1)) * matrix.width;
                files
                    .iter_mut()
                    .zip(self.read(start..start + matrix.width, buffer)?)
                    .for_each(|(kept, row)| *kept &= row);
            }
            Required::All(all) => all.iter().try_for_each(|each| self.narrow(files, each, matrix, buffer))?,
            Required::Any(any) => {
                let before = files.to_vec();
                files.fill(0);
                for each in any {
                    let mut own = before.clone();
                    self.narrow(&mut own, each, matrix, buffer)?;
                    files.iter_mut().zip(own).for_each(|(kept, own)| *kept |= own);
                }
            }
        }
        Some(())
    }

    fn read<'a>(&'a self, range: Range<usize>, buffer: &'a mut Vec<u8>) -> Option<&'a [u8]> {
        let file = match self.storage.get()? {
            Storage::Memory(bytes) => return bytes.get(range),
            Storage::Disk(file) => file,
        };
        let blocks = range.start / BLOCK_BYTES..range.end.div_ceil(BLOCK_BYTES);
        let start = blocks.start * BLOCK_BYTES;
        buffer.resize(blocks.len() * BLOCK_BYTES, 0);
        #[cfg(unix)]
        std::os::unix::fs::FileExt::read_at(file, buffer, start as u64).ok()?;
        #[cfg(windows)]
        std::os::windows::fs::FileExt::seek_read(file, buffer, start as u64).ok()?;
        let sums = buffer.chunks(BLOCK_BYTES).map(|block| xxh3_64(block) as u32);
        sums.eq(self.checksums.get(blocks)?.iter().copied()).then(|| &buffer[range.start - start..range.end - start])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::filter::Scratch;

    #[test]
    fn a_column_has_exactly_its_filters_bits() {
        let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(3));
        let mut filter = |_| {
            let text: String = (0..random.usize(..900)).map(|_| random.alphabetic()).collect();
            std::fs::write(folder.path().join("file"), text).unwrap();
            Filter::read(&folder.path().join("file"), &mut Scratch::default()).unwrap()
        };
        let filters: Vec<_> = (0..45).map(&mut filter).collect();
        let cache = Cache::new(folder.path().join("cache"), true, 1 << 20);
        let (segment, columns) = Segment::new(&filters.iter().collect::<Vec<_>>(), Some(&cache), "");
        for bit in 0..5000 {
            let found = segment.matching(&Required::Part(bit)).unwrap();
            for (filter, column) in filters.iter().zip(&columns) {
                assert_eq!(
                    found.has(*column),
                    filter.slots[bit as usize / 64 % filter.slots.len()] >> (bit % 64) & 1 == 1
                );
            }
        }
    }
}
