//! Spells the way from one module to another, in the style of an import that was already written.

use std::path::{Path, PathBuf};

use project::paths::way;
use project::python::stem as module_stem;

/// The folder from which a module is imported by its whole name: the one above its outermost package.
pub fn import_root(module: &Path) -> PathBuf {
    let stem = module_stem(module);
    let is_package = |folder: &Path| folder.join("__init__.py").exists();
    let top = stem.ancestors().skip(1).skip_while(|folder| !folder.exists()).find(|folder| !is_package(folder));
    top.unwrap_or(&stem).to_owned()
}

/// `written` led to `old`, and must lead from `importer` to `new`. `None` if no import can name that.
pub fn respell(written: &str, old: &Path, importer: &Path, new: &Path) -> Option<String> {
    let (stem, folder) = (module_stem(new), importer.parent()?);
    let (ups, names) = way(folder, &stem);
    let shared = folder.ancestors().nth(ups)?;
    let is_name =
        |name: &String| name.chars().all(|it| it.is_alphanumeric() || it == '_') && !name.starts_with(char::is_numeric);
    // A relative import cannot leave its outermost package, inside which a folder needs no `__init__.py`.
    let is_in_package = shared.ancestors().any(|folder| folder.join("__init__.py").exists())
        || !shared.exists()
        || ups == 0 && written.starts_with('.') && old.parent().is_some_and(|it| !it.join("__init__.py").exists());
    if written.starts_with('.') && is_in_package {
        return names.iter().all(is_name).then(|| format!("{}{}", ".".repeat(ups + 1), names.join(".")));
    }
    let old_stem = module_stem(old);
    let known = old_stem
        .ancestors()
        .nth(written.split('.').count())
        .filter(|root| !written.starts_with('.') && stem.starts_with(root));
    let own = import_root(new);
    let names = known
        .map(|root| way(root, &stem).1)
        .filter(|names| names.iter().all(is_name) && !(own.ends_with("src") && names.contains(&"src".to_owned())));
    let names = names.unwrap_or_else(|| way(&own, &stem).1);
    (!names.is_empty() && names.iter().all(is_name)).then(|| names.join("."))
}

/// The module's whole dotted name.
pub fn dotted_name(module: &Path) -> String {
    way(&import_root(module), &module_stem(module)).1.join(".")
}
