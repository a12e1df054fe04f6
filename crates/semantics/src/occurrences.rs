//! Every mention of a symbol's name in a file, each with whose it is. This is all that the tools know of meaning.

use std::path::Path;

use base::text::Span;
use base::text::words::last_word;
use lsp::pool::Need;
use syntax::language::Language;
use syntax::names::model::{ANY, Certainty, Expr, Longhand, Role, Use};
use syntax::names::rules::{Spelling, lists_word};
use syntax::outline::{Kind, Outline};
use syntax::references::{is_code, mentions};

use super::analyzer::Analyzer;
use super::compiler::Placement;
use super::entity::Entity;
use super::files::defs;
use super::languages::semantics_of;
use super::strings::{StringAt, dotted_path};
use super::value::{FileId, Sought, Target, Value, defs_of, is_declared};
pub use super::verdict::Verdict;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Code,
    /// In a string that a program may read as a name, such as a mock's dotted path.
    NameInString,
    String,
    Comment,
}

/// The key of a shorthand such as `{ a }`, whose one word is also a value.
#[derive(Clone, Copy)]
pub struct Key {
    pub verdict: Verdict,
    pub longhand: Longhand,
    /// The bytes before the word that go with the value.
    pub lead: usize,
}

#[derive(Clone)]
pub struct Occurrence {
    pub span: Span,
    pub place: Place,
    /// Of a shorthand's value. In plain strings and comments it is `Other`.
    pub value: Verdict,
    pub key: Option<Key>,
}

impl Occurrence {
    /// The nearer to `Own` of its key's and its value's.
    pub fn verdict(&self) -> Verdict {
        self.key.map_or(self.value, |key| key.verdict.min(self.value))
    }

    pub fn is_unknown(&self) -> bool {
        self.value == Verdict::Unknown || self.key.is_some_and(|key| key.verdict == Verdict::Unknown)
    }
}

/// Another way to write a symbol's name, such as `price-tag` for `PriceTag`.
pub struct Respelling {
    pub word: String,
    pub spell: Spelling,
}

