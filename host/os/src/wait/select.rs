//! `poll` by way of `select`, because the `poll` of macOS does not support devices.
//! A hang-up shows as readiness for whatever was asked, so that the next read or write tells of it.

use std::os::fd::{AsFd, AsRawFd, BorrowedFd};

use rustix::event::{
    FdSetElement, FdSetIter, PollFlags, Timespec, fd_set_insert, fd_set_num_elements, select,
};

/// macOS refuses a longer timeout.
const MOST_SECONDS: i64 = 100_000_000;

pub struct PollFd<'a> {
    descriptor: BorrowedFd<'a>,
    wanted: PollFlags,
    ready: PollFlags,
}

impl<'a> PollFd<'a> {
    pub fn new(descriptor: &'a impl AsFd, wanted: PollFlags) -> PollFd<'a> {
        PollFd::from_borrowed_fd(descriptor.as_fd(), wanted)
    }

    pub fn from_borrowed_fd(descriptor: BorrowedFd<'a>, wanted: PollFlags) -> PollFd<'a> {
        PollFd { descriptor, wanted, ready: PollFlags::empty() }
    }

    pub fn revents(&self) -> PollFlags {
        self.ready
    }
}

/// Returns how many are ready.
pub fn poll(sources: &mut [PollFd<'_>], timeout: Option<&Timespec>) -> rustix::io::Result<usize> {
    let bound = sources.iter().map(|source| source.descriptor.as_raw_fd() + 1).max().unwrap_or(0);
    let [mut readable, mut writable] = [PollFlags::IN, PollFlags::OUT].map(|kind| {
        let mut set = vec![FdSetElement::default(); fd_set_num_elements(sources.len(), bound)];
        for source in sources.iter().filter(|source| source.wanted.contains(kind)) {
            fd_set_insert(&mut set, source.descriptor.as_raw_fd());
        }
        set
    });
    sources.iter_mut().for_each(|source| source.ready = PollFlags::empty());
    let timeout = timeout.map(|it| Timespec { tv_sec: it.tv_sec.min(MOST_SECONDS - 1), ..*it });
    // SAFETY: each descriptor in the sets is borrowed, and so open.
    unsafe { select(bound, Some(&mut readable), Some(&mut writable), None, timeout.as_ref()) }?;
    for (set, kind) in [(readable, PollFlags::IN), (writable, PollFlags::OUT)] {
        for descriptor in FdSetIter::new(&set) {
            for source in sources.iter_mut().filter(|source| source.descriptor.as_raw_fd() == descriptor) {
                source.ready |= source.wanted & kind;
            }
        }
    }
    Ok(sources.iter().filter(|source| !source.ready.is_empty()).count())
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::os::unix::net::UnixStream;

    use super::*;

    const AT_ONCE: Timespec = Timespec { tv_sec: 0, tv_nsec: 0 };

    #[test]
    fn each_source_is_ready_only_for_what_it_asked() {
        let (near, mut far) = UnixStream::pair().unwrap();
        // Beyond the first word of a set.
        let high = rustix::io::fcntl_dupfd_cloexec(&near, 200).unwrap();
        let both = PollFlags::IN | PollFlags::OUT;
        let mut sources =
            [PollFd::new(&near, PollFlags::IN), PollFd::new(&near, PollFlags::OUT), PollFd::new(&high, both)];
        assert_eq!(poll(&mut sources, Some(&AT_ONCE)), Ok(2));
        assert_eq!(
            sources.each_ref().map(PollFd::revents),
            [PollFlags::empty(), PollFlags::OUT, PollFlags::OUT]
        );
        far.write_all(b"x").unwrap();
        assert_eq!(poll(&mut sources, None), Ok(3));
        assert_eq!(sources.each_ref().map(PollFd::revents), [PollFlags::IN, PollFlags::OUT, both]);
    }

    #[test]
    fn silence_times_out_and_a_hang_up_ends_even_the_longest_wait() {
        let (near, far) = UnixStream::pair().unwrap();
        let mut sources = [PollFd::new(&near, PollFlags::IN)];
        assert_eq!(poll(&mut sources, Some(&Timespec { tv_sec: 0, tv_nsec: 1_000_000 })), Ok(0));
        drop(far);
        assert_eq!(poll(&mut sources, Some(&Timespec { tv_sec: i64::MAX, tv_nsec: 999_999_999 })), Ok(1));
    }
}
