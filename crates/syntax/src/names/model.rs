//! What one file says of its names. It holds no conclusion: `semantics` draws those, across files.

use std::ops::Index;

use base::text::Span;
use bitflags::bitflags;
use serde::{Deserialize, Serialize};

use super::constructs::Call;
use super::constructs::{Argument, Constructs, Mark};
pub use super::ids::{DeclarationId, ExprId, ScopeId, WordId};

macro_rules! indexed {
    ($($id:ident in $list:ident: $item:ty,)*) => {$(

        impl Index<$id> for Names {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$list[id.0 as usize]
            }
        }
    )*};
}

indexed! {
    WordId in words: str,
    ScopeId in scopes: Scope,
    DeclarationId in declarations: Declaration,
    ExprId in expressions: Expr,
}

/// Built-in functions that only convert or measure their argument.
const PURE_BUILTINS: &str =
    "len cap int int32 int64 uint uint32 uint64 float float64 str string bool String Number Boolean Some Ok";

pub const FILE_SCOPE: ScopeId = ScopeId(0);
pub const UNKNOWN: ExprId = ExprId(0);
pub const NOTHING: ExprId = ExprId(1);
pub const PRIMITIVE: ExprId = ExprId(2);
pub const ROOT: ExprId = ExprId(3);
/// The name under which a module exports itself as one value, as `module.exports = f` does.
pub const WHOLE_EXPORT: &str = "=";

bitflags! {
    /// Names in different spaces do not meet: in Java a field and a method may share one.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct Space: u8 {
        const DATA = 1;
        const CALLABLE = 1 << 1;
        const TYPE = 1 << 2;
        const FIELD = 1 << 3;
        const MACRO = 1 << 4;
        const NAMESPACE = 1 << 5;
    }

    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct Traits: u32 {
        const STATIC = 1;
        /// Only its own file can use it.
        const FILE_PRIVATE = 1 << 1;
        /// Only the files in its folder can use it.
        const FOLDER_PRIVATE = 1 << 2;
        /// Only its Rust module and those below can use it.
        const MODULE_PRIVATE = 1 << 3;
        const PUBLIC = 1 << 4;
        /// It announces what is defined elsewhere.
        const PROTOTYPE = 1 << 5;
        const OPTIONAL = 1 << 6;
        /// A parameter that takes any number of arguments.
        const REST = 1 << 7;
        /// The source says that it overrides something.
        const OVERRIDE = 1 << 8;
        const INTERFACE = 1 << 9;
        /// The type of an object literal.
        const LITERAL = 1 << 10;
        /// It hides an earlier one of its name in the same scope.
        const SHADOWS = 1 << 11;
        /// A Go field that is named by its type.
        const EMBEDDED = 1 << 12;
        /// It is read as a field is, and overridden as a method is.
        const PROPERTY = 1 << 13;
        const CONSTRUCTOR = 1 << 14;
        /// Other files may declare more of this type.
        const PARTIAL = 1 << 15;
        const ASYNC = 1 << 16;
        /// No library can have dictated its name: the language would have asked for `override`.
        const OWN_NAME = 1 << 17;
        /// Subclasses in other packages can use it.
        const PROTECTED = 1 << 18;
        /// A pytest fixture, which tests ask for by its name.
        const FIXTURE = 1 << 19;
        /// A parameter to which pytest gives the fixture of its name.
        const INJECTED = 1 << 20;
    }
}

