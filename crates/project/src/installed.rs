//! Where each language's package manager puts what it installs.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use store::fs::read::read_found;
use store::fs::spelling::canonical;

pub fn is_installed(path: &Path) -> bool {
    path.iter().any(|part| part == "node_modules" || part == "site-packages" || part == "dist-packages")
}

/// Whether a folder, which may be another machine's, is among any language's packages or its standard library.
/// It is written with slashes, and ends in one.
pub fn holds_libraries(folder: &str) -> bool {
    static LIBRARIES: LazyLock<Regex> = LazyLock::new(|| {
        let names = r"vendor|gems|\.cargo|cargo/(?:registry|git)|\.?rustup|rustc|\.m2|\.nuget|\.pub-cache|\.bun|pkg/mod|share/php|Lib";
        let runtimes = r"lib(?:64)?/(?:(?:python|pypy)[^/]*|ruby|go|golang)|local/go/src|Go/src|go[/@-]?\d+\.[\d.]+";
        let versioned = r"[^/]+@v?\d+\.[^/]+";
        Regex::new(&format!("(?:^|/)(?:{names}|{runtimes}|{versioned})/")).expect("a valid pattern")
    });
    is_installed(folder.as_ref()) || LIBRARIES.is_match(folder)
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
}

fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

pub fn nearest(file: &Path, name: &str) -> Option<String> {
    file.ancestors().find_map(|folder| read_found(&folder.join(name)))
}

pub fn python_folders(file: &Path) -> Vec<PathBuf> {
    let own = file.ancestors().flat_map(|folder| [".venv", "venv", "env"].map(|name| folder.join(name)));
    let mut environments = own
        .filter(|folder| folder.join("pyvenv.cfg").exists())
        .chain(["VIRTUAL_ENV", "CONDA_PREFIX"].into_iter().filter_map(variable));
    let libraries = environments.next().into_iter().flat_map(|top| entries(&top.join("lib")).chain([top.join("Lib")]));
    libraries.map(|folder| folder.join("site-packages")).collect()
}

pub fn rust_folders(file: &Path, home: &Path) -> Vec<PathBuf> {
    let lock =
        nearest(file, "Cargo.lock").and_then(|text| text.parse::<toml_edit::DocumentMut>().ok()).unwrap_or_default();
    let packages = lock.get("package").and_then(|list| list.as_array_of_tables()).into_iter().flatten();
    let fetched = packages.filter(|package| package.contains_key("source"));
    let names: Vec<_> = fetched
        .filter_map(|it| Some(format!("{}-{}", it.get("name")?.as_str()?, it.get("version")?.as_str()?)))
        .collect();
    let registries = entries(&variable("CARGO_HOME").unwrap_or(home.join(".cargo")).join("registry").join("src"));
    registries.flat_map(|registry| names.iter().map(move |name| registry.join(name).join("src"))).collect()
}

pub fn go_folders(file: &Path, home: &Path) -> Vec<PathBuf> {
    let cache =
        variable("GOMODCACHE").unwrap_or_else(|| variable("GOPATH").unwrap_or(home.join("go")).join("pkg").join("mod"));
    let escaped = |letter: char| {
        if letter.is_ascii_uppercase() { format!("!{}", letter.to_ascii_lowercase()) } else { letter.to_string() }
    };
    let required = |line: &str| {
        let mut words = line.split_whitespace().skip_while(|word| *word == "require");
        let (path, version) = (words.next()?, words.next().filter(|version| version.starts_with('v'))?);
        Some(cache.join(format!("{}@{version}", path.chars().map(escaped).collect::<String>())))
    };
    nearest(file, "go.mod").unwrap_or_default().lines().filter_map(required).collect()
}

/// The folder above the `bin` that holds a program on the `PATH`.
fn prefixes_of(program: &str) -> impl Iterator<Item = PathBuf> {
    let folders: Vec<_> = std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect();
    let name = format!("{program}{}", std::env::consts::EXE_SUFFIX);
    let programs = folders.into_iter().filter_map(move |folder| canonical(&folder.join(&name)));
    programs.filter_map(|file| {
        file.parent().map(|bin| if bin.ends_with("bin") { bin.with_file_name("") } else { bin.to_owned() })
    })
}

/// The folder of Python's standard library: that of the virtual environment's interpreter, or else of the `PATH`'s.
pub fn python_library(file: &Path) -> Option<PathBuf> {
    let sites = python_folders(file);
    let config = sites.iter().find_map(|site| nearest(site, "pyvenv.cfg")).unwrap_or_default();
    let home = config
        .lines()
        .find_map(|line| Some(PathBuf::from(line.strip_prefix("home")?.trim_start_matches([' ', '=']).trim())));
    let version = sites.iter().find_map(|site| site.parent()?.file_name().filter(|name| *name != "Lib"));
    let prefixes = home
        .into_iter()
        .flat_map(|home| [home.with_file_name(""), home])
        .chain(prefixes_of("python3"))
        .chain(prefixes_of("python"));
    let mut libraries: Vec<_> = prefixes.flat_map(|top| entries(&top.join("lib")).chain([top.join("Lib")])).collect();
    libraries.retain(|folder| folder.join("dataclasses.py").is_file());
    libraries.iter().find(|folder| folder.file_name() == version).or(libraries.first()).cloned()
}

pub fn go_library() -> Option<PathBuf> {
    let mut roots = variable("GOROOT").into_iter().chain(prefixes_of("go"));
    roots.find_map(|root| canonical(&root.join("src")).filter(|sources| sources.join("fmt").is_dir()))
}

/// The name and version of the package that holds a file.
pub fn package_of(file: &Path) -> Option<String> {
    let name_of = |folder: &Path| folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
    file.ancestors().find_map(|folder| {
        let outer = folder.parent()?;
        match &*name_of(outer) {
            holder if holder == "node_modules" || holder.starts_with('@') => {
                let manifest: serde_json::Value =
                    serde_json::from_str(&read_found(&folder.join("package.json"))?).ok()?;
                Some(
                    format!("{} {}", manifest["name"].as_str()?, manifest["version"].as_str().unwrap_or(""))
                        .trim()
                        .to_owned(),
                )
            }
            "site-packages" | "dist-packages" => {
                let top = name_of(folder);
                let owns_it = |info: &PathBuf| {
                    let lists_it = |record: String| {
                        record
                            .lines()
                            .any(|line| line.strip_prefix(&top).is_some_and(|rest| rest.starts_with(['/', ','])))
                    };
                    name_of(info).ends_with(".dist-info") && read_found(&info.join("RECORD")).is_some_and(lists_it)
                };
                Some(
                    entries(outer)
                        .find(owns_it)
                        .map_or(top.clone(), |info| name_of(&info.with_extension("")).replacen('-', " ", 1)),
                )
            }
            _ if outer.parent().is_some_and(|above| above.ends_with("registry/src")) => {
                let name = name_of(folder);
                let at = name
                    .match_indices('-')
                    .map(|(at, _)| at)
                    .find(|&at| name[at + 1..].split('.').next().is_some_and(|major| major.parse::<u32>().is_ok()))?;
                Some(format!("{} {}", &name[..at], &name[at + 1..]))
            }
            _ if name_of(folder).contains("@v") => Some(name_of(folder).replace('@', " ")),
            _ if outer.join("dataclasses.py").is_file() => {
                Some(format!("the standard library of {}", name_of(outer).replace("Lib", "Python")))
            }
            _ if folder.ends_with("src") && folder.join("fmt").is_dir() => Some("Go's standard library".to_owned()),
            _ => None,
        }
    })
}
