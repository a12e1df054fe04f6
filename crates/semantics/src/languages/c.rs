//! C's and C++'s headers and macros.

use std::path::PathBuf;

use project::paths::{extension, file_name};
use syntax::names::model::{ANY, Role, Specifier, Traits};

use crate::files::File;
use crate::language::{Features, LanguageSemantics};
use crate::resolver::NameResolver;
use crate::value::{Def, FileId, Sought};

pub struct C;

impl LanguageSemantics for C {
    fn features(&self) -> Features {
        Features::MACROS_NAME_MEMBERS | Features::IMPORTS_NAME_PATHS
    }

    fn target_of(&self, r: &NameResolver, file: FileId, specifier: &Specifier) -> Option<PathBuf> {
        let (importer, written) = (r.file(file).path.real(), &r.file(file).text[specifier.span.clone()]);
        let mut folders = importer.ancestors().skip(1).flat_map(|folder| [folder.to_owned(), folder.join("include")]);
        folders.find_map(|folder| r.vfs.find(&folder, written))
    }

    /// A header's `static` names belong to every file that includes it.
    fn is_private_to_file(&self, r: &NameResolver, def: Def) -> bool {
        r.declaration(def).is(Traits::FILE_PRIVATE) && !extension(r.file(def.file).path.real()).starts_with(['h', 'i'])
    }

    /// A macro may be defined again by a header, or by a file that includes it.
    fn may_be_one(&self, r: &NameResolver, def: Def, other: Def) -> bool {
        let includes = |file: &File, header: &File| {
            file.names.specifiers.iter().any(|it| file.text[it.span.clone()].ends_with(file_name(header.path.real())))
        };
        let (own, theirs) = (r.file(def.file), r.file(other.file));
        r.role(def) == Role::Macro && r.role(other) == Role::Macro && (includes(own, theirs) || includes(theirs, own))
    }

    /// In a macro's body, a name after a dot is only guessed to be a member.
    fn may_be_top_level(&self, _: &NameResolver, sought: Sought, _: &[Def], _: &dyn Fn() -> bool) -> bool {
        sought.space == ANY
    }
}
