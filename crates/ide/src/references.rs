//! The uses of a name across files: under its own spelling, its other spellings and its aliases.

use std::collections::{HashSet, VecDeque};

use base::text::Span;
use index::search::definitions::{batch_length, cost};
use semantics::analyzer::Analyzer;
use semantics::entity::Entity;
use semantics::occurrences::{Occurrence, Place, Verdict};
use semantics::value::{Def, FileId, defs_of};
use store::fs::paths::Resolved;
use syntax::language::Language;
use syntax::names::model::{DeclarationId, Expr, ExprId, Role, WHOLE_EXPORT};
use syntax::references::{is_code, mentions};

/// Once the page is full, how much more is parsed just to give an exact count.
const COUNTING_COST: usize = 12 << 20;
/// A module whose name is so common a word is not worth following to its importers.
const MAX_IMPORTERS: usize = 500;

/// What is looked for.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Symbol(&'a Entity),
    /// Whatever has this name, in any language. Every use counts as its own.
    Spelling(&'a str),
}

struct PendingSearch {
    word: String,
    /// With none, every file that holds the word.
    only_in: Option<FileId>,
}

impl Subject<'_> {
    fn name(&self) -> &str {
        match self {
            Self::Symbol(entity) => &entity.name,
            Self::Spelling(name) => name,
        }
    }

    fn uses_in(&self, analyzer: &Analyzer, id: FileId, word: &str) -> Vec<Occurrence> {
        let file = analyzer.file(id);
        let Self::Symbol(entity) = self else {
            // Terraform writes a definition's name as a string.
            let is_defined = |span: &Span| {
                file.outline.literals.contains(span.start)
                    && file.outline.around(span.start).any(|it| it.name_span == *span)
            };
            let is_used =
                |span: &Span| is_code(file.language, &file.outline, &file.text, span.start) || is_defined(span);
            // An alias is a bare name, and its own import is already listed under the first name.
            let is_alias_use =
                |span: &Span| !file.outline.imports.contains(span.start) && !file.text[..span.start].ends_with('.');
            let gives_it = |&alias: &DeclarationId| {
                file.names[alias].values.iter().any(|&it| analyzer.sought(id, it).is_some_and(|it| it.word != word))
            };
            let is_declared_here = word != self.name() && file.names.named(word).iter().any(gives_it);
            let spans = mentions(file.language, &file.text, word)
                .filter(is_used)
                .filter(|span| !is_declared_here || is_alias_use(span));
            return spans.map(|span| Occurrence { span, place: Place::Code, value: Verdict::Own, key: None }).collect();
        };
        let mut found = analyzer.occurrences(entity, id, word);
        let is_use = |it: &Occurrence| {
            it.place == Place::Code || it.place == Place::NameInString && it.verdict() != Verdict::Other
        };
        let is_its_name =
            word == entity.name || file.language.names.ignores_case && word.eq_ignore_ascii_case(&entity.name);
        found.retain(|it| is_use(it) && (is_its_name || it.verdict() == Verdict::Own));
        found
    }
}

/// Hands `visit` the occurrences in code of each file that `admits` passes, until it has returned false and enough
/// has been parsed. A file may come again for an alias. Returns how many files were left unparsed.
pub fn each_use(
    analyzer: &Analyzer,
    subject: Subject,
    admits: impl Fn(&Resolved) -> bool,
    mut visit: impl FnMut(FileId, Vec<Occurrence>) -> bool,
) -> usize {
    let entity = if let Subject::Symbol(entity) = subject { Some(entity) } else { None };
    let is_caseless = |language: Language| language.names.ignores_case && !language.names.reads_names();
    let respelled: Vec<_> = match subject {
        Subject::Symbol(entity) => analyzer.respellings(entity).into_iter().map(|other| other.word).collect(),
        Subject::Spelling(name) => analyzer.other_cases(name),
    };
    let words = std::iter::once(subject.name().to_owned()).chain(respelled.iter().cloned());
    let mut pending: VecDeque<_> = words.map(|word| PendingSearch { word, only_in: None }).collect();
    let mut done = HashSet::new();
    let (mut unparsed, mut spent, mut wants_more) = (0, 0, true);
    while let Some(PendingSearch { word, only_in }) = pending.pop_front() {
        let mut look_in = |file: FileId| {
            let (mut found, mut words) = (vec![], vec![word.clone()]);
            while let Some(word) = words.pop() {
                if !done.insert((word.clone(), file)) {
                    continue;
                }
                let more = subject.uses_in(analyzer, file, &word);
                for search in alias_searches(analyzer, subject, file, &more) {
                    if search.only_in.is_none_or(|only| only == file) {
                        words.push(search.word.clone());
                    }
                    if search.only_in != Some(file) {
                        pending.push_back(search);
                    }
                }
                found.extend(more);
            }
            found.sort_by_key(|it| it.span.start);
            found.is_empty() || !admits(&analyzer.file(file).path) || visit(file, found)
        };
        if let Some(first) = only_in.or(entity.filter(|entity| entity.name == word).map(|entity| entity.file)) {
            wants_more &= look_in(first);
        }
        let containing = if only_in.is_some() { [].into() } else { analyzer.files_containing(&word) };
        let is_wanted = |language: Language| match entity {
            Some(entity) if respelled.contains(&word) => analyzer.may_respell(entity, language),
            Some(entity) => language.family == analyzer.family(entity.file),
            None => !respelled.contains(&word) || is_caseless(language),
        };
        let wanted: Vec<_> = containing
            .iter()
            .filter(|hit| hit.language.map_or(entity.is_none(), is_wanted) && admits(&hit.path))
            .collect();
        let mut rest = &wanted[..];
        while !rest.is_empty() && (wants_more || spent < COUNTING_COST) && !analyzer.deadline.is_over() {
            let batch;
            (batch, rest) = rest.split_at(batch_length(rest.iter().copied()));
            spent += batch.iter().copied().map(cost).sum::<usize>();
            for file in analyzer.load_all(&batch.iter().map(|hit| hit.path.real()).collect::<Vec<_>>()) {
                wants_more &= look_in(file);
            }
        }
        unparsed += rest.len();
    }
    unparsed
}

