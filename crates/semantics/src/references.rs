//! The uses of one symbol across files, under its own name, its other spellings and its aliases.

use std::collections::{HashSet, VecDeque};
use std::path::Path;

use super::analyzer::Analyzer;
use super::entity::Entity;
use super::occurrences::{Occurrence, Place, Verdict, is_nameless_export};
use super::value::FileId;
use index::search::definitions::{batch_length, cost};
use index::search::references::COUNTING_COST;
use store::fs::paths::Resolved;
use syntax::language::Language;

/// A word to look for, in one file or in all that hold it.
type Errand = (String, Option<FileId>);

impl Analyzer<'_> {
    /// Hands `visit` the occurrences in code of each file that `admits` passes, until it has returned false and enough
    /// has been parsed. A file may come again for an alias. Returns how many files were left unparsed.
    pub fn each_use(
        &self,
        entity: &Entity,
        admits: impl Fn(&Resolved) -> bool,
        mut visit: impl FnMut(FileId, Vec<Occurrence>) -> bool,
    ) -> usize {
        let respelled: Vec<_> = self.respellings(entity).into_iter().map(|other| other.word).collect();
        let mut errands: VecDeque<Errand> =
            [&entity.name].into_iter().chain(&respelled).map(|word| (word.clone(), None)).collect();
        let mut done: HashSet<(String, FileId)> = HashSet::new();
        let (mut unparsed, mut spent, mut wants_more) = (0, 0, true);
        while let Some((word, only_in)) = errands.pop_front() {
            let mut look_in = |file: FileId| {
                let (mut found, mut words) = (vec![], vec![word.clone()]);
                while let Some(word) = words.pop() {
                    if !done.insert((word.clone(), file)) {
                        continue;
                    }
                    let mut more = self.occurrences(entity, file, &word);
                    more.retain(|it| it.place == Place::Code && (word == entity.name || it.verdict() == Verdict::Own));
                    for errand in self.alias_errands(entity, file, &more) {
                        words.extend(errand.1.is_none_or(|only| only == file).then(|| errand.0.clone()));
                        errands.extend((errand.1 != Some(file)).then_some(errand));
                    }
                    found.extend(more);
                }
                found.sort_by_key(|it| it.span.start);
                found.is_empty() || !admits(&self.file(file).path) || visit(file, found)
            };
            if only_in.is_some() || word == entity.name {
                wants_more &= look_in(only_in.unwrap_or(entity.file));
            }
            let holders = if only_in.is_some() { [].into() } else { self.files.holding(&word) };
            let is_wanted = |language: Language| match respelled.contains(&word) {
                true => self.may_respell(entity, language),
                false => language.family == self.family(entity.file),
            };
            let holders: Vec<_> =
                holders.iter().filter(|hit| hit.language.is_some_and(is_wanted) && admits(&hit.path)).collect();
            let mut rest = &holders[..];
            while !rest.is_empty() && (wants_more || spent < COUNTING_COST) && !self.files.deadline.is_over() {
                let batch;
                (batch, rest) = rest.split_at(batch_length(rest.iter().copied()));
                spent += batch.iter().copied().map(cost).sum::<usize>();
                for file in self.files.load_all(&batch.iter().map(|hit| hit.path.real()).collect::<Vec<&Path>>()) {
                    wants_more &= look_in(file);
                }
            }
            unparsed += rest.len();
        }
        unparsed
    }

    fn alias_errands(&self, entity: &Entity, file: FileId, found: &[Occurrence]) -> Vec<Errand> {
        let own: Vec<_> = found.iter().filter(|it| it.verdict() == Verdict::Own).map(|it| it.span.clone()).collect();
        if own.is_empty() {
            return vec![];
        }
        let errands = |(alias, is_shared): (&str, bool)| match is_nameless_export(alias) {
            true => self
                .default_importers(entity, file)
                .into_iter()
                .map(|(file, name)| (name.to_owned(), Some(file)))
                .collect(),
            false => vec![(alias.to_owned(), (!is_shared).then_some(file))],
        };
        self.aliases(entity, file, &own).into_iter().flat_map(errands).collect()
    }
}
