//! A call's way from its plan to the commit.

use base::error::{Code, Error, Result, fail};
use base::text::encoding::TextEncoding;
use base::text::lines::Lines;
use base::text::secrets;
use edit::Edit;
use edit::document::Document;
use edit::lines::Target;
use edit::replace::{TextReplacement, replace};
use edit::strings::StringFinder;
use ide::office_text;
use parking_lot::Mutex;
use store::commit::committer::Context;
use store::commit::plan::Plan;
use store::commit::workspace_edit::{Rewrite, WorkspaceEdit, read_for_edit};
use store::fs::paths::Resolved;
use store::fs::scope::SearchScope;
use store::fs::spelling::canonical;
use syntax::language::Language;
use syntax::notebook::is_notebook;

use super::report::{Changed, Outcome};
use super::syntax_errors::parse_ahead;
use crate::reply::Reply;
use crate::session::call::Call;

/// A change to every file of a home folder or a disk is a slip, as when a client starts the server there.
pub fn refuse_everything(scope: &SearchScope) -> Result<()> {
    let home = canonical(&scope.resolver.folders.home).unwrap_or_default();
    if let Some(top) = scope.tops().find(|top| home.starts_with(top.real()) || top.real().parent().is_none()) {
        fail!(
            PermissionDenied,
            "This would cover all of {}, which is or holds the home folder. Name a narrower path.",
            top.real().display()
        );
    }
    Ok(())
}

/// A call that is about to change files.
pub struct Change<'a> {
    pub(super) call: &'a Call,
    tool: &'static str,
    pub(super) dry_run: bool,
    pub(super) force: bool,
    /// The new text is as the client typed it, and not worked out from a pattern or a name.
    pub(super) writes_sent_text: bool,
    /// What the caller says that the file is in.
    encoding: Option<TextEncoding>,
    /// Those of the credential files that it has read, whose values its errors must not quote.
    credential_texts: Mutex<Vec<String>>,
    checks_types: bool,
    /// Notebooks are edited as their JSON, and not as their cells.
    is_raw: bool,
}

impl<'a> Change<'a> {
    pub fn new(call: &'a Call, tool: &'static str) -> Self {
        Self {
            call,
            tool,
            dry_run: false,
            force: false,
            writes_sent_text: false,
            encoding: None,
            credential_texts: Mutex::default(),
            checks_types: true,
            is_raw: false,
        }
    }

    /// For a tool that writes the client's own text, in which a model may have made a slip.
    pub fn of_sent_text(call: &'a Call, tool: &'static str) -> Self {
        Self { writes_sent_text: true, ..Self::new(call, tool) }
    }

    pub fn encoding(self, label: Option<&str>) -> Result<Self> {
        Ok(Self { encoding: label.filter(|it| !it.is_empty()).map(TextEncoding::named).transpose()?, ..self })
    }

    pub fn dry_run(self, dry_run: Option<bool>) -> Self {
        Self { dry_run: dry_run.unwrap_or(false), ..self }
    }

    pub fn raw(self, raw: Option<bool>) -> Self {
        Self { is_raw: raw.unwrap_or(false), ..self }
    }

    pub fn force(self, force: Option<bool>) -> Self {
        Self { force: force.unwrap_or(false), ..self }
    }

    /// For a tool that has tried its change on the language server itself.
    pub fn without_type_check(self) -> Self {
        Self { checks_types: false, ..self }
    }

