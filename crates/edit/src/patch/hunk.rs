//! One changed place of a patch.

const BYTE_ORDER_MARK: char = '\u{feff}';

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Old,
    New,
}

#[derive(Clone, Copy, Debug)]
pub struct HunkLine<'a> {
    /// `None` for context, which is on both.
    pub side: Option<Side>,
    pub text: &'a str,
    /// With its sign.
    written: &'a str,
    /// False for a file's last line, if the patch says that it has no ending.
    pub is_terminated: bool,
}

#[derive(Debug, Default)]
pub struct Hunk<'a> {
    pub lines: Vec<HunkLine<'a>>,
    /// The old text's first line, as the header gives it. With no old text, the line that it follows.
    pub line_number: Option<usize>,
    /// Lines that come before it, such as its class and its method.
    pub anchors: Vec<&'a str>,
    /// In a unified diff they only choose among matches.
    pub are_anchors_hints: bool,
    pub is_at_end: bool,
}

impl<'a> Hunk<'a> {
    /// Takes the numbers and the text of an @@ line.
    pub fn read_header(&mut self, line: &'a str) {
        self.line_number = ranges(line).map(|(first, ..)| first);
        let header = line.trim_start_matches('@');
        let text = match self.line_number {
            Some(_) => header.split_once("@@").map_or("", |(_, heading)| heading),
            None => header.trim_end().trim_end_matches('@'),
        };
        self.anchors.extend(Some(text.trim()).filter(|text| !text.is_empty()));
        self.are_anchors_hints |= self.line_number.is_some();
    }

    /// False if it is no line of a hunk. An empty line is context that has lost its space.
    pub fn push(&mut self, line: &'a str) -> bool {
        let (side, text) = match line.as_bytes().first() {
            None | Some(b'\r') => (None, line),
            Some(b' ') => (None, &line[1..]),
            Some(b'-') => (Some(Side::Old), &line[1..]),
            Some(b'+') => (Some(Side::New), &line[1..]),
            Some(b'\\') if line.starts_with("\\ ") => {
                return self.lines.last_mut().map(|last| last.is_terminated = false).is_some();
            }
            Some(_) => return false,
        };
        self.lines.push(HunkLine { side, text, written: line, is_terminated: true });
        true
    }

    /// Models leave out the space before context, which in indented lines looks like a shift by one.
    pub fn with_unmarked_context(&self) -> Option<Self> {
        let is_marked = |line: &HunkLine| line.side.is_none() && line.text != line.written;
        let unmark =
            |line: &HunkLine<'a>| if is_marked(line) { HunkLine { text: line.written, ..*line } } else { *line };
        let lines = self.lines.iter().any(is_marked).then(|| self.lines.iter().map(unmark).collect())?;
        Some(Self { lines, anchors: self.anchors.clone(), ..*self })
    }

    pub fn side(&self, side: Side) -> impl Iterator<Item = &HunkLine<'a>> {
        self.lines.iter().filter(move |line| line.side.is_none_or(|own| own == side))
    }

    /// With each line's ending, and without a byte order mark, which is no part of a document's text.
    pub fn text(&self, side: Side) -> String {
        let text: String =
            self.side(side).flat_map(|line| [line.text, if line.is_terminated { "\n" } else { "" }]).collect();
        if self.line_number <= Some(1) { text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&text).to_owned() } else { text }
    }

    pub fn has_byte_order_mark(&self, side: Side) -> bool {
        self.line_number <= Some(1) && self.side(side).next().is_some_and(|line| line.text.starts_with(BYTE_ORDER_MARK))
    }

    pub fn lacks_final_ending(&self, side: Side) -> bool {
        self.side(side).last().is_some_and(|line| !line.is_terminated)
    }
}

/// Empty lines between a hunk and what follows it are not part of it.
pub fn without_trailing_blanks<'a, 'b>(lines: &'b [&'a str]) -> &'b [&'a str] {
    &lines[..lines.iter().rposition(|line| !line.is_empty()).map_or(0, |last| last + 1)]
}

/// From `@@ -7,3 +7,4 @@`: the old text's first line, and the old and new lines' counts.
pub fn ranges(header: &str) -> Option<(usize, usize, usize)> {
    let range = |text: &str| {
        let (first, count) = text.split_once(',').unwrap_or((text, "1"));
        Some((first.parse::<u32>().ok()? as usize, count.parse::<u32>().ok()? as usize))
    };
    let mut words = header.trim_start_matches('@').split_whitespace();
    let (old, new) = (range(words.next()?.strip_prefix('-')?)?, range(words.next()?.strip_prefix('+')?)?);
    Some((old.0, old.1, new.1))
}
