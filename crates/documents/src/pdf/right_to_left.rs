//! Puts Hebrew and Arabic back in the order in which they were typed. A page has only the order in which they are seen.

use unicode_bidi::{BidiClass, BidiInfo, Level, bidi_class};

const BRACKETS: [(char, char); 4] = [('(', ')'), ('[', ']'), ('{', '}'), ('«', '»')];

pub fn is_right_to_left(character: char) -> bool {
    !character.is_ascii() && matches!(bidi_class(character), BidiClass::R | BidiClass::AL)
}

pub fn is_mostly_right_to_left<'a>(pieces: impl Iterator<Item = &'a str>) -> bool {
    let lean = |it: char| if is_right_to_left(it) { 2 } else { -i32::from(it.is_alphabetic()) };
    pieces.flat_map(str::chars).map(lean).sum::<i32>() > 0
}

/// `pieces` go from left to right. Each is a glyph's text, whose own letters are in order already.
pub fn in_reading_order(pieces: &[String]) -> String {
    if !pieces.iter().flat_map(|piece| piece.chars()).any(is_right_to_left) {
        return pieces.concat();
    }
    // Read from its right end, a right-to-left line gives each number and sign the neighbours that it was typed with.
    let is_from_right = is_mostly_right_to_left(pieces.iter().map(String::as_str));
    let mut pieces: Vec<_> = pieces.iter().collect();
    if is_from_right {
        pieces.reverse();
    }
    let stand_ins: String = pieces
        .iter()
        .map(|piece| piece.chars().find(|it| is_right_to_left(*it)).or(piece.chars().next()).unwrap_or(' '))
        .collect();
    let info = BidiInfo::new(&stand_ins, Some(if is_from_right { Level::rtl() } else { Level::ltr() }));
    let levels: Vec<_> = stand_ins.char_indices().map(|(at, _)| info.levels[at]).collect();
    let mut order = BidiInfo::reorder_visual(&levels);
    if is_from_right {
        order.reverse();
    }
    // Some programs give a mirrored bracket the character of its shape.
    let bracket = |index: &usize| {
        let character = pieces[*index].chars().next().filter(|_| levels[*index].is_rtl())?;
        BRACKETS.iter().find_map(|&(open, close)| match character {
            _ if character == open => Some((false, close)),
            _ => (character == close).then_some((true, open)),
        })
    };
    let is_mirrored = order.iter().find_map(bracket).is_some_and(|(closes, _)| closes);
    let text = |index: &usize| {
        bracket(index).filter(|_| is_mirrored).map_or(pieces[*index].clone(), |(_, other)| other.into())
    };
    order.iter().map(text).collect()
}
