//! Replaces a text, regex or code pattern in every file of a search.

use base::error::{Result, fail};
use base::parallel;
use base::text::lines::Lines;
use base::text::pattern::Pattern;
use base::text::reply::{listed, size};
use edit::code_template::{check_variables, keeps_callee, misplaces_argument, rearranges, rewrite_code};
use edit::document::Document;
use edit::rewrite::rewrite;
use edit::template::RegexTemplate;
use edit::{MAX_EDITED_BYTES, Splice};
use index::search::scan::{Hit, Search};
use index::search::{grep, structural};
use store::commit::history::MAX_WORKSPACE_BYTES;
use store::commit::workspace_edit::{Rewrite, read_for_edit};
use store::fs::paths::Resolved;
use store::fs::walk::skipped::SkipReason;
use syntax::notebook::marked_kind;

use crate::check::doubt::{Concern, Doubt, in_order, unread};
use crate::check::draft::Plan;
use crate::office_text;
use documents::output::Selection;
use edit::code_template::extends_optional_chain;
use edit::code_template::repeats_call;

#[derive(Default)]
pub struct Replacement {
    pub plan: Plan,
    /// The number of matches in each of the edit's rewrites.
    pub counts: Vec<usize>,
}

impl Replacement {
    fn add(&mut self, count: usize, rewrite: Rewrite) {
        if count > 0 {
            self.counts.push(count);
            self.plan.edit.rewrites.push(rewrite);
        }
    }
}

/// With `force`, the files may hold more than undo can keep.
pub fn by_text(search: &Search, pattern: &Pattern, template: &RegexTemplate, force: bool) -> Result<Replacement> {
    let hits = grep::count(search, pattern, None);
    if hits.iter().map(|hit| hit.length as u64).sum::<u64>() > MAX_WORKSPACE_BYTES && !force {
        fail!(
            TooLarge,
            "The {} files that match hold more than undo can keep ({}). Narrow the path, or pass force.",
            hits.len(),
            size(MAX_WORKSPACE_BYTES)
        );
    }
    let mut replacement = Replacement::default();
    for file in parallel::map(&hits, |Hit { path, .. }| {
        search.deadline.check().and_then(|()| in_file(search, path, read_for_edit(path)?, pattern, template))
    }) {
        let (count, rewrite) = file?;
        replacement.add(count, rewrite);
    }
    in_documents(search, pattern, template, &mut replacement)?;
    Ok(replacement)
}

/// Word and PowerPoint files take the replacement too. Every other document is named.
fn in_documents(
    search: &Search,
    pattern: &Pattern,
    template: &RegexTemplate,
    replacement: &mut Replacement,
) -> Result<()> {
    let (editable, others): (Vec<_>, Vec<_>) =
        search.documents().into_iter().partition(|path| documents::is_named_as_editable(path.real()));
    if !others.is_empty() {
        search.remark(format!(
            "Not covered, since of documents only Word and PowerPoint files are edited: {}",
            listed(others, 8)
        ));
    }
    let parser = search.index.parser(search.deadline);
    let in_one = |path: &Resolved| {
        search.deadline.check()?;
        let document = match office_text::read(path, parser) {
            Err(error) if search.scope.only_file().is_none() && !search.deadline.is_over() => {
                search.remark(format!("Not covered: {}", error.cause));
                return Ok(None);
            }
            read => read?,
        };
        let count = |text: &str| {
            pattern.regex.find_iter(text).filter(|it| text[it.range()].contains(char::is_alphanumeric)).count()
        };
        let all = parser.extract(path.shown(), &document.bytes, &Selection::default()).map_or(0, |it| count(&it.text));
        if all > count(&document.text) {
            search.remark(format!(
                "Not covered in {path}: matches outside its paragraphs, as in a diagram or a link's address."
            ));
        }
        in_file(search, path, document, pattern, template).map(Some)
    };
    for outcome in parallel::map(&editable, in_one) {
        outcome?.into_iter().for_each(|(count, rewrite)| replacement.add(count, rewrite));
    }
    Ok(())
}

