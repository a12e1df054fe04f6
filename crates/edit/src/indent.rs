//! Carrying text from the indentation that it was sent in over to the file's.

use base::text::lines::{indentation, is_blank};

/// One consistent change of indentation.
#[derive(Clone, Debug)]
pub struct Reindent {
    /// Columns in a level, and in a tab, on each side.
    units: (usize, usize),
    /// Indentations known to correspond. The first is the one that others are measured from.
    known: Vec<(String, String)>,
    use_tabs: bool,
}

fn columns(indent: &str, tab: usize) -> isize {
    indent.bytes().map(|byte| if byte == b'\t' { tab as isize } else { 1 }).sum()
}

/// Whether the lines are indented with tabs; `None` if they do not show.
pub fn uses_tabs<'a>(lines: impl Iterator<Item = &'a str>) -> Option<bool> {
    let mut leads = lines
        .take(2000)
        .filter(|line| !is_blank(line))
        .filter(|line| line.starts_with('\t') || line.starts_with("  "))
        .peekable();
    leads.peek()?;
    Some(leads.map(|line| if line.starts_with('\t') { 1 } else { -1 }).sum::<i32>() >= 0)
}

/// The usual step between one line's spaces and the next's.
pub fn space_step<'a>(lines: impl Iterator<Item = &'a str>) -> Option<usize> {
    let widths: Vec<_> = lines
        .take(2000)
        .filter(|line| !is_blank(line) && !line.starts_with('\t'))
        .map(|line| indentation(line).len())
        .collect();
    let votes = |step: usize| widths.windows(2).filter(|pair| pair[0].abs_diff(pair[1]) == step).count();
    [8, 3, 2, 4].into_iter().filter(|&step| votes(step) > 0).max_by_key(|&step| votes(step))
}

impl Reindent {
    /// From `from` to `to`, where a tab stands for `unit` spaces.
    pub fn shift(from: &str, to: &str, unit: usize, use_tabs: bool) -> Self {
        Self { units: (unit, unit), known: vec![(from.into(), to.into())], use_tabs }
    }

    /// The change that takes each sent indentation to the file's, if there is one. `unit` is tried first.
    pub fn infer(pairs: &[(&str, &str)], unit: usize, file_uses_tabs: impl FnOnce() -> bool) -> Option<Self> {
        let mut pairs = pairs.to_vec();
        pairs.sort_by_key(|(sent, file)| (sent.len(), *sent, *file));
        pairs.dedup();
        let use_tabs = uses_tabs_in(&pairs).unwrap_or_else(file_uses_tabs);
        let known: Vec<_> = pairs.iter().map(|&(sent, file)| (sent.to_owned(), file.to_owned())).collect();
        let mut candidates = [(unit, unit), (4, 4), (8, 8), (2, 2), (3, 3), (2, 4), (4, 2)]
            .into_iter()
            .map(|units| Self { units, known: known.clone(), use_tabs });
        candidates
            .find(|change| pairs.iter().all(|(sent, file)| change.columns_for(sent) == columns(file, change.units.1)))
    }

    fn columns_for(&self, sent: &str) -> isize {
        let (from, to) = self.known.first().map_or(("", ""), |(from, to)| (from, to));
        let deeper = columns(sent, self.units.0) - columns(from, self.units.0);
        let (unit_from, unit_to) = (self.units.0 as isize, self.units.1 as isize);
        columns(to, self.units.1) + deeper.div_euclid(unit_from) * unit_to + deeper.rem_euclid(unit_from)
    }

    /// It swaps tabs and spaces or scales them, and shifts nothing.
    pub fn keeps_the_margin(&self) -> bool {
        self.columns_for("") == 0
    }

    pub fn line(&self, line: &str) -> String {
        if is_blank(line) {
            return String::new();
        }
        let (sent, content) = line.split_at(indentation(line).len());
        if let Some((_, file)) = self.known.iter().find(|(known, _)| known == sent) {
            return format!("{file}{content}");
        }
        // Tabs followed by spaces for alignment stay so.
        if let Some((from, to)) = self.known.first().filter(|_| self.use_tabs && sent.starts_with('\t'))
            && let Some(deeper) = sent.strip_prefix(from.as_str())
        {
            return format!("{to}{deeper}{content}");
        }
        let columns = self.columns_for(sent).max(0) as usize;
        let tabs = if self.use_tabs { columns / self.units.1 } else { 0 };
        format!("{}{}{content}", "\t".repeat(tabs), " ".repeat(columns - tabs * self.units.1))
    }
}

fn uses_tabs_in(pairs: &[(&str, &str)]) -> Option<bool> {
    pairs
        .iter()
        .filter(|(_, file)| !file.is_empty())
        .map(|(_, file)| file.starts_with('\t'))
        .reduce(|left, right| left || right)
}
