//! The binding, and the only file that knows napi. Values cross as JSON text, and failures as data:
//! `{ "ok": … }` or `{ "error": { "code", "message" } }`.

// Test builds leave out napi's registration, which is the only caller of these items.
#![cfg_attr(test, allow(dead_code))]

use std::path::Path;
use std::sync::Arc;

use base::deadline::{CALL_TIME, Deadline};
use base::error::{Code, Error, Result};
use base::progress::Progress;
use base::text::encoding::TextEncoding;
use base::text::secrets;
use edit::settings::Settings;
use index::cache::Cache;
use napi::Status;
use napi::bindgen_prelude::Buffer;
use napi::threadsafe_function::{ThreadsafeFunction, ThreadsafeFunctionCallMode};
use napi_derive::napi;
use project::javascript::resolver::ModuleResolver;
use serde::{Deserialize, Serialize};
use serde_json::json;
use store::fs::folders::Folders;

use crate::session::call::{Call, Order};
use crate::session::connection::Connection;
use crate::session::scheduler::Job;
use crate::session::views::Shifts;
use crate::session::workspace::Workspace;
use crate::tools;
use crate::tools::Effect;

const MAX_COMPILED_BYTES: u64 = 16 << 20;

type Listener = ThreadsafeFunction<String, (), String, Status, false>;

fn outcome(result: Result<impl Serialize>) -> String {
    match result {
        Ok(value) => json!({ "ok": value }).to_string(),
        Err(error) => json!({ "error": { "code": error.code, "message": error.to_string() } }).to_string(),
    }
}

fn from_json<'a, Value: Deserialize<'a>>(text: &'a str) -> napi::Result<Value, String> {
    serde_json::from_str(text)
        .map_err(|error| thrown(Error::new(Code::InvalidArgument, format!("Invalid options: {error}"))))
}

/// For functions that return an object. JavaScript gets an error with our `code`.
fn thrown(error: Error) -> napi::Error<String> {
    napi::Error::new(json!(error.code).as_str().unwrap_or_default().to_owned(), error.to_string())
}

#[napi(catch_unwind)]
pub fn catalog(with_outputs: bool) -> String {
    tools::registry::catalog(with_outputs).to_string()
}

#[napi(catch_unwind)]
pub fn coerce_arguments(tool: String, schema: String, arguments: String) -> napi::Result<String, String> {
    // A native tool's own schema says more than the published one.
    Ok(outcome(match tools::registry::find(&tool) {
        Ok(native) => native.coerce(&arguments),
        Err(_) => tools::arguments::coerce(&tool, &[], &from_json(&schema)?, &arguments),
    }))
}

/// For another server's tool name: ours, and how to call it.
#[napi(catch_unwind)]
pub fn counterpart(name: String, arguments: String) -> String {
    outcome(Ok(tools::counterpart::counterpart(&name, &arguments)))
}

fn compiled_code() -> Cache {
    Cache::new(Folders::from_environment().cache.join("code"), true, MAX_COMPILED_BYTES)
}

/// V8's code for the command's own JavaScript.
#[napi(catch_unwind)]
pub fn load_compiled(name: String) -> Option<Buffer> {
    compiled_code().load_bytes(&name).map(Buffer::from)
}

#[napi(catch_unwind)]
pub fn store_compiled(name: String, code: Buffer) {
    compiled_code().store_bytes(&name, code.to_vec());
}

/// The syntax that commands should have, as `zsh command`.
#[napi(catch_unwind)]
pub fn command_kind() -> String {
    process::shell_choice::description()
}

#[napi(catch_unwind)]
pub fn limit_reply(text: String, limit: f64) -> String {
    base::text::reply::enforce_limit(text, limit as usize)
}

#[napi(catch_unwind)]
pub fn transpile(path: String, source: Buffer) -> String {
    let text = TextEncoding::detect(&source).unwrap_or(TextEncoding::UTF8).decode(&source);
    outcome(syntax::languages::javascript::transpile::transpile(Path::new(&path), &text))
}

