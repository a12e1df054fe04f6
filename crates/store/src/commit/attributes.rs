//! What a file has beside its bytes and its mode: extended attributes and access control lists.

use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Serialize};

/// Names and values in Base64, sorted. Where a system keeps its ACL apart, that has a name of ours.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attributes(Vec<(String, String)>);

type Attribute = (Vec<u8>, Vec<u8>);

impl Attributes {
    /// A link is not followed. What the user may not read is left out.
    pub fn of(path: &Path) -> Self {
        let encode = |(name, value): Attribute| (STANDARD.encode(name), STANDARD.encode(value));
        let mut all: Vec<_> = system::read(path).into_iter().map(encode).collect();
        all.sort();
        Self(all)
    }

    /// Gives `path` these and no others, as far as the user and the file system may.
    pub fn apply(&self, path: &Path) {
        let decode = |(name, value): &(String, String)| STANDARD.decode(name).ok().zip(STANDARD.decode(value).ok());
        system::write(path, &self.0.iter().filter_map(decode).collect::<Vec<_>>());
    }
}

#[cfg(unix)]
mod system {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;
    use std::path::Path;

    use super::Attribute;

    pub fn read(path: &Path) -> Vec<Attribute> {
        let names = xattr::list(path).into_iter().flatten();
        let all = names.filter_map(|name| Some((name.as_bytes().to_owned(), xattr::get(path, &name).ok()??)));
        #[cfg(target_os = "macos")]
        let all = all.chain(super::acl::read(path));
        all.collect()
    }

    pub fn write(path: &Path, wanted: &[Attribute]) {
        // A new file inherits its folder's default ACL, which the one that it stands for may not have had.
        for name in xattr::list(path).into_iter().flatten() {
            let is_label = name.as_bytes().starts_with(b"security.");
            if !is_label && wanted.iter().all(|(kept, _)| kept != name.as_bytes()) {
                let _ = xattr::remove(path, name);
            }
        }
        for (name, value) in wanted {
            #[cfg(target_os = "macos")]
            if name == super::acl::NAME {
                continue;
            }
            let _ = xattr::set(path, OsStr::from_bytes(name), value);
        }
        // Last, since it may forbid setting the others.
        #[cfg(target_os = "macos")]
        wanted.iter().filter(|(name, _)| name == super::acl::NAME).for_each(|(_, text)| super::acl::write(path, text));
    }
}

#[cfg(target_os = "macos")]
pub mod acl {
    use std::ffi::{CStr, CString, c_char, c_int, c_uint, c_void};
    use std::os::unix::ffi::OsStrExt;
    use std::path::Path;

    use super::Attribute;

    pub const NAME: &[u8] = b"mcp-files.acl";
    const ACL_TYPE_EXTENDED: c_uint = 0x100;

    unsafe extern "C" {
        fn acl_get_link_np(path: *const c_char, kind: c_uint) -> *mut c_void;
        fn acl_set_link_np(path: *const c_char, kind: c_uint, list: *mut c_void) -> c_int;
        fn acl_to_text(list: *mut c_void, length: *mut isize) -> *mut c_char;
        fn acl_from_text(text: *const c_char) -> *mut c_void;
        fn acl_free(object: *mut c_void) -> c_int;
    }

    pub fn read(path: &Path) -> Option<Attribute> {
        let path = CString::new(path.as_os_str().as_bytes()).ok()?;
        // SAFETY: the strings are NUL-terminated, and the list and its text are each freed once, if they exist.
        unsafe {
            let list = Some(acl_get_link_np(path.as_ptr(), ACL_TYPE_EXTENDED)).filter(|list| !list.is_null())?;
            let text = acl_to_text(list, std::ptr::null_mut());
            acl_free(list);
            let value = (!text.is_null()).then(|| CStr::from_ptr(text).to_bytes().to_owned())?;
            acl_free(text.cast());
            Some((NAME.to_owned(), value))
        }
    }

    pub fn write(path: &Path, text: &[u8]) {
        let (Ok(path), Ok(text)) = (CString::new(path.as_os_str().as_bytes()), CString::new(text)) else { return };
        // SAFETY: the strings are NUL-terminated, and the list is freed once, if it exists.
        unsafe {
            let list = acl_from_text(text.as_ptr());
            if !list.is_null() {
                acl_set_link_np(path.as_ptr(), ACL_TYPE_EXTENDED, list);
                acl_free(list);
            }
        }
    }
}

