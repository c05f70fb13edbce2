//! The provider of Hermes.

mod hooks;
mod journal;
mod store;

pub use journal::Hermes;

hive_sdk::export!(Hermes: Binding, Journal, History, Hooks);
