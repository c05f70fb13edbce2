//! The provider of GitHub Copilot CLI. It reads sessions' folders, never settings or tokens.

mod binding;
mod hooks;
mod journal;
mod record;
mod store;
mod usage;

pub use journal::Copilot;

const ROOT: &str = "copilot";

hive_sdk::export!(Copilot: Binding, Journal, History, Hooks);