    pub fn wait_for<'path>(&self, paths: impl IntoIterator<Item = &'path Resolved>) -> Result<()> {
        self.call.wait_for_turn(paths.into_iter().map(|path| path.real().to_owned()).collect())
    }

    /// Commits what `plan` fills in. It is called again if the files change before the commit.
    pub fn commit<Extra>(&self, plan: impl Fn(&mut Plan) -> Result<Extra>) -> Result<(Outcome<'a>, Extra)> {
        let call = self.call;
        let attempt = || {
            let mut steps = Plan::new(self.force, call.resolver(), &call.deadline);
            let extra = plan(&mut steps)?;
            steps.vacated().filter(|_| !self.dry_run).for_each(|folder| call.workspace().servers.leave(folder));
            Result::Ok((steps, extra))
        };
        let (summary, extra) = if self.dry_run {
            let (steps, extra) = attempt()?;
            call.workspace().committer.check(&steps)?;
            (None, extra)
        } else {
            let notify = &|notice| call.notify(notice);
            let own_changes = Mutex::new(vec![]);
            let before_steps = &|steps: &[_]| own_changes.lock().extend(call.workspace().recordings.own_change(steps));
            let on_steps = &|steps: &[_]| call.connection.publish(steps);
            let (tool, author, resolver) = (self.tool, call.connection.author, call.resolver());
            let context = Context { tool, author, resolver, deadline: &call.deadline, notify, before_steps, on_steps };
            call.workspace().committer.transact(&context, attempt)?
        };
        if let Some(summary) = &summary {
            call.connection.remember(summary);
        }
        let Self { dry_run, checks_types, writes_sent_text, .. } = *self;
        Ok((Outcome { call, summary, dry_run, checks_types, writes_sent_text }, extra))
    }

    /// Commits the edit that `plan` returns, and replies with its diffs. `plan` may add remarks for the reply.
    pub fn apply(&self, plan: impl Fn(&mut Vec<String>) -> Result<WorkspaceEdit>) -> Result<Reply<Changed>> {
        let (outcome, (edit, remarks)) = std::thread::scope(|threads| {
            self.commit(|steps| {
                let mut remarks = vec![];
                let mut edit = plan(&mut remarks).map_err(|error| self.without_values(error))?;
                edit.rewrites.iter().try_for_each(|rewrite| self.check_slips(rewrite))?;

                edit.rewrites.retain(Rewrite::changes_bytes);
                parse_ahead(self.call, &edit.rewrites, threads);
                edit.lower(steps)?;
                Ok((edit, remarks))
            })
        })?;
        Ok(outcome.of_edit(&edit, remarks))
    }

    fn without_values(&self, error: Error) -> Error {
        self.credential_texts
            .lock()
            .iter()
            .fold(error, |error, text| Error::new(error.code, secrets::mask_quotations(&error.to_string(), text)))
    }

    /// The file, for a tool that edits by matching its text.
    pub fn read(&self, path: &Resolved) -> Result<Document> {
        let mut document = read_for_edit(path)?;
        if let Some(named) = self.encoding {
            let Some(reread) = document.read_as(named) else {
                fail!(
                    InvalidArgument,
                    "{path} reads as {}, and cannot be {named}. write_file converts a file.",
                    document.encoding
                );
            };
            document = reread;
        }
        self.credential_texts.lock().extend(secrets::is_credential_file(path.real()).then(|| document.text.clone()));
        Ok(if self.is_raw { document.into_raw() } else { document })
    }

    /// As `read`, for replacements of text, which a Word or PowerPoint file takes too.
    pub fn read_to_replace(&self, path: &Resolved) -> Result<Document> {
        if documents::is_named_as_editable(path.real()) {
            office_text::read(path, self.call.parser())
        } else {
            self.read(path)
        }
    }

    pub fn edit(&self, path: &str, plan: impl Fn(&Resolved, &Lines) -> Result<Edit>) -> Result<Reply<Changed>> {
        let path = self.call.resolve(path)?;
        self.wait_for([&path])?;
        self.apply(|remarks| {
            let document = self.read(&path)?;
            let edit = plan(&path, &Lines::new(&document.text))?;
            remarks.extend(edit.remarks);
            Ok(vec![Rewrite::of(&path, document, edit.splices)?].into())
        })
    }

    pub fn strings_in(&self, path: &Resolved, text: &str) -> StringFinder<'a> {
        StringFinder::new(Language::for_file(path.real(), text), self.call.parser())
    }

    pub fn replace(&self, path: &str, request: TextReplacement) -> Result<Reply<Changed>> {
        let path = &self.call.resolve(path)?;
        self.wait_for([path])?;
        self.apply(|remarks| {
            let before = self.read_to_replace(path)?;
            let (lines, is_office) = (&Lines::new(&before.text), documents::is_named_as_editable(path.real()));
            if let Some(line) = request.line.filter(|_| !is_office) {
                self.check_fresh(path, lines, Target { first: line, last: Some(line) })?;
            }
            let replaced = replace(lines, path.shown(), request, self.strings_in(path, lines.text()));
            let (edit, matches) = replaced.map_err(|error| self.with_advice(error, path, request.old))?;
            remarks.extend(edit.remarks);
            let after = office_text::apply(path, &before, edit.splices, &matches, self.call.parser())?;
            Ok(vec![Rewrite::new(path, Some(before), after)].into())
        })
    }

    /// Says why `old` may not have matched in a file that `read_file` shows otherwise than it is edited.
    pub fn with_advice(&self, error: Error, path: &Resolved, old: &str) -> Error {
        match is_notebook(path.real()) {
            true if old.lines().any(|line| line.starts_with("--- Out:")) => {
                error.remark("Leave out the `--- Out:` lines, which are no part of a cell's source.")
            }
            true if error.code == Code::NoMatch && !self.is_raw => {
                error.remark("Only the notebook's cells were searched. To edit its JSON, use search_replace with raw.")
            }
            false if documents::is_named_as_editable(path.real()) => error.remark(
                "Here each paragraph or table cell is a line, without the marks and numbers that read_file adds. \
                 Charts and diagrams are not edited.",
            ),
            _ => error,
        }
    }

    /// An edit by line number, which is refused if the numbers are stale.
    pub fn edit_lines(
        &self,
        path: &str,
        target: Target,
        plan: impl Fn(&Resolved, &Lines) -> Result<Edit>,
    ) -> Result<Reply<Changed>> {
        self.edit(path, |path, lines| {
            self.check_fresh(path, lines, target)?;
            target.check(lines, path.shown())?;
            plan(path, lines)
        })
    }
}