impl Analyzer<'_> {
    /// Where scopes are read, as in PHP, the case of variables and constants matters.
    pub fn ignores_case_of(&self, entity: &Entity) -> bool {
        let is_caseless = |&def| matches!(self.role(def), Role::Function | Role::Type);
        self.rules(entity.file).ignores_case && entity.declarations.iter().all(is_caseless)
    }

    pub fn respellings(&self, entity: &Entity) -> Vec<Respelling> {
        let rules = self.rules(entity.file);
        let known = rules.spellings.iter().filter_map(|&spell| Some(Respelling { word: spell(&entity.name)?, spell }));
        let cases = if self.ignores_case_of(entity) { self.other_cases(&entity.name) } else { vec![] };
        known.chain(cases.into_iter().map(|word| Respelling { word, spell: |name| Some(name.to_owned()) })).collect()
    }

    /// Whether files in this language may write the symbol's name in another way.
    pub fn may_respell(&self, entity: &Entity, language: Language) -> bool {
        let home = self.file(entity.file).language;
        language.family == home.family && semantics_of(language).respells_names_of(language, home)
    }

    /// The mentions of `word` in a file of the symbol's family, in order.
    pub fn occurrences(&self, entity: &Entity, id: FileId, word: &str) -> Vec<Occurrence> {
        let file = self.file(id);
        let outline = &*file.outline;
        let whole_words: Vec<_> = mentions(file.language, &file.text, word).map(|span| span.start).collect();
        let is_syntax =
            file.names.is_read() && (file.language.is_keyword(word) || lists_word(self.rules(id).soft_keywords, word));
        let is_no_variable =
            || self.file(entity.file).symbol_named_at(&entity.span).is_some_and(|it| it.kind != Kind::Field);
        let occurrence = |start: usize| {
            let span = start..start + word.len();
            let covering = file.names.use_at(start);
            if let Some(found) = covering.filter(|found| found.span() == span) {
                return Some(self.judge(entity, id, found));
            }
            whole_words.binary_search(&start).ok()?;
            let (place, value) = match () {
                // Terraform writes a definition's name as a string.
                _ if id == entity.file && is_in_head(entity, outline, &file.text, &span) => (Place::Code, Verdict::Own),
                _ if outline.comments.contains(start) => (Place::Comment, Verdict::Other),
                _ if outline.literals.contains(start)
                    && let Some(verdict) = self.string_verdict(entity, id, &span) =>
                {
                    (Place::NameInString, verdict)
                }
                _ if !is_code(file.language, outline, &file.text, start) => (Place::String, Verdict::Other),
                // It is a piece of a longer name, such as Ruby's `save!` or a path in a shell command.
                _ if covering.is_some() || is_syntax => return None,
                _ if (file.language.is_variable)(&file.text[..start]) && is_no_variable() => return None,
                _ if entity.is_defined_once || id == entity.file && span.end == entity.span.end => {
                    (Place::Code, Verdict::Own)
                }
                _ => (Place::Code, Verdict::Unknown),
            };
            Some(Occurrence { span, place, value, key: None })
        };
        let mut found: Vec<_> = memchr::memmem::find_iter(file.text.as_bytes(), word).filter_map(occurrence).collect();
        self.settle(entity, id, word, &mut found);
        found
    }

    /// Asks a language server about the unknown occurrences. Before a rename it also checks those that seem another's.
    fn settle(&self, entity: &Entity, id: FileId, word: &str, found: &mut [Occurrence]) {
        let is_checked = |it: &Occurrence| {
            let is_member_use = self
                .names(id)
                .use_at(it.span.start)
                .is_some_and(|it| matches!(self.names(id)[it.value], Expr::Member { .. }));
            entity.is_checked_throughout && is_member_use && it.verdict() == Verdict::Other
        };
        let mut open: Vec<_> =
            found.iter_mut().filter(|it| it.place == Place::Code && (it.is_unknown() || is_checked(it))).collect();
        if open.is_empty() || entity.declarations.is_empty() {
            return;
        }
        let need = if open.iter().any(|it| it.is_unknown()) { Need::Any } else { Need::Warm };
        let offsets: Vec<_> = open.iter().map(|it| it.span.start).collect();
        for (occurrence, mut placements) in open.iter_mut().zip(self.placements(id, word, &offsets, need)) {
            let side = match &mut occurrence.key {
                Some(key) => {
                    // For a shorthand the server also gives the variable.
                    placements.retain(|it| self.placed_def(it).is_none_or(|def| self.is_member(def)));
                    &mut key.verdict
                }
                None => &mut occurrence.value,
            };
            if *side != Verdict::Own {
                *side = self.verdict_by_placement(entity, &placements).unwrap_or(*side);
            }
        }
    }

    /// For reading: the symbol with each property that only passes it on, as in `export default { parse }`.
    pub fn with_shorthands(&self, entity: Entity) -> Entity {
        let properties = defs(entity.file, self.names(entity.file).named(&entity.name));
        let mut passing: Vec<_> =
            properties.filter(|def| self.is_member(*def) && !entity.declarations.contains(def)).collect();
        if !passing.is_empty() {
            let uses = self.occurrences(&entity, entity.file, &entity.name);
            passing.retain(|&def| {
                uses.iter().any(|it| it.verdict() == Verdict::Own && it.span == self.declaration(def).span())
            });
        }
        if passing.is_empty() { entity } else { self.joined(&entity, &passing) }
    }

    /// Whose a word in a string is, if the string may be read as code. `None` if it is only text.
    fn string_verdict(&self, entity: &Entity, id: FileId, span: &Span) -> Option<Verdict> {
        let (file, string) = (self.file(id), StringAt::new(self.file(id), span));
        if string.is_path()
            && let Some(verdict) = self.path_verdict(entity, file.path.real(), &dotted_path(&file.text, span))
        {
            return Some(verdict);
        }
        let declarations = Vec::from_iter(entity.declarations.iter().copied());
        // As in `stub(door, 'close')`, where the argument before the string has the member.
        let follows_owner = || {
            let (call, index) = file.names.constructs.call_around(span.start)?;
            let owners = self.values(id, call.arguments[..index].last()?.value);
            let sought = Sought { word: &file.text[span.clone()], space: ANY, arity: None, from: id };
            Some(defs_of(&self.members_of_any(&owners, sought)).any(|def| entity.declarations.contains(&def)))
        };
        let may_name = self.language(id).string_may_name(self, &declarations, id, span)
            || string.is_whole() && self.rules(id).is_dynamic && follows_owner() == Some(true);
        may_name.then_some(Verdict::Unknown)
    }

    /// Whose a dotted path is that stands in the file `near`. `None` if it does not lead into the workspace.
    pub fn path_verdict(&self, entity: &Entity, near: &Path, parts: &[&str]) -> Option<Verdict> {
        let meaning =
            self.language(entity.file).meaning_of_path(self, entity.file, near, parts).filter(|_| parts.len() > 1)?;
        match defs_of(&meaning).any(|def| entity.declarations.contains(&def)) {
            true => Some(Verdict::Own),
            false => is_declared(&meaning).then_some(Verdict::Other),
        }
    }

    fn judge(&self, entity: &Entity, file: FileId, found: &Use) -> Occurrence {
        let is_local = || entity.declarations.iter().all(|&def| self.is_local(def));
        let verdict = |expression| match (self.verdict(entity, file, expression), found.certainty) {
            (Verdict::Own, Certainty::Possible) => Verdict::Unknown,
            // In code that did not parse, a bare name may be a member, and a member a declaration.
            (Verdict::Other, Certainty::Garbled)
                if (file == entity.file || !is_local())
                    && !self
                        .meaning(file, expression)
                        .iter()
                        .flatten()
                        .any(|it| matches!(it, Target::Declared(..) | Target::Outside(_))) =>
            {
                Verdict::Unknown
            }
            (verdict, _) => verdict,
        };
        let key =
            found.shorthand.map(|it| Key { verdict: verdict(it.key), longhand: it.longhand, lead: it.lead.into() });
        Occurrence { span: found.span(), place: Place::Code, value: verdict(found.value), key }
    }

    /// Where the use at `offset` is defined, in words, if that is known.
    pub fn origin(&self, file: FileId, offset: usize) -> Option<String> {
        let meaning = self.meaning(file, self.names(file).use_at(offset)?.value);
        if let Some(def) = defs_of(&meaning).find(|&def| self.role(def) != Role::Alias) {
            return Some(self.place_of(def));
        }
        let outside = meaning.iter().flatten().find_map(|target| match target {
            Target::Outside(Value::Module(module)) => Some(self.file(*module).path.to_string()),
            Target::Outside(Value::Path(_) | Value::LibraryMethod(..)) => Some("a package".to_owned()),
            _ => None,
        });
        outside.or_else(|| {
            let found = self.names(file).use_at(offset)?;
            match *self.placements(file, &self.file(file).text[found.span()], &[found.start as usize], Need::Warm)[0]
                .first()?
            {
                Placement::Library => Some("a package".to_owned()),
                placed => self.placed_def(&placed).map(|def| self.place_of(def)),
            }
        })
    }

    /// For an unknown occurrence: 0 if its receiver is named like the symbol's owner, 1 if its file names that, or 2.
    pub fn unlikelihood(&self, entity: &Entity, id: FileId, span: &Span) -> u8 {
        let owner = entity
            .declarations
            .iter()
            .filter_map(|&def| self.owner_of(def))
            .map(|def| self.name_of(def))
            .find(|it| !it.is_empty());
        let (owner, text) = (owner.unwrap_or(self.module_name(entity.file)), &self.file(id).text);
        let before = text[..span.start].trim_end_matches(['.', '?', '!', '-', '>', ':', '(', ')']);
        let plain = |word: &[u8]| String::from_utf8_lossy(word).to_lowercase().replace('_', "");
        let (receiver, plain_owner) = (plain(last_word(before.as_bytes())), plain(owner.as_bytes()));
        match receiver.len() > 2 && (plain_owner.contains(&receiver) || receiver.contains(&plain_owner)) {
            true => 0,
            false => 2 - u8::from(text.contains(owner)),
        }
    }
}

/// In a language whose scopes are not read: whether this is the name that defines the symbol, or that of one of its
/// clauses, which start as the first does.
fn is_in_head(entity: &Entity, outline: &Outline, text: &str, span: &Span) -> bool {
    let lead = |offset: usize| text[..offset].rsplit('\n').next().filter(|lead| !lead.trim().is_empty());
    let is_clause = || {
        let own = outline.symbols.iter().find(|symbol| symbol.name_span == entity.span);
        own.is_some_and(|own| {
            own.declaration.contains(&span.start)
                && lead(span.start).is_some_and(|it| Some(it) == lead(entity.span.start))
        })
    };
    entity.declarations.is_empty() && (*span == entity.span || is_clause())
}
