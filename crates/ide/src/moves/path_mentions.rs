//! Follows a move in the paths that are no imports: those in manifests, scripts, markup, links and strings.

use std::collections::BTreeSet;
use std::path::Path;

use base::error::Result;
use base::text::Span;
use base::text::reply::listed;
use edit::Splice;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use project::javascript::package::script_stem;
use project::paths::{file_name, folder_of, joined, relative};
use project::root::has_manifest;
use project::vfs::Vfs;
use semantics::analyzer::Analyzer;
use syntax::language::Language;
use syntax::names::constructs::Mark;

use crate::check::doubt::Concern;
use crate::check::draft::Draft;
use crate::languages::refactoring_of;
use crate::text_mentions;
use crate::text_mentions::{Context, Mentions};
use project::javascript::package::Package;

const URL_ESCAPES: &AsciiSet = &CONTROLS.add(b' ');

fn is_path_part(character: char) -> bool {
    character.is_alphanumeric() || "_-./@~+".contains(character)
}

/// The run of a path's characters around `span`, without a full stop that ends a sentence.
fn token_around(text: &str, span: &Span) -> Span {
    let start = text[..span.start].trim_end_matches(is_path_part).len();
    let run = &text[span.end..text.len() - text[span.end..].trim_start_matches(is_path_part).len()];
    start..span.end + if run.ends_with("/..") { run } else { run.trim_end_matches('.') }.len()
}

/// `target` as seen from `base`, with a leading `./` or `/` only if `written` had one.
fn respelled(written: &str, base: &Path, target: &Path) -> String {
    let path = relative(base, target);
    match written.as_bytes() {
        [b'.', b'.' | b'/', ..] | [b'.'] => path,
        [b'/', ..] => format!("/{}", path.trim_start_matches("./")),
        _ => path.strip_prefix("./").unwrap_or(&path).to_owned(),
    }
}

fn is_link(text: &str, token: &Span) -> bool {
    ["](", "](<", "]: ", "src=\"", "href=\"", "include:: ", "image:: "]
        .iter()
        .any(|lead| text[..token.start].ends_with(lead))
}

/// A comment that a compiler reads.
fn is_directive(text: &str, token: &Span) -> bool {
    ["path=\"", "path='", "go:embed ", "import('", "import(\""].iter().any(|lead| text[..token.start].ends_with(lead))
}

fn is_specifier(analyzer: &Analyzer, file: &Mentions, token: &Span) -> bool {
    file.file.is_some_and(|id| {
        let mut specifiers = analyzer.names(id).specifiers.iter();
        specifiers.any(|it| it.span.start < token.end && token.start < it.span.end)
    })
}

struct Follower<'a> {
    analyzer: &'a Analyzer<'a>,
    from: &'a Path,
    moves: &'a Vfs,
    /// The files whose prose has the old path.
    in_prose: BTreeSet<String>,
}

