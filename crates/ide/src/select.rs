//! Finds the symbol that a user means, by its name or by a line on which it is used.

use std::collections::HashSet;

use base::error::{Code, Error, Result, fail};
use base::parallel;
use base::text::Span;
use base::text::lines::Lines;
use base::text::reply::{listed, shorten};
use index::search::ranking::is_secondary;
use lsp::pool::Need;
use semantics::analyzer::Analyzer;
use semantics::compiler::Placement;
use semantics::entity::Entity;
use semantics::files::CandidateFile;
use semantics::language::Features;
use semantics::languages::semantics_of;
use semantics::value::{Def, FileId, Target, Value, defs_of, only};
use store::fs::paths::Resolved;
use store::fs::read::{open_file, read_found};
use syntax::hints::Hint;
use syntax::language::Language;
use syntax::names::model::{Expr, FILE_SCOPE, Role, ScopeKind, Traits, Use};
use syntax::outline::{Kind, Outline, Symbol};
use syntax::query::Query;
use syntax::references::mentions;

const FEW_FILES: usize = 3;
const MAX_AHEAD_BYTES: usize = 1 << 20;

/// A definition that fits a query.
pub struct Candidate {
    pub path: Resolved,
    span: Span,
    pub line: usize,
    pub qualified_name: String,
    pub is_top_level: bool,
}

/// What a name on a line turned out to be.
pub enum Pointed {
    Declarations(Vec<Def>),
    Module(FileId),
}

fn is_top_level(outline: &Outline, symbol: &Symbol, language: Language) -> bool {
    let are_values = semantics_of(language).features().contains(Features::NAMESPACES_ARE_VALUES);
    outline.lineage(symbol).skip(1).all(|outer| outer.kind == Kind::Module && !are_values)
        && symbol.owner.as_deref().is_none_or(|owner| owner.ends_with("exports"))
}

/// A name without the sigil that its uses may lack: PHP's `$`, and Ruby's `@`.
pub fn word_of(query: &Query) -> &str {
    query.bare_name().trim_start_matches('@')
}

/// The definitions that fit a query, in the files that `admits` passes. The likeliest come first.
pub fn candidates(analyzer: &Analyzer, query: &Query, admits: impl Fn(&Resolved) -> bool) -> Vec<Candidate> {
    let (word, search) = (word_of(query), analyzer.search);
    let containing = analyzer.files_containing(word);
    let mut containing: Vec<_> = containing.iter().filter(|hit| admits(&hit.path)).collect();
    let mut owner_files = HashSet::new();
    if let Some(owner) = query.parts().collect::<Vec<_>>().iter().rev().nth(1) {
        let with_owner = analyzer.files_containing(owner);
        let paths: HashSet<_> = with_owner.iter().map(|hit| &hit.path).collect();
        containing.retain(|hit| paths.contains(&hit.path));
        owner_files
            .extend(with_owner.iter().filter(|hit| hit.found == Some(Hint::Declared)).map(|hit| hit.path.clone()));
    }
    let containing = analyzer.likely(word, containing, |hit| owner_files.contains(&hit.path));
    let in_outline = |hit: &&CandidateFile| {
        let Some(source) = search.source(&hit.path, Some(&query.needle)) else { return vec![] };
        let (outline, lines) = (&source.outline, Lines::new(&source.text));
        let symbols = query.find(outline).map(|(index, _)| &outline.symbols[index]).filter(|it| it.kind != Kind::Impl);
        let candidate = |symbol: &Symbol| Candidate {
            path: hit.path.clone(),
            span: symbol.name_span.clone(),
            line: lines.number_at(symbol.name_span.start),
            qualified_name: outline.qualified_name(symbol),
            is_top_level: is_top_level(outline, symbol, source.language),
        };
        symbols.map(candidate).collect()
    };
    // A few files leave cores idle. Their names are needed next, and are read into the cache meanwhile.
    let deadline = &analyzer.deadline;
    let read_names =
        |hit: &CandidateFile| search.index.facts(hit.language?, &read_found(hit.path.real())?, deadline).ok();
    let ahead = containing.iter().filter(|hit| containing.len() <= FEW_FILES && hit.length <= MAX_AHEAD_BYTES);
    let jobs: Vec<_> = containing.iter().map(|hit| (hit, false)).chain(ahead.map(|hit| (hit, true))).collect();
    let work = |&(hit, is_ahead): &(&&CandidateFile, bool)| match is_ahead {
        true => read_names(hit).map(|_| vec![]).unwrap_or_default(),
        false => in_outline(hit),
    };
    let mut found: Vec<_> = parallel::map(&jobs, work).into_iter().flatten().collect();
    if found.is_empty() {
        let files = analyzer.load_all(&containing.iter().map(|hit| hit.path.real()).collect::<Vec<_>>());
        found.extend(
            analyzer.named_in_files(&files, word).into_iter().filter_map(|def| unlisted_member(analyzer, def, query)),
        );
    }
    found.sort_by_key(|it| (!it.is_top_level, is_secondary(it.path.shown())));
    found
}

