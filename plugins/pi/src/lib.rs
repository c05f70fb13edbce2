//! The provider of pi. It reads journals, never settings, models or keys.

mod binding;
mod branch;
mod hooks;
mod journal;
mod record;
mod store;

pub use journal::Pi;

const ROOT: &str = "pi";

hive_sdk::export!(Pi: Binding, Journal, History, Hooks);
