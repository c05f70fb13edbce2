//! The provider of Codex. It reads rollouts and their index, never settings or credentials, and does not
//! talk to the shared daemon.

mod binding;
mod days;
mod hooks;
mod journal;
mod limits;
mod name;
mod record;
mod store;
mod usage;

pub use journal::Codex;

const ROOT: &str = "codex";

hive_sdk::export!(Codex: Binding, Journal, Counting, History, Hooks);
