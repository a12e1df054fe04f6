//! Where a file that was not found may be: models often leave out a folder such as `src`.

use std::path::Path;
use std::time::Duration;

use base::error::{Cause, Error};
use base::text::reply::listed;
use parking_lot::Mutex;
use store::fs::walk::rules::Folder;
use store::fs::walk::{self};

use crate::session::call::Call;

const TIME: Duration = Duration::from_millis(200);

pub fn add_to(error: Error, call: &Call) -> Error {
    let Cause::MissingFile(missing) = &error.cause else { return error };
    let missing = Path::new(missing);
    if missing.file_name().is_none() {
        return error;
    }
    let Ok(top) = call.resolve(".") else { return error };
    let found = Mutex::new(vec![]);
    walk::entries(Folder::named(call.resolver(), top.real()), &call.deadline.within(TIME), |(), path, _| {
        if missing.file_name().zip(path.file_name()).is_some_and(|(wanted, name)| wanted.eq_ignore_ascii_case(name))
            && path.exists()
        {
            found.lock().push((!path.ends_with(missing), call.resolver().show(path)));
        }
    });
    let mut found = found.into_inner();
    found.sort();
    if found.is_empty() {
        error
    } else {
        error.remark(format!("That name is at: {}", listed(found.iter().map(|(_, path)| path), 5)))
    }
}
