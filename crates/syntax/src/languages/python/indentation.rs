//! Python's rules of indentation, which its grammar does not enforce and edits often break.

use crate::outline::{Outline, SyntaxError};

const TAB_COLUMNS: usize = 8;

/// Only the first, since every later line would be judged against a wrong level.
pub fn first_error(text: &str, outline: &Outline) -> Option<SyntaxError> {
    let error = |offset, message: &str| Some(SyntaxError { offset, message: message.to_owned() });
    let (mut levels, mut brackets, mut last, mut start) = (vec![0], 0_usize, b' ', 0);
    for line in crate::masking::with_line_feeds(text).split_inclusive('\n') {
        let (content, offset) = (line.trim_start_matches([' ', '\t', '\x0c']), start);
        start += line.len();
        let goes_on = brackets > 0 || last == b'\\' || offset > 0 && outline.literals.contains(offset - 1);
        last = if last == b'\\' { b' ' } else { last };
        if !goes_on && (content.trim().is_empty() || content.starts_with('#')) {
            continue;
        }
        if !goes_on {
            let width = line[..line.len() - content.len()].bytes().fold(0, |width, byte| match byte {
                b'\t' => (width / TAB_COLUMNS + 1) * TAB_COLUMNS,
                b' ' => width + 1,
                _ => 0,
            });
            match (last == b':', Some(&width) > levels.last()) {
                (true, true) => levels.push(width),
                (true, false) => return error(offset, "expected an indented block"),
                (false, true) => return error(offset, "unexpected indent"),
                (false, false) => levels.retain(|level| *level <= width),
            }
            if levels.last() != Some(&width) {
                return error(offset, "the indentation matches no outer level");
            }
        }
        for (at, byte) in (offset..)
            .zip(line.bytes())
            .filter(|(at, byte)| !byte.is_ascii_whitespace() && !outline.comments.contains(*at))
        {
            last = if outline.literals.contains(at) { b'"' } else { byte };
            brackets =
                (brackets + usize::from(b"([{".contains(&last))).saturating_sub(usize::from(b")]}".contains(&last)));
        }
    }
    (last == b':').then(|| error(text.len(), "expected an indented block")).flatten()
}
