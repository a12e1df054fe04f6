//! Bounds how many servers run at once, counting those that are still starting.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

pub const MAX_SERVERS: usize = 4;

#[derive(Default)]
pub struct Permits(Arc<AtomicUsize>);

/// The right to run one server, given back when it is dropped.
pub struct Permit(Arc<AtomicUsize>);

impl Permits {
    pub fn take(&self) -> Option<Permit> {
        let taken = self
            .0
            .fetch_update(Ordering::Relaxed, Ordering::Relaxed, |count| (count < MAX_SERVERS).then_some(count + 1));
        taken.ok().map(|_| Permit(self.0.clone()))
    }
}

impl Permit {
    /// For a server that is only started to see whether it can be.
    pub fn unbounded() -> Self {
        Self(Arc::new(1.into()))
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::Relaxed);
    }
}
