//! Reads one page of a text file of any size, in flat memory.

use std::io::{self, Read, Seek, SeekFrom};
use std::ops::ControlFlow;

use base::deadline::Deadline;
use base::text::encoding::TextEncoding;
use base::text::lines::terminator;

pub const HEAD_BYTES: usize = 1 << 16;
/// Even, so that no block splits a UTF-16 unit.
const BLOCK_BYTES: u64 = 1 << 18;

pub struct Pager<Input> {
    input: Input,
    length: u64,
    pub encoding: TextEncoding,
    pub terminator: u8,
    /// A head that is all ASCII does not tell the encoding of what follows.
    is_encoding_open: bool,
}

impl<'a> Pager<io::Cursor<&'a str>> {
    pub fn of_text(text: &'a str) -> Self {
        let (length, terminator) = (text.len() as u64, terminator(text.as_bytes()));
        Self { input: io::Cursor::new(text), length, encoding: TextEncoding::UTF8, terminator, is_encoding_open: false }
    }
}

impl<Input: Read + Seek> Pager<Input> {
    /// `head` is the start of the file, or all of it. `None` for a binary file.
    pub fn new(input: Input, length: u64, head: &[u8]) -> Option<Self> {
        let encoding = TextEncoding::detect(head)?;
        let terminator = if encoding.is_utf16() { terminator(&encoding.as_utf8(head)) } else { terminator(head) };
        Some(Self {
            input,
            length,
            encoding,
            terminator,
            is_encoding_open: head.is_ascii() && !encoding.is_utf16() && (head.len() as u64) < length,
        })
    }

    fn block(&mut self, start: u64, length: u64, buffer: &mut Vec<u8>) -> io::Result<()> {
        buffer.clear();
        self.input.seek(SeekFrom::Start(start))?;
        self.input.by_ref().take(length.min(self.length.saturating_sub(start))).read_to_end(buffer).map(drop)
    }

    fn each_block(
        &mut self,
        span: std::ops::Range<u64>,
        deadline: &Deadline,
        mut visit: impl FnMut(u64, &[u8]) -> ControlFlow<()>,
    ) -> io::Result<()> {
        let mut buffer = Vec::with_capacity(BLOCK_BYTES as usize);
        for start in span.clone().step_by(BLOCK_BYTES as usize) {
            if deadline.is_over() {
                return Err(io::ErrorKind::TimedOut.into());
            }
            self.block(start, BLOCK_BYTES.min(span.end - start), &mut buffer)?;
            if visit(start, &buffer).is_break() {
                break;
            }
        }
        Ok(())
    }

    fn counter(&self) -> impl Fn(&[u8]) -> usize + use<Input> {
        let (encoding, terminator) = (self.encoding, self.terminator);
        move |block| {
            if encoding.is_utf16() {
                encoding.line_ends(block, terminator).count()
            } else {
                memchr::memchr_iter(terminator, block).count()
            }
        }
    }

    fn text_start(&self) -> u64 {
        self.encoding.bom().len() as u64
    }

    /// Where a line starts; `None` past the end.
    pub fn start_of(&mut self, line: usize, deadline: &Deadline) -> io::Result<Option<u64>> {
        let (encoding, terminator, count) = (self.encoding, self.terminator, self.counter());
        let (mut to_pass, mut found) = (line - 1, (line == 1).then_some(self.text_start()));
        self.each_block(0..if line == 1 { 0 } else { self.length }, deadline, |start, block| {
            let here = count(block);
            if here < to_pass {
                to_pass -= here;
                return ControlFlow::Continue(());
            }
            found = encoding.line_ends(block, terminator).nth(to_pass - 1).map(|end| start + end as u64);
            ControlFlow::Break(())
        })?;
        Ok(found.filter(|&start| start < self.length))
    }

    /// Where the last `lines` lines start.
    pub fn start_of_last(&mut self, mut lines: usize, deadline: &Deadline) -> io::Result<u64> {
        let mut buffer = vec![];
        for start in (0..self.length.div_ceil(BLOCK_BYTES)).rev().map(|index| index * BLOCK_BYTES) {
            if deadline.is_over() {
                return Err(io::ErrorKind::TimedOut.into());
            }
            self.block(start, BLOCK_BYTES, &mut buffer)?;
            for end in self
                .encoding
                .line_ends(&buffer, self.terminator)
                .rev()
                .map(|end| start + end as u64)
                .filter(|&end| end < self.length)
            {
                lines -= 1;
                if lines == 0 {
                    return Ok(end);
                }
            }
        }
        Ok(self.text_start())
    }

    /// The number of the line that starts at `offset`.
    pub fn line_at(&mut self, offset: u64, deadline: &Deadline) -> io::Result<usize> {
        let (count, mut line) = (self.counter(), 1);
        self.each_block(0..offset, deadline, |_, block| {
            line += count(block);
            ControlFlow::Continue(())
        })?;
        Ok(line)
    }

    pub fn line_count(&mut self, deadline: &Deadline) -> io::Result<usize> {
        if self.length <= self.text_start() {
            return Ok(0);
        }
        let last = self.start_of_last(1, deadline)?;
        self.line_at(last, deadline)
    }

    /// How many lines end in CRLF, and how many end at all.
    pub fn endings(&mut self, deadline: &Deadline) -> io::Result<(usize, usize)> {
        let (encoding, count) = (TextEncoding { has_bom: false, ..self.encoding }, self.counter());
        let (mut pairs, mut all, mut after_return) = (0, 0, false);
        self.each_block(0..self.length, deadline, |_, block| {
            let text = if encoding.is_utf16() { encoding.as_utf8(block) } else { block.into() };
            pairs += memchr::memmem::find_iter(&text, b"\r\n").count()
                + usize::from(after_return && text.starts_with(b"\n"));
            (all, after_return) = (all + count(block), text.ends_with(b"\r"));
            ControlFlow::Continue(())
        })?;
        Ok((pairs, all))
    }

    /// At least `wanted` bytes of text from `start`, less its first `skipped` characters; and whether the file ends there.
    pub fn text(
        &mut self,
        start: u64,
        mut skipped: usize,
        wanted: usize,
        deadline: &Deadline,
    ) -> io::Result<(String, bool)> {
        let (mut charset, length, terminator) = (self.encoding.charset, self.length, char::from(self.terminator));
        let (mut text, mut decoder, mut is_at_end) = (String::new(), None, true);
        let may_be_legacy = self.is_encoding_open;
        self.each_block(start..length, deadline, |offset, block| {
            if decoder.is_none() && may_be_legacy {
                charset = TextEncoding::detect(block)
                    .filter(|found| !found.is_utf16())
                    .map_or(charset, |found| found.charset);
            }
            let decoder = decoder.get_or_insert_with(|| charset.new_decoder_without_bom_handling());
            is_at_end = offset + block.len() as u64 >= length;
            text.reserve(block.len() * 3 + 16);
            let _ = decoder.decode_to_string(block, &mut text, is_at_end);
            if skipped > 0 {
                let (mut bytes, mut characters) = (0, 0);
                for character in text.chars().take(skipped).take_while(|&character| character != terminator) {
                    (bytes, characters) = (bytes + character.len_utf8(), characters + 1);
                }
                skipped = if bytes < text.len() { 0 } else { skipped - characters };
                text.drain(..bytes);
            }
            if text.len() >= wanted { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        Ok((text, is_at_end))
    }
}
