//! The state of one call's analysis: its files, the answers so far, and the limits on each question.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use super::files::{File, Files};
use super::modules::go::GoModule;
use super::modules::javascript::{ModuleResolver, Package};
use super::value::{Def, FileId, Meaning, Values};
use base::deadline::Deadline;
use index::search::scan::Search;
use lsp::pool::{Absence, Lease, Pool};
use store::fs::cargo::Crate;
use syntax::names::model::{Declaration, DeclarationId, ExprId, Names, Role, Scope, ScopeId};
use syntax::names::rules::NameRules;
use syntax::spec::Family;

/// Questions nest no deeper, so that the stack holds.
const MAX_DEPTH: usize = 120;
/// The sub-questions that one question may ask.
const MAX_STEPS: usize = 30_000;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Question {
    Values(FileId, ExprId),
    Meaning(FileId, ExprId),
    /// A name in a module, whose stars may lead back to it.
    Export(FileId, ScopeId, Rc<str>, u8),
    /// A name in what a scope imports with stars.
    Stars(FileId, ScopeId, Rc<str>, u8),
    Parts(Def),
    Bases(Def),
}

pub(super) type Memo<Answer> = RefCell<HashMap<Question, Answer>>;

/// The manifests of the workspace, each kind read when it is first needed.
#[derive(Default)]
pub(super) struct Manifests {
    pub packages: OnceCell<Vec<Package>>,
    pub crates: OnceCell<Vec<Crate>>,
    pub go_modules: OnceCell<Vec<GoModule>>,
    pub global_usings: OnceCell<Vec<String>>,
    pub python_packages: OnceCell<Vec<PathBuf>>,
}

pub struct Analyzer<'a> {
    pub files: Files<'a>,
    pub(super) pool: &'a Arc<Pool>,
    /// The server that was asked last, and the folder and family of the file that it was asked about.
    pub(super) lease: RefCell<Option<(Lease, PathBuf, Family)>>,
    /// Why a family's server did not answer. It is not asked again.
    pub(super) absences: RefCell<HashMap<Family, Absence>>,
    /// How long servers have been waited for.
    pub(super) server_time: Cell<Duration>,
    /// Imports lead on into installed packages. Only a tool that reads sets it.
    pub follows_libraries: bool,
    pub resolver: ModuleResolver,
    pub(super) manifests: Manifests,
    pub(super) known_values: Memo<Values>,
    pub(super) known_meanings: Memo<Meaning>,
    pub(super) known_parts: Memo<Vec<Def>>,
    pub(super) rust_parents: RefCell<HashMap<FileId, Option<Def>>>,
    /// Whether an installed dependency of the project in a folder has a word.
    pub(super) in_dependencies: RefCell<HashMap<(Option<PathBuf>, String), bool>>,
    open: RefCell<Vec<Question>>,
    /// The outermost open question on which the latest answer depended. Until that is closed, the answer is partial.
    depends_on: Cell<usize>,
    steps: Cell<usize>,
}

impl<'a> Analyzer<'a> {
    /// After `deadline`, every answer is unknown.
    pub fn new(search: &'a Search<'a>, pool: &'a Arc<Pool>, deadline: Deadline) -> Self {
        Self {
            files: Files::new(search, deadline),
            pool,
            follows_libraries: false,
            lease: RefCell::default(),
            absences: RefCell::default(),
            server_time: Cell::default(),
            resolver: ModuleResolver::default(),
            manifests: Manifests::default(),
            known_values: Memo::default(),
            known_meanings: Memo::default(),
            known_parts: Memo::default(),
            rust_parents: RefCell::default(),
            in_dependencies: RefCell::default(),
            open: RefCell::default(),
            depends_on: Cell::new(usize::MAX),
            steps: Cell::new(0),
        }
    }

    /// Answers a question once. One that depends on itself gets the empty answer, and one that is too hard `give_up`.
    pub(super) fn answer<Item: Clone>(
        &self,
        memo: &Memo<Vec<Item>>,
        question: Question,
        give_up: impl FnOnce() -> Vec<Item>,
        work: impl FnOnce() -> Vec<Item>,
    ) -> Vec<Item> {
        if let Some(known) = memo.borrow().get(&question) {
            return known.clone();
        }
        let depth = self.open.borrow().len();
        if let Some(position) = self.open.borrow().iter().position(|open| *open == question) {
            self.depends_on.set(self.depends_on.get().min(position));
            return vec![];
        }
        self.steps.set(if depth == 0 { 0 } else { self.steps.get() + 1 });
        if depth >= MAX_DEPTH || self.steps.get() > MAX_STEPS || self.files.deadline.is_over() {
            self.depends_on.set(0);
            return give_up();
        }
        let outer = self.depends_on.replace(usize::MAX);
        self.open.borrow_mut().push(question.clone());
        let answer = work();
        self.open.borrow_mut().pop();
        if self.depends_on.get() >= depth {
            memo.borrow_mut().insert(question, answer.clone());
            self.depends_on.set(usize::MAX);
        }
        self.depends_on.set(self.depends_on.get().min(outer));
        answer
    }

    pub fn file(&self, file: FileId) -> &File {
        self.files.get(file)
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

    pub fn is_member(&self, def: Def) -> bool {
        self.scope_of(def).holds_members() && self.role(def) != Role::TypeParameter
    }

    pub(super) fn inside(&self, def: Def, role: Role) -> impl Iterator<Item = Def> {
        self.names(def.file).inside(def.id, role).map(move |id| Def { file: def.file, id })
    }

    /// The declarations of a word in some files.
    pub(super) fn named_in_files(&self, files: &[FileId], word: &str) -> Vec<Def> {
        files.iter().flat_map(|&file| defs(file, self.names(file).named(word))).collect()
    }

    pub(super) fn is_in_same_folder(&self, one: FileId, other: FileId) -> bool {
        self.file(one).path.real().parent() == self.file(other).path.real().parent()
    }
}

pub(super) fn defs(file: FileId, ids: &[DeclarationId]) -> impl Iterator<Item = Def> + '_ {
    ids.iter().map(move |&id| Def { file, id })
}
