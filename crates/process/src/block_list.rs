//! The commands that are refused. It guards against accidents, and is no sandbox.

use base::deadline::Deadline;
use base::error::{Result, fail};
use store::fs::config::Config;
use syntax::parser::Parser;
use syntax::shell::{self, Words};

const KEY: &str = "blockedCommands";
const DEFAULTS: &str =
    "sudo su doas pkexec runas mkfs mkswap wipefs fdisk sfdisk parted diskpart format dd shutdown reboot
    halt poweroff passwd visudo useradd userdel usermod";

pub struct BlockList<'a> {
    pub config: &'a Config,
    /// Given as `--block`, and so beyond a tool's reach.
    pub fixed: &'a [String],
}

/// An entry as it is stored: the program's bare name, then any arguments.
fn normalise(entry: &str) -> String {
    let mut words = entry.split_whitespace();
    words.next().map(shell::program_name).into_iter().chain(words.map(str::to_owned)).collect::<Vec<_>>().join(" ")
}

/// `mkfs` also blocks `mkfs.ext4`. An entry's arguments must all be there, in order: `git push` blocks
/// `git -C a push`.
fn blocks(entry: &str, command: &Words) -> bool {
    let (mut wanted, mut words) = (entry.split(' '), command.iter());
    let is_program = wanted
        .next()
        .zip(words.next())
        .is_some_and(|(name, program)| program == name || name == "mkfs" && program.starts_with("mkfs."));
    is_program && wanted.all(|argument| words.any(|word| word == argument))
}

