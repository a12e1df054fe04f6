//! A Unix terminal holds a typed line until Enter, and drops in silence what does not fit: past 4,095 bytes on Linux,
//! and 1,024 on macOS. Its end-of-file key hands over a line that is not empty, and ends nothing.

use std::os::fd::RawFd;

const PIECE_BYTES: usize = 1000;

#[derive(Default)]
pub struct LineBuffer {
    terminal: Option<RawFd>,
    /// At least this much has been typed since the terminal last handed a line over.
    held: usize,
}

impl LineBuffer {
    pub fn of(terminal: &dyn portable_pty::MasterPty) -> Self {
        Self { terminal: terminal.as_raw_fd(), held: 0 }
    }

    /// The key that hands a line over. `None` while the program takes each key as it comes.
    fn end_key(&self) -> Option<u8> {
        // SAFETY: zeroes are a valid structure, and it outlives the call.
        let settings = unsafe {
            let mut settings: libc::termios = std::mem::zeroed();
            (libc::tcgetattr(self.terminal?, &raw mut settings) == 0).then_some(settings)?
        };
        (settings.c_lflag & libc::ICANON != 0).then_some(settings.c_cc[libc::VEOF])
    }

    /// The bytes to type so that the program gets all of `typed`.
    pub fn fit(&mut self, typed: Vec<u8>) -> Vec<u8> {
        let Some(end_key) = self.end_key() else {
            self.held = 0;
            return typed;
        };
        let mut bytes = Vec::with_capacity(typed.len());
        for byte in typed {
            // Any other control key may end or erase the line.
            let (is_text, starts_character) = (byte == b'\t' || !byte.is_ascii_control(), byte & 0xc0 != 0x80);
            if self.held >= PIECE_BYTES && is_text && starts_character {
                bytes.push(end_key);
                self.held = 0;
            }
            self.held = if is_text { self.held + 1 } else { 0 };
            bytes.push(byte);
        }
        bytes
    }
}
