//! The matching ladder: each rung forgives one more kind of difference, and the first that matches decides.

use std::cell::{Cell, OnceCell, RefCell};

use base::text::Span;
use base::text::lines::{Lines, indentation, indentation_before, is_blank};
use memchr::memmem::Finder;
use syntax::outline::Spans;

use super::Splice;
use super::diff::runs;
use super::fold::{Folded, Leniency, tokens};
use super::indent::{Reindent, space_step, uses_tabs};
use super::rewrite::{rewrite, split, split_sent};
use super::strings::StringFinder;

/// Overlapping matches are only needed to prove ambiguity, and finding all of them is quadratic.
const MAX_OVERLAPPING: usize = 100;

/// The new text's strings are found in the context of this many matches, and then taken to be the same.
const MAX_PROBES: usize = 8;

const fn rung(line_endings: bool, trailing_spaces: bool, indentation: bool, look_alikes: bool) -> Leniency {
    Leniency { line_endings, trailing_spaces, indentation, look_alikes }
}

const LADDER: [(Leniency, &str); 6] = [
    (rung(false, false, false, false), ""),
    (rung(true, false, false, false), "line endings"),
    (rung(true, true, false, false), "trailing spaces"),
    (rung(true, true, true, false), "indentation"),
    (rung(true, true, false, true), "look-alike punctuation and Unicode forms"),
    (rung(true, true, true, true), "indentation, look-alike punctuation and Unicode forms"),
];

pub struct Match {
    pub span: Span,
    /// Boxed, since a file can have millions of matches and most need none.
    reindent: Option<Box<Reindent>>,
    /// It was found inside a line's indentation, by a rung that does not forgive indentation.
    pub is_shift: bool,
}

/// A search and its replacement, held against one text.
pub struct Matcher<'a> {
    lines: &'a Lines<'a>,
    old: Vec<&'a str>,
    new: Vec<&'a str>,
    new_text: &'a str,
    leniency: Leniency,
    strings: StringFinder<'a>,
    file_strings: OnceCell<Spans>,
    probes: Cell<usize>,
    last_probe: RefCell<Vec<bool>>,
    /// What had to be ignored to find the matches; empty if they are exact.
    pub ignored: &'static str,
    /// In order. They may overlap.
    pub matches: Vec<Match>,
}

impl<'a> Matcher<'a> {
    pub fn new(lines: &'a Lines<'a>, old_text: &'a str, new_text: &'a str, strings: StringFinder<'a>) -> Self {
        Self::admitting(lines, old_text, new_text, strings, &|_| true)
    }

    /// For a search that is made of whole lines, of which only the matches that `admits` takes count.
    pub fn of_whole_lines(
        lines: &'a Lines<'a>,
        old_text: &'a str,
        new_text: &'a str,
        strings: StringFinder<'a>,
        admits: &dyn Fn(&Span) -> bool,
    ) -> Self {
        let starts_line = |found: &Match| lines.start(lines.number_at(found.span.start)) == found.span.start;
        Self::admitting(lines, old_text, new_text, strings, &|found| {
            starts_line(found) && !found.is_shift && admits(&found.span)
        })
    }

    fn admitting(
        lines: &'a Lines<'a>,
        old_text: &'a str,
        new_text: &'a str,
        strings: StringFinder<'a>,
        admits: &dyn Fn(&Match) -> bool,
    ) -> Self {
        let contents = |text| split_sent(text, lines.terminator()).into_iter().map(|(content, _)| content).collect();
        let mut matcher = Self {
            lines,
            old: contents(old_text),
            new: contents(new_text),
            new_text,
            leniency: LADDER[0].0,
            strings,
            file_strings: OnceCell::new(),
            probes: Cell::new(0),
            last_probe: RefCell::default(),
            ignored: "",
            matches: vec![],
        };
        let has_look_alikes = !old_text.is_ascii() || !lines.text().is_ascii();
        for (leniency, ignored) in LADDER.into_iter().filter(|(leniency, _)| has_look_alikes || !leniency.look_alikes) {
            (matcher.leniency, matcher.ignored) = (leniency, ignored);
            matcher.matches = matcher.find(old_text);
            matcher.matches.retain(admits);
            if !matcher.matches.is_empty() {
                break;
            }
        }
        matcher
    }

    fn find(&self, old_text: &str) -> Vec<Match> {
        let sent_terminator = if old_text.contains('\n') { '\n' } else { self.lines.terminator() };
        let needle = Folded::new(old_text, sent_terminator, self.leniency).text;
        if needle.is_empty() || self.leniency.trailing_spaces && is_blank(&needle) {
            return vec![];
        }
        let folded = Folded::new(self.lines.text(), self.lines.terminator(), self.leniency);
        let finder = Finder::new(needle.as_bytes());
        let (mut matches, mut from, mut tried) = (vec![], 0, 0);
        while let Some(start) = finder.find(&folded.text.as_bytes()[from..]).map(|at| from + at) {
            matches.extend(folded.original(start..start + needle.len()).and_then(|span| self.accept(span)));
            tried += 1;
            from = start + if tried < MAX_OVERLAPPING || needle.len() < 256 { 1 } else { needle.len() };
        }
        matches
    }

