//! Works out what names and expressions mean from the files alone, and remembers the answers. Its questions depend on
//! each other, so its methods are spread over `scopes`, `members`, `evaluate`, `calls`, `hierarchy`, `globals` and
//! `imports`.

use std::any::{Any, TypeId};
use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::ops::Deref;
use std::rc::Rc;

use elsa::FrozenMap;
use syntax::names::model::{ExprId, ScopeId};

use super::files::Files;
use super::value::{Def, FileId, Meaning, Values};

/// Questions nest no deeper, so that the stack holds.
const MAX_DEPTH: usize = 120;
/// The sub-questions that one question may ask.
const MAX_STEPS: usize = 30_000;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Question {
    Values(FileId, ExprId),
    Meaning(FileId, ExprId),
    /// A name in a module, whose stars may lead back to it.
    Export(FileId, ScopeId, Rc<str>, u8),
    /// A name in what a scope imports with stars.
    Stars(FileId, ScopeId, Rc<str>, u8),
    Parts(Def),
    Bases(Def),
}

pub type Memo<Answer> = RefCell<HashMap<Question, Answer>>;

pub struct NameResolver<'a> {
    files: Files<'a>,
    /// Imports lead on into installed packages. Only a tool that reads sets it.
    pub follows_libraries: bool,
    pub(super) known_values: Memo<Values>,
    pub(super) known_meanings: Memo<Meaning>,
    pub(super) known_parts: Memo<Vec<Def>>,
    /// What each language has read, such as its manifests.
    states: FrozenMap<TypeId, Box<dyn Any>>,
    open: RefCell<Vec<Question>>,
    /// The outermost open question on which the latest answer depended. Until that is closed, the answer is partial.
    depends_on: Cell<usize>,
    steps: Cell<usize>,
}

impl<'a> Deref for NameResolver<'a> {
    type Target = Files<'a>;

    fn deref(&self) -> &Files<'a> {
        &self.files
    }
}

impl<'a> NameResolver<'a> {
    pub fn new(files: Files<'a>) -> Self {
        Self {
            files,
            follows_libraries: false,
            known_values: Memo::default(),
            known_meanings: Memo::default(),
            known_parts: Memo::default(),
            states: FrozenMap::new(),
            open: RefCell::default(),
            depends_on: Cell::new(usize::MAX),
            steps: Cell::new(0),
        }
    }

    /// The one value of its type that this resolver keeps. `make` runs when it is first asked for.
    pub fn state<State: Any>(&self, make: impl FnOnce() -> State) -> &State {
        let key = TypeId::of::<State>();
        let state = self.states.get(&key).unwrap_or_else(|| self.states.insert(key, Box::new(make())));
        state.downcast_ref().expect("a state is kept under its own type")
    }

    /// Answers a question once. One that depends on itself gets the empty answer, and one that is too hard `give_up`.
    pub fn answer<Item: Clone>(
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
        if depth >= MAX_DEPTH || self.steps.get() > MAX_STEPS || self.deadline.is_over() {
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
}
