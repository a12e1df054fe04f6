//! Messages between the server and a parser helper: a 32-bit little-endian length, then that many bytes.

use std::io::{self, Read, Write};

/// A helper's first message. After an update, a running server could otherwise start a helper that it cannot follow.
pub const GREETING: &[u8] = concat!("mcp-files-rs parser ", env!("CARGO_PKG_VERSION")).as_bytes();

pub fn write(output: &mut impl Write, message: &[u8]) -> io::Result<()> {
    let length = u32::try_from(message.len()).map_err(io::Error::other)?;
    output.write_all(&[&length.to_le_bytes(), message].concat())?;
    output.flush()
}

pub fn read(input: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut length = [0; 4];
    input.read_exact(&mut length)?;
    let mut message = vec![0; u32::from_le_bytes(length) as usize];
    input.read_exact(&mut message).map(|()| message)
}

/// The reply after a panic. Any other has at least one byte.
pub const PANICKED: &[u8] = b"";
