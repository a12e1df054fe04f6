//! Gzip's text, and the names in a zip or a tar.

use std::io::Read;

use base::text::encoding::TextEncoding;
use base::text::reply::size;
use flate2::read::MultiGzDecoder;

use super::output::{Extracted, Failure};
use super::package::{Archive, unpack};

const TAR_BLOCK_BYTES: u64 = 512;
/// A listing keeps nothing of what it passes over, but that takes time.
const MAX_LISTED_BYTES: u64 = 1 << 30;

pub fn is_tar(head: &[u8]) -> bool {
    matches!(head.get(257..265), Some(b"ustar\x0000" | b"ustar  \0"))
}

pub fn read_gzip(bytes: &[u8], read_document: fn(&[u8]) -> Result<Extracted, Failure>) -> Result<Extracted, Failure> {
    let mut head = vec![];
    MultiGzDecoder::new(bytes).take(TAR_BLOCK_BYTES).read_to_end(&mut head)?;
    if is_tar(&head) {
        return list_tar(MultiGzDecoder::new(bytes));
    }
    let unpacked = unpack(MultiGzDecoder::new(bytes))?;
    if unpacked.starts_with(b"%PDF-") || unpacked.starts_with(b"PK\x03\x04") {
        return read_document(&unpacked);
    }
    let text = TextEncoding::detect(&unpacked).ok_or(Failure::NotText)?.decode(&unpacked).into_owned();
    Ok(Extracted { text, remarks: vec![] })
}

fn add_entry(output: &mut Extracted, name: &str, bytes: Option<u64>) -> Result<(), Failure> {
    let name = name.replace(['\n', '\r'], " ");
    output.line(bytes.map_or(format!("{}/", name.trim_end_matches('/')), |bytes| format!("{name} ({})", size(bytes))))
}

pub fn list_tar(input: impl Read) -> Result<Extracted, Failure> {
    let (mut archive, mut output) = (tar::Archive::new(input), Extracted::default());
    for entry in archive.entries()? {
        let entry = entry?;
        let (name, kind) = (String::from_utf8_lossy(&entry.path_bytes()).into_owned(), entry.header().entry_type());
        match entry.link_name_bytes() {
            _ if kind.is_pax_global_extensions() => {}
            Some(target) => output.line(format_args!("{name} -> {}", String::from_utf8_lossy(&target)))?,
            None => add_entry(&mut output, &name, (!kind.is_dir()).then(|| entry.size()))?,
        }
        if entry.raw_file_position() + entry.size() > MAX_LISTED_BYTES {
            output.remarks.push(format!("Only what is in its first {} is listed.", size(MAX_LISTED_BYTES)));
            break;
        }
    }
    Ok(output)
}

pub fn list_zip(mut archive: Archive) -> Result<Extracted, Failure> {
    let mut output = Extracted::default();
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index)?;
        add_entry(&mut output, &entry.name()?, (!entry.is_dir()).then(|| entry.size()))?;
    }
    Ok(output)
}
