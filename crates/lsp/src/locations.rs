//! Asks a server where names are defined, used and implemented.

use std::path::Path;

use base::deadline::Deadline;
use serde::Deserialize;
use serde_json::{Value, json};

use super::positions::{Position, Positions, path_of, uri};
use super::server::{Failure, Server, Site};

pub const DEFINITION: &str = "textDocument/definition";
pub const REFERENCES: &str = "textDocument/references";
pub const IMPLEMENTATION: &str = "textDocument/implementation";

fn sites(answer: &Value) -> Vec<Site> {
    let site = |location: &Value| {
        let range = location.get("targetSelectionRange").unwrap_or(&location["range"]);
        let uri = location.get("targetUri").unwrap_or(&location["uri"]);
        Some(Site { path: path_of(uri.as_str()?)?, position: Position::deserialize(&range["start"]).ok()? })
    };
    answer.as_array().map_or(std::slice::from_ref(answer), Vec::as_slice).iter().filter_map(site).collect()
}

impl Server {
    /// The answer to `method` at each offset. One that the server cannot give is empty, which claims nothing.
    pub fn locate(
        &mut self,
        method: &'static str,
        path: &Path,
        text: &str,
        offsets: &[usize],
        deadline: &Deadline,
    ) -> Result<Vec<Vec<Site>>, Failure> {
        let positions = Positions::new(text);
        let key = |&offset: &usize| (method, Site { path: path.to_owned(), position: positions.position(offset) });
        let keys: Vec<_> = offsets.iter().map(key).collect();
        if self.documents.is_open(path) || keys.iter().any(|key| !self.located.contains_key(key)) {
            self.show(path, text, false);
        }
        let new: Vec<_> = keys.iter().filter(|key| !self.located.contains_key(key)).collect();
        let params = |(_, site): &&(&str, Site)| json!({ "textDocument": { "uri": uri(path) }, "position": site.position, "context": { "includeDeclaration": true } });
        let answers = self.ask_all(method, &new.iter().map(params).collect::<Vec<_>>(), deadline);
        for (key, answer) in new.into_iter().zip(answers) {
            let found = match answer {
                Err(Failure::Refused { .. }) => vec![],
                answer => sites(&answer?),
            };
            self.located.insert(key.clone(), found);
        }
        Ok(keys.iter().map(|key| self.located[key].clone()).collect())
    }
}
