//! The keys that the server itself was given. No reply shows one, from whichever file or command it comes.

use base::text::secrets::HIDDEN;
use serde_json::Value;
use store::fs::config::Config;

/// Each with its name under `assist` in the config, if it has one.
const KEYS: [(&str, &str); 3] =
    [("MCP_FILES_TOKEN", ""), ("MCP_FILES_MODEL_KEY", "modelKey"), ("MCP_FILES_SEARCH_KEY", "searchKey")];
/// Local servers take any key, and hiding one such as `ollama` everywhere would garble the user's code.
const MIN_UNIQUE_BYTES: usize = 12;

/// Each text to hide, with what stands in its place.
pub struct OwnKeys(Vec<(String, String)>);

impl OwnKeys {
    pub fn new(config: &Config) -> Self {
        let (settings, mut replacements) = (config.read().unwrap_or_default(), vec![]);
        for (variable, setting) in KEYS {
            let values = [std::env::var(variable).ok(), settings["assist"][setting].as_str().map(str::to_owned)];
            for value in values.iter().flatten().map(|value| value.trim()).filter(|value| !value.is_empty()) {
                let heads = match value.len() < MIN_UNIQUE_BYTES {
                    true => vec![format!("{variable}="), format!("{setting}\":\""), format!("{setting}\": \"")],
                    false => vec![String::new()],
                };
                let is_named = |head: &&String| !head.starts_with('"');
                let replace = |head: &String| (format!("{head}{value}"), format!("{head}{HIDDEN}"));
                replacements.extend(heads.iter().filter(is_named).map(replace));
            }
        }
        Self(replacements)
    }

    pub fn hide(&self, text: String) -> String {
        self.0.iter().fold(text, |text, (key, hidden)| text.replace(key, hidden))
    }

    pub fn hide_in(&self, data: &mut Value) {
        match data {
            _ if self.0.is_empty() => {}
            Value::String(text) => *text = self.hide(std::mem::take(text)),
            Value::Array(items) => items.iter_mut().for_each(|item| self.hide_in(item)),
            Value::Object(members) => members.values_mut().for_each(|member| self.hide_in(member)),
            _ => {}
        }
    }
}
