//! The module that an import names, and the names that a module offers.

use std::path::{Path, PathBuf};

use syntax::language::Language;
use syntax::names::model::{ScopeId, Specifier};

use super::files::defs;
use super::resolver::{NameResolver, Question};
use super::value::{FileId, Meaning, Sought, Target, Value, only};

impl NameResolver<'_> {
    /// The module that `specifier` names in `file`.
    pub fn module(&self, file: FileId, specifier: &str) -> Value {
        let found = self.language(file).module(self, file, specifier);
        if let Value::Path(name) = &found { self.library(file, name) } else { found }
    }

    /// The file or folder that a specifier leads to, code or not.
    pub fn target_of(&self, file: FileId, specifier: &Specifier) -> Option<PathBuf> {
        self.language(file).target_of(self, file, specifier)
    }

    pub fn path_of_module(&self, module: &Value) -> Option<PathBuf> {
        match module {
            Value::Module(file) => Some(self.file(*file).path.real().to_owned()),
            Value::Package(folder) => Some(folder.to_path_buf()),
            _ => None,
        }
    }

    /// The file or folder of an installed module.
    pub fn installed_module(&self, file: FileId, specifier: &str) -> Option<PathBuf> {
        let found = self.language(file).installed_module(self, self.file(file).path.real(), specifier);
        found.filter(|path| self.paths().allows(path))
    }

    /// What stands for a module that is not the workspace's.
    pub fn library(&self, file: FileId, specifier: &str) -> Value {
        let found = self.follows_libraries.then(|| self.installed_module(file, specifier)).flatten();
        found.map_or_else(|| Value::Path(specifier.into()), |path| self.module_at(&path))
    }

    pub fn module_at(&self, path: &Path) -> Value {
        match self.load(path) {
            Some(file) if self.names(file).is_read() => Value::Module(file),
            None if self.vfs.is_dir(path) => Value::Package(path.into()),
            // Data, styles and images.
            _ if Language::for_path(path).is_none_or(|it| it.has_only_global_names()) => Value::opaque(),
            _ => Value::Unknown,
        }
    }

    /// A name that a module declares or passes on. It is empty if the module surely lacks it.
    pub fn in_module(&self, file: FileId, scope: ScopeId, sought: Sought) -> Meaning {
        let question = Question::Export(file, scope, sought.word.into(), sought.space.bits());
        let search = || {
            let declared = self.bind(defs(file, self.names(file).named_in(scope, sought.word)).collect(), sought.space);
            let mut doubts = vec![];
            let from_stars = || (sought.word != "default").then(|| self.in_stars(file, scope, sought, &mut doubts))?;
            declared.or_else(from_stars).unwrap_or(doubts)
        };
        self.answer(&self.known_meanings, question, || only(Target::Unknown), search)
    }

    /// A member of a file's module.
    pub fn export(&self, file: FileId, sought: Sought) -> Meaning {
        let found = self.in_module(file, self.names(file).exports, sought);
        if found.is_empty() { self.language(file).missing_export(self, file, sought) } else { found }
    }
}
