//! What a terminal sends for typed text and named keys.

use base::error::{Result, fail};
use base::text::lines::{indentation, is_blank};
use syntax::language::Language;
use syntax::parser::Parser;

use super::output::Terminal;

const NAMED: [(&str, &str); 22] = [
    ("enter", "\r"),
    ("return", "\r"),
    ("tab", "\t"),
    ("shift-tab", "\x1b[Z"),
    ("space", " "),
    ("escape", "\x1b"),
    ("esc", "\x1b"),
    ("backspace", "\x7f"),
    ("delete", "\x1b[3~"),
    ("insert", "\x1b[2~"),
    ("pageup", "\x1b[5~"),
    ("page-up", "\x1b[5~"),
    ("pagedown", "\x1b[6~"),
    ("page-down", "\x1b[6~"),
    ("f5", "\x1b[15~"),
    ("f6", "\x1b[17~"),
    ("f7", "\x1b[18~"),
    ("f8", "\x1b[19~"),
    ("f9", "\x1b[20~"),
    ("f10", "\x1b[21~"),
    ("f11", "\x1b[23~"),
    ("f12", "\x1b[24~"),
];
const CURSOR_KEYS: [(&str, char); 6] =
    [("up", 'A'), ("down", 'B'), ("right", 'C'), ("left", 'D'), ("home", 'H'), ("end", 'F')];

pub fn key(name: &str, terminal: Option<&Terminal>) -> Result<String> {
    if name.chars().count() == 1 {
        return Ok(name.to_owned());
    }
    let lower = name.to_ascii_lowercase().replace(['+', '_'], "-").replace("control-", "ctrl-");
    if let Some((_, sequence)) = NAMED.iter().find(|(known, _)| *known == lower) {
        return Ok((*sequence).to_owned());
    }
    if let Some((_, letter)) = CURSOR_KEYS.iter().find(|(known, _)| *known == lower) {
        return Ok(format!(
            "\x1b{}{letter}",
            if terminal.is_some_and(Terminal::wants_application_arrows) { 'O' } else { '[' }
        ));
    }
    Ok(match lower.as_bytes() {
        [b'f', number @ b'1'..=b'4'] => format!("\x1bO{}", char::from(b'P' + number - b'1')),
        [b'c', b't', b'r', b'l', b'-', letter] | [b'^', letter] if matches!(letter, b'a'..=b'z' | b'['..=b'^') => {
            char::from(letter & 0x1f).to_string()
        }
        [b'a', b'l', b't', b'-', letter] => format!("\x1b{}", char::from(*letter)),
        _ => fail!(
            InvalidArgument,
            "Unknown key '{name}'. Use one character, ctrl-X, alt-X, f1 to f12, enter, tab, shift-tab, space, escape, backspace, delete, up, down, left, right, home, end, pageup or pagedown. Text goes in input."
        ),
    })
}

/// `text` as typed at `prompt`, without the final Enter.
pub fn text(text: &str, prompt: &str, terminal: Option<&Terminal>, parser: Parser) -> String {
    let text = text.replace("\r\n", "\n");
    let text = text.strip_suffix('\n').unwrap_or(&text);
    if !text.contains(['\n', '\t']) {
        return text.to_owned();
    }
    let is_python = prompt.trim_end() == ">>>";
    let closing =
        if is_python && text.rsplit('\n').next().is_some_and(|last| !indentation(last).is_empty()) { "\r" } else { "" };
    match terminal.is_some_and(Terminal::wants_bracketed_paste) {
        true => format!("\x1b[200~{}\x1b[201~{closing}", text.replace("\x1b[201~", "").replace('\n', "\r")),
        false if is_python => for_python_prompt(text, parser),
        false => text.replace('\n', "\r"),
    }
}

/// Python's classic prompt ends a block at a blank line, and at nothing else.
fn for_python_prompt(text: &str, parser: Parser) -> String {
    let outline = parser.outline(Language::Python, text).unwrap_or_default();
    let (mut typed, mut offset, mut in_block, mut brackets) = (Vec::<String>::new(), 0, false, 0);
    for line in text.split('\n') {
        let is_continuation = brackets > 0 || offset > 0 && outline.literals.contains(offset - 1);
        for (_, byte) in line.bytes().enumerate().filter(|(at, _)| outline.is_code(offset + at)) {
            brackets += i32::from(b"([{".contains(&byte)) - i32::from(b")]}".contains(&byte));
        }
        offset += line.len() + 1;
        if is_continuation {
            typed.push(line.to_owned());
        } else if !is_blank(line) {
            let indent = indentation(line);
            let goes_on = ["else", "elif ", "except", "finally", "#"].iter().any(|word| line.starts_with(word));
            if in_block && indent.is_empty() && !goes_on {
                typed.push(String::new());
            }
            in_block = !indent.is_empty() || in_block && goes_on;
            // A tab would ask for completion.
            typed.push(indent.replace('\t', "    ") + &line[indent.len()..]);
        }
    }
    typed.extend(in_block.then(String::new));
    typed.join("\r")
}