/// A member that no outline lists, such as a field that a constructor assigns.
fn unlisted_member(analyzer: &Analyzer, def: Def, query: &Query) -> Option<Candidate> {
    let owner = analyzer.name_of(
        analyzer.owner_of(def).or(analyzer
            .scope_of(def)
            .owner
            .filter(|_| analyzer.scope_of(def).kind == ScopeKind::Module)
            .map(|id| Def { id, ..def }))?,
    );
    let parts: Vec<_> = query.parts().collect();
    let (file, span) = (analyzer.file(def.file), analyzer.declaration(def).span());
    (!owner.is_empty() && parts.iter().rev().nth(1).is_none_or(|asked| *asked == owner)).then(|| Candidate {
        path: file.path.clone(),
        line: Lines::new(&file.text).number_at(span.start),
        span,
        qualified_name: format!("{owner}.{}", analyzer.name_of(def)),
        is_top_level: false,
    })
}

/// The symbol that a candidate defines. `all` are the candidates for its query.
fn entity_of(analyzer: &Analyzer, candidate: &Candidate, all: &[Candidate]) -> Option<Entity> {
    let id = analyzer.load(candidate.path.real())?;
    match declared_by(analyzer, candidate) {
        Some(def) => Some(analyzer.entity(def)),
        None => {
            let name = analyzer.file(id).text.get(candidate.span.clone())?;
            let is_once =
                all.iter().all(|it| (&it.path, &it.qualified_name) == (&candidate.path, &candidate.qualified_name));
            let has_no_scopes = analyzer.file(id).language.has_only_global_names();
            Some(Entity::by_name(name, id, candidate.span.clone(), has_no_scopes && is_once))
        }
    }
}

fn declared_by(analyzer: &Analyzer, candidate: &Candidate) -> Option<Def> {
    declared_at(analyzer, analyzer.load(candidate.path.real())?, &candidate.span)
}

/// The declaration whose name an outline has at `span`.
pub fn declared_at(analyzer: &Analyzer, file: FileId, span: &Span) -> Option<Def> {
    let names = analyzer.names(file);
    let found = names.uses_in(span).last()?;
    match names[found.shorthand.map_or(found.value, |it| it.key)] {
        Expr::Declared(id) if names[id].role != Role::Alias => Some(Def { file, id }),
        // An export of a name, a constructor, or a C++ definition outside its class.
        _ => roots(analyzer, file, found).0.first().copied(),
    }
}

/// Whether a candidate is one of the symbol's declarations.
fn is_part_of(analyzer: &Analyzer, candidate: &Candidate, entity: &Entity, main: &Candidate) -> bool {
    match declared_by(analyzer, candidate) {
        Some(def) => entity.declarations.contains(&def),
        None => (&candidate.path, &candidate.qualified_name) == (&main.path, &main.qualified_name),
    }
}

