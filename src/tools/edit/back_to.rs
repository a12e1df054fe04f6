//! Which changes `back_to` takes.

use std::collections::HashMap;

use base::error::Result;
use base::text::reply::{counted, listed};
use store::commit::author::Author;
use store::commit::record::Summary;

use crate::session::call::Call;
use crate::tools::change::past::{self, time_in};

/// The ids of changes and undos, newest first, and a remark on the later ones that are left.
pub fn chosen(call: &Call, start: &str) -> Result<(Vec<String>, Option<String>)> {
    let made = call.connection.made.lock().clone();
    // With several checkouts, only the history of one says which of them are later changes there.
    let is_one_checkout = call.connection.checkouts.ever_used().is_empty();
    if let Some(position) = made.iter().position(|id| id == start).filter(|_| is_one_checkout) {
        return Ok((made[position..].iter().rev().cloned().collect(), None));
    }
    let (all, own) = (past::since(call, start)?, call.connection.author);
    let first_author = all.last().filter(|_| time_in(start).is_none()).map(|(first, _)| first.author);
    let mut is_running = HashMap::new();
    let mut is_taken = |change: &Summary| match (change.author, first_author) {
        _ if change.is_unclaimed => change.id == start,
        // At the command line all of them are the user's.
        _ if own == Author::CommandLine || change.author == Some(own) => true,
        (author, Some(first_author)) => author == first_author,
        // A time takes everybody's, except those of another agent that is still at work.
        (Some(Author::Client { process, .. }), None) => {
            !*is_running.entry(process).or_insert_with(|| process::table::has_run_since(process, change.time / 1000))
        }
        (_, None) => true,
    };
    let (taken, mut left): (Vec<_>, Vec<_>) = all.into_iter().partition(|(change, _)| is_taken(change));
    left.retain(|(change, is_undone)| !is_undone && change.undoes.is_none());
    let remark = (!left.is_empty()).then(|| {
        let ids = listed(left.iter().map(|(change, _)| format!("{} ({})", change.id, change.paths)), 5);
        format!("Left {} that others made meanwhile, to undo by id: {ids}", counted(left.len(), "change"))
    });
    Ok((taken.into_iter().map(|(change, _)| change.id).collect(), remark))
}