pub const ANY: Space = Space::all();

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ScopeKind {
    File,
    Block,
    Function,
    /// The members of a type.
    Type,
    /// More members for a type that is declared elsewhere: an `impl`, an `extension`, a Go method.
    Extension,
    /// A Rust module or a TypeScript namespace.
    Module,
    /// A package or namespace, to which any file may add.
    Namespace,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Scope {
    pub kind: ScopeKind,
    pub parent: Option<ScopeId>,
    /// The function, type or module whose inside it is.
    pub owner: Option<DeclarationId>,
    pub declarations: Vec<DeclarationId>,
    /// What has all its members in scope here, as with `import *`.
    pub stars: Vec<ExprId>,
    /// The supertypes, or the traits that an extension implements.
    pub bases: Vec<ExprId>,
    /// The type that an extension extends, or the module that a block augments.
    pub subject: Option<ExprId>,
    /// The variables around it are out of reach, as for a function in PHP.
    pub hides_variables: bool,
    /// A bare name may be a member of something that is not written, as in Kotlin's `apply { … }`.
    pub has_hidden_receiver: bool,
}

impl Scope {
    pub fn holds_members(&self) -> bool {
        matches!(self.kind, ScopeKind::Type | ScopeKind::Extension)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    Variable,
    Parameter,
    Field,
    Function,
    Type,
    TypeAlias,
    TypeParameter,
    /// Another name for its values: an import or an export.
    Alias,
    Module,
    Namespace,
    Macro,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Declaration {
    /// Empty for a lambda, a literal or an anonymous class.
    pub word: WordId,
    pub start: u32,
    pub end: u32,
    pub scope: ScopeId,
    pub inner: Option<ScopeId>,
    pub role: Role,
    pub space: Space,
    pub traits: Traits,
    pub visible_from: u32,
    /// For an assignment: where the block ends in which it is sure to have run.
    pub block_end: u32,
    /// For an assignment: where the outermost loop around it starts.
    pub loop_start: u32,
    /// Its written type, a function's result or a type parameter's bound.
    pub written_type: Option<ExprId>,
    /// What it is given, or a function returns. They count only if no type is written.
    pub values: Vec<ExprId>,
    /// The types of a Go method's parameters and results, by which it fits an interface.
    pub signature: Option<WordId>,
}

impl Declaration {
    pub fn span(&self) -> Span {
        self.start as usize..self.end as usize
    }

    pub fn is(&self, traits: Traits) -> bool {
        self.traits.intersects(traits)
    }
}

/// The generic types that a language writes with brackets or marks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Shape {
    Sequence,
    /// Its arguments are the key and the value.
    Map,
    Tuple,
    /// It passes on the members of what it holds.
    Pointer,
    /// A promise or an option, which must be unwrapped.
    Pending,
}

/// An expression or a type, reduced to what tells the owner of a member. A type stands for an instance of it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Expr {
    Unknown,
    /// `null`, which has no members.
    Nothing,
    Primitive,
    /// The namespace that holds all others.
    Root,
    Name {
        word: WordId,
        space: Space,
        scope: ScopeId,
        offset: u32,
        arity: Option<u8>,
    },
    Member {
        word: WordId,
        space: Space,
        owner: ExprId,
        arity: Option<u8>,
    },
    Declared(DeclarationId),
    /// The parameter that a named argument stands for.
    Keyword {
        word: WordId,
        callee: ExprId,
    },
    /// A member of `owner` if that has one, and otherwise the plain name: a Go literal's key, or Java's `case`.
    Key {
        owner: ExprId,
        name: ExprId,
    },
    /// The first, unless the workspace declares only the second.
    Either(ExprId, ExprId),
    /// As an import spells it.
    Module(WordId),
    This(ScopeId),
    /// The class of `this`.
    ThisType(ScopeId),
    Super(ScopeId),
    Instance {
        of: ExprId,
        arguments: Box<[ExprId]>,
    },
    Builtin {
        shape: Shape,
        arguments: Box<[ExprId]>,
    },
    Call {
        callee: ExprId,
        arguments: Box<[ExprId]>,
    },
    /// What a callee takes at a position.
    Expected {
        callee: ExprId,
        index: u8,
    },
    /// What a loop over it gives.
    Element(ExprId),
    Subscript(ExprId),
    /// One of a tuple's parts, or of a library type's arguments.
    Part(ExprId, u8),
    /// After `await` or Rust's `?`.
    Unwrapped(ExprId),
    Union(Box<[ExprId]>),
}

/// How a shorthand is written out, once its key and its value differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Longhand {
    Colon,
    As,
    Equals,
    Braces,
    Quotes,
}

impl Longhand {
    pub fn write(self, key: &str, value: &str) -> String {
        match self {
            Self::Colon => format!("{key}: {value}"),
            Self::As => format!("{key} as {value}"),
            Self::Equals => format!("{key}={value}"),
            Self::Braces => format!("{key}={{{value}}}"),
            Self::Quotes => format!("{key}=\"{value}\""),
        }
    }
}

/// One name that is both a key and a value, as in `{ a }`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Shorthand {
    pub key: ExprId,
    pub longhand: Longhand,
    /// The bytes before the name that go with the value, such as Rust's `ref mut `.
    pub lead: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Certainty {
    Sure,
    /// The code around it did not parse, so it may mean more than it seems to.
    Garbled,
    /// It may be no use of anything, as with a Ruby symbol.
    Possible,
}

/// One identifier, in a declaration too.
#[derive(Debug, Serialize, Deserialize)]
pub struct Use {
    pub start: u32,
    pub end: u32,
    pub value: ExprId,
    pub shorthand: Option<Shorthand>,
    pub certainty: Certainty,
}

impl Use {
    pub fn span(&self) -> Span {
        self.start as usize..self.end as usize
    }
}

