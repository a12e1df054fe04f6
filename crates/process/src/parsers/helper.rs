//! What runs in a parser helper.

use std::fs::File;
use std::io::{self, BufReader};
use std::sync::mpsc;

use syntax::task;

use super::frames;

const STACK_BYTES: usize = 8 << 20;

/// Answers requests on stdin until that ends, and then ends the process, even in the middle of a parse that hangs.
pub fn serve() -> ! {
    limit_resources();
    let (requests, received) = mpsc::channel::<Vec<u8>>();
    let answer_all = move || -> Option<()> {
        let mut output = unbuffered_stdout().ok()?;
        frames::write(&mut output, frames::GREETING).ok()?;
        loop {
            let request = received.recv().ok()?;
            let reply = std::panic::catch_unwind(|| task::perform(&request)).unwrap_or(Some(frames::PANICKED.into()));
            frames::write(&mut output, &reply?).ok()?;
        }
    };
    let parser = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(|| {
        let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(answer_all));
        std::process::exit(1)
    });
    let mut input = BufReader::new(io::stdin());
    while parser.is_ok() && frames::read(&mut input).is_ok_and(|request| requests.send(request).is_ok()) {}
    std::process::exit(0)
}

/// Rust's own stdout would cut each message at its last line break.
fn unbuffered_stdout() -> io::Result<File> {
    #[cfg(unix)]
    let handle = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned()?;
    #[cfg(windows)]
    let handle = std::os::windows::io::AsHandle::as_handle(&io::stdout()).try_clone_to_owned()?;
    Ok(handle.into())
}

/// A crash leaves no core file, and a scanner that loops while it allocates does not take the machine's memory.
#[cfg(unix)]
fn limit_resources() {
    const MAX_DATA_BYTES: libc::rlim_t = 3 << 30;
    for (resource, limit) in [(libc::RLIMIT_CORE, 0), (libc::RLIMIT_DATA, MAX_DATA_BYTES)] {
        // SAFETY: the pointer is to a live `rlimit`. A limit that cannot be set stays as it was.
        unsafe { libc::setrlimit(resource, &libc::rlimit { rlim_cur: limit, rlim_max: limit }) };
    }
}

#[cfg(windows)]
fn limit_resources() {}
