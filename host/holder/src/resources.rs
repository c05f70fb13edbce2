//! Telling the system how this process uses a core and its memory.

/// A thread that works in short bursts asks for short time slices, and so goes ahead of one that keeps a
/// core busy. It gets no more time in all. Linux heeds this since 6.12; children start with the usual slice.
pub fn work_in_bursts(is_so: bool) {
    #[cfg(target_os = "linux")]
    {
        const SHORTEST_SLICE_NS: u64 = 100_000;
        let size = size_of::<libc::sched_attr>();
        // SAFETY: all zeroes are valid attributes, and both calls stay within the size that they are told.
        unsafe {
            let mut attributes: libc::sched_attr = std::mem::zeroed();
            if libc::syscall(libc::SYS_sched_getattr, 0, &raw mut attributes, size, 0) == 0
                && attributes.sched_policy == libc::SCHED_OTHER as u32
            {
                attributes.sched_runtime = if is_so { SHORTEST_SLICE_NS } else { 0 };
                attributes.sched_flags = libc::SCHED_FLAG_RESET_ON_FORK as u64;
                libc::syscall(libc::SYS_sched_setattr, 0, &raw const attributes, 0);
            }
        }
    }
    #[cfg(not(target_os = "linux"))]
    let _ = is_so;
}

/// Gives back the heap that a burst of work has used and freed.
pub fn release_spare_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it touches only memory that is free.
    unsafe {
        libc::malloc_trim(0);
    }
}