/// Where the source spells out another module.
#[derive(Debug, Serialize, Deserialize)]
pub struct Specifier {
    /// Without its quotes.
    pub span: Span,
    pub module: ExprId,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Names {
    pub(super) words: Vec<Box<str>>,
    /// Empty if the file could not be read.
    pub(super) scopes: Vec<Scope>,
    pub(super) declarations: Vec<Declaration>,
    pub(super) expressions: Vec<Expr>,
    /// Sorted by name, then by scope and place.
    pub(super) by_name: Vec<DeclarationId>,
    /// In source order.
    pub uses: Vec<Use>,
    pub specifiers: Vec<Specifier>,
    pub constructs: Constructs,
    /// The scope that importers see.
    pub exports: ScopeId,
    /// The name in a Go file's `package` clause.
    pub package: Option<WordId>,
    /// A JavaScript file that is no module, whose top-level names are globals.
    pub is_script: bool,
}

impl Names {
    pub fn is_read(&self) -> bool {
        !self.scopes.is_empty()
    }

    /// Roughly what it takes in memory.
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.uses)
            + (size_of_val(&*self.words) + size_of_val(&*self.expressions) + size_of_val(&*self.declarations)) * 3 / 2
            + size_of_val(&*self.scopes)
            + self.constructs.bytes()
    }

    /// The declarations of a name, in every scope.
    pub fn named(&self, name: &str) -> &[DeclarationId] {
        let rest = &self.by_name[self.by_name.partition_point(|&id| self.name_of(id) < name)..];
        &rest[..rest.partition_point(|&id| self.name_of(id) == name)]
    }

    pub fn named_in(&self, scope: ScopeId, name: &str) -> &[DeclarationId] {
        let all = self.named(name);
        let rest = &all[all.partition_point(|&id| self[id].scope < scope)..];
        &rest[..rest.partition_point(|&id| self[id].scope == scope)]
    }

    pub fn name_of(&self, id: DeclarationId) -> &str {
        &self[self[id].word]
    }

    pub fn scope_ids(&self) -> impl Iterator<Item = ScopeId> + use<> {
        (0..self.scopes.len() as u32).map(ScopeId)
    }

    /// The scope and those around it, innermost first.
    pub fn lineage(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&inner| self[inner].parent)
    }

    /// The declarations of one role in a function or type, in order.
    pub fn inside(&self, id: DeclarationId, role: Role) -> impl Iterator<Item = DeclarationId> {
        let all = self[id].inner.into_iter().flat_map(|scope| &self[scope].declarations);
        all.copied().filter(move |&inner| self[inner].role == role)
    }

    /// The use that holds the byte at `offset`.
    pub fn use_at(&self, offset: usize) -> Option<&Use> {
        let started = &self.uses[..self.uses.partition_point(|found| found.start as usize <= offset)];
        started.last().filter(|found| offset < found.end as usize)
    }

    pub fn uses_in(&self, span: &Span) -> &[Use] {
        let rest = &self.uses[self.uses.partition_point(|found| (found.start as usize) < span.start)..];
        &rest[..rest.partition_point(|found| (found.start as usize) < span.end)]
    }

    /// Whether working out an argument may change something: it calls or assigns.
    pub fn has_effects(&self, argument: &Argument) -> bool {
        let is_function = matches!(self[argument.value], Expr::Declared(id) if self[id].role == Role::Function);
        let is_conversion = |call: &Call| matches!(self[call.callee], Expr::Name { word, .. } if PURE_BUILTINS.split(' ').any(|it| *it == self[word]) && self.named(&self[word]).is_empty());
        let calls = self
            .constructs
            .calls
            .iter()
            .filter(|call| call.list.is_some() && !is_conversion(call))
            .map(|call| &call.span);
        let mut effects =
            calls.chain(self.constructs.marked(Mark::Assigned)).chain(self.constructs.marked(Mark::Effect));
        !is_function && effects.any(|effect| argument.span.contains(&effect.start))
    }

    /// Whether an argument has the same value whenever it is worked out.
    pub fn is_constant(&self, argument: &Argument) -> bool {
        let reads = |found: &Use| matches!(self[found.value], Expr::Name { .. } | Expr::Member { .. });
        matches!(self[argument.value], Expr::Declared(id) if self[id].role == Role::Function)
            || !self.uses_in(&argument.span).iter().any(reads)
    }

    /// The names of the namespaces, modules and types around a scope, joined by dots. `None` inside a function.
    pub fn path_of(&self, scope: ScopeId) -> Option<String> {
        let mut parts = vec![];
        for outer in self.lineage(scope).map(|outer| &self[outer]) {
            match (outer.kind, outer.owner) {
                (ScopeKind::Function | ScopeKind::Extension, _) => return None,
                (ScopeKind::Block, _) if outer.subject != Some(ROOT) => return None,
                (_, Some(owner)) => parts.push(self.name_of(owner)),
                _ => {}
            }
        }
        parts.reverse();
        Some(parts.join("."))
    }
}
