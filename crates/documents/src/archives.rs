//! Goes through a zip or a tar, packed with gzip or not.

use std::io::{self, BufReader, Cursor, Read, Seek};
use std::ops::ControlFlow;
use std::time::SystemTime;

use base::text::encoding::TextEncoding;
use base::text::reply::size;
use flate2::read::MultiGzDecoder;
use unicode_normalization::UnicodeNormalization;
use zip::ZipArchive;

use super::output::{Extracted, Failure, MAX_UNPACKED_BYTES};

const TAR_BLOCK_BYTES: u64 = 512;
const GZIP: &[u8] = b"\x1f\x8b";
/// A listing or a search for a member keeps nothing of what it passes over, but that takes time.
const MAX_PASSED_BYTES: u64 = 1 << 30;

pub enum EntryKind {
    File,
    Folder,
    /// With its target.
    Link(String),
    /// With the name of the entry whose bytes it shares.
    HardLink(String),
    /// A device or a pipe.
    Special,
}

pub struct Entry<'a> {
    pub name: String,
    pub kind: EntryKind,
    /// As the archive claims.
    pub size: u64,
    /// As Unix has it.
    pub mode: Option<u32>,
    pub modified: Option<SystemTime>,
    /// How much had to be unpacked to get past it.
    passed: u64,
    /// A zip's entry may be encrypted, or packed in a way that is not known here.
    pub content: Result<&'a mut dyn Read, Failure>,
}

pub fn is_tar(head: &[u8]) -> bool {
    matches!(head.get(257..265), Some(b"ustar\x0000" | b"ustar  \0"))
}

