//! The commands that a shell line would run, seen through pipes, substitutions and wrappers.

use tree_sitter::Node;

use super::languages::shell::RULES;
use super::plain_shell::split_plainly;
use super::tree::{self, children};

/// `sh -c "sh -c …"` and `env env …` are followed this far.
const MAX_DEPTH: usize = 12;
pub const SHELLS: [&str; 10] = ["sh", "bash", "zsh", "dash", "ksh", "ash", "fish", "pwsh", "powershell", "cmd"];

/// A program that runs another: its name, its options that take a value, and the operands before the command.
const WRAPPERS: [(&str, &str, usize); 25] = [
    ("env", "-u -C --unset --chdir", 0),
    ("command", "", 0),
    ("builtin", "", 0),
    ("exec", "-a", 0),
    ("nohup", "", 0),
    ("coproc", "", 0),
    ("time", "-f -o", 0),
    ("nice", "-n", 0),
    ("ionice", "-c -n", 0),
    ("setsid", "", 0),
    ("stdbuf", "-i -o -e", 0),
    ("busybox", "", 0),
    ("timeout", "-s -k --signal --kill-after", 1),
    ("chroot", "", 1),
    ("taskset", "", 1),
    ("flock", "-w -E", 1),
    ("caffeinate", "-t -w", 0),
    ("xargs", "-n -I -P -d -L -s -a -E", 0),
    ("sudo", "-u -g -h -p -C -D", 0),
    ("doas", "-u", 0),
    ("strace", "-e -o -p -s", 0),
    ("watch", "-n", 0),
    ("call", "", 0),
    ("start-process", "", 0),
    ("saps", "", 0),
];

/// A command's words, with quotes removed and the program as a bare lower-case name.
pub type Words = Vec<String>;

pub fn program_name(word: &str) -> String {
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word).to_lowercase();
    [".exe", ".com", ".cmd", ".bat"].iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(&name).to_owned()
}

pub(super) fn commands(line: &str, is_posix: bool) -> Vec<Words> {
    let mut reader = Reader { found: vec![] };
    reader.line(line, is_posix, 0);
    reader.found
}

/// The commands of a line that the grammar failed on, by separators and quotes alone.
pub fn plain_commands(line: &str) -> Vec<Words> {
    let mut commands = split_plainly(line);
    commands.retain(|words| !words.is_empty());
    commands.iter_mut().for_each(|words| words[0] = program_name(&words[0]));
    let mut inner = commands.clone();
    for _ in 0..MAX_DEPTH {
        inner = inner.iter().map(|words| wrapped(&words[0], &words[1..]).to_vec()).collect();
        inner.retain(|words| !words.is_empty());
        inner.iter_mut().for_each(|words| words[0] = program_name(&words[0]));
        commands.extend(inner.iter().cloned());
    }
    commands
}

struct Reader {
    found: Vec<Words>,
}

impl Reader {
    fn line(&mut self, line: &str, is_posix: bool, depth: usize) {
        if !is_posix {
            return split_plainly(line).into_iter().for_each(|words| self.command(words, depth));
        }
        let Some(tree) = tree::parse(RULES.grammar, line.as_bytes()).filter(|_| depth < MAX_DEPTH) else {
            return;
        };
        let text = |node: Node| line.get(node.byte_range()).unwrap_or("");
        tree::walk(tree.root_node(), |node, ancestors, is_entering| {
            if is_entering && node.kind() == "command" {
                let parts = node.child_by_field_name("name").into_iter().chain(tree::fields(node, "argument"));
                let words: Words = parts.map(|part| unquote(text(part))).collect();
                if words.first().is_some_and(|name| SHELLS.contains(&program_name(name).as_str())) {
                    // A script given on stdin, by `<<` or `<<<`.
                    let statement = ancestors.last().filter(|outer| outer.kind() == "redirected_statement");
                    for redirect in children(node).chain(statement.into_iter().flat_map(|outer| children(*outer))) {
                        match redirect.kind() {
                            "herestring_redirect" => {
                                children(redirect).for_each(|script| self.line(&unquote(text(script)), true, depth + 1))
                            }
                            "heredoc_redirect" => tree::child(redirect, "heredoc_body")
                                .into_iter()
                                .for_each(|script| self.line(text(script), true, depth + 1)),
                            _ => {}
                        }
                    }
                }
                self.command(words, depth);
            } else if is_entering && node.is_error() && !ancestors.iter().any(Node::is_error) {
                // zsh and fish have syntax that bash lacks.
                self.line(text(node), false, depth + 1);
            }
            true
        });
    }

