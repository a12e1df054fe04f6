//! A view of a command's output.

/// Numbered lines, with gaps where some were dropped.
pub struct Text<'a> {
    /// Runs of lines, each with the number of its first.
    pub(super) blocks: Vec<(usize, &'a str)>,
}

pub type Line<'a> = (usize, &'a str);

impl<'a> Text<'a> {
    pub fn last_number(&self) -> usize {
        self.blocks.last().map_or(0, |(first, text)| first + text.split_terminator('\n').count() - 1)
    }

    /// Runs of lines from line `from` on, each with the number of its first.
    pub fn runs_from(&self, from: usize) -> impl Iterator<Item = Line<'a>> + '_ {
        let start = self.blocks.partition_point(|(first, _)| *first <= from).saturating_sub(1);
        self.blocks[start..].iter().filter_map(move |&(first, text)| match from.saturating_sub(first) {
            0 => Some((first, text)),
            skipped => memchr::memchr_iter(b'\n', text.as_bytes()).nth(skipped - 1).map(|end| (from, &text[end + 1..])),
        })
    }

    pub fn lines_from(&self, from: usize) -> impl Iterator<Item = Line<'a>> + '_ {
        self.runs_from(from).flat_map(|(first, text)| (first..).zip(text.split_terminator('\n')))
    }

    pub fn lines_backwards(&self) -> impl Iterator<Item = Line<'a>> + '_ {
        self.blocks.iter().rev().flat_map(|&(first, text)| {
            (first..first + text.split_terminator('\n').count()).rev().zip(text.split_terminator('\n').rev())
        })
    }

    /// The lines from `from` on in which `pattern` matches.
    pub fn matching<'b>(
        &'b self,
        pattern: &'b regex_automata::meta::Regex,
        from: usize,
    ) -> impl Iterator<Item = Line<'a>> + 'b {
        self.runs_from(from).flat_map(move |(mut number, text)| {
            let mut next = 0;
            std::iter::from_fn(move || {
                let found = pattern.search(&regex_automata::Input::new(text).range(next.min(text.len())..))?.start();
                let start = text[..found].rfind('\n').map_or(0, |at| at + 1);
                if start < next || start == text.len() {
                    return None;
                }
                let end = text[found..].find('\n').map_or(text.len(), |at| found + at);
                let own = number + text[next..start].matches('\n').count();
                (number, next) = (own + 1, end + 1);
                Some((own, &text[start..end]))
            })
        })
    }
}
