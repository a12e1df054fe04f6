//! Python's imports.

use std::path::{Path, PathBuf};

use base::error::Result;
use base::text::Span;
use edit::Splice;
use project::paths::extension;
use semantics::analyzer::Analyzer;
use semantics::files::File;
use semantics::hierarchy::type_def;
use semantics::strings::StringAt;
use store::fs::paths::Resolved;
use syntax::names::constructs::{ImportForm, ImportItem};
use syntax::names::model::{Expr, Role, Use};
use syntax::names::rules::lists_word;
use syntax::references::mentions;

use super::specifiers::{dotted_name, import_root, respell};
use crate::check::doubt::Concern;
use crate::check::draft::Draft;
use crate::importers::possible_importers;
use crate::moves::syntax::{Import, ModuleSyntax, Moved, Style};
use crate::text_mentions::{self, Context, starts_path};

const PLAIN_DECORATORS: &str =
    "dataclass overload final runtime_checkable total_ordering lru_cache cache contextmanager
    asynccontextmanager wraps unique s attrs define frozen deprecated no_type_check staticmethod classmethod abstractmethod
    override";

pub struct Modules;

/// A base may know its subclasses, and knows only those whose module has been loaded.
fn doubt_registration(analyzer: &Analyzer, moved: &Moved, draft: &mut Draft) {
    let Some(id) = analyzer.load(moved.from) else { return };
    for class in analyzer.named_in_files(&[id], &moved.name).into_iter().filter(|&def| analyzer.role(def) == Role::Type)
    {
        let bases: Vec<_> = analyzer
            .ancestry(&analyzer.own_instance(class))
            .iter()
            .filter_map(type_def)
            .filter(|&base| base != class)
            .collect();
        for hook in bases.iter().flat_map(|&base| analyzer.inside(base, Role::Function)) {
            if analyzer.name_of(hook) == "__init_subclass__" {
                draft.doubt(Concern::Registration, analyzer.file(hook.file), analyzer.declaration(hook).start as usize);
            }
        }
        for user in
            analyzer.load_containing("__subclasses__", analyzer.family(id)).into_iter().map(|user| analyzer.file(user))
        {
            if bases.iter().any(|&base| user.text.contains(analyzer.name_of(base))) {
                let listings = mentions(user.language, &user.text, "__subclasses__");
                listings.for_each(|span| draft.doubt(Concern::Registration, user, span.start));
            }
        }
    }
}

impl ModuleSyntax for Modules {
    fn style_of(&self, _: &File) -> Style {
        Style { quote: '"', semicolon: "", requires: false }
    }

    fn statement(&self, style: Style, first: &Import, listed: &str) -> String {
        match first.item.form {
            ImportForm::Whole => format!("import {}", first.listed(style)),
            ImportForm::Star => format!("from {} import *", first.specifier),
            _ => format!("from {} import {listed}", first.specifier),
        }
    }

