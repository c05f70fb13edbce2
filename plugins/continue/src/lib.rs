//! The provider of Continue's CLI. Its editor extensions keep their sessions in the same folder and form.

mod journal;
mod store;

pub use journal::Continue;

hive_sdk::export!(Continue: Binding, Journal, History);
