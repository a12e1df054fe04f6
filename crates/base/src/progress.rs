//! Progress messages for a client that asked for them.

use std::time::{Duration, Instant};

use parking_lot::Mutex;

const INTERVAL: Duration = Duration::from_millis(250);

type Listener = Box<dyn Fn(String) + Send + Sync>;

#[derive(Default)]
pub struct Progress(Option<(Listener, Mutex<Instant>)>);

impl Progress {
    pub fn to(listener: impl Fn(String) + Send + Sync + 'static) -> Self {
        Self(Some((Box::new(listener), Mutex::new(Instant::now()))))
    }

    /// Sends the message, unless one was sent a moment ago.
    pub fn tick(&self, message: impl FnOnce() -> String) {
        let Some((listener, last)) = &self.0 else { return };
        if let Some(mut last) = last.try_lock().filter(|last| last.elapsed() >= INTERVAL) {
            *last = Instant::now();
            listener(message());
        }
    }
}
