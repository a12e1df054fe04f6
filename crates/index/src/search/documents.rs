//! Searches the text of the documents that a scan has met.

use std::sync::{Arc, LazyLock};

use base::error::Result;
use base::parallel;
use base::text::Span;
use base::text::pattern::Pattern;
use base::text::reply::{counted, listed};
use documents::output::{Extracted, Selection};
use store::fs::paths::Resolved;

use super::grep;
use super::scan::Search;

const MAX_REMARKS: usize = 5;

fn extract(search: &Search, path: &Resolved) -> Result<Arc<Extracted>> {
    search.index.extracts.of(path, &Selection::default(), search.index.parser(search.deadline))
}

/// Those with a match, each with its number of matching lines. Without `takes_all`, only named ones are read.
pub fn count(search: &Search, pattern: &Pattern, takes_all: bool) -> Result<Vec<(Resolved, usize)>> {
    let is_wanted = |path: &Resolved| takes_all || search.scope.files.contains(path);
    let is_archive = |path: &Resolved| documents::is_named_as_archive(path.real());
    let (mut wanted, mut passed): (Vec<_>, Vec<_>) = search.documents().into_iter().partition(is_wanted);
    if wanted.iter().any(is_archive) {
        let archives = listed(wanted.iter().filter(|it| is_archive(it)), MAX_REMARKS);
        search.remark(format!(
            "The files inside archives are not searched: {archives}. move_file with unpack gets them out."
        ));
    }
    // A named archive's list of entries is searched.
    wanted.retain(|path| !is_archive(path) || search.scope.files.contains(path));
    passed.retain(|path| !is_archive(path));
    if !passed.is_empty() {
        let documents = counted(passed.len(), "document");
        let bound = if search.has_stopped_early() { "at least " } else { "" };
        search.remark(format!(
            "Passed over {bound}{documents}, such as {}. Pass documents=true to search them.",
            passed[0]
        ));
    }
    let wrapping = LazyLock::new(|| pattern.across_wraps());
    let search_one = |path: &Resolved| -> Result<_> {
        search.deadline.check()?;
        let extracted = extract(search, path)?;
        let pattern = if extracted.is_wrapped { &wrapping } else { pattern };
        Ok((grep::matches(pattern, extracted.text.as_bytes()).count(), extracted.remarks.clone()))
    };
    let (mut hits, mut remarks) = (vec![], vec![]);
    for (path, outcome) in wanted.iter().zip(parallel::map(&wanted, search_one)) {
        match outcome {
            Ok((count, lacks)) => {
                hits.extend((count > 0).then(|| (path.clone(), count)));
                remarks.extend((!lacks.is_empty()).then(|| (path, format!("{path}: {}", lacks.join(" ")))));
            }
            Err(error) if search.scope.only_file().is_some() => return Err(error),
            Err(_) if search.deadline.is_over() => {
                remarks.push((path, format!("Time ran out before {path} was searched.")))
            }
            Err(error) => remarks.push((path, format!("Not searched: {}", error.cause))),
        }
    }
    let rest = remarks.split_off(remarks.len().min(MAX_REMARKS));
    remarks.into_iter().for_each(|(_, remark)| search.remark(remark));
    if !rest.is_empty() {
        search.remark(format!("Not searched whole either: {}", listed(rest.iter().map(|(path, _)| path), MAX_REMARKS)));
    }
    Ok(hits)
}

pub fn rows(search: &Search, path: &Resolved, pattern: &Pattern, wanted: Span, context: usize) -> Vec<grep::Row> {
    let Ok(extracted) = extract(search, path) else { return vec![] };
    let pattern = &if extracted.is_wrapped { pattern.across_wraps() } else { pattern.clone() };
    let spans: Vec<_> =
        grep::matches(pattern, extracted.text.as_bytes()).skip(wanted.start).take(wanted.len()).collect();
    grep::rows_in(&extracted.text, &spans, context)
}
