//! The files that one call has read, and the search for those that may declare a name.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use base::deadline::Deadline;
use base::parallel;
use base::text::lines::Lines;
use base::text::pattern::Pattern;
use base::text::words::Needle;
use elsa::FrozenVec;
use index::search::ranking::is_secondary;
use index::search::scan::{FileFilter, Hit, Search, Sought};
use project::installed::is_installed;
use project::paths::import_word;
use project::vfs::Vfs;
use store::fs::paths::{Resolved, Resolver};
use store::fs::read::{MAX_PARSED_BYTES, read_document};
use store::fs::walk::skipped::SkipReason;
use syntax::facts::FileFacts;
use syntax::hints::{Hint, hint};
use syntax::language::Language;
use syntax::names::model::{Declaration, DeclarationId, Names, Role, Scope, ScopeKind};
use syntax::names::rules::NameRules;
use syntax::spec::Family;

use super::value::{Def, FileId};

/// Past this, more files are left unread, and their names unknown.
const MAX_LOADED_BYTES: usize = 400 << 20;
/// So few files are all parsed, whatever their lines look like.
const FEW_FILES: usize = 6;
const MAX_DECLARING_FILES: usize = 96;

pub struct File {
    pub path: Resolved,
    pub language: Language,
    pub text: String,
    pub facts: FileFacts,
}

impl Deref for File {
    type Target = FileFacts;

    fn deref(&self) -> &FileFacts {
        &self.facts
    }
}

impl File {
    /// As `path:line`.
    pub fn place(&self, offset: usize) -> String {
        format!("{}:{}", self.path, Lines::new(&self.text).number_at(offset))
    }
}

/// A file that holds a word, and how much its best line looks like a declaration.
pub type CandidateFile = Hit<Option<Hint>>;

type FileIds = Rc<[FileId]>;
type Texts = Rc<[(PathBuf, String)]>;

