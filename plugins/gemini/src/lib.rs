//! The provider of Gemini CLI. It reads journals and the log of what was typed, never settings or credentials.

mod binding;
mod hooks;
mod journal;
mod record;
mod store;
mod typed;

pub use journal::Gemini;

const ROOT: &str = "gemini";

hive_sdk::export!(Gemini: Binding, Journal, History, Hooks);