fn in_file(
    search: &Search,
    path: &Resolved,
    document: Document,
    pattern: &Pattern,
    template: &RegexTemplate,
) -> Result<(usize, Rewrite)> {
    let lines = Lines::new(&document.text);
    let searched = document.text.replace(lines.terminator(), "\n");
    let (mut matches, mut added, mut splices) = (vec![], 0, Vec::<Splice>::new());
    for captures in pattern.regex.captures_iter(&searched) {
        // As in a search, an empty match after the final newline is on no line.
        let span = captures.get_match().map(|found| found.range());
        let Some(span) = span.filter(|span| span.start < searched.len() || !searched.ends_with('\n')) else { continue };
        // The line that starts a notebook's cell is not in the file.
        let line = lines.number_at(span.start);
        if document.notebook.is_some()
            && marked_kind(lines.line(line)).is_some_and(|_| span.len() < lines.line(line).len())
        {
            continue;
        }
        let replacement = template.expand(&searched, &captures);
        added += replacement.len() as u64;
        if added > MAX_EDITED_BYTES {
            fail!(TooLarge, "The replacements in {path} come to more than {}.", size(MAX_EDITED_BYTES));
        }
        splices.extend(rewrite(&lines, span.clone(), &replacement));
        matches.push(span);
    }
    let after = office_text::apply(path, &document, splices, &matches, search.index.parser(search.deadline))?;
    Ok((matches.len(), Rewrite::new(path, Some(document), after)))
}

pub fn by_syntax(search: &Search, pattern: &str, template: &str) -> Result<Replacement> {
    check_variables(pattern, template)?;
    let (mut replacement, mut doubts) = (Replacement::default(), vec![]);
    let gaps = structural::each_file(search, pattern, |file| {
        let (lines, mut matches) = (Lines::new(&file.text), vec![]);
        for found in &file.found {
            let why = if found.has_loose_comment {
                "a comment inside would be lost"
            } else if found.type_arguments.is_some() && !keeps_callee(pattern, template) {
                "its type arguments would be lost"
            } else if misplaces_argument(found, template) {
                "a keyword or spread argument would move"
            } else if repeats_call(found, &file.text, pattern, template) {
                "a call in it would be made more than once"
            } else if extends_optional_chain(found, &file.text, template) {
                "what follows it would join an optional chain"
            } else if found.enclosing_quote.is_some_and(|quote| template.contains(quote) && !pattern.contains(quote)) {
                "it would have the quotes of the f-string around it"
            } else if found.is_whole_body && template.trim().is_empty() {
                "it is the whole body of a statement"
            } else {
                matches.push(found);
                continue;
            };
            doubts.push(Doubt::new(Concern::UnsafeMatch(why), &file.path, &lines, found.span.start));
        }
        let parser = search.index.parser(search.deadline);
        let count = matches.len();
        let (splices, harmful) = rewrite_code(&lines, matches, template, &|text, spans| {
            parser.are_nodes(file.language, text, spans).map_err(|failure| failure.to_error(&file.path))
        })?;
        for found in &harmful {
            doubts.push(Doubt::new(
                Concern::UnsafeMatch("the replacement would regroup the code around it"),
                &file.path,
                &lines,
                found.span.start,
            ));
        }
        let rewrite = Rewrite::of_reading(&file.path, &file.text, splices)?;
        // The pattern's grammar takes more than the language's own parser does.
        let errors =
            |text: &str| search.index.outline(file.language, text, None, search.deadline).map(|it| it.errors.clone());
        if let Ok(new) = errors(&rewrite.after.text)
            && !new.is_empty()
            && errors(&file.text).is_ok_and(|old| old.is_empty())
        {
            doubts.push(Doubt::new(Concern::SyntaxError, &file.path, &Lines::new(&rewrite.after.text), new[0].offset));
        }
        replacement.add(count - harmful.len(), rewrite);
        Ok(())
    })?;
    // A replacement that moves or drops arguments follows a new signature, which every call must then have.
    if rearranges(pattern, template) {
        doubts.extend(
            gaps.other_calls
                .iter()
                .map(|(path, text, offset)| Doubt::new(Concern::OtherShape, path, &Lines::new(text), *offset)),
        );
        let unsearched = gaps.unsearched.iter().map(|path| (SkipReason::OutOfTime, path.to_string()));
        doubts.extend(unread(search.skipped().into_iter().chain(unsearched).collect(), |language| language.is_code()));
    }
    replacement.plan.doubts = in_order(doubts);
    Ok(replacement)
}
