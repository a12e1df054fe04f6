//! Turns the output of `cargo metadata` into the crates of rust-analyzer's own project format.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
    workspace_members: HashSet<String>,
    /// Absent with `--no-deps`.
    resolve: Option<Resolution>,
}

#[derive(Deserialize)]
struct Package {
    id: String,
    name: String,
    version: String,
    manifest_path: PathBuf,
    targets: Vec<Target>,
    dependencies: Vec<DeclaredDependency>,
    features: BTreeMap<String, Vec<String>>,
}

#[derive(Deserialize)]
struct Target {
    name: String,
    kind: Vec<String>,
    src_path: PathBuf,
    edition: String,
}

#[derive(Deserialize)]
struct DeclaredDependency {
    rename: Option<String>,
    path: Option<PathBuf>,
    kind: Option<String>,
}

#[derive(Deserialize)]
struct Resolution {
    nodes: Vec<ResolvedPackage>,
}

#[derive(Deserialize)]
struct ResolvedPackage {
    id: String,
    deps: Vec<ResolvedDependency>,
    features: Vec<String>,
}

#[derive(Deserialize)]
struct ResolvedDependency {
    name: String,
    pkg: String,
    dep_kinds: Vec<DependencyKind>,
}

#[derive(Deserialize)]
struct DependencyKind {
    kind: Option<String>,
}

impl Target {
    fn is_library(&self) -> bool {
        self.kind.iter().any(|kind| kind.ends_with("lib") || kind == "proc-macro")
    }

    fn crate_name(&self) -> String {
        self.name.replace('-', "_")
    }
}

impl Package {
    fn folder(&self) -> &Path {
        self.manifest_path.parent().unwrap_or(&self.manifest_path)
    }

    fn default_features(&self) -> Vec<String> {
        let (mut enabled, mut waiting) = (vec![], vec!["default"]);
        while let Some(name) = waiting.pop() {
            if let Some(implied) = self.features.get(name).filter(|_| !enabled.iter().any(|known| known == name)) {
                enabled.push(name.to_owned());
                waiting.extend(implied.iter().map(String::as_str));
            }
        }
        enabled
    }
}

/// An edge of the crate graph.
struct Dependency {
    crate_index: usize,
    name: String,
    is_for_tests: bool,
}

/// The crates of the standard library whose source is in `library`. Each depends on those before it.
pub fn standard_crates(library: &Path) -> Vec<Value> {
    const NAMES: [&str; 5] = ["core", "alloc", "std", "proc_macro", "test"];
    let describe = |(index, name): (usize, &&str)| {
        let manifest = std::fs::read_to_string(library.join(name).join("Cargo.toml")).unwrap_or_default();
        let edition =
            manifest.lines().find_map(|line| line.strip_prefix("edition = ")).unwrap_or("2021").trim_matches('"');
        let earlier = NAMES[..index].iter().enumerate().map(|(index, name)| json!({ "crate": index, "name": name }));
        json!({
            "display_name": name,
            "root_module": library.join(name).join("src/lib.rs"),
            "edition": edition,
            "deps": earlier.collect::<Vec<_>>(),
            "is_workspace_member": false,
        })
    };
    NAMES.iter().enumerate().map(describe).collect()
}

pub fn has_dependencies(metadata: &str) -> bool {
    serde_json::from_str::<Metadata>(metadata).is_ok_and(|it| it.packages.iter().any(|it| !it.dependencies.is_empty()))
}

