//! Builds [`Names`] while a language's reader walks a syntax tree.

use std::collections::HashMap;
use std::ops::{Index, IndexMut};

use base::text::Span;

use super::constructs::{ImportForm, ImportItem, Mark, Statement, StatementKind};
use super::model::{
    ANY, Certainty, Declaration, DeclarationId, Expr, ExprId, FILE_SCOPE, Longhand, Names, PRIMITIVE, Role, Scope,
    ScopeId, ScopeKind, Shape, Shorthand, Space, Specifier, Traits, UNKNOWN, Use, WordId,
};

/// A piece of the text that was parsed.
pub trait Located {
    fn located(&self) -> Span;
}

impl Located for Span {
    fn located(&self) -> Span {
        self.clone()
    }
}

impl Located for tree_sitter::Node<'_> {
    fn located(&self) -> Span {
        self.byte_range()
    }
}

impl Located for oxc_span::Span {
    fn located(&self) -> Span {
        self.start as usize..self.end as usize
    }
}

pub struct Recorder<'t> {
    pub source: &'t str,
    pub names: Names,
    words: HashMap<Box<str>, WordId>,
    pub scope: ScopeId,
    /// What to add to a node's offsets, while a piece of the file is parsed on its own.
    pub shift: isize,
    pub certainty: Certainty,
    pub block_end: u32,
    pub loop_start: u32,
    /// Variables that a condition has shown to be of a type.
    pub narrowed: Vec<(WordId, ExprId)>,
}

impl<'t> Recorder<'t> {
    pub fn new(source: &'t str) -> Self {
        let expressions = vec![Expr::Unknown, Expr::Nothing, Expr::Primitive, Expr::Root];
        let mut recorder = Self {
            source,
            names: Names { expressions, ..Names::default() },
            words: HashMap::new(),
            scope: FILE_SCOPE,
            shift: 0,
            certainty: Certainty::Sure,
            block_end: u32::MAX,
            loop_start: u32::MAX,
            narrowed: vec![],
        };
        recorder.new_scope(ScopeKind::File, None);
        recorder
    }

    pub fn finish(self) -> Names {
        let mut names = self.names;
        names.uses.sort_by_key(|found| found.start);
        names.uses.dedup_by_key(|found| found.start);
        names.constructs.calls.sort_by_key(|call| call.name_end);
        names.constructs.calls.dedup_by_key(|call| call.name_end);
        let mut by_name: Vec<_> = (0..names.declarations.len() as u32).map(DeclarationId).collect();
        by_name.sort_by_key(|&id| (names.name_of(id), names[id].scope, names[id].start));
        Names { by_name, ..names }
    }

    /// Where a node is in the file.
    pub fn span(&self, at: &impl Located) -> Span {
        let Span { start, end } = at.located();
        start.saturating_add_signed(self.shift)..end.saturating_add_signed(self.shift)
    }

