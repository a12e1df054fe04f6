//! The installed apps. One is started from its own entry, so a name never reaches a command line.

use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use base::deadline::Deadline;
use base::error::{Result, fail};
use base::text::reply::{listed, shorten};

use super::backend::App;
#[cfg(target_os = "linux")]
use super::entries as platform;
#[cfg(target_os = "macos")]
use super::macos as platform;
#[cfg(windows)]
use super::windows as platform;
use crate::spawn::{Lifetime, spawn};

/// An app that cannot start, as for want of a display, has usually said so by then.
const STARTING_TIME: Duration = Duration::from_millis(400);

impl App {
    pub fn mentions(&self, words: &str) -> bool {
        [&self.name, &self.id, &self.description].iter().any(|text| text.to_lowercase().contains(&words.to_lowercase()))
    }

    /// Returns its process, unless that has already handed over to another.
    pub fn launch(&self) -> Result<Option<u32>> {
        let mut command: Command = platform::command(self)?;
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        let mut child = match spawn(&mut command, Lifetime::Detached) {
            Ok(child) => child,
            Err(error) => {
                fail!(Unavailable, "Cannot start {} ({}): {error}", self.name, command.get_program().display())
            }
        };
        let (pid, (ended, end)) = (child.id(), mpsc::channel());
        std::thread::spawn(move || ended.send(child.wait()));
        match end.recv_timeout(STARTING_TIME) {
            // Explorer's status is 1 even when it succeeds.
            Ok(Ok(status)) if !status.success() && !cfg!(windows) => {
                super::current()?;
                fail!(
                    Unavailable,
                    "{} ended at once ({status}). Run {command:?} with execute_command to see why.",
                    self.name
                )
            }
            Ok(_) => Ok(None),
            Err(_) => Ok(Some(pid)),
        }
    }
}

pub fn installed(deadline: &Deadline) -> Result<Vec<App>> {
    let mut apps = platform::installed(deadline)?;
    apps.sort_by_cached_key(|app| (app.name.to_lowercase(), app.id.clone()));
    Ok(apps)
}

/// By id, else by name, else by a part of either, as long as only one fits.
pub fn find(typed: &str, deadline: &Deadline) -> Result<App> {
    let (apps, wanted) = (installed(deadline)?, typed.trim().to_lowercase());
    let tests: [&dyn Fn(&App) -> bool; 3] = [
        &|app| app.id == typed.trim().trim_end_matches(".desktop"),
        &|app| app.name.to_lowercase() == wanted,
        &|app| !wanted.is_empty() && [&app.name, &app.id].iter().any(|text| text.to_lowercase().contains(&wanted)),
    ];
    for test in tests {
        match apps.iter().filter(|app| test(app)).collect::<Vec<_>>().as_slice() {
            [] => {}
            [app] => return Ok((*app).clone()),
            several => {
                let names = listed(several.iter().map(|app| format!("{} ({})", app.name, app.id)), 20);
                fail!(Ambiguous, "Several apps fit '{typed}'. Give the id of one: {names}")
            }
        }
    }
    fail!(NotFound, "No app is named '{}'. list_apps shows those that are installed.", shorten(typed, 100))
}
