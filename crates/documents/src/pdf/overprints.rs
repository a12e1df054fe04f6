//! Drops text that is drawn a second time, to make it bold or to give it a shadow.

use std::collections::HashMap;

use hayro::kurbo::Point;

use super::glyphs::Glyph;

/// In ems: how near a repeat is to the first glyph, and how near the letters of a word are to each other.
const REACH: f64 = 0.1;
const WORD_GAP: f64 = 0.15;
const MAX_ECHO: usize = 12;
const CELL_POINTS: f64 = 8.0;
/// Of the glyphs in one cell of the grid, so many of the latest are compared.
const MAX_COMPARED: usize = 64;

fn repeats(earlier: &Glyph, glyph: &Glyph) -> bool {
    if earlier.text != glyph.text {
        return false;
    }
    let (distance, reach) = (earlier.origin.distance(glyph.origin), glyph.size * REACH);
    // In a font with no widths, all the letters of one string are in one place.
    let is_neighbour = earlier.string == glyph.string && distance >= glyph.advance / 2.0;
    distance < reach && (earlier.size - glyph.size).abs() < reach && !is_neighbour
}

fn are_in_one_word(last: &Glyph, next: &Glyph) -> bool {
    let gap = next.origin.distance(last.origin + last.direction * last.advance);
    gap < last.size * WORD_GAP && last.text != " " && next.text != " "
}

fn cell(at: Point) -> (i32, i32) {
    ((at.x / CELL_POINTS).floor() as i32, (at.y / CELL_POINTS).floor() as i32)
}

/// A glyph goes if it repeats one just before, or if its whole string or word is a repeat. Where one cell's text runs under
/// the next, single letters of both meet by chance.
pub fn without_overprints(glyphs: Vec<Glyph>) -> Vec<Glyph> {
    let glyphs = without_repeated(&glyphs, |one, next| one.string == next.string, 2);
    without_repeated(&without_echoes(&glyphs), are_in_one_word, 1)
}

/// Without the stretches that repeat the glyphs just before them.
fn without_echoes(mut rest: &[Glyph]) -> Vec<Glyph> {
    let mut kept = Vec::<Glyph>::new();
    while let Some(first) = rest.first() {
        let is_echo = |length: &usize| {
            kept[kept.len() - length..].iter().zip(rest).all(|(earlier, glyph)| repeats(earlier, glyph))
        };
        let echo = (1..=MAX_ECHO.min(kept.len()).min(rest.len())).find(is_echo);
        if echo.is_none() {
            kept.push(first.clone());
        }
        rest = &rest[echo.unwrap_or(1)..];
    }
    kept
}

/// Without the stretches of at least `shortest` glyphs that are all repeats.
fn without_repeated(glyphs: &[Glyph], are_together: fn(&Glyph, &Glyph) -> bool, shortest: usize) -> Vec<Glyph> {
    let (mut kept, mut grid) = (Vec::<Glyph>::new(), HashMap::<_, Vec<usize>>::new());
    for stretch in glyphs.chunk_by(are_together) {
        let is_repeat = |glyph: &Glyph| {
            let reach = (glyph.size * REACH).min(CELL_POINTS);
            let ((left, low), (right, high)) =
                (cell(glyph.origin - (reach, reach)), cell(glyph.origin + (reach, reach)));
            let near = (left..=right).flat_map(|x| (low..=high).map(move |y| (x, y))).filter_map(|at| grid.get(&at));
            near.flat_map(|indexes| indexes.iter().rev().take(MAX_COMPARED)).any(|index| repeats(&kept[*index], glyph))
        };
        if stretch.len() < shortest || !stretch.iter().all(is_repeat) {
            for glyph in stretch {
                grid.entry(cell(glyph.origin)).or_default().push(kept.len());
                kept.push(glyph.clone());
            }
        }
    }
    kept
}
