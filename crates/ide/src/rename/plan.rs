//! Turns the occurrences of a symbol into edits.

use std::collections::{BTreeMap, BTreeSet};

use super::left::{Mention, SkipReason, in_order};
use super::moves::moves;
use super::new_name::misfit;
use base::error::{Result, fail};
use base::text::lines::Lines;
use base::text::words::Needle;
use edit::Splice;
use index::search::ranking::is_secondary;
use index::search::scan::FileFilter;
use semantics::analyzer::Analyzer;
use semantics::clashes::Clash;
use semantics::entity::Entity;
use semantics::occurrences::{Occurrence, Place, Verdict};
use semantics::value::FileId;
use store::commit::workspace_edit::{Rewrite, WorkspaceEdit};
use store::fs::paths::Resolved;
use store::fs::read::read_found;
use syntax::language::Language;
use syntax::references::mentions;
use syntax::spec::Family;

pub struct Rename<'a> {
    pub analyzer: &'a Analyzer<'a>,
    pub entity: &'a Entity,
    pub new_name: &'a str,
    /// The lines whose mentions change, whatever is known of them.
    pub also: &'a BTreeSet<(Resolved, usize)>,
    /// An earlier call has renamed the symbol, so that only `also` is left to do.
    pub continues_earlier_rename: bool,
    /// Whether a file may change.
    pub admits: &'a dyn Fn(&Resolved) -> bool,
}

#[derive(Default)]
pub struct Planned {
    pub edit: WorkspaceEdit,
    pub left: Vec<Mention>,
    pub places: usize,
}

/// An occurrence, and what its word becomes.
struct Change {
    occurrence: Occurrence,
    new_word: String,
}

impl Change {
    fn take(&mut self, up_to: Verdict) {
        let Occurrence { value, key, .. } = &mut self.occurrence;
        let sides = [Some(value), key.as_mut().map(|key| &mut key.verdict)];
        sides.into_iter().flatten().filter(|side| **side <= up_to).for_each(|side| *side = Verdict::Own);
    }

    fn doubt(&mut self) {
        let Occurrence { value, key, .. } = &mut self.occurrence;
        let sides = [Some(value), key.as_mut().map(|key| &mut key.verdict)];
        sides.into_iter().flatten().for_each(|side| *side = (*side).max(Verdict::Unknown));
    }

    /// A shorthand whose key or value keeps the old name is written out.
    fn splice(&self, text: &str) -> Option<Splice> {
        let Occurrence { span, value, key, .. } = &self.occurrence;
        let word = |verdict: Verdict| if verdict == Verdict::Own { &self.new_word } else { &text[span.clone()] };
        (self.occurrence.verdict() == Verdict::Own).then(|| match key.filter(|key| word(key.verdict) != word(*value)) {
            Some(key) => {
                let start = span.start - key.lead;
                let written = key.longhand.write(word(key.verdict), &[&text[start..span.start], word(*value)].concat());
                Splice { span: start..span.end, text: written }
            }
            None => Splice { span: span.clone(), text: self.new_word.clone() },
        })
    }
}

