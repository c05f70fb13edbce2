//! The provider of Crush.

mod journal;
mod store;

pub use journal::Crush;

hive_sdk::export!(Crush: Binding, Journal, History);
