//! The provider of Grok.

mod binding;
mod journal;
mod store;

pub use journal::Grok;

hive_sdk::export!(Grok: Binding, Journal, History, Hooks);
