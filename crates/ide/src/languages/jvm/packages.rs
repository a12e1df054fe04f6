//! Moves Java and Kotlin files to another package: their `package` lines, and the imports that they and their users need.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use base::error::Result;
use base::text::Span;
use base::text::lines::Lines;
use edit::Splice;
use edit::lines::span_to_delete;
use project::paths::{extension, file_name, folder_of, way};
use project::vfs::Vfs;
use semantics::analyzer::Analyzer;
use semantics::files::File;
use semantics::languages::jvm::package_of;
use semantics::value::{Def, FileId};
use syntax::language::Language;
use syntax::names::model::{Expr, Role, ScopeKind};

use crate::check::doubt::Concern;
use crate::check::doubt::Doubt;
use crate::check::draft::Draft;
use crate::moves::mover::refusal;
use crate::rename::new_name::checked_name;
use crate::rename::plan::RenameRequest;
use crate::text_mentions::{self, Context, starts_path};
use semantics::hierarchy::type_def;
use syntax::names::model::Traits;

/// The package of a file that goes to `to`. `None` if its folders do not spell its package, as Kotlin allows.
fn new_package(file: &File, to: &Path) -> Option<String> {
    let (old, folder) = (package_of(&file.names), folder_of(file.path.real()));
    let parts: Vec<_> = old.split('.').filter(|part| !part.is_empty()).collect();
    let depth = folder.iter().rev().zip(parts.iter().rev()).take_while(|(name, part)| name == *part).count();
    let is_kotlin = file.language == Language::Kotlin;
    (depth == parts.len() || is_kotlin && depth > 0).then_some(())?;
    let is_source_root = |folder: &&Path| {
        matches!(file_name(folder), "java" | "kotlin") && folder_of(folder_of(folder)).ends_with("src")
    };
    let root =
        to.ancestors().find(is_source_root).or(folder.ancestors().nth(depth).filter(|root| to.starts_with(root)))?;
    let names = way(root, folder_of(to)).1;
    Some(
        parts[..parts.len() - depth]
            .iter()
            .copied()
            .chain(names.iter().map(String::as_str))
            .collect::<Vec<_>>()
            .join("."),
    )
}

fn qualified(package: &str, name: &str) -> String {
    if package.is_empty() { name.to_owned() } else { format!("{package}.{name}") }
}

/// Where the name in the `package` line is.
fn package_span(file: &File) -> Option<Span> {
    let names = &file.names;
    let mut parts = names
        .scope_ids()
        .filter(|&scope| names[scope].kind == ScopeKind::Namespace)
        .filter_map(|scope| names[scope].owner);
    let first = names[parts.next()?].span();
    Some(first.start..parts.last().map_or(first.end, |id| names[id].end as usize))
}

fn semicolon(file: &File) -> &'static str {
    if file.language == Language::Kotlin { "" } else { ";" }
}

fn top_level<'a>(analyzer: &'a Analyzer, id: FileId) -> impl Iterator<Item = Def> + 'a {
    let names = analyzer.names(id);
    let all = names.scope_ids().flat_map(move |scope| {
        names[scope].declarations.iter().map(move |&declaration| Def { file: id, id: declaration })
    });
    all.filter(|&def| {
        analyzer.role(def) != Role::Namespace
            && !analyzer.name_of(def).is_empty()
            && analyzer.namespace_of(def).is_some()
    })
}

/// The subclasses of a sealed type must be in its package.
fn is_sealed(analyzer: &Analyzer, class: Def) -> bool {
    let file = analyzer.file(class.file);
    let symbol = file.symbol_named_at(&analyzer.declaration(class).span());
    symbol.is_some_and(|it| {
        file.text[it.declaration.start..it.name_span.start].split_whitespace().any(|word| word == "sealed")
    })
}

struct Packages<'a> {
    analyzer: &'a Analyzer<'a>,
    /// The new package of each file whose package changes.
    new: BTreeMap<FileId, String>,
    /// A class that is renamed with its file, and its new name.
    renamed: Option<(Def, String)>,
}