fn is_nameless_export(name: &str) -> bool {
    name == "default" || name == WHOLE_EXPORT
}

fn aliases(names: &syntax::names::model::Names) -> impl Iterator<Item = DeclarationId> {
    names.scope_ids().flat_map(|scope| &names[scope].declarations).copied().filter(|&id| names[id].role == Role::Alias)
}

/// The searches for the other names that a file gives to what is used at `found`.
fn alias_searches(analyzer: &Analyzer, subject: Subject, id: FileId, found: &[Occurrence]) -> Vec<PendingSearch> {
    let (file, names) = (analyzer.file(id), analyzer.names(id));
    let own: Vec<_> =
        found.iter().filter(|it| it.verdict() == Verdict::Own).filter_map(|it| names.use_at(it.span.start)).collect();
    let is_source = |value: &ExprId| match (&names[*value], subject) {
        (Expr::Declared(declared), Subject::Symbol(entity)) => {
            entity.declarations.contains(&Def { file: id, id: *declared })
        }
        (Expr::Module(specifier), Subject::Spelling(name)) => names[*specifier].rsplit('.').next() == Some(name),
        _ => own.iter().any(|it| it.value == *value || it.shorthand.is_some_and(|it| it.key == *value)),
    };
    let mut searches = vec![];
    for alias in aliases(names).filter(|&alias| {
        found.iter().any(|it| it.verdict() == Verdict::Own) && names[alias].values.iter().any(is_source)
    }) {
        match (names.name_of(alias), subject) {
            (name, _) if name == subject.name() || name == "_" => {}
            (name, Subject::Symbol(entity)) if is_nameless_export(name) => {
                searches.extend(default_importers(analyzer, entity, id))
            }
            (name, _) if is_nameless_export(name) => {}
            (name, _) => {
                let only_in = (!analyzer.language(id).exports_alias(file, alias)).then_some(id);
                searches.push(PendingSearch { word: name.to_owned(), only_in });
            }
        }
    }
    searches
}

/// The names that other files give to what `module` exports with no name.
fn default_importers(analyzer: &Analyzer, entity: &Entity, module: FileId) -> Vec<PendingSearch> {
    let (stem, mut searches) = (analyzer.module_name(module), vec![]);
    if analyzer.files_containing(stem).len() > MAX_IMPORTERS {
        return searches;
    }
    for id in analyzer.load_containing(stem, analyzer.family(module)) {
        let (file, names) = (analyzer.file(id), analyzer.names(id));
        let names_it = names.specifiers.iter().any(|it| file.text[it.span.clone()].contains(stem));
        for alias in aliases(names).filter(|_| names_it) {
            let is_nameless =
                names[alias].values.iter().any(|&it| analyzer.sought(id, it).is_none_or(|it| it.word == "default"));
            let is_it = || {
                defs_of(&[analyzer.expand(vec![Def { file: id, id: alias }], None)])
                    .any(|def| entity.declarations.contains(&def))
            };
            let name = names.name_of(alias);
            if is_nameless && name != entity.name && !is_nameless_export(name) && is_it() {
                searches.push(PendingSearch { word: name.to_owned(), only_in: Some(id) });
            }
        }
    }
    searches
}