pub struct Files<'a> {
    pub search: &'a Search<'a>,
    pub deadline: Deadline,
    pub vfs: Arc<Vfs>,
    /// The files on disk, if these are the files as they would be after a change.
    base: Option<&'a Files<'a>>,
    loaded: FrozenVec<Box<File>>,
    loaded_bytes: Cell<usize>,
    ids: RefCell<HashMap<PathBuf, Option<FileId>>>,
    containing: RefCell<HashMap<String, Rc<[CandidateFile]>>>,
    declarers: RefCell<HashMap<(String, Family), FileIds>>,
    cases: RefCell<HashMap<String, Vec<String>>>,
    folders: RefCell<HashMap<PathBuf, Texts>>,
    /// The files that the search for each word could not read.
    skipped: RefCell<HashMap<String, Vec<(SkipReason, String)>>>,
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
            vfs: Arc::default(),
            base: None,
            loaded: FrozenVec::new(),
            loaded_bytes: Cell::new(0),
            ids: RefCell::default(),
            containing: RefCell::default(),
            declarers: RefCell::default(),
            cases: RefCell::default(),
            folders: RefCell::default(),
            skipped: RefCell::default(),
            exhaustive: RefCell::default(),
        }
    }

    /// The same files as they would be after a change.
    pub fn after(&'a self, change: Vfs) -> Self {
        let exhaustive = self.exhaustive.clone();
        Self { vfs: change.into(), base: Some(self), exhaustive, ..Self::new(self.search, self.deadline.clone()) }
    }

    pub fn paths(&self) -> &'a Resolver {
        self.search.scope.resolver
    }

    /// A path as replies show it.
    pub fn show(&self, path: &Path) -> String {
        self.paths().show(path)
    }

    /// The workspace's files that pass, in order.
    pub fn files_where(&self, passes: impl Fn(&Path) -> bool + Sync) -> Vec<PathBuf> {
        let vfs = &*self.vfs;
        let on_disk = self.search.files_where(|path| passes(&vfs.moved(path))).into_iter().map(|path| vfs.moved(&path));
        let all: BTreeSet<_> = on_disk.chain(vfs.texts.keys().filter(|path| passes(path)).cloned()).collect();
        all.into_iter().collect()
    }

    /// Whether a file is an installed package's, or outside all that is searched.
    pub fn is_foreign(&self, path: &Path) -> bool {
        is_installed(path) || !self.search.scope.tops().any(|top| path.starts_with(top.real()))
    }

    pub fn load(&self, path: &Path) -> Option<FileId> {
        self.load_all(&[path]).pop()
    }

    /// Those of the files that are source and may be read.
    pub fn load_all(&self, paths: &[&Path]) -> Vec<FileId> {
        let (search, deadline, vfs) = (self.search, &self.deadline, &*self.vfs);
        let new: Vec<_> = paths.iter().filter(|path| !self.ids.borrow().contains_key(**path)).collect();
        for batch in new.chunks(64) {
            let has_room = self.loaded_bytes.get() < MAX_LOADED_BYTES;
            let read = |path: &&&Path| {
                let on_disk = |path: &Path| {
                    let path = search.scope.resolver.resolve(vfs.origin(path)?.to_str()?).ok()?;
                    Some((vfs.moved(path.real()), read_document(&path, MAX_PARSED_BYTES, "parse").ok()?.text))
                };
                let (real, text) =
                    if vfs.texts.contains_key(**path) { (path.to_path_buf(), String::new()) } else { on_disk(path)? };
                let text = vfs.texts.get(&real).cloned().unwrap_or(text);
                let path = search.scope.resolver.found(real);
                let text = search.showable(&path, text);
                // A file that was named is read in any language, as far as braces tell.
                let by_braces = || search.scope.files.contains(&path).then_some(Language::default());
                let language =
                    Language::for_file(path.real(), &text).or_else(by_braces).filter(|language| language.is_code())?;
                let facts = has_room.then(|| search.index.facts(language, &text, deadline).ok()).flatten();
                Some(File { path, language, text, facts: facts.unwrap_or_default() })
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
            self.loaded_bytes
                .set(self.loaded_bytes.get() + file.text.len() + file.names.bytes() + file.outline.bytes());
            self.loaded.push(Box::new(file));
            FileId(self.loaded.len() - 1)
        })
    }

    /// The source files that hold a word, the project's own first.
    pub fn files_containing(&self, word: &str) -> Rc<[CandidateFile]> {
        if let Some(known) = self.containing.borrow().get(word) {
            return known.clone();
        }
        let needle = Needle::for_name(word);
        let hits = self
            .base
            .map_or_else(|| self.scan(word, &needle), |base| self.adjusted(&base.files_containing(word), &needle));
        self.containing.borrow_mut().entry(word.to_owned()).or_insert(hits.into()).clone()
    }

    /// What a scan would find after the change, given what it finds on disk.
    fn adjusted(&self, on_disk: &[CandidateFile], needle: &Needle) -> Vec<CandidateFile> {
        let moved = on_disk.iter().map(|hit| Hit { path: self.paths().found(self.vfs.moved(hit.path.real())), ..*hit });
        let rewritten = self.vfs.texts.iter().filter_map(|(path, text)| {
            let language = Some(Language::for_file(path, text).filter(|language| language.is_code())?);
            let found = Some(best_hint(needle, language, text.as_bytes())?);
            Some(Hit { path: self.paths().found(path.clone()), language, length: text.len(), found })
        });
        let mut hits: Vec<_> =
            moved.filter(|hit| !self.vfs.texts.contains_key(hit.path.real())).chain(rewritten).collect();
        hits.sort_by_cached_key(|hit| (is_secondary(hit.path.shown()), hit.path.clone()));
        hits
    }

    fn scan(&self, word: &str, needle: &Needle) -> Vec<CandidateFile> {
        let languages: fn(Language) -> bool = |language| language.is_code();
        let filter = FileFilter { languages: Some(languages), needles: &[needle], ascii_suffices: word.is_ascii() };
        let is_main = self.containing.borrow().is_empty();
        // What was skipped matters to the user only for the name that was asked about, which comes first.
        let quiet = self.search.quiet(&self.deadline);
        let search = if is_main { self.search } else { &quiet };
        let mut hits = search.scan(filter, |best: &mut Option<Hint>, language, text| {
            *best = [*best, best_hint(needle, language, text)].into_iter().flatten().min();
        });
        hits.sort_by_key(|hit| is_secondary(hit.path.shown()));
        self.skipped.borrow_mut().insert(word.to_owned(), search.skipped());
        hits
    }

    /// A name as the languages that ignore case write it with other capitals.
    pub fn other_cases(&self, name: &str) -> Vec<String> {
        let find = || {
            let Ok(pattern) = Pattern::text(name, true) else { return vec![] };
            let filter = FileFilter {
                languages: Some(|it| it.names.ignores_case),
                needles: &[],
                ascii_suffices: name.is_ascii(),
            };
            let hits = self.search.quiet(&self.deadline).scan_holding(
                Sought::Matches(&pattern),
                filter,
                |words: &mut BTreeSet<_>, _, text| {
                    words.extend(
                        pattern.regex.find_iter(text).map(|it| String::from_utf8_lossy(&text[it.range()]).into_owned()),
                    )
                },
            );
            let words: BTreeSet<_> = hits.into_iter().flat_map(|hit| hit.found).filter(|word| word != name).collect();
            words.into_iter().collect()
        };
        self.cases.borrow_mut().entry(name.to_owned()).or_insert_with(find).clone()
    }

    /// The files that may hold a word, and could not be read.
    pub fn skipped_for(&self, word: &str) -> Vec<(SkipReason, String)> {
        self.files_containing(word);
        self.skipped.borrow().get(word).cloned().unwrap_or_default()
    }

    pub fn read_every_file_containing(&self, word: &str) {
        self.declarers.borrow_mut().retain(|(known, _), _| known != word);
        self.exhaustive.borrow_mut().push(word.to_owned());
    }

    pub fn is_exhaustive(&self, word: &str) -> bool {
        self.exhaustive.borrow().iter().any(|known| known == word)
    }

    /// Every file of a family that holds a word.
    pub fn load_containing(&self, word: &str, family: Family) -> Vec<FileId> {
        let containing = self.files_containing(word);
        let of_family = containing.iter().filter(|hit| hit.language.is_some_and(|language| language.family == family));
        self.load_all(&of_family.map(|hit| hit.path.real()).collect::<Vec<_>>())
    }

    /// Those of the containing that may declare their word.
    pub fn likely<'h>(
        &self,
        word: &str,
        mut containing: Vec<&'h CandidateFile>,
        is_likely: impl Fn(&CandidateFile) -> bool,
    ) -> Vec<&'h CandidateFile> {
        if containing.len() <= FEW_FILES || self.is_exhaustive(word) {
            return containing;
        }
        containing.retain(|hit| hit.found <= Some(Hint::Likely) || is_likely(hit));
        containing.sort_by_key(|hit| (!is_likely(hit), hit.found));
        containing.truncate(MAX_DECLARING_FILES);
        containing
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
        let containing = self.files_containing(word);
        let of_family = containing.iter().filter(|hit| hit.language.is_some_and(|language| language.family == family));
        let paths: Vec<_> =
            self.likely(word, of_family.collect(), |_| false).iter().map(|hit| hit.path.real()).collect();
        let found = self.load_all(&paths).into();
        self.declarers.borrow_mut().entry(key).or_insert(found).clone()
    }

    /// Whether the search for a word's declarations has read every file that holds it.
    pub fn has_every_declaration_of(&self, word: &str, family: Family) -> bool {
        let containing = self.files_containing(word);
        let count =
            containing.iter().filter(|hit| hit.language.is_some_and(|language| language.family == family)).count();
        let read = self.declaring(word, family);
        read.len() == count && read.iter().all(|&file| self.file(file).names.is_read())
    }

    fn texts_in(&self, folder: &Path, language: Language) -> Texts {
        let list = || {
            let paths = self.vfs.entries(folder).into_iter().filter(|path| Language::for_path(path) == Some(language));
            paths.filter_map(|path| self.vfs.read(&path).map(|text| (path, text))).collect()
        };
        self.folders.borrow_mut().entry(folder.to_owned()).or_insert_with(list).clone()
    }

    /// The first file of a language in a folder.
    pub fn first_in(&self, folder: &Path, language: Language, passes: impl Fn(&Path) -> bool) -> Option<FileId> {
        self.load(&self.texts_in(folder, language).iter().find(|(path, _)| passes(path))?.0)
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

/// What the loaded files say of one declaration or scope.
impl Files<'_> {
    pub fn file(&self, file: FileId) -> &File {
        &self.loaded[file.0]
    }

    pub fn names(&self, file: FileId) -> &Names {
        &self.file(file).names
    }

    pub fn rules(&self, file: FileId) -> &'static NameRules {
        self.file(file).language.spec().names
    }

    pub fn family(&self, file: FileId) -> Family {
        self.file(file).language.family
    }

    pub fn declaration(&self, def: Def) -> &Declaration {
        &self.names(def.file)[def.id]
    }

    pub fn name_of(&self, def: Def) -> &str {
        self.names(def.file).name_of(def.id)
    }

    pub fn role(&self, def: Def) -> Role {
        self.declaration(def).role
    }

    /// The scope in which it is declared.
    pub fn scope_of(&self, def: Def) -> &Scope {
        &self.names(def.file)[self.declaration(def).scope]
    }

    /// Whether it is declared inside a function or a block.
    pub fn is_local(&self, def: Def) -> bool {
        let scope = self.scope_of(def);
        matches!(scope.kind, ScopeKind::Block | ScopeKind::Function) && scope.subject.is_none()
    }

    pub fn is_member(&self, def: Def) -> bool {
        self.scope_of(def).holds_members() && self.role(def) != Role::TypeParameter
    }

    pub fn inside(&self, def: Def, role: Role) -> impl Iterator<Item = Def> {
        self.names(def.file).inside(def.id, role).map(move |id| Def { file: def.file, id })
    }

    /// The declarations of a word in some files.
    pub fn named_in_files(&self, files: &[FileId], word: &str) -> Vec<Def> {
        files.iter().flat_map(|&file| defs(file, self.names(file).named(word))).collect()
    }

    pub fn is_in_same_folder(&self, one: FileId, other: FileId) -> bool {
        self.file(one).path.real().parent() == self.file(other).path.real().parent()
    }

    /// The word by which an import of the file would name it.
    pub fn module_name(&self, file: FileId) -> &str {
        import_word(self.file(file).path.real())
    }

    /// As `path:line`.
    pub fn place_of(&self, def: Def) -> String {
        self.file(def.file).place(self.declaration(def).start as usize)
    }
}

pub fn defs(file: FileId, ids: &[DeclarationId]) -> impl Iterator<Item = Def> + '_ {
    ids.iter().map(move |&id| Def { file, id })
}
