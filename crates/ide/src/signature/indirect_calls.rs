//! Finds the calls that reach a function under no name of its own: through a default export, a barrel or `require(…)()`.

use std::collections::BTreeSet;

use semantics::analyzer::Analyzer;
use semantics::value::{Def, FileId, Value};
use syntax::names::constructs::Call;
use syntax::names::model::{FILE_SCOPE, WHOLE_EXPORT};

use crate::moves::file::importers;

/// How many modules may pass a function on, one to the next.
const MAX_BARRELS: usize = 4;

/// Each with its file, and where its arguments start.
pub fn calls_by_value<'a>(analyzer: &'a Analyzer, functions: &[Def]) -> Vec<((FileId, usize), &'a Call)> {
    let mut files: BTreeSet<_> = functions
        .iter()
        .map(|def| def.file)
        .filter(|&id| analyzer.names(id).exports != FILE_SCOPE && analyzer.rules(id).is_dynamic)
        .collect();
    let is_it = |value: &Value| matches!(value, Value::Function(def, _) if functions.contains(def));
    let exported = |file: FileId, words: &[&str]| {
        let names = analyzer.names(file);
        let exports = words.iter().flat_map(|word| names.named_in(names.exports, word));
        analyzer.values_of(&[analyzer.expand(exports.map(|&id| Def { file, id }).collect(), None)])
    };
    let is_exported_nameless = |id: &FileId| exported(*id, &["default", WHOLE_EXPORT]).iter().any(is_it);
    let mut latest: Vec<_> = files.iter().copied().filter(is_exported_nameless).collect();
    for _ in 0..MAX_BARRELS {
        let paths: Vec<_> = latest.iter().map(|&id| analyzer.file(id).path.real()).collect();
        latest = paths.iter().flat_map(|path| importers(analyzer, path)).filter(|&id| files.insert(id)).collect();
    }
    let calls = files.into_iter().flat_map(|id| analyzer.names(id).constructs.calls.iter().map(move |call| (id, call)));
    let is_call_of_it = |(id, call): &(FileId, &Call)| {
        // A CommonJS module is what it exports.
        let unwrapped = |value: Value| {
            if let Value::Module(module) = value { exported(module, &[WHOLE_EXPORT]) } else { vec![value] }
        };
        let mut values: Vec<_> = analyzer.values(*id, call.callee).into_iter().flat_map(unwrapped).collect();
        values.retain(|value| !matches!(value, Value::Module(_)));
        !values.is_empty() && values.iter().all(is_it)
    };
    calls.filter(is_call_of_it).map(|(id, call)| ((id, call.list_start()), call)).collect()
}
