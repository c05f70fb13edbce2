//! Counting the requests that wait on a pane.

use std::rc::Rc;

#[derive(Default)]
pub struct Waits {
    pub statuses: Tally,
    pub prompts: Tally,
    pub starts: Tally,
}

#[derive(Default)]
pub struct Tally(Rc<()>);

impl Tally {
    /// The caller counts until it drops what this gives.
    pub fn join(&self) -> Rc<()> {
        self.0.clone()
    }

    pub fn count(&self) -> usize {
        Rc::strong_count(&self.0) - 1
    }
}
