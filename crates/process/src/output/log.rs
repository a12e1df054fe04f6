//! The finished lines of one command, in bounded memory: its start, its end, and the failures between.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::failures::failures;
use super::text::Text;

const HEAD_BYTES: usize = 1 << 20;
const TAIL_BYTES: usize = 16 << 20;
/// What the tail shrinks to when all commands together keep too much.
const MIN_TAIL_BYTES: usize = 512 << 10;
const BLOCK_BYTES: usize = 64 << 10;
const MAX_RESCUED_LINES: usize = 100;
/// A longer line goes on in the next, so that every part of it fits a reply.
pub const MAX_LINE_BYTES: usize = 7000;

/// Lines that follow each other, each ended by LF.
struct Block {
    first: usize,
    text: String,
}

pub struct Log {
    head: Vec<Block>,
    tail: VecDeque<Block>,
    count: usize,
    head_bytes: usize,
    tail_bytes: usize,
    rescued: usize,
    dropped: usize,
    /// Lines after this one were taken back and written again since it was last reset.
    pub redrawn_from: usize,
    /// The bytes that all logs hold.
    total: Arc<AtomicUsize>,
}

impl Log {
    pub fn new(total: Arc<AtomicUsize>) -> Self {
        Self {
            head: vec![],
            tail: VecDeque::new(),
            count: 0,
            head_bytes: 0,
            tail_bytes: 0,
            rescued: 0,
            dropped: 0,
            redrawn_from: usize::MAX,
            total,
        }
    }

    /// Dropped lines included.
    pub fn count(&self) -> usize {
        self.count
    }

    pub fn dropped(&self) -> usize {
        self.dropped - self.rescued
    }

    pub fn push(&mut self, line: &str) {
        let needed = line.len() + 1;
        let has_room = |block: &Block| block.text.len() + needed <= BLOCK_BYTES;
        if !self.tail.back().is_some_and(has_room) {
            self.tail.back_mut().into_iter().for_each(|full| full.text.shrink_to_fit());
            self.tail.push_back(Block { first: self.count + 1, text: String::new() });
            self.shed(TAIL_BYTES);
        }
        if let Some(block) = self.tail.back_mut() {
            block.text.extend([line, "\n"]);
        }
        (self.count, self.tail_bytes) = (self.count + 1, self.tail_bytes + needed);
        self.total.fetch_add(needed, Ordering::Relaxed);
    }

    /// Takes the last line back, for a command that moves its cursor up to redraw it.
    pub fn pop(&mut self) -> Option<String> {
        while self.tail.pop_back_if(|block| block.text.is_empty()).is_some() {}
        let text = &mut self.tail.back_mut()?.text;
        text.pop();
        let line = text.split_off(text.rfind('\n').map_or(0, |at| at + 1));
        (self.count, self.tail_bytes) = (self.count - 1, self.tail_bytes - line.len() - 1);
        self.redrawn_from = self.redrawn_from.min(self.count);
        self.total.fetch_sub(line.len() + 1, Ordering::Relaxed);
        Some(line)
    }

    pub fn shrink(&mut self) {
        self.shed(MIN_TAIL_BYTES);
    }

    fn shed(&mut self, keep: usize) {
        while let Some(block) = self.tail.pop_front_if(|oldest| self.tail_bytes - oldest.text.len() >= keep) {
            self.tail_bytes -= block.text.len();
            if self.head_bytes < HEAD_BYTES {
                self.head_bytes += block.text.len();
                self.head.push(block);
                continue;
            }
            self.total.fetch_sub(block.text.len(), Ordering::Relaxed);
            self.dropped += memchr::memchr_iter(b'\n', block.text.as_bytes()).count();
            for (first, line) in
                failures(&Text { blocks: vec![(block.first, &block.text)] }, 1).take(MAX_RESCUED_LINES - self.rescued)
            {
                (self.rescued, self.head_bytes) = (self.rescued + 1, self.head_bytes + line.len() + 1);
                self.total.fetch_add(line.len() + 1, Ordering::Relaxed);
                self.head.push(Block { first, text: format!("{line}\n") });
            }
        }
    }

    /// The log, followed by `live`, whose last line has no LF.
    pub fn with<'a>(&'a self, live: &'a str) -> Text<'a> {
        let blocks = self.head.iter().chain(&self.tail).map(|block| (block.first, block.text.as_str()));
        Text { blocks: blocks.chain([(self.count + 1, live)]).filter(|(_, text)| !text.is_empty()).collect() }
    }
}

impl Drop for Log {
    fn drop(&mut self) {
        self.total.fetch_sub(self.head_bytes + self.tail_bytes, Ordering::Relaxed);
    }
}