    fn empty_statement(&self) -> &'static str {
        "pass"
    }

    fn respell(&self, written: &str, old: &Path, importer: &Path, new: &Path) -> Option<String> {
        respell(written, old, importer, new)
    }

    fn specifier(&self, _: &Analyzer, examples: &[(&str, PathBuf)], importer: &Path, target: &Path) -> Option<String> {
        let root = import_root(target);
        let (written, old) = examples
            .iter()
            .find(|(_, known)| known.starts_with(&root))
            .cloned()
            .unwrap_or((".", target.join("__init__.py")));
        match written.starts_with('.') && importer.with_file_name("__init__.py").exists() {
            true => respell(written, &old, importer, target),
            false => respell(&dotted_name(target), target, importer, target),
        }
    }

    fn forbids_move(&self, source: &File, _: &[Span], to: &Resolved, _: Option<&File>) -> Option<String> {
        let typings = source.path.real().with_extension("pyi");
        match extension(to.real()) {
            "py" if typings != source.path.real() && typings.exists() => {
                Some(format!("{} has a stub beside it, which would have to be split too", source.path))
            }
            ending => (ending != extension(source.path.real()))
                .then(|| format!("{to} is another kind of file than {}", source.path)),
        }
    }

    fn is_entry(&self, _: &Analyzer, file: &Path) -> bool {
        file.ends_with("__init__.py")
    }

    fn is_private(&self, _: &File, name: &str) -> bool {
        name.starts_with('_') && !name.ends_with("__")
    }

    fn is_starred(&self, file: &File, name: &str) -> bool {
        let is_listed =
            |found: &Use| file.text[found.span()] == *name && file.outline.literals.contains(found.start as usize);
        match file.names.named("__all__").is_empty() {
            true => !name.starts_with('_'),
            false => file.names.uses.iter().any(is_listed),
        }
    }

    fn tolerates_cycles(&self, _: Style) -> bool {
        false
    }

    fn loaded_on_the_way(&self, importer: &Path, module: &Path) -> Vec<PathBuf> {
        let folders = module.ancestors().skip(1).take_while(|folder| !importer.starts_with(folder));
        folders
            .map(|folder| folder.join("__init__.py"))
            .filter(|package| package != module && package.exists())
            .collect()
    }

    fn is_implied(&self, _: &Analyzer, _: &File, _: &[Span], specifier: &str, _: &ImportItem) -> bool {
        specifier == "__future__"
    }

    fn comes_first(&self, import: &Import) -> bool {
        import.specifier == "__future__"
    }

    fn type_checking_block(&self, statements: &[String]) -> Option<(String, Import)> {
        let import = Import::named("typing", "TYPE_CHECKING", "TYPE_CHECKING", false);
        (!statements.is_empty()).then(|| (format!("if TYPE_CHECKING:\n    {}", statements.join("\n    ")), import))
    }

    fn is_plain_decorator(&self, decorator: &str) -> bool {
        decorator
            .split('(')
            .next()
            .and_then(|callee| callee.trim_end().rsplit(['@', '.']).next())
            .is_some_and(|name| lists_word(PLAIN_DECORATORS, name))
    }

    /// A patch replaces a name in one module, which the code in another does not see.
    fn follow_strings(&self, analyzer: &Analyzer, moved: &Moved, needed: &[&str], draft: &mut Draft) -> Result<()> {
        let (old, new) = (dotted_name(moved.from), dotted_name(moved.to));
        for file in text_mentions::find(analyzer, &old, |_| false)? {
            for span in file.spans.iter().filter(|span| starts_path(&file.text, span)) {
                let rest = file.text[span.end..].strip_prefix(['.', ':']).unwrap_or("");
                let (word, further) =
                    rest.split_at(rest.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(rest.len()));
                let callee = file.file.map_or("", |id| StringAt::new(analyzer.file(id), span).callee());
                let is_patch = matches!(callee, "patch" | "setattr" | "delattr") && !further.starts_with('.');
                match file.context(analyzer, span.start) {
                    Context::String if is_patch && (word == moved.name || needed.contains(&word)) => {
                        draft.doubts.push(file.doubt(Concern::Mock, span.start))
                    }
                    Context::String | Context::Config if word == moved.name && !draft.touches(&file.path, span) => {
                        draft.edit(&file.path, &file.text, [Splice { span: span.clone(), text: new.clone() }]);
                    }
                    _ => {}
                }
            }
        }
        doubt_registration(analyzer, moved, draft);
        // As in `setattr(module, "name", …)` and `module.name = …`.
        for id in possible_importers(analyzer, moved.from) {
            let file = analyzer.file(id);
            for found in file
                .names
                .uses
                .iter()
                .filter(|it| file.text[it.span()] == moved.name || needed.contains(&&file.text[it.span()]))
            {
                let Expr::Member { owner, .. } = file.names[found.value] else { continue };
                let after = file.text[found.end as usize..].trim_start_matches(' ');
                let is_replaced = file.outline.literals.contains(found.start as usize)
                    || after.starts_with('=') && !after.starts_with("==");
                if is_replaced
                    && analyzer
                        .values(id, owner)
                        .iter()
                        .any(|it| analyzer.path_of_module(it).as_deref() == Some(moved.from))
                {
                    draft.doubt(Concern::Mock, file, found.start as usize);
                }
            }
        }
        Ok(())
    }
}
