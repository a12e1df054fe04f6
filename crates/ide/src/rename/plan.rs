//! Turns the occurrences of a symbol into edits.

use std::collections::{BTreeMap, BTreeSet};

use base::error::{Result, fail};
use base::text::Span;
use base::text::lines::Lines;
use edit::Splice;
use index::search::ranking::is_secondary;
use project::paths::extension;
use semantics::analyzer::Analyzer;
use semantics::entity::Entity;
use semantics::language::Features;
use semantics::occurrences::{Occurrence, Place, Verdict};
use semantics::strings::dotted_path;
use semantics::value::{Def, FileId};
use store::fs::paths::Resolved;
use syntax::names::model::Traits;
use syntax::names::rules::lists_word;

use super::clashes::{Clash, clash_of_declarations, clash_of_uses, neighbours_using};
use super::left::{Mention, SkipReason, in_order};
use super::moves::moves;
use super::reflection::built_name;
use super::templates::{is_in_template, is_template};
use crate::check::doubt::{Concern, Doubt};
use crate::check::draft::Draft;
use crate::language::TemplateAccess;
use crate::languages::refactoring_of;
use crate::text_mentions::{self, Context, Mentions};

pub struct RenameRequest<'a> {
    pub new_name: &'a str,
    /// The lines whose mentions change, whatever is known of them.
    pub also: &'a BTreeSet<(Resolved, usize)>,
    /// An earlier call has renamed the symbol, so that only `also` is left to do.
    pub continues_earlier_rename: bool,
    /// Whether a file may change.
    pub admits: &'a dyn Fn(&Resolved) -> bool,
}

impl<'a> RenameRequest<'a> {
    /// Of every certain mention, in any file.
    pub fn whole(new_name: &'a str) -> Self {
        static NONE: BTreeSet<(Resolved, usize)> = BTreeSet::new();
        Self { new_name, also: &NONE, continues_earlier_rename: false, admits: &|_| true }
    }

    pub fn plan(&self, analyzer: &Analyzer, entity: &Entity) -> Result<Planned> {
        let Self { new_name, also, continues_earlier_rename, admits } = *self;
        Rename { analyzer, entity, new_name, also, continues_earlier_rename, admits }.plan()
    }
}

struct Rename<'a> {
    analyzer: &'a Analyzer<'a>,
    entity: &'a Entity,
    new_name: &'a str,
    also: &'a BTreeSet<(Resolved, usize)>,
    continues_earlier_rename: bool,
    admits: &'a dyn Fn(&Resolved) -> bool,
}

