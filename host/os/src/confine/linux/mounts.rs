//! The system calls for mounts. None of them follows a link at the end of its path.

use std::ffi::{CStr, CString};
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use libc::{AT_EMPTY_PATH, AT_FDCWD, AT_RECURSIVE, AT_SYMLINK_NOFOLLOW, c_int, c_long, syscall};
use rustix::fs::{AtFlags, CWD, StatxAttributes, StatxFlags, statx};

/// A copy of what is mounted at and beneath a path, which is yet to be put somewhere.
pub struct Tree(OwnedFd);

impl Tree {
    pub fn copy(path: &Path) -> io::Result<Tree> {
        let flags =
            libc::OPEN_TREE_CLONE | libc::OPEN_TREE_CLOEXEC | (AT_RECURSIVE | AT_SYMLINK_NOFOLLOW) as u32;
        let path = text(path)?;
        // SAFETY: the path is a C string, and the descriptor that comes back is new.
        unsafe {
            let tree = checked(syscall(libc::SYS_open_tree, AT_FDCWD, path.as_ptr(), flags))?;
            Ok(Tree(OwnedFd::from_raw_fd(tree as c_int)))
        }
    }

    pub fn read_only(self) -> io::Result<Tree> {
        forbid_writes(self.0.as_raw_fd(), c"", AT_EMPTY_PATH | AT_RECURSIVE).map(|()| self)
    }

    pub fn attach(self, path: &Path) -> io::Result<()> {
        let (tree, path, flags) = (self.0.as_raw_fd(), text(path)?, libc::MOVE_MOUNT_F_EMPTY_PATH);
        // SAFETY: the descriptor is open, and both paths are C strings.
        checked(unsafe { syscall(libc::SYS_move_mount, tree, c"".as_ptr(), AT_FDCWD, path.as_ptr(), flags) })
            .map(drop)
    }
}

pub fn unshare(namespace: c_int) -> io::Result<()> {
    // SAFETY: a new user or mount namespace takes no descriptor from any thread.
    checked(unsafe { libc::unshare(namespace) }.into()).map(drop)
}

/// What is mounted outside from now on would arrive writable.
pub fn stop_propagation() -> io::Result<()> {
    mount(c"none", Path::new("/"), libc::MS_REC | libc::MS_PRIVATE, "")
}

pub fn make_all_read_only() -> io::Result<()> {
    forbid_writes(AT_FDCWD, c"/", AT_RECURSIVE)
}

/// Leaves the mounts beneath it as they are.
pub fn make_read_only(path: &Path) -> io::Result<()> {
    forbid_writes(AT_FDCWD, &text(path)?, 0)
}

pub fn mount_new(kind: &CStr, path: &Path, options: &str) -> io::Result<()> {
    mount(kind, path, libc::MS_NOSUID, options)
}

pub fn is_mount_point(path: &Path) -> io::Result<bool> {
    let found = statx(CWD, path, AtFlags::SYMLINK_NOFOLLOW, StatxFlags::empty())?;
    Ok(found.stx_attributes.contains(StatxAttributes::MOUNT_ROOT))
}

/// Leads to what the descriptor is open on, whatever has been mounted over it since.
pub fn path_of(descriptor: &impl AsRawFd) -> PathBuf {
    format!("/proc/self/fd/{}", descriptor.as_raw_fd()).into()
}

fn mount(kind: &CStr, path: &Path, flags: libc::c_ulong, options: &str) -> io::Result<()> {
    let (kind, path, options) = (kind.as_ptr(), text(path)?, CString::new(options)?);
    // SAFETY: all four are C strings.
    checked(unsafe { libc::mount(kind, path.as_ptr(), kind, flags, options.as_ptr().cast()) }.into())
        .map(drop)
}

fn forbid_writes(from: c_int, path: &CStr, flags: c_int) -> io::Result<()> {
    let change =
        libc::mount_attr { attr_set: libc::MOUNT_ATTR_RDONLY, attr_clr: 0, propagation: 0, userns_fd: 0 };
    // SAFETY: the path is a C string, and the size is that of the structure.
    checked(unsafe {
        syscall(libc::SYS_mount_setattr, from, path.as_ptr(), flags, &raw const change, size_of_val(&change))
    })
    .map(drop)
}

fn text(path: &Path) -> io::Result<CString> {
    Ok(CString::new(path.as_os_str().as_bytes())?)
}

pub fn checked(result: c_long) -> io::Result<c_long> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}
