//! Compares what names and imports mean before a change with what they would mean after it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use base::error::Result;
use base::text::Span;
use base::text::new_items::new_items;
use edit::Splice;
use project::paths::import_word;
use project::vfs::Vfs;
use semantics::analyzer::Analyzer;
use semantics::files::File;
use semantics::resolver::NameResolver;
use semantics::value::{FileId, Target, Value};
use store::commit::workspace_edit::WorkspaceEdit;
use syntax::names::model::{Expr, Role, Use};

use super::doubt::{in_order, unread};
use crate::check::doubt::{Concern, Doubt};
use crate::check::draft::{Draft, Focus, Plan};

/// What a use leads to, in terms that hold on both sides of a change.
#[derive(Clone, PartialEq, Eq)]
enum Root {
    /// Where its name is after the change, unless the change rewrites that place.
    Definition {
        place: Option<(PathBuf, usize)>,
        name: String,
        role: Role,
    },
    Module(PathBuf),
    Library,
    /// A member that its type gets from a library.
    Inherited,
    Unbound,
    Unknown,
}

impl Root {
    fn is_ours(&self) -> bool {
        matches!(self, Self::Definition { .. } | Self::Module(_))
    }

    fn becomes(&self, new: &Self) -> bool {
        match (self, new) {
            (Self::Definition { place: None, name, role }, Self::Definition { name: new_name, role: new_role, .. }) => {
                (name, role) == (new_name, new_role)
            }
            (Self::Definition { place, .. }, Self::Definition { place: new_place, .. }) => place == new_place,
            _ => self == new,
        }
    }
}

/// How a use that led to `old` goes wrong if it leads to `new`.
fn fault(old: &[Root], new: &[Root], is_bare: bool) -> Option<Concern> {
    let has_ours = |roots: &[Root]| roots.iter().any(Root::is_ours);
    match (has_ours(old), has_ours(new)) {
        _ if old.contains(&Root::Unknown) || old.is_empty() => None,
        (true, false) => Some(Concern::LostName),
        (true, true) => {
            let is_kept = |root: &Root| new.iter().any(|new| root.becomes(new));
            (!old.iter().filter(|root| root.is_ours()).all(is_kept)).then_some(Concern::ChangedMeaning)
        }
        (false, true) => (is_bare || old.contains(&Root::Inherited)).then_some(Concern::ChangedMeaning),
        (false, false) => (new.contains(&Root::Unbound) && !old.contains(&Root::Unbound)).then_some(Concern::LostName),
    }
}

/// Where each offset of a file goes.
#[derive(Default)]
struct Shifts {
    /// Each spliced span in order, with where its new text is.
    splices: Vec<(Span, Span)>,
}

impl Shifts {
    fn new(splices: &[Splice]) -> Self {
        let mut sorted: Vec<_> = splices.iter().collect();
        sorted.sort_by_key(|splice| (splice.span.start, splice.span.end));
        let (mut old_end, mut new_end) = (0, 0);
        let place = |splice: &Splice| {
            let start = new_end + splice.span.start.saturating_sub(old_end);
            (old_end, new_end) = (splice.span.end, start + splice.text.len());
            (splice.span.clone(), start..new_end)
        };
        Self { splices: sorted.into_iter().map(place).collect() }
    }

    /// Where a name or a specifier starts afterwards. `None` if a splice takes only some of it, or more than it.
    fn follow(&self, span: &Span) -> Option<usize> {
        let passed = self.splices.partition_point(|(old, _)| old.end <= span.start);
        match (self.splices.get(passed), passed.checked_sub(1).map(|last| &self.splices[last])) {
            (Some((old, new)), _) if old == span && !new.is_empty() => Some(new.start),
            (Some((old, _)), _) if old.start < span.end => None,
            (_, last) => Some(last.map_or(span.start, |(old, new)| span.start - old.end + new.end)),
        }
    }
}

struct Comparison<'a> {
    before: &'a NameResolver<'a>,
    after: &'a NameResolver<'a>,
    focus: &'a Focus,
    shifts: HashMap<&'a Path, Shifts>,
    /// What the uses that were cut out led to, by their word. Code that is added may be theirs, in another place.
    removed: HashMap<String, Vec<Vec<Root>>>,
    doubts: Vec<Doubt>,
}

