//! The provider of OpenCode. It reads sessions, messages and their parts, never accounts or keys.

mod binding;
mod hooks;
mod journal;
mod record;
mod store;

pub use journal::OpenCode;

hive_sdk::export!(OpenCode: Binding, Journal, History, Hooks);
