//! The definitions of each file, with the terms in each part of each, for a ranked search.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use base::text::lines::Lines;
use base::text::terms::{Splitter, Term, identifiers};
use parking_lot::Mutex;
use store::fs::read::read_found;
use store::fs::stamps::FileVersion;
use syntax::outline::{Kind, Symbol};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::sized_cache::SizedCache;
use super::source::Source;

const MAX_BYTES: usize = 120 << 20;

/// A function inside another is listed on its own from this size on.
const MIN_LOCAL_BYTES: usize = 240;
const POSTINGS_IN_A_BUCKET: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Field {
    Name,
    Owner,
    Doc,
    Signature,
    Comment,
    String,
    Body,
    /// Of the definitions inside it.
    Members,
}

pub const FIELDS: usize = Field::Members as usize + 1;
/// Stands for the text outside every definition.
pub const NO_ENTRY: u16 = u16::MAX;

#[derive(Clone, Copy)]
pub struct Posting {
    pub term: Term,
    pub entry: u16,
    pub field: Field,
    pub count: u8,
}

pub struct Definition {
    pub name: Box<str>,
    pub qualified_name: Box<str>,
    pub kind: Kind,
    /// The entry that it is directly inside.
    pub parent: Option<u16>,
    pub is_local: bool,
    pub is_prototype: bool,
    pub start_line: usize,
    pub end_line: usize,
    /// The line of its name.
    pub line: usize,
    /// In terms.
    pub lengths: [u16; FIELDS],
}

#[derive(Default)]
pub struct FileTerms {
    pub entries: Vec<Definition>,
    /// By term, then by entry.
    postings: Box<[Posting]>,
    /// Where the postings of each `Term::bucket` start. A binary search would miss the processor's cache at every step.
    bucket_starts: Box<[u32]>,
    pub path_terms: Vec<Term>,
    /// Those of the file's own name, which end `path_terms`.
    pub name_terms: usize,
    pub length: usize,
    /// The sums of its entries' lengths, and how many entries have each field.
    pub totals: [(u32, u32); FIELDS],
    pub hash: u64,
}

fn is_listed(source: &Source, symbol: &Symbol) -> bool {
    let is_local = source.outline.is_local(symbol);
    symbol.kind != Kind::Impl
        && symbol.kind != Kind::Field
        && (!is_local
            || (symbol.kind.is_callable() || symbol.kind.is_type()) && symbol.declaration.len() >= MIN_LOCAL_BYTES)
        && (symbol.kind != Kind::Variable
            || symbol.parent.is_none_or(|parent| source.outline.symbols[parent].kind == Kind::Module))
}

/// The terms of one file so far, each with where it stands.
struct Collector<'a> {
    splitter: &'a mut Splitter,
    found: Vec<(Term, u16, Field)>,
    lengths: Vec<[u16; FIELDS]>,
    previous: Option<(Term, u16, Field)>,
}

impl Collector<'_> {
    fn add(&mut self, identifier: &str, entry: u16, field: Field) {
        for &term in self.splitter.terms(identifier) {
            self.found.push((term, entry, field));
            let previous = self.previous.replace((term, entry, field)).filter(|it| (it.1, it.2) == (entry, field));
            self.found.extend(
                previous
                    .filter(|_| field != Field::Members)
                    .map(|(before, ..)| (before.followed_by(term), entry, field)),
            );
            if let Some(lengths) = self.lengths.get_mut(usize::from(entry)) {
                lengths[field as usize] = lengths[field as usize].saturating_add(1);
            }
        }
        if matches!(field, Field::Body | Field::Signature) {
            self.found.push((Term::of_identifier(identifier), entry, field));
            // In code, only the words of one identifier make a phrase.
            self.previous = None;
        }
    }

    fn add_all(&mut self, text: &str, entry: u16, field: Field) {
        self.previous = None;
        identifiers(text).for_each(|(_, identifier)| self.add(identifier, entry, field));
    }
}

