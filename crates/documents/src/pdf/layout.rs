//! Sets the glyphs of a PDF's page in words and lines. A table's cells keep their places, so an empty one shows as a gap.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::glyphs::{Glyph, PICTURE};
use super::right_to_left::{in_reading_order, is_mostly_right_to_left, is_right_to_left};

/// The width of a column of the text, in points.
const COLUMN_WIDTH: f64 = 5.0;
const MAX_COLUMN: usize = 300;
/// In ems: the gaps that part words and cells, and the widest even spacing that is still a word's.
const WORD_GAP: f64 = 0.15;

const CELL_GAP: f64 = 1.2;
const MAX_LETTER_SPACING: f64 = 0.6;
/// Accents that TeX draws by themselves over a letter, each with the character that joins one.
#[rustfmt::skip]
const ACCENTS: [(&str, char); 13] = [
    ("`", '\u{300}'), ("´", '\u{301}'), ("ˆ", '\u{302}'), ("˜", '\u{303}'), ("¯", '\u{304}'), ("˘", '\u{306}'), ("˙", '\u{307}'),
    ("¨", '\u{308}'), ("˚", '\u{30a}'), ("˝", '\u{30b}'), ("ˇ", '\u{30c}'), ("¸", '\u{327}'), ("˛", '\u{328}'),
];

/// A glyph, measured along its line and across it.
struct Piece {
    text: String,
    start: f64,
    end: f64,
    height: f64,
    size: f64,
    string: usize,
}

impl Piece {
    fn new(glyph: &Glyph, first: &Glyph) -> Self {
        let (start, height) =
            (first.direction.dot(glyph.origin.to_vec2()), first.direction.cross(glyph.origin.to_vec2()));
        Self {
            text: glyph.text.clone(),
            start,
            end: start + glyph.advance,
            height,
            size: glyph.size,
            string: glyph.string,
        }
    }

    fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }
}

/// Text with no wide gap in it, and where it starts.
type Cell = (f64, String);

fn is_on_one_line(last: &Glyph, next: &Glyph) -> bool {
    let step = next.origin - last.origin;
    let (gap, rise) = (last.direction.dot(step) - last.advance, last.direction.cross(step));
    let em = last.size.max(next.size);
    // A raised or lowered glyph is smaller, and near.
    let is_script = last.size.min(next.size) < em * 0.9 && (-em * 0.6..em).contains(&gap);
    last.direction.dot(next.direction) > 0.9 && rise.abs() <= em * if is_script { 0.75 } else { 0.5 }
}

pub fn lines(glyphs: &[Glyph]) -> Vec<String> {
    let rows: Vec<Vec<Cell>> = glyphs.chunk_by(is_on_one_line).map(cells).collect();
    let margin = rows.iter().filter(|cells| cells.len() > 1).map(|cells| cells[0].0).fold(f64::INFINITY, f64::min);
    let line = |cells: &Vec<Cell>| match &cells[..] {
        [(_, only)] => only.clone(),
        _ => cells.iter().fold(String::new(), |line, (start, text)| {
            let column = (((start - margin) / COLUMN_WIDTH).round() as usize).min(MAX_COLUMN);
            let line = if line.is_empty() { line } else { line + "  " };
            format!("{line:column$}{text}")
        }),
    };
    let mut lines: Vec<_> = rows.iter().map(line).filter(|line| !line.is_empty()).collect();
    // A scan may come in strips.
    lines.dedup_by(|next, kept| next == PICTURE && kept == PICTURE);
    lines
}

/// Joins each accent and vowel sign to the letter that it is drawn over.
fn attach_accents(pieces: Vec<Piece>) -> Vec<Piece> {
    let (mut kept, mut pieces) = (Vec::<Piece>::new(), pieces.into_iter().peekable());
    while let Some(piece) = pieces.next() {
        let middle = f64::midpoint(piece.start, piece.end);
        let is_under = |letter: &Piece| {
            letter.start < middle && middle < letter.end && letter.text.starts_with(char::is_alphabetic)
        };
        if let Some((_, accent)) = ACCENTS.iter().find(|(alone, _)| *alone == piece.text) {
            let letter =
                pieces.peek_mut().filter(|next| is_under(next)).or(kept.last_mut().filter(|last| is_under(last)));
            if let Some(letter) = letter {
                letter.text = letter.text.replace('ı', "i").chars().chain([*accent]).nfc().collect();
                continue;
            }
        } else if !piece.text.is_empty() && piece.text.chars().all(is_combining_mark) {
            // Drawn from the left, a right-to-left letter comes after its signs.
            let is_for = |next: &Piece| {
                next.text.starts_with(is_right_to_left) && (next.start - next.size * 0.1..next.end).contains(&middle)
            };
            if let Some(letter) = pieces.peek_mut().filter(|next| is_for(next)).or(kept.last_mut()) {
                letter.text += &piece.text;
                letter.end = letter.end.max(if piece.end > piece.start { piece.end } else { letter.end });
                continue;
            }
        }
        kept.push(piece);
    }
    kept
}

