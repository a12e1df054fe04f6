//! Explains a search text that matched nowhere. Similarity only ever shows; it never writes.

use std::collections::HashMap;

use base::text::lines::Lines;
use base::text::reply::{prefix, shorten, shorten_around};

const MAX_SHOWN_LINES: usize = 20;
const MAX_COMPARED_CHARACTERS: usize = 2000;
const CANDIDATES: usize = 12;
const MIN_SIMILARITY: f64 = 0.45;

/// The pairs of adjacent bytes in a line, hashed into a few words: enough to rank a million lines quickly.
fn sketch(line: &str) -> [u64; 8] {
    let mut bits = [0; 8];
    for pair in line.trim().as_bytes().windows(2).take(200) {
        let bit = (usize::from(pair[0]) * 67 + usize::from(pair[1])) % 512;
        bits[bit / 64] |= 1 << (bit % 64);
    }
    bits
}

fn overlap(left: &[u64; 8], right: &[u64; 8]) -> u32 {
    let count = |join: fn(u64, u64) -> u64| {
        left.iter().zip(right).map(|(left, right)| join(*left, *right).count_ones()).sum::<u32>()
    };
    count(|left, right| left & right) * 1000 / count(|left, right| left | right).max(1)
}

/// The first line of the stretch that is most like `wanted`.
fn nearest(lines: &Lines, wanted: &[&str]) -> Option<usize> {
    let positions: HashMap<&str, usize> = wanted
        .iter()
        .enumerate()
        .map(|(index, line)| (line.trim(), index))
        .filter(|(line, _)| line.len() > 3)
        .collect();
    let (anchor, longest) = wanted.iter().enumerate().max_by_key(|(_, line)| line.trim().len())?;
    let anchor_sketch = sketch(longest);
    let mut scores = vec![0; lines.count() + 1];
    for (number, line) in (1usize..).zip(lines.range(1, lines.count())) {
        scores[number.saturating_sub(anchor).max(1)] += overlap(&anchor_sketch, &sketch(line));
        if let Some(index) = positions.get(line.trim()) {
            scores[number.saturating_sub(*index).max(1)] += 1000;
        }
    }
    let mut starts: Vec<usize> = (1..=lines.count()).collect();
    if starts.len() > CANDIDATES {
        starts.select_nth_unstable_by_key(CANDIDATES, |&start| (std::cmp::Reverse(scores[start]), start));
    }
    let sample = |lines: &mut dyn Iterator<Item = &str>| {
        lines.take(200).map(|line| prefix(line, MAX_COMPARED_CHARACTERS)).collect::<String>()
    };
    let goal = sample(&mut wanted.iter().copied());
    let similarity =
        |start: usize| strsim::sorensen_dice(&goal, &sample(&mut lines.range(start, start + wanted.len() - 1)));
    let scored = starts.into_iter().take(CANDIDATES).map(|start| (similarity(start), std::cmp::Reverse(start)));
    let (score, start) = scored.max_by(|left, right| left.0.total_cmp(&right.0).then(left.1.cmp(&right.1)))?;
    (score >= MIN_SIMILARITY).then_some(start.0)
}

/// Tabs, and characters that cannot be told by eye, spelled out.
fn visible(line: &str, focus: usize) -> String {
    let spell = |character: char| match character {
        '\t' => "\\t".to_owned(),
        ' '..='~' | '…' => character.to_string(),
        _ if character.is_alphanumeric() && character > '\u{52f}' => character.to_string(),
        _ => format!("\\u{{{:x}}}", u32::from(character)),
    };
    format!("\"{}\"", shorten_around(line, focus.min(line.len()), 160).chars().map(spell).collect::<String>())
}

/// The nearest lines as they are in the file, and their first difference from `old_text`.
pub fn explain(lines: &Lines, old_text: &str) -> String {
    let wanted: Vec<&str> = old_text.lines().collect();
    let Some(first) = nearest(lines, &wanted) else {
        return "--- Nothing in the file is close. Read it again, and copy the text exactly.".to_owned();
    };
    let last = (first + wanted.len() - 1).min(lines.count());
    let pairs = || (first..=last).map(|number| (number, wanted[number - first], lines.line(number)));
    let differs =
        pairs().find(|(_, sent, line)| !line.contains(sent.trim()) || sent.trim().is_empty() != line.trim().is_empty());
    let differs = differs.or_else(|| pairs().skip(1).find(|(_, sent, line)| sent != line));
    let from = differs.map_or(first, |(number, ..)| number.saturating_sub(MAX_SHOWN_LINES / 2).max(first));
    let to = last.min(from + MAX_SHOWN_LINES - 1);
    let mut rows = vec![format!("--- The nearest text, lines {from}-{to}:")];
    rows.extend(lines.range(from, to).map(|line| shorten(line, 300).into_owned()));
    if let Some((number, sent, line)) = differs {
        let focus = sent.bytes().zip(line.bytes()).take_while(|(left, right)| left == right).count();
        rows.push(format!("--- Line {number} is {}\n--- but you sent {}", visible(line, focus), visible(sent, focus)));
    }
    rows.join("\n")
}