impl Rename<'_> {
    pub fn plan(&self) -> Result<Planned> {
        let Self { analyzer, entity, new_name, .. } = *self;
        let (mut planned, mut unmet) = (Planned::default(), self.also.clone());
        if !self.continues_earlier_rename {
            self.refuse(analyzer.clash_of_declarations(entity, new_name))?;
            for file in analyzer.neighbours_using(entity, new_name) {
                self.refuse(analyzer.clash_of_uses(entity, file, &[], new_name))?;
            }
            planned.edit.moves = moves(analyzer, entity, new_name)?;
        }
        let changes = self.changes();
        let read: BTreeSet<_> = changes.keys().map(|&id| &analyzer.file(id).path).collect();
        for (id, mut changes) in changes {
            let file = analyzer.file(id);
            let lines = Lines::new(&file.text);
            if self.continues_earlier_rename || !(self.admits)(&file.path) {
                changes.iter_mut().for_each(Change::doubt);
            }
            let own = changes.iter().filter(|it| it.occurrence.value == Verdict::Own && it.new_word == new_name);
            let own: Vec<_> = own.map(|it| it.occurrence.span.clone()).collect();
            if !own.is_empty() {
                self.refuse(analyzer.clash_of_uses(entity, id, &own, new_name))?;
            }
            self.take_lines(&file.path, &lines, &mut changes, &mut unmet);
            let splices: Vec<_> = changes.iter().filter_map(|change| change.splice(&file.text)).collect();
            let why = |splice: &Splice| {
                Some((splice.span.start, misfit(analyzer.file(entity.file), file, &splice.span, new_name)?))
            };
            self.refuse(splices.iter().find_map(why).map(|(offset, why)| Clash { place: file.place(offset), why }))?;
            planned.left.extend(changes.iter().filter_map(|it| self.left(id, &lines, &it.occurrence, !own.is_empty())));
            planned.add(&file.path, &file.text, splices)?;
        }
        self.other_files(&read, &mut planned, &mut unmet)?;
        if let Some((path, line)) = unmet.first() {
            fail!(NoMatch, "Nothing was renamed: also names {path}:{line}, which does not have '{}'.", entity.name);
        }
        planned.left = in_order(planned.left);
        planned.edit.rewrites.sort_by(|one, other| one.path.cmp(&other.path));
        Ok(planned)
    }

    fn refuse(&self, clash: Option<Clash>) -> Result<()> {
        match clash {
            Some(Clash { place, why }) => {
                fail!(AlreadyExists, "Nothing was renamed. See {place}: '{}' {why}.", self.new_name)
            }
            None => Ok(()),
        }
    }

    /// The occurrences of the name and of its other spellings, in the files of the symbol's family.
    fn changes(&self) -> BTreeMap<FileId, Vec<Change>> {
        let Self { analyzer, entity, new_name, .. } = *self;
        let family = analyzer.family(entity.file);
        let mut files = analyzer.files.all_holding(&entity.name, family);
        // A declaration may be in a file that the search passes over.
        files.extend(entity.declarations.iter().map(|def| def.file).chain([entity.file]));
        let mut all = BTreeMap::<_, Vec<_>>::new();
        for file in files {
            let found = || analyzer.occurrences(entity, file, &entity.name).into_iter();
            all.entry(file).or_insert_with(|| {
                found().map(|occurrence| Change { occurrence, new_word: new_name.to_owned() }).collect()
            });
        }
        for other in analyzer.respellings(entity) {
            let holders = analyzer.files.holding(&other.word);
            let able = holders.iter().filter(|hit| hit.language.is_some_and(|it| analyzer.may_respell(entity, it)));
            let new_word = (other.spell)(new_name);
            for file in analyzer.files.load_all(&able.map(|hit| hit.path.real()).collect::<Vec<_>>()) {
                for occurrence in analyzer
                    .occurrences(entity, file, &other.word)
                    .into_iter()
                    .filter(|it| it.verdict() != Verdict::Other)
                {
                    let mut change = Change { occurrence, new_word: new_word.clone().unwrap_or(new_name.to_owned()) };
                    // An accessor that stops being one is no property any more, and its uses need more than a new word.
                    if new_word.is_none() && family == Family::Jvm {
                        change.doubt();
                    }
                    all.entry(file).or_default().push(change);
                }
            }
        }
        all.values_mut().for_each(|changes| changes.sort_by_key(|change| change.occurrence.span.start));
        all
    }

    /// On each line of `also`: takes the unknown mentions, or with none those in code, or with none of those all.
    fn take_lines(
        &self,
        path: &Resolved,
        lines: &Lines,
        changes: &mut [Change],
        unmet: &mut BTreeSet<(Resolved, usize)>,
    ) {
        let line_of = |change: &Change| lines.number_at(change.occurrence.span.start);
        for on_line in changes.chunk_by_mut(|one, other| line_of(one) == line_of(other)) {
            if !unmet.remove(&(path.clone(), line_of(&on_line[0]))) {
                continue;
            }
            let has = |passes: fn(&Occurrence) -> bool| on_line.iter().any(|change| passes(&change.occurrence));
            let (has_candidate, has_code) =
                (has(|it| it.verdict() != Verdict::Other), has(|it| it.place == Place::Code));
            for change in on_line.iter_mut().filter(|change| change.occurrence.place == Place::Code || !has_code) {
                change.take(if has_candidate { Verdict::Unknown } else { Verdict::Other });
            }
        }
    }

    fn left(&self, id: FileId, lines: &Lines, occurrence: &Occurrence, has_own_uses: bool) -> Option<Mention> {
        let file = self.analyzer.file(id);
        let reason = match occurrence.place {
            _ if occurrence.is_unknown() => SkipReason::Unknown,
            _ if occurrence.verdict() == Verdict::Own => return None,
            Place::Code => SkipReason::Other,
            Place::String => SkipReason::String,
            Place::Comment => SkipReason::Comment,
        };
        let mut mention = Mention::new(&file.path, lines, occurrence.span.start, reason);
        if reason == SkipReason::Unknown {
            let rank = self.analyzer.unlikelihood(self.entity, id, &occurrence.span);
            mention.unlikelihood = rank * 4 + u8::from(!has_own_uses) * 2 + u8::from(is_secondary(file.path.shown()));
        }
        Some(mention)
    }

    /// Prose, data, and code in other languages.
    fn other_files(
        &self,
        read: &BTreeSet<&Resolved>,
        planned: &mut Planned,
        unmet: &mut BTreeSet<(Resolved, usize)>,
    ) -> Result<()> {
        let (name, search) = (&self.entity.name, self.analyzer.files.search);
        let needle = Needle::for_name(name);
        let filter = FileFilter { languages: None, needles: &[&needle], ascii_suffices: name.is_ascii() };
        let hits = search.scan(filter, |holds: &mut bool, _, text| *holds |= needle.hits(text).next().is_some());
        search.require_complete()?;
        for hit in hits.iter().filter(|hit| !read.contains(&hit.path) && (self.admits)(&hit.path)) {
            let Some(text) = read_found(hit.path.real()) else { continue };
            // One of the symbol's own family is here only if it was too large to parse.
            let is_kin = hit.language.is_some_and(|language| language.family == self.analyzer.family(self.entity.file));
            let (lines, mut splices) = (Lines::new(&text), vec![]);
            for span in mentions(Language::default(), &text, name) {
                let place = (hit.path.clone(), lines.number_at(span.start));
                if self.also.contains(&place) {
                    unmet.remove(&place);
                    splices.push(Splice { span, text: self.new_name.to_owned() });
                } else {
                    planned.left.push(Mention::new(
                        &hit.path,
                        &lines,
                        span.start,
                        if is_kin { SkipReason::Unknown } else { SkipReason::Text },
                    ));
                }
            }
            planned.add(&hit.path, &text, splices)?;
        }
        Ok(())
    }
}

impl Planned {
    fn add(&mut self, path: &Resolved, text: &str, splices: Vec<Splice>) -> Result<()> {
        if !splices.is_empty() {
            self.places += splices.len();
            self.edit.rewrites.push(Rewrite::of_reading(path, text, splices)?);
        }
        Ok(())
    }
}
