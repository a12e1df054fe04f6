//! JSON-RPC with one server process. Every wait has a deadline, and every request of the server's gets an answer.

use std::collections::{BTreeSet, HashMap};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use base::deadline::Deadline;
use base::text::reply::shorten;
use parking_lot::{Condvar, Mutex};
use process::spawn::{Lifetime, spawn};
use process::system::{Family, Guardian};
use process::table::is_working;
use serde_json::{Value, json};

use super::positions::path_of;

const MAX_MESSAGE_BYTES: u64 = 64 << 20;
const MAX_HEADER_BYTES: u64 = 4096;
/// A server that leaves this many messages unread has hung.
const MAX_UNSENT: usize = 20_000;
const MAX_PUBLISHED_FILES: usize = 2000;
/// A server that has been silent for so long, and uses no processor time, has hung.
const IDLE_SILENCE: Duration = Duration::from_secs(5);
/// So has one that is silent for this long, however busy it is.
const BUSY_SILENCE: Duration = Duration::from_secs(100);
const POLL: Duration = Duration::from_millis(20);

/// Why a question has no answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    Late,
    /// With its last complaint.
    Ended(String),
    Refused {
        /// The protocol's, or 0 where the request must not be sent again.
        code: i64,
        message: String,
    },
}

pub struct Published {
    pub version: Option<i64>,
    pub items: Value,
    pub at: Instant,
}

/// What the server has sent.
#[derive(Default)]
pub struct Inbox {
    /// `None` until the answer comes.
    answers: HashMap<i64, Option<Value>>,
    pub published: HashMap<PathBuf, Published>,
    /// The latest `experimental/serverStatus`.
    pub status: Value,
    /// It has registered for pulled diagnostics, after its start.
    pub offers_pull: bool,
    /// The folders in which it has asked to hear of changes.
    pub watched: BTreeSet<PathBuf>,
    /// Since when a request has been waiting with no word from the server.
    silent_since: Option<Instant>,
    complaint: String,
    has_ended: bool,
}

type Shared = Arc<(Mutex<Inbox>, Condvar)>;

pub struct Connection {
    child: Child,
    family: Option<Family>,
    guardian: Arc<Guardian>,
    outbox: mpsc::SyncSender<String>,
    inbox: Shared,
    last_id: i64,
}

