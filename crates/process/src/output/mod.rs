//! A command's output as a terminal would have left it: finished lines in a bounded log, and the live
//! lines that the command may still redraw.

pub mod digest;
mod failures;
pub mod log;
mod plain;
mod terminal;
pub mod text;

use log::Log;
use plain::Plain;
pub use terminal::{COLUMNS, ROWS, Terminal};
use text::Text;

enum Renderer {
    Plain(Box<Plain>),
    Terminal(Box<Terminal>),
}

pub struct Output {
    pub log: Log,
    renderer: Renderer,
}

/// How far a reader has got.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Mark {
    /// The number of lines that were finished.
    finished: usize,
    live: Vec<String>,
}

impl Mark {
    pub fn finished(&self) -> usize {
        self.finished
    }

    pub fn cursor_line(&self) -> Option<&str> {
        self.live.last().map(String::as_str)
    }
}

impl Output {
    pub fn new(log: Log, is_terminal: bool) -> Self {
        Self {
            log,
            renderer: if is_terminal { Renderer::Terminal(Box::default()) } else { Renderer::Plain(Box::default()) },
        }
    }

    /// Returns what a terminal would answer, if the bytes asked it something.
    pub fn feed(&mut self, bytes: &[u8]) -> Vec<u8> {
        match &mut self.renderer {
            Renderer::Plain(plain) => {
                plain.feed(bytes, &mut self.log);
                vec![]
            }
            Renderer::Terminal(terminal) => terminal.feed(bytes, &mut self.log),
        }
    }

    /// Moves the live lines to the log and frees the screen, once nothing more can come.
    pub fn finish(&mut self) {
        let live = self.live();
        live.iter()
            .take(live.iter().rposition(|line| !line.is_empty()).map_or(0, |last| last + 1))
            .for_each(|line| self.log.push(line));
        self.renderer = Renderer::Plain(Box::default());
    }

    /// The last is the line that the cursor is on, or the last with text; it may be empty.
    pub fn live(&self) -> Vec<String> {
        match &self.renderer {
            Renderer::Plain(plain) => plain.live(),
            Renderer::Terminal(terminal) => terminal.live(),
        }
    }

    pub fn terminal(&self) -> Option<&Terminal> {
        if let Renderer::Terminal(terminal) = &self.renderer { Some(terminal) } else { None }
    }

    pub fn is_full_screen(&self) -> bool {
        self.terminal().is_some_and(Terminal::is_full_screen)
    }

    pub fn mark(&self) -> Mark {
        Mark { finished: self.log.count(), live: self.live() }
    }

    /// The first line that is new or changed since `mark`, and how many of its bytes are not.
    pub fn first_new(&self, mark: &Mark, text: &Text) -> (usize, usize) {
        let mut number = mark.finished.min(self.log.count()).min(self.log.redrawn_from) + 1;
        let mut now = text.lines_from(number);
        for (index, seen) in mark.live.iter().enumerate().take(if number > mark.finished { usize::MAX } else { 0 }) {
            let is_cursor_line = index + 1 == mark.live.len();
            match now.next().filter(|(at, _)| *at == number) {
                Some((_, line)) if line == seen && !(is_cursor_line && seen.is_empty()) => number += 1,
                Some((_, line)) if line.starts_with(seen.as_str()) => return (number, seen.len()),
                _ => break,
            }
        }
        (number, 0)
    }
}
