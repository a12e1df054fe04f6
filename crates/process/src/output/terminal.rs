//! A real terminal emulator, for sessions with a pseudo-terminal. Rows that scroll off go to the log.

use std::num::NonZeroU16;
use std::sync::LazyLock;

use regex::Regex;
use vt100::capture::{BasicFormattedCaptureState, RowContents, basic_formatted_to_plain};
use vt100::{Callbacks, Parser, Screen};

use super::log::{Log, MAX_LINE_BYTES};

pub const ROWS: NonZeroU16 = NonZeroU16::new(40).expect("not zero");
pub const COLUMNS: NonZeroU16 = NonZeroU16::new(160).expect("not zero");
const HOME: &str = "\x1b[H";
/// Any way to send the cursor to the top, with the changes of colour that may follow it.
const TO_TOP: &str = r"\x1b\[[01]?(?:;[01]?)?[Hf](?:\x1b\[[0-9;]*m){0,4}";
/// vt100 drops U+FFFD, so this noncharacter stands on the screen for what is not UTF-8.
const UNDECODED: &str = "\u{fdd0}";

/// The sequences that wipe or hide what is on the screen, in the first group, and `HOME`.
static WIPES: LazyLock<Regex> = LazyLock::new(|| {
    let source = format!(r"({TO_TOP}\x1b\[[02]?J|\x1b\[[12]J|\x1bc|\x1b\[\?(?:1049|1047|47)h)|\x1b\[H");
    Regex::new(&source).expect("a valid pattern")
});
/// The end of a chunk that the next could make one of those.
static UNFINISHED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&format!(r"(?:{TO_TOP})?(?:\x1b(?:\[[0-9;?]{{0,12}})?)?\z")).expect("a valid pattern"));

#[derive(Default)]
struct Events {
    /// With an LF after each row that did not wrap.
    scrolled: String,
    answers: Vec<u8>,
}

/// Passes a leading line break on, and stops the writing at anything else.
struct LineBreakOnly<'a>(&'a mut String);

impl std::fmt::Write for LineBreakOnly<'_> {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        self.0.extend(text.chars().next().filter(|&first| first == '\n'));
        Err(std::fmt::Error)
    }
}

impl Callbacks for Events {
    fn on_scroll(&mut self, row: RowContents, is_alternate_screen: bool) {
        let (mut formatted, mut state) = (String::new(), BasicFormattedCaptureState::new());
        if is_alternate_screen || row.write_formatted_basic(&mut formatted, &mut state).is_err() {
            return;
        }
        self.scrolled.extend(basic_formatted_to_plain(&formatted));
        // vt100 writes a row's line break before the next row, which may be long in coming.
        let _ = row.write_formatted_basic(&mut LineBreakOnly(&mut self.scrolled), &mut state);
    }

    /// Programs wait for these answers, and Windows' console does so before any output.
    fn unhandled_csi(
        &mut self,
        screen: &mut Screen,
        marker: Option<u8>,
        _: Option<u8>,
        parameters: &[&[u16]],
        action: char,
    ) {
        let (row, column) = screen.cursor_position();
        match (marker, parameters, action) {
            (None, [[6]], 'n') => self.answers.extend(format!("\x1b[{};{}R", row + 1, column + 1).bytes()),
            (None, [[5]], 'n') => self.answers.extend(b"\x1b[0n"),
            (None, [] | [[0]], 'c') => self.answers.extend(b"\x1b[?6c"),
            _ => {}
        }
    }
}

pub struct Terminal {
    parser: Parser<Events>,
    /// The cursor went to the top, and nothing has scrolled since: how `top` draws.
    is_repainting: bool,
    decoder: encoding_rs::Decoder,
    unfinished: String,
}

impl Default for Terminal {
    fn default() -> Self {
        Self {
            parser: Parser::new_with_callbacks(ROWS, COLUMNS, 0, Events::default()),
            is_repainting: false,
            decoder: encoding_rs::UTF_8.new_decoder_without_bom_handling(),
            unfinished: String::new(),
        }
    }
}

