//! macOS: osascript for input, screencapture for the screen, and `open` for apps.

use std::path::{Path, PathBuf};
use std::process::Command;

use base::deadline::Deadline;
use base::error::{Error, Result};

use super::action::Action;
use super::backend::{App, Desktop};
use crate::helper;

pub struct MacOs;

fn needs(permission: &str) -> impl Fn(Error) -> Error {
    move |error| error.remark(format!("The client needs {permission} in System Settings, under Privacy & Security."))
}

impl Desktop for MacOs {
    fn perform(&self, action: &Action, deadline: &Deadline) -> Result<()> {
        let action = serde_json::json!(action).to_string();
        let arguments = ["-l", "JavaScript", "-e", include_str!("macos.jxa"), &action];
        helper::run(Command::new("/usr/bin/osascript").args(arguments), "", deadline)
            .map(drop)
            .map_err(needs("Accessibility"))
    }

    fn screenshot(&self, deadline: &Deadline) -> Result<Vec<u8>> {
        let failed = |error| Error::io("save", "the screenshot", &error);
        let folder = tempfile::tempdir().map_err(failed)?;
        let file = folder.path().join("screen.png");
        helper::run(Command::new("/usr/sbin/screencapture").args(["-x", "-m"]).arg(&file), "", deadline)
            .and_then(|_| std::fs::read(file).map_err(failed))
            .map_err(needs("Screen Recording"))
    }
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

pub fn installed(_: &Deadline) -> Result<Vec<App>> {
    let is_app = |path: &Path| path.extension().is_some_and(|extension| extension == "app");
    let tops = [Some("/".into()), Some("/System".into()), std::env::home_dir()];
    let bundles = (tops.into_iter().flatten())
        .flat_map(|top: PathBuf| entries(&top.join("Applications")))
        .flat_map(|path| if is_app(&path) { vec![path] } else { entries(&path) })
        .filter(|path| is_app(path));
    let app = |path: PathBuf| App {
        name: path.file_stem().unwrap_or_default().display().to_string(),
        id: path.display().to_string(),
        description: String::new(),
        location: path.display().to_string(),
    };
    Ok(bundles.map(app).collect())
}

pub fn command(app: &App) -> Result<Command> {
    let mut command = Command::new("/usr/bin/open");
    command.args(["-a", &app.location]);
    Ok(command)
}