    fn command(&mut self, mut words: Words, depth: usize) {
        let Some(first) = words.first_mut().filter(|_| depth < MAX_DEPTH) else { return };
        *first = program_name(first);
        let (program, rest) = (words[0].as_str(), &words[1..]);
        let after =
            |is_flag: &dyn Fn(&str) -> bool| rest.iter().position(|word| is_flag(word)).map(|at| &rest[at + 1..]);
        let script = after(&|word| {
            word.starts_with('-') && !word.starts_with("--") && word.contains('c') || word == "--command"
        });
        match program {
            "eval" | "invoke-expression" | "iex" => self.line(&rest.join(" "), program == "eval", depth + 1),
            "cmd" | "pwsh" | "powershell" => {
                let script = after(&|word| ["/c", "/k", "-c", "-command"].contains(&word.to_lowercase().as_str()));
                self.line(&script.unwrap_or_default().join(" "), false, depth + 1);
            }
            "find" => {
                for tail in rest.split(|word| matches!(word.as_str(), "-exec" | "-execdir" | "-ok" | "-okdir")).skip(1)
                {
                    self.command(tail.to_vec(), depth + 1);
                }
            }
            // cmd's `start "title" /b program`. In PowerShell it is Start-Process.
            "start" => {
                let is_preamble = |word: &&String| word.is_empty() || word.starts_with(['/', '-']);
                let operands: Words = rest.iter().skip_while(is_preamble).cloned().collect();
                let after_title = operands.iter().skip(1).skip_while(is_preamble).cloned().collect();
                self.command(operands, depth + 1);
                self.command(after_title, depth + 1);
            }
            "command" if rest.first().is_some_and(|flag| flag == "-v" || flag == "-V") => {}
            _ if SHELLS.contains(&program) || program == "su" => {
                script
                    .and_then(|words| words.iter().find(|word| !word.starts_with('-')))
                    .into_iter()
                    .for_each(|script| self.line(script, true, depth + 1));
            }
            _ => match wrapped(program, rest) {
                // As in `watch 'a | b'`, `env -S 'a b'` or `flock file -c 'a b'`.
                [script] if script.contains(' ') && matches!(program, "watch" | "env" | "flock") => {
                    self.line(script, true, depth + 1)
                }
                inner => self.command(inner.to_vec(), depth + 1),
            },
        }
        self.found.push(words);
    }
}

/// The command that a wrapper runs; nothing if `program` is none.
fn wrapped<'a>(program: &str, mut rest: &'a [String]) -> &'a [String] {
    let Some(&(_, valued, mut operands)) = WRAPPERS.iter().find(|(name, ..)| *name == program) else { return &[] };
    while let [word, others @ ..] = rest {
        rest = match word.as_str() {
            option if valued.split_whitespace().any(|known| known == option) => others.get(1..).unwrap_or_default(),
            word if word.starts_with('-') || word.split(' ').next().is_some_and(|first| first.contains('=')) => others,
            _ if operands > 0 => {
                operands -= 1;
                others
            }
            _ => break,
        };
    }
    rest
}

fn unquote(word: &str) -> String {
    let (mut plain, mut quote) = (String::new(), None);
    let mut characters =
        word.strip_prefix('$').filter(|rest| rest.starts_with(['\'', '"'])).unwrap_or(word).chars().peekable();
    while let Some(character) = characters.next() {
        match (quote, character) {
            (None, '\'' | '"') => quote = Some(character),
            (Some(open), _) if open == character => quote = None,
            (None, '\\') => plain.extend(characters.next().filter(|&next| next != '\n')),
            (Some('"'), '\\') => plain.push(characters.next_if(|next| "\"\\$`".contains(*next)).unwrap_or('\\')),
            _ => plain.push(character),
        }
    }
    plain
}
