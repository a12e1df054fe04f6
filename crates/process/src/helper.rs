//! Runs one of the system's own programs for its output, with no shell between.

use std::io::{self, Read, Write};
use std::process::{Command, Stdio};
use std::thread;
use std::time::Duration;

use base::deadline::Deadline;
use base::error::{Result, fail};
use base::text::reply::shorten;

use super::spawn::{Lifetime, spawn};

const POLL: Duration = Duration::from_millis(2);

fn drain(stream: Option<impl Read + Send + 'static>) -> thread::JoinHandle<Vec<u8>> {
    thread::spawn(move || {
        let mut bytes = vec![];
        stream.map(|mut stream| stream.read_to_end(&mut bytes));
        bytes
    })
}

/// Returns its stdout. A failure carries the program's own complaint.
pub fn run(command: &mut Command, input: &str, deadline: &Deadline) -> Result<Vec<u8>> {
    let program = command.get_program().to_string_lossy().into_owned();
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = match spawn(command, Lifetime::Owned) {
        Ok(child) => child,
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            fail!(Unavailable, "This needs the program {program}, which is not on the PATH. Install it.")
        }
        Err(error) => fail!(Unavailable, "Cannot run {program}: {error}"),
    };
    let (stdin, input) = (child.stdin.take(), input.to_owned());
    thread::spawn(move || stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
    let (stdout, stderr) = (drain(child.stdout.take()), drain(child.stderr.take()));
    let status = loop {
        match child.try_wait() {
            Ok(Some(status)) if stdout.is_finished() && stderr.is_finished() => break status,
            Ok(_) if !deadline.is_over() => thread::sleep(POLL),
            _ => {
                let _ = child.kill().and_then(|()| child.wait());
                fail!(TimedOut, "{program} was stopped before it had finished.");
            }
        }
    };
    let [stdout, stderr] = [stdout, stderr].map(|reader| reader.join().unwrap_or_default());
    if !status.success() {
        let complaint = String::from_utf8_lossy(if stderr.is_empty() { &stdout } else { &stderr });
        fail!(Unavailable, "{program} failed ({status}): {}", shorten(complaint.trim(), 500));
    }
    Ok(stdout)
}