impl Terminal {
    pub fn feed(&mut self, bytes: &[u8], log: &mut Log) -> Vec<u8> {
        let mut text = std::mem::take(&mut self.unfinished);
        text.reserve(self.decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
        let _ = self.decoder.decode_to_string(bytes, &mut text, false);
        let mut text = text.replace(char::REPLACEMENT_CHARACTER, UNDECODED);
        self.unfinished = text.split_off(UNFINISHED.find(&text).map_or(text.len(), |found| found.start()));
        let mut done = 0;
        for found in WIPES.captures_iter(&text) {
            let start = found.get_match().start();
            self.parser.process(&text.as_bytes()[done..start]);
            self.log_scrolled(log);
            if !self.screen().alternate_screen() {
                if found.get(1).is_some() {
                    self.save_screen(log);
                }
                self.is_repainting |= found[0].starts_with(HOME) && !cfg!(windows);
            }
            done = start;
        }
        self.parser.process(&text.as_bytes()[done..]);
        self.log_scrolled(log);
        std::mem::take(&mut self.parser.callbacks_mut().answers)
    }

    /// Scrolls the screen into the log.
    fn save_screen(&mut self, log: &mut Log) {
        let mut live = self.live();
        live.pop_if(|last| last.is_empty());
        live.iter().for_each(|line| log.push(line));
        self.parser.callbacks_mut().scrolled.clear();
        self.parser.process(b"\x1b[H\x1b[J");
    }

    fn log_scrolled(&mut self, log: &mut Log) {
        let scrolled = &mut self.parser.callbacks_mut().scrolled;
        self.is_repainting &= scrolled.is_empty();
        let mut rest = scrolled.as_str();
        loop {
            let end = rest.floor_char_boundary(MAX_LINE_BYTES);
            let (line, after) = match rest[..end].split_once('\n') {
                Some((line, _)) => (line, line.len() + 1),
                None if end < rest.len() => (&rest[..end], end),
                None => break,
            };
            log.push(&line.replace(UNDECODED, "\u{fffd}"));
            rest = &rest[after..];
        }
        *scrolled = rest.to_owned();
    }

    fn screen(&self) -> &Screen {
        self.parser.screen()
    }

    pub fn live(&self) -> Vec<String> {
        let screen = self.screen();
        let rows: Vec<String> = screen.rows(0, COLUMNS.get()).collect();
        let last =
            rows.iter().rposition(|row| !row.trim_end().is_empty()).unwrap_or(0).max(screen.cursor_position().0.into());
        let mut text = self.parser.callbacks().scrolled.clone();
        for (index, row) in rows.iter().enumerate().take(last + 1) {
            text += if self.is_full_screen() && index != last { row.trim_end() } else { row };
            if index < last && (self.is_full_screen() || !screen.row_wrapped(index as u16)) {
                text.push('\n');
            }
        }
        if last == usize::from(screen.cursor_position().0) {
            text.extend(std::iter::repeat_n(' ', self.gap_before_cursor()));
        }
        text.split('\n').map(|line| line.replace(UNDECODED, "\u{fffd}")).collect()
    }

    /// Windows' console moves the cursor over a prompt's last space instead of writing it.
    fn gap_before_cursor(&self) -> usize {
        let (row, cursor) = self.screen().cursor_position();
        let is_written = |column: &u16| {
            self.screen().cell(row, *column).is_some_and(|cell| cell.has_contents() || cell.is_wide_continuation())
        };
        (0..COLUMNS.get()).rfind(is_written).map_or(0, |last| cursor.saturating_sub(last + 1).into())
    }

    pub fn is_full_screen(&self) -> bool {
        self.screen().alternate_screen() || self.is_repainting
    }

    pub fn wants_bracketed_paste(&self) -> bool {
        self.screen().bracketed_paste()
    }

    pub fn wants_application_arrows(&self) -> bool {
        self.screen().application_cursor()
    }
}

#[test]
fn no_clear_loses_a_line_wherever_the_output_is_cut() {
    let clears = ["\x1b[1;1H\x1b[0J", "\x1b[H\x1b[2J\x1b[3J", "\x1b[2J\x1b[0f", "\x1bc", "\x1b[0;0H\x1b[0m\x1b[J"];
    for clear in clears {
        let bytes = [b"caf\xe9!\r\n", clear.as_bytes(), "née\r\n".as_bytes()].concat();
        for cut in 0..bytes.len() {
            let (mut terminal, mut log) = (Terminal::default(), Log::new(Default::default()));
            [&bytes[..cut], &bytes[cut..]].into_iter().for_each(|chunk| _ = terminal.feed(chunk, &mut log));
            let live = terminal.live().join("\n");
            let lines: Vec<_> = log.with(&live).lines_from(1).map(|(_, line)| line.to_owned()).collect();
            assert_eq!(lines[..2], ["caf\u{fffd}!", "née"], "{clear:?} at {cut}");
        }
    }
}
