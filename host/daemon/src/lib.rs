//! The daemon, in floors. From the bottom: `base`, `git`, `registry`, `pane`, `fleet`, `features`, `server`.
//! Each uses only those beneath it.
//!
//! It owns no terminal and no process. Holders do, so everything here can be rebuilt from them and from
//! the state file. All of it runs on one thread; whatever can block runs beside it.

mod base;
mod features;
mod fleet;
mod git;
mod pane;
mod registry;
mod server;

pub use base::{HOLDER_ARGUMENT, JOB_ARGUMENT, keep_job, own_environment, random};

pub use fleet::launch::acp::command as acp_command;
pub use fleet::launch::advise;
pub use fleet::one_shot;
pub use pane::confinement;
pub use server::{Manner, serve, survey};
