//! Finds the file of a Python module.

use std::path::{Path, PathBuf};

use crate::vfs::Vfs;

/// A module's file, or the folder of a namespace package.
pub fn module_file(vfs: &Vfs, stem: &Path) -> Option<PathBuf> {
    let files =
        [stem.join("__init__.py"), stem.with_extension("py"), stem.join("__init__.pyi"), stem.with_extension("pyi")];
    files.into_iter().find(|file| vfs.is_file(file)).or_else(|| vfs.is_dir(stem).then(|| stem.to_owned()))
}

/// `sys.path` is not known, so an absolute import is tried from each folder above the importer that is no
/// package, and from its `src`.
pub fn resolve(vfs: &Vfs, importer: &Path, specifier: &str) -> Option<PathBuf> {
    let dotted = specifier.trim_start_matches('.');
    let under = |folder: &Path| {
        module_file(
            vfs,
            &folder
                .iter()
                .chain(dotted.split('.').filter(|part| !part.is_empty()).map(AsRef::as_ref))
                .collect::<PathBuf>(),
        )
    };
    if dotted.len() < specifier.len() {
        return under(importer.ancestors().nth(specifier.len() - dotted.len())?);
    }
    let roots = || {
        importer
            .ancestors()
            .skip(1)
            .filter(|folder| !is_package(vfs, folder))
            .flat_map(|folder| [folder.to_owned(), folder.join("src")])
    };
    let mut found = roots().filter_map(|root| under(&root));
    // A plain folder of that name is a last resort, as it is for Python.
    found.clone().find(|module| vfs.is_file(module)).or_else(|| found.next())
}

pub fn submodule(vfs: &Vfs, package: &Path, name: &str) -> Option<PathBuf> {
    let folder = if vfs.is_dir(package) {
        Some(package)
    } else {
        package.parent().filter(|_| package.file_stem().is_some_and(|stem| stem == "__init__"))
    };
    module_file(vfs, &folder?.join(name))
}

pub fn is_package(vfs: &Vfs, folder: &Path) -> bool {
    vfs.is_file(&folder.join("__init__.py"))
}

/// A module's path without `.py` or `__init__.py`.
pub fn stem(module: &Path) -> PathBuf {
    let is_file = module.extension().is_some_and(|ending| ending == "py" || ending == "pyi");
    let stem = if is_file { module.with_extension("") } else { module.to_owned() };
    if stem.ends_with("__init__") { stem.parent().unwrap_or(&stem).to_owned() } else { stem }
}
