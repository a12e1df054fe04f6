//! Every mention of a symbol's name in a file, each with whose it is. This is all that the tools know of meaning.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use super::analyzer::{Analyzer, defs};
use super::compiler::Placement;
use super::entity::Entity;
use super::value::{Def, FileId, Target, Value, defs_of};
pub use super::verdict::Verdict;
use base::text::Span;
use base::text::pattern::Pattern;
use base::text::words::{Needle, last_word};
use index::search::scan::{FileFilter, Sought};
use lsp::pool::Need;
use syntax::language::Language;
use syntax::names::model::{Certainty, DeclarationId, Expr, ExprId, Longhand, Role, ScopeKind, Use, WHOLE_EXPORT};
use syntax::names::rules::{Spelling, lists_word};
use syntax::outline::Outline;
use syntax::references::{is_code, mentions};
use syntax::spec::Family;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Code,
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
    /// Of a shorthand's value. In strings and comments it is `Other`.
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
    pub fn respellings(&self, entity: &Entity) -> Vec<Respelling> {
        let rules = self.rules(entity.file);
        let known = rules.spellings.iter().filter_map(|&spell| Some(Respelling { word: spell(&entity.name)?, spell }));
        let cases = rules.ignores_case.then(|| self.other_cases(&entity.name)).flatten().unwrap_or_default();
        known.chain(cases.into_iter().map(|word| Respelling { word, spell: |name| Some(name.to_owned()) })).collect()
    }

    /// The name as the workspace writes it with other capitals.
    fn other_cases(&self, name: &str) -> Option<BTreeSet<String>> {
        let (pattern, search) = (Pattern::text(name, true).ok()?, self.files.search);
        let filter =
            FileFilter { languages: Some(|it| it.names.ignores_case), needles: &[], ascii_suffices: name.is_ascii() };
        let hits = search.quiet(search.deadline).scan_holding(
            Sought::Matches(&pattern),
            filter,
            |words: &mut BTreeSet<_>, _, text| {
                words.extend(
                    pattern.regex.find_iter(text).map(|it| String::from_utf8_lossy(&text[it.range()]).into_owned()),
                )
            },
        );
        Some(hits.into_iter().flat_map(|hit| hit.found).filter(|word| word != name).collect())
    }

    /// Whether files in this language may write the symbol's name in another way.
    pub fn may_respell(&self, entity: &Entity, language: Language) -> bool {
        let home = self.file(entity.file).language;
        language.family == home.family
            && match home.family {
                Family::Jvm => language != home,
                Family::JavaScript => language.is_component(),
                _ => true,
            }
    }

    /// The mentions of `word` in a file of the symbol's family, in order.
    pub fn occurrences(&self, entity: &Entity, id: FileId, word: &str) -> Vec<Occurrence> {
        let file = self.file(id);
        let search = self.files.search;
        let outline = LazyCell::new(|| search.outline(file.language, &file.text, Some(&Needle::for_name(word))));
        let whole_words: Vec<_> = mentions(file.language, &file.text, word).map(|span| span.start).collect();
        let is_syntax =
            file.names.is_read() && (file.language.is_keyword(word) || lists_word(self.rules(id).soft_keywords, word));
        let occurrence = |start: usize| {
            let span = start..start + word.len();
            let covering = file.names.use_at(start);
            if let Some(found) = covering.filter(|found| found.span() == span) {
                return Some(self.judge(entity, id, found));
            }
            whole_words.binary_search(&start).ok()?;
            let (place, value) = match outline.as_ref() {
                // Terraform writes a definition's name as a string.
                Ok(outline) if id == entity.file && is_in_head(entity, outline, &file.text, &span) => {
                    (Place::Code, Verdict::Own)
                }
                Ok(outline) if outline.comments.contains(start) => (Place::Comment, Verdict::Other),
                Ok(outline) if outline.literals.contains(start) && self.may_be_key(entity, id, &span) => {
                    (Place::Code, Verdict::Unknown)
                }
                Ok(outline) if !is_code(file.language, outline, &file.text, start) => (Place::String, Verdict::Other),
                // It is a piece of a longer name, such as Ruby's `save!` or a path in a shell command.
                _ if covering.is_some() || is_syntax => return None,
                Ok(_) if entity.is_defined_once || id == entity.file && span.end == entity.span.end => {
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

    /// Whether the string around `span` is of a kind that a language reads as a name.
    fn may_be_key(&self, entity: &Entity, id: FileId, span: &Span) -> bool {
        let (file, quotes) = (self.file(id), ['"', '\'']);
        let before = &file.text[..span.start];
        let line = &before[before.rfind('\n').map_or(0, |at| at + 1)..];
        let is_whole_string = before.ends_with(quotes) && file.text[span.end..].starts_with(quotes);
        let mut owners =
            entity.declarations.iter().filter_map(|&def| self.owner_of(def)).map(|owner| self.name_of(owner));
        match file.language.family {
            Family::JavaScript if line.trim_end_matches(quotes).ends_with("v-bind(") => true,
            Family::JavaScript => {
                is_whole_string
                    && owners.any(|owner| {
                        file.text.contains(&format!("keyof {}", if owner.is_empty() { "typeof" } else { owner }))
                    })
            }
            Family::Php => {
                is_whole_string
                    && ["compact(", "[$this,", "::class,", "method_exists("].iter().any(|lead| line.contains(lead))
            }
            Family::Shell => line.trim_end_matches('{').ends_with('$') || line.trim_start().starts_with("trap "),
            _ => false,
        }
    }

    fn judge(&self, entity: &Entity, file: FileId, found: &Use) -> Occurrence {
        let is_local = || {
            entity
                .declarations
                .iter()
                .all(|&def| matches!(self.scope_of(def).kind, ScopeKind::Block | ScopeKind::Function))
        };
        let verdict = |expression| match (self.verdict(entity, file, expression), found.certainty) {
            (Verdict::Own, Certainty::Possible) => Verdict::Unknown,
            // In code that did not parse, a bare name may be a member, and a member a declaration.
            (Verdict::Other, Certainty::Garbled)
                if (file == entity.file || !is_local())
                    && defs_of(&self.meaning(file, expression)).next().is_none() =>
            {
                Verdict::Unknown
            }
            (verdict, _) => verdict,
        };
        let key =
            found.shorthand.map(|it| Key { verdict: verdict(it.key), longhand: it.longhand, lead: it.lead.into() });
        Occurrence { span: found.span(), place: Place::Code, value: verdict(found.value), key }
    }

    /// The aliases of the symbol that a file declares under other names, each with whether other files can import it.
    pub fn aliases(&self, entity: &Entity, file: FileId, own: &[Span]) -> Vec<(&str, bool)> {
        let names = self.names(file);
        let is_source = |value: ExprId| match names[value] {
            Expr::Declared(id) => entity.declarations.contains(&Def { file, id }),
            _ => own
                .iter()
                .filter_map(|span| names.use_at(span.start))
                .any(|it| it.value == value || it.shorthand.is_some_and(|it| it.key == value)),
        };
        let all = names.scope_ids().flat_map(|scope| &names[scope].declarations);
        let aliases =
            all.filter(|&&id| names[id].role == Role::Alias && names[id].values.iter().any(|&it| is_source(it)));
        let is_shared = |id: DeclarationId| match self.family(file) {
            Family::JavaScript => names[id].scope == names.exports,
            family => {
                family == Family::Rust
                    || family == Family::Python && self.file(file).path.real().ends_with("__init__.py")
            }
        };
        aliases
            .map(|&id| (names.name_of(id), is_shared(id)))
            .filter(|(name, _)| *name != entity.name && *name != "_")
            .collect()
    }

    /// The names that other files give to what `module` exports with no name, and those files.
    pub fn default_importers(&self, entity: &Entity, module: FileId) -> Vec<(FileId, &str)> {
        let stem = self.module_name(module);
        let holders = self.files.holding(stem);
        let imports_it = |file: &FileId| self.file(*file).text.contains(&format!("/{stem}"));
        let files =
            if holders.len() > MAX_IMPORTERS { vec![] } else { self.files.all_holding(stem, Family::JavaScript) };
        let aliases_in = |file: FileId| {
            let names = self.names(file);
            let all = names
                .scope_ids()
                .flat_map(|scope| &names[scope].declarations)
                .filter(|&&id| names[id].role == Role::Alias);
            let is_it = move |id: &&DeclarationId| {
                defs_of(&[self.expand(vec![Def { file, id: **id }], None)])
                    .any(|def| entity.declarations.contains(&def))
            };
            let is_nameless = |id: &&DeclarationId| {
                names[**id].values.iter().any(|&it| self.sought(file, it).is_none_or(|it| it.word == "default"))
            };
            all.filter(is_nameless).filter(is_it).map(|&id| (file, names.name_of(id))).collect::<Vec<_>>()
        };
        let found = files.into_iter().filter(imports_it).flat_map(aliases_in);
        found.filter(|(_, name)| *name != entity.name && !is_nameless_export(name)).collect()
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

    /// As `path:line`.
    pub fn place_of(&self, def: Def) -> String {
        self.file(def.file).place(self.declaration(def).start as usize)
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

/// A module whose name is so common a word is not worth following to its importers.
const MAX_IMPORTERS: usize = 500;

pub fn is_nameless_export(name: &str) -> bool {
    name == "default" || name == WHOLE_EXPORT
}
