//! The provider of Mistral Vibe.

mod binding;
mod journal;
mod legacy;
mod projection;
mod store;

pub use journal::Vibe;

hive_sdk::export!(Vibe: Binding, Journal, History, Hooks);
