//! Who is at the other end of a Unix socket, on the kernel's word.

use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Peer {
    pub user: u32,
    /// None if the process is outside this one's namespace.
    pub pid: Option<u32>,
}

impl Peer {
    pub fn of(socket: impl AsFd) -> io::Result<Peer> {
        let (user, pid) = credentials(socket.as_fd())?;
        Ok(Peer { user, pid: u32::try_from(pid).ok().filter(|pid| *pid != 0) })
    }
}

#[cfg(target_os = "linux")]
fn credentials(socket: BorrowedFd<'_>) -> io::Result<(u32, i32)> {
    // Not through rustix, whose type for a pid cannot hold the 0 that stands for another namespace.
    // SAFETY: a `ucred` is three integers.
    let found: libc::ucred = unsafe { option(socket, libc::SOL_SOCKET, libc::SO_PEERCRED) }?;
    Ok((found.uid, found.pid))
}

#[cfg(target_os = "macos")]
fn credentials(socket: BorrowedFd<'_>) -> io::Result<(u32, i32)> {
    /// No process has it, so the peer counts as one that has left, and not as one of another namespace.
    const GONE: i32 = i32::MAX;

    let (mut user, mut group) = (0, 0);
    // SAFETY: both pointers are to integers that outlive the call.
    if unsafe { libc::getpeereid(socket.as_raw_fd(), &mut user, &mut group) } != 0 {
        return Err(io::Error::last_os_error());
    }
    // The user is noted at the connection, but the pid is known only while the other end is open.
    // SAFETY: a pid is an integer.
    let pid = unsafe { option(socket, libc::SOL_LOCAL, libc::LOCAL_PEERPID) };
    Ok((user, pid.unwrap_or(GONE)))
}

/// # Safety
///
/// Any bytes must make a valid `T`.
unsafe fn option<T>(socket: BorrowedFd<'_>, level: i32, name: i32) -> io::Result<T> {
    let (mut value, mut size) = (MaybeUninit::<T>::zeroed(), size_of::<T>() as libc::socklen_t);
    // SAFETY: the call writes no more than `size` bytes, and the caller vouches for what they make.
    unsafe {
        match libc::getsockopt(socket.as_raw_fd(), level, name, value.as_mut_ptr().cast(), &mut size) {
            0 => Ok(value.assume_init()),
            _ => Err(io::Error::last_os_error()),
        }
    }
}
