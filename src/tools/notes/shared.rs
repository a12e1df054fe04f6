//! What the note tools share.

use base::error::{Result, fail};
use store::fs::paths::Resolved;
use store::notes::notebook::Notebook;

use crate::session::call::Call;

const MAX_TITLE_BYTES: usize = 2000;

pub fn folder(call: &Call) -> Result<Resolved> {
    let typed = call.workspace().options.notes_dir.as_deref().unwrap_or("notes");
    call.resolve(typed).map_err(|error| error.remark("That is the notes folder, which --notes-dir sets."))
}

pub fn notebook(call: &Call) -> Result<Notebook<'_>> {
    Notebook::open(call.resolver(), folder(call)?)
}

pub fn check_title(title: &str) -> Result<()> {
    if title.trim().is_empty() || title.len() > MAX_TITLE_BYTES {
        fail!(InvalidArgument, "A title must not be blank, or longer than {MAX_TITLE_BYTES} bytes.");
    }
    Ok(())
}
