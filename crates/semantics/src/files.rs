//! The files that one call has read, and the search for those that may declare a name.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use elsa::FrozenVec;

use super::value::FileId;
use base::deadline::Deadline;
use base::parallel;
use base::text::lines::Lines;
use base::text::words::Needle;
use index::search::ranking::is_secondary;
use index::search::scan::{FileFilter, Hit, Search};
use store::fs::paths::Resolved;
use store::fs::read::{MAX_PARSED_BYTES, read_document, read_found};
use syntax::hints::{Hint, hint};
use syntax::language::Language;
use syntax::names::model::Names;
use syntax::spec::Family;

/// Past this, more files are left unread, and their names unknown.
const MAX_LOADED_BYTES: usize = 400 << 20;
/// So few files are all parsed, whatever their lines look like.
const FEW_FILES: usize = 6;
const MAX_DECLARING_FILES: usize = 96;

pub struct File {
    pub path: Resolved,
    pub language: Language,
    pub text: String,
    /// Empty if the file did not parse.
    pub names: Arc<Names>,
}

impl File {
    /// As `path:line`.
    pub fn place(&self, offset: usize) -> String {
        format!("{}:{}", self.path, Lines::new(&self.text).number_at(offset))
    }
}

/// A file that holds a word, and how much its best line looks like a declaration.
pub type Holder = Hit<Option<Hint>>;

type FileIds = Rc<[FileId]>;
type Texts = Rc<[(PathBuf, String)]>;

pub struct Files<'a> {
    pub search: &'a Search<'a>,
    pub deadline: Deadline,
    loaded: FrozenVec<Box<File>>,
    loaded_bytes: Cell<usize>,
    ids: RefCell<HashMap<PathBuf, Option<FileId>>>,
    holders: RefCell<HashMap<String, Rc<[Holder]>>>,
    declarers: RefCell<HashMap<(String, Family), FileIds>>,
    folders: RefCell<HashMap<PathBuf, Texts>>,
    /// The words for which every file that holds them is read.
    exhaustive: RefCell<Vec<String>>,
}

fn best_hint(needle: &Needle, language: Option<Language>, text: &[u8]) -> Option<Hint> {
    let mut best = None;
    for hit in needle.hits(text) {
        let found = language.map_or(Hint::Never, |language| hint(language, text, hit));
        best = Some(best.map_or(found, |best: Hint| best.min(found)));
        if found == Hint::Declared {
            break;
        }
    }
    best
}

impl<'a> Files<'a> {
    pub fn new(search: &'a Search<'a>, deadline: Deadline) -> Self {
        Self {
            search,
            deadline,
            loaded: FrozenVec::new(),
            loaded_bytes: Cell::new(0),
            ids: RefCell::default(),
            holders: RefCell::default(),
            declarers: RefCell::default(),
            folders: RefCell::default(),
            exhaustive: RefCell::default(),
        }
    }

    pub fn get(&self, id: FileId) -> &File {
        &self.loaded[id.0]
    }

    pub fn load(&self, path: &Path) -> Option<FileId> {
        self.load_all(&[path]).pop()
    }

    /// Those of the files that are source and may be read.
    pub fn load_all(&self, paths: &[&Path]) -> Vec<FileId> {
        let (search, deadline) = (self.search, &self.deadline);
        let new: Vec<_> = paths.iter().filter(|path| !self.ids.borrow().contains_key(**path)).collect();
        for batch in new.chunks(64) {
            let has_room = self.loaded_bytes.get() < MAX_LOADED_BYTES;
            let read = |path: &&&Path| {
                let path = search.scope.resolver.resolve(path.to_str()?).ok()?;
                let text = read_document(&path, MAX_PARSED_BYTES, "parse").ok()?.text;
                let language = Language::for_file(path.real(), &text).filter(|language| language.is_code())?;
                let names = has_room.then(|| search.index.names(language, &text, deadline).ok()).flatten();
                Some(File { path, language, text, names: names.unwrap_or_default() })
            };
            for (path, file) in batch.iter().zip(parallel::map(batch, read)) {
                let id = file.map(|file| self.keep(file));
                self.ids.borrow_mut().insert(path.to_path_buf(), id);
            }
        }
        paths.iter().filter_map(|path| self.ids.borrow()[*path]).collect()
    }

    /// A file that was reached through a link is still one file.
    fn keep(&self, file: File) -> FileId {
        let mut ids = self.ids.borrow_mut();
        *ids.entry(file.path.real().to_owned()).or_default().get_or_insert_with(|| {
            self.loaded_bytes.set(self.loaded_bytes.get() + file.text.len() + file.names.bytes());
            self.loaded.push(Box::new(file));
            FileId(self.loaded.len() - 1)
        })
    }

