//! The top folder of the project that a file is in.

use std::path::Path;

const MANIFESTS: &str = "package.json deno.json tsconfig.json pyproject.toml setup.py setup.cfg requirements.txt Cargo.toml go.mod
    go.work pom.xml build.gradle build.gradle.kts settings.gradle settings.gradle.kts composer.json Gemfile CMakeLists.txt
    Package.swift pubspec.yaml mix.exs";

pub fn has_manifest(folder: &Path) -> bool {
    MANIFESTS.split_ascii_whitespace().any(|name| folder.join(name).is_file())
}

/// Its repository, or else the outermost folder with a manifest. Only folders that `may_be_root` count.
pub fn root_of(path: &Path, may_be_root: impl Fn(&Path) -> bool) -> Option<&Path> {
    let folders = || path.ancestors().take_while(|folder| may_be_root(folder));
    folders()
        .find(|folder| folder.join(".git").exists())
        .or_else(|| folders().filter(|folder| has_manifest(folder)).last())
}