    /// Checks what folding could not, at the two ends and in the indentation.
    fn accept(&self, mut span: Span) -> Option<Match> {
        let text = self.lines.text();
        let splits_ending = |at: usize| text[..at].ends_with('\r') && text[at..].starts_with('\n');
        if splits_ending(span.end) {
            return None;
        }
        span.start -= usize::from(splits_ending(span.start));
        let last = self.old[self.old.len() - 1];
        if self.leniency.trailing_spaces && last.ends_with([' ', '\t']) {
            // Spaces that were forgiven must really trail, or really indent.
            let end = span.end + indentation(&text[span.end..]).len();
            let ends_line = end == text.len() || text[end..].starts_with(['\r', '\n']);
            match is_blank(last) {
                true if text[span.end..].starts_with(last) => span.end += last.len(),
                true if self.leniency.indentation => span.end = end,
                _ if ends_line => span.end = end,
                _ => return None,
            }
        }
        let is_indented = !is_blank(self.old[0]) && !indentation(self.old[0]).is_empty();
        let lead = indentation_before(text, span.start).filter(|_| !is_blank(self.old[0]));
        if !self.leniency.indentation {
            // Text that starts inside a line's indentation was sent with too little of it.
            let reindent = lead.filter(|lead| is_indented && !lead.is_empty()).and_then(|_| self.infer(&span, 0));
            let start = span.start - lead.filter(|_| reindent.is_some()).map_or(0, str::len);
            return Some(Match {
                span: start..span.end,
                is_shift: reindent.is_some(),
                reindent: reindent.map(Box::new),
            });
        }
        if is_indented && lead.is_none() {
            return None;
        }
        if let Some((lead, reindent)) = lead.and_then(|lead| Some((lead, self.infer(&span, 0)?))) {
            return Some(Match {
                span: span.start - lead.len()..span.end,
                reindent: Some(reindent.into()),
                is_shift: false,
            });
        }
        // Text that starts in the middle of a line says nothing of that line's indentation.
        let fits = |reindent: &Reindent| lead.is_none() || !is_indented && reindent.keeps_the_margin();
        let reindent = self.infer(&span, 1).filter(fits)?;
        Some(Match { span, reindent: Some(reindent.into()), is_shift: false })
    }

    /// For each line of the search that is not blank: its number in the file, its indentation as sent, and the file's.
    fn indentations(&self, span: &Span) -> impl Iterator<Item = (usize, &'a str, &'a str)> {
        let numbered = (self.lines.number_at(span.start)..).zip(&self.old).filter(|(_, sent)| !is_blank(sent));
        numbered.map(|(number, sent)| (number, indentation(sent), indentation(self.lines.line(number))))
    }

    fn starts_in_string(&self, number: usize) -> bool {
        let strings = self.file_strings.get_or_init(|| self.strings.find(self.lines.text()));
        number > 1 && strings.contains(self.lines.start(number) - 1)
    }

    /// The one change of indentation that takes the search to the match, apart from its first `skipped` lines.
    fn infer(&self, span: &Span, skipped: usize) -> Option<Reindent> {
        let whole_file = || self.lines.range(1, self.lines.count());
        let unit = space_step(self.new.iter().copied()).or_else(|| space_step(whole_file())).unwrap_or(4);
        let first = self.lines.number_at(span.start) + skipped;
        let infer = |counts: &dyn Fn(usize, &str, &str) -> bool| {
            let counted =
                self.indentations(span).filter(|&(number, sent, file)| number >= first && counts(number, sent, file));
            let pairs: Vec<_> = counted.map(|(_, sent, file)| (sent, file)).collect();
            Reindent::infer(&pairs, unit, || uses_tabs(whole_file()).unwrap_or(false))
        };
        // A heredoc that was sent as it stands does not shift with the code around it.
        infer(&|_, _, _| true).or_else(|| infer(&|number, sent, file| sent != file || !self.starts_in_string(number)))
    }

    /// For each line of the new text, whether it starts inside a string. Only in its context can a parser tell.
    fn new_lines_in_strings(&self, span: &Span) -> Vec<bool> {
        if self.probes.replace(self.probes.get() + 1) < MAX_PROBES {
            let text = self.lines.text();
            let sent = self.new.join(if self.lines.terminator() == '\r' { "\r" } else { "\n" });
            let strings = self.strings.find(&[&text[..span.start], &sent, &text[span.end..]].concat());
            let mut start = span.start;
            let is_in_string = |line: &&str| {
                let line_start = start;
                start += line.len() + 1;
                line_start > 0 && strings.contains(line_start - 1)
            };
            self.last_probe.replace(self.new.iter().map(is_in_string).collect());
        }
        self.last_probe.borrow().clone()
    }

