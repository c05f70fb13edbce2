//! Compiles providers and calls them within limits. It is the only crate that names Wasmtime.
//!
//! It knows no agent, pane or manifest, and neither when to call a provider nor what its events mean.
//! What a provider may see is the broker's decision.

mod cache;
mod host;
mod limits;
mod load;
mod log;
mod sandbox;
mod signatures;
mod sink;
mod ticker;
mod types;
mod wit;

pub use hive_core::grants::Capability;
pub use hive_core::{Millis, Outcome, Status, WaitKind, authority, conversation, event, gauges, plain};

pub use limits::Limits;
pub use load::{INTERFACE_VERSION, LoadError, Provider, Runtime};
pub use sandbox::Sandbox;
pub use types::{
    Answer, Fault, Format, Heard, Hook, HookAnswer, Moment, Need, Progress, SentPrompt, Source, Stored,
    Subject, Summary,
};