impl Follower<'_> {
    /// The folders from which a file's paths may start: its own, and those of the projects around it.
    fn bases<'p>(&self, file: &'p Path, written: &str) -> impl Iterator<Item = &'p Path> {
        let is_root = |folder: &&Path| {
            has_manifest(folder)
                || folder.join(".git").exists()
                || self.analyzer.search.scope.tops().any(|top| top.real() == *folder)
        };
        let above = file
            .ancestors()
            .skip(2)
            .take_while(|folder| !written.starts_with("..") && !self.analyzer.is_foreign(folder));
        file.parent().into_iter().chain(above.filter(is_root)).collect::<Vec<_>>().into_iter()
    }

    /// Whether a mention that leads nowhere could still be a part of the old path.
    fn may_be_part(&self, file: &Mentions, token: &Span, context: Context) -> bool {
        let (text, written, line) = (&file.text, &file.text[token.clone()], file.line(token.start));
        let is_whole_string = text[..token.start].ends_with(['"', '\'']) && text[token.end..].starts_with(['"', '\'']);
        let is_about_paths = ["join(", "resolve(", "Path", "__dirname", "__file__", "dir", "cd ", " / ", "open("]
            .iter()
            .any(|word| line.contains(word));
        let is_key = text[token.end..].trim_start_matches(['"', '\'']).starts_with(':');
        if self.from.is_dir() && !written.contains('/') {
            let is_near = self.bases(file.path.real(), written).any(|base| base.join(written) == self.from);
            return is_near
                && (is_about_paths && (is_whole_string || context == Context::Config)
                    || context == Context::Config
                        && is_whole_string
                        && !is_key
                        && !line.contains("\"name\"")
                        && !line.starts_with("name"));
        }
        let tail = Path::new(written.trim_start_matches(['.', '/']));
        let is_only_one = || self.analyzer.files_where(|path| path.ends_with(tail)).len() <= 1;
        (written.contains('/') || written == file_name(self.from))
            && !written.starts_with("//")
            && self.from.ends_with(tail)
            && (self.from.is_file() || is_about_paths)
            && (written.contains('/') || is_only_one() || line.contains(file_name(folder_of(self.from))))
    }

    fn follow(&mut self, file: &Mentions, span: &Span, draft: &mut Draft) {
        let (analyzer, text, path) = (self.analyzer, &file.text, file.path.real());
        let (token, context) = (token_around(text, span), file.context(analyzer, span.start));
        let head = token.start..text[span.end..token.end].find('/').map_or(token.end, |at| span.end + at);
        if context == Context::Code || draft.touches(&file.path, &head) || is_specifier(analyzer, file, &token) {
            return;
        }
        let (written, whole) = (&text[head.clone()], &text[token.clone()]);
        // With no ending, a path that starts with a slash is more likely a URL's, unless a variable stands before it.
        let may_be_url = written.starts_with('/')
            && !file_name(Path::new(whole)).contains('.')
            && !text[..token.start].ends_with(['}', '>', ')']);
        let without_ending = |path: &Path| path.with_file_name(script_stem(path));
        let target_from = |base: &Path| match joined(base, written) {
            path if path == self.from => Some(self.moves.moved(&path)),
            path => (path == without_ending(self.from) && written.contains('/') && !path.exists())
                .then(|| without_ending(&self.moves.moved(self.from))),
        };
        let is_continued = text[token.end..].starts_with(['*', '$', '{', '%']) || whole.ends_with('/');
        let leads_there = |base: &&Path| {
            head == token
                || is_continued
                || joined(base, whole).exists()
                || joined(base, whole).with_extension("js").exists()
        };
        let found = self.bases(path, written).filter(leads_there).find_map(|base| Some((base, target_from(base)?)));
        let is_read = match context {
            Context::Prose => is_link(text, &token),
            Context::Comment => is_directive(text, &token),
            _ => true,
        };
        let is_certain = whole.contains('/')
            || whole.contains('.')
                && (context != Context::String
                    || file.file.is_some_and(|id| {
                        refactoring_of(analyzer.file(id).language).is_relative_to_file(analyzer.file(id), token.start)
                    }));
        match found {
            _ if may_be_url || written.starts_with("//") => {}
            Some(_) if !is_read => self.in_prose.extend(is_certain.then(|| file.path.to_string())),
            Some((base, target)) if is_certain || context == Context::Prose => {
                let text = respelled(
                    written,
                    &if base == folder_of(path) {
                        folder_of(&self.moves.moved(path)).to_owned()
                    } else {
                        self.moves.moved(base)
                    },
                    &target,
                );
                // A bare path cannot hold a space or a bracket.
                let is_quoted = file.text[..token.start].ends_with(['"', '\'', '`']);
                if is_quoted || text.chars().all(is_path_part) {
                    draft.edit(&file.path, &file.text, [Splice { span: head, text }])
                } else {
                    draft.doubts.push(file.doubt(Concern::OldPath, span.start))
                }
            }
            // Code that is generated as text may load the file through its package's name.
            None if context == Context::String
                && written.split_once('/').is_some_and(|(package, inside)| {
                    Package::around(&analyzer.vfs, self.from)
                        .any(|it| it.name() == Some(package) && it.folder.join(inside) == without_ending(self.from))
                }) =>
            {
                draft.doubts.push(file.doubt(Concern::OldPath, span.start))
            }
            Some(_) if self.from.is_file() => draft.doubts.push(file.doubt(Concern::OldPath, span.start)),
            _ if is_read
                && context != Context::Prose
                && self
                    .bases(path, written)
                    .all(|base| joined(base, written) == self.from || !joined(base, written).exists())
                && self.may_be_part(file, &head, context) =>
            {
                draft.doubts.push(file.doubt(Concern::OldPath, span.start));
            }
            _ => {}
        }
    }
}