/// No more than the limit, whatever size the input claims to have.
pub(crate) fn unpack(input: impl Read) -> Result<Vec<u8>, Failure> {
    let mut bytes = vec![];
    input.take(MAX_UNPACKED_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_UNPACKED_BYTES { Err(Failure::TooLarge) } else { Ok(bytes) }
}

fn head_of(input: impl Read) -> io::Result<Vec<u8>> {
    let mut head = vec![];
    input.take(TAR_BLOCK_BYTES).read_to_end(&mut head).map(|_| head)
}

/// Visits the entries in order, until `visit` breaks off. A gzip of one file has one entry, with no name.
pub fn each_entry<Stop>(
    mut input: impl Read + Seek,
    mut visit: impl FnMut(Entry) -> ControlFlow<Stop>,
) -> Result<Option<Stop>, Failure> {
    input.rewind()?;
    let head = head_of(&mut input)?;
    input.rewind()?;
    if head.starts_with(GZIP) {
        let holds_tar = is_tar(&head_of(MultiGzDecoder::new(&mut input))?);
        input.rewind()?;
        let mut unpacked = MultiGzDecoder::new(input);
        if holds_tar {
            return each_in_tar(unpacked, visit);
        }
        let (name, kind, content) = (String::new(), EntryKind::File, Ok(&mut unpacked as &mut dyn Read));
        Ok(visit(Entry { name, kind, size: 0, mode: None, modified: None, passed: 0, content }).break_value())
    } else if is_tar(&head) {
        each_in_tar(BufReader::new(input), visit)
    } else if head.starts_with(b"PK") {
        each_in_zip(ZipArchive::new(BufReader::new(input))?, visit)
    } else {
        Err(Failure::Refused("it is not a zip, tar or gzip archive".into()))
    }
}

fn each_in_tar<Stop>(
    input: impl Read,
    mut visit: impl FnMut(Entry) -> ControlFlow<Stop>,
) -> Result<Option<Stop>, Failure> {
    let mut archive = tar::Archive::new(input);
    for entry in archive.entries()? {
        let mut entry = entry?;
        let is_sparse =
            entry.pax_extensions()?.into_iter().flatten().flatten().any(|it| it.key_bytes().starts_with(b"GNU.sparse"));
        let target = || String::from_utf8_lossy(&entry.link_name_bytes().unwrap_or_default()).into_owned();
        let kind = match entry.header().entry_type() {
            kind if kind.is_pax_global_extensions() => continue,
            kind if kind.is_dir() => EntryKind::Folder,
            kind if kind.is_symlink() => EntryKind::Link(target()),
            kind if kind.is_hard_link() => EntryKind::HardLink(target()),
            kind if kind.is_file() || kind.is_contiguous() || kind.is_gnu_sparse() => EntryKind::File,
            _ => EntryKind::Special,
        };
        let seconds = entry.header().mtime().ok().map(std::time::Duration::from_secs);
        let found = Entry {
            name: String::from_utf8_lossy(&entry.path_bytes()).into_owned(),
            kind,
            size: entry.size(),
            mode: entry.header().mode().ok(),
            modified: seconds.and_then(|seconds| SystemTime::UNIX_EPOCH.checked_add(seconds)),
            passed: entry.raw_file_position() + entry.size(),
            content: if is_sparse {
                Err(Failure::Refused("it has a sparse file in a form that only tar unpacks".into()))
            } else {
                Ok(&mut entry)
            },
        };
        if let ControlFlow::Break(stop) = visit(found) {
            return Ok(Some(stop));
        }
    }
    // Gzip's checksum comes after the tar's end.
    io::copy(&mut archive.into_inner().take(MAX_UNPACKED_BYTES), &mut io::sink())?;
    Ok(None)
}

/// A zip's times are local ones.
fn zip_time(time: zip::DateTime) -> Option<SystemTime> {
    let [month, day, hour, minute, second] =
        [time.month(), time.day(), time.hour(), time.minute(), time.second()].map(u8::cast_signed);
    let local = jiff::civil::DateTime::new(time.year().cast_signed(), month, day, hour, minute, second, 0).ok()?;
    jiff::tz::TimeZone::system().to_timestamp(local).ok()?.try_into().ok()
}

fn each_in_zip<Stop>(
    mut archive: ZipArchive<impl Read + Seek>,
    mut visit: impl FnMut(Entry) -> ControlFlow<Stop>,
) -> Result<Option<Stop>, Failure> {
    for index in 0..archive.len() {
        let raw = archive.by_index_raw(index)?;
        // Some of Windows' tools write backslashes.
        let name = raw.name()?.replace('\\', "/");
        let (size, is_link, is_encrypted) = (raw.size(), raw.is_symlink(), raw.encrypted());
        let (mode, modified) =
            (raw.unix_mode().filter(|mode| mode & 0o777 != 0), raw.last_modified().and_then(zip_time));
        drop(raw);
        let mut opened = archive.by_index(index);
        let mut content = match &mut opened {
            Ok(file) => Ok(file as &mut dyn Read),
            Err(_) if is_encrypted => Err(Failure::Encrypted),
            Err(error) => Err(Failure::Refused(format!("{name} cannot be unpacked here ({error})"))),
        };
        let kind = match &mut content {
            _ if name.ends_with('/') => EntryKind::Folder,
            Ok(target) if is_link => EntryKind::Link(String::from_utf8_lossy(&unpack(target)?).into_owned()),
            _ => EntryKind::File,
        };
        if let ControlFlow::Break(stop) = visit(Entry { name, kind, size, mode, modified, passed: 0, content }) {
            return Ok(Some(stop));
        }
    }
    Ok(None)
}

/// The bytes of the file that a listing shows as `wanted`. `None` if there is none.
pub fn member(input: impl Read + Seek, wanted: &str) -> Result<Option<Vec<u8>>, Failure> {
    let plain = |name: &str| name.trim_start_matches("./").trim_matches('/').nfc().collect::<String>();
    let (wanted, mut found) = (plain(wanted), None);
    let refuse = |why: String| Err(Failure::Refused(why));
    // A tar that was added to has a name twice, and the later counts.
    let stop = each_entry(input, |entry| {
        if plain(&entry.name) == wanted {
            found = Some(match entry.kind {
                EntryKind::File => entry.content.and_then(unpack),
                EntryKind::Link(target) | EntryKind::HardLink(target) => {
                    refuse(format!("{wanted} is a link to {target}"))
                }
                EntryKind::Folder | EntryKind::Special => refuse(format!("{wanted} is not a file")),
            });
        }
        if entry.passed > MAX_PASSED_BYTES { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    found.or(stop?.map(|()| refuse(format!("{wanted} is not in its first {}", size(MAX_PASSED_BYTES))))).transpose()
}

pub(crate) fn list(bytes: &[u8]) -> Result<Extracted, Failure> {
    let mut output = Extracted::default();
    let stop = each_entry(Cursor::new(bytes), |entry| {
        let name = entry.name.replace(['\n', '\r'], " ");
        let listed = output.line(match entry.kind {
            EntryKind::Folder => format!("{}/", name.trim_end_matches('/')),
            EntryKind::Link(target) | EntryKind::HardLink(target) => format!("{name} -> {target}"),
            EntryKind::File | EntryKind::Special => format!("{name} ({})", size(entry.size)),
        });
        if listed.is_err() || entry.passed > MAX_PASSED_BYTES {
            ControlFlow::Break(listed)
        } else {
            ControlFlow::Continue(())
        }
    });
    if stop?.transpose()?.is_some() {
        output.remarks.push(format!("Only what is in its first {} is listed.", size(MAX_PASSED_BYTES)));
    }
    Ok(output)
}

pub(crate) fn read_gzip(
    bytes: &[u8],
    read_document: impl Fn(&[u8]) -> Result<Extracted, Failure>,
) -> Result<Extracted, Failure> {
    if is_tar(&head_of(MultiGzDecoder::new(bytes))?) {
        return list(bytes);
    }
    let unpacked = unpack(MultiGzDecoder::new(bytes))?;
    if unpacked.starts_with(b"%PDF-") || unpacked.starts_with(b"PK\x03\x04") {
        return read_document(&unpacked);
    }
    Ok(Extracted::of_text(TextEncoding::detect(&unpacked).ok_or(Failure::NotText)?.decode(&unpacked).into_owned()))
}
