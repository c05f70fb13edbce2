//! The provider of Claude Code. It reads pid files and journals, never settings, keys or credentials.

mod binding;
mod branch;
mod fork;
mod hooks;
mod journal;
mod limits;
mod local;
mod record;
mod store;

pub use journal::Claude;

const ROOT: &str = "claude";

hive_sdk::export!(Claude: Binding, Journal, Counting, History, Hooks);
