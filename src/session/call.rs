//! One request, and its way to all that a tool needs.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use base::deadline::Deadline;
use base::error::Result;
use base::progress::Progress;
use index::search::scan::Search;
use index::source::{NoGrammar, Source};
use lsp::pool::Absence;
use parking_lot::Mutex;
use recorder::reach::Reach;
use recorder::window::{Announced, Recorded};
use semantics::analyzer::Analyzer;
use store::commit::queue::Ticket;
use store::commit::workspace_edit::modified;
use store::fs::paths::{Resolved, Resolver};
use store::fs::scope::SearchScope;
use store::fs::walk::skipped::Told;
use syntax::parser::Parser;

use super::connection::Connection;
use super::recordings::CommandRecording;
use super::shown::Shown;
use super::test_runs::TEST_RUN;
use super::views::Shifts;
use super::workspace::Workspace;

/// Which earlier calls a call must not overtake.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Any,
    /// Those of any client that change the same files.
    Changes,
    /// Those of its own client for the same session or terminal.
    Commands,
}

pub struct Call {
    pub connection: Arc<Connection>,
    pub deadline: Deadline,
    pub progress: Progress,
    pub shifts: Arc<Shifts>,
    /// Those of the changes that were unanswered when this call arrived.
    pub earlier_shifts: Vec<Arc<Shifts>>,
    /// A plug-in or another program makes it, and reads its data.
    pub is_scripted: bool,
    /// The client has said in which checkout the caller works.
    pub is_located: bool,
    /// For a change or a command, while other checkouts are in use.
    wary_resolver: OnceLock<Resolver>,
    order: Order,
    ticket: Mutex<Option<Ticket>>,

    /// What the user must be told, whatever the tool replies.
    notices: Mutex<Vec<String>>,
}

impl Call {
    /// Calls must be made in the order in which they arrived.
    pub fn new(connection: Arc<Connection>, deadline: Deadline, progress: Progress, order: Order) -> Self {
        let (shifts, mut earlier_shifts) = (Arc::<Shifts>::default(), vec![]);
        if order == Order::Changes {
            let mut unanswered = connection.unanswered.lock();
            earlier_shifts.clone_from(&unanswered);
            unanswered.push(shifts.clone());
        }
        let ticket = Mutex::new(match order {
            Order::Any => None,
            Order::Changes => Some(connection.workspace.queue.join()),
            Order::Commands => Some(connection.commands.join()),
        });
        Self {
            connection,
            deadline,
            progress,
            shifts,
            earlier_shifts,
            is_scripted: false,
            is_located: false,
            wary_resolver: OnceLock::new(),
            order,
            ticket,

            notices: Mutex::default(),
        }
    }

    /// Waits until the changes that arrived earlier for these paths are done.
    pub fn wait_for_turn(&self, paths: Vec<PathBuf>) -> Result<()> {
        self.ticket.lock().as_ref().map_or(Ok(()), |ticket| ticket.wait_for(paths, &self.deadline))
    }

    /// A model writes files back from memory. A script or a person at the command line means what they send.
    pub fn is_from_model(&self) -> bool {
        !self.is_scripted && !self.connection.is_one_call && !self.workspace().options.is_for_scripts
    }

    /// Waits for the earlier calls that named this session or terminal. Later ones wait until the ticket is dropped.
    /// With no name, it only lets them pass.
    pub fn take_turn(&self, name: Option<String>, deadline: &Deadline) -> Result<Option<Ticket>> {
        let Some((ticket, name)) = self.ticket.lock().take().zip(name) else { return Ok(None) };
        ticket.wait_for(vec![format!("{:x}", xxhash_rust::xxh3::xxh3_64(name.as_bytes())).into()], deadline)?;
        Ok(Some(ticket))
    }

    /// Remembers what the client is about to see, for the checks of its later edits.
    pub fn note_shown(&self, Shown { path, hashes, is_cells, lines }: Shown) {
        let marked: Vec<_> = lines.iter().filter_map(|(mark, range)| Some(((*mark)?, range.clone()))).collect();
        if self.is_from_model() && !marked.is_empty() {
            self.connection.sights.lock().mark_each((path.clone(), is_cells), hashes.clone(), &marked);
        }
        let ranges: Vec<_> = lines.into_iter().map(|(_, range)| range).collect();
        self.connection.views.lock().saw(&path, hashes, modified(&path), &ranges);
    }

    /// Starts to record what changes while a command runs. `None` if the user has switched that off.
    pub fn record_command(&self, tool: &str, line: &str, folder: &Path) -> Option<Arc<CommandRecording>> {
        self.record(tool, line, folder, None)
    }

