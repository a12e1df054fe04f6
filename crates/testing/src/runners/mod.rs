//! The test runners, and which of them each test file belongs to.

mod cargo;
mod configured;
mod go;
mod go_names;
mod javascript;
mod javascript_coverage;
mod javascript_results;
mod javascript_script;
pub mod pytest;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use base::error::Result;
use project::paths::folder_of;
use store::fs::config::Config;

use super::runner::{Runner, Setting, Suite};

/// The root and the runner of the tests in a folder, which is under `top`.
type FindRunner = fn(&Path, &Path) -> Option<(PathBuf, Box<dyn Runner>)>;

type MayBeTest = fn(&Path) -> bool;

const BUILT_IN: [(MayBeTest, FindRunner); 4] = [
    (pytest::may_be_test, pytest::find),
    (javascript::may_be_test, javascript::find),
    (go::is_test, go::find),
    (cargo::is_manifest, cargo::find),
];

/// The suites that these files make up. The user's own runners come first, and take the files that they cover.
pub fn find_suites(files: &[PathBuf], config: &Config, setting: &Setting) -> Result<Vec<Suite>> {
    let mut suites = configured::find(files, config)?;
    let own_count = suites.len();
    for (may_be_test, find) in BUILT_IN {
        let (mut by_root, mut roots) = (BTreeMap::<PathBuf, Suite>::new(), HashMap::new());
        let is_taken =
            |file: &Path| suites[..own_count].iter().any(|own| file.starts_with(&own.root) && own.runner.covers(file));
        for file in
            files.iter().filter(|file| may_be_test(file.strip_prefix(&setting.top).unwrap_or(file)) && !is_taken(file))
        {
            let root = roots.entry(folder_of(file)).or_insert_with(|| {
                let (root, runner) = find(folder_of(file), &setting.top)?;
                by_root.entry(root.clone()).or_insert(Suite { root: root.clone(), runner, test_files: vec![] });
                Some(root)
            });
            if let Some(suite) =
                root.as_ref().and_then(|root| by_root.get_mut(root)).filter(|suite| suite.runner.takes(suite, file))
            {
                suite.test_files.push(file.clone());
            }
        }
        suites.extend(by_root.into_values().filter(|suite| !suite.test_files.is_empty()));
    }
    Ok(suites)
}