#[napi(catch_unwind)]
pub fn resolve_module(importer: String, specifier: String) -> Option<String> {
    ModuleResolver::for_running().resolve(Path::new(&importer), &specifier).map(|path| path.display().to_string())
}

#[napi(catch_unwind)]
pub fn read_setting(file: String, bytes: Buffer, section: String, name: String) -> String {
    outcome(Settings::read(&file, &bytes).and_then(|settings| settings.entry(&section, &name).cloned()))
}

#[napi(catch_unwind)]
pub fn with_setting(
    file: String,
    bytes: Buffer,
    section: String,
    name: String,
    entry: String,
) -> napi::Result<String, String> {
    let entry = from_json(&entry)?;
    Ok(outcome(Settings::read(&file, &bytes).and_then(|settings| settings.with_entry(&section, &name, &entry))))
}

#[napi(catch_unwind)]
pub fn withheld_variables() -> Vec<&'static str> {
    process::spawn::WITHHELD.into()
}

/// With the `file` that the text is from, as that file may be shown unasked.
#[napi(catch_unwind)]
pub fn mask_secrets(text: String, file: Option<String>) -> String {
    secrets::mask_text(&secrets::mask_if_credentials(Path::new(&file.unwrap_or_default()), &text))
}

#[napi(catch_unwind)]
pub fn is_credential_file(path: String) -> bool {
    secrets::is_credential_file(Path::new(&path))
}

#[napi(catch_unwind)]
pub fn reap(arguments: Vec<String>) {
    process::system::reap(&arguments);
    // The first is the mark of the dead server's commands, which has its PID in it.
    let server = arguments.first().and_then(|mark| mark.split('_').find_map(|part| part.parse::<u32>().ok()));
    server.into_iter().for_each(process::named_sessions::remove_files_of);
}

/// Turns this process into a parser helper.
#[napi]
pub fn serve_parser() {
    process::parsers::helper::serve()
}

/// The same, for `src/bin/mcp-files-parser.rs`, which loads the addon without Node.
#[unsafe(no_mangle)]
pub extern "C" fn mcp_files_serve_parser() {
    serve_parser();
}

#[napi]
pub struct NativeWorkspace(Arc<Workspace>);

#[napi]
impl NativeWorkspace {
    #[napi(constructor, catch_unwind)]
    pub fn new(options: String) -> napi::Result<Self, String> {
        Ok(Self(Arc::new(Workspace::new(from_json(&options)?, Folders::from_environment()))))
    }

    #[napi(catch_unwind)]
    pub fn config_folder(&self) -> String {
        self.0.folders.config.display().to_string()
    }

    /// For `doctor`: each language with the server that starts for it, or the command that installs one.
    #[napi(catch_unwind)]
    pub fn language_servers(&self) -> String {
        outcome(self.0.servers.survey(&self.0.folders))
    }

    /// Ends every command, then calls `listener`.
    #[napi(catch_unwind)]
    pub fn close(&self, listener: Listener) -> napi::Result<()> {
        let workspace = self.0.clone();
        std::thread::Builder::new().spawn(move || {
            workspace.close();
            listener.call(String::new(), ThreadsafeFunctionCallMode::NonBlocking);
        })?;
        Ok(())
    }

