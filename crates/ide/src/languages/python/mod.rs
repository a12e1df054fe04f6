//! Python.

use std::path::{Path, PathBuf};

use base::error::Result;
use base::text::Span;
use edit::Splice;
use project::paths::import_word;
use project::vfs::Vfs;
use semantics::analyzer::Analyzer;
use semantics::value::{Def, FileId, Sought, Target, Value};
use specifiers::dotted_name;
use syntax::language::Language;
use syntax::names::constructs::Mark;
use syntax::names::model::{ANY, Role};
use syntax::names::rules::lists_word;

use crate::check::doubt::{Concern, Doubt};
use crate::check::draft::Draft;
use crate::language::{LanguageRefactoring, SignatureSyntax, TemplateAccess};
use crate::moves::cycles::{closing_edge, imported_by, packages_between};
use crate::moves::syntax::ModuleSyntax;
use crate::rename::templates::is_in_template;
use crate::text_mentions::{self, Context, starts_path};
use semantics::strings::StringAt;
use syntax::names::model::FILE_SCOPE;
use syntax::references::mentions;

mod imports;
mod keywords;
mod modules;
mod specifiers;

/// Library classes whose fields are also columns or keys.
const STORED_BASES: &str =
    "Model BaseModel BaseSettings SQLModel DeclarativeBase TypedDict Schema Serializer ModelSerializer Form
    ModelForm Document Struct AbstractUser AbstractBaseUser";

pub struct Python;