/// For each alternative of a use, its last declaration under the same name; and all its targets.
fn roots(analyzer: &Analyzer, file: FileId, found: &Use) -> (Vec<Def>, Vec<Target>) {
    let word = &analyzer.file(file).text[found.span()];
    let mut meaning = analyzer.meaning(file, found.value);
    let is_known = |target: &Target| matches!(target, Target::Declared(..) | Target::Outside(_));
    if meaning.len() != 1 || !meaning[0].iter().all(is_known) {
        let placed = analyzer.placements(file, word, &[found.start as usize], Need::Any).concat();
        let of_placement = |placed: &Placement| match *placed {
            Placement::At(file, expression) => analyzer.meaning(file, expression),
            Placement::Library => only(Target::Outside(Value::Unknown)),
            Placement::Unclear => only(Target::Unknown),
        };
        if !placed.is_empty() && !placed.contains(&Placement::Unclear) {
            meaning = placed.iter().flat_map(of_placement).collect();
        }
    }
    let root = |binding: &Vec<Target>| {
        let all: Vec<_> = defs_of(std::slice::from_ref(binding)).collect();
        let named: Vec<_> = all.iter().copied().filter(|&def| analyzer.name_of(def) == word).collect();
        let is_definition =
            |def: &&Def| analyzer.role(**def) != Role::Alias && !analyzer.declaration(**def).is(Traits::EMBEDDED);
        named.iter().find(is_definition).or(named.last()).or(all.iter().find(is_definition)).copied()
    };
    (meaning.iter().filter_map(root).collect(), meaning.concat())
}

/// The uses of `word` on a line.
fn uses_on_line<'a>(
    analyzer: &'a Analyzer,
    path: &Resolved,
    line: usize,
    word: &str,
) -> Result<(FileId, Vec<&'a Use>)> {
    let Some(id) = analyzer.load(path.real()).filter(|&id| analyzer.names(id).is_read()) else {
        open_file(path)?;
        fail!(
            Unsupported,
            "The scopes of {path} cannot be read: it has syntax errors, or is in a language that has none here."
        );
    };
    let file = analyzer.file(id);
    let lines = Lines::new(&file.text);
    if line > lines.count() {
        fail!(InvalidArgument, "{path} has {} lines, so there is no line {line}.", lines.count());
    }
    let on_line = file.names.uses_in(&(lines.start(line)..lines.start(line + 1))).iter();
    let found: Vec<_> =
        on_line.filter(|it| [word, word.trim_start_matches('$')].contains(&&file.text[it.span()])).collect();
    if found.is_empty() {
        let near = mentions(file.language, &file.text, word)
            .map(|span| lines.number_at(span.start))
            .min_by_key(|it| it.abs_diff(line));
        let hint = near.filter(|near| *near != line).map(|near| format!(" It is on line {near}.")).unwrap_or_default();
        fail!(
            SymbolNotFound,
            "'{word}' is not used in code at {path}:{line}.{hint} That line is: {}",
            shorten(lines.line(line).trim(), 200)
        );
    }
    Ok((id, found))
}

/// The uses on a line that a query may mean. A qualifier picks by the text before the name, or by the owner.
fn pointed_uses<'a>(
    analyzer: &'a Analyzer,
    path: &Resolved,
    line: usize,
    query: &Query,
) -> Result<(FileId, Vec<&'a Use>)> {
    let (id, mut found) = uses_on_line(analyzer, path, line, word_of(query))?;
    if let Some(qualifier) = query.parts().collect::<Vec<_>>().into_iter().rev().nth(1) {
        let fits = |it: &&Use| {
            let before = analyzer.file(id).text[..it.start as usize].trim_end_matches(['.', ':', '-', '>', '?', '!']);
            let owners = roots(analyzer, id, it).0.into_iter().filter_map(|def| analyzer.owner_of(def));
            before.ends_with(qualifier) || owners.into_iter().any(|owner| analyzer.name_of(owner) == qualifier)
        };
        if found.iter().any(fits) {
            found.retain(fits);
        }
    }
    Ok((id, found))
}

fn unplaced(analyzer: &Analyzer, file: FileId, found: &Use) -> Error {
    let (targets, place) = (roots(analyzer, file, found).1, analyzer.file(file).place(found.start as usize));
    let word = &analyzer.file(file).text[found.span()];
    let is_outside =
        !targets.is_empty() && targets.iter().all(|it| matches!(it, Target::Outside(_) | Target::Declared(..)));
    let message = match is_outside {
        true => format!("'{word}' at {place} is defined outside the workspace, or is a module."),
        false => format!(
            "What '{word}' means at {place} is unknown: no written type or import tells. Give its qualified name, or the line that defines it."
        ),
    };
    Error::new(Code::SymbolNotFound, message)
}

