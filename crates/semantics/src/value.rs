//! What an expression is known to be, and what a name is known to refer to.

use std::path::Path;
use std::rc::Rc;

use syntax::names::model::{DeclarationId, Shape, Space};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub usize);

/// A declaration in some file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Def {
    pub file: FileId,
    pub id: DeclarationId,
}

/// The alternatives. None at all is `null`, or a question that depends on its own answer.
pub type Values = Vec<Value>;
pub type Arguments = Rc<[Values]>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    Unknown,
    Primitive,
    Instance(Def, Arguments),
    /// A type, a type alias or a type parameter itself.
    Type(Def),
    /// An instance of a type parameter.
    Parameter(Def),
    /// With the instance from which it was taken.
    Function(Def, Option<Rc<Value>>),
    /// A module that is declared inside a file.
    Inline(Def),
    Module(FileId),
    /// A Go package, or a Python one with no `__init__.py`.
    Package(Rc<Path>),
    /// A dotted name that is a namespace's or a library's.
    Path(Rc<str>),
    /// An instance of a library's type, whose name may be empty.
    Library(Rc<str>, Arguments),
    Builtin(Shape, Arguments),
    /// A method of a `Builtin`, a `Library` or a `Primitive`.
    LibraryMethod(Rc<Value>, Rc<str>),
    /// What a library calls with these values.
    Callback(Arguments),
}

impl Value {
    /// Whether nothing of the workspace's can come out of it.
    pub fn is_foreign(&self) -> bool {
        match self {
            Self::Primitive | Self::Path(_) => true,
            Self::Library(_, arguments) | Self::Builtin(_, arguments) => {
                arguments.iter().flatten().all(Self::is_foreign)
            }
            Self::LibraryMethod(receiver, _) => receiver.is_foreign(),
            _ => false,
        }
    }

    /// Whether it is an instance of a type of the workspace, or a container of one.
    pub fn holds_own_type(&self) -> bool {
        match self {
            Self::Library(_, arguments) | Self::Builtin(_, arguments) => {
                arguments.iter().flatten().any(Self::holds_own_type)
            }
            _ => matches!(self, Self::Instance(..)),
        }
    }

    pub fn holds_type_parameter(&self) -> bool {
        match self {
            Self::Builtin(_, arguments) => arguments.iter().flatten().any(Self::holds_type_parameter),
            _ => matches!(self, Self::Parameter(_)),
        }
    }

    pub fn opaque() -> Self {
        Self::Library("".into(), [].into())
    }
}

pub fn unknown() -> Values {
    vec![Value::Unknown]
}

/// So many alternatives tell nothing.
const MAX_ALTERNATIVES: usize = 24;

pub fn merged(all: impl IntoIterator<Item = Value>) -> Values {
    let mut values = vec![];
    for value in all {
        if values.len() == MAX_ALTERNATIVES {
            return unknown();
        }
        if !values.contains(&value) {
            values.push(value);
        }
    }
    values
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// For a member: with the instance of the type that declares it.
    Declared(Def, Option<Value>),
    /// It has no declaration in the workspace: a module, a namespace or a library's name.
    Outside(Value),
    /// A bare name that nothing in reach declares.
    Unbound(Value),
    /// The receiver's type is known, and lacks it.
    Undeclared {
        on: Def,
        has_library_base: bool,
    },
    UnknownReceiver,
    /// A named argument of a callee that is unknown, or that passes its arguments on.
    UnknownKeyword {
        is_forwarded: bool,
    },
    Unknown,
}

impl Target {
    pub fn def(&self) -> Option<Def> {
        if let Self::Declared(def, _) = self { Some(*def) } else { None }
    }
}

/// Targets that are all one thing, such as an import with what it imports.
pub type Binding = Vec<Target>;
/// The alternatives, as when the receiver has one of several types.
pub type Meaning = Vec<Binding>;

pub fn only(target: Target) -> Meaning {
    vec![vec![target]]
}

pub fn defs_of(meaning: &[Binding]) -> impl Iterator<Item = Def> + '_ {
    meaning.iter().flatten().filter_map(Target::def)
}

pub fn is_declared(meaning: &[Binding]) -> bool {
    defs_of(meaning).next().is_some()
}

/// A name that is being looked up.
#[derive(Clone, Copy)]
pub struct Sought<'a> {
    pub word: &'a str,
    pub space: Space,
    /// The number of arguments, if it is called.
    pub arity: Option<u8>,
    /// The file that uses it.
    pub from: FileId,
}
