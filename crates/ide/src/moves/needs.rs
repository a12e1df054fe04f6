//! What a piece of a file uses of the file's top-level names, and how.

use std::collections::BTreeMap;

use semantics::analyzer::Analyzer;
use semantics::value::FileId;
use syntax::names::constructs::Mark;
use syntax::names::model::{Expr, ExprId, FILE_SCOPE, Role, ScopeKind, Space};

#[derive(Clone, Copy, Default)]
pub struct Need {
    /// Where it is first used.
    pub offset: usize,
    /// The file declares it. Otherwise it is a global, or comes from a star import.
    pub is_declared: bool,
    pub is_value: bool,
    /// Where it is first used as a value outside any function, and so while the module loads.
    pub at_load: Option<usize>,
    pub is_assigned: bool,
}

/// Whether a bare name is a local's, and not the file's own or a global.
fn is_shadowed(analyzer: &Analyzer, file: FileId, name: ExprId) -> bool {
    let names = analyzer.names(file);
    let (Expr::Name { scope, offset, .. }, Some(sought)) = (&names[name], analyzer.sought(file, name)) else {
        return false;
    };
    let has_local = names.named(sought.word).iter().any(|&id| ![FILE_SCOPE, names.exports].contains(&names[id].scope));
    has_local && analyzer.look_up(*scope, *offset, sought).0 != FILE_SCOPE
}

/// By name, the top-level and global names that are used at the offsets which `is_in` passes.
pub fn needs(analyzer: &Analyzer, id: FileId, is_in: impl Fn(usize) -> bool) -> BTreeMap<String, Need> {
    let (names, mut found) = (analyzer.names(id), BTreeMap::<_, Need>::new());
    // An export's name is no use, so `export { a }` is read from what it exports.
    let listed = names[names.exports]
        .declarations
        .iter()
        .filter(|_| names.exports != FILE_SCOPE)
        .flat_map(|&export| &names[export].values);
    for &value in names.uses.iter().map(|it| &it.value).chain(listed) {
        let (word, scope, offset, space) = match names[value] {
            Expr::Name { word, scope, offset, space, .. } => (&names[word], scope, offset as usize, space),
            // After `global a`, Python's assignment is a declaration of the module's.
            Expr::Declared(declared) if names[declared].scope == FILE_SCOPE && names[declared].block_end == 0 => {
                let need = found.entry(names.name_of(declared).to_owned());
                if is_in(names[declared].start as usize) {
                    need.or_default().is_assigned = true;
                }
                continue;
            }
            _ => continue,
        };
        if !is_in(offset) || is_shadowed(analyzer, id, value) {
            continue;
        }
        let is_declared = !names.named_in(FILE_SCOPE, word).is_empty();
        let need = found.entry(word.to_owned()).or_insert(Need { offset, ..Need::default() });
        let is_value = space.contains(Space::DATA);
        let is_deferred = names.lineage(scope).any(|outer| names[outer].kind == ScopeKind::Function);
        need.is_declared = is_declared;
        need.is_value |= is_value;
        need.at_load = need.at_load.or((is_value && !is_deferred && !space.contains(Space::MACRO)
            || names.exports == FILE_SCOPE && !is_deferred)
            .then_some(offset));
        need.is_assigned |= names.exports != FILE_SCOPE
            && is_value
            && names.named_in(FILE_SCOPE, word).iter().any(|&it| names[it].role == Role::Variable)
            && names.constructs.marked(Mark::Assigned).any(|target| *target == (offset..offset + word.len()));
    }
    found
}
