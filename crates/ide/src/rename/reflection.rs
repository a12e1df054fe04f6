//! Code that puts a symbol's name together while it runs, as a visitor does with `"visit_" + kind`.

use semantics::analyzer::Analyzer;
use semantics::entity::Entity;
use semantics::hierarchy::type_def;
use semantics::value::FileId;
use syntax::names::model::Role;

const MIN_PREFIX_BYTES: usize = 3;

/// Where a string starts as the member's name does and goes on with a value, in the files of its
/// type's ancestry; or where a visitor's method is named after the class.
pub fn built_name(analyzer: &Analyzer, entity: &Entity) -> Option<(FileId, usize)> {
    let (name, main) = (&entity.name, *entity.declarations.first().filter(|def| analyzer.rules(def.file).is_dynamic)?);
    if analyzer.role(main) == Role::Type {
        let visits = [format!("visit_{name}"), format!("visit{name}")];
        let methods = visits
            .iter()
            .flat_map(|word| analyzer.named_in_files(&analyzer.declaring(word, analyzer.family(main.file)), word));
        return methods
            .filter(|&def| built_name(analyzer, &analyzer.entity(def)).is_some())
            .map(|def| (def.file, analyzer.declaration(def).start as usize))
            .next();
    }
    let is_joint =
        |(at, letter): &(usize, char)| *at >= MIN_PREFIX_BYTES && (letter.is_uppercase() || name[..*at].ends_with('_'));
    let prefixes: Vec<_> = name.char_indices().filter(is_joint).map(|(at, _)| &name[..at]).collect();
    let owners = entity.declarations.iter().filter_map(|&def| analyzer.owner_of(def));
    let mut files = owners
        .flat_map(|owner| analyzer.ancestry(&analyzer.own_instance(owner)))
        .filter_map(|it| type_def(&it))
        .map(|def| def.file);
    files.find_map(|id| {
        let file = analyzer.file(id);
        let is_built = |&(at, prefix): &(usize, &str)| {
            let after = &file.text[at + prefix.len()..];
            let is_added_to =
                after.strip_prefix(['"', '\'']).is_some_and(|rest| rest.trim_start().starts_with(['+', '.']));
            file.text[..at].ends_with(['"', '\'', '`'])
                && (is_added_to || ["{", "${", "#{", "%s"].iter().any(|mark| after.starts_with(mark)))
        };
        prefixes.iter().flat_map(|prefix| file.text.match_indices(prefix)).find(is_built).map(|(at, _)| (id, at))
    })
}