    /// For each line of the new text, whether it must stay as it was sent. `is_kept` marks those that the search has too.
    fn verbatim_lines(&self, found: &Match, is_kept: &[bool]) -> Vec<bool> {
        let is_changed_by = |reindent: &Reindent| {
            self.new.iter().zip(is_kept).any(|(line, is_kept)| !is_kept && reindent.line(line) != *line)
        };
        if self.new.len() == 1 || !found.reindent.as_deref().is_some_and(is_changed_by) {
            return vec![false; self.new.len()];
        }
        let mut verbatim = self.new_lines_in_strings(&found.span);
        // Where the search shifted the inside of one of the file's strings, that string's new lines shift with it.
        if verbatim.contains(&true)
            && self.indentations(&found.span).any(|(number, sent, file)| sent != file && self.starts_in_string(number))
        {
            let mut start = 0;
            for string in verbatim.chunk_by_mut(|left, right| left == right) {
                let with_opener = start.max(1) - 1..start + string.len();
                if start == 0 || is_kept[with_opener].contains(&true) {
                    string.fill(false);
                }
                start += string.len();
            }
        }
        verbatim
    }

    /// For a match that leaves out some of its first line's indentation, and whose new lines are written as they were
    /// sent: a remark, if they may have been meant to shift with that line.
    pub fn indentation_remark(&self, found: &Match) -> Option<String> {
        let lead = indentation_before(self.lines.text(), found.span.start).filter(|lead| !lead.is_empty())?;
        let sent = indentation(self.old[0]);
        let mut added = self.new[1..].iter().filter(|line| !is_blank(line) && !self.old[1..].contains(line));
        let is_at_risk = found.reindent.is_none() && !is_blank(self.old[0]) && indentation(added.next()?) == sent;
        is_at_risk.then(|| {
            let (number, own) = (self.lines.number_at(found.span.start), lead.len() + sent.len());
            format!(
                "Check the indentation: line {number} is indented by {own}, and the new lines after it by {}, as sent.",
                sent.len()
            )
        })
    }

    /// The splices that put the new text in a match's place. Whatever the edit does not change keeps the
    /// file's form.
    pub fn splices(&self, found: &Match) -> Vec<Splice> {
        if !self.leniency.trailing_spaces && !found.is_shift {
            return rewrite(self.lines, found.span.clone(), self.new_text);
        }
        let text = self.lines.text();
        let file: Vec<&str> =
            split(&text[found.span.clone()], self.lines.terminator()).into_iter().map(|(content, _)| content).collect();
        let starts_line = self.lines.start(self.lines.number_at(found.span.start)) == found.span.start;
        let runs = runs(&self.old, &self.new);
        let is_kept: Vec<bool> = runs.iter().flat_map(|run| run.new.clone().map(|_| run.is_equal)).collect();
        let verbatim = self.verbatim_lines(found, &is_kept);
        let mut result: Vec<String> = vec![];
        for run in runs {
            if run.is_equal && (starts_line || (run.old.start == 0) == (run.new.start == 0)) {
                result.extend(file[run.old].iter().map(|line| (*line).to_owned()));
                continue;
            }
            let mut changed = self.new[run.new.clone()].join("\n");
            if self.leniency.look_alikes {
                changed = keep_look_alikes(&self.old[run.old.clone()], &file[run.old], &changed);
            }
            for (line, index) in changed.split('\n').zip(run.new) {
                let reindent = found.reindent.as_ref().filter(|_| (starts_line || index > 0) && !verbatim[index]);
                result.push(reindent.map_or_else(|| line.to_owned(), |reindent| reindent.line(line)));
            }
        }
        rewrite(self.lines, found.span.clone(), &result.join("\n"))
    }
}

/// `new`, with the file's form of each character that it shares with `old`.
fn keep_look_alikes(old: &[&str], file: &[&str], new: &str) -> String {
    let mut pairs = vec![];
    for (old, file) in old.iter().zip(file) {
        let [old, file] = [old, file].map(|line| tokens(line.trim_matches([' ', '\t'])).collect::<Vec<_>>());
        pairs.extend(old.iter().copied().zip(if old.len() == file.len() { file } else { old.clone() }));
    }
    let (old, new): (Vec<&str>, Vec<&str>) = (pairs.iter().map(|(old, _)| *old).collect(), tokens(new).collect());
    let mut kept = String::new();
    for run in runs(&old, &new) {
        for (index, token) in new[run.new].iter().enumerate() {
            let is_indentation = is_blank(token) && indentation_before(&kept, kept.len()).is_some();
            kept.push_str(if run.is_equal && !is_indentation { pairs[run.old.start + index].1 } else { token });
        }
    }
    kept
}