    #[napi(catch_unwind)]
    pub fn connect(&self, cwd: String, is_one_call: bool) -> napi::Result<NativeConnection, String> {
        Connection::new(self.0.clone(), &cwd, is_one_call)
            .map(|connection| NativeConnection(Arc::new(connection)))
            .map_err(thrown)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct CallOptions {
    wants_data: bool,
    wants_progress: bool,
    /// Nobody is waiting with a time-out, as at the command line.
    has_no_deadline: bool,
    is_located: bool,
}

#[napi]
pub struct NativeConnection(Arc<Connection>);

#[napi]
impl NativeConnection {
    #[napi(catch_unwind)]
    pub fn describe(&self) -> String {
        let (resolver, workspace) = (&self.0.resolver, &self.0.workspace);
        let text = |path: &Path| path.display().to_string();
        let roots: Vec<_> = resolver.roots().iter().map(|root| text(root)).collect();
        let Folders { home, config, state, .. } = &workspace.folders;
        json!({
            "workspace": text(resolver.workspace()),
            "roots": roots,
            "replyLimit": workspace.reply_limit(),
            "home": text(home),
            "configFolder": text(config),
            "stateFolder": text(state),
        })
        .to_string()
    }

    #[napi(catch_unwind)]
    pub fn config(&self) -> String {
        outcome(self.0.workspace.config.read())
    }

    #[napi(catch_unwind)]
    pub fn blocked_commands(&self) -> String {
        outcome(self.0.workspace.block_list().entries())
    }

    #[napi(catch_unwind)]
    pub fn resolve_path(&self, path: String) -> String {
        outcome(self.0.resolver.resolve(&path).map(|path| path.real().display().to_string()))
    }

    /// The workspace's counterpart in the checkout that holds this folder, if that is another one and is allowed.
    #[napi(catch_unwind)]
    pub fn checkout_of(&self, folder: String) -> Option<String> {
        let resolver = &self.0.resolver;
        let other = resolver.in_checkout_of(resolver.resolve(&folder).ok()?.real())?;
        Some(other.workspace().display().to_string())
    }

    /// Starts a call on a thread of its own: libuv has four, and four waiting commands would stall
    /// everything. `listener` gets any `{ "progress": … }` messages, then the outcome.
    #[napi(catch_unwind)]
    pub fn start(
        &self,
        name: String,
        arguments: String,
        options: String,
        listener: Listener,
    ) -> napi::Result<NativeCall, String> {
        let options: CallOptions = from_json(&options)?;
        let tool = tools::registry::for_call(&name, &arguments).map_err(thrown)?;
        let deadline =
            if options.has_no_deadline { Deadline::default() } else { Deadline::default().within(CALL_TIME) };
        let send = Arc::new(move |message: String| {
            listener.call(message, ThreadsafeFunctionCallMode::NonBlocking);
        });
        let send_progress = send.clone();
        let progress = match options.wants_progress {
            true => Progress::to(move |message| send_progress(json!({ "progress": message }).to_string())),
            false => Progress::default(),
        };
        let order = match tool.about().effect {
            Effect::Add | Effect::Change => Order::Changes,
            Effect::Run => Order::Commands,
            _ => Order::Any,
        };
        let mut call = Call::new(self.0.clone(), deadline.clone(), progress, order);
        (call.is_scripted, call.is_located) = (options.wants_data, options.is_located);
        let handle = NativeCall { deadline, connection: self.0.clone(), shifts: call.shifts.clone() };
        let (lane, deadline) = (tools::cost::lane(tool, &arguments, &self.0.resolver), call.deadline.clone());
        let run = Box::new(move || {
            let result = tools::registry::run(tool, &call, &arguments);
            let workspace = call.connection.workspace.clone();
            drop(call);
            send(outcome(result));
            workspace.index.catch_up();
        });
        let submitted = self.0.workspace.scheduler.submit(lane, Job { deadline, run });
        submitted.map_err(|error| thrown(Error::new(Code::Unavailable, format!("Too many calls at once: {error}"))))?;
        Ok(handle)
    }
}

#[napi]
pub struct NativeCall {
    deadline: Deadline,
    connection: Arc<Connection>,
    shifts: Arc<Shifts>,
}

#[napi]
impl NativeCall {
    #[napi]
    pub fn cancel(&self) {
        self.deadline.cancel();
        self.connection.workspace.scheduler.release_cancelled();
    }

    #[napi]
    pub fn answered(&self) {
        self.connection.answered(&self.shifts);
    }
}
