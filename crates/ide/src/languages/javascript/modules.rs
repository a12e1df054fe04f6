//! The imports and exports of ES modules and of CommonJS.

use std::path::{Path, PathBuf};

use base::error::Result;
use base::text::Span;
use project::javascript::config::compiler_option;
use project::javascript::package::{Package, split_package};
use project::paths::extension;
use project::vfs::Vfs;
use semantics::analyzer::Analyzer;
use semantics::files::File;
use semantics::languages::javascript::resolver;
use store::fs::paths::Resolved;
use syntax::language::Language;
use syntax::names::constructs::{ImportForm, ImportItem, Mark, StatementKind};
use syntax::names::model::{DeclarationId, FILE_SCOPE, WHOLE_EXPORT};

use super::specifiers::respell;
use crate::check::doubt::Concern;
use crate::check::draft::Draft;
use crate::importers::possible_importers;
use crate::moves::syntax::{Import, ModuleSyntax, Moved, Style};

pub struct Modules;

fn is_common_js(file: &File) -> bool {
    let constructs = &file.names.constructs;
    let is_es = constructs.imports.iter().any(|it| !it.is_require)
        || constructs
            .statements
            .iter()
            .any(|it| matches!(it.kind, StatementKind::Exported | StatementKind::ExportedAsDefault(_)));
    let assigns_exports = constructs
        .statements
        .iter()
        .any(|it| matches!(it.kind, StatementKind::ExportObject(_) | StatementKind::ExportAssignment(_)));
    let exports_whole = !file.names.named_in(file.names.exports, WHOLE_EXPORT).is_empty();
    !is_es
        && (assigns_exports || !constructs.imports.is_empty() || exports_whole && file.language == Language::JavaScript)
}

fn has_markup(file: &File, spans: &[Span]) -> bool {
    file.names.constructs.marked(Mark::Markup).any(|markup| spans.iter().any(|span| span.contains(&markup.start)))
}

/// The comments that choose a file's JSX factory.
fn pragmas(file: &File) -> impl Iterator<Item = &str> {
    file.outline.comments.iter().take(20).map(|span| &file.text[span]).filter(|comment| comment.contains("@jsx"))
}

impl ModuleSyntax for Modules {
    fn style_of(&self, file: &File) -> Style {
        let (text, constructs) = (&file.text, &file.names.constructs);
        let quote = file
            .names
            .specifiers
            .first()
            .and_then(|it| text[..it.span.start].chars().next_back())
            .filter(|it| *it != '`');
        let has_semicolon = constructs.imports.first().map_or_else(
            || text.lines().any(|line| line.trim_end().ends_with(';')),
            |it| text[it.span.clone()].ends_with(';'),
        );
        Style {
            quote: quote.unwrap_or(if text.matches('"').count() > text.matches('\'').count() { '"' } else { '\'' }),
            semicolon: if has_semicolon { ";" } else { "" },
            requires: is_common_js(file),
        }
    }

    fn statement(&self, Style { quote, semicolon, requires }: Style, first: &Import, listed: &str) -> String {
        let Import { specifier, item, attributes, .. } = first;
        let clause = match item.form {
            ImportForm::Named => format!("{{ {listed} }}"),
            ImportForm::Whole if !requires => format!("* as {}", item.local),
            ImportForm::Default | ImportForm::Whole => item.local.clone(),
            ImportForm::Star => "*".to_owned(),
        };
        let (verb, kind) = (if first.is_export { "export" } else { "import" }, if item.is_type { " type" } else { "" });
        match requires {
            true => format!("const {clause} = require({quote}{specifier}{quote}){semicolon}"),
            false => format!("{verb}{kind} {clause} from {quote}{specifier}{quote}{attributes}{semicolon}"),
        }
    }

    fn respell(&self, written: &str, old: &Path, importer: &Path, new: &Path) -> Option<String> {
        // A package's own name says nothing of its files.
        let (name, _) = split_package(written);
        let is_package = !written.starts_with('.')
            && Package::around(&Vfs::default(), old).any(|package| package.name() == Some(name));
        respell(written, old, importer, new).filter(|_| !is_package)
    }

