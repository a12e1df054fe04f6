//! When a call must stop: the client cancelled it, or its time is up.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::error::{Error, Result, fail};

/// Clients give up at 60 s, and a reply still has to be put together after the work stops.
pub const CALL_TIME: Duration = Duration::from_secs(47);

#[derive(Clone, Debug, Default)]
pub struct Deadline {
    cancelled: Arc<AtomicBool>,
    end: Option<Instant>,
}

impl Deadline {
    /// One that also ends after `time`, and shares this one's cancellation.
    pub fn within(&self, time: Duration) -> Self {
        let end = [self.end, Instant::now().checked_add(time)].into_iter().flatten().min();
        Self { cancelled: self.cancelled.clone(), end }
    }

    /// One that ends after this fraction of the time that is left.
    pub fn share(&self, fraction: f32) -> Self {
        self.end
            .map_or(self.clone(), |end| self.within(end.saturating_duration_since(Instant::now()).mul_f32(fraction)))
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }

    pub fn is_over(&self) -> bool {
        self.is_cancelled() || self.end.is_some_and(|end| Instant::now() >= end)
    }

    pub fn check(&self) -> Result<()> {
        if self.is_cancelled() {
            return Err(Error::cancelled());
        }
        if self.is_over() {
            fail!(TimedOut, "The call ran out of time and changed nothing. Try a narrower path.");
        }
        Ok(())
    }
}