    /// The source files that hold a word, the project's own first.
    pub fn holding(&self, word: &str) -> Rc<[Holder]> {
        if let Some(known) = self.holders.borrow().get(word) {
            return known.clone();
        }
        let needle = Needle::for_name(word);
        let languages: fn(Language) -> bool = |language| language.is_code();
        let filter = FileFilter { languages: Some(languages), needles: &[&needle], ascii_suffices: word.is_ascii() };
        let is_main = self.holders.borrow().is_empty();
        // What was skipped matters to the user only for the name that was asked about, which comes first.
        let quiet = self.search.quiet(&self.deadline);
        let mut hits =
            if is_main { self.search } else { &quiet }.scan(filter, |best: &mut Option<Hint>, language, text| {
                *best = [*best, best_hint(&needle, language, text)].into_iter().flatten().min();
            });
        hits.sort_by_key(|hit| is_secondary(hit.path.shown()));
        self.holders.borrow_mut().entry(word.to_owned()).or_insert(hits.into()).clone()
    }

    pub fn read_every_holder_of(&self, word: &str) {
        self.declarers.borrow_mut().retain(|(known, _), _| known != word);
        self.exhaustive.borrow_mut().push(word.to_owned());
    }

    pub fn is_exhaustive(&self, word: &str) -> bool {
        self.exhaustive.borrow().iter().any(|known| known == word)
    }

    /// Every file of a family that holds a word.
    pub fn all_holding(&self, word: &str, family: Family) -> Vec<FileId> {
        let holders = self.holding(word);
        let kin = holders.iter().filter(|hit| hit.language.is_some_and(|language| language.family == family));
        self.load_all(&kin.map(|hit| hit.path.real()).collect::<Vec<_>>())
    }

    /// Those of the holders that may declare their word.
    pub fn likely<'h>(
        &self,
        word: &str,
        mut holders: Vec<&'h Holder>,
        is_likely: impl Fn(&Holder) -> bool,
    ) -> Vec<&'h Holder> {
        if holders.len() <= FEW_FILES || self.is_exhaustive(word) {
            return holders;
        }
        holders.retain(|hit| hit.found <= Some(Hint::Likely) || is_likely(hit));
        holders.sort_by_key(|hit| (!is_likely(hit), hit.found));
        holders.truncate(MAX_DECLARING_FILES);
        holders
    }

    /// The files of a family that may declare a word, or extend the type of that name.
    pub fn declaring(&self, word: &str, family: Family) -> Rc<[FileId]> {
        let key = (word.to_owned(), family);
        if let Some(known) = self.declarers.borrow().get(&key) {
            return known.clone();
        }
        if word.is_empty() || self.deadline.is_over() {
            return [].into();
        }
        let holders = self.holding(word);
        let kin = holders.iter().filter(|hit| hit.language.is_some_and(|language| language.family == family));
        let paths: Vec<_> = self.likely(word, kin.collect(), |_| false).iter().map(|hit| hit.path.real()).collect();
        let found = self.load_all(&paths).into();
        self.declarers.borrow_mut().entry(key).or_insert(found).clone()
    }

    /// Whether the search for a word's declarations has read every file that holds it.
    pub fn has_every_declaration_of(&self, word: &str, family: Family) -> bool {
        let holders = self.holding(word);
        let count = holders.iter().filter(|hit| hit.language.is_some_and(|language| language.family == family)).count();
        let read = self.declaring(word, family);
        read.len() == count && read.iter().all(|&file| self.get(file).names.is_read())
    }

    fn texts_in(&self, folder: &Path, language: Language) -> Texts {
        let list = || {
            let entries = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
            let mut paths: Vec<_> = entries.filter(|path| Language::for_path(path) == Some(language)).collect();
            paths.sort();
            paths.into_iter().filter_map(|path| read_found(&path).map(|text| (path, text))).collect()
        };
        self.folders.borrow_mut().entry(folder.to_owned()).or_insert_with(list).clone()
    }

    pub fn has_line_in(&self, folder: &Path, language: Language, start: &str) -> bool {
        let is_it = |line: &str| line.strip_prefix(start).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '));
        self.texts_in(folder, language).iter().any(|(_, text)| text.lines().any(is_it))
    }

    /// The files in one folder, in `language`, that may declare a word.
    pub fn declaring_in(&self, folder: &Path, word: &str, language: Language) -> Vec<FileId> {
        let texts = self.texts_in(folder, language);
        let needle = Needle::for_name(word);
        let may_declare =
            |text: &str| best_hint(&needle, Some(language), text.as_bytes()).is_some_and(|it| it < Hint::Never);
        self.load_all(&texts.iter().filter(|(_, text)| may_declare(text)).map(|(path, _)| &**path).collect::<Vec<_>>())
    }
}
