//! How each kind of shell is given a command, so that it reads the text once and as it was sent.

use std::ffi::OsString;
use std::process::Command;

use base::error::{Result, fail};

pub const STATE_VARIABLE: &str = "MCP_FILES_STATE";
pub const CMD_SAVER_VARIABLE: &str = "MCP_FILES_SAVE";
const COMMAND_VARIABLE: &str = "MCP_FILES_COMMAND";
/// Windows allows a variable 32,767 characters.
const PART_BYTES: usize = 30_000;
const MAX_CMD_CHARACTERS: usize = 8100;

/// As `zsh` or `pwsh`.
pub fn name_of(shell: &str) -> String {
    shell.rsplit(['/', '\\']).next().unwrap_or(shell).to_ascii_lowercase().trim_end_matches(".exe").to_owned()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Posix,
    Cmd,
    PowerShell,
}

impl Dialect {
    pub fn of(shell: &str) -> Self {
        match name_of(shell).as_str() {
            "cmd" => Self::Cmd,
            "powershell" | "pwsh" => Self::PowerShell,
            _ => Self::Posix,
        }
    }
}

/// A line that runs a program with exactly these arguments, in PowerShell or a POSIX shell.
pub fn quoted_line(words: &[&str], dialect: Dialect) -> String {
    let quote = |word: &&str| match dialect {
        _ if !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric()) => (*word).to_owned(),
        // PowerShell takes curly quotes for quotes too.
        Dialect::PowerShell => {
            let doubled = word.chars().flat_map(|it| std::iter::repeat_n(it, if "'‘’‚‛".contains(it) { 2 } else { 1 }));
            format!("'{}'", doubled.collect::<String>())
        }
        _ => format!("'{}'", word.replace('\'', r"'\''")),
    };
    let call = if dialect == Dialect::PowerShell { "& " } else { "" };
    format!("{call}{}", words.iter().map(quote).collect::<Vec<_>>().join(" "))
}

pub struct Invocation {
    pub arguments: Vec<String>,
    pub variables: Vec<(OsString, OsString)>,
}

impl Invocation {
    /// With `saves_state`, the shell writes its folder and variables to the file in `STATE_VARIABLE` as it ends.
    pub fn new(shell: &str, command: &str, is_terminal: bool, saves_state: bool) -> Result<Self> {
        let plain = |arguments: &[&str]| Self {
            arguments: arguments.iter().map(|it| (*it).to_owned()).collect(),
            variables: vec![],
        };
        Ok(match Dialect::of(shell) {
            // On the command's own first line, so that its errors keep their line numbers.
            Dialect::Posix if saves_state => {
                // Before macOS 13, `env` lacks `-0`.
                let list = r#"/usr/bin/env -0 || /usr/bin/perl -e "print qq(\$_=\$ENV{\$_}\0) for keys %ENV""#;
                let save = format!(r#"{{ printf "%s\0" "$PWD"; {list}; }} 2>/dev/null >|"${STATE_VARIABLE}""#);
                plain(&["-c", &format!("trap '{save}' EXIT; {command}")])
            }
            Dialect::Posix => plain(&["-c", command]),
            Dialect::PowerShell if is_terminal => Self::powershell(command),
            // A prompt then fails and says why, instead of taking an empty answer.
            Dialect::PowerShell => {
                let mut invocation = Self::powershell(command);
                invocation.arguments.insert(0, "-NonInteractive".to_owned());
                invocation
            }
            Dialect::Cmd => {
                let command = command.trim();
                if command.contains('\n') || command.chars().count() > MAX_CMD_CHARACTERS {
                    fail!(
                        InvalidArgument,
                        "cmd runs one line of at most {MAX_CMD_CHARACTERS} characters. Join lines with &, or write a script."
                    );
                }
                let save = if saves_state { format!("&call \"%{CMD_SAVER_VARIABLE}%\"") } else { String::new() };
                let quoted = format!("\"{command}{save}\"");
                if !is_terminal {
                    return Ok(plain(&["/d", "/s", "/c", &quoted]));
                }
                // portable-pty escapes quotes in a way that cmd does not know. So an outer cmd hands the line to an
                // inner one by delayed expansion, which comes after it has looked for redirections.
                let line = format!("!{COMMAND_VARIABLE}!");
                // A bare `cmd` could be the working folder's own `cmd.js`.
                let outer = plain(&["/d", "/v:on", "/c", "%ComSpec%", "/d", "/s", "/c", &line]);
                Self { variables: vec![(COMMAND_VARIABLE.into(), quoted.into())], ..outer }
            }
        })
    }

    /// The script travels in variables: a command line is too short for some, antivirus software kills an encoded
    /// one, and a policy may forbid script files.
    pub fn powershell(script: &str) -> Self {
        let statements = include_str!("wrapper.ps1").lines().map(str::trim).filter(|line| !line.starts_with('#'));
        let wrapper = statements.collect::<Vec<_>>().join(" ");
        let (mut variables, mut rest) = (vec![], script);
        while !rest.is_empty() {
            let part;
            (part, rest) = rest.split_at(rest.floor_char_boundary(PART_BYTES));
            variables.push((format!("{COMMAND_VARIABLE}_{:04}", variables.len()).into(), part.into()));
        }
        // Windows' default policy refuses npm.ps1 and Activate.ps1. This lasts for one process, and Group Policy overrules it.
        let is_policy_set = std::env::var_os("PSExecutionPolicyPreference").is_some();
        let policy = ["-ExecutionPolicy", "RemoteSigned"].into_iter().filter(|_| cfg!(windows) && !is_policy_set);
        let arguments = ["-NoLogo", "-NoProfile"].into_iter().chain(policy).chain(["-Command", &wrapper]);
        Self { arguments: arguments.map(str::to_owned).collect(), variables }
    }

    pub fn add_to(self, command: &mut Command) -> &mut Command {
        command.args(self.arguments).envs(self.variables)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_shell_gets_the_command_untouched() {
        let command = r#"echo "a & b" 'é' $x %y%"#;
        let of = |shell| Invocation::new(shell, command, false, false).unwrap();
        assert_eq!(of("/bin/zsh").arguments, ["-c", command]);
        assert_eq!(of(r"C:\Windows\System32\CMD.EXE").arguments, ["/d", "/s", "/c", &format!("\"{command}\"")]);
        assert_eq!(of("pwsh").variables[0].1, command);
        assert!(!of("pwsh").arguments.concat().contains(['"', '\n']));
    }
}
