//! The provider of Aider, which keeps the chats of a project in one Markdown file, with no ids.

mod journal;
mod markdown;
mod store;

pub use journal::Aider;

hive_sdk::export!(Aider: Binding, Journal, History);
