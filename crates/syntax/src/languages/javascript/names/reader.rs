//! The state of one walk of a JavaScript or TypeScript file.

use std::ops::{Deref, DerefMut};

use crate::languages::javascript::Dialect;
use crate::names::model::{DeclarationId, Expr, ExprId, FILE_SCOPE, Names, Role, ScopeId, ScopeKind, UNKNOWN};
use crate::names::recorder::Recorder;

/// What `this` is in the function that is being read.
#[derive(Clone, Copy)]
pub struct This {
    pub value: ExprId,
    /// Where `this.a = 1` declares a field, in plain JavaScript.
    pub members: Option<ScopeId>,
}

impl This {
    pub const UNKNOWN: Self = Self::of(UNKNOWN);

    pub const fn of(value: ExprId) -> Self {
        Self { value, members: None }
    }
}

pub struct Reader<'t> {
    recorder: Recorder<'t>,
    pub dialect: Dialect,
    pub is_vue: bool,
    pub calls_require: bool,
    pub this: This,
    /// In a Vue component: the instance, which is `this` in the functions of its options.
    pub component: Option<ExprId>,
    /// What has its members in scope in a component's markup.
    pub markup_names: Vec<ExprId>,
    /// Each name that is assigned to, with the value.
    pub(super) assignments: Vec<(ExprId, ExprId)>,
}

impl<'t> Deref for Reader<'t> {
    type Target = Recorder<'t>;

    fn deref(&self) -> &Recorder<'t> {
        &self.recorder
    }
}

impl DerefMut for Reader<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.recorder
    }
}

impl<'t> Reader<'t> {
    pub fn new(text: &'t str, dialect: Dialect) -> Self {
        let mut recorder = Recorder::new(text);
        recorder.names.exports = recorder.open(ScopeKind::Module);
        recorder.scope = FILE_SCOPE;
        Self {
            recorder,
            dialect,
            is_vue: false,
            calls_require: false,
            this: This::UNKNOWN,
            component: None,
            markup_names: vec![],
            assignments: vec![],
        }
    }

    /// Runs `work`, and then leaves any scope that it opened.
    pub fn scoped<Output>(&mut self, work: impl FnOnce(&mut Self) -> Output) -> Output {
        let (scope, this) = (self.scope, self.this);
        let output = work(self);
        (self.scope, self.this) = (scope, this);
        output
    }

    pub fn inside(&mut self, owner: DeclarationId, work: impl FnOnce(&mut Self)) -> ExprId {
        self.scoped(|reader| {
            reader.open_inside(owner);
            work(reader);
        });
        self.declared(owner)
    }

    /// A variable may be declared after an assignment to it, so they are paired at the end.
    pub fn finish(mut self) -> Names {
        for (name, value) in std::mem::take(&mut self.assignments) {
            let Expr::Name { word, scope, .. } = self.names[name] else { continue };
            let scopes = self.names.lineage(scope).filter(|&outer| !self[outer].holds_members());
            let mut declared = scopes.filter_map(|outer| self.declared_in(outer, &self.names[word]));
            let found = declared.next().filter(|&id| matches!(self[id].role, Role::Variable | Role::Parameter));
            drop(declared);
            if let Some(id) = found {
                self[id].values.push(value);
            }
        }
        self.recorder.finish()
    }
}