/// How far apart a string sets all of its letters, as a heading may.
fn letter_spacing(string: &[Piece]) -> f64 {
    let letters = string.windows(2).filter(|pair| !pair[0].is_blank() && !pair[1].is_blank());
    let mut gaps: Vec<_> = letters.map(|pair| pair[1].start - pair[0].end).collect();
    gaps.sort_by(f64::total_cmp);
    let is_word = string.iter().filter(|piece| piece.text.starts_with(char::is_alphabetic)).count() > 3;
    let usual = gaps.get(gaps.len() / 4).copied().unwrap_or(0.0);
    // Without spaces of its own, it may be a row of single letters.
    let widest = if string.iter().any(Piece::is_blank) { MAX_LETTER_SPACING } else { 0.21 };
    if is_word && usual < string[0].size * widest { usual.max(0.0) } else { 0.0 }
}

fn cells(glyphs: &[Glyph]) -> Vec<Cell> {
    let mut pieces = attach_accents(glyphs.iter().map(|glyph| Piece::new(glyph, &glyphs[0])).collect());
    if pieces.iter().any(|piece| piece.text.contains(is_right_to_left)) {
        pieces.sort_by(|one, other| one.start.total_cmp(&other.start));
    }
    let (mut cells, mut last, mut is_spaced) = (Vec::<(f64, Vec<String>)>::new(), None::<&Piece>, false);

    let line_spacing = letter_spacing(&pieces);
    for string in pieces.chunk_by(|one, next| one.string == next.string) {
        let widest = letter_spacing(string).max(line_spacing) + string[0].size * WORD_GAP;
        for piece in string {
            if piece.is_blank() {
                is_spaced |= !piece.text.is_empty();
                continue;
            }
            let joint = last.and_then(|last| joint(last, piece, widest, std::mem::take(&mut is_spaced)));
            match joint.zip(cells.last_mut()) {
                Some(("", (_, texts))) => texts.push(piece.text.clone()),
                Some((joint, (_, texts))) => texts.extend([joint.to_owned(), piece.text.clone()]),
                None => cells.push((piece.start, vec![piece.text.clone()])),
            }
            (last, is_spaced) = (Some(piece), false);
        }
    }
    let mut cells: Vec<_> = cells.iter().map(|(start, texts)| (*start, in_reading_order(texts))).collect();
    cells.sort_by(|one, other| one.0.total_cmp(&other.0));
    if is_mostly_right_to_left(cells.iter().map(|(_, text)| &**text)) {
        cells.reverse();
        cells.iter_mut().for_each(|(start, _)| *start = f64::NAN);
    }
    cells
}

/// What stands between two glyphs of a line. `None` if they are in different cells. `widest` is the widest gap inside a word.
fn joint(last: &Piece, next: &Piece, widest: f64, is_spaced: bool) -> Option<&'static str> {
    let (gap, em) = (next.start - last.end, last.size.max(next.size));
    let (rise, is_smaller) = (next.height - last.height, next.size < last.size * 0.85);
    let is_larger = last.size < next.size * 0.85;
    let are_digits =
        last.text.ends_with(|it: char| it.is_ascii_digit()) && next.text.starts_with(|it: char| it.is_ascii_digit());
    match () {
        _ if gap > em * CELL_GAP || next.end < last.start - em * 0.2 || gap < -em * 1.5 => None,
        // A space that the next letter is drawn over is not seen.
        _ if is_spaced && gap.abs() > em * 0.01 => Some(" "),
        _ if gap > widest => Some(" "),
        _ if is_smaller && rise > last.size * 0.2 => Some("^"),
        // Without these, a lowered digit or the one after a raised digit would join the number beside it.
        _ if are_digits && is_smaller && rise < -last.size * 0.1 => Some("_"),
        _ if are_digits && is_larger && rise.abs() > next.size * 0.1 => Some(" "),
        _ => Some(""),
    }
}
