//! The state that every client of a server shares.

use std::path::PathBuf;
use std::sync::Arc;

use index::store::{Index, Mode};
use lsp::launch::OwnPrograms;
use lsp::pool::{self, Pool};
use process::block_list::BlockList;
use process::parsers::pool::ParserPool;
use process::sessions::Sessions;
use serde::Deserialize;
use store::commit::committer::Committer;
use store::commit::queue::Queue;
use store::fs::config::Config;
use store::fs::folders::Folders;

use super::recordings::Recordings;
use super::scheduler::Scheduler;
use super::test_runs::TestRuns;

const DEFAULT_REPLY_CHARACTERS: usize = 20_000;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Options {
    pub roots: Vec<String>,
    pub max_reply_chars: Option<usize>,
    pub read_only: bool,
    pub notes_dir: Option<String>,
    pub index: Mode,
    /// `--record-commands off`.
    pub skips_recording: bool,
    /// One call from the command line: nothing kept in memory outlives it.
    pub one_shot: bool,
    /// The Node API, whose replies no model reads.
    pub is_for_scripts: bool,
    /// Commands given as `--block`.
    pub blocked: Vec<String>,
    /// Copy what commands print to stdout.
    pub echo_output: bool,
    /// The command that calls the addon's `reap`.
    pub reaper: Vec<String>,
    /// The folder of our own scripts.
    pub scripts: PathBuf,
    /// The commands that start a parser helper, best first.
    pub parsers: Vec<Vec<String>>,
    pub language_servers: pool::Mode,
    /// The program of the package's own TypeScript, if that is installed.
    pub typescript: Option<PathBuf>,
}

pub struct Workspace {
    pub options: Options,
    pub folders: Folders,
    pub index: Arc<Index>,
    pub committer: Arc<Committer>,
    pub recordings: Recordings,
    pub test_runs: TestRuns,
    pub sessions: Arc<Sessions>,
    pub config: Config,
    pub servers: Arc<Pool>,
    pub scheduler: Arc<Scheduler>,
    pub(super) queue: Arc<Queue>,
}

impl Workspace {
    pub fn new(options: Options, folders: Folders) -> Self {
        let parsers = ParserPool::new(options.parsers.clone());
        let index = Arc::new(Index::new(options.index, parsers, &folders.cache, !options.read_only, options.one_shot));
        let test_runs = TestRuns::new(&folders.cache);
        let committer = Arc::new(Committer::new(&folders.state));
        let recordings = Recordings::new(committer.clone(), options.index == Mode::Watch && !options.one_shot);
        let (sessions, config) =
            (Sessions::new(options.reaper.clone(), options.echo_output), Config::new(&folders.config));
        let own =
            OwnPrograms { node: options.reaper.first().map(PathBuf::from), typescript: options.typescript.clone() };
        let servers =
            Pool::new(options.language_servers, own, Config::new(&folders.config), sessions.clone(), index.clone());
        Self {
            servers,
            options,
            folders,
            index,
            committer,
            recordings,
            test_runs,
            sessions,
            config,
            scheduler: Arc::default(),
            queue: Arc::default(),
        }
    }

    pub fn close(&self) {
        self.index.close();
        self.servers.close();
        self.sessions.close();
        self.recordings.close();
        self.test_runs.close();
    }

    pub fn block_list(&self) -> BlockList<'_> {
        BlockList { config: &self.config, fixed: &self.options.blocked }
    }

    pub fn reply_limit(&self) -> usize {
        self.options.max_reply_chars.unwrap_or(DEFAULT_REPLY_CHARACTERS)
    }
}
