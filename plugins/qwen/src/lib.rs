//! The provider of Qwen Code. It reads runtime files and journals, never settings, credentials or the pid
//! file, which holds a socket's token.

mod binding;
mod hooks;
mod journal;
mod record;
mod store;

pub use journal::Qwen;

const ROOT: &str = "qwen";

hive_sdk::export!(Qwen: Binding, Journal, History, Hooks);
