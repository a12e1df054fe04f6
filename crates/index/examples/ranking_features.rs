//! Prints what the ranking model sees, for `bench/ranking/fit.py`. Usage: ranking_features TREE < PAIRS.jsonl
//!
//! For each line's `query` it prints a line: the features' names, and for each candidate its path, name, first and last
//! line, whether it is a type, and its features.

use std::error::Error;

use base::deadline::Deadline;
use base::progress::Progress;
use mcp_files_index::search::relevance::corpus::gather;
use mcp_files_index::search::relevance::question::Question;
use mcp_files_index::search::relevance::rank::candidates;
use mcp_files_index::search::scan::Search;
use mcp_files_index::store::{Index, Mode};
use process::parsers::pool::ParserPool;
use serde_json::{Value, json};
use store::fs::folders::Folders;
use store::fs::paths::Resolver;
use store::fs::scope::SearchScope;

fn main() -> Result<(), Box<dyn Error>> {
    let tree = std::env::args().nth(1).ok_or("Name a tree.")?;
    let (resolver, cache) = (Resolver::new(&tree, &[], Folders::from_environment())?, tempfile::tempdir()?);
    let index = Index::new(Mode::Off, ParserPool::new(vec![]), cache.path(), false, true);
    let (deadline, progress) = (Deadline::default(), Progress::default());
    let search = Search::new(&index, SearchScope::new(&resolver, &[])?, &deadline, &progress)?;
    let mut whole = None;
    for line in std::io::stdin().lines() {
        let question =
            Question::new(serde_json::from_str::<Value>(&line?)?["query"].as_str().ok_or("A line has no query.")?);
        // Only a sample of a large tree depends on the question.
        let corpus = whole.take().unwrap_or_else(|| gather(&search, &question));
        let (ranked, features) = candidates(&corpus, &question);
        let rows = ranked.iter().zip(&features).map(|(it, features)| {
            let (path, file) = &corpus.files[it.file];
            let (entry, values) =
                (&file.entries[it.entry], features.iter().map(|(_, value)| *value).collect::<Vec<_>>());
            json!([path.shown(), entry.name, entry.start_line, entry.end_line, entry.kind.is_type(), values])
        });
        let names: Vec<_> = features.iter().take(1).flatten().map(|(name, _)| name).collect();
        println!("{}", json!([names, rows.collect::<Vec<_>>()]));
        whole = Some(corpus).filter(|corpus| corpus.remarks.iter().all(|it| !it.starts_with("Only")));
    }
    Ok(())
}