    /// The same, for what the client may have `announced` that it will do itself.
    pub fn record(
        &self,
        tool: &str,
        line: &str,
        folder: &Path,
        announced: Option<Announced>,
    ) -> Option<Arc<CommandRecording>> {
        let (own, mut reach, is_test_run) = (&self.connection.resolver, Reach::default(), tool == TEST_RUN);
        reach.add(line, folder, &own.folders.home);
        announced.iter().flat_map(|it| &it.files).for_each(|file| reach.add_file(file));
        let checkout = own.in_checkout_of(folder);
        checkout.iter().for_each(|other| self.connection.checkouts.note_use(other.workspace()));
        let resolver = checkout.as_ref().unwrap_or(own);
        let mut others: Vec<_> =
            reach.places().filter(|_| reach.may_write).filter_map(|place| resolver.in_checkout_of(place)).collect();
        others.sort_by(|one, other| one.workspace().cmp(other.workspace()));
        others.dedup_by(|one, other| one.workspace() == other.workspace());
        let (workspace, connection) = (self.workspace(), self.connection.clone());
        workspace.servers.distrust_disk();
        let on_record = move |recorded: &Recorded| {
            if let Some(Ok(summary)) = recorded.summary.as_ref().filter(|_| !recorded.is_unclaimed) {
                connection.publish(&recorded.steps.steps);
                connection.remember(summary);
                // What tests leave behind must not stand between a plain undo and the edit before it.
                if is_test_run {
                    connection.undoable.lock().retain(|id| *id != summary.id);
                }
            }
        };
        let begin = || {
            workspace.recordings.begin(
                (resolver, &others),
                (tool, self.connection.author, announced),
                line,
                folder,
                on_record,
            )
        };
        (!workspace.options.skips_recording).then(begin)
    }

    /// Keeps a relative path from landing in the wrong checkout. A call that only reads is told which one it got.
    pub fn beware_of_checkouts(&self) {
        let Connection { checkouts, resolver, advised, .. } = &*self.connection;
        let rivals = if self.is_located || !self.is_from_model() { vec![] } else { checkouts.in_use(resolver) };
        let Some(other) = rivals.last() else { return };
        if self.order != Order::Any {
            self.wary_resolver.get_or_init(|| resolver.with_rivals(rivals.clone()));
        } else if advised.lock().insert(other.display().to_string()) {
            let (own, other) = (resolver.workspace().display(), other.display());
            self.notify(format!(
                "A relative path, or none, means {own}. For the checkout {other}, give absolute paths."
            ));
        }
    }

    /// Rolls back the changes in this workspace that a crash interrupted.
    pub fn recover(&self) {
        if !self.workspace().options.read_only {
            self.workspace()
                .committer
                .recover(self.resolver(), true)
                .into_iter()
                .for_each(|notice| self.notify(notice));
        }
    }

    pub fn notify(&self, notice: String) {
        let mut notices = self.notices.lock();
        if !notices.contains(&notice) {
            notices.push(notice);
        }
    }

    pub fn take_notices(&self) -> Vec<String> {
        std::mem::take(&mut self.notices.lock())
    }

    pub fn workspace(&self) -> &Workspace {
        &self.connection.workspace
    }

    pub fn resolver(&self) -> &Resolver {
        self.wary_resolver.get().unwrap_or(&self.connection.resolver)
    }

    pub fn resolve(&self, path: &str) -> Result<Resolved> {
        self.resolver().resolve(path)
    }

    pub fn parser(&self) -> Parser<'_> {
        self.workspace().index.parser(&self.deadline)
    }

    pub fn source(&self, path: &Resolved, no_grammar: NoGrammar) -> Result<Source> {
        self.workspace().index.source(path, no_grammar, &self.deadline)
    }

    /// An analysis of the files that `search` covers, which may ask language servers.
    pub fn analyzer<'a>(&'a self, search: &'a Search<'a>, deadline: Deadline) -> Analyzer<'a> {
        Analyzer::new(search, &self.workspace().servers, deadline)
    }

    /// Why unknown uses were not settled by a server. Each client is told only once that one is missing.
    pub fn absence_remark(&self, analyzer: &Analyzer) -> Option<String> {
        match analyzer.servers.absence()? {
            Absence::Failed(why) => Some(format!("The language server did not settle the unknown uses: {why}.")),
            Absence::Missing(why) if self.connection.advised.lock().insert(why.clone()) => {
                Some(format!("Fewer uses would be unknown with a language server, but {why}"))
            }
            _ => None,
        }
    }

    /// A search of `paths`, or of the workspace if there are none.
    pub fn search(&self, paths: &[String], glob: Option<&str>) -> Result<Search<'_>> {
        let scope = SearchScope::new(self.resolver(), paths)?.filtered(glob)?;
        let mut search = Search::new(&self.workspace().index, scope, &self.deadline, &self.progress)?;
        (search.told, search.is_for_change) = (self.told(), self.order == Order::Changes);
        Ok(search)
    }

    /// A script gets every remark whole.
    pub fn told(&self) -> Option<&Told> {
        (!self.workspace().options.is_for_scripts).then_some(&self.connection.advised)
    }
}
