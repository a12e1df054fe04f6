//! Which files each test file loads, by their imports.

use std::collections::{HashMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};

use project::installed::is_installed;
use semantics::analyzer::Analyzer;
use semantics::value::FileId;

pub struct Graph {
    importers: HashMap<PathBuf, Vec<PathBuf>>,
    /// The source files that the tests load, and the tests.
    pub files: Vec<FileId>,
    /// False if time ran out, so that edges are missing.
    pub is_whole: bool,
}

fn imported_by(analyzer: &Analyzer, id: FileId) -> Vec<PathBuf> {
    let names = analyzer.names(id);
    let targets: Vec<_> = names.specifiers.iter().map(|specifier| analyzer.target_of(id, specifier)).collect();
    // `from package import module` names the module after the specifier.
    let submodules = names.constructs.import_items().filter_map(|(_, item)| {
        analyzer.language(id).submodule(analyzer, targets.get(item.specifier)?.as_ref()?, &item.imported)
    });
    submodules.chain(targets.iter().flatten().cloned()).filter(|path| !is_installed(path)).collect()
}

impl Graph {
    /// `loaded_with` gives what a runner or a language loads along with a file or a folder, unasked.
    pub fn of(analyzer: &Analyzer, tests: &[PathBuf], loaded_with: impl Fn(&Path) -> Vec<PathBuf>) -> Self {
        let mut graph = Self { importers: HashMap::new(), files: vec![], is_whole: true };
        let (mut seen, mut level): (HashSet<_>, _) = (tests.iter().cloned().collect(), tests.to_vec());
        while !level.is_empty() {
            let sources: Vec<_> = level.iter().map(PathBuf::as_path).filter(|path| path.is_file()).collect();
            graph.files.extend(analyzer.load_all(&sources));
            for path in std::mem::take(&mut level) {
                let imported = analyzer.load(&path).map(|id| imported_by(analyzer, id));
                for target in imported.into_iter().flatten().chain(loaded_with(&path)) {
                    level.extend(seen.insert(target.clone()).then(|| target.clone()));
                    graph.importers.entry(target).or_default().push(path.clone());
                }
            }
        }
        graph.is_whole = !analyzer.deadline.is_over();
        graph
    }

    pub fn has(&self, path: &Path) -> bool {
        self.importers.contains_key(path)
    }

    /// The files that load any of these, each with the number of imports on the way.
    pub fn loading<'p>(&self, paths: impl IntoIterator<Item = &'p Path>) -> HashMap<PathBuf, usize> {
        let (mut found, mut waiting) =
            (HashMap::new(), VecDeque::from_iter(paths.into_iter().map(|path| (path.to_owned(), 0))));
        while let Some((path, distance)) = waiting.pop_front() {
            if !found.contains_key(&path) {
                waiting.extend(
                    self.importers.get(&path).into_iter().flatten().map(|importer| (importer.clone(), distance + 1)),
                );
                found.insert(path, distance);
            }
        }
        found
    }
}
