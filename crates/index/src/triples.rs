//! Which runs of three bytes are rare enough to be worth bits in a filter. A common one rules out no file, and a search
//! for it soon has a page of matches. `scripts/common-triples.py` makes the list.

use std::sync::LazyLock;

/// The signs by which the list writes the classes of bytes.
const SIGNS: &[u8] = b"abcdefghijklmnopqrstuvwxyz0_~.^";
const BITS_OF_A_TRIPLE: u32 = 4;

const fn class_of(byte: u8) -> u8 {
    match byte {
        b'a'..=b'z' | b'A'..=b'Z' => (byte | 0x20) - b'a',
        b'0'..=b'9' => 26,
        b'_' => 27,
        ..=b' ' => 28,
        0x80.. => 30,
        _ => 29,
    }
}

static CLASSES: [u8; 256] = {
    let (mut classes, mut byte) = ([0; 256], 0);
    while byte < classes.len() {
        classes[byte] = class_of(byte as u8);
        byte += 1;
    }
    classes
};

static IS_COMMON: LazyLock<Box<[bool; 1 << 15]>> = LazyLock::new(|| {
    let mut is_common = Box::new([false; 1 << 15]);
    for triple in include_str!("common_triples.txt").split_whitespace() {
        let class = |sign: u8| SIGNS.iter().position(|it| *it == sign).unwrap_or(0);
        is_common[triple.bytes().fold(0, |index, sign| index << 5 | class(sign))] = true;
    }
    is_common
});

/// Gives `set` the bits of each rare triple in `text`, in any letter case.
pub fn each_bit(text: &[u8], mut set: impl FnMut(u32)) {
    let (is_common, mut classes, mut bytes) = (&**IS_COMMON, 0_usize, 0_u32);
    for (at, &byte) in text.iter().enumerate() {
        classes = (classes << 5 | usize::from(CLASSES[usize::from(byte)])) & 0x7fff;
        bytes = bytes << 8 | u32::from(byte | 0x20);
        if !is_common[classes] && at >= 2 {
            let hash = u64::from(bytes << 8).wrapping_mul(0xd6e8_feb8_6659_fd93);
            let hash = (hash ^ hash >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            // All in one slot, as a word's are.
            (0..BITS_OF_A_TRIPLE)
                .for_each(|index| set(((hash >> 44) as u32) << 6 | (hash >> (20 + 6 * index)) as u32 & 63));
        }
    }
}
