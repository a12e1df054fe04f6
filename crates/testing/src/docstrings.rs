//! Whether a changed Python docstring can matter to a test that never runs its function.

use std::path::Path;

use semantics::analyzer::Analyzer;
use semantics::value::{Def, FileId};
use syntax::references::{is_call, mentions};

use super::units::{Function, Units};

/// Code with one of these may read any docstring.
const READING_WORDS: [&str; 5] = ["__doc__", "getdoc", "pydoc", "doctest", "Fire"];

/// Whether a docstring has changed that the project, or a library that is given its function, may read.
pub fn may_matter(analyzer: &Analyzer, path: &Path, old: &Units, new: &Units) -> bool {
    let lacks = |units: &Units, it: &Function| {
        !units.functions.iter().any(|other| other.name == it.name && other.docstring == it.docstring)
    };
    let gone = old.functions.iter().filter(|it| lacks(new, it));
    let come = new.functions.iter().filter(|it| old.hashes.contains_key(&it.name) && lacks(old, it));
    let changed: Vec<_> = gone.chain(come).collect();
    let is_read = |it: &&Function| {
        it.is_decorated
            || it.docstring.contains(">>>")
            || analyzer.load(path).is_none_or(|file| is_in_library_subclass(analyzer, file, &it.own_name))
            || is_passed_on(analyzer, &it.own_name)
    };
    let has_reader = || READING_WORDS.iter().any(|word| !python_files_with(analyzer, word).is_empty());
    // A search that ran out of time may have missed a reader.
    !changed.is_empty() && (has_reader() || changed.iter().any(is_read) || analyzer.deadline.is_over())
}

fn python_files_with(analyzer: &Analyzer, word: &str) -> Vec<FileId> {
    let hits = analyzer.files_containing(word);
    let python = hits.iter().filter(|hit| hit.language.is_some_and(|it| it.is_python()));
    analyzer.load_all(&python.map(|hit| hit.path.real()).collect::<Vec<_>>())
}

/// As `cmd.Cmd` does, a base class may make help of its subclasses' methods.
fn is_in_library_subclass(analyzer: &Analyzer, file: FileId, name: &str) -> bool {
    let mut owners = analyzer.names(file).named(name).iter().filter_map(|&id| analyzer.owner_of(Def { file, id }));
    owners.any(|class| analyzer.has_library_ancestor(class))
}

/// Whether something of this name stands among a call's arguments without being called.
fn is_passed_on(analyzer: &Analyzer, name: &str) -> bool {
    python_files_with(analyzer, name).into_iter().map(|id| analyzer.file(id)).any(|file| {
        mentions(file.language, &file.text, name).any(|span| {
            file.outline.is_code(span.start)
                && !is_call(file.language, &file.text, &span)
                && file.names.constructs.call_around(span.start).is_some()
        })
    })
}
