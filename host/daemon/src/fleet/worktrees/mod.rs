//! Worktrees as places where panes work: entering one, setting it up and removing it.

mod occupants;
mod removal;
pub mod setup;
mod site;

pub use self::removal::remove_worktree;
pub use self::site::Site;
