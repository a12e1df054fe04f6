//! Tells a server which project and toolchain to use, so that it looks for neither in the workspace, where a file can
//! name a program of the repository's own.

use std::path::{Path, PathBuf};
use std::process::Command;

use base::deadline::Deadline;
use base::error::{Code, Error, Result, fail};
use process::helper;
use serde::Deserialize;
use serde_json::json;
use store::fs::read::read_found;

use super::launch::{Launch, NEUTRAL_FOLDER};
use super::rust_project;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Toolchain {
    Go,
    Python,
    Rust,
}

impl Toolchain {
    pub fn pin(self, launch: &mut Launch, root: &Path, deadline: &Deadline) -> Result<()> {
        match self {
            Self::Go => pin_go(launch, deadline),
            Self::Python => {
                pin_python(launch, root);
                Ok(())
            }
            Self::Rust => pin_rust(launch, root, deadline),
        }
    }
}

/// One of the user's own programs, to be run with the server's variables, away from the workspace.
fn own_program(launch: &Launch, name: &str) -> Result<Command> {
    let missing = || Error::new(Code::Unavailable, format!("{name} is not on the PATH outside the workspace"));
    let mut command = Command::new(launch.find(name).ok_or_else(missing)?);
    command.envs(launch.command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    command.current_dir(NEUTRAL_FOLDER);
    Ok(command)
}

fn printed(command: &mut Command, deadline: &Deadline) -> Result<String> {
    Ok(String::from_utf8_lossy(&helper::run(command, "", deadline)?).trim().to_owned())
}

/// A version manager's shim would choose the program by a file in the folder that it runs in.
fn put_first_on_path(launch: &mut Launch, folder: PathBuf) {
    launch.path.insert(0, folder);
    if let Ok(path) = std::env::join_paths(&launch.path) {
        launch.command.env("PATH", path);
    }
}

fn pin_go(launch: &mut Launch, deadline: &Deadline) -> Result<()> {
    let home = printed(own_program(launch, "go")?.args(["env", "GOROOT"]), deadline)?;
    put_first_on_path(launch, Path::new(&home).join("bin"));
    Ok(())
}

/// The project's environment is read for its packages, and its own Python is never run.
fn pin_python(launch: &mut Launch, root: &Path) {
    let versions = root.join(".venv/lib").read_dir().into_iter().flatten().flatten().map(|version| version.path());
    let packages = versions.chain([root.join(".venv/Lib")]).map(|folder| folder.join("site-packages"));
    let packages: Vec<_> = packages.filter(|folder| folder.is_dir()).collect();
    // Given no path at all, basedpyright would take the one in `.venv`.
    let python = launch.find("python3").or_else(|| launch.find("python"));
    let python = python.unwrap_or_else(|| launch.program.with_file_name("python"));
    launch.settings["python"] = json!({ "pythonPath": python, "analysis": { "extraPaths": packages } });
    launch.settings["basedpyright"]["analysis"]["extraPaths"] = json!(packages);
}

/// rustup obeys a toolchain file, and Cargo a `.cargo/config.toml`, in the folder that they run in or any above it.
/// So the crates are worked out here, and rust-analyzer runs no Cargo in the workspace.
fn pin_rust(launch: &mut Launch, root: &Path, deadline: &Deadline) -> Result<()> {
    let manifest = root.join("Cargo.toml");
    if !manifest.is_file() {
        fail!(NotFound, "there is no Cargo.toml in {}", root.display());
    }
    let facts = printed(own_program(launch, "rustc")?.args(["--print=sysroot", "--print=host-tuple"]), deadline)?;
    let (sysroot, host) = facts.split_once('\n').unwrap_or((&facts, ""));
    let sysroot = Path::new(sysroot.trim());
    launch.command.env("RUSTUP_TOOLCHAIN", sysroot);
    put_first_on_path(launch, sysroot.join("bin"));
    let metadata = |options: &[&str]| {
        let mut cargo = own_program(launch, "cargo")?;
        cargo.args(["metadata", "--format-version=1", "--offline", "--manifest-path"]).arg(&manifest);
        printed(cargo.args(options).args(vendored_sources(root)), deadline)
    };
    // With no lock file, or with packages that were never fetched, only the workspace's own crates are known.
    let whole = metadata(&["--locked", "--filter-platform", host]);
    let (is_partial, metadata) = (whole.is_err(), whole.or_else(|_| metadata(&["--no-deps"]))?);
    if is_partial && rust_project::has_dependencies(&metadata) {
        launch.caveat =
            Some("Cargo could not load the dependencies offline, so their uses were not checked. Run cargo fetch.");
    }
    let crates = rust_project::crates(&metadata)
        .map_err(|error| Error::new(Code::Unavailable, format!("cargo's metadata cannot be read: {error}")))?;
    let mut project = json!({ "sysroot": sysroot, "crates": crates });
    // Left to itself, it asks Cargo about std, which fails offline. std's macros then stay unresolved.
    let beside_server = launch.program.ancestors().nth(2);
    let mut libraries =
        [Some(sysroot), beside_server].into_iter().flatten().map(|top| top.join("lib/rustlib/src/rust/library"));
    if let Some(library) = libraries.find(|library| library.join("core").is_dir()) {
        project["sysroot_project"] = json!({ "crates": rust_project::standard_crates(&library) });
        project["sysroot_src"] = json!(library);
    }
    launch.initialization_options["linkedProjects"] = json!([project]);
    Ok(())
}

/// The arguments that give Cargo the project's `[source]` settings, which say where crates are and name no program.
fn vendored_sources(root: &Path) -> Vec<String> {
    let read = |folder: &Path| read_found(&folder.join(".cargo/config.toml"))?.parse::<toml_edit::DocumentMut>().ok();
    let mut arguments = vec![];
    for (folder, config) in root.ancestors().filter_map(|folder| Some((folder, read(folder)?))).take(1) {
        for (name, source) in
            config.get("source").and_then(|it| it.as_table_like()).into_iter().flat_map(|it| it.iter())
        {
            for key in ["replace-with", "directory", "git", "branch", "tag", "rev"] {
                let Some(value) = source.get(key).and_then(|value| value.as_str()) else { continue };
                let value =
                    if key == "directory" { folder.join(value).display().to_string() } else { value.to_owned() };
                arguments.push(format!("--config=source.{}.{key}={}", json!(name), json!(value)));
            }
        }
    }
    arguments
}
