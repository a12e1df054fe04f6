//! What the shared refactorings ask of each language.

use std::path::{Path, PathBuf};

use base::error::Result;
use base::text::Span;
use project::vfs::Vfs;
use semantics::analyzer::Analyzer;
use semantics::files::File;
use semantics::value::{Def, FileId};

use crate::check::draft::Draft;
use crate::moves::syntax::ModuleSyntax;
use edit::Splice;

/// How a template may name a member.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TemplateAccess {
    Never,
    AfterDot,
    /// Bare too, as a name of the template's context.
    Anywhere,
}

/// How a language writes parameters and arguments.
pub struct SignatureSyntax {
    /// What makes a file of a list of parameters.
    pub around_parameters: [&'static str; 2],
    /// The argument that asks for a parameter's default, where a later one is given.
    pub placeholder: Option<&'static str>,
    /// A function may list fewer parameters than it is given arguments.
    pub ignores_extra_arguments: bool,
    /// As in `a, b int`.
    pub groups_types: bool,
    /// An import or a variable that nothing uses is an error.
    pub forbids_unused: bool,
    /// Passing a variable gives it away, so that it cannot be read afterwards.
    pub moves_values: bool,
    /// What stands between a type and a method that is called through it.
    pub through_type: &'static str,
    /// A call that is the only argument may give several, one for each of its results.
    pub spreads_results: bool,
    /// The names through which a body reads all its arguments at once.
    pub whole_arguments: &'static [&'static str],
    /// The methods that say with which arguments their class is made again.
    pub rebuilders: &'static [&'static str],
    /// The words that make a parameter a field too.
    pub field_modifiers: &'static [&'static str],
    /// What starts an attribute that stands among the parameters, and is no part of one.
    pub attribute_start: Option<&'static str>,
    /// Whether a callee is the class of some instance, as in `type(self)(…)`.
    pub is_class_of_instance: fn(&str) -> bool,
    /// Whether a declaration still compiles, given its receiver, its new parameters' types and what follows its list.
    pub allows_types: fn(Option<&str>, &[&str], &str) -> bool,
}

impl SignatureSyntax {
    pub const fn new(before: &'static str, after: &'static str) -> Self {
        Self {
            around_parameters: [before, after],
            placeholder: None,
            ignores_extra_arguments: false,
            groups_types: false,
            forbids_unused: false,
            moves_values: false,
            through_type: ".",
            spreads_results: false,
            whole_arguments: &[],
            field_modifiers: &[],
            rebuilders: &[],
            attribute_start: None,
            is_class_of_instance: |_| false,
            allows_types: |_, _, _| true,
        }
    }
}

pub trait LanguageRefactoring: Sync {
    // Renames.

    /// The marks that start a name, and that a user may leave out of a new one.
    fn sigils(&self) -> &'static [char] {
        &['#', '$', '@', '.', '%']
    }

    /// A name without what the language allows around an identifier.
    fn identifier_of<'n>(&self, name: &'n str) -> &'n str {
        name
    }

    /// Why one name cannot become the other.
    fn forbids(&self, _old: &str, _new: &str) -> Option<&'static str> {
        None
    }

    /// Why the use at `span` would stop working under the new name, for a symbol that is declared in `home`.
    fn misfit(&self, _home: &File, _: &File, _span: &Span, _new: &str) -> Option<&'static str> {
        None
    }

    /// The files and folders that are named after a declaration, and so move with its rename.
    fn paths_named_after(&self, _: &Analyzer, _: Def) -> Result<Vec<PathBuf>> {
        Ok(vec![])
    }

    /// Adds what else a declaration's rename needs, such as a tag that keeps a field's stored name.
    fn finish_rename(&self, _: &Analyzer, _: Def, _new: &str, _: &mut Draft) {}

    fn template_access(&self) -> TemplateAccess {
        TemplateAccess::Anywhere
    }

    /// The endings of files in other languages that can use its names, separated by spaces.
    fn foreign_users(&self) -> &'static str {
        ""
    }

    /// Whether a rename that left this member behind could compile, and yet be wrong.
    fn may_hide_from_compiler(&self, _: &Analyzer, _: Def) -> bool {
        true
    }

    /// For such a member: text that declares `new_name` beside it, with a type that no real member has. The compiler then
    /// objects wherever a value passes between its type and the renamed one.
    fn tripwire(&self, _: &Analyzer, _: Def, _new_name: &str) -> Option<Splice> {
        None
    }

    // Moves of files.

    /// What must move with a file or folder of this language's, each from and to.
    fn moves_with(&self, _: &Analyzer, _from: &Path, _to: &Path) -> Vec<(PathBuf, PathBuf)> {
        vec![]
    }

    /// Mends one file's imports, whether it moves or what it imports does.
    fn mend_imports(&self, _: &Analyzer, _: FileId, _moves: &Vfs, _: &mut Draft) -> Result<()> {
        Ok(())
    }

    /// Mends what the paths of the `moved` files decide, such as their package.
    fn mend_modules(&self, _: &Analyzer, _moved: &[FileId], _moves: &Vfs, _: &mut Draft) -> Result<()> {
        Ok(())
    }

    /// Whether a path that starts at `offset` in a string is read from its own file's folder.
    fn is_relative_to_file(&self, _: &File, _offset: usize) -> bool {
        false
    }

    /// `None` if definitions cannot be moved.
    fn modules(&self) -> Option<&'static dyn ModuleSyntax> {
        None
    }

    /// `None` if signatures cannot be changed.
    fn signatures(&self) -> Option<SignatureSyntax> {
        None
    }
}
