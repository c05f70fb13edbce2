//! The provider of Cline.

mod binding;
mod journal;
mod store;

pub use journal::Cline;

hive_sdk::export!(Cline: Binding, Journal, History);
