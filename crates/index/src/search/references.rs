//! Finds the uses of a name that the workspace does not define, by its spelling and the aliases that imports give it.

use std::collections::HashSet;

use super::definitions::{batch_length, cost};
use super::ranking::is_secondary;
use super::scan::{FileFilter, Hit, Search};
use crate::source::Source;
use base::parallel;
use base::text::Span;
use base::text::words::Needle;
use syntax::references::uses;

/// Once the page is full, how much more is parsed just to give an exact count.
pub const COUNTING_COST: usize = 12 << 20;

pub struct FileUses {
    pub source: Source,
    pub found: Vec<Span>,
}

/// Hands `visit` each file that uses `name`, in a stable order, until it has returned false and enough has
/// been parsed. Returns how many files that hold the name were left unparsed.
pub fn each_file(search: &Search, name: &str, mut visit: impl FnMut(FileUses) -> bool) -> usize {
    let (mut names, mut known) = (vec![name.to_owned()], HashSet::from([name.to_owned()]));
    let (mut unparsed, mut spent, mut wants_more) = (0, 0, true);
    while let Some(name) = names.pop() {
        let needle = Needle::for_name(&name);
        let file_filter = FileFilter {
            languages: Some(|language| language.is_code()),
            needles: &[&needle],
            ascii_suffices: name.is_ascii(),
        };
        let mut hits =
            search.scan(file_filter, |holds: &mut bool, _, text| *holds |= needle.hits(text).next().is_some());
        hits.sort_by_key(|hit| is_secondary(hit.path.shown()));
        let mut rest = &hits[..];
        while !rest.is_empty() && (wants_more || spent < COUNTING_COST) && !search.deadline.is_over() {
            let batch;
            (batch, rest) = rest.split_at(batch_length(rest.iter()));
            spent += batch.iter().map(cost).sum::<usize>();
            let parse = |hit: &Hit<bool>| {
                let find = |source: Source| (uses(source.language, &source.outline, &source.text, &name), source);
                let (found, source) = find(search.source(&hit.path, Some(&needle))?);
                // An alias is used in parts of the file that do not hold the name.
                if found.has_alias { search.source(&hit.path, None).map(find) } else { Some((found, source)) }
            };
            for (uses, source) in
                parallel::map(batch, parse).into_iter().flatten().filter(|(uses, _)| !uses.found.is_empty())
            {
                names.extend(uses.exported_as.into_iter().filter(|alias| known.insert(alias.clone())));
                wants_more &= visit(FileUses { source, found: uses.found });
            }
        }
        unparsed += rest.len();
    }
    unparsed
}
