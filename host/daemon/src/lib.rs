//! The daemon: panes, methods, events and storage.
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

pub use base::places::{Places, SessionError};
pub use base::program::HOLDER_ARGUMENT;
pub use base::random;
pub use base::subprocess::job::{JOB_ARGUMENT, keep_job};
pub use base::surroundings::own_environment;
pub use fleet::launch::advise;
pub use fleet::one_shot;
use hive_core::plain;
pub use pane::{confinement, detector, replay};
pub use server::serve::{Manner, serve};
pub use server::survey;

fn now() -> hive_core::Millis {
    std::time::SystemTime::now().into()
}
