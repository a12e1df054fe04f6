//! How a language's names find each other, as data for `semantics`.

use super::model::{Names, Shape};
use crate::builder::Builder;

/// How one file comes to see another's names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sharing {
    /// Only by importing them.
    Imports,
    /// The files of a folder are one package.
    Folder,
    /// Through namespaces, of which the global one may be the only one.
    Namespaces,
}

/// What makes a member stand in for another type's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Conformance {
    /// The type's head names the other.
    Inheritance,
    /// As `Inheritance`, and any type with the right members may be used for an interface.
    Structure,
    /// A type that has all of an interface's methods.
    MethodSets,
    /// The member is in an `impl Trait for` block.
    Implementations,
}

/// Where more members of a type may be declared.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    File,
    Folder,
    Workspace,
}

/// Gives the other spelling of a name, if it has one.
pub type Spelling = fn(&str) -> Option<String>;

/// The standard library's generic types, which hand back the workspace's own. Lists are separated by spaces.
pub struct Containers {
    /// Types that any value has.
    pub top_types: &'static str,
    pub sequences: &'static str,
    pub maps: &'static str,
    /// Types that pass on the members of what they hold.
    pub pointers: &'static str,
    pub pending: &'static str,
    /// Methods that give one element, or a map's value.
    pub element_methods: &'static str,
    /// Methods that give the same elements again.
    pub view_methods: &'static str,
    /// Methods that give a sequence of the elements, or of a map's values.
    pub values_methods: &'static str,
    /// Methods that take an element.
    pub adding_methods: &'static str,
    /// Methods that call their argument with an element.
    pub callback_methods: &'static str,
}

impl Containers {
    pub const NONE: Self = Self {
        top_types: "",
        sequences: "",
        maps: "",
        pointers: "",
        pending: "",
        element_methods: "",
        view_methods: "",
        values_methods: "",
        adding_methods: "",
        callback_methods: "",
    };

    pub fn shape_of(&self, type_name: &str) -> Option<Shape> {
        let lists = [
            (self.sequences, Shape::Sequence),
            (self.maps, Shape::Map),
            (self.pointers, Shape::Pointer),
            (self.pending, Shape::Pending),
        ];
        lists.into_iter().find(|(list, _)| lists_word(list, type_name)).map(|(_, shape)| shape)
    }
}

pub fn lists_word(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == word)
}

/// Outlines a text into the builder, and gives the names of the same parse. `None` if the text does not parse.
pub(crate) type Read = fn(&str, &mut Builder) -> Option<Names>;

pub struct NameRules {
    /// `None` for a language whose scopes are not read.
    pub(crate) read: Option<Read>,

    pub sharing: Sharing,
    pub conformance: Conformance,
    pub extensions: Reach,
    /// A bare name may be a member of the enclosing type.
    pub has_implicit_this: bool,
    /// Any value may have any member, and a module is a value too.
    pub is_dynamic: bool,
    /// Every assignment declares its name, and those in one scope are one variable.
    pub assignment_declares: bool,
    /// Code in `a.b` sees the names of `a`.
    pub sees_outer_namespaces: bool,
    /// A type and its instances may each have a member of one name.
    pub separates_statics: bool,
    /// A call must fit the number of parameters.
    pub checks_arity: bool,
    /// Functions of one name in one namespace are overloads, whatever their files.
    pub has_overloads: bool,
    /// A library's call gives one of the workspace's types only if it was handed one.
    pub has_opaque_library_results: bool,
    /// A library's generic type may pass on its argument's members, as `Deref` and `Partial<T>` do.
    pub has_transparent_generics: bool,
    /// A call can name a parameter.
    pub has_named_arguments: bool,
    /// Words that are syntax in some places, and names in others.
    pub soft_keywords: &'static str,
    /// The members that every type has.
    pub universal_members: &'static str,
    pub containers: Containers,
    pub spellings: &'static [Spelling],
    pub ignores_case: bool,
}

impl NameRules {
    /// For a language whose scopes are not read.
    pub const NONE: Self = Self { read: None, ..Self::new(|_, _| None) };
    pub const CASELESS: Self = Self { ignores_case: true, ..Self::NONE };

    /// Without scopes, a name is all there is to go by.
    pub fn reads_names(&self) -> bool {
        self.read.is_some()
    }

    /// With the defaults of a statically typed language that has classes and namespaces.
    pub(crate) const fn new(read: Read) -> Self {
        Self {
            read: Some(read),
            sharing: Sharing::Namespaces,
            conformance: Conformance::Inheritance,
            extensions: Reach::File,
            has_implicit_this: false,
            is_dynamic: false,
            assignment_declares: false,
            sees_outer_namespaces: true,
            separates_statics: false,
            checks_arity: false,
            has_overloads: false,
            has_opaque_library_results: false,
            has_transparent_generics: false,
            has_named_arguments: false,
            soft_keywords: "",
            universal_members: "",
            containers: Containers::NONE,
            spellings: &[],
            ignores_case: false,
        }
    }
}

/// `name` with its first letter in the other case.
pub fn with_initial(name: &str, is_upper: bool) -> String {
    let (first, rest) = name.split_at(name.ceil_char_boundary(1));
    (if is_upper { first.to_uppercase() } else { first.to_lowercase() }) + rest
}
