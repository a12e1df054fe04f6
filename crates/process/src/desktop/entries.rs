//! Apps on Linux, from their `.desktop` files.

use std::collections::HashSet;
use std::path::Path;
use std::process::Command;

use base::deadline::Deadline;
use base::error::{Result, fail};
use freedesktop_desktop_entry::{DesktopEntry, Iter, default_paths, get_languages_from_env};
use store::fs::read::read_found;

use super::backend::App;

/// Each with the flag that comes before the command.
const TERMINALS: [(&str, &str); 3] = [("xdg-terminal-exec", "--"), ("x-terminal-emulator", "-e"), ("xterm", "-e")];

fn read(file: &Path) -> Option<DesktopEntry> {
    DesktopEntry::from_str(file, &read_found(file)?, Some(&get_languages_from_env())).ok()
}

fn is_installed(program: &str) -> bool {
    which::which(program).is_ok()
}

pub fn installed(_: &Deadline) -> Result<Vec<App>> {
    let (languages, mut seen) = (get_languages_from_env(), HashSet::new());
    let entries = Iter::new(default_paths()).filter_map(|file| read(&file));
    let apps = entries
        // The user's own entry comes first, and replaces or hides the system's.
        .filter(|entry| seen.insert(entry.id().to_owned()))
        .filter(|entry| entry.type_().is_none_or(|kind| kind == "Application") && entry.exec().is_some())
        .filter(|entry| !entry.hidden() && !entry.no_display() && entry.try_exec().is_none_or(is_installed))
        .map(|entry| App {
            name: entry.name(&languages).unwrap_or(entry.id().into()).into_owned(),
            id: entry.id().to_owned(),
            description: entry.comment(&languages).or(entry.generic_name(&languages)).unwrap_or_default().into_owned(),
            location: entry.path.display().to_string(),
        });
    Ok(apps.collect())
}

pub fn command(app: &App) -> Result<Command> {
    let entry = read(Path::new(&app.location));
    // The library's own splitting knows no single quotes, which desktops accept and many entries use.
    let words = entry.as_ref().and_then(|entry| shlex::split(entry.exec()?)).unwrap_or_default();
    let mut words: Vec<_> = words.iter().filter_map(|word| expand(word, app)).collect();
    let Some(entry) = entry.filter(|_| !words.is_empty()) else {
        fail!(Unsupported, "The Exec line of {} cannot be read.", app.location)
    };
    if entry.terminal() {
        let Some((terminal, flag)) = TERMINALS.iter().find(|(terminal, _)| is_installed(terminal)) else {
            fail!(Unavailable, "{} needs a terminal, and none was found. Use execute_command with tty.", app.name)
        };
        words.splice(0..0, [terminal.to_string(), flag.to_string()]);
    }
    let mut command = Command::new(&words[0]);
    let folder = entry.path().filter(|folder| !folder.is_empty()).map(Into::into).or_else(std::env::home_dir);
    command.args(&words[1..]).current_dir(folder.unwrap_or_else(|| "/".into()));
    Ok(command)
}

/// With no file to open, a word that is only a field code goes.
fn expand(word: &str, app: &App) -> Option<String> {
    match word {
        "%c" => return Some(app.name.clone()),
        "%k" => return Some(app.location.clone()),
        _ => {}
    }
    let without_codes = |part: &str| {
        let mut pieces = part.split('%');
        let first = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(first, |text, piece| match piece.strip_prefix(|code| "fFuUickdDnNvm".contains(code)) {
            Some(rest) => text + rest,
            None => text + "%" + piece,
        })
    };
    let expanded = word.split("%%").map(without_codes).collect::<Vec<_>>().join("%");
    (word.is_empty() || !expanded.is_empty()).then_some(expanded)
}