#[cfg(windows)]
mod system {
    use std::ffi::OsString;
    use std::os::windows::ffi::{OsStrExt, OsStringExt};
    use std::os::windows::fs::MetadataExt;
    use std::path::{Path, PathBuf};

    use windows_sys::Win32::Foundation::INVALID_HANDLE_VALUE;
    use windows_sys::Win32::Security::{DACL_SECURITY_INFORMATION, GetFileSecurityW, SetFileSecurityW};
    use windows_sys::Win32::Storage::FileSystem::{
        FILE_ATTRIBUTE_HIDDEN, FILE_ATTRIBUTE_SYSTEM, FindClose, FindFirstStreamW, FindNextStreamW,
        FindStreamInfoStandard, SetFileAttributesW, WIN32_FIND_STREAM_DATA,
    };

    use super::Attribute;

    const ACL: &[u8] = b"mcp-files.acl";
    const FLAGS: &[u8] = b"mcp-files.flags";
    const KEPT_FLAGS: u32 = FILE_ATTRIBUTE_HIDDEN | FILE_ATTRIBUTE_SYSTEM;
    /// The most that an ACL can take.
    const MAX_ACL_BYTES: usize = 65 << 10;

    fn wide(path: &Path) -> Vec<u16> {
        path.as_os_str().encode_wide().chain([0]).collect()
    }

    fn stream_path(path: &Path, name: &str) -> PathBuf {
        let mut whole = path.as_os_str().to_owned();
        whole.push(name);
        whole.into()
    }

    /// The alternate data streams, each as `:name:$DATA`.
    fn stream_names(path: &Path) -> Vec<String> {
        let mut names = vec![];
        // SAFETY: the path is NUL-terminated, zeroes are a valid structure, and the handle is closed once.
        unsafe {
            let mut data: WIN32_FIND_STREAM_DATA = std::mem::zeroed();
            let search = FindFirstStreamW(wide(path).as_ptr(), FindStreamInfoStandard, (&raw mut data).cast(), 0);
            if search == INVALID_HANDLE_VALUE {
                return names;
            }
            loop {
                let name = data.cStreamName.split(|unit| *unit == 0).next().unwrap_or_default();
                names.extend(OsString::from_wide(name).into_string().ok().filter(|name| name != "::$DATA"));
                if FindNextStreamW(search, (&raw mut data).cast()) == 0 {
                    FindClose(search);
                    break;
                }
            }
        }
        names
    }

    pub fn read(path: &Path) -> Vec<Attribute> {
        let stream = |name: String| Some((name.as_bytes().to_owned(), std::fs::read(stream_path(path, &name)).ok()?));
        let mut all: Vec<_> = stream_names(path).into_iter().filter_map(stream).collect();
        let flags = path.symlink_metadata().map_or(0, |metadata| metadata.file_attributes() & KEPT_FLAGS);
        all.extend((flags != 0).then(|| (FLAGS.to_owned(), flags.to_le_bytes().into())));
        let (mut list, mut length) = (vec![0_u8; MAX_ACL_BYTES], 0);
        let (start, size) = (list.as_mut_ptr().cast(), MAX_ACL_BYTES as u32);
        // SAFETY: the path is NUL-terminated, and the buffer is as large as stated.
        if unsafe { GetFileSecurityW(wide(path).as_ptr(), DACL_SECURITY_INFORMATION, start, size, &mut length) } != 0 {
            list.truncate(length as usize);
            all.push((ACL.to_owned(), list));
        }
        all
    }

    pub fn write(path: &Path, wanted: &[Attribute]) {
        for (name, value) in wanted.iter().filter(|(name, _)| name.starts_with(b":")) {
            let _ = std::fs::write(stream_path(path, &String::from_utf8_lossy(name)), value);
        }
        let value_of = |sought: &[u8]| wanted.iter().find(|(name, _)| name == sought).map(|(_, value)| value);
        if let (Some(flags), Ok(now)) = (value_of(FLAGS).and_then(|it| it.first_chunk()), path.metadata()) {
            // SAFETY: the path is NUL-terminated.
            unsafe { SetFileAttributesW(wide(path).as_ptr(), now.file_attributes() | u32::from_le_bytes(*flags)) };
        }
        if let Some(mut list) = value_of(ACL).cloned() {
            // SAFETY: the path is NUL-terminated, and the descriptor is one that the system gave.
            unsafe { SetFileSecurityW(wide(path).as_ptr(), DACL_SECURITY_INFORMATION, list.as_mut_ptr().cast()) };
        }
    }
}
