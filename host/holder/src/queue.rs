//! Bytes on their way to a descriptor that may not be ready for them.

use std::collections::VecDeque;
use std::os::fd::AsFd;

use rustix::io::Errno;

/// Holds no memory while it is empty.
#[derive(Default)]
pub struct Queue(VecDeque<u8>);

impl Queue {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn push(&mut self, bytes: &[u8]) {
        self.0.extend(bytes);
    }

    /// Writes what fits without blocking. If nobody will ever read it, the rest is dropped.
    pub fn flush(&mut self, target: impl AsFd) {
        while !self.is_empty() {
            match rustix::io::write(&target, self.0.as_slices().0) {
                Ok(0) | Err(Errno::AGAIN) => return,
                Ok(count) => drop(self.0.drain(..count)),
                Err(Errno::INTR) => {}
                Err(_) => break,
            }
        }
        *self = Self::default();
    }
}