/// Go to definition: what the name on a line stands for, through every alias.
pub fn definitions_at(analyzer: &Analyzer, path: &Resolved, line: usize, query: &Query) -> Result<Pointed> {
    let (file, uses) = pointed_uses(analyzer, path, line, query)?;
    let targets: Vec<_> = uses.iter().flat_map(|found| roots(analyzer, file, found).1).collect();
    let mut found: Vec<Def> = vec![];
    for def in targets.iter().filter_map(Target::def).filter(|&def| analyzer.role(def) != Role::Alias) {
        if !found.contains(&def) {
            found.push(def);
        }
    }
    let module =
        targets.iter().find_map(|it| if let Target::Outside(Value::Module(file)) = it { Some(*file) } else { None });
    match (found.is_empty(), module) {
        (false, _) => Ok(Pointed::Declarations(found)),
        (true, Some(module)) => Ok(Pointed::Module(module)),
        (true, None) => Err(unplaced(analyzer, file, uses[0])),
    }
}

/// The symbol that the name on a line is. Of several, one that the line declares is meant.
pub fn entity_at(analyzer: &Analyzer, path: &Resolved, line: usize, query: &Query) -> Result<Entity> {
    let (file, mut uses) = pointed_uses(analyzer, path, line, query)?;
    let declares = |it: &&Use| matches!(analyzer.names(file)[it.value], Expr::Declared(_));
    if uses.iter().any(declares) {
        uses.retain(declares);
    }
    // An import under its own name is the library's name, and not ours to change.
    let is_ours = |&def: &Def| {
        let (declaration, names) = (analyzer.declaration(def), analyzer.names(def.file));
        let source = declaration.values.first().and_then(|&it| analyzer.sought(def.file, it));
        let mut items =
            names.constructs.import_items().filter(|(_, item)| item.span.contains(&(declaration.start as usize)));
        // The name of a whole module's import is ours, unless it is also how the module is spelled.
        let mut is_chosen = || {
            items.next().map_or(names.is_script || names.exports != FILE_SCOPE, |(_, item)| {
                item.imported.split('.').next() != Some(&item.local)
            })
        };
        declaration.role != Role::Alias || source.map_or_else(&mut is_chosen, |it| it.word != analyzer.name_of(def))
    };
    let roots_of = |found: &Use| match analyzer.names(file)[found.value] {
        Expr::Declared(id) if analyzer.names(file)[id].role == Role::Function => vec![Def { file, id }],
        _ => roots(analyzer, file, found).0,
    };
    let roots: Vec<_> = uses.iter().flat_map(|found| roots_of(found)).filter(is_ours).collect();
    let Some(&main) = roots.first() else { return Err(unplaced(analyzer, file, uses[0])) };
    let is_declaration = main.file == file && uses.iter().any(|it| it.span() == analyzer.declaration(main).span());
    let entity = if is_declaration { analyzer.one_overload(main) } else { analyzer.entity(main) };
    if roots.iter().any(|def| !entity.declarations.contains(def)) {
        let places = listed(roots.iter().map(|&def| analyzer.place_of(def)), 6);
        fail!(
            Ambiguous,
            "'{}' means several things at {path}:{line}, defined at {places}. Qualify it, or give another line.",
            entity.name
        );
    }
    Ok(entity)
}

/// What a name turned out to mean.
pub struct Choice {
    /// The likeliest.
    pub entity: Entity,
    pub main: Candidate,
    /// The definitions of that name that are other symbols.
    pub others: Vec<Candidate>,
}

/// `None` if there are no candidates.
pub fn choose(analyzer: &Analyzer, mut found: Vec<Candidate>) -> Option<Choice> {
    let entity = entity_of(analyzer, found.first()?, &found)?;
    let main = found.remove(0);
    found.retain(|other| !is_part_of(analyzer, other, &entity, &main));
    Some(Choice { entity, main, others: found })
}