/// Rewrites the paths that lead to `from`, and doubts those that may.
pub fn follow_paths_to(analyzer: &Analyzer, from: &Path, moves: &Vfs, draft: &mut Draft) -> Result<()> {
    let mut follower = Follower { analyzer, from, moves, in_prose: BTreeSet::new() };
    let stem = file_name(from).trim_start_matches('.').split('.').next().unwrap_or("");
    let sought = if script_stem(from) == file_name(from) || stem == "index" { file_name(from) } else { stem };
    for file in text_mentions::find(analyzer, sought, |_| false)? {
        file.spans.iter().for_each(|span| follower.follow(&file, span, draft));
    }
    // A URL spells a space, and what is not ASCII, with `%`.
    let encoded = utf8_percent_encode(file_name(from), URL_ESCAPES).to_string();
    let encoding_files =
        if encoded == file_name(from) { vec![] } else { text_mentions::find(analyzer, &encoded, |_| false)? };
    for file in encoding_files {
        let read = file.spans.iter().filter(|span| file.context(analyzer, span.start) != Context::Comment);
        draft.doubts.extend(read.map(|span| file.doubt(Concern::OldPath, span.start)));
    }
    // An import that is put together at run time may have led to it.
    let siblings = text_mentions::find(analyzer, &format!("{}/", file_name(folder_of(from))), |path| {
        Language::for_path(path.real()).is_none_or(|it| !it.is_code()) || !from.is_file()
    })?;
    for file in &siblings {
        for start in file.file.into_iter().flat_map(|id| analyzer.names(id).constructs.marked(Mark::ComputedImport)) {
            doubt_computed_import(file, start, from, moves, draft);
        }
    }
    if !follower.in_prose.is_empty() {
        draft.notes.push(format!("The old path is left in comments or prose: {}", listed(&follower.in_prose, 6)));
    }
    Ok(())
}

fn doubt_computed_import(file: &Mentions, start: &Span, from: &Path, moves: &Vfs, draft: &mut Draft) {
    let (written, own) = (&file.text[start.clone()], file.path.real());
    let folder = joined(folder_of(own), &written[..written.rfind('/').unwrap_or(0)]);
    if written.starts_with("./") | written.starts_with("../")
        && folder == folder_of(from)
        && moves.moved(&folder) == folder
    {
        draft.doubts.push(file.doubt(Concern::ComputedImport, start.start));
    }
}

/// Keeps the paths in a file that goes to another folder leading where they did.
pub fn follow_paths_from(analyzer: &Analyzer, file: &Mentions, moves: &Vfs, draft: &mut Draft) {
    let (old, text) = (file.path.real(), &file.text);
    let (folder, new_folder) = (folder_of(old), &folder_of(&moves.moved(old)).to_owned());
    let source = file.file.map(|id| analyzer.file(id));
    let marks = |mark| source.into_iter().flat_map(move |source| source.names.constructs.marked(mark));
    // A script's paths start from where it is run.
    let is_script = source.is_some_and(|it| it.language.has_bare_paths() && !it.language.has_only_global_names());
    let mut passed = 0;
    for (at, _) in text.match_indices('.') {
        if at < passed || is_script {
            continue;
        }
        let token = token_around(text, &(at..at + 1));
        passed = token.end;
        let written = &text[token.clone()];
        let is_own = match file.context(analyzer, at) {
            Context::Config => {
                written.contains('/') || text[..token.start].ends_with(['"', '\'', '(']) && written.len() > 2
            }
            Context::Prose => is_link(text, &token),
            Context::Comment => is_directive(text, &token),
            Context::String => {
                marks(Mark::ComputedImport).any(|start| start.contains(&at))
                    || source
                        .is_some_and(|source| refactoring_of(source.language).is_relative_to_file(source, token.start))
            }
            Context::Code => false,
        };
        let target = joined(folder, written);
        if is_own
            && !written.starts_with('/')
            && target.exists()
            && joined(new_folder, written) != moves.moved(&target)
            && !draft.touches(&file.path, &token)
            && !is_specifier(analyzer, file, &token)
        {
            let slash = if written.ends_with('/') { "/" } else { "" };
            draft.edit(
                &file.path,
                text,
                [Splice { span: token, text: respelled(written, new_folder, &moves.moved(&target)) + slash }],
            );
        }
    }
    let keeps_surroundings =
        moves.moved(folder) == *new_folder && moves.moves.iter().all(|(from, to)| from.parent() == to.parent());
    for own_place in marks(Mark::OwnLocation).filter(|_| !keeps_surroundings) {
        let line = file.line(own_place.start);
        let goes_up =
            ["..", "parent", "dirname(os.path.dirname", "dirname(dirname"].iter().any(|word| line.contains(word));
        let builds_path = ["join", "resolve", "dir", "URL", "Path", "+", "${"].iter().any(|word| line.contains(word));
        if if moves.moved(folder) == *new_folder { goes_up } else { builds_path } {
            draft.doubts.push(file.doubt(Concern::OwnLocation, own_place.start));
        }
    }
}
