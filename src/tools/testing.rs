//! For tests of what names mean: a small tree in, a tool's text out, with no server.

use std::sync::Arc;

use serde_json::Value;
use store::fs::folders::Folders;

use super::registry;
use crate::session::call::{Call, Order};
use crate::session::connection::Connection;
use crate::session::workspace::{Options, Workspace};

pub struct Project {
    top: tempfile::TempDir,
    pub connection: Arc<Connection>,
}

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let top = tempfile::tempdir().unwrap();
        let (root, home) = (top.path().join("project"), top.path().join("home"));
        std::fs::create_dir(&root).unwrap();
        for (name, text) in files {
            std::fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
            std::fs::write(root.join(name), text).unwrap();
        }
        let folders =
            Folders { config: home.join("config"), state: home.join("state"), cache: home.join("cache"), home };
        let workspace = Workspace::new(
            Options { one_shot: true, language_servers: lsp::pool::Mode::Off, ..Options::default() },
            folders,
        );
        Self { connection: Connection::new(workspace.into(), root.to_str().unwrap(), false).unwrap().into(), top }
    }

    pub fn new_call(&self) -> Call {
        Call::new(self.connection.clone(), Default::default(), Default::default(), Order::Any)
    }

    /// The reply, or the refusal.
    pub fn call(&self, tool: &str, arguments: Value) -> Result<String, String> {
        let answer = registry::run(registry::find(tool).unwrap(), &self.new_call(), &arguments.to_string());
        answer.map(|answer| answer.text).map_err(|error| error.to_string())
    }

    /// `None` if there is no such file.
    pub fn read(&self, name: &str) -> Option<String> {
        std::fs::read_to_string(self.top.path().join("project").join(name)).ok()
    }
}

#[test]
fn an_edit_to_a_file_that_also_moves_is_applied_and_undone_as_a_whole() {
    use store::commit::workspace_edit::{Move, MoveMethod, Rewrite, WorkspaceEdit};
    let project = Project::new(&[("a.txt", "one"), ("gone.txt", "x")]);
    let call = project.new_call();
    let path = |name| call.resolve(name).unwrap();
    let edit = |_: &mut Vec<String>| {
        let splice = edit::Splice { span: 0..3, text: "two".to_owned() };
        Ok(WorkspaceEdit {
            rewrites: vec![Rewrite::of_reading(&path("a.txt"), "one", vec![splice])?],
            moves: vec![Move { from: path("a.txt"), to: path("in/b.txt"), method: MoveMethod::Rename }],
            deletions: vec![path("gone.txt")],
            rights: vec![],
        })
    };
    super::change::Change::new(&call, "test").apply(edit).unwrap();
    let texts = || ["a.txt", "in/b.txt", "gone.txt"].map(|name| project.read(name).unwrap_or_default());
    assert_eq!(texts(), ["", "two", ""]);
    project.call("undo_edit", serde_json::json!({})).unwrap();
    assert_eq!(texts(), ["one", "", "x"]);
}