#[derive(Default)]
pub struct Planned {
    pub draft: Draft,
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
    fn plan(&self) -> Result<Planned> {
        let Self { analyzer, entity, new_name, .. } = *self;
        let (mut planned, mut unmet) = (Planned::default(), self.also.clone());
        if !self.continues_earlier_rename {
            self.refuse(clash_of_declarations(analyzer, entity, new_name))?;
            for file in neighbours_using(analyzer, entity, new_name) {
                self.refuse(clash_of_uses(analyzer, entity, file, &[], new_name))?;
            }
            planned.draft.moves = moves(analyzer, entity, new_name)?;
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
                self.refuse(clash_of_uses(analyzer, entity, id, &own, new_name))?;
            }
            self.take_lines(&file.path, &lines, &mut changes, &mut unmet);
            let splices: Vec<_> = changes.iter().filter_map(|change| change.splice(&file.text)).collect();
            let (language, home) = (refactoring_of(file.language), analyzer.file(entity.file));
            let why = |splice: &Splice| Some((splice.span.start, language.misfit(home, file, &splice.span, new_name)?));
            self.refuse(splices.iter().find_map(why).map(|(offset, why)| Clash { place: file.place(offset), why }))?;
            for change in &changes {
                self.leave(id, &lines, &change.occurrence, !own.is_empty(), &mut planned);
            }
            planned.draft.edit(&file.path, &file.text, splices);
        }
        self.other_files(&read, &mut planned, &mut unmet)?;
        if let Some((path, line)) = unmet.first() {
            fail!(NoMatch, "Nothing was renamed: also names {path}:{line}, which does not have '{}'.", entity.name);
        }
        planned.left = in_order(planned.left);
        planned.places = planned.draft.places();
        if !self.continues_earlier_rename {
            self.beyond_mentions(&mut planned.draft);
        }
        Ok(planned)
    }

    /// What depends on the name without spelling it.
    fn beyond_mentions(&self, draft: &mut Draft) {
        let Self { analyzer, entity, new_name, .. } = *self;
        for &def in &entity.declarations {
            refactoring_of(analyzer.file(def.file).language).finish_rename(analyzer, def, new_name, draft);
        }
        if let Some(def) = analyzer.library_override(entity) {
            draft.doubt(Concern::LibraryMember, analyzer.file(def.file), analyzer.declaration(def).start as usize);
        }
        if let Some((file, offset)) = built_name(analyzer, entity) {
            draft.doubt(Concern::BuiltName, analyzer.file(file), offset);
        }
        draft.focus.words.extend([entity.name.clone(), new_name.to_owned()]);
        draft.focus.renamed = Some((entity.name.clone(), new_name.to_owned()));
    }

    fn template_access(&self) -> TemplateAccess {
        let Self { analyzer, entity, .. } = *self;
        let is_reachable =
            |&def: &Def| analyzer.is_member(def) && !analyzer.declaration(def).is(Traits::FOLDER_PRIVATE);
        match entity.declarations.iter().any(is_reachable) {
            true => refactoring_of(analyzer.file(entity.file).language).template_access(),
            false => TemplateAccess::Never,
        }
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
        let mut files = analyzer.load_containing(&entity.name, family);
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
            let holders = analyzer.files_containing(&other.word);
            let able = holders.iter().filter(|hit| hit.language.is_some_and(|it| analyzer.may_respell(entity, it)));
            let new_word = (other.spell)(new_name);
            for file in analyzer.load_all(&able.map(|hit| hit.path.real()).collect::<Vec<_>>()) {
                for occurrence in analyzer
                    .occurrences(entity, file, &other.word)
                    .into_iter()
                    .filter(|it| it.verdict() != Verdict::Other)
                {
                    let mut change = Change { occurrence, new_word: new_word.clone().unwrap_or(new_name.to_owned()) };
                    // An accessor that stops being one is no property any more, and its uses need more than a new word.
                    if new_word.is_none() && analyzer.has_feature(file, Features::ACCESSORS_ARE_PROPERTIES) {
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
            for change in
                on_line.iter_mut().filter(|change| change.occurrence.place <= Place::NameInString || !has_code)
            {
                change.take(if has_candidate { Verdict::Unknown } else { Verdict::Other });
            }
        }
    }

    fn leave(&self, id: FileId, lines: &Lines, occurrence: &Occurrence, has_own_uses: bool, planned: &mut Planned) {
        let (file, span) = (self.analyzer.file(id), &occurrence.span);
        let is_templated = || !file.outline.markup.contains(span.start) || file.language.is_component();
        let (reason, concern) = match occurrence.place {
            Place::NameInString if occurrence.is_unknown() => (SkipReason::Unknown, Some(Concern::NameInString)),
            _ if occurrence.is_unknown() => (SkipReason::Unknown, Some(Concern::UnknownUse)),
            _ if occurrence.verdict() == Verdict::Own => return,
            Place::Code | Place::NameInString => (SkipReason::Other, None),
            Place::String
                if is_templated() && is_in_template(file.path.real(), &file.text, span, self.template_access()) =>
            {
                (SkipReason::Unknown, Some(Concern::Template))
            }
            Place::String => (SkipReason::String, None),
            Place::Comment => (SkipReason::Comment, None),
        };
        planned.left.push(Mention::new(&file.path, lines, span.start, reason));
        if let Some(concern) = concern {
            let rank = self.analyzer.unlikelihood(self.entity, id, span);
            let unlikelihood = rank * 4 + u8::from(!has_own_uses) * 2 + u8::from(is_secondary(file.path.shown()));
            planned.draft.doubts.push(Doubt { unlikelihood, ..Doubt::new(concern, &file.path, lines, span.start) });
        }
    }

    /// Whose a mention is in a file of another kind, and why that is in doubt.
    fn judge_foreign(&self, file: &Mentions, span: &Span) -> (Verdict, Concern) {
        let Self { analyzer, entity, .. } = *self;
        let (path, context) = (file.path.real(), file.context(analyzer, span.start));
        if (context != Context::Prose || is_template(path))
            && is_in_template(path, &file.text, span, self.template_access())
            && (is_template(path) || file.file.is_some())
        {
            return (Verdict::Unknown, Concern::Template);
        }
        let parts = dotted_path(&file.text, span);
        let by_path = (context == Context::Config).then(|| analyzer.path_verdict(entity, path, &parts)).flatten();
        let is_shared = entity
            .declarations
            .iter()
            .any(|&def| !analyzer.is_local(def) && !analyzer.language(def.file).is_private_to_file(analyzer, def));
        let can_reach =
            lists_word(refactoring_of(analyzer.file(entity.file).language).foreign_users(), extension(path));
        // A config may name a member beside its class, as Spring's and Android's do.
        let names_owner = || {
            let mut owners = entity
                .declarations
                .iter()
                .filter_map(|&def| analyzer.owner_of(def))
                .map(|owner| analyzer.name_of(owner));
            extension(path) == "xml"
                && file.text[..span.start].ends_with('"')
                && owners.any(|owner| !owner.is_empty() && file.text.contains(owner))
        };
        let is_after_module = matches!(parts[..], [.., module, _] if module == analyzer.module_name(entity.file));
        let may_be_own = match context {
            Context::Code => can_reach,
            Context::Config => can_reach || is_after_module || names_owner(),
            _ => false,
        };
        (
            by_path.unwrap_or(if is_shared && may_be_own { Verdict::Unknown } else { Verdict::Other }),
            Concern::OtherLanguage,
        )
    }

    /// Prose, configs, templates, and code in other languages.
    fn other_files(
        &self,
        read: &BTreeSet<&Resolved>,
        planned: &mut Planned,
        unmet: &mut BTreeSet<(Resolved, usize)>,
    ) -> Result<()> {
        let Self { analyzer, entity, new_name, .. } = *self;
        // A template reads an accessor as a property.
        let has_accessors = analyzer.has_feature(entity.file, Features::ACCESSORS_ARE_PROPERTIES)
            && self.template_access() != TemplateAccess::Never;
        let others = analyzer
            .respellings(entity)
            .into_iter()
            .filter(|other| has_accessors && other.word.len() < entity.name.len());
        let spellings = others.filter_map(|other| Some(((other.spell)(new_name)?, other.word)));
        for (new_word, word) in std::iter::once((new_name.to_owned(), entity.name.clone())).chain(spellings) {
            let is_known = |path: &Resolved| {
                read.contains(path) || !(self.admits)(path) || word != entity.name && !is_template(path.real())
            };
            for file in text_mentions::find(analyzer, &word, is_known)? {
                let lines = Lines::new(&file.text);
                for span in &file.spans {
                    let (place, (verdict, concern)) =
                        ((file.path.clone(), lines.number_at(span.start)), self.judge_foreign(&file, span));
                    if self.also.contains(&place) || verdict == Verdict::Own && !self.continues_earlier_rename {
                        unmet.remove(&place);
                        planned.draft.edit(
                            &file.path,
                            &file.text,
                            [Splice { span: span.clone(), text: new_word.clone() }],
                        );
                    } else if verdict == Verdict::Unknown {
                        planned.left.push(Mention::new(&file.path, &lines, span.start, SkipReason::Unknown));
                        planned.draft.doubts.push(Doubt::new(concern, &file.path, &lines, span.start));
                    } else if word == entity.name {
                        planned.left.push(Mention::new(&file.path, &lines, span.start, SkipReason::Text));
                    }
                }
            }
        }
        Ok(())
    }
}
