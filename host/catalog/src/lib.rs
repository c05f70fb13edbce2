//! Where agents come from: sources, precedence, signatures, installs and load failures.
//!
//! It runs no agent and cannot read a component: callers do both.

mod builtin;
pub mod catalogs;
mod choose;
mod component;
mod detection;
mod entry;
mod folder;
mod import;
mod install;
mod ownership;
mod pins;
pub mod powers;
mod preferences;
pub mod prices;
mod registry;
mod search;

pub use builtin::{EmbeddedPlugin, bundled, bundled_entry, bundled_id, example_plugin};
pub use choose::{ChooseError, Chosen, Wish, apply_profile};
pub use component::{Component, sha256};
pub use detection::DetectionFile;
pub use entry::{Entry, Failure, LoadError, Source};
pub use hive_manifest as manifest;
pub use hive_manifest::{
    Access, Agent, Capability, Choices, Clues, Invocation, Launch, Problem, Problems, Provider, Recognizer,
    Rules, Trust,
};
pub use import::{Imported, Peers, Verdict};
pub use install::{InstallError, Installed, Plugin, Removed, remove};
pub use registry::{LookupError, Registry};
pub use search::find_on_path;
