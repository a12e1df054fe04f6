//! Which shell runs a command for which none was named. Models write POSIX, whatever the user's shell is.

use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

use base::deadline::Deadline;
use regex::Regex;

use super::helper;
use super::invocation::{Dialect, name_of};
use super::system::default_shell;

const CHECK_TIME: Duration = Duration::from_secs(3);

/// With these zsh splits and globs `$list`, and leaves `$image:latest`, `2>&1 >file | cat` and `echo '\n'` as bash does.
const POSIX_EXPANSIONS: &str =
    " sh_word_split glob_subst sh_file_expansion ksh_arrays no_multios octal_zeroes bsd_echo typeset_silent";

/// Shells with a syntax of their own, and the arguments with which each checks its stdin without running it.
const SYNTAX_CHECKS: [(&str, &[&str]); 5] = [
    ("fish", &["--no-execute"]),
    ("nu", &["--no-config-file", "--stdin", "-c", "if not ($in | nu-check) { exit 1 }"]),
    ("tcsh", &["-f", "-n", "-s"]),
    ("csh", &["-f", "-n", "-s"]),
    ("elvish", &["-compileonly", "/dev/stdin"]),
];

fn syntax_check(shell: &str) -> Option<&'static [&'static str]> {
    SYNTAX_CHECKS.iter().find(|(name, _)| *name == name_of(shell)).map(|(_, arguments)| *arguments)
}

/// Whether we know how to make it save its folder and variables.
pub fn can_keep_state(shell: &str) -> bool {
    Dialect::of(shell) != Dialect::Posix || syntax_check(shell).is_none() && name_of(shell) != "xonsh"
}

/// The shell, and a remark if it is not the user's own.
pub fn choose(command: &str, needs_state: bool, deadline: &Deadline) -> (String, Option<String>) {
    let own = default_shell();
    let is_rejected = |arguments: &[&str]| {
        helper::run(Command::new(&own).args(arguments), command, &deadline.within(CHECK_TIME)).is_err()
    };
    let why = if needs_state && !can_keep_state(&own) {
        "keeps no session"
    } else if syntax_check(&own).is_some_and(is_rejected) {
        "cannot parse this"
    } else {
        return (own, None);
    };
    let posix = if Path::new("/bin/bash").is_file() { "/bin/bash" } else { "/bin/sh" };
    (posix.to_owned(), Some(format!("{} {why}, so {} ran it.", name_of(&own), name_of(posix))))
}

/// The command, for the user's own `shell`, so that what is written for any POSIX shell does what it says there.
pub fn portable(shell: &str, command: &str) -> String {
    // In zsh `path` is `PATH`, and `status` is read-only. `path=(…)` is zsh's own syntax, and means it.
    static SPECIAL: LazyLock<Regex> = LazyLock::new(|| {
        let name =
            "path|cdpath|fpath|manpath|status|prompt|watch|options|commands|functions|aliases|history|modules|signals";
        let source = format!(
            r"\b(?:for|select|read|local|declare|typeset)(?: +[-\w]+)*? +({name})\b|(?:^|[\s;&|(])({name})=(?:[^(]|$)"
        );
        Regex::new(&source).expect("a valid pattern")
    });
    if name_of(shell) != "zsh" {
        return command.to_owned();
    }
    // The user's own zsh files are written for zsh's own expansions.
    let expansions = if command.contains("zsh") { "" } else { POSIX_EXPANSIONS };
    let options = format!("setopt no_nomatch no_equals no_bad_pattern{expansions};");
    let mut names: Vec<_> =
        SPECIAL.captures_iter(command).filter_map(|it| Some(it.get(1).or(it.get(2))?.as_str())).collect();
    names.sort_unstable();
    names.dedup();
    // Only a function's variable can hide a special one.
    match names.is_empty() {
        true => format!("{options} {command}"),
        false => format!("{options} () {{ local -h {}; {command}\n}}", names.join(" ")),
    }
}

/// For the tool's description.
pub fn description() -> String {
    let own = default_shell();
    let note = match name_of(&own).as_str() {
        "zsh" => " (with POSIX expansions)",
        _ if can_keep_state(&own) => "",
        _ => " (in a session, bash)",
    };
    format!("{} command{note}", name_of(&own))
}