impl Comparison<'_> {
    fn new_name<'n>(&'n self, word: &'n str) -> &'n str {
        self.focus.renamed.as_ref().filter(|(old, _)| old == word).map_or(word, |(_, new)| new)
    }

    fn follow(&self, file: &File, span: &Span) -> Option<usize> {
        self.shifts.get(file.path.real()).map_or(Some(span.start), |shifts| shifts.follow(span))
    }

    fn roots(&self, is_old: bool, file: FileId, found: &Use) -> Vec<Root> {
        let side = if is_old { self.before } else { self.after };
        let path_of = |path: &Path| if is_old { self.after.vfs.moved(path) } else { path.to_owned() };
        let has_new_name =
            self.focus.renamed.as_ref().is_some_and(|(_, new)| side.file(file).text[found.span()] == *new);
        let root = |target: &Target| match target {
            Target::Declared(def, _) if matches!(side.role(*def), Role::Alias | Role::Namespace) => None,
            Target::Declared(def, _) => {
                let (home, span) = (side.file(def.file), side.declaration(*def).span());
                // A splice may put more than a name where one was: a shorthand is written out, or a lone parameter gets brackets.
                let is_still_name = |start: &usize| {
                    let new_home = self.after.load(&path_of(home.path.real()));
                    let was_short = home.names.use_at(span.start).map(|it| it.shorthand.is_some());
                    new_home.is_some_and(|id| {
                        self.after.names(id).use_at(*start).map(|it| it.shorthand.is_some()) == was_short
                    })
                };

                let start = if is_old {
                    self.follow(home, &span)
                        .filter(|start| !self.shifts.contains_key(home.path.real()) || is_still_name(start))
                } else {
                    Some(span.start)
                };
                let name = self.new_name(side.name_of(*def)).to_owned();
                Some(Root::Definition {
                    place: start.map(|start| (path_of(home.path.real()), start)),
                    name,
                    role: side.role(*def),
                })
            }
            Target::Undeclared { has_library_base: true, .. } | Target::Outside(Value::LibraryMethod(..))
                if has_new_name =>
            {
                Some(Root::Inherited)
            }
            Target::Outside(Value::Path(_)) => Some(Root::Library),
            Target::Outside(module) => {
                Some(side.path_of_module(module).map_or(Root::Unknown, |path| Root::Module(path_of(&path))))
            }
            Target::Unbound(_) => Some(Root::Unbound),
            _ => Some(Root::Unknown),
        };
        side.meaning(file, found.value).iter().flatten().filter_map(root).collect()
    }

    /// `path` is the file's before the change.
    fn is_in_focus(&self, path: &Path, file: &File, found: &Use) -> bool {
        let is_wide = self.focus.files.contains(path);
        let is_named = || self.focus.words.contains(&file.text[found.span()]);
        match file.names[found.value] {
            Expr::Name { .. } => is_wide || is_named(),
            Expr::Declared(id) => file.names[id].role == Role::Alias && (is_wide || is_named()),
            Expr::Member { owner, .. } => {
                is_named() || is_wide && (self.focus.has_members || matches!(file.names[owner], Expr::Module(_)))
            }
            _ => is_named(),
        }
    }

    /// Whether all that a use leads to, or every constructor that it calls, is out of its file's reach.
    fn is_out_of_reach(side: &NameResolver, file: FileId, found: &Use) -> bool {
        let mut defs: Vec<_> = side.declarations_at(file, found.start as usize);
        defs.retain(|&def| side.role(def) != Role::Alias);
        let is_called = side.names(file).constructs.call_at(found.end as usize).is_some();
        let types = defs.iter().filter(|&&def| is_called && side.role(def) == Role::Type);
        let constructors: Vec<_> = types.flat_map(|&def| side.own_constructors(def)).collect();
        [defs, constructors].iter().any(|defs| !defs.is_empty() && defs.iter().all(|&def| !side.is_in_reach(def, file)))
    }

    fn syntax(&mut self, old: Option<&File>, new: &File) {
        let errors = |file: &File| {
            file.outline.errors.iter().map(|error| (error.message.clone(), error.offset)).collect::<Vec<_>>()
        };
        type Error = (String, usize);
        let likenesses: [fn(&Error, &Error) -> bool; 2] = [|one, other| one.0 == other.0, |_, _| true];
        let added = new_items(errors(new), old.map(errors).unwrap_or_default(), &likenesses);
        self.doubts.extend(added.first().map(|(_, offset)| Doubt::at(Concern::SyntaxError, new, *offset)));
    }

    fn imports(&mut self, old: Option<FileId>, new: FileId, unresolved: &HashSet<String>) {
        let new_file = self.after.file(new);
        let mut kept = HashSet::new();
        for (old, specifier) in
            old.into_iter().flat_map(|old| self.before.names(old).specifiers.iter().map(move |it| (old, it)))
        {
            let file = self.before.file(old);
            let start = self.follow(file, &specifier.span);
            let Some(now) = new_file.names.specifiers.iter().find(|it| Some(it.span.start) == start) else { continue };
            kept.insert(now.span.start);
            let Some(target) = self.before.target_of(old, specifier) else {
                // A file that takes a library's name comes to stand in for it.
                let is_moved = |found: &PathBuf| self.after.vfs.moves.iter().any(|(_, to)| to == found);
                if !file.text[specifier.span.clone()].starts_with('.')
                    && self.after.target_of(new, now).as_ref().is_some_and(is_moved)
                {
                    self.doubts.push(Doubt::at(Concern::ChangedMeaning, file, specifier.span.start));
                }
                continue;
            };
            // An import that is pointed at another module on purpose is judged by the names that it brings.
            let is_redirected = self.after.vfs.moved(&target) == target
                && file.path == new_file.path
                && file.text[specifier.span.clone()] != new_file.text[now.span.clone()];
            if !self
                .after
                .target_of(new, now)
                .is_some_and(|found| is_redirected || found == self.after.vfs.moved(&target))
            {
                self.doubts.push(Doubt::at(Concern::LostImport, file, specifier.span.start));
            }
        }
        for specifier in new_file.names.specifiers.iter().filter(|it| !kept.contains(&it.span.start)) {
            let written = &new_file.text[specifier.span.clone()];
            let is_lost = written.starts_with('.') && self.after.target_of(new, specifier).is_none();
            if is_lost && !unresolved.contains(import_word(Path::new(written))) {
                self.doubts.push(Doubt::at(Concern::LostImport, new_file, specifier.span.start));
            }
        }
    }

    /// Returns where the uses that stay are afterwards.
    fn old_uses(&mut self, old: FileId, new: FileId) -> HashSet<usize> {
        let (file, new_file, mut kept) = (self.before.file(old), self.after.file(new), HashSet::new());
        for found in &file.names.uses {
            let word = &file.text[found.span()];
            let is_same_word = |now: &&Use| {
                [word, self.new_name(word)].contains(&&new_file.text[now.span()])
                    && now.shorthand.is_some() == found.shorthand.is_some()
            };
            let now =
                self.follow(file, &found.span()).and_then(|start| new_file.names.use_at(start)).filter(is_same_word);
            kept.extend(now.map(|now| now.start as usize));
            if !self.is_in_focus(file.path.real(), file, found) {
                continue;
            }
            let roots = self.roots(true, old, found);
            let Some(now) = now else {
                for word in [word.to_owned(), self.new_name(word).to_owned()] {
                    self.removed.entry(word).or_default().push(roots.clone());
                }
                continue;
            };
            let is_hidden = || {
                self.focus.has_members
                    && Self::is_out_of_reach(self.after, new, now)
                    && !Self::is_out_of_reach(self.before, old, found)
            };
            let is_bare = matches!(file.names[found.value], Expr::Name { .. });
            let concern = fault(&roots, &self.roots(false, new, now), is_bare)
                .or_else(|| is_hidden().then_some(Concern::LostAccess));
            self.doubts.extend(concern.map(|concern| Doubt::at(concern, file, found.start as usize)));
        }
        kept
    }

    fn new_uses(&mut self, path: &Path, new: FileId, kept: &HashSet<usize>) {
        let file = self.after.file(new);
        for found in file.names.uses.iter().filter(|found| !kept.contains(&(found.start as usize))) {
            let is_bare = matches!(file.names[found.value], Expr::Name { .. });
            if !self.is_in_focus(path, file, found) {
                continue;
            }
            let roots = self.roots(false, new, found);
            let concern = match self.removed.get(&file.text[found.span()]) {
                Some(earlier) if self.focus.renamed.is_none() => {
                    earlier.iter().map(|old| fault(old, &roots, is_bare)).min().flatten()
                }
                Some(_) => None,
                None => (is_bare
                    && roots == [Root::Unbound]
                    && (self.after.rules(new).is_dynamic || self.focus.has_users_code))
                    .then_some(Concern::LostName),
            };
            self.doubts.extend(concern.map(|concern| Doubt::at(concern, file, found.start as usize)));
        }
    }
}

