//! Worktrees as places where panes work: entering one, setting it up and removing it.

pub mod confinement;
mod occupants;
pub mod ports;
mod removal;
pub mod setup;
mod site;
mod stillness;

pub use self::removal::{remove_worktree, vacate};
pub use self::site::Site;