impl FileTerms {
    pub fn new(source: &Source, splitter: &mut Splitter) -> Self {
        let (outline, lines) = (&source.outline, Lines::new(&source.text));
        let mut symbols: Vec<_> = outline.symbols.iter().filter(|symbol| is_listed(source, symbol)).collect();
        symbols.sort_by_key(|symbol| symbol.full_start);
        // Overloads that follow each other are one entry.
        let groups: Vec<_> = symbols
            .chunk_by(|one, other| (&one.name, one.parent, &one.owner) == (&other.name, other.parent, &other.owner))
            .take(NO_ENTRY.into())
            .collect();
        let span_of =
            |index: usize| groups[index][0].full_start..groups[index][groups[index].len() - 1].declaration.end;
        let mut terms = Collector { splitter, found: vec![], lengths: vec![[0; FIELDS]; groups.len()], previous: None };
        let (mut open, mut next): (Vec<usize>, _) = (vec![], 0);
        let mut parents = vec![None; groups.len()];
        for (offset, identifier) in identifiers(&source.text) {
            open.retain(|&index| offset < span_of(index).end);
            while next < groups.len() && span_of(next).start <= offset {
                parents[next] = open.last().map(|&outer| outer as u16);
                open.push(next);
                next += 1;
            }
            let field_in = |index: usize| {
                let symbol =
                    groups[index].iter().rfind(|symbol| symbol.full_start <= offset).unwrap_or(&groups[index][0]);
                let body_start = symbol.body.as_ref().map(|body| body.start);
                match outline.literals.at(offset) {
                    Some(literal) if Some(literal.start) == body_start => Field::Doc,
                    Some(_) => Field::String,
                    None if outline.comments.contains(offset) => {
                        if offset < symbol.declaration.start {
                            Field::Doc
                        } else {
                            Field::Comment
                        }
                    }
                    None if body_start.is_some_and(|start| offset < start) => Field::Signature,
                    None => Field::Body,
                }
            };
            match open[..] {
                [] => {
                    terms.add(identifier, NO_ENTRY, if outline.is_code(offset) { Field::Body } else { Field::Comment })
                }
                [.., index] if groups[index].iter().any(|symbol| symbol.name_span.contains(&offset)) => {}
                [.., index] => terms.add(identifier, index as u16, field_in(index)),
            }
            if let [.., outer, inner] = open[..]
                && (groups[inner][0].name_span.contains(&offset)
                    || groups[outer][0].kind.is_callable()
                    || field_in(inner) == Field::Doc)
            {
                let previous = terms.previous.take();
                terms.add(identifier, outer as u16, Field::Members);
                terms.previous = previous;
            }
        }
        let entry = |(index, group): (usize, &&[&Symbol])| {
            let (symbol, qualified_name) = (group[group.len() - 1], outline.qualified_name(group[0]));
            terms.add_all(&symbol.name, index as u16, Field::Name);
            terms.add_all(qualified_name.strip_suffix(&symbol.name).unwrap_or(""), index as u16, Field::Owner);
            let (start_line, end_line) = lines.numbers_of(&span_of(index));
            Definition {
                name: symbol.name.as_str().into(),
                qualified_name: qualified_name.into(),
                kind: symbol.kind,
                parent: parents[index],
                is_local: outline.is_local(symbol),
                is_prototype: symbol.is_prototype,
                start_line,
                end_line,
                line: lines.number_at(symbol.name_span.start),
                lengths: terms.lengths[index],
            }
        };
        let entries: Vec<_> = groups.iter().enumerate().map(entry).collect();
        let Collector { mut found, splitter, .. } = terms;
        found.sort_unstable();
        let posting = |same: &[(Term, u16, Field)]| Posting {
            term: same[0].0,
            entry: same[0].1,
            field: same[0].2,
            count: same.len().min(255) as u8,
        };
        let mut terms_in =
            |text: &str| identifiers(text).flat_map(|(_, it)| splitter.terms(it).to_vec()).collect::<Vec<_>>();
        let path = Path::new(source.path.shown());
        let name = terms_in(&path.file_stem().unwrap_or_default().to_string_lossy());
        let total = |field: usize| {
            entries
                .iter()
                .map(|it| u32::from(it.lengths[field]))
                .fold((0, 0), |(sum, count), it| (sum + it, count + u32::from(it > 0)))
        };
        let postings: Box<[_]> = found.chunk_by(|one, other| one == other).map(posting).collect();
        let buckets = postings.len() / POSTINGS_IN_A_BUCKET + 1;
        let start_of = |bucket| postings.partition_point(|it| it.term.bucket(buckets) < bucket) as u32;
        Self {
            bucket_starts: (0..buckets).map(start_of).collect(),
            postings,
            name_terms: name.len(),
            path_terms: [terms_in(&path.parent().unwrap_or(path).to_string_lossy()), name].concat(),
            length: found.len(),
            totals: std::array::from_fn(total),
            hash: xxh3_64(source.text.as_bytes()),
            entries,
        }
    }