    pub fn text(&self, at: &impl Located) -> &'t str {
        self.source.get(self.span(at)).unwrap_or("")
    }

    pub fn word(&mut self, text: &str) -> WordId {
        if let Some(&known) = self.words.get(text) {
            return known;
        }
        self.names.words.push(text.into());
        *self.words.entry(text.into()).or_insert(WordId(self.names.words.len() as u32 - 1))
    }

    pub fn add(&mut self, expression: Expr) -> ExprId {
        self.names.expressions.push(expression);
        ExprId(self.names.expressions.len() as u32 - 1)
    }

    /// Notes that the identifier at `at` stands for `value`.
    pub fn note(&mut self, at: &impl Located, value: ExprId) -> ExprId {
        let Span { start, end } = self.span(at);
        if start < end {
            let certainty = self.certainty;
            self.names.uses.push(Use { start: start as u32, end: end as u32, value, shorthand: None, certainty });
        }
        value
    }

    pub fn mark(&mut self, mark: Mark, at: &impl Located) {
        let span = self.span(at);
        self.names.constructs.marks.push((mark, span));
    }

    pub fn statement(&mut self, at: &impl Located, kind: StatementKind) {
        let span = self.span(at);
        self.names.constructs.statements.push(Statement { span, kind });
    }

    /// An item of an import of the module whose specifier was noted last.
    pub fn import_item(&self, at: &impl Located, form: ImportForm, imported: &str, local: &str) -> ImportItem {
        let (imported, local, specifier) = (imported.to_owned(), local.to_owned(), self.names.specifiers.len() - 1);
        ImportItem { span: self.span(at), form, imported, local, is_type: false, specifier }
    }

    /// An identifier that refers to nothing that can be renamed, such as a loop's label.
    pub fn label(&mut self, at: &impl Located) -> ExprId {
        self.note(at, PRIMITIVE)
    }

    /// Makes the last two uses, which are at one place, the key and the value of a shorthand.
    pub fn join_shorthand(&mut self, longhand: Longhand, lead: usize) {
        if let [.., key, value] = &mut self.names.uses[..]
            && key.start == value.start
        {
            key.shorthand = Some(Shorthand { key: key.value, longhand, lead: lead as u8 });
            key.value = value.value;
            self.names.uses.pop();
        }
    }

    /// A name as it would be looked up at `at`, whatever is written there.
    pub fn name_called(&mut self, name: &str, at: &impl Located, space: Space) -> ExprId {
        let (word, offset) = (self.word(name), self.span(at).start as u32);
        self.add(Expr::Name { word, space, scope: self.scope, offset, arity: None })
    }

    pub fn name(&mut self, at: &impl Located, space: Space) -> ExprId {
        let name = self.name_called(self.text(at), at, space);
        self.note(at, name);
        let text = self.text(at);
        self.narrowed.iter().rfind(|(word, _)| self.names[*word] == *text).map_or(name, |(_, narrowed)| *narrowed)
    }

    pub fn member_called(&mut self, owner: ExprId, name: &str, space: Space) -> ExprId {
        let word = self.word(name);
        self.add(Expr::Member { word, space, owner, arity: None })
    }

    pub fn member(&mut self, owner: ExprId, at: &impl Located, space: Space) -> ExprId {
        let member = self.member_called(owner, self.text(at), space);
        self.note(at, member)
    }

    pub fn keyword(&mut self, callee: ExprId, at: &impl Located) {
        let word = self.word(self.text(at));
        let keyword = self.add(Expr::Keyword { word, callee });
        self.note(at, keyword);
    }

    pub fn key(&mut self, owner: ExprId, at: &impl Located, space: Space) {
        let name = self.name_called(self.text(at), at, space);
        let key = self.add(Expr::Key { owner, name });
        self.note(at, key);
    }

    pub fn module(&mut self, specifier: &str) -> ExprId {
        let word = self.word(specifier);
        self.add(Expr::Module(word))
    }

    /// The module whose specifier is written at `at`.
    pub fn specified_module(&mut self, at: &impl Located) -> ExprId {
        let module = self.module(self.text(at));
        self.names.specifiers.push(Specifier { span: self.span(at), module });
        module
    }

    pub fn instance(&mut self, of: ExprId, arguments: Vec<ExprId>) -> ExprId {
        self.add(Expr::Instance { of, arguments: arguments.into() })
    }

    /// What names the type of an instance: `A` in `A::new`.
    pub fn type_of(&self, instance: ExprId) -> ExprId {
        if let Expr::Instance { of, .. } = self.names[instance] { of } else { instance }
    }

    pub fn builtin(&mut self, shape: Shape, arguments: Vec<ExprId>) -> ExprId {
        self.add(Expr::Builtin { shape, arguments: arguments.into() })
    }

    pub fn union(&mut self, mut parts: Vec<ExprId>) -> ExprId {
        parts.dedup();
        match parts[..] {
            [] => UNKNOWN,
            [only] => only,
            _ => self.add(Expr::Union(parts.into())),
        }
    }

    pub fn call(&mut self, callee: ExprId, arguments: Vec<ExprId>) -> ExprId {
        if let Expr::Name { arity, .. } | Expr::Member { arity, .. } = &mut self.names.expressions[callee.0 as usize] {
            *arity = u8::try_from(arguments.len()).ok();
        }
        self.result_of(callee, arguments)
    }

    /// As [`Self::call`], where the arguments do not tell the number of parameters.
    pub fn result_of(&mut self, callee: ExprId, arguments: Vec<ExprId>) -> ExprId {
        self.add(Expr::Call { callee, arguments: arguments.into() })
    }

    pub fn expected(&mut self, callee: ExprId, index: usize) -> ExprId {
        match u8::try_from(index) {
            Ok(index) if callee != UNKNOWN => self.add(Expr::Expected { callee, index }),
            _ => UNKNOWN,
        }
    }

    pub fn part(&mut self, whole: ExprId, index: usize) -> ExprId {
        u8::try_from(index).map_or(UNKNOWN, |index| self.add(Expr::Part(whole, index)))
    }

    /// The innermost scope that passes.
    pub fn enclosing(&self, passes: impl Fn(&Scope) -> bool) -> Option<ScopeId> {
        self.names.lineage(self.scope).find(|&scope| passes(&self.names[scope]))
    }

    /// `this` or `super`, as `make` says, of the innermost type.
    pub fn of_enclosing_type(&mut self, make: fn(ScopeId) -> Expr) -> ExprId {
        self.enclosing(Scope::holds_members).map_or(UNKNOWN, |scope| self.add(make(scope)))
    }

    pub fn is_in_type(&self) -> bool {
        self[self.scope].holds_members()
    }

    pub fn is_local(&self) -> bool {
        matches!(self[self.scope].kind, ScopeKind::Block | ScopeKind::Function)
    }

    /// The declarations of the current scope after the first `count`.
    pub fn declared_since(&self, count: usize) -> Vec<DeclarationId> {
        self[self.scope].declarations[count..].to_vec()
    }

    /// The latest declaration of a name in one scope, so far.
    pub fn declared_in(&self, scope: ScopeId, name: &str) -> Option<DeclarationId> {
        let word = *self.words.get(name)?;
        self[scope].declarations.iter().copied().rfind(|&id| self[id].word == word)
    }

    /// A declaration whose name is not what stands at `at`, and so is no use.
    pub fn declare_called(&mut self, name: &str, at: &impl Located, role: Role, space: Space) -> DeclarationId {
        let (word, Span { start, end }, scope) = (self.word(name), self.span(at), self.scope);
        let id = DeclarationId(self.names.declarations.len() as u32);
        self.names.declarations.push(Declaration {
            word,
            start: start as u32,
            end: end as u32,
            scope,
            inner: None,
            role,
            space,
            traits: Traits::empty(),
            visible_from: 0,
            block_end: self.block_end,
            loop_start: self.loop_start,
            written_type: None,
            values: vec![],
            signature: None,
        });
        self[scope].declarations.push(id);
        id
    }

    pub fn anonymous(&mut self, at: &impl Located, role: Role) -> DeclarationId {
        let start = at.located().start;
        self.declare_called("", &(start..start), role, ANY)
    }

    pub fn declare(&mut self, at: &impl Located, role: Role, space: Space) -> DeclarationId {
        let id = self.declare_called(self.text(at), at, role, space);
        let declared = self.declared(id);
        self.note(at, declared);
        id
    }

    pub fn declared(&mut self, id: DeclarationId) -> ExprId {
        self.add(Expr::Declared(id))
    }

    pub fn instance_of(&mut self, id: DeclarationId) -> ExprId {
        let declared = self.declared(id);
        self.instance(declared, vec![])
    }

    /// Declares a name that has `value`. A local one is in scope from the offset `from` on.
    pub fn variable(&mut self, at: &impl Located, space: Space, value: ExprId, from: usize) -> DeclarationId {
        let id = self.declare(at, if self.is_in_type() { Role::Field } else { Role::Variable }, space);
        self[id].values.push(value);
        self[id].visible_from = from.saturating_add_signed(self.shift) as u32;
        id
    }

    pub fn parameter(&mut self, at: &impl Located, space: Space, value: ExprId) -> DeclarationId {
        let id = self.declare(at, Role::Parameter, space);
        self[id].values.push(value);
        id
    }

    pub fn alias(&mut self, at: &impl Located, source: ExprId) -> DeclarationId {
        let id = self.declare(at, Role::Alias, ANY);
        self[id].values.push(source);
        id
    }

    pub fn star(&mut self, source: ExprId) {
        let scope = self.scope;
        self[scope].stars.push(source);
    }

    pub fn base(&mut self, base: ExprId) {
        let scope = self.scope;
        self[scope].bases.push(base);
    }

    /// Notes what the innermost function returns.
    pub fn returns(&mut self, value: ExprId) {
        if let Some(function) = self.function() {
            self[function].values.push(value);
        }
    }

    pub fn function(&self) -> Option<DeclarationId> {
        self[self.enclosing(|scope| scope.kind == ScopeKind::Function)?].owner
    }

    fn new_scope(&mut self, kind: ScopeKind, parent: Option<ScopeId>) -> ScopeId {
        self.names.scopes.push(Scope {
            kind,
            parent,
            owner: None,
            declarations: vec![],
            stars: vec![],
            bases: vec![],
            subject: None,
            hides_variables: false,
            has_hidden_receiver: false,
        });
        ScopeId(self.names.scopes.len() as u32 - 1)
    }

    /// Enters a new scope. The caller restores `scope` to leave it.
    pub fn open(&mut self, kind: ScopeKind) -> ScopeId {
        self.scope = self.new_scope(kind, Some(self.scope));
        self.scope
    }

    /// Enters the inside of a function, type, module or namespace.
    pub fn open_inside(&mut self, owner: DeclarationId) -> ScopeId {
        let scope = self.open(match self[owner].role {
            Role::Type => ScopeKind::Type,
            Role::Module => ScopeKind::Module,
            Role::Namespace => ScopeKind::Namespace,
            _ => ScopeKind::Function,
        });
        (self[scope].owner, self[owner].inner) = (Some(owner), Some(scope));
        scope
    }

    pub fn open_extension(&mut self, subject: ExprId) -> ScopeId {
        let scope = self.open(ScopeKind::Extension);
        self[scope].subject = Some(subject);
        scope
    }

    pub fn open_namespace(&mut self, name: &impl Located) {
        let id = self.declare(name, Role::Namespace, Space::NAMESPACE);
        self.open_inside(id);
    }

    /// Runs `work` in another scope that is already open.
    pub fn in_scope<Output>(&mut self, scope: ScopeId, work: impl FnOnce(&mut Self) -> Output) -> Output {
        let outer = std::mem::replace(&mut self.scope, scope);
        let output = work(self);
        self.scope = outer;
        output
    }

    /// In Svelte, `$name` reads the store `name`.
    pub fn strip_store_prefixes(&mut self) {
        for index in 0..self.names.uses.len() {
            let Use { value, shorthand, .. } = self.names.uses[index];
            let Expr::Name { word, space, scope, offset, arity } = self.names[value] else { continue };
            let Some(store) = self.names[word].strip_prefix('$').map(str::to_owned) else { continue };
            if !store.is_empty() && self.declared_in(FILE_SCOPE, &store).is_some() {
                let word = self.word(&store);
                let found = Use {
                    start: offset + 1,
                    value: self.add(Expr::Name { word, space, scope, offset, arity }),
                    shorthand: None,
                    // The key of `{ $a }` would change with it.
                    certainty: if shorthand.is_some() { Certainty::Possible } else { Certainty::Sure },
                    end: self.names.uses[index].end,
                };
                self.names.uses[index] = found;
            }
        }
    }

    /// Notes the identifiers of text that no grammar has parsed, such as a macro's body, each by what precedes it.
    pub fn loose_names(&mut self, at: &impl Located, is_code: impl Fn(usize) -> bool) {
        let (start, text) = (at.located().start, self.text(at));
        for name in text.split(|character: char| !character.is_alphanumeric() && character != '_') {
            let offset = name.as_ptr().addr() - text.as_ptr().addr();
            if name.starts_with(|first: char| !first.is_numeric()) && is_code(offset) {
                let (span, before) = (start + offset..start + offset + name.len(), text[..offset].trim_end());
                match [".", "->", "::"].iter().any(|mark| before.ends_with(mark)) {
                    true => self.member(UNKNOWN, &span, ANY),
                    false => self.name(&span, ANY),
                };
            }
        }
    }
}

macro_rules! indexed {
    ($($id:ident in $list:ident: $item:ty,)*) => {$(
        impl Index<$id> for Recorder<'_> {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.names[id]
            }
        }

        impl IndexMut<$id> for Recorder<'_> {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.names.$list[id.0 as usize]
            }
        }
    )*};
}

indexed! {
    ScopeId in scopes: Scope,
    DeclarationId in declarations: Declaration,
}