pub fn crates(metadata: &str) -> serde_json::Result<Vec<Value>> {
    let Metadata { packages, workspace_members, resolve } = serde_json::from_str(metadata)?;
    let resolved: HashMap<_, _> = resolve.iter().flat_map(|it| &it.nodes).map(|node| (&node.id, node)).collect();
    let mut targets = vec![];
    for package in &packages {
        let is_wanted = |target: &&Target| target.is_library() || workspace_members.contains(&package.id);
        targets.extend(package.targets.iter().filter(is_wanted).map(|target| (package, target)));
    }
    let libraries: Vec<_> = targets.iter().enumerate().filter(|(_, (_, target))| target.is_library()).collect();
    let library_of: HashMap<_, _> = libraries.iter().map(|(index, (package, _))| (&package.id, *index)).collect();
    let library_in: HashMap<_, _> = libraries.iter().map(|(index, (package, _))| (package.folder(), *index)).collect();

    let dependencies_of = |(package, target): &(&Package, &Target)| {
        let mut edges = vec![];
        let mut add = |index: Option<&usize>, name: Option<&String>, is_for_tests: bool| {
            if let Some(&crate_index) = index {
                let name = name.map_or_else(|| targets[crate_index].1.crate_name(), |name| name.replace('-', "_"));
                edges.push(Dependency { crate_index, name, is_for_tests });
            }
        };
        add(library_of.get(&package.id).filter(|_| !target.is_library()), None, false);
        if let Some(node) = resolved.get(&package.id) {
            for dependency in &node.deps {
                let is_for_tests = dependency.dep_kinds.iter().all(|it| it.kind.as_deref() == Some("dev"));
                add(library_of.get(&dependency.pkg), Some(&dependency.name), is_for_tests);
            }
        } else {
            for DeclaredDependency { rename, path, kind } in &package.dependencies {
                let library = path.as_deref().and_then(|path| library_in.get(path));
                add(library, rename.as_ref(), kind.as_deref() == Some("dev"));
            }
        }
        edges
    };
    let mut graph: Vec<_> = targets.iter().map(dependencies_of).collect();
    drop_circular_test_dependencies(&mut graph);

    let describe = |((package, target), edges): (&(&Package, &Target), &Vec<Dependency>)| {
        let is_member = workspace_members.contains(&package.id);
        let features = resolved.get(&package.id).map_or_else(|| package.default_features(), |it| it.features.clone());
        let mut cfg: Vec<_> = features.iter().map(|feature| format!("feature=\"{feature}\"")).collect();
        if is_member {
            cfg.extend(["test", "debug_assertions"].map(str::to_owned));
        }
        json!({
            "display_name": target.crate_name(),
            "root_module": target.src_path,
            "edition": target.edition,
            "deps": edges.iter().map(|it| json!({ "crate": it.crate_index, "name": it.name })).collect::<Vec<_>>(),
            "cfg": cfg,
            "env": {
                "CARGO_MANIFEST_DIR": package.folder(),
                "CARGO_PKG_NAME": package.name,
                "CARGO_PKG_VERSION": package.version,
                "CARGO_CRATE_NAME": target.crate_name(),
            },
            "is_workspace_member": is_member,
            "is_proc_macro": target.kind.iter().any(|kind| kind == "proc-macro"),
            "source": { "include_dirs": [package.folder(), target.src_path.parent()], "exclude_dirs": [package.folder().join("target")] },
        })
    };
    Ok(targets.iter().zip(&graph).map(describe).collect())
}

/// A crate's tests may use a crate that uses it. rust-analyzer would break such a circle at whichever edge came last.
fn drop_circular_test_dependencies(graph: &mut [Vec<Dependency>]) {
    for own in 0..graph.len() {
        let leads_back = |start: usize| {
            let (mut seen, mut waiting) = (HashSet::new(), vec![start]);
            while let Some(index) = waiting.pop().filter(|_| !seen.contains(&own)) {
                if seen.insert(index) {
                    waiting.extend(graph[index].iter().map(|edge| edge.crate_index));
                }
            }
            seen.contains(&own)
        };
        let circular: Vec<_> =
            graph[own].iter().map(|edge| edge.is_for_tests && leads_back(edge.crate_index)).collect();
        let mut circular = circular.into_iter();
        graph[own].retain(|_| circular.next() != Some(true));
    }
}