fn read_message(input: &mut impl BufRead) -> Option<Value> {
    let mut length = None;
    loop {
        let mut line = String::new();
        input.by_ref().take(MAX_HEADER_BYTES).read_line(&mut line).ok().filter(|read| *read > 0)?;
        match line.split_once(':') {
            Some((name, value)) if name.eq_ignore_ascii_case("content-length") => length = value.trim().parse().ok(),
            None if line.trim().is_empty() && length.is_some() => break,
            _ => {}
        }
    }
    let mut body = vec![];
    input.take(length.filter(|length| *length <= MAX_MESSAGE_BYTES)?).read_to_end(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}

/// A server may read its settings, and may do nothing else through us.
fn answer_to(request: &Value, settings: &Value) -> Value {
    let section = |item: &Value| match item["section"].as_str() {
        Some(name) => settings.get(name).unwrap_or(name.split('.').fold(settings, |inner, key| &inner[key])).clone(),
        None => settings.clone(),
    };
    let result = match request["method"].as_str().unwrap_or("") {
        "workspace/configuration" => request["params"]["items"].as_array().into_iter().flatten().map(section).collect(),
        "workspace/applyEdit" => json!({ "applied": false }),
        method if ["client/", "window/", "workspace/"].iter().any(|start| method.starts_with(start)) => Value::Null,
        _ => {
            return json!({ "jsonrpc": "2.0", "id": request["id"], "error": { "code": -32601, "message": "Not supported" } });
        }
    };
    json!({ "jsonrpc": "2.0", "id": request["id"], "result": result })
}

/// The folder under which a glob matches. `None` for one that is relative to the server's root.
fn folder_of_glob(glob: &Value) -> Option<PathBuf> {
    let base = glob["baseUri"].as_str().or(glob["baseUri"]["uri"].as_str()).and_then(path_of).unwrap_or_default();
    let whole = base.join(glob["pattern"].as_str().or(glob.as_str())?);
    let fixed: PathBuf = whole.iter().take_while(|part| !part.to_string_lossy().contains(['*', '{', '?'])).collect();
    fixed.is_absolute().then_some(fixed)
}

impl Inbox {
    fn receive(&mut self, mut message: Value) {
        self.silent_since = None;
        let mut params = message.get_mut("params").map(Value::take).unwrap_or_default();
        match message["method"].as_str() {
            None => {
                if let Some(slot) = message["id"].as_i64().and_then(|id| self.answers.get_mut(&id)) {
                    *slot = Some(message);
                }
            }
            Some("textDocument/publishDiagnostics") => {
                let Some(path) = params["uri"].as_str().and_then(path_of) else { return };
                if self.published.len() >= MAX_PUBLISHED_FILES {
                    self.published.clear();
                }
                let (version, items) = (params["version"].as_i64(), params["diagnostics"].take());
                self.published.insert(path, Published { version, items, at: Instant::now() });
            }
            Some("experimental/serverStatus") => self.status = params,
            Some("client/registerCapability") => {
                for registration in params["registrations"].as_array().into_iter().flatten() {
                    self.offers_pull |= registration["method"] == "textDocument/diagnostic";
                    let watchers = registration["registerOptions"]["watchers"].as_array().into_iter().flatten();
                    self.watched.extend(watchers.filter_map(|watcher| folder_of_glob(&watcher["globPattern"])));
                }
            }
            Some(_) => {}
        }
    }
}

impl Connection {
    pub fn start(command: &mut Command, settings: Value, guardian: &Arc<Guardian>) -> io::Result<Self> {
        let mark = guardian.prepare()?;
        command.env(&mark.0, &mark.1).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = spawn(command, Lifetime::Owned)?;
        let family = Some(guardian.adopt(child.id(), Some(&mark)));
        let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
        let ((mut stdin, stdout), stderr) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        let ((outbox, unsent), inbox) = (mpsc::sync_channel::<String>(MAX_UNSENT), Shared::default());
        let (replies, for_stdout, for_stderr) = (outbox.clone(), inbox.clone(), inbox.clone());
        let connection = Self { child, family, guardian: guardian.clone(), outbox, inbox, last_id: 0 };
        thread::Builder::new().spawn(move || {
            unsent.iter().try_for_each(|body| {
                stdin.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes())
            })
        })?;
        let complaints = thread::Builder::new().spawn(move || {
            let (mut stderr, mut buffer) = (stderr, [0; 4096]);
            while let Ok(length @ 1..) = stderr.read(&mut buffer) {
                let text = String::from_utf8_lossy(&buffer[..length]);
                let looks_like_error =
                    |line: &&str| ["error", "panic", "fatal"].iter().any(|word| line.to_lowercase().contains(word));
                if let Some(line) = text.lines().find(looks_like_error) {
                    for_stderr.0.lock().complaint = shorten(line.trim(), 200).into_owned();
                }
            }
        })?;
        thread::Builder::new().spawn(move || {
            let (mut stdout, (inbox, news)) = (BufReader::new(stdout), &*for_stdout);
            while let Some(message) = read_message(&mut stdout) {
                if message.get("method").is_some() && message.get("id").is_some() {
                    let _ = replies.try_send(answer_to(&message, &settings).to_string());
                }
                inbox.lock().receive(message);
                news.notify_all();
            }
            // Its last words may still be on their way.
            if !complaints.is_finished() {
                thread::sleep(POLL);
            }
            inbox.lock().has_ended = true;
            news.notify_all();
        })?;
        Ok(connection)
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    pub fn has_ended(&self) -> bool {
        self.inbox.0.lock().has_ended
    }

    fn send(&self, message: Value) {
        if self.outbox.try_send(message.to_string()).is_err() {
            self.inbox.0.lock().has_ended = true;
        }
    }

    pub fn notify(&self, method: &str, params: Value) {
        self.send(json!({ "jsonrpc": "2.0", "method": method, "params": params }));
    }

    /// Waits until `find` gives something.
    pub fn wait<Found>(
        &self,
        deadline: &Deadline,
        mut find: impl FnMut(&mut Inbox) -> Option<Found>,
    ) -> Result<Found, Failure> {
        let mut inbox = self.inbox.0.lock();
        loop {
            match find(&mut inbox) {
                Some(found) => return Ok(found),
                None if inbox.has_ended => return Err(Failure::Ended(inbox.complaint.clone())),
                None if deadline.is_over() => return Err(Failure::Late),
                None => _ = self.inbox.1.wait_for(&mut inbox, POLL),
            }
        }
    }

    /// A server that has hung counts as ended, and so is replaced.
    fn await_answer(&self, id: i64, deadline: &Deadline) -> Result<Value, Failure> {
        loop {
            self.with_inbox(|inbox| _ = inbox.silent_since.get_or_insert_with(Instant::now));
            let answer = self.wait(&deadline.within(IDLE_SILENCE), |inbox| inbox.answers.get_mut(&id)?.take());
            if answer != Err(Failure::Late) {
                self.with_inbox(|inbox| inbox.silent_since = None);
                return answer;
            }
            let silence = self.with_inbox(|inbox| inbox.silent_since.map(|since| since.elapsed()).unwrap_or_default());
            if silence >= BUSY_SILENCE || silence >= IDLE_SILENCE && !is_working(self.pid()) {
                self.with_inbox(|inbox| (inbox.has_ended, inbox.complaint) = (true, "it had hung".to_owned()));
            } else if deadline.is_over() {
                return answer;
            }
        }
    }

    pub fn with_inbox<Output>(&self, work: impl FnOnce(&mut Inbox) -> Output) -> Output {
        work(&mut self.inbox.0.lock())
    }

    /// Sends all the requests before it waits for any.
    pub fn ask_all(&mut self, method: &str, all: &[Value], deadline: &Deadline) -> Vec<Result<Value, Failure>> {
        let ids = self.last_id + 1..self.last_id + 1 + all.len() as i64;
        self.last_id = ids.end;
        self.inbox.0.lock().answers.extend(ids.clone().map(|id| (id, None)));
        for (id, params) in ids.clone().zip(all) {
            self.send(json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }));
        }
        let answer = |id: i64| {
            let answer = self.await_answer(id, deadline);
            self.inbox.0.lock().answers.remove(&id);
            if answer == Err(Failure::Late) {
                self.notify("$/cancelRequest", json!({ "id": id }));
            }
            let mut answer = answer?;
            match answer["error"]["code"].as_i64() {
                Some(code) => Err(Failure::Refused {
                    code: if answer["error"]["data"]["retriggerRequest"] == false { 0 } else { code },
                    message: shorten(answer["error"]["message"].as_str().unwrap_or(""), 200).into(),
                }),
                None => Ok(answer["result"].take()),
            }
        };
        ids.map(answer).collect()
    }
}

impl Drop for Connection {
    /// A server keeps nothing that a polite shutdown would save.
    fn drop(&mut self) {
        if let Some(family) = self.family.take() {
            family.end(matches!(self.child.try_wait(), Ok(None)), Duration::ZERO);
        }
        let _ = self.child.kill().and_then(|()| self.child.wait());
        self.guardian.leader_ended(self.child.id());
    }
}