impl Packages<'_> {
    fn after(&self, file: FileId) -> String {
        self.new.get(&file).cloned().unwrap_or_else(|| package_of(self.analyzer.names(file)))
    }

    /// Imports each name that the file uses bare, and that is no longer in its package or under one of its stars.
    fn add_imports(&self, id: FileId, draft: &mut Draft) {
        let (analyzer, file, mut wanted) = (self.analyzer, self.analyzer.file(id), BTreeSet::new());
        for found in file.names.uses.iter().filter(|it| !file.outline.imports.contains(it.start as usize)) {
            let is_extension =
                file.language == Language::Kotlin && matches!(file.names[found.value], Expr::Member { .. });
            if !matches!(file.names[found.value], Expr::Name { .. }) && !is_extension {
                continue;
            }
            let Some(&def) = analyzer.declarations_at(id, found.start as usize).first() else { continue };
            let is_imported =
                !file.names.named(analyzer.name_of(def)).iter().all(|&it| file.names[it].role != Role::Alias);
            let is_parted = (self.new.contains_key(&def.file)
                || self.new.contains_key(&id) && package_of(analyzer.names(def.file)) == package_of(&file.names))
                && self.after(def.file) != self.after(id);
            if is_parted
                && !is_imported
                && analyzer.role(def) != Role::Namespace
                && analyzer.namespace_of(def).is_some()
            {
                if self.after(def.file).is_empty() {
                    draft.doubt(Concern::LostAccess, file, found.start as usize);
                }
                let name = self
                    .renamed
                    .as_ref()
                    .filter(|(renamed, _)| *renamed == def)
                    .map_or(analyzer.name_of(def), |(_, name)| name);
                wanted.insert(format!("import {}{}", qualified(&self.after(def.file), name), semicolon(file)));
            }
        }
        let (lines, statements) = (Lines::new(&file.text), Vec::from_iter(wanted).join("\n"));
        let line_end = |offset: usize| lines.end(lines.number_at(offset));
        match (file.outline.imports.iter().last(), package_span(file)) {
            _ if statements.is_empty() => {}
            (Some(last), _) => draft.insert(
                file,
                if file.text[last.end..line_end(last.end)].trim().is_empty() { line_end(last.end) } else { last.end },
                &format!("\n{statements}"),
            ),
            (None, Some(package)) => {
                draft.insert(file, package.end + semicolon(file).len(), &format!("\n\n{statements}"))
            }
            (None, None) => draft.insert(file, 0, &format!("{statements}\n\n")),
        }
    }

    /// What holds only within one package, and no import can mend.
    fn doubt_ties(&self, id: FileId, draft: &mut Draft) {
        let (analyzer, file) = (self.analyzer, self.analyzer.file(id));
        let is_parted = |other: FileId| {
            package_of(analyzer.names(other)) == package_of(&file.names) && self.after(other) != self.after(id)
        };
        let is_package_private = |def: Def| {
            !analyzer.declaration(def).is(Traits::PUBLIC | Traits::PROTECTED)
                && analyzer.owner_of(def).is_some_and(|it| !analyzer.declaration(it).is(Traits::INTERFACE))
        };
        for method in file
            .names
            .constructs
            .parameter_lists
            .iter()
            .map(|list| Def { file: id, id: list.function })
            .filter(|&it| analyzer.is_member(it))
        {
            if analyzer.overridden(method).into_iter().any(|it| is_package_private(it) && is_parted(it.file)) {
                draft.doubt(Concern::LostAccess, file, analyzer.declaration(method).start as usize);
            }
        }
        // A constructor that names none calls its base's that has no parameters.
        let classes = file
            .names
            .scope_ids()
            .filter(|&it| file.names[it].kind == ScopeKind::Type)
            .filter_map(|it| file.names[it].owner);
        for class in classes.map(|class| Def { file: id, id: class }) {
            let bases = analyzer.bases(&analyzer.own_instance(class));
            if bases.iter().filter_map(type_def).any(|base| is_parted(base.file) && is_sealed(analyzer, base)) {
                draft.doubt(Concern::LostAccess, file, analyzer.declaration(class).start as usize);
            }
            let mut inherited = bases.iter().flat_map(|base| analyzer.constructors(base));
            if inherited.any(|it| {
                is_parted(it.file) && is_package_private(it) && analyzer.inside(it, Role::Parameter).next().is_none()
            }) {
                draft.doubt(Concern::LostAccess, file, analyzer.declaration(class).start as usize);
            }
        }
        // A public method may give a value whose class is not.
        for found in file.names.uses.iter().filter(|_| file.language == Language::Java) {
            let Expr::Member { owner, .. } = file.names[found.value] else { continue };
            let is_hidden = |class: Def| {
                is_parted(class.file) && !analyzer.is_member(class) && !analyzer.declaration(class).is(Traits::PUBLIC)
            };
            if analyzer.values(id, owner).iter().filter_map(type_def).any(is_hidden) {
                draft.doubt(Concern::LostAccess, file, found.start as usize);
            }
        }
        for call in &file.names.constructs.calls {
            let classes = analyzer.values(id, call.callee).into_iter().filter_map(|it| type_def(&it));
            let mut constructors: Vec<_> = classes
                .filter(|class| is_parted(class.file))
                .flat_map(|class| analyzer.constructors(&analyzer.own_instance(class)))
                .collect();
            constructors.retain(|&def| analyzer.inside(def, Role::Parameter).count() == call.arguments.len());
            let picked = analyzer.language(id).pick_overload(analyzer, id, call, &constructors);
            if picked.map_or_else(|| constructors.into_iter().any(is_package_private), is_package_private) {
                draft.doubt(Concern::LostAccess, file, call.name_end);
            }
            // A resource with no leading slash is looked for in its class's package.
            let is_relative = call.arguments.first().is_some_and(|it| !file.text[it.span.clone()].starts_with("\"/"));
            let callee = &file.text[call.span.start..call.name_end];
            if self.new.contains_key(&id)
                && is_relative
                && callee.contains(".getResource")
                && !callee.contains("Loader")
            {
                draft.doubt(Concern::OwnLocation, file, call.name_end);
            }
        }
    }

    /// Rewrites `old`, where it is a whole dotted name or the start of one.
    fn follow(&self, old: &str, length: usize, new: &str, draft: &mut Draft) -> Result<()> {
        for file in text_mentions::find(self.analyzer, old, |_| false)? {
            for span in file.spans.iter().filter(|span| {
                starts_path(&file.text, span) && file.context(self.analyzer, span.start) != Context::Prose
            }) {
                let package = span.start..span.start + length;
                if !draft.touches(&file.path, &package) {
                    draft.edit(&file.path, &file.text, [Splice { span: package, text: new.to_owned() }]);
                }
            }
        }
        Ok(())
    }

    /// A package that no file is left in may still be named: by a star, in `module-info.java`, or in a config.
    fn follow_emptied(&self, old: &str, new: &str, draft: &mut Draft) -> Result<()> {
        for file in text_mentions::find(self.analyzer, old, |_| false)? {
            for span in file
                .spans
                .iter()
                .filter(|span| starts_path(&file.text, span) && !draft.touches(&file.path, span))
                .collect::<Vec<_>>()
            {
                let (after, context) = (&file.text[span.end..], file.context(self.analyzer, span.start));
                let is_whole = after.starts_with(".*") || !after.starts_with('.');
                let is_package = context == Context::Code
                    && (after.starts_with(".*") || file.path.real().ends_with("module-info.java"));
                if is_whole && (is_package || old.contains('.') && matches!(context, Context::String | Context::Config))
                {
                    draft.edit(&file.path, &file.text, [Splice { span: span.clone(), text: new.to_owned() }]);
                }
            }
        }
        Ok(())
    }
}

