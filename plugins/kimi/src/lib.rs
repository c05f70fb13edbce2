//! The provider of Kimi Code.

mod hooks;
mod journal;
mod store;

pub use journal::Kimi;

hive_sdk::export!(Kimi: Binding, Journal, History, Hooks);
