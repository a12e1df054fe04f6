//! Finds the file of a Python module.

use std::path::{Path, PathBuf};

/// A module's file, or the folder of a namespace package.
pub fn module_file(stem: &Path) -> Option<PathBuf> {
    let files =
        [stem.join("__init__.py"), stem.with_extension("py"), stem.join("__init__.pyi"), stem.with_extension("pyi")];
    files.into_iter().find(|file| file.is_file()).or_else(|| stem.is_dir().then(|| stem.to_owned()))
}

/// `sys.path` is not known, so an absolute import is tried from each folder above the importer that is no
/// package, and from its `src`.
pub fn resolve(importer: &Path, specifier: &str) -> Option<PathBuf> {
    let dotted = specifier.trim_start_matches('.');
    let under = |folder: &Path| {
        module_file(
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
            .filter(|folder| !folder.join("__init__.py").exists())
            .flat_map(|folder| [folder.to_owned(), folder.join("src")])
    };
    let mut found = roots().filter_map(|root| under(&root));
    // A plain folder of that name is a last resort, as it is for Python.
    found.clone().find(|module| module.is_file()).or_else(|| found.next())
}

pub fn submodule(package: &Path, name: &str) -> Option<PathBuf> {
    let folder = if package.is_dir() {
        Some(package)
    } else {
        package.parent().filter(|_| package.file_stem().is_some_and(|stem| stem == "__init__"))
    };
    module_file(&folder?.join(name))
}
