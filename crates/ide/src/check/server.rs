//! Tries an edit on the language server before it is written.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use lsp::diagnostics::{Caused, Problem, Revision};
use lsp::pool::Need;
use project::paths::import_word;
use semantics::analyzer::Analyzer;
use semantics::value::FileId;
use store::commit::workspace_edit::{Rewrite, WorkspaceEdit};
use store::fs::paths::Resolved;

use super::doubt::in_order;
use crate::check::doubt::{Concern, Doubt};
use crate::check::draft::Plan;

pub const TRIAL_TIME: Duration = Duration::from_secs(8);

pub fn revision(rewrite: &Rewrite) -> Revision<'_> {
    Revision {
        path: rewrite.path.real(),
        before: rewrite.before.as_ref().map(|it| &*it.text),
        after: &rewrite.after.text,
    }
}

/// The errors that an edit causes in its own files and in those that hold one of `words`. `None` with no server for
/// `home`. A move cannot be tried, since a server only takes other texts for its files.
pub fn trial(
    analyzer: &Analyzer,
    home: FileId,
    edit: &WorkspaceEdit,
    words: &[&str],
    need: Need,
    time: Duration,
) -> Option<Caused> {
    edit.moves.is_empty().then_some(())?;
    analyzer.servers.ask(analyzer.file(home), need, |server, deadline| {
        let revisions: Vec<_> = edit.rewrites.iter().map(revision).filter(|it| server.row.serves(it.path)).collect();
        let hits: Vec<_> = words.iter().map(|word| analyzer.files_containing(word)).collect();
        let is_other =
            |path: &&Path| server.pulls() && server.row.serves(path) && revisions.iter().all(|it| it.path != *path);
        let others: BTreeSet<_> =
            hits.iter().flat_map(|hits| hits.iter()).map(|hit| hit.path.real()).filter(is_other).collect();
        let mut caused = server.caused(&revisions, &Vec::from_iter(others), &deadline.within(time));
        // Some servers look for a module on the disk only. The resolver has checked those imports.
        for new in revisions.iter().filter(|it| it.before.is_none()).map(|it| import_word(it.path)) {
            let names_it =
                |text: &str| text.split(|it: char| !it.is_alphanumeric() && it != '_').any(|word| word == new);
            caused
                .problems
                .retain(|it| !(names_it(&it.code) && names_it(&it.message) && it.message.contains("resolve")));
        }
        server.drop_overlays();
        Ok(caused)
    })
}

/// Code that is copied out of `home` takes the errors along that it has there, such as a module with no types.
fn without_inherited(analyzer: &Analyzer, home: FileId, mut problems: Vec<Problem>) -> Vec<Problem> {
    let path = analyzer.file(home).path.real();
    if problems.iter().any(|it| it.path != path) {
        let old = analyzer.servers.ask(analyzer.file(home), Need::Light, |server, deadline| {
            server.errors(&[path], &[], &deadline.within(TRIAL_TIME)).remove(0)
        });
        problems.retain(|new| new.path == path || old.iter().flatten().all(|old| old.message != new.message));
    }
    problems
}

impl Plan {
    pub fn add_problems(&mut self, analyzer: &Analyzer, problems: Vec<Problem>) {
        let doubt = |problem: Problem| Doubt {
            line: problem.line,
            code: problem.code,
            ..Doubt::of_file(Concern::TypeError(problem.message), analyzer.show(&problem.path))
        };
        self.doubts = in_order(self.doubts.drain(..).chain(problems.into_iter().map(doubt)).collect());
    }

    /// Adds the errors that a running or a light server finds, unless there are doubts already.
    pub fn confirmed(mut self, analyzer: &Analyzer, home: FileId, words: &[&str]) -> Self {
        if self.doubts.is_empty()
            && let Some(caused) = trial(analyzer, home, &self.edit, words, Need::Light, TRIAL_TIME)
        {
            self.add_problems(analyzer, without_inherited(analyzer, home, caused.problems));
            if caused.failure.is_some() {
                self.notes.push(
                    "The language server did not check every file in time; diagnostics has any errors.".to_owned(),
                );
            }
        }
        self
    }

    /// The user has looked at these lines, and wants them changed whatever is known of them.
    pub fn trusting(mut self, lines: &BTreeSet<(Resolved, usize)>) -> Self {
        let is_vouched =
            |doubt: &Doubt| lines.iter().any(|(path, line)| path.shown() == doubt.path && *line == doubt.line);
        self.doubts.retain(|doubt| {
            !is_vouched(doubt) || matches!(doubt.concern, Concern::TypeError(_) | Concern::SyntaxError)
        });
        self
    }
}
