//! Which files each test file loads, by their imports.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};

use project::installed::is_installed;
use project::paths::import_word;
use semantics::analyzer::Analyzer;
use semantics::value::FileId;
use syntax::language::Language;

pub struct Graph {
    importers: HashMap<PathBuf, Vec<PathBuf>>,
    /// The source files that the tests load, and the tests.
    pub files: Vec<FileId>,
    /// False if time ran out, so that edges are missing.
    pub is_whole: bool,
}

/// The source files, by the word that an import would end with.
type ByWord = HashMap<String, Vec<PathBuf>>;

/// Where an import that leads nowhere may lead by the runner's own aliases or search path.
fn namesakes<'f>(specifier: &str, importer: &Path, files: &'f ByWord) -> impl Iterator<Item = &'f PathBuf> {
    let language = Language::for_path(importer);
    let is_dotted = language.is_some_and(Language::is_python);
    let word = if is_dotted { specifier.rsplit('.').next().unwrap_or("") } else { import_word(Path::new(specifier)) };
    let (family, is_top) = (language.map(|it| it.family), is_dotted && word == specifier);
    let fits = move |file: &&PathBuf| {
        let folder = file.ancestors().nth(if file.ends_with("__init__.py") { 2 } else { 1 });
        // A module inside a package has no name at the top.
        Language::for_path(file).map(|it| it.family) == family
            && !(is_top && folder.is_some_and(|it| it.join("__init__.py").exists()))
    };
    files
        .get(word)
        .filter(|_| !specifier.starts_with("node:") && language.is_some_and(|it| it.names.is_dynamic))
        .into_iter()
        .flatten()
        .filter(fits)
}

fn imported_by(analyzer: &Analyzer, id: FileId, files: &ByWord) -> Vec<PathBuf> {
    let names = analyzer.names(id);
    let targets: Vec<_> = names.specifiers.iter().map(|specifier| analyzer.target_of(id, specifier)).collect();
    // `from package import module` names the module after the specifier.
    let submodules = names.constructs.import_items().filter_map(|(_, item)| {
        analyzer.language(id).submodule(analyzer, targets.get(item.specifier)?.as_ref()?, &item.imported)
    });
    let file = analyzer.file(id);
    let lost = names.specifiers.iter().zip(&targets).filter(|(_, target)| target.is_none());
    let guessed =
        lost.flat_map(|(specifier, _)| namesakes(&file.text[specifier.span.clone()], file.path.real(), files));
    submodules.chain(targets.iter().flatten().chain(guessed).cloned()).filter(|path| !is_installed(path)).collect()
}

impl Graph {
    /// `loaded_with` gives what a runner or a language loads along with a file or a folder, unasked.
    pub fn of(analyzer: &Analyzer, tests: &[PathBuf], loaded_with: impl Fn(&Path) -> Vec<PathBuf>) -> Self {
        let mut graph = Self { importers: HashMap::new(), files: vec![], is_whole: true };
        let (mut seen, mut level): (HashSet<_>, _) = (tests.iter().cloned().collect(), tests.to_vec());
        let mut by_word = ByWord::new();
        for file in analyzer.files_where(|file| Language::for_path(file).is_some_and(|it| it.is_code())) {
            by_word.entry(import_word(&file).to_owned()).or_default().push(file);
        }
        while !level.is_empty() {
            let sources: Vec<_> = level.iter().map(PathBuf::as_path).filter(|path| path.is_file()).collect();
            graph.files.extend(analyzer.load_all(&sources));
            for path in std::mem::take(&mut level) {
                let imported = analyzer.load(&path).map(|id| imported_by(analyzer, id, &by_word));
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
            if let Entry::Vacant(place) = found.entry(path) {
                waiting.extend(
                    self.importers
                        .get(place.key())
                        .into_iter()
                        .flatten()
                        .map(|importer| (importer.clone(), distance + 1)),
                );
                place.insert(distance);
            }
        }
        found
    }
}