/// A Java class is named as its file is.
fn rename_class(analyzer: &Analyzer, id: FileId, to: &Path, draft: &mut Draft) -> Result<Option<(Def, String)>> {
    let (file, stem) = (analyzer.file(id), |path: &Path| file_name(path).trim_end_matches(".java").to_owned());
    let class = top_level(analyzer, id).find(|&def| analyzer.name_of(def) == stem(file.path.real()));
    let Some(class) = class
        .filter(|_| file.language == Language::Java && extension(to) == "java" && stem(to) != stem(file.path.real()))
    else {
        return Ok(None);
    };
    analyzer.read_every_file_containing(analyzer.name_of(class));
    let (entity, new_name) =
        (&analyzer.entity(class), &checked_name(file.language, analyzer.name_of(class), &stem(to))?);
    draft.absorb(RenameRequest::whole(new_name).plan(analyzer, entity)?.draft);
    Ok(Some((class, new_name.clone())))
}

pub fn mend(analyzer: &Analyzer, moved: &[FileId], moves: &Vfs, draft: &mut Draft) -> Result<()> {
    let mut packages = Packages { analyzer, new: BTreeMap::new(), renamed: None };
    for &id in moved {
        let (file, to) = (analyzer.file(id), moves.moved(analyzer.file(id).path.real()));
        packages.renamed = packages.renamed.or(rename_class(analyzer, id, &to, draft)?);
        // A whole source tree may move, and `module-info.java` is in no package.
        let keeps_package =
            folder_of(&to).ends_with(package_of(&file.names).replace('.', "/")) && moves.moves[0].0.is_dir();
        let Some(new) = new_package(file, &to).filter(|new| *new != package_of(&file.names) && !keeps_package) else {
            continue;
        };
        if new.split('.').any(|part| {
            !new.is_empty()
                && (file.language.is_keyword(part)
                    || !part.starts_with(char::is_alphabetic)
                    || !part.chars().all(|it| file.language.is_name_part(it)))
        }) {
            return Err(refusal(format!("{new} cannot be a package's name")));
        }
        let lines = Lines::new(&file.text);
        match package_span(file) {
            Some(span) if new.is_empty() => {
                draft.replace(file, span_to_delete(&lines, lines.number_at(span.start), lines.number_at(span.end)), "")
            }
            Some(span) => draft.replace(file, span, &new),
            None => draft.insert(file, 0, &format!("package {new}{}\n\n", semicolon(file))),
        }
        packages.new.insert(id, new);
    }
    let (mut users, mut left) = (BTreeSet::from_iter(packages.new.keys().copied()), BTreeMap::new());
    for (&id, new) in &packages.new {
        let (old, family) = (package_of(analyzer.names(id)), analyzer.family(id));
        for name in top_level(analyzer, id).map(|def| analyzer.name_of(def)).collect::<BTreeSet<_>>() {
            if !old.is_empty() {
                packages.follow(&qualified(&old, name), old.len() + usize::from(new.is_empty()), new, draft)?;
            }
            let service = Path::new("META-INF/services").join(qualified(&old, name));
            let listings = analyzer.files_where(|path| path.ends_with(&service));
            draft.doubts.extend(listings.iter().map(|path| Doubt::of_file(Concern::OldPath, analyzer.show(path))));
            users.extend(analyzer.load_containing(name, family));
            draft.focus.words.insert(name.to_owned());
        }
        left.insert(old, (id, new));
    }
    for (old, (id, new)) in left.into_iter().filter(|(old, _)| !old.is_empty()) {
        let mut neighbours = analyzer.load_containing(old.rsplit('.').next().unwrap_or(&old), analyzer.family(id));
        neighbours.retain(|&other| package_of(analyzer.names(other)) == old && !packages.new.contains_key(&other));
        if neighbours.is_empty() {
            packages.follow_emptied(&old, new, draft)?;
        }
        // What was private to the package may be used there with no mention of its class.
        draft.focus.files.extend(neighbours.into_iter().map(|other| analyzer.file(other).path.real().to_owned()));
    }
    users.iter().for_each(|&id| packages.add_imports(id, draft));
    users.iter().for_each(|&id| packages.doubt_ties(id, draft));
    draft.focus.files.extend(packages.new.keys().map(|&id| analyzer.file(id).path.real().to_owned()));
    draft.focus.has_members = !packages.new.is_empty();
    Ok(())
}
