//! Keeps the name under which a renamed Go field is encoded, by a tag.

use std::collections::BTreeSet;

use semantics::analyzer::Analyzer;
use semantics::value::{Def, Value};
use syntax::names::model::{Role, Traits};

use crate::check::doubt::Concern;
use crate::check::draft::Draft;

const MAX_NESTING: usize = 4;
/// The end of a package's path, and its key in tags.
const FORMATS: [(&str, &str); 7] = [
    ("json", "json"),
    ("xml", "xml"),
    ("yaml", "yaml"),
    ("toml", "toml"),
    ("bson", "bson"),
    ("mapstructure", "mapstructure"),
    ("gob", "gob"),
];

/// Whether encoding a value reaches a struct.
fn holds(analyzer: &Analyzer, value: &Value, wanted: Def, depth: usize) -> bool {
    match value {
        _ if depth > MAX_NESTING => false,
        Value::Instance(def, _) if *def == wanted => true,
        Value::Instance(def, _) => {
            let exported = analyzer
                .inside(*def, Role::Field)
                .filter(|&field| !analyzer.declaration(field).is(Traits::FOLDER_PRIVATE));
            let mut inner = exported.flat_map(|field| analyzer.declared_values(field)).chain(analyzer.bases(value));
            inner.any(|it| holds(analyzer, &it, wanted, depth + 1))
        }
        Value::Builtin(_, held) => held.iter().flatten().any(|it| holds(analyzer, it, wanted, depth + 1)),
        _ => false,
    }
}

/// The formats in which the workspace's own calls encode or decode a struct.
fn formats_of(analyzer: &Analyzer, owner: Def) -> BTreeSet<&'static str> {
    let words = ["Marshal", "MarshalIndent", "Unmarshal", "Encode", "Decode"];
    let files: BTreeSet<_> =
        words.iter().flat_map(|word| analyzer.load_containing(word, analyzer.family(owner.file))).collect();
    let mut found = BTreeSet::new();
    for (id, file) in files.into_iter().map(|id| (id, analyzer.file(id))) {
        let imported = |package: &str| {
            file.names.specifiers.iter().any(|it| {
                file.text[it.span.clone()]
                    .rsplit('/')
                    .take(2)
                    .any(|part| part.split(['.', '-']).any(|it| it == package))
            })
        };
        let formats: Vec<_> = FORMATS.iter().filter(|(package, _)| imported(package)).map(|(_, key)| *key).collect();
        for call in file.names.constructs.calls.iter().filter(|_| !formats.is_empty()) {
            let callee = &file.text[call.span.start..call.name_end];
            let mut values = call.arguments.iter().flat_map(|argument| analyzer.values(id, argument.value));
            if words.iter().any(|word| callee.ends_with(word)) && values.any(|value| holds(analyzer, &value, owner, 0))
            {
                let named: Vec<_> = formats.iter().filter(|key| callee.starts_with(**key)).collect();
                found.extend(if named.is_empty() { formats.iter().collect() } else { named });
            }
        }
    }
    found
}

pub fn keep(analyzer: &Analyzer, def: Def, new: &str, draft: &mut Draft) {
    let (file, name) = (analyzer.file(def.file), analyzer.name_of(def));
    let tags = &file.names.constructs.tags;
    let (Some(tag), Some(owner)) = (tags.iter().find(|tag| tag.field == def.id), analyzer.owner_of(def)) else {
        return;
    };
    let mut formats = formats_of(analyzer, owner);
    let of_struct = tags.iter().filter(|it| file.names[it.field].scope == analyzer.declaration(def).scope);
    formats.extend(of_struct.flat_map(|it| {
        FORMATS.iter().map(|(_, key)| *key).filter(|key| file.text[it.span.clone()].contains(&format!("{key}:\"")))
    }));
    let old = &file.text[tag.span.clone()];
    let mut written = old.trim_matches('`').to_owned();
    for key in formats.iter().copied() {
        let stored = if matches!(key, "yaml" | "bson") { name.to_lowercase() } else { name.to_owned() };
        let opening = format!("{key}:\"");
        match written.find(&opening).map(|at| at + opening.len()) {
            Some(at) if written[at..].starts_with([',', '"']) && !written[at..].starts_with(",inline") => {
                written.insert_str(at, &stored)
            }
            Some(_) => {}
            None => written = format!("{written} {opening}{stored}\"").trim_start().to_owned(),
        }
    }
    let is_hidden = !formats.is_empty() && !new.starts_with(char::is_uppercase);
    if is_hidden
        || written != old.trim_matches('`') && (tag.is_shared || old.starts_with('"') || formats.contains("gob"))
    {
        draft.doubt(Concern::StoredName, file, analyzer.declaration(def).start as usize);
    } else if written != old.trim_matches('`') {
        draft.replace(file, tag.span.clone(), format!("{}`{written}`", if old.is_empty() { " " } else { "" }));
        draft.notes.push(format!("A tag keeps {name} as the field's stored name."));
    }
}
