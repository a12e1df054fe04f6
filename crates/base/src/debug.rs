//! The log that `DEBUG=true` writes to stderr: why a file was skipped, and where a call's time went.

use std::io::Write;
use std::sync::LazyLock;
use std::time::Instant;

static IS_ON: LazyLock<bool> =
    LazyLock::new(|| std::env::var("DEBUG").is_ok_and(|value| value.eq_ignore_ascii_case("true") || value == "1"));

/// The message is only put together if the log is on.
pub fn log(message: impl FnOnce() -> String) {
    if *IS_ON {
        // A closed stderr must not fail a call.
        let _ = std::io::stderr().write_all(format!("mcp-files-rs debug: {}\n", message()).as_bytes());
    }
}

/// Logs how long it lived.
pub struct Timer(Option<(String, Instant)>);

impl Timer {
    pub fn start(work: impl FnOnce() -> String) -> Self {
        Self(IS_ON.then(|| (work(), Instant::now())))
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        if let Some((work, start)) = &self.0 {
            log(|| format!("{:.1} ms for {work}", start.elapsed().as_secs_f64() * 1000.0));
        }
    }
}