/// The doubts that an edit's result raises.
fn compare(analyzer: &Analyzer, draft: &Draft, edit: &WorkspaceEdit, watched: &BTreeSet<FileId>) -> Vec<Doubt> {
    let moves = draft.moves.iter().map(|(from, to)| (from.real().to_owned(), to.real().to_owned())).collect();
    let mut vfs = Vfs { moves, texts: BTreeMap::new() };
    vfs.texts = edit.rewrites.iter().map(|it| (vfs.moved(it.path.real()), it.after.text.clone())).collect();
    let after = NameResolver::new(analyzer.after(vfs));
    if let Some((_, new)) = &draft.focus.renamed {
        after.read_every_file_containing(new);
    }
    let shifts = draft.edits.iter().map(|(path, file)| (path.real(), Shifts::new(&file.splices))).collect();
    let mut comparison = Comparison {
        before: analyzer,
        after: &after,
        focus: &draft.focus,
        shifts,
        removed: HashMap::new(),
        doubts: vec![],
    };

    let changed = edit.rewrites.iter().map(|it| it.path.real());
    let paths: BTreeSet<_> = changed
        .chain(watched.iter().map(|&id| analyzer.file(id).path.real()))
        .chain(draft.focus.files.iter().map(PathBuf::as_path))
        .collect();
    let new_paths: Vec<_> = paths.iter().map(|path| after.vfs.moved(path)).collect();
    analyzer.load_all(&Vec::from_iter(paths.iter().copied()));
    after.load_all(&new_paths.iter().map(PathBuf::as_path).collect::<Vec<_>>());
    let pairs: Vec<_> = paths
        .iter()
        .zip(&new_paths)
        .filter_map(|(old, new)| Some((*old, analyzer.load(old), after.load(new)?)))
        .collect();
    let mut unresolved = HashSet::new();
    for old in pairs
        .iter()
        .filter(|(path, ..)| draft.edits.keys().any(|edited| edited.real() == *path))
        .filter_map(|(_, old, _)| *old)
    {
        let (file, specifiers) = (analyzer.file(old), analyzer.names(old).specifiers.iter());
        let lost = specifiers
            .filter(|it| file.text[it.span.clone()].starts_with('.') && analyzer.target_of(old, it).is_none());
        unresolved.extend(lost.map(|it| import_word(Path::new(&file.text[it.span.clone()])).to_owned()));
    }
    let mut kept = vec![];
    for &(path, old, new) in &pairs {
        comparison.syntax(old.map(|old| analyzer.file(old)), after.file(new));
        if !draft.moves.is_empty() || draft.focus.files.contains(path) || draft.focus.renamed.is_none() {
            comparison.imports(old, new, &unresolved);
        }
        kept.push(old.map(|old| comparison.old_uses(old, new)).unwrap_or_default());
    }
    for ((path, _, new), kept) in pairs.iter().zip(&kept) {
        comparison.new_uses(path, *new, kept);
    }
    comparison.doubts
}

/// Checks a draft against the resolver. `watched` are files that do not change, and whose imports might break.
pub fn checked(analyzer: &Analyzer, draft: &Draft, watched: impl IntoIterator<Item = FileId>) -> Result<Plan> {
    let (edit, mut doubts, mut watched) = (draft.to_edit()?, draft.doubts.clone(), BTreeSet::from_iter(watched));
    let changed = draft
        .edits
        .keys()
        .chain(draft.moves.iter().map(|(from, _)| from))
        .filter_map(|path| analyzer.load(path.real()));
    let families: BTreeSet<_> = changed.chain(watched.iter().copied()).map(|file| analyzer.family(file)).collect();
    for word in &draft.focus.words {
        watched.extend(families.iter().flat_map(|&family| analyzer.load_containing(word, family)));
        if draft.focus.renamed.as_ref().is_none_or(|(_, new)| new != word) {
            doubts.extend(unread(analyzer.skipped_for(word), |language| families.contains(&language.family)));
        }
    }
    doubts.extend(compare(analyzer, draft, &edit, &watched));
    analyzer.search.require_complete()?;
    analyzer.deadline.check()?;
    Ok(Plan { edit, doubts: in_order(doubts), notes: draft.notes.clone() })
}
