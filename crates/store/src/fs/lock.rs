//! An exclusive lock on a file, between servers. The system releases it if a server dies.

use std::fs::{File, TryLockError};
use std::time::Duration;

use base::deadline::Deadline;
use base::error::{Code, Error, Result};

const POLL: Duration = Duration::from_millis(1);

pub struct FileLock(File);

impl FileLock {
    pub fn acquire(file: &File, deadline: &Deadline) -> Result<Self> {
        let file = file.try_clone().map_err(|error| Error::new(Code::Io, format!("Cannot lock a file: {error}")))?;
        // On a file system without locks, going on unlocked is all that is left.
        while matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
            deadline.check()?;
            std::thread::sleep(POLL);
        }
        Ok(Self(file))
    }
}

impl Drop for FileLock {
    /// Closing is not enough: a command that is just being started holds a copy of every descriptor.
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}
