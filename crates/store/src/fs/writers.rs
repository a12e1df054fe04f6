//! Whether some program has a file open for writing. It would go on writing to the old file if that were replaced.

pub use system::Writers;

#[cfg(target_os = "linux")]
mod system {
    use std::fs::Metadata;
    use std::os::fd::AsRawFd;
    use std::path::Path;

    use crate::fs::read::open_now;

    const F_SETSIG: libc::c_int = 10;

    #[derive(Default)]
    pub struct Writers(());

    impl Writers {
        /// The kernel grants a read lease only on a file that nobody can write to.
        pub fn have_open(&self, path: &Path, _: &Metadata) -> bool {
            let Ok((file, _)) = open_now(path) else { return false };
            // SAFETY: the descriptor is open, and these commands take no pointers.
            let control = |command, argument: libc::c_int| unsafe { libc::fcntl(file.as_raw_fd(), command, argument) };
            // Opening the file during the lease signals us, and the usual signal for that ends a process.
            if control(F_SETSIG, libc::SIGURG) != 0 {
                return false;
            }
            if control(libc::F_SETLEASE, libc::F_RDLCK) != 0 {
                return std::io::Error::last_os_error().raw_os_error() == Some(libc::EAGAIN);
            }
            control(libc::F_SETLEASE, libc::F_UNLCK);
            false
        }
    }
}

#[cfg(target_os = "macos")]
mod system {
    use std::cell::OnceCell;
    use std::collections::HashSet;
    use std::fs::Metadata;
    use std::os::unix::fs::MetadataExt;
    use std::path::Path;

    const PROC_PIDFDVNODEINFO: libc::c_int = 1;
    const FWRITE: u32 = 2;
    const MAX_ITEMS: usize = 1 << 14;

    /// `vnode_fdinfo` of `sys/proc_info.h`.
    #[repr(C)]
    struct OpenFile {
        flags: u32,
        status: u32,
        offset: i64,
        kind: i32,
        guard_flags: u32,
        vnode: libc::vnode_info,
    }

    /// The device and inode of each file that the user's processes write to, looked up once for a whole change.
    #[derive(Default)]
    pub struct Writers(OnceCell<HashSet<(u32, u64)>>);

    impl Writers {
        pub fn have_open(&self, _: &Path, metadata: &Metadata) -> bool {
            self.0.get_or_init(written_files).contains(&(metadata.dev() as u32, metadata.ino()))
        }
    }

    fn written_files() -> HashSet<(u32, u64)> {
        let (mut pids, mut found) = (vec![0; MAX_ITEMS], HashSet::new());
        let mut descriptors = vec![libc::proc_fdinfo { proc_fd: 0, proc_fdtype: 0 }; MAX_ITEMS];
        // SAFETY: each buffer is as large as stated, and zeroes are a valid `OpenFile`.
        unsafe {
            let count = libc::proc_listallpids(pids.as_mut_ptr().cast(), size_of_val(&pids[..]) as i32);
            for &pid in pids.iter().take(count.max(0) as usize) {
                let (start, size) = (descriptors.as_mut_ptr().cast(), size_of_val(&descriptors[..]) as i32);
                let bytes = libc::proc_pidinfo(pid, libc::PROC_PIDLISTFDS, 0, start, size).max(0) as usize;
                let open = descriptors.iter().take(bytes / size_of::<libc::proc_fdinfo>());
                for descriptor in open.filter(|it| it.proc_fdtype == libc::PROX_FDTYPE_VNODE as u32) {
                    let (mut file, size): (OpenFile, _) = (std::mem::zeroed(), size_of::<OpenFile>() as i32);
                    let filled = libc::proc_pidfdinfo(
                        pid,
                        descriptor.proc_fd,
                        PROC_PIDFDVNODEINFO,
                        (&raw mut file).cast(),
                        size,
                    );
                    if filled == size && file.flags & FWRITE != 0 {
                        found.insert((file.vnode.vi_stat.vst_dev, file.vnode.vi_stat.vst_ino));
                    }
                }
            }
        }
        found
    }
}

/// Windows writes every file in place anyway.
#[cfg(not(any(target_os = "linux", target_os = "macos")))]
mod system {
    #[derive(Default)]
    pub struct Writers(());

    impl Writers {
        pub fn have_open(&self, _: &std::path::Path, _: &std::fs::Metadata) -> bool {
            false
        }
    }
}