    pub fn postings(&self, term: Term) -> &[Posting] {
        let start = self.bucket_starts.get(term.bucket(self.bucket_starts.len())).map_or(0, |start| *start as usize);
        let rest = &self.postings[start..];
        let rest = &rest[rest.iter().take_while(|it| it.term < term).count()..];
        &rest[..rest.iter().take_while(|it| it.term == term).count()]
    }

    fn bytes(&self) -> usize {
        size_of_val(&*self.postings) + size_of_val(&*self.bucket_starts) + size_of_val(&*self.entries) * 3 / 2
    }
}

#[derive(Clone)]
struct Known {
    /// `None` if the file was too fresh for that to prove anything.
    version: Option<FileVersion>,
    /// Its terms hold its path as replies show it.
    shown: Arc<str>,
    terms: Arc<FileTerms>,
}

#[derive(Default)]
pub struct Catalog {
    files: SizedCache<PathBuf, Known, MAX_BYTES>,
    /// By a hash of the text and the shown path, so that the checkouts of one repository share them.
    shared: Mutex<HashMap<u64, Weak<FileTerms>>>,
}

impl Catalog {
    /// `version` was taken before the call.
    pub fn get(&self, path: &Path, shown: &str, version: FileVersion) -> Option<Arc<FileTerms>> {
        let known = self.files.get(path).filter(|it| *it.shown == *shown)?;
        if known.version != Some(version) {
            let version = Some(version).filter(|it| it.is_settled());
            read_found(path).filter(|text| xxh3_64(text.as_bytes()) == known.terms.hash)?;
            self.files.insert(path.to_owned(), Known { version, ..known.clone() }, known.terms.bytes());
        }
        Some(known.terms)
    }

    /// The text of `source` was read before the call, so its version is left for the next look-up to confirm.
    pub fn insert(&self, source: &Source, splitter: &mut Splitter) -> Arc<FileTerms> {
        let key = xxh3_64_with_seed(source.text.as_bytes(), xxh3_64(source.path.shown().as_bytes()));
        let twin = self.shared.lock().get(&key).and_then(Weak::upgrade);
        let terms = twin.unwrap_or_else(|| Arc::new(FileTerms::new(source, splitter)));
        let mut shared = self.shared.lock();
        if shared.len() == shared.capacity() {
            shared.retain(|_, terms| terms.strong_count() > 0);
            let count = shared.len();
            shared.reserve(count);
        }
        shared.insert(key, Arc::downgrade(&terms));
        drop(shared);
        let known = Known { version: None, shown: source.path.shown().into(), terms: terms.clone() };
        self.files.insert(source.path.real().to_owned(), known, terms.bytes());
        terms
    }
}
