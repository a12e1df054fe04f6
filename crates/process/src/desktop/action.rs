//! One step at the keyboard or pointer, in terms that every system shares.

use base::error::{Result, fail};
use serde::Serialize;

/// The names that X11 and Wayland use, each with the others that it answers to.
const KEYS: &[(&str, &[&str])] = &[
    ("Return", &["enter"]),
    ("Tab", &[]),
    ("Escape", &["esc"]),
    ("space", &[]),
    ("BackSpace", &[]),
    ("Delete", &["del"]),
    ("Insert", &[]),
    ("Home", &[]),
    ("End", &[]),
    ("Page_Up", &["pageup"]),
    ("Page_Down", &["pagedown"]),
    ("Up", &[]),
    ("Down", &[]),
    ("Left", &[]),
    ("Right", &[]),
    ("plus", &["+"]),
    ("minus", &["-"]),
    ("equal", &["="]),
    ("comma", &[","]),
    ("period", &["."]),
    ("slash", &["/"]),
    ("backslash", &["\\"]),
    ("semicolon", &[";"]),
    ("apostrophe", &["'"]),
    ("grave", &["`"]),
    ("bracketleft", &["["]),
    ("bracketright", &["]"]),
    ("Super_L", &["super", "win", "cmd"]),
];

#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct Chord {
    /// Of `ctrl`, `alt`, `shift` and `super`.
    pub modifiers: Vec<&'static str>,
    pub key: String,
}

#[derive(Clone, Copy, Debug, Default, Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Button {
    #[default]
    Left = 1,
    Middle,
    Right,
}

#[derive(Debug, Serialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Action {
    Type {
        text: String,
    },
    Key(Chord),
    Move {
        x: i64,
        y: i64,
    },
    Click {
        button: Button,
        count: usize,
    },
    /// Negative is up.
    Scroll {
        steps: i64,
    },
    Focus {
        window: String,
    },
}

impl Chord {
    /// Such as `enter`, `ctrl+shift+t` or `ctrl-c`.
    pub fn parse(typed: &str) -> Result<Self> {
        let lower = typed.trim().to_lowercase();
        let (mut modifiers, mut rest) = (vec![], lower.as_str());
        while let Some((word, after)) = rest.split_once(['+', '-']).filter(|(word, _)| !word.is_empty()) {
            modifiers.push(match word.trim() {
                "ctrl" | "control" => "ctrl",
                "alt" | "option" => "alt",
                "shift" => "shift",
                "super" | "cmd" | "command" | "win" | "meta" => "super",
                _ => break,
            });
            rest = after.trim();
        }
        let named = KEYS.iter().find(|(name, others)| name.eq_ignore_ascii_case(rest) || others.contains(&rest));
        let key = match (named, rest.as_bytes()) {
            (Some((name, _)), _) => (*name).to_owned(),
            (_, [character]) if character.is_ascii_alphanumeric() => rest.to_owned(),
            _ if (1..=12).any(|number| rest == format!("f{number}")) => rest.to_uppercase(),
            _ => {
                let names: Vec<_> = KEYS.iter().map(|(name, others)| *others.first().unwrap_or(name)).collect();
                let names = names.join(" ").to_lowercase();
                fail!(
                    InvalidArgument,
                    "Unknown key '{typed}'. Use a letter, a digit, f1 to f12, or one of: {names}. Put ctrl+, alt+, \
                    shift+ or super+ before it. For text, use the action type."
                )
            }
        };
        Ok(Self { modifiers, key })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chords_are_read_in_any_usual_spelling() {
        let spelled = |typed| Chord::parse(typed).map(|chord| format!("{:?} {}", chord.modifiers, chord.key)).ok();
        assert_eq!(spelled("Ctrl+Shift+T").unwrap(), r#"["ctrl", "shift"] t"#);
        assert_eq!(spelled("cmd--").unwrap(), r#"["super"] minus"#);
        assert_eq!(spelled("ctrl + +").unwrap(), r#"["ctrl"] plus"#);
        assert_eq!(spelled("ENTER").unwrap(), "[] Return");
        assert_eq!(spelled("f11").unwrap(), "[] F11");
        assert_eq!(["exec", "ctrl+", "", "a+b", "--help", "f13"].map(spelled), [const { None }; 6]);
    }
}