impl BlockList<'_> {
    fn stored(&self, settings: &serde_json::Value) -> Result<Vec<String>> {
        match settings.get(KEY).map(|list| serde_json::from_value::<Vec<String>>(list.clone())) {
            None => Ok(DEFAULTS.split_whitespace().map(str::to_owned).collect()),
            Some(Ok(list)) => Ok(list.iter().map(|entry| normalise(entry)).collect()),
            Some(Err(_)) => fail!(Io, "{KEY} in {} must be a list of strings.", self.config.file().display()),
        }
    }

    pub fn entries(&self) -> Result<Vec<String>> {
        let mut entries = self.stored(&self.config.read()?)?;
        entries.extend(self.fixed.iter().map(|entry| normalise(entry)));
        entries.sort();
        entries.dedup();
        Ok(entries)
    }

    fn is_fixed(&self, entry: &str) -> bool {
        self.fixed.iter().any(|fixed| normalise(fixed) == entry)
    }

    pub fn check(&self, line: &str, is_posix: bool, parser: Parser) -> Result<()> {
        let entries = self.entries()?;
        let commands = parser.commands(line, is_posix).unwrap_or_else(|_| shell::plain_commands(line));
        parser.deadline.check()?;
        if let Some(entry) = entries.iter().find(|entry| commands.iter().any(|command| blocks(entry, command))) {
            let way_out = if self.is_fixed(entry) {
                "It was blocked with --block, which no tool can lift."
            } else {
                "Ask the user before lifting that with unblock_command."
            };
            fail!(Blocked, "'{entry}' is on the block list, so nothing was run. {way_out}");
        }
        Ok(())
    }

    /// Returns whether that changed the list.
    pub fn set(&self, entry: &str, is_blocked: bool, deadline: &Deadline) -> Result<bool> {
        let entry = normalise(entry);
        if entry.is_empty() {
            fail!(
                InvalidArgument,
                "command is empty. Give a program's name, such as rm, or a name and arguments, such as git push."
            );
        }
        if !is_blocked && self.is_fixed(&entry) {
            fail!(PermissionDenied, "'{entry}' was blocked with --block, which no tool can lift.");
        }
        self.config.update(deadline, |settings| {
            let mut list = self.stored(settings)?;
            let changes = list.contains(&entry) != is_blocked;
            list.retain(|listed| *listed != entry || is_blocked);
            list.extend((changes && is_blocked).then(|| entry.clone()));
            settings[KEY] = list.into();
            Ok(changes)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::parsers::pool::ParserPool;

    fn is_blocked(entry: &str, line: &str, is_posix: bool) -> bool {
        let parser = Parser { runner: &ParserPool::new(vec![]), deadline: &Deadline::default() };
        parser.commands(line, is_posix).unwrap().iter().any(|command| blocks(entry, command))
    }

    #[test]
    fn every_command_in_the_line_is_seen() {
        let lines = [
            "dd",
            "a | /bin/dd",
            "a && (b; dd) &",
            "echo \"$(dd)\"",
            "echo `dd`",
            "cat <(dd)",
            "A=1 env -u B C='x y' dd",
            "'d'\"d\"",
            "\\dd",
            "if a; then dd; fi",
            "f() { dd; }",
            "sh -c 'a; dd'",
            "bash -lc \"sh -c \\\"dd\\\"\"",
            "eval 'dd if=a'",
            "timeout -s KILL 5 nice -n 1 dd",
            "a | xargs -n 1 dd",
            "find . -exec dd {} \\;",
            "bash <<E\ndd\nE\n",
            "sh <<< dd",
            "cat <<E\n$(dd)\nE\n",
            "watch 'a | dd'",
            "a\ndd",
            "time dd",
            "! dd",
            "command dd",
            "for a (b) { dd }",
        ];
        lines.iter().for_each(|line| assert!(is_blocked("dd", line, true), "{line}"));
        assert!(is_blocked("mkfs", "mkfs.ext4 a", true) && is_blocked("git push", "git -C a push origin", true));
        for line in [r"a & C:\Windows\System32\Shutdown.exe /s", "if ($a) { shutdown }", "cmd /c \"a && shutdown\""] {
            assert!(is_blocked("shutdown", line, false), "{line}");
        }
    }

    #[test]
    fn commands_are_seen_in_powershell_and_cmd() {
        let blocked = [
            "$x = dd",
            "$x=dd a",
            "[string]$env:X += dd",
            "return dd",
            ". dd",
            "& 'dd'",
            "foreach ($a in dd) {}",
            "echo \"a $(dd)\"",
            "d`d",
            "Start-Process -FilePath dd",
            "@dd",
            "@ dd",
            "d^d",
            "if exist a dd",
            "@IF NOT DEFINED a @dd",
            "if /i \"%a%\"==\"b\" dd",
            "if \"%a%\" == \"\" dd",
            "if 1 lss 2 if errorlevel 1 dd",
            "if a==b (a) else dd",
            "for %a in (b) do dd",
            ">nul dd",
            "2> nul dd",
            "start \"\" /b dd",
            "start \"title\" dd",
            "echo it's & dd & echo it's",
            "dd \"a",
        ];
        blocked.iter().for_each(|line| assert!(is_blocked("dd", line, false), "{line}"));
        let allowed = [
            "$x = 'dd'",
            "$x=\"dd\"",
            "if exist dd echo a",
            "if a==dd echo dd",
            "echo a ^& dd",
            "set a=dd",
            "echo '$(dd)'",
            "a > dd",
        ];
        allowed.iter().for_each(|line| assert!(!is_blocked("dd", line, false), "{line}"));
    }

    #[test]
    fn a_line_that_the_grammar_fails_on_is_still_checked() {
        for line in ["a; /bin/dd", "a | nice -n 1 env A=1 dd", "if a; then dd; fi"] {
            assert!(shell::plain_commands(line).iter().any(|command| blocks("dd", command)), "{line}");
        }
    }

    #[test]
    fn a_blocked_word_in_an_argument_is_not_a_command() {
        let lines = [
            "echo dd",
            "echo 'a; dd'",
            "echo '$(dd)'",
            "a # ; dd",
            "cat <<E\ndd\nE\n",
            "command -v dd",
            "env A=dd grep dd",
            "ls > dd",
            "ddrescue",
            "sh script.sh dd",
            "find . -name dd",
            "git commit -m \"run dd\"",
            "dd=1",
            "case $a in dd) b;; esac",
        ];
        lines.iter().for_each(|line| assert!(!is_blocked("dd", line, true), "{line}"));
        assert!(
            !is_blocked("git push", "git commit -m 'push it'", true)
                && !is_blocked("shutdown", "echo \"a & shutdown\"", false)
        );
    }
}