    fn specifier(
        &self,
        analyzer: &Analyzer,
        examples: &[(&str, PathBuf)],
        importer: &Path,
        target: &Path,
    ) -> Option<String> {
        let is_script =
            |path: &Path| Language::for_path(path).is_some_and(|it| it.is_javascript() && !it.is_component());
        let mut own = examples.iter().filter(|(written, known)| written.starts_with('.') && is_script(known));
        own.find_map(|(written, known)| respell(written, known, importer, target)).or_else(|| {
            // Node's own ES modules need an ending in every import.
            let is_bundled = compiler_option(&analyzer.vfs, importer, "moduleResolution")
                .is_some_and(|(it, _)| it.eq_ignore_ascii_case("bundler"));
            let is_es_module =
                Package::around(&analyzer.vfs, importer).next().is_some_and(|package| package.is_es_module());
            let is_deno = importer.ancestors().any(|folder| folder.join("deno.json").exists());
            let has_ending = is_es_module && !is_bundled || matches!(extension(importer), "mjs" | "mts");
            respell(
                if is_deno {
                    "./a.ts"
                } else if has_ending {
                    "./a.js"
                } else {
                    "./a"
                },
                Path::new("/a.ts"),
                importer,
                target,
            )
        })
    }

    fn forbids_move(&self, source: &File, spans: &[Span], to: &Resolved, destination: Option<&File>) -> Option<String> {
        let (target, path) = (Language::for_path(to.real())?, &source.path);
        let is_common = destination.filter(|it| !it.names.is_script).map(is_common_js).or(match extension(to.real()) {
            "cjs" => Some(true),
            "mjs" => Some(false),
            _ => None,
        });
        Some(match target {
            Language::JavaScript if source.language != Language::JavaScript => {
                format!("{to} cannot hold the types of {path}; name a TypeScript file")
            }
            Language::TypeScript if has_markup(source, spans) => {
                format!("the code has JSX, which {to} cannot hold; name a .tsx file")
            }
            _ if source.names.is_script && source.language == Language::JavaScript => {
                format!("{path} is a script, and no module")
            }
            _ if is_common.is_some_and(|it| it != is_common_js(source)) => {
                format!("only one of {path} and {to} is a CommonJS module")
            }
            _ => return None,
        })
    }

    fn is_entry(&self, analyzer: &Analyzer, file: &Path) -> bool {
        Package::around(&analyzer.vfs, file).next().is_some_and(|package| package.offers(resolver(analyzer), file))
    }

    fn is_private(&self, file: &File, name: &str) -> bool {
        let is_default = |id: DeclarationId| {
            file.names
                .constructs
                .statement_at(file.names[id].start as usize)
                .is_some_and(|it| it.kind != StatementKind::Definition)
        };
        !file.names.is_script
            && file.names.named_in(file.names.exports, name).is_empty()
            && !file.names.named_in(FILE_SCOPE, name).iter().copied().any(is_default)
    }

    /// `require` takes a copy of what a module has exported so far.
    fn tolerates_cycles(&self, style: Style) -> bool {
        !style.requires
    }

    fn is_implied(&self, analyzer: &Analyzer, file: &File, spans: &[Span], _: &str, item: &ImportItem) -> bool {
        let is_named =
            |factory: &str| factory.split(|it: char| !file.language.is_name_part(it)).any(|word| word == item.local);
        let mut options = ["jsxFactory", "jsxFragmentFactory"]
            .into_iter()
            .filter_map(|name| compiler_option(&analyzer.vfs, file.path.real(), name));
        has_markup(file, spans)
            && (item.local == "React" || pragmas(file).any(is_named) || options.any(|(factory, _)| is_named(&factory)))
    }

    fn preamble(&self, source: &File) -> String {
        let directives = source.names.constructs.statements.iter().filter(|it| it.kind == StatementKind::Directive);
        let lines = pragmas(source).chain(directives.map(|it| &source.text[it.span.clone()]));
        lines.map(|line| format!("{line}\n\n")).collect()
    }

    /// A mock of the old module no longer stands in for the definition.
    fn follow_strings(&self, analyzer: &Analyzer, moved: &Moved, _: &[&str], draft: &mut Draft) -> Result<()> {
        for id in possible_importers(analyzer, moved.from).into_iter().filter(|_| !moved.is_type) {
            let file = analyzer.file(id);
            let mocked = file
                .names
                .specifiers
                .iter()
                .filter(|it| file.names.constructs.marked(Mark::MockedModule).any(|span| *span == it.span));
            for specifier in mocked.filter(|it| {
                analyzer.target_of(id, it).is_some_and(|target| target == moved.from || target == moved.to)
            }) {
                draft.doubt(Concern::Mock, file, specifier.span.start);
            }
        }
        Ok(())
    }
}
