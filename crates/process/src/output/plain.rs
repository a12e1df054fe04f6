//! Renders output that goes to a pipe. There is no screen, but programs still colour it and redraw lines.

use vte::{Params, Parser, Perform};

use super::log::{Log, MAX_LINE_BYTES};

/// How far up a command can move its cursor.
const MAX_REDRAWN_LINES: usize = 200;

#[derive(Default)]
pub struct Plain {
    parser: Parser,
    lines: Lines,
    /// The parser may be inside an escape sequence or a character.
    is_mid_sequence: bool,
}

#[derive(Default)]
struct Lines {
    current: String,
    /// The cursor, as a byte of `current`.
    column: usize,
    /// Lines under the cursor, the nearest last.
    below: Vec<String>,
}

impl Plain {
    pub fn feed(&mut self, bytes: &[u8], log: &mut Log) {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            let content = piece.strip_suffix(b"\n").unwrap_or(piece);
            // Most output is plain, and the parser takes it a character at a time.
            let has_controls = content.iter().fold(false, |found, &byte| found | (byte < b' ' && byte != b'\t'));
            let mut writer = Writer { lines: &mut self.lines, log };
            match str::from_utf8(content).ok().filter(|_| !has_controls && !self.is_mid_sequence) {
                Some(text) => writer.write(text),
                None => {
                    self.parser.advance(&mut writer, content);
                    self.is_mid_sequence = true;
                }
            }
            if content.len() < piece.len() {
                // No sequence runs past a line, or one stray ESC could swallow all that follows.
                if std::mem::take(&mut self.is_mid_sequence) {
                    self.parser.advance(&mut writer, b"\x18");
                }
                writer.line_feed();
            }
        }
    }

    pub fn live(&self) -> Vec<String> {
        std::iter::once(&self.lines.current).chain(self.lines.below.iter().rev()).cloned().collect()
    }
}

struct Writer<'a> {
    lines: &'a mut Lines,
    log: &'a mut Log,
}

impl Writer<'_> {
    fn write(&mut self, mut text: &str) {
        while !text.is_empty() {
            let Lines { current, column, .. } = self.lines;
            let (part, rest) = text.split_at(text.floor_char_boundary(MAX_LINE_BYTES.saturating_sub(*column)));
            let covered = if *column == current.len() {
                0
            } else {
                current[*column..].chars().take(part.chars().count()).map(char::len_utf8).sum()
            };
            current.replace_range(*column..*column + covered, part);
            (*column, text) = (*column + part.len(), rest);
            if !text.is_empty() {
                self.line_feed();
            }
        }
    }

    fn line_feed(&mut self) {
        let Lines { current, column, below } = self.lines;
        self.log.push(current);
        *column = 0;
        match below.pop() {
            Some(next) => *current = next,
            None => current.clear(),
        }
    }

    fn move_to(&mut self, character: usize) {
        let Lines { current, column, .. } = self.lines;
        let padding = character.min(MAX_LINE_BYTES).saturating_sub(current.chars().count());
        current.extend(std::iter::repeat_n(' ', padding));
        *column = current.char_indices().nth(character).map_or(current.len(), |(at, _)| at);
    }

    fn character(&self) -> usize {
        self.lines.current[..self.lines.column].chars().count()
    }
}

impl Perform for Writer<'_> {
    fn print(&mut self, character: char) {
        self.write(character.encode_utf8(&mut [0; 4]));
    }

    fn execute(&mut self, byte: u8) {
        match byte {
            b'\r' => self.lines.column = 0,
            b'\t' => self.write("\t"),
            0x08 => self.lines.column = self.lines.current.floor_char_boundary(self.lines.column.saturating_sub(1)),
            // As `find -print0` writes: dropping it would run the names together.
            0 => self.write("␀"),
            _ => {}
        }
    }

    fn csi_dispatch(&mut self, parameters: &Params, _: &[u8], _: bool, action: char) {
        let first =
            parameters.iter().next().and_then(|parameter| parameter.first()).map_or(0, |&value| usize::from(value));
        let count = first.max(1);
        match action {
            'K' | 'J' if first == 0 => {
                self.lines.current.truncate(self.lines.column);
                self.lines.below.retain(|_| action == 'K');
            }
            'K' => {
                let rest = if first == 1 { self.lines.current.split_off(self.lines.column) } else { String::new() };
                (self.lines.current, self.lines.column) = (rest, 0);
            }
            'G' => self.move_to(count - 1),
            'C' => self.move_to(self.character() + count),
            'D' => self.move_to(self.character().saturating_sub(count)),
            'A' | 'F' => {
                for _ in 0..count.min(MAX_REDRAWN_LINES - self.lines.below.len()) {
                    let Some(above) = self.log.pop() else { break };
                    self.lines.below.push(std::mem::replace(&mut self.lines.current, above));
                }
                self.lines.column = 0;
            }
            'B' | 'E' => (0..count.min(self.lines.below.len())).for_each(|_| self.line_feed()),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::Output;
    use super::*;

    fn render(chunks: &[&[u8]]) -> String {
        let mut output = Output::new(Log::new(Default::default()), false);
        chunks.iter().for_each(|chunk| _ = output.feed(chunk));
        output.finish();
        output.log.with("").lines_from(1).map(|(_, line)| line).collect::<Vec<_>>().join("|")
    }

    #[test]
    fn renders_as_a_terminal_would() {
        assert_eq!(render(&[b"a\tb\r\n\nc"]), "a\tb||c");
        assert_eq!(render(&[b"long line\rshort\x1b[K\n1%\r\x1b[1;32m100%\x1b[0m\n"]), "short|100%");
        assert_eq!(render(&["ééé\rx\x08y\n".as_bytes()]), "yéé");
        assert_eq!(render(&[b"one 1\ntwo 1\n\x1b[2A\x1b[2Kone 2\n\x1b[2Ktwo 2\nend"]), "one 2|two 2|end");
        assert_eq!(render(&[b"\x1b]0;title\x07a\x1b]never closed\nb"]), "a|b");
    }

    #[test]
    fn the_result_does_not_depend_on_how_bytes_arrive() {
        let mut random = fastrand::Rng::with_seed(1);
        let parts =
            ["a", "中", "\n", "\r", "\x08", "\x1b[31m", "\x1b[K", "\x1b[A", "\x1b[3G", "\x1b[B", "\x1b]0;t\x07", "\t"];
        for _ in 0..2000 {
            let text: String = (0..20).map(|_| parts[random.usize(..parts.len())]).collect();
            let pieces: Vec<&[u8]> = text.as_bytes().chunks(random.usize(1..6)).collect();
            assert_eq!(render(&pieces), render(&[text.as_bytes()]), "{text:?}");
        }
    }
}
