//! The pieces of a file that refactorings rewrite, each with its span: imports, calls, parameter lists and statements.
//! The readers of JavaScript, Python, Go, Rust and Java record them.

use base::text::Span;
use serde::{Deserialize, Serialize};

use super::ids::{DeclarationId, ExprId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ImportForm {
    /// One name of the module's.
    Named,
    Default,
    /// The module itself: `* as a`, `a = require(…)`, or Python's `import a`.
    Whole,
    /// All its names.
    Star,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ImportItem {
    pub span: Span,
    pub form: ImportForm,
    /// As the module calls it. For Python's `import a.b`, the module's dotted name.
    pub imported: String,
    pub local: String,
    /// It, or its whole statement, is for types only.
    pub is_type: bool,
    /// Its index among the file's specifiers.
    pub specifier: usize,
}

/// When an import runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Placement {
    TopLevel,
    /// Directly under `if TYPE_CHECKING:`.
    TypeChecking,
    /// Under another top-level `if` or `try`.
    Conditional,
    /// In a function or a class.
    Local,
}

/// A statement that binds or passes on names of another module.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ImportStatement {
    pub span: Span,
    pub items: Vec<ImportItem>,
    pub placement: Placement,
    pub is_export: bool,
    pub is_type: bool,
    /// It is CommonJS's `const … = require(…)`.
    pub is_require: bool,
    /// As in `with { type: 'json' }`.
    pub attributes: Option<Span>,
}

impl ImportStatement {
    pub fn new(span: Span, items: Vec<ImportItem>) -> Self {
        let placement = Placement::TopLevel;
        Self { span, items, placement, is_export: false, is_type: false, is_require: false, attributes: None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ArgumentKind {
    Positional,
    /// With where its keyword is, and where its value starts.
    Keyword(Span, usize),
    /// It stands for any number of arguments.
    Spread,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Argument {
    pub span: Span,
    pub kind: ArgumentKind,
    pub value: ExprId,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Call {
    pub span: Span,
    pub callee: ExprId,
    /// Where the callee's last name ends.
    pub name_end: usize,
    /// The arguments with their parentheses. A JSX tag has none.
    pub list: Option<Span>,
    pub arguments: Vec<Argument>,
}

impl Call {
    /// Where its list starts, or the call itself if it has none. No two calls of a file share it.
    pub fn list_start(&self) -> usize {
        self.list.as_ref().unwrap_or(&self.span).start
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ParameterKind {
    Plain,
    /// TypeScript's `a?`.
    Optional,
    Rest,
    /// Python's `**kwargs`.
    KeywordRest,
    /// `self`, which a method's call does not list.
    Receiver,
    /// Python's `*` and `/`.
    Separator,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Parameter {
    /// In Go's `a, b int`, that of `a` is its name alone.
    pub span: Span,
    /// Its name or its pattern. It is empty if only a type is written.
    pub name: Span,
    pub kind: ParameterKind,
    pub written_type: Option<Span>,
    pub default: Option<Span>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ParameterList {
    pub function: DeclarationId,
    /// With its parentheses, if it has any.
    pub span: Span,
    pub parameters: Vec<Parameter>,
    /// Called through its type, as in `Door.open(door)`, the function takes an instance first.
    pub takes_instance: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum StatementKind {
    /// Such as `'use client'`.
    Directive,
    /// An `if` or a `try` that only imports, or assigns what stands in for an import.
    ConditionalImports,
    /// It declares one name.
    Definition,
    /// The same after `export`.
    Exported,
    /// With where the words `export default` end.
    ExportedAsDefault(usize),
    /// CommonJS's `module.exports = { … }`, with its properties.
    ExportObject(Vec<Span>),
    /// CommonJS's `exports.a = …`, with where the value is.
    ExportAssignment(Span),
    /// Python's `if __name__ == "__main__":`.
    MainGuard,
    Other,
}

/// A statement at the top level of a file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Statement {
    pub span: Span,
    pub kind: StatementKind,
}

/// Something that a refactoring must know to be at a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mark {
    /// A JSX element or fragment.
    Markup,
    /// Code that depends on where its file is, such as `__file__`.
    OwnLocation,
    /// The fixed start of a specifier that is put together at run time.
    ComputedImport,
    /// The path in `new URL('a.png', import.meta.url)`, a specifier that is relative even with no `./`.
    RelativeUrl,
    /// The specifier of a module that a test replaces.
    MockedModule,
    /// A variable's name where it is given a new value.
    Assigned,
    /// An operator that does more than give a value, such as Go's `<-` or Rust's `?`.
    Effect,
    /// Java's lambda or method reference, which implements an interface that it does not name.
    FunctionValue,
    /// The class in Java's `A::new`.
    ConstructorReference,
    /// A name in Python's `global` statement.
    Global,
    /// The type in TypeScript's `keyof T`.
    KeysOf,
    /// The type in TypeScript's `Partial<T>`.
    MadeOptional,
    /// A member whose name is a value, as in `a[key]`.
    ComputedMember,
    /// Rust's `super`, where it leads out of the file.
    ParentModule,
    /// Rust's `pub(super)`.
    VisibleToParent,
    /// C++'s `operator->`.
    ArrowOperator,
}

/// A field of a Go struct.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FieldTag {
    pub field: DeclarationId,
    /// With its quotes. If the field has no tag, it is empty, and where one would stand.
    pub span: Span,
    /// Other fields have the same tag, as in `A, B int`.
    pub is_shared: bool,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Constructs {
    pub imports: Vec<ImportStatement>,
    /// In the order of their `name_end`.
    pub calls: Vec<Call>,
    pub parameter_lists: Vec<ParameterList>,
    pub statements: Vec<Statement>,
    pub marks: Vec<(Mark, Span)>,
    pub tags: Vec<FieldTag>,
}

impl Constructs {
    /// The call whose callee's name ends at `offset`.
    pub fn call_at(&self, offset: usize) -> Option<&Call> {
        self.calls.get(self.calls.partition_point(|call| call.name_end < offset)).filter(|call| call.name_end == offset)
    }

    /// The innermost call of which `offset` is in an argument, and that argument's index.
    pub fn call_around(&self, offset: usize) -> Option<(&Call, usize)> {
        let mut earlier = self.calls[..self.calls.partition_point(|call| call.name_end <= offset)].iter().rev();
        earlier.find_map(|call| Some((call, call.arguments.iter().position(|it| it.span.contains(&offset))?)))
    }

    pub fn parameters_of(&self, function: DeclarationId) -> Option<&ParameterList> {
        self.parameter_lists.iter().find(|list| list.function == function)
    }

    pub fn statement_at(&self, offset: usize) -> Option<&Statement> {
        self.statements.iter().find(|statement| statement.span.contains(&offset))
    }

    pub fn marked(&self, mark: Mark) -> impl Iterator<Item = &Span> {
        self.marks.iter().filter(move |(own, _)| *own == mark).map(|(_, span)| span)
    }

    pub fn import_items(&self) -> impl Iterator<Item = (&ImportStatement, &ImportItem)> {
        self.imports.iter().flat_map(|statement| statement.items.iter().map(move |item| (statement, item)))
    }

    /// Roughly what it takes in memory.
    pub fn bytes(&self) -> usize {
        let calls = size_of_val(&*self.calls) + size_of_val(&*self.parameter_lists) + size_of_val(&*self.imports);
        calls * 3 + size_of_val(&*self.statements) + size_of_val(&*self.marks) + size_of_val(&*self.tags)
    }
}