/// Rewrites a module's dotted name in strings and configs: a mock's target, a setting or an entry point.
fn follow_dotted_name(analyzer: &Analyzer, from: &Path, to: &Path, draft: &mut Draft) -> Result<()> {
    let old = dotted_name(from);
    let new = specifiers::respell(&old, from, to, to).unwrap_or_else(|| dotted_name(to));
    for file in text_mentions::find(analyzer, &old, |_| old == new)? {
        for span in file
            .spans
            .iter()
            .filter(|span| starts_path(&file.text, span) && !draft.touches(&file.path, span))
            .collect::<Vec<_>>()
        {
            let (context, after, line) =
                (file.context(analyzer, span.start), &file.text[span.end..], file.line(span.start));
            let next = after
                .strip_prefix(['.', ':'])
                .map_or("", |rest| rest.split(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap_or(""));
            let is_member = || {
                let sought = |from| Sought { word: next, space: ANY, arity: None, from };
                let any_file = file.file.or(analyzer.load(from)).or(analyzer.load(&from.join("__init__.py")));
                let module = project::python::module_file(&analyzer.vfs, &project::python::stem(from))
                    .map(|path| analyzer.module_at(&path));
                any_file.zip(module).is_some_and(|(id, module)| {
                    analyzer
                        .members(&module, sought(id))
                        .concat()
                        .iter()
                        .any(|it| matches!(it, Target::Declared(..) | Target::Outside(_)))
                })
            };
            let is_whole = file.text[..span.start].ends_with(['"', '\'']) && after.starts_with(['"', '\'']);
            let is_imported = ["import ", "from ", "-m "].iter().any(|lead| file.text[..span.start].ends_with(lead));
            match context {
                Context::Code | Context::Comment | Context::Prose => {}
                _ if matches!(next, "py" | "pyi") => {}
                // A template's variable may have the package's name.
                _ if is_in_template(file.path.real(), &file.text, span, TemplateAccess::Anywhere) => {
                    draft.doubts.push(file.doubt(Concern::OldPath, span.start))
                }
                _ if old.contains('.') || !next.is_empty() && is_member() => {
                    draft.edit(&file.path, &file.text, [Splice { span: span.clone(), text: new.clone() }])
                }
                _ if is_imported
                    || is_whole
                        && ["import", "module", "APPS", "packages", "getLogger"]
                            .iter()
                            .any(|word| line.contains(word)) =>
                {
                    draft.doubts.push(file.doubt(Concern::OldPath, span.start))
                }
                _ => {}
            }
        }
    }
    // A test may expect the name in a traceback, by a regex.
    for dot in [r"\.", r"\\."].into_iter().filter(|_| old.contains('.') && old != new) {
        for file in text_mentions::find(analyzer, &old.replace('.', dot), |_| false)? {
            let in_strings = file
                .spans
                .iter()
                .filter(|span| starts_path(&file.text, span) && file.context(analyzer, span.start) == Context::String);
            draft.edit(
                &file.path,
                &file.text,
                in_strings.map(|span| Splice { span: span.clone(), text: new.replace('.', dot) }),
            );
        }
    }
    // `import_module(f"package.{name}")` may have led to it.
    let Some((package, _)) = old.rsplit_once('.') else { return Ok(()) };
    for id in analyzer.load_containing(package.rsplit('.').next().unwrap_or(package), Language::Python.family) {
        let file = analyzer.file(id);
        for start in file.names.constructs.marked(Mark::ComputedImport) {
            let fixed = file.text[start.clone()].split(['%', '{']).next().unwrap_or("");
            if fixed.len() > package.len() && old.starts_with(fixed) {
                draft.doubt(Concern::ComputedImport, file, start.start);
            }
        }
    }
    Ok(())
}

impl LanguageRefactoring for Python {
    fn finish_rename(&self, analyzer: &Analyzer, def: Def, _: &str, draft: &mut Draft) {
        let (file, span) = (analyzer.file(def.file), analyzer.declaration(def).span());
        let is_stored = |owner: Def| {
            let ancestry = analyzer.ancestry(&analyzer.own_instance(owner));
            ancestry.iter().any(|base| matches!(base, Value::Library(name, _) if lists_word(STORED_BASES, name)))
        };
        // A field that a method assigns is not in the class's body.
        let is_declared_field = analyzer.role(def) == Role::Field && analyzer.declaration(def).visible_from != u32::MAX;
        if is_declared_field && analyzer.owner_of(def).is_some_and(is_stored) {
            draft.doubt(Concern::StoredName, file, span.start);
        }
        if analyzer.role(def) == Role::Parameter {
            keywords::doubt_unpacked(analyzer, def, draft);
        }
        // A command, a route, a task or a template's tag is called as its function is, unless the decorator names it.
        let takes_name = |decorator: Span| {
            let written = &file.text[decorator];
            let (callee, arguments) = written.split_once('(').unwrap_or((written, ""));
            let registers = ["command", "group", "task", "filter", "_tag"].iter().any(|word| callee.ends_with(word));
            registers && !arguments.starts_with(['"', '\'']) && !arguments.contains("name=")
        };
        if file.decorators_of(&span).any(takes_name) {
            draft.doubt(Concern::LibraryMember, file, span.start);
        }
    }

    fn template_access(&self) -> TemplateAccess {
        TemplateAccess::AfterDot
    }

    fn foreign_users(&self) -> &'static str {
        "pyx pxd"
    }

    fn mend_imports(&self, analyzer: &Analyzer, id: FileId, moves: &Vfs, draft: &mut Draft) -> Result<()> {
        let (file, importer) = (analyzer.file(id), analyzer.file(id).path.real());
        draft.edit(&file.path, &file.text, imports::rewritten(analyzer, id, moves)?);
        // The packages that its imports will load on their way, and did not before.
        let of_module = |module: PathBuf| {
            let before = packages_between(importer, &module);
            packages_between(&moves.moved(importer), &moves.moved(&module))
                .into_iter()
                .filter(move |package| !before.contains(package))
        };
        let edges: Vec<_> = imported_by(analyzer, importer)
            .into_iter()
            .flat_map(of_module)
            .map(|package| (importer.to_owned(), package))
            .collect();
        if let Some((_, package)) = closing_edge(analyzer, &edges, &[]) {
            draft.doubts.push(Doubt::of_file(Concern::ImportCycle, analyzer.show(package)));
        }
        Ok(())
    }

    fn mend_modules(&self, analyzer: &Analyzer, _: &[FileId], moves: &Vfs, draft: &mut Draft) -> Result<()> {
        let (from, to) = &moves.moves[0];
        draft.focus.words.extend([import_word(from).to_owned()]);
        // A package may name its own module in `__all__`, or in a relative `import_module`.
        if let Some(file) = analyzer.load(&from.with_file_name("__init__.py")).map(|id| analyzer.file(id)) {
            let is_name = |span: &Span| {
                let string = StringAt::new(file, span);
                file.outline.literals.contains(span.start)
                    && matches!(string.before, "" | ".")
                    && string.after.is_empty()
                    && (string.before == "." || file.names.named_in(FILE_SCOPE, import_word(from)).is_empty())
            };
            mentions(file.language, &file.text, import_word(from))
                .filter(is_name)
                .for_each(|span| draft.doubt(Concern::OldPath, file, span.start));
        }
        // A folder that is no package, such as `src`, is in no dotted name.
        if from.is_file() || project::python::is_package(&analyzer.vfs, from) {
            follow_dotted_name(analyzer, from, to, draft)
        } else {
            Ok(())
        }
    }

    fn modules(&self) -> Option<&'static dyn ModuleSyntax> {
        Some(&modules::Modules)
    }

    fn signatures(&self) -> Option<SignatureSyntax> {
        Some(SignatureSyntax {
            whole_arguments: &["locals"],
            rebuilders: &["__reduce__", "__reduce_ex__", "__getnewargs__"],
            is_class_of_instance: |callee| {
                callee.ends_with(".__class__") || callee.starts_with("type(") && callee.ends_with(')')
            },
            ..SignatureSyntax::new("def f(", "\n): pass\n")
        })
    }
}
