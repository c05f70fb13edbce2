//! The daemon: panes, methods, events and storage.
//!
//! It owns no terminal and no process. Holders do, so everything here can be rebuilt from them and from
//! the state file. All of it runs on one thread; whatever can block runs beside it.

mod acp;
mod approvals;
mod asker;
mod attention;
mod auto_add;
mod automations;
mod clock;
pub mod confinement;
mod connection;
mod contain;
mod conversation;
mod daemon;
pub mod detector;
mod doors;
mod events;
mod fit;
mod git;
mod healing;
mod hooks;
mod integration;
mod launch;
mod layout;
mod listener;
mod log;
mod methods;
mod modules;
pub mod one_shot;
mod pane;
mod places;
mod program;
mod prompts;
pub mod random;
mod recovery;
mod registries;
pub mod replay;
mod repository;
mod restore;
mod review;
mod search;
mod seats;
mod serve;
mod spending;
mod store;
mod subprocess;
mod surroundings;
pub mod survey;
mod table;
mod tasks;
mod together;
mod token_socket;
mod tokens;
mod traffic;
mod ui;
mod worker;

use hive_core::plain;
pub use launch::advise;
pub use places::{Places, SessionError};
pub use program::HOLDER_ARGUMENT;
pub use serve::{Manner, serve};
pub use subprocess::job::{JOB_ARGUMENT, keep_job};
pub use surroundings::own_environment;

fn now() -> hive_core::Millis {
    std::time::SystemTime::now().into()
}
